//! The data of the contract: requests, blocks, chunks and failures.

mod block;
#[cfg(feature = "alloc")]
mod chunk;
mod ending;
mod failure;
pub(crate) mod kind;
mod list;
mod message;
mod options;
#[cfg(feature = "alloc")]
mod reply;
mod request;
#[cfg(feature = "serde")]
mod serde;
mod text;

pub use self::block::{Block, BlockType, Media, Replay, ToolCall, ToolResult};
pub use self::ending::{FinishReason, Usage};
pub use self::failure::{ErrorCode, Failure};
pub use self::list::List;
pub use self::message::{Message, Role};
pub use self::options::{Effort, Extra, PromptCache, ResponseFormat, Tool, ToolChoice};
pub use self::request::Request;
pub use self::text::Text;
#[cfg(feature = "alloc")]
pub(crate) use self::text::TextPool;
#[cfg(feature = "alloc")]
pub use self::{chunk::Chunk, chunk::Origin, reply::Reply};
