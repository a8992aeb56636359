//! The state machine: it numbers blocks and keeps every stream legal, whatever a spec says.

use super::fault::{self, Result};
use super::output::{Output, Sink};
use super::think::Splitter;
use super::{DecodeOptions, Event, ReplayValue, WireValue};
use crate::BlockType;
use crate::json::Unescaper;
use crate::storage::Stack;

/// Which block a value belongs to, as far as the wire says.
#[derive(Clone, Copy, Debug, Default)]
pub struct Address {
    /// A hash of the wire's index. It is a key, never a position or a size.
    pub(super) key: u32,
    /// Tells neighbouring blocks of one kind apart, where there is no key.
    pub(super) part: u32,
}

impl Address {
    pub(super) const UNKEYED: u32 = 0;
    /// That of an array's element that is a block by itself.
    pub const OF_ELEMENT: Self = Self { key: 1, part: 0 };
}

/// An open block.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Slot {
    pub(super) kind: BlockType,
    pub(super) key: u32,
    /// The address's part. For a call, a hash of the wire's id, or zero if it gave none.
    pub(super) identity: u32,
    pub(super) index: u32,
    /// How many bytes of text it has been given, and the last of them.
    pub(super) len: u32,
    pub(super) last_byte: u8,
    pub(super) name_hash: u32,
    pub(super) name_len: u8,
    /// One bit for each replay field that it has been given.
    pub(super) replayed: u16,
    pub(super) unescaper: Unescaper,
    /// A call that the wire closed with no arguments. Only the reply's end tells whether it was cut.
    pub(super) waiting: bool,
}

impl Slot {
    /// Gives the block more of its text or arguments.
    #[inline]
    pub(super) fn delta<'a>(&mut self, text: &'a str) -> Event<'a> {
        self.len = self.len.wrapping_add(text.len() as u32);
        self.last_byte = text.as_bytes().last().copied().unwrap_or_default();
        let index = self.index;
        match self.kind {
            BlockType::Text => Event::TextDelta { index, text },
            BlockType::Reasoning => Event::ReasoningDelta { index, text },
            BlockType::ToolCall => Event::ToolCallDelta { index, arguments: text },
            BlockType::Opaque => {
                Event::Replay { index, field: "input", value: ReplayValue::JsonPiece(text) }
            }
        }
    }
}

/// The index of an opaque block that is not reported. It stays open to swallow its arguments.
const MUTED: u32 = u32::MAX;

#[derive(Debug)]
pub(super) struct Blocks {
    /// The call that was used last stands after the other calls.
    pub(super) open: Stack<Slot, 8>,
    pub(super) output: Output,
    pub(super) splitter: Splitter,
    pub(super) started: u32,
    pub(super) any_call: bool,
    /// Makes invented call ids differ from those of other replies.
    pub(super) id_seed: u32,
    /// How many more blocks may start, muted ones included.
    blocks_left: u32,
    pub(super) extras: bool,
}

impl Blocks {
    #[inline]
    pub(super) fn new(grows: bool) -> Self {
        Self {
            open: Stack::new(grows),
            output: Output::new(grows),
            splitter: Splitter::default(),
            started: 0,
            any_call: false,
            id_seed: 0,
            blocks_left: 0,
            extras: true,
        }
    }

    #[inline]
    pub(super) fn configure(&mut self, options: &DecodeOptions) {
        self.output.room = options.max_reply_bytes;
        self.splitter = Splitter::new(options.think_tags);
        (self.blocks_left, self.extras) = (options.max_blocks, options.extras);
    }

    /// The position of the latest open block of `kind` at `address`.
    #[inline]
    pub(super) fn find(&self, kind: BlockType, address: Address) -> Option<usize> {
        let parted = address.key == Address::UNKEYED && kind != BlockType::ToolCall;
        self.open.iter().rposition(|slot| {
            slot.kind == kind
                && slot.key == address.key
                && !slot.waiting
                && (!parted || slot.identity == address.part)
        })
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

    /// Where the wire has no keys, it has no ends either: the next block ends the one before.
    /// Calls are the exception, since their fragments interleave.
    pub(super) fn start(
        &mut self,
        kind: BlockType,
        address: Address,
        sink: &mut Sink<'_>,
    ) -> Result<usize> {
        while let Some(at) = self
            .open
            .iter()
            .position(|slot| slot.key == Address::UNKEYED && slot.kind != BlockType::ToolCall)
        {
            self.end(at, sink);
        }
        self.blocks_left = self.blocks_left.checked_sub(1).ok_or(fault::MANY_BLOCKS)?;
        let muted = kind == BlockType::Opaque && !self.extras;
        let index = if muted { MUTED } else { self.started };
        let slot =
            Slot { kind, key: address.key, identity: address.part, index, ..Slot::default() };
        self.open.push(slot).map_err(|_| fault::MANY_OPEN)?;
        self.any_call |= kind == BlockType::ToolCall;
        if !muted {
            self.started += 1;
            sink(Event::BlockStart { index, block_type: kind });
        }
        Ok(self.open.len() - 1)
    }

    pub(super) fn is_muted(&self, at: usize) -> bool {
        self.open.get(at).is_none_or(|slot| slot.index == MUTED)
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
        while let Some((at, slot)) = self.open.iter_mut().enumerate().find(|(_, slot)| {
            slot.key == key && !slot.waiting && kind.is_none_or(|kind| slot.kind == kind)
        }) {
            slot.waiting = slot.kind == BlockType::ToolCall && slot.len == 0;
            if !slot.waiting {
                self.end(at, sink);
            }
        }
        Ok(())
    }

    /// Ends every block, in order. After a normal end, a call with no arguments has `{}`.
    pub(super) fn close_all(&mut self, ended_well: bool, sink: &mut Sink<'_>) {
        while let Some((at, slot)) = self.open.iter_mut().enumerate().min_by_key(|(_, s)| s.index) {
            if ended_well && slot.kind == BlockType::ToolCall && slot.len == 0 {
                sink(slot.delta("{}"));
            }
            self.end(at, sink);
        }
    }

    pub(super) fn end(&mut self, at: usize, sink: &mut Sink<'_>) {
        self.open.raise(at);
        if let Some(slot) = self.open.last_mut().filter(|slot| slot.index != MUTED) {
            if !slot.unescaper.is_idle() {
                sink(slot.delta("\u{FFFD}"));
            }
            sink(Event::BlockEnd { index: slot.index });
        }
        self.open.pop();
    }
}
