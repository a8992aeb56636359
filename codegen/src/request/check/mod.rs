//! Finds the mistakes in a request's templates, by following them from `body` down.

mod completeness;
mod patterns;

use std::collections::BTreeSet;

use proc_macro2::Span;
use syn::{Error, Ident};

use super::Request;
use super::template::{Condition, Form, Hole, Pick, Value, Walk};
use super::vocabulary::{Entry, HOLES, Type, resolve, template_name};
use crate::suggest::{one_of, unknown};

#[derive(Clone, Copy)]
struct Scope {
    template: &'static str,
    /// `user` or `assistant`, inside a turn.
    turn: &'static str,
    usage: Usage,
    /// A block asked about its turn's blocks to get here, which they may not do in their turn.
    is_nested: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Usage {
    Json,
    /// Part of a string.
    Chars,
    /// Only whether it is set matters.
    Test,
}

struct Checker<'r> {
    request: &'r Request,
    errors: Vec<Error>,
    /// The holes, kinds of block and templates that were reached.
    reached: BTreeSet<&'static str>,
    /// Each kind of block that is written, with the template that holds such blocks.
    placed: BTreeSet<(&'static str, &'static str)>,
    /// A name was misspelled, so what seems to be missing may have been meant by it.
    has_unknown: bool,
}

/// Reports the mistakes, and returns the kinds of media that have no place in a tool result.
pub(super) fn check(request: &Request, item: &Ident, errors: &mut Vec<Error>) -> Vec<&'static str> {
    let (reached, placed) = (BTreeSet::from(["body"]), BTreeSet::new());
    let mut checker = Checker { request, errors: Vec::new(), reached, placed, has_unknown: false };
    let scope = Scope { template: "body", turn: "", usage: Usage::Json, is_nested: false };
    match request.templates.get("body") {
        Some(body @ Value { form: Form::Object(_), .. }) => checker.value(body, scope),
        Some(body) => checker.fail(body.span, "`body` is an object: `{ \"model\": model, .. }`"),
        None => checker.missing(item.span(), "add `#[request(body = { .. })]` to write requests"),
    }
    for (_, condition) in &request.refusals {
        checker.condition(condition, scope);
    }
    let is_whole = !request.is_partial && !checker.has_unknown;
    if let Some(body) = request.templates.get("body").filter(|_| is_whole) {
        checker.completeness(body.span, item.span());
    }
    // A template is followed from each of its uses, and so are its mistakes.
    let mut seen = BTreeSet::new();
    let is_new = |error: &Error| seen.insert((format!("{:?}", error.span()), error.to_string()));
    errors.extend(checker.errors.into_iter().filter(is_new));
    let has = |kind, holder| checker.placed.contains(&(kind, holder));
    ["image", "document"].into_iter().filter(|k| has(k, "user") && !has(k, "tool_result")).collect()
}

impl Checker<'_> {
    fn fail(&mut self, span: Span, message: impl std::fmt::Display) {
        self.errors.push(Error::new(span, message));
    }

    fn missing(&mut self, span: Span, message: impl std::fmt::Display) {
        if !self.request.is_partial {
            self.fail(span, message);
        }
    }

    fn value(&mut self, value: &Value, scope: Scope) {
        let is_text = match &value.form {
            Form::Literal(literal) => literal.is_string(),
            Form::Object(_) | Form::Array(_) => false,
            Form::Walk(walk, _) => *walk == Walk::Join,
            _ => true,
        };
        if scope.usage == Usage::Chars && !is_text {
            self.fail(value.span, "this goes inside a string, so it must be text");
        }
        match &value.form {
            Form::Unset | Form::Literal(_) | Form::Field(_) => {}
            Form::Hole(hole) => self.written_hole(hole, scope),
            Form::Object(object) => {
                object.members.iter().for_each(|(_, value)| self.value(value, scope));
                if let Some(hole) = &object.spread
                    && self.hole(hole, scope).is_some_and(|entry| entry.name != "replay")
                {
                    self.fail(hole.name.span(), "only `..replay` can be spread into an object");
                }
            }
            Form::Array(items) => {
                for item in items {
                    if item.is_spread && !is_list(&item.value) {
                        self.fail(item.value.span, "this is one value, so remove its `..`");
                    }
                    self.value(&item.value, scope);
                }
            }
            Form::Or(both) => {
                if both[0].is_constant() {
                    self.fail(both[1].span, "this is never used: what comes before is always set");
                }
                both.iter().for_each(|value| self.value(value, scope));
            }
            Form::If(condition, branches) => {
                self.condition(condition, scope);
                branches.iter().for_each(|value| self.value(value, scope));
            }
            Form::Match(subject, arms) => self.arms(subject, arms, scope),
            Form::Concat(parts) => {
                let usage = if scope.usage == Usage::Test { Usage::Test } else { Usage::Chars };
                parts.iter().for_each(|part| self.value(part, Scope { usage, ..scope }));
            }
            Form::Convert(function, hole) => {
                let takes: &[&str] = if function == "json" {
                    &["arguments"]
                } else {
                    &["parameters", "format.schema"]
                };
                if self.hole(hole, scope).is_some_and(|entry| !takes.contains(&entry.name)) {
                    self.fail(hole.name.span(), format!("`{function}` takes {}", one_of(takes)));
                }
            }
            Form::Walk(walk, picks) => self.walk(*walk, picks, value.span, scope),
        }
    }

    fn hole(&mut self, hole: &Hole, scope: Scope) -> Option<&'static Entry> {
        let (span, path) = (hole.name.span(), hole.path());
        if let Some(entry) = resolve(hole, scope.template) {
            self.reached.extend(entry.name.split('.').next());
            return Some(entry);
        }
        let named = |entry: &&Entry| entry.name == path || hole.name == entry.name;
        let homes: Vec<_> = HOLES.iter().filter(named).flat_map(|e| e.templates).copied().collect();
        let here = HOLES.iter().filter(|entry| entry.is_in(scope.template)).map(|entry| entry.name);
        let here: Vec<_> = here.collect();
        if here.iter().any(|name| hole.name == name) {
            let prefix = format!("{}.", hole.name);
            let known: Vec<_> = here.into_iter().filter(|name| name.starts_with(&prefix)).collect();
            let known = [&[&*hole.name.to_string()], &known[..]].concat().join("`, `");
            self.fail(span, format!("unknown name `{path}`; there is only `{known}`"));
        } else if homes.is_empty() {
            self.has_unknown = true;
            self.errors.push(unknown("name", &hole.name, &here));
        } else {
            let (template, homes) = (scope.template, one_of(&homes));
            self.fail(
                span,
                format!("`{path}` has no value in `{template}`; it belongs in {homes}"),
            );
        }
        None
    }

    fn written_hole(&mut self, hole: &Hole, scope: Scope) {
        let Some(entry) = self.hole(hole, scope) else { return };
        let (span, name) = (hole.name.span(), entry.name);
        match entry.ty {
            Type::Choice(variants) if scope.usage != Usage::Test && name != "effort" => {
                let help = format!("match {name} {{ {} => .. }}", variants[0].0);
                self.fail(span, format!("each vendor spells `{name}` its own way; write `{help}`"));
            }
            Type::Special if name == "text" => {
                self.walk(Walk::Join, &[Pick::text(span)], span, scope);
            }
            Type::Flag | Type::List | Type::Special if scope.usage == Usage::Chars => {
                self.fail(span, "this goes inside a string, so it must be text");
            }
            Type::Special if name == "turns" => {
                for turn in ["user", "assistant"] {
                    self.template(turn, span, Scope { turn, ..scope });
                }
            }
            Type::Special if name == "tools" && scope.template == "tool" => {
                self.fail(span, "`tool` writes one of the `tools`, so it cannot hold them all");
            }
            Type::Special if name == "tools" => self.template("tool", span, scope),
            _ => {}
        }
    }

    fn template(&mut self, name: &'static str, used_at: Span, scope: Scope) {
        self.reached.insert(name);
        match self.request.templates.get(name) {
            Some(template) => self.value(template, Scope { template: name, ..scope }),
            None => {
                self.missing(used_at, format!("this needs a template; add `{name} = {{ .. }}`"));
            }
        }
    }

    fn walk(&mut self, walk: Walk, picks: &[Pick], span: Span, mut scope: Scope) {
        let mut holder = scope.template;
        if !matches!(holder, "body" | "tool" | "user" | "assistant" | "tool_result") {
            if scope.usage != Usage::Test || scope.is_nested {
                let message = "a block holds no blocks; it can only ask `if blocks(kind)` about \
                               its turn, and that kind's template cannot ask again";
                return self.fail(span, message);
            }
            (holder, scope.is_nested) = (scope.turn, true);
        }
        let kinds: &[&'static str] = match (walk, holder) {
            (Walk::Attachments, "user") => &["image", "document"],
            (Walk::Attachments, _) => return self.fail(span, "`attachments` belongs in `user`"),
            (_, "user") => &["text", "image", "document", "tool_result"],
            (_, "assistant") => &["text", "reasoning", "tool_call", "opaque"],
            (_, "tool_result") => &["text", "image", "document"],
            _ => return self.fail(span, "blocks belong in `user`, `assistant` or `tool_result`"),
        };
        for (i, pick) in picks.iter().enumerate() {
            let Some(&kind) = kinds.iter().find(|kind| pick.kind == kind) else {
                self.has_unknown = true;
                self.errors.push(match template_name(&pick.kind) {
                    Some(kind) => {
                        let message = format!("no `{kind}` can be here, only {}", one_of(kinds));
                        Error::new(pick.kind.span(), message)
                    }
                    None => unknown("kind of block", &pick.kind, kinds),
                });
                continue;
            };
            if picks[..i].iter().any(|earlier| earlier.kind == kind && earlier.filter.is_none()) {
                self.fail(
                    pick.kind.span(),
                    format!("every `{kind}` is taken already; remove this"),
                );
            }
            if self.request.left_out.contains_key(kind) {
                continue;
            }
            if scope.usage != Usage::Test {
                let holder = if walk == Walk::Attachments { "tool_result" } else { holder };
                self.placed.insert((kind, holder));
            }
            let is_joined = walk == Walk::Join && scope.usage != Usage::Test;
            let usage = if is_joined { Usage::Chars } else { scope.usage };
            self.pick(walk, pick, Scope { template: kind, usage, ..scope });
        }
    }

    fn pick(&mut self, walk: Walk, pick: &Pick, scope: Scope) {
        pick.filter.iter().for_each(|filter| self.condition(filter, scope));
        let (span, kind) = (pick.kind.span(), scope.template);
        match &pick.template {
            Some(template) => self.value(template, scope),
            None if walk != Walk::Join => self.template(kind, span, scope),
            None if matches!(kind, "text" | "reasoning") => {}
            None => self.fail(span, format!("`{kind}` is not text; write `{kind} => concat(..)`")),
        }
    }

    fn condition(&mut self, condition: &Condition, scope: Scope) {
        match condition {
            Condition::Set(value) => self.value(value, Scope { usage: Usage::Test, ..scope }),
            Condition::Is(subject, patterns) => self.patterns(subject, patterns.iter(), scope),
            Condition::Not(inner) => self.condition(inner, scope),
            Condition::All(all) | Condition::Any(all) => {
                all.iter().for_each(|one| self.condition(one, scope));
            }
        }
    }
}

/// Whether `..value` makes sense.
fn is_list(value: &Value) -> bool {
    match &value.form {
        Form::Unset | Form::Array(_) | Form::Walk(Walk::Blocks | Walk::Attachments, _) => true,
        // An unknown name has an error of its own.
        Form::Hole(hole) => hole.is_list() || !HOLES.iter().any(|entry| hole.name == entry.name),
        Form::Or(both) | Form::If(_, both) => both.iter().all(is_list),
        Form::Match(_, arms) => arms.iter().all(|arm| is_list(&arm.value)),
        _ => false,
    }
}
