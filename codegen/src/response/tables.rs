//! Numbers the nodes and the facts, and writes the tree as the core's constant tables.

use std::collections::BTreeMap;

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::lower::{Action, Lowered, Rule};
use super::tree::{Node, NodeId, Place, Tree, want};

/// Bit 0 of a scope is its head, and bit 63 stands for every value that no rule asks about.
const MAX_FACTS: usize = 62;

/// What a rule may ask of a scope. Each has a bit there.
#[derive(Clone, PartialEq)]
enum Fact {
    Present(NodeId),
    OneOf(NodeId, Vec<String>),
    Event(String),
}

pub(super) struct Tables {
    places: Vec<Place>,
    /// The facts of each scope, by its head.
    facts: Vec<Vec<Fact>>,
}

impl Rule {
    /// Its conditions, or if it has none, its captures.
    fn facts(&self) -> Vec<Fact> {
        let present = if self.has_condition() { &self.required } else { &self.triggers };
        let literals = self.literals.iter().map(|(node, texts)| Fact::OneOf(*node, texts.clone()));
        let present = present.iter().copied().map(Fact::Present);
        present.chain(literals).chain(self.event.clone().map(Fact::Event)).collect()
    }
}

impl Tables {
    pub(super) fn new(lowered: &Lowered) -> Self {
        let mut tables =
            Self { places: lowered.tree.layout(), facts: vec![Vec::new(); lowered.tree.0.len()] };
        tables.gather(&lowered.rules);
        tables
    }

    /// Whether the numbers of nodes and facts fit the tables' fields.
    pub(super) fn fit(&self) -> bool {
        self.places.len() <= 255 && self.facts.iter().all(|facts| facts.len() <= MAX_FACTS)
    }

    /// The fields of a `Dialect` that say which values are wanted.
    pub(super) fn write(&self, tree: &Tree) -> TokenStream {
        let mut nodes = Vec::from_iter(tree.0.iter().enumerate());
        nodes.sort_by_key(|&(id, _)| self.places[id].number);
        let keys = nodes.iter().flat_map(|&(id, node)| self.keys(id, node));
        let (nodes, literals) =
            (nodes.iter().map(|&(id, node)| self.node(id, node)), self.literals());
        let reads_names = self.facts.iter().flatten().any(|fact| matches!(fact, Fact::Event(_)));
        quote! {
            nodes: &[#(#nodes),*],
            #[allow(unused_variables, clippy::match_single_binding)]
            child: |node, text, whole| match (node, text.len()) { #(#keys,)* _ => NONE },
            #[allow(clippy::match_single_binding)]
            literals: |node, text| match (node, text.len()) { #(#literals,)* _ => 0 },
            reads_names: #reads_names
        }
    }

    fn gather(&mut self, rules: &[Rule]) {
        for rule in rules {
            for fact in rule.facts() {
                if self.bit(rule.scope, &fact).is_none() {
                    self.facts[rule.scope].push(fact);
                }
            }
            for step in &rule.steps {
                if let Action::Shape(rules) | Action::Each { rules, .. } = &step.action {
                    self.gather(rules);
                }
            }
        }
    }

    fn bit(&self, scope: NodeId, fact: &Fact) -> Option<usize> {
        let position = || self.facts[scope].iter().position(|known| known == fact);
        if *fact == Fact::Present(scope) { Some(0) } else { Some(position()? + 1) }
    }

    pub(super) fn presence_bit(&self, scope: NodeId, node: NodeId) -> Option<usize> {
        self.bit(scope, &Fact::Present(node))
    }

    pub(super) fn mask(&self, rule: &Rule) -> u64 {
        rule.facts()
            .iter()
            .filter_map(|fact| self.bit(rule.scope, fact))
            .fold(0, |mask, bit| mask | 1 << bit)
    }

    pub(super) fn number(&self, node: impl Into<Option<NodeId>>) -> TokenStream {
        node.into().map_or(quote!(NONE), |node| number(self.places[node].number))
    }

    /// An arm for each key of an object, which gives the node of its value.
    fn keys(&self, id: NodeId, node: &Node) -> impl Iterator<Item = TokenStream> {
        let keys = node.fields.iter().flat_map(|(keys, to)| keys.iter().map(move |key| (key, *to)));
        let (object, other) = (self.number(id), node.other.map(|other| self.number(other)));
        let keys = keys.map(move |(key, to)| {
            let (test, to) = (self.spelled(Some(id), &key.name.value()), self.number(to));
            let whole = key.whole.then(|| quote!(&&whole));
            quote!(#test #whole => #to)
        });
        keys.chain(other.map(|other| quote!((#object, _) => #other)))
    }

    /// An arm for each literal, which gives the facts that it makes true.
    fn literals(&self) -> impl Iterator<Item = TokenStream> {
        let mut literals = BTreeMap::<_, u64>::new();
        for (fact, bit) in self.facts.iter().flat_map(|facts| facts.iter().zip(1..)) {
            let (node, texts) = match fact {
                Fact::Present(_) => continue,
                Fact::OneOf(node, texts) => (Some(*node), &texts[..]),
                Fact::Event(name) => (None, std::slice::from_ref(name)),
            };
            texts.iter().for_each(|text| *literals.entry((node, text)).or_default() |= 1 << bit);
        }
        literals.into_iter().map(|((node, text), bits)| {
            let (test, bits) = (self.spelled(node, text), hex(bits));
            quote!(#test => #bits)
        })
    }

    fn spelled(&self, node: Option<NodeId>, text: &str) -> TokenStream {
        let (node, len) = (self.number(node), number(text.len()));
        let text = Literal::byte_string(text.as_bytes());
        quote!((#node, #len) if spells(text, #text))
    }

    fn node(&self, id: NodeId, node: &Node) -> TokenStream {
        let [lean, full] = node.wants.map(|wants| {
            let names = want::NAMES.iter().enumerate().filter(|(bit, _)| wants >> bit & 1 == 1);
            let names = names.map(|(_, name)| format_ident!("{name}"));
            if wants == 0 { quote!(0) } else { quote!(#(Node::#names)|*) }
        });
        let place = &self.places[id];
        let [element, parent, scope] =
            [node.element, Some(place.parent), Some(place.scope)].map(|id| self.number(id));
        let last = number(place.last);
        let bit = self.presence_bit(place.scope, id).map_or(quote!(UNASKED), number);
        quote!(Node {
            element: #element, parent: #parent, last: #last, scope: #scope, bit: #bit,
            wants: [#lean, #full],
        })
    }
}

fn number(number: usize) -> TokenStream {
    let number = Literal::usize_unsuffixed(number);
    quote!(#number)
}

pub(super) fn hex(bits: u64) -> TokenStream {
    format!("{bits:#x}").parse().unwrap_or_default()
}
