//! Decides whether and when to try a failed call again. The caller does the waiting.

use core::time::Duration;

use crate::Failure;

/// When to try again.
///
/// ```
/// # use core::time::Duration;
/// # use tokenwire_core::{ErrorCode, Failure, RetryPolicy};
/// let overloaded = Failure::new(ErrorCode::Server, "overloaded");
/// let policy = RetryPolicy::default();
/// assert_eq!(policy.delay(&overloaded, 2, 0), Some(Duration::from_secs(2)));
/// assert_eq!(policy.delay(&overloaded, 5, 0), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RetryPolicy {
    /// How many tries may follow the first: 5 by default.
    pub max_retries: u32,
    /// The first wait, which doubles each time: 500 ms by default.
    pub initial_delay: Duration,
    /// Where the doubling stops: 10 s by default.
    pub max_delay: Duration,
    /// The longest wait that a provider may ask for before the call fails instead: 60 s by default.
    pub max_retry_after: Duration,
}

impl Default for RetryPolicy {
    fn default() -> Self {
        Self::new(5)
    }
}

impl RetryPolicy {
    /// The default waits, for at most this many retries.
    pub const fn new(max_retries: u32) -> Self {
        Self {
            max_retries,
            initial_delay: Duration::from_millis(500),
            max_delay: Duration::from_secs(10),
            max_retry_after: Duration::from_secs(60),
        }
    }

    /// How long to wait after `failure`, when `retries` have been made already; `None` to give up.
    ///
    /// `random` supplies the jitter, which takes up to a quarter off our own backoff and never
    /// shortens a provider's delay. Ask only while none of the reply has been shown, since the next
    /// try starts from the beginning.
    pub fn delay(&self, failure: &Failure<'_>, retries: u32, random: u8) -> Option<Duration> {
        if !failure.code.is_retryable() || retries >= self.max_retries {
            return None;
        }
        if let Some(ms @ 1..) = failure.provider_retry_after_ms {
            return Some(Duration::from_millis(ms)).filter(|asked| *asked <= self.max_retry_after);
        }
        let doubled = self.initial_delay.saturating_mul(2u32.saturating_pow(retries));
        let backoff = doubled.min(self.max_delay);
        Some(backoff.saturating_sub((backoff / 1024).saturating_mul(random.into())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorCode;

    fn asking(ms: Option<u64>) -> Failure<'static> {
        Failure { provider_retry_after_ms: ms, ..Failure::new(ErrorCode::RateLimit, "slow down") }
    }

    #[test]
    fn backoff_doubles_to_its_cap_and_jitter_takes_at_most_a_quarter() {
        let policy = RetryPolicy::new(u32::MAX);
        for (retries, ms) in [(0, 500), (1, 1000), (4, 8000), (5, 10_000), (4000, 10_000)] {
            let full = Duration::from_millis(ms);
            assert_eq!(policy.delay(&asking(None), retries, 0), Some(full));
            let shortest = policy.delay(&asking(None), retries, u8::MAX).unwrap();
            assert!(full * 3 / 4 <= shortest && shortest < full * 4 / 5);
        }
    }

    #[test]
    fn a_providers_delay_is_obeyed_up_to_a_minute() {
        let delay = |ms| RetryPolicy::default().delay(&asking(Some(ms)), 0, 0);
        assert_eq!(delay(60_000), Some(Duration::from_secs(60)));
        assert_eq!(delay(60_001), None);
        assert_eq!(delay(0), Some(Duration::from_millis(500)));
    }

    #[test]
    fn a_failure_that_would_recur_is_not_retried() {
        let quota = Failure { code: ErrorCode::Quota, ..asking(Some(10)) };
        assert_eq!(RetryPolicy::default().delay(&quota, 0, 0), None);
    }
}
