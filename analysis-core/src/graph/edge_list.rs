//! A whole graph, unreachable blocks included, with its edges listed by source.

use alloc::vec::Vec;

use crate::index::{Block, Buckets, EdgeId, Index, Span};
use crate::names::Names;
use crate::{Edge, Numbering};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct EdgeList {
    pub(crate) entries: Vec<Block>,
    /// Source and target of each edge. An [`EdgeId`] is a position among the items.
    pub(crate) edges: Buckets<Block, (Block, Block)>,
}

impl EdgeList {
    /// The graph with these sources and targets. Each block's edges keep their order.
    pub(crate) fn new(
        block_count: usize,
        entries: Vec<Block>,
        edges: impl DoubleEndedIterator<Item = (Block, Block)> + Clone,
    ) -> Self {
        Self { entries, edges: Buckets::group(block_count, edges.map(|edge| (edge.0, edge))) }
    }

    #[inline]
    pub(crate) fn block_count(&self) -> usize {
        self.edges.key_count()
    }

    #[inline]
    pub(crate) fn edge_count(&self) -> usize {
        self.edges.items.len()
    }

    /// How many non-tree edges a search from so many `roots` has, if it reaches every block.
    #[inline]
    pub(crate) fn non_tree_edge_count(&self, roots: usize) -> usize {
        (self.edge_count() + roots).saturating_sub(self.block_count())
    }

    #[inline]
    pub(crate) fn blocks(&self) -> Span<Block> {
        self.edges.keys()
    }

    #[inline]
    pub(crate) fn edge_ids(&self) -> Span<EdgeId> {
        Span::of(0..self.edge_count())
    }

    /// Source and target of every edge.
    #[inline]
    pub(crate) fn ends(&self) -> &[(Block, Block)] {
        &self.edges.items
    }

    /// The blocks without successors.
    #[inline]
    pub(crate) fn exits(&self) -> impl Iterator<Item = Block> {
        self.edges.lengths().filter(|&(_, degree)| degree == 0).map(|(block, _)| block)
    }

    #[inline]
    pub(crate) fn outgoing(&self, block: Block) -> Span<EdgeId> {
        Span::of(self.edges.span_of(block))
    }

    #[inline]
    pub(crate) fn source(&self, edge: EdgeId) -> Block {
        self.ends()[edge.index()].0
    }

    #[inline]
    pub(crate) fn target(&self, edge: EdgeId) -> Block {
        self.ends()[edge.index()].1
    }

    /// The index of `edge` among the edges out of its source.
    #[inline]
    pub(crate) fn slot(&self, edge: EdgeId) -> usize {
        self.outgoing(self.source(edge)).offset_of(edge)
    }

    #[inline]
    pub(crate) fn successors(
        &self,
        block: Block,
    ) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + Clone {
        self.edges[block].iter().map(|&(_, target)| target)
    }

    /// `edge` in the IR's own ids.
    #[inline]
    pub(crate) fn name<N: Numbering>(&self, edge: EdgeId, blocks: &Names<N, Block>) -> Edge<N::Id> {
        Edge { from: blocks.id(self.source(edge)), slot: self.slot(edge) }
    }
}
