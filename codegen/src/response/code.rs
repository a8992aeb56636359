//! Writes the rules as a function, which tells the core's `Mapping` what each event means.

use proc_macro2::TokenStream;
use quote::quote;

use super::lower::{Action, Rule, Step};
use super::names::Mode;
use super::tables::{Tables, hex};
use super::tree::NodeId;

/// The body of a function of `event`, `facts` and `address`.
pub(super) fn rules(rules: &[Rule], tables: &Tables) -> TokenStream {
    let rules = rules.iter().map(|rule| {
        let otherwise = rule.otherwise.then(|| quote!(else));
        let steps = rule.steps.iter().map(|step| self::step(step, rule.scope, tables));
        let condition = condition(rule, tables);
        quote!(#otherwise if #condition { #(#steps)* })
    });
    quote!(#(#rules)*)
}

fn condition(rule: &Rule, tables: &Tables) -> TokenStream {
    let (mask, fallbacks) = (hex(tables.mask(rule)), rule.fallbacks.iter());
    let fallbacks = fallbacks.map(|&(kind, node)| {
        let node = tables.number(node);
        quote!(&& !event.repeats(#kind, #node))
    });
    let test = if rule.has_condition() { quote!(all) } else { quote!(any) };
    quote!(facts.#test(#mask) #(#fallbacks)*)
}

fn step(Step { node, action, .. }: &Step, scope: NodeId, tables: &Tables) -> TokenStream {
    let number = node.map(|node| tables.number(node)).into_iter();
    let code = match action {
        Action::Address(method, arguments) => {
            return quote!(let address = event.#method(#(#number,)* #arguments)?;);
        }
        Action::Plain(method, arguments) => quote!(event.#method(#(#number,)* #arguments)?;),
        Action::Extra(variant, fields) => {
            quote!(event.extra(&Extra::#variant(#(#number,)* #fields), address)?;)
        }
        Action::Call(nodes, mode) => {
            let (nodes, snapshot) =
                (nodes.map(|node| tables.number(node)), *mode == Mode::Snapshot);
            quote!(event.call([#(#nodes),*], #snapshot, address)?;)
        }
        Action::Shape(inner) => {
            let mask = hex(inner.iter().fold(0, |mask, rule| mask | tables.mask(rule)));
            let rules = rules(inner, tables);
            // A single rule's own test is as quick.
            if inner.len() == 1 { rules } else { quote!(if facts.any(#mask) { #rules }) }
        }
        Action::Each { own_block, rules: inner } => {
            let start = own_block.then(|| quote!(let address = Address::OF_ELEMENT;));
            let end = own_block.then(|| quote!(event.close(None, address)?;));
            let rules = rules(inner, tables);
            quote! {
                let mut elements = event.elements(#(#number)*);
                while let Some(facts) = event.enter(&mut elements)? { #start #rules #end }
            }
        }
    };
    // The bit saves looking for a value that is absent.
    match node.and_then(|node| tables.presence_bit(scope, node)).map(|bit| hex(1 << bit)) {
        Some(mask) => quote!(if facts.any(#mask) { #code }),
        None => code,
    }
}
