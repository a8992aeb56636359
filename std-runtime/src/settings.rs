//! The numbers that govern a call.

use std::time::Duration;

use crate::{Attachments, DecodeOptions, RetryPolicy};

/// Retry, clocks and limits, for a whole client or for one route.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// When to try again.
    pub retry: RetryPolicy,
    /// When to stop waiting.
    pub timeouts: Timeouts,
    /// The decoder's limits and options.
    pub decode: DecodeOptions,
    /// Limits on the images and documents of a request.
    pub attachments: Attachments,
    /// How much of an HTTP error's body is read: 64 KiB by default.
    pub max_error_bytes: usize,
    /// How many characters an error's message may have: 2,000 by default.
    pub max_message_chars: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            retry: RetryPolicy::default(),
            timeouts: Timeouts::default(),
            decode: DecodeOptions::default(),
            attachments: Attachments::default(),
            max_error_bytes: 64 << 10,
            max_message_chars: 2000,
        }
    }
}

/// How long one attempt may wait. The `TIMEOUT` error names the clock that ran out.
///
/// Only `total` runs while the consumer is busy elsewhere. A clock never runs out early, and may be
/// late by about a sixteenth of the shortest limit, or a second if that is less.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timeouts {
    /// For a connection: 10 s by default. Routes share their connections, so only the client's
    /// value counts.
    pub connect: Duration,
    /// For the first byte of the body. By default it is `idle`.
    pub first_byte: Option<Duration>,
    /// For any later byte, even a keep-alive: 300 s by default.
    pub idle: Duration,
    /// For more of the reply itself. By default it is three times `idle`, and at least 15 minutes.
    pub content: Option<Duration>,
    /// For the whole attempt. By default there is none.
    pub total: Option<Duration>,
}

impl Default for Timeouts {
    fn default() -> Self {
        let (connect, idle) = (Duration::from_secs(10), Duration::from_mins(5));
        Self { connect, first_byte: None, idle, content: None, total: None }
    }
}

impl Timeouts {
    pub(crate) fn first_byte_limit(&self) -> Duration {
        self.first_byte.unwrap_or(self.idle)
    }

    pub(crate) fn content_limit(&self) -> Duration {
        let longest = self.idle.saturating_mul(3).max(self.first_byte_limit());
        self.content.unwrap_or(longest.max(Duration::from_mins(15)))
    }
}
