//! Specs as source text, for build scripts and documentation tools.

use std::fmt;

use syn::punctuated::Punctuated;
use syn::{Attribute, DeriveInput, Item, ItemStruct, Token, parse_quote};

use crate::endpoint::path_setting;
use crate::inherit::{ask_base, carrier, crate_path};
use crate::spec::{Layer, Spec, is_spec, layer};

/// What a spec says about its route.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Description {
    /// The struct's name.
    pub adapter: String,
    /// The route's name.
    pub route: String,
    /// The structs that it extends, the nearest first.
    pub bases: Vec<String>,
    /// The vendor's own URL, with any `${VARIABLE}` as written.
    pub base_url: String,
    /// What follows the base URL.
    pub path: String,
    /// The environment variables that may hold the key.
    pub key_env: Vec<String>,
    /// Every option and kind of content, by its name in a spec.
    pub features: Vec<(&'static str, Support)>,
}

/// What a route does with an option or a kind of content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    /// It is sent, though some of its values may be refused.
    Mapped,
    /// A request that uses it fails with `UNSUPPORTED`.
    Unsupported,
    /// It is a hint, and is left out.
    Omitted,
}

/// Everything that is wrong with some source.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// In the order of the source. There is at least one.
    pub mistakes: Vec<Mistake>,
}

/// One thing that is wrong.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Mistake {
    /// The line of the offending token, from 1.
    pub line: usize,
    /// Its column in characters, from 1.
    pub column: usize,
    /// What is wrong, and how to mend it.
    pub message: String,
}

/// Rewrites `source` with the code of each `#[derive(Adapter)]` spelled out.
///
/// The code reaches the library through the crate named `krate`: `tokenwire` or `tokenwire_core`.
/// It is fit for `include!`. An adapter that extends one from outside `source` stays a macro call,
/// since only the compiler can find that base's spec; the rest needs no procedural macro.
pub fn generate(source: &str, krate: &str) -> Result<String, Error> {
    let mut file = parse(source)?;
    let krate = krate.replace('-', "_");
    syn::parse_str::<syn::Ident>(&krate).map_err(|error| {
        Error::new([syn::Error::new(error.span(), format!("`{krate}` is not a crate's name"))])
    })?;
    let (all, mut errors) = (adapters(&file.items), Vec::new());
    // `include!` takes no inner attributes.
    file.attrs.clear();
    rewrite(&mut file.items, &all, &krate, &mut errors);
    if errors.is_empty() { Ok(prettyplease::unparse(&file)) } else { Err(Error::new(errors)) }
}

/// Describes each adapter of `source`, which must also hold the bases that they extend.
pub fn describe(source: &str) -> Result<Vec<Description>, Error> {
    let (all, mut errors) = (adapters(&parse(source)?.items), Vec::new());
    let describe = |item: &DeriveInput| {
        let bases = bases(item, &all).map_err(|(Unresolved::Outside(e) | Unresolved::Cycle(e))| e);
        let bases = bases.map_err(|error| errors.push(error)).ok()?;
        let mut spec = Spec::new(layers(&bases), item);
        errors.append(&mut spec.errors);
        Some(Description {
            adapter: item.ident.to_string(),
            route: spec.endpoint.name,
            bases: bases.iter().map(|base| base.ident.to_string()).collect(),
            base_url: spec.endpoint.base_url,
            path: spec.endpoint.path,
            key_env: spec.endpoint.key_env,
            features: spec.request.support(),
        })
    };
    let descriptions = all.iter().filter_map(describe).collect();
    if errors.is_empty() { Ok(descriptions) } else { Err(Error::new(errors)) }
}

fn parse(source: &str) -> Result<syn::File, Error> {
    syn::parse_file(source).map_err(|error| Error::new([error]))
}

/// Takes `Adapter` out of a struct's derives, and gives the struct if it was there.
fn take_derive(item: &mut ItemStruct) -> Option<DeriveInput> {
    let mut is_adapter = false;
    item.attrs.retain_mut(|attribute| {
        let parser = Punctuated::<syn::Path, Token![,]>::parse_terminated;
        let derives = attribute.parse_args_with(parser).ok();
        let Some(derives) = derives.filter(|_| attribute.path().is_ident("derive")) else {
            return true;
        };
        let (ours, others): (Vec<_>, Vec<_>) =
            derives.into_iter().partition(|d| names(d, "Adapter"));
        is_adapter |= !ours.is_empty();
        *attribute = parse_quote!(#[derive(#(#others),*)]);
        !others.is_empty()
    });
    is_adapter.then(|| item.clone().into())
}

fn names(path: &syn::Path, name: &str) -> bool {
    path.segments.last().is_some_and(|last| last.ident == name)
}

fn adapters(items: &[Item]) -> Vec<DeriveInput> {
    let within = |item: &Item| match item {
        Item::Struct(item) => take_derive(&mut item.clone()).into_iter().collect(),
        Item::Mod(syn::ItemMod { content: Some((_, items)), .. }) => adapters(items),
        _ => Vec::new(),
    };
    items.iter().flat_map(within).collect()
}

enum Unresolved {
    Outside(syn::Error),
    Cycle(syn::Error),
}

/// What `item` extends, the nearest first.
fn bases<'a>(
    item: &DeriveInput,
    all: &'a [DeriveInput],
) -> Result<Vec<&'a DeriveInput>, Unresolved> {
    let mut bases: Vec<&DeriveInput> = Vec::new();
    while let Some(path) = path_setting(&bases.last().copied().unwrap_or(item).attrs, "extends") {
        let error = |message| syn::Error::new_spanned(&path, message);
        // A path from another crate's root is never ours, whatever its last name.
        let first = path.segments.first().map(|first| first.ident.to_string()).unwrap_or_default();
        let is_foreign = path.leading_colon.is_some() || first.starts_with("tokenwire");
        let mut named =
            all.iter().filter(|base| !is_foreign && names(&path, &base.ident.to_string()));
        let (Some(base), None) = (named.next(), named.next()) else {
            let message = "the source does not have exactly one adapter of this name; add its spec";
            return Err(Unresolved::Outside(error(message)));
        };
        if bases.len() == all.len() {
            return Err(Unresolved::Cycle(error("these adapters extend each other in a circle")));
        }
        bases.push(base);
    }
    Ok(bases)
}

fn layers(bases: &[&DeriveInput]) -> Vec<Layer> {
    bases.iter().rev().map(|base| layer(base)).collect()
}

fn rewrite(items: &mut Vec<Item>, all: &[DeriveInput], krate: &str, errors: &mut Vec<syn::Error>) {
    for mut item in std::mem::take(items) {
        let mut derived = Vec::new();
        match &mut item {
            Item::Mod(syn::ItemMod { content: Some((_, items)), .. }) => {
                rewrite(items, all, krate, errors);
            }
            Item::Struct(item) => {
                if let Some(input) = take_derive(item) {
                    derived = expand(&input, all, krate, errors);
                    let is_ours = |a: &Attribute| is_spec(a) || a.path().is_ident("wire");
                    item.attrs.retain(|attribute| !is_ours(attribute));
                    item.fields.iter_mut().for_each(|field| field.attrs.retain(|a| !is_ours(a)));
                }
            }
            _ => {}
        }
        items.push(item);
        items.append(&mut derived);
    }
}

fn expand(
    item: &DeriveInput,
    all: &[DeriveInput],
    krate: &str,
    errors: &mut Vec<syn::Error>,
) -> Vec<Item> {
    let krate = crate_path(item, krate);
    let tokens = match bases(item, all) {
        Ok(bases) => {
            let spec = Spec::new(layers(&bases), item);
            errors.extend_from_slice(&spec.errors);
            let place = format!("{:?}", item.ident.span().start());
            [spec.expand(&krate), carrier(&spec, &place)].into_iter().collect()
        }
        Err(Unresolved::Outside(_)) => {
            path_setting(&item.attrs, "extends").iter().map(|b| ask_base(b, item, &krate)).collect()
        }
        Err(Unresolved::Cycle(error)) => {
            errors.push(error);
            return Vec::new();
        }
    };
    syn::parse2::<syn::File>(tokens).map_err(|e| errors.push(e)).map_or(Vec::new(), |f| f.items)
}

impl Error {
    fn new(errors: impl IntoIterator<Item = syn::Error>) -> Self {
        let mistake = |error: syn::Error| {
            let start = error.span().start();
            Mistake { line: start.line, column: start.column + 1, message: error.to_string() }
        };
        let mut mistakes: Vec<_> = errors.into_iter().flatten().map(mistake).collect();
        mistakes.sort();
        mistakes.dedup();
        Self { mistakes }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (i, Mistake { line, column, message }) in self.mistakes.iter().enumerate() {
            write!(f, "{}{line}:{column}: {message}", if i == 0 { "" } else { "\n" })?;
        }
        Ok(())
    }
}

/// As readable as `Display`, since this is what a build script's `main` prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
