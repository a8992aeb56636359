//! Writes the tree and the rules as the core's constant tables.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::lower::{Action, Lowered, Rule};
use super::names::Mode;
use super::tree::{Node, NodeId, Place, want};

/// The bit that is set in every scope.
const ALWAYS: u64 = 1 << 63;

/// The nodes and the rules.
pub(super) fn write(lowered: &Lowered) -> (TokenStream, TokenStream) {
    let tables = Tables(lowered.tree.layout());
    let mut nodes = Vec::from_iter(lowered.tree.0.iter().zip(&tables.0));
    nodes.sort_by_key(|(_, place)| place.number);
    let nodes = nodes.into_iter().map(|(node, place)| tables.node(node, place));
    (quote!(&[#(#nodes),*]), tables.rules(&lowered.rules))
}

struct Tables(Vec<Place>);

impl Tables {
    fn number(&self, node: impl Into<Option<NodeId>>) -> TokenStream {
        node.into().map_or(quote!(NONE), |node| {
            let number = Literal::usize_unsuffixed(self.0[node].number);
            quote!(#number)
        })
    }

    fn node(&self, node: &Node, place: &Place) -> TokenStream {
        let keys = Vec::from_iter(
            node.fields.iter().flat_map(|(keys, to)| keys.iter().map(move |key| (key, *to))),
        );
        let lengths =
            hex(keys.iter().fold(0, |bits, (key, _)| bits | 1 << (key.name.value().len() % 32)));
        let keys = keys.iter().map(|(key, to)| {
            let (name, whole, to) = (&key.name, key.whole, self.number(*to));
            quote!(Key { name: #name, node: #to, whole: #whole })
        });
        let [lean, full] = node.wants.map(|wants| {
            let names = want::NAMES.iter().enumerate().filter(|(bit, _)| wants >> bit & 1 == 1);
            let names = names.map(|(_, name)| format_ident!("{name}"));
            if wants == 0 { quote!(0) } else { quote!(#(Node::#names)|*) }
        });
        let [element, parent, scope] =
            [node.element, Some(place.parent), Some(place.scope)].map(|id| self.number(id));
        let [last, bit] = [place.last, place.bit].map(Literal::usize_unsuffixed);
        quote!(Node {
            keys: &[#(#keys),*], key_lengths: #lengths, element: #element, parent: #parent,
            last: #last, scope: #scope, bit: #bit, wants: [#lean, #full],
        })
    }

    fn rules(&self, rules: &[Rule]) -> TokenStream {
        let rules = rules.iter().map(|rule| {
            let bit = |&node: &NodeId| 1 << if node == rule.scope { 0 } else { self.0[node].bit };
            let mask =
                |nodes: &[NodeId]| nodes.iter().map(bit).fold(0, |mask, bit: u64| mask | bit);
            let all = hex(mask(&rule.required));
            let any = hex(if rule.has_condition() { ALWAYS } else { mask(&rule.triggers) });
            let (otherwise, event) = (rule.otherwise, rule.event.as_deref().unwrap_or_default());
            let literals = rule.literals.iter().map(|(node, texts)| {
                let node = self.number(*node);
                quote!((#node, &[#(#texts),*]))
            });
            let steps = rule.steps.iter().map(|(_, node, action)| {
                let (node, action) = (self.number(*node), self.action(action));
                quote!((#node, Action::#action))
            });
            quote!(Rule {
                all: #all, any: #any, otherwise: #otherwise, event: #event,
                literals: &[#(#literals),*], steps: &[#(#steps),*],
            })
        });
        quote!(&[#(#rules),*])
    }

    /// A slice stands behind a second reference, which keeps every step two words long.
    fn action(&self, action: &Action) -> TokenStream {
        match action {
            Action::Plain(tokens) => tokens.clone(),
            Action::Call(nodes, mode) => {
                let ([id, name, arguments], snapshot) =
                    (nodes.map(|node| self.number(node)), *mode == Mode::Snapshot);
                quote!(Call { id: #id, name: #name, arguments: #arguments, snapshot: #snapshot })
            }
            Action::Shape(rules) => {
                let rules = self.rules(rules);
                quote!(Shape(&(#rules as &[_])))
            }
            Action::Each { own_block, rules } => {
                let rules = self.rules(rules);
                quote!(Each { own_block: #own_block, rules: &(#rules as &[_]) })
            }
        }
    }
}

fn hex(bits: u64) -> TokenStream {
    format!("{bits:#x}").parse().unwrap_or_default()
}
