//! An owned copy of a graph, with its edges stored both ways.

use alloc::vec::Vec;
use core::{fmt, mem};

use super::EdgeList;
use crate::index::{Block, Buckets, Index, Table};
use crate::names::{Id, Names};
use crate::{Cfg, DepthFirstOrder, Edge, Numbering, Predecessors, Sink};

/// A snapshot of any graph that knows predecessors, edge slots and reverse postorder.
///
/// It speaks in the IR's own ids, and is itself a [`Cfg`] with the same answers as the original.
/// Building it takes O(n + m) time and space for `n` blocks and `m` edges. A block that it does not
/// know has no edges.
///
/// ```
/// use meetpoint::{Edge, FlatCfg};
///
/// let switch: [&[usize]; 3] = [&[1, 2, 2], &[2], &[]];
/// let flat = FlatCfg::new(&meetpoint::from_fn([0], |b, out| out.extend(switch[b])));
/// assert_eq!(flat.predecessors(2), [0, 0, 1]);
/// assert_eq!(flat.incoming_edges(2).nth(1), Some(Edge { from: 0, slot: 2 }));
/// assert!(flat.is_critical(Edge { from: 0, slot: 1 }));
/// ```
#[derive(Clone)]
pub struct FlatCfg<N: Numbering> {
    ids: Names<N, Block>,
    entries: Vec<Id<N>>,
    is_entry: Table<Block, bool>,
    successors: Buckets<Block, Id<N>>,
    predecessors: Buckets<Block, Id<N>>,
    /// The slot of each edge in `predecessors`.
    incoming_slots: Buckets<Block, u32>,
    order: DepthFirstOrder<N>,
    list: EdgeList,
    sink: Sink<Id<N>>,
}

impl<N: Numbering> FlatCfg<N> {
    /// Copies `cfg`.
    pub fn new<G: Cfg<Block = N::Id, Numbering = N> + ?Sized>(cfg: &G) -> Self {
        let mut flat = Self {
            ids: Names::default(),
            entries: Vec::new(),
            is_entry: Table::default(),
            successors: Buckets::default(),
            predecessors: Buckets::default(),
            incoming_slots: Buckets::default(),
            order: DepthFirstOrder::empty(),
            list: EdgeList::default(),
            sink: Sink::new(),
        };
        flat.recompute(cfg);
        flat
    }

    /// Copies `cfg`, reusing this value's memory.
    pub fn recompute<G: Cfg<Block = N::Id, Numbering = N> + ?Sized>(&mut self, cfg: &G) {
        self.list.read(cfg, &mut self.ids, &mut self.sink);
        self.sort_edges();
        let mut order = mem::replace(&mut self.order, DepthFirstOrder::empty());
        order.recompute(self);
        self.order = order;
    }

    fn sort_edges(&mut self) {
        let id = |block: Block| self.ids.id(block);
        let (count, edges) = (self.list.block_count(), self.list.ends().iter());
        self.entries.clear();
        self.entries.extend(self.list.entries.iter().copied().map(id));
        self.is_entry.reset(count, false);
        self.list.entries.iter().for_each(|&entry| self.is_entry[entry] = true);
        self.successors.refill(count, edges.clone().map(|&(from, to)| (from, id(to))));
        self.predecessors.refill(count, edges.clone().map(|&(from, to)| (to, id(from))));
        let slot = |index: usize, from| (index - self.successors.span_of(from).start) as u32;
        let slots = edges.enumerate().map(|(index, &(from, to))| (to, slot(index, from)));
        self.incoming_slots.refill(count, slots);
    }

    /// The entries, in order.
    pub fn entries(&self) -> &[N::Id] {
        &self.entries
    }

    /// Every block, in layout order.
    pub fn blocks(&self) -> &[N::Id] {
        &self.ids.ids
    }

    /// Where `block` stands in [`blocks`](Self::blocks).
    #[inline]
    pub fn layout_index(&self, block: N::Id) -> Option<usize> {
        self.ids.number(block).map(Block::index)
    }

    /// The number of edges, parallel ones counted each.
    pub fn edge_count(&self) -> usize {
        self.list.edge_count()
    }

    /// The target of each edge out of `block`, by slot.
    #[inline]
    pub fn successors(&self, block: N::Id) -> &[N::Id] {
        self.ids.number(block).map_or(&[], |block| &self.successors[block])
    }

    /// The source of each edge into `block`, reachable or not, in layout order.
    #[inline]
    pub fn predecessors(&self, block: N::Id) -> &[N::Id] {
        self.ids.number(block).map_or(&[], |block| &self.predecessors[block])
    }

    /// The edges into `block`, in the order of [`predecessors`](Self::predecessors).
    pub fn incoming_edges(
        &self,
        block: N::Id,
    ) -> impl DoubleEndedIterator<Item = Edge<N::Id>> + ExactSizeIterator + Clone {
        let span = self.ids.number(block).map_or(0..0, |block| self.predecessors.span_of(block));
        span.map(|index| Edge {
            from: self.predecessors.items[index],
            slot: self.incoming_slots.items[index] as usize,
        })
    }

    /// The block that `edge` leads to, if there is such an edge.
    pub fn target(&self, edge: Edge<N::Id>) -> Option<N::Id> {
        self.successors(edge.from).get(edge.slot).copied()
    }

    /// Whether `edge` is one of several ways out of its source, and of several into its target. The
    /// start of a run is a way into an entry.
    pub fn is_critical(&self, edge: Edge<N::Id>) -> bool {
        let is_shared = |target| {
            let is_entry = self.ids.number(target).is_some_and(|it| self.is_entry[it]);
            self.predecessors(target).len() > 1 || is_entry
        };
        self.successors(edge.from).len() > 1 && self.target(edge).is_some_and(is_shared)
    }

    /// The reachable blocks in preorder, postorder and reverse postorder.
    pub fn order(&self) -> &DepthFirstOrder<N> {
        &self.order
    }
}

impl<N: Numbering> Cfg for FlatCfg<N> {
    type Block = N::Id;
    type Numbering = N;

    fn entries(&self, out: &mut Sink<N::Id>) {
        out.extend(&self.entries);
    }

    #[inline]
    fn successors(&self, block: N::Id, out: &mut Sink<N::Id>) {
        out.extend(self.successors(block));
    }

    fn blocks(&self, out: &mut Sink<N::Id>) {
        out.extend(self.blocks());
    }

    fn block_count_hint(&self) -> usize {
        self.ids.len()
    }
}

impl<N: Numbering> Predecessors for FlatCfg<N> {
    #[inline]
    fn predecessors(&self, block: N::Id, out: &mut Sink<N::Id>) {
        out.extend(self.predecessors(block));
    }
}

/// Prints each block with its successors.
impl<N: Numbering<Id: fmt::Debug>> fmt::Debug for FlatCfg<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.blocks().iter().map(|&b| (b, self.successors(b)))).finish()
    }
}
