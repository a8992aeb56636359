//! The steps that give opaque blocks, citations and replay data.

use super::Mapping;
use crate::decode::blocks::Address;
use crate::decode::fault::Result;
use crate::json::{Kind, Members};
use crate::{BlockType, Event, ReplayValue};

/// The bit of `Slot::replayed` that stands for `..replay`.
const REST: u8 = 15;

/// A step that `DecodeOptions::extras` switches off. A number that comes first is a value's node.
#[derive(Debug)]
pub enum Extra {
    /// Gives the value to the text as a citation.
    Citation(u8),
    /// Adds the value to a replay field, and starts the block if need be.
    Keep(u8, BlockType, &'static str),
    /// Sets an open block's replay field, unless it is set.
    Replay(u8, BlockType, Field),
    /// Like `Replay`, with `true` for a value.
    Mark(BlockType, Field),
    /// Like `Replay`, for each of an object's fields but those listed.
    Rest(u8, BlockType, &'static [&'static str]),
}

/// A replay field's bit in `Slot::replayed`, and its name.
type Field = (u8, &'static str);

/// The extras are reached only through this, so firmware that switches them off does not link them.
pub(crate) type RunExtra = fn(&mut Mapping<'_, '_>, &Extra, Address) -> Result;

pub(crate) const RUN_EXTRA: RunExtra = |event, extra, address| match *extra {
    Extra::Citation(node) => event.citation(node, address),
    Extra::Keep(node, kind, field) => event.keep(node, kind, field, address),
    Extra::Replay(node, kind, field) => event.replay(node, kind, field, address),
    Extra::Mark(kind, field) => event.mark(kind, field, address),
    Extra::Rest(node, kind, taken) => event.rest(node, kind, taken, address),
};

impl Mapping<'_, '_> {
    /// Takes the step, if the extras are on.
    #[inline]
    pub fn extra(&mut self, extra: &Extra, address: Address) -> Result {
        self.progress.blocks.extras.map_or(Ok(()), |run| run(self, extra, address))
    }

    /// Starts an opaque block, unless it is open.
    pub fn opaque(&mut self, address: Address) -> Result {
        self.trace.disturb();
        self.progress.blocks.find_or_start(BlockType::Opaque, address, self.sink).map(drop)
    }

    fn citation(&mut self, node: u8, address: Address) -> Result {
        let Some(at) = self.find(node) else { return Ok(()) };
        let value = self.read(at)?;
        if matches!(value.kind, Kind::Object | Kind::Array) {
            let slot = self.progress.blocks.find_or_start(BlockType::Text, address, self.sink)?;
            let (index, json) = (self.charge(slot, value.raw.len())?, value.raw());
            self.trace.disturb();
            (self.sink)(Event::Citation { index, json });
        }
        Ok(())
    }

    fn keep(&mut self, node: u8, kind: BlockType, field: &str, address: Address) -> Result {
        let Some(at) = self.find(node) else { return Ok(()) };
        self.trace.disturb();
        let slot = self.progress.blocks.find_or_start(kind, address, self.sink)?;
        self.give_value(slot, field, at)
    }

    fn replay(
        &mut self,
        node: u8,
        kind: BlockType,
        (bit, field): Field,
        address: Address,
    ) -> Result {
        let Some(at) = self.find(node) else { return Ok(()) };
        let Some(slot) = self.first_to_give(kind, bit, address) else { return Ok(()) };
        self.give_value(slot, field, at)
    }

    fn mark(&mut self, kind: BlockType, (bit, field): Field, address: Address) -> Result {
        let Some(slot) = self.first_to_give(kind, bit, address) else { return Ok(()) };
        self.give(slot, field, ReplayValue::Json("true"))
    }

    fn rest(&mut self, node: u8, kind: BlockType, taken: &[&str], address: Address) -> Result {
        let Some(at) = self.find(node) else { return Ok(()) };
        let Some(slot) = self.first_to_give(kind, REST, address) else { return Ok(()) };
        let object = Some(self.peek(at)?).filter(|value| value.kind == Kind::Object);
        let (mut entries, piece) = (self.entries.get(at + 1..).unwrap_or_default(), self.piece);
        // The tape has the members that are containers, in order, which saves walking them again.
        let mut noted_len = |rest: &[u8]| loop {
            let value = entries.first()?.bytes(piece, &[])?;
            if value.as_ptr() >= rest.as_ptr() {
                return (value.as_ptr() == rest.as_ptr()).then_some(value.len());
            }
            entries = entries.get(1..)?;
        };
        let mut members = Members::new(object.unwrap_or_default().raw());
        while let Some(member) = members.next_with(&mut noted_len) {
            if !taken.iter().any(|key| member.is(key)) {
                self.give(slot, member.key, ReplayValue::Json(member.value))?;
            }
        }
        Ok(())
    }

    /// The open block at `address`, if it has not been given the replay field `bit` before.
    fn first_to_give(&mut self, kind: BlockType, bit: u8, address: Address) -> Option<usize> {
        let blocks = &mut self.progress.blocks;
        let Some(at) = blocks.find(kind, address) else {
            // A later step may start the block, and the next such event would then find it.
            self.trace.disturb();
            return None;
        };
        let (replayed, bit) = (&mut blocks.open.get_mut(at)?.replayed, 1 << (bit % 16));
        (core::mem::replace(replayed, *replayed | bit) & bit == 0).then_some(at)
    }

    fn give_value(&mut self, slot: usize, field: &str, at: usize) -> Result {
        let value = self.peek(at)?;
        let piece = if value.is_string() { ReplayValue::StringPiece } else { ReplayValue::Json };
        self.give(slot, field, piece(value.raw()))
    }

    fn give(&mut self, slot: usize, field: &str, value: ReplayValue<'_>) -> Result {
        let (ReplayValue::Json(text)
        | ReplayValue::StringPiece(text)
        | ReplayValue::JsonPiece(text)) = value;
        let index = self.charge(slot, field.len() + text.len())?;
        (self.sink)(Event::Replay { index, field, value });
        Ok(())
    }

    /// Counts `bytes` against the reply's limit, and gives the block's index.
    fn charge(&mut self, slot: usize, bytes: usize) -> Result<u32> {
        let blocks = &mut self.progress.blocks;
        blocks.output.charge(bytes)?;
        Ok(blocks.open.get(slot).map_or(0, |slot| slot.index))
    }
}
