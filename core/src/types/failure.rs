//! Why a call failed.

use core::fmt;

use crate::Text;

macro_rules! error_codes {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// The kind of a failure, the same for every provider.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[non_exhaustive]
        pub enum ErrorCode {
            $($(#[$doc])* #[cfg_attr(feature = "serde", serde(rename = $name))] $variant,)*
        }

        impl ErrorCode {
            /// The code as JSON spells it, such as `RATE_LIMIT`.
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

error_codes! {
    /// Too many requests or tokens for now.
    RateLimit = "RATE_LIMIT",
    /// The provider failed or is overloaded.
    Server = "SERVER",
    /// A clock ran out.
    Timeout = "TIMEOUT",
    /// The connection could not be made, or broke.
    Transport = "TRANSPORT",
    /// The body ended before the reply did.
    StreamClosed = "STREAM_CLOSED",
    /// The reply ended normally with no block.
    EmptyResponse = "EMPTY_RESPONSE",
    /// The provider refused the key.
    Auth = "AUTH",
    /// The account has no credit or quota left.
    Quota = "QUOTA",
    /// The conversation is too long for the model.
    ContextWindowExceeded = "CONTEXT_WINDOW_EXCEEDED",
    /// The request is wrong.
    InvalidRequest = "INVALID_REQUEST",
    /// An HTTP status with no other meaning, such as a redirect.
    ProviderHttpError = "PROVIDER_HTTP_ERROR",
    /// The provider's filter stopped the prompt or the reply.
    ContentFilter = "CONTENT_FILTER",
    /// The body is not in the route's dialect.
    MalformedResponse = "MALFORMED_RESPONSE",
    /// The reply is larger than a limit of the decoder.
    LimitExceeded = "LIMIT_EXCEEDED",
    /// The route cannot express an option or a kind of content.
    Unsupported = "UNSUPPORTED",
    /// The caller cancelled.
    Aborted = "ABORTED",
    /// No provider serves the route.
    NoAdapter = "NO_ADAPTER",
    /// A provider already serves the route.
    DuplicateAdapter = "DUPLICATE_ADAPTER",
    /// The route needs a key and has none.
    MissingCredential = "MISSING_CREDENTIAL",
    /// The key cannot be sent in a header.
    InvalidCredential = "INVALID_CREDENTIAL",
}

impl ErrorCode {
    /// Whether the same request may succeed a little later.
    pub const fn is_retryable(self) -> bool {
        use ErrorCode::*;
        matches!(self, RateLimit | Server | Timeout | Transport | StreamClosed | EmptyResponse)
    }
}

impl fmt::Display for ErrorCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// A failure's code and cause.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "camelCase"))]
#[non_exhaustive]
pub struct Failure<'a> {
    /// Its kind.
    pub code: ErrorCode,
    /// Its cause, in the provider's own words where it gave any.
    pub message: Text<'a>,
    /// The HTTP status, or the one that an error inside the stream gave.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub status: Option<u16>,
    /// How long the provider asked to wait before another try.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub provider_retry_after_ms: Option<u64>,
    /// The provider's id for the request.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub request_id: Option<Text<'a>>,
}

impl<'a> Failure<'a> {
    /// A failure with no details from HTTP.
    pub fn new(code: ErrorCode, message: impl Into<Text<'a>>) -> Self {
        let message = message.into();
        Self { code, message, status: None, provider_retry_after_ms: None, request_id: None }
    }

    /// Copies whatever is borrowed.
    #[cfg(feature = "alloc")]
    pub fn into_owned(self) -> Failure<'static> {
        Failure {
            code: self.code,
            message: self.message.into_owned(),
            status: self.status,
            provider_retry_after_ms: self.provider_retry_after_ms,
            request_id: self.request_id.map(Text::into_owned),
        }
    }
}

impl fmt::Display for Failure<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.code, self.message)
    }
}

impl core::error::Error for Failure<'_> {}
