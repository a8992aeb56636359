//! Reads `name = value, name(..)` lists one setting at a time, so that no mistake hides the next.

use proc_macro2::{TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, Error, Ident, Result, Token};

/// Calls `read` with the name and the rest of each setting of every `#[attribute(..)]`.
pub(crate) fn each(
    attributes: &[Attribute],
    attribute: &str,
    errors: &mut Vec<Error>,
    mut read: impl FnMut(&Ident, ParseStream<'_>) -> Result<()>,
) {
    let mut seen = Vec::new();
    for found in attributes.iter().filter(|found| found.path().is_ident(attribute)) {
        let tokens: Vec<_> = match found.meta.require_list() {
            Ok(list) => list.tokens.clone().into_iter().collect(),
            Err(error) => {
                errors.push(error);
                continue;
            }
        };
        let is_comma = |token: &_| matches!(token, TokenTree::Punct(p) if p.as_char() == ',');
        for setting in tokens.split(is_comma) {
            let Some(last) = setting.last() else { continue };
            let parser = |input: ParseStream<'_>| {
                let name = Ident::parse_any(input)?;
                if input.peek(Token![=]) && seen.contains(&name) {
                    return Err(Error::new(
                        name.span(),
                        format!("`{name}` is set twice; keep one"),
                    ));
                }
                seen.push(name.clone());
                read(&name, input)?;
                if input.is_empty() { Ok(()) } else { Err(input.error("expected `,`")) }
            };
            let tokens = TokenStream::from_iter(setting.iter().cloned());
            errors.extend(within(last.span(), tokens, parser).err());
        }
    }
}

/// Parses `tokens` so that an early end is reported at `end`, not at the derive.
fn within(
    end: proc_macro2::Span,
    tokens: TokenStream,
    parser: impl FnOnce(ParseStream<'_>) -> Result<()>,
) -> Result<()> {
    let outer = |input: ParseStream<'_>| {
        let content;
        syn::parenthesized!(content in input);
        parser(&content)
    };
    outer.parse2(quote::quote_spanned!(end=> (#tokens)))
}

/// Reads `= value`.
pub(crate) fn value<T: Parse>(input: ParseStream<'_>) -> Result<T> {
    input.parse::<Token![=]>()?;
    input.parse()
}

/// Reads all of `input` as items between commas.
pub(crate) fn commas<T>(
    input: ParseStream<'_>,
    mut item: impl FnMut(ParseStream<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    let mut items = Vec::new();
    while !input.is_empty() {
        items.push(item(input)?);
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(items)
}

/// Reads `(item, item, ..)`.
pub(crate) fn arguments<T>(
    input: ParseStream<'_>,
    item: impl FnMut(ParseStream<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    let content;
    syn::parenthesized!(content in input);
    commas(&content, item)
}
