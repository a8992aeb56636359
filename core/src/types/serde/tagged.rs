//! Reads blocks and chunks through flat structs.
//!
//! For a tagged enum serde buffers each value first, which loses the raw JSON of replay data.

use alloc::vec::Vec;

use serde::de::{self, Error as _};
use serde::{Deserialize, Deserializer};

use super::WordOr;
use crate::types::kind::Kind;
use crate::{
    Block, BlockType, Chunk, FinishReason, Json, List, Media, Origin, Replay, Text, ToolCall,
    ToolResult, Usage,
};

fn required<T, E: de::Error>(value: Option<T>, name: &'static str) -> Result<T, E> {
    value.ok_or_else(|| E::missing_field(name))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a block")]
struct BlockFields {
    r#type: Kind,
    text: Option<Text<'static>>,
    citations: Option<List<'static, Json<'static>>>,
    replay: Option<Replay<'static>>,
    id: Option<Text<'static>>,
    name: Option<Text<'static>>,
    arguments: Option<Text<'static>>,
    incomplete: Option<bool>,
    tool_call_id: Option<Text<'static>>,
    content: Option<WordOr<Vec<Block<'static>>>>,
    is_error: Option<bool>,
    media_type: Option<Text<'static>>,
    data: Option<Text<'static>>,
    url: Option<Text<'static>>,
}

impl<'de> Deserialize<'de> for Block<'_> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let fields = BlockFields::deserialize(deserializer)?;
        let replay = fields.replay;
        let media = || match (fields.data, fields.url, fields.media_type) {
            (Some(data), None, media_type) => {
                Media::data(required(media_type, "mediaType")?, data).map_err(D::Error::custom)
            }
            (None, Some(url), media_type) => Ok(Media::Url { url, media_type }),
            _ => Err(D::Error::custom("an image or a document needs either `data` or `url`")),
        };
        Ok(match fields.r#type {
            Kind::Text => Block::Text {
                text: required(fields.text, "text")?,
                citations: fields.citations.unwrap_or_default(),
                replay,
            },
            Kind::Reasoning => Block::Reasoning { text: required(fields.text, "text")?, replay },
            Kind::ToolCall => Block::ToolCall(ToolCall {
                id: required(fields.id, "id")?,
                name: required(fields.name, "name")?,
                arguments: required(fields.arguments, "arguments")?,
                incomplete: fields.incomplete.unwrap_or(false),
                replay,
            }),
            Kind::Opaque => Block::Opaque { replay: required(replay, "replay")? },
            Kind::ToolResult => Block::ToolResult(ToolResult {
                tool_call_id: required(fields.tool_call_id, "toolCallId")?,
                content: required(fields.content, "content")?.into(),
                is_error: fields.is_error.unwrap_or(false),
            }),
            Kind::Image => Block::Image(media()?),
            Kind::Document => Block::Document(media()?),
        })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum ChunkTag {
    BlockStart,
    TextDelta,
    ReasoningDelta,
    ToolCallDelta,
    BlockEnd,
    Usage,
    Finish,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a chunk")]
struct ChunkFields {
    r#type: ChunkTag,
    index: Option<u32>,
    block_type: Option<BlockType>,
    text: Option<Text<'static>>,
    id: Option<Text<'static>>,
    name: Option<Text<'static>>,
    arguments_delta: Option<Text<'static>>,
    block: Option<Block<'static>>,
    usage: Option<Usage>,
    reason: Option<FinishReason<'static>>,
    origin: Option<Origin>,
}

impl<'de> Deserialize<'de> for Chunk {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let fields = ChunkFields::deserialize(deserializer)?;
        let (index, text) = (required(fields.index, "index"), required(fields.text, "text"));
        Ok(match fields.r#type {
            ChunkTag::BlockStart => Self::BlockStart {
                index: index?,
                block_type: required(fields.block_type, "blockType")?,
            },
            ChunkTag::TextDelta => Self::TextDelta { index: index?, text: text? },
            ChunkTag::ReasoningDelta => Self::ReasoningDelta { index: index?, text: text? },
            ChunkTag::ToolCallDelta => Self::ToolCallDelta {
                index: index?,
                id: required(fields.id, "id")?,
                name: fields.name,
                arguments_delta: required(fields.arguments_delta, "argumentsDelta")?,
            },
            ChunkTag::BlockEnd => {
                Self::BlockEnd { index: index?, block: required(fields.block, "block")? }
            }
            ChunkTag::Usage => Self::Usage { usage: required(fields.usage, "usage")? },
            ChunkTag::Finish => {
                Self::Finish { reason: required(fields.reason, "reason")?, origin: fields.origin }
            }
        })
    }
}
