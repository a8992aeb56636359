//! The fast path. Consecutive events are the same bytes but for a few holes, so an event that has
//! the last one's shape is neither framed, scanned nor mapped: only its holes are read.
//!
//! It is only a cache. A shape is taken from an event whose whole effect was one delta, and a value
//! becomes a hole only if the mapping did not look at it. So any match would map the same way.

mod delimiter;
mod learn;
mod shape;
#[cfg(all(test, feature = "all-dialects"))]
mod tests;

use alloc::{string::String, vec::Vec};

use self::delimiter::Delimiter;
use self::shape::Shape;
use super::Event;
use super::body::Body;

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
            } else if let Some((event, payload)) = body.usual_event(delimiter, input, sink) {
                self.shape.learn(body, delimiter, event, payload);
                return input.get(event.len()..).unwrap_or_default();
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
