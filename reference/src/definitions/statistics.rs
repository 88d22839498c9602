//! Counts of blocks and edges.

use super::{exits, reachable};
use crate::Graph;

/// Something to count in a graph. Unreachable blocks and their edges count, and so does each of
/// several parallel edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Statistic {
    /// Blocks.
    Blocks,
    /// Edges.
    Edges,
    /// Blocks without successors.
    Exits,
    /// Edges from a block with several edges out to a block with several edges in.
    CriticalEdges,
    /// Blocks that no entry reaches.
    UnreachableBlocks,
    /// Blocks with this many edges in.
    InDegree(usize),
    /// Blocks with this many edges out.
    OutDegree(usize),
}

impl Statistic {
    /// Every statistic that can be above zero in `graph`.
    pub fn all(graph: &Graph) -> impl Iterator<Item = Self> + use<> {
        let degree = |b| graph.successors(b).len().max(graph.predecessors(b).len());
        let degrees = 0..=graph.blocks().map(degree).max().unwrap_or(0);
        [Self::Blocks, Self::Edges, Self::Exits, Self::CriticalEdges, Self::UnreachableBlocks]
            .into_iter()
            .chain(degrees.flat_map(|degree| [Self::InDegree(degree), Self::OutDegree(degree)]))
    }

    /// How many `graph` has.
    pub fn count(self, graph: &Graph) -> usize {
        let edges_in = |block| graph.predecessors(block).len();
        let edges_out = |block| graph.successors(block).len();
        match self {
            Self::Blocks => graph.block_count(),
            Self::Edges => graph.edge_count(),
            Self::Exits => exits(graph).len(),
            Self::CriticalEdges => {
                let ways_in =
                    |block| edges_in(block) + usize::from(graph.entries().contains(&block));
                graph.edges().filter(|&(e, to)| edges_out(e.from) > 1 && ways_in(to) > 1).count()
            }
            Self::UnreachableBlocks => graph.block_count() - reachable(graph).len(),
            Self::InDegree(degree) => graph.blocks().filter(|&b| edges_in(b) == degree).count(),
            Self::OutDegree(degree) => graph.blocks().filter(|&b| edges_out(b) == degree).count(),
        }
    }
}
