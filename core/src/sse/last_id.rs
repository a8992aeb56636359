//! The last id that a stream gave.

#[cfg(feature = "alloc")]
use alloc::string::String;

use crate::storage::{Buffer, Full};

/// Every later event borrows it. One that may be long is kept as text, and so is checked only once.
#[derive(Debug)]
pub(super) enum LastId<'s> {
    Fixed(Buffer<'s>),
    #[cfg(feature = "alloc")]
    Growing(String),
}

impl LastId<'_> {
    /// `id` is UTF-8.
    pub(super) fn set(&mut self, id: &[u8]) -> Result<(), Full> {
        match self {
            Self::Fixed(buffer) => {
                buffer.truncate(0);
                buffer.push(id)
            }
            #[cfg(feature = "alloc")]
            Self::Growing(text) => {
                text.clear();
                text.push_str(crate::bytes::utf8(id).unwrap_or_default());
                Ok(())
            }
        }
    }

    #[inline]
    pub(super) fn as_str(&self) -> &str {
        match self {
            Self::Fixed(buffer) => buffer.text(0),
            #[cfg(feature = "alloc")]
            Self::Growing(text) => text,
        }
    }
}
