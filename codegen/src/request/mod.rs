//! The request half of a spec.

use proc_macro2::TokenStream;

#[derive(Default)]
pub(crate) struct Request;

impl Request {
    pub(crate) fn apply(&mut self, _: &[syn::Attribute], _: &mut [syn::Error]) {}

    pub(crate) fn finish(&mut self, _: &syn::DeriveInput, _: &mut [syn::Error]) {}

    pub(crate) fn expand(&self, _: &str, _: &syn::Path) -> TokenStream {
        quote::quote!(out.refuse("this adapter has no request spec"))
    }
}
