//! Carries a fast body to its consumer a batch at a time.
//!
//! hyper hands a body over frame by frame, and each frame sends the consumer through the scheduler.
//! That costs a poll of the operating system in `block_on`, and wakes two threads when the runtime
//! has several, as under `#[tokio::main]`. So a task beside the connection takes the frames, and
//! passes on all that are ready at once.

use std::task::{Context, Poll};
use std::time::{Duration, Instant};
use std::{future::poll_fn, mem, pin::pin};

use bytes::{Bytes, BytesMut};
use tokio::runtime::{Handle, RuntimeFlavor};
use tokio::sync::mpsc;
use tokio::task::{self, AbortHandle};

use super::network::Data;
use crate::Error;

/// More of a body, or its end.
pub(super) type Read = Option<Result<Bytes, Error>>;

/// Small batches are cut from a buffer of this size. A larger one takes its buffer with it.
const KEPT_BYTES: usize = 4 << 10;

/// Decides when a body is worth a pump. At a model's own pace there is nothing to batch.
pub(super) struct Gauge {
    frames: u32,
    since: Instant,
    has_workers: bool,
    crosses_threads: bool,
}

impl Gauge {
    const FRAMES: u32 = 32;
    const WITHIN: Duration = Duration::from_millis(1);

    pub(super) fn new() -> Self {
        let has_workers = Handle::current().runtime_flavor() != RuntimeFlavor::CurrentThread;
        let crosses_threads = has_workers && task::try_id().is_none();
        Self { frames: 0, since: Instant::now(), has_workers, crosses_threads }
    }

    /// Counts a frame. Returns the size of a batch, if it is time for a pump.
    pub(super) fn count(&mut self) -> Option<usize> {
        self.frames = (self.frames + 1) % Self::FRAMES;
        let mut lap = || mem::replace(&mut self.since, Instant::now()).elapsed();
        let is_due = self.crosses_threads || (self.frames == 0 && lap() < Self::WITHIN);
        // Waking another thread costs microseconds, so it takes a larger batch to pay for it.
        is_due.then_some(if self.has_workers { 32 << 10 } else { KEPT_BYTES })
    }
}

pub(super) struct Pump {
    /// Only one batch waits here, so a slow consumer stops the reading.
    batches: mpsc::Receiver<Result<Bytes, Error>>,
    task: AbortHandle,
}

impl Pump {
    pub(super) fn start(body: Data, limit: usize) -> Self {
        let (sender, batches) = mpsc::channel(1);
        let task = tokio::spawn(async move {
            let mut batcher = Batcher { body, limit, batch: BytesMut::new(), next: None };
            while let Ok(room) = sender.reserve().await {
                let Some(batch) = poll_fn(|cx| batcher.poll(cx)).await else { return };
                let failed = batch.is_err();
                room.send(batch);
                if failed {
                    return;
                }
            }
        });
        Self { batches, task: task.abort_handle() }
    }

    pub(super) fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Read> {
        self.batches.poll_recv(cx)
    }
}

impl Drop for Pump {
    fn drop(&mut self) {
        self.task.abort();
    }
}

struct Batcher {
    body: Data,
    limit: usize,
    batch: BytesMut,
    /// What was read, and could not join the batch before it.
    next: Option<Read>,
}

impl Batcher {
    /// Waits for one frame, and adds those that need no waiting.
    fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Read> {
        let before = self.batch.len();
        loop {
            let room = self.limit - self.batch.len();
            match self.next.take().map_or_else(|| self.body.poll(cx), Poll::Ready) {
                Poll::Ready(Some(Ok(data))) if data.len() <= room => self.add(&data),
                Poll::Ready(read) if self.batch.is_empty() => return Poll::Ready(read),
                Poll::Ready(read) => {
                    self.next = Some(read);
                    break;
                }
                Poll::Pending if self.batch.is_empty() => return Poll::Pending,
                // The connection has had its turn, and had nothing more.
                Poll::Pending if self.batch.len() == before => break,
                Poll::Pending => {
                    // Asks to be polled again once the tasks that are ready now have run. No timer
                    // is involved, so a lone token goes out at once.
                    let _ = pin!(task::yield_now()).poll(cx);
                    return Poll::Pending;
                }
            }
        }
        let is_small = self.batch.capacity() <= KEPT_BYTES;
        let batch = if is_small { self.batch.split() } else { mem::take(&mut self.batch) };
        Poll::Ready(Some(Ok(batch.freeze())))
    }

    #[inline]
    fn add(&mut self, data: &[u8]) {
        let needed = self.batch.len() + data.len();
        if needed > self.batch.capacity() {
            let size = if needed <= KEPT_BYTES { KEPT_BYTES } else { self.limit };
            self.batch.reserve(size - self.batch.len());
        }
        self.batch.extend_from_slice(data);
    }
}
