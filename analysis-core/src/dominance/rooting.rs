//! Hangs a graph from its virtual exit: first by the real exits, then by its endless loops.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::backward_search::BackwardSearch;
use super::infinite_loops::{InfiniteLoops, RootFinder};
use crate::graph::{EdgeList, Node, Search, Vertex};
use crate::support::Index;

#[derive(Clone, Default)]
pub(crate) struct Rooting {
    pub(crate) policy: InfiniteLoops,
    pub(crate) roots: Vec<Vertex>,
    /// The nodes before this one were found from the real exits.
    pub(crate) first_endless: Node,
    backward: BackwardSearch,
    finder: Option<Box<RootFinder>>,
}

impl Rooting {
    pub(crate) fn new(policy: InfiniteLoops) -> Self {
        Self { policy, ..Self::default() }
    }

    /// The node of `vertex`; the root if it is outside the tree.
    #[inline]
    pub(crate) fn node_of(&self, vertex: Vertex) -> Node {
        self.backward.node(vertex)
    }

    /// Searches backwards from all roots, given the caller's exits in `self.roots`.
    pub(crate) fn search(&mut self, graph: &EdgeList, search: &mut Search) {
        self.roots.extend(&graph.exits);
        if self.roots.len() > graph.exits.len() {
            self.roots.sort_unstable();
            self.roots.dedup();
        }
        self.backward.reset(graph, search);
        self.roots.iter().for_each(|&exit| self.backward.add_root(exit, search));
        self.first_endless = Node::new(search.len());
        if search.len() <= graph.vertex_count {
            let exit_count = self.roots.len();
            let finder = self.finder.get_or_insert_default();
            finder.add_roots(self.policy, graph, &self.backward, &mut self.roots);
            self.roots[exit_count..].iter().for_each(|&root| self.backward.add_root(root, search));
            self.roots.sort_unstable();
        }
    }
}
