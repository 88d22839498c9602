//! Immediate dominators from a finished search, by Semi-NCA.
//!
//! # Definition
//!
//! Nodes are preorder numbers, as in `graph::search`. The *semidominator* of `w` is the earliest
//! node with a path to `w` on which every node between the two ends is later than `w`. It is an
//! ancestor of `w` in the search tree: the highest from which a detour leaves the tree path and
//! rejoins it at `w`. No node that the detour skips can dominate `w`.
//!
//! # Algorithm
//!
//! 1. In reverse preorder, find each semidominator. An edge `v→w` offers `v` itself if that is
//!    earlier than `w`. Otherwise it offers the semidominators of `v` and of those ancestors of `v`
//!    that are later than `w`, which are all known by then. The earliest offer wins.
//! 2. In preorder, find each immediate dominator. It is the nearest common ancestor (the NCA) of
//!    the node's parent and its semidominator, in the dominator tree so far. So climb that tree
//!    from the parent, to the first node that is no later than the semidominator.
//!
//! Step 1 is from Lengauer and Tarjan ("A Fast Algorithm for Finding Dominators in a Flowgraph",
//! 1979), as described in rustc's `dominators/mod.rs`. Step 2 is from Georgiadis ("Linear-Time
//! Algorithms for Dominators and Related Problems", 2005), as described in LLVM's
//! `GenericDomTreeConstruction.h`. We depart from them in three ways:
//!
//! - Both steps visit only join nodes, since for any other node both answers are its parent.
//! - Step 1 halves paths rather than compressing them, which needs no stack.
//! - Step 2 is quadratic on a ladder of early exits. So it gets a linear budget, after which it
//!   climbs by jump pointers.
//!
//! # Example
//!
//! The non-tree edges are 2→4 and 5→3.
//!
//! ```text
//!       .-----------.        node                  2   3   4   5
//!       |           v        parent                1   2   3   1
//! 1 --> 2 --> 3 --> 4        semidominator         1   1   2   1
//! |           ^              immediate dominator   1   1   1   1
//! '---> 5 ----'
//! ```
//!
//! In step 1 the edge 2→4 offers 2, and the edge 5→3 offers the semidominator of 5, which is 1.
//! In step 2, node 3 climbs from 2 to 1. Node 4 then climbs from 3, whose parent in the dominator
//! tree is now 1, and so never meets its semidominator. That is right: the path 1 5 3 4 avoids 2.
//!
//! # Complexity
//!
//! O(m log n) time at worst for `n` nodes and `m` edges, and O(n) space.

use alloc::vec::Vec;

use crate::graph::{Node, Search};
use crate::index::{Index, clear_for};
use crate::support::{JumpTree, Shape};

/// How many steps per node the plain ancestor walks may take in all.
const STEPS_PER_NODE: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
struct JoinNode {
    node: Node,
    semi: Node,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SemiNca {
    joins: Vec<JoinNode>,
    jumps: JumpTree<Node>,
}

impl SemiNca {
    /// Lays out the dominator tree of `search` in `shape`.
    pub(crate) fn run(&mut self, search: &Search, shape: &mut Shape<Node>) {
        shape.start(search.parents());
        if search.non_tree_edge_count() > 0 {
            self.list_joins(search);
            self.find_semidominators(search, shape);
            let done = self.climb_within_budget(shape);
            if done < self.joins.len() {
                self.climb_by_jumps(done, shape);
            }
        }
        shape.lay_out();
    }

    #[inline]
    fn list_joins(&mut self, search: &Search) {
        let room = 1 + search.non_tree_edge_count().min(search.len());
        clear_for(&mut self.joins, room);
        self.joins.resize(room, JoinNode::default());
        let (joins, mut count) = (self.joins.as_mut_slice(), 0);
        // Which are join nodes is unpredictable, so write each down and keep it without a branch.
        for node in search.nodes() {
            joins[count].node = node;
            count += usize::from(search.is_join(node));
        }
        self.joins.truncate(count);
    }

    /// Step 1. A node's notes in `shape` are a *shortcut* up the search tree, which skips ancestors
    /// that have been seen, and the least semidominator on the way, not counting that of its end.
    #[inline]
    fn find_semidominators(&mut self, search: &Search, shape: &mut Shape<Node>) {
        for join in self.joins.iter_mut().rev() {
            let (w, parent) = (join.node, search.parent(join.node));
            let mut semi = parent;
            for mut v in search.non_tree_sources(w) {
                // The nodes after `w` are done, and a path may pass through any of them.
                while v > w {
                    let (mut shortcut, mut least) = shape.notes(v);
                    if shortcut > w {
                        let (further, least_above) = shape.notes(shortcut);
                        (shortcut, least) = (further, least.min(least_above));
                        shape.set_notes(v, (shortcut, least));
                    }
                    semi = semi.min(least);
                    v = shortcut;
                }
                // Either the edge's own source, or a parent, which `least` has counted already.
                semi = semi.min(v);
            }
            join.semi = semi;
            shape.set_notes(w, (parent, semi));
        }
    }

    /// Step 2. Returns how many join nodes it finished before the budget ran out.
    #[inline]
    fn climb_within_budget(&self, shape: &mut Shape<Node>) -> usize {
        let mut budget = STEPS_PER_NODE * shape.len();
        for (done, &JoinNode { node, semi }) in self.joins.iter().enumerate() {
            let mut ancestor = shape.parent(node);
            while ancestor > semi {
                let Some(left) = budget.checked_sub(1) else { return done };
                budget = left;
                ancestor = shape.parent(ancestor);
            }
            shape.set_parent(node, ancestor);
        }
        self.joins.len()
    }

    /// Step 2 for all but the first `done` join nodes, in O(log n) time each.
    #[cold]
    fn climb_by_jumps(&mut self, done: usize, shape: &mut Shape<Node>) {
        let (jumps, mut joins) = (&mut self.jumps, self.joins[done..].iter().peekable());
        jumps.reset(shape.len());
        for w in (1..shape.len()).map(Node::new) {
            let parent = shape.parent(w);
            let semi = joins.next_if(|join| join.node == w).map_or(parent, |join| join.semi);
            let dominator = jumps.climb(parent, |ancestor| ancestor > semi);
            shape.set_parent(w, dominator);
            jumps.attach(w, dominator);
        }
    }
}
