//! Decodes a response's body into chunks.

use std::task::{Context, Poll, ready};

use bytes::{Buf, Bytes};

use super::response::Response;
use crate::stream::{Batch, KEPT_CHUNKS, Source, is_last};
use crate::{Assembler, BoxFuture, Chunk, Decoder, Error, ErrorCode};

/// How much is decoded at a time, which bounds the chunks that wait for a slow consumer.
const WINDOW_BYTES: usize = 4096;
const LEAST_WINDOW_BYTES: usize = 1024;

/// Is told whether the reply was complete and successful. `Finish` waits for what it returns, so
/// that a reply is in the cache by the time its caller can exit or ask again.
pub(crate) type Verdict = Box<dyn FnOnce(bool) -> BoxFuture<'static, ()> + Send>;

pub(super) struct Reader {
    response: Response,
    decoder: Decoder<'static>,
    assembler: Assembler,
    unread: Bytes,
    window_bytes: usize,
    verdict: Option<Verdict>,
    closing: Option<(BoxFuture<'static, ()>, Box<Chunk>)>,
}

impl Reader {
    pub(super) fn new(
        response: Response,
        decoder: Decoder<'static>,
        assembler: Assembler,
        verdict: Option<Verdict>,
    ) -> Self {
        let (unread, window_bytes) = (Bytes::new(), WINDOW_BYTES);
        Self { response, decoder, assembler, unread, window_bytes, verdict, closing: None }
    }

    #[inline]
    fn decode_window(&mut self, batch: &mut Batch) {
        let (mut window, limit) = (&self.unread[..], self.window_bytes);
        if window.len() > limit {
            // An event that lies whole in one window is decoded without being copied.
            let line_end = window[..limit].iter().rposition(|&byte| byte == b'\n');
            window = &window[..line_end.map_or(limit, |at| at + 1)];
        }
        let assembler = &mut self.assembler;
        self.decoder.feed(window, |event| assembler.push(event, |chunk| batch.push_back(chunk)));
        if batch.len() > KEPT_CHUNKS {
            // Otherwise small events would have the batch freed and grown again for each read.
            self.window_bytes = (limit / 2).max(LEAST_WINDOW_BYTES);
        }
        match window.len() {
            // Letting go of the frame lets hyper reuse its buffer.
            all if all == self.unread.len() => self.unread = Bytes::new(),
            some => self.unread.advance(some),
        }
    }

    /// Ends the reply where the body ended, or broke with `error`.
    fn end(&mut self, error: Option<&Error>, batch: &mut Batch) {
        let assembler = &mut self.assembler;
        let sink = |event: crate::Event<'_>| assembler.push(event, |chunk| batch.push_back(chunk));
        match error {
            // Once the wire has given its finish reason, nothing of the reply can be missing.
            Some(error) if error.code() == ErrorCode::Aborted || !self.decoder.is_complete() => {
                self.decoder.abort(error.failure().clone(), sink);
            }
            _ => self.decoder.end(sink),
        }
    }

    /// Takes the `Finish` off `batch`, and turns it into the stream's ending.
    fn conclude(&mut self, broke: Option<Error>, batch: &mut Batch) -> Result<(), Error> {
        let Some(Chunk::Finish { reason, mut origin }) = batch.pop_back() else {
            return Err(crate::stream::unfinished());
        };
        let skipped = self.decoder.skipped();
        if skipped > 0 {
            tracing::warn!(skipped, "malformed events skipped: {skipped}");
        }
        if let Some(failure) = reason.failure() {
            // A caller who leaves says nothing about a reply that others may share.
            if let Some(verdict) =
                self.verdict.take().filter(|_| failure.code != ErrorCode::Aborted)
            {
                drop(verdict(false));
            }
            let broke = broke.filter(|error| error.code() == failure.code);
            let mut error = broke.unwrap_or_else(|| failure.clone().into());
            self.response.finalize(error.failure_mut());
            self.response.abort();
            return Err(error.with_origin(origin));
        }
        if let Some(origin) = &mut origin {
            origin.cached = self.response.cached;
        }
        let finish = Chunk::Finish { reason, origin };
        match self.verdict.take() {
            Some(verdict) => {
                self.closing = Some((verdict(broke.is_none() && skipped == 0), finish.into()));
            }
            None => batch.push_back(finish),
        }
        self.response.release();
        Ok(())
    }
}

impl Source for Reader {
    fn poll_fill(&mut self, cx: &mut Context<'_>, batch: &mut Batch) -> Poll<Result<(), Error>> {
        while batch.is_empty() {
            if let Some((storing, _)) = &mut self.closing {
                ready!(storing.as_mut().poll(cx));
                batch.extend(self.closing.take().map(|(_, finish)| *finish));
                break;
            }
            if self.unread.is_empty() {
                match ready!(self.response.poll_data(cx)) {
                    Ok(Some(data)) => self.unread = data,
                    ending => {
                        let broke = ending.err();
                        self.end(broke.as_ref(), batch);
                        self.conclude(broke, batch)?;
                        continue;
                    }
                }
            }
            self.decode_window(batch);
            if is_last(batch) {
                self.conclude(None, batch)?;
            }
        }
        self.response.clocks.content_arrived();
        Poll::Ready(Ok(()))
    }

    fn abort(&mut self) {
        // What has been received is still decoded.
        self.response.abort();
        self.verdict = None;
    }
}
