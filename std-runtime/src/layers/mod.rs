//! Providers that wrap another provider.

mod attempts;
mod fallback;
mod retry;
mod trace;

pub use self::fallback::Fallback;
pub use self::retry::Retry;
pub(crate) use self::trace::{Tally, traced};
