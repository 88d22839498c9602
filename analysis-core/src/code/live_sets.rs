//! The backward data-flow problem of liveness, for values and for variables alike.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::mem;

use super::edges::Edges;
use super::lists::Lists;
use super::shared_sets::{Set, SharedSets};
use crate::numbering::NONE;
use crate::support::{clear_for, refill_with};
use crate::{Dense, DepthFirstOrder};

/// What each block reads and writes. Record one block's `read`s and `write`s together, in order.
#[derive(Clone, Default)]
pub(crate) struct Effects {
    last_writers: Vec<u32>,
    /// Pairs of a block and a value, as are the next two.
    exposed: Vec<(u32, u32)>,
    written: Vec<(u32, u32)>,
    read_at_end: Vec<(u32, u32)>,
}

impl Effects {
    pub(crate) fn new(value_count: usize) -> Self {
        let mut effects = Self::default();
        effects.reset(value_count);
        effects
    }

    /// Forgets all that was recorded, keeping the allocations.
    pub(super) fn reset(&mut self, value_count: usize) {
        refill_with(&mut self.last_writers, value_count, NONE);
        self.exposed.clear();
        self.written.clear();
        self.read_at_end.clear();
    }

    #[inline]
    pub(crate) fn read(&mut self, block: u32, value: u32) {
        if self.last_writers[value as usize] != block {
            self.exposed.push((block, value));
        }
    }

    #[inline]
    pub(crate) fn write(&mut self, block: u32, value: u32) {
        if mem::replace(&mut self.last_writers[value as usize], block) != block {
            self.written.push((block, value));
        }
    }

    /// Makes `value` live out of `block`.
    #[inline]
    pub(crate) fn read_at_end(&mut self, block: u32, value: u32) {
        self.read_at_end.push((block, value));
    }

    /// By value, the blocks that write it.
    pub(crate) fn writers(&self) -> Lists<u32> {
        Lists::group(self.last_writers.len(), self.written.iter().map(|&(block, v)| (v, block)))
    }

    /// The values that can be live at the edge of a block, with repeats. Most cannot.
    pub(crate) fn crossing(&self) -> impl Iterator<Item = u32> {
        self.exposed.iter().chain(&self.read_at_end).map(|&(_, value)| value)
    }

    pub(crate) fn solve(self, edges: &Edges) -> LiveSets {
        let mut live = LiveSets::default();
        Solver::new().run(&self, edges, &mut live);
        live
    }
}

/// The solver's scratch space.
#[derive(Clone)]
pub(super) struct Solver {
    /// By block, as are the next two.
    members: Lists<u32>,
    written: Vec<Set>,
    /// Whether more has become live out of it since it was last passed through.
    is_stale: Vec<bool>,
    order: DepthFirstOrder<Dense<u32>>,
    /// Blocks, each after its place in reverse postorder.
    queue: BinaryHeap<(u32, u32)>,
}

impl Solver {
    pub(super) fn new() -> Self {
        let (members, written, is_stale, queue) = Default::default();
        Self { members, written, is_stale, order: DepthFirstOrder::empty(), queue }
    }

    pub(super) fn run(&mut self, effects: &Effects, edges: &Edges, live: &mut LiveSets) {
        live.reset(effects);
        for (pairs, by_block) in [
            (&effects.exposed, &mut live.ins),
            (&effects.written, &mut self.written),
            (&effects.read_at_end, &mut live.outs),
        ] {
            let pairs = pairs.iter().map(|&(block, value)| (block, live.members[value as usize]));
            self.members.refill(edges.block_count(), pairs.filter(|&(_, member)| member != NONE));
            clear_for(by_block, edges.block_count());
            by_block.extend(edges.blocks().map(|block| {
                self.members[block].sort_unstable();
                live.sets.collect(&self.members[block])
            }));
        }
        if !live.values.is_empty() {
            self.propagate(edges, live);
        }
    }

    /// One sweep in postorder settles all but the back edges. These are then followed from the
    /// outermost cycle inwards, so that one wave carries all that an inner cycle has yet to learn.
    /// Repeating whole sweeps would take one for each level of nesting.
    fn propagate(&mut self, edges: &Edges, live: &mut LiveSets) {
        let Self { written, is_stale, order, queue, .. } = self;
        edges.order_all(order);
        refill_with(is_stale, edges.block_count(), false);
        for block in order.postorder() {
            is_stale[block as usize] = false;
            live.pass_through(block, written);
            live.tell_predecessors(edges, block, |from| is_stale[from as usize] = true);
        }
        if !is_stale.contains(&true) {
            return;
        }
        let ranked = |block| (order.reverse_postorder_index(block).unwrap_or(0) as u32, block);
        for (header, rank) in order.reverse_postorder().zip(0..) {
            let stale = edges.predecessors(header).filter(|&from| is_stale[from as usize]);
            queue.extend(stale.map(ranked).filter(|latch| latch.0 >= rank));
            while let Some((_, block)) = queue.pop() {
                if mem::take(&mut is_stale[block as usize]) && live.pass_through(block, written) {
                    live.tell_predecessors(edges, block, |from| {
                        is_stale[from as usize] = true;
                        queue.push(ranked(from));
                    });
                }
            }
        }
    }
}

/// The values live into and out of each block.
#[derive(Clone, Debug, Default)]
pub(crate) struct LiveSets {
    pub(crate) ins: Vec<Set>,
    pub(crate) outs: Vec<Set>,
    pub(crate) sets: SharedSets,
    /// The value that each member of a set stands for, ascending.
    values: Vec<u32>,
    /// The reverse, by value.
    members: Vec<u32>,
}

impl LiveSets {
    #[inline]
    pub(crate) fn is_live_in(&self, value: u32, block: u32) -> bool {
        self.contains(self.ins[block as usize], value)
    }

    #[inline]
    pub(crate) fn is_live_out(&self, value: u32, block: u32) -> bool {
        self.contains(self.outs[block as usize], value)
    }

    #[inline]
    fn contains(&self, set: Set, value: u32) -> bool {
        let member = self.members[value as usize];
        member != NONE && self.sets.contains(set, member)
    }

    /// The values in `set`, ascending.
    pub(crate) fn values(&self, set: Set) -> impl Iterator<Item = u32> {
        self.sets.iter(set).map(|member| self.values[member as usize])
    }

    /// The set of just `value`, or none if it is live at no edge of a block.
    #[cfg(feature = "std")]
    pub(crate) fn set_of(&mut self, value: u32) -> Set {
        match self.members[value as usize] {
            NONE => Set::EMPTY,
            member => self.sets.collect(&[member]),
        }
    }

    /// Makes a member for each value that can cross an edge, and forgets every set.
    fn reset(&mut self, effects: &Effects) {
        refill_with(&mut self.members, effects.last_writers.len(), NONE);
        effects.crossing().for_each(|value| self.members[value as usize] = 0);
        self.values.clear();
        for (member, value) in self.members.iter_mut().zip(0..).filter(|pair| *pair.0 != NONE) {
            *member = self.values.len() as u32;
            self.values.push(value);
        }
        self.sets.reset(self.values.len());
    }

    /// Carries what is live out of `block` to its top, and tells whether that was news.
    #[inline]
    fn pass_through(&mut self, block: u32, written: &[Set]) -> bool {
        let block = block as usize;
        let through = self.sets.difference(self.outs[block], written[block]);
        let live = self.sets.union(through, self.ins[block]);
        mem::replace(&mut self.ins[block], live) != live
    }

    #[inline]
    fn tell_predecessors(&mut self, edges: &Edges, block: u32, mut grew: impl FnMut(u32)) {
        for from in edges.predecessors(block) {
            let live = self.sets.union(self.outs[from as usize], self.ins[block as usize]);
            if mem::replace(&mut self.outs[from as usize], live) != live {
                grew(from);
            }
        }
    }
}
