//! Kinds of block, and sets of them as bits.

use crate::Block;

/// The kinds of block that a spec has templates for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    pub(super) const MEDIA: u8 = Self::Image.bit() | Self::Document.bit();

    #[inline]
    pub(super) fn of(block: &Block<'_>) -> Self {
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
