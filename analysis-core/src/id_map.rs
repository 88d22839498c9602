//! The bridge between an IR's ids and the `u32` numbers that the algorithms work on.

use alloc::vec::Vec;
use core::fmt;

use crate::Numbering;
use crate::numbering::NONE;
use crate::support::clear_for;

/// `N::Id`, spelled so that `derive` puts no bound on it.
pub(crate) type Id<N> = <N as Numbering>::Id;

/// Numbers ids from 0 in the order they are added, and maps both ways.
pub(crate) struct IdMap<N: Numbering> {
    pub(crate) table: N,
    pub(crate) ids: Vec<N::Id>,
}

impl<N: Numbering> IdMap<N> {
    /// Forgets every id, and makes room for `capacity` of them.
    #[inline]
    pub(crate) fn reset(&mut self, capacity: usize) {
        self.table.reset(capacity);
        clear_for(&mut self.ids, capacity);
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.ids.len()
    }

    /// The number of `id`, which gets the next one if it is new.
    #[inline]
    pub(crate) fn intern(&mut self, id: N::Id) -> u32 {
        let entry = self.table.entry(id);
        if *entry == NONE {
            *entry = self.ids.len() as u32;
            self.ids.push(id);
        }
        *entry
    }

    #[inline]
    pub(crate) fn number(&self, id: N::Id) -> Option<u32> {
        let number = self.table.get(id);
        (number != NONE && (!N::ALIASES || self.id(number) == id)).then_some(number)
    }

    #[inline]
    pub(crate) fn id(&self, number: u32) -> N::Id {
        self.ids[number as usize]
    }
}

impl<N: Numbering> Default for IdMap<N> {
    fn default() -> Self {
        Self { table: N::default(), ids: Vec::new() }
    }
}

impl<N: Numbering> Clone for IdMap<N> {
    fn clone(&self) -> Self {
        Self { table: self.table.clone(), ids: self.ids.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.table.clone_from(&source.table);
        clear_for(&mut self.ids, source.ids.len());
        self.ids.extend_from_slice(&source.ids);
    }
}

impl<N: Numbering> fmt::Debug for IdMap<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("IdMap").field("len", &self.len()).finish_non_exhaustive()
    }
}
