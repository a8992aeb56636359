//! Carries a body to a consumer outside the runtime's workers, a batch at a time.
//!
//! hyper hands a body over frame by frame. When the consumer is `block_on` of a multi-thread
//! runtime, as under `#[tokio::main]`, each frame then wakes two threads. A task beside the
//! connection takes the frames instead, and passes on all that are ready at once.

use std::future::poll_fn;
use std::pin::pin;
use std::task::{Context, Poll};

use bytes::{Bytes, BytesMut};
use tokio::runtime::{Handle, RuntimeFlavor};
use tokio::sync::mpsc;
use tokio::task::{self, AbortHandle};

use super::network::Data;
use crate::Error;

/// More of a body, or its end.
pub(super) type Read = Option<Result<Bytes, Error>>;

/// A batch stops growing at this size, and only one waits for the consumer.
const BATCH_BYTES: usize = 32 << 10;

pub(super) fn is_needed() -> bool {
    task::try_id().is_none() && Handle::current().runtime_flavor() != RuntimeFlavor::CurrentThread
}

pub(super) struct Pump {
    batches: mpsc::Receiver<Result<Bytes, Error>>,
    task: AbortHandle,
}

impl Pump {
    pub(super) fn start(mut body: Data) -> Self {
        let (sender, batches) = mpsc::channel(1);
        let task = tokio::spawn(async move {
            let mut batch = BytesMut::new();
            while let Ok(room) = sender.reserve().await {
                let ending = fill(&mut body, &mut batch).await;
                room.send(Ok(batch.split().freeze()));
                if let Some(ending) = ending {
                    if let Err(error) = ending {
                        let _ = sender.send(Err(error)).await;
                    }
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

/// Waits for one frame, and adds those that need no waiting. Returns the body's end, if it came.
async fn fill(body: &mut Data, batch: &mut BytesMut) -> Option<Result<(), Error>> {
    poll_fn(|cx| {
        let before = batch.len();
        while batch.len() < BATCH_BYTES {
            match body.poll(cx) {
                Poll::Ready(Some(Ok(data))) => {
                    if batch.capacity() == 0 {
                        batch.reserve(2048);
                    }
                    batch.extend_from_slice(&data);
                }
                Poll::Ready(ending) => return Poll::Ready(Some(ending.transpose().map(drop))),
                Poll::Pending if batch.is_empty() => return Poll::Pending,
                // The connection has had its turn, and had nothing more.
                Poll::Pending if batch.len() == before => break,
                Poll::Pending => {
                    // Asks to be polled again once the tasks that are ready now have run. No timer
                    // is involved, so a lone token goes out at once.
                    let _ = pin!(task::yield_now()).poll(cx);
                    return Poll::Pending;
                }
            }
        }
        Poll::Ready(None)
    })
    .await
}
