//! Maps and sets keyed by an IR's own ids, under whichever numbering it names.

use alloc::vec::Vec;
use core::{fmt, mem, ops};

#[cfg(feature = "code")]
use crate::code::Code;
use crate::index::{Index, index_type};
use crate::names::Names;
use crate::numbering::ABSENT;
use crate::{Cfg, Numbering};

index_type! {
    /// A position in the order of a map.
    Entry
}

/// A map from an IR's ids, for facts that do not belong in the IR.
///
/// Under [`Dense`](crate::Dense) it indexes an array and under [`Hashed`](crate::Hashed) it hashes,
/// so generic code needs no bound on the ids. Either way it iterates in order of insertion, except
/// that a removal moves the last entry into the gap.
///
/// ```
/// use meetpoint::{BlockMap, Cfg, DepthFirstOrder, Sink};
///
/// /// How many edges lead to each block that has any.
/// fn in_degrees<G: Cfg>(cfg: &G) -> BlockMap<G, usize> {
///     let (mut degrees, mut sink) = (BlockMap::<G, _>::new(), Sink::new());
///     for block in DepthFirstOrder::new(cfg).preorder() {
///         for target in sink.collect(|out| cfg.successors(block, out)) {
///             *degrees.get_or_insert_with(target, || 0) += 1;
///         }
///     }
///     degrees
/// }
///
/// let degrees = in_degrees(&meetpoint::from_fn([0], |block, out| out.extend(block + 1..3)));
/// assert_eq!((degrees.get(0), degrees[2]), (None, 2));
/// ```
#[derive(Clone)]
pub struct IdMap<N: Numbering, T> {
    keys: Names<N, Entry>,
    values: Vec<T>,
}

/// A set of an IR's ids, with the costs and the order of an [`IdMap`].
#[derive(Clone, Default)]
pub struct IdSet<N: Numbering>(IdMap<N, ()>);

/// A map from the blocks of the graph `G`.
pub type BlockMap<G, T> = IdMap<<G as Cfg>::Numbering, T>;
/// A map from the instructions of the IR `C`.
#[cfg(feature = "code")]
pub type InstMap<C, T> = IdMap<<C as Code>::InstNumbering, T>;
/// A map from the values of the IR `C`.
#[cfg(feature = "code")]
pub type ValueMap<C, T> = IdMap<<C as Code>::ValueNumbering, T>;
/// A set of blocks of the graph `G`.
pub type BlockSet<G> = IdSet<<G as Cfg>::Numbering>;
/// A set of instructions of the IR `C`.
#[cfg(feature = "code")]
pub type InstSet<C> = IdSet<<C as Code>::InstNumbering>;
/// A set of values of the IR `C`.
#[cfg(feature = "code")]
pub type ValueSet<C> = IdSet<<C as Code>::ValueNumbering>;

impl<N: Numbering, T> IdMap<N, T> {
    /// An empty map.
    pub fn new() -> Self {
        Self { keys: Names::default(), values: Vec::new() }
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// Whether `id` has an entry.
    #[inline]
    pub fn contains_key(&self, id: N::Id) -> bool {
        self.keys.number(id).is_some()
    }

    /// The entry of `id`.
    #[inline]
    pub fn get(&self, id: N::Id) -> Option<&T> {
        self.keys.number(id).map(|entry| &self.values[entry.index()])
    }

    /// The entry of `id`, to change.
    #[inline]
    pub fn get_mut(&mut self, id: N::Id) -> Option<&mut T> {
        self.keys.number(id).map(|entry| &mut self.values[entry.index()])
    }

    /// The entry of `id`, which `make` supplies if there is none.
    #[inline]
    pub fn get_or_insert_with(&mut self, id: N::Id, make: impl FnOnce() -> T) -> &mut T {
        let entry = self.keys.number(id).unwrap_or_else(|| self.add(id, make()));
        &mut self.values[entry.index()]
    }

    /// Sets the entry of `id`, and returns the one that it had.
    ///
    /// An id that has [taken over the index](crate::DenseIndex::REUSES_INDICES) of another takes
    /// over its place too, and the older one's entry is dropped.
    #[inline]
    pub fn insert(&mut self, id: N::Id, value: T) -> Option<T> {
        match self.get_mut(id) {
            Some(old) => return Some(mem::replace(old, value)),
            None => self.add(id, value),
        };
        None
    }

    #[inline]
    fn add(&mut self, id: N::Id, value: T) -> Entry {
        let entry = self.keys.intern(id);
        match self.values.get_mut(entry.index()) {
            Some(old) => (self.keys.ids[entry.index()], *old) = (id, value),
            None => self.values.push(value),
        }
        entry
    }

    /// Takes the entry of `id` out, in constant time.
    pub fn remove(&mut self, id: N::Id) -> Option<T> {
        let entry = self.keys.number(id)?;
        let Names { lookup, ids, .. } = &mut self.keys;
        *lookup.entry(ids[ids.len() - 1]) = entry.0;
        *lookup.entry(ids.swap_remove(entry.index())) = ABSENT;
        Some(self.values.swap_remove(entry.index()))
    }

    /// Removes every entry, in time linear in their number, and keeps the memory.
    pub fn clear(&mut self) {
        let Names { lookup, ids, .. } = &mut self.keys;
        ids.drain(..).for_each(|id| *lookup.entry(id) = ABSENT);
        self.values.clear();
    }

    /// The ids that have entries.
    pub fn keys(&self) -> &[N::Id] {
        &self.keys.ids
    }

    /// The entries, in the order of [`keys`](Self::keys).
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The entries, to change.
    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    /// Each id with its entry.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (N::Id, &T)> + ExactSizeIterator + Clone {
        self.keys().iter().copied().zip(&self.values)
    }
}

impl<N: Numbering, T> Default for IdMap<N, T> {
    fn default() -> Self {
        Self::new()
    }
}

/// Panics if the id has no entry.
impl<N: Numbering, T> ops::Index<N::Id> for IdMap<N, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: N::Id) -> &T {
        self.get(id).expect("the id has no entry")
    }
}

impl<N: Numbering, T> ops::IndexMut<N::Id> for IdMap<N, T> {
    #[inline]
    fn index_mut(&mut self, id: N::Id) -> &mut T {
        self.get_mut(id).expect("the id has no entry")
    }
}

impl<N: Numbering, T> Extend<(N::Id, T)> for IdMap<N, T> {
    fn extend<U: IntoIterator<Item = (N::Id, T)>>(&mut self, entries: U) {
        entries.into_iter().for_each(|(id, value)| drop(self.insert(id, value)));
    }
}

impl<N: Numbering, T> FromIterator<(N::Id, T)> for IdMap<N, T> {
    fn from_iter<U: IntoIterator<Item = (N::Id, T)>>(entries: U) -> Self {
        let mut map = Self::new();
        map.extend(entries);
        map
    }
}

impl<N: Numbering<Id: fmt::Debug>, T: fmt::Debug> fmt::Debug for IdMap<N, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl<N: Numbering> IdSet<N> {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of members.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no members.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether `id` is a member.
    #[inline]
    pub fn contains(&self, id: N::Id) -> bool {
        self.0.contains_key(id)
    }

    /// Adds `id`, and tells whether it is new.
    #[inline]
    pub fn insert(&mut self, id: N::Id) -> bool {
        self.0.insert(id, ()).is_none()
    }

    /// Removes `id`, and tells whether it was a member.
    pub fn remove(&mut self, id: N::Id) -> bool {
        self.0.remove(id).is_some()
    }

    /// Removes every member, in time linear in their number, and keeps the memory.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The members.
    pub fn as_slice(&self) -> &[N::Id] {
        self.0.keys()
    }

    /// The members, one by one.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = N::Id> + ExactSizeIterator + Clone {
        self.as_slice().iter().copied()
    }
}

impl<N: Numbering> Extend<N::Id> for IdSet<N> {
    fn extend<U: IntoIterator<Item = N::Id>>(&mut self, ids: U) {
        self.0.extend(ids.into_iter().map(|id| (id, ())));
    }
}

impl<N: Numbering> FromIterator<N::Id> for IdSet<N> {
    fn from_iter<U: IntoIterator<Item = N::Id>>(ids: U) -> Self {
        Self(ids.into_iter().map(|id| (id, ())).collect())
    }
}

impl<N: Numbering<Id: fmt::Debug>> fmt::Debug for IdSet<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
