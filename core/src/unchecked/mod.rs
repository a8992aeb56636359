//! All of the crate's `unsafe`. Every item here is safe to call, whatever its arguments.
#![allow(unsafe_code)]

pub(crate) mod runs;
#[cfg(feature = "alloc")]
pub(crate) mod strings;
