//! The loops of `blocks(..)`, `attachments(..)` and `join(..)`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{Mode, Scope};
use crate::request::code::{Code, Test};
use crate::request::template::{Form, Hole, Pick, Value, Walk};
use crate::request::vocabulary::{KINDS, template_name};

pub(super) fn kind_variant(kind: &str) -> TokenStream {
    let variant = KINDS.iter().filter(|(name, _)| *name == kind).map(|(_, v)| format_ident!("{v}"));
    quote!(#(rt::Kind::#variant)*)
}

/// One loop: its iterator, and the picks that its parts are offered to.
struct Loop<'r> {
    parts: TokenStream,
    /// A quick test that spares the loop.
    is_needed: Test,
    picks: Vec<Picked<'r>>,
}

struct Picked<'r> {
    scope: Scope<'r>,
    takes: Test,
    template: Value,
    /// The template is the kind's own, which has a function.
    is_named: bool,
}

impl<'r> Scope<'r> {
    /// A turn's results come before its other blocks, as every wire wants.
    fn loops(self, walk: Walk, picks: &[Pick]) -> Vec<Loop<'r>> {
        let picks = picks.iter().filter_map(|pick| self.picked(walk, pick));
        let (results, others): (Vec<_>, Vec<_>) =
            picks.partition(|pick| pick.scope.template == "tool_result");
        let has_results = Test::When(quote!(turn.has_results()));
        let (parts, is_needed) = match (walk, self.template) {
            (Walk::Attachments, _) => {
                (quote!(turn.results().flat_map(|result| result.content())), has_results.clone())
            }
            (_, "tool_result") => (quote!(part.content()), Test::Always),
            _ => (quote!(turn.parts()), Test::Always),
        };
        let results =
            Loop { parts: quote!(turn.results()), is_needed: has_results, picks: results };
        let loops = [results, Loop { parts, is_needed, picks: others }];
        loops.into_iter().filter(|each| !each.picks.is_empty()).collect()
    }

    fn picked(self, walk: Walk, pick: &Pick) -> Option<Picked<'r>> {
        let kind = template_name(&pick.kind).filter(|k| !self.request.left_out.contains_key(k))?;
        let (scope, span) = (Self { template: kind, ..self }, pick.kind.span());
        let template = match (&pick.template, walk) {
            (Some(template), _) => template.clone(),
            (None, Walk::Join) => {
                let text = Hole { name: syn::Ident::new("text", span), field: None };
                Value { span, form: Form::Hole(text) }
            }
            (None, _) => self.request.templates.get(kind)?.clone(),
        };
        let variant = kind_variant(kind);
        let filter = pick.filter.as_ref().map_or(Test::Always, |filter| scope.condition(filter));
        let takes = Test::When(quote!((part.kind == #variant))).and(filter);
        Some(Picked { scope, takes, template, is_named: pick.template.is_none() })
    }

    pub(super) fn has_blocks(self, walk: Walk, picks: &[Pick]) -> Test {
        let any = Test::any(self.loops(walk, picks).into_iter().map(|each| {
            let is_set = each.picks.into_iter().rev().fold(Test::Never, |rest, pick| {
                let is_set = pick.is_kept().and(pick.scope.is_set(&pick.template));
                pick.takes.choose(is_set, rest)
            });
            let parts = each.parts;
            each.is_needed.and(is_set.map(|is_set| quote!(#parts.any(|ref part| #is_set))))
        }));
        if matches!(self.template, "user" | "assistant" | "tool_result") {
            return any;
        }
        // Each block of the turn may ask this, and the answer is the same for all.
        any.map(|any| {
            let (mut questions, question) = (self.questions.borrow_mut(), any.to_string());
            if !questions.contains(&question) {
                questions.push(question.clone());
            }
            // The turn keeps the first slot for itself.
            let slot = questions.iter().take_while(|other| **other != question).count() as u32 + 1;
            quote!(turn.memo(#slot, || #any))
        })
    }

    pub(super) fn write_blocks(self, walk: Walk, picks: &[Pick]) -> Code {
        self.each_part(walk, picks, |pick| {
            let Picked { scope, template, is_named, .. } = pick;
            let items = if *is_named { scope.call(scope.template) } else { scope.items(template) };
            items.when(pick.is_kept())
        })
    }

    /// Writes the inside of one string.
    pub(super) fn join(self, picks: &[Pick]) -> Code {
        let loops = self.each_part(Walk::Join, picks, |Picked { scope, template, .. }| {
            let gap = Code::run(quote!(part.gap(out, &mut started);));
            gap.then(scope.write(template, Mode::Chars)).when(scope.is_set(template))
        });
        Code::run(quote!({ let mut started = false; #loops }))
    }

    fn each_part(self, walk: Walk, picks: &[Pick], write: impl Fn(&Picked<'r>) -> Code) -> Code {
        let each = |Loop { parts, is_needed, picks }| {
            let choose =
                |rest, pick: &Picked<'r>| Code::choose(pick.takes.clone(), write(pick), rest);
            let body = picks.iter().rev().fold(Code::default(), choose);
            Code::run(quote!(for ref part in #parts { #body })).when(is_needed)
        };
        self.loops(walk, picks).into_iter().map(each).collect()
    }
}

impl Picked<'_> {
    /// Blank text and others' opaque blocks are passed over, unless they are signed.
    fn is_kept(&self) -> Test {
        match self.scope.template {
            "text" | "reasoning" | "opaque" => Test::When(quote!(context.keeps(part))),
            _ => Test::Always,
        }
    }
}
