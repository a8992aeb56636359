//! The functions of the generated writer: one for each template, and one for each distinct walk.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};

use super::Scope;
use crate::request::code::Code;

pub(super) struct Function {
    /// Its name, less the number that tells it from others of that name.
    stem: String,
    name: Ident,
    /// All that follows the name.
    definition: TokenStream,
}

impl ToTokens for Function {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { name, definition, .. } = self;
        tokens.extend(quote!(fn #name #definition));
    }
}

impl Scope<'_> {
    /// Writes the items of a named template, if it has any.
    pub(super) fn call(self, template: &'static str) -> Code {
        let items = Self { template, ..self }.items(&self.request.templates[template]);
        let body = match template {
            "tool" => quote!(let request = context.request; #items),
            _ => with_locals(items.into_token_stream()),
        };
        let call = self.function(&format!("write_{template}"), template, quote!(), body);
        Code::run(quote!(#call;))
    }

    /// A call of the function that has this body, and the parameters that `template` has.
    pub(super) fn function(
        self,
        stem: &str,
        template: &str,
        result: TokenStream,
        body: TokenStream,
    ) -> TokenStream {
        let (arguments, parameters) = match template {
            "tool" => {
                (quote!(context, tool), quote!(context: &rt::Context<'a>, tool: &tw::Tool<'a>))
            }
            "user" | "assistant" => (quote!(turn), quote!(turn: &rt::Turn<'a>)),
            _ => (quote!(turn, part), quote!(turn: &rt::Turn<'a>, part: &rt::Part<'a>)),
        };
        let definition = quote!(<'a>(out: &mut rt::Writer<'_>, #parameters) #result { #body });
        let mut functions = self.functions.borrow_mut();
        let namesakes = || functions.iter().filter(|function| function.stem == stem);
        let text = definition.to_string();
        if let Some(Function { name, .. }) = namesakes().find(|f| f.definition.to_string() == text)
        {
            return quote!(#name(out, #arguments));
        }
        let name = match namesakes().count() {
            0 => format_ident!("{stem}"),
            others => format_ident!("{stem}_{}", others + 1),
        };
        functions.push(Function { stem: stem.into(), name: name.clone(), definition });
        quote!(#name(out, #arguments))
    }
}

/// Gives `code` the names of the vocabulary that it uses, in a function that has only `turn`.
pub(super) fn with_locals(code: TokenStream) -> TokenStream {
    let context = uses(&code, "context").then(|| quote!(let context = turn.context;));
    let request = uses(&code, "request").then(|| quote!(let request = turn.context.request;));
    quote!(#context #request #code)
}

fn uses(code: &TokenStream, name: &str) -> bool {
    code.clone().into_iter().any(|token| match token {
        TokenTree::Ident(word) => word == name,
        TokenTree::Group(group) => uses(&group.stream(), name),
        _ => false,
    })
}
