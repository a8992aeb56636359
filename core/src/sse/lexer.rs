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
    Unknown(&'static [u8]),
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

    #[cfg(feature = "alloc")]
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
                    if let Some(value @ [_, ..]) = input.strip_prefix(b"data: ") {
                        (*input, self.0) = (value, State::Value(Field::Data));
                        return Some(Token::Value(Field::Data));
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

    /// Gives a token when the line turns out to be an unknown field: what was read of it so far.
    #[inline(never)]
    fn continue_name(&mut self, name: u8, len: u8, byte: u8, input: &mut &[u8]) -> Option<Token> {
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
                return Some(Token::Unknown(seen));
            }
        };
        (*input, self.0) = (input.get(taken..)?, state);
        None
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
