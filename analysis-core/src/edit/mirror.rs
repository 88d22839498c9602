//! An editor's own copy of the graph, in which each edit takes constant time.

use alloc::vec::Vec;
use core::iter;

use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use super::Block;
use crate::index::{Index, Packed, Span, Table, index_type};
use crate::names::Names;
use crate::{Cfg, Sink};

index_type! {
    /// An edge under edit. It keeps its number when either of its ends changes.
    EditedEdge
}

/// The most edges out of a block that are searched one by one.
const MOST_SCANNED: usize = 8;

#[derive(Default)]
pub(super) struct Mirror {
    pub(super) blocks: Table<Block, BlockData>,
    pub(super) edges: Table<EditedEdge, EdgeData>,
    /// For indexed sources, the edges that have had these ends. Some may have moved since.
    by_ends: HashMap<(Block, Block), Vec<EditedEdge>, FxBuildHasher>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct BlockData {
    /// By slot.
    pub(super) outgoing: Span<EditedEdge>,
    /// The ends of the list of incoming edges.
    first: Packed<EditedEdge>,
    last: Packed<EditedEdge>,
    pub(super) in_degree: u32,
    pub(super) is_entry: bool,
    pub(super) is_removed: bool,
    is_indexed: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct EdgeData {
    pub(super) from: Block,
    pub(super) to: Block,
    /// Its neighbours among the edges into `to`.
    previous: Packed<EditedEdge>,
    next: Packed<EditedEdge>,
}

impl Mirror {
    /// Becomes the graph of `cfg`, whose blocks it numbers in layout order, and returns the entries.
    pub(super) fn read<G: Cfg + ?Sized>(
        &mut self,
        cfg: &G,
        names: &mut Names<G::Numbering, Block>,
    ) -> Vec<Block> {
        let (mut sink, mut targets) = (Sink::new(), Vec::new());
        names.reset(cfg.block_count_hint());
        sink.collect(|out| cfg.blocks(out)).for_each(|block| _ = names.intern(block));
        let mut entries: Vec<_> =
            sink.collect(|out| cfg.entries(out)).map(|b| names.intern(b)).collect();
        self.by_ends.clear();
        self.blocks.items.clear();
        self.edges.items.clear();
        self.edges.items.reserve(2 * names.len());
        let mut next = Block::new(0);
        while next.index() < names.len() {
            let block = names.id(next);
            targets.clear();
            targets.extend(sink.collect(|out| cfg.successors(block, out)).map(|b| names.intern(b)));
            self.blocks.items.resize(names.len(), BlockData::default());
            self.connect(next, &targets);
            next = next.plus(1);
        }
        entries.retain(|&entry| !core::mem::replace(&mut self.blocks[entry].is_entry, true));
        entries
    }

    /// Whether `edge` is one of several ways out of its source, and of several into its target.
    pub(super) fn is_critical(&self, edge: EditedEdge) -> bool {
        let (EdgeData { from, to, .. }, ways_in) =
            (self.edges[edge], |it: &BlockData| it.in_degree + u32::from(it.is_entry));
        self.outgoing(from).len() > 1 && ways_in(&self.blocks[to]) > 1
    }

    /// The nearest edge out of the same block that leads elsewhere than `edge`, earlier ones first.
    pub(super) fn neighbor(&self, edge: EditedEdge) -> Option<EditedEdge> {
        let (all, slot) = (self.outgoing(self.edges[edge].from), self.slot(edge));
        let slots = (1..all.len()).flat_map(|far| [slot.wrapping_sub(far), slot + far]);
        slots.filter_map(|slot| all.get(slot)).find(|&it| self.edges[it].to != self.edges[edge].to)
    }

    /// The blocks that no entry reaches.
    pub(super) fn unreachable(&self) -> Vec<Block> {
        let mut is_reached = Table::filled(self.blocks.len(), false);
        let mut pending: Vec<_> =
            self.blocks.indices().filter(|&it| self.blocks[it].is_entry).collect();
        while let Some(block) = pending.pop() {
            if !core::mem::replace(&mut is_reached[block], true) {
                pending.extend(self.outgoing(block).map(|edge| self.edges[edge].to));
            }
        }
        self.blocks.indices().filter(|&it| !is_reached[it] && !self.blocks[it].is_removed).collect()
    }

    #[inline]
    pub(super) fn outgoing(&self, block: Block) -> Span<EditedEdge> {
        self.blocks[block].outgoing
    }

    #[inline]
    pub(super) fn incoming(&self, block: Block) -> impl Iterator<Item = EditedEdge> + Clone {
        iter::successors(self.blocks[block].first.get(), |&edge| self.edges[edge].next.get())
    }

    #[inline]
    pub(super) fn next_incoming(&self, edge: EditedEdge) -> Option<EditedEdge> {
        self.edges[edge].next.get()
    }

    #[inline]
    pub(super) fn slot(&self, edge: EditedEdge) -> usize {
        edge.index() - self.outgoing(self.edges[edge].from).start.index()
    }

    /// Gives `from`, whose old edges are detached or moved, one to each of `targets`.
    pub(super) fn connect(&mut self, from: Block, targets: &[Block]) {
        let start = self.edges.end();
        self.blocks[from].is_indexed = false;
        for &to in targets {
            let edge = self.edges.push(EdgeData { from, ..EdgeData::default() });
            self.attach(edge, to);
        }
        self.blocks[from].outgoing = Span::new(start, self.edges.end());
    }

    fn attach(&mut self, edge: EditedEdge, to: Block) {
        let (from, target) = (self.edges[edge].from, &mut self.blocks[to]);
        let previous = target.last.replace(edge);
        target.in_degree += 1;
        match previous.get() {
            Some(previous) => self.edges[previous].next = Some(edge).into(),
            None => target.first = Some(edge).into(),
        }
        self.edges[edge] = EdgeData { from, to, previous, next: Packed::default() };
        if self.blocks[from].is_indexed {
            self.by_ends.entry((from, to)).or_default().push(edge);
        }
    }

    fn detach(&mut self, edge: EditedEdge) {
        let EdgeData { to, previous, next, .. } = self.edges[edge];
        let target = &mut self.blocks[to];
        target.in_degree -= 1;
        *previous.get().map_or(&mut target.first, |edge| &mut self.edges[edge].next) = next;
        *next.get().map_or(&mut target.last, |edge| &mut self.edges[edge].previous) = previous;
    }

    pub(super) fn redirect(&mut self, edge: EditedEdge, to: Block) {
        self.detach(edge);
        self.attach(edge, to);
    }

    /// Removes the edges out of `from`, other than `kept`.
    pub(super) fn disconnect(&mut self, from: Block, kept: Option<EditedEdge>) {
        self.outgoing(from).filter(|&edge| Some(edge) != kept).for_each(|edge| self.detach(edge));
        self.blocks[from].outgoing = kept.map_or(Span::default(), |a| Span::new(a, a.plus(1)));
    }

    /// Makes the edges out of `from` leave `to`, which has none.
    pub(super) fn hand_over(&mut self, from: Block, to: Block) {
        let outgoing = core::mem::take(&mut self.blocks[from].outgoing);
        outgoing.for_each(|edge| self.edges[edge].from = to);
        (self.blocks[to].outgoing, self.blocks[to].is_indexed) = (outgoing, false);
    }

    /// Some edge from `from` to `to`, in amortised constant time.
    pub(super) fn between(&mut self, from: Block, to: Block) -> Option<EditedEdge> {
        let mut outgoing = self.outgoing(from);
        if outgoing.len() <= MOST_SCANNED {
            return outgoing.find(|&edge| self.edges[edge].to == to);
        }
        if !core::mem::replace(&mut self.blocks[from].is_indexed, true) {
            for edge in outgoing {
                self.by_ends.entry((from, self.edges[edge].to)).or_default().push(edge);
            }
        }
        let known = self.by_ends.get_mut(&(from, to))?;
        let is_current = |edge: EditedEdge| {
            outgoing.range().contains(&edge.index()) && self.edges[edge].to == to
        };
        while !is_current(*known.last()?) {
            known.pop();
        }
        known.last().copied()
    }
}
