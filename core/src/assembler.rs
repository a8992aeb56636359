//! Makes owned chunks, with whole blocks, out of a decoder's events.

use alloc::collections::BTreeMap;
use alloc::{format, string::String, vec::Vec};

use crate::json::{MAX_DEPTH, Scanner, validate};
use crate::types::TextPool;
use crate::{Block, BlockType, Chunk, Event, Json, Origin, Replay, ReplayValue, Text, ToolCall};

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
    id: Text<'static>,
    name: String,
    citations: Vec<Json<'static>>,
    /// Each field with its place in the order of arrival.
    replay: BTreeMap<String, (usize, Field)>,
}

/// A field of the replay data. Arrays join. Pieces replace a whole value that came before, if they join to one.
#[derive(Debug, Default)]
struct Field {
    whole: String,
    pieces: String,
    is_string: bool,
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
                let (arguments_delta, id) =
                    (self.append(index, arguments), self.block(index)?.id.clone());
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
            Event::Replay { index, field, value } => self.block(index)?.note(field, value),
            Event::Model(model) => (self.origin.model, self.tag) = (Text::copy(model), None),
            Event::ResponseId(id) => self.origin.response_id = Some(Text::copy(id)),
            Event::TextDelta { .. } | Event::ReasoningDelta { .. } => {}
        }
        None
    }
}

impl OpenBlock {
    fn note(&mut self, name: &str, value: ReplayValue<'_>) {
        let next = self.replay.len();
        let field = match self.replay.get_mut(name) {
            Some((_, field)) => field,
            None => &mut self.replay.entry(name.into()).or_insert((next, Field::default())).1,
        };
        match value {
            ReplayValue::Json(json) => match (field.whole.as_bytes(), json.strip_prefix('[')) {
                ([b'[', ..], Some(more)) if has_elements(&field.whole) && has_elements(json) => {
                    field.whole.pop();
                    field.whole.extend([",", more]);
                }
                _ => field.whole = json.into(),
            },
            ReplayValue::StringPiece(piece) | ReplayValue::JsonPiece(piece) => {
                field.is_string = matches!(value, ReplayValue::StringPiece(_));
                field.pieces.push_str(piece);
            }
        }
    }

    fn replay_data(&self) -> Json<'static> {
        let mut fields = Vec::from_iter(&self.replay);
        fields.sort_unstable_by_key(|(_, (place, _))| *place);
        let mut object = String::from("{");
        for (name, (_, Field { whole, pieces, is_string })) in fields {
            let (quote, value) = match is_string {
                true => ("\"", pieces),
                false if validate(pieces).is_ok() => ("", pieces),
                false if whole.is_empty() => continue,
                false => ("", whole),
            };
            let comma = if object.len() > 1 { "," } else { "" };
            object.extend([comma, "\"", name, "\":", quote, value, quote]);
        }
        Json::compact(&(object + "}"))
    }

    fn finish(self, origin: impl FnOnce() -> Text<'static>) -> Block<'static> {
        let replay = || Replay { origin: origin(), data: self.replay_data() };
        if self.kind == BlockType::Opaque {
            return Block::Opaque { replay: replay() };
        }
        let replay = (!self.replay.is_empty()).then(replay);
        match self.kind {
            BlockType::Reasoning => Block::Reasoning { text: self.text.into(), replay },
            BlockType::ToolCall => {
                let (arguments, valid) = whole_arguments(self.text);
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

fn has_elements(array: &str) -> bool {
    array.get(1..).is_some_and(|inside| !inside.trim_ascii_start().starts_with(']'))
}

/// A call's arguments, and whether they are valid.
fn whole_arguments(joined: String) -> (Text<'static>, bool) {
    match joined.trim_ascii() {
        "" => ("{}".into(), false),
        "null" => ("{}".into(), true),
        text if validate(text).is_ok() => (joined.into(), true),
        text => match last_snapshot(text) {
            Some(snapshot) => (Text::copy(snapshot), true),
            None => (joined.into(), false),
        },
    }
}

/// Some servers resend all the arguments so far, so the joined text is a run of ever longer starts
/// of the last value. The end of arguments that were merely cut, however whole it looks, is not that.
fn last_snapshot(joined: &str) -> Option<&str> {
    let start = last_object_start(joined.as_bytes())?;
    let (mut earlier, snapshot) = joined.split_at_checked(start)?;
    Scanner::new(MAX_DEPTH)
        .scan(snapshot.as_bytes(), &mut ())
        .ok()?
        .filter(|&end| end == snapshot.len())?;
    earlier = earlier.strip_prefix("{}").unwrap_or(earlier);
    let mut earlier = earlier.as_bytes();
    while !earlier.is_empty() {
        let mut same = crate::unchecked::runs::common_prefix(earlier, snapshot.as_bytes());
        // The match may have run on into the next snapshot, if this one ended before an object.
        if same < earlier.len() && earlier.get(same) != Some(&b'{') {
            same = earlier.get(..same)?.iter().rposition(|&byte| byte == b'{')?;
        }
        earlier = earlier.get(same..).filter(|_| same > 0)?;
    }
    Some(snapshot)
}

/// Where the object starts that `text` ends with, found by reading backwards.
fn last_object_start(text: &[u8]) -> Option<usize> {
    let (mut depth, mut in_string) = (0_usize, false);
    for (at, &byte) in text.iter().enumerate().rev() {
        match byte {
            b'"' => {
                let backslashes = text.get(..at)?.iter().rev().take_while(|&&b| b == b'\\').count();
                in_string ^= backslashes % 2 == 0;
            }
            _ if in_string => {}
            b'}' => depth += 1,
            b'{' if depth == 1 => return Some(at),
            b'{' => depth = depth.checked_sub(1)?,
            _ => {}
        }
    }
    None
}
