//! The depth-first search that dominators, cycles and orders all start from.
//!
//! It numbers the reachable blocks in preorder and records every edge between them, so the rest of
//! those analyses is sweeps over arrays.

use alloc::vec::Vec;
use core::iter;

use crate::numbering::NONE;
use crate::support::{Index, Table, clear_for, index_type};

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
    LinkIndex
}

const NO_LINK: LinkIndex = LinkIndex(NONE);

#[derive(Clone, Copy, Debug)]
struct Visit {
    parent: Node,
    first_link: LinkIndex,
}

/// An entry in the list of non-tree edges into one node.
#[derive(Clone, Copy, Debug)]
struct Link {
    from: Node,
    to: Node,
    next: LinkIndex,
}

/// A depth-first spanning tree, and the other edges by their targets.
#[derive(Clone, Debug, Default)]
pub(crate) struct Search {
    visits: Table<Node, Visit>,
    links: Table<LinkIndex, Link>,
}

impl Search {
    /// Leaves only the root.
    #[inline]
    pub(crate) fn reset(&mut self, expected_blocks: usize) {
        clear_for(&mut self.visits.items, expected_blocks + 1);
        clear_for(&mut self.links.items, expected_blocks.saturating_sub(1));
        self.discover(Node::ROOT);
    }

    /// Adds the next node, with a tree edge from `parent`.
    #[inline]
    pub(crate) fn discover(&mut self, parent: Node) -> Node {
        self.visits.push(Visit { parent, first_link: NO_LINK })
    }

    /// Adds a non-tree edge.
    #[inline]
    pub(crate) fn link(&mut self, from: Node, to: Node) {
        let first = &mut self.visits[to].first_link;
        *first = self.links.push(Link { from, to, next: *first });
    }

    /// Becomes a copy of `source`, keeping the allocations.
    pub(crate) fn copy_from(&mut self, source: &Self) {
        self.visits.clone_from(&source.visits);
        self.links.clone_from(&source.links);
    }

    /// The number of nodes, the root included.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.visits.len()
    }

    /// The number of non-tree edges.
    #[inline]
    pub(crate) fn link_count(&self) -> usize {
        self.links.len()
    }

    /// Source and target of each non-tree edge. A sweep over these has no branch to mispredict,
    /// unlike one over the nodes and their lists.
    #[inline]
    pub(crate) fn links(&self) -> impl ExactSizeIterator<Item = (Node, Node)> {
        self.links.items.iter().map(|link| (link.from, link.to))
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

    /// Whether more than one edge leads to `node`.
    #[inline]
    pub(crate) fn is_join(&self, node: Node) -> bool {
        self.visits[node].first_link != NO_LINK
    }

    /// The source of each non-tree edge into `node`.
    #[inline]
    pub(crate) fn links_into(&self, node: Node) -> impl Iterator<Item = Node> + Clone {
        let mut next = self.visits[node].first_link;
        iter::from_fn(move || {
            // The end of a list is out of bounds, so one test serves for both.
            let link = self.links.items.get(next.index())?;
            next = link.next;
            Some(link.from)
        })
    }

    /// The source of each edge into `node`, the tree edge's first.
    #[inline]
    pub(crate) fn predecessors(&self, node: Node) -> impl Iterator<Item = Node> + Clone {
        iter::once(self.parent(node)).chain(self.links_into(node))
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
