//! Follows the scanner through a dialect's nodes, and notes the wanted values on the tape.

use core::ops::Range;

use super::dialect::{Key, KeyKind, NONE, Node};
use super::tape::Tape;
use crate::bytes::same_bytes;
use crate::json::{Kind, Visitor, spells};
use crate::storage::Word;

#[derive(Debug)]
pub(super) struct Capture {
    nodes: &'static [Node],
    pub(super) tape: Tape,
    /// The innermost container that is a node, and its number.
    container: &'static Node,
    number: u8,
    /// The node of the next value.
    next: u8,
    /// How many containers that are no node are open.
    unwanted: u16,
    in_scalar: bool,
    /// The start of a key that a read has cut.
    key: Word,
    pub(super) knows_a_key: bool,
    pub(super) extras: bool,
    /// The last kind of key that counts.
    pub(super) keys: KeyKind,
}

/// The container of the root.
const OUTSIDE: &Node = &Node {
    keys: &[],
    by_length: &[NONE; 16],
    element: 0,
    parent: 0,
    last: 0,
    scope: 0,
    bit: 0,
    wants: [0; 2],
};

impl Capture {
    #[inline]
    pub(super) fn new(nodes: &'static [Node], grows: bool) -> Self {
        Self {
            nodes,
            tape: Tape::new(grows),
            container: OUTSIDE,
            number: 0,
            next: 0,
            unwanted: 0,
            in_scalar: false,
            key: Word::default(),
            knows_a_key: false,
            extras: true,
            keys: KeyKind::Always,
        }
    }

    #[inline]
    pub(super) fn reset(&mut self) {
        (self.next, self.unwanted, self.in_scalar) = (0, 0, false);
        self.key.clear();
        self.tape.clear();
    }

    pub(super) fn is_whole_body(&self) -> bool {
        self.keys == KeyKind::Whole
    }

    #[inline(always)]
    fn wants(&self, node: &Node) -> u8 {
        node.wants[usize::from(self.extras)]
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

    /// Takes note of a key that the input has spelled, and returns whether it counts here.
    #[inline(always)]
    fn follow(&mut self, key: &Key) -> bool {
        if key.kind <= self.keys {
            (self.next, self.knows_a_key) = (key.to, true);
        }
        key.kind <= self.keys
    }

    #[inline(always)]
    fn enter(&mut self, number: u8, node: &'static Node) {
        (self.number, self.container) = (number, node);
    }
}

impl Visitor for Capture {
    fn key_piece(&mut self, raw: &[u8]) {
        self.key.push(raw);
    }

    fn key(&mut self, raw: &[u8], escaped: bool) {
        self.key.push(raw);
        let key = self.key;
        self.key.clear();
        if self.unwanted == 0 {
            let is =
                |name: &str| if escaped { spells(&key, name) } else { *key == *name.as_bytes() };
            self.next = NONE;
            self.container.keys.iter().any(|key| is(key.name) && self.follow(key));
        }
    }

    #[inline(always)]
    fn plain_key(&mut self, input: &[u8], span: Range<usize>) {
        // Inside an unwanted container, `next` stays `NONE`.
        if self.unwanted == 0 {
            self.next = NONE;
            for key in self.container.candidates(span.end - span.start) {
                let raw = input.get(span.clone()).unwrap_or_default();
                if same_bytes(key.name.as_bytes(), raw) && self.follow(key) {
                    break;
                }
            }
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
        self.enter(self.next, node);
        self.next = node.element;
    }

    #[inline(always)]
    fn end_container(&mut self, end: usize, empty: bool) {
        if self.unwanted > 0 {
            self.unwanted -= 1;
            return;
        }
        let (wants, parent) = (self.wants(self.container), self.container.parent);
        if wants & Node::OF_CONTAINERS != 0 {
            let counts = if empty { Node::EMPTY } else { Node::OF_CONTAINERS & !Node::ELEMENT };
            self.tape.close_container(self.number, end, wants & counts != 0);
        }
        // In an array the next value is of the same node. In an object, a key comes first.
        self.next = self.number;
        self.enter(parent, self.nodes.get(usize::from(parent)).unwrap_or(OUTSIDE));
    }
}
