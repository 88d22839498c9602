//! Control dependence: which edges decide whether a block runs.

use meetpoint::Edge;

use super::{Dominance, reachable};
use crate::BlockSet;

/// Which branches decide whether each block runs, given who post-dominates whom.
///
/// ```
/// use meetpoint::{Edge, InfiniteLoops};
/// use meetpoint_reference::Graph;
/// use meetpoint_reference::definitions::{ControlDependence, Dominance};
///
/// let graph: Graph = "0 -> 2 1; 1 -> 2".parse()?;
/// let post = Dominance::post(&graph, InfiniteLoops::Backedges, &[]);
/// assert_eq!(ControlDependence::new(&post).deciding_edges(1), [Edge { from: 0, slot: 1 }]);
/// # Ok::<(), meetpoint_reference::ParseGraphError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct ControlDependence<'a> {
    post: &'a Dominance<'a>,
}

impl<'a> ControlDependence<'a> {
    /// Control dependence under the post-dominance that [`Dominance::post`] gave.
    pub fn new(post: &'a Dominance<'a>) -> Self {
        Self { post }
    }

    /// Whether `block` post-dominates the target of `edge`, and does not strictly post-dominate its
    /// source: taking the edge makes it certain to run, which it was not before.
    #[inline]
    pub fn decides(&self, edge: Edge<usize>, block: usize) -> bool {
        let target = self.post.graph().successors(edge.from)[edge.slot];
        self.post.dominates(block, target) && !self.post.strictly_dominates(block, edge.from)
    }

    /// The edges that decide `block`, ordered by source and slot.
    pub fn deciding_edges(&self, block: usize) -> Vec<Edge<usize>> {
        let edges = self.post.graph().edges().map(|(edge, _)| edge);
        edges.filter(|&edge| self.decides(edge, block)).collect()
    }

    /// The blocks that `edge` decides.
    pub fn decided_by_edge(&self, edge: Edge<usize>) -> BlockSet {
        self.post.blocks().filter(|block| self.decides(edge, block))
    }

    /// The sources of the edges that decide `block`.
    pub fn deciding_blocks(&self, block: usize) -> BlockSet {
        let edges = self.post.graph().edges().map(|(edge, _)| edge);
        edges.filter(|&edge| self.decides(edge, block)).map(|edge| edge.from).collect()
    }

    /// The blocks that decide `block`, those that decide them, and so on.
    pub fn iterated_deciding_blocks(&self, block: usize) -> BlockSet {
        let mut found = self.deciding_blocks(block);
        loop {
            let mut more = found.clone();
            found.iter().for_each(|branch| more.extend(self.deciding_blocks(branch).iter()));
            if more == found {
                return found;
            }
            found = more;
        }
    }

    /// Whether both blocks lie on paths from an entry to the virtual exit, and every such path
    /// visits them equally often.
    pub fn always_run_together(&self, a: usize, b: usize) -> bool {
        let graph = self.post.graph();
        let on_paths = reachable(graph).filter(|block| self.post.blocks().contains(block));
        if !on_paths.contains(a) || !on_paths.contains(b) {
            return false;
        }
        // Follow the paths, counting by how many visits `a` is ahead. Two that meet with different
        // leads can go on alike to the exit, and cannot then both be level.
        let mut leads = vec![None; graph.block_count()];
        let mut pending: Vec<(usize, i32)> = graph.entries().iter().map(|&e| (e, 0)).collect();
        while let Some((block, before)) = pending.pop() {
            let lead = before + i32::from(block == a) - i32::from(block == b);
            match leads[block].replace(lead) {
                _ if !on_paths.contains(block) => {}
                None => pending.extend(graph.successors(block).iter().map(|&next| (next, lead))),
                Some(other) if other != lead => return false,
                Some(_) => {}
            }
        }
        self.post.roots().iter().all(|root| leads[root].is_none_or(|lead| lead == 0))
    }
}
