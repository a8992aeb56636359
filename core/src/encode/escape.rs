//! The escapes of JSON strings, and the fast ways through text that an allocator allows.

#[cfg(feature = "alloc")]
pub(super) use self::fast::{blocks, is_plain};

/// What follows the backslash for a quote, a backslash or a control character.
pub(super) const fn letter(special: u8) -> u8 {
    match special {
        b'\t'..=b'\r' => b"tnuur"[(special - b'\t') as usize],
        ..b' ' => b'u',
        _ => special,
    }
}

/// What follows `\u` for a control character.
pub(super) const fn digits(control: u8) -> [u8; 4] {
    let low = control & 0xF;
    [b'0', b'0', b'0' + (control >> 4), if low < 10 { b'0' + low } else { b'a' + (low - 10) }]
}

#[cfg(feature = "alloc")]
mod fast {
    use alloc::vec::Vec;

    use crate::unchecked::{runs, with_avx2};

    const BLOCK: usize = 64;
    /// How much text is searched before any of it is copied.
    const BATCH: usize = 15 * BLOCK;

    /// How each byte is written inside a string, and last the length of that.
    static ESCAPES: [[u8; 8]; 256] = {
        let (mut all, mut byte) = ([[0; 8]; 256], 0);
        while byte < all.len() {
            let (letter, [a, b, c, d]) = (super::letter(byte as u8), super::digits(byte as u8));
            all[byte] = match byte as u8 {
                ..b' ' | b'"' | b'\\' => {
                    [b'\\', letter, a, b, c, d, 0, if letter == b'u' { 6 } else { 2 }]
                }
                plain => [plain, 0, 0, 0, 0, 0, 0, 1],
            };
            byte += 1;
        }
        all
    };

    /// Whether `text` needs no escape. A name is too short for a vector, so its ends make one.
    #[inline(always)]
    pub(in super::super) fn is_plain(text: &[u8]) -> bool {
        let is_plain = |text: &[u8]| runs::plain_end(text, 0) == text.len();
        if let (Some(head), Some(tail), ..16) =
            (text.first_chunk::<8>(), text.last_chunk(), text.len())
        {
            is_plain([*head, *tail].as_flattened())
        } else if let (Some(head), Some(tail), ..8) =
            (text.first_chunk::<4>(), text.last_chunk(), text.len())
        {
            is_plain([*head, *tail, *head, *tail].as_flattened())
        } else {
            is_plain(text)
        }
    }

    /// Escapes `text`, unless it is too short to gain from this. Returns what is left to write.
    ///
    /// Escapes come too often and too irregularly to branch on. So one pass lists where the runs
    /// end, and another copies each with a fixed size and cuts it back.
    #[inline]
    pub(in super::super) fn blocks<'t>(text: &'t [u8], out: &mut Vec<u8>) -> &'t [u8] {
        if text.len() < BLOCK {
            return text;
        }
        with_avx2(
            #[inline(always)]
            || {
                let mut stage = Stage { bytes: [0; _], len: 0, ends: [0; _] };
                let tail = stage.batches(text, out);
                // Spaces fill the tail's last block. They all lie in its last run, which is still
                // staged when they are cut off again.
                let mut padded = [b' '; 3 * BLOCK];
                padded[..tail.len()].copy_from_slice(tail);
                let whole = tail.len().next_multiple_of(BLOCK);
                stage.batches(&padded[..whole + BLOCK], out);
                out.extend_from_slice(&stage.bytes[..stage.len - (whole - tail.len())]);
            },
        );
        &[]
    }

    /// An array's length is known, so writing here needs none of a `Vec`'s bookkeeping.
    struct Stage {
        bytes: [u8; BATCH + BLOCK + 8],
        len: usize,
        ends: [u8; BATCH + 4],
    }

    impl Stage {
        /// Escapes `text` until fewer than two blocks are left, and returns those.
        #[inline(always)]
        fn batches<'t>(&mut self, mut text: &'t [u8], out: &mut Vec<u8>) -> &'t [u8] {
            let (staged, mut len) = (&mut self.bytes, self.len);
            while text.len() >= 2 * BLOCK {
                // A block is kept back, for the last run's copy to reach into.
                let (blocks, _) = text[..BATCH.min(text.len() - BLOCK)].as_chunks();
                let mut at = 0;
                for &end in list_ends(blocks, &mut self.ends) {
                    if len > BATCH {
                        out.extend_from_slice(&staged[..core::mem::take(&mut len)]);
                    }
                    let run = usize::from(end).wrapping_sub(at) % BLOCK;
                    let window = &text[at..at + BLOCK];
                    let escape = &ESCAPES[usize::from(window[run])];
                    staged[len..len + BLOCK].copy_from_slice(window);
                    staged[len + run..len + run + 8].copy_from_slice(escape);
                    (len, at) = (len + run + usize::from(escape[7]), at + run + 1);
                }
                text = &text[at..];
            }
            self.len = len;
            text
        }
    }

    /// The place within its block of each byte that needs an escape, and of each block's last, so
    /// that no run is longer than a block.
    #[inline(always)]
    fn list_ends<'e>(blocks: &[[u8; BLOCK]], ends: &'e mut [u8; BATCH + 4]) -> &'e [u8] {
        let mut len = 0;
        for block in blocks {
            let mut bits = runs::plain_ends(block) | 1 << (BLOCK - 1);
            let mut next = len;
            len += bits.count_ones() as usize;
            // Four at a time, which is most often all of them. The next block writes over any excess.
            while next < len {
                for end in &mut ends[next..next + 4] {
                    *end = bits.trailing_zeros() as u8;
                    bits &= bits.wrapping_sub(1);
                }
                next += 4;
            }
        }
        &ends[..len]
    }
}
