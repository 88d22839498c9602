//! The graph of the working copy: its queries, and what the IR allows of it.

use core::iter;

use super::editor::{BlockData, EdgeData, List};
use super::mirror::{self, EditedEdge};
use super::{Block, BlockRule, EdgeRule, Editor, Value};
use crate::Edge;
use crate::index::Packed;
use crate::meaning::{Footprint, Op, taken_slot};

impl Editor {
    /// A bound on the indices of blocks.
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// The blocks that there are, in layout order. A new one stands near where it was made.
    #[inline]
    pub fn layout(&self) -> impl Iterator<Item = Block> + Clone {
        iter::successors(self.first_block.get(), |&block| self.blocks[block].next.get())
    }

    /// Where a run can start.
    pub fn entry_blocks(&self) -> &[Block] {
        &self.entries
    }

    /// Whether a run can start at `block`.
    #[inline]
    pub fn is_entry(&self, block: Block) -> bool {
        self.mirror.blocks[block].is_entry
    }

    /// Whether `block` has not been removed, or merged into another.
    #[inline]
    pub fn contains(&self, block: Block) -> bool {
        !self.mirror.blocks[block].is_removed
    }

    /// The target of each edge out of `block`, by slot.
    #[inline]
    pub fn successors_of(&self, block: Block) -> impl ExactSizeIterator<Item = Block> + Clone {
        self.mirror.outgoing(block).map(|edge| self.mirror.edges[edge].to)
    }

    /// The edges out of `block`, by slot. They do not borrow the editor.
    #[inline]
    pub fn edges_from(
        &self,
        block: Block,
    ) -> impl ExactSizeIterator<Item = Edge<Block>> + Clone + use<> {
        (0..self.out_degree(block)).map(move |slot| Edge { from: block, slot })
    }

    /// The block that `edge` leads to.
    #[inline]
    pub fn target(&self, edge: Edge<Block>) -> Block {
        self.mirror.edges[self.edge_id(edge)].to
    }

    /// The edges into `block`, reachable or not: by source and slot, and then those that edits have
    /// added, as they came.
    #[inline]
    pub fn incoming_edges(&self, block: Block) -> impl Iterator<Item = Edge<Block>> + Clone {
        self.mirror.incoming(block).map(|edge| self.edge(edge))
    }

    /// How many edges leave `block`.
    #[inline]
    pub fn out_degree(&self, block: Block) -> usize {
        self.mirror.outgoing(block).len()
    }

    /// How many edges lead to `block`.
    #[inline]
    pub fn in_degree(&self, block: Block) -> usize {
        self.mirror.blocks[block].in_degree as usize
    }

    /// Whether `edge` is one of several ways out of its source, and of several into its target. The start
    /// of a run is a way into an entry.
    pub fn is_critical(&self, edge: Edge<Block>) -> bool {
        self.mirror.is_critical(self.edge_id(edge))
    }

    /// The edge that `block` always takes, since its condition is a constant.
    pub fn taken_edge(&self, block: Block) -> Option<Edge<Block>> {
        let branch = self.terminator(block);
        let operand = |index| self.constant(self.operand(branch, index)).copied();
        Some(Edge {
            from: block,
            slot: taken_slot(self.op(branch), self.operand_count(branch), operand)?,
        })
    }

    /// Whether the end of `block` only chooses an edge, so that a jump could replace it.
    pub fn only_chooses(&self, block: Block) -> bool {
        let branch = self.terminator(block);
        let is_plain = |edge: EditedEdge| {
            self.edges[edge].rule != EdgeRule::Fixed
                && !self.row(edge).any(|input| self.is_made(input))
        };
        match self.op(branch) {
            Op::Jump | Op::Branch | Op::Switch => true,
            Op::Opaque => {
                Footprint { behavior: self.behavior_of(branch), registers: &[] }.only_chooses()
                    && self.results(branch).is_empty()
                    && self.out_degree(block) > 0
                    && self.mirror.outgoing(block).all(is_plain)
            }
            _ => false,
        }
    }

    /// Whether `block` has one edge, and taking that is all that its terminator does.
    #[inline]
    pub fn only_jumps(&self, block: Block) -> bool {
        self.out_degree(block) == 1 && self.only_chooses(block)
    }

    /// Whether a new block can be put on `edge`.
    pub fn can_insert_block(&self, edge: Edge<Block>) -> bool {
        self.edges[self.edge_id(edge)].rule != EdgeRule::Fixed
    }

    /// Whether the IR lets `edge` be led to `target`, and no loop would lose its note.
    pub fn can_redirect(&self, edge: Edge<Block>, target: Block) -> bool {
        let is_pad = self.lines(target).next().is_some_and(|first| self.leads_block(first));
        self.edges[self.edge_id(edge)].rule == EdgeRule::Free
            && (self.target.entries_take_edges || !self.is_entry(target))
            && !is_pad
            && !self.loses_note(self.edge_id(edge), target)
    }

    /// Whether `block` must stay a block of its own while it can be reached.
    pub fn is_pinned(&self, block: Block) -> bool {
        self.is_entry(block)
            || self.blocks[block].rule != BlockRule::Free
            || self.lines(block).next().is_some_and(|first| self.leads_block(first))
    }

    #[inline]
    pub(super) fn edge_id(&self, edge: Edge<Block>) -> EditedEdge {
        self.mirror.outgoing(edge.from).get(edge.slot).expect("the edge is not in the function")
    }

    #[inline]
    pub(super) fn edge(&self, edge: EditedEdge) -> Edge<Block> {
        Edge { from: self.mirror.edges[edge].from, slot: self.mirror.slot(edge) }
    }

    /// What `edge` passes.
    #[inline]
    pub(super) fn row(&self, edge: EditedEdge) -> impl ExactSizeIterator<Item = Value> + Clone {
        self.pool[self.edges[edge].inputs.range()].iter().map(|&input| self.resolve(input))
    }

    pub(super) fn set_row(&mut self, edge: EditedEdge, inputs: &[Value]) {
        self.edges[edge].inputs.range().for_each(|place| self.release(self.pool[place]));
        inputs.iter().for_each(|&input| _ = self.acquire(input));
        self.edges[edge].inputs = List::new(&mut self.pool, inputs.iter().copied());
    }

    /// An empty block with no edges, laid out after `previous`.
    pub(super) fn add_block(&mut self, previous: Block) -> Block {
        let next = self.blocks[previous].next;
        let block = self.blocks.push(BlockData {
            previous: Packed::some(previous),
            next,
            ..BlockData::default()
        });
        self.mirror.blocks.push(mirror::BlockData::default());
        self.blocks[previous].next = Packed::some(block);
        next.get().into_iter().for_each(|next| self.blocks[next].previous = Packed::some(block));
        block
    }

    /// Takes `block`, which is empty and has no edges, out of the layout.
    pub(super) fn forget_block(&mut self, block: Block) {
        let BlockData { previous, next, .. } = self.blocks[block];
        *previous.get().map_or(&mut self.first_block, |it| &mut self.blocks[it].next) = next;
        next.get().into_iter().for_each(|next| self.blocks[next].previous = previous);
        self.mirror.blocks[block].is_removed = true;
    }

    /// Gives `from`, which has no edges, one to each of `targets`. They pass nothing yet.
    pub(super) fn connect(&mut self, from: Block, targets: &[Block]) {
        self.mirror.connect(from, targets);
        self.edges.items.resize(self.mirror.edges.len(), EdgeData::default());
    }

    /// Removes the edges out of `from`, other than `kept`.
    pub(super) fn disconnect(&mut self, from: Block, kept: Option<EditedEdge>) {
        let gone = self.mirror.outgoing(from).filter(|&edge| Some(edge) != kept);
        gone.for_each(|edge| self.set_row(edge, &[]));
        self.mirror.disconnect(from, kept);
    }
}
