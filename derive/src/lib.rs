//! `#[derive(Adapter)]`. Use it through `tokenwire` or `tokenwire-core`, which re-export it.

use proc_macro::TokenStream;

/// Implements `Adapter` from a spec of a wire format.
///
/// `#[adapter]` says where requests go, `#[request]` how they are written, and `#[response]` with
/// its rules how replies are read. The reference is `docs/spec.md` in the repository.
#[proc_macro_derive(Adapter, attributes(adapter, request, wire, response, on, finish))]
pub fn adapter(input: TokenStream) -> TokenStream {
    tokenwire_codegen::derive(input.into(), "tokenwire").into()
}

/// Implements `Adapter` from a spec of a wire format, in a crate that depends on `tokenwire-core`.
///
/// `#[adapter]` says where requests go, `#[request]` how they are written, and `#[response]` with
/// its rules how replies are read. The reference is `docs/spec.md` in the repository.
#[proc_macro_derive(CoreAdapter, attributes(adapter, request, wire, response, on, finish))]
pub fn core_adapter(input: TokenStream) -> TokenStream {
    tokenwire_codegen::derive(input.into(), "tokenwire_core").into()
}

/// Finishes the derive of an adapter that `extends` another, once the base has added its spec.
#[doc(hidden)]
#[proc_macro]
pub fn extend(input: TokenStream) -> TokenStream {
    tokenwire_codegen::extend(input.into()).into()
}
