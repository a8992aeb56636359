//! The entry point.

mod builder;
mod config;
mod dispatch;

use std::{fmt, sync::Arc};

pub use self::builder::ClientBuilder;
use self::dispatch::Dispatch;
use crate::http::Shared;
use crate::{
    Call, ChunkStream, Error, HttpProvider, Provider, Registry, Reply, RetryPolicy, Route, Settings,
};

/// Finds a provider by route, and calls it with retry and clocks on. Clones share everything.
///
/// A call passes through middleware, fallback, retry, the route's provider and the cache, in that
/// order. Making a client opens no connection and reads no key.
#[derive(Clone)]
pub struct Client {
    stack: Arc<dyn Provider>,
    dispatch: Dispatch,
    shared: Arc<Shared>,
}

impl Client {
    /// A client with the built-in routes, and those of `config.toml` in the [home](crate::home()).
    ///
    /// # Errors
    /// `INVALID_REQUEST` if that file exists and is not valid.
    pub fn from_env() -> Result<Self, Error> {
        Self::builder().home_config()?.build()
    }

    /// Starts from the built-in routes and the default settings, and reads no file.
    pub fn builder() -> ClientBuilder {
        ClientBuilder::new()
    }

    /// Streams the reply to a [`Request`](crate::Request) or a [`Call`].
    pub fn stream(&self, call: impl Into<Call>) -> ChunkStream {
        crate::layers::traced(&*self.stack, call.into())
    }

    /// The whole reply. One that breaks halfway is started again, as the retry policy allows.
    ///
    /// # Errors
    /// The last attempt's failure, with what it had received.
    pub async fn complete(&self, call: impl Into<Call>) -> Result<Reply, Error> {
        self.stream(call.into().whole()).reply().await
    }

    /// The names of a route's models, as its vendor lists them now.
    ///
    /// # Errors
    /// `UNSUPPORTED` if the vendor has no such list, or whatever a call can fail with.
    pub async fn models(&self, route: &str) -> Result<Vec<String>, Error> {
        self.dispatch.find(route)?.models().await
    }

    /// The routes, to look at or to change.
    pub fn registry(&self) -> &Registry {
        &self.dispatch.registry
    }

    /// The settings that each route starts from.
    pub fn settings(&self) -> &Settings {
        &self.shared.settings
    }

    /// A provider for `route` on this client's connections, settings and cache, to
    /// [register](Registry::register) or to wrap.
    pub fn provider(&self, route: Route) -> HttpProvider {
        HttpProvider::new(route, self.shared.clone())
    }
}

impl Provider for Client {
    fn name(&self) -> &str {
        "client"
    }

    fn stream(&self, call: Call) -> ChunkStream {
        self.stream(call)
    }

    fn retry_policy(&self) -> Option<RetryPolicy> {
        // It retries each route itself.
        Some(RetryPolicy::new(0))
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("routes", &self.registry().routes()).finish_non_exhaustive()
    }
}
