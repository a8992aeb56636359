//! The response half of a spec.

use proc_macro2::TokenStream;
use quote::quote;

pub(crate) const ATTRIBUTES: &[&str] = &["response", "on", "shape", "finish"];

pub(crate) struct Response;

impl Response {
    pub(crate) fn parse(_: &[&syn::Attribute], _: &syn::Ident, _: &mut Vec<syn::Error>) -> Self {
        Self
    }

    pub(crate) fn expand(&self, krate: &syn::Path) -> TokenStream {
        quote!(&#krate::Dialect)
    }
}
