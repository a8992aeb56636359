//! AWS's binary frames: two lengths and their checksum, headers, a payload, and a checksum of it all.

use super::fault::{Fault, LARGE_EVENT, LARGE_VALUE, Result};
use super::payload::Payload;
use crate::ErrorCode::MalformedResponse;
use crate::storage::Word;

const BAD_CHECKSUM: &Fault = &Fault(MalformedResponse, "a frame's checksum is wrong");
const BAD_FRAME: &Fault = &Fault(MalformedResponse, "a frame's lengths or headers are invalid");

pub(super) const PRELUDE: usize = 12;
pub(super) const CHECKSUM: usize = 4;

#[derive(Debug, Default)]
pub(super) struct Frames {
    /// The prelude, and later the final checksum, as far as it has come.
    fixed: Word<PRELUDE>,
    /// How many bytes of the headers and the payload are to come, once the prelude is known.
    left: Option<(usize, usize)>,
    checksum: u32,
}

impl Frames {
    #[cfg(feature = "alloc")]
    pub(super) fn is_between_frames(&self) -> bool {
        self.left.is_none() && self.fixed.is_empty()
    }

    /// Returns the payload's last piece if a frame has ended.
    pub(super) fn advance<'i>(
        &mut self,
        input: &mut &'i [u8],
        payload: &mut Payload<'_>,
    ) -> Result<Option<&'i [u8]>> {
        let read = *input;
        let mut take =
            |wanted: usize| input.split_off(..wanted.min(input.len())).unwrap_or_default();
        if self.left.is_none() {
            self.fixed.push(take(PRELUDE - self.fixed.len()));
            if let Some(prelude) = self.fixed.first_chunk() {
                let (headers, body) = lengths(prelude)?;
                payload.charge(headers.checked_add(body).ok_or(LARGE_EVENT)?)?;
                self.left = Some((headers, body));
                self.fixed.clear();
            }
        }
        let mut piece: &[u8] = &[];
        let mut trailer: &[u8] = &[];
        if let Some((headers, body)) = &mut self.left {
            let part = take(*headers);
            *headers -= part.len();
            if *headers > 0 || !payload.scratch.is_empty() && !part.is_empty() {
                payload.scratch.push(part).map_err(|_| LARGE_VALUE)?;
            }
            if *headers == 0 && !part.is_empty() {
                let all = if payload.scratch.is_empty() { part } else { &payload.scratch };
                payload.is_error = read_headers(all, &mut payload.name).ok_or(BAD_FRAME)?;
                payload.scratch.truncate(0);
            }
            piece = take(*body);
            *body -= piece.len();
            if !piece.is_empty() {
                payload.scan(piece, false);
            }
            trailer = take(CHECKSUM - self.fixed.len());
            self.fixed.push(trailer);
        }
        let summed = read.len() - input.len() - trailer.len();
        self.checksum = crc32(self.checksum, read.get(..summed).unwrap_or_default());
        let Some(&expected) = self.fixed.first_chunk().filter(|_| self.left.is_some()) else {
            payload.settle(piece);
            return Ok(None);
        };
        if core::mem::take(self).checksum != u32::from_be_bytes(expected) {
            return Err(BAD_CHECKSUM);
        }
        Ok(Some(piece))
    }
}

#[cfg(feature = "std")]
#[inline]
fn crc32(so_far: u32, bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(so_far);
    hasher.update(bytes);
    hasher.finalize()
}

/// Bit by bit: the library's tables take 16 KiB of flash, and it can panic.
#[cfg(any(test, not(feature = "std")))]
fn small_crc32(so_far: u32, bytes: &[u8]) -> u32 {
    let shift = |crc: u32, _| crc >> 1 ^ 0xEDB8_8320 & (crc & 1).wrapping_neg();
    !bytes.iter().fold(!so_far, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), shift))
}

#[cfg(not(feature = "std"))]
use small_crc32 as crc32;

/// The lengths of the headers and of the payload.
fn lengths(prelude: &[u8; PRELUDE]) -> Result<(usize, usize)> {
    let &[total, headers, checksum] = prelude.as_chunks().0 else { return Err(BAD_FRAME) };
    if crc32(0, [total, headers].as_flattened()) != u32::from_be_bytes(checksum) {
        return Err(BAD_CHECKSUM);
    }
    let [total, headers] = [total, headers].map(|length| u32::from_be_bytes(length) as usize);
    let body = total.checked_sub(headers).and_then(|rest| rest.checked_sub(PRELUDE + CHECKSUM));
    Ok((headers, body.ok_or(BAD_FRAME)?))
}

/// The length of the headers and all between the prelude and the checksum, if `input` starts with a
/// sound frame.
#[cfg(feature = "alloc")]
pub(super) fn whole_frame(input: &[u8]) -> Option<(usize, &[u8])> {
    let (headers, body) = lengths(input.first_chunk()?).ok()?;
    let (frame, rest) = input.split_at_checked(PRELUDE + headers + body)?;
    let sound = crc32(0, frame) == u32::from_be_bytes(*rest.first_chunk()?);
    Some((headers, frame.get(PRELUDE..).filter(|_| sound)?))
}

/// Finds the event's name, and returns whether it is an exception.
fn read_headers(mut headers: &[u8], name: &mut Word) -> Option<bool> {
    let mut is_error = false;
    while let Some(&key_len) = headers.split_off_first() {
        let key = headers.split_off(..usize::from(key_len))?;
        let len = match headers.split_off_first()? {
            0 | 1 => 0,
            2 => 1,
            3 => 2,
            4 => 4,
            5 | 8 => 8,
            9 => 16,
            6 | 7 => u16::from_be_bytes(*headers.split_off(..2)?.first_chunk()?),
            _ => return None,
        };
        let value = headers.split_off(..usize::from(len))?;
        match key {
            b":message-type" => is_error = value != b"event",
            b":event-type" | b":exception-type" | b":error-code" => {
                name.clear();
                name.push(value);
            }
            _ => {}
        }
    }
    Some(is_error)
}

#[cfg(test)]
mod tests {
    use super::small_crc32;

    #[test]
    fn the_small_checksum_has_the_standard_check_value() {
        assert_eq!(small_crc32(small_crc32(0, b"1234"), b"56789"), 0xCBF4_3926);
    }
}
