//! The entry point.

use std::sync::Arc;

use crate::{Call, ChunkStream, Error, Provider, Registry, Reply, Retry, RetryPolicy, layers};

/// Finds a provider by route, and calls it with retry. Clones share everything.
#[derive(Clone, Debug, Default)]
pub struct Client {
    registry: Registry,
}

impl Client {
    /// Streams the reply to a [`Request`](crate::Request).
    pub fn stream(&self, call: impl Into<Call>) -> ChunkStream {
        let call = call.into();
        match self.registry.get(&call.request().route) {
            Ok(found) => {
                let found: Arc<dyn Provider> = found;
                layers::traced(&Retry::new(found, RetryPolicy::default()), call)
            }
            Err(error) => ChunkStream::failed(error),
        }
    }

    /// The whole reply to a request. A reply that breaks halfway is started again.
    pub async fn complete(&self, call: impl Into<Call>) -> Result<Reply, Error> {
        self.stream(call.into().whole()).reply().await
    }

    /// The routes, to look at or to change.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }
}

impl Provider for Client {
    fn name(&self) -> &str {
        "client"
    }

    fn stream(&self, call: Call) -> ChunkStream {
        self.stream(call)
    }
}
