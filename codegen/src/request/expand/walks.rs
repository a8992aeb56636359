//! The loops of `blocks(..)`, `attachments(..)` and `join(..)`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{Mode, Scope};
use crate::request::code::Code;
use crate::request::predicate::Test;
use crate::request::template::{Form, Hole, Pick, Value, Walk};
use crate::request::vocabulary::{KINDS, template_name};

pub(super) fn kind_variant(kind: &str) -> TokenStream {
    let variant = KINDS.iter().filter(|(name, _)| *name == kind).map(|(_, v)| format_ident!("{v}"));
    quote!(#(rt::Kind::#variant)*)
}

struct Picked<'r> {
    scope: Scope<'r>,
    /// Whether a block that no earlier pick took is this one's.
    takes: Test,
    template: Value,
}

impl Picked<'_> {
    /// The function for its template.
    fn visitor(&self, walk: Walk) -> syn::Ident {
        let scope = self.scope;
        let body = scope.visit(&self.template, &|value| match walk {
            Walk::Join => Code::run(quote!(part.gap(out);)).then(scope.write(value, Mode::Chars)),
            _ => scope.write(value, Mode::Items),
        });
        scope.visitor(scope.template, body.or_false())
    }
}

impl<'r> Scope<'r> {
    fn picked(self, walk: Walk, picks: &[Pick]) -> Vec<Picked<'r>> {
        let is_sent = |kind: &&str| !self.request.left_out.contains_key(kind);
        let kinds = picks
            .iter()
            .filter_map(|pick| Some((template_name(&pick.kind).filter(is_sent)?, pick)));
        let kinds: Vec<_> = kinds.collect();
        let picked = |(i, &(kind, pick)): (usize, &(&'static str, &Pick))| {
            let (scope, span) = (Self { template: kind, ..self }, pick.kind.span());
            let template = match (&pick.template, walk) {
                (Some(template), _) => template.clone(),
                (None, Walk::Join) => {
                    let text = Hole { name: syn::Ident::new("text", span), field: None };
                    Value { span, form: Form::Hole(text) }
                }
                (None, _) => self.request.templates[kind].clone(),
            };
            // The walk offers only these kinds, so the last needs no test unless a filter let go.
            let is_left = |(j, (other, pick)): (usize, &(&str, &Pick))| {
                *other != kind && (j > i || pick.filter.is_some())
            };
            let variant = kind_variant(kind);
            let is_kind = match kinds.iter().enumerate().any(is_left) {
                true => Test::equal(quote!(part.kind), variant),
                false => Test::Always,
            };
            let filter =
                pick.filter.as_ref().map_or(Test::Always, |filter| scope.condition(filter));
            Picked { scope, takes: is_kind.and(filter), template }
        };
        kinds.iter().enumerate().map(picked).collect()
    }

    /// A call that walks over the blocks of `picks`, unless none of them can be set. It writes
    /// them, or only asks whether any is set; both share one function for the block.
    fn walk(self, walk: Walk, picks: &[Pick], writes: bool) -> Option<TokenStream> {
        let picked = self.picked(walk, picks);
        let is_set = picked.iter().rev().fold(Test::Never, |rest, pick| {
            pick.takes.clone().choose(pick.scope.is_set(&pick.template), rest)
        });
        if is_set == Test::Never {
            return None;
        }
        let names: Vec<_> = picked.iter().map(|pick| pick.scope.template).collect();
        let visit = match &picked[..] {
            [only] if only.takes == Test::Always => only.visitor(walk),
            _ => {
                let choose = |rest, pick: &Picked<'r>| {
                    let visit = pick.visitor(walk);
                    Code::choose(pick.takes.clone(), Code::give(quote!(#visit(out, part))), rest)
                };
                let body = picked.iter().rev().fold(Code::default(), choose);
                self.visitor(&names.join("_or_"), body.or_false())
            }
        };
        let kinds = names.iter().map(|kind| kind_variant(kind));
        let blank = (writes && walk == Walk::Join).then(|| quote!(| rt::BLANK));
        let arguments = quote!(#(#kinds.bit())|* #blank, #visit);
        let out = if writes { quote!(Some(out)) } else { quote!(None) };
        Some(match (walk, self.template) {
            (Walk::Attachments, _) => {
                let visit = self.visitor("attachments", quote!(part.walk(out, #arguments)));
                quote!(turn.walk(#out, rt::Kind::ToolResult.bit(), #visit))
            }
            (_, "tool_result") => quote!(part.walk(#out, #arguments)),
            _ => quote!(turn.walk(#out, #arguments)),
        })
    }

    pub(super) fn has_blocks(self, walk: Walk, picks: &[Pick]) -> Test {
        let Some(any) = self.walk(walk, picks, false) else { return Test::Never };
        if matches!(self.template, "user" | "assistant" | "tool_result") {
            return Test::when(any);
        }
        // Each block of the turn may ask this, and the answer is the same for all.
        let (mut questions, question) = (self.questions.borrow_mut(), any.to_string());
        if !questions.contains(&question) {
            questions.push(question.clone());
        }
        // The turn keeps the first slot for itself.
        let slot = questions.iter().take_while(|other| **other != question).count() + 1;
        let slot = proc_macro2::Literal::usize_unsuffixed(slot);
        Test::when(quote!(turn.memo(#slot, || #any)))
    }

    /// Writes items, or for `join` the inside of one string.
    pub(super) fn write_blocks(self, walk: Walk, picks: &[Pick]) -> Code {
        self.walk(walk, picks, true).map(|call| Code::run(quote!(#call;))).unwrap_or_default()
    }
}
