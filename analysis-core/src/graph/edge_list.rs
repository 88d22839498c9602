//! A whole graph, unreachable blocks included, as plain numbers in layout order.

use alloc::vec::Vec;

use crate::id_map::IdMap;
use crate::support::{Buckets, Index, index_type};
use crate::{Cfg, Numbering, Sink};

index_type! {
    /// A block's position in layout order.
    Vertex
}

impl<N: Numbering> IdMap<N> {
    /// The vertex of `block` in a map filled by [`EdgeList::read`].
    #[inline]
    pub(crate) fn vertex(&self, block: N::Id) -> Option<Vertex> {
        self.number(block).map(Vertex)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct EdgeList {
    pub(crate) vertex_count: usize,
    pub(crate) entries: Vec<Vertex>,
    /// The blocks without successors, in layout order.
    pub(crate) exits: Vec<Vertex>,
    /// Source and target of each edge, by source and then by slot.
    pub(crate) edges: Vec<(Vertex, Vertex)>,
}

impl EdgeList {
    /// Copies `cfg`, and numbers its blocks in `ids`.
    #[inline]
    pub(crate) fn read<G: Cfg + ?Sized>(
        &mut self,
        cfg: &G,
        ids: &mut IdMap<G::Numbering>,
        sink: &mut Sink<G::Block>,
    ) {
        let expected = cfg.block_count_hint();
        ids.reset(expected);
        sink.items.clear();
        sink.items.reserve(2 * expected);
        for block in sink.collect(|out| cfg.blocks(out)) {
            ids.intern(block);
        }
        self.entries.clear();
        self.entries.extend(sink.collect(|out| cfg.entries(out)).map(|b| Vertex(ids.intern(b))));
        self.exits.clear();
        self.edges.clear();
        self.vertex_count = 0;
        // One round, unless edges lead to blocks that the layout does not list.
        while self.vertex_count < ids.len() {
            sink.items.clear();
            for (index, &block) in ids.ids.iter().enumerate().skip(self.vertex_count) {
                let before = sink.items.len();
                sink.tag = index as u32;
                cfg.successors(block, sink);
                if sink.items.len() == before {
                    self.exits.push(Vertex::new(index));
                }
            }
            self.vertex_count = ids.len();
            let edges = sink.items.iter().map(|&(to, from)| (Vertex(from), Vertex(ids.intern(to))));
            self.edges.extend(edges);
        }
    }

    pub(crate) fn vertices(&self) -> impl DoubleEndedIterator<Item = Vertex> + Clone + use<> {
        (0..self.vertex_count).map(Vertex::new)
    }

    /// Sorts the targets into one list for each source, in slot order.
    pub(crate) fn successors_into(&self, successors: &mut Buckets<Vertex, Vertex>) {
        successors.refill(self.vertex_count, self.edges.iter().copied());
    }

    /// Each edge as its source, its slot and its target.
    pub(crate) fn slotted_edges(&self) -> impl Iterator<Item = (Vertex, u32, Vertex)> {
        let by_source = self.edges.chunk_by(|a, b| a.0 == b.0);
        by_source
            .flat_map(|edges| edges.iter().zip(0..).map(|(&(from, to), slot)| (from, slot, to)))
    }
}
