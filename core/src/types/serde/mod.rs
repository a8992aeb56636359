//! The parts of the JSON form that serde cannot derive.

pub(super) mod extra;
mod options;
mod tagged;

use alloc::{boxed::Box, string::String, vec::Vec};
use core::{fmt, marker::PhantomData};

use serde::de::{self, Error as _, value};
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use crate::{Block, Json, List, Role, Text, json};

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
