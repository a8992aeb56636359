//! Gathers the lexer's pieces into events.

use super::last_id::LastId;
use super::{Error, Event, Field, Item, Lexer, Token, after_line_end};
use crate::storage::{Buffer, Full};
use crate::unchecked::runs;

/// Parses a stream from reads of any size.
///
/// An event of one data line that lies within a read is borrowed from that read. Any other is
/// gathered in the parser's storage.
#[derive(Debug)]
pub struct Parser<'s> {
    lexer: Lexer,
    /// The event's data lines, each with its line feed, and then the line that is being read.
    data: Buffer<'s>,
    line_start: usize,
    name: Buffer<'s>,
    id: LastId<'s>,
    lent: Lent,
    /// Nothing is buffered, and the next byte starts a line.
    clean: bool,
    max_event_bytes: usize,
}

/// What the last item borrowed, to be dropped before the next.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Lent {
    Nothing,
    Line,
    Event,
    Failed,
}

#[cfg(feature = "alloc")]
impl Parser<'static> {
    /// A parser whose storage grows as needed, for events of up to 32 MiB.
    #[inline]
    pub fn new() -> Self {
        Self::over(Buffer::growing(), Buffer::growing(), LastId::Growing(Default::default()))
    }
}

#[cfg(feature = "alloc")]
impl Default for Parser<'static> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'s> Parser<'s> {
    /// A parser that never allocates. An event's type and the id each get an eighth of `scratch`,
    /// and the data gets the rest, which is also the limit on an event.
    pub fn with_scratch(scratch: &'s mut [u8]) -> Self {
        let small = scratch.len() / 8;
        let (name, rest) = scratch.split_at_mut_checked(small).unwrap_or_default();
        let (id, data) = rest.split_at_mut_checked(small).unwrap_or_default();
        let limit = data.len();
        Self::over(Buffer::fixed(data), Buffer::fixed(name), LastId::Fixed(Buffer::fixed(id)))
            .max_event_bytes(limit)
    }

    #[inline]
    fn over(data: Buffer<'s>, name: Buffer<'s>, id: LastId<'s>) -> Self {
        let (lexer, lent, max_event_bytes) = (Lexer::STREAM_START, Lent::Nothing, 32 << 20);
        Self { lexer, data, line_start: 0, name, id, lent, clean: true, max_event_bytes }
    }

    /// Sets the most bytes that an event's data lines, with one line end each, may have.
    #[must_use]
    pub fn max_event_bytes(self, max_event_bytes: usize) -> Self {
        Self { max_event_bytes, ..self }
    }

    /// Takes the next item from `input`. `None` means that all of `input` has been consumed.
    #[inline]
    pub fn next<'a, 'i: 'a>(&'a mut self, input: &mut &'i [u8]) -> Result<Option<Item<'a>>, Error> {
        // What follows is only quicker, and a small host is better served by the least code.
        if cfg!(not(feature = "alloc")) {
            self.release()?;
            return self.gather(input);
        }
        if input.is_empty() && self.lent != Lent::Failed {
            return Ok(None);
        }
        if !self.clean {
            // A host that reads a byte at a time mostly adds one to a line.
            if let ([byte @ b' '..=0xFF], true) =
                (*input, self.lent == Lent::Nothing && self.lexer.in_value())
                && self.data.len() + 1 < self.max_event_bytes
                && self.data.push(&[*byte]).is_ok()
            {
                *input = &[];
                return Ok(None);
            }
            self.release()?;
            self.clean = self.lexer.at_line_start() && self.data.is_empty() && self.name.is_empty();
        }
        if self.clean
            && let Some((event, data, rest)) = simple_event(input)
            && data.len().max(event.len()) < self.max_event_bytes
        {
            (*input, self.lexer) = (rest, Lexer::LINE_START);
            return Ok(Some(Item::Event(Event { event, data, id: self.id.as_str() })));
        }
        self.clean = false;
        self.gather(input)
    }

    /// At the end of the stream: the event that no empty line ended, which the standard discards.
    /// Its last line may have been cut.
    pub fn leftover(&mut self) -> Option<Event<'_>> {
        self.release().ok()?;
        if let Some(field @ (Field::Data | Field::Event)) = self.lexer.open_field() {
            self.end_line(field).ok()?;
        }
        (self.lexer, self.lent, self.clean) = (Lexer::LINE_START, Lent::Event, false);
        (self.line_start > 0).then(|| self.event(None))
    }

    fn release(&mut self) -> Result<(), Error> {
        match self.lent {
            Lent::Nothing => {}
            Lent::Line => self.data.truncate(self.line_start),
            Lent::Event => {
                self.line_start = 0;
                self.data.truncate(0);
                self.name.truncate(0);
            }
            Lent::Failed => return Err(Error::TooLarge),
        }
        self.lent = Lent::Nothing;
        Ok(())
    }

    #[inline(never)]
    fn gather<'a, 'i: 'a>(&'a mut self, input: &mut &'i [u8]) -> Result<Option<Item<'a>>, Error> {
        while let Some(token) = self.lexer.next(input) {
            let (field, bytes, last) = match &token {
                &Token::Value(field) => {
                    let line = Lexer::take_line(input);
                    let last = self.lexer.end_line(input);
                    if field == Field::Data
                        && self.data.is_empty()
                        && line.len() < self.max_event_bytes
                        && let [b'\r' | b'\n', ..] = input
                        && let Some(data) = crate::bytes::utf8(line)
                    {
                        self.lexer.end_line(input);
                        return Ok(Some(Item::Event(self.event(Some(data)))));
                    }
                    (field, line, last)
                }
                Token::Unknown(start) => (Field::Other, start.as_bytes(), false),
                Token::Blank if self.line_start > 0 => {
                    return Ok(Some(Item::Event(self.event(None))));
                }
                Token::Blank => {
                    self.name.truncate(0);
                    continue;
                }
            };
            if self.data.len() + bytes.len() >= self.max_event_bytes
                || self.data.push(bytes).is_err()
                || (last && self.end_line(field).is_err())
            {
                self.lent = Lent::Failed;
                return Err(Error::TooLarge);
            }
            if !last || matches!(field, Field::Data | Field::Event | Field::Id) {
                continue;
            }
            let time = milliseconds(self.data.get(self.line_start..).unwrap_or_default());
            if field == Field::Retry && time.is_none() {
                self.data.truncate(self.line_start);
                continue;
            }
            self.lent = Lent::Line;
            let line = self.data.text(self.line_start);
            return Ok(Some(match (field, time) {
                (Field::Retry, Some(time)) => Item::Retry(time),
                (Field::Comment, _) => Item::Comment(line),
                (Field::Error, _) => Item::Field { name: "error", value: line },
                _ => unknown_field(line),
            }));
        }
        Ok(None)
    }

    fn end_line(&mut self, field: Field) -> Result<(), Full> {
        self.data.repair_utf8(self.line_start)?;
        let line = self.data.get(self.line_start..).unwrap_or_default();
        match field {
            Field::Event => {
                self.name.truncate(0);
                self.name.push(line)?;
            }
            Field::Id if line.iter().all(|&byte| byte != 0) => self.id.set(line)?,
            Field::Id => {}
            Field::Data => {
                self.data.push(b"\n")?;
                self.line_start = self.data.len();
                return Ok(());
            }
            _ => return Ok(()),
        }
        self.data.truncate(self.line_start);
        Ok(())
    }

    /// The event, with the gathered data unless a read holds it.
    fn event<'a>(&'a mut self, data: Option<&'a str>) -> Event<'a> {
        self.lent = Lent::Event;
        self.data.truncate(self.line_start.saturating_sub(1));
        let name = self.name.text(0);
        Event {
            event: if name.is_empty() { "message" } else { name },
            data: data.unwrap_or_else(|| self.data.text(0)),
            id: self.id.as_str(),
        }
    }
}

/// The type, the data and what follows, if `input` starts with a whole event of the usual form.
#[inline(always)]
fn simple_event(mut input: &[u8]) -> Option<(&str, &str, &[u8])> {
    let mut name = "message";
    if let Some(value) = input.strip_prefix(b"event: ") {
        (name, input) = line(value).filter(|(name, _)| !name.is_empty())?;
    }
    let value = input.strip_prefix(b"data:")?;
    let (data, rest) = line(value.trim_prefix(b" "))?;
    Some((name, data, after_line_end(rest)?))
}

#[inline(always)]
fn line(input: &[u8]) -> Option<(&str, &[u8])> {
    let ascii = runs::ascii_line(input);
    match after_line_end(input.get(ascii.len()..)?) {
        Some(rest) => Some((ascii, rest)),
        None => line_of_any_text(input, ascii.len()),
    }
}

fn line_of_any_text(input: &[u8], from: usize) -> Option<(&str, &[u8])> {
    let (line, rest) = input.split_at_checked(runs::line_end(input, from))?;
    let rest = after_line_end(rest)?;
    Some((crate::bytes::utf8(line)?, rest))
}

fn milliseconds(digits: &[u8]) -> Option<u64> {
    digits.first()?;
    digits.iter().try_fold(0_u64, |time, &digit| {
        time.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?.into())
    })
}

fn unknown_field(line: &str) -> Item<'_> {
    let colon = line.bytes().position(|byte| byte == b':').unwrap_or(line.len());
    let space = usize::from(line.as_bytes().get(colon + 1) == Some(&b' '));
    let (name, value) = (line.get(..colon), line.get(colon + 1 + space..));
    Item::Field { name: name.unwrap_or_default(), value: value.unwrap_or_default() }
}
