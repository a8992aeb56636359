//! Takes a shape from an event, and makes holes where the next ones differ.

use alloc::vec::Vec;
use core::ops::Range;

use super::shape::{Filled, Filling, Hole, Shape, literal};
use super::{Delimiter, MAX_EVENT};
use crate::decode::body::Body;
use crate::json::{Kind, StringScanner};
use crate::unchecked::runs;

/// What the mapping did with a value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Role {
    /// Its bytes decided something, so they must stay.
    #[default]
    Read,
    /// Only that it is there may have mattered.
    Present,
    Count(u8),
}

impl Shape {
    /// Remembers `event`, if all that it did was give one delta. After one that changed nothing,
    /// such as a ping, the shape before it stays good.
    #[inline]
    pub(super) fn learn(
        &mut self,
        body: &Body<'_>,
        delimiter: Delimiter,
        event: &[u8],
        payload: &[u8],
    ) {
        let trace = &body.payload.trace;
        if trace.disturbed || trace.delta.is_some() || trace.counts != [0; 8] {
            self.forget();
        }
        if !trace.disturbed && trace.delta.is_some() {
            _ = self.try_learn(body, delimiter, event, payload);
        }
    }

    fn try_learn(
        &mut self,
        body: &Body<'_>,
        delimiter: Delimiter,
        event: &[u8],
        payload: &[u8],
    ) -> Option<()> {
        let trace = &body.payload.trace;
        let (slot, delta) = trace.delta?;
        let event = match delimiter {
            #[cfg(feature = "event-stream")]
            Delimiter::Length => {
                use crate::decode::event_stream::{CHECKSUM, PRELUDE};
                event.get(PRELUDE..event.len().checked_sub(CHECKSUM)?)?
            }
            _ => Some(event).filter(|event| event.ends_with(b"\n"))?,
        };
        let tape = &body.payload.capture.tape;
        if event.len() > MAX_EVENT || tape.entries.len() > 64 || !tape.is_of_one_piece() {
            return None;
        }
        let offset = payload.as_ptr().addr().checked_sub(event.as_ptr().addr())?;
        self.holes.clear();
        self.values.clear();
        self.unplaced = false;
        for (entry, at) in tape.entries.iter().zip(0..) {
            let is_read = trace.read >> at & 1 == 1;
            let counts = || {
                trace.counts.iter().rev().fold(0, |bits, &by| bits << 1 | u8::from(by == at + 1))
            };
            let (start, end) =
                ((offset + entry.span().start) as u16, (offset + entry.span().end) as u16);
            let role = match entry.kind {
                Kind::Object | Kind::Array if is_read => return None,
                Kind::Object | Kind::Array => continue,
                _ if entry.bytes(payload, &[]).is_none() => {
                    self.unplaced = true;
                    continue;
                }
                _ if at == delta && !is_read => {
                    self.holes.push(Hole { start, end, filling: Filling::Delta }).ok()?;
                    continue;
                }
                _ if is_read => Role::Read,
                _ if entry.kind == Kind::Number && counts() != 0 => Role::Count(counts()),
                _ => Role::Present,
            };
            self.values.push((start, role)).ok()?;
        }
        self.holes.first()?;
        (self.payload, self.slot) = (offset..offset + payload.len(), slot as usize);
        #[cfg(feature = "event-stream")]
        (self.framed = delimiter == Delimiter::Length);
        self.bytes.extend_from_slice(event);
        Some(())
    }

    /// Makes holes where `input` differs, and returns whether it now matches.
    #[inline]
    pub(super) fn widen(&mut self, input: &[u8], text: &mut Vec<u8>) -> bool {
        #[cfg(feature = "event-stream")]
        let skipped = if self.framed { crate::decode::event_stream::PRELUDE } else { 0 };
        #[cfg(feature = "event-stream")]
        let input = input.get(skipped..).unwrap_or_default();
        // Events of another kind mostly have another name, and the framing cannot vary.
        let framing = self.bytes.get(..self.payload.start).filter(|_| !self.bytes.is_empty());
        let holes = self.holes.len();
        framing.is_some_and(|framing| literal(framing, input, 0).is_some())
            && self.try_widen(input, text).is_some()
            && self.holes.len() > holes
    }

    fn try_widen(&mut self, input: &[u8], text: &mut Vec<u8>) -> Option<()> {
        let (mut from, mut at) = (self.payload.start, self.payload.start);
        for position in 0.. {
            let end = self.holes.get(position).map_or(self.bytes.len(), |hole| hole.start.into());
            let expected = self.bytes.get(from..end)?;
            if literal(expected, input, at).is_none() {
                let same = runs::common_prefix(expected, input.get(at..)?);
                let (span, filling) =
                    self.hole_at(position, from + same, *input.get(at + same)?)?;
                let hole = Hole { start: span.start as u16, end: span.end as u16, filling };
                // A hole that is there already has refused this filling.
                if self.holes.iter().any(|old| (old.start, old.end) == (hole.start, hole.end)) {
                    return None;
                }
                self.holes.push(hole).ok()?;
                self.holes.get_mut(position..)?.rotate_right(1);
            }
            let Some(hole) = self.holes.get(position) else { break };
            at += usize::from(hole.start).checked_sub(from)?;
            at = hole.filling.read(input, at, &mut Filled::default(), text)?;
            from = hole.end.into();
        }
        Some(())
    }

    /// Walks the remembered payload's tokens, from the hole before, to the one at `at`.
    fn hole_at(&self, position: usize, at: usize, found: u8) -> Option<(Range<usize>, Filling)> {
        let bytes = self.bytes.get(..self.payload.end)?;
        let mut start = match self.holes.get(position.wrapping_sub(1)) {
            Some(Hole { end, filling: Filling::Delta | Filling::String { .. }, .. }) => {
                usize::from(*end) + 1
            }
            Some(hole) => hole.end.into(),
            None => self.payload.start,
        };
        // Only the strings need following, up to the gap between two that has the difference.
        loop {
            let quote = runs::plain_ascii_end(bytes, start);
            if at <= quote {
                return self.hole_between_strings(bytes.get(..quote)?, start, at, found);
            }
            bytes.get(quote).filter(|&&byte| byte == b'"')?;
            let end = StringScanner::whole(bytes, quote + 1)?;
            if at <= end {
                let is_key = bytes.get(end + 1..)?.trim_ascii_start().starts_with(b":");
                let may_be_empty = match self.role(quote + 1) {
                    // An empty string may be a wanted one, which counted as absent.
                    _ if is_key || end == quote + 1 => return None,
                    None => !self.unplaced,
                    Some(Role::Present) => false,
                    Some(_) => return None,
                };
                return Some((quote + 1..end, Filling::String { may_be_empty }));
            }
            start = end + 1;
        }
    }

    fn hole_between_strings(
        &self,
        bytes: &[u8],
        start: usize,
        at: usize,
        found: u8,
    ) -> Option<(Range<usize>, Filling)> {
        let (before, after) = (bytes.get(start..at)?, bytes.get(at..)?);
        let run = |is: fn(&&u8) -> bool| {
            at - before.iter().rev().take_while(is).count()
                ..at + after.iter().take_while(is).count()
        };
        let token = run(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte));
        let inside_token = token.start < at && at < token.end;
        if !inside_token && (found == b' ' || (after.starts_with(b" ") && !found.is_ascii_digit()))
        {
            return Some((run(|&&byte| byte == b' '), Filling::Spaces));
        }
        bytes.get(token.clone())?.first().filter(|byte| matches!(byte, b'-' | b'0'..=b'9'))?;
        match self.role(token.start) {
            None | Some(Role::Present) => Some((token, Filling::Number)),
            Some(Role::Count(counts)) => Some((token, Filling::Count(counts))),
            Some(Role::Read) => None,
        }
    }

    fn role(&self, start: usize) -> Option<Role> {
        self.values.iter().find(|value| usize::from(value.0) == start).map(|value| value.1)
    }
}
