//! Tool-call ids that the route takes: legal, and not used by an earlier call.

use super::Writer;

/// What a route asks of a call's id.
#[derive(Debug)]
pub struct IdRules {
    /// The fewest bytes.
    pub min: usize,
    /// The most bytes.
    pub max: usize,
    /// The only characters allowed besides ASCII letters and digits, if they are limited.
    pub symbols: Option<&'static str>,
    /// No two calls of a conversation may share an id.
    pub unique: bool,
}

impl IdRules {
    #[inline]
    fn allows(&self, id: &str) -> bool {
        let is_legal = |symbols: &str| {
            id.bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || symbols.bytes().any(|s| s == byte))
        };
        (self.min..=self.max).contains(&id.len()) && self.symbols.is_none_or(is_legal)
    }

    /// Writes `id`, or else nine letters and digits, which every route takes. A repeated id comes
    /// with its call's place in the conversation, so that it stays the same as turns are added.
    pub(super) fn write(&self, out: &mut Writer<'_>, id: &str, repeated_at: Option<u32>) {
        if repeated_at.is_none() && self.allows(id) {
            return out.chars(id);
        }
        let mut bits = hash(id, repeated_at.map_or(0, |place| place.wrapping_add(1)));
        for _ in 0..9 {
            out.bytes(&[b"abcdefghijklmnopqrstuvwxyz234567"[(bits >> 59) as usize]]);
            bits <<= 5;
        }
    }
}

/// FNV-1a with a final mix. Stored conversations rely on it for their prompt cache: keep it as is.
fn hash(id: &str, salt: u32) -> u64 {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3);
    let hash = id.bytes().fold(0xCBF2_9CE4_8422_2325, step) ^ u64::from(salt);
    let hash = (hash ^ hash >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (hash ^ hash >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

/// A Bloom filter of the ids so far, which keeps the cost linear with no allocator.
///
/// It never misses a repeat. A false alarm only renames an id that could have stayed.
#[derive(Debug)]
pub(super) struct SeenIds([u8; SeenIds::BYTES]);

impl SeenIds {
    const BYTES: usize = if cfg!(target_os = "none") { 128 } else { 8192 };

    pub(super) fn new() -> Self {
        Self([0; Self::BYTES])
    }

    /// Adds `id`, and says whether it seems to have been there.
    pub(super) fn insert(&mut self, id: &str) -> bool {
        let (mut bits, mut was_there) = (hash(id, 0), true);
        for _ in 0..4 {
            let (byte, bit) = (&mut self.0[(bits >> 3) as usize % Self::BYTES], 1 << (bits & 7));
            was_there &= *byte & bit != 0;
            *byte |= bit;
            bits >>= 16;
        }
        was_there
    }
}
