//! What can be reached from where.

use std::collections::VecDeque;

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

    pub(crate) fn reversed(self) -> Self {
        match self {
            Self::Forward(graph) => Self::Backward(graph),
            Self::Backward(graph) => Self::Forward(graph),
        }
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

    /// A shortest path from one of `starts` to `end` that visits only `allowed` blocks.
    pub(crate) fn path(
        self,
        starts: &BlockSet,
        end: usize,
        allowed: impl Fn(usize) -> bool,
    ) -> Option<Vec<usize>> {
        let mut paths: VecDeque<Vec<usize>> = starts.iter().map(|start| vec![start]).collect();
        let mut seen = BlockSet::new();
        while let Some(path) = paths.pop_front() {
            let last = *path.last()?;
            if allowed(last) && seen.insert(last) {
                if last == end {
                    return Some(path);
                }
                paths.extend(self.after(last).map(|next| [&path[..], &[next]].concat()));
            }
        }
        None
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

/// The classes of blocks that have paths to each other, unreachable ones included, ordered by their
/// smallest block.
pub fn strongly_connected_components(graph: &Graph) -> Vec<BlockSet> {
    components_within(graph, graph.blocks().collect()).collect()
}

/// The strongly connected components of what is left when only `blocks` are kept.
pub(crate) fn components_within(
    graph: &Graph,
    mut blocks: BlockSet,
) -> impl Iterator<Item = BlockSet> {
    std::iter::from_fn(move || {
        let block = blocks.first()?;
        let later = Flow::Forward(graph).reach([block], |b| blocks.contains(b));
        let component = Flow::Backward(graph).reach([block], |b| later.contains(b));
        blocks = blocks.filter(|b| !component.contains(b));
        Some(component)
    })
}

/// Whether an edge joins two of `blocks`, or one of them to itself.
pub(crate) fn has_inner_edge(graph: &Graph, blocks: &BlockSet) -> bool {
    blocks.iter().any(|from| graph.successors(from).iter().any(|&to| blocks.contains(to)))
}

/// Those of `blocks` that are entries of the graph, or have a reachable predecessor outside them.
pub(crate) fn entered_blocks(graph: &Graph, reachable: &BlockSet, blocks: &BlockSet) -> BlockSet {
    let is_outside = |&from: &usize| reachable.contains(from) && !blocks.contains(from);
    blocks.filter(|b| graph.entries().contains(&b) || graph.predecessors(b).iter().any(is_outside))
}
