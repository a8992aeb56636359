//! Turns a reply's bytes into events.
//!
//! `body` frames them, `payload` scans each event onto the `tape`, `mapping` runs the dialect's
//! rules over that, and `blocks` and `reply` keep the result legal. `memo` is the short cut.

mod blocks;
mod body;
mod capture;
mod dialect;
mod event;
#[cfg(feature = "event-stream")]
mod event_stream;
mod fault;
mod hook;
mod mapping;
#[cfg(feature = "alloc")]
mod memo;
mod options;
mod output;
mod payload;
mod reply;
mod tape;
mod trace;
mod value;

use self::body::Body;
pub use self::dialect::Dialect;
pub use self::event::{Event, ReplayValue};
pub use self::hook::Hook;
pub use self::options::{DecodeOptions, ThinkTags};
use self::payload::Payload;
use self::reply::Progress;
pub use self::value::WireValue;
use crate::Failure;
use crate::storage::Buffer;

/// What the derive's output names.
pub(crate) mod generated {
    pub use super::blocks::Address;
    pub use super::dialect::{Count, Framing, NONE, Node, Outcome, UNASKED, spells};
    pub use super::mapping::Extra;
}

/// Decodes one reply, from reads of any size. It does no I/O.
///
/// Whatever the bytes, the events obey the protocol: bad input ends the reply with a failure, after
/// all the text that came before it. Once the reply has finished, further input is ignored.
#[derive(Debug)]
pub struct Decoder<'s> {
    body: Body<'s>,
    #[cfg(feature = "alloc")]
    memo: Option<memo::Memo>,
}

#[cfg(feature = "alloc")]
impl Decoder<'static> {
    /// A decoder whose storage grows as needed, up to the limits.
    #[inline]
    pub fn new(dialect: &'static Dialect) -> Self {
        Self::over(dialect, Buffer::growing(), &DecodeOptions::default())
    }
}

impl<'s> Decoder<'s> {
    /// A decoder that never allocates.
    ///
    /// `scratch` holds the wanted values of an event that spans two reads. One that does not fit
    /// ends the reply with `LIMIT_EXCEEDED`, as do more than 28 wanted values in an event and more
    /// than 8 blocks open at once.
    #[inline(always)]
    pub fn with_scratch(dialect: &'static Dialect, scratch: &'s mut [u8]) -> Self {
        Self::over(dialect, Buffer::fixed(scratch), &DecodeOptions::default())
    }

    /// Inlined, so that the linker can drop the code of options that are known to be off.
    #[inline(always)]
    fn over(dialect: &'static Dialect, scratch: Buffer<'s>, options: &DecodeOptions) -> Self {
        let grows = scratch.grows();
        Self {
            body: Body::new(Payload::new(dialect, scratch, options), Progress::new(grows, options)),
            #[cfg(feature = "alloc")]
            memo: (grows && options.memo).then(memo::Memo::default),
        }
    }

    /// A fresh decoder for the same dialect and storage, with these limits and switches.
    #[must_use]
    #[inline(always)]
    pub fn options(self, options: DecodeOptions) -> Self {
        let Payload { dialect, mut scratch, .. } = self.body.payload;
        scratch.truncate(0);
        Self::over(dialect, scratch, &options)
    }

    /// Decodes the next read, and gives `sink` the events of every wire event that it completes.
    #[inline]
    pub fn feed(&mut self, mut bytes: &[u8], mut sink: impl FnMut(Event<'_>)) {
        #[cfg(feature = "alloc")]
        if let Some(memo) = &mut self.memo {
            return memo.feed(&mut self.body, bytes, &mut sink);
        }
        while !bytes.is_empty() && !self.is_finished() {
            self.body.advance(&mut bytes, &mut sink);
        }
    }

    /// Takes note that the body has ended. The reply finishes now if it has not: with
    /// `STREAM_CLOSED`, unless the wire had given its end.
    pub fn end(&mut self, mut sink: impl FnMut(Event<'_>)) {
        self.release(&mut sink);
        if !self.is_finished() {
            self.body.end(&mut sink);
        }
    }

    /// Ends the open blocks and finishes with `failure`, unless the reply has finished.
    pub fn abort(&mut self, failure: Failure<'_>, mut sink: impl FnMut(Event<'_>)) {
        self.release(&mut sink);
        self.body.progress.finish(failure.into(), &mut sink);
    }

    #[cfg_attr(not(feature = "alloc"), expect(unused_variables))]
    fn release(&mut self, sink: &mut impl FnMut(Event<'_>)) {
        #[cfg(feature = "alloc")]
        if let Some(memo) = &mut self.memo {
            memo.release(&mut self.body, sink);
        }
    }

    /// Whether `Finish` has been given.
    #[inline]
    pub fn is_finished(&self) -> bool {
        self.body.progress.finished
    }

    /// Whether the wire has given a finish reason. Only usage can follow, so a connection that
    /// breaks now calls for [`end`](Self::end) and not for [`abort`](Self::abort).
    pub fn is_complete(&self) -> bool {
        self.body.progress.outcome.is_some()
    }

    /// How many malformed events were skipped. See [`DecodeOptions::skip_malformed`].
    pub fn skipped(&self) -> u32 {
        self.body.payload.skipped
    }
}
