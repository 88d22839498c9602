//! Whether a run that passes one place is certain to arrive at another.
//!
//! # Definition
//!
//! A *stop* is an instruction that may trap or not return. One place is *certain* from another when
//! every run free of undefined behaviour goes on from the first to the second. So no stop may lie
//! between them, and no cycle, since it may not end.
//!
//! # Algorithm
//!
//! A post-dominator forest of the graph in which stops and the back edges of a depth-first search
//! count as exits. That graph is acyclic, so one pass in postorder builds it: each block links to
//! the nearest common ancestor of its successors. Skew-binary jump pointers keep the climbs short.
//! A way that needs a back edge is not found, which errs towards no.
//!
//! # Complexity
//!
//! O(m log n) time at worst for `n` blocks and `m` edges, and O(log n) for a query.

use alloc::vec;
use alloc::vec::Vec;

use crate::code::edges::Edges;

/// A place between instructions.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub(super) block: u32,
    /// How many instructions stand before it in the function's layout.
    pub(super) index: u32,
    /// How many of those are stops.
    pub(super) stops: u32,
}

/// The start of a block, or the root, which stands for "anywhere".
#[derive(Clone, Copy, Debug)]
struct Node {
    /// The nearest block start that is certain from the block's end.
    next: u32,
    /// `next`, or the root if the block holds a stop.
    parent: u32,
    jump: u32,
    depth: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Certainty {
    /// By block, and then the root.
    nodes: Vec<Node>,
    /// By block, and then for the function's end: how many stops stand before it.
    stops: Vec<u32>,
}

impl Certainty {
    pub(super) fn new(edges: &Edges, stops: Vec<u32>) -> Self {
        let root = edges.blocks().end;
        // A block that has not been linked yet still looks like the root, so a back edge to it
        // makes the common ancestor the root.
        let unlinked = Node { next: root, parent: root, jump: root, depth: 0 };
        let mut this = Self { nodes: vec![unlinked; root as usize + 1], stops };
        for block in edges.order_of_all().postorder() {
            this.link(edges, block);
        }
        this
    }

    /// Whether a run at `from` is certain to arrive at `to`, and does so before it is at `from`
    /// again.
    #[inline]
    pub(super) fn holds(&self, from: Place, to: Place) -> bool {
        if from.block == to.block {
            return from.index <= to.index && from.stops == to.stops;
        }
        from.stops == self.stops[from.block as usize + 1]
            && to.stops == self.stops[to.block as usize]
            && self.climb(self.node(from.block).next, self.node(to.block).depth) == to.block
    }

    pub(super) fn stops_before(&self, block: u32) -> u32 {
        self.stops[block as usize]
    }

    fn link(&mut self, edges: &Edges, block: u32) {
        let root = edges.blocks().end;
        let finished = |target| if self.node(target).depth == 0 { root } else { target };
        let targets = edges.successors(block).iter().map(|&target| finished(target));
        let next = targets.reduce(|a, b| self.common_ancestor(a, b)).unwrap_or(root);
        let has_stop = self.stops_before(block) != self.stops_before(block + 1);
        let parent = if has_stop { root } else { next };
        let above = self.node(parent);
        let far = self.node(above.jump);
        let doubles = above.depth - far.depth == far.depth - self.node(far.jump).depth;
        let jump = if doubles { far.jump } else { parent };
        self.nodes[block as usize] = Node { next, parent, jump, depth: above.depth + 1 };
    }

    /// The nearest ancestor of `node` that is no deeper than `depth`.
    fn climb(&self, mut node: u32, depth: u32) -> u32 {
        while self.node(node).depth > depth {
            let Node { parent, jump, .. } = self.node(node);
            node = if self.node(jump).depth >= depth { jump } else { parent };
        }
        node
    }

    fn common_ancestor(&self, a: u32, b: u32) -> u32 {
        let depth = self.node(a).depth.min(self.node(b).depth);
        let (mut a, mut b) = (self.climb(a, depth), self.climb(b, depth));
        while a != b {
            // Nodes of equal depth jump equally far.
            let (x, y) = (self.node(a), self.node(b));
            (a, b) = if x.jump == y.jump { (x.parent, y.parent) } else { (x.jump, y.jump) };
        }
        a
    }

    #[inline]
    fn node(&self, node: u32) -> Node {
        self.nodes[node as usize]
    }
}
