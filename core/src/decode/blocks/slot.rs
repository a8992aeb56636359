//! One open block, and how it is asked for.

use crate::decode::output::Sink;
use crate::json::Unescaper;
use crate::{BlockType, Event, ReplayValue};

/// Which block a value belongs to, as far as the wire says.
#[derive(Clone, Copy, Debug, Default)]
pub struct Address {
    /// A hash of the wire's index. It is a key, never a position or a size.
    pub(crate) key: u32,
    /// Tells neighbouring blocks of one kind apart, where there is no key.
    pub(crate) part: u32,
}

impl Address {
    pub(crate) const UNKEYED: u32 = 0;
    /// That of an array's element that is a block by itself.
    pub const OF_ELEMENT: Self = Self { key: 1, part: 0 };
}

/// An open block.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Slot {
    pub(crate) kind: BlockType,
    pub(super) key: u32,
    /// The address's part. For a call, a hash of the wire's id, or zero if it gave none.
    pub(super) identity: u32,
    pub(crate) index: u32,
    /// How many bytes of text it has been given, and the last of them.
    pub(crate) len: u32,
    pub(super) last_byte: u8,
    pub(super) name_hash: u32,
    pub(super) name_len: u8,
    /// One bit for each replay field that it has been given.
    pub(crate) replayed: u16,
    pub(crate) unescaper: Unescaper,
    /// A call that the wire closed with no arguments. Only the reply's end tells whether it was cut.
    pub(super) waiting: bool,
}

/// Asks for a block that is not waiting. `None` stands for any.
#[derive(Clone, Copy, Debug)]
pub(super) struct Query {
    pub(super) kind: BlockType,
    pub(super) key: Option<u32>,
    pub(super) identity: Option<u32>,
}

impl Slot {
    /// The index of an opaque block that is not reported. It stays open to swallow its arguments.
    pub(super) const MUTED: u32 = u32::MAX;

    pub(crate) fn is_muted(&self) -> bool {
        self.index == Self::MUTED
    }

    /// Where the wire has no keys, it has no ends either: the next block ends the one before.
    /// Calls are the exception, since their fragments interleave.
    pub(super) fn ends_at_next_start(&self) -> bool {
        self.key == Address::UNKEYED && self.kind != BlockType::ToolCall
    }

    pub(super) fn lacks_arguments(&self) -> bool {
        self.kind == BlockType::ToolCall && self.len == 0
    }

    #[inline]
    pub(super) fn answers(&self, query: &Query) -> bool {
        self.kind == query.kind
            && query.key.is_none_or(|key| key == self.key)
            && query.identity.is_none_or(|identity| identity == self.identity)
            && !self.waiting
    }

    /// Gives the block more of its text or arguments.
    #[inline]
    pub(crate) fn delta<'a>(&mut self, text: &'a str) -> Event<'a> {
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

    pub(super) fn end(&mut self, sink: &mut Sink<'_>) {
        if self.is_muted() {
            return;
        } else if !self.unescaper.is_idle() {
            sink(self.delta("\u{FFFD}"));
        }
        sink(Event::BlockEnd { index: self.index });
    }
}
