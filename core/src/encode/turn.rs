//! The conversation as providers take it, without changing or copying the caller's messages.
//!
//! A turn with calls is always followed by a user turn with one result for each. Messages that say
//! nothing are passed over, and results that answer no call are never reached.

use core::cell::Cell;

use super::ids::{Calls, SeenIds};
use super::{Context, IdRules, Writer};
use crate::{Block, Message, Role};

/// What one role says before the other's turn.
#[derive(Debug)]
pub struct Turn<'a> {
    /// Who speaks.
    pub role: Role,
    /// No turn comes before it.
    pub is_first: bool,
    /// The request that it is part of.
    pub context: &'a Context<'a>,
    /// Among these, messages of the other role say nothing.
    pub(super) messages: &'a [Message<'a>],
    /// The messages whose calls this turn answers, and those that may hold the results.
    pub(super) asked: &'a [Message<'a>],
    pub(super) answers: &'a [Message<'a>],
    later: &'a [Message<'a>],
    /// The calls that it makes or answers.
    pub(super) calls: Calls,
    /// Two bits for each question that was asked: that it is known, and its answer.
    memo: Cell<u32>,
    /// [`Self::substance_len`], once it has been counted.
    substance_len: Cell<Option<usize>>,
}

impl Context<'_> {
    /// Calls `write` for each turn. If it `merges`, neighbours of one role make one turn.
    #[inline(always)]
    pub fn turns(
        &self,
        out: &mut Writer<'_>,
        merges: bool,
        ids: &IdRules,
        write: impl Fn(&mut Writer<'_>, &Turn<'_>),
    ) {
        let mut turn = Turn {
            role: Role::User,
            is_first: true,
            context: self,
            messages: &[],
            asked: &[],
            answers: &[],
            later: &self.request.messages,
            calls: Calls::default(),
            memo: Cell::new(0),
            substance_len: Cell::new(None),
        };
        let mut seen = SeenIds::new();
        while turn.advance(merges, ids.unique.then_some(&mut seen)).is_some() {
            write(out, &turn);
            turn.is_first = false;
        }
        if turn.is_first {
            out.reject("the request has no message with content");
        }
    }
}

impl Turn<'_> {
    /// Becomes the next turn, if there is one.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    fn advance(&mut self, merges: bool, seen: Option<&mut SeenIds>) -> Option<()> {
        let len = if self.has_calls() { self.answer(merges)? } else { self.speak(merges, seen)? };
        (self.messages, self.later) = self.later.split_at_checked(len)?;
        self.memo.set(0);
        self.substance_len.set(None);
        Some(())
    }

    /// Starts the turn that follows calls, and returns how many messages it takes.
    #[inline]
    fn answer(&mut self, merges: bool) -> Option<usize> {
        let (mut end, mut len) = (0, None);
        for message in self.later {
            let speaks = self.context.has_substance(message);
            if speaks && message.role == Role::Assistant {
                break;
            }
            end += 1;
            if speaks && !merges {
                len = len.or(Some(end));
            }
        }
        (self.role, self.asked, self.answers) = (Role::User, self.messages, self.later.get(..end)?);
        len.or(Some(end))
    }

    /// Starts a turn at the next message that says something, and returns how many it takes.
    #[inline(always)]
    fn speak(&mut self, merges: bool, mut seen: Option<&mut SeenIds>) -> Option<usize> {
        while !self.context.has_substance(self.later.first()?) {
            self.later.split_off_first();
        }
        (self.role, self.asked, self.calls) = (self.later.first()?.role, &[], self.calls.next());
        let mut len = 0;
        for message in self.later {
            // Results must come directly after calls, so a turn with calls takes in what follows.
            let joins = match message.role == self.role {
                true => len == 0 || merges || self.calls.any(),
                false => merges && !self.calls.any() && !self.context.has_substance(message),
            };
            if !joins {
                break;
            }
            for block in &message.content {
                if let Block::ToolCall(call) = block {
                    self.calls.add(seen.as_mut().is_some_and(|seen| seen.insert(&call.id)));
                }
            }
            len += 1;
        }
        Some(len)
    }

    #[inline]
    fn has_calls(&self) -> bool {
        self.role == Role::Assistant && self.calls.any()
    }

    /// Whether no turn comes after it.
    pub fn is_last(&self) -> bool {
        !self.has_calls() && !self.later.iter().any(|message| self.context.has_substance(message))
    }

    /// Whether this route and model wrote it, as its replay data shows.
    pub fn is_native(&self) -> bool {
        let is_own = |block| self.context.own_replay(block).is_some();
        let mut messages = self.messages.iter().filter(|message| message.role == self.role);
        self.memo(0, || messages.any(|message| message.content.iter().any(is_own)))
    }

    /// How many of its blocks there are up to the last that has substance.
    pub(super) fn substance_len(&self) -> usize {
        let len = self.substance_len.get().unwrap_or_else(|| {
            let own = self.messages.iter().filter(|message| message.role == self.role);
            let blocks = own.flat_map(|message| &message.content).zip(1..);
            blocks
                .fold(0, |len, (block, at)| if self.context.is_substance(block) { at } else { len })
        });
        self.substance_len.set(Some(len));
        len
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
}
