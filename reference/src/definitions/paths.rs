//! What can be reached from where.

use super::Dominance;
use crate::{BlockSet, Graph};

/// A graph, followed along its edges or against them.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Flow<'g> {
    Forward(&'g Graph),
    Backward(&'g Graph),
}

impl<'g> Flow<'g> {
    pub(crate) fn graph(self) -> &'g Graph {
        let (Self::Forward(graph) | Self::Backward(graph)) = self;
        graph
    }

    /// The blocks one step after `block`.
    #[inline]
    pub(crate) fn after(self, block: usize) -> impl Iterator<Item = usize> + 'g {
        match self {
            Self::Forward(graph) => graph.successors(block).iter().copied(),
            Self::Backward(graph) => graph.predecessors(block).iter().copied(),
        }
    }

    /// The blocks on paths that begin at one of `starts` and visit only `allowed` blocks.
    #[inline]
    pub(crate) fn reach(
        self,
        starts: impl IntoIterator<Item = usize>,
        allowed: impl Fn(usize) -> bool,
    ) -> BlockSet {
        let (mut seen, mut pending) = (BlockSet::new(), BlockSet::new());
        pending.extend(starts.into_iter().filter(|&b| allowed(b) && seen.insert(b)));
        while let Some(block) = pending.first() {
            pending.remove(block);
            pending.extend(self.after(block).filter(|&b| allowed(b) && seen.insert(b)));
        }
        seen
    }
}

/// The blocks on paths from an entry.
pub fn reachable(graph: &Graph) -> BlockSet {
    Flow::Forward(graph).reach(graph.entries().iter().copied(), |_| true)
}

/// The blocks without successors, reachable or not.
pub fn exits(graph: &Graph) -> BlockSet {
    graph.blocks().filter(|&block| graph.successors(block).is_empty()).collect()
}

/// The blocks, reachable or not, with no path to one of the [`exits`] or `extra_exits`.
pub fn never_exiting_blocks(graph: &Graph, extra_exits: &[usize]) -> BlockSet {
    let exits = exits(graph);
    let exiting = Flow::Backward(graph).reach(exits.iter().chain(extra_exits.to_vec()), |_| true);
    graph.blocks().filter(|&block| !exiting.contains(block)).collect()
}

/// Whether every closed path among the reachable blocks has an edge to a dominator of its source.
pub fn is_reducible(graph: &Graph) -> bool {
    let dominance = Dominance::new(graph);
    let onward = |from| Flow::Forward(graph).after(from).zip(std::iter::repeat(from));
    let is_onward = |&(to, from): &(usize, usize)| !dominance.dominates(to, from);
    let lists = graph.blocks().map(|from| onward(from).filter(is_onward).map(|(to, _)| to));
    let rest = Graph::new([], lists);
    let rest = Flow::Forward(&rest);
    dominance.blocks().iter().all(|block| !rest.reach(rest.after(block), |_| true).contains(block))
}
