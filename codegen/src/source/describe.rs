//! What the specs of some source support.

use syn::DeriveInput;

use super::{Error, Unresolved, adapters, bases, layers, parse};
use crate::spec::Spec;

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
