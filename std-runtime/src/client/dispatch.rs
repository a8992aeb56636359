//! Finds a call's provider, and puts retry around it.

use crate::{Call, ChunkStream, Error, Provider, Registry, Retry, RetryPolicy};

/// Looks a route up once, so that all the retries of a call go to one provider.
#[derive(Clone)]
pub(super) struct Dispatch {
    pub(super) registry: Registry,
    /// For a provider that has no policy of its own.
    pub(super) retry: RetryPolicy,
}

impl Dispatch {
    pub(super) fn find(&self, route: &str) -> Result<Retry, Error> {
        let provider = self.registry.get(route)?;
        let policy = provider.retry_policy().unwrap_or(self.retry);
        Ok(Retry::new(provider, policy))
    }
}

impl Provider for Dispatch {
    fn name(&self) -> &str {
        "client"
    }

    fn stream(&self, call: Call) -> ChunkStream {
        let found = self.find(&call.request().route);
        found.map_or_else(ChunkStream::failed, |provider| provider.stream(call))
    }
}
