//! Puts a client together.

use std::{borrow::Cow, collections::BTreeMap, fmt, sync::Arc, time::Duration};

use super::{Client, Dispatch};
use crate::http::{Network, Shared};
use crate::layers::Middleware;
use crate::{
    Call, ChunkStream, Error, Fallback, HttpProvider, Provider, Registry, Route, Settings,
    Transport,
};

type Wrapper<T> = Box<dyn FnOnce(Arc<T>) -> Arc<T> + Send>;

/// Puts a [`Client`] together. Where two calls set the same thing, the later one wins.
#[must_use]
pub struct ClientBuilder {
    routes: BTreeMap<Cow<'static, str>, Route>,
    settings: Settings,
    application: Option<String>,
    http: Option<reqwest::ClientBuilder>,
    fallbacks: Vec<(String, Vec<String>)>,
    rest: Option<(u32, Duration)>,
    middleware: Vec<Wrapper<dyn Provider>>,
    transports: Vec<Wrapper<dyn Transport>>,
    #[cfg(feature = "cache")]
    cache: Option<crate::Cache>,
}

impl ClientBuilder {
    pub(super) fn new() -> Self {
        Self {
            routes: Route::built_in().map(|route| (route.name.clone(), route)).collect(),
            settings: Settings::default(),
            application: None,
            http: None,
            fallbacks: Vec::new(),
            rest: None,
            middleware: Vec::new(),
            transports: Vec::new(),
            #[cfg(feature = "cache")]
            cache: None,
        }
    }

    /// Adds a route, in place of any other of its name.
    pub fn route(mut self, route: Route) -> Self {
        self.routes.insert(route.name.clone(), route);
        self
    }

    /// A copy of a route, to change and [add](Self::route) again.
    ///
    /// # Errors
    /// `NO_ADAPTER`, with the nearest names.
    pub fn get_route(&self, name: &str) -> Result<Route, Error> {
        let unknown = || crate::registry::unknown(name, self.routes().map(|(name, _)| name));
        self.routes.get(name).cloned().ok_or_else(unknown)
    }

    /// Every route with its name, in alphabetical order.
    pub fn routes(&self) -> impl Iterator<Item = (&str, &Route)> {
        self.routes.iter().map(|(name, route)| (&**name, route))
    }

    /// Changes the retry policy, the clocks or the decoder's options for all routes.
    pub fn settings(mut self, adjust: impl FnOnce(&mut Settings)) -> Self {
        adjust(&mut self.settings);
        self
    }

    /// Puts the application's identity, such as `myapp/1.2`, in front of ours in `User-Agent`.
    pub fn application(self, identity: impl Into<String>) -> Self {
        Self { application: Some(identity.into()), ..self }
    }

    /// Configures the HTTP client, for a proxy or a private certificate authority. Its redirect
    /// policy and its connect timeout are replaced by ours.
    pub fn http(self, builder: reqwest::ClientBuilder) -> Self {
        Self { http: Some(builder), ..self }
    }

    /// Lists, in order, where calls to `target` go when it cannot answer. See [`Fallback::on`].
    pub fn fallback(
        mut self,
        target: &str,
        next: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        self.fallbacks.push((target.into(), next.into_iter().map(Into::into).collect()));
        self
    }

    /// Sets when fallback rests a model. See [`Fallback::rest_after`].
    pub fn rest_after(self, failures: u32, period: Duration) -> Self {
        Self { rest: Some((failures, period)), ..self }
    }

    /// Turns on the response cache.
    #[cfg(feature = "cache")]
    pub fn cache(self, cache: crate::Cache) -> Self {
        Self { cache: Some(cache), ..self }
    }

    /// Passes each call through `handle`, once however often it is retried. The first middleware
    /// that is added is the outermost.
    ///
    /// ```
    /// let client = tokenwire::Client::builder()
    ///     .middleware(|mut call, next| {
    ///         call.request_mut().max_tokens.get_or_insert(1024);
    ///         next.stream(call).inspect(|chunk| eprintln!("{chunk:?}"))
    ///     })
    ///     .build()?;
    /// # Ok::<(), tokenwire::Error>(())
    /// ```
    pub fn middleware(
        mut self,
        handle: impl Fn(Call, &Arc<dyn Provider>) -> ChunkStream + Send + Sync + 'static,
    ) -> Self {
        self.middleware.push(Box::new(|next| Arc::new(Middleware { handle, next })));
        self
    }

    /// Wraps or replaces what sends the HTTP requests, below the cache. The last one that is added is
    /// the outermost.
    pub fn transport<T: Transport>(
        mut self,
        wrap: impl FnOnce(Arc<dyn Transport>) -> T + Send + 'static,
    ) -> Self {
        self.transports.push(Box::new(|inner| Arc::new(wrap(inner))));
        self
    }

    /// Makes the client.
    ///
    /// # Errors
    /// `INVALID_REQUEST` for a bad route name or HTTP configuration.
    pub fn build(self) -> Result<Client, Error> {
        let network: Arc<dyn Transport> = Network::new(self.settings.timeouts.connect, self.http)?;
        let shared = Arc::new(Shared {
            transport: self.transports.into_iter().fold(network, |inner, wrap| wrap(inner)),
            settings: self.settings,
            application: self.application,
            #[cfg(feature = "cache")]
            cache: self.cache,
        });
        let registry = Registry::default();
        for (name, route) in self.routes {
            registry.replace(&[&name], HttpProvider::new(route, shared.clone()))?;
        }
        let dispatch = Dispatch { registry, retry: self.settings.retry };
        let mut stack: Arc<dyn Provider> = Arc::new(dispatch.clone());
        if !self.fallbacks.is_empty() {
            let mut fallback = Fallback::new(stack);
            if let Some((failures, period)) = self.rest {
                fallback = fallback.rest_after(failures, period);
            }
            let listed = self.fallbacks.into_iter();
            stack = Arc::new(listed.fold(fallback, |all, (target, next)| all.on(&target, next)));
        }
        let stack = self.middleware.into_iter().rfold(stack, |next, wrap| wrap(next));
        Ok(Client { stack, dispatch, shared })
    }
}

impl fmt::Debug for ClientBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClientBuilder").field("settings", &self.settings).finish_non_exhaustive()
    }
}
