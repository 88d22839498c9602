//! The algorithms without their generic fronts, so that the benchmarks can measure what those
//! fronts cost. Blocks and nodes are plain numbers here. None of this is stable.
//!
//! Each analysis returns one number drawn from its result if `check` is set, and else zero.

use alloc::vec::Vec;
use core::hint::black_box;

use crate::cycles::Forest;
use crate::dominance::{Rooting, SemiNca};
pub use crate::function::raw::RawCode;
use crate::graph::{EdgeList, Node, Search};
use crate::index::{Block, Table};
use crate::support::Shape;
use crate::{GraphStats, InfiniteLoops};

/// A depth-first search that the caller makes. Node 0 is the virtual root.
#[derive(Debug)]
pub struct RawSearch(Search);

impl RawSearch {
    #[inline]
    pub fn new(block_count: usize) -> Self {
        let mut search = Search::default();
        search.reset(block_count, block_count.saturating_sub(1));
        Self(search)
    }

    #[inline]
    pub fn discover(&mut self, parent: u32) -> u32 {
        self.0.discover(Node(parent)).0
    }

    #[inline]
    pub fn add_non_tree_edge(&mut self, from: u32, to: u32) {
        self.0.add_non_tree_edge(Node(from), Node(to));
    }

    /// The sum of all depths in the tree.
    pub fn dominators(&self, check: bool) -> usize {
        let mut shape = Shape::default();
        SemiNca::default().run(&self.0, &mut shape);
        let shape = black_box(shape);
        if check { self.0.nodes().map(|node| shape.depth(node) as usize - 1).sum() } else { 0 }
    }

    /// The sum of all depths in the forest.
    pub fn cycles(&self, check: bool) -> usize {
        let mut forest = Forest::default();
        forest.find_cycles(&self.0);
        let nest = &black_box(&forest).nest;
        if check { self.0.nodes().map(|node| nest.depth_of(node)).sum() } else { 0 }
    }
}

/// The edges of a graph, which the caller lists block by block.
#[derive(Debug)]
pub struct RawEdges(pub(crate) EdgeList);

impl RawEdges {
    #[inline]
    pub fn new(block_count: usize, entry: u32) -> Self {
        let mut list = EdgeList { entries: Vec::from([Block(entry)]), ..EdgeList::default() };
        list.edges.restart(block_count, 2 * block_count);
        Self(list)
    }

    #[inline]
    pub fn add_edge(&mut self, from: u32, to: u32) {
        self.0.edges.items.push((Block(from), Block(to)));
    }

    #[inline]
    pub fn end_block(&mut self) {
        self.0.edges.close();
    }

    pub fn stats(self) -> GraphStats {
        GraphStats::of_list(self.0)
    }

    /// The sum of all depths in the tree.
    pub fn post_dominators(&self, check: bool) -> usize {
        let (mut rooting, mut search) = (Rooting::new(InfiniteLoops::default()), Search::default());
        rooting.search(&self.0, &mut search);
        // Queries also need the way from a node back to its block.
        let mut blocks = Table::<Node, _>::filled(search.len(), Block(0));
        self.0.blocks().zip(rooting.nodes()).for_each(|(block, node)| blocks[node] = block);
        black_box((blocks, rooting));
        RawSearch(search).dominators(check)
    }
}
