//! The first bytes of a name.

use core::ops::Deref;

/// Keeps up to `N` bytes and drops the rest. A spec's names are shorter, so a cut one matches none.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Word<const N: usize = 47> {
    len: u8,
    bytes: [u8; N],
}

impl<const N: usize> Default for Word<N> {
    fn default() -> Self {
        Self { len: 0, bytes: [0; N] }
    }
}

impl<const N: usize> Word<N> {
    /// The text that the inside of a JSON string spells.
    pub(crate) fn unescaped(raw: &[u8]) -> Self {
        let mut word = Self::default();
        crate::json::unescape(raw, &mut |piece| word.push(piece));
        word
    }

    pub(crate) fn push(&mut self, more: &[u8]) {
        push(&mut self.len, &mut self.bytes, more);
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }

    pub(crate) fn text(&self) -> &str {
        crate::bytes::utf8_prefix(self)
    }
}

/// One copy serves every size of word.
fn push(len: &mut u8, bytes: &mut [u8], more: &[u8]) {
    let room = bytes.get_mut(usize::from(*len)..).unwrap_or_default();
    *len += room.len().min(more.len()) as u8;
    room.iter_mut().zip(more).for_each(|(to, from)| *to = *from);
}

impl<const N: usize> Deref for Word<N> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        self.bytes.get(..usize::from(self.len)).unwrap_or_default()
    }
}
