//! The buffer into which adapters write their answers.

use alloc::vec::Vec;
use core::fmt;

/// Where an adapter puts the blocks, instructions or operands that it is asked for.
///
/// An adapter only appends, with [`push`](Self::push) or [`Extend`]: the sink may hold other items
/// already, because during a search it is the search's own stack. Pushing suits successors that
/// come as slices, from callbacks or from behind a guard, and keeps the traits usable as `dyn`.
///
/// To call an adapter yourself, use [`Sink::collect`].
#[derive(Clone)]
pub struct Sink<T> {
    pub(crate) items: Vec<(T, u32)>,
    /// Stored beside each new item. A search sets it to the block whose successors these are.
    pub(crate) tag: u32,
}

impl<T> Sink<T> {
    /// An empty sink.
    pub const fn new() -> Self {
        Self { items: Vec::new(), tag: 0 }
    }

    /// Appends `item`.
    #[inline]
    pub fn push(&mut self, item: T) {
        self.items.push((item, self.tag));
    }
}

impl<T: Copy> Sink<T> {
    /// Empties the sink, lets `fill` write to it, and returns what it wrote. Using one sink for many
    /// calls saves allocating.
    ///
    /// ```
    /// use meetpoint::{Cfg, Sink};
    ///
    /// let cfg = meetpoint::from_fn([0], |block, out| out.extend(block + 1..3));
    /// let mut sink = Sink::new();
    /// assert!(sink.collect(|out| cfg.successors(0, out)).eq([1, 2]));
    /// ```
    #[inline]
    pub fn collect<'a, F: FnOnce(&mut Self)>(
        &'a mut self,
        fill: F,
    ) -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator + Clone + use<'a, T, F> {
        self.items.clear();
        fill(self);
        self.items.iter().map(|&(item, _)| item)
    }
}

impl<T> Extend<T> for Sink<T> {
    #[inline]
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        // Most blocks have one or two successors, where a plain loop beats a vectorised copy.
        for item in items {
            self.push(item);
        }
    }
}

impl<'a, T: Copy> Extend<&'a T> for Sink<T> {
    #[inline]
    fn extend<I: IntoIterator<Item = &'a T>>(&mut self, items: I) {
        self.extend(items.into_iter().copied());
    }
}

impl<T> Default for Sink<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> fmt::Debug for Sink<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sink").finish_non_exhaustive()
    }
}
