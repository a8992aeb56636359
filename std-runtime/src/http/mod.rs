//! The provider that speaks HTTP through any adapter.
//!
//! ```text
//! Route -> prepare -> Prepared -> [cache] -> Transport -> Frames -> Response -> Reader -> chunks
//! ```

mod address;
mod authorize;
mod clocks;
mod credential;
mod delay;
mod exchange;
mod headers;
mod models;
mod network;
mod provider;
mod pump;
mod reader;
mod refusal;
mod response;
mod route;
mod secrets;
#[cfg(feature = "sigv4")]
mod sigv4;

pub use self::credential::Credential;
pub(crate) use self::credential::check_variable_name;
pub use self::exchange::{Frame, Frames, Head, Prepared, Transport};
pub(crate) use self::network::Network;
pub use self::provider::HttpProvider;
pub(crate) use self::provider::Shared;
#[cfg(feature = "cache")]
pub(crate) use self::reader::Verdict;
pub use self::route::Route;
pub(crate) use self::secrets::Secrets;
