//! The grammar of `#[on(..)]`.

use proc_macro2::{Ident, Span};
use syn::parse::{Parse, ParseStream};
use syn::{Error, Lit, LitStr, Result, Token, braced, bracketed, ext::IdentExt, token};

use super::names::{Capture, Verb};
use crate::settings::commas;

/// The longest key, literal or event name. The decoder keeps no more of one that a read has cut.
pub(super) const MAX_NAME: usize = 46;

/// `[else] [Shape] [event = "name",] [PATTERN] [=> verb, ..]`
pub(super) struct On {
    pub(super) span: Span,
    pub(super) otherwise: bool,
    pub(super) shape: Option<Ident>,
    pub(super) event: Option<String>,
    pub(super) pattern: Pattern,
    pub(super) verbs: Vec<Verb>,
}

pub(super) enum Pattern {
    Object {
        fields: Vec<(Vec<Key>, Pattern)>,
        rest: Option<Span>,
    },
    Array(Box<Pattern>),
    /// The texts that the value may have.
    Literal(Vec<String>),
    Present,
    Capture {
        capture: Capture,
        required: bool,
        span: Span,
    },
    Shape(Ident),
    /// Several patterns for one value.
    All(Vec<Pattern>),
}

#[derive(Clone)]
pub(super) struct Key {
    pub(super) name: LitStr,
    pub(super) whole: bool,
}

mod keyword {
    syn::custom_keyword!(event);
    syn::custom_keyword!(replay);
    syn::custom_keyword!(whole);
}

impl Parse for On {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let span = input.span();
        let otherwise = input.parse::<Option<Token![else]>>()?.is_some();
        let shape =
            if peek_shape(input) && !input.peek2(Token![@]) { Some(input.parse()?) } else { None };
        let mut event = None;
        if let Some(keyword) = input.parse::<Option<keyword::event>>()? {
            if shape.is_some() {
                let help = "a shape is a part of an event; put `event` on the rule that uses it";
                return Err(Error::new(keyword.span, help));
            }
            input.parse::<Token![=]>()?;
            event = Some(short_name(input)?.value());
            input.parse::<Option<Token![,]>>()?;
        }
        let bare = event.is_some() && (input.is_empty() || input.peek(Token![=>]));
        let pattern = if bare { Pattern::All(Vec::new()) } else { input.parse()? };
        if !input.is_empty() && input.parse::<Option<Token![=>]>>()?.is_none() {
            return Err(input.error("expected `=>` and verbs, or the end of the rule"));
        }
        let verbs = commas(input, Verb::parse)?;
        Ok(Self { span, otherwise, shape, event, pattern, verbs })
    }
}

impl Parse for Pattern {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut all = vec![alternatives(input)?];
        while input.parse::<Option<Token![@]>>()?.is_some() {
            all.push(alternatives(input)?);
        }
        Ok(if all.len() == 1 { all.remove(0) } else { Self::All(all) })
    }
}

/// Either literals, or the forms that a value may take.
fn alternatives(input: ParseStream<'_>) -> Result<Pattern> {
    let mut pattern = single(input)?;
    while let Some(bar) = input.parse::<Option<Token![|]>>()? {
        pattern = match (pattern, single(input)?) {
            (Pattern::Literal(some), Pattern::Literal(more)) => {
                Pattern::Literal([some, more].concat())
            }
            (one, other) if one.has_condition() || other.has_condition() => {
                let help = "`|` joins either literals, or forms that have no condition; write \
                            one rule for each case";
                return Err(Error::new(bar.span, help));
            }
            (one, other) => Pattern::All(vec![one, other]),
        };
    }
    Ok(pattern)
}

fn single(input: ParseStream<'_>) -> Result<Pattern> {
    let (inner, span);
    span = input.span();
    if input.peek(token::Brace) {
        braced!(inner in input);
        object(&inner)
    } else if input.peek(token::Bracket) {
        bracketed!(inner in input);
        let element = inner.parse()?;
        if !inner.is_empty() {
            return Err(inner.error("an array has one pattern, which each element is matched to"));
        }
        Ok(Pattern::Array(Box::new(element)))
    } else if input.parse::<Option<Token![_]>>()?.is_some() {
        Ok(Pattern::Present)
    } else if peek_shape(input) {
        input.parse().map(Pattern::Shape)
    } else if input.peek(Lit) && input.cursor().ident().is_none_or(|(word, _)| word != "false") {
        Ok(Pattern::Literal(vec![match input.parse()? {
            Lit::Str(text) if !text.value().is_empty() => short(text)?.value(),
            Lit::Int(number) => number.base10_digits().into(),
            Lit::Bool(_) => "true".into(),
            _ => {
                return Err(Error::new(
                    span,
                    "expected a whole number, `true`, or a string that is not empty",
                ));
            }
        }]))
    } else if input.peek(Ident::peek_any) {
        let capture = input.parse()?;
        Ok(Pattern::Capture {
            capture,
            required: input.parse::<Option<Token![!]>>()?.is_some(),
            span,
        })
    } else {
        Err(input.error("expected a pattern: JSON with a name where a value is wanted"))
    }
}

fn object(input: ParseStream<'_>) -> Result<Pattern> {
    let (mut fields, mut rest) = (Vec::new(), None);
    commas(input, |input| {
        if input.parse::<Option<Token![..]>>()?.is_some() {
            rest = Some(input.parse::<keyword::replay>()?.span);
            return Ok(());
        }
        let mut keys = Vec::new();
        while keys.is_empty() || input.parse::<Option<Token![|]>>()?.is_some() {
            let whole = input.parse::<Option<keyword::whole>>()?.is_some();
            keys.push(Key { name: short_name(input)?, whole });
        }
        input.parse::<Token![:]>()?;
        fields.push((keys, input.parse()?));
        Ok(())
    })?;
    Ok(Pattern::Object { fields, rest })
}

fn short_name(input: ParseStream<'_>) -> Result<LitStr> {
    short(input.parse().map_err(|e| Error::new(e.span(), "expected a name in quotes"))?)
}

fn short(name: LitStr) -> Result<LitStr> {
    if name.value().len() > MAX_NAME {
        return Err(Error::new(name.span(), format!("a name may have at most {MAX_NAME} bytes")));
    }
    Ok(name)
}

fn peek_shape(input: ParseStream<'_>) -> bool {
    input.cursor().ident().is_some_and(|(name, _)| name.to_string().starts_with(char::is_uppercase))
}

impl Pattern {
    /// A condition inside an array only picks elements, so it does not count.
    fn has_condition(&self) -> bool {
        match self {
            Self::Literal(_) | Self::Present => true,
            Self::Capture { required, .. } => *required,
            Self::Object { fields, rest } if fields.is_empty() => rest.is_none(),
            Self::Object { fields, .. } => fields.iter().any(|(_, value)| value.has_condition()),
            Self::All(all) => all.iter().any(Self::has_condition),
            Self::Array(_) | Self::Shape(_) => false,
        }
    }

    /// Its captures, those of shapes aside. With `deep`, also those inside objects and arrays.
    pub(super) fn captures(&self, deep: bool) -> Vec<&Capture> {
        match self {
            Self::Capture { capture, .. } => vec![capture],
            Self::All(all) => all.iter().flat_map(|one| one.captures(deep)).collect(),
            Self::Object { fields, .. } if deep => {
                fields.iter().flat_map(|(_, value)| value.captures(deep)).collect()
            }
            Self::Array(element) if deep => element.captures(deep),
            _ => Vec::new(),
        }
    }
}
