//! A user's closure as a provider around another.

use std::sync::Arc;

use crate::{Call, ChunkStream, Provider};

pub(crate) struct Middleware<F> {
    pub(crate) handle: F,
    pub(crate) next: Arc<dyn Provider>,
}

impl<F> Provider for Middleware<F>
where
    F: Fn(Call, &Arc<dyn Provider>) -> ChunkStream + Send + Sync + 'static,
{
    fn name(&self) -> &str {
        self.next.name()
    }

    fn stream(&self, call: Call) -> ChunkStream {
        (self.handle)(call, &self.next)
    }
}
