//! The tables that the derive makes of a spec's response half.

use super::Hook;
use crate::{BlockType, ErrorCode, WireValue};

/// How a provider's replies are read. `#[derive(Adapter)]` makes one, and a decoder runs it.
#[derive(Debug)]
pub struct Dialect {
    #[doc(hidden)]
    pub framing: Framing,
    /// The payload that ends a stream, though it is not JSON.
    #[doc(hidden)]
    pub terminator: &'static str,
    #[doc(hidden)]
    pub nodes: &'static [Node],
    #[doc(hidden)]
    pub rules: &'static Rules,
    /// The names of events that rules ask for, as literals of the root.
    #[doc(hidden)]
    pub event_names: &'static [Key],
    /// What finish reasons and error codes mean.
    #[doc(hidden)]
    pub words: &'static [(&'static str, Outcome)],
}

/// How a dialect's streams are cut into events.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Framing {
    /// Server-sent events.
    Sse,
    /// One JSON value a line.
    Ndjson,
    /// AWS's binary frames.
    #[cfg(feature = "event-stream")]
    EventStream,
}

/// What a finish reason or an error code means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// A normal end, with or without calls.
    Stop,
    /// The token limit.
    MaxTokens,
    /// A word that the spec does not list.
    Other,
    /// A failure.
    Failed(ErrorCode),
}

/// Stands for no node.
pub const NONE: u8 = u8::MAX;

/// The bit that is set in every scope.
pub const ALWAYS: u8 = 63;

/// A place in an event that some rule looks at. Nodes are numbered in pre-order from the root, 0.
///
/// A scope is the root or an array's element, with everything in it but other elements.
#[derive(Debug)]
pub struct Node {
    /// The keys to follow in an object, and the literals to compare a scalar with.
    pub keys: &'static [Key],
    /// For each length modulo 16, the position of the first of them that has it, or `NONE`.
    pub by_length: &'static [u8; 16],
    /// The node of the elements, if an array stands here.
    pub element: u8,
    /// The node above.
    pub parent: u8,
    /// The last node below, or this one.
    pub last: u8,
    /// The node that heads the nearest scope above.
    pub scope: u8,
    /// Its bit among the values present in that scope. A scope's own head is bit 0.
    pub bit: u8,
    /// What to note of a value here, without and with the extras.
    pub wants: [u8; 2],
}

impl Node {
    /// The keys and literals that may have `len` bytes.
    #[inline(always)]
    pub(super) fn candidates(&self, len: usize) -> impl Iterator<Item = &'static Key> {
        let (keys, mut at) = (self.keys, self.by_length[len % 16]);
        core::iter::from_fn(move || keys.get(usize::from(at)).inspect(|key| at = key.next))
    }

    /// The bytes of a string, a number or `true`.
    pub const SCALAR: u8 = 1;
    /// The bytes of an object or an array.
    pub const RAW: u8 = 2;
    /// That there is a value.
    pub const PRESENCE: u8 = 4;
    /// That there is an object, even an empty one.
    pub const EMPTY: u8 = 8;
    /// Where each element starts, if anything in it is noted.
    pub const ELEMENT: u8 = 16;
    /// Which literals it matches.
    pub const LITERAL: u8 = 32;

    pub(super) const OF_CONTAINERS: u8 = Self::RAW | Self::PRESENCE | Self::EMPTY | Self::ELEMENT;
}

/// A key of an object, or a literal.
#[derive(Debug)]
pub struct Key {
    /// Its text.
    pub name: &'static str,
    /// The node of a key's value, or the bit that a matching literal sets.
    pub to: u8,
    /// The position of the next key of a like length, or `NONE`.
    pub next: u8,
    /// Which it is.
    pub kind: KeyKind,
}

/// When a [`Key`] counts.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum KeyKind {
    /// A key of any event.
    Always,
    /// A key of a body that is not a stream.
    Whole,
    /// No key, but a value.
    Literal,
}

/// The rules for a whole event, or of a shape at one place.
#[derive(Debug)]
pub struct Rules {
    /// None applies unless one of these bits is present.
    pub any: u64,
    /// In the order of the spec.
    pub list: &'static [Rule],
}

/// One `#[on]`, at one place.
#[derive(Debug)]
pub struct Rule {
    /// The bits of its conditions, or if it has none, of its captures.
    pub mask: u64,
    /// They are conditions.
    pub needs_all: bool,
    /// Applies only if no rule has since the last one without this flag.
    pub otherwise: bool,
    /// What it does, in order.
    pub steps: &'static [Step],
}

/// One effect of a rule.
#[derive(Debug)]
pub struct Step {
    /// The value that it needs, if any. It is skipped if that is absent.
    pub node: u8,
    /// That value's bit, which saves looking for it.
    pub bit: u8,
    /// What it does.
    pub action: Action,
}

/// The spec reference describes each of these under its name there.
#[derive(Debug)]
#[allow(missing_docs)]
pub enum Action {
    /// Drops the rule if the event has given text of this kind already.
    Fallback(BlockType),
    Block,
    Part,
    /// Sets apart the blocks of a rule that marks them.
    Tag(u8),
    Close(Option<BlockType>),
    Append(BlockType),
    Snapshot(BlockType),
    Call {
        id: u8,
        name: u8,
        arguments: u8,
        snapshot: bool,
    },
    Extra(&'static Extra),
    Shape(&'static Rules),
    Each(&'static Rules),
    EachAsBlock(&'static Rules),
    With(fn(WireValue<'_>, &mut Hook<'_, '_>)),
    Count(Count),
    Model,
    ResponseId,
    FinishReason,
    ErrorMessage,
    ErrorCode,
    Fail,
    End,
}

/// An action that a small host can switch off. A field that a block gets only once has a bit.
#[derive(Debug)]
#[allow(missing_docs)]
pub enum Extra {
    Opaque,
    Citation,
    Keep(BlockType, &'static str),
    Replay(BlockType, u8, &'static str),
    Mark(BlockType, u8, &'static str),
    /// All of an object's fields but these.
    Rest(BlockType, &'static [&'static str]),
}

/// A token count, as a wire may give it.
#[derive(Clone, Copy, Debug)]
pub enum Count {
    /// The prompt without its cached part.
    Input,
    /// The whole prompt.
    Prompt,
    /// Read from the cache.
    CacheRead,
    /// Written to the cache.
    CacheWrite,
    /// The output with its reasoning.
    Output,
    /// The output without its reasoning.
    Answer,
    /// The reasoning.
    Reasoning,
    /// The prompt and the output.
    Total,
}
