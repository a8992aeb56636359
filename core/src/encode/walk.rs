//! The one loop over blocks that every template shares.

use core::ops::ControlFlow;

use super::results::Results;
use super::{Kind, Part, Turn, Writer};
use crate::{Block, Role};

/// A block's template: says whether it is set, and if so writes it to the writer, given one.
///
/// As a plain function that both asks and writes, it leaves firmware with one copy of the loop and
/// one of each condition.
pub type Visit = fn(Option<&mut Writer<'_>>, &Part<'_>) -> bool;

/// Among the kinds of a walk, asks also for blank blocks that are not signed.
pub const BLANK: u8 = 1 << 7;

impl Turn<'_> {
    /// Visits its results and then its other blocks, where their kind's bit is in `kinds`.
    ///
    /// Says whether any is set. With no writer, it stops at the first.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn walk(&self, out: Option<&mut Writer<'_>>, kinds: u8, visit: Visit) -> bool {
        let mut walk = Walk { turn: self, out, kinds, visit, passed: 0, calls: 0, found: false };
        let _ = walk.turn();
        walk.found
    }

    /// Whether it holds an image or a document, itself or in a result.
    #[inline]
    pub fn has_media(&self) -> bool {
        self.context.has_any(Kind::MEDIA)
            && self.walk(None, Kind::MEDIA | Kind::ToolResult.bit(), |_, part| {
                part.kind != Kind::ToolResult || part.has_media()
            })
    }
}

impl Part<'_> {
    /// Like [`Turn::walk`], for the blocks inside a result.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn walk(&self, out: Option<&mut Writer<'_>>, kinds: u8, visit: Visit) -> bool {
        let mut walk =
            Walk { turn: self.turn, out, kinds, visit, passed: 0, calls: 0, found: false };
        let _ = walk.blocks(self.content());
        walk.found
    }

    /// Whether a result holds an image or a document.
    #[inline]
    pub fn has_media(&self) -> bool {
        self.turn.context.has_any(Kind::MEDIA) && self.walk(None, Kind::MEDIA, |_, _| true)
    }
}

struct Walk<'a, 'w> {
    turn: &'a Turn<'a>,
    out: Option<&'a mut Writer<'w>>,
    kinds: u8,
    visit: Visit,
    /// How many blocks it has passed, and how many calls.
    passed: usize,
    calls: u32,
    found: bool,
}

impl<'a> Walk<'a, '_> {
    #[inline(always)]
    fn turn(&mut self) -> ControlFlow<()> {
        let turn = self.turn;
        if self.kinds & Kind::ToolResult.bit() != 0 && !turn.asked.is_empty() {
            for (block, result) in &mut Results::new(turn.asked, turn.answers) {
                let (kind, ordinal) = (Kind::ToolResult, self.calls);
                let (position, has_gap) = (0, self.found);
                self.offer(&Part { kind, turn, block, result, position, ordinal, has_gap })?;
                self.calls = ordinal.wrapping_add(1);
            }
        }
        self.kinds &= !Kind::ToolResult.bit();
        for message in turn.messages {
            if self.kinds != 0 && message.role == turn.role {
                self.blocks(&message.content)?;
            }
        }
        ControlFlow::Continue(())
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn blocks(&mut self, blocks: &'a [Block<'a>]) -> ControlFlow<()> {
        let (turn, mut previous) = (self.turn, None);
        for block in blocks {
            let (kind, position, ordinal) = (Kind::of(block), self.passed, self.calls);
            self.passed += 1;
            // A model's blocks of one kind run on, as they do around a citation.
            let mut continues =
                previous.replace(kind) == Some(kind) && turn.role == Role::Assistant;
            if kind == Kind::ToolCall {
                (self.calls, continues) = (ordinal.wrapping_add(1), false);
            }
            if self.kinds & kind.bit() != 0
                && (self.kinds & BLANK != 0 || turn.context.keeps(block))
            {
                let has_gap = self.found && !continues;
                self.offer(&Part { kind, turn, block, result: None, position, ordinal, has_gap })?;
            }
        }
        ControlFlow::Continue(())
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    fn offer(&mut self, part: &Part<'_>) -> ControlFlow<()> {
        self.found |= (self.visit)(self.out.as_deref_mut(), part);
        match self.found && self.out.is_none() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }
}
