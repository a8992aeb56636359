//! `#[request(..)]` and `#[wire(..)]`: how a request is written.
//!
//! [`parse`] reads [`template`]s, an extension's are laid over its base's here, [`check`] finds the
//! mistakes, and [`expand`] turns what is left into straight-line calls on the core's writer.

mod check;
mod code;
mod expand;
mod parse;
mod predicate;
mod template;
mod vocabulary;
mod wire;

use std::collections::BTreeMap;

use proc_macro2::Span;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, DeriveInput, Error, Ident, LitBool, LitInt, LitStr, Result, Token};

use self::template::{Condition, Form, Value};
use self::vocabulary::{FEATURES, FRAMES, KINDS, template_name};
use crate::settings::{self, arguments, value};
use crate::suggest::{one_of, unknown};

const SETTINGS: &[&str] = &["unsupported", "omits", "refuse", "call_ids", "merge_turns"];

#[derive(Default)]
pub(crate) struct Request {
    templates: BTreeMap<&'static str, Value>,
    /// The features that the route does not map.
    left_out: BTreeMap<&'static str, LeftOut>,
    refusals: Vec<(LitStr, Condition)>,
    ids: IdRules,
    merges_turns: bool,
    /// The templates that the adapter itself gives, as against its bases.
    own: Vec<Ident>,
    /// A setting could not be read, so what seems to be missing may have been in it.
    is_partial: bool,
    /// The kinds of media that a turn can hold and a tool result cannot.
    not_in_results: Vec<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
enum LeftOut {
    Unsupported,
    Omitted,
}

struct IdRules {
    min: usize,
    max: Option<usize>,
    symbols: Option<String>,
    unique: bool,
}

impl Default for IdRules {
    fn default() -> Self {
        Self { min: 1, max: None, symbols: None, unique: true }
    }
}

/// What one adapter's `#[request]` attributes add to its base's.
#[derive(Default)]
struct Layer {
    templates: Vec<(Ident, &'static str, Value)>,
    left_out: Vec<(Ident, LeftOut)>,
    refusals: Vec<(LitStr, Condition)>,
}

impl Layer {
    /// Takes out each use of a feature, and returns where they were.
    fn strip(&mut self, feature: &str) -> Vec<Span> {
        let own = self.templates.extract_if(.., |(_, name, _)| *name == feature);
        let mut uses: Vec<_> = own.map(|(name, ..)| name.span()).collect();
        self.templates.iter_mut().for_each(|(.., template)| template.strip(feature, &mut uses));
        self.refusals.iter_mut().for_each(|(_, condition)| condition.strip(feature, &mut uses));
        uses
    }

    fn maps(&self, feature: &str) -> bool {
        self.templates.iter().any(|(_, name, value)| *name == feature || value.mentions(feature))
    }
}

impl Request {
    /// Applies one adapter's settings over those of its base.
    pub(crate) fn apply(&mut self, attributes: &[Attribute], errors: &mut Vec<Error>) {
        let (mut layer, known_errors) = (Layer::default(), errors.len());
        settings::each(attributes, "request", errors, |name, input| {
            self.set(name, input, &mut layer)
        });
        self.is_partial |= errors.len() > known_errors;
        self.left_out.retain(|feature, _| !layer.maps(feature));
        let mut listed = Vec::new();
        for (name, how) in std::mem::take(&mut layer.left_out) {
            if listed.contains(&name) {
                errors.push(Error::new(name.span(), format!("`{name}` is listed twice; keep one")));
            }
            errors.extend(self.leave_out(&name, how).err());
            for span in layer.strip(&name.to_string()) {
                let list = if how == LeftOut::Omitted { "omits" } else { "unsupported" };
                let message = format!("`{name}` is mapped here but listed in `{list}`; keep one");
                errors.push(Error::new(span, message));
            }
            listed.push(name);
        }
        self.own = layer.templates.iter().map(|(name, ..)| name.clone()).collect();
        for (_, name, template) in layer.templates {
            self.templates.entry(name).or_insert(Value::unset(template.span)).patch(template);
        }
        self.refusals.append(&mut layer.refusals);
    }

    fn set(&mut self, name: &Ident, input: ParseStream<'_>, layer: &mut Layer) -> Result<()> {
        let listed = |how| arguments(input, |input| Ok((input.parse()?, how)));
        match name.to_string().as_str() {
            "unsupported" => layer.left_out.extend(listed(LeftOut::Unsupported)?),
            "omits" => layer.left_out.extend(listed(LeftOut::Omitted)?),
            "refuse" => layer.refusals.extend(arguments(input, refusal)?),
            "call_ids" => self.ids = id_rules(input)?,
            "merge_turns" => self.merges_turns = value::<LitBool>(input)?.value,
            _ => {
                let kinds: Vec<_> = KINDS.iter().map(|(kind, _)| *kind).collect();
                let known = [FRAMES, &kinds, SETTINGS].concat();
                let template =
                    template_name(name).ok_or_else(|| unknown("setting", name, &known))?;
                layer.templates.push((name.clone(), template, value(input)?));
            }
        }
        Ok(())
    }

    /// Lists a feature as not mapped, and takes it out of the base's templates.
    fn leave_out(&mut self, name: &Ident, how: LeftOut) -> Result<()> {
        let names = |hints_only: bool| -> Vec<_> {
            FEATURES.iter().filter(|f| f.is_hint || !hints_only).map(|f| f.name).collect()
        };
        let Some(feature) = FEATURES.iter().find(|feature| name == feature.name) else {
            self.is_partial = true;
            return Err(unknown("option", name, &names(false)));
        };
        self.left_out.insert(feature.name, how);
        self.templates.remove(feature.name);
        self.templates.values_mut().for_each(|value| value.strip(feature.name, &mut Vec::new()));
        self.refusals.iter_mut().for_each(|(_, when)| when.strip(feature.name, &mut Vec::new()));
        if how == LeftOut::Omitted && !feature.is_hint {
            let message = format!(
                "dropping `{name}` would change the reply, so list it in `unsupported`; \
                 `omits` takes only {}",
                one_of(&names(true)),
            );
            return Err(Error::new(name.span(), message));
        }
        Ok(())
    }

    /// Every option and kind of content, with what the route does with it.
    #[cfg(feature = "source")]
    pub(crate) fn support(&self) -> Vec<(&'static str, crate::Support)> {
        let support = |name| match self.left_out.get(name) {
            None => crate::Support::Mapped,
            Some(LeftOut::Unsupported) => crate::Support::Unsupported,
            Some(LeftOut::Omitted) => crate::Support::Omitted,
        };
        FEATURES.iter().map(|feature| (feature.name, support(feature.name))).collect()
    }

    /// Adds the `#[wire]` fields, and checks the whole.
    pub(crate) fn finish(&mut self, item: &DeriveInput, errors: &mut Vec<Error>) {
        let body = self.templates.get_mut("body");
        if let Some(Value { form: Form::Object(body), .. }) = body {
            wire::add_fields(body, item, errors);
            // With the history last, one turn's body starts with the bytes of the turn before.
            body.members.sort_by_cached_key(|(_, value)| value.mentions("turns"));
        }
        self.not_in_results = check::check(self, &item.ident, errors);
    }
}

fn refusal(input: ParseStream<'_>) -> Result<(LitStr, Condition)> {
    let message = input.parse()?;
    input.parse::<Token![if]>()?;
    Ok((message, input.parse()?))
}

fn id_rules(input: ParseStream<'_>) -> Result<IdRules> {
    let length = |input: ParseStream<'_>, fits: fn(usize) -> bool| {
        let digits: LitInt = value(input)?;
        let message = "an illegal id is replaced by nine letters and digits, so allow that length";
        Some(digits.base10_parse()?).filter(|n| fits(*n)).ok_or(Error::new(digits.span(), message))
    };
    let mut rules = IdRules::default();
    arguments(input, |input| {
        let name = Ident::parse(input)?;
        match name.to_string().as_str() {
            "min" => rules.min = length(input, |min| min <= 9)?.max(1),
            "max" => rules.max = Some(length(input, |max| max >= 9)?),
            "symbols" => rules.symbols = Some(value::<LitStr>(input)?.value()),
            "unique" => rules.unique = value::<LitBool>(input)?.value,
            _ => return Err(unknown("setting", &name, &["min", "max", "symbols", "unique"])),
        }
        Ok(())
    })?;
    Ok(rules)
}
