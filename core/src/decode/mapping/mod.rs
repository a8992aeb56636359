//! What a dialect's rules can do with the values of one complete event.
//!
//! The derive writes the rules as calls of the public methods here. Each names its value by node,
//! and does nothing if that is absent.

mod content;
mod extras;
mod notes;

use core::ops::Range;

pub use self::extras::Extra;
pub(super) use self::extras::{RUN_EXTRA, RunExtra};
pub(super) use self::notes::Said;
use super::blocks::Address;
use super::dialect::{MAX_NAME, NONE, Node};
use super::fault::{self, Result};
use super::output::Sink;
use super::reply::Progress;
use super::tape::Entry;
use super::trace::Trace;
use super::{Dialect, WireValue};
use crate::bytes::{HASH_START, hash};
use crate::storage::Word;

/// One event, while the rules run.
#[expect(missing_debug_implementations)]
pub struct Mapping<'a, 'k> {
    pub(super) dialect: &'static Dialect,
    pub(super) name: &'a [u8],
    pub(super) entries: &'a [Entry],
    /// The entries of the event, or of the array's element that the rules are in.
    pub(super) scope: Range<usize>,
    pub(super) piece: &'a [u8],
    pub(super) scratch: &'a [u8],
    pub(super) progress: &'a mut Progress,
    pub(super) sink: &'a mut Sink<'k>,
    pub(super) trace: &'a mut Trace,
    pub(super) said: Said<'a>,
}

/// One bit for each value that a scope has, and for each literal that they match.
#[derive(Clone, Copy, Debug)]
pub struct Facts(u64);

impl Facts {
    /// Whether one of `bits` holds.
    #[inline(always)]
    pub fn any(self, bits: u64) -> bool {
        self.0 & bits != 0
    }

    /// Whether all of `bits` hold.
    #[inline(always)]
    pub fn all(self, bits: u64) -> bool {
        self.0 & bits == bits
    }
}

/// A walk through an array.
#[derive(Debug)]
pub struct Elements {
    head: u8,
    next: usize,
    outer: Range<usize>,
}

impl<'a> Mapping<'a, '_> {
    /// Maps the event, and ends the reply if it says so.
    #[inline]
    pub(super) fn run(&mut self) -> Result {
        let Facts(mut facts) = self.survey(0, 0)?;
        if self.dialect.reads_names {
            facts |= (self.dialect.literals)(NONE, self.name);
        }
        (self.dialect.map)(self, Facts(facts))?;
        // The memo knows a block by its position.
        #[cfg(feature = "alloc")]
        (self.trace.disturbed |= core::mem::take(&mut self.progress.blocks.open.fetched));
        self.conclude();
        Ok(())
    }

    /// Makes the values below `head`, from `start` on, the scope. Each literal is compared here, once.
    #[cfg_attr(feature = "alloc", inline(always))]
    fn survey(&mut self, head: u8, start: usize) -> Result<Facts> {
        let nodes = self.dialect.nodes;
        let last = nodes.get(usize::from(head)).map_or(0, |node| node.last);
        let (mut end, mut facts) = (start, 0);
        let mut entries = self.entries.get(start..).unwrap_or_default().iter();
        if head != 0
            && let Some(entry) = entries.next()
        {
            // An element's literals are facts of its own scope, and not of the one around it.
            if nodes.get(usize::from(head)).is_some_and(|node| node.wants[0] & Node::LITERAL != 0) {
                facts = self.literals(entry, end)?;
            }
            (end, facts) = (end + 1, facts | 1);
        }
        for entry in entries {
            let Some(node) = nodes.get(usize::from(entry.node)) else { break };
            if node.scope == head {
                facts |= 1 << (node.bit % 64);
                if node.wants[0] & (Node::LITERAL | Node::ELEMENT) == Node::LITERAL {
                    facts |= self.literals(entry, end)?;
                }
            } else if entry.node <= head || entry.node > last {
                break;
            }
            end += 1;
        }
        self.scope = start..end;
        Ok(Facts(facts))
    }

    #[cfg_attr(feature = "alloc", inline(always))]
    fn literals(&mut self, entry: &Entry, at: usize) -> Result<u64> {
        self.trace.read(at);
        let literals = self.dialect.literals;
        match entry.bytes(self.piece, self.scratch) {
            Some(text) if entry.shrinkage == 0 => Ok(literals(entry.node, text)),
            Some(raw) => Ok(literals(entry.node, &<Word>::unescaped(raw))),
            // A value that is too long to match need not have fitted the scratch.
            None if entry.text_len() > MAX_NAME => Ok(0),
            None => Err(fault::LARGE_VALUE),
        }
    }

    /// Starts before the first element at `head`.
    #[inline]
    pub fn elements(&self, head: u8) -> Elements {
        Elements { head, next: self.find(head).unwrap_or(usize::MAX), outer: self.scope.clone() }
    }

    /// Makes the next element the scope, or after the last goes back to the scope around them.
    #[cfg_attr(feature = "alloc", inline(always))]
    pub fn enter(&mut self, elements: &mut Elements) -> Result<Option<Facts>> {
        // An element of the next array of this kind comes after an entry of a node above.
        if self.entries.get(elements.next).is_none_or(|entry| entry.node != elements.head) {
            self.scope = elements.outer.clone();
            return Ok(None);
        }
        let facts = self.survey_element(elements.head, elements.next)?;
        elements.next = self.scope.end;
        Ok(Some(facts))
    }

    #[inline(never)]
    fn survey_element(&mut self, head: u8, start: usize) -> Result<Facts> {
        self.survey(head, start)
    }

    /// The address with the value as its key, unless it has one.
    #[inline]
    pub fn block(&mut self, node: u8, mut address: Address) -> Result<Address> {
        if address.key == Address::UNKEYED
            && let Some(at) = self.find(node)
        {
            address.key = hash(HASH_START, self.read(at)?.raw).max(2);
        }
        Ok(address)
    }

    /// The address with the value added to its part.
    pub fn part(&mut self, node: u8, mut address: Address) -> Result<Address> {
        if let Some(at) = self.find(node) {
            address.part = hash(!address.part, self.read(at)?.raw);
        }
        Ok(address)
    }

    /// The address set apart, for a rule that marks its blocks.
    #[inline]
    pub fn tag(&self, tag: u8, address: Address) -> Result<Address> {
        Ok(Address { part: hash(!address.part, &[tag]), ..address })
    }

    /// The position of the scope's first value at `node`.
    #[inline]
    fn find(&self, node: u8) -> Option<usize> {
        let entries = self.entries.get(self.scope.clone())?;
        Some(self.scope.start + entries.iter().position(|entry| entry.node == node)?)
    }

    #[inline]
    fn peek(&self, at: usize) -> Result<WireValue<'a>> {
        let entry = self.entries.get(at).ok_or(fault::LARGE_VALUE)?;
        let raw = entry.bytes(self.piece, self.scratch).ok_or(fault::LARGE_VALUE)?;
        Ok(WireValue { raw, kind: entry.kind, escaped: entry.shrinkage != 0 })
    }

    /// Like `peek`, for a value whose bytes decide something.
    #[inline]
    fn read(&mut self, at: usize) -> Result<WireValue<'a>> {
        self.trace.read(at);
        self.peek(at)
    }

    /// Another rule may want a container where this one wants a string or a number.
    #[inline]
    fn find_scalar(&self, node: u8) -> Option<usize> {
        use crate::json::Kind::{Number, String};
        self.find(node).filter(|&at| {
            self.entries.get(at).is_some_and(|entry| matches!(entry.kind, String | Number))
        })
    }
}
