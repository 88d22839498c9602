//! Buckets whose keys, and places among the items, are plain numbers.

use core::ops::Range;

use crate::support::Buckets;

pub(crate) type Lists<T> = Buckets<u32, T>;

impl<T: Copy> Lists<T> {
    /// No lists yet; add them in order with `close`.
    pub(crate) fn new() -> Self {
        Self::with_capacity(0)
    }

    /// Sorts items into the lists of their keys, all below `key_count`, keeping their order.
    pub(crate) fn group(
        key_count: usize,
        pairs: impl DoubleEndedIterator<Item = (u32, T)> + Clone,
    ) -> Self {
        let mut lists = Self::default();
        lists.refill(key_count, pairs);
        lists
    }

    pub(crate) fn keys(&self) -> Range<u32> {
        0..self.key_count() as u32
    }

    /// Where the list of `key` lies in `items`.
    #[inline]
    pub(crate) fn range(&self, key: u32) -> Range<u32> {
        let Range { start, end } = self.span_of(key);
        start as u32..end as u32
    }
}
