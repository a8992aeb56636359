//! Turns any LLM provider's wire format into one streaming protocol, with no I/O, no clock and,
//! by default, no allocator.
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(any(test, feature = "std"))]
extern crate std;
// The derive names this crate as its users do.
#[cfg(feature = "derive")]
extern crate self as tokenwire_core;

mod adapter;
pub mod adapters;
mod checks;
mod classify;
mod decode;
mod encode;
mod endpoint;
mod json;
#[cfg(feature = "serde")]
mod partial;
mod retry;
mod types;
mod unchecked;

#[cfg(feature = "derive")]
pub use tokenwire_derive::CoreAdapter as Adapter;

pub use self::adapter::Adapter;
pub use self::checks::*;
pub use self::decode::Dialect;
pub use self::endpoint::{Auth, Endpoint, ModelListing};
pub use self::json::{Json, JsonError, JsonValidator};
#[cfg(feature = "serde")]
pub use self::partial::PartialJson;
pub use self::retry::RetryPolicy;
pub use self::types::*;

/// What generated code calls. It may change in any release.
#[doc(hidden)]
pub mod __private {
    #[cfg(feature = "derive")]
    pub use tokenwire_derive::extend;

    pub mod request {
        pub use crate::encode::*;
    }
}
