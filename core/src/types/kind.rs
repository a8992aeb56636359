//! Kinds of block, and sets of them as bits.

use crate::Block;

/// Every kind of block: its `type` in JSON, and its template in a spec.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(rename_all = "kebab-case"))]
#[allow(missing_docs)]
pub enum Kind {
    Text,
    Reasoning,
    ToolCall,
    Opaque,
    ToolResult,
    Image,
    Document,
}

impl Kind {
    pub(crate) const MEDIA: u8 = Self::Image.bit() | Self::Document.bit();

    #[inline]
    pub(crate) fn of(block: &Block<'_>) -> Self {
        match block {
            Block::Text { .. } => Self::Text,
            Block::Reasoning { .. } => Self::Reasoning,
            Block::ToolCall(_) => Self::ToolCall,
            Block::Opaque { .. } => Self::Opaque,
            Block::ToolResult(_) => Self::ToolResult,
            Block::Image(_) => Self::Image,
            Block::Document(_) => Self::Document,
        }
    }

    /// Its place in a set of kinds.
    #[inline]
    pub const fn bit(self) -> u8 {
        1 << self as u8
    }
}
