//! The search for a run's end, with SSE2, and with AVX2 for long runs where the CPU has it.

use core::arch::x86_64::*;

use super::runs::Stops;

/// One bit for each stop in a vector, given that vector's operations.
macro_rules! stops_in {
    ($bytes:expr, $splat:ident, $greater:ident, $equal:ident, $min:ident, $xor:ident, $or:ident, $bits:ident) => {{
        let bytes = $bytes;
        // Flipping one bit puts the quote next to the control characters.
        let (low, below) = if QUOTING { ($xor(bytes, $splat(2)), b'!') } else { (bytes, BELOW) };
        let low = match NON_ASCII {
            // The comparison is signed, so bytes from 0x80 count as less.
            true => $greater($splat(below as i8), low),
            false => $equal($min(low, $splat(below as i8 - 1)), low),
        };
        $bits(if QUOTING { $or(low, $equal(bytes, $splat(b'\\' as i8))) } else { low }) as u32
    }};
}

/// Runs `work`, which is inlined here, with AVX2 and the bit instructions if the CPU has them.
#[cfg(feature = "std")]
#[inline(always)]
pub(crate) fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
    use std::is_x86_feature_detected as has;

    #[target_feature(enable = "avx2,bmi1,popcnt")]
    fn widened<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
    // SAFETY: the CPU has each of the features.
    if has!("avx2") && has!("bmi1") && has!("popcnt") { unsafe { widened(work) } } else { work() }
}

impl<const BELOW: u8, const NON_ASCII: bool, const QUOTING: bool> Stops<BELOW, NON_ASCII, QUOTING> {
    /// # Safety
    /// Sixteen bytes must lie at `at`.
    #[inline(always)]
    unsafe fn in_16(bytes: &[u8], at: usize) -> u32 {
        // SAFETY: this module is compiled only with SSE2, and the caller vouches for the load.
        unsafe {
            stops_in!(
                _mm_loadu_si128(bytes.as_ptr().add(at).cast()),
                _mm_set1_epi8,
                _mm_cmpgt_epi8,
                _mm_cmpeq_epi8,
                _mm_min_epu8,
                _mm_xor_si128,
                _mm_or_si128,
                _mm_movemask_epi8
            )
        }
    }

    #[cfg(feature = "alloc")]
    #[inline(always)]
    pub(super) fn in_64(bytes: &[u8; 64]) -> u64 {
        (0..4).fold(0, |found, at| {
            // SAFETY: each of the four blocks lies within `bytes`.
            found | u64::from(unsafe { Self::in_16(bytes, 16 * at) }) << (16 * at)
        })
    }

    /// Most strings are short, so their first blocks are searched with no call.
    #[inline(always)]
    pub(super) fn find_by_vectors(bytes: &[u8], mut at: usize) -> usize {
        let blocks_end = bytes.len().saturating_sub(15);
        for _ in 0..2 {
            if at >= blocks_end {
                return Self::find_in_tail(bytes, at);
            }
            // SAFETY: `at` is before `blocks_end`.
            let found = unsafe { Self::in_16(bytes, at) };
            if found != 0 {
                return at + found.trailing_zeros() as usize;
            }
            at += 16;
        }
        Self::find_far(bytes, at)
    }

    /// Fewer than 16 bytes are left, so the last block overlaps what came before them.
    #[inline(always)]
    fn find_in_tail(bytes: &[u8], at: usize) -> usize {
        let Some(last) =
            bytes.len().checked_sub(16).filter(|&last| last <= at && at <= bytes.len())
        else {
            return Self::find_in_few(bytes, at);
        };
        // SAFETY: `last` is 16 before the end.
        let found = unsafe { Self::in_16(bytes, last) };
        // The 17th bit stands for the end.
        at + ((found | 1 << 16) >> (at - last)).trailing_zeros() as usize
    }

    #[inline(never)]
    fn find_in_few(bytes: &[u8], at: usize) -> usize {
        Self::find_by_words(bytes, at)
    }

    #[inline(never)]
    fn find_far(bytes: &[u8], mut at: usize) -> usize {
        #[cfg(feature = "std")]
        if bytes.len() >= 32 && std::is_x86_feature_detected!("avx2") {
            // SAFETY: the CPU has AVX2.
            return unsafe { Self::find_with_avx2(bytes, at) };
        }
        while at < bytes.len().saturating_sub(15) {
            // SAFETY: the loop's condition leaves 16 bytes at `at`.
            match unsafe { Self::in_16(bytes, at) } {
                0 => at += 16,
                found => return at + found.trailing_zeros() as usize,
            }
        }
        Self::find_in_tail(bytes, at)
    }

    #[cfg(feature = "std")]
    #[target_feature(enable = "avx2")]
    fn find_with_avx2(bytes: &[u8], mut at: usize) -> usize {
        let in_32 = |block: &[u8; 32]| {
            // SAFETY: the load reads just `block`.
            let block = unsafe { _mm256_loadu_si256(block.as_ptr().cast()) };
            u64::from(stops_in!(
                block,
                _mm256_set1_epi8,
                _mm256_cmpgt_epi8,
                _mm256_cmpeq_epi8,
                _mm256_min_epu8,
                _mm256_xor_si256,
                _mm256_or_si256,
                _mm256_movemask_epi8
            ))
        };
        let (blocks, rest) = bytes.get(at..).unwrap_or_default().as_chunks::<32>();
        let (pairs, odd) = blocks.as_chunks::<2>();
        for [first, second] in pairs {
            match in_32(first) | in_32(second) << 32 {
                0 => at += 64,
                found => return at + found.trailing_zeros() as usize,
            }
        }
        if let [block] = odd {
            match in_32(block) {
                0 => at += 32,
                found => return at + found.trailing_zeros() as usize,
            }
        }
        let found = bytes.last_chunk().map_or(0, in_32) | 1 << 32;
        at + (found >> (32 - rest.len())).trailing_zeros() as usize
    }
}
