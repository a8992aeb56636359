//! Places rules on the tree, with each shape's rules wherever the shape is named.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::Error;

use super::conflicts;
use super::names::{Capture, Kind, Mode, Verb};
use super::syntax::{On, Pattern};
use super::tables::Tables;
use super::tree::{NodeId, ROOT, Tree, want};
use crate::suggest;

/// The decoder has one bit for each, and one for `..replay`.
const MAX_REPLAY_FIELDS: usize = 15;

pub(super) struct Lowered {
    pub(super) tree: Tree,
    pub(super) rules: Vec<Rule>,
    /// Where `finish_reason` is captured, if it is.
    pub(super) finish_reason: Option<Span>,
    pub(super) ends: bool,
}

#[derive(Default)]
pub(super) struct Rule {
    /// The root or the element that it applies to.
    pub(super) scope: NodeId,
    pub(super) otherwise: bool,
    pub(super) event: Option<String>,
    pub(super) required: Vec<NodeId>,
    pub(super) literals: Vec<(NodeId, Vec<String>)>,
    /// With no condition, the rule applies if one of these is present.
    pub(super) triggers: Vec<NodeId>,
    /// It does not apply if it has one of these values, and the event has given such text already.
    pub(super) fallbacks: Vec<(Kind, NodeId)>,
    pub(super) steps: Vec<Step>,
    /// The values that it adds to blocks.
    pub(super) content: Vec<(NodeId, Span)>,
}

impl Rule {
    /// Values of which one is present whenever it applies.
    pub(super) fn signs(&self) -> Vec<NodeId> {
        let condition = self.required.first().or(self.literals.first().map(|(node, _)| node));
        condition.map_or_else(|| self.triggers.clone(), |&node| vec![node])
    }

    fn add(&mut self, phase: Phase, node: impl Into<Option<NodeId>>, action: Action) {
        self.steps.push(Step { phase, node: node.into(), action });
    }

    pub(super) fn has_condition(&self) -> bool {
        self.event.is_some() || !self.required.is_empty() || !self.literals.is_empty()
    }
}

/// One effect of a rule.
pub(super) struct Step {
    phase: Phase,
    /// The value that it works on, if any.
    pub(super) node: Option<NodeId>,
    pub(super) action: Action,
}

/// When a step runs. Within a phase, the written order holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Address,
    Start,
    Open,
    Content,
    Keep,
    Replay,
    Verb,
}

pub(super) enum Action {
    /// A method of the core's `Mapping`, and its arguments after the node.
    Plain(TokenStream, TokenStream),
    /// The same, for one that gives a new address.
    Address(TokenStream, TokenStream),
    /// The same, for a variant of the core's `Extra`.
    Extra(TokenStream, TokenStream),
    /// The nodes of the id, the name and the arguments.
    Call([Option<NodeId>; 3], Mode),
    Shape(Vec<Rule>),
    Each {
        own_block: bool,
        rules: Vec<Rule>,
    },
}

/// `call!(method(arguments))` is a plain action.
macro_rules! call {
    ($method:ident($($arguments:tt)*)) => {
        Action::Plain(quote!($method), quote!($($arguments)*))
    };
}

macro_rules! extra {
    ($variant:ident($($fields:tt)*)) => {
        Action::Extra(quote!($variant), quote!($($fields)*))
    };
}

struct Lowering<'s> {
    all: &'s [On],
    out: Lowered,
    /// The shapes being expanded, and all that have been.
    active: Vec<&'s Ident>,
    used: Vec<&'s Ident>,
    replay_fields: Vec<String>,
    all_read: bool,
    errors: Vec<Error>,
}

impl Lowered {
    pub(super) fn new(all: &[On], name: &Ident, all_read: bool, errors: &mut Vec<Error>) -> Self {
        let out = Self { tree: Tree::new(), rules: Vec::new(), finish_reason: None, ends: false };
        let (active, used, replay_fields) = Default::default();
        let mut lowering =
            Lowering { all, out, active, used, replay_fields, all_read, errors: Vec::new() };
        lowering.out.rules = lowering.rules(None, ROOT, ROOT);
        for shape in all.iter().filter_map(|on| on.shape.as_ref()) {
            if all_read && !lowering.used.contains(&shape) {
                lowering.used.push(shape);
                let help =
                    format!("no rule uses `{shape}`; name it where its value stands, or remove it");
                lowering.error(shape.span(), help);
            }
        }
        if !Tables::new(&lowering.out).fit() {
            let help = "the rules look at too many values: 255 places, and 62 conditions and \
                        captures outside arrays or in one element; use a shape in fewer places";
            lowering.error(name.span(), help);
        }
        errors.append(&mut lowering.errors);
        lowering.out
    }
}

impl<'s> Lowering<'s> {
    /// A shape may be expanded many times, but each of its mistakes is one.
    fn error(&mut self, span: Span, message: impl std::fmt::Display) {
        self.report(Error::new(span, message));
    }

    fn report(&mut self, error: Error) {
        let identity = |error: &Error| format!("{:?} {error}", error.span());
        if !self.errors.iter().any(|known| identity(known) == identity(&error)) {
            self.errors.push(error);
        }
    }

    /// The rules of `shape`, or those for whole events, for the value at `node`.
    fn rules(&mut self, shape: Option<&Ident>, node: NodeId, scope: NodeId) -> Vec<Rule> {
        let ons = Vec::from_iter(self.all.iter().filter(|on| on.shape.as_ref() == shape));
        let rules = Vec::from_iter(ons.iter().map(|on| self.rule(on, node, scope)));
        if self.all_read {
            conflicts::find(&ons, &rules).into_iter().for_each(|error| self.report(error));
        }
        rules
    }

    fn rule(&mut self, on: &'s On, node: NodeId, scope: NodeId) -> Rule {
        let named = on.verbs.iter().find_map(|verb| match verb {
            Verb::Kind(kind) => Some(*kind),
            _ => None,
        });
        let kinds = Vec::from_iter(on.pattern.captures(true).into_iter().filter_map(Capture::kind));
        let kind =
            named.or(kinds.first().copied().filter(|first| kinds.iter().all(|kind| kind == first)));
        let mut rule =
            Rule { scope, otherwise: on.otherwise, event: on.event.clone(), ..Rule::default() };
        self.pattern(&on.pattern, node, kind, &mut rule);
        let closed = kind.map_or(quote!(None), |kind| quote!(Some(#kind)));
        for verb in &on.verbs {
            let (phase, action) = match verb {
                Verb::Kind(Kind::Opaque) => (Phase::Open, call!(opaque(address))),
                Verb::Kind(_) => continue,
                Verb::Start => (Phase::Start, call!(close(#closed, address))),
                Verb::Close => (Phase::Verb, call!(close(#closed, address))),
                Verb::Fail => (Phase::Verb, call!(fail())),
                Verb::End => (Phase::Verb, call!(end())),
                Verb::With(function) => (Phase::Verb, call!(with(NONE, #function, address))),
                Verb::Mark(field, span) => {
                    let (bit, kind) = (self.replay_bit(field, *span), self.block_kind(kind, *span));
                    rule.add(
                        Phase::Address,
                        None,
                        Action::Address(quote!(tag), quote!(#bit, address)),
                    );
                    (Phase::Replay, extra!(Mark(#kind, (#bit, #field))))
                }
            };
            self.out.ends |= matches!(verb, Verb::End);
            rule.add(phase, None, action);
        }
        rule.steps.sort_by_key(|step| step.phase);
        rule
    }

    fn pattern(&mut self, pattern: &'s Pattern, node: NodeId, kind: Option<Kind>, rule: &mut Rule) {
        let mut require = |what| {
            self.out.tree.want(node, what);
            rule.required.push(node);
        };
        match pattern {
            Pattern::Present => require(want::PRESENCE),
            Pattern::Object { fields, rest: None } if fields.is_empty() => require(want::EMPTY),
            Pattern::Literal(texts) => {
                self.out.tree.want(node, want::SCALAR | want::LITERAL);
                rule.literals.push((node, texts.clone()));
            }
            Pattern::All(all) => all.iter().for_each(|one| self.pattern(one, node, kind, rule)),
            Pattern::Object { fields, rest } => {
                let mut taken = Vec::new();
                for (keys, value) in fields {
                    match self.out.tree.field(node, keys) {
                        Ok(field) => self.pattern(value, field, kind, rule),
                        Err(error) => self.report(error),
                    }
                    if value
                        .captures(false)
                        .iter()
                        .any(|c| !matches!(c, Capture::Block | Capture::Part))
                    {
                        taken.extend(keys.iter().map(|key| &key.name));
                    }
                }
                if let Some(span) = rest {
                    let kind = self.block_kind(kind, *span);
                    self.out.tree.want(node, want::PRESENCE);
                    self.out.tree.want_as_extra(node, want::RAW);
                    // Once it is known where the members end, a large one is not walked twice.
                    let other = self.out.tree.other(node);
                    self.out.tree.want_as_extra(other, want::RAW);
                    rule.triggers.push(node);
                    rule.add(Phase::Replay, node, extra!(Rest(#kind, &[#(#taken),*])));
                }
            }
            Pattern::Array(element) => self.array(element, node, kind, rule),
            Pattern::Shape(name) => {
                let rules = self.shape(name, node, rule.scope);
                rule.triggers.extend(rules.iter().flat_map(Rule::signs));
                rule.add(Phase::Content, None, Action::Shape(rules));
            }
            Pattern::Capture { capture, required, span } => {
                rule.required.extend(required.then_some(node));
                self.capture(capture, *span, node, kind, rule);
            }
        }
    }

    fn array(&mut self, pattern: &'s Pattern, array: NodeId, kind: Option<Kind>, rule: &mut Rule) {
        let element = self.out.tree.element(array);
        let (own_block, patterns) = match pattern {
            Pattern::All(all)
                if matches!(all[..], [Pattern::Capture { capture: Capture::Block, .. }, ..]) =>
            {
                (true, &all[1..])
            }
            _ => (false, std::slice::from_ref(pattern)),
        };
        let rules = if let [Pattern::Shape(name)] = patterns {
            self.shape(name, element, element)
        } else {
            let mut inner = Rule { scope: element, ..Rule::default() };
            patterns.iter().for_each(|pattern| self.pattern(pattern, element, kind, &mut inner));
            inner.steps.sort_by_key(|step| step.phase);
            vec![inner]
        };
        rule.triggers.push(element);
        rule.add(Phase::Content, element, Action::Each { own_block, rules });
    }

    fn shape(&mut self, name: &'s Ident, node: NodeId, scope: NodeId) -> Vec<Rule> {
        let known =
            Vec::from_iter(self.all.iter().filter_map(|on| Some(on.shape.as_ref()?.to_string())));
        if self.active.contains(&name) {
            self.error(
                name.span(),
                format!("`{name}` contains itself; write out the levels that occur"),
            );
            return Vec::new();
        } else if self.all_read && known.is_empty() {
            self.error(
                name.span(),
                format!("unknown shape `{name}`; define it with `#[on({name} {{ .. }})]`"),
            );
        } else if self.all_read && !known.contains(&name.to_string()) {
            let mut known = Vec::from_iter(known.iter().map(String::as_str));
            known.sort_unstable();
            known.dedup();
            self.report(suggest::unknown("shape", name, &known));
        }
        self.used.push(name);
        self.active.push(name);
        let rules = self.rules(Some(name), node, scope);
        self.active.pop();
        rules
    }

    fn capture(
        &mut self,
        capture: &Capture,
        span: Span,
        node: NodeId,
        kind: Option<Kind>,
        rule: &mut Rule,
    ) {
        const ANY: u8 = want::SCALAR | want::RAW;
        match capture {
            Capture::Citation => self.out.tree.want_as_extra(node, want::RAW),
            Capture::Replay { .. } => self.out.tree.want_as_extra(node, ANY),
            Capture::With(_) | Capture::Content(Kind::ToolCall, _) => self.out.tree.want(node, ANY),
            _ => self.out.tree.want(node, want::SCALAR),
        }
        if !matches!(capture, Capture::Block | Capture::Part) {
            rule.triggers.push(node);
        }
        if let Capture::Content(_, Mode::Delta) = capture {
            rule.content.push((node, span));
        }
        let (phase, action) = match capture {
            Capture::CallId => return self.call(0, Mode::Delta, node, span, rule),
            Capture::CallName => return self.call(1, Mode::Delta, node, span, rule),
            Capture::Content(Kind::ToolCall, mode) => return self.call(2, *mode, node, span, rule),
            Capture::Content(kind, mode) => {
                rule.fallbacks.extend((*mode == Mode::Fallback).then_some((*kind, node)));
                let snapshot = *mode == Mode::Snapshot;
                (Phase::Content, call!(text(#kind, #snapshot, address)))
            }
            Capture::Block => (Phase::Address, Action::Address(quote!(block), quote!(address))),
            Capture::Part => (Phase::Address, Action::Address(quote!(part), quote!(address))),
            Capture::Citation => (Phase::Content, extra!(Citation())),
            Capture::With(function) => (Phase::Content, call!(with(#function, address))),
            Capture::Count(count) => (Phase::Content, call!(count(Count::#count))),
            Capture::Replay { field, keep: true } => {
                let kind = self.block_kind(kind, span);
                (Phase::Keep, extra!(Keep(#kind, #field)))
            }
            Capture::Replay { field, keep: false } => {
                let (bit, kind) = (self.replay_bit(field, span), self.block_kind(kind, span));
                (Phase::Replay, extra!(Replay(#kind, (#bit, #field))))
            }
            Capture::Note(name) => {
                if name == "finish_reason" {
                    self.out.finish_reason = Some(span);
                }
                (Phase::Content, Action::Plain(quote!(#name), quote!()))
            }
        };
        rule.add(phase, node, action);
    }

    /// The id, the name and the arguments together decide which call is meant, so they are one step.
    fn call(&mut self, role: usize, mode: Mode, node: NodeId, span: Span, rule: &mut Rule) {
        if !rule.steps.iter().any(|step| matches!(step.action, Action::Call(..))) {
            rule.add(Phase::Content, None, Action::Call([None; 3], Mode::Delta));
        }
        for step in &mut rule.steps {
            let Action::Call(nodes, call_mode) = &mut step.action else { continue };
            if nodes[role].replace(node).is_some() {
                self.error(span, "this rule captures it twice; for two spellings of a key, write `\"a\" | \"b\": ..`");
            }
            *call_mode = if mode == Mode::Delta { *call_mode } else { mode };
        }
    }

    fn block_kind(&mut self, kind: Option<Kind>, span: Span) -> Kind {
        kind.unwrap_or_else(|| {
            let help = "replay data belongs to one kind of block; say which with `=> text`, \
                        `reasoning`, `tool_call` or `opaque`";
            self.error(span, help);
            Kind::Opaque
        })
    }

    fn replay_bit(&mut self, field: &String, span: Span) -> u8 {
        if !self.replay_fields.contains(field) {
            self.replay_fields.push(field.clone());
        }
        let bit = self.replay_fields.iter().take_while(|known| *known != field).count();
        if bit >= MAX_REPLAY_FIELDS {
            self.error(span, format!("a spec may name {MAX_REPLAY_FIELDS} replay fields; take the others with `..replay`"));
        }
        bit as u8
    }
}
