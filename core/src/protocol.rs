//! Checks a stream of chunks against the protocol.

use alloc::collections::BTreeMap;
use alloc::string::String;
use core::fmt;

use crate::json::validate;
use crate::{Block, BlockType, Chunk, FinishReason};

/// Checks the chunks of one reply, for the tests of a provider that makes its own.
///
/// ```
/// # use tokenwire_core::{Chunk, ProtocolChecker};
/// let stray = Chunk::TextDelta { index: 0, text: "Hello".into() };
/// let violation = ProtocolChecker::new().check(&stray).unwrap_err();
/// assert_eq!(violation.to_string(), "chunk 0: no block of this kind is open at its index");
/// ```
#[derive(Debug, Default)]
pub struct ProtocolChecker {
    /// Each open block's kind and joined deltas.
    open: BTreeMap<u32, (BlockType, String)>,
    started: u32,
    seen: usize,
    any_call: bool,
    usage: bool,
    finished: bool,
}

/// A rule of the protocol that a stream broke.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Violation {
    /// How many chunks came before the one at fault.
    pub position: usize,
    /// What is wrong.
    pub problem: &'static str,
}

const STRAY: &str = "no block of this kind is open at its index";

fn require(holds: bool, problem: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(problem) }
}

impl ProtocolChecker {
    /// A checker that has seen nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Checks the next chunk.
    pub fn check(&mut self, chunk: &Chunk) -> Result<(), Violation> {
        let position = self.seen;
        self.seen += 1;
        self.step(chunk).map_err(|problem| Violation { position, problem })
    }

    /// Checks that the stream may end here.
    pub fn end(&self) -> Result<(), Violation> {
        require(self.finished, "the stream ended without a finish")
            .map_err(|problem| Violation { position: self.seen, problem })
    }

    fn step(&mut self, chunk: &Chunk) -> Result<(), &'static str> {
        require(!self.finished, "nothing may follow the finish")?;
        require(
            !self.usage || matches!(chunk, Chunk::Finish { .. }),
            "only the finish may follow usage",
        )?;
        match chunk {
            Chunk::BlockStart { index, block_type } => {
                require(*index == self.started, "block indexes must count up from 0")?;
                self.open.insert(*index, (*block_type, String::new()));
                self.started += 1;
                self.any_call |= *block_type == BlockType::ToolCall;
                Ok(())
            }
            Chunk::TextDelta { index, text } => self.delta(*index, BlockType::Text, text),
            Chunk::ReasoningDelta { index, text } => self.delta(*index, BlockType::Reasoning, text),
            Chunk::ToolCallDelta { index, arguments_delta, .. } => {
                self.delta(*index, BlockType::ToolCall, arguments_delta)
            }
            Chunk::BlockEnd { index, block } => self.block_end(*index, block),
            Chunk::Usage { .. } => {
                self.usage = true;
                Ok(())
            }
            Chunk::Finish { reason, .. } => {
                self.finished = true;
                require(self.open.is_empty(), "every block must end before the finish")?;
                match reason {
                    FinishReason::Stop if self.any_call => {
                        Err("a normal end with a call is tool-calls")
                    }
                    FinishReason::Stop => {
                        require(self.started > 0, "a stop with no block is EMPTY_RESPONSE")
                    }
                    FinishReason::ToolCalls => require(self.any_call, "tool-calls needs a call"),
                    _ => Ok(()),
                }
            }
        }
    }

    fn delta(&mut self, index: u32, kind: BlockType, text: &str) -> Result<(), &'static str> {
        let block = self.open.get_mut(&index).filter(|block| block.0 == kind).ok_or(STRAY)?;
        block.1.push_str(text);
        Ok(())
    }

    fn block_end(&mut self, index: u32, block: &Block<'_>) -> Result<(), &'static str> {
        let (kind, joined) = self.open.remove(&index).ok_or(STRAY)?;
        match (kind, block) {
            (BlockType::Text, Block::Text { text, .. })
            | (BlockType::Reasoning, Block::Reasoning { text, .. }) => {
                require(*text == *joined, "a block's deltas must join to its text")
            }
            (BlockType::ToolCall, Block::ToolCall(call)) => {
                require(!call.id.is_empty(), "a call needs an id")?;
                let valid = validate(&call.arguments).is_ok();
                require(
                    valid || call.incomplete,
                    "a call whose arguments are not JSON is incomplete",
                )?;
                // The deltas may have been snapshots, of which the last one counts.
                let (joined, arguments) = (joined.trim_ascii(), call.arguments.trim_ascii());
                let none = arguments == "{}" && matches!(joined, "" | "null");
                require(
                    none || joined.ends_with(arguments),
                    "a call's deltas must join to its arguments",
                )
            }
            (BlockType::Opaque, Block::Opaque { .. }) => Ok(()),
            _ => Err(STRAY),
        }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "chunk {}: {}", self.position, self.problem)
    }
}

impl core::error::Error for Violation {}
