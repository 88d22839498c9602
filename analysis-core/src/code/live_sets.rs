//! The backward data-flow problem of liveness, for values and for variables alike.
//!
//! # Definition
//!
//! A read is *exposed* if no write in its block comes before it. The live sets are the least
//! solution of
//!
//! ```text
//! in(b)  = exposed(b) ∪ (out(b) − written(b))
//! out(b) = read_at_end(b) ∪ in(s), for each successor s
//! ```
//!
//! where `read_at_end` holds what the phis of the successors take from `b`.
//!
//! # Algorithm
//!
//! The textbook's iteration, on the sets of `shared_sets.rs`. One sweep in postorder is followed by
//! a worklist for what the back edges add. `liveness.rs` gives the cost.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::mem;

use super::shared_sets::{Set, SharedSets};
use crate::function::Flow;
use crate::index::{Block, Index, Packed, Table, clear_for, index_type};
use crate::support::{push_if, select};

index_type! {
    /// A value that can be live into or out of a block. Most cannot.
    Member
}

/// What each block reads and writes. Record one block's accesses together, in order.
#[derive(Clone, Default)]
pub(crate) struct Effects<V> {
    last_writers: Table<V, Packed<Block>>,
    /// The reads that no write in their block comes before.
    exposed: Vec<(Block, V)>,
    /// The writes that one in a later block has put out of `last_writers`. SSA form has none.
    earlier_writes: Vec<(Block, V)>,
    read_at_end: Vec<(Block, V)>,
}

impl<V: Index> Effects<V> {
    pub(crate) fn new(value_count: usize) -> Self {
        let mut effects = Self::default();
        effects.reset(value_count);
        effects
    }

    /// Forgets all that was recorded, keeping the allocations.
    pub(super) fn reset(&mut self, value_count: usize) {
        self.last_writers.reset(value_count, Packed::NONE);
        clear_for(&mut self.exposed, value_count);
        self.earlier_writes.clear();
        self.read_at_end.clear();
    }

    /// Records a write, or else a read.
    #[inline]
    pub(crate) fn access(&mut self, block: Block, value: V, writes: bool) {
        let last = &mut self.last_writers[value];
        let is_first = *last != Packed::some(block);
        if !writes {
            push_if(&mut self.exposed, is_first, (block, value));
        } else if let Some(earlier) = last.replace(block).get().filter(|_| is_first) {
            self.earlier_writes.push((earlier, value));
        }
    }

    /// Makes `value` live out of `block`.
    #[inline]
    pub(crate) fn read_at_end(&mut self, block: Block, value: V) {
        self.read_at_end.push((block, value));
    }

    pub(crate) fn solve(self, flow: &Flow) -> LiveSets<V> {
        let mut live = LiveSets::default();
        Solver::default().run(&self, flow, &mut live);
        live
    }

    /// Each block's own effects as sets, with nothing carried along the edges.
    pub(crate) fn unsolved(self, flow: &Flow) -> LiveSets<V> {
        let mut live = LiveSets::default();
        live.start(&self, flow.block_count(), &mut Gatherer::default());
        live
    }
}

/// The solver's scratch space.
#[derive(Clone, Default)]
pub(super) struct Solver {
    gatherer: Gatherer,
    /// Whether more has become live out of it since it was last passed through.
    is_stale: Table<Block, bool>,
    /// Blocks, each after its index in reverse postorder.
    queue: BinaryHeap<(u32, Block)>,
}

impl Solver {
    pub(super) fn run<V: Index>(
        &mut self,
        effects: &Effects<V>,
        flow: &Flow,
        live: &mut LiveSets<V>,
    ) {
        live.start(effects, flow.block_count(), &mut self.gatherer);
        if live.values.len() > 0 {
            self.propagate(flow, live);
        }
    }

    /// One sweep in postorder settles all but the back edges. These are then followed from the
    /// outermost cycle inwards, so that one wave carries all that an inner cycle has yet to learn.
    /// Repeating whole sweeps would take one for each level of nesting.
    fn propagate<V: Index>(&mut self, flow: &Flow, live: &mut LiveSets<V>) {
        let (Self { is_stale, queue, .. }, order) = (self, flow.order());
        is_stale.reset(flow.block_count(), false);
        for &block in order.postorder() {
            is_stale[block] = false;
            live.pass_through(block);
            live.tell_predecessors(flow, block, |from| is_stale[from] = true);
        }
        if !is_stale.items.contains(&true) {
            return;
        }
        let ranked = |block| ((flow.block_count() - order.postorder_index(block)) as u32, block);
        for &header in order.postorder().iter().rev() {
            let is_stale_latch = |&from: &Block| is_stale[from] && order.is_back_edge(from, header);
            queue.extend(flow.predecessors(header).filter(is_stale_latch).map(ranked));
            while let Some((_, block)) = queue.pop() {
                if mem::take(&mut is_stale[block]) && live.pass_through(block) {
                    live.tell_predecessors(flow, block, |from| {
                        is_stale[from] = true;
                        queue.push(ranked(from));
                    });
                }
            }
        }
    }
}

/// Makes a set for each block out of pairs.
#[derive(Clone, Default)]
struct Gatherer {
    /// The members that do not fit a first word, and those of one block.
    others: Vec<(Block, u32)>,
    members: Vec<u32>,
}

impl Gatherer {
    #[inline]
    fn gather(
        &mut self,
        pairs: impl Iterator<Item = (Block, Member)>,
        block_count: usize,
        sets: &mut SharedSets,
        by_block: &mut Table<Block, Set>,
    ) {
        by_block.reset(block_count, Set::EMPTY);
        self.others.clear();
        let first_words = by_block.items.as_mut_slice();
        pairs.for_each(|(block, Member(member))| match member {
            ..64 => first_words[block.index()].add_to_first_word(member),
            _ => self.others.push((block, member)),
        });
        if !self.others.is_empty() {
            self.add_others(sets, by_block);
        }
    }

    fn add_others(&mut self, sets: &mut SharedSets, by_block: &mut Table<Block, Set>) {
        if !self.others.is_sorted_by_key(|&(block, _)| block) {
            self.others.sort_unstable_by_key(|&(block, _)| block);
        }
        for group in self.others.chunk_by(|a, b| a.0 == b.0) {
            self.members.clear();
            self.members.extend(group.iter().map(|&(_, member)| member));
            self.members.sort_unstable();
            let (set, others) = (&mut by_block[group[0].0], sets.collect(&self.members));
            *set = sets.union(*set, others);
        }
    }
}

/// The values live into and out of each block.
#[derive(Clone, Default)]
pub(crate) struct LiveSets<V> {
    pub(crate) ins: Table<Block, Set>,
    pub(crate) outs: Table<Block, Set>,
    /// What each block writes, of the values that can cross an edge.
    pub(crate) written: Table<Block, Set>,
    pub(crate) sets: SharedSets,
    /// Ascending.
    values: Table<Member, V>,
    members: Table<V, Packed<Member>>,
}

impl<V: Index> LiveSets<V> {
    #[inline]
    pub(crate) fn is_live_in(&self, value: V, block: Block) -> bool {
        self.contains(self.ins[block], value)
    }

    #[inline]
    pub(crate) fn is_live_out(&self, value: V, block: Block) -> bool {
        self.contains(self.outs[block], value)
    }

    #[inline]
    fn contains(&self, set: Set, value: V) -> bool {
        self.members[value].get().is_some_and(|member| self.sets.contains(set, member.0))
    }

    /// The values in `set`, ascending.
    pub(crate) fn values(&self, set: Set) -> impl Iterator<Item = V> {
        self.sets.iter(set).map(|member| self.values[Member(member)])
    }

    /// The set of just `value`, or none if it is live into or out of no block.
    pub(crate) fn set_of(&mut self, value: V) -> Set {
        self.members[value].get().map_or(Set::EMPTY, |member| self.sets.collect(&[member.0]))
    }

    /// Fills the sets with what each block itself reads and writes.
    fn start(&mut self, effects: &Effects<V>, block_count: usize, gatherer: &mut Gatherer) {
        self.reset(effects);
        let Self { ins, outs, written, sets, values, members } = self;
        let numbered = |&(block, value): &(Block, V)| Some((block, members[value].get()?));
        let last_write =
            |(member, &value): (_, &V)| Some((effects.last_writers[value].get()?, member));
        let writes = effects.earlier_writes.iter().filter_map(numbered);
        gatherer.gather(effects.exposed.iter().filter_map(numbered), block_count, sets, ins);
        gatherer.gather(effects.read_at_end.iter().filter_map(numbered), block_count, sets, outs);
        gatherer.gather(
            writes.chain(values.iter().filter_map(last_write)),
            block_count,
            sets,
            written,
        );
    }

    /// Makes a member for each value that can cross an edge, and forgets every set.
    fn reset(&mut self, effects: &Effects<V>) {
        self.members.reset(effects.last_writers.len(), Packed::NONE);
        let crossing = effects.exposed.iter().chain(&effects.read_at_end);
        crossing.for_each(|&(_, value)| self.members[value] = Packed::some(Member(0)));
        let most = self.members.len().min(effects.exposed.len() + effects.read_at_end.len());
        clear_for(&mut self.values.items, most + 1);
        for (value, member) in self.members.indices().zip(&mut self.members.items) {
            let crosses = *member != Packed::NONE;
            *member = select(crosses, Packed::some(self.values.end()), Packed::NONE);
            push_if(&mut self.values.items, crosses, value);
        }
        self.sets.reset(self.values.len());
    }

    /// Carries what is live out of `block` to its top, and tells whether the set there grew.
    #[inline]
    fn pass_through(&mut self, block: Block) -> bool {
        let through = self.sets.difference(self.outs[block], self.written[block]);
        let live = self.sets.union(self.ins[block], through);
        mem::replace(&mut self.ins[block], live) != live
    }

    #[inline]
    fn tell_predecessors(&mut self, flow: &Flow, block: Block, mut grew: impl FnMut(Block)) {
        for from in flow.predecessors(block) {
            let live = self.sets.union(self.outs[from], self.ins[block]);
            if mem::replace(&mut self.outs[from], live) != live {
                grew(from);
            }
        }
    }
}
