//! Every place in an event that some rule looks at.

use syn::{Error, Result};

use super::syntax::Key;

/// What the decoder notes of a value. The bits are those of the core's `Node`.
pub(super) mod want {
    pub(crate) const SCALAR: u8 = 1;
    pub(crate) const RAW: u8 = 2;
    pub(crate) const PRESENCE: u8 = 4;
    pub(crate) const EMPTY: u8 = 8;
    pub(crate) const ELEMENT: u8 = 16;
    pub(crate) const LITERAL: u8 = 32;
    pub(crate) const NAMES: [&str; 6] =
        ["SCALAR", "RAW", "PRESENCE", "EMPTY", "ELEMENT", "LITERAL"];
}

pub(super) type NodeId = usize;
pub(super) const ROOT: NodeId = 0;

#[derive(Default)]
pub(super) struct Node {
    /// Each field with all its spellings.
    pub(super) fields: Vec<(Vec<Key>, NodeId)>,
    /// The value at any other key.
    pub(super) other: Option<NodeId>,
    pub(super) element: Option<NodeId>,
    /// Without and with the extras.
    pub(super) wants: [u8; 2],
}

pub(super) struct Tree(pub(super) Vec<Node>);

impl Tree {
    pub(super) fn new() -> Self {
        Self(vec![Node::default()])
    }

    fn add(&mut self) -> NodeId {
        self.0.push(Node::default());
        self.0.len() - 1
    }

    pub(super) fn field(&mut self, object: NodeId, keys: &[Key]) -> Result<NodeId> {
        for (known, node) in &self.0[object].fields {
            let twin =
                |key: &Key| known.iter().find(|known| known.name.value() == key.name.value());
            let Some(shared) = keys.iter().find(|key| twin(key).is_some()) else { continue };
            let alike = |key: &Key| twin(key).is_some_and(|twin| twin.whole == key.whole);
            if known.len() == keys.len() && keys.iter().all(alike) {
                return Ok(*node);
            }
            let spell = |key: &Key| {
                format!("{}{:?}", if key.whole { "whole " } else { "" }, key.name.value())
            };
            let earlier = Vec::from_iter(known.iter().map(spell)).join(" | ");
            let help =
                format!("another rule has this key as `{earlier}`; write it the same in both");
            return Err(Error::new(shared.name.span(), help));
        }
        let node = self.add();
        self.0[object].fields.push((keys.to_vec(), node));
        Ok(node)
    }

    pub(super) fn other(&mut self, object: NodeId) -> NodeId {
        let other = self.0[object].other.unwrap_or_else(|| self.add());
        *self.0[object].other.insert(other)
    }

    pub(super) fn element(&mut self, array: NodeId) -> NodeId {
        let element = self.0[array].element.unwrap_or_else(|| self.add());
        self.0[array].element = Some(element);
        self.want(element, want::ELEMENT);
        element
    }

    pub(super) fn want(&mut self, node: NodeId, what: u8) {
        self.0[node].wants[0] |= what;
        self.want_as_extra(node, what);
    }

    pub(super) fn want_as_extra(&mut self, node: NodeId, what: u8) {
        self.0[node].wants[1] |= what;
    }

    /// Numbers the nodes in pre-order.
    pub(super) fn layout(&self) -> Vec<Place> {
        let mut places = vec![Place::default(); self.0.len()];
        let mut pending = vec![(ROOT, ROOT, ROOT, ROOT)];
        for number in 0.. {
            let Some((id, parent, scope, inner_scope)) = pending.pop() else { break };
            let node = &self.0[id];
            places[id] = Place { number, last: number, parent, scope };
            let mut above = id;
            while above != ROOT {
                above = places[above].parent;
                places[above].last = number;
            }
            pending.extend(node.element.map(|element| (element, id, inner_scope, element)));
            let fields = node.fields.iter().map(|field| field.1).chain(node.other);
            pending.extend(fields.rev().map(|field| (field, id, inner_scope, inner_scope)));
        }
        places
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub(super) number: usize,
    /// The number of the last node below.
    pub(super) last: usize,
    pub(super) parent: NodeId,
    pub(super) scope: NodeId,
}
