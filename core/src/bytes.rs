//! Small questions about bytes, on the hot path.

/// The bytes as text, if they are UTF-8.
#[inline]
pub(crate) fn utf8(bytes: &[u8]) -> Option<&str> {
    cfg_select! {
        feature = "alloc" => {
            crate::unchecked::runs::ascii(bytes).or_else(|| simdutf8::basic::from_utf8(bytes).ok())
        }
        // A small host is better served by the least code.
        _ => str::from_utf8(bytes).ok(),
    }
}

/// The bytes as text, as far as they are UTF-8.
pub(crate) fn utf8_prefix(bytes: &[u8]) -> &str {
    let valid = |error: core::str::Utf8Error| bytes.get(..error.valid_up_to()).and_then(utf8);
    str::from_utf8(bytes).unwrap_or_else(|error| valid(error).unwrap_or_default())
}

/// Like `==`, but with no call for the short names and literals that it mostly compares.
#[inline(always)]
pub(crate) fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    #[inline(always)]
    fn same_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        (a.first_chunk::<N>() == b.first_chunk()) & (a.last_chunk::<N>() == b.last_chunk())
    }
    let len = a.len();
    if len != b.len() {
        false
    } else if usize::BITS < 64 || len > 64 {
        a == b
    } else if len > 16 {
        if len > 32 { same_ends::<32>(a, b) } else { same_ends::<16>(a, b) }
    } else if len >= 4 {
        if len >= 8 { same_ends::<8>(a, b) } else { same_ends::<4>(a, b) }
    } else if len >= 2 {
        same_ends::<2>(a, b)
    } else {
        a.first() == b.first()
    }
}

/// FNV-1a, which stands in for ids and names so that they need no storage.
pub(crate) fn hash(state: u32, bytes: &[u8]) -> u32 {
    bytes.iter().fold(state, |state, &byte| (state ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

pub(crate) const HASH_START: u32 = 0x811C_9DC5;
