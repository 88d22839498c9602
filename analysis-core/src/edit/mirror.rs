//! An editor's own copy of the graph, in which each edit takes constant time.

use alloc::vec::Vec;
use core::iter;

use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use crate::index::{Index, Packed, Span, Table, index_type};

index_type! {
    /// A block under edit. Those that were read come first, in layout order.
    EditedBlock
    /// An edge under edit. It keeps its number when either of its ends changes.
    EditedEdge
}

/// The most edges out of a block that are searched one by one.
const MOST_SCANNED: usize = 8;

#[derive(Default)]
pub(super) struct Mirror {
    pub(super) vertices: Table<EditedBlock, BlockData>,
    pub(super) arcs: Table<EditedEdge, EdgeData>,
    /// For indexed sources, the edges that have had these ends. Some may have moved since.
    by_ends: HashMap<(EditedBlock, EditedBlock), Vec<EditedEdge>, FxBuildHasher>,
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
    pub(super) from: EditedBlock,
    pub(super) to: EditedBlock,
    /// Its neighbours among the edges into `to`.
    previous: Packed<EditedEdge>,
    next: Packed<EditedEdge>,
}

impl Mirror {
    #[inline]
    pub(super) fn outgoing(&self, vertex: EditedBlock) -> Span<EditedEdge> {
        self.vertices[vertex].outgoing
    }

    #[inline]
    pub(super) fn incoming(&self, vertex: EditedBlock) -> impl Iterator<Item = EditedEdge> + Clone {
        iter::successors(self.vertices[vertex].first.get(), |&arc| self.arcs[arc].next.get())
    }

    #[inline]
    pub(super) fn slot(&self, arc: EditedEdge) -> usize {
        arc.index() - self.outgoing(self.arcs[arc].from).start.index()
    }

    /// Gives `from`, whose old edges are detached or moved, one to each of `targets`.
    pub(super) fn connect(&mut self, from: EditedBlock, targets: &[EditedBlock]) {
        let start = self.arcs.end();
        self.vertices[from].is_indexed = false;
        for &to in targets {
            let arc = self.arcs.push(EdgeData { from, ..EdgeData::default() });
            self.attach(arc, to);
        }
        self.vertices[from].outgoing = Span::new(start, self.arcs.end());
    }

    fn attach(&mut self, arc: EditedEdge, to: EditedBlock) {
        let (from, target) = (self.arcs[arc].from, &mut self.vertices[to]);
        let previous = target.last.replace(arc);
        target.in_degree += 1;
        match previous.get() {
            Some(previous) => self.arcs[previous].next = Some(arc).into(),
            None => target.first = Some(arc).into(),
        }
        self.arcs[arc] = EdgeData { from, to, previous, next: Packed::default() };
        if self.vertices[from].is_indexed {
            self.by_ends.entry((from, to)).or_default().push(arc);
        }
    }

    fn detach(&mut self, arc: EditedEdge) {
        let EdgeData { to, previous, next, .. } = self.arcs[arc];
        let target = &mut self.vertices[to];
        target.in_degree -= 1;
        *previous.get().map_or(&mut target.first, |arc| &mut self.arcs[arc].next) = next;
        *next.get().map_or(&mut target.last, |arc| &mut self.arcs[arc].previous) = previous;
    }

    pub(super) fn redirect(&mut self, arc: EditedEdge, to: EditedBlock) {
        self.detach(arc);
        self.attach(arc, to);
    }

    /// Removes the edges out of `from`, other than `kept`.
    pub(super) fn disconnect(&mut self, from: EditedBlock, kept: Option<EditedEdge>) {
        self.outgoing(from).filter(|&arc| Some(arc) != kept).for_each(|arc| self.detach(arc));
        self.vertices[from].outgoing = kept.map_or(Span::default(), |a| Span::new(a, a.plus(1)));
    }

    /// Makes the edges out of `from` leave `to`, which has none.
    pub(super) fn hand_over(&mut self, from: EditedBlock, to: EditedBlock) {
        let outgoing = core::mem::take(&mut self.vertices[from].outgoing);
        outgoing.for_each(|arc| self.arcs[arc].from = to);
        (self.vertices[to].outgoing, self.vertices[to].is_indexed) = (outgoing, false);
    }

    /// Some edge from `from` to `to`, in amortised constant time.
    pub(super) fn between(&mut self, from: EditedBlock, to: EditedBlock) -> Option<EditedEdge> {
        let mut outgoing = self.outgoing(from);
        if outgoing.len() <= MOST_SCANNED {
            return outgoing.find(|&arc| self.arcs[arc].to == to);
        }
        if !core::mem::replace(&mut self.vertices[from].is_indexed, true) {
            for arc in outgoing {
                self.by_ends.entry((from, self.arcs[arc].to)).or_default().push(arc);
            }
        }
        let known = self.by_ends.get_mut(&(from, to))?;
        let is_current =
            |arc: EditedEdge| outgoing.range().contains(&arc.index()) && self.arcs[arc].to == to;
        while !is_current(*known.last()?) {
            known.pop();
        }
        known.last().copied()
    }
}
