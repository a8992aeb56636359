//! One streaming protocol for every LLM provider.
//!
//! ```no_run
//! use tokenwire::{Chunk, Client, Request};
//!
//! # async fn hello() -> Result<(), tokenwire::Error> {
//! let client = Client::from_env()?;
//! let mut stream = client.stream(Request::new("deepseek/deepseek-v4-flash").user("Hello"));
//! while let Some(chunk) = stream.next().await {
//!     if let Chunk::TextDelta { text, .. } = chunk? { print!("{text}") }
//! }
//! # Ok(()) }
//! ```

#[cfg(feature = "agent")]
mod agent;
#[cfg(feature = "feedback")]
mod anonymous_id;
mod attach;
#[cfg(feature = "cache")]
mod cache;
mod call;
mod callback;
mod client;
#[cfg(feature = "conversation")]
mod conversation;
mod error;
#[cfg(feature = "feedback")]
mod feedback;
mod home;
mod http;
mod layers;
mod provider;
mod registry;
mod settings;
#[cfg(any(feature = "conversation", feature = "feedback", feature = "testing"))]
#[cfg_attr(not(feature = "conversation"), allow(dead_code, reason = "each user needs a part"))]
mod stored;
mod stream;
#[cfg(feature = "testing")]
pub mod testing;

pub use bytes::Bytes;
pub use reqwest;
pub use tokenwire_core::*;
pub use tokenwire_derive::Adapter;
pub use tokio_util::sync::CancellationToken;

#[cfg(feature = "agent")]
pub use self::agent::{Agent, AgentEvent, AgentRun, Extract, Extraction, McpTool, Tools};
#[cfg(feature = "attachments")]
pub use self::attach::Attachment;
pub use self::attach::Attachments;
#[cfg(feature = "cache")]
pub use self::cache::{Cache, Store};
pub use self::call::Call;
pub use self::callback::Update;
pub use self::client::{Client, ClientBuilder};
#[cfg(feature = "conversation")]
pub use self::conversation::Conversation;
pub use self::error::Error;
pub use self::home::home;
pub use self::http::{Credential, Frame, Frames, Head, HttpProvider, Prepared, Route, Transport};
pub use self::layers::{Fallback, Retry};
pub use self::provider::{BoxFuture, Provider};
pub use self::registry::Registry;
pub use self::settings::{Settings, Timeouts};
pub use self::stream::ChunkStream;
#[cfg(feature = "feedback")]
pub use self::{anonymous_id::AnonymousId, feedback::Feedback, feedback::Rating};

#[cfg(doctest)]
#[doc = include_str!("../../docs/agents.md")]
struct AgentsPage;
#[cfg(doctest)]
#[doc = include_str!("../../docs/boundary.md")]
struct BoundaryPage;
#[cfg(doctest)]
#[doc = include_str!("../../docs/protocol.md")]
struct ProtocolPage;
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;
#[cfg(doctest)]
#[doc = include_str!("../../docs/runtime.md")]
struct RuntimePage;

/// Locks a mutex whose data stays valid even if a holder panicked.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
