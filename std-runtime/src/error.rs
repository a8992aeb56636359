//! The last item of a stream that failed.

use std::{error, fmt, sync::Arc, time::Duration};

use crate::{Chunk, ErrorCode, Failure, Origin, Reply};

/// A failed call: its code, its cause, and as much of the reply as arrived.
#[derive(Clone)]
pub struct Error(Box<Inner>);

#[derive(Clone)]
struct Inner {
    failure: Failure<'static>,
    partial: Reply,
    source: Option<Arc<dyn error::Error + Send + Sync>>,
}

impl Error {
    /// An error with no underlying cause.
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Failure::new(code, message.into()).into()
    }

    /// Sets what [`source`](error::Error::source) returns.
    #[must_use]
    pub fn with_source(mut self, source: impl Into<Box<dyn error::Error + Send + Sync>>) -> Self {
        self.0.source = Some(source.into().into());
        self
    }

    /// The kind of failure, the same for every provider.
    pub fn code(&self) -> ErrorCode {
        self.0.failure.code
    }

    /// The code with the message, the HTTP status and the provider's request id.
    pub fn failure(&self) -> &Failure<'static> {
        &self.0.failure
    }

    /// How long the provider asked to wait before another try.
    pub fn retry_after(&self) -> Option<Duration> {
        self.0.failure.provider_retry_after_ms.map(Duration::from_millis)
    }

    /// What arrived before the failure.
    pub fn partial(&self) -> &Reply {
        &self.0.partial
    }

    /// The `finish` chunk that stands for this error in the JSON form of a stream.
    pub fn to_chunk(&self) -> Chunk {
        let origin = self.0.partial.origin.clone();
        Chunk::Finish { reason: self.0.failure.clone().into(), origin }
    }

    pub(crate) fn aborted() -> Self {
        Self::new(ErrorCode::Aborted, "the call was cancelled")
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidRequest, message)
    }

    pub(crate) fn no_model_list(provider: &str) -> Self {
        Self::new(ErrorCode::Unsupported, format!("`{provider}` cannot list its models"))
    }

    pub(crate) fn failure_mut(&mut self) -> &mut Failure<'static> {
        &mut self.0.failure
    }

    pub(crate) fn with_origin(mut self, origin: Option<Origin>) -> Self {
        self.0.partial.origin = origin;
        self
    }

    pub(crate) fn with_partial(mut self, mut partial: Reply) -> Self {
        partial.push(&self.to_chunk());
        self.0.partial = partial;
        self
    }
}

impl From<Failure<'_>> for Error {
    fn from(failure: Failure<'_>) -> Self {
        let failure = failure.into_owned();
        Self(Box::new(Inner { failure, partial: Reply::default(), source: None }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.failure.fmt(f)
    }
}

/// Leaves out the partial reply, so that logging an error does not log a conversation.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Error");
        fields.field("failure", &self.0.failure).field("source", &self.0.source);
        fields.finish_non_exhaustive()
    }
}

impl error::Error for Error {
    fn source(&self) -> Option<&(dyn error::Error + 'static)> {
        self.0.source.as_deref().map(|source| source as _)
    }
}
