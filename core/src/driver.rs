//! Writes requests to, and reads replies from, anything that implements `embedded-io-async`.
//!
//! Both work on HTTP bodies; the headers, chunking and TLS are left to a client such as reqwless.
//! The futures need no allocator and no particular executor.

use embedded_io_async::{Read, Write};

use crate::{Adapter, Decoder, ErrorCode, Event, Failure, Request};

/// A request's body, checked and measured but never held in memory.
#[derive(Clone, Copy)]
pub struct Body<'a> {
    adapter: &'a dyn Adapter,
    request: &'a Request<'a>,
    len: usize,
}

impl<'a> Body<'a> {
    /// Fails if the route refuses the request, so that nothing of it need be sent.
    pub fn new(
        adapter: &'a dyn Adapter,
        request: &'a Request<'a>,
    ) -> Result<Self, Failure<'static>> {
        Ok(Self { adapter, request, len: adapter.encoded_len(request)? })
    }

    /// How many bytes [`write`](Self::write) sends.
    pub fn content_length(&self) -> usize {
        self.len
    }

    /// Sends the body a window at a time, and does not flush.
    ///
    /// The encoder cannot pause, so it runs once for each window: make that as large as can be
    /// spared. After a cancelled or failed write, the connection holds part of a body; close it.
    pub async fn write<W: Write, const N: usize>(
        &self,
        writer: &mut W,
        window: &mut [u8; N],
    ) -> Result<(), W::Error> {
        const { assert!(N > 0, "the window is empty") };
        let mut sent = 0;
        while sent < self.len {
            let mut unsent = self.fill(window, sent);
            sent = sent.saturating_add(N);
            // `write_all` would link a panic.
            while !unsent.is_empty() {
                let written = writer.write(unsent).await?;
                unsent = unsent.get(written..).unwrap_or_default();
            }
        }
        Ok(())
    }

    /// As much of the body as fits in `window`, after its first `skip` bytes.
    fn fill<'w>(&self, window: &'w mut [u8], mut skip: usize) -> &'w [u8] {
        let mut filled = 0;
        // The request passed its checks in `new`, so it needs no rehearsal.
        let _ = crate::adapter::write(self.adapter, self.request, &mut |piece| {
            let wanted = piece.get(skip..).unwrap_or_default();
            skip = skip.saturating_sub(piece.len());
            for (slot, byte) in window.iter_mut().skip(filled).zip(wanted) {
                *slot = *byte;
                filled += 1;
            }
        });
        window.get(..filled).unwrap_or_default()
    }
}

impl core::fmt::Debug for Body<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let route = self.adapter.endpoint().name;
        f.debug_struct("Body").field("route", &route).field("len", &self.len).finish()
    }
}

/// Decodes a response body until the reply has finished: [`read_once`] in a loop.
///
/// It may be cancelled, and called again with the same decoder, whenever `reader`'s reads may.
pub async fn read_reply<R: Read, const N: usize>(
    decoder: &mut Decoder<'_>,
    reader: &mut R,
    buffer: &mut [u8; N],
    mut sink: impl FnMut(Event<'_>),
) -> Result<(), R::Error> {
    while !decoder.is_finished() {
        read_once(decoder, reader, buffer, &mut sink).await?;
    }
    Ok(())
}

/// Reads into `buffer` once, and gives `sink` the events that those bytes complete.
///
/// It waits only for the read and keeps nothing in `buffer`, so cancelling it loses no more than
/// cancelling the read does.
///
/// # Errors
///
/// The reader's error, after the reply has been finished with `TRANSPORT`. An error that comes
/// once the provider has said why the reply ended is ignored. All other failures are reported
/// only by [`Event::Finish`].
pub async fn read_once<R: Read, const N: usize>(
    decoder: &mut Decoder<'_>,
    reader: &mut R,
    buffer: &mut [u8; N],
    sink: impl FnMut(Event<'_>),
) -> Result<(), R::Error> {
    const { assert!(N > 0, "the buffer is empty") };
    match reader.read(buffer).await {
        Ok(0) => decoder.end(sink),
        Ok(len) => decoder.feed(buffer.get(..len).unwrap_or(buffer), sink),
        Err(_) if decoder.is_complete() => decoder.end(sink),
        Err(error) => {
            decoder.abort(Failure::new(ErrorCode::Transport, "the connection broke"), sink);
            return Err(error);
        }
    }
    Ok(())
}

#[cfg(all(doctest, feature = "openai-chat"))]
#[doc = include_str!("../../docs/embedded.md")]
struct Manual;
