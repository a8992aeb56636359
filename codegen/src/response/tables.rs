//! Writes the tree and the rules as the core's constant tables.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::lower::{Action, Lowered, Rule};
use super::names::Mode;
use super::tree::{Node, NodeId, Place, want};

/// Bit 0 of a scope is its head, and bit 63 is always set.
const MAX_FACTS: usize = 62;

/// What a rule may ask of a scope. Each has a bit there.
#[derive(Clone, PartialEq)]
enum Fact {
    Present(NodeId),
    OneOf(NodeId, Vec<String>),
    Event(String),
}

/// A key of an object, or a literal.
struct Key {
    name: String,
    to: usize,
    kind: TokenStream,
}

impl Key {
    fn first_of_length(keys: &[Self], from: usize, len: usize) -> TokenStream {
        (from..keys.len())
            .find(|&at| keys[at].name.len() % 16 == len % 16)
            .map_or(quote!(NONE), number)
    }

    fn list(keys: &[Self]) -> TokenStream {
        let keys = keys.iter().enumerate().map(|(at, Self { name, to, kind })| {
            let (to, next) = (number(*to), Self::first_of_length(keys, at + 1, name.len()));
            quote!(Key { name: #name, to: #to, next: #next, kind: KeyKind::#kind })
        });
        quote!(&[#(#keys),*])
    }
}

struct Tables {
    places: Vec<Place>,
    /// The facts of each scope, by its head.
    facts: Vec<Vec<Fact>>,
}

/// Whether the numbers of nodes and facts fit the tables' fields.
pub(super) fn fit(lowered: &Lowered) -> bool {
    let tables = Tables::new(lowered);
    let mut nodes = lowered.tree.0.iter().enumerate();
    tables.places.len() <= 255
        && nodes.all(|(id, node)| tables.keys(id, node).len() <= 255)
        && tables.facts.iter().all(|facts| facts.len() <= MAX_FACTS)
}

/// The fields of a `Dialect` that hold the nodes and the rules.
pub(super) fn write(lowered: &Lowered) -> TokenStream {
    let tables = Tables::new(lowered);
    let mut nodes = Vec::from_iter(lowered.tree.0.iter().enumerate());
    nodes.sort_by_key(|&(id, _)| tables.places[id].number);
    let nodes = nodes.into_iter().map(|(id, node)| tables.node(id, node));
    let event_names = tables.literals(|fact| match fact {
        Fact::Event(name) => std::slice::from_ref(name),
        _ => &[],
    });
    let (event_names, rules) = (Key::list(&event_names), tables.rules(&lowered.rules));
    quote!(nodes: &[#(#nodes),*], event_names: #event_names, rules: #rules)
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
    fn new(lowered: &Lowered) -> Self {
        let mut tables =
            Self { places: lowered.tree.layout(), facts: vec![Vec::new(); lowered.tree.0.len()] };
        tables.gather(&lowered.rules);
        tables
    }

    fn gather(&mut self, rules: &[Rule]) {
        for rule in rules {
            for fact in rule.facts() {
                if self.bit(rule.scope, &fact).is_none() {
                    self.facts[rule.scope].push(fact);
                }
            }
            for (_, _, action) in &rule.steps {
                if let Action::Shape(rules) | Action::Each { rules, .. } = action {
                    self.gather(rules);
                }
            }
        }
    }

    fn bit(&self, scope: NodeId, fact: &Fact) -> Option<usize> {
        let position = || self.facts[scope].iter().position(|known| known == fact);
        if *fact == Fact::Present(scope) { Some(0) } else { Some(position()? + 1) }
    }

    fn presence_bit(&self, scope: NodeId, node: Option<NodeId>) -> TokenStream {
        let bit = node.and_then(|node| self.bit(scope, &Fact::Present(node)));
        bit.map_or(quote!(ALWAYS), number)
    }

    fn mask(&self, rule: &Rule) -> u64 {
        rule.facts()
            .iter()
            .filter_map(|fact| self.bit(rule.scope, fact))
            .fold(0, |mask, bit| mask | 1 << bit)
    }

    fn number(&self, node: impl Into<Option<NodeId>>) -> TokenStream {
        node.into().map_or(quote!(NONE), |node| number(self.places[node].number))
    }

    fn literals(&self, texts: impl Fn(&Fact) -> &[String]) -> Vec<Key> {
        let facts = self.facts.iter().flat_map(|facts| facts.iter().zip(1..));
        let literals =
            facts.flat_map(|(fact, bit)| texts(fact).iter().map(move |text| (text, bit)));
        literals
            .map(|(text, bit)| Key { name: text.clone(), to: bit, kind: quote!(Literal) })
            .collect()
    }

    fn keys(&self, id: NodeId, node: &Node) -> Vec<Key> {
        let keys = node.fields.iter().flat_map(|(keys, to)| keys.iter().map(move |key| (key, *to)));
        let keys = keys.map(|(key, to)| Key {
            name: key.name.value(),
            to: self.places[to].number,
            kind: if key.whole { quote!(Whole) } else { quote!(Always) },
        });
        let literals = self.literals(|fact| match fact {
            Fact::OneOf(node, texts) if *node == id => texts,
            _ => &[],
        });
        keys.chain(literals).collect()
    }

    fn node(&self, id: NodeId, node: &Node) -> TokenStream {
        let keys = self.keys(id, node);
        let firsts = (0..16).map(|len| Key::first_of_length(&keys, 0, len));
        let by_length = if keys.is_empty() { quote!([NONE; 16]) } else { quote!([#(#firsts),*]) };
        let keys = Key::list(&keys);
        let [lean, full] = node.wants.map(|wants| {
            let names = want::NAMES.iter().enumerate().filter(|(bit, _)| wants >> bit & 1 == 1);
            let names = names.map(|(_, name)| format_ident!("{name}"));
            if wants == 0 { quote!(0) } else { quote!(#(Node::#names)|*) }
        });
        let place = &self.places[id];
        let [element, parent, scope] =
            [node.element, Some(place.parent), Some(place.scope)].map(|id| self.number(id));
        let (last, bit) = (number(place.last), self.presence_bit(place.scope, Some(id)));
        quote!(Node {
            keys: #keys, by_length: &#by_length, element: #element, parent: #parent,
            last: #last, scope: #scope, bit: #bit, wants: [#lean, #full],
        })
    }

    fn rules(&self, rules: &[Rule]) -> TokenStream {
        let any = hex(rules.iter().fold(0, |any, rule| any | self.mask(rule)));
        let rules = rules.iter().map(|rule| {
            let (mask, needs_all, otherwise) = (hex(self.mask(rule)), rule.has_condition(), rule.otherwise);
            let steps = rule.steps.iter().map(|(_, node, action)| {
                let (bit, node, action) = (self.presence_bit(rule.scope, *node), self.number(*node), self.action(action));
                quote!(Step { node: #node, bit: #bit, action: Action::#action })
            });
            quote!(Rule { mask: #mask, needs_all: #needs_all, otherwise: #otherwise, steps: &[#(#steps),*] })
        });
        quote!(&Rules { any: #any, list: &[#(#rules),*] })
    }

    fn action(&self, action: &Action) -> TokenStream {
        let (name, rules) = match action {
            Action::Plain(tokens) => return tokens.clone(),
            Action::Call(nodes, mode) => {
                let ([id, name, arguments], snapshot) =
                    (nodes.map(|node| self.number(node)), *mode == Mode::Snapshot);
                return quote!(Call { id: #id, name: #name, arguments: #arguments, snapshot: #snapshot });
            }
            Action::Shape(rules) => (quote!(Shape), rules),
            Action::Each { own_block: false, rules } => (quote!(Each), rules),
            Action::Each { own_block: true, rules } => (quote!(EachAsBlock), rules),
        };
        let rules = self.rules(rules);
        quote!(#name(#rules))
    }
}

fn number(number: usize) -> TokenStream {
    let number = Literal::usize_unsuffixed(number);
    quote!(#number)
}

fn hex(bits: u64) -> TokenStream {
    format!("{bits:#x}").parse().unwrap_or_default()
}
