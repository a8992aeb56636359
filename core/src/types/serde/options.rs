//! The options that are a word or an object.

use alloc::string::String;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::WordOr;
use crate::{Effort, ResponseFormat, ToolChoice};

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
