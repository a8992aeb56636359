//! Makes owned chunks, with whole blocks, out of a decoder's events.

mod arguments;
mod replay;

use alloc::collections::BTreeMap;
use alloc::{format, string::String, vec::Vec};

use self::arguments::whole_arguments;
use self::replay::ReplayData;
use crate::types::TextPool;
use crate::{Block, BlockType, Chunk, Event, Json, Origin, Replay, Text, ToolCall};

/// Turns the [`Event`]s of one reply into [`Chunk`]s. A delta costs no allocation, amortised.
#[derive(Debug)]
pub struct Assembler {
    /// The block that started last, if it is open. Most replies never have another open.
    latest: Option<OpenBlock>,
    earlier: BTreeMap<u32, OpenBlock>,
    pool: TextPool,
    origin: Origin,
    /// The model as it was requested, which is what replay data goes back to.
    requested: Text<'static>,
    /// The origin of replay data, which all the blocks share.
    tag: Option<Text<'static>>,
}

#[derive(Debug, Default)]
struct OpenBlock {
    index: u32,
    kind: BlockType,
    /// The text, the reasoning or the arguments.
    text: String,
    /// Where the last delta of the arguments starts.
    last_delta: usize,
    id: Text<'static>,
    name: String,
    citations: Vec<Json<'static>>,
    replay: ReplayData,
}

impl Assembler {
    /// For a reply from `model` on `route`. With no model, the one that the reply names stands in.
    pub fn new(route: &str, model: &str) -> Self {
        let origin = Origin::new(route, model);
        Self {
            latest: None,
            earlier: BTreeMap::new(),
            pool: TextPool::default(),
            requested: origin.model.clone(),
            tag: None,
            origin,
        }
    }

    /// Takes the next event, and gives `sink` its chunk if it has one.
    #[inline]
    pub fn push(&mut self, event: Event<'_>, mut sink: impl FnMut(Chunk)) {
        match event {
            Event::TextDelta { index, text } => {
                sink(Chunk::TextDelta { index, text: self.append(index, text) });
            }
            Event::ReasoningDelta { index, text } => {
                sink(Chunk::ReasoningDelta { index, text: self.append(index, text) });
            }
            event => self.convert(event).into_iter().for_each(sink),
        }
    }

    #[inline]
    fn block(&mut self, index: u32) -> Option<&mut OpenBlock> {
        match &mut self.latest {
            Some(block) if block.index == index => Some(block),
            _ => self.earlier.get_mut(&index),
        }
    }

    #[inline]
    fn append(&mut self, index: u32, text: &str) -> Text<'static> {
        if let Some(block) = self.block(index) {
            block.text.push_str(text);
        }
        self.pool.copy(text)
    }

    fn tag(&mut self) -> Text<'static> {
        let model = if self.requested.is_empty() { &self.origin.model } else { &self.requested };
        let new = || Text::shared(format!("{}/{model}", self.origin.route));
        self.tag.get_or_insert_with(new).clone()
    }

    fn convert(&mut self, event: Event<'_>) -> Option<Chunk> {
        match event {
            Event::BlockStart { index, block_type } => {
                let block = OpenBlock { index, kind: block_type, ..OpenBlock::default() };
                self.earlier.extend(self.latest.replace(block).map(|block| (block.index, block)));
                return Some(Chunk::BlockStart { index, block_type });
            }
            Event::ToolCallName { index, name } => {
                let block = self.block(index)?;
                block.name.push_str(name);
                // A name is short. One that grows without end is not repeated with each piece.
                let name = Some(Text::copy(Some(&block.name).filter(|name| name.len() <= 1024)?));
                let (id, arguments_delta) = (block.id.clone(), Text::default());
                return Some(Chunk::ToolCallDelta { index, id, name, arguments_delta });
            }
            Event::ToolCallDelta { index, arguments } => {
                let block = self.block(index)?;
                block.last_delta = block.text.len();
                let (id, arguments_delta) = (block.id.clone(), self.append(index, arguments));
                return Some(Chunk::ToolCallDelta { index, id, name: None, arguments_delta });
            }
            Event::BlockEnd { index } => {
                let latest = self.latest.take_if(|block| block.index == index);
                let block = latest.or_else(|| self.earlier.remove(&index))?;
                return Some(Chunk::BlockEnd { index, block: block.finish(|| self.tag()) });
            }
            Event::Usage(usage) => return Some(Chunk::Usage { usage }),
            Event::Finish(reason) => {
                let (reason, origin) = (reason.into_owned(), Some(self.origin.clone()));
                return Some(Chunk::Finish { reason, origin });
            }
            Event::ToolCallId { index, id } => self.block(index)?.id = Text::copy(id),
            Event::Citation { index, json } => {
                self.block(index)?.citations.push(Json::compact(json));
            }
            Event::Replay { index, field, value } => self.block(index)?.replay.add(field, value),
            Event::Model(model) => (self.origin.model, self.tag) = (Text::copy(model), None),
            Event::ResponseId(id) => self.origin.response_id = Some(Text::copy(id)),
            Event::TextDelta { .. } | Event::ReasoningDelta { .. } => {}
        }
        None
    }
}

impl OpenBlock {
    fn finish(self, origin: impl FnOnce() -> Text<'static>) -> Block<'static> {
        let replay = || Replay { origin: origin(), data: self.replay.to_json() };
        if self.kind == BlockType::Opaque {
            return Block::Opaque { replay: replay() };
        }
        let replay = (!self.replay.is_empty()).then(replay);
        match self.kind {
            BlockType::Reasoning => Block::Reasoning { text: self.text.into(), replay },
            BlockType::ToolCall => {
                let (arguments, valid) = whole_arguments(self.text, self.last_delta);
                let incomplete = !valid || self.name.is_empty();
                Block::ToolCall(ToolCall {
                    id: self.id,
                    name: self.name.into(),
                    arguments,
                    incomplete,
                    replay,
                })
            }
            _ => Block::Text { text: self.text.into(), citations: self.citations.into(), replay },
        }
    }
}
