//! The steps that concern the reply as a whole: its origin, its cost and its end.

use super::Mapping;
use crate::bytes::{hash, utf8_prefix};
use crate::decode::dialect::{Count, Outcome};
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
    /// Sets a token count.
    #[inline(never)]
    pub fn count(&mut self, node: u8, count: Count) -> Result {
        let Some(at) = self.find_scalar(node) else { return Ok(()) };
        let value = self.peek(at)?;
        let number = value.count().inspect(|&number| self.progress.counts.set(count, number));
        match number.filter(|_| value.kind == Kind::Number) {
            Some(_) => self.trace.count(count, at),
            None => self.trace.disturb(),
        }
        Ok(())
    }

    /// Reports the model, the first time.
    #[inline]
    pub fn model(&mut self, node: u8) -> Result {
        if !self.progress.has_model
            && let Some(at) = self.find_scalar(node)
        {
            let model = self.peek(at)?;
            self.progress.has_model = true;
            (self.sink)(Event::Model(self.progress.blocks.output.whole(model)));
        }
        Ok(())
    }

    /// Reports the reply's id, the first time.
    #[inline]
    pub fn response_id(&mut self, node: u8) -> Result {
        if !self.progress.has_id
            && let Some(at) = self.find_scalar(node)
        {
            let id = self.peek(at)?;
            let end = id.raw.last_chunk::<12>().map_or(id.raw, |end| end);
            (self.progress.has_id, self.progress.blocks.id_seed) = (true, hash(0, end));
            (self.sink)(Event::ResponseId(self.progress.blocks.output.whole(id)));
        }
        Ok(())
    }

    /// Sets the finish reason.
    pub fn finish_reason(&mut self, node: u8) -> Result {
        let Some(at) = self.find_scalar(node) else { return Ok(()) };
        let word = self.peek(at)?.raw;
        self.trace.disturb();
        self.progress.outcome = Some(self.dialect.outcome(word).unwrap_or(Outcome::Other));
        self.progress.reason.clear();
        self.progress.reason.push(word);
        Ok(())
    }

    /// Notes an error's message.
    pub fn error_message(&mut self, node: u8) -> Result {
        self.said.message = self.find_scalar(node).map_or(self.said.message, |at| at as u32 + 1);
        Ok(())
    }

    /// Notes one of an error's codes.
    pub fn error_code(&mut self, node: u8) -> Result {
        let code = self.find_scalar(node).map_or(0, |at| at as u32 + 1);
        if let Some(free) = self.said.codes.iter_mut().find(|code| **code == 0) {
            *free = code;
        }
        Ok(())
    }

    /// Fails the reply, after the event's last rule.
    #[inline]
    pub fn fail(&mut self) -> Result {
        self.said.failed = true;
        Ok(())
    }

    /// Ends the reply, after the event's last rule.
    #[inline]
    pub fn end(&mut self) -> Result {
        self.said.ended = true;
        Ok(())
    }

    /// Errors and endings wait for the event's last rule, so that its content and usage count.
    #[inline]
    pub(super) fn conclude(&mut self) {
        let explained =
            self.said.message != 0 && matches!(self.progress.outcome, Some(Outcome::Failed(_)));
        if self.said.failed || explained {
            self.report_failure();
        } else if self.said.ended {
            self.progress.complete(self.sink);
        }
    }

    /// Ends the reply with the provider's own error.
    #[cold]
    fn report_failure(&mut self) {
        // An error matters more than its wording, so a value that did not fit is no second error.
        let value = |at: u32| self.peek((at as usize).wrapping_sub(1)).ok();
        let (payload, is_json) = self.said.error.unwrap_or_default();
        let payload = WireValue::plain(utf8_prefix(payload).as_bytes());
        let field = |key| WireValue { kind: Kind::Object, ..payload }.get(key).filter(|_| is_json);
        let mut output = self.progress.blocks.output.fork();
        let message = value(self.said.message).or(field("message").filter(|text| text.is_string()));
        let mut wording =
            [output.whole(message.unwrap_or(payload)), "", "", "", utf8_prefix(self.name)];
        let (mut status, mut outcome) = (None, None);
        let [_, words @ .., _] = &mut wording;
        for (&at, word) in self.said.codes.iter().zip(words) {
            let code = value(at).or(field("code")).unwrap_or_default();
            if let (None, Some(code @ 400..600)) = (status, code.count()) {
                status = Some(code as u16);
            }
            outcome = outcome.or(self.dialect.outcome(code.raw));
            *word = code.raw();
        }
        let code = match outcome.or(self.progress.outcome.filter(|_| !self.said.failed)) {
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
