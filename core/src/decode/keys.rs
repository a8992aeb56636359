//! Every key and literal of a dialect, in a hash table that is built at compile time.

use super::dialect::NONE;
use crate::bytes::same_bytes;

/// A key of an object, or a literal.
#[derive(Debug)]
pub struct Key {
    name: &'static str,
    tail: usize,
    /// The node of the object, or of the value that is compared.
    node: u8,
    pub(super) kind: KeyKind,
    /// The node of a key's value, or the bit that a matching literal sets.
    pub(super) to: u8,
    /// The position of the next key in the same bucket, or `NONE`.
    next: u8,
}

/// When a [`Key`] counts.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum KeyKind {
    /// A key of any event.
    Always,
    /// A key of a body that is not a stream.
    Whole,
    /// No key, but a value. At the node `NONE`, it is an event's name.
    Literal,
}

impl Key {
    /// `name` at `node` leads `to` a node or a bit.
    pub const fn new(kind: KeyKind, node: u8, name: &'static str, to: u8) -> Self {
        Self { name, tail: tail(name.as_bytes()), node, kind, to, next: NONE }
    }
}

/// At most 255 keys.
#[derive(Debug)]
pub struct Keys<List: ?Sized = [Key]> {
    /// The position of each bucket's first key, or `NONE`.
    buckets: [u8; 256],
    list: List,
}

impl<const N: usize> Keys<[Key; N]> {
    /// Chains the keys of each bucket, in the order given.
    pub const fn new(mut list: [Key; N]) -> Self {
        let (mut buckets, mut at) = ([NONE; 256], N);
        while at > 0 {
            at -= 1;
            let bucket = bucket(list[at].node, list[at].tail, list[at].name.len());
            (list[at].next, buckets[bucket]) = (buckets[bucket], at as u8);
        }
        Self { buckets, list }
    }
}

impl Keys {
    /// The first of the keys and literals at `node` that is spelled `name` and passes the test.
    #[inline(always)]
    pub(super) fn find(
        &self,
        node: u8,
        name: &[u8],
        mut test: impl FnMut(&Key) -> bool,
    ) -> Option<&Key> {
        let tail = tail(name);
        let mut at = self.buckets[bucket(node, tail, name.len())];
        loop {
            let key = self.list.get(usize::from(at))?;
            if key.tail == tail
                && key.node == node
                && key.name.len() == name.len()
                && (name.len() <= WORD || same_bytes(key.name.as_bytes(), name))
                && test(key)
            {
                return Some(key);
            }
            at = key.next;
        }
    }

    /// One bit for each literal at `node` that is spelled `text`.
    #[inline]
    pub(super) fn literals(&self, node: u8, text: &[u8]) -> u64 {
        let mut bits = 0;
        self.find(node, text, |key| {
            bits |= u64::from(key.kind == KeyKind::Literal) << (key.to % 64);
            false
        });
        bits
    }

    /// Whether some literal at `node` has `len` bytes.
    pub(super) fn has_literal_of(&self, node: u8, len: usize) -> bool {
        let mut literals = self.list.iter().filter(|key| key.kind == KeyKind::Literal);
        literals.any(|key| key.node == node && key.name.len() == len)
    }
}

const WORD: usize = size_of::<usize>();

/// A name's last word, or all of a shorter name. With its length, that settles most comparisons.
#[inline(always)]
const fn tail(name: &[u8]) -> usize {
    if let Some(word) = name.last_chunk() {
        usize::from_le_bytes(*word)
    } else if let (Some(first), Some(last)) = (name.first_chunk(), name.last_chunk()) {
        ((u32::from_le_bytes(*last) as u64) << 32 | u32::from_le_bytes(*first) as u64) as usize
    } else {
        match *name {
            [a, b, c] => u32::from_le_bytes([a, b, c, 0]) as usize,
            [a, b] => u16::from_le_bytes([a, b]) as usize,
            [a] => a as usize,
            _ => 0,
        }
    }
}

#[inline(always)]
const fn bucket(node: u8, tail: usize, len: usize) -> usize {
    const GOLDEN_RATIO: usize = (0x9E37_79B9_7F4A_7C15_u64 >> (64 - usize::BITS)) as usize;
    (tail ^ len << 8 ^ node as usize).wrapping_mul(GOLDEN_RATIO) >> (usize::BITS - 8)
}
