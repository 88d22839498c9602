//! Depth-first orders.
//!
//! The search takes the entries in order and each block's last successor first, as LLVM's cycle
//! analysis does. Reverse postorder therefore lists a branch's first arm first. It
//! takes O(n + m) time and space for `n` blocks and `m` edges.

use alloc::vec::Vec;
use core::fmt;

use super::{Node, NodeNames, Search};
use crate::index::{Table, clear_for};
use crate::names::Id;
use crate::{Cfg, Numbering, Sink};

/// The reachable blocks in preorder, postorder and reverse postorder.
///
/// ```
/// use meetpoint::DepthFirstOrder;
///
/// let diamond: [&[usize]; 4] = [&[1, 2], &[3], &[3], &[]];
/// let order = DepthFirstOrder::new(&meetpoint::from_fn([0], |b, out| out.extend(diamond[b])));
/// assert!(order.preorder().eq([0, 2, 3, 1]));
/// assert!(order.reverse_postorder().eq([0, 1, 2, 3]));
/// ```
#[derive(Clone)]
pub struct DepthFirstOrder<N: Numbering> {
    ids: NodeNames<N>,
    reverse_postorder: Vec<Id<N>>,
    /// Each node's index in `reverse_postorder`.
    indices: Table<Node, u32>,
    search: Search,
    stack: Sink<Id<N>>,
}

impl<N: Numbering> DepthFirstOrder<N> {
    /// Searches `cfg`.
    pub fn new<G: Cfg<Block = N::Id, Numbering = N> + ?Sized>(cfg: &G) -> Self {
        let mut order = Self::empty();
        order.recompute(cfg);
        order
    }

    pub(crate) fn empty() -> Self {
        Self {
            ids: NodeNames::default(),
            reverse_postorder: Vec::new(),
            indices: Table::default(),
            search: Search::default(),
            stack: Sink::new(),
        }
    }

    /// Searches `cfg`, reusing this value's memory.
    pub fn recompute<G: Cfg<Block = N::Id, Numbering = N> + ?Sized>(&mut self, cfg: &G) {
        self.search.run(cfg, &mut self.ids, &mut self.stack);
        let Self { ids, reverse_postorder, indices, search, .. } = self;
        clear_for(reverse_postorder, ids.all().len());
        reverse_postorder.extend_from_slice(ids.all());
        indices.reset(search.len(), 0);
        let (blocks, mut left) = (reverse_postorder.as_mut_slice(), ids.all().len());
        search.for_each_in_postorder(|node| {
            left -= 1;
            (blocks[left], indices[node]) = (ids.real_block(node), left as u32);
        });
    }

    /// Whether an entry reaches `block`.
    pub fn is_reachable(&self, block: N::Id) -> bool {
        self.ids.node(block) != Node::ROOT
    }

    /// The blocks in the order that the search first meets them.
    pub fn preorder(&self) -> impl DoubleEndedIterator<Item = N::Id> + ExactSizeIterator + Clone {
        self.ids.all().iter().copied()
    }

    /// The blocks in the order that the search is done with them.
    pub fn postorder(&self) -> impl DoubleEndedIterator<Item = N::Id> + ExactSizeIterator + Clone {
        self.reverse_postorder().rev()
    }

    /// The blocks in an order in which only back edges, which close a cycle, run backwards.
    pub fn reverse_postorder(
        &self,
    ) -> impl DoubleEndedIterator<Item = N::Id> + ExactSizeIterator + Clone {
        self.reverse_postorder.iter().copied()
    }

    /// Where `block` stands in reverse postorder, if it is reachable.
    pub fn reverse_postorder_index(&self, block: N::Id) -> Option<usize> {
        let node = self.ids.node(block);
        (node != Node::ROOT).then(|| self.indices[node] as usize)
    }
}

/// Prints the preorder number of each block, in reverse postorder.
impl<N: Numbering> fmt::Debug for DepthFirstOrder<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(self.reverse_postorder().map(|block| self.ids.node(block).0))
            .finish()
    }
}
