//! JSON without a tree or an allocator.

mod escapes;
mod members;
mod number;
mod scanner;
mod string;

use core::fmt;

#[cfg(feature = "alloc")]
pub(crate) use self::escapes::unescape_into;
pub(crate) use self::escapes::{Unescaper, spells, unescape};
pub(crate) use self::members::{Member, Members, unquote};
pub(crate) use self::number::NumberScanner;
pub(crate) use self::scanner::{Kind, MAX_DEPTH, Scanner, Visitor, next_token};
pub(crate) use self::string::StringScanner;
use crate::Text;

/// Why some bytes are not JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum JsonError {
    /// A byte that the grammar does not allow there.
    Syntax,
    /// A string that is not UTF-8.
    Utf8,
    /// The input ends before the value does.
    Incomplete,
    /// More levels of nesting than the limit.
    TooDeep,
}

impl fmt::Display for JsonError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Syntax => "invalid JSON",
            Self::Utf8 => "a JSON string is not UTF-8",
            Self::Incomplete => "the JSON ends too early",
            Self::TooDeep => "the JSON is nested too deeply",
        })
    }
}

impl core::error::Error for JsonError {}

/// Checks JSON that arrives in pieces, such as a tool call's arguments, without storing it.
///
/// It accepts one value of up to 256 levels, in which an escape may name half a surrogate pair.
///
/// ```
/// # use tokenwire_core::{JsonError, JsonValidator};
/// let mut validator = JsonValidator::new();
/// validator.feed(br#"{"city":"Par"#);
/// assert_eq!(validator.result(), Err(JsonError::Incomplete));
/// validator.feed(br#"is"}"#);
/// assert_eq!(validator.result(), Ok(()));
/// ```
#[derive(Clone, Debug)]
pub struct JsonValidator {
    scanner: Scanner,
    error: Option<JsonError>,
}

impl JsonValidator {
    /// A validator that has seen nothing.
    pub fn new() -> Self {
        Self { scanner: Scanner::new(MAX_DEPTH), error: None }
    }

    /// Checks the next piece, which may end at any byte.
    pub fn feed(&mut self, bytes: &[u8]) {
        if self.error.is_none() {
            self.error = self.scanner.scan_all(bytes, &mut ()).err();
        }
    }

    /// Whether the pieces so far are exactly one value.
    pub fn result(&self) -> Result<(), JsonError> {
        match self.error {
            Some(error) => Err(error),
            None if self.scanner.is_whole() => Ok(()),
            None => Err(JsonError::Incomplete),
        }
    }
}

impl Default for JsonValidator {
    fn default() -> Self {
        Self::new()
    }
}

pub(crate) fn validate(text: &str) -> Result<(), JsonError> {
    let mut validator = JsonValidator::new();
    validator.feed(text.as_bytes());
    validator.result()
}

/// The text of one valid JSON value. It goes into a request as it stands.
#[derive(Clone, PartialEq, Eq)]
pub struct Json<'a>(Text<'a>);

impl<'a> Json<'a> {
    /// Checks that `text` is one JSON value.
    pub fn new(text: impl Into<Text<'a>>) -> Result<Self, JsonError> {
        let text = text.into();
        validate(&text).map(|()| Self(text))
    }

    /// The value's text.
    pub fn as_str(&self) -> &str {
        self.0.trim_ascii()
    }

    pub(crate) fn members(&self) -> Members<'_> {
        Members::new(&self.0)
    }
}

#[cfg(feature = "alloc")]
impl Json<'_> {
    /// Copies the text if it is borrowed.
    pub fn into_owned(self) -> Json<'static> {
        Json(self.0.into_owned())
    }

    /// Copies valid JSON without the white space between its tokens, so that it fits on a line.
    pub(crate) fn compact(valid: &str) -> Json<'static> {
        let mut compact = alloc::string::String::with_capacity(valid.len());
        let (bytes, mut at) = (valid.as_bytes(), 0);
        while let Some(byte) = next_token(bytes, &mut at) {
            let start = at - 1;
            if byte == b'"' {
                at = StringScanner::whole(bytes, at).map_or(bytes.len(), |quote| quote + 1);
            }
            compact.push_str(valid.get(start..at).unwrap_or_default());
        }
        Json(Text::shared(compact))
    }
}

impl fmt::Debug for Json<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl fmt::Display for Json<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

#[cfg(feature = "serde")]
impl From<serde_json::Value> for Json<'_> {
    fn from(value: serde_json::Value) -> Self {
        Self(Text::shared(alloc::string::ToString::to_string(&value)))
    }
}
