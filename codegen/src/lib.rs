//! Checks the spec of a tokenwire adapter and turns it into Rust.
//!
//! `#[derive(Adapter)]` is a few lines over this crate.

mod endpoint;
mod inherit;
mod request;
mod response;
mod settings;
mod spec;
mod suggest;

pub use self::inherit::{derive, extend};
