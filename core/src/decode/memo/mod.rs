//! The fast path. Consecutive events are the same bytes but for a few holes, so an event that has
//! the last one's shape is neither framed, scanned nor mapped: only its holes are read.
//!
//! It is only a cache. A shape is taken from an event whose whole effect was one delta, and a value
//! becomes a hole only if the mapping did not look at it. So any match would map the same way.

mod learn;
mod shape;

use alloc::{string::String, vec::Vec};

use self::shape::Shape;
use super::Event;
use super::body::{Body, Framer};
use crate::unchecked::runs;

/// The largest event that is remembered, or held back until it is whole.
const MAX_EVENT: usize = 16 << 10;

#[derive(Debug, Default)]
pub(super) struct Memo {
    shape: Shape,
    /// Where a matching event's delta is unescaped.
    text: String,
    /// The start of an event that a read has cut. Whole, it can match a shape or become one.
    held: Vec<u8>,
    /// Up to this length, only a line end can complete it.
    hold_bytes: usize,
}

/// The framings whose events can be told apart without scanning them.
#[derive(Clone, Copy, PartialEq)]
enum Delimiter {
    BlankLine,
    LineEnd,
    #[cfg(feature = "event-stream")]
    Length,
}

impl Memo {
    #[inline]
    pub(super) fn feed(
        &mut self,
        body: &mut Body<'_>,
        mut input: &[u8],
        sink: &mut impl FnMut(Event<'_>),
    ) {
        if !self.held.is_empty() {
            // A host that reads a byte at a time mostly adds one to a line.
            if let ([byte @ b' '..=0xFF], true) = (input, self.held.len() < self.hold_bytes) {
                return self.held.push(*byte);
            }
            input = self.complete_held(body, input, sink);
        }
        self.run(body, input, true, sink);
    }

    /// Adds the rest of the held event if `input` has it, decodes it, and returns what follows.
    #[inline(never)]
    fn complete_held<'i>(
        &mut self,
        body: &mut Body<'_>,
        input: &'i [u8],
        mut sink: &mut dyn FnMut(Event<'_>),
    ) -> &'i [u8] {
        let end =
            body.delimiter().map_or(Some(0), |delimiter| delimiter.event_end(&self.held, input));
        let (taken, rest) = input.split_at(end.unwrap_or(input.len()).min(MAX_EVENT));
        self.held.extend_from_slice(taken);
        if end.is_some() || self.held.len() >= MAX_EVENT {
            self.release(body, &mut sink);
        }
        rest
    }

    /// Decodes what is held, whole or not.
    pub(super) fn release(&mut self, body: &mut Body<'_>, sink: &mut impl FnMut(Event<'_>)) {
        if self.held.is_empty() {
            return;
        }
        let mut held = core::mem::take(&mut self.held);
        self.run(body, &held, false, sink);
        held.clear();
        self.held = held;
    }

    #[inline]
    fn run(
        &mut self,
        body: &mut Body<'_>,
        mut input: &[u8],
        may_hold: bool,
        sink: &mut impl FnMut(Event<'_>),
    ) {
        while !input.is_empty() && !body.progress.finished {
            input = match self.shape.replay(body, input, &mut self.text, sink) {
                Some(rest) => rest,
                None => self.miss(body, input, may_hold, sink),
            };
        }
    }

    /// Deals with an event that does not match, and returns what is left of `input`.
    #[inline(never)]
    fn miss<'i>(
        &mut self,
        body: &mut Body<'_>,
        input: &'i [u8],
        may_hold: bool,
        sink: &mut dyn FnMut(Event<'_>),
    ) -> &'i [u8] {
        let delimiter = body.delimiter();
        if let Some(delimiter) = delimiter {
            if may_hold && input.len() < MAX_EVENT && !delimiter.has_event(input) {
                self.held.reserve(input.len().max(512));
                self.held.extend_from_slice(input);
                let by_lines = matches!(delimiter, Delimiter::BlankLine | Delimiter::LineEnd);
                self.hold_bytes = if by_lines { MAX_EVENT } else { 0 };
                return &[];
            }
            if self.shape.widen(input, &mut self.text) {
                return input;
            }
        }
        let mut rest = input;
        let mapped = body.advance(&mut rest, sink);
        let event = input.get(..input.len() - rest.len()).unwrap_or_default();
        match (mapped, delimiter.and(body.delimiter())) {
            (Some(payload), Some(delimiter)) => {
                self.shape.learn(body, delimiter, event, payload);
            }
            // A comment or an empty event changes nothing.
            (None, Some(_)) => {}
            (_, None) => self.shape.forget(),
        }
        rest
    }
}

impl Body<'_> {
    /// What ends the next event, if it has not begun.
    #[inline]
    fn delimiter(&self) -> Option<Delimiter> {
        let delimiter = match &self.framer {
            Framer::Sse { lexer, .. } if lexer.at_line_start() => Delimiter::BlankLine,
            Framer::Json if self.payload.recognised && !self.payload.capture.is_whole_body() => {
                Delimiter::LineEnd
            }
            #[cfg(feature = "event-stream")]
            Framer::EventStream(frames) if frames.is_between_frames() => Delimiter::Length,
            _ => return None,
        };
        self.payload.is_untouched().then_some(delimiter)
    }
}

impl Delimiter {
    #[inline]
    fn has_event(self, input: &[u8]) -> bool {
        let ends_with_one = match self {
            Self::BlankLine => input.ends_with(b"\n\n") || input.ends_with(b"\n\r\n"),
            _ => self == Self::LineEnd && input.ends_with(b"\n"),
        };
        ends_with_one || self.event_end(&[], input).is_some()
    }

    /// Where in `input` the event ends that starts with `held`.
    fn event_end(self, held: &[u8], input: &[u8]) -> Option<usize> {
        #[cfg(feature = "event-stream")]
        if self == Self::Length {
            let mut length = held.iter().chain(input).copied();
            let total = u32::from_be_bytes([
                length.next()?,
                length.next()?,
                length.next()?,
                length.next()?,
            ]);
            let end = (total as usize).saturating_sub(held.len());
            // A frame that is too long to hold is not waited for, so that it can be refused at once.
            return (end <= input.len() || total as usize > MAX_EVENT)
                .then_some(end.min(input.len()));
        }
        let mut at = 0;
        loop {
            at = runs::line_end(input, at);
            let byte = *input.get(at)?;
            let previous = input.get(at.wrapping_sub(1)).or(held.last());
            at += 1;
            // The CR of a final CRLF ends the event, but the LF nearly always comes with it.
            let blank = matches!((previous, byte), (None | Some(b'\n'), _) | (Some(b'\r'), b'\r'));
            if blank || self == Self::LineEnd {
                return Some(at + usize::from(byte == b'\r' && input.get(at) == Some(&b'\n')));
            }
        }
    }
}
