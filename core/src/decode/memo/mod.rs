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

use alloc::vec::Vec;

use self::delimiter::{Delimiter, Patience};
use self::shape::Shape;
use super::Event;
use super::body::Body;

/// The largest event that is remembered, or held back until it is whole.
const MAX_EVENT: usize = 16 << 10;
const USUAL_EVENT: usize = 1 << 10;
/// Inside a larger event, reads shorter than this are cheaper to gather than to scan one by one.
const SMALL_READ: usize = 64;

#[derive(Debug, Default)]
pub(super) struct Memo {
    shape: Shape,
    /// Where a matching event's delta is unescaped.
    text: Vec<u8>,
    /// The start of an event that a read has cut. Whole, it can match a shape or become one. Of an
    /// event that is too large for that, it has the small reads since the last line end.
    held: Vec<u8>,
    patience: Patience,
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
            if let &[byte] = input
                && self.patience.allows(self.held.len(), byte)
            {
                return self.held.push(byte);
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
        let delimiter = body.delimiter().unwrap_or(Delimiter::LineEnd);
        let end = delimiter.event_end(&self.held, input);
        let (taken, rest) = input.split_at(end.unwrap_or(input.len()).min(MAX_EVENT));
        self.hold(taken, delimiter);
        if end.is_some() || self.held.len() >= MAX_EVENT {
            self.release(body, &mut sink);
        }
        rest
    }

    #[inline]
    fn hold(&mut self, bytes: &[u8], delimiter: Delimiter) {
        self.held.reserve(bytes.len().max(USUAL_EVENT.saturating_sub(self.held.len())));
        self.held.extend_from_slice(bytes);
        self.patience = delimiter.patience(&self.held);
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
                self.hold(input, delimiter);
                return &[];
            }
            if self.shape.widen(input, &mut self.text) {
                return input;
            } else if let Some((event, payload)) = body.usual_event(delimiter, input, sink) {
                self.shape.learn(body, delimiter, event, payload);
                return input.get(event.len()..).unwrap_or_default();
            }
        } else if may_hold
            && input.len() < SMALL_READ
            && body.is_in_lines()
            && !Delimiter::LineEnd.has_event(input)
        {
            self.hold(input, Delimiter::LineEnd);
            self.shape.forget();
            return &[];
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
