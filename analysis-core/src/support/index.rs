//! Typed 32-bit indices, and vectors that accept only their own kind.

use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ops;

/// An index space. Declare one with [`index_type`].
pub(crate) trait Index: Copy + Ord + Default {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

impl Index for u32 {
    #[inline]
    fn new(index: usize) -> Self {
        index as u32
    }
    #[inline]
    fn index(self) -> usize {
        self as usize
    }
}

macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(pub(crate) u32);

        impl $crate::support::Index for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self(index as u32)
            }
            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
pub(crate) use index_type;

/// Empties `items` and makes room for `capacity` of them.
///
/// Most functions are so small that allocating is much of an analysis, and this is quicker than
/// `reserve`, which goes through the general code for growing and copying.
#[inline]
pub(crate) fn clear_for<T>(items: &mut Vec<T>, capacity: usize) {
    if items.capacity() < capacity {
        *items = Vec::with_capacity(capacity);
    } else {
        items.clear();
    }
}

/// Replaces the contents of `items` with `len` copies of `item`, keeping the allocation.
#[inline]
pub(crate) fn refill_with<T: Clone>(items: &mut Vec<T>, len: usize, item: T) {
    clear_for(items, len);
    items.resize(len, item);
}

/// A vector indexed by `I`.
#[derive(Debug)]
pub(crate) struct Table<I, T> {
    pub(crate) items: Vec<T>,
    index: PhantomData<I>,
}

impl<I: Index, T> Table<I, T> {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.items.len()
    }

    #[inline]
    pub(crate) fn indices(
        &self,
    ) -> impl DoubleEndedIterator<Item = I> + ExactSizeIterator + Clone + use<I, T> {
        (0..self.len()).map(I::new)
    }

    #[inline]
    pub(crate) fn push(&mut self, item: T) -> I {
        let index = I::new(self.len());
        self.items.push(item);
        index
    }

    /// Replaces the contents, keeping the allocation.
    #[inline]
    pub(crate) fn refill(&mut self, items: impl IntoIterator<Item = T>) {
        let items = items.into_iter();
        clear_for(&mut self.items, items.size_hint().0);
        self.items.extend(items);
    }

    /// Replaces the contents with `len` copies of `item`, keeping the allocation.
    #[inline]
    pub(crate) fn reset(&mut self, len: usize, item: T)
    where
        T: Clone,
    {
        self.refill(core::iter::repeat_n(item, len));
    }
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self { items: Vec::new(), index: PhantomData }
    }
}

impl<I, T: Clone> Clone for Table<I, T> {
    fn clone(&self) -> Self {
        Self { items: self.items.clone(), index: PhantomData }
    }

    fn clone_from(&mut self, source: &Self) {
        clear_for(&mut self.items, source.items.len());
        self.items.extend_from_slice(&source.items);
    }
}

impl<I: Index, T> ops::Index<I> for Table<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, index: I) -> &T {
        &self.items[index.index()]
    }
}

impl<I: Index, T> ops::IndexMut<I> for Table<I, T> {
    #[inline]
    fn index_mut(&mut self, index: I) -> &mut T {
        &mut self.items[index.index()]
    }
}
