//! Counts that describe a graph, taken in O(n + m) time for `n` blocks and `m` edges.

use alloc::vec::Vec;

use super::EdgeList;
use crate::index::{Block, Table};
use crate::names::Names;
use crate::{Cfg, Sink};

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
    /// The number of [critical](crate::FlatCfg::is_critical) edges.
    pub critical_edges: usize,
    /// The number of blocks that no entry reaches.
    pub unreachable_blocks: usize,
    /// At index `d`, the number of blocks with `d` edges in. Ends at the largest degree.
    pub in_degrees: Vec<usize>,
    /// At index `d`, the number of blocks with `d` edges out. Ends at the largest degree.
    pub out_degrees: Vec<usize>,
}

impl GraphStats {
    /// Measures `cfg`.
    pub fn new<G: Cfg + ?Sized>(cfg: &G) -> Self {
        let mut list = EdgeList::default();
        list.read(cfg, &mut Names::default(), &mut Sink::new());
        Self::of_list(list)
    }

    pub(crate) fn of_list(mut list: EdgeList) -> Self {
        // The edges into each block, and whether it has been reached.
        let mut blocks = Table::<Block, _>::filled(list.block_count(), (0, false));
        list.ends().iter().for_each(|&(_, to)| blocks[to].0 += 1);
        let mut unreachable_blocks = list.block_count();
        let mut stack = core::mem::take(&mut list.entries);
        let mut is_entry = Table::filled(list.block_count(), false);
        stack.iter().for_each(|&entry| is_entry[entry] = true);
        while let Some(block) = stack.pop() {
            if !core::mem::replace(&mut blocks[block].1, true) {
                unreachable_blocks -= 1;
                stack.extend(list.successors(block));
            }
        }
        let is_critical = |&&(from, to): &&(Block, Block)| {
            (list.outgoing(from).len() > 1) & (is_entry[to] | (blocks[to].0 > 1))
        };
        let out_degrees = histogram(list.edges.lengths().map(|(_, degree)| degree as u32));
        Self {
            blocks: list.block_count(),
            edges: list.edge_count(),
            exits: out_degrees.first().copied().unwrap_or(0),
            critical_edges: list.ends().iter().filter(is_critical).count(),
            unreachable_blocks,
            in_degrees: histogram(blocks.items.iter().map(|block| block.0)),
            out_degrees,
        }
    }
}

fn histogram(degrees: impl Iterator<Item = u32> + Clone) -> Vec<usize> {
    let mut counts =
        alloc::vec![0; degrees.clone().max().map_or(0, |largest| largest as usize + 1)];
    degrees.for_each(|degree| counts[degree as usize] += 1);
    counts
}
