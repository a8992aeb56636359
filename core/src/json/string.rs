//! Checks the inside of a JSON string, across reads.

use super::JsonError;
#[cfg(feature = "alloc")]
use super::escapes::escaped_character;
use super::escapes::{hex, short};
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
                        (at = self.pass_escapes(input, at));
                    }
                    [b'\\', ..] => {
                        #[cfg(feature = "alloc")]
                        if let Some((character, len)) = input.get(at..).and_then(escaped_character)
                        {
                            self.shrink((len - character.len_utf8()) as u16);
                            at = self.pass_escapes(input, at + len);
                            continue;
                        }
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
    fn pass_escapes(&mut self, input: &[u8], mut at: usize) -> usize {
        while let Some(window @ [block @ .., _, _, _, _, _]) =
            input.get(at..).and_then(<[u8]>::first_chunk::<69>)
        {
            let (mut stops, mut saved, mut end) = (runs::plain_ascii_ends(block), 0, 0);
            while stops != 0 {
                let stop = stops.trailing_zeros() as usize;
                let Some((character, len)) = escaped_character(&window[stop..stop + 6]) else {
                    self.shrink(saved);
                    return at + stop;
                };
                saved += (len - character.len_utf8()) as u16;
                (stops, end) = (stops & !(3 << stop), stop + len);
            }
            self.shrink(saved);
            at += end.max(block.len());
            if saved == 0 {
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
