//! Splits an event stream into fields, whose values the caller takes in pieces. It stores no bytes.

use crate::unchecked::runs;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Field {
    Data,
    Event,
    Id,
    Retry,
    /// Not in the standard, but some servers send it.
    Error,
    Comment,
    /// Any other field. Its value is the whole line.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Token {
    /// The input goes on with a field's value. The caller takes that, and then calls `end_line`.
    Value(Field),
    /// The line is of an unknown field, and this much of it has been taken.
    Unknown(Name),
    /// The empty line that ends an event.
    Blank,
}

/// The start of a line, as long as the longest name. No name has a colon, so colons pad it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Name {
    bytes: [u8; 5],
    len: u8,
}

impl Name {
    const EMPTY: Self = Self { bytes: [b':'; 5], len: 0 };

    pub(crate) fn as_bytes(&self) -> &[u8] {
        self.bytes.get(..usize::from(self.len)).unwrap_or_default()
    }

    fn field(self) -> Option<Field> {
        let [start @ .., last] = self.bytes;
        Some(match (u32::from_ne_bytes(start), last) {
            (DATA, b':') => Field::Data,
            (EVEN, b't') => Field::Event,
            (ID, _) => Field::Id,
            (RETR, b'y') => Field::Retry,
            (ERRO, b'r') => Field::Error,
            _ if self.len == 0 => Field::Comment,
            _ => return None,
        })
    }
}

const DATA: u32 = u32::from_ne_bytes(*b"data");
const EVEN: u32 = u32::from_ne_bytes(*b"even");
const ID: u32 = u32::from_ne_bytes(*b"id::");
const RETR: u32 = u32::from_ne_bytes(*b"retr");
const ERRO: u32 = u32::from_ne_bytes(*b"erro");

#[derive(Clone, Copy, Debug)]
enum State {
    LineStart,
    /// The line before ended in CR, so an LF belongs to it.
    AfterCr,
    /// Before the colon. The stream's `first` line may start with a byte order mark.
    Name {
        name: Name,
        first: bool,
    },
    /// After the colon, where one space is dropped.
    Space(Field),
    Value(Field),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Lexer(State);

impl Lexer {
    /// Before the first byte, where a byte order mark may stand.
    pub(crate) const STREAM_START: Self = Self(State::Name { name: Name::EMPTY, first: true });
    pub(crate) const LINE_START: Self = Self(State::LineStart);

    #[inline]
    pub(crate) fn at_line_start(self) -> bool {
        matches!(self.0, State::LineStart)
    }

    #[inline]
    pub(crate) fn in_value(self) -> bool {
        matches!(self.0, State::Value(_))
    }

    /// The field whose line has begun and not ended.
    pub(crate) fn open_field(self) -> Option<Field> {
        match self.0 {
            State::Space(field) | State::Value(field) => Some(field),
            _ => None,
        }
    }

    /// Takes the next token from `input`, or all of it if there is none.
    #[inline]
    pub(crate) fn next(&mut self, input: &mut &[u8]) -> Option<Token> {
        loop {
            let (&byte, rest) = input.split_first()?;
            match self.0 {
                State::AfterCr if byte == b'\n' => (*input, self.0) = (rest, State::LineStart),
                State::LineStart | State::AfterCr => {
                    if self.end_line(input) {
                        return Some(Token::Blank);
                    }
                    self.0 = State::Name { name: Name::EMPTY, first: false };
                    if let Some((start, [b':', value @ ..])) = input.split_first_chunk()
                        && u32::from_ne_bytes(*start) == DATA
                    {
                        (*input, self.0) = (value, State::Space(Field::Data));
                    }
                }
                State::Name { first: true, name: Name { len: 0, .. } } if byte != 0xEF => {
                    self.0 = State::LineStart;
                }
                State::Name { ref mut name, first } => {
                    let ends = matches!(byte, b':' | b'\r' | b'\n');
                    if let (false, Some(place)) = (ends, name.bytes.get_mut(usize::from(name.len)))
                    {
                        (*place, *input) = (byte, rest);
                        name.len += 1;
                        if let (true, [0xEF, 0xBB, 0xBF, ..]) = (first, name.bytes) {
                            self.0 = State::LineStart;
                        }
                    } else if let (true, Some(field)) = (ends, name.field()) {
                        // A line that is only a name has an empty value.
                        *input = if byte == b':' { rest } else { input };
                        self.0 = State::Space(field);
                    } else {
                        let name = *name;
                        self.0 = State::Value(Field::Other);
                        return Some(Token::Unknown(name));
                    }
                }
                State::Space(field) => {
                    *input = if byte == b' ' { rest } else { input };
                    self.0 = State::Value(field);
                }
                State::Value(field) => return Some(Token::Value(field)),
            }
        }
    }

    /// Takes the rest of the line, as far as `input` has it.
    #[inline]
    pub(crate) fn take_line<'a>(input: &mut &'a [u8]) -> &'a [u8] {
        input.split_off(..runs::line_end(input, 0)).unwrap_or_default()
    }

    /// Takes a line end, if `input` starts with one.
    #[inline]
    pub(crate) fn end_line(&mut self, input: &mut &[u8]) -> bool {
        (*input, self.0) = match *input {
            [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] => (rest, State::LineStart),
            [b'\r', rest @ ..] => (rest, State::AfterCr),
            _ => return false,
        };
        true
    }
}

/// What follows the line end that `input` starts with. A lone CR is left to the lexer.
#[inline(always)]
pub(crate) fn after_line_end(input: &[u8]) -> Option<&[u8]> {
    match input {
        [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] => Some(rest),
        _ => None,
    }
}
