//! Turns any LLM provider's wire format into one streaming protocol, with no I/O, no clock and,
//! by default, no allocator.
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(any(test, feature = "std"))]
extern crate std;

mod checks;
mod classify;
mod endpoint;
mod json;
#[cfg(feature = "serde")]
mod partial;
mod retry;
mod types;
mod unchecked;

pub use self::checks::*;
pub use self::endpoint::{Auth, Endpoint, ModelListing};
pub use self::json::{Json, JsonError, JsonValidator};
#[cfg(feature = "serde")]
pub use self::partial::PartialJson;
pub use self::retry::RetryPolicy;
pub use self::types::*;
