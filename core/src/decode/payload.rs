//! One event's payload: it is scanned piece by piece, and mapped once it is complete.

use super::capture::Capture;
use super::fault::{self, Fault, Result};
use super::mapping::{Mapping, Said};
use super::output::Sink;
use super::reply::Progress;
use super::trace::Trace;
use super::{DecodeOptions, Dialect};
use crate::JsonError;
use crate::bytes::same_bytes;
use crate::json::{Scanner, next_token};
use crate::storage::{Buffer, Word};
use crate::unchecked::runs;

/// How much is kept of an event that its frame calls an error.
const MAX_ERROR_BYTES: usize = 64 << 10;

#[derive(Debug)]
pub(super) struct Payload<'s> {
    pub(super) dialect: &'static Dialect,
    scanner: Scanner,
    pub(super) capture: Capture,
    pub(super) scratch: Buffer<'s>,
    /// The event's name, where the framing has one.
    pub(super) name: Word,
    /// The frame calls it an error. It may not be JSON then, so it is kept as text.
    pub(super) is_error: bool,
    pub(super) has_data: bool,
    /// It is reported at the event's end, since a cut event is not a malformed one.
    error: Option<JsonError>,
    /// How much of the dialect's terminator the payload spells, if nothing else.
    terminator: Option<u8>,
    size: usize,
    pub(super) max_size: usize,
    skip_malformed: bool,
    pub(super) skipped: u32,
    /// Of the event that was mapped last.
    pub(super) trace: Trace,
    /// A whole event has had a key that the dialect knows.
    pub(super) recognised: bool,
}

impl<'s> Payload<'s> {
    #[inline(always)]
    pub(super) fn new(
        dialect: &'static Dialect,
        scratch: Buffer<'s>,
        options: &DecodeOptions,
    ) -> Self {
        Self {
            dialect,
            scanner: Scanner::new(options.max_depth),
            capture: Capture::new(dialect, scratch.grows(), options.extras),
            scratch,
            name: Word::default(),
            is_error: false,
            has_data: false,
            error: None,
            terminator: Some(0),
            size: 0,
            // Offsets in an event are signed 32-bit numbers.
            max_size: options.max_event_bytes.min(i32::MAX as usize - 1),
            skip_malformed: options.skip_malformed,
            skipped: 0,
            trace: Trace::default(),
            recognised: false,
        }
    }

    #[cfg(feature = "alloc")]
    #[inline]
    pub(super) fn is_untouched(&self) -> bool {
        self.size == 0 && !self.has_data && !self.is_error
    }

    /// In a stream of JSON values a line ends its value, so that a broken one does not take the next
    /// with it. The first may be a whole reply, spread over lines; if it is broken, nothing follows.
    #[inline(always)]
    pub(super) fn streams_by_lines(&self) -> bool {
        !self.capture.is_whole_body && self.recognised
    }

    pub(super) fn room(&self) -> usize {
        self.max_size - self.size
    }

    /// Counts bytes of the event against the limit.
    #[inline]
    pub(super) fn charge(&mut self, bytes: usize) -> Result {
        if bytes > self.room() {
            return Err(fault::LARGE_EVENT);
        }
        self.size += bytes;
        Ok(())
    }

    #[inline(always)]
    fn begin(&mut self) {
        self.scanner.reset();
        self.capture.reset();
    }

    /// Scans to the end of a value or of `input`, or with `by_lines` to a line end, and returns how
    /// far that is. After an error it scans nothing.
    #[inline(never)]
    pub(super) fn scan_value(&mut self, input: &[u8], by_lines: bool) -> usize {
        if !core::mem::replace(&mut self.has_data, true) {
            self.begin();
        }
        if self.error.is_some() {
            return 0;
        }
        self.scanner.advance(input, by_lines, &mut self.capture).unwrap_or_else(|error| {
            self.error = Some(error);
            0
        })
    }

    pub(super) fn has_value(&self) -> bool {
        self.error.is_none() && self.scanner.is_done()
    }

    /// Takes a piece of the payload: all of `input`, or with `by_lines` up to a line end.
    #[inline]
    pub(super) fn scan<'i>(&mut self, input: &'i [u8], by_lines: bool) -> &'i [u8] {
        let end = if self.is_error { 0 } else { self.scan_value(input, by_lines) };
        match input.split_at_checked(end) {
            Some((piece @ [b'{', ..], [b'\n' | b'\r', ..])) if by_lines => {
                self.terminator = None;
                piece
            }
            _ => self.scan_rest(input, end, by_lines),
        }
    }

    /// Deals with whatever is not an object that ends with its line.
    fn scan_rest<'i>(&mut self, input: &'i [u8], mut end: usize, by_lines: bool) -> &'i [u8] {
        let line = if by_lines { runs::line_end(input, end) } else { input.len() };
        let piece = input.get(..line).unwrap_or_default();
        if self.is_error {
            if !core::mem::replace(&mut self.has_data, true) {
                self.scratch.truncate(0);
            }
            let room = self.scratch.room().min(MAX_ERROR_BYTES.saturating_sub(self.scratch.len()));
            _ = self.scratch.push(piece.get(..room).unwrap_or(piece));
            return piece;
        }
        let mut bytes = piece.iter().filter(|byte| !byte.is_ascii_whitespace());
        while let Some(matched) = self.terminator
            && let Some(byte) = bytes.next()
        {
            let expected = self.dialect.terminator.as_bytes().get(usize::from(matched));
            self.terminator = (expected == Some(byte)).then_some(matched + 1);
        }
        if self.has_value() && next_token(piece, &mut end).is_some() {
            self.error = Some(JsonError::Syntax);
        }
        piece
    }

    pub(super) fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    pub(super) fn malformation(&self) -> &'static Fault {
        match self.error {
            Some(JsonError::TooDeep) => fault::DEEP,
            Some(JsonError::Utf8) => fault::BAD_UTF8,
            _ => fault::BAD_JSON,
        }
    }

    /// Keeps what is wanted of the piece that was scanned last, which is about to go.
    pub(super) fn settle(&mut self, piece: &[u8]) {
        if self.has_data && !self.is_error && self.error.is_none() {
            self.capture.tape.settle(piece, &mut self.scratch);
        }
    }

    fn is_terminator(&self) -> bool {
        self.terminator
            .is_some_and(|len| len > 0 && usize::from(len) == self.dialect.terminator.len())
    }

    /// Whether the event can be used though the stream ended before its frame did.
    pub(super) fn is_whole(&self) -> bool {
        let is_json = self.has_data && self.error.is_none() && self.scanner.is_whole();
        is_json || self.is_error || self.is_terminator()
    }

    /// Maps the event, whose last piece is `piece`, and gets ready for the next. Returns whether
    /// there was anything to map.
    pub(super) fn dispatch(
        &mut self,
        piece: &[u8],
        progress: &mut Progress,
        sink: &mut Sink<'_>,
    ) -> Result<bool> {
        let mapped = self.map(piece, progress, sink);
        self.name.clear();
        self.scratch.truncate(0);
        (self.has_data, self.error, self.terminator, self.size) = (false, None, Some(0), 0);
        mapped
    }

    #[inline(always)]
    fn map(&mut self, piece: &[u8], progress: &mut Progress, sink: &mut Sink<'_>) -> Result<bool> {
        if self.is_error {
            self.begin();
            let text = if self.has_data { &*self.scratch } else { &[] };
            let is_json = self.scanner.advance(text, false, &mut self.capture).is_ok()
                && self.scanner.is_done();
            self.error = (!is_json).then_some(JsonError::Syntax);
            if !is_json || self.capture.tape.overflowed {
                self.capture.reset();
            }
        } else if !self.has_data || (self.scanner.is_blank() && self.error.is_none()) {
            return Ok(false);
        } else if self.is_terminator() {
            progress.complete(sink);
            return Ok(false);
        } else if self.error.is_some() || !self.scanner.is_whole() {
            if !self.skip_malformed || self.error == Some(JsonError::TooDeep) {
                return Err(self.malformation());
            }
            self.skipped = self.skipped.saturating_add(1);
            return Ok(false);
        } else if self.capture.tape.overflowed {
            return Err(fault::MANY_VALUES);
        } else {
            self.capture.tape.finish(piece, &mut self.scratch);
        }
        self.run_rules(piece, true, progress, sink).map(|()| true)
    }

    /// Scans an object that `input` holds whole, as a payload of one piece, and returns its length.
    /// If it fails, the event can still be read from its start.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    pub(super) fn scan_whole(&mut self, input: &[u8]) -> Option<usize> {
        self.begin();
        let end = self.scanner.scan_compact(input, &mut self.capture)?;
        (!self.capture.tape.overflowed).then_some(end)
    }

    /// An event that was not `framed` comes from `scan_whole`: it has no name, and nothing stored.
    #[inline(always)]
    pub(super) fn run_rules(
        &mut self,
        piece: &[u8],
        framed: bool,
        progress: &mut Progress,
        sink: &mut Sink<'_>,
    ) -> Result {
        self.recognised |= self.capture.knows_a_key();
        let (mut piece, mut said) = (piece, Said::default());
        said.failed = framed && (self.is_error || same_bytes(&self.name, b"error"));
        if framed && self.is_error {
            piece = if self.has_data { &self.scratch } else { &[] };
            said.error = Some((piece, self.error.is_none()));
        }
        let (name, scratch): (&[u8], &[u8]) =
            if framed { (&self.name, &self.scratch) } else { (&[], &[]) };
        self.trace = Trace::default();
        let dialect = self.dialect;
        let (entries, trace, scope) = (&*self.capture.tape.entries, &mut self.trace, 0..0);
        Mapping { dialect, name, entries, scope, piece, scratch, progress, sink, trace, said }.run()
    }
}
