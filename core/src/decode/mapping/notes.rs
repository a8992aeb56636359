//! The steps that concern the reply as a whole: its origin, its cost and its end.

use super::Mapping;
use crate::bytes::{hash, utf8_prefix};
use crate::decode::dialect::{Action, Count, Outcome};
use crate::decode::fault::Result;
use crate::json::Kind;
use crate::{BlockType, ErrorCode, Event, Failure, WireValue};

const MAX_MESSAGE_CHARS: usize = 2000;

/// What the event has said so far.
#[derive(Default)]
pub(in crate::decode) struct Said<'a> {
    /// The payload of an event that its frame calls an error, and whether that is JSON.
    pub(in crate::decode) error: Option<(&'a [u8], bool)>,
    pub(in crate::decode) failed: bool,
    ended: bool,
    /// The tape's positions of an error's message and codes, plus one.
    message: u32,
    codes: [u32; 3],
    /// One bit for each kind of block that it has added to.
    kinds: u8,
    /// A block's index, and how much of it this event's snapshots have repeated.
    pub(super) repeated: (u32, usize),
}

impl Said<'_> {
    #[inline]
    pub(super) fn give(&mut self, kind: BlockType) {
        self.kinds |= 1 << kind as u8;
    }

    #[inline]
    pub(super) fn has_given(&self, kind: BlockType) -> bool {
        self.kinds >> kind as u8 & 1 == 1
    }
}

impl Mapping<'_, '_> {
    #[inline]
    pub(super) fn count(&mut self, count: Count, at: usize) -> Result {
        if self.is_scalar(at) {
            let value = self.peek(at)?;
            let number = value.count().inspect(|&number| self.progress.counts.set(count, number));
            match number.filter(|_| value.kind == Kind::Number) {
                Some(_) => self.trace.count(count, at),
                None => self.trace.disturb(),
            }
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn note(&mut self, action: &Action, at: usize) -> Result {
        match action {
            Action::Fail => self.said.failed = true,
            Action::End => self.said.ended = true,
            _ if !self.is_scalar(at) => {}
            Action::ErrorMessage => self.said.message = at as u32 + 1,
            Action::ErrorCode => {
                if let Some(free) = self.said.codes.iter_mut().find(|code| **code == 0) {
                    *free = at as u32 + 1;
                }
            }
            Action::FinishReason => {
                let word = self.read(at)?.raw;
                self.progress.outcome = Some(self.dialect.outcome(word).unwrap_or(Outcome::Other));
                self.progress.reason.clear();
                self.progress.reason.push(word);
            }
            Action::Model => {
                let model = self.peek(at)?;
                self.progress.has_model = true;
                (self.sink)(Event::Model(self.progress.blocks.output.whole(model)));
            }
            _ => {
                let id = self.peek(at)?;
                let end = id.raw.last_chunk::<12>().map_or(id.raw, |end| end);
                (self.progress.has_id, self.progress.blocks.id_seed) = (true, hash(0, end));
                (self.sink)(Event::ResponseId(self.progress.blocks.output.whole(id)));
            }
        }
        Ok(())
    }

    /// Errors and endings wait for the event's last rule, so that its content and usage count.
    #[inline]
    pub(super) fn conclude(&mut self) {
        let explained =
            self.said.message != 0 && matches!(self.progress.outcome, Some(Outcome::Failed(_)));
        if self.said.failed || explained {
            self.fail();
        } else if self.said.ended {
            self.progress.complete(self.sink);
        }
    }

    /// Ends the reply with the provider's own error.
    #[cold]
    fn fail(&mut self) {
        // An error matters more than its wording, so a value that did not fit is no second error.
        let value = |at: u32| self.peek((at as usize).wrapping_sub(1)).ok();
        let (payload, is_json) = self.said.error.unwrap_or_default();
        let payload = WireValue::plain(utf8_prefix(payload).as_bytes());
        let field = |key| WireValue { kind: Kind::Object, ..payload }.get(key).filter(|_| is_json);
        let mut output = self.progress.blocks.output.fork();
        let message = value(self.said.message).or(field("message").filter(|text| text.is_string()));
        let mut wording =
            [output.whole(message.unwrap_or(payload)), "", "", "", utf8_prefix(self.name)];
        let (mut status, mut outcome) = (None, self.progress.outcome.filter(|_| !self.said.failed));
        for (at, word) in self.said.codes.into_iter().zip(wording.iter_mut().skip(1)).rev() {
            let code = value(at).or(field("code")).unwrap_or_default();
            status = code
                .count()
                .filter(|code| (400..600).contains(code))
                .map(|code| code as u16)
                .or(status);
            outcome = self.dialect.outcome(code.raw).or(outcome);
            *word = code.raw();
        }
        let code = match outcome {
            // A general failure may be told apart by its wording.
            Some(Outcome::Failed(code)) if code != ErrorCode::Server => code,
            _ => ErrorCode::classify(status, &wording),
        };
        let message = match wording {
            ["", "", ..] => "the provider reported an error",
            ["", text, ..] | [text, ..] => text,
        };
        let mut starts = (0..message.len()).filter(|&at| message.is_char_boundary(at));
        let message =
            starts.nth(MAX_MESSAGE_CHARS).and_then(|end| message.get(..end)).unwrap_or(message);
        self.progress.finish(Failure { status, ..Failure::new(code, message) }.into(), self.sink);
    }
}
