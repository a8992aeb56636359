//! Bytes in the caller's slice, or on the heap.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::cell::Cell;
use core::ops::{Deref, Range};

use super::{Full, put};

#[derive(Debug)]
pub(crate) enum Buffer<'s> {
    Fixed {
        bytes: &'s mut [u8],
        len: usize,
    },
    #[cfg(feature = "alloc")]
    Growing(Vec<u8>),
}

impl<'s> Buffer<'s> {
    pub(crate) fn fixed(bytes: &'s mut [u8]) -> Self {
        Self::Fixed { bytes, len: 0 }
    }

    #[cfg(feature = "alloc")]
    pub(crate) fn growing() -> Self {
        Self::Growing(Vec::new())
    }

    #[inline(always)]
    pub(crate) fn grows(&self) -> bool {
        !matches!(self, Self::Fixed { .. })
    }

    pub(crate) fn room(&self) -> usize {
        match self {
            Self::Fixed { bytes, len } => bytes.len() - len,
            #[cfg(feature = "alloc")]
            Self::Growing(_) => usize::MAX,
        }
    }

    /// Adds all of `more`, or none of it.
    #[inline]
    pub(crate) fn push(&mut self, more: &[u8]) -> Result<(), Full> {
        match self {
            Self::Fixed { bytes, len } => *len = put(bytes, *len, more)?,
            #[cfg(feature = "alloc")]
            Self::Growing(bytes) => bytes.extend_from_slice(more),
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn truncate(&mut self, to: usize) {
        match self {
            Self::Fixed { len, .. } => *len = to.min(*len),
            #[cfg(feature = "alloc")]
            Self::Growing(bytes) => bytes.truncate(to),
        }
    }

    /// Takes `range` out, and closes the gap.
    pub(crate) fn remove(&mut self, range: Range<usize>) {
        let bytes = match self {
            Self::Fixed { bytes, len } => bytes.get_mut(..*len).unwrap_or_default(),
            #[cfg(feature = "alloc")]
            Self::Growing(bytes) => bytes,
        };
        let cells = Cell::from_mut(bytes).as_slice_of_cells();
        if let (Some(to), Some(from)) = (cells.get(range.start..), cells.get(range.end..)) {
            to.iter().zip(from).for_each(|(to, from)| to.set(from.get()));
            let len = range.start + from.len();
            self.truncate(len);
        }
    }

    /// Replaces what is not UTF-8, from `start` on, with U+FFFD.
    pub(crate) fn repair_utf8(&mut self, start: usize) -> Result<(), Full> {
        let (mut at, end) = (start, self.len());
        while let Some(rest @ [_, ..]) = self.get(at..end) {
            let (valid, invalid) = match simdutf8::compat::from_utf8(rest) {
                Ok(_) if at == start => return Ok(()),
                Ok(_) => (rest.len(), 0),
                Err(error) => (error.valid_up_to(), error.error_len().unwrap_or(3)),
            };
            for from in at..at + valid {
                self.push(&[self.get(from).copied().unwrap_or_default()])?;
            }
            if invalid > 0 {
                self.push("\u{FFFD}".as_bytes())?;
            }
            at += valid + invalid;
        }
        self.remove(start..end);
        Ok(())
    }

    /// The text from `start` on, which the caller knows to be UTF-8.
    pub(crate) fn text(&self, start: usize) -> &str {
        self.get(start..).and_then(crate::bytes::utf8).unwrap_or_default()
    }
}

impl Deref for Buffer<'_> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Fixed { bytes, len } => bytes.get(..*len).unwrap_or_default(),
            #[cfg(feature = "alloc")]
            Self::Growing(bytes) => bytes,
        }
    }
}
