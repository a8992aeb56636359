//! Turns checked templates into calls on the core's writer.
//!
//! Every template gives two things: a [`Test`] of whether it is set, and the [`Code`] that writes
//! it if so. Asking first is what lets a key be left out with no buffer to take it back from.

mod functions;
mod holes;
mod walks;

use std::cell::RefCell;

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};

use self::functions::Function;
use super::code::{Code, rust};
use super::predicate::Test;
use super::template::{Arm, Condition, Form, Hole, Object, Value, Walk};
use super::vocabulary::FEATURES;
use super::{IdRules, LeftOut, Request};

/// How a value is written.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Json,
    /// As part of a string.
    Chars,
    /// As items of an array, each after a comma. A list gives all of its items.
    Items,
}

/// The expander, inside one template.
#[derive(Clone, Copy)]
struct Scope<'r> {
    request: &'r Request,
    route: &'r str,
    template: &'static str,
    /// What blocks have asked about their turns. Each question has a slot in the turn's memo.
    questions: &'r RefCell<Vec<String>>,
    functions: &'r RefCell<Vec<Function>>,
}

impl Request {
    /// The body of `Adapter::write_body`.
    pub(crate) fn expand(&self, route: &str, krate: &syn::Path) -> TokenStream {
        let (questions, functions) = (&RefCell::default(), &RefCell::default());
        let scope = Scope { request: self, route, template: "body", questions, functions };
        let (refusals, body) = (scope.refusals(), scope.body());
        let functions = functions.take();
        let IdRules { min, max, symbols, unique } = &self.ids;
        let max = max.map_or(quote!(usize::MAX), |max| quote!(#max));
        let symbols = symbols.as_ref().map_or(quote!(None), |symbols| quote!(Some(#symbols)));
        quote! {
            use ::core::option::Option::{None, Some};
            use #krate as tw;
            use #krate::__private::request as rt;

            const IDS: rt::IdRules =
                rt::IdRules { min: #min, max: #max, symbols: #symbols, unique: #unique };
            #(#functions)*

            let context = &mut rt::Context::new(request, #route);
            if !context.check(out) {
                return;
            }
            #refusals
            #body
        }
    }
}

impl Scope<'_> {
    fn refusals(self) -> Code {
        let Self { request, route, .. } = self;
        let refuse =
            |message: String, test| Code::run(quote!(return out.refuse(#message);)).when(test);
        let is_unsupported = |name| request.left_out.get(name) == Some(&LeftOut::Unsupported);
        let features =
            FEATURES.iter().filter(|feature| is_unsupported(feature.name)).map(|feature| {
                let message = format!("{route} does not support `{}`", feature.name);
                refuse(message, Test::when(rust(feature.is_used)))
            });
        let media = request.not_in_results.iter().map(|kind| {
            let message = format!("{route} does not support `{kind}` in a tool result");
            let kind = walks::kind_variant(kind);
            refuse(message, Test::when(quote!(context.has_in_result(#kind))))
        });
        let own = request.refusals.iter().map(|(message, condition)| {
            refuse(format!("{route} {}", message.value()), self.condition(condition))
        });
        features.chain(media).chain(own).collect()
    }

    /// The top level differs from other objects in that `extra` can replace its fields.
    fn body(self) -> Code {
        let body = &self.request.templates["body"];
        let Form::Object(object) = &body.form else { return Code::default() };
        let places_tools = body.mentions("tools") || body.mentions("extra_tools");
        let fields = object.members.iter().map(|(key, value)| {
            let mut code = Code::put(opening(&key.value())).then(self.write(value, Mode::Json));
            let opening = code.take_opening();
            code.when(self.is_set(value).and(Test::when(quote!(context.field(out, #opening)))))
        });
        let extra = Code::run(quote!(context.extra_fields(out, #places_tools);));
        extra.then(fields.collect()).between("{", "}")
    }

    fn is_set(self, value: &Value) -> Test {
        // JSON that has holes is set if any of them is.
        let any_hole = |values: &mut dyn Iterator<Item = &Value>| {
            Test::any(values.filter(|value| !value.is_constant()).map(|value| self.is_set(value)))
        };
        match &value.form {
            Form::Unset => Test::Never,
            Form::Literal(_) => Test::Always,
            _ if value.is_constant() => Test::Always,
            Form::Hole(hole) | Form::Convert(_, hole) => self.has_hole(hole),
            Form::Field(member) => {
                let field = field(member, value.span);
                Test::when(quote!(rt::Setting::is_set(#field)))
            }
            Form::Object(object) => any_hole(&mut object.members.iter().map(|(_, value)| value))
                .or(Test::any(object.spread.iter().map(|hole| self.has_hole(hole)))),
            Form::Array(items) => any_hole(&mut items.iter().map(|item| &item.value)),
            Form::Concat(parts) if parts.iter().all(Value::is_constant) => Test::Always,
            Form::Concat(parts) => any_hole(&mut parts.iter()),
            Form::Or(both) => self.is_set(&both[0]).or(self.is_set(&both[1])),
            Form::If(condition, both) => {
                self.condition(condition).choose(self.is_set(&both[0]), self.is_set(&both[1]))
            }
            Form::Match(subject, arms) => {
                // A variant with no arm counts as set, so that writing it can refuse it.
                let arms = self.arms(subject, arms).into_iter().rev();
                let arm = |rest, (test, value): (Test, _)| test.choose(self.is_set(value), rest);
                self.has_hole(subject).and(arms.fold(Test::Always, arm))
            }
            Form::Walk(walk, picks) => self.has_blocks(*walk, picks),
        }
    }

    fn condition(self, condition: &Condition) -> Test {
        match condition {
            Condition::Set(value) => self.is_set(value),
            Condition::Is(subject, patterns) => self.matches(subject, patterns),
            Condition::Not(inner) => self.condition(inner).not(),
            Condition::All(all) => {
                all.iter().map(|c| self.condition(c)).fold(Test::Always, Test::and)
            }
            Condition::Any(any) => Test::any(any.iter().map(|one| self.condition(one))),
        }
    }

    /// Each arm's test, given that the subject is set and that no earlier arm was taken.
    fn arms<'v>(self, subject: &Hole, arms: &'v [Arm]) -> Vec<(Test, &'v Value)> {
        let test = |(i, arm): (usize, &'v Arm)| {
            let is_rest = arm.patterns.is_empty() || self.covers(subject, &arms[..=i]);
            (if is_rest { Test::Always } else { self.matches(subject, &arm.patterns) }, &arm.value)
        };
        arms.iter().enumerate().map(test).collect()
    }

    /// Writes `value` as items, if it is set.
    fn items(self, value: &Value) -> Code {
        match &value.form {
            // These find out for themselves, which saves a second walk over the blocks.
            Form::Array(items) if !items.iter().any(|item| item.value.is_constant()) => {
                self.write(value, Mode::Items)
            }
            Form::Hole(hole) if hole.is_list() => self.write(value, Mode::Items),
            Form::Walk(Walk::Blocks | Walk::Attachments, _) => self.write(value, Mode::Items),
            Form::If(condition, both) => {
                Code::choose(self.condition(condition), self.items(&both[0]), self.items(&both[1]))
            }
            _ => self.write(value, Mode::Items).when(self.is_set(value)),
        }
    }

    /// What a block's function does for `value`: if that is set, it returns true, after `write` if
    /// it has a writer.
    fn visit(self, value: &Value, write: &impl Fn(&Value) -> Code) -> Code {
        let branch = |test, [yes, no]: &[Value; 2]| {
            Code::choose(test, self.visit(yes, write), self.visit(no, write))
        };
        let set = |code| {
            let writer = Code::run(quote!(let Some(out) = out else { return true };));
            writer.then(code).then(Code::give(quote!(true)))
        };
        match &value.form {
            Form::Or(both) => branch(self.is_set(&both[0]), both),
            Form::If(condition, both) => branch(self.condition(condition), both),
            Form::Match(subject, arms) => {
                let refusal = set(self.no_arm(subject, arms));
                let arms = self.choose_arm(subject, arms, refusal, |arm| self.visit(arm, write));
                arms.when(self.has_hole(subject))
            }
            _ => set(write(value)).when(self.is_set(value)),
        }
    }

    /// Writes `value`, which is known to be set.
    fn write(self, value: &Value, mode: Mode) -> Code {
        let list = |items: Code| if mode == Mode::Items { items } else { items.between("[", "]") };
        let quoted =
            |chars: Code| if mode == Mode::Chars { chars } else { chars.between("\"", "\"") };
        let single = match &value.form {
            Form::Unset => return Code::default(),
            Form::Or(both) if self.is_text(&both[0]) && is_empty_string(&both[1]) => {
                return self.write(&both[0], mode);
            }
            Form::Or(both) => return self.branch(self.is_set(&both[0]), both, mode),
            Form::If(condition, both) => return self.branch(self.condition(condition), both, mode),
            Form::Match(subject, arms) => {
                let refusal = self.no_arm(subject, arms);
                return self.choose_arm(subject, arms, refusal, |arm| self.write(arm, mode));
            }
            Form::Array(items) => {
                let item = |value, is_spread| match is_spread {
                    true => self.items(value),
                    false => {
                        Code::put(",").then(self.write(value, Mode::Json)).when(self.is_set(value))
                    }
                };
                return list(items.iter().map(|one| item(&one.value, one.is_spread)).collect());
            }
            Form::Hole(hole) if hole.is_list() => return list(self.write_list(hole)),
            Form::Walk(Walk::Join, picks) => quoted(self.write_blocks(Walk::Join, picks)),
            Form::Walk(walk, picks) => return list(self.write_blocks(*walk, picks)),
            Form::Literal(serde_json::Value::String(text)) if mode == Mode::Chars => chars(text),
            Form::Literal(literal) => Code::put(literal.to_string()),
            Form::Hole(hole) => self.write_hole(hole, mode),
            Form::Convert(function, hole) => self.convert(function, hole, mode),
            Form::Field(member) => {
                let field = field(member, value.span);
                Code::run(quote!(rt::Setting::write(#field, out);))
            }
            Form::Object(object) => self.write_object(object),
            Form::Concat(parts) => {
                let part = |part| {
                    let test = if self.is_text(part) { Test::Always } else { self.is_set(part) };
                    self.write(part, Mode::Chars).when(test)
                };
                quoted(parts.iter().map(part).collect())
            }
        };
        if mode == Mode::Items { Code::put(",").then(single) } else { single }
    }

    fn branch(self, test: Test, [yes, no]: &[Value; 2], mode: Mode) -> Code {
        let test = match (self.is_set(yes), self.is_set(no)) {
            (_, Test::Never) => Test::Always,
            (Test::Never, _) => Test::Never,
            _ => test,
        };
        Code::choose(test, self.write(yes, mode), self.write(no, mode))
    }

    fn choose_arm(
        self,
        subject: &Hole,
        arms: &[Arm],
        otherwise: Code,
        code: impl Fn(&Value) -> Code,
    ) -> Code {
        let arm = |rest, (test, value)| Code::choose(test, code(value), rest);
        self.arms(subject, arms).into_iter().rev().fold(otherwise, arm)
    }

    /// Refuses a value of `subject` that none of `arms` takes.
    fn no_arm(self, subject: &Hole, arms: &[Arm]) -> Code {
        let words: Vec<_> = arms.iter().flat_map(|arm| &arm.patterns).map(|p| p.word()).collect();
        let (route, subject_name, words) = (self.route, subject.path(), words.join(", "));
        let words = words.replace(", other", ", or a word of its own");
        let place = if self.template == "body" { "" } else { &format!(" of `{}`", self.template) };
        let message = format!("for `{subject_name}`{place}, {route} takes only: {words}");
        Code::run(quote!(out.refuse(#message);))
    }

    fn write_object(self, object: &Object) -> Code {
        // The object is set, so if it has only one hole then that is too.
        let holes = object.members.iter().filter(|(_, value)| !value.is_constant()).count();
        let has_choice = holes > 1 || object.spread.is_some();
        let members = object.members.iter().map(|(key, value)| {
            let member = Code::put(opening(&key.value())).then(self.write(value, Mode::Json));
            if has_choice { member.when(self.is_set(value)) } else { member }
        });
        let spread = object.spread.iter().map(|hole| {
            let (json, keys) = (self.read(hole), object.members.iter().map(|(key, _)| key));
            Code::run(quote!(out.spread(#json, &[#(#keys),*]);))
        });
        members.chain(spread).collect::<Code>().between("{", "}")
    }
}

/// Spans the field's type, for the error if it cannot be written. `self` keeps its own hygiene.
fn field(member: &syn::Member, ty: Span) -> TokenStream {
    let this = syn::Ident::new("self", Span::call_site().located_at(ty));
    quote_spanned!(ty=> &#this.#member)
}

fn is_empty_string(value: &Value) -> bool {
    matches!(&value.form, Form::Literal(literal) if literal == "")
}

fn opening(key: &str) -> String {
    format!(",{}:", serde_json::Value::from(key))
}

/// Literal text inside a string.
fn chars(text: &str) -> Code {
    // `put` would take these for punctuation.
    if text.is_empty() || text.ends_with(['{', '[']) {
        return Code::run(quote!(out.chars(#text);));
    }
    let quoted = serde_json::Value::from(text).to_string();
    Code::put(&quoted[1..quoted.len() - 1])
}
