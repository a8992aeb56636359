//! One turn of a conversation.

use crate::{Block, List};

/// Who wrote a message. The system prompt is a field of the request, and tools answer as the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "lowercase"))]
pub enum Role {
    /// The application or its user.
    User,
    /// The model.
    Assistant,
}

/// One turn of a conversation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub struct Message<'a> {
    /// Who wrote it.
    pub role: Role,
    /// Its blocks, in order. In JSON, a string stands for one text block.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "super::serde::content"))]
    pub content: List<'a, Block<'a>>,
}

impl<'a> Message<'a> {
    /// A message of any blocks.
    pub fn new(role: Role, content: impl Into<List<'a, Block<'a>>>) -> Self {
        Self { role, content: content.into() }
    }
}

#[cfg(feature = "alloc")]
impl<'a> Message<'a> {
    /// A user's text.
    pub fn user(text: impl Into<crate::Text<'a>>) -> Self {
        Self::new(Role::User, [Block::text(text)])
    }

    /// A model's text.
    pub fn assistant(text: impl Into<crate::Text<'a>>) -> Self {
        Self::new(Role::Assistant, [Block::text(text)])
    }

    /// Copies whatever is borrowed.
    pub fn into_owned(self) -> Message<'static> {
        Message { role: self.role, content: self.content.map(Block::into_owned) }
    }
}
