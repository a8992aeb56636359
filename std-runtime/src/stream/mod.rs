//! The stream that every provider returns.

mod cancel;
mod foreign;

use std::task::{Context, Poll, ready};
use std::{collections::VecDeque, fmt, future::poll_fn, mem, pin::Pin};

use futures_util::Stream;

pub(crate) use self::foreign::unfinished;
use crate::{BoxFuture, CancellationToken, Chunk, Error, Reply};

/// Chunks on their way to the consumer.
pub(crate) type Batch = VecDeque<Chunk>;

/// A stream that waits keeps room for this many chunks, and no more.
pub(crate) const KEPT_CHUNKS: usize = 32;

/// A stream's producer. Layers hand each other batches, so a chunk is moved once however many
/// layers it crosses.
pub(crate) trait Source: Send {
    /// Adds the chunks that are ready to `batch`, which is empty.
    ///
    /// `Ok` means at least one, `Pending` none, and `Err` follows whatever was added. A source is
    /// not polled again after an `Err` or a `Finish`.
    fn poll_fill(&mut self, cx: &mut Context<'_>, batch: &mut Batch) -> Poll<Result<(), Error>>;

    /// Lets go of the connection now. Later polls close the open blocks and fail with `ABORTED`.
    fn abort(&mut self);
}

/// Whether `batch` ends a reply.
pub(crate) fn is_last(batch: &Batch) -> bool {
    matches!(batch.back(), Some(Chunk::Finish { .. }))
}

/// A reply as it arrives. It is also a [`Stream`].
///
/// The last item is either [`Chunk::Finish`] or an [`Error`], and every block is closed before it.
/// Nothing is read ahead without bound: a slow consumer slows the socket. Dropping the stream
/// closes the connection.
#[must_use = "nothing is sent until the stream is polled"]
pub struct ChunkStream {
    batch: Batch,
    source: Option<Box<dyn Source>>,
    /// The failure that follows `batch`.
    error: Option<Error>,
    /// The reply so far, or the failure once it has been returned.
    outcome: Result<Reply, Error>,
}

impl ChunkStream {
    /// Wraps any stream of chunks.
    ///
    /// If it fails, is cancelled or ends with no `Finish`, its open blocks are closed with the text
    /// so far. A `Finish` that holds a failure becomes an [`Error`].
    pub fn new(chunks: impl Stream<Item = Result<Chunk, Error>> + Send + 'static) -> Self {
        Self::from_source(foreign::Foreign::new(Box::pin(chunks)))
    }

    /// A stream of chunks that are all at hand. See [`new`](Self::new).
    pub fn from_chunks(chunks: impl IntoIterator<Item = Chunk>) -> Self {
        Self::new(futures_util::stream::iter(Vec::from_iter(chunks).into_iter().map(Ok)))
    }

    /// The stream that `future` gives, for work that must be awaited before a call.
    pub fn from_future(future: impl Future<Output = Result<Self, Error>> + Send + 'static) -> Self {
        Self::from_source(Deferred::Waiting(Box::pin(future)))
    }

    /// A stream whose only item is `error`.
    pub fn failed(error: Error) -> Self {
        Self {
            batch: Batch::new(),
            source: None,
            error: Some(error),
            outcome: Ok(Reply::default()),
        }
    }

    pub(crate) fn from_source(source: impl Source + 'static) -> Self {
        let source = Some(Box::new(source) as _);
        Self { batch: Batch::new(), source, error: None, outcome: Ok(Reply::default()) }
    }

    /// The next chunk. Nothing is lost if this future is dropped, as in `select!`.
    #[expect(clippy::should_implement_trait, reason = "it is `StreamExt::next` with no import")]
    #[inline]
    pub fn next(&mut self) -> impl Future<Output = Option<Result<Chunk, Error>>> + Send + Unpin {
        poll_fn(|cx| Pin::new(&mut *self).poll_next(cx))
    }

    /// Reads what is left, and returns the whole reply, with the chunks that were read before.
    ///
    /// # Errors
    /// The stream's failure, even if [`next`](Self::next) has returned it already.
    pub async fn reply(mut self) -> Result<Reply, Error> {
        while self.next().await.is_some() {}
        self.outcome
    }

    /// Closes the connection now. The stream goes on to give what had been decoded, closes its
    /// open blocks, and fails with `ABORTED`.
    pub fn abort(&mut self) {
        if let Some(source) = &mut self.source {
            source.abort();
        }
    }

    /// Calls [`abort`](Self::abort) as soon as `token` is cancelled, even between two polls.
    pub fn cancel_on(self, token: CancellationToken) -> Self {
        self.wrap(|inner| cancel::Cancellable::new(inner, token))
    }

    /// Shows each chunk to `observer` on its way.
    pub fn inspect(self, observer: impl FnMut(&Chunk) + Send + 'static) -> Self {
        self.wrap(|inner| Inspect { inner, observer })
    }

    /// Adds a layer, keeping the part of the reply that has been read.
    fn wrap<S: Source + 'static>(mut self, layer: impl FnOnce(Self) -> S) -> Self {
        if self.source.is_none() && self.error.is_none() && self.batch.is_empty() {
            return self;
        }
        let outcome = mem::replace(&mut self.outcome, Ok(Reply::default()));
        Self { outcome, ..Self::from_source(layer(self)) }
    }

    fn poll_refill(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        if let Some(source) = &mut self.source {
            let Poll::Ready(result) = source.poll_fill(cx, &mut self.batch) else {
                // A burst must not leave an idle stream holding a large queue.
                if self.batch.capacity() > KEPT_CHUNKS {
                    self.batch = Batch::new();
                }
                return Poll::Pending;
            };
            self.error = result.err();
            if self.error.is_some() || is_last(&self.batch) {
                self.source = None;
            }
        }
        Poll::Ready(())
    }
}

impl Stream for ChunkStream {
    type Item = Result<Chunk, Error>;

    #[inline]
    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let this = &mut *self;
        if this.batch.is_empty() {
            ready!(this.poll_refill(cx));
        }
        let Ok(reply) = &mut this.outcome else { return Poll::Ready(None) };
        if let Some(chunk) = this.batch.front() {
            reply.push(chunk);
            return Poll::Ready(this.batch.pop_front().map(Ok));
        }
        let Some(error) = this.error.take() else { return Poll::Ready(None) };
        let error = error.with_partial(mem::take(reply));
        this.outcome = Err(error.clone());
        Poll::Ready(Some(Err(error)))
    }
}

impl Source for ChunkStream {
    #[inline]
    fn poll_fill(&mut self, cx: &mut Context<'_>, batch: &mut Batch) -> Poll<Result<(), Error>> {
        if let (Some(source), true) = (&mut self.source, self.batch.is_empty()) {
            return source.poll_fill(cx, batch);
        }
        batch.append(&mut self.batch);
        Poll::Ready(match self.error.take() {
            Some(error) => Err(error),
            None if batch.is_empty() => Err(unfinished()),
            None => Ok(()),
        })
    }

    fn abort(&mut self) {
        self.abort();
    }
}

impl fmt::Debug for ChunkStream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ChunkStream").field("open", &self.source.is_some()).finish_non_exhaustive()
    }
}

enum Deferred {
    Waiting(BoxFuture<'static, Result<ChunkStream, Error>>),
    Running(Box<ChunkStream>),
}

impl Source for Deferred {
    fn poll_fill(&mut self, cx: &mut Context<'_>, batch: &mut Batch) -> Poll<Result<(), Error>> {
        loop {
            match self {
                Self::Waiting(future) => {
                    *self = Self::Running(ready!(future.as_mut().poll(cx))?.into());
                }
                Self::Running(stream) => return stream.poll_fill(cx, batch),
            }
        }
    }

    fn abort(&mut self) {
        match self {
            Self::Waiting(_) => *self = Self::Running(ChunkStream::failed(Error::aborted()).into()),
            Self::Running(stream) => stream.abort(),
        }
    }
}

struct Inspect<F> {
    inner: ChunkStream,
    observer: F,
}

impl<F: FnMut(&Chunk) + Send> Source for Inspect<F> {
    fn poll_fill(&mut self, cx: &mut Context<'_>, batch: &mut Batch) -> Poll<Result<(), Error>> {
        let result = self.inner.poll_fill(cx, batch);
        batch.iter().for_each(&mut self.observer);
        result
    }

    fn abort(&mut self) {
        self.inner.abort();
    }
}
