//! Dominance: delete a block, and see what is still reachable.

use super::paths::Flow;
use crate::{BlockSet, Graph};

/// Who dominates whom.
#[derive(Clone, Debug)]
pub struct Dominance<'g> {
    flow: Flow<'g>,
    blocks: BlockSet,
    /// For each block, the blocks that it dominates.
    dominated: Vec<BlockSet>,
}

impl<'g> Dominance<'g> {
    /// Dominance along the paths from the graph's entries.
    pub fn new(graph: &'g Graph) -> Self {
        Self::along(Flow::Forward(graph), graph.entries().iter().copied().collect())
    }

    fn along(flow: Flow<'g>, roots: BlockSet) -> Self {
        let blocks = flow.reach(roots.iter(), |_| true);
        let cut_off_by = |deleted| {
            let still_reached = flow.reach(roots.iter(), |block| block != deleted);
            blocks.filter(|block| !still_reached.contains(block))
        };
        let dominated = flow.graph().blocks().map(cut_off_by).collect();
        Self { flow, blocks, dominated }
    }

    /// The blocks that some path reaches. No other block dominates or is dominated.
    pub fn blocks(&self) -> &BlockSet {
        &self.blocks
    }

    /// Whether some path reaches `b`, and every path that does visits `a`.
    pub fn dominates(&self, a: usize, b: usize) -> bool {
        self.dominated[a].contains(b)
    }

    /// The blocks that dominate `block`, itself included.
    pub fn dominators(&self, block: usize) -> BlockSet {
        self.flow.graph().blocks().filter(|&a| self.dominates(a, block)).collect()
    }
}
