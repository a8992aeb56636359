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
            let digit = (bits >> 59) as u8;
            out.put_byte(if digit < 26 { b'a' + digit } else { b'2' + (digit - 26) });
            bits <<= 5;
        }
    }
}

/// The calls of one assistant turn.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Calls {
    /// How many calls came in earlier turns.
    before: u32,
    len: u32,
    /// A bit for each whose id was used before. The last bit stands for all further calls.
    repeated: u32,
}

impl Calls {
    /// Those of the next turn, which has none yet.
    #[inline]
    pub(super) fn next(self) -> Self {
        Self { before: self.before.wrapping_add(self.len), len: 0, repeated: 0 }
    }

    #[inline]
    pub(super) fn add(&mut self, is_repeated: bool) {
        self.repeated |= u32::from(is_repeated) << self.len.min(31);
        self.len = self.len.wrapping_add(1);
    }

    #[inline]
    pub(super) fn any(self) -> bool {
        self.len != 0
    }

    /// A call's place in the conversation, if its id was used before.
    pub(super) fn repeated_at(self, ordinal: u32) -> Option<u32> {
        (self.repeated >> ordinal.min(31) & 1 != 0).then_some(self.before.wrapping_add(ordinal))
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
pub(super) struct SeenIds(Option<[u32; SeenIds::WORDS]>);

impl SeenIds {
    const WORDS: usize = if cfg!(target_os = "none") { 32 } else { 2048 };

    /// The bits are cleared at the first id, so a request without calls does not pay for them.
    #[inline]
    pub(super) fn new() -> Self {
        Self(None)
    }

    /// Adds `id`, and says whether it seems to have been there.
    #[inline(never)]
    pub(super) fn insert(&mut self, id: &str) -> bool {
        #[allow(clippy::unnecessary_lazy_evaluations, reason = "each call would clear an array")]
        let words = self.0.get_or_insert_with(|| [0; Self::WORDS]);
        let (mut bits, mut new) = (hash(id, 0), 0);
        for _ in 0..4 {
            let (word, bit) = (&mut words[(bits >> 5) as usize % Self::WORDS], 1 << (bits & 31));
            new |= bit & !*word;
            *word |= bit;
            bits >>= 16;
        }
        new == 0
    }
}
