//! Changing blocks and edges.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{Block, InstBuilder, InstructionData, Opcode, Value};
use meetpoint::Edge;
use meetpoint::edit::{BranchKind, EditCfg};

use crate::ClifMut;

impl ClifMut<'_> {
    /// The bits of `value`, if an `iconst` defines it.
    fn integer(&self, value: Value) -> Option<u64> {
        let dfg = &self.function.dfg;
        match dfg.insts[dfg.value_def(value).inst()?] {
            InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } => {
                Some(imm.zero_extend_from_width(dfg.value_type(value).bits()).bits() as u64)
            }
            _ => None,
        }
    }

    pub(super) fn append_jump(&mut self, block: Block, target: Block) {
        FuncCursor::new(self.function).at_bottom(block).ins().jump(target, &[]);
    }

    pub(super) fn set_cold_if(&mut self, block: Block, is_cold: bool) {
        let layout = &mut self.function.layout;
        if is_cold && layout.entry_block() != Some(block) {
            layout.set_cold(block);
        }
    }
}

impl EditCfg for ClifMut<'_> {
    fn branch_kind(&self, block: Block) -> BranchKind {
        let dfg = &self.function.dfg;
        let slot = match dfg.insts[self.terminator(block)] {
            InstructionData::Jump { .. } => None,
            InstructionData::Brif { arg, .. } => {
                self.integer(arg).map(|bits| usize::from(bits == 0))
            }
            InstructionData::BranchTable { arg, table, .. } => self.integer(arg).map(|index| {
                // Slot 0 is the default.
                let is_listed = index < dfg.jump_tables[table].as_slice().len() as u64;
                if is_listed { index as usize + 1 } else { 0 }
            }),
            _ => return BranchKind::Effect,
        };
        slot.map_or(BranchKind::Pure, BranchKind::Constant)
    }

    fn insert_block(&mut self, edges: &[Edge<Block>], target: Block) -> Block {
        let block = self.function.dfg.make_block();
        let layout = &mut self.function.layout;
        layout.insert_block_after(block, edges[edges.len() - 1].from);
        let is_cold = layout.is_cold(target) || edges.iter().all(|edge| layout.is_cold(edge.from));
        self.set_cold_if(block, is_cold);
        self.append_jump(block, target);
        edges.iter().for_each(|&edge| self.redirect(edge, block));
        block
    }

    fn redirect(&mut self, edge: Edge<Block>, target: Block) {
        self.edit_call(edge, |call, pool| {
            call.set_block(target, pool);
            call.clear(pool);
        });
    }

    fn make_jump(&mut self, kept: Edge<Block>) {
        let (branch, destination) = (self.terminator(kept.from), self.call(kept));
        self.function.dfg.insts[branch] =
            InstructionData::Jump { opcode: Opcode::Jump, destination };
    }

    fn merge_blocks(&mut self, first: Block, second: Block) {
        self.set_cold_if(first, self.function.layout.is_cold(second));
        let jump = self.terminator(first);
        let layout = &mut self.function.layout;
        layout.remove_inst(jump);
        while let Some(inst) = layout.first_inst(second) {
            layout.remove_inst(inst);
            layout.append_inst(inst, first);
        }
        layout.remove_block(second);
    }

    fn remove_blocks(&mut self, blocks: &[Block]) {
        for &block in blocks {
            self.function.layout.remove_block_and_insts(block);
            self.handler_addresses.forget(&mut self.function.dfg, block);
        }
    }

    /// To bypass an empty cold block would lose the mark, unless its successor has one too. A block
    /// that an instruction names may not become part of the entry.
    fn is_pinned(&self, block: Block) -> bool {
        let (layout, dfg) = (&self.function.layout, &self.function.dfg);
        match layout.first_inst(block).map(|inst| dfg.insts[inst]) {
            Some(InstructionData::Jump { destination, .. }) => {
                layout.is_cold(block) && !layout.is_cold(destination.block(&dfg.value_lists))
            }
            _ => self.handler_addresses.names(block),
        }
    }

    fn can_redirect(&self, _: Edge<Block>, target: Block) -> bool {
        self.function.layout.entry_block() != Some(target)
    }
}
