//! Streams to benchmark on: a seeded generator for every dialect, and ways to cut a body into reads.

mod content;
mod generate;
mod wire;

pub use self::content::Content;
pub use self::generate::{Generated, generate};
pub use self::wire::{Framing, Reads, Wire};
