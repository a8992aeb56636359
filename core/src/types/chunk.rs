//! The owned form of the chunk protocol.

use crate::{Block, BlockType, FinishReason, Text, Usage};

/// One step of a streamed reply.
///
/// Block indexes count up from 0. Every block that starts ends, on failure too, and blocks may
/// interleave. `Usage` comes at most once, directly before `Finish`, which comes once and last.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(tag = "type", rename_all = "kebab-case"))]
#[cfg_attr(feature = "serde", serde(rename_all_fields = "camelCase"))]
#[non_exhaustive]
pub enum Chunk {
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
        text: Text<'static>,
    },
    /// More reasoning.
    ReasoningDelta {
        /// The block's number.
        index: u32,
        /// The new text.
        text: Text<'static>,
    },
    /// More of a tool call. Its id and name are final only at its end.
    ToolCallDelta {
        /// The block's number.
        index: u32,
        /// The call's id so far.
        id: Text<'static>,
        /// The tool's name so far, when it has just changed.
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
        name: Option<Text<'static>>,
        /// The new part of the arguments' JSON text.
        arguments_delta: Text<'static>,
    },
    /// A block ends.
    BlockEnd {
        /// The block's number.
        index: u32,
        /// The whole block.
        block: Block<'static>,
    },
    /// What the call cost.
    Usage {
        /// The token counts.
        usage: Usage,
    },
    /// The reply ends.
    Finish {
        /// Why.
        reason: FinishReason<'static>,
        /// Who answered.
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
        origin: Option<Origin>,
    },
}

/// Who answered.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "camelCase"))]
#[non_exhaustive]
pub struct Origin {
    /// The route's name.
    pub route: Text<'static>,
    /// The model as the provider reported it, or else as it was requested.
    pub model: Text<'static>,
    /// The provider's id for the reply.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub response_id: Option<Text<'static>>,
    /// The reply came from the response cache.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "core::ops::Not::not"))]
    pub cached: bool,
}

impl Origin {
    /// A live reply with no id.
    pub fn new(route: &str, model: &str) -> Self {
        let (route, model) = (Text::copy(route), Text::copy(model));
        Self { route, model, response_id: None, cached: false }
    }
}
