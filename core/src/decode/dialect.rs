//! What the derive makes of a spec's response half.

use super::fault::Result;
use super::mapping::{Facts, Mapping};
use crate::ErrorCode;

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
    /// The node of the value at an object's key, or `NONE`. Some count only in a whole body.
    #[doc(hidden)]
    pub child: fn(node: u8, key: &[u8], whole: bool) -> u8,
    /// The facts that a value makes true. At the node `NONE`, it is the event's name.
    #[doc(hidden)]
    pub literals: fn(node: u8, text: &[u8]) -> u64,
    /// Some rule asks for an event's name.
    #[doc(hidden)]
    pub reads_names: bool,
    /// The spec's rules.
    #[doc(hidden)]
    pub map: fn(&mut Mapping<'_, '_>, Facts) -> Result,
    /// What finish reasons and error codes mean.
    #[doc(hidden)]
    pub words: &'static [(&'static str, Outcome)],
}

/// No key or literal is longer.
pub(super) const MAX_NAME: usize = 46;

/// Whether `text`, which has the length of `name`, is that name.
#[cfg_attr(feature = "alloc", inline(always))]
pub fn spells(text: &[u8], name: &[u8]) -> bool {
    text == name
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

/// The bit of a value that no rule asks about.
pub const UNASKED: u8 = 63;

/// A place in an event that some rule looks at. Nodes are numbered in pre-order from the root, 0.
///
/// A scope is the root or an array's element, with everything in it but other elements.
#[derive(Debug)]
#[repr(align(8))]
pub struct Node {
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
    /// Which literals it matches.
    pub const LITERAL: u8 = 32;

    pub(super) const OF_CONTAINERS: u8 = Self::RAW | Self::PRESENCE | Self::EMPTY | Self::ELEMENT;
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
