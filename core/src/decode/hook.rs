//! What a spec's plain functions may do.

use super::blocks::{Address, Blocks};
use super::fault::{Fault, Result};
use super::output::Sink;
use crate::{BlockType, ErrorCode};

pub(super) type HookState = [u32; 16];

/// Handed to a function that a spec names in `with(..)`, for what no pattern can say.
///
/// It writes to the block that the rule addresses. Text is given as it is to be read.
pub struct Hook<'a, 'k> {
    pub(super) blocks: &'a mut Blocks,
    pub(super) state: &'a mut HookState,
    pub(super) address: Address,
    pub(super) sink: &'a mut Sink<'k>,
    /// The block that was written to last.
    pub(super) last: Option<(BlockType, usize)>,
    pub(super) result: Result,
}

impl Hook<'_, '_> {
    /// Words that last from one call to the next. They are zero at first and when a tool call starts.
    pub fn state(&mut self) -> &mut [u32; 16] {
        self.state
    }

    /// Adds to the text, reasoning or arguments of the block of this kind, and starts it if need be.
    pub fn write(&mut self, kind: BlockType, text: &str) {
        if self.result.is_ok() && !text.is_empty() {
            self.result = self.try_write(kind, text);
        }
    }

    /// Ends the reply with `MALFORMED_RESPONSE`.
    pub fn malformed(&mut self) {
        self.result = Err(&Fault(ErrorCode::MalformedResponse, "a value has an unreadable form"));
    }

    fn try_write(&mut self, kind: BlockType, text: &str) -> Result {
        let at = match (self.last, kind) {
            (Some((last, at)), _) if last == kind => at,
            (_, BlockType::ToolCall) => {
                self.blocks.resolve_call(self.address.key, Default::default(), self.sink)?
            }
            _ => self.blocks.find_or_start(kind, self.address, self.sink)?,
        };
        self.last = Some((kind, at));
        self.blocks.output.charge(text.len())?;
        if let (false, Some(slot)) = (self.blocks.is_muted(at), self.blocks.open.get_mut(at)) {
            (self.sink)(slot.delta(text));
        }
        Ok(())
    }
}

impl core::fmt::Debug for Hook<'_, '_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Hook").field("state", &self.state).finish_non_exhaustive()
    }
}
