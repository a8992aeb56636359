//! Splits an event stream into fields, and hands on their values in pieces. It stores no bytes.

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
pub(crate) enum Token<'a> {
    /// Part of a field's value; `last` if the line ends after it.
    Piece { field: Field, bytes: &'a [u8], last: bool },
    /// The empty line that ends an event.
    Blank,
}

const NAMES: [(&[u8], Field); 7] = [
    (b"data", Field::Data),
    (b"event", Field::Event),
    (b"id", Field::Id),
    (b"retry", Field::Retry),
    (b"error", Field::Error),
    (b"", Field::Comment),
    ("\u{FEFF}".as_bytes(), Field::Other),
];
const BYTE_ORDER_MARK: u8 = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    LineStart,
    /// The line before ended in CR, so an LF belongs to it.
    AfterCr,
    /// The line so far is the first `len` bytes of `NAMES[name]`, so it need not be stored.
    Name {
        name: u8,
        len: u8,
    },
    /// After the colon, where one space is dropped.
    Space(Field),
    Value(Field),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Lexer(State);

impl Lexer {
    /// Before the first byte, where a byte order mark may stand.
    pub(crate) const STREAM_START: Self = Self(State::Name { name: BYTE_ORDER_MARK, len: 0 });
    pub(crate) const LINE_START: Self = Self(State::LineStart);

    #[inline]
    pub(crate) fn at_line_start(self) -> bool {
        self.0 == State::LineStart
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
    pub(crate) fn next<'a>(&mut self, input: &mut &'a [u8]) -> Option<Token<'a>> {
        loop {
            let (&byte, rest) = input.split_first()?;
            match self.0 {
                State::AfterCr if byte == b'\n' => (*input, self.0) = (rest, State::LineStart),
                State::LineStart | State::AfterCr => {
                    if let Some(value) = input.strip_prefix(b"data: ") {
                        (*input, self.0) = (value, State::Value(Field::Data));
                    } else if let Some(value) = input.strip_prefix(b"event: ") {
                        (*input, self.0) = (value, State::Value(Field::Event));
                    } else if self.end_line(input) {
                        return Some(Token::Blank);
                    } else {
                        self.0 = State::Name { name: 0, len: 0 };
                    }
                }
                State::Name { name, len } => {
                    if let Some(token) = self.continue_name(name, len, byte, input) {
                        return Some(token);
                    }
                }
                State::Space(field) => {
                    *input = if byte == b' ' { rest } else { input };
                    self.0 = State::Value(field);
                }
                State::Value(field) => {
                    let bytes;
                    (bytes, *input) = input.split_at_checked(runs::line_end(input, 0))?;
                    return Some(Token::Piece { field, bytes, last: self.end_line(input) });
                }
            }
        }
    }

    #[inline]
    fn end_line(&mut self, input: &mut &[u8]) -> bool {
        (*input, self.0) = match *input {
            [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] => (rest, State::LineStart),
            [b'\r', rest @ ..] => (rest, State::AfterCr),
            _ => return false,
        };
        true
    }

    /// Gives a token when the line turns out to be an unknown field: what was read of it so far.
    #[inline(never)]
    fn continue_name(
        &mut self,
        name: u8,
        len: u8,
        byte: u8,
        input: &mut &[u8],
    ) -> Option<Token<'static>> {
        let seen = NAMES.get(usize::from(name))?.0.get(..usize::from(len))?;
        let in_mark = name == BYTE_ORDER_MARK;
        let ends = matches!(byte, b':' | b'\r' | b'\n');
        let found = NAMES.iter().zip(0..).find(|&(&(known, _), at)| {
            let next = known.strip_prefix(seen).map(<[u8]>::first);
            in_mark == (at == BYTE_ORDER_MARK) && next == Some((!ends).then_some(&byte))
        });
        let (taken, state) = match found {
            Some((&(_, field), _)) if byte == b':' => (1, State::Space(field)),
            Some((&(_, field), _)) if ends => (0, State::Value(field)),
            Some(_) if in_mark && len == 2 => (1, State::LineStart),
            Some((_, name)) => (1, State::Name { name, len: len + 1 }),
            None if in_mark && len == 0 => (0, State::LineStart),
            None => {
                self.0 = State::Value(Field::Other);
                return Some(Token::Piece { field: Field::Other, bytes: seen, last: false });
            }
        };
        (*input, self.0) = (input.get(taken..)?, state);
        None
    }
}
