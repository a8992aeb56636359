//! One block as a template sees it, and the walks over a turn's blocks and results.

use super::Writer;
use crate::json::{Members, validate};
use crate::{Block, Json, List, Media, Message, Role, Text, ToolCall, ToolResult};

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

    pub(super) fn is_from_model(self) -> bool {
        matches!(self, Self::Reasoning | Self::ToolCall | Self::Opaque)
    }

    /// Its place in a set of kinds.
    #[inline]
    pub const fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// A block of a turn, or a call together with its result.
#[derive(Clone, Copy, Debug)]
pub struct Part<'a> {
    /// Which template writes it.
    pub kind: Kind,
    /// For a result, this is its call.
    pub(super) block: &'a Block<'a>,
    result: Option<&'a ToolResult<'a>>,
    /// How many calls come before it in its turn.
    pub(super) ordinal: u32,
    /// A model wrote it directly after a block of the same kind, as around a citation.
    continues: bool,
}

const fn placeholder(text: &'static str) -> [Block<'static>; 1] {
    [Block::Text { text: Text::new(text), citations: List::new(&[]), replay: None }]
}

static NO_OUTPUT: [Block<'_>; 1] = placeholder("(no output)");
static NOT_RUN: [Block<'_>; 1] = placeholder("The call was interrupted and has no result.");

impl<'a> Part<'a> {
    /// The text of a text or reasoning block.
    #[cfg_attr(not(target_os = "none"), inline)]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn text(&self) -> &'a str {
        match self.block {
            Block::Text { text, .. } | Block::Reasoning { text, .. } => text,
            _ => "",
        }
    }

    /// The sources of a text block.
    pub fn citations(&self) -> &'a [Json<'a>] {
        match self.block {
            Block::Text { citations, .. } => citations,
            _ => &[],
        }
    }

    /// Writes what separates this part from the one before it in a joined text.
    #[cfg_attr(not(target_os = "none"), inline)]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn gap(&self, out: &mut Writer<'_>) {
        if core::mem::replace(&mut out.has_joined, true) && !self.continues {
            out.put("\\n\\n");
        }
    }

    #[inline]
    pub(super) fn call(&self) -> Option<&'a ToolCall<'a>> {
        match self.block {
            Block::ToolCall(call) => Some(call),
            _ => None,
        }
    }

    /// The name of the tool that was called. A name that no tool can have, because the call was cut
    /// off or the model made it up, would get every later request refused.
    pub fn name(&self) -> &'a str {
        let name = self.call().map_or("", |call| &call.name);
        let is_legal = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
        if matches!(name.len(), 1..=64) && name.bytes().all(is_legal) { name } else { "unknown" }
    }

    /// The call's arguments if they are a JSON object, or else `{}`: providers refuse all else.
    pub fn arguments(&self) -> &'a str {
        let text = self.call().map_or("", |call| &call.arguments);
        let is_object = text.trim_ascii_start().as_bytes().first() == Some(&b'{');
        if is_object && validate(text).is_ok() { text } else { "{}" }
    }

    /// Whether the call failed, was cut off or has no result.
    pub fn is_error(&self) -> bool {
        self.result.is_none_or(|result| result.is_error)
            || self.call().is_some_and(|c| c.incomplete)
    }

    /// The blocks of a result. There is always one that says something.
    pub(super) fn content(&self) -> Parts<'a> {
        let is_void =
            |block: &Block<'_>| matches!(block, Block::Text { text, .. } if is_blank(text));
        let blocks = match self.result {
            None => &NOT_RUN,
            Some(result) if result.content.iter().all(is_void) => &NO_OUTPUT,
            Some(result) => &*result.content,
        };
        Parts { blocks, ..Parts::new(&[], Role::User) }
    }

    /// Where an image or a document is.
    pub fn source(&self) -> Option<&'a Media<'a>> {
        match self.block {
            Block::Image(media) | Block::Document(media) => Some(media),
            _ => None,
        }
    }

    /// The type of an image or a document, such as `image/png`.
    #[inline(never)]
    pub fn media_type(&self) -> &'a str {
        match self.source() {
            Some(
                Media::Data { media_type, .. } | Media::Url { media_type: Some(media_type), .. },
            ) => media_type,
            _ => "",
        }
    }

    /// The base64 of an inline image or document.
    #[inline(never)]
    pub fn data(&self) -> &'a str {
        match self.source() {
            Some(Media::Data { data, .. }) => data,
            _ => "",
        }
    }

    /// The address of a linked image or document.
    #[inline(never)]
    pub fn url(&self) -> &'a str {
        match self.source() {
            Some(Media::Url { url, .. }) => url,
            _ => "",
        }
    }
}

#[cfg_attr(not(target_os = "none"), inline)]
#[cfg_attr(target_os = "none", inline(never))]
pub(super) fn is_blank(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_whitespace())
}

/// The JSON text of one field of replay data. `null` and `""` count as unset.
pub(super) fn field<'a>(replay: &'a str, key: &str) -> &'a str {
    let value = Members::new(replay).find(|member| member.key == key).map(|member| member.value);
    value.filter(|value| !matches!(*value, "null" | "\"\"")).unwrap_or_default()
}

/// Whether `json` is the string `text`, with no escapes.
pub fn is_spelled(json: &str, text: &str) -> bool {
    matches!(json.as_bytes(), [b'"', inside @ .., b'"'] if inside == text.as_bytes())
}

/// The blocks that one role wrote in a run of messages.
#[derive(Clone, Debug)]
pub(super) struct Parts<'a> {
    messages: &'a [Message<'a>],
    blocks: &'a [Block<'a>],
    role: Role,
    previous: Option<Kind>,
    calls: u32,
}

impl<'a> Parts<'a> {
    #[inline]
    pub(super) fn new(messages: &'a [Message<'a>], role: Role) -> Self {
        Self { messages, blocks: &[], role, previous: None, calls: 0 }
    }
}

impl<'a> Iterator for Parts<'a> {
    type Item = Part<'a>;

    #[cfg_attr(not(target_os = "none"), inline)]
    #[cfg_attr(target_os = "none", inline(never))]
    fn next(&mut self) -> Option<Part<'a>> {
        loop {
            if let Some(block) = self.blocks.split_off_first() {
                let (kind, ordinal) = (Kind::of(block), self.calls);
                let continues = self.previous.replace(kind) == Some(kind)
                    && self.role == Role::Assistant
                    && kind != Kind::ToolCall;
                self.calls = ordinal.wrapping_add((kind == Kind::ToolCall).into());
                return Some(Part { kind, block, result: None, ordinal, continues });
            }
            let message = self.messages.split_off_first()?;
            if message.role == self.role {
                (self.blocks, self.previous) = (&message.content, None);
            }
        }
    }
}

/// One result for each call of a turn, in the order of the calls.
#[derive(Debug)]
pub(super) struct Results<'a> {
    calls: Parts<'a>,
    answers: &'a [Message<'a>],
    /// What follows the last result found. Results mostly come in order, so a search starts here.
    cursor: Parts<'a>,
    last: Option<&'a ToolResult<'a>>,
}

impl<'a> Results<'a> {
    #[inline]
    pub(super) fn new(asked: &'a [Message<'a>], answers: &'a [Message<'a>]) -> Self {
        let (calls, cursor) = (Parts::new(asked, Role::Assistant), Parts::new(answers, Role::User));
        Self { calls, answers, cursor, last: None }
    }

    fn find(&mut self, id: &str) -> Option<&'a ToolResult<'a>> {
        let mut search = self.cursor.clone();
        for _ in 0..2 {
            while let Some(part) = search.next() {
                // Where two calls share an id, one result does not answer both.
                if let Block::ToolResult(result) = part.block
                    && result.tool_call_id == id
                    && !self.last.is_some_and(|last| core::ptr::eq(last, result))
                {
                    (self.cursor, self.last) = (search, Some(result));
                    return self.last;
                }
            }
            search = Parts::new(self.answers, Role::User);
        }
        None
    }
}

impl<'a> Iterator for Results<'a> {
    type Item = Part<'a>;

    #[cfg_attr(not(target_os = "none"), inline)]
    fn next(&mut self) -> Option<Part<'a>> {
        let part = self.calls.find(|part| part.kind == Kind::ToolCall)?;
        Some(Part { kind: Kind::ToolResult, result: self.find(&part.call()?.id), ..part })
    }
}
