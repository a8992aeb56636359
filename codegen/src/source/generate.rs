//! Source text with its derives spelled out.

use syn::{Attribute, DeriveInput, Item};

use super::{Error, Unresolved, adapters, bases, layers, parse, take_derive};
use crate::endpoint::path_setting;
use crate::inherit::{ask_base, carrier, crate_path};
use crate::spec::{Spec, is_spec};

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
