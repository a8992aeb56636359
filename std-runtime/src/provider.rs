//! What answers a request.

use std::{fmt, pin::Pin, sync::Arc};

use crate::{Call, ChunkStream, Error, RetryPolicy};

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
        Box::pin(async { Err(Error::no_model_list(self.name())) })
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
