//! A slice that is borrowed on a microcontroller and owned on a server.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::{fmt, ops::Deref};

/// Borrowed or owned items. It dereferences to a slice, and converts from slices and `Vec`.
///
/// Unlike `Cow<[T]>` it is covariant, so owned and borrowed messages mix in one request.
#[derive(Clone)]
pub struct List<'a, T>(Repr<'a, T>);

#[derive(Clone)]
enum Repr<'a, T> {
    Borrowed(&'a [T]),
    #[cfg(feature = "alloc")]
    Owned(Vec<T>),
}

impl<'a, T> List<'a, T> {
    /// Borrows `items`.
    pub const fn new(items: &'a [T]) -> Self {
        Self(Repr::Borrowed(items))
    }

    #[cfg(feature = "serde")]
    pub(crate) fn has_none(&self) -> bool {
        self.is_empty()
    }
}

#[cfg(feature = "alloc")]
impl<T: Clone> List<'_, T> {
    /// Adds an item, after cloning the others if they are borrowed.
    pub fn push(&mut self, item: T) {
        let mut items = core::mem::take(self).into_vec();
        items.push(item);
        *self = items.into();
    }

    /// The items, cloned if they are borrowed.
    pub fn into_vec(self) -> Vec<T> {
        match self.0 {
            Repr::Borrowed(items) => items.to_vec(),
            Repr::Owned(items) => items,
        }
    }

    pub(crate) fn map<'b, U>(self, convert: impl FnMut(T) -> U) -> List<'b, U> {
        self.into_vec().into_iter().map(convert).collect()
    }
}

impl<T> Default for List<'_, T> {
    fn default() -> Self {
        Self::new(&[])
    }
}

impl<T> Deref for List<'_, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match &self.0 {
            Repr::Borrowed(items) => items,
            #[cfg(feature = "alloc")]
            Repr::Owned(items) => items,
        }
    }
}

impl<'l, T> IntoIterator for &'l List<'_, T> {
    type Item = &'l T;
    type IntoIter = core::slice::Iter<'l, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T> From<&'a [T]> for List<'a, T> {
    fn from(items: &'a [T]) -> Self {
        Self::new(items)
    }
}

impl<'a, T, const N: usize> From<&'a [T; N]> for List<'a, T> {
    fn from(items: &'a [T; N]) -> Self {
        Self::new(items)
    }
}

#[cfg(feature = "alloc")]
impl<'a, T> From<&'a Vec<T>> for List<'a, T> {
    fn from(items: &'a Vec<T>) -> Self {
        Self::new(items)
    }
}

#[cfg(feature = "alloc")]
impl<T> From<Vec<T>> for List<'_, T> {
    fn from(items: Vec<T>) -> Self {
        Self(Repr::Owned(items))
    }
}

#[cfg(feature = "alloc")]
impl<T, const N: usize> From<[T; N]> for List<'_, T> {
    fn from(items: [T; N]) -> Self {
        Vec::from(items).into()
    }
}

#[cfg(feature = "alloc")]
impl<T> FromIterator<T> for List<'_, T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl<T: PartialEq> PartialEq for List<'_, T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: Eq> Eq for List<'_, T> {}

impl<T: fmt::Debug> fmt::Debug for List<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
