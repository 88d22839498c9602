//! Dominance: delete a block, and see what is still reachable.

use meetpoint::{Edge, InfiniteLoops};

use super::exit_roots;
use super::paths::Flow;
use crate::{BlockSet, Graph};

/// Who dominates whom, or who post-dominates whom.
///
/// Post-dominance is dominance along paths that run backwards from the virtual exit, so one type
/// serves for both. In that reading, swap "predecessor" and "successor" below.
///
/// ```
/// use meetpoint::InfiniteLoops;
/// use meetpoint_reference::{Graph, definitions::Dominance};
///
/// let diamond: Graph = "0 -> 1 2; 1 -> 3; 2 -> 3".parse()?;
/// assert_eq!(Dominance::new(&diamond).immediate_dominator(3), Some(0));
/// assert_eq!(Dominance::new(&diamond).frontier(1), [3].into());
/// assert!(Dominance::post(&diamond, InfiniteLoops::Backedges, &[]).dominates(3, 0));
/// # Ok::<(), meetpoint_reference::ParseGraphError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Dominance<'g> {
    pub(crate) flow: Flow<'g>,
    roots: BlockSet,
    blocks: BlockSet,
    /// For each block, the blocks that it dominates.
    dominated: Vec<BlockSet>,
    /// For each block, the blocks that dominate it.
    dominators: Vec<BlockSet>,
}

impl<'g> Dominance<'g> {
    /// Dominance, along the paths from the graph's entries.
    pub fn new(graph: &'g Graph) -> Self {
        Self::along(Flow::Forward(graph), graph.entries().iter().copied().collect())
    }

    /// Post-dominance, along the paths to the [`exit_roots`].
    pub fn post(graph: &'g Graph, policy: InfiniteLoops, added_exits: &[usize]) -> Self {
        Self::along(Flow::Backward(graph), exit_roots(graph, policy, added_exits))
    }

    fn along(flow: Flow<'g>, roots: BlockSet) -> Self {
        let (all, blocks) = (flow.graph().blocks(), flow.reach(roots.iter(), |_| true));
        let cut_off_by = |deleted| {
            let still_reached = flow.reach(roots.iter(), |block| block != deleted);
            blocks.filter(|block| !still_reached.contains(block))
        };
        let dominated: Vec<BlockSet> = all.clone().map(cut_off_by).collect();
        let dominators = all.map(|b| blocks.filter(|a| dominated[a].contains(b))).collect();
        Self { flow, roots, blocks, dominated, dominators }
    }

    pub(crate) fn graph(&self) -> &'g Graph {
        self.flow.graph()
    }

    /// The blocks where the paths begin.
    pub fn roots(&self) -> &BlockSet {
        &self.roots
    }

    /// The blocks that some path reaches. No other block dominates or is dominated.
    pub fn blocks(&self) -> &BlockSet {
        &self.blocks
    }

    /// Whether some path reaches `b`, and every path that does visits `a`.
    #[inline]
    pub fn dominates(&self, a: usize, b: usize) -> bool {
        self.dominated[a].contains(b)
    }

    /// Whether `a` dominates `b` and is another block.
    #[inline]
    pub fn strictly_dominates(&self, a: usize, b: usize) -> bool {
        a != b && self.dominates(a, b)
    }

    /// The blocks that dominate `block`, itself included.
    pub fn dominators(&self, block: usize) -> &BlockSet {
        &self.dominators[block]
    }

    /// The blocks that `block` dominates, itself included.
    pub fn dominated(&self, block: usize) -> &BlockSet {
        &self.dominated[block]
    }

    /// The strict dominator of `block` that all the others dominate.
    pub fn immediate_dominator(&self, block: usize) -> Option<usize> {
        self.nearest(self.dominators[block].filter(|a| a != block))
    }

    /// The dominator of both `a` and `b` that all the others dominate.
    pub fn nearest_common_dominator(&self, a: usize, b: usize) -> Option<usize> {
        self.nearest(self.dominators[a].filter(|common| self.dominates(common, b)))
    }

    fn nearest(&self, candidates: BlockSet) -> Option<usize> {
        candidates.iter().find(|&block| candidates.is_subset(&self.dominators[block]))
    }

    /// The blocks whose immediate dominator is `block`.
    pub fn children(&self, block: usize) -> BlockSet {
        self.dominated[block].filter(|child| self.immediate_dominator(child) == Some(block))
    }

    /// How many blocks strictly dominate `block`, if some path reaches it.
    pub fn depth(&self, block: usize) -> Option<usize> {
        self.dominators[block].len().checked_sub(1)
    }

    /// The blocks that some path reaches, and none does once `edge` is deleted.
    pub fn dominated_by_edge(&self, edge: Edge<usize>) -> BlockSet {
        let mut lists = self.graph().successor_lists();
        lists[edge.from].remove(edge.slot);
        let cut = Graph::new([], lists);
        let flow = match self.flow {
            Flow::Forward(_) => Flow::Forward(&cut),
            Flow::Backward(_) => Flow::Backward(&cut),
        };
        let still_reached = flow.reach(self.roots.iter(), |_| true);
        self.blocks.filter(|block| !still_reached.contains(block))
    }

    /// The blocks with a predecessor that `a` dominates, which `a` does not strictly dominate.
    pub fn frontier(&self, a: usize) -> BlockSet {
        let onward = self.dominated[a].iter().flat_map(|block| self.flow.after(block));
        onward.filter(|&block| !self.strictly_dominates(a, block)).collect()
    }

    /// The least set that holds the frontier of each of `blocks` and of each of its own members.
    pub fn iterated_frontier(&self, blocks: &BlockSet) -> BlockSet {
        self.pruned_iterated_frontier(blocks, |_| true)
    }

    /// The same, with every frontier cut down to the blocks that are `live_in`.
    ///
    /// If `live_in` is the liveness of a variable that is written in `blocks`, this is the
    /// unpruned answer without its dead blocks.
    pub fn pruned_iterated_frontier(
        &self,
        blocks: &BlockSet,
        live_in: impl Fn(usize) -> bool,
    ) -> BlockSet {
        let (mut found, mut pending) = (BlockSet::new(), blocks.clone());
        while let Some(block) = pending.first() {
            pending.remove(block);
            pending.extend(self.frontier(block).iter().filter(|&b| live_in(b) && found.insert(b)));
        }
        found
    }
}
