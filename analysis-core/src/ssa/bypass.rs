//! Lets the builder's search pass over the branches and loops that do not write its variable.
//!
//! A sealed block's *bypass* leads to a block that dominates it, and tells which variables are
//! written on the way from the end of that block to its own top. For any other variable, the two
//! points hold the same, so the block may be searched as if it had that one predecessor.
//!
//! ```text
//! a --> b: x = 1 --> d        The bypass of `d` leads to `a`, and `x` is written on the way.
//! '-------> c -------^        A read of `y` in `d` goes straight to `a`.
//! ```
//!
//! The bypasses form a forest, and a new one leads to the nearest common ancestor of the block's
//! predecessors. The blocks on the way have reported their edges, so their writes are final. Where
//! the climb meets a block without a bypass, or takes too long, the new block gets none.

use core::slice;

use super::search::WayIn;
use super::web::Variable;
use crate::index::{Block, Table};

/// How far the climb may go for each predecessor, which keeps it linear.
const MOST_STEPS: usize = 16;

/// A set of variables, in which every 64th shares a bit. So it may seem to hold more than it does.
type Written = u64;

#[inline]
fn bit(variable: Variable) -> Written {
    1 << (variable.0 % Written::BITS)
}

#[derive(Clone, Copy)]
struct Bypass {
    way: WayIn,
    on_the_way: Written,
    in_block: Written,
}

#[derive(Clone)]
pub(super) struct Bypasses(Table<Block, Bypass>);

impl Bypasses {
    pub(super) fn new(room: usize) -> Self {
        Self(Table::with_capacity(room))
    }

    /// Adds the next block, with no bypass yet.
    #[inline]
    pub(super) fn add_block(&mut self) {
        self.0.push(Bypass { way: WayIn::Start, on_the_way: Written::MAX, in_block: 0 });
    }

    #[inline]
    pub(super) fn add_write(&mut self, block: Block, variable: Variable) {
        self.0[block].in_block |= bit(variable);
    }

    /// The one way into `block` that a search for `variable` need take, if there is such a way.
    #[inline]
    pub(super) fn way_into(&self, block: Block, variable: Variable) -> Option<&[WayIn]> {
        let bypass = &self.0[block];
        (bypass.on_the_way & bit(variable) == 0).then(|| slice::from_ref(&bypass.way))
    }

    /// Gives `block` a bypass if it can, now that `ways` are all the ways into it.
    #[inline]
    pub(super) fn seal(&mut self, block: Block, ways: &[WayIn]) {
        if let Some((top, on_the_way)) = self.climb(block, ways) {
            self.0[block] = Bypass { way: WayIn::From(top), on_the_way, ..self.0[block] };
        }
    }

    #[inline]
    fn climb(&self, block: Block, ways: &[WayIn]) -> Option<(Block, Written)> {
        let (first, others) = ways.split_first()?;
        let (mut top, mut written) = (first.source()?, 0);
        for way in others {
            let (mut other, mut steps) = (way.source()?, 0..MOST_STEPS);
            while top != other {
                steps.next()?;
                // A front end nearly always mentions a block after those that dominate it.
                let (upper, lower) = (top.min(other), top.max(other));
                let Bypass { way, on_the_way, in_block } = self.0[lower];
                top = upper;
                if lower == block {
                    // This way comes round a loop, and so leads nowhere new.
                    (other, written) = (top, written | in_block);
                } else {
                    (other, written) = (way.source()?, written | in_block | on_the_way);
                }
            }
        }
        Some((top, written))
    }
}
