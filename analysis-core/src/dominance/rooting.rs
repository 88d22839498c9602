//! Chooses the *roots* of a post-dominator tree, the blocks with an edge to the virtual exit, and
//! searches backwards from them. The real exits come first, and then blocks of endless loops.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::backward_search::BackwardSearch;
use super::infinite_loops::{InfiniteLoops, RootFinder};
use crate::graph::{EdgeList, Node, Search};
use crate::index::{Block, Index};

#[derive(Clone, Default)]
pub(crate) struct Rooting {
    pub(crate) policy: InfiniteLoops,
    pub(crate) roots: Vec<Block>,
    /// The nodes before this one were found from the real exits.
    pub(crate) first_endless: Node,
    backward: BackwardSearch,
    finder: Option<Box<RootFinder>>,
}

impl Rooting {
    pub(crate) fn new(policy: InfiniteLoops) -> Self {
        Self { policy, ..Self::default() }
    }

    /// The node of `block`; the root if it is outside the tree.
    #[inline]
    pub(crate) fn node_of(&self, block: Block) -> Node {
        self.backward.node(block)
    }

    /// The node of each block, in layout order.
    #[inline]
    pub(crate) fn nodes(&self) -> impl Iterator<Item = Node> {
        self.backward.nodes()
    }

    /// The header of the endless loop that `root` is a root of.
    pub(crate) fn header_of(&self, root: Block) -> Block {
        self.finder.as_ref().map_or(root, |finder| finder.tarjan.summary(root).header)
    }

    /// Searches backwards from all roots, given the caller's exits in `self.roots`.
    pub(crate) fn search(&mut self, graph: &EdgeList, search: &mut Search) {
        let has_added_exits = !self.roots.is_empty();
        graph.exits().for_each(|exit| self.roots.push(exit));
        if has_added_exits {
            self.roots.sort_unstable();
            self.roots.dedup();
        }
        self.backward.reset(graph, self.roots.len(), search);
        self.roots.iter().for_each(|&exit| self.backward.add_root(graph, exit, search));
        self.first_endless = Node::new(search.len());
        if search.len() <= graph.block_count() {
            let exit_count = self.roots.len();
            let finder = self.finder.get_or_insert_default();
            finder.add_roots(self.policy, graph, &self.backward, &mut self.roots);
            for &root in &self.roots[exit_count..] {
                self.backward.add_root(graph, root, search);
            }
            self.roots.sort_unstable();
        }
    }
}
