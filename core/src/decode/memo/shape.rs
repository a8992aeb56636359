//! A remembered event, and how the next is matched against it.

use alloc::vec::Vec;
use core::ops::Range;

use super::learn::Role;
use crate::bytes::{same_bytes, utf8};
use crate::decode::body::Body;
use crate::decode::{Event, WireValue};
use crate::json::{Kind, NumberScanner, StringScanner, unescape_into};
use crate::storage::Stack;
use crate::unchecked::runs;

/// The room for a delta with escapes. A longer one is left to the general path.
const MAX_UNESCAPED: usize = 1024;

#[derive(Debug)]
pub(super) struct Shape {
    /// The event as it came, with its framing. Empty while there is no shape.
    pub(super) bytes: Vec<u8>,
    pub(super) payload: Range<usize>,
    /// The parts of `bytes` that may vary, in order.
    pub(super) holes: Stack<Hole, 10>,
    /// The values that the mapping had, and what it did with them.
    pub(super) values: Stack<(u16, Role), 16>,
    /// A value was noted without its place, so no string may become empty.
    pub(super) unplaced: bool,
    /// The position of the block that gets the delta.
    pub(super) slot: usize,
    /// `bytes` is the inside of a binary frame.
    #[cfg(feature = "event-stream")]
    pub(super) framed: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Hole {
    pub(super) start: u16,
    pub(super) end: u16,
    pub(super) filling: Filling,
}

/// What may stand in a hole.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Filling {
    #[default]
    Delta,
    String {
        may_be_empty: bool,
    },
    Number,
    /// One bit for each token count that it gives.
    Count(u8),
    Spaces,
}

/// What stood in an event's holes.
#[derive(Default)]
pub(super) struct Filled<'i> {
    delta: Delta<'i>,
    /// The counts, and one bit for each that was given.
    counts: Option<(u8, [u32; 8])>,
}

#[derive(Clone, Copy)]
enum Delta<'i> {
    Plain(&'i str),
    /// It is in the text buffer, and may not be UTF-8.
    Unescaped {
        len: usize,
        wire_len: usize,
    },
    /// It has escapes that are left to the general path.
    Raw(WireValue<'i>),
}

impl Default for Delta<'_> {
    fn default() -> Self {
        Self::Plain("")
    }
}

impl Default for Shape {
    fn default() -> Self {
        Self {
            bytes: Vec::new(),
            payload: 0..0,
            holes: Stack::new(false),
            values: Stack::new(false),
            unplaced: false,
            slot: 0,
            #[cfg(feature = "event-stream")]
            framed: false,
        }
    }
}

impl Shape {
    pub(super) fn forget(&mut self) {
        self.bytes.clear();
    }

    /// Gives the delta of the event that `input` starts with, if it matches, and returns the rest.
    #[inline(always)]
    pub(super) fn replay<'i>(
        &self,
        body: &mut Body<'_>,
        input: &'i [u8],
        text: &mut Vec<u8>,
        sink: &mut impl FnMut(Event<'_>),
    ) -> Option<&'i [u8]> {
        if self.bytes.is_empty() {
            return None;
        }
        let mut filled = Filled::default();
        #[cfg(feature = "event-stream")]
        let rest = if self.framed {
            self.match_frame(input, &mut filled, text)
        } else {
            self.match_all(input, &mut filled, text)
        }?;
        #[cfg(not(feature = "event-stream"))]
        let rest = self.match_all(input, &mut filled, text)?;
        if input.len() - rest.len() > body.payload.max_size {
            return None;
        }
        let blocks = &mut body.progress.blocks;
        let slot = blocks.open.get_mut(self.slot)?;
        // The general path deals with a reply that is too large, and with half a surrogate pair.
        let mut give = |text: &str, len: usize| {
            blocks.output.room =
                blocks.output.room.checked_sub(len).filter(|_| slot.unescaper.is_idle())?;
            sink(slot.delta(text));
            Some(())
        };
        match filled.delta {
            Delta::Plain(plain) => give(plain, plain.len())?,
            Delta::Unescaped { len, wire_len } => give(checked(text, len)?, wire_len)?,
            Delta::Raw(value) => _ = blocks.append(self.slot, value, 0, sink).ok()?,
        }
        if let Some((which, counts)) = &filled.counts {
            body.progress.counts.set_each(*which, counts);
        }
        Some(rest)
    }

    #[cfg(feature = "event-stream")]
    #[inline(never)]
    fn match_frame<'i>(
        &self,
        input: &'i [u8],
        filled: &mut Filled<'i>,
        text: &mut Vec<u8>,
    ) -> Option<&'i [u8]> {
        use crate::decode::event_stream::{CHECKSUM, PRELUDE, whole_frame};

        let rest = self.match_all(input.get(PRELUDE..)?, filled, text)?;
        let (headers, inside) = whole_frame(input)?;
        let same_frame =
            headers == self.payload.start && PRELUDE + inside.len() + rest.len() == input.len();
        rest.get(CHECKSUM..).filter(|_| same_frame)
    }

    #[inline(always)]
    fn match_all<'i>(
        &self,
        input: &'i [u8],
        filled: &mut Filled<'i>,
        text: &mut Vec<u8>,
    ) -> Option<&'i [u8]> {
        let (mut from, mut at) = (0, 0);
        for hole in self.holes.iter() {
            at = literal(self.bytes.get(from..hole.start.into())?, input, at)?;
            at = hole.filling.read(input, at, filled, text)?;
            from = hole.end.into();
        }
        input.get(literal(self.bytes.get(from..)?, input, at)?..)
    }
}

#[inline(always)]
pub(super) fn literal(expected: &[u8], input: &[u8], at: usize) -> Option<usize> {
    let end = at + expected.len();
    same_bytes(expected, input.get(at..end)?).then_some(end)
}

impl Filling {
    /// Returns where the filling ends. For a string, that is at its closing quote.
    #[inline(always)]
    pub(super) fn read<'i>(
        self,
        input: &'i [u8],
        at: usize,
        filled: &mut Filled<'i>,
        text: &mut Vec<u8>,
    ) -> Option<usize> {
        match self {
            Self::Delta => {
                let plain = runs::plain_ascii(input, at);
                let end = at + plain.len();
                if input.get(end) == Some(&b'"') {
                    filled.delta = Delta::Plain(plain);
                    return (end > at).then_some(end);
                }
                let (end, delta) = special_delta(input, at, end, text)?;
                filled.delta = delta;
                Some(end)
            }
            Self::String { may_be_empty } => {
                StringScanner::whole(input, at).filter(|&end| may_be_empty || end > at)
            }
            Self::Number => NumberScanner::whole(input, at),
            Self::Count(which) => {
                let end = NumberScanner::whole(input, at)?;
                let number = WireValue::plain(input.get(at..end)?).count()?;
                let (given, counts) = filled.counts.get_or_insert_default();
                *given |= which;
                for (bit, count) in counts.iter_mut().enumerate() {
                    *count = if which >> bit & 1 == 1 { number } else { *count };
                }
                Some(end)
            }
            Self::Spaces => Some(runs::spaces_end(input, at)),
        }
    }
}

/// Out of line, since inlined it slows the plain deltas.
#[inline(never)]
fn checked(text: &[u8], len: usize) -> Option<&str> {
    utf8(text.get(..len)?)
}

/// Reads a delta that is plain ASCII only from `start` to `at`.
#[inline(never)]
fn special_delta<'i>(
    input: &'i [u8],
    start: usize,
    at: usize,
    text: &mut Vec<u8>,
) -> Option<(usize, Delta<'i>)> {
    let end = if input.get(at) == Some(&b'\\') { at } else { runs::plain_end(input, at) };
    if input.get(end) == Some(&b'"') {
        let text = simdutf8::basic::from_utf8(input.get(start..end)?).ok()?;
        return Some((end, Delta::Plain(text)));
    }
    text.resize(MAX_UNESCAPED, 0);
    if let (rest @ [b'"', ..], len) = unescape_into(input.get(start..)?, text) {
        let end = input.len() - rest.len();
        return Some((end, Delta::Unescaped { len, wire_len: end - start }));
    }
    let mut scanner = StringScanner::default();
    let end = scanner.scan(input, at).ok()??;
    let (raw, escaped) = (input.get(start..end)?, scanner.take_shrinkage() != 0);
    Some((end, Delta::Raw(WireValue { raw, kind: Kind::String, escaped })))
}
