//! Meetpoint's analyses on live LLVM functions, through inkwell.
//!
//! Turn on the feature `inkwell`; without it the crate is empty. Your own inkwell's features pick the LLVM.
//! `Llvm(function)` is then a view of any `FunctionValue`, and results answer in inkwell's own
//! blocks and instructions.

#![cfg(feature = "inkwell")]
#![expect(unsafe_code, reason = "inkwell has no successors, and panics on tokens and metadata")]

mod value;

use inkwell::basic_block::BasicBlock;
use inkwell::llvm_sys::core::{
    LLVMGetIncomingBlock, LLVMGetNumSuccessors, LLVMGetOperand, LLVMGetParam, LLVMGetSuccessor,
    LLVMIsAInvokeInst, LLVMIsAPHINode,
};
use inkwell::llvm_sys::prelude::LLVMValueRef;
use inkwell::values::{AsValueRef, FunctionValue, InstructionValue};
use meetpoint::code::{Code, InstKind, Operand, PhiInputs};
use meetpoint::{Cfg, Hashed, Sink};

pub use value::Value;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/inkwell.md")]
mod manual {}

/// An LLVM function, as a [`Cfg`] and as [`Code`]. It copies nothing.
///
/// - The values are the arguments and the instructions whose type is not `void`.
/// - Successors and operands come in LLVM's own order, so a call's callee is its last operand.
/// - An `invoke`'s result exists only on its normal edge.
/// - The function may be half built: a block without a terminator has no successors, and a
///   declaration has no blocks.
///
/// The ids are addresses, which LLVM reuses. After deleting a block or an instruction, recompute a
/// result before asking it about a new one.
#[derive(Clone, Copy, Debug)]
pub struct Llvm<'ctx>(pub FunctionValue<'ctx>);

/// The numbering to name in the type of a result, as in `DominatorTree<BlockNumbering<'ctx>>`.
pub type BlockNumbering<'ctx> = Hashed<BasicBlock<'ctx>>;

impl<'ctx> Cfg for Llvm<'ctx> {
    type Block = BasicBlock<'ctx>;
    type Numbering = BlockNumbering<'ctx>;

    fn entries(&self, out: &mut Sink<Self::Block>) {
        out.extend(self.0.get_first_basic_block());
    }

    fn successors(&self, block: Self::Block, out: &mut Sink<Self::Block>) {
        let Some(terminator) = block.get_terminator() else { return };
        let terminator = terminator.as_value_ref();
        // SAFETY: it is a terminator, and each slot is below its count.
        unsafe {
            let slots = 0..LLVMGetNumSuccessors(terminator);
            out.extend(
                slots.filter_map(|slot| BasicBlock::new(LLVMGetSuccessor(terminator, slot))),
            );
        }
    }

    fn blocks(&self, out: &mut Sink<Self::Block>) {
        out.extend(self.0.get_basic_block_iter());
    }

    fn block_count_hint(&self) -> usize {
        self.0.count_basic_blocks() as usize
    }
}

impl<'ctx> Code for Llvm<'ctx> {
    type Inst = InstructionValue<'ctx>;
    type InstNumbering = Hashed<Self::Inst>;
    type Value = Value<'ctx>;
    type ValueNumbering = Hashed<Self::Value>;

    fn parameters(&self, block: Self::Block, out: &mut Sink<Self::Value>) {
        if self.0.get_first_basic_block() == Some(block) {
            // SAFETY: each index is below the function's count of arguments.
            let argument = |i| unsafe { Value::local(LLVMGetParam(self.0.as_value_ref(), i)) };
            out.extend((0..self.0.count_params()).filter_map(argument));
        }
    }

    fn instructions(&self, block: Self::Block, out: &mut Sink<Self::Inst>) {
        out.extend(block.get_instructions());
    }

    fn operands(&self, inst: Self::Inst, out: &mut Sink<Operand<Self::Block, Self::Value>>) {
        let is_phi = self.kind(inst) == InstKind::Phi;
        for (index, operand) in (0..).zip(raw_operands(inst)) {
            // SAFETY: an operand is null or a value of the instruction's context.
            let value = unsafe { Value::local(operand) };
            if is_phi {
                // SAFETY: a phi has one incoming block for each operand.
                let from =
                    unsafe { BasicBlock::new(LLVMGetIncomingBlock(inst.as_value_ref(), index)) };
                out.extend(from.map(|from| Operand::Incoming { from, value }));
            } else {
                out.extend(value.map(Operand::Use));
            }
        }
        let value = Value::from(inst);
        if !value.is_void() {
            // SAFETY: any value may be asked for its class.
            let is_invoke = !unsafe { LLVMIsAInvokeInst(inst.as_value_ref()) }.is_null();
            out.push(if is_invoke {
                Operand::EdgeDef { value, slot: 0 }
            } else {
                Operand::Def(value)
            });
        }
    }

    fn kind(&self, inst: Self::Inst) -> InstKind {
        // SAFETY: any value may be asked for its class.
        let is_phi = !unsafe { LLVMIsAPHINode(inst.as_value_ref()) }.is_null();
        if is_phi { InstKind::Phi } else { InstKind::Plain }
    }

    fn phi_inputs(&self) -> PhiInputs {
        PhiInputs::PerEdge
    }

    fn same_constant(&self, inst: Self::Inst, first: usize, second: usize) -> bool {
        // LLVM keeps one object for each constant.
        raw_operand(inst, first) == raw_operand(inst, second)
    }
}

fn raw_operands(inst: InstructionValue<'_>) -> impl Iterator<Item = LLVMValueRef> {
    (0..).map_while(move |index| raw_operand(inst, index))
}

fn raw_operand(inst: InstructionValue<'_>, index: usize) -> Option<LLVMValueRef> {
    let index = u32::try_from(index).ok().filter(|&index| index < inst.get_num_operands())?;
    // SAFETY: the index is below the instruction's count of operands.
    Some(unsafe { LLVMGetOperand(inst.as_value_ref(), index) })
}
