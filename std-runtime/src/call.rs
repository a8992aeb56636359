//! A request on its way through the providers.

use std::sync::Arc;

use crate::{Request, layers::Tally};

/// A shared [`Request`], with what the caller wants of this one call. Cloning copies no messages.
#[derive(Clone, Debug)]
pub struct Call {
    request: Arc<Request<'static>>,
    pub(crate) whole: bool,
    #[cfg(feature = "cache")]
    pub(crate) cached: Option<bool>,
    pub(crate) trace_context: Option<Arc<(String, Option<String>)>>,
    pub(crate) tally: Option<Arc<Tally>>,
}

impl Call {
    /// A call with the default behaviour.
    pub fn new(request: Request<'_>) -> Self {
        Arc::new(request.into_owned()).into()
    }

    /// What is asked.
    pub fn request(&self) -> &Request<'static> {
        &self.request
    }

    /// The request, for middleware to change. Other clones of the call keep the original.
    pub fn request_mut(&mut self) -> &mut Request<'static> {
        Arc::make_mut(&mut self.request)
    }

    /// Says that only the whole reply matters. Its chunks may then be held until it ends, so that
    /// a reply that breaks halfway can start again.
    #[must_use]
    pub fn whole(self) -> Self {
        Self { whole: true, ..self }
    }

    /// Uses the response cache whatever the temperature, or bypasses it.
    #[cfg(feature = "cache")]
    #[must_use]
    pub fn cached(self, cached: bool) -> Self {
        Self { cached: Some(cached), ..self }
    }

    /// Sends the W3C `traceparent` and `tracestate` headers.
    #[must_use]
    pub fn trace_context(self, parent: &str, state: Option<&str>) -> Self {
        Self { trace_context: Some(Arc::new((parent.into(), state.map(Into::into)))), ..self }
    }
}

impl From<Request<'_>> for Call {
    fn from(request: Request<'_>) -> Self {
        Self::new(request)
    }
}

impl From<Arc<Request<'static>>> for Call {
    fn from(request: Arc<Request<'static>>) -> Self {
        Self {
            request,
            whole: false,
            #[cfg(feature = "cache")]
            cached: None,
            trace_context: None,
            tally: None,
        }
    }
}
