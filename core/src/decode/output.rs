//! Where events go, and how escaped text reaches it.

use super::fault::{self, Result};
use super::{Event, WireValue};
use crate::json::Unescaper;
use crate::storage::Buffer;

pub(super) type Sink<'k> = dyn FnMut(Event<'_>) + 'k;

/// The room that a reply has left, and a place to unescape in.
#[derive(Debug)]
pub(super) struct Output {
    pub(super) room: usize,
    /// `None` with fixed storage.
    #[cfg(feature = "alloc")]
    unescaped: Option<alloc::vec::Vec<u8>>,
}

impl Output {
    #[inline]
    pub(super) fn new(
        #[cfg_attr(not(feature = "alloc"), expect(unused))] grows: bool,
        room: usize,
    ) -> Self {
        Self {
            room,
            #[cfg(feature = "alloc")]
            unescaped: grows.then(alloc::vec::Vec::new),
        }
    }

    /// A second place to unescape in, which grows if this one does.
    pub(super) fn fork(&self) -> Self {
        cfg_select! {
            feature = "alloc" => Self::new(self.unescaped.is_some(), 0),
            _ => Self::new(false, 0),
        }
    }

    #[inline]
    pub(super) fn charge(&mut self, bytes: usize) -> Result {
        self.room = self.room.checked_sub(bytes).ok_or(fault::LARGE_REPLY)?;
        Ok(())
    }

    /// Gives the text of `value` to `write`: at once, or with fixed storage in short pieces.
    #[inline]
    pub(super) fn unescape(
        &mut self,
        value: WireValue<'_>,
        unescaper: &mut Unescaper,
        mut write: impl FnMut(&str),
    ) {
        let mut write = |bytes: &[u8]| {
            if let Some(text) = crate::bytes::utf8(bytes).filter(|text| !text.is_empty()) {
                write(text);
            }
        };
        // An object's own escapes must stay, whatever is pending.
        if !value.escaped && (unescaper.is_idle() || !value.is_string()) {
            unescaper.flush(&mut write);
            return write(value.raw);
        }
        #[cfg(feature = "alloc")]
        if let Some(text) = &mut self.unescaped {
            // No text is longer than its escaped form, but for one held half of a pair. The rest
            // of the margin lets the last run be copied as a word.
            text.resize(text.len().max(value.raw.len() + 16).max(256), 0);
            let len = unescaper.push_into(value.raw, text);
            return write(text.get(..len).unwrap_or_default());
        }
        let mut bytes = [0; 64];
        let mut text = Buffer::fixed(&mut bytes);
        let mut gather: &mut dyn FnMut(&[u8]) = &mut |piece| {
            if text.push(piece).is_err() {
                write(&text);
                text.truncate(0);
                write(piece);
            }
        };
        unescaper.push(value.raw, &mut gather);
        write(&text);
    }

    /// Gives the text of `value` in one piece. Fixed storage has no room to undo its escapes.
    pub(super) fn whole<'a>(&'a mut self, value: WireValue<'a>) -> &'a str {
        #[cfg(feature = "alloc")]
        if let (true, Some(text)) = (value.escaped, &mut self.unescaped) {
            text.clear();
            crate::json::unescape(value.raw, &mut |piece| text.extend_from_slice(piece));
            return crate::bytes::utf8_prefix(text);
        }
        value.raw()
    }
}
