//! What must be known of a whole function to read it into a working copy.

use cranelift_codegen::entity::EntitySet;
use cranelift_codegen::ir::{Block, Function, Inst, InstructionData, Value};
use meetpoint::edit::BlockRule;
use meetpoint::meaning::{Behavior, Description, Flags, Op, Term};

use super::cold;
use crate::Clif;
use crate::module::Scope;

#[derive(Default)]
pub(super) struct Survey {
    /// The values that something reads.
    used: EntitySet<Value>,
    /// The blocks by which a `get_exception_handler_address` names a `try_call`.
    named: EntitySet<Block>,
    /// The blocks that a branch with several edges leads to.
    chosen: EntitySet<Block>,
}

impl Survey {
    pub(super) fn new(clif: Clif<'_>) -> Self {
        let (mut this, dfg) = (Self::default(), &clif.0.dfg);
        for inst in clif.insts() {
            dfg.inst_values(inst).for_each(|it| _ = this.used.insert(dfg.resolve_aliases(it)));
            if let InstructionData::ExceptionHandlerAddress { block, .. } = dfg.insts[inst] {
                this.named.insert(block);
            } else if let calls @ [_, _, ..] = clif.destinations(inst) {
                calls.iter().for_each(|it| _ = this.chosen.insert(it.block(&dfg.value_lists)));
            }
        }
        this
    }

    /// A block that an instruction names may not become part of the entry.
    pub(super) fn block_rule(&self, clif: Clif<'_>, block: Block) -> BlockRule {
        let is_marker = cold::is_marker(clif, block, self.chosen.contains(block));
        if is_marker || self.named.contains(block) { BlockRule::Pinned } else { BlockRule::Free }
    }

    /// The working copy finds constant operands for itself.
    pub(super) fn describe(
        &self,
        clif: Clif<'_>,
        scope: Scope<'_>,
        inst: Inst,
        out: &mut Description<Value>,
    ) {
        let Function { stencil, .. } = clif.0;
        clif.describe_with(inst, scope, out, Term::Value);
        if out.op() == Op::Copy && !self.used.contains(stencil.dfg.first_result(inst)) {
            // As a constant it would be no instruction of the working copy, and no pass would find it dead.
            out.clear();
            out.behaves(Behavior::PURE);
        } else if stencil.dfg.insts[inst].exception_table().is_some() {
            // The address of a handler belongs to one call.
            let is_named =
                stencil.layout.inst_block(inst).is_some_and(|it| self.named.contains(it));
            out.flag(Flags::NO_COPY.when(is_named));
        }
    }
}
