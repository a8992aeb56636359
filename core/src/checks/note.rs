//! What a user writes about a reply.

use core::fmt;

use super::checked_text;
use crate::Text;

checked_text! {
    /// A note on a reply: not blank, at most [`Note::MAX_BYTES`] long, and kept untrimmed.
    Note
}

impl<'a> Note<'a> {
    /// The limit, in bytes of UTF-8.
    pub const MAX_BYTES: usize = 8192;

    /// Checks `note`.
    pub fn new(note: impl Into<Text<'a>>) -> Result<Self, NoteError> {
        let note = note.into();
        if note.len() > Self::MAX_BYTES {
            Err(NoteError::TooLarge { bytes: note.len() })
        } else if note.chars().all(is_blank) {
            Err(NoteError::Blank)
        } else {
            Ok(Self(note))
        }
    }
}

/// JavaScript's white space, so that a web form's `trim` and this check agree.
fn is_blank(character: char) -> bool {
    character == '\u{FEFF}' || (character.is_whitespace() && character != '\u{85}')
}

/// Why a note was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NoteError {
    /// It has nothing but white space.
    Blank,
    /// It is longer than [`Note::MAX_BYTES`].
    TooLarge {
        /// Its length.
        bytes: usize,
    },
}

impl fmt::Display for NoteError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Blank => f.write_str("the note is blank"),
            Self::TooLarge { bytes } => {
                write!(f, "the note has {bytes} bytes, and the limit is {}", Note::MAX_BYTES)
            }
        }
    }
}

impl core::error::Error for NoteError {}
