//! The borrowed form of the chunk protocol.

use crate::{BlockType, FinishReason, Usage};

/// One step of a reply, borrowed from the read or the scratch. An `Assembler` makes chunks of them.
///
/// Block indexes count up from 0. Every block that starts ends, on failure too, and blocks may
/// interleave. `Usage` comes at most once, directly before `Finish`, which comes once and last.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Event<'a> {
    /// A block begins.
    BlockStart {
        /// The block's number.
        index: u32,
        /// Its kind.
        block_type: BlockType,
    },
    /// More visible text.
    TextDelta {
        /// The block's number.
        index: u32,
        /// The new text.
        text: &'a str,
    },
    /// More reasoning.
    ReasoningDelta {
        /// The block's number.
        index: u32,
        /// The new text.
        text: &'a str,
    },
    /// A call's id, directly after its start. If that one was made up, the real one may follow.
    ToolCallId {
        /// The block's number.
        index: u32,
        /// The whole id, which replaces any earlier one.
        id: &'a str,
    },
    /// A tool's name, or more of it.
    ToolCallName {
        /// The block's number.
        index: u32,
        /// What to add to the name.
        name: &'a str,
    },
    /// More of a call's arguments. Run the call only if they join to valid JSON.
    ToolCallDelta {
        /// The block's number.
        index: u32,
        /// The new part of the JSON text.
        arguments: &'a str,
    },
    /// A source for a text block.
    Citation {
        /// The block's number.
        index: u32,
        /// The provider's own record.
        json: &'a str,
    },
    /// Something that the provider wants back with a block.
    Replay {
        /// The block's number.
        index: u32,
        /// Its name, as it stands between the quotes of a JSON key.
        field: &'a str,
        /// Its value, or more of it.
        value: ReplayValue<'a>,
    },
    /// A block ends.
    BlockEnd {
        /// The block's number.
        index: u32,
    },
    /// The model, as the provider reports it. It comes at most once.
    Model(&'a str),
    /// The provider's id for the reply. It comes at most once.
    ResponseId(&'a str),
    /// What the call cost.
    Usage(Usage),
    /// The reply ends.
    Finish(FinishReason<'a>),
}

/// A value of replay data, or a piece of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum ReplayValue<'a> {
    /// A whole JSON value.
    Json(&'a str),
    /// More of a string, with its escapes as the wire spelled them.
    StringPiece(&'a str),
    /// More of the text of a JSON value.
    JsonPiece(&'a str),
}
