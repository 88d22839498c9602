//! `get_exception_handler_address`, which names a `try_call` by the block that it ends.

use std::collections::HashMap;

use cranelift_codegen::ir::{Block, DataFlowGraph, Inst, InstructionData, Opcode};

/// The instructions that name each block.
#[derive(Default)]
pub(crate) struct HandlerAddresses(HashMap<Block, Vec<Inst>>);

impl HandlerAddresses {
    /// Notes `inst`, if it names a block.
    pub(crate) fn add(&mut self, dfg: &DataFlowGraph, inst: Inst) {
        if let InstructionData::ExceptionHandlerAddress { block, .. } = dfg.insts[inst] {
            self.0.entry(block).or_default().push(inst);
        }
    }

    pub(crate) fn names(&self, block: Block) -> bool {
        self.0.contains_key(&block)
    }

    /// The terminator of `old` now ends `new`.
    pub(crate) fn follow(&mut self, dfg: &mut DataFlowGraph, old: Block, new: Block) {
        for inst in self.0.remove(&old).unwrap_or_default() {
            if let InstructionData::ExceptionHandlerAddress { block, .. } = &mut dfg.insts[inst] {
                *block = new;
            }
            self.add(dfg, inst);
        }
    }

    /// `block` is gone. Nothing may resume at a call that never runs, so any address but null will do.
    pub(crate) fn forget(&mut self, dfg: &mut DataFlowGraph, block: Block) {
        for inst in self.0.remove(&block).unwrap_or_default() {
            dfg.insts[inst] = InstructionData::UnaryImm { opcode: Opcode::Iconst, imm: 1.into() };
        }
    }
}
