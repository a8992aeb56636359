//! A whole reply, gathered from its chunks.

use alloc::{string::String, vec::Vec};

use crate::{Block, Chunk, FinishReason, Message, Origin, Role, ToolCall, Usage};

/// A whole reply, or as much of one as arrived. It converts into the assistant's [`Message`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reply {
    /// The blocks that have ended. The finish puts them in the order in which they began.
    pub blocks: Vec<Block<'static>>,
    /// The token counts, if the provider gave any.
    pub usage: Option<Usage>,
    /// Why it ended, once it has.
    pub finish: Option<FinishReason<'static>>,
    /// Who answered.
    pub origin: Option<Origin>,
    /// The index of each of `blocks`.
    indexes: Vec<u32>,
}

impl Reply {
    /// Takes note of the next chunk. Deltas cost nothing, since each block ends whole.
    #[inline]
    pub fn push(&mut self, chunk: &Chunk) {
        match chunk {
            Chunk::BlockEnd { index, block } => {
                self.indexes.push(*index);
                self.blocks.push(block.clone());
            }
            Chunk::Usage { usage } => self.usage = Some(*usage),
            Chunk::Finish { reason, origin } => {
                (self.finish, self.origin) = (Some(reason.clone()), origin.clone());
                self.sort_blocks();
            }
            _ => {}
        }
    }

    fn sort_blocks(&mut self) {
        // A caller who has added or removed blocks has chosen their order.
        if self.indexes.len() == self.blocks.len() && !self.indexes.is_sorted() {
            let mut blocks = Vec::from_iter(self.indexes.drain(..).zip(self.blocks.drain(..)));
            blocks.sort_by_key(|(index, _)| *index);
            (self.indexes, self.blocks) = blocks.into_iter().unzip();
        }
    }

    /// All of the visible text.
    pub fn text(&self) -> String {
        let texts = self.blocks.iter().filter_map(|block| match block {
            Block::Text { text, .. } => Some(text.as_str()),
            _ => None,
        });
        texts.collect()
    }

    /// All of the reasoning.
    pub fn reasoning(&self) -> String {
        let texts = self.blocks.iter().filter_map(|block| match block {
            Block::Reasoning { text, .. } => Some(text.as_str()),
            _ => None,
        });
        texts.collect()
    }

    /// The tool calls, those marked `incomplete` among them.
    pub fn tool_calls(&self) -> impl Iterator<Item = &ToolCall<'static>> {
        self.blocks.iter().filter_map(|block| match block {
            Block::ToolCall(call) => Some(call),
            _ => None,
        })
    }
}

impl<'c> FromIterator<&'c Chunk> for Reply {
    fn from_iter<I: IntoIterator<Item = &'c Chunk>>(chunks: I) -> Self {
        let mut reply = Self::default();
        chunks.into_iter().for_each(|chunk| reply.push(chunk));
        reply
    }
}

impl From<Reply> for Message<'_> {
    fn from(reply: Reply) -> Self {
        Self::new(Role::Assistant, reply.blocks)
    }
}
