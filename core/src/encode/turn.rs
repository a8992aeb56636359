//! The conversation as providers take it, without changing or copying the caller's messages.
//!
//! A turn with calls is always followed by a user turn with one result for each. Messages that say
//! nothing are passed over, and results that answer no call are never reached.

use core::cell::Cell;

use super::ids::SeenIds;
use super::part::{Parts, Results};
use super::{Context, IdRules, Kind, Part, Within, Writer};
use crate::{Block, ErrorCode, Message, Role};

/// The calls of one assistant turn.
#[derive(Clone, Copy, Debug, Default)]
struct Calls {
    /// How many calls came in earlier turns.
    before: u32,
    /// A bit for each whose id was used before. The last bit stands for all further calls.
    repeated: u32,
}

impl Calls {
    fn bit(ordinal: u32) -> u32 {
        1 << ordinal.min(31)
    }
}

/// What one role says before the other's turn.
#[derive(Debug)]
pub struct Turn<'a> {
    /// Who speaks.
    pub role: Role,
    /// No turn comes before it.
    pub is_first: bool,
    /// The request that it is part of.
    pub context: &'a Context<'a>,
    messages: &'a [Message<'a>],
    /// The messages whose calls this turn answers, and those that may hold the results.
    asked: &'a [Message<'a>],
    answers: &'a [Message<'a>],
    later: &'a [Message<'a>],
    calls: Calls,
    /// Two bits for each question that was asked: that it is known, and its answer.
    memo: Cell<u32>,
}

impl<'a> Turn<'a> {
    #[inline]
    pub(super) fn parts(&self) -> Parts<'a> {
        Parts::new(self.messages, self.role)
    }

    /// The results of the calls in the turn before, if it made any.
    #[inline]
    pub(super) fn results(&self) -> Option<Results<'a>> {
        (!self.asked.is_empty()).then(|| Results::new(self.asked, self.answers))
    }

    /// Whether there is an image or a document `within` it, or within a result that it holds.
    #[cfg_attr(not(target_os = "none"), inline)]
    pub fn has_media(&self, out: &mut Writer<'_>, within: Within<'_, 'a>) -> bool {
        let kinds = Kind::Image.bit() | Kind::Document.bit() | Kind::ToolResult.bit();
        (self.context.has(Kind::Image) || self.context.has(Kind::Document))
            && self.walk(out, within, kinds, |out, turn, part| {
                part.kind != Kind::ToolResult || turn.has_media(out, Within::Result(part))
            })
    }

    /// Whether no turn comes after it.
    pub fn is_last(&self) -> bool {
        !self.parts().any(|part| part.kind == Kind::ToolCall)
            && !self.later.iter().any(|message| self.context.has_substance(message))
    }

    /// Whether this route and model wrote it, as its replay data shows.
    pub fn is_native(&self) -> bool {
        self.memo(0, || self.parts().any(|part| self.context.own_replay(part.block).is_some()))
    }

    /// Whether anything but reasoning comes after `part`.
    pub fn is_followed(&self, part: &Part<'a>) -> bool {
        let blocks = self.messages.iter().flat_map(|message| &message.content).rev();
        let mut tail = blocks.take_while(|block| !self.context.is_substance(block));
        !tail.any(|block| core::ptr::eq(block, part.block))
    }

    /// Asks a question about the whole turn once, however many of its blocks want to know.
    pub fn memo(&self, question: u32, ask: impl FnOnce() -> bool) -> bool {
        let Some(known) = 1_u32.checked_shl(2 * question) else { return ask() };
        if self.memo.get() & known == 0 {
            let answer = if ask() { known << 1 } else { 0 };
            self.memo.set(self.memo.get() | known | answer);
        }
        self.memo.get() & known << 1 != 0
    }

    /// Writes the id of a call or of its result, as part of a string.
    pub fn write_id(&self, out: &mut Writer<'_>, part: &Part<'a>, rules: &IdRules) {
        let is_repeated = self.calls.repeated & Calls::bit(part.ordinal) != 0;
        let place = is_repeated.then_some(self.calls.before.wrapping_add(part.ordinal));
        rules.write(out, part.call().map_or("", |call| &call.id), place);
    }
}

/// Walks the conversation's turns.
#[derive(Debug)]
pub struct Turns<'a> {
    context: &'a Context<'a>,
    rest: &'a [Message<'a>],
    merges: bool,
    unique_ids: bool,
    started: bool,
    /// The last turn's messages, if their calls await results.
    asked: &'a [Message<'a>],
    calls: Calls,
    calls_so_far: u32,
    seen: Option<SeenIds>,
}

impl<'a> Turns<'a> {
    /// Starts at the first turn. If it `merges`, neighbours of one role make one turn.
    #[inline]
    pub fn new(context: &'a Context<'a>, merges: bool, ids: &IdRules) -> Self {
        Self {
            context,
            rest: &context.request.messages,
            merges,
            unique_ids: ids.unique,
            started: false,
            asked: &[],
            calls: Calls::default(),
            calls_so_far: 0,
            seen: None,
        }
    }

    /// Fails if there was no turn at all.
    #[inline]
    pub fn end(&self, out: &mut Writer<'_>) {
        if !self.started {
            out.fail(ErrorCode::InvalidRequest, "the request has no message with content");
        }
    }

    /// The number of messages before the next of `role` that says something.
    fn distance_to(&self, role: Role) -> usize {
        let speaks = |message| self.context.has_substance(message);
        self.rest.iter().position(|m| m.role == role && speaks(m)).unwrap_or(self.rest.len())
    }

    /// The length of the turn that the next message starts, and whether it has calls.
    #[inline]
    fn measure(&self, role: Role) -> (usize, bool) {
        let (mut len, mut has_calls) = (0, false);
        for message in self.rest {
            // Results must come directly after calls, so a turn with calls takes in what follows.
            let joins = match message.role == role {
                true => len == 0 || self.merges || has_calls,
                false => self.merges && !has_calls && !self.context.has_substance(message),
            };
            if !joins {
                break;
            }
            has_calls |= role == Role::Assistant
                && message.content.iter().any(|block| matches!(block, Block::ToolCall(_)));
            len += 1;
        }
        (len, has_calls)
    }

    fn note_calls(&mut self, messages: &'a [Message<'a>]) {
        self.asked = messages;
        self.calls = Calls { before: self.calls_so_far, repeated: 0 };
        if !self.unique_ids {
            return;
        }
        let seen = self.seen.get_or_insert_with(SeenIds::new);
        for part in Parts::new(messages, Role::Assistant) {
            let Some(call) = part.call() else { continue };
            self.calls_so_far = self.calls_so_far.wrapping_add(1);
            if seen.insert(&call.id) {
                self.calls.repeated |= Calls::bit(part.ordinal);
            }
        }
    }
}

impl<'a> Iterator for Turns<'a> {
    type Item = Turn<'a>;

    #[inline]
    fn next(&mut self) -> Option<Turn<'a>> {
        let asked = core::mem::take(&mut self.asked);
        let (mut role, mut answers) = (Role::User, &[][..]);
        let (len, has_calls) = if asked.is_empty() {
            while !self.context.has_substance(self.rest.first()?) {
                self.rest.split_off_first();
            }
            role = self.rest.first()?.role;
            self.measure(role)
        } else {
            answers = self.rest.get(..self.distance_to(Role::Assistant))?;
            let speaks = answers.iter().position(|message| self.context.has_substance(message));
            (speaks.filter(|_| !self.merges).map_or(answers.len(), |first| first + 1), false)
        };
        let (messages, later) = self.rest.split_at_checked(len)?;
        self.rest = later;
        if has_calls {
            self.note_calls(messages);
        }
        let is_first = !core::mem::replace(&mut self.started, true);
        let (context, calls, memo) = (self.context, self.calls, Cell::new(0));
        Some(Turn { role, is_first, context, messages, asked, answers, later, calls, memo })
    }
}
