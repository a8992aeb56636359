//! The code for a name in a template.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{Mode, Scope};
use crate::request::code::{Code, rust};
use crate::request::predicate::Test;
use crate::request::template::{Arm, Form, Hole, Pattern, Pick, Value, Walk};
use crate::request::vocabulary::{EFFORT_WORD, Entry, Type, resolve};

impl Scope<'_> {
    fn entry(self, hole: &Hole) -> &'static Entry {
        resolve(hole, self.template).expect("only checked templates are expanded")
    }

    pub(super) fn read(self, hole: &Hole) -> TokenStream {
        let code = rust(self.entry(hole).code);
        match &hole.field {
            Some(field) if hole.name == "replay" => quote!(part.replay_field(#field)),
            _ => code,
        }
    }

    /// Whether `value` is plain text, which needs no test: unset, it is written as no characters.
    pub(super) fn is_text(self, value: &Value) -> bool {
        matches!(&value.form, Form::Hole(hole) if self.entry(hole).ty == Type::Text)
    }

    pub(super) fn has_hole(self, hole: &Hole) -> Test {
        let (entry, value) = (self.entry(hole), self.read(hole));
        Test::when(match (entry.ty, entry.name) {
            (Type::Word | Type::Chars, _) | (_, "turns" | "parameters") => return Test::Always,
            (Type::Text | Type::Json | Type::List, _) => {
                return Test::when(quote!(#value.is_empty())).not();
            }
            (Type::Integer | Type::Decimal | Type::Choice(_), _) => quote!(#value.is_some()),
            (Type::Flag, _) => value,
            (Type::Special, "text") => {
                let any = self.has_blocks(Walk::Join, &[Pick::text(hole.name.span())]);
                return Test::when(quote!(context.is_all_text())).or(any);
            }
            (Type::Special, "tools") => {
                let scope = Self { template: "tool", ..self };
                let ours = match scope.is_set(&self.request.templates["tool"]) {
                    Test::Always => Test::when(quote!(request.tools.is_empty())).not(),
                    is_set => Test::when(quote!(request.tools.iter().any(|tool| #is_set))),
                };
                let theirs = Test::when(quote!(context.has_extra_tools));
                return if self.places_extra_tools() { ours } else { ours.or(theirs) };
            }
            (Type::Special, _) => quote!(context.has_extra_tools),
        })
    }

    /// Unless the spec gives the provider's own tools a place, they follow the request's.
    fn places_extra_tools(self) -> bool {
        self.request.templates["body"].mentions("extra_tools")
    }

    pub(super) fn write_hole(self, hole: &Hole, mode: Mode) -> Code {
        let value = self.read(hole);
        let chars = match self.entry(hole).ty {
            Type::Json if mode != Mode::Chars => return Code::run(quote!(out.put(#value);)),
            Type::Integer => return Code::run(quote!(out.integer(#value.unwrap_or_default());)),
            Type::Decimal => return Code::run(quote!(out.decimal(#value.unwrap_or_default());)),
            Type::Flag => return Code::put("true"),
            Type::List => return Code::run(quote!(rt::Setting::write(&*#value, out);)),
            Type::Text | Type::Word | Type::Json => Code::run(quote!(out.chars(#value);)),
            Type::Chars => Code::run(value),
            Type::Choice(_) => {
                let word = rust(EFFORT_WORD);
                Code::run(quote!(out.chars(#word);))
            }
            Type::Special => self.write_blocks(Walk::Join, &[Pick::text(hole.name.span())]),
        };
        if mode == Mode::Chars { chars } else { chars.between("\"", "\"") }
    }

    /// Writes the items of `turns`, `tools` or `extra_tools`.
    pub(super) fn write_list(self, hole: &Hole) -> Code {
        let theirs = Code::run(quote!(context.extra_tools(Some(out));));
        if hole.name == "turns" {
            let (user, assistant) = (self.call("user"), self.call("assistant"));
            let merges = self.request.merges_turns;
            Code::run(quote! {
                context.turns(out, #merges, &IDS, #[inline(always)] |out, turn| match turn.role {
                    tw::Role::User => { #user }
                    tw::Role::Assistant => { #assistant }
                });
            })
        } else if hole.name == "tools" {
            let tool = self.call("tool");
            let ours = Code::run(quote!(for tool in &request.tools { #tool }));
            if self.places_extra_tools() { ours } else { ours.then(theirs) }
        } else {
            theirs
        }
    }

    pub(super) fn convert(self, function: &syn::Ident, hole: &Hole, mode: Mode) -> Code {
        let json = self.read(hole);
        let adaptation = match function.to_string().as_str() {
            "inlined" => format_ident!("Inlined"),
            "closed" => format_ident!("Closed"),
            "strict" => format_ident!("Strict"),
            _ if mode == Mode::Chars => return self.write_hole(hole, mode),
            _ => return Code::run(quote!(out.put(#json);)),
        };
        let write = quote!(rt::Adaptation::#adaptation.write(out, #json););
        Code::run(if mode == Mode::Chars { quote!(out.escaped(|out| { #write });) } else { write })
    }

    pub(super) fn matches(self, subject: &Hole, patterns: &[Pattern]) -> Test {
        let value = self.read(subject);
        Test::any(patterns.iter().map(|pattern| {
            let word = pattern.word();
            match (self.entry(subject).ty, pattern) {
                (Type::Choice(variants), Pattern::Variant(_)) => {
                    let named = variants.iter().filter(|(name, _)| *name == word);
                    let pattern = named.map(|(_, pattern)| rust(pattern));
                    Test::when(quote!(::core::matches!(#value, #(Some(#pattern))*)))
                }
                (Type::Choice(_), Pattern::Text(_)) => text_matches(rust(EFFORT_WORD), &word),
                (Type::Json, _) => match word.strip_suffix('*') {
                    Some(prefix) => text_matches(value.clone(), &format!("\"{prefix}*")),
                    None => Test::when(quote!(rt::is_spelled(#value, #word))),
                },
                _ => text_matches(value.clone(), &word),
            }
        }))
    }

    /// Whether `arms` leave no variant of `subject` over.
    pub(super) fn covers(self, subject: &Hole, arms: &[Arm]) -> bool {
        let Type::Choice(variants) = self.entry(subject).ty else { return false };
        let patterns = arms.iter().flat_map(|arm| &arm.patterns);
        patterns.filter(|pattern| matches!(pattern, Pattern::Variant(_))).count() == variants.len()
    }
}

fn text_matches(text: TokenStream, pattern: &str) -> Test {
    match pattern.strip_suffix('*') {
        Some(prefix) => Test::when(quote!(#text.starts_with(#prefix))),
        None => Test::equal(text, quote!(#pattern)),
    }
}
