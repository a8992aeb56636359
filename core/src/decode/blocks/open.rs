//! The open blocks. A few are at hand, and growing storage parks the rest in an index, so that an
//! event never searches more than those few.

use core::ops::{Deref, DerefMut};

#[cfg(feature = "alloc")]
use super::parked::Parked;
use super::slot::{Query, Slot};
use crate::BlockType;
use crate::storage::{Full, Stack};

const AT_HAND: usize = 8;

/// It dereferences to the blocks at hand. A position among them holds until the next search.
#[derive(Debug)]
pub(crate) struct OpenBlocks {
    /// Oldest first, where a call counts from its last use. Any parked call is older.
    at_hand: Stack<Slot, AT_HAND>,
    /// `None` with fixed storage.
    #[cfg(feature = "alloc")]
    parked: Option<Parked>,
    /// A parked block has been fetched since this was last cleared, so positions have changed.
    #[cfg(feature = "alloc")]
    pub(crate) fetched: bool,
}

impl OpenBlocks {
    #[inline]
    pub(super) fn new(#[cfg_attr(not(feature = "alloc"), expect(unused))] grows: bool) -> Self {
        Self {
            at_hand: Stack::new(false),
            #[cfg(feature = "alloc")]
            parked: grows.then(Parked::default),
            #[cfg(feature = "alloc")]
            fetched: false,
        }
    }

    /// Adds the block as the latest, and returns its position.
    #[inline]
    pub(super) fn push(&mut self, slot: Slot) -> Result<usize, Full> {
        #[cfg(feature = "alloc")]
        if self.len() == AT_HAND {
            self.park_oldest();
        }
        self.at_hand.push(slot).map(|()| self.len() - 1)
    }

    /// The position of the latest block that answers `query`.
    #[inline]
    pub(super) fn latest(&mut self, query: &Query) -> Option<usize> {
        let found = self.iter().rposition(|slot| slot.answers(query));
        #[cfg(feature = "alloc")]
        if found.is_none() && self.has_parked() {
            return self.fetch(query);
        }
        found
    }

    /// Makes the block the latest, and returns its new position.
    #[inline]
    pub(super) fn raise(&mut self, at: usize) -> usize {
        self.at_hand.raise(at);
        self.len() - 1
    }

    /// Takes out the oldest block at `key` that is not waiting: of `kind`, or of any.
    pub(super) fn take_at(&mut self, kind: Option<BlockType>, key: u32) -> Option<Slot> {
        #[cfg(feature = "alloc")]
        if self.has_parked()
            && let Some(slot) = self.parked.as_mut()?.take_oldest(kind, key)
        {
            return Some(slot);
        }
        self.take(|slot| {
            slot.key == key && !slot.waiting && kind.is_none_or(|kind| slot.kind == kind)
        })
    }

    /// Takes out the block that started first.
    pub(super) fn take_first(&mut self) -> Option<Slot> {
        let first = self.iter().fold(Slot::MUTED, |first, slot| first.min(slot.index));
        #[cfg(feature = "alloc")]
        if self.has_parked()
            && let Some(slot) = self.parked.as_mut()?.take_up_to(first)
        {
            return Some(slot);
        }
        self.take(|slot| slot.index == first)
    }

    /// Takes out the oldest such block at hand.
    #[inline]
    pub(super) fn take(&mut self, is_wanted: impl Fn(&Slot) -> bool) -> Option<Slot> {
        self.at_hand.remove(self.iter().position(is_wanted)?)
    }
}

#[cfg(feature = "alloc")]
impl OpenBlocks {
    #[inline]
    fn has_parked(&self) -> bool {
        self.parked.as_ref().is_some_and(|parked| !parked.is_empty())
    }

    /// The one block that the next start ends stays at hand, where that start looks for it.
    #[cold]
    fn park_oldest(&mut self) {
        let oldest = self.iter().position(|slot| !slot.ends_at_next_start());
        if let Some(parked) = &mut self.parked
            && let Some(slot) = oldest.and_then(|at| self.at_hand.remove(at))
        {
            parked.insert(slot);
        }
    }

    #[cold]
    fn fetch(&mut self, query: &Query) -> Option<usize> {
        let slot = self.parked.as_mut()?.take_latest(query)?;
        self.fetched = true;
        self.push(slot).ok()
    }
}

impl Deref for OpenBlocks {
    type Target = [Slot];

    #[inline(always)]
    fn deref(&self) -> &[Slot] {
        &self.at_hand
    }
}

impl DerefMut for OpenBlocks {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Slot] {
        &mut self.at_hand
    }
}
