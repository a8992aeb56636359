//! The response half of a spec: `#[response]`, `#[on]` and `#[finish]`, as
//! `docs/spec-response.md` has them.
//!
//! `syntax` reads the rules, `lower` places them on one tree of the values that any of them wants,
//! `tables` writes the tree out for the core's scanner, and `code` writes the rules as a function.

mod code;
mod conflicts;
mod lower;
mod names;
mod syntax;
mod tables;
mod tree;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Error, Ident, LitStr, Token, bracketed};

use self::lower::Lowered;
use self::syntax::On;
use self::tables::Tables;
use crate::{settings, suggest};

pub(crate) const ATTRIBUTES: &[&str] = &["response", "on", "finish"];

const FRAMINGS: [&str; 3] = ["sse", "ndjson", "event_stream"];
const OUTCOMES: [&str; 10] = [
    "stop",
    "max_tokens",
    "content_filter",
    "context_window_exceeded",
    "server",
    "timeout",
    "rate_limit",
    "quota",
    "auth",
    "invalid_request",
];

pub(crate) struct Response {
    framing: Option<Ident>,
    terminator: String,
    /// Each wire word with its outcome. An extension's come first, and so win.
    words: Vec<(LitStr, Ident)>,
    lowered: Lowered,
}

impl Response {
    /// `attributes` has a base's before those of what extends it.
    pub(crate) fn parse(attributes: &[&Attribute], name: &Ident, errors: &mut Vec<Error>) -> Self {
        let errors_before = errors.len();
        let rules = attributes.iter().filter(|attribute| attribute.path().is_ident("on"));
        let rules =
            rules.filter_map(|rule| rule.parse_args::<On>().map_err(|e| errors.push(e)).ok());
        let rules = Vec::from_iter(rules);
        // A rule that could not be read may be the one that others need.
        let all_read = errors.len() == errors_before;
        let lowered = Lowered::new(&rules, name, all_read, errors);
        let mut response =
            Self { framing: None, terminator: String::new(), words: vec![], lowered };
        for &attribute in attributes {
            response.read_settings(attribute, errors);
            response.read_words(attribute, errors);
        }
        if errors.len() == errors_before {
            response.check_ending(name, errors);
        }
        response
    }

    fn read_settings(&mut self, attribute: &Attribute, errors: &mut Vec<Error>) {
        settings::each(std::slice::from_ref(attribute), "response", errors, |name, input| {
            if name == "framing" {
                let framing: Ident = settings::value(input)?;
                if !FRAMINGS.iter().any(|known| framing == known) {
                    return Err(suggest::unknown("framing", &framing, &FRAMINGS));
                }
                self.framing = Some(framing);
            } else if name == "terminator" {
                let text: LitStr = settings::value(input)?;
                self.terminator = text.value().split_ascii_whitespace().collect();
                if !(1..=syntax::MAX_NAME).contains(&self.terminator.len()) {
                    let help = format!("a terminator has 1 to {} bytes", syntax::MAX_NAME);
                    return Err(Error::new(text.span(), help));
                }
            } else {
                return Err(suggest::unknown("setting", name, &["framing", "terminator"]));
            }
            Ok(())
        });
    }

    fn read_words(&mut self, attribute: &Attribute, errors: &mut Vec<Error>) {
        let mut words: Vec<(LitStr, Ident)> = Vec::new();
        settings::each(std::slice::from_ref(attribute), "finish", errors, |outcome, input| {
            if !OUTCOMES.iter().any(|known| outcome == known) {
                return Err(suggest::unknown("outcome", outcome, &OUTCOMES));
            }
            input.parse::<Token![=]>()?;
            let list;
            bracketed!(list in input);
            for word in settings::commas(&list, |input| input.parse::<LitStr>())? {
                let same =
                    |(other, _): &&(LitStr, _)| other.value().eq_ignore_ascii_case(&word.value());
                if let Some((_, earlier)) = words.iter().find(same) {
                    let help = format!("this word is listed under `{earlier}` already; keep one");
                    return Err(Error::new(word.span(), help));
                }
                words.push((word, outcome.clone()));
            }
            Ok(())
        });
        self.words.splice(..0, words);
    }

    fn check_ending(&self, name: &Ident, errors: &mut Vec<Error>) {
        let has_stop = self.words.iter().any(|(_, outcome)| outcome == "stop");
        match self.lowered.finish_reason {
            Some(span) if !has_stop => errors.push(Error::new(
                span,
                "no finish reason is a normal end; list those that are in `#[finish(stop = [\"..\"])]`",
            )),
            None if !self.lowered.ends && self.terminator.is_empty() => errors.push(Error::new(
                name.span(),
                "a reply has no way to end; add `=> end` to the rule for its last event, capture \
                 `finish_reason`, or set `#[response(terminator = \"..\")]`",
            )),
            _ => {}
        }
    }

    /// A constant expression of type `&'static Dialect`.
    pub(crate) fn expand(&self, krate: &syn::Path) -> TokenStream {
        let framing = self.framing.as_ref().map_or_else(
            || quote!(Sse),
            |framing| {
                let variant = names::camel_case(framing);
                quote!(#variant)
            },
        );
        let words = self.words.iter().map(|(word, outcome)| {
            let variant = names::camel_case(outcome);
            if outcome == "stop" || outcome == "max_tokens" {
                quote!((#word, Outcome::#variant))
            } else {
                quote!((#word, Outcome::Failed(#krate::ErrorCode::#variant)))
            }
        });
        let (terminator, tables) = (&self.terminator, Tables::new(&self.lowered));
        let rules = code::rules(&self.lowered.rules, &tables);
        let tables = tables.write(&self.lowered.tree);
        quote!({
            #[allow(unused_imports)]
            use #krate::{BlockType, __private::response::*};
            &#krate::Dialect {
                framing: Framing::#framing,
                terminator: #terminator,
                #tables,
                #[allow(unused_variables, clippy::collapsible_if)]
                map: |event, facts| {
                    let address = Address::default();
                    #rules
                    Ok(())
                },
                words: &[#(#words),*],
            }
        })
    }
}
