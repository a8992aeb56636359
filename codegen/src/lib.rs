//! Checks the spec of a tokenwire adapter and turns it into Rust.
//!
//! `#[derive(Adapter)]` is a few lines over this crate. A build script can use it by itself:
//! [`generate`] turns the source of a spec into formatted Rust, and [`describe`] says what a spec
//! supports.
//!
//! ```no_run
//! // build.rs; the crate then has `include!(concat!(env!("OUT_DIR"), "/acme.rs"));`
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! println!("cargo::rerun-if-changed=acme.rs");
//! let rust = tokenwire_codegen::generate(&std::fs::read_to_string("acme.rs")?, "tokenwire")?;
//! std::fs::write(std::env::var("OUT_DIR")? + "/acme.rs", rust)?;
//! # Ok(()) }
//! ```

mod endpoint;
mod inherit;
mod request;
mod response;
mod settings;
#[cfg(feature = "source")]
mod source;
mod spec;
mod suggest;

pub use self::inherit::{derive, extend};
#[cfg(feature = "source")]
pub use self::source::{Description, Error, Mistake, Support, describe, generate};
