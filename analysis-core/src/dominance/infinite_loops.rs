//! Which blocks of endless loops get an edge to the virtual exit.

use alloc::vec::Vec;

use super::backward_search::BackwardSearch;
use crate::graph::{EdgeList, Node, Search, Tarjan};
use crate::index::{Block, Table};

/// What post-dominators make of endless loops: the command's `--infinite-loops`.
///
/// An *endless loop* is a strongly connected component that no edge leaves and that holds no exit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum InfiniteLoops {
    /// In each endless loop, every block with an edge to the header gets an edge to the virtual
    /// exit, so every block is in the tree.
    ///
    /// The header is the [cycle's](crate::CycleInfo::header), or the first block in layout order if
    /// the loop is unreachable.
    #[default]
    Backedges,
    /// Exactly the roots and tree of LLVM 22, which takes one block of each endless loop: the last
    /// that a forward search in layout order meets.
    ///
    /// That block can be one arm of a branch, which then counts as post-dominating the branch. Like
    /// LLVM's, the choice can take quadratic time in code that never exits.
    Llvm,
    /// Only paths that exit count, and blocks that cannot reach an exit are outside the tree.
    Ignore,
}

/// Scratch space for choosing roots. Most functions have no endless loop and never touch it.
#[derive(Clone, Debug, Default)]
pub(super) struct RootFinder {
    pub(super) tarjan: Tarjan,
    /// The start of the last forward search that met each block.
    met_from: Table<Block, Option<Block>>,
    stack: Vec<Block>,
    trial: BackwardSearch,
    trial_search: Search,
}

impl RootFinder {
    /// Appends the roots that `policy` asks for, given the exits in `roots` and the search from them.
    #[cold]
    pub(super) fn add_roots(
        &mut self,
        policy: InfiniteLoops,
        graph: &EdgeList,
        from_exits: &BackwardSearch,
        roots: &mut Vec<Block>,
    ) {
        match policy {
            InfiniteLoops::Backedges => self.add_latches(graph, from_exits, roots),
            InfiniteLoops::Llvm => self.add_furthest_blocks(graph, roots),
            InfiniteLoops::Ignore => {}
        }
    }

    fn add_latches(
        &mut self,
        graph: &EdgeList,
        from_exits: &BackwardSearch,
        roots: &mut Vec<Block>,
    ) {
        self.tarjan.run(graph);
        for &(from, to) in graph.ends() {
            let summary = self.tarjan.summary(from);
            let is_endless = !summary.is_left && from_exits.node(from) == Node::ROOT;
            if is_endless && to == summary.header && roots.last() != Some(&from) {
                roots.push(from);
            }
        }
    }

    fn add_furthest_blocks(&mut self, graph: &EdgeList, roots: &mut Vec<Block>) {
        self.tarjan.run(graph);
        self.met_from.reset(graph.block_count(), None);
        self.trial.reset(graph, roots.len(), &mut self.trial_search);
        roots.iter().for_each(|&exit| self.trial.add_root(graph, exit, &mut self.trial_search));
        for start in graph.blocks() {
            if self.trial.node(start) == Node::ROOT {
                let furthest = self.last_met_from(graph, start);
                self.trial.add_root(graph, furthest, &mut self.trial_search);
                // LLVM then drops each root that reaches another. Every endless loop gets exactly
                // one, so those are the roots outside endless loops.
                if !self.tarjan.summary(furthest).is_left {
                    roots.push(furthest);
                }
            }
        }
    }

    fn last_met_from(&mut self, graph: &EdgeList, start: Block) -> Block {
        let mut last = start;
        self.stack.push(start);
        // No block that `start` reaches has been visited backwards, or `start` would have been too.
        while let Some(block) = self.stack.pop() {
            if self.met_from[block].replace(start) != Some(start) {
                last = block;
                let older = self.stack.len();
                self.stack.extend(graph.successors(block));
                self.stack[older..].sort_unstable();
            }
        }
        last
    }
}
