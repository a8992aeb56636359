//! A string that is borrowed on a microcontroller and owned on a server.

#[cfg(feature = "alloc")]
use alloc::string::String;
use core::hash::{Hash, Hasher};
use core::{fmt, ops::Deref};

#[cfg(feature = "alloc")]
use crate::unchecked::strings;

/// Borrowed or owned text. It dereferences to `str`, and converts from `&str` and `String`.
///
/// With the `std` feature, cloning never copies more than a few words.
#[derive(Clone)]
pub struct Text<'a>(Repr<'a>);

#[derive(Clone)]
enum Repr<'a> {
    Borrowed(&'a str),
    #[cfg(feature = "alloc")]
    Inline(strings::InlineStr),
    #[cfg(feature = "std")]
    Owned(strings::SharedStr),
    #[cfg(all(feature = "alloc", not(feature = "std")))]
    Owned(String),
}

impl<'a> Text<'a> {
    /// Borrows `text`.
    pub const fn new(text: &'a str) -> Self {
        Self(Repr::Borrowed(text))
    }

    /// The text itself.
    #[inline]
    pub fn as_str(&self) -> &str {
        match &self.0 {
            Repr::Borrowed(text) => text,
            #[cfg(feature = "alloc")]
            Repr::Inline(text) => text.as_str(),
            #[cfg(feature = "alloc")]
            Repr::Owned(text) => text.as_str(),
        }
    }

    /// Splits at the first `separator`, which must be ASCII.
    pub(crate) fn split_once(&self, separator: u8) -> Option<(Self, Self)> {
        fn split(text: &str, separator: u8) -> Option<(&str, &str)> {
            let at = text.bytes().position(|byte| byte == separator)?;
            Some((text.get(..at)?, text.get(at + 1..)?))
        }
        match self.0 {
            Repr::Borrowed(text) => split(text, separator).map(|(a, b)| (a.into(), b.into())),
            #[cfg(feature = "alloc")]
            _ => split(self, separator).map(|(a, b)| (Text::copy(a), Text::copy(b))),
        }
    }
}

#[cfg(feature = "alloc")]
impl Text<'_> {
    /// Copies the text if it is borrowed.
    pub fn into_owned(self) -> Text<'static> {
        match self.0 {
            Repr::Borrowed(text) => Text::copy(text),
            Repr::Inline(text) => Text(Repr::Inline(text)),
            Repr::Owned(text) => Text(Repr::Owned(text)),
        }
    }

    pub(crate) fn copy(text: &str) -> Text<'static> {
        Text::inline(text).unwrap_or_else(|| Text::shared(text.into()))
    }

    #[inline]
    fn inline(text: &str) -> Option<Text<'static>> {
        strings::InlineStr::new(text).map(|text| Text(Repr::Inline(text)))
    }

    pub(crate) fn shared(text: String) -> Text<'static> {
        #[cfg(feature = "std")]
        let text = strings::SharedStr::new(text);
        Text(Repr::Owned(text))
    }
}

/// Makes owned text out of deltas: inline if short, and with `std` cut from a shared page if long.
#[cfg(feature = "alloc")]
#[derive(Debug, Default)]
pub(crate) struct TextPool {
    #[cfg(feature = "std")]
    arena: strings::Arena,
}

#[cfg(feature = "alloc")]
impl TextPool {
    #[inline]
    pub(crate) fn copy(&mut self, text: &str) -> Text<'static> {
        cfg_select! {
            feature = "std" => {
                Text::inline(text).unwrap_or_else(|| Text(Repr::Owned(self.arena.copy(text))))
            }
            _ => Text::copy(text),
        }
    }
}

impl Default for Text<'_> {
    fn default() -> Self {
        Self::new("")
    }
}

impl Deref for Text<'_> {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl AsRef<str> for Text<'_> {
    fn as_ref(&self) -> &str {
        self
    }
}

impl<'a> From<&'a str> for Text<'a> {
    fn from(text: &'a str) -> Self {
        Self::new(text)
    }
}

#[cfg(feature = "alloc")]
impl<'a> From<&'a String> for Text<'a> {
    fn from(text: &'a String) -> Self {
        Self::new(text)
    }
}

#[cfg(feature = "alloc")]
impl From<String> for Text<'_> {
    fn from(text: String) -> Self {
        Text::shared(text)
    }
}

#[cfg(feature = "alloc")]
impl From<Text<'_>> for String {
    fn from(text: Text<'_>) -> Self {
        text.as_str().into()
    }
}

impl PartialEq for Text<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for Text<'_> {}

impl PartialEq<str> for Text<'_> {
    fn eq(&self, other: &str) -> bool {
        self.as_str() == other
    }
}

impl PartialEq<&str> for Text<'_> {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl Hash for Text<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

impl fmt::Debug for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}
