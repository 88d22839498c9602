//! A graph in which edges have numbers too, for tables by edge.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::lists::Lists;
use crate::graph::EdgeList;
use crate::id_map::IdMap;
use crate::support::{clear_for, refill_with};
use crate::{Cfg, Dense, DepthFirstOrder, Edge, Numbering, Sink};

/// Edges are numbered by source, and then by slot.
#[derive(Clone, Debug, Default)]
pub(crate) struct Edges {
    entries: Vec<u32>,
    is_entry: Vec<bool>,
    /// By block; an edge's number is its place among the items.
    targets: Lists<u32>,
    /// By edge.
    sources: Vec<u32>,
    /// By block, ascending.
    incoming: Lists<u32>,
}

impl Edges {
    pub(crate) fn new(entries: Vec<u32>, targets: Lists<u32>) -> Self {
        let mut edges = Self { entries, targets, ..Self::default() };
        edges.index();
        edges
    }

    /// Copies `cfg`, and numbers its blocks in layout order.
    pub(crate) fn read<G: Cfg + ?Sized>(cfg: &G) -> (IdMap<G::Numbering>, Self) {
        let (mut ids, mut list, mut edges) = <(_, EdgeList, Self)>::default();
        list.read(cfg, &mut ids, &mut Sink::new());
        edges.refill(&list);
        (ids, edges)
    }

    /// Becomes the graph of `list`, keeping the allocations.
    pub(crate) fn refill(&mut self, list: &EdgeList) {
        clear_for(&mut self.entries, list.entries.len());
        self.entries.extend(list.entries.iter().map(|entry| entry.0));
        self.targets.refill(list.vertex_count, list.edges.iter().map(|(from, to)| (from.0, to.0)));
        self.index();
    }

    /// Derives the other tables from `entries` and `targets`.
    fn index(&mut self) {
        let Self { entries, is_entry, targets, sources, incoming } = self;
        let count = targets.key_count();
        refill_with(is_entry, count, false);
        entries.iter().for_each(|&entry| is_entry[entry as usize] = true);
        clear_for(sources, targets.items.len());
        for block in targets.keys() {
            sources.resize(targets.range(block).end as usize, block);
        }
        incoming.refill(count, targets.items.iter().copied().zip(0..sources.len() as u32));
    }

    pub(crate) fn block_count(&self) -> usize {
        self.blocks().len()
    }

    pub(crate) fn edge_count(&self) -> usize {
        self.sources.len()
    }

    pub(crate) fn blocks(&self) -> Range<u32> {
        self.targets.keys()
    }

    #[inline]
    pub(crate) fn is_entry(&self, block: u32) -> bool {
        self.is_entry[block as usize]
    }

    #[inline]
    pub(crate) fn outgoing(&self, block: u32) -> Range<u32> {
        self.targets.range(block)
    }

    #[inline]
    pub(crate) fn incoming(&self, block: u32) -> &[u32] {
        &self.incoming[block]
    }

    #[inline]
    pub(crate) fn source(&self, edge: u32) -> u32 {
        self.sources[edge as usize]
    }

    #[inline]
    pub(crate) fn target(&self, edge: u32) -> u32 {
        self.targets.items[edge as usize]
    }

    #[inline]
    pub(crate) fn successors(&self, block: u32) -> &[u32] {
        &self.targets[block]
    }

    /// The source of each incoming edge.
    #[inline]
    pub(crate) fn predecessors(&self, block: u32) -> impl Iterator<Item = u32> {
        self.incoming(block).iter().map(|&edge| self.source(edge))
    }

    /// By edge, its index among the edges into its target.
    pub(crate) fn arrivals(&self) -> Vec<u32> {
        let mut counts = vec![0; self.block_count()];
        let arrive = |&target: &u32| {
            counts[target as usize] += 1;
            counts[target as usize] - 1
        };
        self.targets.items.iter().map(arrive).collect()
    }

    /// `edge` in the IR's own ids.
    pub(crate) fn name<N: Numbering>(&self, edge: u32, blocks: &IdMap<N>) -> Edge<N::Id> {
        let from = self.source(edge);
        Edge { from: blocks.id(from), slot: (edge - self.outgoing(from).start) as usize }
    }

    /// Orders every block. In reverse postorder the unreachable ones come first.
    pub(crate) fn order_all(&self, order: &mut DepthFirstOrder<Dense<u32>>) {
        order.recompute(self);
        if order.preorder().len() < self.block_count() {
            order.recompute(&EnteredAnywhere(self));
        }
    }

    /// Like `order_all`, into a new order.
    pub(crate) fn order_of_all(&self) -> DepthFirstOrder<Dense<u32>> {
        let mut order = DepthFirstOrder::empty();
        self.order_all(&mut order);
        order
    }
}

/// The graph with every block as a further entry, after its own.
struct EnteredAnywhere<'a>(&'a Edges);

impl Cfg for EnteredAnywhere<'_> {
    type Block = u32;
    type Numbering = Dense<u32>;

    fn entries(&self, out: &mut Sink<u32>) {
        out.extend(self.0.entries.iter().copied().chain(self.0.blocks()));
    }

    fn successors(&self, block: u32, out: &mut Sink<u32>) {
        out.extend(self.0.successors(block));
    }

    fn blocks(&self, out: &mut Sink<u32>) {
        out.extend(self.0.blocks());
    }

    fn block_count_hint(&self) -> usize {
        self.0.block_count()
    }
}

impl Cfg for Edges {
    type Block = u32;
    type Numbering = Dense<u32>;

    fn entries(&self, out: &mut Sink<u32>) {
        out.extend(&self.entries);
    }

    #[inline]
    fn successors(&self, block: u32, out: &mut Sink<u32>) {
        out.extend(self.successors(block));
    }

    fn blocks(&self, out: &mut Sink<u32>) {
        out.extend(self.blocks());
    }

    fn block_count_hint(&self) -> usize {
        self.block_count()
    }
}
