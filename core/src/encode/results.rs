//! Pairs a turn's calls with their results.

use crate::{Block, Message, ToolResult};

/// The blocks of a run of messages. `flat_map` would also carry a cursor for the far end.
#[derive(Clone, Debug)]
pub(super) struct Blocks<'a> {
    blocks: core::slice::Iter<'a, Block<'a>>,
    messages: core::slice::Iter<'a, Message<'a>>,
}

impl<'a> Blocks<'a> {
    #[inline]
    pub(super) fn of(messages: &'a [Message<'a>]) -> Self {
        Self { blocks: [].iter(), messages: messages.iter() }
    }
}

impl<'a> Iterator for Blocks<'a> {
    type Item = &'a Block<'a>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            match self.blocks.next() {
                None => self.blocks = self.messages.next()?.content.iter(),
                block => return block,
            }
        }
    }
}

/// Each call of a turn, in order, with its result if it has one.
#[derive(Debug)]
pub(super) struct Results<'a> {
    calls: Blocks<'a>,
    answers: &'a [Message<'a>],
    /// What follows the last result found. Results mostly come in order, so a search starts here.
    cursor: Blocks<'a>,
    last: Option<&'a ToolResult<'a>>,
}

impl<'a> Results<'a> {
    #[inline]
    pub(super) fn new(asked: &'a [Message<'a>], answers: &'a [Message<'a>]) -> Self {
        Self { calls: Blocks::of(asked), answers, cursor: Blocks::of(answers), last: None }
    }

    #[cfg_attr(target_os = "none", inline(never))]
    fn find(&mut self, id: &str) -> Option<&'a ToolResult<'a>> {
        let mut search = self.cursor.clone();
        for _ in 0..2 {
            while let Some(block) = search.next() {
                // Where two calls share an id, one result does not answer both.
                if let Block::ToolResult(result) = block
                    && result.tool_call_id == id
                    && !self.last.is_some_and(|last| core::ptr::eq(last, result))
                {
                    (self.cursor, self.last) = (search, Some(result));
                    return self.last;
                }
            }
            search = Blocks::of(self.answers);
        }
        None
    }
}

impl<'a> Iterator for Results<'a> {
    type Item = (&'a Block<'a>, Option<&'a ToolResult<'a>>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let block @ Block::ToolCall(call) = self.calls.next()? {
                return Some((block, self.find(&call.id)));
            }
        }
    }
}
