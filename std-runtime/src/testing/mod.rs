//! Tests an application with no key and no network.
//!
//! ```
//! use tokenwire::testing::{Response, Server};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let overloaded = Response::status(503).header("retry-after-ms", "1");
//! let server = Server::start([overloaded, Response::chat().text("Hello").finish()]).await?;
//! let reply = server.client().complete(tokenwire::Request::new("scripted/any").user("Hi")).await?;
//! assert_eq!((reply.text().as_str(), server.requests().len()), ("Hello", 2));
//! # Ok(()) }
//! ```

mod recording;
mod response;
mod scripted;
mod server;

pub use self::recording::{Recorder, Recording};
pub use self::response::Response;
pub use self::scripted::{Scripted, Turn};
pub use self::server::{Received, Server};
