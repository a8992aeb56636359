//! The inside of a JSON string: checking it across reads, and undoing its escapes.

use super::JsonError;
use crate::unchecked::runs;

/// An escape or a character that the end of a read has cut.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Partial {
    #[default]
    None,
    Backslash,
    Unicode {
        digits: u8,
        unit: u16,
    },
    Character {
        len: u8,
        bytes: [u8; 4],
    },
}

/// Checks one string, from after its opening quote.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct StringScanner {
    partial: Partial,
    shrinkage: u16,
}

impl StringScanner {
    /// The index of the closing quote, for a string that lies within `input`.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    pub(crate) fn whole(input: &[u8], mut at: usize) -> Option<usize> {
        at = runs::plain_ascii_end(input, at);
        if input.get(at) == Some(&b'"') {
            Some(at)
        } else {
            Self::default().scan(input, at).ok()?
        }
    }

    /// How many bytes shorter the finished string is once unescaped, up to `u16::MAX`.
    #[inline]
    pub(crate) fn take_shrinkage(&mut self) -> u16 {
        core::mem::take(&mut self.shrinkage)
    }

    /// The index of the closing quote, or `None` if the string goes on in the next read.
    #[inline(never)]
    pub(crate) fn scan(&mut self, input: &[u8], mut at: usize) -> Result<Option<usize>, JsonError> {
        loop {
            while !matches!(self.partial, Partial::None) {
                let Some(&byte) = input.get(at) else { return Ok(None) };
                (self.partial, at) = (self.continue_partial(byte)?, at + 1);
            }
            loop {
                match input.get(at..).unwrap_or_default() {
                    [] => return Ok(None),
                    [b'"', ..] => return Ok(Some(at)),
                    [b'\\', letter, ..] if short(*letter).is_some() => {
                        self.shrink(1);
                        at += 2;
                        #[cfg(feature = "alloc")]
                        (at = self.pass_simple_escapes(input, at));
                    }
                    [b'\\', b'u', b'0', b'0', b'0'..=b'7', digit, ..]
                        if cfg!(feature = "alloc") && digit.is_ascii_hexdigit() =>
                    {
                        self.shrink(5);
                        at += 6;
                    }
                    [b'\\', ..] => {
                        (self.partial, at) = (Partial::Backslash, at + 1);
                        break;
                    }
                    [0..b' ', ..] => return Err(JsonError::Syntax),
                    [0x80..=0xFF, ..] => {
                        at = self.scan_characters(input, at)?;
                        break;
                    }
                    _ => {}
                }
                at = runs::plain_ascii_end(input, at);
            }
        }
    }

    /// Escapes come in crowds, so one search of a block finds them all.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn pass_simple_escapes(&mut self, input: &[u8], mut at: usize) -> usize {
        while let Some(window @ [block @ .., _]) =
            input.get(at..).and_then(<[u8]>::first_chunk::<65>)
        {
            let (mut stops, mut escapes, mut end) = (runs::plain_ascii_ends(block), 0, 0);
            while stops != 0 {
                let stop = stops.trailing_zeros() as usize;
                if window[stop] != b'\\' || short(window[stop + 1]).is_none() {
                    self.shrink(escapes);
                    return at + stop;
                }
                (stops, escapes, end) = (stops & !(3 << stop), escapes + 1, stop + 2);
            }
            self.shrink(escapes);
            at += end.max(block.len());
            if escapes == 0 {
                break;
            }
        }
        at
    }

    #[inline(never)]
    fn scan_characters(&mut self, input: &[u8], at: usize) -> Result<usize, JsonError> {
        let end = runs::plain_end(input, at);
        let run = input.get(at..end).unwrap_or_default();
        match simdutf8::compat::from_utf8(run) {
            Ok(_) => Ok(end),
            Err(error) if error.error_len().is_none() => {
                self.partial = Partial::Character { len: 0, bytes: [0; 4] };
                Ok(at + error.valid_up_to())
            }
            Err(_) => Err(JsonError::Utf8),
        }
    }

    #[inline(never)]
    fn continue_partial(&mut self, byte: u8) -> Result<Partial, JsonError> {
        Ok(match self.partial {
            Partial::None => Partial::None,
            Partial::Backslash if byte == b'u' => Partial::Unicode { digits: 0, unit: 0 },
            Partial::Backslash => {
                short(byte).ok_or(JsonError::Syntax)?;
                self.shrink(1);
                Partial::None
            }
            Partial::Unicode { digits, unit } => {
                let unit = unit << 4 | hex(byte).ok_or(JsonError::Syntax)?;
                if digits < 3 {
                    return Ok(Partial::Unicode { digits: digits + 1, unit });
                }
                // Each half of a surrogate pair accounts for two of its four bytes.
                self.shrink(6 - char::from_u32(unit.into()).map_or(2, char::len_utf8) as u16);
                Partial::None
            }
            Partial::Character { len, mut bytes } => {
                *bytes.get_mut(usize::from(len)).ok_or(JsonError::Utf8)? = byte;
                match str::from_utf8(bytes.get(..=usize::from(len)).unwrap_or_default()) {
                    Ok(_) => Partial::None,
                    Err(error) if error.error_len().is_some() => return Err(JsonError::Utf8),
                    Err(_) => Partial::Character { len: len + 1, bytes },
                }
            }
        })
    }

    fn shrink(&mut self, bytes: u16) {
        self.shrinkage = self.shrinkage.saturating_add(bytes);
    }
}

/// What a two-character escape stands for.
#[inline]
fn short(letter: u8) -> Option<u8> {
    const LETTERS: [u8; 8] = *b"\"\\/nrtbf";
    const BYTES: [u8; 8] = *b"\"\\/\n\r\t\x08\x0C";
    // Letters follow no pattern that a branch could learn, but a table costs flash.
    const TABLE: [u8; 256] = {
        let (mut table, mut at) = ([0; 256], 0);
        while at < LETTERS.len() {
            table[LETTERS[at] as usize] = BYTES[at];
            at += 1;
        }
        table
    };
    if cfg!(feature = "alloc") {
        Some((&TABLE)[usize::from(letter)]).filter(|&byte| byte != 0)
    } else {
        BYTES.get(LETTERS.iter().position(|&known| known == letter)?).copied()
    }
}

fn hex(digit: u8) -> Option<u16> {
    char::from(digit).to_digit(16).map(|value| value as u16)
}

/// Undoes escapes. A surrogate pair may be split between two strings; a lone half is U+FFFD.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Unescaper {
    /// A high surrogate that waits for its other half, or zero.
    high: u16,
}

impl Unescaper {
    #[inline]
    pub(crate) fn is_idle(self) -> bool {
        self.high == 0
    }

    /// Writes whole characters, from the inside of a string that has been checked.
    #[inline]
    pub(crate) fn push(&mut self, mut raw: &[u8], write: &mut impl FnMut(&[u8])) {
        while let [first, rest @ ..] = raw {
            let unit;
            (unit, raw) = match (first, rest) {
                (b'\\', [b'u', rest @ ..]) => {
                    let (digits, rest) = rest.split_at_checked(4).unwrap_or_default();
                    (digits.iter().fold(0, |unit, &d| unit << 4 | hex(d).unwrap_or(0)), rest)
                }
                (b'\\', [letter, rest @ ..]) => (short(*letter).unwrap_or(0).into(), rest),
                _ => {
                    self.flush(write);
                    write(raw.split_off(..runs::plain_end(raw, 1)).unwrap_or_default());
                    continue;
                }
            };
            self.unit(unit, write);
        }
    }

    /// Like `push`, into a buffer that has room, and returns the length. Text is mostly short runs
    /// between simple escapes, for which this needs no call.
    #[cfg(feature = "alloc")]
    #[inline]
    pub(crate) fn push_into(&mut self, mut raw: &[u8], text: &mut [u8]) -> usize {
        let mut len = 0;
        while let (true, [byte, rest @ ..], Some(place)) = (self.is_idle(), raw, text.get_mut(len))
        {
            (*place, raw) = match (byte, rest) {
                (b'\\', [letter, rest @ ..]) => match short(*letter) {
                    Some(byte) => (byte, rest),
                    None => break,
                },
                _ => (*byte, rest),
            };
            len += 1;
            while let (Some((word, rest)), Some(place)) =
                (raw.split_first_chunk::<8>(), text.get_mut(len..len + 8))
            {
                place.copy_from_slice(word);
                let run = runs::plain_in_word(*word);
                (len, raw) =
                    (len + run, if run == 8 { rest } else { raw.get(run..).unwrap_or_default() });
                if run < 8 {
                    break;
                }
            }
        }
        if !raw.is_empty() {
            self.push(raw, &mut |piece| len = crate::storage::put(text, len, piece).unwrap_or(len));
        }
        len
    }

    /// Gives up waiting for a low surrogate.
    #[inline]
    pub(crate) fn flush(&mut self, write: &mut impl FnMut(&[u8])) {
        if core::mem::take(&mut self.high) != 0 {
            write("\u{FFFD}".as_bytes());
        }
    }

    fn unit(&mut self, unit: u16, write: &mut impl FnMut(&[u8])) {
        let mut code = u32::from(unit);
        if self.high != 0 && matches!(unit, 0xDC00..=0xDFFF) {
            let high = u32::from(core::mem::take(&mut self.high));
            code = 0x1_0000 + ((high & 0x3FF) << 10 | code & 0x3FF);
        }
        self.flush(write);
        if matches!(unit, 0xD800..=0xDBFF) {
            self.high = unit;
        } else {
            let character = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
            write(character.encode_utf8(&mut [0; 4]).as_bytes());
        }
    }
}

/// Checks and unescapes a string in one pass, from `at` on, if it is ASCII with only simple
/// escapes. Returns the index of its closing quote.
#[cfg(feature = "alloc")]
pub(crate) fn unescape_ascii(
    input: &[u8],
    mut at: usize,
    text: &mut alloc::string::String,
) -> Option<usize> {
    loop {
        match input.get(at..)? {
            [b'"', ..] => return Some(at),
            [b'\\', letter, ..] => {
                text.push(char::from(short(*letter)? & 0x7F));
                at += 2;
            }
            _ => {
                let run = Some(runs::plain_ascii(input, at)).filter(|run| !run.is_empty())?;
                text.push_str(run);
                at += run.len();
            }
        }
    }
}

/// Writes the text of one whole string.
#[inline(never)]
pub(crate) fn unescape(raw: &[u8], mut write: &mut dyn FnMut(&[u8])) {
    let mut unescaper = Unescaper::default();
    unescaper.push(raw, &mut write);
    unescaper.flush(&mut write);
}

/// Whether the inside of a string spells `text`.
pub(crate) fn spells(raw: &[u8], text: &str) -> bool {
    let mut rest = Some(text.as_bytes());
    unescape(raw, &mut |piece| rest = rest.and_then(|rest| rest.strip_prefix(piece)));
    rest.is_some_and(<[u8]>::is_empty)
}
