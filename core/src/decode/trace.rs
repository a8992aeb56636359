//! Notes what a mapping depended on, so that the memo knows which bytes of the event may vary.

use super::dialect::Count;
use crate::json::Kind;

/// Values are named by their position on the tape. Where there is no memo, it is empty.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Trace {
    /// The values whose bytes decided something.
    #[cfg(feature = "alloc")]
    pub(super) read: u64,
    /// For each count, the value that set it last, plus one.
    #[cfg(feature = "alloc")]
    pub(super) counts: [u8; 8],
    /// The block that was added to, and the string that was added.
    #[cfg(feature = "alloc")]
    pub(super) delta: Option<(u32, u8)>,
    /// It did something else, which another such event would do again.
    #[cfg(feature = "alloc")]
    pub(super) disturbed: bool,
}

#[cfg(feature = "alloc")]
impl Trace {
    #[inline]
    pub(super) fn disturb(&mut self) {
        self.disturbed = true;
    }

    #[inline]
    pub(super) fn read(&mut self, value: usize) {
        self.read |= 1 << (value % 64);
    }

    #[inline]
    pub(super) fn count(&mut self, count: Count, value: usize) {
        self.counts[count as usize] = (value as u8).wrapping_add(1);
    }

    #[inline]
    pub(super) fn append(&mut self, slot: usize, value: usize, kind: Kind) {
        self.disturbed |= self.delta.is_some() || kind != Kind::String;
        self.delta = Some((slot as u32, value as u8));
    }
}

#[cfg(not(feature = "alloc"))]
impl Trace {
    pub(super) fn disturb(&mut self) {}
    pub(super) fn read(&mut self, _: usize) {}
    pub(super) fn count(&mut self, _: Count, _: usize) {}
    pub(super) fn append(&mut self, _: usize, _: usize, _: Kind) {}
}
