//! A JSON scanner that checks everything, stores nothing, and resumes at any byte.

use super::number::whole_integer_end;
use super::{JsonError, NumberScanner, StringScanner};
use crate::unchecked::runs;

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
    /// Part of a key that goes on in the next read.
    fn key_piece(&mut self, _raw: &[u8]) {}
    /// A key, or the last part of one.
    fn key(&mut self, _raw: &[u8], _escaped: bool) {}
    /// A whole key with no escapes.
    fn plain_key(&mut self, raw: &[u8]) {
        self.key(raw, false);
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
    /// One bit a level, set for an array.
    arrays: [u32; MAX_DEPTH as usize / 32],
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
            arrays: Default::default(),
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

    /// Scans to the end of the value or of `input`, or with `by_lines` to a line end, and returns
    /// how far that is.
    ///
    /// The states are tested in the order in which an object's member passes through them, so the
    /// usual path falls from each into the next with no dispatch. A plain token that lies within
    /// the read is taken in one step, and any other is left to a scanner that can resume.
    pub(crate) fn advance(
        &mut self,
        input: &[u8],
        by_lines: bool,
        visitor: &mut impl Visitor,
    ) -> Result<usize, JsonError> {
        let (mut at, mut state) = (0, self.state);
        let mut in_array = self.in_array();
        macro_rules! token {
            ($suspend:lifetime) => {
                match input.get(at) {
                    Some(&byte @ b'!'..) => byte,
                    _ => match skip_space(input, at, by_lines) {
                        (end, Some(byte)) => {
                            at = end;
                            byte
                        }
                        (end, None) => {
                            at = end;
                            break $suspend;
                        }
                    },
                }
            };
        }
        'scan: loop {
            if matches!(state, State::InKey | State::InString | State::InNumber | State::InWord) {
                let Some(end) = self.finish_token(state, input, at, visitor)? else {
                    at = input.len();
                    break;
                };
                (at, state) =
                    (end, if state == State::InKey { State::Colon } else { State::AfterValue });
            }
            loop {
                if state == State::Colon {
                    if token!('scan) != b':' {
                        return Err(JsonError::Syntax);
                    }
                    (at, state) = (at + 1, State::Value);
                }
                if matches!(state, State::FirstValue | State::Value) {
                    let byte = token!('scan);
                    if byte == b'"' {
                        let start = at + 1;
                        at = runs::plain_ascii_end(input, start);
                        if input.get(at) != Some(&b'"') {
                            visitor.begin_scalar(Kind::String, start);
                            state = State::InString;
                            continue 'scan;
                        }
                        visitor.plain_scalar(Kind::String, start, at);
                        (at, state) = (at + 1, State::AfterValue);
                    } else if byte | 0x20 == b'{' {
                        in_array = byte == b'[';
                        self.open(in_array, at, visitor)?;
                        (at, state) =
                            (at + 1, if in_array { State::FirstValue } else { State::FirstKey });
                    } else if byte == b']' && state == State::FirstValue {
                        (at, state) = (at + 1, State::AfterValue);
                        in_array = self.close(at, true, visitor);
                    } else {
                        let (kind, word) = match byte {
                            b'-' | b'0'..=b'9' => (Kind::Number, 0),
                            b'n' => (Kind::Null, u32::from_le_bytes(*b"null")),
                            b't' => (Kind::Boolean, u32::from_le_bytes(*b"true")),
                            b'f' => (Kind::Boolean, u32::from_le_bytes(*b"alse")),
                            _ => return Err(JsonError::Syntax),
                        };
                        let start = at;
                        let end = if kind == Kind::Number {
                            whole_integer_end(input, at)
                        } else {
                            at += usize::from(byte == b'f');
                            let found = input.get(at..).and_then(<[u8]>::first_chunk);
                            (found == Some(&word.to_le_bytes())).then_some(at + 4)
                        };
                        let Some(end) = end else {
                            visitor.begin_scalar(kind, start);
                            (self.number, self.word) = (NumberScanner::Start, word);
                            state =
                                if kind == Kind::Number { State::InNumber } else { State::InWord };
                            continue 'scan;
                        };
                        visitor.plain_scalar(kind, start, end);
                        (at, state) = (end, State::AfterValue);
                    }
                }
                while state == State::AfterValue {
                    if self.depth == 0 {
                        state = State::Done;
                        break 'scan;
                    }
                    match (token!('scan), in_array) {
                        (b',', false) => state = State::NextKey,
                        (b',', true) => state = State::Value,
                        (b'}', false) | (b']', true) => {
                            in_array = self.close(at + 1, false, visitor)
                        }
                        _ => return Err(JsonError::Syntax),
                    }
                    at += 1;
                }
                if matches!(state, State::FirstKey | State::NextKey) {
                    match token!('scan) {
                        b'"' => at += 1,
                        b'}' if state == State::FirstKey => {
                            (at, state) = (at + 1, State::AfterValue);
                            in_array = self.close(at, true, visitor);
                            continue;
                        }
                        _ => return Err(JsonError::Syntax),
                    }
                    let end = runs::plain_ascii_end(input, at);
                    let Some((key, b"\":")) =
                        input.get(at..end + 2).and_then(<[u8]>::split_last_chunk)
                    else {
                        state = State::InKey;
                        continue 'scan;
                    };
                    visitor.plain_key(key);
                    (at, state) = (end + 2, State::Value);
                } else if state == State::Done {
                    break 'scan;
                }
            }
        }
        self.state = state;
        Ok(at)
    }

    /// Goes on with the token that `state` is in, and returns the index after it.
    #[inline(never)]
    fn finish_token(
        &mut self,
        state: State,
        input: &[u8],
        at: usize,
        visitor: &mut impl Visitor,
    ) -> Result<Option<usize>, JsonError> {
        let end = match state {
            State::InNumber => self.number.scan(input, at)?,
            State::InWord => self.scan_word(input, at)?,
            _ => self.string.scan(input, at)?,
        };
        match end {
            None if state == State::InKey => visitor.key_piece(input.get(at..).unwrap_or_default()),
            None => {}
            Some(end) if state == State::InKey => {
                visitor
                    .key(input.get(at..end).unwrap_or_default(), self.string.take_shrinkage() != 0);
            }
            Some(end) => visitor.end_scalar(end, self.string.take_shrinkage()),
        }
        Ok(end.map(|end| end + usize::from(matches!(state, State::InKey | State::InString))))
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
                    (at, self.word) = (at + 1, self.word >> 8)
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
        visitor: &mut impl Visitor,
    ) -> Result<(), JsonError> {
        let level = usize::from(self.depth);
        match self.arrays.get_mut(level / 32) {
            Some(bits) if self.depth < self.max_depth => {
                *bits = *bits & !(1 << (level % 32)) | u32::from(array) << (level % 32);
            }
            _ => return Err(JsonError::TooDeep),
        }
        self.depth += 1;
        visitor.begin_container(if array { Kind::Array } else { Kind::Object }, at);
        Ok(())
    }

    /// Returns whether the enclosing container is an array.
    #[inline(always)]
    fn close(&mut self, end: usize, empty: bool, visitor: &mut impl Visitor) -> bool {
        self.depth -= 1;
        visitor.end_container(end, empty);
        self.in_array()
    }

    #[inline(always)]
    fn in_array(&self) -> bool {
        let level = usize::from(self.depth).wrapping_sub(1);
        self.arrays.get(level / 32).is_some_and(|bits| bits >> (level % 32) & 1 == 1)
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
