//! A whole graph, unreachable blocks included, as plain numbers in layout order.

use alloc::vec::Vec;

use crate::support::{Buckets, Index, index_type};

index_type! {
    /// A block's position in layout order.
    Vertex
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
