//! Memory SSA and clobbers, from the paths of a function.

use std::collections::BTreeSet;

use meetpoint::Sink;
use meetpoint::meaning::{Behavior, Semantics, described_behavior};
use meetpoint::memory::MemoryState;

use crate::definitions::Dominance;
use crate::{BlockSet, Graph};

/// The place in a block that has so many instructions before it.
type Place = (usize, usize);

/// Answers what [`meetpoint::memory`] does, by searching the paths that lead to each access.
#[derive(Clone, Debug)]
pub struct MemoryByPaths<B, I> {
    graph: Graph,
    blocks: Vec<B>,
    insts: Vec<Vec<(I, Behavior)>>,
    phis: BlockSet,
}

const DEFINES: Behavior = Behavior::WRITES_MEMORY.union(Behavior::EFFECTS);

impl<B: Copy + Eq, I: Copy + Eq> MemoryByPaths<B, I> {
    /// Reads `code`.
    pub fn new<C: Semantics<Block = B, Inst = I> + ?Sized>(code: &C) -> Self {
        let (graph, blocks) = Graph::from_cfg(code);
        let describe = |inst| (inst, described_behavior(code, inst, &mut Sink::new()));
        let read = |&block: &B| {
            Sink::new().collect(|out| code.instructions(block, out)).map(describe).collect()
        };
        let insts: Vec<Vec<(I, Behavior)>> = blocks.iter().map(read).collect();
        let dominance = Dominance::new(&graph);
        let defines = |block: usize| insts[block].iter().any(|inst| inst.1.intersects(DEFINES));
        let phis = dominance.iterated_frontier(&dominance.blocks().filter(defines));
        Self { graph, blocks, insts, phis }
    }

    /// The blocks in the iterated frontier of those that write memory or have effects.
    pub fn phis(&self) -> Vec<B> {
        self.phis.iter().map(|block| self.blocks[block]).collect()
    }

    /// The last definition or phi on the paths to `inst`, if it is a reachable access.
    ///
    /// # Panics
    ///
    /// If two paths disagree, which the phis rule out.
    pub fn defining(&self, inst: I) -> Option<MemoryState<B, I>> {
        Some(self.last_state(self.place_of(inst)?))
    }

    /// The same for the paths to the end of `block`, which must be reachable.
    pub fn at_end(&self, block: B) -> MemoryState<B, I> {
        let block = self.blocks.iter().position(|&it| it == block).expect("a block of the code");
        self.last_state((block, self.insts[block].len()))
    }

    /// The highest state that dominates `inst` and from which no path to `inst`, without coming back,
    /// passes a definition that `may_clobber` it.
    pub fn clobber(&self, inst: I, may_clobber: impl Fn(I) -> bool) -> Option<MemoryState<B, I>> {
        let (access, dominance) = (self.place_of(inst)?, Dominance::new(&self.graph));
        let mut dominators: Vec<_> = dominance.dominators(access.0).iter().collect();
        dominators.sort_by_key(|&block| dominance.depth(block));
        let end = |block: usize| if block == access.0 { access.1 } else { self.insts[block].len() };
        let places =
            dominators.iter().flat_map(|&block| (0..=end(block)).map(move |at| (block, at)));
        let states = places.filter_map(|place| Some((Some(place), self.state_at(place)?)));
        let is_clear = |start: Option<Place>| {
            let (passed, _) = self.search_back(access, |place| Some(place) == start);
            let mut passed = passed.into_iter().filter(|&place| Some(place) != start);
            passed
                .all(|it| !matches!(self.state_at(it), Some(MemoryState::Def(d)) if may_clobber(d)))
        };
        let mut candidates = [(None, MemoryState::Entry)].into_iter().chain(states);
        candidates.find(|&(start, _)| is_clear(start)).map(|(_, state)| state)
    }

    fn place_of(&self, access: I) -> Option<Place> {
        crate::definitions::reachable(&self.graph).iter().find_map(|block| {
            let at = self.insts[block].iter().position(|&(inst, behavior)| {
                inst == access && behavior.intersects(DEFINES | Behavior::READS_MEMORY)
            });
            Some((block, at?))
        })
    }

    /// The state that is made right at `place`.
    fn state_at(&self, (block, at): Place) -> Option<MemoryState<B, I>> {
        match at.checked_sub(1).map(|before| self.insts[block][before]) {
            Some((inst, behavior)) => {
                behavior.intersects(DEFINES).then_some(MemoryState::Def(inst))
            }
            None => self.phis.contains(block).then_some(MemoryState::Phi(self.blocks[block])),
        }
    }

    fn last_state(&self, place: Place) -> MemoryState<B, I> {
        let (passed, starts) = self.search_back(place, |place| self.state_at(place).is_some());
        let states = passed.into_iter().filter_map(|place| self.state_at(place));
        let states: Vec<_> = states.chain(starts.then_some(MemoryState::Entry)).collect();
        assert!(states.len() == 1, "{} states reach one place", states.len());
        states[0]
    }

    /// The reachable places that lead to `end` with no stop in between, and whether a run's start does.
    fn search_back(&self, end: Place, is_stop: impl Fn(Place) -> bool) -> (BTreeSet<Place>, bool) {
        let reachable = crate::definitions::reachable(&self.graph);
        let (mut passed, mut pending, mut starts) = (BTreeSet::new(), vec![end], false);
        while let Some(place @ (block, at)) = pending.pop() {
            if !reachable.contains(block) || !passed.insert(place) || is_stop(place) {
                continue;
            } else if at > 0 {
                pending.push((block, at - 1));
            } else {
                starts |= self.graph.entries().contains(&block);
                let sources = self.graph.predecessors(block).iter();
                pending.extend(sources.map(|&from| (from, self.insts[from].len())));
            }
        }
        (passed, starts)
    }
}
