//! What differs between the threads that run a function together.

use cranelift_codegen::ir::{Block, BlockArg, Inst, Opcode, Value};
use meetpoint::Sink;
use meetpoint::uniformity::{Divergence, Rule};

use crate::Clif;

/// Cranelift has no kernels and no address spaces, so every argument and load is a source.
impl Divergence for Clif<'_> {
    fn value_rules(&self, out: &mut Sink<(Value, Rule)>) {
        let (dfg, layout) = (&self.0.dfg, &self.0.layout);
        let mut add = |values: &[Value]| out.extend(values.iter().map(|&it| (it, Rule::Divergent)));
        add(layout.entry_block().map_or(&[], |entry| dfg.block_params(entry)));
        for inst in self.insts().filter(|&inst| self.is_source(inst)) {
            add(dfg.inst_results(inst));
            // A `try_call` hands its results and payloads to its successors.
            for call in self.destinations(inst) {
                let parameters = dfg.block_params(call.block(&dfg.value_lists));
                for (argument, &parameter) in call.args(&dfg.value_lists).zip(parameters) {
                    if !matches!(argument, BlockArg::Value(_)) {
                        add(&[parameter]);
                    }
                }
            }
        }
    }

    /// Some threads may throw where others do not.
    fn branch_rules(&self, out: &mut Sink<(Block, Rule)>) {
        let (dfg, layout) = (&self.0.dfg, &self.0.layout);
        let ends_in_call = |&block: &Block| {
            layout.last_inst(block).is_some_and(|inst| dfg.insts[inst].opcode().is_call())
        };
        out.extend(layout.blocks().filter(ends_in_call).map(|block| (block, Rule::Divergent)));
    }
}

impl Clif<'_> {
    /// Whether its results depend on more than its operands.
    fn is_source(&self, inst: Inst) -> bool {
        use Opcode::*;
        match self.0.dfg.insts[inst].opcode() {
            Iconst | F16const | F32const | F64const | F128const | Vconst | FuncAddr => false,
            // What else has no operand reads the thread's stack, registers or storage.
            opcode => {
                self.0.dfg.inst_args(inst).is_empty()
                    || opcode.can_load()
                    || opcode.is_call()
                    || opcode.other_side_effects()
            }
        }
    }
}
