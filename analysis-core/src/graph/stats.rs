//! Counts that describe a graph, taken in O(n + m) time for `n` blocks and `m` edges.

use alloc::vec::Vec;

use super::{EdgeList, Vertex};
use crate::support::Table;

/// The size and shape of a graph. Unreachable blocks and their edges count, and so does each of
/// several parallel edges.
///
/// ```
/// use meetpoint::GraphStats;
///
/// let triangle: [&[usize]; 3] = [&[1, 2], &[2], &[]];
/// let stats = GraphStats::new(&meetpoint::from_fn([0], |b, out| out.extend(triangle[b])));
/// assert_eq!((stats.blocks, stats.edges, stats.critical_edges), (3, 3, 1));
/// assert_eq!(stats.out_degrees, [1, 1, 1]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GraphStats {
    /// The number of blocks.
    pub blocks: usize,
    /// The number of edges.
    pub edges: usize,
    /// The number of blocks without successors.
    pub exits: usize,
    /// The number of edges that are one of several out of their source and into their target.
    pub critical_edges: usize,
    /// The number of blocks that no entry reaches.
    pub unreachable_blocks: usize,
    /// At index `d`, the number of blocks with `d` edges in. Ends at the largest degree.
    pub in_degrees: Vec<usize>,
    /// At index `d`, the number of blocks with `d` edges out. Ends at the largest degree.
    pub out_degrees: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
struct Counts {
    edges_in: u32,
    edges_out: u32,
    /// One past the block's last edge in the edge list.
    edges_end: u32,
    is_reached: bool,
}

impl GraphStats {
    pub(crate) fn of_list(list: EdgeList) -> Self {
        let mut counts = Table::<Vertex, Counts>::default();
        counts.reset(list.vertex_count, Counts::default());
        for (&(from, to), end) in list.edges.iter().zip(1..) {
            counts[from].edges_out += 1;
            counts[from].edges_end = end;
            counts[to].edges_in += 1;
        }
        let mut unreachable_blocks = list.vertex_count;
        let mut stack = list.entries;
        while let Some(vertex) = stack.pop() {
            let Counts { edges_out, edges_end, is_reached, .. } = counts[vertex];
            if !is_reached {
                counts[vertex].is_reached = true;
                unreachable_blocks -= 1;
                let edges = &list.edges[(edges_end - edges_out) as usize..edges_end as usize];
                stack.extend(edges.iter().map(|&(_, to)| to));
            }
        }
        let is_critical = |&&(from, to): &&(Vertex, Vertex)| {
            (counts[from].edges_out > 1) & (counts[to].edges_in > 1)
        };
        Self {
            blocks: list.vertex_count,
            edges: list.edges.len(),
            exits: list.exits.len(),
            critical_edges: list.edges.iter().filter(is_critical).count(),
            unreachable_blocks,
            in_degrees: histogram(counts.items.iter().map(|block| block.edges_in)),
            out_degrees: histogram(counts.items.iter().map(|block| block.edges_out)),
        }
    }
}

fn histogram(degrees: impl Iterator<Item = u32> + Clone) -> Vec<usize> {
    let mut counts =
        alloc::vec![0; degrees.clone().max().map_or(0, |largest| largest as usize + 1)];
    degrees.for_each(|degree| counts[degree as usize] += 1);
    counts
}
