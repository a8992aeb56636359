//! One block as a template sees it.

use super::text::{field, is_blank, is_object};
use super::{IdRules, Kind, Turn, Writer};
use crate::json::validate;
use crate::{Block, Json, List, Media, Text, ToolCall, ToolName, ToolResult};

/// A block of a turn, or a call together with its result.
#[derive(Debug)]
pub struct Part<'a> {
    /// Which template writes it.
    pub kind: Kind,
    /// The turn that it is in.
    pub turn: &'a Turn<'a>,
    /// For a result, this is its call.
    pub(super) block: &'a Block<'a>,
    pub(super) result: Option<&'a ToolResult<'a>>,
    /// How many blocks come before it in its turn, and how many calls.
    pub(super) position: usize,
    pub(super) ordinal: u32,
    /// In a joined text, a blank line comes before it.
    pub(super) has_gap: bool,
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
        if self.has_gap {
            out.put("\\n\\n");
        }
    }

    /// Its replay data, if that came from this route and model.
    #[inline(never)]
    pub fn replay(&self) -> &'a str {
        self.turn.context.own_replay(self.block).map_or("", |replay| replay.data.as_str())
    }

    /// One field of [`Self::replay`].
    #[inline(never)]
    pub fn replay_field(&self, key: &str) -> &'a str {
        field(self.replay(), key)
    }

    /// Whether it has replay data of another route or model.
    pub fn is_foreign(&self) -> bool {
        self.block.replay().is_some() && self.turn.context.own_replay(self.block).is_none()
    }

    /// Whether anything but reasoning comes after it in its turn.
    pub fn is_followed(&self) -> bool {
        self.position + 1 < self.turn.substance_len()
    }

    /// Writes the id of a call or of its result, as part of a string.
    pub fn write_id(&self, out: &mut Writer<'_>, rules: &IdRules) {
        let id = self.call().map_or("", |call| &call.id);
        rules.write(out, id, self.turn.calls.repeated_at(self.ordinal));
    }

    #[inline]
    fn call(&self) -> Option<&'a ToolCall<'a>> {
        match self.block {
            Block::ToolCall(call) => Some(call),
            _ => None,
        }
    }

    /// The name of the tool that was called. A name that no tool can have, because the call was cut
    /// off or the model made it up, would get every later request refused.
    pub fn name(&self) -> &'a str {
        let name = self.call().map_or("", |call| &call.name);
        if ToolName::is_valid(name) { name } else { "unknown" }
    }

    /// The call's arguments if they are a JSON object, or else `{}`: providers refuse all else.
    pub fn arguments(&self) -> &'a str {
        let text = self.call().map_or("", |call| &call.arguments);
        if is_object(text) && validate(text).is_ok() { text } else { "{}" }
    }

    /// Whether the call failed, was cut off or has no result.
    pub fn is_error(&self) -> bool {
        self.result.is_none_or(|result| result.is_error)
            || self.call().is_some_and(|c| c.incomplete)
    }

    /// The blocks of a result. There is always one that says something.
    pub(super) fn content(&self) -> &'a [Block<'a>] {
        let is_void =
            |block: &Block<'_>| matches!(block, Block::Text { text, .. } if is_blank(text));
        match self.result {
            None => &NOT_RUN,
            Some(result) if result.content.iter().all(is_void) => &NO_OUTPUT,
            Some(result) => &result.content,
        }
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
            Some(Media::Data(inline)) => inline.media_type(),
            Some(Media::Url { media_type: Some(media_type), .. }) => media_type,
            _ => "",
        }
    }

    /// The base64 of an inline image or document.
    #[inline(never)]
    pub fn data(&self) -> &'a str {
        match self.source() {
            Some(Media::Data(inline)) => inline.data(),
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
