//! Cold marks, which say that a block seldom runs.

use cranelift_codegen::ir::{self, InstructionData};
use meetpoint::DominatorTree;
use meetpoint::edit::{Block, Inst, Source};

use super::writer::Writer;
use crate::Clif;

/// Whether `block` alone marks its path as cold, and is empty, so that to bypass it would lose the mark.
/// One that a branch chooses counts as empty if a pass could make it so.
pub(super) fn is_marker(clif: Clif<'_>, block: ir::Block, is_chosen: bool) -> bool {
    let (layout, dfg) = (&clif.0.layout, &clif.0.dfg);
    let can_go = |&inst: &ir::Inst| {
        let opcode = dfg.insts[inst].opcode();
        let acts = opcode.is_call() || opcode.other_side_effects() || opcode.can_store();
        is_chosen && !acts && !opcode.is_terminator()
    };
    layout.is_cold(block)
        && matches!(layout.block_insts(block).find(|inst| !can_go(inst)).map(|inst| dfg.insts[inst]),
            Some(InstructionData::Jump { destination, .. })
                if !layout.is_cold(destination.block(&dfg.value_lists)))
}

impl Writer<'_> {
    /// Whether `inst` was inlined from a cold block, or by way of a call in one.
    fn came_cold(&self, inst: Inst) -> bool {
        let is_cold = |clif: Clif<'_>, inst: Option<ir::Inst>| {
            inst.and_then(|it| clif.0.layout.inst_block(it))
                .is_some_and(|it| clif.0.layout.is_cold(it))
        };
        let Some((frame, mut place)) = self.copy.inlined_from(inst) else { return false };
        let mut next = Some(frame);
        while let Some(call) = next.map(|frame| self.copy.inlined_call(frame)) {
            if self.scope.other(call.callee).is_some_and(|callee| is_cold(callee, place)) {
                return true;
            }
            (next, place) = (call.outer, call.call);
        }
        is_cold(self.old, place)
    }

    pub(super) fn mark_cold_blocks(&mut self) {
        let (copy, old) = (self.copy, &self.old.0.layout);
        let came_cold = |block| self.came_cold(copy.terminator(block));
        if !old.blocks().any(|block| old.is_cold(block)) && !copy.layout().any(came_cold) {
            return;
        }
        let (tree, mut is_cold) = (DominatorTree::new(&self.old), vec![false; copy.block_count()]);
        // Whether a block is cold, or ran only after a cold one that is gone.
        let mut follows = cranelift_codegen::entity::SecondaryMap::<_, bool>::new();
        old.blocks().for_each(|block| follows[block] = old.is_cold(block));
        for &block in tree.reverse_postorder() {
            let gone = tree
                .immediate_dominator(block)
                .filter(|&it| !self.new.layout.is_block_inserted(it));
            follows[block] |= gone.is_some_and(|gone| follows[gone]);
        }
        for block in copy.layout() {
            // A block that was merged, split or copied ends as another did.
            let (Source::Kept(end) | Source::Copy(end) | Source::New(Some(end))) =
                copy.source(copy.terminator(block))
            else {
                is_cold[block.index()] =
                    came_cold(block) || copy.old_block(block).is_some_and(|own| old.is_cold(own));
                continue;
            };
            let (own, other) = (copy.old_block(block), old.inst_block(end));
            is_cold[block.index()] = own.is_some_and(|own| old.is_cold(own))
                || other != own && other.is_some_and(|other| follows[other]);
        }
        let new = |block: &Block| copy.old_block(*block).is_none();
        let order = copy.dominators().reverse_postorder();
        for block in order.iter().chain(order.iter().rev()).copied().filter(new) {
            is_cold[block.index()] |=
                copy.incoming_edges(block).all(|edge| is_cold[edge.from.index()])
                    || copy.out_degree(block) == 1
                        && copy.successors_of(block).all(|to| is_cold[to.index()]);
        }
        for block in copy.layout().filter(|&it| is_cold[it.index()] && !copy.is_entry(it)) {
            let block = self.block(block);
            self.new.layout.set_cold(block);
        }
    }
}
