//! Finds whole events in a read, where the framing allows that.

use super::MAX_EVENT;
use crate::decode::body::{Body, Framer};
use crate::decode::output::Sink;
use crate::sse::after_line_end;
use crate::unchecked::runs;

/// The framings whose events can be told apart without scanning them.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Delimiter {
    BlankLine,
    LineEnd,
    #[cfg(feature = "event-stream")]
    Length,
}

/// Which single bytes are known not to complete a held event.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Patience {
    below_len: usize,
    least_byte: u8,
}

impl Patience {
    #[inline(always)]
    pub(super) fn allows(self, held_len: usize, byte: u8) -> bool {
        held_len < self.below_len && byte >= self.least_byte
    }
}

impl Body<'_> {
    /// Whether the reply comes in lines, so that no event ends before its line does.
    #[inline]
    pub(super) fn is_in_lines(&self) -> bool {
        match self.framer {
            Framer::Json => self.payload.streams_by_lines(),
            ref framer => matches!(framer, Framer::Sse { .. }),
        }
    }

    /// What ends the next event, if it has not begun.
    #[inline]
    pub(super) fn delimiter(&self) -> Option<Delimiter> {
        let delimiter = match &self.framer {
            Framer::Sse { lexer, .. } if lexer.at_line_start() => Delimiter::BlankLine,
            Framer::Json if self.payload.streams_by_lines() => Delimiter::LineEnd,
            #[cfg(feature = "event-stream")]
            Framer::EventStream(frames) if frames.is_between_frames() => Delimiter::Length,
            _ => return None,
        };
        self.payload.is_untouched().then_some(delimiter)
    }

    /// Decodes an event whose payload is an object on one line, and returns the two. It has no
    /// effect on any other event, which is left to `advance`.
    #[inline(always)]
    pub(super) fn usual_event<'i>(
        &mut self,
        delimiter: Delimiter,
        input: &'i [u8],
        sink: &mut Sink<'_>,
    ) -> Option<(&'i [u8], &'i [u8])> {
        let input = input.get(..self.payload.max_size).unwrap_or(input);
        let mut rest = input;
        if delimiter != Delimiter::LineEnd {
            (delimiter == Delimiter::BlankLine).then_some(())?;
            if let Some(line) = rest.strip_prefix(b"event: ") {
                let name = runs::ascii_line(line);
                let matters = self.payload.dialect.reads_names || name == "error";
                rest = after_line_end(line.get(name.len()..)?).filter(|_| !matters)?;
            }
            rest = rest.strip_prefix(b"data: ")?;
        }
        rest.first().filter(|&&byte| byte == b'{')?;
        let payload = rest.split_off(..self.payload.scan_whole(rest)?)?;
        rest = after_line_end(rest)?;
        if delimiter == Delimiter::BlankLine {
            rest = after_line_end(rest)?;
        }
        self.substantial = true;
        if let Err(fault) = self.payload.run_rules(payload, false, &mut self.progress, sink) {
            self.progress.fault(fault, sink);
        }
        Some((input.get(..input.len() - rest.len())?, payload))
    }
}

impl Delimiter {
    #[inline]
    pub(super) fn has_event(self, input: &[u8]) -> bool {
        let ends_with_one = match self {
            Self::BlankLine => input.ends_with(b"\n\n") || input.ends_with(b"\n\r\n"),
            _ => self == Self::LineEnd && input.ends_with(b"\n"),
        };
        ends_with_one || self.event_end(&[], input).is_some()
    }

    #[inline]
    #[cfg_attr(not(feature = "event-stream"), expect(unused_variables))]
    pub(super) fn patience(self, held: &[u8]) -> Patience {
        #[cfg(feature = "event-stream")]
        if self == Self::Length {
            let total = held.first_chunk().map_or(0, |&total| u32::from_be_bytes(total) as usize);
            return Patience { below_len: total.min(MAX_EVENT).saturating_sub(1), least_byte: 0 };
        }
        Patience { below_len: MAX_EVENT, least_byte: b' ' }
    }

    /// Where in `input` the event ends that starts with `held`.
    pub(super) fn event_end(self, held: &[u8], input: &[u8]) -> Option<usize> {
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
