//! Moves reasoning that a model wrote between `<think>` tags out of its text.

use super::{Address, Blocks};
use crate::decode::fault::{self, Result};
use crate::decode::output::Sink;
use crate::json::Unescaper;
use crate::storage::Word;
use crate::{BlockType, ThinkTags, WireValue};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    /// There has been only white space, so the opening tag may come.
    Before,
    /// The same, but the reply is reasoning whether it comes or not.
    BeforeInside,
    Inside,
    /// Tags in the answer itself are left alone.
    After,
}

type Split = fn(&mut Blocks, u32, WireValue<'_>, &mut Sink<'_>) -> Result;
type Release = fn(&mut Blocks, &mut Sink<'_>) -> Result;

#[derive(Debug)]
pub(crate) struct Splitter {
    /// Splitting is reached only through these, so firmware that keeps the tags does not link it.
    steps: Option<&'static (Split, Release)>,
    stage: Stage,
    /// What may turn out to be a tag, with any white space before an opening one.
    held: Word<19>,
    /// The key of the text that was split last, if it `has_split` any.
    key: u32,
    has_split: bool,
    unescaper: Unescaper,
}

impl Splitter {
    #[inline(always)]
    pub(crate) fn new(tags: ThinkTags) -> Self {
        const STEPS: &(Split, Release) = &(Blocks::split, Blocks::release);
        let (stage, steps) = match tags {
            ThinkTags::Keep => (Stage::After, None),
            ThinkTags::Split => (Stage::Before, Some(STEPS)),
            ThinkTags::StartsInside => (Stage::BeforeInside, Some(STEPS)),
        };
        Self {
            steps,
            stage,
            held: Word::default(),
            key: 0,
            has_split: false,
            unescaper: Unescaper::default(),
        }
    }

    pub(crate) fn covers(&self, key: u32) -> bool {
        self.has_split && self.key == key
    }

    #[inline]
    pub(super) fn holds_text(&self) -> bool {
        self.steps.is_some() && !(self.held.is_empty() && self.unescaper.is_idle())
    }

    /// What takes the next text, while a tag may still come.
    #[inline]
    pub(crate) fn split(&self) -> Option<Split> {
        let is_active = self.stage != Stage::After || !self.unescaper.is_idle();
        self.steps.filter(|_| is_active).map(|steps| steps.0)
    }
}

impl Blocks {
    /// Gives `value` to the text or the reasoning at `key`, as the tags say.
    fn split(&mut self, key: u32, value: WireValue<'_>, sink: &mut Sink<'_>) -> Result {
        // Refused whole, so that the text given does not depend on the size of the pieces.
        if value.raw.len() + self.splitter.held.len() > self.output.room {
            return Err(fault::LARGE_REPLY);
        }
        (self.splitter.key, self.splitter.has_split) = (key, true);
        let (mut unescaper, mut result) = (core::mem::take(&mut self.splitter.unescaper), Ok(()));
        self.output.fork().unescape(value, &mut unescaper, |text| {
            result = result.and_then(|()| self.route(text.as_bytes(), sink));
        });
        self.splitter.unescaper = unescaper;
        result
    }

    fn route(&mut self, mut text: &[u8], sink: &mut Sink<'_>) -> Result {
        while let [byte, rest @ ..] = text {
            let inside = self.splitter.stage == Stage::Inside;
            let held = &mut self.splitter.held;
            if self.splitter.stage == Stage::After || (inside && held.is_empty() && *byte != b'<') {
                let run = text.iter().position(|&byte| inside && byte == b'<');
                let (run, rest) =
                    text.split_at_checked(run.unwrap_or(text.len())).unwrap_or_default();
                self.give(run, sink)?;
                text = rest;
                continue;
            }
            let tag: &[u8] = if inside { b"</think>" } else { b"<think>" };
            let matched = held.trim_ascii_start().len();
            if tag.get(matched) == Some(byte) || (matched == 0 && byte.is_ascii_whitespace()) {
                if matched > 0 || held.len() <= tag.len() {
                    held.push(&[*byte]);
                } else {
                    // So much white space leaves no room for the tag behind it.
                    self.release(sink)?;
                    continue;
                }
                text = rest;
                if matched + 1 == tag.len() {
                    held.clear();
                    self.splitter.stage = if inside { Stage::After } else { Stage::Inside };
                    self.close(Some(BlockType::Reasoning), self.splitter.key, sink)?;
                }
            } else if self.splitter.stage == Stage::BeforeInside {
                // What is held may yet be the start of the closing tag.
                let earlier = core::mem::take(held);
                self.splitter.stage = Stage::Inside;
                self.route(&earlier, sink)?;
            } else {
                self.release(sink)?;
                self.splitter.stage = if inside { Stage::Inside } else { Stage::After };
            }
        }
        Ok(())
    }

    /// Gives up waiting for the rest of a tag.
    #[inline]
    pub(crate) fn release_held_text(&mut self, sink: &mut Sink<'_>) -> Result {
        self.splitter.steps.map_or(Ok(()), |(_, release)| release(self, sink))
    }

    fn release(&mut self, sink: &mut Sink<'_>) -> Result {
        let mut held = core::mem::take(&mut self.splitter.held);
        self.splitter.unescaper.flush(&mut |replacement| held.push(replacement));
        if held.is_empty() { Ok(()) } else { self.give(&held, sink) }
    }

    fn give(&mut self, text: &[u8], sink: &mut Sink<'_>) -> Result {
        let kind = match self.splitter.stage {
            Stage::Inside | Stage::BeforeInside => BlockType::Reasoning,
            Stage::Before | Stage::After => BlockType::Text,
        };
        let at = self.find_or_start(kind, Address { key: self.splitter.key, part: 0 }, sink)?;
        self.append(at, WireValue::plain(text), 0, sink).map(drop)
    }
}
