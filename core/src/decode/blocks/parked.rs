//! The open blocks that are not at hand, indexed by every query that they answer.

use alloc::collections::BTreeMap;
use alloc::collections::btree_map::Range;

use super::slot::{Query, Slot};
use crate::BlockType;

/// Counts up as blocks are parked.
type Ticket = u64;
/// A block's index, which muted blocks share, and its ticket.
type Place = (u32, Ticket);
/// A query, in a form that has an order.
type Heading = (u8, Option<u32>, Option<u32>);

#[derive(Debug, Default)]
pub(super) struct Parked {
    slots: BTreeMap<Place, Slot>,
    /// The index of each block, under each of its headings.
    answers: BTreeMap<(Heading, Ticket), u32>,
    tickets: Ticket,
}

impl Parked {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    pub(super) fn insert(&mut self, slot: Slot) {
        self.tickets += 1;
        self.slots.insert((slot.index, self.tickets), slot);
        self.answers.extend(headings(&slot).map(|heading| ((heading, self.tickets), slot.index)));
    }

    pub(super) fn take_latest(&mut self, query: &Query) -> Option<Slot> {
        let (&(_, ticket), &index) = self.answering(query).next_back()?;
        self.remove((index, ticket))
    }

    /// Takes out the oldest block at `key` that is not waiting: of `kind`, or of any.
    pub(super) fn take_oldest(&mut self, kind: Option<BlockType>, key: u32) -> Option<Slot> {
        use BlockType::*;
        let kinds = [Text, Reasoning, ToolCall, Opaque].into_iter();
        let kinds = kinds.filter(|&one| kind.is_none_or(|kind| kind == one));
        let oldest = |kind| self.answering(&Query { kind, key: Some(key), identity: None }).next();
        let (&(_, ticket), &index) = kinds.filter_map(oldest).min_by_key(|(entry, _)| entry.1)?;
        self.remove((index, ticket))
    }

    /// Takes out the block that started first, unless its index is above `limit`.
    pub(super) fn take_up_to(&mut self, limit: u32) -> Option<Slot> {
        self.remove(*self.slots.keys().next().filter(|place| place.0 <= limit)?)
    }

    fn answering(&self, query: &Query) -> Range<'_, (Heading, Ticket), u32> {
        let heading = (query.kind as u8, query.key, query.identity);
        self.answers.range((heading, 0)..=(heading, Ticket::MAX))
    }

    fn remove(&mut self, place: Place) -> Option<Slot> {
        let slot = self.slots.remove(&place)?;
        for heading in headings(&slot) {
            self.answers.remove(&(heading, place.1));
        }
        Some(slot)
    }
}

fn headings(slot: &Slot) -> impl Iterator<Item = Heading> {
    let (key, identity) = (Some(slot.key), Some(slot.identity));
    let all = [(key, identity), (key, None), (None, identity), (None, None)];
    all.into_iter()
        .filter(|_| !slot.waiting)
        .map(|(key, identity)| (slot.kind as u8, key, identity))
}
