//! Finds where a run of ordinary bytes ends, a vector or a word at a time.
//!
//! A general byte search takes up to three needles. These runs end at whole classes of bytes, so
//! that one pass finds the delimiter and also proves that the text before it is ASCII.

/// The bytes that end a run.
#[derive(Clone, Copy)]
struct Stops {
    /// Every byte less than this, which is at most 0x80.
    below: u8,
    non_ascii: bool,
    quote_or_backslash: bool,
}

impl Stops {
    #[inline(always)]
    fn contains(self, byte: u8) -> bool {
        byte < self.below
            || (self.non_ascii && !byte.is_ascii())
            || (self.quote_or_backslash && matches!(byte, b'"' | b'\\'))
    }

    /// Sets the high bit of the first stop in `word`, and of no byte before it.
    #[inline(always)]
    fn in_word(self, word: usize) -> usize {
        const ONES: usize = usize::MAX / 0xFF;
        let less = |word: usize, than: u8| word.wrapping_sub(ONES * usize::from(than));
        let equal = |byte: u8| less(word ^ (ONES * usize::from(byte)), 1);
        let mut found = less(word, self.below);
        if self.quote_or_backslash {
            found |= equal(b'"') | equal(b'\\');
        }
        (if self.non_ascii { found | word } else { found & !word }) & (ONES * 0x80)
    }

    #[inline(always)]
    fn find_by_words(self, bytes: &[u8], mut at: usize) -> usize {
        while let Some(word) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
            let found = self.in_word(usize::from_le_bytes(*word));
            if found != 0 {
                return at + found.trailing_zeros() as usize / 8;
            }
            at += word.len();
        }
        while bytes.get(at).is_some_and(|&byte| !self.contains(byte)) {
            at += 1;
        }
        at
    }

    /// The index of the first stop at or after `at`, or else the length.
    #[inline(always)]
    fn find(self, bytes: &[u8], at: usize) -> usize {
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        if let Some(last) = bytes.last_chunk() {
            return sse2::find(self, bytes, last, at);
        }
        self.find_by_words(bytes, at)
    }

    /// Like `find`, and gives the run as text.
    #[inline(always)]
    fn ascii_run(self, bytes: &[u8], at: usize) -> &str {
        let end = Self { non_ascii: true, ..self }.find(bytes, at);
        // SAFETY: the run ends at the first byte that is not ASCII, and ASCII is UTF-8.
        unsafe { core::str::from_utf8_unchecked(bytes.get(at..end).unwrap_or_default()) }
    }
}

const STRING: Stops = Stops { below: b' ', non_ascii: false, quote_or_backslash: true };
const LINE: Stops = Stops { below: b'\r' + 1, non_ascii: false, quote_or_backslash: false };

/// The ASCII text from `at` that stands for itself inside a JSON string.
#[inline(always)]
pub(crate) fn plain_ascii(bytes: &[u8], at: usize) -> &str {
    STRING.ascii_run(bytes, at)
}

/// The end of `plain_ascii`.
#[inline(always)]
pub(crate) fn plain_ascii_end(bytes: &[u8], at: usize) -> usize {
    Stops { non_ascii: true, ..STRING }.find(bytes, at)
}

/// The first quote, backslash or control character from `at`, or else the length.
#[inline]
pub(crate) fn plain_end(bytes: &[u8], at: usize) -> usize {
    STRING.find(bytes, at)
}

/// Calls `visit` with each `plain_end` from `at`, in order. Where they are many, this is much faster
/// than one search after another, since no search waits for the last.
#[cfg(feature = "alloc")]
#[inline(always)]
pub(crate) fn each_plain_end(bytes: &[u8], mut at: usize, mut visit: impl FnMut(usize)) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    while let Some(wide) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let mut found = sse2::wide_mask(STRING, wide);
        while found != 0 {
            visit(at + found.trailing_zeros() as usize);
            found &= found - 1;
        }
        at += wide.len();
    }
    while at <= bytes.len() {
        at = plain_end(bytes, at);
        visit(at);
        at += 1;
    }
}

/// The leading ASCII text, up to a line end or a lower control character.
#[inline(always)]
pub(crate) fn ascii_line(bytes: &[u8]) -> &str {
    LINE.ascii_run(bytes, 0)
}

/// The leading ASCII text.
#[cfg(feature = "alloc")]
#[inline]
pub(crate) fn ascii(bytes: &[u8]) -> &str {
    Stops { below: 0, non_ascii: true, quote_or_backslash: false }.ascii_run(bytes, 0)
}

/// The first byte from `at` that is not a space, or else the length.
#[cfg(feature = "alloc")]
#[inline(always)]
pub(crate) fn spaces_end(bytes: &[u8], mut at: usize) -> usize {
    while let Some(block) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let others = u128::from_le_bytes(*block) ^ u128::from_le_bytes([b' '; 16]);
        if others != 0 {
            return at + others.trailing_zeros() as usize / 8;
        }
        at += 16;
    }
    match bytes.last_chunk().filter(|_| at < bytes.len()) {
        Some(last) => {
            let others = u128::from_le_bytes(*last) ^ u128::from_le_bytes([b' '; 16]);
            let others = others >> (8 * (16 - (bytes.len() - at)));
            bytes.len().min(at + others.trailing_zeros() as usize / 8)
        }
        None => at + bytes.iter().skip(at).take_while(|&&byte| byte == b' ').count(),
    }
}

/// How many bytes the two start with alike.
#[cfg(feature = "alloc")]
pub(crate) fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let blocks = a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0);
    let at = 16 * blocks.take_while(|(a, b)| a == b).count();
    at + a.iter().zip(b).skip(at).take_while(|(a, b)| a == b).count()
}

/// The first CR or LF from `at`, or else the length.
pub(crate) fn line_end(bytes: &[u8], mut at: usize) -> usize {
    loop {
        at = LINE.find(bytes, at);
        match bytes.get(at) {
            None | Some(b'\r' | b'\n') => return at,
            Some(_) => at += 1,
        }
    }
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod sse2 {
    use core::arch::x86_64::*;

    use super::Stops;

    /// One bit for each stop in `block`.
    #[inline(always)]
    fn mask(stops: Stops, block: &[u8; 16]) -> u32 {
        // SAFETY: this module is compiled only with SSE2, and the load reads just `block`.
        unsafe {
            let bytes = _mm_loadu_si128(block.as_ptr().cast());
            let splat = |byte: u8| _mm_set1_epi8(byte as i8);
            let mut found = if stops.non_ascii {
                // The comparison is signed, so bytes from 0x80 count as less.
                _mm_cmplt_epi8(bytes, splat(stops.below))
            } else {
                _mm_cmpeq_epi8(_mm_min_epu8(bytes, splat(stops.below - 1)), bytes)
            };
            if stops.quote_or_backslash {
                found = _mm_or_si128(found, _mm_cmpeq_epi8(bytes, splat(b'"')));
                found = _mm_or_si128(found, _mm_cmpeq_epi8(bytes, splat(b'\\')));
            }
            _mm_movemask_epi8(found) as u32
        }
    }

    #[inline(always)]
    pub(super) fn wide_mask(stops: Stops, wide: &[u8; 64]) -> u64 {
        let blocks = wide.as_chunks().0.iter().rev();
        blocks.fold(0, |found, block| found << 16 | u64::from(mask(stops, block)))
    }

    #[inline(always)]
    pub(super) fn find(stops: Stops, bytes: &[u8], last: &[u8; 16], mut at: usize) -> usize {
        // Lines are long and strings mostly short, so only lines take wide steps.
        while !stops.quote_or_backslash
            && let Some(wide) = bytes.get(at..).and_then(<[u8]>::first_chunk::<64>)
        {
            let found = wide_mask(stops, wide);
            if found != 0 {
                return at + found.trailing_zeros() as usize;
            }
            at += 64;
        }
        while let Some(block) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
            let found = mask(stops, block);
            if found != 0 {
                return at + found.trailing_zeros() as usize;
            }
            at += 16;
        }
        // The last block overlaps what was searched. Its 17th bit stands for the end.
        let left = bytes.len().saturating_sub(at);
        at + ((mask(stops, last) | 1 << 16) >> (16 - left)).trailing_zeros() as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vectors_and_words_agree_with_a_search_by_bytes() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let mut bytes = std::vec![b'a'; rng.usize(..150)];
            for _ in 0..rng.usize(..4).min(bytes.len()) {
                let at = rng.usize(..bytes.len());
                bytes[at] = rng.u8(..);
            }
            let at = rng.usize(..=bytes.len());
            for stops in [STRING, LINE] {
                let stops = Stops { non_ascii: rng.bool(), ..stops };
                let expected = (at..bytes.len()).find(|&i| stops.contains(bytes[i]));
                let expected = expected.unwrap_or(bytes.len());
                assert_eq!(stops.find(&bytes, at), expected, "{bytes:?} from {at}");
                assert_eq!(stops.find_by_words(&bytes, at), expected, "{bytes:?} from {at}");
            }
        }
    }
}
