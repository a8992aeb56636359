//! Providers that wrap another provider.

mod attempts;
mod fallback;
mod middleware;
mod retry;
mod trace;

pub use self::fallback::Fallback;
pub(crate) use self::middleware::Middleware;
pub use self::retry::Retry;
pub(crate) use self::trace::{Tally, traced};
