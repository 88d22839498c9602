//! Sets of blocks.

use std::fmt;

/// A set of a [`Graph`](crate::Graph)'s blocks, listed in increasing order.
///
/// Blocks below 64 take no allocation, which is what makes it affordable to try every small graph.
#[derive(Clone, Default)]
pub struct BlockSet {
    first: u64,
    rest: Vec<u64>,
}

impl BlockSet {
    /// The empty set.
    pub const fn new() -> Self {
        Self { first: 0, rest: Vec::new() }
    }

    /// Whether `block` is in the set.
    #[inline]
    pub fn contains(&self, block: usize) -> bool {
        self.word(block / 64) >> (block % 64) & 1 == 1
    }

    /// Adds `block`, and tells whether it was new.
    #[inline]
    pub fn insert(&mut self, block: usize) -> bool {
        let (word, bit) = (self.word_mut(block / 64), 1 << (block % 64));
        let is_new = *word & bit == 0;
        *word |= bit;
        is_new
    }

    /// Takes `block` out, if it is in the set.
    #[inline]
    pub fn remove(&mut self, block: usize) {
        if self.contains(block) {
            *self.word_mut(block / 64) &= !(1 << (block % 64));
        }
    }

    /// How many blocks there are.
    #[inline]
    pub fn len(&self) -> usize {
        (0..=self.rest.len()).map(|index| self.word(index).count_ones() as usize).sum()
    }

    /// Whether there is no block.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.first().is_none()
    }

    /// The smallest block.
    #[inline]
    pub fn first(&self) -> Option<usize> {
        self.iter().next()
    }

    /// Whether every block of this set is in `other`.
    #[inline]
    pub fn is_subset(&self, other: &Self) -> bool {
        (0..=self.rest.len()).all(|index| self.word(index) & !other.word(index) == 0)
    }

    /// The blocks, in increasing order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        let (mut index, mut word) = (0, self.first);
        std::iter::from_fn(move || {
            while word == 0 {
                word = *self.rest.get(index)?;
                index += 1;
            }
            let bit = word.trailing_zeros() as usize;
            word &= word - 1;
            Some(index * 64 + bit)
        })
    }

    /// The blocks of this set that pass the test.
    #[inline]
    pub fn filter(&self, mut test: impl FnMut(usize) -> bool) -> Self {
        self.iter().filter(|&block| test(block)).collect()
    }

    #[inline]
    fn word(&self, index: usize) -> u64 {
        if index == 0 { self.first } else { self.rest.get(index - 1).copied().unwrap_or(0) }
    }

    #[inline]
    fn word_mut(&mut self, index: usize) -> &mut u64 {
        if index == 0 { &mut self.first } else { self.later_word_mut(index) }
    }

    #[cold]
    fn later_word_mut(&mut self, index: usize) -> &mut u64 {
        if self.rest.len() < index {
            self.rest.resize(index, 0);
        }
        &mut self.rest[index - 1]
    }
}

impl PartialEq for BlockSet {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.is_subset(other) && other.is_subset(self)
    }
}

impl Eq for BlockSet {}

impl Extend<usize> for BlockSet {
    #[inline]
    fn extend<I: IntoIterator<Item = usize>>(&mut self, blocks: I) {
        blocks.into_iter().for_each(|block| _ = self.insert(block));
    }
}

impl FromIterator<usize> for BlockSet {
    #[inline]
    fn from_iter<I: IntoIterator<Item = usize>>(blocks: I) -> Self {
        let mut set = Self::new();
        set.extend(blocks);
        set
    }
}

impl<const N: usize> From<[usize; N]> for BlockSet {
    #[inline]
    fn from(blocks: [usize; N]) -> Self {
        blocks.into_iter().collect()
    }
}

impl fmt::Debug for BlockSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
