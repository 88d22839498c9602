//! Surgery on a graph alone.

use alloc::vec::Vec;
use core::fmt;

use super::mirror::{BlockData, EditedEdge, Mirror};
use super::{Block, BranchKind, EditCfg, Observer};
use crate::Edge;
use crate::index::Index;
use crate::names::Names;
use crate::numbering::sealed::Lookup;

/// Edits a graph that has no joins, and knows its predecessors meanwhile. For code in SSA form, use
/// an [`Editor`](super::Editor).
///
/// An edit that the IR refuses returns `None` or `false`, and changes nothing. Each takes time in
/// proportion to the edges that it moves, and is reported to the [`Observer`] `O`.
///
/// # Panics
///
/// Its methods panic if given a block or an edge that the graph does not have.
pub struct GraphEditor<'g, G: EditCfg + ?Sized, O = ()> {
    ir: &'g mut G,
    observer: O,
    names: Names<G::Numbering, Block>,
    mirror: Mirror,
}

impl<'g, G: EditCfg + ?Sized> GraphEditor<'g, G> {
    /// Reads `cfg`, in linear time.
    pub fn new(cfg: &'g mut G) -> Self {
        Self::observed(cfg, ())
    }
}

impl<'g, G: EditCfg + ?Sized, O: Observer<G::Block>> GraphEditor<'g, G, O> {
    /// Like [`new`](GraphEditor::new), and tells `observer` of each edit.
    pub fn observed(cfg: &'g mut G, observer: O) -> Self {
        let (mut names, mut mirror) = (Names::<_, Block>::default(), Mirror::default());
        mirror.read(&*cfg, &mut names);
        Self { ir: cfg, observer, names, mirror }
    }

    /// The graph as it now is.
    pub fn cfg(&self) -> &G {
        self.ir
    }

    /// The observer, to ask it between edits.
    pub fn observer(&self) -> &O {
        &self.observer
    }

    /// The observer, for queries that change it.
    pub fn observer_mut(&mut self) -> &mut O {
        &mut self.observer
    }

    /// The blocks that there are: those that were read in layout order, and then the new ones.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = G::Block> + Clone {
        self.vertices().map(|vertex| self.names.id(vertex))
    }

    /// Whether `block` is in the graph, and has not been removed or merged into another.
    pub fn contains(&self, block: G::Block) -> bool {
        self.names.number(block).is_some_and(|vertex| !self.mirror.blocks[vertex].is_removed)
    }

    /// Whether a run can start at `block`.
    pub fn is_entry(&self, block: G::Block) -> bool {
        self.mirror.blocks[self.vertex(block)].is_entry
    }

    /// The target of each edge out of `block`, by slot.
    pub fn successors(&self, block: G::Block) -> impl ExactSizeIterator<Item = G::Block> + Clone {
        self.mirror
            .outgoing(self.vertex(block))
            .map(|edge| self.names.id(self.mirror.edges[edge].to))
    }

    /// The edges out of `block`, by slot. They do not borrow the editor.
    pub fn edges_from(
        &self,
        block: G::Block,
    ) -> impl ExactSizeIterator<Item = Edge<G::Block>> + Clone + use<G, O> {
        (0..self.successors(block).len()).map(move |slot| Edge { from: block, slot })
    }

    /// The block that `edge` leads to.
    pub fn target(&self, edge: Edge<G::Block>) -> G::Block {
        self.names.id(self.mirror.edges[self.mirrored(edge)].to)
    }

    /// The edges into `block`, reachable or not: those that were read by source and slot, and then
    /// the others as they came.
    pub fn incoming_edges(&self, block: G::Block) -> impl Iterator<Item = Edge<G::Block>> + Clone {
        self.mirror.incoming(self.vertex(block)).map(|edge| self.edge(edge))
    }

    /// How many edges lead to `block`.
    pub fn in_degree(&self, block: G::Block) -> usize {
        self.mirror.blocks[self.vertex(block)].in_degree as usize
    }

    /// Whether `edge` is one of several ways out of its source, and of several into its target. The
    /// start of a run is a way into an entry.
    pub fn is_critical(&self, edge: Edge<G::Block>) -> bool {
        self.mirror.is_critical(self.mirrored(edge))
    }

    /// Puts a new block on `edge`, and returns it.
    pub fn split_edge(&mut self, edge: Edge<G::Block>) -> Option<G::Block> {
        self.split_predecessors(&[edge])
    }

    /// Leads `edges` through one new block, and returns it. That makes a preheader, a single latch or
    /// a dedicated exit. With no edges, there is no block.
    ///
    /// # Panics
    ///
    /// If the edges do not all lead to one block.
    pub fn split_predecessors(&mut self, edges: &[Edge<G::Block>]) -> Option<G::Block> {
        let target = self.target(*edges.first()?);
        assert!(edges.iter().all(|&edge| self.target(edge) == target), "the targets differ");
        edges.iter().all(|&edge| self.ir.can_insert_block(edge)).then_some(())?;
        let block = self.ir.insert_block(edges, target);
        let middle = self.add_vertex(block);
        edges.iter().for_each(|&edge| self.mirror.redirect(self.mirrored(edge), middle));
        self.mirror.connect(middle, &[self.vertex(target)]);
        self.observer.inserted_block(block, edges, target);
        Some(block)
    }

    /// Leads `edge` to `target` instead.
    pub fn redirect_edge(&mut self, edge: Edge<G::Block>, target: G::Block) -> bool {
        let is_allowed = self.ir.can_redirect(edge, target);
        if is_allowed {
            let old = self.target(edge);
            self.ir.redirect(edge, target);
            self.mirror.redirect(self.mirrored(edge), self.vertex(target));
            self.observer.redirected(edge, old, target);
        }
        is_allowed
    }

    /// Replaces the branch that `kept` leaves by a jump along it, unless the branch has an effect.
    pub fn make_jump(&mut self, kept: Edge<G::Block>) -> bool {
        if self.ir.branch_kind(kept.from) == BranchKind::Effect {
            return false;
        }
        let (old, target): (Vec<_>, _) = (self.successors(kept.from).collect(), self.target(kept));
        self.ir.make_jump(kept);
        self.mirror.disconnect(self.vertex(kept.from), Some(self.mirrored(kept)));
        self.observer.replaced_successors(kept.from, &old, &[target]);
        true
    }

    /// Does away with `edge`, which no run takes. A branch with two edges becomes a jump; in a wider
    /// one the slot stays, and leads where its neighbour does. A block's only edge cannot go.
    pub fn drop_edge(&mut self, edge: Edge<G::Block>) -> bool {
        let other = Edge { slot: usize::from(edge.slot == 0), ..edge };
        match self.mirror.outgoing(self.vertex(edge.from)).len() {
            0 | 1 => false,
            2 => self.make_jump(other),
            _ => (self.mirror.neighbor(self.mirrored(edge)))
                .is_some_and(|other| self.redirect_edge(edge, self.target(self.edge(other)))),
        }
    }

    /// Merges into `block` the one block that it jumps to, if nothing else leads there.
    ///
    /// That block's contents are moved, so merge a chain from its front.
    pub fn merge_successor(&mut self, block: G::Block) -> bool {
        let Some(jump) = self.mergeable(block) else { return false };
        let (first, second) = (self.vertex(block), self.mirror.edges[jump].to);
        self.ir.merge_blocks(block, self.names.id(second));
        self.mirror.disconnect(first, None);
        self.mirror.hand_over(second, first);
        self.mirror.blocks[second].is_removed = true;
        self.observer.merged_blocks(block, self.names.id(second));
        true
    }

    /// Removes the blocks that no entry reaches, in linear time, and tells whether there were any.
    pub fn remove_unreachable_blocks(&mut self) -> bool {
        let dead = self.mirror.unreachable();
        // The IR may have kept stubs of pinned blocks before.
        if dead.iter().all(|&it| self.mirror.outgoing(it).is_empty() && !self.may_go(it)) {
            return false;
        }
        for &vertex in &dead {
            self.mirror.disconnect(vertex, None);
            self.mirror.blocks[vertex].is_removed = true;
        }
        let dead: Vec<_> = dead.into_iter().map(|vertex| self.names.id(vertex)).collect();
        self.ir.remove_blocks(&dead);
        self.observer.removed_blocks(&dead);
        true
    }

    /// The one edge out of `block`, if taking it is all that its terminator does.
    fn jump(&self, block: G::Block) -> Option<EditedEdge> {
        let outgoing = self.mirror.outgoing(self.vertex(block));
        let is_jump = outgoing.len() == 1 && self.ir.branch_kind(block) != BranchKind::Effect;
        is_jump.then_some(outgoing.start)
    }

    fn mergeable(&self, block: G::Block) -> Option<EditedEdge> {
        self.jump(block).filter(|&jump| {
            let edge = self.mirror.edges[jump];
            edge.to != edge.from
                && self.mirror.blocks[edge.to].in_degree == 1
                && self.may_go(edge.to)
        })
    }

    fn may_go(&self, vertex: Block) -> bool {
        !self.mirror.blocks[vertex].is_entry && !self.ir.is_pinned(self.names.id(vertex))
    }

    fn add_vertex(&mut self, block: G::Block) -> Block {
        // An id may take over the index of a removed block, but never its number.
        *self.names.lookup.entry(block) = self.mirror.blocks.end().0;
        self.names.ids.push(block);
        self.mirror.blocks.push(BlockData::default())
    }

    fn vertices(&self) -> impl DoubleEndedIterator<Item = Block> + Clone {
        self.names.numbers().filter(|&vertex| !self.mirror.blocks[vertex].is_removed)
    }

    #[inline]
    fn vertex(&self, block: G::Block) -> Block {
        let vertex = self.names.number(block).filter(|&v| !self.mirror.blocks[v].is_removed);
        vertex.expect("the block is not in the graph")
    }

    #[inline]
    fn mirrored(&self, edge: Edge<G::Block>) -> EditedEdge {
        let outgoing = self.mirror.outgoing(self.vertex(edge.from));
        assert!(edge.slot < outgoing.len(), "the edge is not in the graph");
        outgoing.start.plus(edge.slot)
    }

    #[inline]
    fn edge(&self, edge: EditedEdge) -> Edge<G::Block> {
        Edge { from: self.names.id(self.mirror.edges[edge].from), slot: self.mirror.slot(edge) }
    }
}

impl<G: EditCfg + ?Sized, O> fmt::Debug for GraphEditor<'_, G, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GraphEditor").field("blocks", &self.names).finish_non_exhaustive()
    }
}
