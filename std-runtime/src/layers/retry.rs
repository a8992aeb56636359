//! Tries a call again after a failure that may pass.

use std::hash::{BuildHasher, RandomState};
use std::{error::Error as _, sync::Arc, time::Duration};

use super::attempts::{Attempts, Plan};
use crate::stream::Batch;
use crate::{BoxFuture, Call, ChunkStream, Error, Provider, RetryPolicy};

/// Retries another provider. A `Client` puts one around every route.
///
/// A stream is retried only until its first content, so text never repeats. A [whole](Call::whole)
/// call is retried at any point.
#[derive(Clone, Debug)]
pub struct Retry {
    inner: Arc<dyn Provider>,
    policy: RetryPolicy,
}

impl Retry {
    /// Wraps `inner`.
    pub fn new(inner: impl Provider, policy: RetryPolicy) -> Self {
        Self { inner: Arc::new(inner), policy }
    }

    /// Counts a retry and returns the wait before it, or gives `error` back.
    fn delay(&self, error: Error, retries: &mut u32) -> Result<Duration, Error> {
        let random = RandomState::new().hash_one(*retries) as u8;
        let Some(delay) = self.policy.delay(error.failure(), *retries, random) else {
            return Err(error);
        };
        *retries += 1;
        let (provider, code, retry) = (self.inner.name(), error.code().as_str(), *retries);
        // Only our own words about the network are logged: a provider's may quote the prompt.
        let cause = match error.source().is_some_and(|source| source.is::<reqwest::Error>()) {
            true => format!(" ({})", error.failure().message),
            false => String::new(),
        };
        tracing::warn!(
            provider,
            code,
            "{code} from {provider}{cause}; retry {retry} in {delay:.1?}"
        );
        Ok(delay)
    }

    fn attempt(&self, call: Call) -> ChunkStream {
        if let Some(tally) = &call.tally {
            tally.attempted(self.inner.name());
        }
        self.inner.stream(call)
    }
}

impl Provider for Retry {
    fn name(&self) -> &str {
        self.inner.name()
    }

    fn stream(&self, call: Call) -> ChunkStream {
        let plan = Backoff { retry: self.clone(), call: call.clone(), retries: 0 };
        Attempts::stream(&call, self.attempt(call.clone()), plan)
    }

    fn retry_policy(&self) -> Option<RetryPolicy> {
        // Retries around these retries would multiply them.
        Some(RetryPolicy::new(0))
    }

    fn models(&self) -> BoxFuture<'_, Result<Vec<String>, Error>> {
        Box::pin(async {
            let mut retries = 0;
            loop {
                match self.inner.models().await {
                    Err(error) => tokio::time::sleep(self.delay(error, &mut retries)?).await,
                    listed => return listed,
                }
            }
        })
    }
}

struct Backoff {
    retry: Retry,
    call: Call,
    retries: u32,
}

impl Plan for Backoff {
    fn after(&mut self, error: Error, _: &mut Batch) -> Result<ChunkStream, Error> {
        let delay = self.retry.delay(error, &mut self.retries)?;
        let (retry, call) = (self.retry.clone(), self.call.clone());
        Ok(ChunkStream::from_future(async move {
            tokio::time::sleep(delay).await;
            Ok(retry.attempt(call))
        }))
    }
}
