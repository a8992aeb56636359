//! `#[adapter(..)]`: a route's name, address and way of authenticating.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::ParseStream;
use syn::{Attribute, Error, Ident, LitStr, Result, Token};

use crate::settings::{self, arguments, commas, value};
use crate::suggest::unknown;

const SETTINGS: &[&str] =
    &["name", "extends", "base_url", "path", "key_env", "auth", "headers", "models", "crate"];

#[derive(Default)]
pub(crate) struct Endpoint {
    pub(crate) name: String,
    pub(crate) base_url: String,
    pub(crate) path: String,
    pub(crate) key_env: Vec<String>,
    auth: Auth,
    headers: Vec<(String, String)>,
    models: Option<Models>,
}

#[derive(Default)]
enum Auth {
    #[default]
    Bearer,
    Header(String),
    BearerOrSigV4(String),
}

struct Models {
    path: String,
    list: String,
    id: String,
    strip_prefix: String,
    cursor: Option<(String, String)>,
    more: Option<String>,
}

/// The value of `extends` or `crate`, which are needed before the rest can be read.
pub(crate) fn path_setting(attributes: &[Attribute], wanted: &str) -> Option<syn::Path> {
    let mut path = None;
    settings::each(attributes, "adapter", &mut Vec::new(), |name, input| {
        if name == wanted {
            path = Some(value(input)?);
        }
        Ok(())
    });
    path
}

impl Endpoint {
    /// Applies one adapter's settings over those of its base.
    pub(crate) fn apply(
        &mut self,
        attributes: &[Attribute],
        item: &Ident,
        errors: &mut Vec<Error>,
    ) {
        let mut given = Vec::new();
        settings::each(attributes, "adapter", errors, |name, input| {
            given.push(name.to_string());
            self.set(name, input)
        });
        let is_given = |name: &str| given.iter().any(|given| given == name);
        // One vendor's key must never go to another's host.
        if is_given("base_url") && !is_given("key_env") {
            self.key_env.clear();
        }
        let required =
            [("name", "acme"), ("base_url", "https://api.acme.example"), ("path", "/chat")];
        for (name, example) in required {
            if !is_given(name) && (name == "name" || !is_given("extends")) {
                let help = format!("add `#[adapter({name} = \"{example}\")]`");
                errors
                    .push(Error::new(item.span(), format!("the adapter has no `{name}`; {help}")));
            }
        }
    }

    fn set(&mut self, name: &Ident, input: ParseStream<'_>) -> Result<()> {
        match name.to_string().as_str() {
            "extends" | "crate" => drop(value::<syn::Path>(input)?),
            "name" => {
                let rule = "a route's name is lower-case letters and digits, joined by single `-`, \
                            `_` or `.`, and at most 64 long";
                self.name = checked(&value(input)?, is_route_name, rule)?;
            }
            "base_url" => {
                let starts = ["http://", "https://", "${"];
                let is_url = |url: &str| starts.iter().any(|start| url.starts_with(start));
                let rule = "`base_url` starts with `https://`, `http://` or `${VARIABLE}`";
                let url = checked(&value(input)?, is_url, rule)?;
                self.base_url = url.trim_end_matches('/').into();
            }
            "path" => {
                let is_path = |path: &str| {
                    let rest = path.replace("{model}", "").replace("${", "");
                    path.starts_with('/') && !rest.contains('{')
                };
                let rule = "`path` starts with `/`, and its only placeholder is `{model}`";
                self.path = checked(&value(input)?, is_path, rule)?;
            }
            "key_env" => self.key_env = key_variables(input)?,
            "auth" => self.auth = auth(input)?,
            "headers" => {
                input.parse::<Token![=]>()?;
                let content;
                syn::braced!(content in input);
                for (name, value) in commas(&content, header)? {
                    self.headers.retain(|(other, _)| *other != name);
                    self.headers.push((name, value));
                }
            }
            "models" => self.models = models(input)?,
            "framing" => {
                return Err(Error::new(name.span(), "`framing` belongs in `#[response(..)]`"));
            }
            _ => return Err(unknown("setting", name, SETTINGS)),
        }
        Ok(())
    }

    /// A constant expression of type `Endpoint`.
    pub(crate) fn expand(&self, krate: &syn::Path) -> TokenStream {
        let Self { name, base_url, path, key_env, .. } = self;
        let auth = match &self.auth {
            Auth::Bearer => quote!(Bearer),
            Auth::Header(name) => quote!(Header(#name)),
            Auth::BearerOrSigV4(service) => quote!(BearerOrSigV4(#service)),
        };
        let headers = self.headers.iter().map(|(name, value)| quote!((#name, #value)));
        let models = optional(self.models.as_ref().map(|models| {
            let Models { path, list, id, strip_prefix, .. } = models;
            let cursor =
                optional(models.cursor.as_ref().map(|(key, query)| quote!((#key, #query))));
            let more = optional(models.more.as_ref().map(|key| quote!(#key)));
            quote!(#krate::ModelListing {
                path: #path, list: #list, id: #id, strip_prefix: #strip_prefix,
                cursor: #cursor, more: #more,
            })
        }));
        quote!(#krate::Endpoint {
            name: #name, base_url: #base_url, path: #path, key_env: &[#(#key_env),*],
            auth: #krate::Auth::#auth, headers: &[#(#headers),*], models: #models,
        })
    }
}

fn optional(value: Option<TokenStream>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}

fn checked(text: &LitStr, is_valid: impl Fn(&str) -> bool, rule: &str) -> Result<String> {
    Some(text.value()).filter(|text| is_valid(text)).ok_or_else(|| Error::new(text.span(), rule))
}

fn is_word(text: &str, symbols: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || symbols.contains(c))
}

fn is_route_name(name: &str) -> bool {
    let is_joined = name.split(['-', '_', '.']).all(|word| is_word(word, ""));
    is_joined && name.len() <= 64 && name == name.to_lowercase()
}

fn key_variables(input: ParseStream<'_>) -> Result<Vec<String>> {
    let variable = |input: ParseStream<'_>| {
        let rule = "`key_env` is the name of a variable, such as \"ACME_API_KEY\", and not the key";
        checked(&input.parse()?, |name| is_word(name, "_"), rule)
    };
    input.parse::<Token![=]>()?;
    if !input.peek(syn::token::Bracket) {
        return Ok(vec![variable(input)?]);
    }
    let content;
    syn::bracketed!(content in input);
    commas(&content, variable)
}

fn header_name(input: ParseStream<'_>) -> Result<String> {
    let rule = "a header's name has only letters, digits, `-` and `_`";
    Ok(checked(&input.parse()?, |name| is_word(name, "-_"), rule)?.to_ascii_lowercase())
}

fn header(input: ParseStream<'_>) -> Result<(String, String)> {
    let name = header_name(input)?;
    input.parse::<Token![:]>()?;
    let is_printable = |text: &str| text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    Ok((name, checked(&input.parse()?, is_printable, "a header's value is printable ASCII")?))
}

fn auth(input: ParseStream<'_>) -> Result<Auth> {
    let kind: Ident = value(input)?;
    let content;
    match kind.to_string().as_str() {
        "bearer" => Ok(Auth::Bearer),
        "header" => {
            syn::parenthesized!(content in input);
            header_name(&content).map(Auth::Header)
        }
        "bearer_or_sigv4" => {
            syn::parenthesized!(content in input);
            Ok(Auth::BearerOrSigV4(content.parse::<LitStr>()?.value()))
        }
        _ => Err(unknown("kind of auth", &kind, &["bearer", "header", "bearer_or_sigv4"])),
    }
}

/// Reads `models(..)`, whose defaults are OpenAI's, or `models = none`.
fn models(input: ParseStream<'_>) -> Result<Option<Models>> {
    if input.peek(Token![=]) {
        let word: Ident = value(input)?;
        let help = "write `models(path = \"..\", ..)`, or `models = none`";
        return if word == "none" { Ok(None) } else { Err(Error::new(word.span(), help)) };
    }
    let [path, list, id, strip_prefix] = ["models", "data", "id", ""].map(String::from);
    let mut models = Models { path, list, id, strip_prefix, cursor: None, more: None };
    arguments(input, |input| {
        let name: Ident = input.parse()?;
        let text = value::<LitStr>(input)?.value();
        match name.to_string().as_str() {
            "path" => models.path = text,
            "list" => models.list = text,
            "id" => models.id = text,
            "strip_prefix" => models.strip_prefix = text,
            "more" => models.more = Some(text),
            "cursor" => {
                input.parse::<Token![=>]>()?;
                models.cursor = Some((text, input.parse::<LitStr>()?.value()));
            }
            _ => {
                let known = ["path", "list", "id", "strip_prefix", "cursor", "more"];
                return Err(unknown("setting", &name, &known));
            }
        }
        Ok(())
    })?;
    Ok(Some(models))
}
