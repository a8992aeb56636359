//! The functions of the generated writer: one for each template, and one for each distinct visit.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};

use super::Scope;
use crate::request::code::Code;
use crate::request::predicate::Atom;

pub(super) struct Function {
    /// Its name, less the number that tells it from others of that name.
    stem: String,
    name: Ident,
    /// All that follows the name.
    definition: Atom,
}

impl ToTokens for Function {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { name, definition, .. } = self;
        tokens.extend(quote!(#[inline] fn #name #definition));
    }
}

impl Scope<'_> {
    /// Writes the items of `tool`, `user` or `assistant`, if it has any.
    pub(super) fn call(self, template: &'static str) -> Code {
        let items = Self { template, ..self }.items(&self.request.templates[template]);
        let (arguments, parameters, locals) = match template {
            "tool" => {
                (quote!(context, tool), quote!(context: &rt::Context<'_>, tool: &tw::Tool<'_>), 1)
            }
            _ => (quote!(turn), quote!(turn: &rt::Turn<'_>), 2),
        };
        let body = with_locals(items.into_token_stream(), locals);
        let definition = quote!((out: &mut rt::Writer<'_>, #parameters) { #body });
        let name = self.function(&format!("write_{template}"), definition);
        Code::run(quote!(#name(out, #arguments);))
    }

    /// The `rt::Visit` that evaluates `body`.
    pub(super) fn visitor(self, stem: &str, body: TokenStream) -> Ident {
        let body = with_locals(body, LOCALS.len());
        let parameters =
            quote!(out: ::core::option::Option<&mut rt::Writer<'_>>, part: &rt::Part<'_>);
        self.function(&format!("visit_{stem}"), quote!((#parameters) -> bool { #body }))
    }

    /// The name of the function that has this definition.
    fn function(self, stem: &str, definition: TokenStream) -> Ident {
        let (mut functions, definition) = (self.functions.borrow_mut(), Atom::from(definition));
        let namesakes = || functions.iter().filter(|function| function.stem == stem);
        if let Some(same) = namesakes().find(|function| function.definition == definition) {
            return same.name.clone();
        }
        let name = match namesakes().count() {
            0 => format_ident!("{stem}"),
            others => format_ident!("{stem}_{}", others + 1),
        };
        functions.push(Function { stem: stem.into(), name: name.clone(), definition });
        name
    }
}

/// Each name of the vocabulary that is a field of another.
const LOCALS: [(&str, &str); 3] = [("request", "context"), ("context", "turn"), ("turn", "part")];

/// Gives `code` those of the first `count` locals that it uses.
fn with_locals(code: TokenStream, count: usize) -> TokenStream {
    LOCALS[..count].iter().fold(code, |code, (name, holder)| {
        let (local, holder) = (format_ident!("{name}"), format_ident!("{holder}"));
        if uses(&code, name) { quote!(let #local = #holder.#local; #code) } else { code }
    })
}

fn uses(code: &TokenStream, name: &str) -> bool {
    code.clone().into_iter().any(|token| match token {
        TokenTree::Ident(word) => word == name,
        TokenTree::Group(group) => uses(&group.stream(), name),
        _ => false,
    })
}
