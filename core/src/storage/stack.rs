//! A list whose first items need no allocation.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};

use super::Full;

/// Holds `N` items in place, and moves to the heap past that if it may grow.
#[derive(Debug)]
pub(crate) struct Stack<T, const N: usize> {
    inline: [T; N],
    /// How many of `inline` are in use, or more than `N` while the items are on the heap.
    len: usize,
    #[cfg(feature = "alloc")]
    heap: Option<Vec<T>>,
}

impl<T: Copy + Default, const N: usize> Stack<T, N> {
    #[inline]
    pub(crate) fn new(#[cfg_attr(not(feature = "alloc"), expect(unused))] grows: bool) -> Self {
        Self {
            inline: [T::default(); N],
            len: 0,
            #[cfg(feature = "alloc")]
            heap: grows.then(Vec::new),
        }
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, item: T) -> Result<(), Full> {
        let place = match self.inline.get_mut(self.len) {
            Some(place) => {
                self.len += 1;
                place
            }
            #[cfg(feature = "alloc")]
            None => self.place_on_heap().ok_or(Full)?,
            #[cfg(not(feature = "alloc"))]
            None => return Err(Full),
        };
        *place = item;
        Ok(())
    }

    #[cfg(feature = "alloc")]
    #[cold]
    fn place_on_heap(&mut self) -> Option<&mut T> {
        let heap = self.heap.as_mut()?;
        if self.len == N {
            heap.clear();
            heap.extend_from_slice(&self.inline);
            self.len = N + 1;
        }
        heap.push(T::default());
        heap.last_mut()
    }

    #[inline]
    pub(crate) fn pop(&mut self) {
        #[cfg(feature = "alloc")]
        if let (true, Some(heap)) = (self.len > N, &mut self.heap) {
            heap.pop();
            return;
        }
        self.len = self.len.saturating_sub(1);
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }

    /// Takes out the item at `at`, and keeps the order of the others.
    pub(crate) fn remove(&mut self, at: usize) -> Option<T> {
        let item = *self.get(at)?;
        self.raise(at);
        self.pop();
        Some(item)
    }

    /// Moves the item at `at` to the end, and keeps the order of the others.
    pub(crate) fn raise(&mut self, at: usize) {
        let mut items = self.get_mut(at..).unwrap_or_default().iter_mut();
        if let Some(mut previous) = items.next() {
            for item in items {
                core::mem::swap(previous, item);
                previous = item;
            }
        }
    }
}

impl<T, const N: usize> Deref for Stack<T, N> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        #[cfg(feature = "alloc")]
        if self.len > N {
            return self.heap.as_deref().unwrap_or_default();
        }
        self.inline.get(..self.len).unwrap_or_default()
    }
}

impl<T, const N: usize> DerefMut for Stack<T, N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        #[cfg(feature = "alloc")]
        if self.len > N {
            return self.heap.as_deref_mut().unwrap_or_default();
        }
        self.inline.get_mut(..self.len).unwrap_or_default()
    }
}
