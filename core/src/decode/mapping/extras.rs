//! The steps that give opaque blocks, citations and replay data.

use super::Mapping;
use crate::decode::blocks::Address;
use crate::decode::dialect::Extra;
use crate::decode::fault::Result;
use crate::json::{Kind, Members};
use crate::{BlockType, Event, ReplayValue};

/// The bit of `Slot::replayed` that stands for `..replay`.
const REST: u8 = 15;

impl Mapping<'_, '_> {
    #[inline(never)]
    pub(super) fn extra(&mut self, extra: &Extra, at: usize, address: Address) -> Result {
        match *extra {
            Extra::Opaque => {
                self.trace.disturb();
                self.progress.blocks.find_or_start(BlockType::Opaque, address, self.sink)?;
            }
            _ if !self.progress.blocks.extras => {}
            Extra::Citation => {
                let value = self.read(at)?;
                if matches!(value.kind, Kind::Object | Kind::Array) {
                    let slot =
                        self.progress.blocks.find_or_start(BlockType::Text, address, self.sink)?;
                    let (index, json) = (self.charge(slot, value.raw.len())?, value.raw());
                    self.trace.disturb();
                    (self.sink)(Event::Citation { index, json });
                }
            }
            Extra::Keep(kind, field) => {
                self.trace.disturb();
                let slot = self.progress.blocks.find_or_start(kind, address, self.sink)?;
                self.replay_value(slot, field, at)?;
            }
            Extra::Replay(kind, bit, field) => {
                if let Some(slot) = self.first_to_give(kind, bit, address) {
                    self.replay_value(slot, field, at)?;
                }
            }
            Extra::Mark(kind, bit, field) => {
                if let Some(slot) = self.first_to_give(kind, bit, address) {
                    self.replay(slot, field, ReplayValue::Json("true"))?;
                }
            }
            Extra::Rest(kind, taken) => {
                if let Some(slot) = self.first_to_give(kind, REST, address) {
                    let object = Some(self.peek(at)?).filter(|value| value.kind == Kind::Object);
                    for member in Members::new(object.unwrap_or_default().raw()) {
                        if !taken.iter().any(|key| member.is(key)) {
                            self.replay(slot, member.key, ReplayValue::Json(member.value))?;
                        }
                    }
                }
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

    fn replay_value(&mut self, slot: usize, field: &str, at: usize) -> Result {
        let value = self.peek(at)?;
        let piece = if value.is_string() { ReplayValue::StringPiece } else { ReplayValue::Json };
        self.replay(slot, field, piece(value.raw()))
    }

    fn replay(&mut self, slot: usize, field: &str, value: ReplayValue<'_>) -> Result {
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
