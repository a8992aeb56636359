//! The values of a request's options.

use crate::{Json, Text, ToolName};

/// A function that the model may ask to have run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub struct Tool<'a> {
    /// What the model calls it.
    pub name: ToolName<'a>,
    /// Tells the model when to use it.
    #[cfg_attr(feature = "serde", serde(default))]
    pub description: Text<'a>,
    /// The JSON Schema of its arguments.
    pub parameters: Json<'a>,
}

#[cfg(feature = "checks")]
impl<'a> Tool<'a> {
    /// Describes a tool, if its name is a valid [`ToolName`].
    pub fn new(
        name: impl Into<Text<'a>>,
        description: impl Into<Text<'a>>,
        parameters: impl Into<Json<'a>>,
    ) -> Result<Self, crate::NameError> {
        let name = ToolName::new(name)?;
        Ok(Self { name, description: description.into(), parameters: parameters.into() })
    }
}

/// Whether the model must call a tool.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum ToolChoice<'a> {
    /// The model decides.
    Auto,
    /// It may not call any.
    None,
    /// It must call one.
    Required,
    /// It must call this one.
    Named(Text<'a>),
}

/// How much the model should reason. A level that a route cannot express is refused, not rounded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Effort<'a> {
    /// Not at all.
    Off,
    /// As little as it can.
    Minimal,
    /// A little.
    Low,
    /// A moderate amount.
    Medium,
    /// A lot.
    High,
    /// As much as it can.
    Max,
    /// A vendor's own word, such as `xhigh`.
    Other(Text<'a>),
}

impl<'a> Effort<'a> {
    /// The level that `word` names.
    pub fn new(word: impl Into<Text<'a>>) -> Self {
        let word = word.into();
        [Self::Off, Self::Minimal, Self::Low, Self::Medium, Self::High, Self::Max]
            .into_iter()
            .find(|level| word == level.as_str())
            .unwrap_or(Self::Other(word))
    }

    /// The level's name.
    pub fn as_str(&self) -> &str {
        match self {
            Self::Off => "off",
            Self::Minimal => "minimal",
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::Max => "max",
            Self::Other(word) => word,
        }
    }
}

/// The form that the reply's text must take.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum ResponseFormat<'a> {
    /// Any JSON object.
    Json,
    /// JSON that fits a schema.
    Schema {
        /// A name for the schema.
        name: Text<'a>,
        /// The JSON Schema.
        schema: Json<'a>,
    },
}

/// How long the provider should cache the prompt's prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum PromptCache {
    /// Minutes.
    Short,
    /// An hour or more.
    Long,
}

/// Raw body fields for one route.
///
/// Each replaces the top-level field of its name, and `null` removes it. Only `tools` differs: it
/// adds the provider's own tools to the request's.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Extra<'a> {
    /// The route that gets them.
    pub route: Text<'a>,
    /// A JSON object.
    pub fields: Json<'a>,
}
