//! A template: the vendor's JSON, with names where the values go.

use proc_macro2::Span;
use syn::{Ident, LitStr};

#[derive(Clone)]
pub(super) struct Value {
    pub(super) span: Span,
    pub(super) form: Form,
}

#[derive(Clone)]
pub(super) enum Form {
    Unset,
    Literal(serde_json::Value),
    Hole(Hole),
    /// A `#[wire]` field of the adapter.
    Field(syn::Member),
    Object(Object),
    Array(Vec<Item>),
    /// `a or b`
    Or(Box<[Value; 2]>),
    /// `a if condition else b`
    If(Box<Condition>, Box<[Value; 2]>),
    Match(Hole, Vec<Arm>),
    /// `concat(a, b)`
    Concat(Vec<Value>),
    /// `json(arguments)`, `strict(parameters)` and the like.
    Convert(Ident, Hole),
    /// `blocks(text, image)` and the like.
    Walk(Walk, Vec<Pick>),
}

/// `name`, or `name.field`.
#[derive(Clone)]
pub(super) struct Hole {
    pub(super) name: Ident,
    pub(super) field: Option<String>,
}

#[derive(Clone, Default)]
pub(super) struct Object {
    pub(super) members: Vec<(LitStr, Value)>,
    /// The hole of `..replay`.
    pub(super) spread: Option<Hole>,
}

#[derive(Clone)]
pub(super) struct Item {
    pub(super) is_spread: bool,
    pub(super) value: Value,
}

#[derive(Clone)]
pub(super) struct Arm {
    /// Empty for `_`.
    pub(super) patterns: Vec<Pattern>,
    pub(super) value: Value,
}

#[derive(Clone)]
pub(super) enum Pattern {
    Variant(Ident),
    Text(LitStr),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Walk {
    /// The blocks of a turn or a result, as items.
    Blocks,
    /// The media inside a turn's results, as items.
    Attachments,
    /// The blocks of a turn or a result, as one string.
    Join,
}

/// `kind if filter => template`
#[derive(Clone)]
pub(super) struct Pick {
    pub(super) kind: Ident,
    pub(super) filter: Option<Condition>,
    pub(super) template: Option<Value>,
}

#[derive(Clone)]
pub(super) enum Condition {
    Set(Value),
    Is(Hole, Vec<Pattern>),
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

impl Pick {
    /// What a turn's or a result's `text` joins.
    pub(super) fn text(span: Span) -> Self {
        Self { kind: Ident::new("text", span), filter: None, template: None }
    }
}

impl Hole {
    pub(super) fn is_list(&self) -> bool {
        ["turns", "tools", "extra_tools"].iter().any(|list| self.name == list)
    }

    pub(super) fn path(&self) -> String {
        match &self.field {
            Some(field) => format!("{}.{field}", self.name),
            None => self.name.to_string(),
        }
    }
}

impl Pattern {
    pub(super) fn span(&self) -> Span {
        match self {
            Self::Variant(name) => name.span(),
            Self::Text(text) => text.span(),
        }
    }

    pub(super) fn word(&self) -> String {
        match self {
            Self::Variant(name) => name.to_string(),
            Self::Text(text) => text.value(),
        }
    }
}

impl Value {
    pub(super) fn unset(span: Span) -> Self {
        Self { span, form: Form::Unset }
    }

    /// Whether it is the same JSON for every request.
    pub(super) fn is_constant(&self) -> bool {
        match &self.form {
            Form::Literal(_) => true,
            Form::Object(object) => {
                object.spread.is_none() && object.members.iter().all(|(_, v)| v.is_constant())
            }
            Form::Array(items) => items.iter().all(|item| item.value.is_constant()),
            _ => false,
        }
    }

    /// Lays `patch` over this template: objects merge by key, `unset` removes, all else replaces.
    pub(super) fn patch(&mut self, patch: Self) {
        let (Some(object), Form::Object(changes)) = (self.object_mut(), &patch.form) else {
            *self = patch;
            return;
        };
        object.spread = changes.spread.clone().or(object.spread.take());
        for (key, change) in changes.members.iter().cloned() {
            let at = object.members.iter().position(|(other, _)| other.value() == key.value());
            match (at, &change.form) {
                (Some(at), Form::Unset) => drop(object.members.remove(at)),
                (Some(at), _) => object.members[at].1.patch(change),
                (None, Form::Unset) => {}
                (None, _) => object.members.push((key, change)),
            }
        }
    }

    /// The object that this is, also under an `if` with no `else`.
    pub(super) fn object_mut(&mut self) -> Option<&mut Object> {
        match &mut self.form {
            Form::Object(object) => Some(object),
            Form::If(_, branches) if matches!(branches[1].form, Form::Unset) => {
                branches[0].object_mut()
            }
            _ => None,
        }
    }

    /// Takes out each use of the option or kind of block called `name`, and notes where it was.
    pub(super) fn strip(&mut self, name: &str, uses: &mut Vec<Span>) {
        let (hole, children): (Option<&Hole>, Vec<&mut Self>) = match &mut self.form {
            Form::Unset | Form::Literal(_) | Form::Field(_) => return,
            Form::Hole(hole) | Form::Convert(_, hole) => (Some(hole), Vec::new()),
            Form::Object(object) => (None, object.members.iter_mut().map(|(_, v)| v).collect()),
            Form::Array(items) => (None, items.iter_mut().map(|item| &mut item.value).collect()),
            Form::Or(both) => (None, both.iter_mut().collect()),
            Form::If(condition, branches) => {
                condition.strip(name, uses);
                (None, branches.iter_mut().collect())
            }
            Form::Match(hole, arms) => {
                (Some(hole), arms.iter_mut().map(|a| &mut a.value).collect())
            }
            Form::Concat(parts) => (None, parts.iter_mut().collect()),
            Form::Walk(walk, picks) => {
                // A bare kind only says where its template goes, and stays for a later one.
                let writes = |pick: &Pick| *walk == Walk::Join || pick.template.is_some();
                let stripped = picks.extract_if(.., |pick| pick.kind == name && writes(pick));
                uses.extend(stripped.map(|pick| pick.kind.span()));
                for filter in picks.iter_mut().filter_map(|pick| pick.filter.as_mut()) {
                    filter.strip(name, uses);
                }
                (None, picks.iter_mut().filter_map(|pick| pick.template.as_mut()).collect())
            }
        };
        match hole.filter(|hole| hole.name == name) {
            Some(hole) => {
                uses.push(hole.name.span());
                self.form = Form::Unset;
            }
            None => children.into_iter().for_each(|child| child.strip(name, uses)),
        }
    }

    pub(super) fn mentions(&self, name: &str) -> bool {
        let mut uses = Vec::new();
        self.clone().strip(name, &mut uses);
        !uses.is_empty()
    }
}

impl Condition {
    /// See [`Value::strip`].
    pub(super) fn strip(&mut self, name: &str, uses: &mut Vec<Span>) {
        match self {
            Self::Set(value) => value.strip(name, uses),
            Self::Is(hole, _) if hole.name == name => {
                uses.push(hole.name.span());
                *self = Self::Set(Value::unset(hole.name.span()));
            }
            Self::Is(..) => {}
            Self::Not(inner) => inner.strip(name, uses),
            Self::All(all) | Self::Any(all) => all.iter_mut().for_each(|one| one.strip(name, uses)),
        }
    }
}
