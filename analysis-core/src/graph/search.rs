//! The depth-first search that dominators, cycles and orders all start from.
//!
//! It numbers the reachable blocks in preorder and records every edge between them, so the rest of
//! those analyses is sweeps over arrays. Recording takes O(n + m) time and space.
//!
//! # Terms
//!
//! - A *node* is a reachable block, named by its preorder number. Node 0 is the *virtual root*,
//!   which has an edge to each entry. A node is *earlier* than another if its number is smaller.
//! - The edge by which the search first arrives at a node is a *tree edge*, and its source is the
//!   node's *parent*. Every other edge is a *non-tree edge*.
//! - A *back edge* leads to an ancestor of its source in the search tree, or to the source itself.
//!   Its target need not dominate its source; some books call this a retreating edge.
//! - A *join node* has more than one edge in, and so is the target of a non-tree edge.
//!
//! ```text
//!       .-----------.
//!       v           |      tree edges:      1→2, 2→3, 3→4, 2→5
//! 1 --> 2 --> 3 --> 4      non-tree edges:  5→4, and the back edge 4→2
//!       |           ^      join nodes:      2, 4
//!       '---> 5 ----'
//! ```
//!
//! The nodes of a subtree have consecutive numbers, starting with that of its top.

use alloc::vec::Vec;
use core::iter;

use crate::index::{Index, Packed, Table, clear_for, index_type};

index_type! {
    /// A block's preorder number in a [`Search`], counted from 1.
    Node
}

impl Node {
    /// The virtual root, which has an edge to each entry. Also stands for a block not reached.
    pub(crate) const ROOT: Self = Self(0);
}

index_type! {
    /// An edge outside the search tree.
    NonTreeEdge
}

#[derive(Clone, Copy, Debug)]
struct Visit {
    parent: Node,
    last_in: Packed<NonTreeEdge>,
}

/// An item in the list of non-tree edges into one node.
#[derive(Clone, Copy, Debug)]
struct Arrival {
    from: Node,
    to: Node,
    previous: Packed<NonTreeEdge>,
}

/// A depth-first spanning tree, and the other edges by their targets.
#[derive(Clone, Debug, Default)]
pub(crate) struct Search {
    visits: Table<Node, Visit>,
    non_tree_edges: Table<NonTreeEdge, Arrival>,
}

impl Search {
    /// Leaves only the root, and makes room for so many blocks and non-tree edges.
    #[inline]
    pub(crate) fn reset(&mut self, blocks: usize, non_tree_edges: usize) {
        clear_for(&mut self.visits.items, blocks + 1);
        clear_for(&mut self.non_tree_edges.items, non_tree_edges);
        self.discover(Node::ROOT);
    }

    /// Adds the next node, with a tree edge from `parent`.
    #[inline]
    pub(crate) fn discover(&mut self, parent: Node) -> Node {
        self.visits.push(Visit { parent, last_in: Packed::NONE })
    }

    /// Adds a non-tree edge.
    #[inline]
    pub(crate) fn add_non_tree_edge(&mut self, from: Node, to: Node) {
        let last = &mut self.visits[to].last_in;
        *last = Packed::some(self.non_tree_edges.push(Arrival { from, to, previous: *last }));
    }

    /// Becomes a copy of `source`, keeping the allocations.
    pub(crate) fn copy_from(&mut self, source: &Self) {
        self.visits.clone_from(&source.visits);
        self.non_tree_edges.clone_from(&source.non_tree_edges);
    }

    /// The number of nodes, the root included.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.visits.len()
    }

    /// The number of non-tree edges.
    #[inline]
    pub(crate) fn non_tree_edge_count(&self) -> usize {
        self.non_tree_edges.len()
    }

    /// Source and target of each non-tree edge. A sweep over these has no branch to mispredict,
    /// unlike one over the nodes and their lists.
    #[inline]
    pub(crate) fn non_tree_edges(&self) -> impl ExactSizeIterator<Item = (Node, Node)> {
        self.non_tree_edges.items.iter().map(|edge| (edge.from, edge.to))
    }

    /// Every node but the root, in preorder.
    #[inline]
    pub(crate) fn nodes(&self) -> impl DoubleEndedIterator<Item = Node> + Clone + use<> {
        (1..self.len()).map(Node::new)
    }

    #[inline]
    pub(crate) fn parent(&self, node: Node) -> Node {
        self.visits[node].parent
    }

    /// The parent of every node, the root included, in preorder.
    #[inline]
    pub(crate) fn parents(&self) -> impl DoubleEndedIterator<Item = Node> + ExactSizeIterator {
        self.visits.items.iter().map(|visit| visit.parent)
    }

    /// Whether `node` is a join node: more than one edge leads to it.
    #[inline]
    pub(crate) fn is_join(&self, node: Node) -> bool {
        self.visits[node].last_in != Packed::NONE
    }

    /// The source of each non-tree edge into `node`.
    #[inline]
    pub(crate) fn non_tree_sources(&self, node: Node) -> impl Iterator<Item = Node> + Clone {
        let mut next = self.visits[node].last_in;
        iter::from_fn(move || {
            let edge = self.non_tree_edges.get(next.or_out_of_bounds())?;
            next = edge.previous;
            Some(edge.from)
        })
    }

    /// The source of each edge into `node`, the tree edge's first.
    #[inline]
    pub(crate) fn predecessors(&self, node: Node) -> impl Iterator<Item = Node> + Clone {
        iter::once(self.parent(node)).chain(self.non_tree_sources(node))
    }

    /// Visits every node but the root, in postorder.
    #[inline]
    pub(crate) fn for_each_in_postorder(&self, mut visit: impl FnMut(Node)) {
        let mut open = Node::ROOT;
        // Meeting a node means that the search is done with every open node below its parent.
        for next in self.nodes().chain([Node::ROOT]) {
            while open != self.parent(next) {
                visit(open);
                open = self.parent(open);
            }
            open = next;
        }
    }

    /// A shortest path from the root to `end` on which no node before `end` is `avoided`. It is
    /// listed backwards, without the root.
    pub(crate) fn path_back_from(
        &self,
        end: Node,
        avoided: impl Fn(Node) -> bool,
    ) -> Option<Vec<Node>> {
        let mut next_towards_end = Table::<Node, Option<Node>>::default();
        next_towards_end.reset(self.len(), None);
        let mut queue = alloc::collections::VecDeque::from([end]);
        while next_towards_end[Node::ROOT].is_none() {
            let node = queue.pop_front()?;
            for from in self.predecessors(node) {
                if from != end
                    && next_towards_end[from].is_none()
                    && (from == Node::ROOT || !avoided(from))
                {
                    next_towards_end[from] = Some(node);
                    queue.push_back(from);
                }
            }
        }
        let first = next_towards_end[Node::ROOT];
        let mut path: Vec<Node> = iter::successors(first, |&node| next_towards_end[node]).collect();
        path.reverse();
        Some(path)
    }
}
