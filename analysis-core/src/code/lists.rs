//! Many short lists in two arrays.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::{Index, IndexMut, Range};

/// A list for each key from 0, stored end to end.
#[derive(Clone, Debug)]
pub(crate) struct Lists<T> {
    starts: Vec<u32>,
    pub(crate) items: Vec<T>,
}

impl<T> Lists<T> {
    pub(crate) fn new() -> Self {
        Self { starts: vec![0], items: Vec::new() }
    }

    /// Makes the items pushed since the last call the next key's list.
    #[inline]
    pub(crate) fn close(&mut self) {
        self.starts.push(self.items.len() as u32);
    }

    pub(crate) fn keys(&self) -> Range<u32> {
        0..self.starts.len() as u32 - 1
    }

    /// Where the list of `key` lies in `items`.
    #[inline]
    pub(crate) fn range(&self, key: u32) -> Range<u32> {
        self.starts[key as usize]..self.starts[key as usize + 1]
    }
}

impl<T: Copy> Lists<T> {
    /// Sorts items into the lists of their keys, all below `key_count`, keeping their order.
    pub(crate) fn group(key_count: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        // Counting two places up leaves each start one place up, as the cursor for its list.
        let mut starts = vec![0u32; key_count + 2];
        let mut filler = None;
        pairs.clone().for_each(|(key, item)| {
            starts[key as usize + 2] += 1;
            filler = Some(item);
        });
        for key in 2..starts.len() {
            starts[key] += starts[key - 1];
        }
        let total = starts[key_count + 1] as usize;
        let mut items = filler.map_or_else(Vec::new, |item| vec![item; total]);
        pairs.for_each(|(key, item)| {
            let cursor = &mut starts[key as usize + 1];
            items[*cursor as usize] = item;
            *cursor += 1;
        });
        starts.pop();
        Self { starts, items }
    }
}

impl<T> Index<u32> for Lists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, key: u32) -> &[T] {
        let Range { start, end } = self.range(key);
        &self.items[start as usize..end as usize]
    }
}

impl<T> IndexMut<u32> for Lists<T> {
    #[inline]
    fn index_mut(&mut self, key: u32) -> &mut [T] {
        let Range { start, end } = self.range(key);
        &mut self.items[start as usize..end as usize]
    }
}
