//! The grammar of a JSON number, resumable at any byte.

use super::JsonError;

/// The part of a number that was read last.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum NumberScanner {
    #[default]
    Start,
    Minus,
    Zero,
    Integer,
    Point,
    Fraction,
    E,
    ExponentSign,
    Exponent,
}

impl NumberScanner {
    /// The end of a number that lies within `input`.
    #[inline(always)]
    pub(crate) fn whole(input: &[u8], at: usize) -> Option<usize> {
        plain_end(input, at).or_else(|| Self::Start.scan(input, at).ok()?)
    }

    /// The index after the number, or `None` if it may go on in the next read.
    #[inline(never)]
    pub(crate) fn scan(&mut self, input: &[u8], mut at: usize) -> Result<Option<usize>, JsonError> {
        use NumberScanner::*;
        while let Some(&byte) = input.get(at) {
            *self = match (*self, byte) {
                (Start | Minus, b'0') => Zero,
                (Start | Minus | Integer, b'0'..=b'9') => Integer,
                (Point | Fraction, b'0'..=b'9') => Fraction,
                (E | ExponentSign | Exponent, b'0'..=b'9') => Exponent,
                (Start, b'-') => Minus,
                (Zero | Integer, b'.') => Point,
                (Zero | Integer | Fraction, b'e' | b'E') => E,
                (E, b'+' | b'-') => ExponentSign,
                _ if self.is_whole() => return Ok(Some(at)),
                _ => return Err(JsonError::Syntax),
            };
            at += 1;
            if matches!(self, Integer | Fraction) {
                while input.get(at).is_some_and(u8::is_ascii_digit) {
                    at += 1;
                }
            }
        }
        Ok(None)
    }

    pub(crate) fn is_whole(self) -> bool {
        matches!(self, Self::Zero | Self::Integer | Self::Fraction | Self::Exponent)
    }
}

/// The end of the number at `start`, if it has no sign or exponent and something follows it.
#[inline(always)]
fn plain_end(input: &[u8], start: usize) -> Option<usize> {
    let digits_end = |mut at: usize| loop {
        match *input.get(at)? {
            b'0'..=b'9' => at += 1,
            byte => return Some((at, byte)),
        }
    };
    let (mut end, mut next) = match input.get(start)? {
        b'0' => (start + 1, *input.get(start + 1)?),
        b'1'..=b'9' => digits_end(start + 1)?,
        _ => return None,
    };
    if next == b'.' {
        (end, next) = digits_end(end + 1).filter(|&(after, _)| after > end + 1)?;
    }
    (next | 0x20 != b'e').then_some(end)
}
