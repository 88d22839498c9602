//! Post-dominator trees.
//!
//! # Definition
//!
//! Add a *virtual exit*, with an edge from each block without successors, from each exit that the
//! caller names, and from the blocks that the [`InfiniteLoops`] policy picks. Block `a`
//! *post-dominates* `b` when `b` reaches the virtual exit, and every path by which it does visits `a`.
//!
//! # Algorithm
//!
//! Copy the edges, search them backwards from the exits, and only if that misses a block look for
//! endless loops and search on from there. The rest is the dominator tree's code.
//!
//! # Complexity
//!
//! That of dominators, except under [`InfiniteLoops::Llvm`].

use alloc::vec::Vec;
use core::fmt;

use super::rooting::Rooting;
use super::{InfiniteLoops, Tree, WalkEvent};
use crate::graph::{EdgeList, Node};
use crate::index::{Block, Index, clear_for};
use crate::names::{Id, Names};
use crate::{Cfg, Numbering};

/// Which blocks lie on every path from which others to an exit.
///
/// The tree is rooted at a virtual exit, and covers blocks that no entry reaches too. A block that
/// is outside it (under [`InfiniteLoops::Ignore`], or by being newer than the tree) has no
/// immediate post-dominator, post-dominates nothing and is post-dominated by nothing.
///
/// ```
/// use meetpoint::{InfiniteLoops, PostDominatorTree};
///
/// // Block 0 either returns through 1 or spins in 2.
/// let graph: [&[usize]; 3] = [&[1, 2], &[], &[2]];
/// let cfg = meetpoint::from_fn([0], |b, out| out.extend(graph[b]));
/// assert!(!PostDominatorTree::new(&cfg).post_dominates(1, 0));
/// assert!(PostDominatorTree::with_policy(&cfg, InfiniteLoops::Ignore).post_dominates(1, 0));
/// ```
#[derive(Clone)]
pub struct PostDominatorTree<N: Numbering> {
    pub(crate) tree: Tree<N>,
    /// The graph in layout order, for the analyses that need edge slots or blocks outside the tree.
    pub(crate) graph: EdgeList,
    pub(crate) layout: Vec<Id<N>>,
    pub(crate) added_exits: Vec<Id<N>>,
    pub(crate) rooting: Rooting,
}

impl<N: Numbering> PostDominatorTree<N> {
    /// Computes the post-dominator tree of `cfg` under [`InfiniteLoops::Backedges`].
    pub fn new<G: Cfg<Block = N::Id, Numbering = N> + ?Sized>(cfg: &G) -> Self {
        Self::with_policy(cfg, InfiniteLoops::default())
    }

    /// Computes the tree under `policy`.
    pub fn with_policy<G: Cfg<Block = N::Id, Numbering = N> + ?Sized>(
        cfg: &G,
        policy: InfiniteLoops,
    ) -> Self {
        Self::with_exits(cfg, policy, [])
    }

    /// Computes the tree under `policy`, with `exits` counted as exits although they have
    /// successors: say, blocks that may throw. Any that is not in the graph is ignored.
    pub fn with_exits<G: Cfg<Block = N::Id, Numbering = N> + ?Sized>(
        cfg: &G,
        policy: InfiniteLoops,
        exits: impl IntoIterator<Item = N::Id>,
    ) -> Self {
        let mut tree = Self::empty(policy);
        tree.recompute_with_exits(cfg, exits);
        tree
    }

    fn empty(policy: InfiniteLoops) -> Self {
        let (tree, graph, layout, added_exits) = Default::default();
        Self { tree, graph, layout, added_exits, rooting: Rooting::new(policy) }
    }

    /// The tree of a graph that has been read already.
    pub(crate) fn of_graph(
        graph: &EdgeList,
        names: &Names<N, Block>,
        policy: InfiniteLoops,
        exits: &[N::Id],
    ) -> Self {
        let mut tree = Self::empty(policy);
        (tree.graph, tree.tree.ids.0) = (graph.clone(), names.clone());
        tree.added_exits.extend(exits);
        tree.solve();
        tree
    }

    /// Computes the tree of `cfg` in place, with the same policy and added exits. It allocates only
    /// to outgrow every earlier graph.
    pub fn recompute<G: Cfg<Block = N::Id, Numbering = N> + ?Sized>(&mut self, cfg: &G) {
        self.graph.read(cfg, &mut self.tree.ids.0, &mut self.tree.sink);
        self.solve();
    }

    /// Builds the tree of `self.graph`, whose blocks are still named in layout order.
    #[inline]
    fn solve(&mut self) {
        let added = self.added_exits.iter().filter_map(|&exit| self.tree.ids.0.number(exit));
        clear_for(&mut self.rooting.roots, 4);
        self.rooting.roots.extend(added);
        self.rooting.search(&self.graph, &mut self.tree.search);
        self.renumber();
        self.tree.finish();
    }

    /// Like [`recompute`](Self::recompute), with `exits` in place of those added before.
    pub fn recompute_with_exits<G: Cfg<Block = N::Id, Numbering = N> + ?Sized>(
        &mut self,
        cfg: &G,
        exits: impl IntoIterator<Item = N::Id>,
    ) {
        self.added_exits.clear();
        self.added_exits.extend(exits);
        self.recompute(cfg);
    }

    /// Turns the map from layout order to search order.
    fn renumber(&mut self) {
        let Names { lookup, ids, self_numbered, .. } = &mut self.tree.ids.0;
        if core::mem::take(self_numbered) > 0 {
            lookup.reset(ids.len());
        }
        clear_for(&mut self.layout, ids.len());
        self.layout.extend_from_slice(ids);
        ids.truncate(self.tree.search.len() - 1);
        let ids = ids.as_mut_slice();
        for (&block, node) in self.layout.iter().zip(self.rooting.nodes()) {
            // A block outside the tree has the root's node, and so becomes absent.
            let number = node.0.wrapping_sub(1);
            *lookup.entry(block) = number;
            if let Some(slot) = ids.get_mut(number as usize) {
                *slot = block;
            }
        }
    }

    /// The node of `block`; the root if it is outside the tree.
    pub(crate) fn node_of(&self, block: Block) -> Node {
        self.rooting.node_of(block)
    }

    pub(crate) fn node_reaches_exit(&self, node: Node) -> bool {
        node != Node::ROOT && node < self.rooting.first_endless
    }

    /// The policy that the tree was computed under.
    pub fn policy(&self) -> InfiniteLoops {
        self.rooting.policy
    }

    /// The blocks with an edge to the virtual exit, in layout order.
    pub fn roots(&self) -> impl DoubleEndedIterator<Item = N::Id> + ExactSizeIterator + Clone {
        self.rooting.roots.iter().map(|root| self.layout[root.index()])
    }

    /// Whether `block` is in the tree.
    #[inline]
    pub fn contains(&self, block: N::Id) -> bool {
        self.tree.has(block)
    }

    /// Whether `block` reaches a block without successors or an added exit, whatever the policy.
    #[inline]
    pub fn reaches_exit(&self, block: N::Id) -> bool {
        self.node_reaches_exit(self.tree.ids.node(block))
    }

    /// Whether `a` post-dominates `b`, in constant time. A block in the tree post-dominates itself.
    #[inline]
    pub fn post_dominates(&self, a: N::Id, b: N::Id) -> bool {
        self.tree.is_above(a, b)
    }

    /// Whether `a` post-dominates `b` and is another block.
    #[inline]
    pub fn strictly_post_dominates(&self, a: N::Id, b: N::Id) -> bool {
        a != b && self.post_dominates(a, b)
    }

    /// The parent of `block` in the tree, unless that is the virtual exit.
    #[inline]
    pub fn immediate_post_dominator(&self, block: N::Id) -> Option<N::Id> {
        self.tree.parent(block)
    }

    /// The deepest block that post-dominates both `a` and `b`, in O(log n) time.
    pub fn nearest_common_post_dominator(&self, a: N::Id, b: N::Id) -> Option<N::Id> {
        self.tree.common_ancestor(a, b)
    }

    /// The number of blocks that strictly post-dominate `block`, if it is in the tree.
    #[inline]
    pub fn depth(&self, block: N::Id) -> Option<usize> {
        self.tree.depth(block)
    }

    /// The children of the virtual exit: the roots, and blocks whose paths meet only there.
    pub fn top_level(&self) -> impl Iterator<Item = N::Id> + Clone {
        self.tree.top_level()
    }

    /// The blocks whose immediate post-dominator is `block`, in the order of
    /// [`preorder`](Self::preorder).
    pub fn children(&self, block: N::Id) -> impl Iterator<Item = N::Id> + Clone {
        self.tree.children(block)
    }

    /// The post-dominators of `block`, from itself towards the exit.
    pub fn ancestors(&self, block: N::Id) -> impl Iterator<Item = N::Id> + Clone {
        self.tree.ancestors(block)
    }

    /// The blocks that `block` post-dominates, in preorder, starting with itself.
    pub fn descendants(
        &self,
        block: N::Id,
    ) -> impl DoubleEndedIterator<Item = N::Id> + ExactSizeIterator + Clone {
        self.tree.subtree(block)
    }

    /// The blocks of the tree in a preorder that depends on the graph alone. Reversed, it is a
    /// postorder.
    pub fn preorder(&self) -> impl DoubleEndedIterator<Item = N::Id> + ExactSizeIterator + Clone {
        self.tree.preorder()
    }

    /// Walks the tree in preorder, entering and leaving each block.
    pub fn walk(&self) -> impl Iterator<Item = WalkEvent<N::Id>> + Clone {
        self.tree.walk()
    }

    /// Why `a` does not post-dominate `b`: a shortest path from `b` to one of the
    /// [`roots`](Self::roots) that avoids `a`.
    ///
    /// `None` if `a` does post-dominate `b`, or `b` is outside the tree. Takes O(n + m) time.
    pub fn path_avoiding(&self, a: N::Id, b: N::Id) -> Option<Vec<N::Id>> {
        self.tree.path_back_avoiding(a, b)
    }
}

/// Prints the policy, and each block of the tree with its immediate post-dominator.
impl<N: Numbering<Id: fmt::Debug>> fmt::Debug for PostDominatorTree<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PostDominatorTree").field(&self.policy()).field(&self.tree).finish()
    }
}
