//! Surgery on a graph alone.

use alloc::vec::Vec;
use core::fmt;

use super::mirror::{BlockData, EditedBlock, EditedEdge, Mirror};
use super::{BranchKind, EditCfg, Observer};
use crate::index::{BitSet, Index};
use crate::names::Names;
use crate::numbering::sealed::Lookup;
use crate::{Edge, Sink};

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
    pub(super) ir: &'g mut G,
    pub(super) observer: O,
    pub(super) names: Names<G::Numbering, EditedBlock>,
    pub(super) mirror: Mirror,
    /// Blocks that have been removed, but that the IR still has.
    retired: Vec<G::Block>,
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
        let (mut names, mut mirror) = (Names::<_, EditedBlock>::default(), Mirror::default());
        let (mut sink, mut targets) = (Sink::new(), Vec::new());
        names.reset(cfg.block_count_hint());
        sink.collect(|out| cfg.blocks(out)).for_each(|block| _ = names.intern(block));
        mirror.vertices.items.reserve(names.len());
        mirror.arcs.items.reserve(2 * names.len());
        let entries: Vec<_> =
            sink.collect(|out| cfg.entries(out)).map(|b| names.intern(b)).collect();
        let mut next = EditedBlock(0);
        while next.index() < names.len() {
            let block = names.id(next);
            targets.clear();
            targets.extend(sink.collect(|out| cfg.successors(block, out)).map(|b| names.intern(b)));
            mirror.vertices.items.resize(names.len(), BlockData::default());
            mirror.connect(next, &targets);
            next = next.plus(1);
        }
        entries.into_iter().for_each(|entry| mirror.vertices[entry].is_entry = true);
        Self { ir: cfg, observer, names, mirror, retired: Vec::new() }
    }

    /// The graph as it now is. Under an [`Editor`](super::Editor), it may lag in its joins and
    /// operands, and still have blocks that were bypassed.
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
        self.names.number(block).is_some_and(|vertex| !self.mirror.vertices[vertex].is_removed)
    }

    /// Whether a run can start at `block`.
    pub fn is_entry(&self, block: G::Block) -> bool {
        self.mirror.vertices[self.vertex(block)].is_entry
    }

    /// The target of each edge out of `block`, by slot.
    pub fn successors(&self, block: G::Block) -> impl ExactSizeIterator<Item = G::Block> + Clone {
        self.mirror.outgoing(self.vertex(block)).map(|arc| self.names.id(self.mirror.arcs[arc].to))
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
        self.names.id(self.mirror.arcs[self.arc(edge)].to)
    }

    /// The edges into `block`, reachable or not: those that were read by source and slot, and then
    /// the others as they came.
    pub fn incoming_edges(&self, block: G::Block) -> impl Iterator<Item = Edge<G::Block>> + Clone {
        self.mirror.incoming(self.vertex(block)).map(|arc| self.edge(arc))
    }

    /// How many edges lead to `block`.
    pub fn in_degree(&self, block: G::Block) -> usize {
        self.mirror.vertices[self.vertex(block)].in_degree as usize
    }

    /// Whether `edge` is one of several ways out of its source, and of several into its target. The
    /// start of a run is a way into an entry.
    pub fn is_critical(&self, edge: Edge<G::Block>) -> bool {
        let arc = self.mirror.arcs[self.arc(edge)];
        let target = &self.mirror.vertices[arc.to];
        self.mirror.outgoing(arc.from).len() > 1
            && target.in_degree + u32::from(target.is_entry) > 1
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
        edges.iter().for_each(|&edge| self.mirror.redirect(self.arc(edge), middle));
        self.mirror.connect(middle, &[self.vertex(target)]);
        self.observer.inserted_block(block, edges, target);
        Some(block)
    }

    /// Leads `edge` to `target` instead.
    pub fn redirect_edge(&mut self, edge: Edge<G::Block>, target: G::Block) -> bool {
        let is_allowed = self.ir.can_redirect(edge, target);
        if is_allowed {
            self.redirect(self.arc(edge), self.vertex(target));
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
        self.mirror.disconnect(self.vertex(kept.from), Some(self.arc(kept)));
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
            _ => self
                .stand_in(edge)
                .is_some_and(|other| self.redirect_edge(edge, self.target(other))),
        }
    }

    /// Merges into `block` the one block that it jumps to, if nothing else leads there.
    ///
    /// That block's contents are moved, so merge a chain from its front.
    pub fn merge_successor(&mut self, block: G::Block) -> bool {
        let Some(jump) = self.mergeable(block) else { return false };
        let (first, second) = (self.vertex(block), self.mirror.arcs[jump].to);
        self.ir.merge_blocks(block, self.names.id(second));
        self.mirror.disconnect(first, None);
        self.mirror.hand_over(second, first);
        self.mirror.vertices[second].is_removed = true;
        self.observer.merged_blocks(block, self.names.id(second));
        true
    }

    /// Removes the blocks that no entry reaches, in linear time, and tells whether there were any.
    pub fn remove_unreachable_blocks(&mut self) -> bool {
        self.remove(&self.unreachable())
    }

    /// The nearest slot that leads elsewhere than `edge` does, earlier ones first.
    pub(super) fn stand_in(&self, edge: Edge<G::Block>) -> Option<Edge<G::Block>> {
        let count = self.successors(edge.from).len();
        let slots = (1..count).flat_map(|far| [edge.slot.wrapping_sub(far), edge.slot + far]);
        let slots = slots.filter(|&slot| slot < count);
        slots.map(|slot| Edge { slot, ..edge }).find(|&e| self.target(e) != self.target(edge))
    }

    /// The one edge out of `block`, if taking it is all that its terminator does.
    pub(super) fn jump(&self, block: G::Block) -> Option<EditedEdge> {
        let outgoing = self.mirror.outgoing(self.vertex(block));
        let is_jump = outgoing.len() == 1 && self.ir.branch_kind(block) != BranchKind::Effect;
        is_jump.then_some(outgoing.start)
    }

    pub(super) fn mergeable(&self, block: G::Block) -> Option<EditedEdge> {
        self.jump(block).filter(|&jump| {
            let arc = self.mirror.arcs[jump];
            arc.to != arc.from && self.mirror.vertices[arc.to].in_degree == 1 && self.may_go(arc.to)
        })
    }

    pub(super) fn may_go(&self, vertex: EditedBlock) -> bool {
        !self.mirror.vertices[vertex].is_entry && !self.ir.is_pinned(self.names.id(vertex))
    }

    pub(super) fn redirect(&mut self, arc: EditedEdge, to: EditedBlock) {
        let (edge, old, new) = (self.edge(arc), self.mirror.arcs[arc].to, self.names.id(to));
        self.ir.redirect(edge, new);
        self.mirror.redirect(arc, to);
        self.observer.redirected(edge, self.names.id(old), new);
    }

    pub(super) fn reachable(&self) -> BitSet<EditedBlock> {
        let mut reached = BitSet::new(self.names.len());
        let mut pending: Vec<_> =
            self.vertices().filter(|&vertex| self.mirror.vertices[vertex].is_entry).collect();
        while let Some(vertex) = pending.pop() {
            if reached.insert(vertex) {
                pending.extend(self.mirror.outgoing(vertex).map(|arc| self.mirror.arcs[arc].to));
            }
        }
        reached
    }

    /// The unreachable blocks, unless all of them may be stubs that the IR has kept before.
    pub(super) fn unreachable(&self) -> Vec<EditedBlock> {
        let reached = self.reachable();
        let dead: Vec<_> = self.vertices().filter(|&vertex| !reached.contains(vertex)).collect();
        let is_stub = |&vertex: &_| self.mirror.outgoing(vertex).is_empty() && !self.may_go(vertex);
        if dead.iter().all(is_stub) { Vec::new() } else { dead }
    }

    pub(super) fn remove(&mut self, dead: &[EditedBlock]) -> bool {
        self.retire(dead);
        self.remove_retired();
        !dead.is_empty()
    }

    /// Removes unreachable blocks from all but the IR, which may be slow to lose them one by one.
    pub(super) fn retire(&mut self, dead: &[EditedBlock]) {
        let start = self.retired.len();
        for &vertex in dead {
            self.mirror.disconnect(vertex, None);
            self.mirror.vertices[vertex].is_removed = true;
            self.retired.push(self.names.id(vertex));
        }
        if !dead.is_empty() {
            self.observer.removed_blocks(&self.retired[start..]);
        }
    }

    pub(super) fn remove_retired(&mut self) {
        if !self.retired.is_empty() {
            self.ir.remove_blocks(&self.retired);
            self.retired.clear();
        }
    }

    pub(super) fn add_vertex(&mut self, block: G::Block) -> EditedBlock {
        // An id may take over the index of a removed block, but never its number.
        *self.names.lookup.entry(block) = self.mirror.vertices.end().0;
        self.names.ids.push(block);
        self.mirror.vertices.push(BlockData::default())
    }

    pub(super) fn vertices(&self) -> impl DoubleEndedIterator<Item = EditedBlock> + Clone {
        self.names.numbers().filter(|&vertex| !self.mirror.vertices[vertex].is_removed)
    }

    #[inline]
    pub(super) fn vertex(&self, block: G::Block) -> EditedBlock {
        let vertex = self.names.number(block).filter(|&v| !self.mirror.vertices[v].is_removed);
        vertex.expect("the block is not in the graph")
    }

    #[inline]
    pub(super) fn arc(&self, edge: Edge<G::Block>) -> EditedEdge {
        let outgoing = self.mirror.outgoing(self.vertex(edge.from));
        assert!(edge.slot < outgoing.len(), "the edge is not in the graph");
        outgoing.start.plus(edge.slot)
    }

    #[inline]
    pub(super) fn edge(&self, arc: EditedEdge) -> Edge<G::Block> {
        Edge { from: self.names.id(self.mirror.arcs[arc].from), slot: self.mirror.slot(arc) }
    }
}

impl<G: EditCfg + ?Sized, O> fmt::Debug for GraphEditor<'_, G, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GraphEditor").field("blocks", &self.names).finish_non_exhaustive()
    }
}
