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
    /// The index of the closing quote, or `None` if the string goes on in the next read.
    #[inline(always)]
    pub(crate) fn scan(&mut self, input: &[u8], mut at: usize) -> Result<Option<usize>, JsonError> {
        if matches!(self.partial, Partial::None) {
            at = runs::plain_ascii_end(input, at);
            if input.get(at) == Some(&b'"') {
                return Ok(Some(at));
            }
        }
        self.scan_specials(input, at)
    }

    /// How many bytes shorter the finished string is once unescaped, up to `u16::MAX`.
    #[inline]
    pub(crate) fn take_shrinkage(&mut self) -> u16 {
        core::mem::take(&mut self.shrinkage)
    }

    #[inline(never)]
    fn scan_specials(&mut self, input: &[u8], mut at: usize) -> Result<Option<usize>, JsonError> {
        while let Some(&byte) = input.get(at) {
            at = match (self.partial, byte) {
                (Partial::None, b'"') => return Ok(Some(at)),
                (Partial::None, b'\\') if input.get(at + 1).copied().and_then(short).is_some() => {
                    self.shrink(1);
                    runs::plain_ascii_end(input, at + 2)
                }
                (Partial::None, ..b' ') => return Err(JsonError::Syntax),
                (Partial::None, 0x80..) => self.scan_characters(input, at)?,
                (Partial::None, _) if byte != b'\\' => runs::plain_ascii_end(input, at),
                _ => {
                    self.partial = self.continue_partial(byte)?;
                    at + 1
                }
            };
        }
        Ok(None)
    }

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

    fn continue_partial(&mut self, byte: u8) -> Result<Partial, JsonError> {
        Ok(match self.partial {
            Partial::None => Partial::Backslash,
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
    Some(match letter {
        b'"' | b'\\' | b'/' => letter,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'b' => 0x08,
        b'f' => 0x0C,
        _ => return None,
    })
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
        loop {
            raw = match raw {
                [] => return,
                [b'\\', b'u', a, b, c, d, rest @ ..] => {
                    let digits = [a, b, c, d].into_iter();
                    self.unit(digits.fold(0, |unit, &d| unit << 4 | hex(d).unwrap_or(0)), write);
                    rest
                }
                [b'\\', letter, rest @ ..] => {
                    self.flush(write);
                    write(short(*letter).as_slice());
                    rest
                }
                _ => {
                    let end = runs::plain_end(raw, 1);
                    let (run, rest) = raw.split_at_checked(end).unwrap_or((raw, &[]));
                    self.flush(write);
                    write(run);
                    rest
                }
            };
        }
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
