//! The bridge between an IR's ids and the indices that the algorithms work on.

use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use crate::Numbering;
use crate::index::{Index, Span, clear_for};
use crate::numbering::ABSENT;
use crate::support::push_if;

/// `N::Id`, spelled so that `derive` puts no bound on it.
pub(crate) type Id<N> = <N as Numbering>::Id;

/// Numbers ids from 0 in the order they are added, and maps both ways.
pub(crate) struct Names<N: Numbering, I> {
    pub(crate) lookup: N,
    pub(crate) ids: Vec<N::Id>,
    /// The first so many ids have their own index as their number, and are not in `lookup`. Only
    /// [`refill`](Self::refill) makes it more than 0.
    pub(crate) self_numbered: usize,
    index: PhantomData<I>,
}

impl<N: Numbering, I: Index> Names<N, I> {
    /// Forgets every id, and makes room for `capacity` of them.
    #[inline]
    pub(crate) fn reset(&mut self, capacity: usize) {
        self.lookup.reset(capacity);
        clear_for(&mut self.ids, capacity);
        self.self_numbered = 0;
    }

    /// Forgets every id, and interns `ids`. Many IRs list theirs as 0, 1, 2 and so on, which needs
    /// no table. Otherwise it makes room for at least `capacity`.
    #[inline]
    pub(crate) fn refill(
        &mut self,
        ids: impl ExactSizeIterator<Item = N::Id> + Clone,
        capacity: usize,
    ) {
        if ids.clone().enumerate().all(|(number, id)| N::own_index(id) == Some(number)) {
            self.lookup.reset(0);
            clear_for(&mut self.ids, ids.len());
            self.ids.extend(ids);
            self.self_numbered = self.len();
        } else {
            self.reset(capacity.max(ids.len()));
            ids.for_each(|id| _ = self.intern(id));
        }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.ids.len()
    }

    pub(crate) fn numbers(&self) -> Span<I> {
        Span::of(0..self.len())
    }

    /// The number of `id`, if that is its own index.
    #[inline]
    fn own_number(&self, id: N::Id) -> Option<usize> {
        N::own_index(id).filter(|&index| index < self.self_numbered)
    }

    /// The number of `id`, which gets the next one if it is new.
    #[inline]
    pub(crate) fn intern(&mut self, id: N::Id) -> I {
        if let Some(number) = self.own_number(id) {
            return I::new(number);
        }
        let entry = self.lookup.entry(id);
        if *entry == ABSENT {
            *entry = self.ids.len() as u32;
            self.ids.push(id);
        }
        I::new(*entry as usize)
    }

    /// Like `intern`, and quicker where new and known ids come in no pattern. It must follow a
    /// [`reset`](Self::reset), not a `refill`.
    #[inline]
    pub(crate) fn intern_without_branch(&mut self, id: N::Id) -> I {
        let entry = self.lookup.entry(id);
        let (is_new, number) = (*entry == ABSENT, (*entry).min(self.ids.len() as u32));
        *entry = number;
        push_if(&mut self.ids, is_new, id);
        I::new(number as usize)
    }

    #[inline]
    pub(crate) fn number(&self, id: N::Id) -> Option<I> {
        let number = self.own_number(id).unwrap_or_else(|| self.lookup.get(id) as usize);
        let is_known = number != ABSENT as usize && (!N::ALIASES || self.ids[number] == id);
        is_known.then(|| I::new(number))
    }

    #[inline]
    pub(crate) fn id(&self, number: I) -> N::Id {
        self.ids[number.index()]
    }
}

impl<N: Numbering, I> Default for Names<N, I> {
    fn default() -> Self {
        Self { lookup: N::default(), ids: Vec::new(), self_numbered: 0, index: PhantomData }
    }
}

impl<N: Numbering, I> Clone for Names<N, I> {
    fn clone(&self) -> Self {
        Self { lookup: self.lookup.clone(), ids: self.ids.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        self.lookup.clone_from(&source.lookup);
        clear_for(&mut self.ids, source.ids.len());
        self.ids.extend_from_slice(&source.ids);
        self.self_numbered = source.self_numbered;
    }
}

impl<N: Numbering, I> fmt::Debug for Names<N, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Names").field("len", &self.ids.len()).finish_non_exhaustive()
    }
}
