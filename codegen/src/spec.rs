//! A whole spec: an adapter's own attributes over those of its bases, checked.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, DeriveInput, Error};

use crate::endpoint::{Endpoint, path_setting};
use crate::request::Request;
use crate::response::{self, Response};

/// The spec attributes of one struct.
pub(crate) type Layer = Vec<Attribute>;

pub(crate) struct Spec<'i> {
    pub(crate) item: &'i DeriveInput,
    /// The first base's attributes first, and the item's own last.
    pub(crate) layers: Vec<Layer>,
    pub(crate) endpoint: Endpoint,
    pub(crate) request: Request,
    decoder: Decoder,
    has_faulty_base: bool,
    pub(crate) errors: Vec<Error>,
}

enum Decoder {
    Own(Box<Response>),
    /// The base's, since the item says nothing about replies.
    Shared(syn::Path),
}

fn is_about_replies(attribute: &Attribute) -> bool {
    response::ATTRIBUTES.iter().any(|name| attribute.path().is_ident(name))
}

pub(crate) fn is_spec(attribute: &Attribute) -> bool {
    let path = attribute.path();
    path.is_ident("adapter") || path.is_ident("request") || is_about_replies(attribute)
}

pub(crate) fn layer(item: &DeriveInput) -> Layer {
    item.attrs.iter().filter(|attribute| is_spec(attribute)).cloned().collect()
}

impl<'i> Spec<'i> {
    pub(crate) fn new(mut layers: Vec<Layer>, item: &'i DeriveInput) -> Self {
        let (mut endpoint, mut request) = (Endpoint::default(), Request::default());
        let (mut errors, mut has_faulty_base) = (Vec::new(), false);
        layers.push(layer(item));
        for layer in &layers {
            // A base's own derive has reported its mistakes.
            has_faulty_base |= errors.drain(..).count() > 0;
            endpoint.apply(layer, &item.ident, &mut errors);
            request.apply(layer, &mut errors);
        }
        request.finish(item, &mut errors);
        let decoder = match path_setting(&item.attrs, "extends") {
            Some(base) if !item.attrs.iter().any(is_about_replies) => Decoder::Shared(base),
            _ => {
                let rules: Vec<_> =
                    layers.iter().flatten().filter(|a| is_about_replies(a)).collect();
                Decoder::Own(Box::new(Response::parse(&rules, &item.ident, &mut errors)))
            }
        };
        Self { item, layers, endpoint, request, decoder, has_faulty_base, errors }
    }

    /// The `Adapter` impl. A faulty spec gets a stub, so that its uses add no errors of their own.
    pub(crate) fn expand(&self, krate: &syn::Path) -> TokenStream {
        let name = &self.item.ident;
        let (generics, arguments, bounds) = self.item.generics.split_for_impl();
        let endpoint = self.endpoint.expand(krate);
        let (dialect, writer) = if self.errors.is_empty() && !self.has_faulty_base {
            let dialect = match &self.decoder {
                Decoder::Own(response) => {
                    let dialect = response.expand(krate);
                    quote!(const DIALECT: &#krate::Dialect = #dialect; DIALECT)
                }
                Decoder::Shared(base) => quote!(<#base>::__dialect()),
            };
            (dialect, self.request.expand(&self.endpoint.name, krate))
        } else {
            (quote!(::core::panic!("the spec has mistakes")), quote!())
        };
        quote! {
            #[automatically_derived]
            impl #generics #krate::Adapter for #name #arguments #bounds {
                fn endpoint(&self) -> &'static #krate::Endpoint {
                    &#endpoint
                }

                fn dialect(&self) -> &'static #krate::Dialect {
                    Self::__dialect()
                }

                #[allow(unused, unreachable_patterns, clippy::all, clippy::pedantic)]
                fn write_body(
                    &self,
                    request: &#krate::Request<'_>,
                    out: &mut #krate::__private::request::Writer<'_>,
                ) {
                    #writer
                }
            }

            impl #generics #name #arguments #bounds {
                #[doc(hidden)]
                pub fn __dialect() -> &'static #krate::Dialect {
                    #dialect
                }
            }
        }
    }
}
