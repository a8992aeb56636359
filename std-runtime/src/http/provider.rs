//! A route as a provider: it prepares a call, sends it, and reads the reply.

use std::{fmt, sync::Arc};

use reqwest::Method;

use super::{
    Prepared, Route, Transport, address, headers::set, reader::Reader, response::Response,
};
use crate::{
    Assembler, BoxFuture, Call, ChunkStream, Decoder, Error, Provider, Request, RetryPolicy,
    Settings,
};

/// What all the routes of a client have in common.
pub(crate) struct Shared {
    pub(crate) transport: Arc<dyn Transport>,
    pub(crate) settings: Settings,
    pub(crate) application: Option<String>,
    #[cfg(feature = "cache")]
    pub(crate) cache: Option<crate::Cache>,
}

/// A [`Route`] on a client's connections. [`Client::provider`](crate::Client::provider) makes one.
///
/// By itself it tries each call once.
#[derive(Clone)]
pub struct HttpProvider(pub(super) Arc<Bound>);

pub(super) struct Bound {
    pub(super) route: Route,
    pub(super) settings: Settings,
    pub(super) shared: Arc<Shared>,
}

impl HttpProvider {
    pub(crate) fn new(route: Route, shared: Arc<Shared>) -> Self {
        Self(Arc::new(Bound { settings: route.adjust(shared.settings), route, shared }))
    }

    /// The body that would be sent. It needs no key.
    ///
    /// # Errors
    /// `UNSUPPORTED` or `INVALID_REQUEST` from the adapter, or `LIMIT_EXCEEDED` for an attachment.
    pub fn encode(&self, request: &Request<'_>) -> Result<Vec<u8>, Error> {
        self.0.settings.attachments.admit_request(request)?;
        self.0.route.encode(request)
    }

    /// The HTTP request for a call, with its key looked up. Nothing is sent.
    ///
    /// # Errors
    /// Those of [`encode`](Self::encode), `MISSING_CREDENTIAL` or `INVALID_CREDENTIAL`.
    pub async fn prepare(&self, call: &Call) -> Result<Prepared, Error> {
        let (route, request) = (&self.0.route, call.request());
        if request.model.is_empty() {
            return Err(Error::invalid(format!("name a model, as in `{}/MODEL`", route.name)));
        }
        let body = self.encode(request)?;
        let base = route.url()?;
        let path = route.adapter().endpoint().path;
        let url = address::join(base.clone(), path, &request.model)?;
        let mut prepared = self.0.prepare(Method::POST, &base, url, body.into()).await?;
        prepared.added_path = route.base_url.is_some().then_some(path);
        if let Some((parent, state)) = call.trace_context.as_deref() {
            set(&mut prepared.headers, "traceparent", parent)?;
            state.iter().try_for_each(|state| set(&mut prepared.headers, "tracestate", state))?;
        }
        Ok(prepared)
    }

    async fn open(self, call: Call) -> Result<ChunkStream, Error> {
        let Bound { route, settings, shared } = &*self.0;
        #[cfg_attr(not(feature = "cache"), expect(unused_mut))]
        let mut verdict = None;
        let response = Response::to(self.prepare(&call).await?, settings, |prepared| {
            #[cfg(feature = "cache")]
            if let Some(cache) = &shared.cache
                && call.cached.or(route.cached).unwrap_or_else(|| {
                    cache.takes(call.request(), route.has_extra(call.request()), &prepared.body)
                })
            {
                let name = route.adapter().endpoint().name;
                let (frames, keep) = cache.send(name, prepared, shared.transport.clone());
                verdict = Some(keep);
                return frames;
            }
            shared.transport.send(prepared)
        });
        let decoder = Decoder::new(route.adapter().dialect()).options(settings.decode);
        let assembler = Assembler::new(&call.request().route, &call.request().model);
        Ok(ChunkStream::from_source(Reader::new(response, decoder, assembler, verdict)))
    }
}

impl Provider for HttpProvider {
    fn name(&self) -> &str {
        &self.0.route.name
    }

    fn stream(&self, call: Call) -> ChunkStream {
        ChunkStream::from_future(self.clone().open(call))
    }

    fn models(&self) -> BoxFuture<'_, Result<Vec<String>, Error>> {
        Box::pin(super::models::list(&self.0))
    }

    fn retry_policy(&self) -> Option<RetryPolicy> {
        Some(self.0.settings.retry)
    }
}

impl fmt::Debug for HttpProvider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("HttpProvider").field(&self.0.route).finish()
    }
}
