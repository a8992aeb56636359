//! What is known of the reply as a whole, and how it ends.

use super::blocks::Blocks;
use super::dialect::{Count, Outcome};
use super::fault::{self, Fault};
use super::hook::HookState;
use super::output::Sink;
use super::{DecodeOptions, Dialect, Event};
use crate::storage::Word;
use crate::{Failure, FinishReason, Usage};

#[derive(Debug)]
pub(super) struct Progress {
    pub(super) blocks: Blocks,
    pub(super) counts: Counts,
    pub(super) hook_state: HookState,
    /// The wire's last finish reason, and what it means.
    pub(super) outcome: Option<Outcome>,
    pub(super) reason: Word<31>,
    pub(super) has_model: bool,
    pub(super) has_id: bool,
    pub(super) finished: bool,
}

impl Progress {
    #[inline(always)]
    pub(super) fn new(grows: bool, options: &DecodeOptions) -> Self {
        Self {
            blocks: Blocks::new(grows, options),
            counts: Counts::default(),
            hook_state: HookState::default(),
            outcome: None,
            reason: Word::default(),
            has_model: false,
            has_id: false,
            finished: false,
        }
    }

    /// Ends the reply as the wire's finish reason says, or normally if it gave none.
    pub(super) fn complete(&mut self, sink: &mut Sink<'_>) {
        if let Err(fault) = self.blocks.release_held_text(sink) {
            return self.fault(fault, sink);
        }
        let word = self.reason;
        let reason = match self.outcome.unwrap_or(Outcome::Stop) {
            Outcome::Stop if self.blocks.any_call => FinishReason::ToolCalls,
            Outcome::Stop if self.blocks.started > 0 => FinishReason::Stop,
            Outcome::Stop => return self.fault(fault::EMPTY, sink),
            Outcome::MaxTokens => FinishReason::MaxTokens,
            Outcome::Other => FinishReason::Other { wire: word.text().into() },
            Outcome::Failed(code) => {
                let mut message = Word::<79>::default();
                message.push(b"the provider ended the reply with ");
                message.push(&word);
                return self.finish(Failure::new(code, message.text()).into(), sink);
            }
        };
        self.finish(reason, sink);
    }

    pub(super) fn fault(&mut self, fault: &Fault, sink: &mut Sink<'_>) {
        self.finish(Failure::new(fault.0, fault.1).into(), sink);
    }

    pub(super) fn finish(&mut self, reason: FinishReason<'_>, sink: &mut Sink<'_>) {
        if core::mem::replace(&mut self.finished, true) {
            return;
        }
        // The reply has failed already if there is still text to release, so a limit is moot.
        _ = self.blocks.release_held_text(sink);
        self.blocks.close_all(matches!(reason, FinishReason::ToolCalls), sink);
        if let Some(usage) = self.counts.usage() {
            sink(Event::Usage(usage));
        }
        sink(Event::Finish(reason));
    }
}

impl Dialect {
    pub(super) fn outcome(&self, word: &[u8]) -> Option<Outcome> {
        let mut words = self.words.iter();
        words.find(|(known, _)| known.as_bytes().eq_ignore_ascii_case(word)).map(|known| known.1)
    }
}

/// The last report of each count. Reports are running totals, so they are never added up.
#[derive(Debug, Default)]
pub(super) struct Counts {
    values: [u32; 8],
    known: u8,
}

impl Counts {
    #[inline]
    pub(super) fn set(&mut self, count: Count, value: u32) {
        self.values[count as usize] = value;
        self.known |= 1 << count as u8;
    }

    /// Sets the counts whose bits are in `which`.
    #[cfg(feature = "alloc")]
    pub(super) fn set_each(&mut self, which: u8, values: &[u32; 8]) {
        for (bit, (count, value)) in self.values.iter_mut().zip(values).enumerate() {
            *count = if which >> bit & 1 == 1 { *value } else { *count };
        }
    }

    fn get(&self, count: Count) -> Option<u32> {
        (self.known >> count as u8 & 1 == 1).then_some(self.values[count as usize])
    }

    fn usage(&self) -> Option<Usage> {
        let [input, prompt, read, write, output, answer, reasoning, total] = self.values;
        let uncached = prompt.saturating_sub(read).saturating_sub(write);
        let mut output = output.max(answer.saturating_add(reasoning));
        // Some vendors leave reasoning out of the output, which only the total shows.
        let reported = self.values[Count::Output as usize].saturating_add(reasoning);
        if self.get(Count::Output).is_some() && total == prompt.saturating_add(reported) {
            output = reported;
        }
        (self.known & !(1 << Count::Total as u8) != 0).then(|| Usage {
            input_tokens: if self.get(Count::Input).is_some() { input } else { uncached }.into(),
            cache_read_tokens: self.get(Count::CacheRead).map(u64::from),
            cache_write_tokens: self.get(Count::CacheWrite).map(u64::from),
            output_tokens: output.into(),
            reasoning_tokens: self.get(Count::Reasoning).map(u64::from),
        })
    }
}
