//! The checks that all routes share, in the one pass that also notes what a request holds.

use super::text::is_object;
use super::{Context, Kind, Writer};
use crate::{Block, Media, Role, ToolChoice};

const IN_RESULT: u8 = Kind::Text.bit() | Kind::MEDIA;
const FROM_USER: u8 = IN_RESULT | Kind::ToolResult.bit();
const FROM_MODEL: u8 = Kind::Text.bit() | !FROM_USER;
/// Room for the keys and punctuation around one value.
const FRAME: usize = 96;

type Checked = Result<(), &'static str>;

impl Context<'_> {
    /// Says whether the request passes, and if so makes room for its body.
    #[inline(always)]
    pub fn check(&mut self, out: &mut Writer<'_>) -> bool {
        // A little over the body's usual length, so that a `Vec` for it is allocated once.
        let mut size = 3 * FRAME + self.request.system.as_deref().map_or(0, str::len);
        let checked = self.check_messages(&mut size).and_then(|()| self.check_options(&mut size));
        match checked {
            // An eighth more for escapes.
            Ok(()) => out.reserve(size.saturating_add(size / 8)),
            Err(cause) => out.reject(cause),
        }
        checked.is_ok()
    }

    #[inline(always)]
    fn check_messages(&mut self, size: &mut usize) -> Checked {
        require(!self.request.model.is_empty(), "the request names no model")?;
        let (mut kinds, mut in_results) = (0, 0);
        for message in &self.request.messages {
            let allowed = if message.role == Role::User { FROM_USER } else { FROM_MODEL };
            for block in &message.content {
                kinds |= check_block(block, size)?;
                require(
                    Kind::of(block).bit() & allowed != 0,
                    "reasoning and calls belong to the assistant, results and media to the user",
                )?;
                let Block::ToolResult(result) = block else { continue };
                for block in &result.content {
                    in_results |= check_block(block, size)?;
                }
                require(
                    in_results & !IN_RESULT == 0,
                    "a tool result holds only text, images and documents",
                )?;
            }
        }
        (self.kinds, self.kinds_in_results) = (kinds | in_results, in_results);
        Ok(())
    }

    #[inline(always)]
    fn check_options(&mut self, size: &mut usize) -> Checked {
        let (request, tools) = (self.request, &*self.request.tools);
        let cause = "a tool's parameters, a response's schema and `extra` are JSON objects";
        for tool in tools {
            let parameters = tool.parameters.as_str();
            require(is_object(parameters), cause)?;
            *size += FRAME + tool.description.len() + parameters.len();
        }
        for extra in self.extras {
            require(is_object(extra.fields.as_str()), cause)?;
        }
        require(matches!(self.format_schema().as_bytes(), [] | [b'{', ..]), cause)?;
        self.has_extra_tools = !self.extras.is_empty() && self.extra_tools(None);

        let Some(choice) = &request.tool_choice else { return Ok(()) };
        // The provider's own tools go by names that only it knows.
        if self.has_extra_tools || tools.iter().any(|tool| self.is_chosen(tool)) {
            self.tool_choice = Some(choice);
            return Ok(());
        }
        require(
            matches!(choice, ToolChoice::Auto | ToolChoice::None),
            "`toolChoice` asks for a tool that is not offered",
        )
    }
}

fn require(holds: bool, otherwise: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// Adds the block to `size`, and gives its kind's bit.
#[inline(always)]
fn check_block(block: &Block<'_>, size: &mut usize) -> Result<u8, &'static str> {
    // Empty text is unset, so a template would leave the block out.
    if let Block::Image(Media::Url { url, .. }) | Block::Document(Media::Url { url, .. }) = block {
        require(!url.is_empty(), "media has an empty URL")?;
    }
    *size += size_of_block(block);
    Ok(Kind::of(block).bit())
}

#[inline(always)]
fn size_of_block(block: &Block<'_>) -> usize {
    let own = match block {
        // There is no `Vec` to size.
        _ if cfg!(not(feature = "alloc")) => return 0,
        Block::Text { text, .. } | Block::Reasoning { text, .. } => text.len(),
        Block::ToolCall(call) => FRAME + call.arguments.len(),
        Block::Image(Media::Data(inline)) | Block::Document(Media::Data(inline)) => {
            inline.data().len()
        }
        _ => FRAME,
    };
    FRAME + own + block.replay().map_or(0, |replay| replay.data.as_str().len())
}
