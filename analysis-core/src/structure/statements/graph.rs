//! A graph with its dispatches as nodes, which makes it reducible and gives it one entry.

use alloc::vec;
use alloc::vec::Vec;

use crate::function::Flow;
use crate::graph::EdgeList;
use crate::index::{Block, EdgeId, Index, Table};
use crate::structure::routes::{Route, Routes};

/// The blocks keep their numbers and their slots. The next node is where a run starts, and the rest are dispatches.
pub(super) struct Reducible {
    pub(super) flow: Flow,
    block_count: usize,
    /// What each edge sets the selector to. Empty if no node was added.
    cases: Table<EdgeId, Option<u32>>,
}

impl Reducible {
    pub(super) fn new(flow: Flow) -> Self {
        let block_count = flow.block_count();
        if flow.entries.len() <= 1 && !flow.cycles().forest.has_side_entries() {
            return Self { flow, block_count, cases: Table::default() };
        }
        let (order, routes) = (flow.nested_order(), Routes::new(&flow));
        let tops =
            Vec::from_iter(order.blocks.indices().filter(|&rank| !routes.cases(rank).is_empty()));
        let (start, dispatch) =
            (Block::new(block_count), |index| Block::new(block_count + 1 + index));
        let end_of = |Route { to, case, .. }| match case {
            Some(_) => (dispatch(tops.partition_point(|&top| top < to)), case),
            None => (order.blocks[to], None),
        };
        let rank = |block| order.rank(block).expect("the block is reachable");
        let mut edges = Vec::with_capacity(flow.edge_count());
        for from in flow.blocks().filter(|&block| order.rank(block).is_some()) {
            edges.extend(
                flow.successors(from)
                    .map(|to| (from, end_of(routes.route(Some(rank(from)), rank(to))))),
            );
        }
        edges.extend(
            flow.entries.iter().map(|&entry| (start, end_of(routes.route(None, rank(entry))))),
        );
        for (index, &top) in tops.iter().enumerate() {
            edges.extend(
                routes.cases(top).iter().map(|&case| (dispatch(index), (order.blocks[case], None))),
            );
        }
        let ends = edges.iter().map(|&(from, (to, _))| (from, to));
        let flow = Flow::new(EdgeList::new(dispatch(tops.len()).index(), vec![start], ends));
        Self { flow, block_count, cases: edges.iter().map(|&(_, (_, case))| case).collect() }
    }

    pub(super) fn has_dispatch(&self) -> bool {
        self.flow.block_count() > self.block_count
    }

    pub(super) fn is_block(&self, node: Block) -> bool {
        node.index() < self.block_count
    }

    #[inline]
    pub(super) fn case(&self, edge: EdgeId) -> Option<u32> {
        *self.cases.get(edge)?
    }
}
