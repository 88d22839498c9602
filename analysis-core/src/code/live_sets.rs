//! The backward data-flow problem of liveness, for values and for variables alike.

use alloc::collections::BinaryHeap;
use alloc::vec;
use alloc::vec::Vec;

use fixedbitset::FixedBitSet;

use super::edges::Edges;
use super::lists::Lists;
use super::shared_sets::{Set, SharedSets};
use crate::numbering::NONE;

/// What each block reads and writes. Record one block's `read`s and `write`s together, in order.
pub(crate) struct Effects {
    last_writers: Vec<u32>,
    /// Pairs of a block and a value, as are the next two.
    exposed: Vec<(u32, u32)>,
    written: Vec<(u32, u32)>,
    read_at_end: Vec<(u32, u32)>,
}

impl Effects {
    pub(crate) fn new(value_count: usize) -> Self {
        let last_writers = vec![NONE; value_count];
        Self { last_writers, exposed: Vec::new(), written: Vec::new(), read_at_end: Vec::new() }
    }

    #[inline]
    pub(crate) fn read(&mut self, block: u32, value: u32) {
        if self.last_writers[value as usize] != block {
            self.exposed.push((block, value));
        }
    }

    #[inline]
    pub(crate) fn write(&mut self, block: u32, value: u32) {
        if core::mem::replace(&mut self.last_writers[value as usize], block) != block {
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

    /// The values that can be live at the edge of a block. Most are not.
    pub(crate) fn crossing(&self) -> FixedBitSet {
        let mut crossing = FixedBitSet::with_capacity(self.last_writers.len());
        for &(_, value) in self.exposed.iter().chain(&self.read_at_end) {
            crossing.insert(value as usize);
        }
        crossing
    }

    pub(crate) fn solve(self, edges: &Edges) -> LiveSets {
        let values: Vec<u32> = self.crossing().ones().map(|value| value as u32).collect();
        let mut members = vec![NONE; self.last_writers.len()];
        for (member, &value) in values.iter().enumerate() {
            members[value as usize] = member as u32;
        }
        let mut sets = SharedSets::new(values.len());
        let mut by_block = |pairs: &[(u32, u32)]| {
            let pairs = pairs.iter().map(|&(block, value)| (block, members[value as usize]));
            sets_by_block(&mut sets, edges, pairs.filter(|&(_, member)| member != NONE))
        };
        let (exposed, written) = (by_block(&self.exposed), by_block(&self.written));
        let outs = by_block(&self.read_at_end);
        let mut live = LiveSets { ins: exposed, outs, sets, values, members };
        if !live.values.is_empty() {
            live.propagate(edges, &written);
        }
        live
    }
}

fn sets_by_block(
    sets: &mut SharedSets,
    edges: &Edges,
    pairs: impl DoubleEndedIterator<Item = (u32, u32)> + Clone,
) -> Vec<Set> {
    let mut lists = Lists::group(edges.block_count(), pairs);
    let set_of = |block| {
        lists[block].sort_unstable();
        sets.collect(&lists[block])
    };
    edges.blocks().map(set_of).collect()
}

/// The values live into and out of each block.
#[derive(Clone, Debug)]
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

    /// One sweep in postorder settles all but the back edges. These are then followed from the
    /// outermost cycle inwards, so that one wave carries all that an inner cycle has yet to learn.
    /// Repeating whole sweeps would take one for each level of nesting.
    fn propagate(&mut self, edges: &Edges, written: &[Set]) {
        let order = edges.reverse_postorder_of_all();
        let mut ranks = vec![0; order.len()];
        for (rank, &block) in order.iter().enumerate() {
            ranks[block as usize] = rank as u32;
        }
        let mut stale = FixedBitSet::with_capacity(order.len());
        for &block in order.iter().rev() {
            stale.remove(block as usize);
            self.pass_through(block, written);
            self.tell_predecessors(edges, block, |from| stale.insert(from as usize));
        }
        if stale.is_clear() {
            return;
        }
        let mut queue = BinaryHeap::new();
        for &header in &order {
            let latches = edges.predecessors(header).filter(|&from| stale[from as usize]);
            let latches = latches.map(|from| ranks[from as usize]);
            queue.extend(latches.filter(|&rank| rank >= ranks[header as usize]));
            while let Some(rank) = queue.pop() {
                let block = order[rank as usize];
                if stale[block as usize] {
                    stale.remove(block as usize);
                    if self.pass_through(block, written) {
                        self.tell_predecessors(edges, block, |from| {
                            stale.insert(from as usize);
                            queue.push(ranks[from as usize]);
                        });
                    }
                }
            }
        }
    }

    /// Carries what is live out of `block` to its top, and tells whether that was news.
    #[inline]
    fn pass_through(&mut self, block: u32, written: &[Set]) -> bool {
        let block = block as usize;
        let through = self.sets.difference(self.outs[block], written[block]);
        let live = self.sets.union(through, self.ins[block]);
        core::mem::replace(&mut self.ins[block], live) != live
    }

    #[inline]
    fn tell_predecessors(&mut self, edges: &Edges, block: u32, mut grew: impl FnMut(u32)) {
        for from in edges.predecessors(block) {
            let live = self.sets.union(self.outs[from as usize], self.ins[block as usize]);
            if core::mem::replace(&mut self.outs[from as usize], live) != live {
                grew(from);
            }
        }
    }
}
