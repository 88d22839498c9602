//! Iterated dominance frontiers.
//!
//! # Definition
//!
//! The *iterated frontier* of a set of blocks is the least set that holds the frontier of each of
//! them and of each of its own members. It is where a variable written in those blocks needs phis.
//!
//! # Algorithm
//!
//! A worklist starts with the given blocks. Each block taken from it adds its frontier to the
//! answer and to the worklist. Frontiers overlap, so listing each in full would be quadratic.
//! Instead they are read from the index in `join_edges.rs`, and each join edge is hidden once it
//! has been followed. Sreedhar and Gao, who are cited there, avoid the repeats by taking the
//! deepest block first. Hiding edges needs no order.
//!
//! # Example
//!
//! ```text
//!       .-------------.
//!       v             |
//! 1 --> 2 <--> 3 ---> 4
//!       |             ^
//!       '----> 5 -----'
//! ```
//!
//! A variable is written in block 3. Listing its frontier follows and hides 3→2 and 3→4, and adds
//! blocks 2 and 4. The frontier of 2 would come from 3→2, which is hidden. That of 4 follows 4→2,
//! and 2 is in the answer already. So the variable needs phis in 2 and 4, and no edge was followed
//! twice.
//!
//! # Complexity
//!
//! For `n` blocks and `m` edges: O(n + m) to build. A query takes O(log n) for each given block and
//! for each edge into the frontiers that it opens, so at most O((n + m) log n), and far less for a
//! variable that is local to a few blocks of a large function.

use alloc::vec::Vec;
use core::fmt;

use super::{JoinEdges, Tree};
use crate::graph::{Node, NodeNames, Search};
use crate::index::Table;
use crate::names::Id;
use crate::support::Shape;
use crate::{DominatorTree, Numbering, PostDominatorTree};

/// Answers any number of iterated-frontier queries on one tree, without building the frontiers.
///
/// Queries take `&mut self` only for their scratch space.
///
/// ```
/// use meetpoint::{DominatorTree, IteratedFrontiers};
///
/// // A diamond (1 to 4) inside a loop.
/// let graph: [&[usize]; 6] = [&[1], &[2, 3], &[4], &[4], &[1, 5], &[]];
/// let tree = DominatorTree::new(&meetpoint::from_fn([0], |b, out| out.extend(graph[b])));
/// let mut frontiers = IteratedFrontiers::forward(&tree);
/// assert_eq!(frontiers.of([2]), [1, 4]);
/// assert_eq!(frontiers.pruned([2], |block| block == 4), [4]);
/// ```
#[derive(Clone)]
pub struct IteratedFrontiers<N: Numbering> {
    ids: NodeNames<N>,
    search: FrontierSearch,
    answer: Vec<Id<N>>,
}

/// The queries, on nodes.
#[derive(Clone, Default)]
struct FrontierSearch {
    joins: JoinEdges,
    marks: Table<Node, Mark>,
    /// The nodes whose marks are set, in the order they were met.
    met: Vec<Node>,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Mark {
    is_given: bool,
    /// Whether the node has been found in a frontier, and if so whether it is in the answer.
    is_member: Option<bool>,
}

impl<N: Numbering> IteratedFrontiers<N> {
    /// Prepares for queries on dominance frontiers.
    pub fn forward(dominators: &DominatorTree<N>) -> Self {
        Self::new(&dominators.tree)
    }

    /// Prepares for queries on post-dominance frontiers, whose iteration is the closure of control
    /// dependence.
    pub fn backward(post_dominators: &PostDominatorTree<N>) -> Self {
        Self::new(&post_dominators.tree)
    }

    /// Like [`forward`](Self::forward), reusing this value's memory.
    pub fn recompute_forward(&mut self, dominators: &DominatorTree<N>) {
        self.refill(&dominators.tree);
    }

    /// Like [`backward`](Self::backward), reusing this value's memory.
    pub fn recompute_backward(&mut self, post_dominators: &PostDominatorTree<N>) {
        self.refill(&post_dominators.tree);
    }

    fn new(tree: &Tree<N>) -> Self {
        let (ids, search, answer) = Default::default();
        let mut frontiers = Self { ids, search, answer };
        frontiers.refill(tree);
        frontiers
    }

    fn refill(&mut self, tree: &Tree<N>) {
        self.ids.clone_from(&tree.ids);
        self.search.refill(&tree.search, &tree.shape);
    }

    /// The iterated frontier of `blocks`, without duplicates, in an order that depends only on the
    /// graph. Blocks outside the tree add nothing.
    pub fn of(&mut self, blocks: impl IntoIterator<Item = N::Id>) -> &[N::Id] {
        self.pruned(blocks, |_| true)
    }

    /// Like [`of`](Self::of), but a block for which `is_live_in` is false is left out, and its own
    /// frontier is not followed unless it is one of `blocks`. That test is asked once per block.
    pub fn pruned(
        &mut self,
        blocks: impl IntoIterator<Item = N::Id>,
        mut is_live_in: impl FnMut(N::Id) -> bool,
    ) -> &[N::Id] {
        let Self { ids, search, answer } = self;
        let given = blocks.into_iter().map(|block| ids.node(block));
        let members = search.pruned(given, |join| is_live_in(ids.real_block(join)));
        answer.clear();
        answer.extend(members.iter().map(|&node| ids.real_block(node)));
        answer
    }
}

impl FrontierSearch {
    fn refill(&mut self, search: &Search, dominators: &Shape<Node>) {
        self.joins.refill(search, dominators);
        self.marks.reset(search.len(), Mark::default());
        self.met.clear();
    }

    /// [`IteratedFrontiers::pruned`], in preorder.
    fn pruned(
        &mut self,
        given: impl Iterator<Item = Node>,
        mut is_live_in: impl FnMut(Node) -> bool,
    ) -> &[Node] {
        // Cleaning up first, not last, stays right even after a caller's closure has panicked.
        self.joins.restore();
        self.met.drain(..).for_each(|node| self.marks[node] = Mark::default());
        let Self { joins, marks, met } = self;
        for node in given {
            if !core::mem::replace(&mut marks[node].is_given, true) {
                met.push(node);
            }
        }
        let mut done = 0;
        while let Some(&node) = met.get(done) {
            done += 1;
            if marks[node].is_given || marks[node].is_member == Some(true) {
                joins.take_frontier(node, |join| {
                    if marks[join] == Mark::default() {
                        met.push(join);
                    }
                    marks[join].is_member.get_or_insert_with(|| is_live_in(join));
                });
            }
        }
        met.retain(|&node| core::mem::take(&mut marks[node]).is_member == Some(true));
        met.sort_unstable();
        met
    }
}

impl<N: Numbering> fmt::Debug for IteratedFrontiers<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("IteratedFrontiers").finish_non_exhaustive()
    }
}
