//! Aborts a stream when a token is cancelled.

use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use tokio::{runtime::Handle, task::AbortHandle};

use super::{Batch, Source};
use crate::{CancellationToken, ChunkStream, Error, lock};

pub(super) struct Cancellable {
    shared: Arc<Mutex<Shared>>,
    token: CancellationToken,
    /// A task watches the token, since the consumer may be busy elsewhere when it is cancelled.
    watcher: Option<AbortHandle>,
}

struct Shared {
    inner: ChunkStream,
    consumer: Waker,
}

impl Cancellable {
    pub(super) fn new(inner: ChunkStream, token: CancellationToken) -> Self {
        let shared = Arc::new(Mutex::new(Shared { inner, consumer: Waker::noop().clone() }));
        let mut this = Self { shared, token, watcher: None };
        // The stream may be open already. Outside a runtime, the first poll starts the watch.
        this.watcher = Handle::try_current().is_ok().then(|| this.watch());
        this
    }

    fn watch(&self) -> AbortHandle {
        let (shared, token) = (Arc::downgrade(&self.shared), self.token.clone());
        let watcher = tokio::spawn(async move {
            token.cancelled().await;
            if let Some(shared) = shared.upgrade() {
                let mut shared = lock(&shared);
                shared.inner.abort();
                shared.consumer.wake_by_ref();
            }
        });
        watcher.abort_handle()
    }
}

impl Source for Cancellable {
    fn poll_fill(&mut self, cx: &mut Context<'_>, batch: &mut Batch) -> Poll<Result<(), Error>> {
        if self.watcher.is_none() {
            self.watcher = Some(self.watch());
        }
        let mut shared = lock(&self.shared);
        if self.token.is_cancelled() {
            shared.inner.abort();
        }
        shared.consumer.clone_from(cx.waker());
        shared.inner.poll_fill(cx, batch)
    }

    fn abort(&mut self) {
        lock(&self.shared).inner.abort();
    }
}

impl Drop for Cancellable {
    fn drop(&mut self) {
        if let Some(watcher) = &self.watcher {
            watcher.abort();
        }
    }
}
