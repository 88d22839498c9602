//! Making things by a series of choices: every such thing, or a seeded sample.

use std::iter;

/// The choices by which one thing is made.
#[derive(Default)]
pub(super) struct Choices {
    /// What was picked at each step, and among how many.
    path: Vec<(usize, usize)>,
    depth: usize,
    dice: Option<u64>,
}

impl Choices {
    /// All that `make` makes. It gives `None` where its choices do not go together.
    pub(super) fn all<T>(mut make: impl FnMut(&mut Self) -> Option<T>) -> impl Iterator<Item = T> {
        let (mut this, mut is_done) = (Self::default(), false);
        let attempts = iter::from_fn(move || {
            let made = (!is_done).then(|| make(&mut this));
            is_done = !this.advance();
            made
        });
        attempts.flatten()
    }

    /// What `make` makes in so many random `attempts`, which are the same each time.
    pub(super) fn sample<T>(
        attempts: usize,
        mut make: impl FnMut(&mut Self) -> Option<T>,
    ) -> impl Iterator<Item = T> {
        let mut this = Self::seeded();
        (0..attempts).filter_map(move |_| make(&mut this))
    }

    pub(super) fn seeded() -> Self {
        Self { dice: Some(1), ..Self::default() }
    }

    pub(super) fn below(&mut self, count: usize) -> usize {
        if let Some(dice) = &mut self.dice {
            *dice = dice.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            return (((*dice >> 32) * count as u64) >> 32) as usize;
        }
        if self.depth == self.path.len() {
            self.path.push((0, count));
        }
        self.depth += 1;
        self.path[self.depth - 1].0
    }

    pub(super) fn flip(&mut self) -> bool {
        self.below(2) == 1
    }

    pub(super) fn pick<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.below(items.len().max(1))).copied()
    }

    /// Goes on to the next path, if there is one.
    fn advance(&mut self) -> bool {
        self.depth = 0;
        while let Some((picked, count)) = self.path.pop() {
            if picked + 1 < count {
                self.path.push((picked + 1, count));
                return true;
            }
        }
        false
    }
}
