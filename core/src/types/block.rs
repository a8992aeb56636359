//! The pieces that messages and replies are made of.

use crate::{InlineMedia, Json, List, Text};

/// One piece of a message or a reply.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(tag = "type", rename_all = "kebab-case"))]
// A plain tag takes less flash to match on than one that is packed into a field.
#[cfg_attr(target_os = "none", repr(u8))]
#[non_exhaustive]
pub enum Block<'a> {
    /// Visible text.
    Text {
        /// The whole text.
        text: Text<'a>,
        /// Its sources, as the provider gave them.
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "List::has_none"))]
        citations: List<'a, Json<'a>>,
        /// What the provider wants back with it.
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
        replay: Option<Replay<'a>>,
    },
    /// The model's reasoning, or a summary of it.
    Reasoning {
        /// The whole text, which is empty if the provider only signed it.
        text: Text<'a>,
        /// What the provider wants back with it.
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
        replay: Option<Replay<'a>>,
    },
    /// The model asks for a tool to be run.
    ToolCall(ToolCall<'a>),
    /// A provider's own block, such as a search that it ran, kept to be sent back.
    Opaque {
        /// The block's fields.
        replay: Replay<'a>,
    },
    /// What a tool gave, in a user message.
    ToolResult(ToolResult<'a>),
    /// An image, in a user message or a tool result.
    Image(Media<'a>),
    /// A document such as a PDF, in a user message or a tool result.
    Document(Media<'a>),
}

impl<'a> Block<'a> {
    /// Plain text.
    pub fn text(text: impl Into<Text<'a>>) -> Self {
        Self::Text { text: text.into(), citations: List::default(), replay: None }
    }

    /// A whole tool call; `arguments` is JSON text.
    pub fn tool_call(
        id: impl Into<Text<'a>>,
        name: impl Into<Text<'a>>,
        arguments: impl Into<Text<'a>>,
    ) -> Self {
        let (id, name, arguments) = (id.into(), name.into(), arguments.into());
        Self::ToolCall(ToolCall { id, name, arguments, incomplete: false, replay: None })
    }

    /// The result of a call that succeeded.
    pub fn tool_result(id: impl Into<Text<'a>>, content: impl Into<List<'a, Self>>) -> Self {
        let (tool_call_id, content) = (id.into(), content.into());
        Self::ToolResult(ToolResult { tool_call_id, content, is_error: false })
    }

    /// What the provider wants back with this block.
    pub fn replay(&self) -> Option<&Replay<'a>> {
        match self {
            Self::Text { replay, .. } | Self::Reasoning { replay, .. } => replay.as_ref(),
            Self::ToolCall(call) => call.replay.as_ref(),
            Self::Opaque { replay } => Some(replay),
            Self::ToolResult(_) | Self::Image(_) | Self::Document(_) => None,
        }
    }
}

/// The kinds of block that a reply can hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum BlockType {
    /// See [`Block::Text`].
    #[default]
    Text,
    /// See [`Block::Reasoning`].
    Reasoning,
    /// See [`Block::ToolCall`].
    ToolCall,
    /// See [`Block::Opaque`].
    Opaque,
}

/// A request from the model to run a tool.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct ToolCall<'a> {
    /// Pairs the call with its result. It is made up if the wire has none.
    pub id: Text<'a>,
    /// The tool's name.
    pub name: Text<'a>,
    /// JSON text, as the model wrote it; `{}` if there are none.
    pub arguments: Text<'a>,
    /// The call was cut off, has no name, or its arguments are not JSON. Never run such a call.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "core::ops::Not::not"))]
    pub incomplete: bool,
    /// What the provider wants back with it.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub replay: Option<Replay<'a>>,
}

/// What a tool gave.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "camelCase"))]
pub struct ToolResult<'a> {
    /// The id of the call, in the assistant turn just before.
    pub tool_call_id: Text<'a>,
    /// Text, images and documents.
    pub content: List<'a, Block<'a>>,
    /// The tool failed, and `content` says why.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "core::ops::Not::not"))]
    pub is_error: bool,
}

/// Where the bytes of an image or a document are.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(untagged, rename_all_fields = "camelCase"))]
pub enum Media<'a> {
    /// In the request. `Media::data` checks and builds it.
    Data(InlineMedia<'a>),
    /// For the provider to fetch.
    Url {
        /// The address.
        url: Text<'a>,
        /// Such as `image/png`, for the providers that want to know beforehand.
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
        media_type: Option<Text<'a>>,
    },
}

/// Signatures, encrypted reasoning and the like. They go back to their origin and nowhere else.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub struct Replay<'a> {
    /// The `route/model` that was asked.
    pub origin: Text<'a>,
    /// A JSON object of values as the wire spelled them, under the names that the spec gave them.
    pub data: Json<'a>,
}

#[cfg(feature = "alloc")]
impl Block<'_> {
    /// Copies whatever is borrowed.
    pub fn into_owned(self) -> Block<'static> {
        let own = |replay: Replay<'_>| Replay {
            origin: replay.origin.into_owned(),
            data: replay.data.into_owned(),
        };
        let own_media = |media: Media<'_>| match media {
            Media::Data(inline) => Media::Data(inline.into_owned()),
            Media::Url { url, media_type } => {
                Media::Url { url: url.into_owned(), media_type: media_type.map(Text::into_owned) }
            }
        };
        match self {
            Self::Text { text, citations, replay } => Block::Text {
                text: text.into_owned(),
                citations: citations.map(Json::into_owned),
                replay: replay.map(own),
            },
            Self::Reasoning { text, replay } => {
                Block::Reasoning { text: text.into_owned(), replay: replay.map(own) }
            }
            Self::ToolCall(call) => Block::ToolCall(ToolCall {
                id: call.id.into_owned(),
                name: call.name.into_owned(),
                arguments: call.arguments.into_owned(),
                incomplete: call.incomplete,
                replay: call.replay.map(own),
            }),
            Self::Opaque { replay } => Block::Opaque { replay: own(replay) },
            Self::ToolResult(result) => Block::ToolResult(ToolResult {
                tool_call_id: result.tool_call_id.into_owned(),
                content: result.content.map(Block::into_owned),
                is_error: result.is_error,
            }),
            Self::Image(media) => Block::Image(own_media(media)),
            Self::Document(media) => Block::Document(own_media(media)),
        }
    }
}
