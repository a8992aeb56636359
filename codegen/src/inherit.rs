//! The derive's entry points, and how one adapter's spec reaches another that `extends` it.
//!
//! A derive cannot see another struct. So each emits a macro under its struct's name, which holds
//! the spec. The derive of an extension only calls that macro, which calls [`extend`] with both.

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, DeriveInput, Token};

use crate::endpoint::path_setting;
use crate::spec::{Layer, Spec};

/// Expands `#[derive(Adapter)]`. The code reaches the library through the crate named `krate`.
///
/// Mistakes in the spec come back as `compile_error!` calls.
#[doc(hidden)]
pub fn derive(input: TokenStream, krate: &str) -> TokenStream {
    let item: DeriveInput = match syn::parse2(input) {
        Ok(item) => item,
        Err(error) => return error.into_compile_error(),
    };
    let krate = crate_path(&item, krate);
    match path_setting(&item.attrs, "extends") {
        Some(base) => ask_base(&base, &item, &krate),
        None => expand(Vec::new(), &item, &krate),
    }
}

/// Expands the call that a base's macro makes.
#[doc(hidden)]
pub fn extend(input: TokenStream) -> TokenStream {
    let parser = |input: ParseStream<'_>| {
        let mut layers = Vec::new();
        while input.peek(syn::token::Brace) {
            let content;
            syn::braced!(content in input);
            layers.push(Attribute::parse_outer(&content)?);
        }
        let krate = input.parse()?;
        input.parse::<Token![;]>()?;
        Ok(expand(layers, &input.parse()?, &krate))
    };
    parser.parse2(input).unwrap_or_else(syn::Error::into_compile_error)
}

pub(crate) fn crate_path(item: &DeriveInput, default: &str) -> syn::Path {
    let default = format_ident!("{default}");
    path_setting(&item.attrs, "crate").unwrap_or_else(|| syn::parse_quote!(::#default))
}

pub(crate) fn ask_base(base: &syn::Path, item: &DeriveInput, krate: &syn::Path) -> TokenStream {
    quote!(#base! { [#krate::__private::extend] #krate; #item })
}

fn expand(bases: Vec<Layer>, item: &DeriveInput, krate: &syn::Path) -> TokenStream {
    let spec = Spec::new(bases, item);
    let errors = spec.errors.iter().map(syn::Error::to_compile_error);
    let place = format!("{:?}", item.ident.span());
    let (implementation, carrier) = (spec.expand(krate), carrier(&spec, &place));
    quote!(#(#errors)* #implementation #carrier)
}

/// The macro that hands `spec` to an extension. `place` tells it from an equal spec elsewhere.
pub(crate) fn carrier(spec: &Spec<'_>, place: &str) -> TokenStream {
    let name = &spec.item.ident;
    let layers = spec.layers.iter().map(|layer| anchor(quote!({ #(#layer)* })));
    let layers = TokenStream::from_iter(layers);
    // Exported macros share the crate's root, whatever module their structs are in.
    let mut hasher = DefaultHasher::new();
    (layers.to_string(), place).hash(&mut hasher);
    let unique = format_ident!("__tokenwire_{name}_{:016x}", hasher.finish());
    let (export, visibility) = match spec.item.vis {
        syn::Visibility::Public(_) => (quote!(#[macro_export]), quote!(pub)),
        _ => (quote!(), quote!(pub(crate))),
    };
    quote! {
        #[doc(hidden)]
        #[allow(unused_macros, non_local_definitions)]
        #export
        macro_rules! #unique {
            ([$($extend:tt)*] $($extension:tt)*) => { $($extend)*! { #layers $($extension)* } };
        }
        #[doc(hidden)]
        #[allow(unused_imports, unreachable_pub)]
        #visibility use #unique as #name;
    }
}

/// Turns `crate::` into `$crate::`, so that a spec's paths mean the same in another crate.
fn anchor(tokens: TokenStream) -> TokenStream {
    let mut anchored = TokenStream::new();
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        let starts_path = matches!(tokens.peek(), Some(TokenTree::Punct(p)) if p.as_char() == ':');
        anchored.extend(match token {
            TokenTree::Ident(word) if word == "crate" && starts_path => quote!($crate),
            TokenTree::Group(group) => {
                let mut inner = Group::new(group.delimiter(), anchor(group.stream()));
                inner.set_span(group.span());
                quote!(#inner)
            }
            token => quote!(#token),
        });
    }
    anchored
}
