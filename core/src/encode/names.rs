//! Asks a list of names about many others, in a time that is linear if there is an allocator.

#[cfg(feature = "alloc")]
use alloc::collections::BTreeSet;
use core::marker::PhantomData;

/// The names that `list` gives, each time that it is called.
pub(super) struct Names<'a, F> {
    list: F,
    #[cfg(feature = "alloc")]
    searches: u32,
    #[cfg(feature = "alloc")]
    index: Option<BTreeSet<&'a str>>,
    names: PhantomData<&'a str>,
}

impl<'a, F: Fn() -> I, I: Iterator<Item = &'a str>> Names<'a, F> {
    pub(super) fn new(list: F) -> Self {
        Self {
            list,
            #[cfg(feature = "alloc")]
            searches: 0,
            #[cfg(feature = "alloc")]
            index: None,
            names: PhantomData,
        }
    }

    pub(super) fn contains(&mut self, name: &str) -> bool {
        #[cfg(feature = "alloc")]
        if self.searches == super::MAX_SEARCHES {
            return self.index.get_or_insert_with(|| (self.list)().collect()).contains(name);
        } else {
            self.searches += 1;
        }
        (self.list)().any(|other| other == name)
    }
}
