//! Immutable sets of numbers that share their common parts.
//!
//! Each set is a Patricia trie over 64-bit words, and equal subtries are stored once. So comparing
//! two sets is comparing their roots, and a set that differs from a known one in `k` members takes
//! O(k log n) space, and about as long to make. Recursion is bounded by the 26 bits of a word's
//! key.
//!
//! A root is held by value, not stored. Most functions need only one word, and so store nothing.
//!
//! A *Patricia trie* branches on the bits of its keys, highest first, and skips the bits on which
//! they all agree. So a set has only one shape. Here a leaf is a word of 64 members, and its key is
//! the word's index. These two sets differ in one leaf, and share the rest:
//!
//! ```text
//! {1, 70, 200}      {1, 70, 201}
//!    /     \          /     \
//!   A     {200}      A     {201}         A branches to {1} and {70}
//! ```
//!
//! The tries are those of Okasaki and Gill ("Fast Mergeable Integer Maps", 1998), as described for
//! OCaml's `ptset`. We add the words at the leaves, the storing of equal subtries once
//! (hash-consing), and a cache of recent unions and differences.

use alloc::vec::Vec;
use core::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::index::{Table, clear_for, index_type, refill_with};

/// A set in some [`SharedSets`]: its members in the `1 << level` words from word `key`. Equal values
/// mean equal sets, and the reverse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Set {
    key: u32,
    level: u32,
    /// At level 0 a word of members. Above it both halves, neither of them empty.
    payload: u64,
}

index_type! {
    /// A set that is stored, because it is part of another.
    Stored
}

impl Stored {
    const EMPTY: Self = Self(0);
}

impl Set {
    pub(crate) const EMPTY: Self = Self { key: 0, level: 0, payload: 0 };

    /// Adds a number below 64 to a set that has no others.
    #[inline]
    pub(crate) fn add_to_first_word(&mut self, member: u32) {
        self.payload |= 1 << member;
    }

    #[inline]
    fn word(key: u32, payload: u64) -> Self {
        Self { key: if payload == 0 { 0 } else { key }, level: 0, payload }
    }

    fn halves(self) -> [Stored; 2] {
        [Stored(self.payload as u32), Stored((self.payload >> 32) as u32)]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Operation {
    Union,
    Difference,
}

impl Operation {
    #[inline]
    fn on_words(self, a: Set, b: Set) -> Set {
        let payload = match self {
            Self::Union => a.payload | b.payload,
            Self::Difference => a.payload & !b.payload,
        };
        Set::word(a.key, payload)
    }

    /// The result, if the sets are equal or one is empty.
    #[inline]
    fn shortcut<T: Copy + Eq>(self, a: T, b: T, empty: T) -> Option<T> {
        if b == empty {
            return Some(a);
        }
        (a == b || a == empty).then_some(if self == Self::Union { b } else { empty })
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SharedSets {
    stored: Table<Stored, Set>,
    unique: HashTable<Stored>,
    /// Recent results. They make it cheap to combine two large sets again after a small change.
    recent: Vec<((Operation, Stored, Stored), Stored)>,
}

impl SharedSets {
    /// Forgets every set, and makes room for sets of numbers below `bound`. Call this first.
    pub(crate) fn reset(&mut self, bound: usize) {
        if bound <= 64 {
            return;
        }
        clear_for(&mut self.stored.items, 4 * bound);
        self.stored.push(Set::EMPTY);
        self.unique.clear();
        self.unique.reserve(4 * bound.min(1 << 16), |_| unreachable!("nothing is there to rehash"));
        let nothing = ((Operation::Union, Stored::EMPTY, Stored::EMPTY), Stored::EMPTY);
        refill_with(&mut self.recent, (bound / 4).next_power_of_two(), nothing);
    }

    #[inline]
    pub(crate) fn contains(&self, mut set: Set, member: u32) -> bool {
        let key = member / 64;
        while set.level > 0 {
            set = self.stored[set.halves()[(key >> (set.level - 1)) as usize & 1]];
        }
        set.key == key && set.payload >> (member % 64) & 1 == 1
    }

    /// The members of `set`, ascending.
    pub(crate) fn iter(&self, mut set: Set) -> impl Iterator<Item = u32> {
        let mut pending = Vec::new();
        core::iter::from_fn(move || {
            if set.payload == 0 {
                set = self.stored[pending.pop()?];
            }
            while set.level > 0 {
                let [low, high] = set.halves();
                pending.push(high);
                set = self.stored[low];
            }
            let bit = set.payload.trailing_zeros();
            set.payload &= set.payload - 1;
            Some(set.key * 64 + bit)
        })
    }

    /// The set of `members`, which must be ascending.
    pub(crate) fn collect(&mut self, members: &[u32]) -> Set {
        let (Some(first), Some(last)) = (members.first(), members.last()) else {
            return Set::EMPTY;
        };
        let (key, level) = (first / 64, bit_length((first ^ last) / 64));
        if level == 0 {
            return Set::word(key, members.iter().fold(0, |word, m| word | 1 << (m % 64)));
        }
        let middle = members.partition_point(|member| (member / 64) >> (level - 1) & 1 == 0);
        let halves = [&members[..middle], &members[middle..]].map(|half| self.collect(half));
        let halves = halves.map(|half| self.store(half));
        self.branch(key, level, halves)
    }

    #[inline]
    pub(crate) fn union(&mut self, a: Set, b: Set) -> Set {
        self.combine(Operation::Union, a, b)
    }

    #[inline]
    pub(crate) fn difference(&mut self, a: Set, b: Set) -> Set {
        self.combine(Operation::Difference, a, b)
    }

    #[inline]
    pub(crate) fn intersection(&mut self, a: Set, b: Set) -> Set {
        let outside = self.difference(a, b);
        self.difference(a, outside)
    }

    #[inline]
    fn combine(&mut self, operation: Operation, a: Set, b: Set) -> Set {
        if a.level | b.level | (a.key ^ b.key) == 0 {
            return operation.on_words(a, b);
        }
        operation.shortcut(a, b, Set::EMPTY).unwrap_or_else(|| self.combine_halves(operation, a, b))
    }

    fn combine_halves(&mut self, operation: Operation, a: Set, b: Set) -> Set {
        let level = a.level.max(b.level).max(bit_length(a.key ^ b.key));
        let side = |set: Set| (set.key >> (level - 1)) as usize & 1;
        // A set that lies within one half is combined as it is, to save storing it for nothing.
        let halves = match (a.level == level, b.level == level) {
            (true, true) => {
                [0, 1].map(|at| self.combine_stored(operation, a.halves()[at], b.halves()[at]))
            }
            (true, false) => self.change_half(operation, a, side(b), b),
            (false, true) if operation == Operation::Union => {
                self.change_half(operation, b, side(a), a)
            }
            (false, true) => return self.difference(a, self.stored[b.halves()[side(a)]]),
            (false, false) if operation == Operation::Difference => return a,
            (false, false) => {
                if side(a) == 0 { [a, b] } else { [b, a] }.map(|half| self.store(half))
            }
        };
        self.branch(a.key, level, halves)
    }

    /// The halves of `whole`, with the one on `side` combined with `part`.
    #[inline]
    fn change_half(
        &mut self,
        operation: Operation,
        whole: Set,
        side: usize,
        part: Set,
    ) -> [Stored; 2] {
        let mut halves = whole.halves();
        let old = self.stored[halves[side]];
        let new = self.combine(operation, old, part);
        if new != old {
            halves[side] = self.store(new);
        }
        halves
    }

    #[inline]
    fn combine_stored(&mut self, operation: Operation, a: Stored, b: Stored) -> Stored {
        if let Some(result) = operation.shortcut(a, b, Stored::EMPTY) {
            return result;
        }
        let (x, y, question) = (self.stored[a], self.stored[b], (operation, a, b));
        let is_large = x.level | y.level > 0;
        let slot = FxBuildHasher.hash_one(question) as usize & (self.recent.len() - 1);
        if is_large && self.recent[slot].0 == question {
            return self.recent[slot].1;
        }
        let result = match self.combine(operation, x, y) {
            set if set == x => a,
            set if set == y => b,
            set => self.store(set),
        };
        if is_large {
            self.recent[slot] = (question, result);
        }
        result
    }

    #[inline]
    fn branch(&self, key: u32, level: u32, halves: [Stored; 2]) -> Set {
        match halves {
            [Stored::EMPTY, only] | [only, Stored::EMPTY] => self.stored[only],
            [low, high] => {
                let payload = u64::from(high.0) << 32 | u64::from(low.0);
                Set { key: key >> level << level, level, payload }
            }
        }
    }

    fn store(&mut self, set: Set) -> Stored {
        if set == Set::EMPTY {
            return Stored::EMPTY;
        }
        let (stored, hash) = (&mut self.stored, |set: Set| FxBuildHasher.hash_one(set));
        let entry = self.unique.entry(hash(set), |&it| stored[it] == set, |&it| hash(stored[it]));
        *entry.or_insert_with(|| stored.push(set)).get()
    }
}

fn bit_length(number: u32) -> u32 {
    u32::BITS - number.leading_zeros()
}
