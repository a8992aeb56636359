//! The loops of `blocks(..)`, `attachments(..)` and `join(..)`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::functions::with_locals;
use super::{Mode, Scope};
use crate::request::code::{Code, Test};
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
    /// The template is the kind's own, which has a function.
    is_named: bool,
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
                true => Test::Equal(quote!(part.kind), variant),
                false => Test::Always,
            };
            let filter =
                pick.filter.as_ref().map_or(Test::Always, |filter| scope.condition(filter));
            Picked {
                scope,
                takes: is_kind.and(filter),
                template,
                is_named: pick.template.is_none(),
            }
        };
        kinds.iter().enumerate().map(picked).collect()
    }

    /// Calls a function, named after `verb`, that runs `visit` on each block of `picked`.
    fn walk(
        self,
        verb: &str,
        walk: Walk,
        picked: &[Picked<'r>],
        visit: TokenStream,
    ) -> TokenStream {
        let (within, holder) = match (walk, self.template) {
            (Walk::Attachments, _) => (quote!(Results), "user"),
            (_, "tool_result") => (quote!(Result(part)), "tool_result"),
            _ => (quote!(Turn), "user"),
        };
        let names: Vec<_> = picked.iter().map(|pick| pick.scope.template).collect();
        let kinds = names.iter().map(|kind| kind_variant(kind));
        let visit = with_locals(visit);
        let call =
            quote!((out, rt::Within::#within, #(#kinds.bit())|*, |out, turn, part| { #visit }));
        let (result, body) = match verb {
            "has" => (quote!(-> bool), quote!(turn.walk #call)),
            "join" => (quote!(), quote!(turn.join #call;)),
            _ => (quote!(), quote!(turn.walk #call;)),
        };
        let name = format!("{verb}_{}", names.join("_"));
        self.function(&name, holder, result, body)
    }

    pub(super) fn has_blocks(self, walk: Walk, picks: &[Pick]) -> Test {
        let picked = self.picked(walk, picks);
        let is_set = picked.iter().rev().fold(Test::Never, |rest, pick| {
            pick.takes.clone().choose(pick.scope.is_set(&pick.template), rest)
        });
        if matches!(is_set, Test::Never) {
            return is_set;
        }
        let any = self.walk("has", walk, &picked, quote!(#is_set));
        if matches!(self.template, "user" | "assistant" | "tool_result") {
            return Test::When(any);
        }
        // Each block of the turn may ask this, and the answer is the same for all.
        let (mut questions, question) = (self.questions.borrow_mut(), any.to_string());
        if !questions.contains(&question) {
            questions.push(question.clone());
        }
        // The turn keeps the first slot for itself.
        let slot = questions.iter().take_while(|other| **other != question).count() + 1;
        let slot = proc_macro2::Literal::usize_unsuffixed(slot);
        Test::When(quote!(turn.memo(#slot, || #any)))
    }

    pub(super) fn write_blocks(self, walk: Walk, picks: &[Pick]) -> Code {
        self.write_each(walk, picks, |Picked { scope, template, is_named, .. }| {
            if *is_named { scope.call(scope.template) } else { scope.items(template) }
        })
    }

    /// Writes the inside of one string.
    pub(super) fn join(self, picks: &[Pick]) -> Code {
        self.write_each(Walk::Join, picks, |Picked { scope, template, .. }| {
            let gap = Code::run(quote!(part.gap(out);));
            gap.then(scope.write(template, Mode::Chars)).when(scope.is_set(template))
        })
    }

    fn write_each(self, walk: Walk, picks: &[Pick], write: impl Fn(&Picked<'r>) -> Code) -> Code {
        let picked = self.picked(walk, picks);
        if picked.is_empty() {
            return Code::default();
        }
        let choose = |rest, pick: &Picked<'r>| Code::choose(pick.takes.clone(), write(pick), rest);
        let visit = picked.iter().rev().fold(Code::default(), choose);
        let verb = if walk == Walk::Join { "join" } else { "each" };
        let call = self.walk(verb, walk, &picked, quote!(#visit false));
        Code::run(quote!(#call;))
    }
}
