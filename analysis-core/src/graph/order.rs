//! Depth-first orders.
//!
//! The search takes the entries in order and each block's last successor first, as LLVM's cycle
//! analysis does. Reverse postorder therefore lists a branch's first arm first. It
//! takes O(n + m) time and space for `n` blocks and `m` edges.

use alloc::vec::Vec;

use super::{Node, Search};
use crate::id_map::{Id, IdMap};
use crate::support::Table;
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
#[derive(Clone, Debug)]
pub struct DepthFirstOrder<N: Numbering> {
    ids: IdMap<N>,
    postorder: Vec<Node>,
    /// Each node's index in `postorder`.
    finish: Table<Node, u32>,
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
            ids: IdMap::default(),
            postorder: Vec::new(),
            finish: Table::default(),
            search: Search::default(),
            stack: Sink::new(),
        }
    }

    /// Searches `cfg`, reusing this value's memory.
    pub fn recompute<G: Cfg<Block = N::Id, Numbering = N> + ?Sized>(&mut self, cfg: &G) {
        self.search.run(cfg, &mut self.ids, &mut self.stack);
        sort_by_finish(&self.search, &mut self.postorder, &mut self.finish);
    }

    /// Whether an entry reaches `block`.
    pub fn is_reachable(&self, block: N::Id) -> bool {
        self.ids.node(block) != Node::ROOT
    }

    /// The blocks in the order that the search first meets them.
    pub fn preorder(&self) -> impl DoubleEndedIterator<Item = N::Id> + ExactSizeIterator + Clone {
        self.ids.ids.iter().copied()
    }

    /// The blocks in the order that the search is done with them.
    pub fn postorder(&self) -> impl DoubleEndedIterator<Item = N::Id> + ExactSizeIterator + Clone {
        self.ids.blocks(&self.postorder)
    }

    /// The blocks in an order in which only edges that close a cycle run backwards.
    pub fn reverse_postorder(
        &self,
    ) -> impl DoubleEndedIterator<Item = N::Id> + ExactSizeIterator + Clone {
        self.postorder().rev()
    }

    /// Where `block` stands in reverse postorder, if it is reachable.
    pub fn reverse_postorder_index(&self, block: N::Id) -> Option<usize> {
        let node = self.ids.node(block);
        (node != Node::ROOT).then(|| self.postorder.len() - 1 - self.finish[node] as usize)
    }
}

fn sort_by_finish(search: &Search, postorder: &mut Vec<Node>, finish: &mut Table<Node, u32>) {
    postorder.clear();
    postorder.reserve(search.len() - 1);
    finish.reset(search.len(), 0);
    let mut open = Node::ROOT;
    // Meeting a node means that the search is done with every open node below its parent.
    for next in search.nodes().chain([Node::ROOT]) {
        while open != search.parent(next) {
            finish[open] = postorder.len() as u32;
            postorder.push(open);
            open = search.parent(open);
        }
        open = next;
    }
}
