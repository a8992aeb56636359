//! A request that has passed the checks that all routes share.

use super::part::{Kind, Part, field, is_blank};
use super::writer::Writer;
use crate::{
    Block, ErrorCode, Extra, Json, Media, Replay, Request, ResponseFormat, Role, Tool, ToolChoice,
};

/// The request, and the route that it is written for.
#[derive(Debug)]
pub struct Context<'a> {
    /// The request itself.
    pub request: &'a Request<'a>,
    pub(super) route: &'a str,
    pub(super) extras: &'a [Extra<'a>],
    /// A bit for each kind of block in the messages, and above those for each in tool results.
    kinds: u16,
}

const IN_RESULT: u16 = 8;
/// Room for the keys and punctuation around one value.
const FRAME: usize = 96;

impl<'a> Context<'a> {
    /// Checks `request`, and makes room for its body. `name` stands in if it names no route.
    #[inline(always)]
    pub fn new(request: &'a Request<'a>, name: &'a str, out: &mut Writer<'_>) -> Option<Self> {
        let route = if request.route.is_empty() { name } else { &request.route };
        let mut context = Self { request, route, extras: &request.extra, kinds: 0 };
        let size =
            context.check().map_err(|cause| out.fail(ErrorCode::InvalidRequest, cause)).ok()?;
        // An eighth more for escapes.
        out.reserve(size.saturating_add(size / 8));
        Some(context)
    }

    /// Returns a little over the body's usual length, so that a `Vec` for it is allocated once.
    #[inline(always)]
    fn check(&mut self) -> Result<usize, &'static str> {
        let request = self.request;
        require(!request.model.is_empty(), "the request names no model")?;
        let mut size = 3 * FRAME + request.system.as_deref().map_or(0, str::len);
        for message in &request.messages {
            for block in &message.content {
                let kind = Kind::of(block);
                self.kinds |= 1 << kind as u16;
                size += size_of_block(block);
                require(
                    kind == Kind::Text || kind.is_from_model() == (message.role == Role::Assistant),
                    "reasoning and calls belong to the assistant, results and media to the user",
                )?;
                let Block::ToolResult(result) = block else { continue };
                for block in &result.content {
                    let kind = Kind::of(block);
                    size += size_of_block(block);
                    self.kinds |= 1 << (IN_RESULT + kind as u16);
                    require(
                        matches!(kind, Kind::Text | Kind::Image | Kind::Document),
                        "a tool result holds only text, images and documents",
                    )?;
                }
            }
        }
        let mut objects = true;
        for tool in &request.tools {
            objects &= is_object(&tool.parameters);
            size += FRAME + tool.description.len() + tool.parameters.as_str().len();
        }
        objects &= self.extras.iter().all(|extra| is_object(&extra.fields));
        objects &= matches!(self.format_schema().as_bytes(), [] | [b'{', ..]);
        require(objects, "a tool's parameters, a response's schema and `extra` are JSON objects")?;
        if matches!(request.tool_choice, Some(ToolChoice::Required | ToolChoice::Named(_))) {
            // The provider's own tools go by names that only it knows.
            let offered = request.tools.iter().any(|tool| self.is_chosen(tool));
            require(
                offered || self.has_extra_tools(),
                "`toolChoice` asks for a tool that is not offered",
            )?;
        }
        Ok(size)
    }

    /// Whether any message or tool result holds a block of this kind.
    #[inline]
    pub fn has(&self, kind: Kind) -> bool {
        self.kinds & 1 << kind as u16 != 0 || self.has_in_result(kind)
    }

    /// Whether any tool result holds a block of this kind.
    #[inline]
    pub fn has_in_result(&self, kind: Kind) -> bool {
        self.kinds & 1 << (IN_RESULT + kind as u16) != 0
    }

    /// Whether the messages hold nothing but text, so that every turn is known to have some.
    #[inline]
    pub fn is_all_text(&self) -> bool {
        // Only a shortcut, which firmware has no room for.
        cfg!(feature = "alloc") && self.kinds == u16::from(Kind::Text.bit())
    }

    /// Whether any text cites a source.
    pub fn has_citations(&self) -> bool {
        self.blocks().any(|b| matches!(b, Block::Text { citations, .. } if !citations.is_empty()))
    }

    /// Whether any tool result is an error.
    pub fn has_errors(&self) -> bool {
        self.blocks().any(|block| matches!(block, Block::ToolResult(result) if result.is_error))
    }

    fn blocks(&self) -> impl Iterator<Item = &'a Block<'a>> {
        self.request.messages.iter().flat_map(|message| &message.content)
    }

    /// The system prompt.
    #[cfg_attr(not(target_os = "none"), inline)]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn system(&self) -> &'a str {
        self.request.system.as_deref().filter(|text| !is_blank(text)).unwrap_or_default()
    }

    /// The tool choice. With no tools it says nothing, and providers refuse it.
    #[cfg_attr(not(target_os = "none"), inline)]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn tool_choice(&self) -> Option<&'a ToolChoice<'a>> {
        self.request
            .tool_choice
            .as_ref()
            .filter(|_| !self.request.tools.is_empty() || self.has_extra_tools())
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

    /// The part's replay data, if it came from this route and model.
    #[inline(never)]
    pub fn replay(&self, part: &Part<'a>) -> &'a str {
        self.own_replay(part.block).map_or("", |replay| replay.data.as_str())
    }

    /// One field of [`Self::replay`].
    #[inline(never)]
    pub fn replay_field(&self, part: &Part<'a>, key: &str) -> &'a str {
        field(self.replay(part), key)
    }

    /// Whether the part has replay data of another route or model.
    pub fn is_foreign(&self, part: &Part<'a>) -> bool {
        part.block.replay().is_some() && self.own_replay(part.block).is_none()
    }

    /// Whether the part is worth a place of its own: it says something, or is signed.
    #[cfg_attr(not(target_os = "none"), inline)]
    #[cfg_attr(target_os = "none", inline(never))]
    pub(super) fn keeps(&self, part: &Part<'a>) -> bool {
        match part.block {
            Block::Text { text, .. } | Block::Reasoning { text, .. } if !is_blank(text) => true,
            Block::Text { .. } | Block::Reasoning { .. } | Block::Opaque { .. } => {
                self.own_replay(part.block).is_some()
            }
            _ => true,
        }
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
        match block {
            Block::Text { text, .. } => !is_blank(text),
            Block::Reasoning { .. } | Block::ToolResult(_) => false,
            Block::Opaque { .. } => self.own_replay(block).is_some(),
            Block::ToolCall(_) | Block::Image(_) | Block::Document(_) => true,
        }
    }

    #[cfg_attr(not(target_os = "none"), inline)]
    #[cfg_attr(target_os = "none", inline(never))]
    pub(super) fn has_substance(&self, message: &'a crate::Message<'a>) -> bool {
        message.content.iter().any(|block| self.is_substance(block))
    }
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(otherwise) }
}

fn is_object(json: &Json<'_>) -> bool {
    json.as_str().as_bytes().first() == Some(&b'{')
}

#[inline(always)]
fn size_of_block(block: &Block<'_>) -> usize {
    let own = match block {
        Block::Text { text, .. } | Block::Reasoning { text, .. } => text.len(),
        Block::ToolCall(call) => FRAME + call.arguments.len(),
        Block::Image(Media::Data { data, .. }) | Block::Document(Media::Data { data, .. }) => {
            data.len()
        }
        _ => FRAME,
    };
    FRAME + own + block.replay().map_or(0, |replay| replay.data.as_str().len())
}
