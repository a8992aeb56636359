//! The request as templates see it.

use super::Kind;
use super::results::Blocks;
use super::text::is_blank;
use crate::{Block, Extra, Message, Replay, Request, ResponseFormat, Tool, ToolChoice};

/// The request, and the route that it is written for.
#[derive(Debug)]
pub struct Context<'a> {
    /// The request itself.
    pub request: &'a Request<'a>,
    /// The tool choice. With no tools it says nothing, and providers refuse it.
    pub tool_choice: Option<&'a ToolChoice<'a>>,
    /// `extra` adds some of the provider's own tools.
    pub has_extra_tools: bool,
    pub(super) route: &'a str,
    pub(super) extras: &'a [Extra<'a>],
    /// A bit for each kind of block in the messages or their results, and in the results alone.
    pub(super) kinds: u8,
    pub(super) kinds_in_results: u8,
}

impl<'a> Context<'a> {
    /// `name` stands in if the request names no route. [`Self::check`] must come next.
    #[inline(always)]
    pub fn new(request: &'a Request<'a>, name: &'a str) -> Self {
        Self {
            request,
            tool_choice: None,
            has_extra_tools: false,
            route: if request.route.is_empty() { name } else { &request.route },
            extras: &request.extra,
            kinds: 0,
            kinds_in_results: 0,
        }
    }

    /// Whether any message or tool result holds a block of this kind.
    #[inline]
    pub fn has(&self, kind: Kind) -> bool {
        self.has_any(kind.bit())
    }

    #[inline]
    pub(super) fn has_any(&self, kinds: u8) -> bool {
        self.kinds & kinds != 0
    }

    /// Whether any tool result holds a block of this kind.
    #[inline]
    pub fn has_in_result(&self, kind: Kind) -> bool {
        self.kinds_in_results & kind.bit() != 0
    }

    /// Whether the messages hold nothing but text, so that every turn is known to have some.
    #[inline]
    pub fn is_all_text(&self) -> bool {
        // Only a shortcut, which firmware has no room for.
        cfg!(feature = "alloc") && self.kinds == Kind::Text.bit()
    }

    /// Whether any text cites a source.
    pub fn has_citations(&self) -> bool {
        self.blocks().any(|b| matches!(b, Block::Text { citations, .. } if !citations.is_empty()))
    }

    /// Whether any tool result is an error.
    pub fn has_errors(&self) -> bool {
        self.blocks().any(|block| matches!(block, Block::ToolResult(result) if result.is_error))
    }

    fn blocks(&self) -> Blocks<'a> {
        Blocks::of(&self.request.messages)
    }

    /// The system prompt.
    #[cfg_attr(not(target_os = "none"), inline)]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn system(&self) -> &'a str {
        self.request.system.as_deref().filter(|text| !is_blank(text)).unwrap_or_default()
    }

    /// The name of the tool that must be called.
    pub fn chosen_name(&self) -> &'a str {
        match &self.request.tool_choice {
            Some(ToolChoice::Named(name)) => name,
            _ => "",
        }
    }

    /// Whether the tool choice names `tool`, or names none.
    pub fn is_chosen(&self, tool: &Tool<'_>) -> bool {
        match &self.request.tool_choice {
            Some(ToolChoice::Named(name)) => tool.name.as_str() == name.as_str(),
            _ => true,
        }
    }

    /// The name of the response's schema.
    pub fn format_name(&self) -> &'a str {
        match &self.request.response_format {
            Some(ResponseFormat::Schema { name, .. }) => name,
            _ => "",
        }
    }

    /// The response's schema.
    #[cfg_attr(not(target_os = "none"), inline)]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn format_schema(&self) -> &'a str {
        match &self.request.response_format {
            Some(ResponseFormat::Schema { schema, .. }) => schema.as_str(),
            _ => "",
        }
    }

    /// Whether the block has something to say to this route and model.
    #[cfg_attr(not(target_os = "none"), inline)]
    #[cfg_attr(target_os = "none", inline(never))]
    fn says(&self, block: &'a Block<'a>) -> bool {
        match block {
            Block::Text { text, .. } | Block::Reasoning { text, .. } => !is_blank(text),
            Block::Opaque { .. } => self.own_replay(block).is_some(),
            _ => true,
        }
    }

    /// Whether the block is worth a place of its own: it says something, or is signed.
    #[inline]
    pub(super) fn keeps(&self, block: &'a Block<'a>) -> bool {
        self.says(block) || self.own_replay(block).is_some()
    }

    pub(super) fn own_replay(&self, block: &'a Block<'a>) -> Option<&'a Replay<'a>> {
        block.replay().filter(|replay| {
            let model = replay.origin.as_bytes().strip_prefix(self.route.as_bytes());
            matches!(model, Some([b'/', model @ ..]) if model == self.request.model.as_bytes())
        })
    }

    /// Whether a turn of only this block is one that providers take. Reasoning alone is not, and a
    /// result counts only through its call.
    #[inline]
    pub(super) fn is_substance(&self, block: &'a Block<'a>) -> bool {
        !matches!(block, Block::Reasoning { .. } | Block::ToolResult(_)) && self.says(block)
    }

    #[cfg_attr(not(target_os = "none"), inline)]
    #[cfg_attr(target_os = "none", inline(never))]
    pub(super) fn has_substance(&self, message: &'a Message<'a>) -> bool {
        message.content.iter().any(|block| self.is_substance(block))
    }
}
