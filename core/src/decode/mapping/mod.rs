//! Runs a dialect's rules over the values of one complete event.

mod content;
mod extras;
mod notes;

pub(super) use self::notes::Said;
use super::blocks::Address;
use super::dialect::{ALWAYS, Action, KeyKind, NONE, Node, Rule, Rules, Step};
use super::fault::{self, Result};
use super::output::Sink;
use super::reply::Progress;
use super::tape::Entry;
use super::trace::Trace;
use super::{Dialect, WireValue};
use crate::bytes::{HASH_START, hash, same_bytes};

pub(super) struct Mapping<'a, 'k> {
    pub(super) dialect: &'static Dialect,
    pub(super) name: &'a [u8],
    pub(super) entries: &'a [Entry],
    pub(super) piece: &'a [u8],
    pub(super) scratch: &'a [u8],
    pub(super) progress: &'a mut Progress,
    pub(super) sink: &'a mut Sink<'k>,
    pub(super) trace: &'a mut Trace,
    pub(super) said: Said<'a>,
}

/// The values of the event, or of one element of an array in it.
struct Scope {
    /// The position of the first of them on the tape, and the one after the last.
    start: usize,
    end: usize,
    /// The bits of the values that are there, and of the literals that they match.
    present: u64,
}

impl<'a> Mapping<'a, '_> {
    /// Maps the event, and ends the reply if it says so.
    #[inline]
    pub(super) fn run(&mut self) -> Result {
        let mut scope = self.scope(0, 0)?;
        for key in self.dialect.event_names {
            scope.present |= u64::from(same_bytes(key.name.as_bytes(), self.name)) << (key.to % 64);
        }
        self.rules(self.dialect.rules, &scope, Address::default())?;
        self.conclude();
        Ok(())
    }

    /// Reads the values below `head`, from `start` on. Each literal is compared here, once.
    #[inline(always)]
    fn scope(&mut self, head: u8, start: usize) -> Result<Scope> {
        let nodes = self.dialect.nodes;
        let last = nodes.get(usize::from(head)).map_or(0, |node| node.last);
        let (mut end, mut present) = (start, 1 << ALWAYS);
        while let Some(entry) = self.entries.get(end)
            && let Some(node) = nodes.get(usize::from(entry.node))
        {
            let is_head = entry.node == head && end == start;
            if !is_head && (entry.node <= head || entry.node > last) {
                break;
            } else if is_head || node.scope == head {
                present |= 1 << if is_head { 0 } else { node.bit % 64 };
                if node.wants[0] & Node::LITERAL != 0
                    && (is_head || node.wants[0] & Node::ELEMENT == 0)
                {
                    present |= self.literals(node, entry, end)?;
                }
            }
            end += 1;
        }
        Ok(Scope { start, end, present })
    }

    #[inline]
    fn literals(&mut self, node: &Node, entry: &Entry, at: usize) -> Result<u64> {
        self.trace.read(at);
        let (mut matched, len) = (0, entry.text_len());
        for key in node.candidates(len) {
            // A value of another length need not have fitted the scratch.
            if key.name.len() == len && key.kind == KeyKind::Literal && self.peek(at)?.is(key.name)
            {
                matched |= 1 << (key.to % 64);
            }
        }
        Ok(matched)
    }

    fn rules(&mut self, rules: &Rules, scope: &Scope, address: Address) -> Result {
        let mut applied = false;
        for rule in rules.list {
            let found = scope.present & rule.mask;
            if found == 0 || (rule.needs_all && found != rule.mask) {
                applied &= rule.otherwise;
            } else if !(rule.otherwise && applied) {
                applied = self.apply(rule, scope, address)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn apply(&mut self, rule: &Rule, scope: &Scope, mut address: Address) -> Result<bool> {
        for &Step { node, bit, ref action } in rule.steps {
            if scope.present >> (bit % 64) & 1 == 0 {
                continue;
            }
            let at = match self.find(scope, node) {
                Some(at) => at,
                None if node == NONE => usize::MAX,
                None => continue,
            };
            match *action {
                Action::Shape(rules) if scope.present & rules.any == 0 => {}
                Action::Shape(rules) => self.rules(rules, scope, address)?,
                Action::Each(rules) => self.each(rules, node, at, address, false)?,
                Action::EachAsBlock(rules) => self.each(rules, node, at, address, true)?,
                Action::Block if address.key != Address::UNKEYED => {}
                Action::Block => address.key = hash(HASH_START, self.read(at)?.raw).max(2),
                Action::Part => address.part = hash(!address.part, self.read(at)?.raw),
                Action::Tag(tag) => address.part = hash(!address.part, &[tag]),
                Action::Model if self.progress.has_model => {}
                Action::ResponseId if self.progress.has_id => {}
                Action::Fallback(kind) if self.said.has_given(kind) => return Ok(false),
                Action::Fallback(_) => {}
                Action::Count(count) => self.count(count, at)?,
                Action::Append(kind) => self.text(kind, at, address, false)?,
                Action::Snapshot(kind) => self.text(kind, at, address, true)?,
                Action::Call { id, name, arguments, snapshot } => {
                    self.call([id, name, arguments], snapshot, scope, address)?;
                }
                Action::Close(kind) => self.close(kind, address)?,
                Action::With(function) => self.with(function, at, address)?,
                Action::Extra(extra) => self.extra(extra, at, address)?,
                _ => self.note(action, at)?,
            }
        }
        Ok(true)
    }

    #[inline(never)]
    fn each(
        &mut self,
        rules: &Rules,
        head: u8,
        mut at: usize,
        mut address: Address,
        own_block: bool,
    ) -> Result {
        if own_block {
            address = Address { key: Address::ELEMENT, part: 0 };
        }
        // An element of the next array of this kind comes after an entry of a node above.
        while self.entries.get(at).is_some_and(|entry| entry.node == head) {
            let scope = self.scope(head, at)?;
            self.rules(rules, &scope, address)?;
            if own_block {
                self.close(None, address)?;
            }
            at = scope.end;
        }
        Ok(())
    }

    #[inline(always)]
    fn find(&self, scope: &Scope, node: u8) -> Option<usize> {
        let entries = self.entries.get(scope.start..scope.end).filter(|_| node != NONE)?;
        Some(scope.start + entries.iter().position(|entry| entry.node == node)?)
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
    fn is_scalar(&self, at: usize) -> bool {
        use crate::json::Kind::{Number, String};
        self.entries.get(at).is_some_and(|entry| matches!(entry.kind, String | Number))
    }
}
