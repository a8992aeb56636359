//! A parser of server-sent events, by the WHATWG rules.
//!
//! ```
//! use tokenwire_core::sse::{Item, Parser};
//!
//! let mut scratch = [0; 256];
//! let mut parser = Parser::with_scratch(&mut scratch);
//! let mut seen = Vec::new();
//! for mut read in [&b"data: one\n\nda"[..], b"ta: two\r\n\r\n"] {
//!     while let Some(item) = parser.next(&mut read)? {
//!         if let Item::Event(event) = item {
//!             seen.push(event.data.to_owned());
//!         }
//!     }
//! }
//! assert_eq!(seen, ["one", "two"]);
//! # Ok::<(), tokenwire_core::sse::Error>(())
//! ```

mod last_id;
mod lexer;
mod parser;

use core::fmt;

pub(crate) use self::lexer::{Field, Lexer, Token, after_line_end};
pub use self::parser::Parser;

/// One event. Bytes that are not UTF-8 have become U+FFFD.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Event<'a> {
    /// Its type: `message` unless the stream named one.
    pub event: &'a str,
    /// Its data lines, joined by line feeds.
    pub data: &'a str,
    /// The last id that the stream gave, in this event or an earlier one.
    pub id: &'a str,
}

/// What a stream holds. A standard client sees only the events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Item<'a> {
    /// An event.
    Event(Event<'a>),
    /// A comment, often a sign of life.
    Comment(&'a str),
    /// The reconnection time, in milliseconds.
    Retry(u64),
    /// A field that the standard does not define.
    Field {
        /// What stands before the colon.
        name: &'a str,
        /// What stands after it.
        value: &'a str,
    },
}

/// Why a stream cannot be parsed. After an error, the parser gives the same one again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Error {
    /// An event or a line is larger than the limit, or than the scratch.
    TooLarge,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a server-sent event is larger than the parser's limit")
    }
}

impl core::error::Error for Error {}
