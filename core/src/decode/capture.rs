//! Follows the scanner through a dialect's nodes, and notes the wanted values on the tape.

use core::ops::Range;

use super::Dialect;
use super::dialect::{NONE, Node};
use super::tape::Tape;
use crate::json::{Kind, Visitor};
use crate::storage::Word;

#[derive(Debug)]
pub(super) struct Capture {
    nodes: &'static [Node],
    child: fn(u8, &[u8], bool) -> u8,
    pub(super) tape: Tape,
    /// The innermost container that is a node.
    container: u8,
    /// The node of the next value.
    next: u8,
    /// How many containers that are no node are open.
    unwanted: u16,
    in_scalar: bool,
    /// The start of a key that a read has cut.
    key: Word,
    /// The bits that all keys' nodes have, which is `NONE` until one is known.
    found: u8,
    extras: bool,
    /// The body is one reply, and not a stream.
    pub(super) is_whole_body: bool,
}

impl Capture {
    #[inline]
    pub(super) fn new(dialect: &'static Dialect, grows: bool, extras: bool) -> Self {
        Self {
            nodes: dialect.nodes,
            child: dialect.child,
            tape: Tape::new(grows),
            container: 0,
            next: 0,
            unwanted: 0,
            in_scalar: false,
            key: Word::default(),
            found: NONE,
            extras,
            is_whole_body: false,
        }
    }

    #[inline]
    pub(super) fn reset(&mut self) {
        (self.next, self.unwanted, self.in_scalar) = (0, 0, false);
        self.key.clear();
        self.tape.clear();
    }

    #[inline(always)]
    fn wants(&self, node: &Node) -> u8 {
        node.wants[usize::from(self.extras)]
    }

    pub(super) fn knows_a_key(&self) -> bool {
        self.found != NONE
    }

    /// Whether the next value's bytes are wanted, if it is wanted at all.
    #[inline(always)]
    fn wants_scalar(&self, kind: Kind) -> Option<bool> {
        if self.next == NONE || kind == Kind::Null {
            return None;
        }
        let node = self.nodes.get(usize::from(self.next))?;
        let wants = self.wants(node);
        (wants & (Node::SCALAR | Node::PRESENCE) != 0).then_some(wants & Node::SCALAR != 0)
    }
}

impl Visitor for Capture {
    #[inline(always)]
    fn sprints(&self) -> bool {
        true
    }

    fn key_piece(&mut self, raw: &[u8]) {
        self.key.push(raw);
    }

    fn key(&mut self, raw: &[u8], escaped: bool) {
        self.key.push(raw);
        let key = if escaped { Word::unescaped(&self.key) } else { self.key };
        self.key.clear();
        self.plain_key(&key, 0..key.len());
    }

    #[inline(always)]
    fn plain_key(&mut self, input: &[u8], span: Range<usize>) {
        // Inside an unwanted container, `next` stays `NONE`.
        if self.unwanted == 0
            && let Some(key) = input.get(span)
        {
            self.next = (self.child)(self.container, key, self.is_whole_body);
            self.found &= self.next;
        }
    }

    fn begin_scalar(&mut self, kind: Kind, at: usize) {
        if let Some(keep_bytes) = self.wants_scalar(kind) {
            self.in_scalar = self.tape.open(self.next, kind, at, keep_bytes);
        }
    }

    fn end_scalar(&mut self, end: usize, shrinkage: u16) {
        if core::mem::take(&mut self.in_scalar) {
            self.tape.close_scalar(end, shrinkage);
        }
    }

    #[inline(always)]
    fn plain_scalar(&mut self, kind: Kind, start: usize, end: usize) {
        if let Some(keep_bytes) = self.wants_scalar(kind) {
            self.tape.add_scalar(self.next, kind, start..end, keep_bytes);
        }
    }

    #[inline(always)]
    fn begin_container(&mut self, kind: Kind, at: usize) {
        let Some(node) = self.nodes.get(usize::from(self.next)) else {
            self.unwanted += 1;
            return;
        };
        if self.wants(node) & Node::OF_CONTAINERS != 0 {
            self.tape.open(self.next, kind, at, self.wants(node) & Node::RAW != 0);
        }
        (self.container, self.next) = (self.next, node.element);
    }

    #[inline(always)]
    fn end_container(&mut self, end: usize, empty: bool) {
        if self.unwanted > 0 {
            self.unwanted -= 1;
            return;
        }
        let Some(node) = self.nodes.get(usize::from(self.container)) else { return };
        let wants = self.wants(node);
        if wants & Node::OF_CONTAINERS != 0 {
            let counts = if empty { Node::EMPTY } else { Node::OF_CONTAINERS & !Node::ELEMENT };
            self.tape.close_container(self.container, end, wants & counts != 0);
        }
        // In an array the next value is of the same node. In an object, a key comes first.
        (self.container, self.next) = (node.parent, self.container);
    }
}
