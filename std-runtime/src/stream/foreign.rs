//! Gives a user's stream the endings that the protocol promises.

use std::collections::BTreeMap;
use std::task::{Context, Poll, ready};

use futures_util::stream::BoxStream;

use super::{Batch, Source};
use crate::{Block, BlockType, Chunk, Error, ErrorCode, Text, ToolCall};

pub(super) struct Foreign {
    /// `None` once aborted.
    chunks: Option<BoxStream<'static, Result<Chunk, Error>>>,
    open: BTreeMap<u32, OpenBlock>,
    /// Held until the ending is known, since blocks that are closed here must come before it.
    usage: Option<Chunk>,
}

#[derive(Default)]
struct OpenBlock {
    kind: BlockType,
    text: String,
    id: Text<'static>,
    name: Text<'static>,
}

pub(crate) fn unfinished() -> Error {
    Error::new(ErrorCode::StreamClosed, "the provider's stream ended before its finish chunk")
}

impl Foreign {
    pub(super) fn new(chunks: BoxStream<'static, Result<Chunk, Error>>) -> Self {
        Self { chunks: Some(chunks), open: BTreeMap::new(), usage: None }
    }

    fn track(&mut self, chunk: &Chunk) {
        match chunk {
            Chunk::BlockStart { index, block_type } => {
                self.open.insert(*index, OpenBlock { kind: *block_type, ..OpenBlock::default() });
            }
            Chunk::TextDelta { index, text } | Chunk::ReasoningDelta { index, text } => {
                self.open.entry(*index).and_modify(|block| block.text.push_str(text));
            }
            Chunk::ToolCallDelta { index, id, name, arguments_delta } => {
                self.open.entry(*index).and_modify(|block| {
                    block.text.push_str(arguments_delta);
                    block.id = id.clone();
                    block.name = name.as_ref().unwrap_or(&block.name).clone();
                });
            }
            Chunk::BlockEnd { index, .. } => drop(self.open.remove(index)),
            _ => {}
        }
    }
}

impl OpenBlock {
    fn cut(self) -> Block<'static> {
        let Self { kind, text, id, name } = self;
        match kind {
            BlockType::Reasoning => Block::Reasoning { text: text.into(), replay: None },
            BlockType::ToolCall => {
                let arguments = if text.is_empty() { "{}".into() } else { text.into() };
                Block::ToolCall(ToolCall { id, name, arguments, incomplete: true, replay: None })
            }
            BlockType::Opaque => {
                // An empty origin matches no route, so the block is never sent back.
                let data = crate::Json::new("{}").expect("an empty object is JSON");
                Block::Opaque { replay: crate::Replay { origin: Text::default(), data } }
            }
            _ => Block::text(text),
        }
    }
}

impl Source for Foreign {
    fn poll_fill(&mut self, cx: &mut Context<'_>, batch: &mut Batch) -> Poll<Result<(), Error>> {
        let ending = loop {
            let Some(chunks) = &mut self.chunks else { break Err(Error::aborted()) };
            match ready!(chunks.as_mut().poll_next(cx)).unwrap_or_else(|| Err(unfinished())) {
                Ok(Chunk::Finish { reason, origin }) => match reason.failure() {
                    Some(failure) => break Err(Error::from(failure.clone()).with_origin(origin)),
                    None => break Ok(Chunk::Finish { reason, origin }),
                },
                Ok(usage @ Chunk::Usage { .. }) => self.usage = Some(usage),
                Ok(chunk) => {
                    self.track(&chunk);
                    batch.push_back(chunk);
                    return Poll::Ready(Ok(()));
                }
                Err(error) => break Err(error),
            }
        };
        let open = std::mem::take(&mut self.open).into_iter();
        batch.extend(open.map(|(index, block)| Chunk::BlockEnd { index, block: block.cut() }));
        batch.extend(self.usage.take());
        Poll::Ready(ending.map(|finish| batch.push_back(finish)))
    }

    fn abort(&mut self) {
        self.chunks = None;
    }
}
