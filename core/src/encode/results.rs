//! Pairs a turn's calls with their results.

#[cfg(feature = "alloc")]
use alloc::collections::BTreeMap;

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
    #[cfg(feature = "alloc")]
    index: Index<'a>,
}

/// Takes over from the search when very many results are missing or out of order.
#[cfg(feature = "alloc")]
#[derive(Debug, Default)]
struct Index<'a> {
    /// How many blocks have been searched in vain.
    passed: usize,
    /// The results by id and position.
    results: BTreeMap<(&'a str, usize), &'a ToolResult<'a>>,
    /// The position of the last result found, counting from one.
    last: usize,
}

#[cfg(feature = "alloc")]
impl<'a> Index<'a> {
    const WORTH_IT: usize = 4096;

    #[cold]
    fn find(
        &mut self,
        id: &'a str,
        answers: &'a [Message<'a>],
        last: Option<&ToolResult<'a>>,
    ) -> Option<&'a ToolResult<'a>> {
        if self.passed != usize::MAX {
            self.passed = usize::MAX;
            for (block, at) in Blocks::of(answers).zip(1..) {
                let Block::ToolResult(result) = block else { continue };
                self.results.insert((&result.tool_call_id, at), result);
                if last.is_some_and(|last| core::ptr::eq(last, result)) {
                    self.last = at;
                }
            }
        }
        let later = self.results.range((id, self.last + 1)..(id, usize::MAX));
        let earlier = self.results.range((id, 0)..(id, self.last));
        let (&(_, at), &result) = later.chain(earlier).next()?;
        self.last = at;
        Some(result)
    }
}

impl<'a> Results<'a> {
    #[inline]
    pub(super) fn new(asked: &'a [Message<'a>], answers: &'a [Message<'a>]) -> Self {
        Self {
            calls: Blocks::of(asked),
            answers,
            cursor: Blocks::of(answers),
            last: None,
            #[cfg(feature = "alloc")]
            index: Index::default(),
        }
    }

    #[cfg_attr(target_os = "none", inline(never))]
    fn find(&mut self, id: &'a str) -> Option<&'a ToolResult<'a>> {
        #[cfg(feature = "alloc")]
        if self.index.passed > Index::WORTH_IT {
            return self.index.find(id, self.answers, self.last);
        }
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
                #[cfg(feature = "alloc")]
                (self.index.passed += 1);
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
