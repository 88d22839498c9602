//! How an IR's own ids become table indices.
//!
//! An adapter names one of two strategies for each kind of id. Results are generic over the
//! strategy and never over the IR, so they borrow nothing from it.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;
use core::hash::Hash;
use core::marker::PhantomData;

use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use crate::index::{clear_for, refill_with};

/// The number of an id that has none.
pub(crate) const ABSENT: u32 = u32::MAX;

/// A strategy for looking ids up: [`Dense`] or [`Hashed`].
pub trait Numbering: sealed::Lookup<Self::Id> + Clone + Default + fmt::Debug {
    /// The IR's own id.
    type Id: Copy + Eq;
}

pub(crate) mod sealed {
    /// A map from ids to numbers in which every id starts out as `ABSENT`.
    #[expect(unnameable_types, reason = "that is what seals `Numbering`")]
    pub trait Lookup<Id> {
        /// Whether two different ids can share an entry.
        const ALIASES: bool;
        /// The id's own small index, if ids have one.
        fn own_index(id: Id) -> Option<usize>;
        fn get(&self, id: Id) -> u32;
        fn entry(&mut self, id: Id) -> &mut u32;
        /// Forgets every id, and makes room for `capacity` of them.
        fn reset(&mut self, capacity: usize);
    }
}

/// Gives each id a small index, for [`Dense`].
///
/// Implement it on your id type. For an id from another crate, implement `DenseIndex<TheirId>` on
/// any type of yours, and name `Dense<TheirId, YourType>`.
pub trait DenseIndex<Id = Self> {
    /// Set this for slot-map keys, where a new id can take over the index of a removed one. Queries
    /// then compare whole ids, so that the new block is not taken for the old.
    const REUSES_INDICES: bool = false;

    /// The id's index. Ids that exist together must have different indices. Holes are fine, but
    /// tables are as long as the largest index, apart from outliers such as `u32::MAX`.
    fn index(id: Id) -> usize;
}

macro_rules! integers_index_themselves {
    ($($integer:ty),*) => {$(
        impl DenseIndex for $integer {
            #[inline]
            fn index(id: Self) -> usize {
                id as usize
            }
        }
    )*};
}
integers_index_themselves!(u8, u16, u32, usize);

/// Looks ids up in an array, by the index that `K` gives them.
pub struct Dense<Id, K = Id> {
    numbers: Vec<u32>,
    /// By index, those that lie far past the end of `numbers`.
    outliers: Option<Box<Outliers>>,
    strategy: PhantomData<fn() -> (Id, K)>,
}

impl<Id: Copy + Eq, K: DenseIndex<Id>> Numbering for Dense<Id, K> {
    type Id = Id;
}

impl<Id, K: DenseIndex<Id>> sealed::Lookup<Id> for Dense<Id, K> {
    const ALIASES: bool = K::REUSES_INDICES;

    #[inline]
    fn own_index(id: Id) -> Option<usize> {
        Some(K::index(id))
    }

    #[inline]
    fn get(&self, id: Id) -> u32 {
        let index = K::index(id);
        self.numbers.get(index).copied().unwrap_or_else(|| outlier(self.outliers.as_deref(), index))
    }

    #[inline]
    fn entry(&mut self, id: Id) -> &mut u32 {
        let index = K::index(id);
        if index >= self.numbers.len() {
            return make_entry(&mut self.numbers, &mut self.outliers, index);
        }
        &mut self.numbers[index]
    }

    #[inline]
    fn reset(&mut self, capacity: usize) {
        refill_with(&mut self.numbers, capacity, ABSENT);
        self.outliers.iter_mut().for_each(|outliers| outliers.clear());
    }
}

type Outliers = HashMap<usize, u32, FxBuildHasher>;

/// The array grows to any index below this.
const ALWAYS_DENSE: usize = 1 << 20;

/// It grows further only by this much for each id that has been found out there, so a few huge
/// indices cost no memory, and a huge function is hashed only in small part.
const ROOM_PER_OUTLIER: usize = 64;

#[cold]
fn outlier(outliers: Option<&Outliers>, index: usize) -> u32 {
    outliers.and_then(|outliers| outliers.get(&index)).copied().unwrap_or(ABSENT)
}

#[cold]
fn make_entry<'a>(
    numbers: &'a mut Vec<u32>,
    outliers: &'a mut Option<Box<Outliers>>,
    index: usize,
) -> &'a mut u32 {
    let count = outliers.as_ref().map_or(0, |outliers| outliers.len());
    if index >= ALWAYS_DENSE && index / ROOM_PER_OUTLIER > count {
        return outliers.get_or_insert_default().entry(index).or_insert(ABSENT);
    }
    // Overshooting keeps an adapter without a size hint from coming here for every block.
    numbers.resize(index + index / 2 + 16, ABSENT);
    if let Some(outliers) = outliers {
        outliers.retain(|&index, &mut number| {
            let Some(entry) = numbers.get_mut(index) else { return true };
            *entry = number;
            false
        });
    }
    &mut numbers[index]
}

impl<Id, K> Default for Dense<Id, K> {
    fn default() -> Self {
        Self { numbers: Vec::new(), outliers: None, strategy: PhantomData }
    }
}

impl<Id, K> Clone for Dense<Id, K> {
    fn clone(&self) -> Self {
        Self {
            numbers: self.numbers.clone(),
            outliers: self.outliers.clone(),
            strategy: PhantomData,
        }
    }

    fn clone_from(&mut self, source: &Self) {
        clear_for(&mut self.numbers, source.numbers.len());
        self.numbers.extend_from_slice(&source.numbers);
        self.outliers.clone_from(&source.outliers);
    }
}

impl<Id, K> fmt::Debug for Dense<Id, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Dense")
    }
}

/// Looks ids up in a hash table: for pointers, addresses and names.
///
/// No result's order depends on the hashes.
pub struct Hashed<Id> {
    numbers: HashMap<Id, u32, FxBuildHasher>,
}

impl<Id: Copy + Eq + Hash> Numbering for Hashed<Id> {
    type Id = Id;
}

impl<Id: Eq + Hash> sealed::Lookup<Id> for Hashed<Id> {
    const ALIASES: bool = false;

    #[inline]
    fn own_index(_: Id) -> Option<usize> {
        None
    }

    #[inline]
    fn get(&self, id: Id) -> u32 {
        self.numbers.get(&id).copied().unwrap_or(ABSENT)
    }

    #[inline]
    fn entry(&mut self, id: Id) -> &mut u32 {
        self.numbers.entry(id).or_insert(ABSENT)
    }

    fn reset(&mut self, capacity: usize) {
        self.numbers.clear();
        self.numbers.reserve(capacity);
    }
}

impl<Id> Default for Hashed<Id> {
    fn default() -> Self {
        Self { numbers: HashMap::default() }
    }
}

impl<Id: Clone> Clone for Hashed<Id> {
    fn clone(&self) -> Self {
        Self { numbers: self.numbers.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.numbers.clone_from(&source.numbers);
    }
}

impl<Id> fmt::Debug for Hashed<Id> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Hashed")
    }
}
