//! One streaming protocol for every LLM provider.

mod client;
mod error;
mod home;
mod layers;
mod provider;
mod registry;
mod stream;

pub use tokenwire_core::*;
pub use tokio_util::sync::CancellationToken;

pub use self::client::Client;
pub use self::error::Error;
pub use self::home::home;
pub use self::layers::{Fallback, Retry};
pub use self::provider::{BoxFuture, Call, Provider};
pub use self::registry::Registry;
pub use self::stream::ChunkStream;

/// Locks a mutex whose data stays valid even if a holder panicked.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
