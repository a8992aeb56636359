//! A JSON scanner that checks everything, stores nothing, and resumes at any byte.

mod sprint;

use core::ops::Range;

use super::{JsonError, NumberScanner, StringScanner};

/// The type of a JSON value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Kind {
    #[default]
    Null,
    Boolean,
    Number,
    String,
    Array,
    Object,
}

/// Told what the scanner passes. Offsets are into the current read; strings exclude their quotes.
pub(crate) trait Visitor {
    /// Whether it is worth a copy of the fast path. A small host has flash for only one.
    fn sprints(&self) -> bool {
        cfg!(feature = "alloc")
    }
    /// Part of a key that goes on in the next read.
    fn key_piece(&mut self, _raw: &[u8]) {}
    /// A key, or the last part of one.
    fn key(&mut self, _raw: &[u8], _escaped: bool) {}
    /// A whole key with no escapes.
    #[inline(always)]
    fn plain_key(&mut self, input: &[u8], span: Range<usize>) {
        self.key(input.get(span).unwrap_or_default(), false);
    }
    fn begin_scalar(&mut self, _kind: Kind, _at: usize) {}
    fn end_scalar(&mut self, _end: usize, _shrinkage: u16) {}
    /// A whole scalar with no escapes.
    fn plain_scalar(&mut self, kind: Kind, start: usize, end: usize) {
        self.begin_scalar(kind, start);
        self.end_scalar(end, 0);
    }
    fn begin_container(&mut self, _kind: Kind, _at: usize) {}
    fn end_container(&mut self, _end: usize, _empty: bool) {}
}

impl Visitor for () {}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum State {
    FirstKey,
    NextKey,
    InKey,
    Colon,
    FirstValue,
    #[default]
    Value,
    InString,
    InNumber,
    InWord,
    AfterValue,
    Done,
}

/// The deepest nesting that can be tracked.
pub(crate) const MAX_DEPTH: u16 = 256;
const LEVELS_IN_WORD: u16 = u32::BITS as u16;

/// Scans one JSON value.
#[derive(Clone, Debug)]
pub(crate) struct Scanner {
    state: State,
    string: StringScanner,
    number: NumberScanner,
    /// The letters of `true`, `false` or `null` that are still to come, the next one lowest.
    word: u32,
    depth: u16,
    max_depth: u16,
    /// One bit a level, set for an array: the innermost levels, lowest first, and then the others.
    arrays: u32,
    outer_arrays: [u32; (MAX_DEPTH / LEVELS_IN_WORD) as usize],
}

impl Scanner {
    pub(crate) fn new(max_depth: u16) -> Self {
        Self {
            state: State::Value,
            string: StringScanner::default(),
            number: NumberScanner::Start,
            word: 0,
            depth: 0,
            max_depth: max_depth.min(MAX_DEPTH),
            arrays: 0,
            outer_arrays: Default::default(),
        }
    }

    pub(crate) fn reset(&mut self) {
        (self.state, self.string, self.depth) = (State::Value, StringScanner::default(), 0);
    }

    /// Whether nothing but white space has been seen.
    pub(crate) fn is_blank(&self) -> bool {
        self.state == State::Value && self.depth == 0
    }

    #[inline]
    pub(crate) fn is_done(&self) -> bool {
        self.state == State::Done
    }

    /// Whether the value is whole if the input ends here.
    pub(crate) fn is_whole(&self) -> bool {
        self.state == State::Done
            || (self.state == State::InNumber && self.depth == 0 && self.number.is_whole())
    }

    /// Returns the index after the value, or `None` if it goes on in the next read.
    #[inline]
    pub(crate) fn scan(
        &mut self,
        input: &[u8],
        visitor: &mut impl Visitor,
    ) -> Result<Option<usize>, JsonError> {
        let end = self.advance(input, false, visitor)?;
        Ok(self.is_done().then_some(end))
    }

    /// Scans the object that `input` starts with, and returns its length if it ends on that line.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    pub(crate) fn scan_compact(
        &mut self,
        input: &[u8],
        visitor: &mut impl Visitor,
    ) -> Option<usize> {
        let (at, state) = self.sprint(input, 0, visitor).ok()?;
        if state == State::Done {
            return Some(at);
        }
        self.state = state;
        let end = self.advance_from(input, at, true, visitor).ok()?;
        self.is_done().then_some(end)
    }

    /// Scans to the end of the value or of `input`, or with `by_lines` to a line end, and returns
    /// how far that is.
    #[inline]
    pub(crate) fn advance(
        &mut self,
        input: &[u8],
        by_lines: bool,
        visitor: &mut impl Visitor,
    ) -> Result<usize, JsonError> {
        self.advance_from(input, 0, by_lines, visitor)
    }

    #[inline(never)]
    fn advance_from(
        &mut self,
        input: &[u8],
        mut at: usize,
        by_lines: bool,
        visitor: &mut impl Visitor,
    ) -> Result<usize, JsonError> {
        loop {
            let at_value = self.state == State::Value && visitor.sprints();
            if at_value && (self.depth > 0 || input.get(at) == Some(&b'{')) {
                (at, self.state) = self.sprint(input, at, visitor)?;
            }
            if self.state == State::Done || !self.step(input, &mut at, by_lines, visitor)? {
                return Ok(at);
            }
        }
    }

    /// Takes one token, or as much of one as `input` has. Returns whether more can follow.
    #[inline(never)]
    fn step(
        &mut self,
        input: &[u8],
        at: &mut usize,
        by_lines: bool,
        visitor: &mut dyn Visitor,
    ) -> Result<bool, JsonError> {
        use State::*;
        if matches!(self.state, InKey | InString | InNumber | InWord) {
            let end = self.finish_token(input, *at, visitor)?;
            *at = end.unwrap_or(input.len());
            return Ok(end.is_some());
        }
        let (start, byte) = skip_space(input, *at, by_lines);
        *at = start + usize::from(byte.is_some());
        let Some(byte) = byte else { return Ok(false) };
        let mut scalar = |kind, start, state| {
            visitor.begin_scalar(kind, start);
            state
        };
        self.state = match (self.state, byte, self.in_array()) {
            (FirstKey | NextKey, b'"', _) => InKey,
            (Colon, b':', _) | (AfterValue, b',', true) => Value,
            (AfterValue, b',', false) => NextKey,
            (FirstKey | AfterValue, b'}', false) | (FirstValue | AfterValue, b']', true) => {
                self.close(*at, self.state != AfterValue, visitor);
                self.after_value()
            }
            (FirstKey | NextKey | Colon | AfterValue, ..) => return Err(JsonError::Syntax),
            (_, b'"', _) => scalar(Kind::String, *at, InString),
            (_, b'{' | b'[', _) => {
                self.open(byte == b'[', start, visitor)?;
                if byte == b'[' { FirstValue } else { FirstKey }
            }
            (_, b'-' | b'0'..=b'9', _) => {
                (*at, self.number) = (start, NumberScanner::Start);
                scalar(Kind::Number, start, InNumber)
            }
            _ => {
                let (kind, rest) = match byte {
                    b'n' => (Kind::Null, b"ull\0"),
                    b't' => (Kind::Boolean, b"rue\0"),
                    b'f' => (Kind::Boolean, b"alse"),
                    _ => return Err(JsonError::Syntax),
                };
                self.word = u32::from_le_bytes(*rest);
                scalar(kind, start, InWord)
            }
        };
        Ok(true)
    }

    /// Goes on with the token that is under way, and returns the index after it.
    fn finish_token(
        &mut self,
        input: &[u8],
        at: usize,
        visitor: &mut dyn Visitor,
    ) -> Result<Option<usize>, JsonError> {
        let (in_key, quoted) =
            (self.state == State::InKey, matches!(self.state, State::InKey | State::InString));
        let end = match self.state {
            State::InNumber => self.number.scan(input, at)?,
            State::InWord => self.scan_word(input, at)?,
            _ => self.string.scan(input, at)?,
        };
        let raw = input.get(at..end.unwrap_or(input.len())).unwrap_or_default();
        match end {
            None if in_key => visitor.key_piece(raw),
            None => {}
            Some(_) if in_key => {
                visitor.key(raw, self.string.take_shrinkage() != 0);
                self.state = State::Colon;
            }
            Some(end) => {
                visitor.end_scalar(end, self.string.take_shrinkage());
                self.state = self.after_value();
            }
        }
        Ok(end.map(|end| end + usize::from(quoted)))
    }

    fn after_value(&self) -> State {
        if self.depth == 0 { State::Done } else { State::AfterValue }
    }

    /// Scans a read that must hold nothing but the value and white space.
    #[inline]
    pub(crate) fn scan_all(
        &mut self,
        input: &[u8],
        visitor: &mut impl Visitor,
    ) -> Result<(), JsonError> {
        match self.scan(input, visitor)? {
            Some(mut end) if end < input.len() => {
                next_token(input, &mut end).map_or(Ok(()), |_| Err(JsonError::Syntax))
            }
            _ => Ok(()),
        }
    }

    fn scan_word(&mut self, input: &[u8], mut at: usize) -> Result<Option<usize>, JsonError> {
        while self.word != 0 {
            match input.get(at) {
                None => return Ok(None),
                Some(&byte) if byte == self.word as u8 => {
                    (at, self.word) = (at + 1, self.word >> 8);
                }
                Some(_) => return Err(JsonError::Syntax),
            }
        }
        Ok(Some(at))
    }

    #[inline(always)]
    fn open(
        &mut self,
        array: bool,
        at: usize,
        visitor: &mut (impl Visitor + ?Sized),
    ) -> Result<(), JsonError> {
        if self.depth >= self.max_depth {
            return Err(JsonError::TooDeep);
        } else if self.depth.is_multiple_of(LEVELS_IN_WORD) {
            self.outer_arrays[usize::from(self.depth % MAX_DEPTH / LEVELS_IN_WORD)] = self.arrays;
        }
        (self.depth, self.arrays) = (self.depth + 1, self.arrays << 1 | u32::from(array));
        visitor.begin_container(if array { Kind::Array } else { Kind::Object }, at);
        Ok(())
    }

    #[inline(always)]
    fn close(&mut self, end: usize, empty: bool, visitor: &mut (impl Visitor + ?Sized)) {
        (self.depth, self.arrays) = (self.depth - 1, self.arrays >> 1);
        if self.depth.is_multiple_of(LEVELS_IN_WORD) {
            self.arrays = self.outer_arrays[usize::from(self.depth % MAX_DEPTH / LEVELS_IN_WORD)];
        }
        visitor.end_container(end, empty);
    }

    #[inline(always)]
    fn in_array(&self) -> bool {
        self.arrays & 1 == 1
    }
}

/// The first byte from `at` that is not white space, or with `by_lines` none at a line end.
#[inline(never)]
fn skip_space(input: &[u8], mut at: usize, by_lines: bool) -> (usize, Option<u8>) {
    loop {
        match input.get(at).copied() {
            Some(b' ' | b'\t') => at += 1,
            Some(b'\n' | b'\r') if by_lines => return (at, None),
            Some(b'\n' | b'\r') => at += 1,
            byte => return (at, byte),
        }
    }
}

/// Takes the next byte that is not white space.
#[inline]
pub(crate) fn next_token(input: &[u8], at: &mut usize) -> Option<u8> {
    let (end, byte) = skip_space(input, *at, false);
    *at = end + 1;
    byte
}
