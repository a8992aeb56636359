//! Byte containers that are only ever filled from a `str`, so reading them needs no second check.

/// A short string, stored by value.
#[derive(Clone, Copy)]
pub(crate) struct InlineStr {
    len: u8,
    bytes: [u8; Self::CAPACITY],
}

impl InlineStr {
    /// What fits in the room that a shared string takes anyway.
    const CAPACITY: usize = 38;

    #[inline]
    pub(crate) fn new(text: &str) -> Option<Self> {
        let mut bytes = [0; Self::CAPACITY];
        bytes.get_mut(..text.len())?.copy_from_slice(text.as_bytes());
        Some(Self { len: text.len() as u8, bytes })
    }

    #[inline]
    pub(crate) fn as_str(&self) -> &str {
        let bytes = self.bytes.get(..usize::from(self.len)).unwrap_or_default();
        // SAFETY: `new` copied these bytes from a whole `str`, and nothing changes them.
        unsafe { core::str::from_utf8_unchecked(bytes) }
    }
}

/// A string that is cloned by counting a reference.
#[cfg(feature = "std")]
#[derive(Clone)]
pub(crate) struct SharedStr(bytes::Bytes);

#[cfg(feature = "std")]
impl SharedStr {
    pub(crate) fn new(text: alloc::string::String) -> Self {
        Self(text.into())
    }

    #[inline]
    pub(crate) fn as_str(&self) -> &str {
        // SAFETY: both `new` and `Arena::copy` take the bytes of one whole string.
        unsafe { core::str::from_utf8_unchecked(&self.0) }
    }
}

/// Cuts many strings from one allocation.
#[cfg(feature = "std")]
#[derive(Debug, Default)]
pub(crate) struct Arena(bytes::BytesMut);

#[cfg(feature = "std")]
impl Arena {
    const PAGE: usize = 4096;

    pub(crate) fn copy(&mut self, text: &str) -> SharedStr {
        if self.0.capacity() < text.len() {
            // Takes the old page back if every string cut from it has been dropped.
            self.0.reserve(text.len().max(Self::PAGE));
        }
        self.0.extend_from_slice(text.as_bytes());
        SharedStr(self.0.split().freeze())
    }
}
