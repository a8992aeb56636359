//! Pairs a turn's calls with their results.

#[cfg(feature = "alloc")]
use alloc::collections::{BTreeMap, VecDeque};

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

    #[inline]
    fn next_call(&mut self) -> Option<(&'a Block<'a>, &'a str)> {
        loop {
            if let block @ Block::ToolCall(call) = self.next()? {
                return Some((block, &call.id));
            }
        }
    }

    #[inline]
    fn next_result(&mut self) -> Option<&'a ToolResult<'a>> {
        loop {
            if let Block::ToolResult(result) = self.next()? {
                return Some(result);
            }
        }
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
///
/// Where calls share an id, the first gets the first result with that id, and so on.
#[derive(Debug)]
pub(super) struct Results<'a> {
    asked: &'a [Message<'a>],
    answers: &'a [Message<'a>],
    calls: Blocks<'a>,
    /// How many calls have been paired.
    paired: usize,
    /// The results to come, while each has stood in its call's place. After that it is empty.
    in_order: Blocks<'a>,
    #[cfg(feature = "alloc")]
    searches: u32,
    /// Takes over from the search: the results that are not taken yet, by id.
    #[cfg(feature = "alloc")]
    index: Option<BTreeMap<&'a str, VecDeque<&'a ToolResult<'a>>>>,
}

impl<'a> Results<'a> {
    #[inline]
    pub(super) fn new(asked: &'a [Message<'a>], answers: &'a [Message<'a>]) -> Self {
        Self {
            asked,
            answers,
            calls: Blocks::of(asked),
            paired: 0,
            in_order: Blocks::of(answers),
            #[cfg(feature = "alloc")]
            searches: 0,
            #[cfg(feature = "alloc")]
            index: None,
        }
    }

    #[cfg_attr(feature = "alloc", cold)]
    fn search(&mut self, id: &str) -> Option<&'a ToolResult<'a>> {
        self.in_order = Blocks::of(&[]);
        #[cfg(feature = "alloc")]
        if self.searches == super::MAX_SEARCHES {
            return self.look_up(id);
        } else {
            self.searches += 1;
        }
        let (mut calls, mut results) = (Blocks::of(self.asked), Blocks::of(self.answers));
        let mut found = None;
        // Each call with this id takes a result, and this call is the last of them.
        for _ in 0..self.paired + 1 {
            if calls.next_call()?.1 == id {
                found = loop {
                    let result = results.next_result()?;
                    if result.tool_call_id == id {
                        break Some(result);
                    }
                };
            }
        }
        found
    }

    #[cfg(feature = "alloc")]
    fn look_up(&mut self, id: &str) -> Option<&'a ToolResult<'a>> {
        let index = self.index.get_or_insert_with(|| {
            let (mut calls, mut results) = (Blocks::of(self.asked), Blocks::of(self.answers));
            let mut index = BTreeMap::<_, VecDeque<_>>::new();
            while let Some(result) = results.next_result() {
                index.entry(result.tool_call_id.as_str()).or_default().push_back(result);
            }
            for (_, earlier) in core::iter::from_fn(|| calls.next_call()).take(self.paired) {
                index.get_mut(earlier).and_then(VecDeque::pop_front);
            }
            index
        });
        index.get_mut(id)?.pop_front()
    }
}

impl<'a> Iterator for Results<'a> {
    type Item = (&'a Block<'a>, Option<&'a ToolResult<'a>>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (call, id) = self.calls.next_call()?;
        let in_place = self.in_order.next_result().filter(|result| result.tool_call_id == id);
        let result = in_place.or_else(|| self.search(id));
        self.paired += 1;
        Some((call, result))
    }
}
