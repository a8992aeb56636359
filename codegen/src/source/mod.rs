//! Finds the specs in source text, and their bases, for build scripts and documentation tools.

mod describe;
mod error;
mod generate;

use syn::punctuated::Punctuated;
use syn::{DeriveInput, Item, ItemStruct, Token, parse_quote};

pub use self::describe::{Description, Support, describe};
pub use self::error::{Error, Mistake};
pub use self::generate::generate;
use crate::endpoint::path_setting;
use crate::spec::{Layer, layer};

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
