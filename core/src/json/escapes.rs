//! Undoes the escapes of a JSON string.

use crate::unchecked::runs;

/// What a two-character escape stands for.
#[inline]
pub(super) fn short(letter: u8) -> Option<u8> {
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

pub(super) fn hex(digit: u8) -> Option<u16> {
    char::from(digit).to_digit(16).map(|value| value as u16)
}

/// The character whose escape `raw` starts with, and that escape's length. Half of a surrogate pair
/// is none.
#[cfg(feature = "alloc")]
#[inline(always)]
pub(super) fn escaped_character(raw: &[u8]) -> Option<(char, usize)> {
    // A byte that is no digit makes the code too large for a character.
    const DIGITS: [u32; 256] = {
        let (mut table, mut byte) = ([u32::MAX; 256], 0);
        while byte < table.len() {
            if let Some(value) = (byte as u8 as char).to_digit(16) {
                table[byte] = value;
            }
            byte += 1;
        }
        table
    };
    match *raw {
        [b'\\', b'u', a, b, c, d, ..] => {
            let code =
                [a, b, c, d].iter().fold(0, |code, &d| code << 4 | (&DIGITS)[usize::from(d)]);
            Some((char::from_u32(code)?, 6))
        }
        [b'\\', letter, ..] => Some((char::from(short(letter)? & 0x7F), 2)),
        _ => None,
    }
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

    /// Like `push`, into a buffer that has room, and returns the length.
    #[cfg(feature = "alloc")]
    #[inline]
    pub(crate) fn push_into(&mut self, raw: &[u8], text: &mut [u8]) -> usize {
        let (raw, mut len) = if self.is_idle() { unescape_into(raw, text) } else { (raw, 0) };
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

/// Unescapes for as long as that is simple: up to a quote, a control character, an escape that is no
/// whole character, or the end of either buffer. Returns the rest of `raw`, and the text's length.
/// The text is UTF-8 if and only if what was taken of `raw` is.
#[cfg(feature = "alloc")]
#[inline(always)]
pub(crate) fn unescape_into<'r>(mut raw: &'r [u8], text: &mut [u8]) -> (&'r [u8], usize) {
    const WORD: usize = 16;
    let mut len = 0;
    while let Some(place) = text.get_mut(len..).and_then(<[u8]>::first_chunk_mut::<WORD>) {
        let (taken, given) = match (raw, raw.first_chunk::<WORD>()) {
            ([b'\\', ..], _) => match escaped_character(raw) {
                Some((character, taken)) => (taken, character.encode_utf8(place).len()),
                None => break,
            },
            ([] | [b'"' | ..b' ', ..], _) => break,
            // Runs are short, so a whole word is copied, and what is too much is overwritten.
            (_, Some(word)) => {
                *place = *word;
                let run = runs::plain_end(word, 0);
                (run, run)
            }
            ([byte, ..], None) => {
                place[0] = *byte;
                (1, 1)
            }
        };
        (raw, len) = (raw.get(taken..).unwrap_or_default(), len + given);
    }
    (raw, len)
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
