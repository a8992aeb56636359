//! What answers a request.

use std::{fmt, pin::Pin, sync::Arc};

use crate::{ChunkStream, Error, ErrorCode, Request, RetryPolicy, layers::Tally};

/// A future that a trait object can return.
pub type BoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// A request goes in and chunks come out. Retry, fallback and middleware each wrap another one.
///
/// ```
/// # use tokenwire::{Call, ChunkStream, Error, ErrorCode, Provider};
/// struct Closed;
///
/// impl Provider for Closed {
///     fn name(&self) -> &str {
///         "closed"
///     }
///
///     fn stream(&self, _: Call) -> ChunkStream {
///         ChunkStream::failed(Error::new(ErrorCode::Quota, "closed for the night"))
///     }
/// }
/// ```
pub trait Provider: Send + Sync + 'static {
    /// What traces and listings call it.
    fn name(&self) -> &str;

    /// Answers a call. Nothing should happen until the stream is polled, and dropping it cancels.
    fn stream(&self, call: Call) -> ChunkStream;

    /// The names of the models on offer. By default this is `UNSUPPORTED`.
    fn models(&self) -> BoxFuture<'_, Result<Vec<String>, Error>> {
        let message = format!("`{}` cannot list its models", self.name());
        Box::pin(async { Err(Error::new(ErrorCode::Unsupported, message)) })
    }

    /// How a [`Client`](crate::Client) should retry it, if not by the client's own policy.
    fn retry_policy(&self) -> Option<RetryPolicy> {
        None
    }
}

impl<P: Provider + ?Sized> Provider for Arc<P> {
    fn name(&self) -> &str {
        (**self).name()
    }

    fn stream(&self, call: Call) -> ChunkStream {
        (**self).stream(call)
    }

    fn models(&self) -> BoxFuture<'_, Result<Vec<String>, Error>> {
        (**self).models()
    }

    fn retry_policy(&self) -> Option<RetryPolicy> {
        (**self).retry_policy()
    }
}

impl fmt::Debug for dyn Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Provider").field(&self.name()).finish()
    }
}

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
