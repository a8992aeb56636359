//! Turns a provider's status, code and wording into an [`ErrorCode`].

use crate::ErrorCode;

// Each list is `|`-separated phrases, in lower case. `+` joins parts that must all occur, and a
// space also matches `_` and `-`, so that one phrase covers both a code and a sentence.
const QUOTA: &str = "insufficient quota|insufficient balance|insufficient credit|credit balance\
    |out of credit|billing hard limit|billing not active|included credits|exceeded current quota\
    |spending limit|usage limit|daily quota|quota+perday";
const THROTTLED: &str = "throttl|rate limit|ratelimit|per minute|per day|too many requests\
    |resource exhausted";
const OVERFLOW: &str = "context length exceeded|maximum context length|exceed+context window\
    |exceed+context size|exceed+context length|context window+limit|than+context length\
    |prompt is too long|prompt too long|input is too long|input token+exceed|maximum prompt length\
    |reduce the length|maximum allowed input length|total tokens+exceed|model token limit\
    |range of input length|too many prompt tokens|too many tokens+limit";
const BAD_KEY: &str = "api key not valid|api key invalid|invalid api key|incorrect api key\
    |api key expired|authentication error|unauthenticated|permission error|permission denied\
    |accessdenied";
const FILTERED: &str = "content filter|content policy|content management policy";
const INVALID: &str = "invalid request|invalid argument|invalid prompt|not found error\
    |validationexception|request too large";

impl ErrorCode {
    /// Classifies a provider's error.
    ///
    /// `status` is the HTTP status, or the one that an error inside a stream gave. `wording` is
    /// what the provider said: the whole error body, or its code, type and message.
    ///
    /// ```
    /// # use tokenwire_core::ErrorCode;
    /// let overflow = ErrorCode::classify(Some(500), &["Context size has been exceeded."]);
    /// assert_eq!(overflow, ErrorCode::ContextWindowExceeded);
    /// assert_eq!(ErrorCode::classify(None, &["overloaded_error"]), ErrorCode::Server);
    /// ```
    pub fn classify(status: Option<u16>, wording: &[&str]) -> Self {
        let says = |phrases: &str| says(wording, phrases);
        match status {
            Some(..400) => Self::ProviderHttpError,
            Some(402) => Self::Quota,
            Some(401 | 403 | 498) => Self::Auth,
            _ if says(QUOTA) => Self::Quota,
            // Throttling also speaks of too many tokens, so it is ruled out before overflow.
            Some(429) => Self::RateLimit,
            None if says(THROTTLED) => Self::RateLimit,
            _ if says(OVERFLOW) && !says(THROTTLED) => Self::ContextWindowExceeded,
            Some(408) => Self::Timeout,
            Some(500..) => Self::Server,
            _ if says(BAD_KEY) => Self::Auth,
            _ if says(FILTERED) => Self::ContentFilter,
            Some(400 | 404 | 413 | 422) => Self::InvalidRequest,
            Some(_) => Self::ProviderHttpError,
            None if says(INVALID) => Self::InvalidRequest,
            None => Self::Server,
        }
    }
}

/// Whether `wording` holds one of the `|`-separated phrases.
pub(crate) fn says(wording: &[&str], phrases: &str) -> bool {
    let occurs = |part: &[u8]| wording.iter().any(|text| contains(text.as_bytes(), part));
    let mut phrases = phrases.as_bytes().split(|&byte| byte == b'|');
    phrases.any(|phrase| phrase.split(|&byte| byte == b'+').all(occurs))
}

fn contains(mut text: &[u8], part: &[u8]) -> bool {
    let fold = |&byte: &u8| match byte {
        b'_' | b'-' => b' ',
        _ => byte.to_ascii_lowercase(),
    };
    let first = part.first().copied().unwrap_or_default();
    while let Some(at) = text.iter().position(|byte| byte | 0x20 == first) {
        let window = text.get(at..at + part.len());
        if window.is_some_and(|window| window.iter().zip(part).all(|(a, b)| fold(a) == *b)) {
            return true;
        }
        text = text.get(at + 1..).unwrap_or_default();
    }
    false
}
