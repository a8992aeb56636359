//! The state machine: it numbers blocks and keeps every stream legal, whatever a spec says.

mod calls;
mod open;
#[cfg(feature = "alloc")]
mod parked;
mod slot;
mod think;

pub(super) use self::calls::Fragment;
use self::open::OpenBlocks;
pub use self::slot::Address;
use self::slot::{Query, Slot};
use self::think::Splitter;
use super::fault::{self, Result};
use super::mapping::{RUN_EXTRA, RunExtra};
use super::output::{Output, Sink};
use super::{DecodeOptions, Event, WireValue};
use crate::BlockType;

#[derive(Debug)]
pub(super) struct Blocks {
    pub(super) open: OpenBlocks,
    pub(super) output: Output,
    pub(super) splitter: Splitter,
    pub(super) started: u32,
    pub(super) any_call: bool,
    /// Makes invented call ids differ from those of other replies.
    pub(super) id_seed: u32,
    /// How many more blocks may start, muted ones included.
    blocks_left: u32,
    pub(super) extras: Option<RunExtra>,
}

impl Blocks {
    #[inline(always)]
    pub(super) fn new(grows: bool, options: &DecodeOptions) -> Self {
        Self {
            open: OpenBlocks::new(grows),
            output: Output::new(grows, options.max_reply_bytes),
            splitter: Splitter::new(options.think_tags),
            started: 0,
            any_call: false,
            id_seed: 0,
            blocks_left: options.max_blocks,
            extras: options.extras.then_some(RUN_EXTRA),
        }
    }

    /// The position of the latest open block of `kind` at `address`.
    #[inline]
    pub(super) fn find(&mut self, kind: BlockType, address: Address) -> Option<usize> {
        let parted = address.key == Address::UNKEYED && kind != BlockType::ToolCall;
        let identity = parted.then_some(address.part);
        self.open.latest(&Query { kind, key: Some(address.key), identity })
    }

    #[inline]
    pub(super) fn find_or_start(
        &mut self,
        kind: BlockType,
        address: Address,
        sink: &mut Sink<'_>,
    ) -> Result<usize> {
        self.find(kind, address).map_or_else(|| self.start(kind, address, sink), Ok)
    }

    fn start(&mut self, kind: BlockType, address: Address, sink: &mut Sink<'_>) -> Result<usize> {
        // Held text came first, so it gets its block first. That may be the very block wanted.
        if self.splitter.holds_text() {
            self.release_held_text(sink)?;
            if kind != BlockType::ToolCall {
                return self.find_or_start(kind, address, sink);
            }
        }
        if let Some(mut slot) = self.open.take(Slot::ends_at_next_start) {
            slot.end(sink);
        }
        self.blocks_left = self.blocks_left.checked_sub(1).ok_or(fault::MANY_BLOCKS)?;
        let muted = kind == BlockType::Opaque && self.extras.is_none();
        let index = if muted { Slot::MUTED } else { self.started };
        let slot =
            Slot { kind, key: address.key, identity: address.part, index, ..Slot::default() };
        let at = self.open.push(slot).map_err(|_| fault::MANY_OPEN)?;
        self.any_call |= kind == BlockType::ToolCall;
        if !muted {
            self.started += 1;
            sink(Event::BlockStart { index, block_type: kind });
        }
        Ok(at)
    }

    pub(super) fn is_muted(&self, at: usize) -> bool {
        self.open.get(at).is_none_or(Slot::is_muted)
    }

    /// Adds `value` to a block's text, less its first `skip` bytes. If it then does not continue
    /// what came before, it is a differently spelled copy, and is dropped. Returns its length.
    pub(super) fn append(
        &mut self,
        at: usize,
        value: WireValue<'_>,
        mut skip: usize,
        sink: &mut Sink<'_>,
    ) -> Result<usize> {
        let Some(slot) = self.open.get_mut(at) else { return Ok(0) };
        self.output.charge(value.raw.len().saturating_sub(skip))?;
        let mut unescaper = slot.unescaper;
        let (mut len, mut continues) = (0, true);
        self.output.unescape(value, &mut unescaper, |text| {
            if let Some(&byte) = text.as_bytes().get(skip.wrapping_sub(1)) {
                continues = byte == slot.last_byte;
            }
            if let Some(text) = text.get(skip..).filter(|text| continues && !text.is_empty()) {
                sink(slot.delta(text));
            }
            (len, skip) = (len + text.len(), skip.saturating_sub(text.len()));
        });
        slot.unescaper = unescaper;
        Ok(len)
    }

    /// Ends the blocks at `key`: those of `kind`, or all.
    pub(super) fn close(
        &mut self,
        kind: Option<BlockType>,
        key: u32,
        sink: &mut Sink<'_>,
    ) -> Result {
        if kind.is_none_or(|kind| kind == BlockType::Text) {
            self.release_held_text(sink)?;
        }
        while let Some(mut slot) = self.open.take_at(kind, key) {
            slot.waiting = slot.lacks_arguments();
            if slot.waiting {
                self.open.push(slot).map_err(|_| fault::MANY_OPEN)?;
            } else {
                slot.end(sink);
            }
        }
        Ok(())
    }

    /// Ends every block, in order. After a normal end, a call with no arguments has `{}`.
    pub(super) fn close_all(&mut self, ended_well: bool, sink: &mut Sink<'_>) {
        while let Some(mut slot) = self.open.take_first() {
            if ended_well && slot.lacks_arguments() {
                sink(slot.delta("{}"));
            }
            slot.end(sink);
        }
    }
}
