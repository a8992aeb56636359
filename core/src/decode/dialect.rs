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
    pub rules: &'static [Rule],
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

/// A place in an event that some rule looks at. Nodes are numbered in pre-order from the root, 0.
///
/// A scope is the root or an array's element, with everything in it but other elements.
#[derive(Debug)]
pub struct Node {
    /// The keys to follow, if an object stands here.
    pub keys: &'static [Key],
    /// Bit `n % 32` is set if one of the keys has `n` bytes.
    pub key_lengths: u32,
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
}

/// A key of an object.
#[derive(Debug)]
pub struct Key {
    /// Its text.
    pub name: &'static str,
    /// The node of its value.
    pub node: u8,
    /// It counts only in a body that is not a stream.
    pub whole: bool,
}

/// One `#[on]`, at one place.
#[derive(Debug)]
pub struct Rule {
    /// Values that must all be present.
    pub all: u64,
    /// Values of which one must be present. Bit 63 always is.
    pub any: u64,
    /// Applies only if no rule has since the last one without this flag.
    pub otherwise: bool,
    /// The name that the event must have, unless this is empty.
    pub event: &'static str,
    /// Nodes, each with the texts that its value may have.
    pub literals: &'static [(u8, &'static [&'static str])],
    /// What it does, in order. A step with a node is skipped if that value is absent.
    pub steps: &'static [(u8, Action)],
}

/// A name in the replay data, and its bit among those that a block has been given.
#[derive(Clone, Copy, Debug)]
pub struct ReplayField(pub BlockType, pub u8, pub &'static &'static str);

/// One effect of a rule. The spec reference describes each under its name there.
#[derive(Clone, Copy, Debug)]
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
    Opaque,
    Citation,
    Keep(ReplayField),
    Replay(ReplayField),
    Mark(ReplayField),
    /// All of an object's fields but these.
    Rest(BlockType, &'static &'static [&'static str]),
    Shape(&'static &'static [Rule]),
    Each {
        own_block: bool,
        rules: &'static &'static [Rule],
    },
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
