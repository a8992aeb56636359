//! Numbers the nodes and the facts, and writes the tree as the core's constant tables.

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

    /// Whether the numbers of nodes, keys and facts fit the tables' fields.
    pub(super) fn fit(&self, tree: &Tree) -> bool {
        self.places.len() <= 255
            && self.keys(tree).len() <= 255
            && self.facts.iter().all(|facts| facts.len() <= MAX_FACTS)
    }

    /// The fields of a `Dialect` that say which values are wanted.
    pub(super) fn write(&self, tree: &Tree) -> TokenStream {
        let mut nodes = Vec::from_iter(tree.0.iter().enumerate());
        nodes.sort_by_key(|&(id, _)| self.places[id].number);
        let (nodes, keys) =
            (nodes.into_iter().map(|(id, node)| self.node(id, node)), self.keys(tree));
        let reads_names = self.facts.iter().flatten().any(|fact| matches!(fact, Fact::Event(_)));
        quote!(nodes: &[#(#nodes),*], keys: &const { Keys::new([#(#keys),*]) }, reads_names: #reads_names)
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

    fn keys(&self, tree: &Tree) -> Vec<TokenStream> {
        let mut keys = Vec::new();
        for (id, node) in tree.0.iter().enumerate() {
            for (spellings, to) in &node.fields {
                keys.extend(spellings.iter().map(|key| {
                    let kind = if key.whole { quote!(Whole) } else { quote!(Always) };
                    let (node, name, to) = (self.number(id), key.name.value(), self.number(*to));
                    quote!(Key::new(KeyKind::#kind, #node, #name, #to))
                }));
            }
        }
        for (fact, bit) in self.facts.iter().flat_map(|facts| facts.iter().zip(1..)) {
            let (node, texts) = match fact {
                Fact::Present(_) => continue,
                Fact::OneOf(node, texts) => (self.number(*node), &texts[..]),
                Fact::Event(name) => (self.number(None), std::slice::from_ref(name)),
            };
            let bit = number(bit);
            keys.extend(
                texts.iter().map(|text| quote!(Key::new(KeyKind::Literal, #node, #text, #bit))),
            );
        }
        keys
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
