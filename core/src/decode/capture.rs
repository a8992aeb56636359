//! Follows the scanner through a dialect's nodes, and notes the wanted values on the tape.

use super::dialect::{NONE, Node};
use super::tape::Tape;
use crate::json::{Kind, Visitor, spells};
use crate::storage::Word;

#[derive(Debug)]
pub(super) struct Capture {
    nodes: &'static [Node],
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
    pub(super) knows_a_key: bool,
    pub(super) extras: bool,
    pub(super) whole_body: bool,
}

impl Capture {
    #[inline]
    pub(super) fn new(nodes: &'static [Node], grows: bool) -> Self {
        Self {
            nodes,
            tape: Tape::new(grows),
            container: 0,
            next: 0,
            unwanted: 0,
            in_scalar: false,
            key: Word::default(),
            knows_a_key: false,
            extras: true,
            whole_body: false,
        }
    }

    #[inline]
    pub(super) fn reset(&mut self) {
        (self.container, self.next, self.unwanted, self.in_scalar) = (0, 0, 0, false);
        self.key.clear();
        self.tape.clear();
    }

    #[inline(always)]
    fn wants(&self, node: &Node) -> u8 {
        node.wants[usize::from(self.extras)]
    }

    #[inline(always)]
    fn child(&self, node: &Node, is: impl Fn(&str) -> bool) -> u8 {
        let found = node.keys.iter().find(|key| is(key.name) && (self.whole_body || !key.whole));
        found.map_or(NONE, |key| key.node)
    }

    #[cold]
    fn child_of_odd_key(&mut self, node: &Node, raw: &[u8]) -> u8 {
        self.key.push(raw);
        let child = self.child(node, |name| spells(&self.key, name));
        self.key.clear();
        child
    }
}

impl Visitor for Capture {
    fn key_piece(&mut self, raw: &[u8]) {
        if self.unwanted == 0 {
            self.key.push(raw);
        }
    }

    #[inline(always)]
    fn key(&mut self, raw: &[u8], escaped: bool) {
        let (0, Some(node)) = (self.unwanted, self.nodes.get(usize::from(self.container))) else {
            return;
        };
        self.next = if escaped || !self.key.is_empty() {
            self.child_of_odd_key(node, raw)
        } else if node.key_lengths >> (raw.len() % 32) & 1 == 0 {
            NONE
        } else {
            self.child(node, |name| crate::bytes::same_bytes(name.as_bytes(), raw))
        };
        self.knows_a_key |= self.next != NONE;
    }

    #[inline(always)]
    fn begin_scalar(&mut self, kind: Kind, at: usize) {
        // Inside an unwanted container, `next` stays `NONE`.
        if let Some(node) = self.nodes.get(usize::from(self.next))
            && self.wants(node) & (Node::SCALAR | Node::PRESENCE) != 0
            && kind != Kind::Null
        {
            let keep_bytes = self.wants(node) & Node::SCALAR != 0;
            self.in_scalar = self.tape.open(self.next, kind, at, keep_bytes);
        }
    }

    #[inline(always)]
    fn end_scalar(&mut self, end: usize, shrinkage: u16) {
        if self.in_scalar {
            self.in_scalar = false;
            self.tape.close_scalar(end, shrinkage);
        }
    }

    #[inline(always)]
    fn begin_container(&mut self, kind: Kind, at: usize) {
        let Some(node) = self.nodes.get(usize::from(self.next)) else {
            self.unwanted += 1;
            return;
        };
        if self.wants(node) & !Node::SCALAR != 0 {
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
        if wants & !Node::SCALAR != 0 {
            let counts = if empty { Node::EMPTY } else { !(Node::SCALAR | Node::ELEMENT) };
            self.tape.close_container(self.container, end, wants & counts != 0);
        }
        // In an array the next value is of the same node. In an object, a key comes first.
        (self.next, self.container) = (self.container, node.parent);
    }
}
