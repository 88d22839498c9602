//! Making the operations of the vocabulary.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{
    self, BlockCall, InstBuilder, JumpTableData, MemFlagsData, Opcode, StackSlotData,
    StackSlotKind, TrapCode, types,
};
use meetpoint::edit::{Block, Inst, Target};
use meetpoint::meaning::{Flags, Op, Type};

use super::constants::make;
use super::writer::Writer;
use crate::vocabulary::{clif_type, core_type, float_condition, int_condition, opcode};

/// The flags of a new load or store.
const ACCESS: Flags = Flags::UNCHECKED.union(Flags::NATIVE_ENDIAN);

pub(super) fn target(pointer_type: ir::Type) -> Target {
    let mut target = Target::making(can_make);
    target.address = Some(core_type(pointer_type));
    target.places_constants = true;
    target.access_flags = ACCESS;
    target
}

fn can_make(op: Op, flags: Flags, ty: Type) -> bool {
    use Op::*;
    let Some(ty) = clif_type(ty) else {
        return op == Unreachable || op == Slot && ty == Type::UNKNOWN;
    };
    let is_float = matches!(ty, types::F32 | types::F64);
    match op {
        Slot | Load | Store => flags == ACCESS && !ty.is_dynamic_vector(),
        _ if flags != Flags::NONE => false,
        Select | Unreachable => true,
        Branch | Switch => ty.is_int(),
        Compare(_) => ty == types::I8,
        FCompare(_) => ty == types::I8 && float_condition(op).is_some(),
        FAdd | FSub | FMul | FDiv | FNeg => is_float,
        Bitcast => is_float || ty.is_int(),
        // Most back ends cannot divide 128 bits.
        UDiv | SDiv | URem | SRem => ty.is_int() && ty != types::I128,
        // Here it has two results, and an operation that is built has one.
        Checked(_) => false,
        _ => ty.is_int() && opcode(op).is_some(),
    }
}

impl Writer<'_> {
    /// Ends `block` with what the new `inst` stands for, if Cranelift has that.
    pub(super) fn put_new(
        &mut self,
        block: Block,
        inst: Inst,
        origin: Option<ir::Inst>,
    ) -> Option<()> {
        let (copy, pointer_type) = (self.copy, self.pointer_type);
        let (op, access) = (copy.op(inst), copy.access(inst));
        let calls = if copy.terminator(block) == inst { self.calls(block) } else { Vec::new() };
        let count = if op == Op::Switch { 1 } else { usize::MAX };
        let args: Vec<_> = copy.operands_of(inst).take(count).map(|it| self.value(it)).collect();
        let result = copy.result(inst).map(|result| self.value(result));
        let mut cursor = self.cursor(block, origin);
        let ty = result.map_or(types::INVALID, |result| cursor.func.dfg.value_type(result));
        let valid = MemFlagsData::new().with_notrap();
        if op == Op::Slot {
            let held = access.holds.map_or(Some(0), |ty| Some(clif_type(ty)?.bytes()))?;
            let size = held.max(access.size);
            let align = if access.align > 0 { access.align } else { size.clamp(1, 16) };
            let data = StackSlotData::new(StackSlotKind::ExplicitSlot, size, align.ilog2() as u8);
            let slot = cursor.func.create_sized_stack_slot(data);
            cursor.ins().with_results([result]).stack_addr(pointer_type, slot, 0);
            return Some(());
        } else if op == Op::Switch {
            let cases = copy.operands_of(inst).skip(1).map(|case| Some(copy.int(case)?.low_bits()));
            switch(&mut cursor, args[0], &cases.collect::<Option<Vec<_>>>()?, &calls);
            return Some(());
        }
        let ins = cursor.ins().with_results([result]);
        match (op, &args[..], &calls[..]) {
            (Op::Jump, _, &[call]) => _ = ins.Jump(Opcode::Jump, ty, call),
            (Op::Branch, &[a], &[then, otherwise]) => {
                _ = ins.Brif(Opcode::Brif, ty, then, otherwise, a)
            }
            (Op::Unreachable, ..) => _ = ins.trap(TrapCode::unwrap_user(1)),
            (Op::Load, &[address], _) => _ = ins.load(ty, valid, address, access.offset),
            (Op::Store, &[value, address], _) => {
                _ = ins.store(valid, value, address, access.offset)
            }
            (Op::Bitcast, &[a], _) => _ = ins.bitcast(ty, MemFlagsData::new(), a),
            (Op::Select, &[condition, a, b], _) => _ = ins.select(condition, a, b),
            (Op::Compare(_), &[a, b], _) => _ = ins.icmp(int_condition(op)?, a, b),
            (Op::FCompare(_), &[a, b], _) => _ = ins.fcmp(float_condition(op)?, a, b),
            (_, &[a], _) => _ = ins.Unary(opcode(op)?, ty, a),
            (_, &[a, b], _) => _ = ins.Binary(opcode(op)?, ty, a, b),
            _ => return None,
        }
        Some(())
    }
}

/// A table if the cases are dense, and otherwise a chain of tests. The default is the first of `calls`.
fn switch(cursor: &mut FuncCursor, selector: ir::Value, cases: &[u128], calls: &[BlockCall]) {
    let ty = cursor.func.dfg.value_type(selector);
    let least = cases.iter().copied().min().unwrap_or(0);
    let span = cases.iter().map(|case| case - least).max().unwrap_or(0);
    if ty == types::I32 && span < 2 * cases.len() as u128 {
        let pool = &mut cursor.func.dfg.value_lists;
        let mut table = vec![None; span as usize + 1];
        cases
            .iter()
            .zip(&calls[1..])
            .for_each(|(case, &call)| table[(case - least) as usize] = Some(call));
        let table: Vec<_> =
            table.into_iter().map(|it| it.unwrap_or_else(|| calls[0].deep_clone(pool))).collect();
        let table = cursor.func.create_jump_table(JumpTableData::new(calls[0], &table));
        let least = (least > 0).then(|| make(cursor, None, ty, least));
        let index = least.map_or(selector, |least| cursor.ins().isub(selector, least));
        cursor.ins().br_table(index, table);
        return;
    }
    for (&case, &call) in cases.iter().zip(&calls[1..]) {
        let block = cursor.current_block().expect("the cursor is at the end of a block");
        let (case, next) = (make(cursor, None, ty, case), cursor.func.dfg.make_block());
        let is_equal = cursor.ins().icmp(IntCC::Equal, selector, case);
        let onward = cursor.func.dfg.block_call(next, &[]);
        cursor.ins().Brif(Opcode::Brif, types::INVALID, call, onward, is_equal);
        cursor.func.layout.insert_block_after(next, block);
        if cursor.func.layout.is_cold(block) {
            cursor.func.layout.set_cold(next);
        }
        cursor.goto_bottom(next);
    }
    cursor.ins().Jump(Opcode::Jump, types::INVALID, calls[0]);
}
