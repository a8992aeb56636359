//! Finds where a run of ordinary bytes ends, a vector or a word at a time.
//!
//! A general byte search takes up to three needles. These runs end at whole classes of bytes, so
//! that one pass finds the delimiter and also proves that the text before it is ASCII.

/// The bytes that end a run: those less than `BELOW`, and the classes that are switched on.
pub(super) struct Stops<const BELOW: u8, const NON_ASCII: bool, const QUOTING: bool>;

type PlainAscii = Stops<b' ', true, true>;
type Plain = Stops<b' ', false, true>;
type AsciiLine = Stops<{ b'\r' + 1 }, true, false>;
type Line = Stops<{ b'\r' + 1 }, false, false>;

impl<const BELOW: u8, const NON_ASCII: bool, const QUOTING: bool> Stops<BELOW, NON_ASCII, QUOTING> {
    #[inline(always)]
    fn contains(byte: u8) -> bool {
        byte < BELOW || (NON_ASCII && !byte.is_ascii()) || (QUOTING && matches!(byte, b'"' | b'\\'))
    }

    /// Sets the high bit of the first stop in `word`, and of no byte before it.
    #[inline(always)]
    fn in_word(word: usize) -> usize {
        const ONES: usize = usize::MAX / 0xFF;
        let less = |word: usize, than: u8| word.wrapping_sub(ONES * usize::from(than));
        let found = match QUOTING {
            // Flipping one bit puts the quote next to the control characters.
            true => less(word ^ (ONES * 2), b'!') | less(word ^ (ONES * usize::from(b'\\')), 1),
            false => less(word, BELOW),
        };
        (if NON_ASCII { found | word } else { found & !word }) & (ONES * 0x80)
    }

    #[inline]
    pub(super) fn find_by_words(bytes: &[u8], mut at: usize) -> usize {
        const WORD: usize = size_of::<usize>();
        let words_end = bytes.len().saturating_sub(WORD - 1);
        while at < words_end {
            // SAFETY: a whole word of `bytes` lies at `at`, and the read needs no alignment.
            let word = unsafe { bytes.as_ptr().add(at).cast::<usize>().read_unaligned() };
            let found = Self::in_word(usize::from_le(word));
            if found != 0 {
                return at + found.trailing_zeros() as usize / 8;
            }
            at += WORD;
        }
        while bytes.get(at).is_some_and(|&byte| !Self::contains(byte)) {
            at += 1;
        }
        at
    }

    /// The index of the first stop at or after `at`, or else the length.
    #[inline(always)]
    fn find(bytes: &[u8], at: usize) -> usize {
        cfg_select! {
            all(target_arch = "x86_64", target_feature = "sse2") => Self::find_by_vectors(bytes, at),
            _ => Self::find_by_words(bytes, at),
        }
    }

    /// One bit for each stop in `block`.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn all_in(block: &[u8; 64]) -> u64 {
        cfg_select! {
            all(target_arch = "x86_64", target_feature = "sse2") => Self::in_64(block),
            _ => {
                let from = |at| Some(Self::find(block, at)).filter(|end| *end < block.len());
                let ends = core::iter::successors(from(0), |end| from(end + 1));
                ends.fold(0, |bits, end| bits | 1 << end)
            }
        }
    }
}

impl<const BELOW: u8, const QUOTING: bool> Stops<BELOW, true, QUOTING> {
    /// Like `find`, and gives the run as text.
    #[inline(always)]
    fn run(bytes: &[u8], at: usize) -> &str {
        let Some(run) = bytes.get(at..Self::find(bytes, at)) else { return nothing() };
        // SAFETY: the run ends at the first byte that is not ASCII, and ASCII is UTF-8.
        unsafe { core::str::from_utf8_unchecked(run) }
    }
}

/// A call, so that the usual way takes a branch and not a row of conditional moves.
#[cold]
#[inline(never)]
fn nothing() -> &'static str {
    core::hint::black_box("")
}

/// The ASCII text from `at` that stands for itself inside a JSON string.
#[cfg(feature = "alloc")]
#[inline(always)]
pub(crate) fn plain_ascii(bytes: &[u8], at: usize) -> &str {
    PlainAscii::run(bytes, at)
}

/// The end of `plain_ascii`.
#[inline(always)]
pub(crate) fn plain_ascii_end(bytes: &[u8], at: usize) -> usize {
    PlainAscii::find(bytes, at)
}

/// The first quote, backslash or control character from `at`, or else the length.
#[inline]
pub(crate) fn plain_end(bytes: &[u8], at: usize) -> usize {
    Plain::find(bytes, at)
}

/// One bit for each quote, backslash and control character of `block`.
#[cfg(feature = "alloc")]
#[inline(always)]
pub(crate) fn plain_ends(block: &[u8; 64]) -> u64 {
    Plain::all_in(block)
}

/// Like `plain_ends`, with the bytes that are not ASCII.
#[cfg(feature = "alloc")]
#[inline(always)]
pub(crate) fn plain_ascii_ends(block: &[u8; 64]) -> u64 {
    PlainAscii::all_in(block)
}

/// The leading ASCII text, up to a line end or a lower control character.
#[inline(always)]
pub(crate) fn ascii_line(bytes: &[u8]) -> &str {
    AsciiLine::run(bytes, 0)
}

/// The bytes as text, if they are ASCII.
#[cfg(feature = "alloc")]
#[inline(always)]
pub(crate) fn ascii(bytes: &[u8]) -> Option<&str> {
    // SAFETY: ASCII is UTF-8.
    bytes.is_ascii().then(|| unsafe { core::str::from_utf8_unchecked(bytes) })
}

/// The `N` bytes at `at`, or zeros if there are fewer, at the cost of one comparison.
#[inline(always)]
pub(crate) fn chunk_at<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    if at < (bytes.len() + 1).saturating_sub(N) {
        // SAFETY: `N` bytes lie at `at`, and an array of bytes needs no alignment.
        unsafe { bytes.as_ptr().add(at).cast::<[u8; N]>().read() }
    } else {
        [0; N]
    }
}

/// The first byte from `at` that is not a space, or else the length.
#[inline]
pub(crate) fn spaces_end(bytes: &[u8], mut at: usize) -> usize {
    const WIDE: bool = usize::BITS == 64;
    while WIDE && let Some(block) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let others = u128::from_le_bytes(*block) ^ u128::from_le_bytes([b' '; 16]);
        if others != 0 {
            return at + others.trailing_zeros() as usize / 8;
        }
        at += 16;
    }
    match bytes.last_chunk().filter(|_| WIDE && at < bytes.len()) {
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
    let mut at = 0;
    for (a, b) in a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0) {
        if a != b {
            return at
                + (u128::from_le_bytes(*a) ^ u128::from_le_bytes(*b)).trailing_zeros() as usize
                    / 8;
        }
        at += 16;
    }
    let (a, b) = (a.get(at..).unwrap_or_default(), b.get(at..).unwrap_or_default());
    at + a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

/// The first CR or LF from `at`, or else the length.
pub(crate) fn line_end(bytes: &[u8], mut at: usize) -> usize {
    loop {
        at = Line::find(bytes, at);
        match bytes.get(at) {
            None | Some(b'\r' | b'\n') => return at,
            Some(_) => at += 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vectors_and_words_agree_with_a_search_by_bytes() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let mut bytes = std::vec![b'a'; rng.usize(..250)];
            for _ in 0..rng.usize(..4).min(bytes.len()) {
                let at = rng.usize(..bytes.len());
                bytes[at] = rng.u8(..);
            }
            let at = rng.usize(..=bytes.len());
            PlainAscii::check(&bytes, at);
            Plain::check(&bytes, at);
            AsciiLine::check(&bytes, at);
            Line::check(&bytes, at);
        }
    }

    impl<const BELOW: u8, const NON_ASCII: bool, const QUOTING: bool> Stops<BELOW, NON_ASCII, QUOTING> {
        fn check(bytes: &[u8], at: usize) {
            let expected =
                (at..bytes.len()).find(|&i| Self::contains(bytes[i])).unwrap_or(bytes.len());
            assert_eq!(Self::find(bytes, at), expected, "{bytes:?} from {at}");
            assert_eq!(Self::find_by_words(bytes, at), expected, "{bytes:?} from {at}");
        }
    }
}
