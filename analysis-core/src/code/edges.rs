//! A graph in which edges have numbers too, for tables by edge.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use fixedbitset::FixedBitSet;

use super::lists::Lists;
use crate::graph::EdgeList;
use crate::id_map::IdMap;
use crate::{Cfg, Dense, DepthFirstOrder, Edge, Numbering, Sink};

/// Edges are numbered by source, and then by slot.
#[derive(Clone, Debug)]
pub(crate) struct Edges {
    entries: Vec<u32>,
    is_entry: FixedBitSet,
    /// By block; an edge's number is its place among the items.
    targets: Lists<u32>,
    /// By edge.
    sources: Vec<u32>,
    /// By block, ascending.
    incoming: Lists<u32>,
}

impl Edges {
    pub(crate) fn new(entries: Vec<u32>, targets: Lists<u32>) -> Self {
        let count = targets.keys().len();
        let mut is_entry = FixedBitSet::with_capacity(count);
        is_entry.extend(entries.iter().map(|&entry| entry as usize));
        let mut sources = Vec::with_capacity(targets.items.len());
        for block in targets.keys() {
            sources.resize(targets.range(block).end as usize, block);
        }
        let incoming =
            Lists::group(count, targets.items.iter().copied().zip(0..sources.len() as u32));
        Self { entries, is_entry, targets, sources, incoming }
    }

    /// Copies `cfg`, and numbers its blocks in layout order.
    pub(crate) fn read<G: Cfg + ?Sized>(cfg: &G) -> (IdMap<G::Numbering>, Self) {
        let (mut ids, mut list) = (IdMap::default(), EdgeList::default());
        list.read(cfg, &mut ids, &mut Sink::new());
        let targets = Lists::group(ids.len(), list.edges.iter().map(|(from, to)| (from.0, to.0)));
        (ids, Self::new(list.entries.iter().map(|entry| entry.0).collect(), targets))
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

    /// Every block: the unreachable ones first, and then the others in reverse postorder.
    pub(crate) fn reverse_postorder_of_all(&self) -> Vec<u32> {
        let mut order = DepthFirstOrder::new(self);
        if order.preorder().len() < self.block_count() {
            let unreachable = self.blocks().filter(|&block| !order.is_reachable(block));
            let entries = self.entries.iter().copied().chain(unreachable).collect();
            order.recompute(&Self { entries, ..self.clone() });
        }
        order.reverse_postorder().collect()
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
