//! The parts of the JSON form that serde cannot derive.
//!
//! Tagged enums are read through flat structs: serde's own way buffers each value first, which
//! loses the raw JSON of schemas and replay data.

use alloc::{boxed::Box, format, string::String, vec::Vec};
use core::{fmt, marker::PhantomData};

use serde::de::{self, Error as _, value};
use serde::ser::{Error as _, SerializeMap};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use crate::*;

impl Serialize for Text<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

impl<'de> Deserialize<'de> for Text<'_> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Text::from)
    }
}

impl<T: Serialize> Serialize for List<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<'_, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(List::from)
    }
}

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let raw: &RawValue = serde_json::from_str(self.as_str()).map_err(S::Error::custom)?;
        raw.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Json<'_> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = Box::<RawValue>::deserialize(deserializer)?;
        json::validate(raw.get()).map_err(D::Error::custom)?;
        Ok(Json::compact(raw.get()))
    }
}

impl<'de> Deserialize<'de> for Role {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match String::deserialize(deserializer)?.as_str() {
            "user" => Ok(Self::User),
            "assistant" => Ok(Self::Assistant),
            "system" | "developer" => {
                Err(D::Error::custom("put the system prompt in the request's `system` field"))
            }
            "tool" => Err(D::Error::custom("put `tool-result` blocks in a `user` message")),
            other => Err(D::Error::unknown_variant(other, &["user", "assistant"])),
        }
    }
}

/// A value that JSON gives either as a string or as a structure.
enum WordOr<T> {
    Word(String),
    Other(T),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for WordOr<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Visitor<T> {
            type Value = WordOr<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string, a list or an object")
            }

            fn visit_str<E: de::Error>(self, word: &str) -> Result<Self::Value, E> {
                Ok(WordOr::Word(word.into()))
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, seq: A) -> Result<Self::Value, A::Error> {
                T::deserialize(value::SeqAccessDeserializer::new(seq)).map(WordOr::Other)
            }

            fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
                T::deserialize(value::MapAccessDeserializer::new(map)).map(WordOr::Other)
            }
        }
        deserializer.deserialize_any(Visitor(PhantomData))
    }
}

impl<'a> From<WordOr<Vec<Block<'a>>>> for List<'a, Block<'a>> {
    fn from(content: WordOr<Vec<Block<'a>>>) -> Self {
        match content {
            WordOr::Word(text) => [Block::text(text)].into(),
            WordOr::Other(blocks) => blocks.into(),
        }
    }
}

pub(super) fn content<'de, 'a, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<List<'a, Block<'a>>, D::Error> {
    WordOr::<Vec<_>>::deserialize(deserializer).map(List::from)
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Named<T> {
    name: T,
}

impl Serialize for ToolChoice<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Auto => serializer.serialize_str("auto"),
            Self::None => serializer.serialize_str("none"),
            Self::Required => serializer.serialize_str("required"),
            Self::Named(name) => Named { name }.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for ToolChoice<'_> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match WordOr::deserialize(deserializer)? {
            WordOr::Other(Named { name }) => Ok(Self::Named(name)),
            WordOr::Word(word) => match word.as_str() {
                "auto" => Ok(Self::Auto),
                "none" => Ok(Self::None),
                "required" => Ok(Self::Required),
                other => Err(D::Error::unknown_variant(other, &["auto", "none", "required"])),
            },
        }
    }
}

impl Serialize for Effort<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Effort<'_> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Effort::new)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct NamedSchema<N, S> {
    name: N,
    schema: S,
}

impl Serialize for ResponseFormat<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Json => serializer.serialize_str("json"),
            Self::Schema { name, schema } => NamedSchema { name, schema }.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for ResponseFormat<'_> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match WordOr::deserialize(deserializer)? {
            WordOr::Other(NamedSchema { name, schema }) => Ok(Self::Schema { name, schema }),
            WordOr::Word(word) if word == "json" => Ok(Self::Json),
            WordOr::Word(other) => Err(D::Error::unknown_variant(&other, &["json"])),
        }
    }
}

/// `extra` is an object keyed by route. A route may come twice, and order matters.
pub(super) mod extra {
    use super::*;

    pub(crate) fn serialize<S: Serializer>(
        extras: &List<'_, Extra<'_>>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(extras.len()))?;
        extras.iter().try_for_each(|extra| map.serialize_entry(&extra.route, &extra.fields))?;
        map.end()
    }

    pub(crate) fn deserialize<'de, 'a, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<List<'a, Extra<'a>>, D::Error> {
        struct Visitor;
        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Vec<Extra<'static>>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("body fields by route")
            }

            fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let mut extras = Vec::new();
                while let Some((route, fields)) = map.next_entry::<Text<'_>, Json<'_>>()? {
                    if !fields.as_str().starts_with('{') {
                        let help = "`extra` maps each route to an object of body fields";
                        return Err(A::Error::custom(format!("{help}, and {route:?} has none")));
                    }
                    extras.push(Extra { route, fields });
                }
                Ok(extras)
            }
        }
        deserializer.deserialize_map(Visitor).map(List::from)
    }
}

fn required<T, E: de::Error>(value: Option<T>, name: &'static str) -> Result<T, E> {
    value.ok_or_else(|| E::missing_field(name))
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum BlockTag {
    Text,
    Reasoning,
    ToolCall,
    Opaque,
    ToolResult,
    Image,
    Document,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a block")]
struct BlockFields {
    r#type: BlockTag,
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
            BlockTag::Text => Block::Text {
                text: required(fields.text, "text")?,
                citations: fields.citations.unwrap_or_default(),
                replay,
            },
            BlockTag::Reasoning => {
                Block::Reasoning { text: required(fields.text, "text")?, replay }
            }
            BlockTag::ToolCall => Block::ToolCall(ToolCall {
                id: required(fields.id, "id")?,
                name: required(fields.name, "name")?,
                arguments: required(fields.arguments, "arguments")?,
                incomplete: fields.incomplete.unwrap_or(false),
                replay,
            }),
            BlockTag::Opaque => Block::Opaque { replay: required(replay, "replay")? },
            BlockTag::ToolResult => Block::ToolResult(ToolResult {
                tool_call_id: required(fields.tool_call_id, "toolCallId")?,
                content: required(fields.content, "content")?.into(),
                is_error: fields.is_error.unwrap_or(false),
            }),
            BlockTag::Image => Block::Image(media()?),
            BlockTag::Document => Block::Document(media()?),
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
