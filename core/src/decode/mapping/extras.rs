//! The steps that give opaque blocks, citations and replay data.

use super::Mapping;
use crate::decode::blocks::Address;
use crate::decode::fault::Result;
use crate::json::{Kind, Members};
use crate::{BlockType, Event, ReplayValue};

/// The bit of `Slot::replayed` that stands for `..replay`.
const REST: u8 = 15;

impl Mapping<'_, '_> {
    /// Starts an opaque block, unless it is open.
    pub fn opaque(&mut self, address: Address) -> Result {
        self.trace.disturb();
        self.progress.blocks.find_or_start(BlockType::Opaque, address, self.sink).map(drop)
    }

    /// Gives the value to the text as a citation.
    pub fn citation(&mut self, node: u8, address: Address) -> Result {
        let Some(at) = self.find_extra(node) else { return Ok(()) };
        let value = self.read(at)?;
        if matches!(value.kind, Kind::Object | Kind::Array) {
            let slot = self.progress.blocks.find_or_start(BlockType::Text, address, self.sink)?;
            let (index, json) = (self.charge(slot, value.raw.len())?, value.raw());
            self.trace.disturb();
            (self.sink)(Event::Citation { index, json });
        }
        Ok(())
    }

    /// Adds the value to a replay field, and starts the block if need be.
    pub fn keep(&mut self, node: u8, kind: BlockType, field: &str, address: Address) -> Result {
        let Some(at) = self.find_extra(node) else { return Ok(()) };
        self.trace.disturb();
        let slot = self.progress.blocks.find_or_start(kind, address, self.sink)?;
        self.give_value(slot, field, at)
    }

    /// Sets an open block's replay field, which is numbered `bit`, unless it is set.
    pub fn replay(
        &mut self,
        node: u8,
        kind: BlockType,
        bit: u8,
        field: &str,
        address: Address,
    ) -> Result {
        let Some(at) = self.find_extra(node) else { return Ok(()) };
        let Some(slot) = self.first_to_give(kind, bit, address) else { return Ok(()) };
        self.give_value(slot, field, at)
    }

    /// Like `replay`, with `true` for a value.
    pub fn mark(&mut self, kind: BlockType, bit: u8, field: &str, address: Address) -> Result {
        let Some(slot) = self.first_to_give(kind, bit, address) else { return Ok(()) };
        self.give(slot, field, ReplayValue::Json("true"))
    }

    /// Like `replay`, for each field of an object that is not `taken`.
    pub fn rest(&mut self, node: u8, kind: BlockType, taken: &[&str], address: Address) -> Result {
        let Some(at) = self.find_extra(node) else { return Ok(()) };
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

    fn find_extra(&self, node: u8) -> Option<usize> {
        self.progress.blocks.extras.then(|| self.find(node))?
    }

    /// The open block at `address`, if it has not been given the replay field `bit` before.
    fn first_to_give(&mut self, kind: BlockType, bit: u8, address: Address) -> Option<usize> {
        let blocks = Some(&mut self.progress.blocks).filter(|blocks| blocks.extras)?;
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
