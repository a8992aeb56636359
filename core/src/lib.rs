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

// Cargo cannot make a dependency wait for two features, so `std` alone brings this one.
#[cfg(all(feature = "std", not(feature = "event-stream")))]
use crc32fast as _;

mod adapter;
pub mod adapters;
#[cfg(feature = "alloc")]
mod assembler;
mod bytes;
mod checks;
mod classify;
mod decode;
#[cfg(feature = "embedded-io-async")]
pub mod driver;
mod encode;
mod endpoint;
mod json;
#[cfg(feature = "defmt")]
mod logging;
#[cfg(feature = "serde")]
mod partial;
#[cfg(feature = "alloc")]
mod protocol;
mod retry;
pub mod sse;
mod storage;
mod types;
mod unchecked;

#[cfg(feature = "derive")]
pub use tokenwire_derive::CoreAdapter as Adapter;

pub use self::adapter::Adapter;
#[cfg(feature = "alloc")]
pub use self::assembler::Assembler;
pub use self::checks::*;
pub use self::decode::{
    DecodeOptions, Decoder, Dialect, Event, Hook, ReplayValue, ThinkTags, WireValue,
};
pub use self::endpoint::{Auth, Endpoint, ModelListing};
pub use self::json::{Json, JsonError, JsonValidator};
#[cfg(feature = "serde")]
pub use self::partial::PartialJson;
#[cfg(feature = "alloc")]
pub use self::protocol::{ProtocolChecker, Violation};
pub use self::retry::RetryPolicy;
pub use self::types::*;

/// What generated code calls. It may change in any release.
#[doc(hidden)]
pub mod __private {
    #[cfg(feature = "derive")]
    pub use tokenwire_derive::extend;

    pub mod response {
        pub use crate::decode::generated::*;
    }

    pub mod request {
        pub use crate::encode::*;
    }
}
