//! Stand-ins for a model, to test an application offline.

mod scripted;

pub use self::scripted::{Scripted, Turn};
