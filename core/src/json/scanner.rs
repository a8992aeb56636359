//! A JSON scanner that checks everything, stores nothing, and resumes at any byte.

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
    /// Part of a key that goes on in the next read.
    fn key_piece(&mut self, _raw: &[u8]) {}
    /// A key, or the last part of one.
    fn key(&mut self, _raw: &[u8], _escaped: bool) {}
    fn begin_scalar(&mut self, _kind: Kind, _at: usize) {}
    fn end_scalar(&mut self, _end: usize, _shrinkage: u16) {}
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

    /// Whether the value is whole if the input ends here.
    pub(crate) fn is_whole(&self) -> bool {
        self.state == State::Done
            || (self.state == State::InNumber && self.depth == 0 && self.number.is_whole())
    }

    /// Returns the index after the value, or `None` if it goes on in the next read.
    ///
    /// The states are tested in the order in which an object's member passes through them, so
    /// the usual path falls from each into the next with no dispatch.
    pub(crate) fn scan(
        &mut self,
        input: &[u8],
        visitor: &mut impl Visitor,
    ) -> Result<Option<usize>, JsonError> {
        let (mut at, mut state) = (0, self.state);
        let mut in_array = self.in_array();
        macro_rules! or_suspend {
            ($found:expr) => {
                match $found {
                    Some(found) => found,
                    None => break,
                }
            };
        }
        loop {
            if matches!(state, State::FirstKey | State::NextKey) {
                state = match or_suspend!(next_token(input, &mut at)) {
                    b'"' => State::InKey,
                    b'}' if state == State::FirstKey => {
                        in_array = self.close(at, true, visitor);
                        State::AfterValue
                    }
                    _ => return Err(JsonError::Syntax),
                };
            }
            if state == State::InKey {
                let Some(end) = self.string.scan(input, at)? else {
                    visitor.key_piece(input.get(at..).unwrap_or_default());
                    break;
                };
                let escaped = self.string.take_shrinkage() != 0;
                visitor.key(input.get(at..end).unwrap_or_default(), escaped);
                (at, state) = (end + 1, State::Colon);
            }
            if state == State::Colon {
                if or_suspend!(next_token(input, &mut at)) != b':' {
                    return Err(JsonError::Syntax);
                }
                state = State::Value;
            }
            if matches!(state, State::FirstValue | State::Value) {
                state = match or_suspend!(next_token(input, &mut at)) {
                    b'"' => {
                        visitor.begin_scalar(Kind::String, at);
                        State::InString
                    }
                    opener @ (b'{' | b'[') => {
                        in_array = opener == b'[';
                        self.open(in_array, at - 1, visitor)?;
                        if in_array { State::FirstValue } else { State::FirstKey }
                    }
                    b'-' | b'0'..=b'9' => {
                        (at, self.number) = (at - 1, NumberScanner::Start);
                        visitor.begin_scalar(Kind::Number, at);
                        State::InNumber
                    }
                    b']' if state == State::FirstValue => {
                        in_array = self.close(at, true, visitor);
                        State::AfterValue
                    }
                    letter => {
                        let (kind, rest) = match letter {
                            b'n' => (Kind::Null, b"ull\0"),
                            b't' => (Kind::Boolean, b"rue\0"),
                            b'f' => (Kind::Boolean, b"alse"),
                            _ => return Err(JsonError::Syntax),
                        };
                        self.word = u32::from_le_bytes(*rest);
                        visitor.begin_scalar(kind, at - 1);
                        State::InWord
                    }
                };
            }
            if state == State::InString {
                let end = or_suspend!(self.string.scan(input, at)?);
                visitor.end_scalar(end, self.string.take_shrinkage());
                (at, state) = (end + 1, State::AfterValue);
            } else if matches!(state, State::InNumber | State::InWord) {
                at = or_suspend!(match state {
                    State::InNumber => self.number.scan(input, at)?,
                    _ => self.scan_word(input, at)?,
                });
                visitor.end_scalar(at, 0);
                state = State::AfterValue;
            }
            while state == State::AfterValue && self.depth > 0 {
                match (next_token(input, &mut at), in_array) {
                    (Some(b','), false) => state = State::NextKey,
                    (Some(b','), true) => state = State::Value,
                    (Some(b'}'), false) | (Some(b']'), true) => {
                        in_array = self.close(at, false, visitor);
                    }
                    (Some(_), _) => return Err(JsonError::Syntax),
                    (None, _) => {
                        self.state = state;
                        return Ok(None);
                    }
                }
            }
            if matches!(state, State::AfterValue | State::Done) {
                self.state = State::Done;
                return Ok(Some(at));
            }
        }
        self.state = state;
        Ok(None)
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

    #[inline(always)]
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

/// Takes the next byte that is not white space.
#[inline(always)]
pub(crate) fn next_token(input: &[u8], at: &mut usize) -> Option<u8> {
    loop {
        let byte = *input.get(*at)?;
        *at += 1;
        if byte > b' ' || !matches!(byte, b' ' | b'\t' | b'\n' | b'\r') {
            return Some(byte);
        }
    }
}
