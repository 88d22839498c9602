//! The instructions outside the vocabulary: what they may do, what they equal and what they fold to.

use cranelift_codegen::ir::{
    self, DebugTag, GlobalValueData, Inst, InstructionData, MemFlagsData, Opcode, StackSlot, Value,
};
use meetpoint::meaning::{Behavior, Constant, Description, Folding, Int, Location, Op, Term, Type};

use crate::Clif;
use crate::module::Scope;

/// A call, or anything else with effects of its own. Its results are still well defined.
const EFFECTFUL: Behavior = Behavior::UNKNOWN
    .without(Behavior::OPAQUE)
    .without(Behavior::CONVERGENT)
    .without(Behavior::CLOBBERS_REGISTERS)
    .without(Behavior::PINNED);

const READS_FRAME: Behavior = Behavior::PINNED.union(Behavior::READS_CONTEXT);

/// A key holds the opcode in these low bits, and the immediates above them.
const OPCODE_BITS: u32 = 10;

/// What [`fold`] knows.
const FOLDED: [Opcode; 12] = {
    use Opcode::*;
    [Iabs, Bmask, Bitrev, Bswap, Cls, Umulhi, Smulhi, Rotl, Rotr, Iconcat, Isplit, Bitselect]
};

impl Clif<'_> {
    pub(crate) fn describe_opaque(
        self,
        inst: Inst,
        scope: Scope<'_>,
        out: &mut Description<Value>,
    ) {
        let (dfg, data) = (&self.0.dfg, self.0.dfg.insts[inst]);
        let (opcode, behavior) = (data.opcode(), self.opaque_behavior(inst));
        let (named, uses) =
            (scope.named_by(self, inst).map(Term::Constant), self.ordered_uses(inst));
        if scope.is_in_module() && opcode.is_call() && opcode != Opcode::StackSwitch {
            out.set(Op::Call, named.into_iter().chain(uses.map(Term::Value)));
            if !scope.is_regular(self, inst) {
                out.is_irregular();
            }
        } else {
            out.set(Op::Opaque, uses.map(Term::Value).chain(named));
        }
        out.behaves(behavior | Behavior::TERMINATOR.when(opcode.is_terminator()));
        for slot in self.watched_slots(inst) {
            if let Some(address) = self.slot_address(slot, 0, ir::types::I64) {
                let index = out.operands().len();
                out.push(Term::Constant(scope.constant(address))).does_not_capture(index);
            }
        }
        if behavior.intersects(Behavior::EFFECTS | Behavior::PINNED) {
            return;
        }
        if let Some(offset) = data.load_store_offset() {
            let address = dfg.inst_args(inst).len() - 1;
            let size = size_of_access(opcode, ir::types::INVALID).map(u64::from);
            let mut location = Location::read(Some(address), size);
            (location.offset, location.is_written) = (offset.into(), opcode.can_store());
            let region = self.known_flags(inst).and_then(|flags| scope.region(self, flags));
            out.touches(location.in_region(region)).does_not_capture(address);
        }
        if let Some(immediates) =
            self.immediates(inst, scope).filter(|it| it.leading_zeros() >= OPCODE_BITS)
        {
            out.keyed(immediates << OPCODE_BITS | opcode as u64);
            if FOLDED.contains(&opcode) {
                out.folds_by(fold as Folding);
            }
        }
    }

    fn opaque_behavior(self, inst: Inst) -> Behavior {
        let opcode = self.0.dfg.insts[inst].opcode();
        if opcode.is_call() || opcode.other_side_effects() {
            EFFECTFUL
        } else if opcode.can_load() || opcode.can_store() {
            self.known_flags(inst).map_or(EFFECTFUL, |flags| access_behavior(opcode, flags))
        } else if opcode.can_trap() {
            Behavior::TRAPS
        } else if opcode == Opcode::GetReturnAddress {
            // It loads from the frame, to which the frame pointer lets a store reach.
            READS_FRAME | Behavior::READS_MEMORY
        } else if matches!(opcode, Opcode::GetStackPointer | Opcode::GetFramePointer) {
            READS_FRAME
        } else if self.is_thread_local(inst) {
            // A call that switches stacks may return on another thread.
            Behavior::READS_CONTEXT
        } else {
            Behavior::NONDETERMINISTIC.when(picks_a_nan(opcode))
        }
    }

    /// All that tells `inst` from others with its opcode, operands and type, if that is known.
    fn immediates(self, inst: Inst, scope: Scope<'_>) -> Option<u64> {
        use InstructionData::*;
        let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        let order =
            || Some(self.known_flags(inst)?.explicit_endianness().map_or(2, |it| it as u32));
        Some(match self.0.dfg.insts[inst] {
            NullAry { .. } | Unary { .. } | Binary { .. } | Ternary { .. } => 0,
            BinaryImm8 { imm, .. } | TernaryImm8 { imm, .. } => imm.into(),
            IntCompare { cond, .. } => cond as u64,
            FloatCompare { cond, .. } => cond as u64,
            UnaryIeee16 { imm, .. } => imm.bits().into(),
            UnaryConst { constant_handle, .. } => pair(scope.function, constant_handle.as_u32()),
            UnaryGlobalValue { global_value, .. } => pair(scope.function, global_value.as_u32()),
            Shuffle { imm, .. } => pair(scope.function, imm.as_u32()),
            FuncAddr { func_ref, .. } => pair(scope.function, func_ref.as_u32()),
            DynamicStackAddr { dynamic_stack_slot, .. } => dynamic_stack_slot.as_u32().into(),
            StackAddr { stack_slot, offset, .. } => {
                pair(stack_slot.as_u32(), i32::from(offset) as u32)
            }
            ExceptionHandlerAddress { block, imm, .. } => {
                pair(imm.bits().try_into().ok()?, block.as_u32())
            }
            Load { offset, .. } => pair(order()?, i32::from(offset) as u32),
            LoadNoOffset { opcode: Opcode::Bitcast, .. } => order()?.into(),
            _ => return None,
        })
    }

    /// The flags of `inst`, if they can be rebuilt from those that we know. A newer one may forbid any move.
    pub(crate) fn known_flags(self, inst: Inst) -> Option<MemFlagsData> {
        let flags = self.0.dfg.insts[inst].memflags_data(&self.0.dfg)?;
        let mut known = MemFlagsData::new()
            .with_trap_code(flags.trap_code())
            .with_alias_region(flags.alias_region());
        if let Some(endianness) = flags.explicit_endianness() {
            known.set_endianness(endianness);
        }
        known = if flags.aligned() { known.with_aligned() } else { known };
        known = if flags.readonly() { known.with_readonly() } else { known };
        known = if flags.can_move() { known.with_can_move() } else { known };
        (known == flags).then_some(flags)
    }

    /// The slots that something other than the code reads or updates at `inst`: a collector, or a debugger.
    pub(crate) fn watched_slots(self, inst: Inst) -> impl Iterator<Item = StackSlot> {
        let mapped = self.0.dfg.user_stack_map_entries(inst).unwrap_or_default();
        let tagged = self.0.debug_tags.get(inst).iter().filter_map(|tag| match tag {
            DebugTag::StackSlot(slot) => Some(*slot),
            DebugTag::User(_) => None,
        });
        mapped.iter().map(|entry| entry.slot).chain(tagged)
    }

    /// Whether `inst` gives an address of which each thread has its own.
    fn is_thread_local(self, inst: Inst) -> bool {
        let InstructionData::UnaryGlobalValue { opcode, global_value } = self.0.dfg.insts[inst]
        else {
            return false;
        };
        let global = self.0.global_values.get(global_value);
        opcode == Opcode::TlsValue
            || !matches!(global, Some(GlobalValueData::Symbol { tls: false, .. }))
    }
}

/// A bad address is a defined trap, unless `notrap` promises that there is none.
fn access_behavior(opcode: Opcode, flags: MemFlagsData) -> Behavior {
    let failure = if flags.notrap() { Behavior::UNDEFINED_BEHAVIOR } else { Behavior::TRAPS };
    if opcode.can_store() {
        Behavior::WRITES_MEMORY | failure
    } else if !flags.notrap() || !flags.can_move() {
        Behavior::READS_MEMORY | failure
    } else {
        Behavior::READS_MEMORY.when(!flags.readonly())
    }
}

/// How many bytes a load or a store of a `held` touches.
pub(crate) fn size_of_access(opcode: Opcode, held: ir::Type) -> Option<u32> {
    use Opcode::*;
    match opcode {
        Load | Store => Some(held.bytes()).filter(|&bytes| bytes > 0 && !held.is_dynamic_vector()),
        Uload8 | Sload8 | Istore8 => Some(1),
        Uload16 | Sload16 | Istore16 => Some(2),
        Uload32 | Sload32 | Istore32 => Some(4),
        Uload8x8 | Sload8x8 | Uload16x4 | Sload16x4 | Uload32x2 | Sload32x2 => Some(8),
        _ => None,
    }
}

/// Whether `opcode` can give a NaN whose sign and payload are not fixed.
pub(crate) fn picks_a_nan(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, Fadd | Fsub | Fmul | Fdiv | Sqrt | Fma | Fmin | Fmax)
        || matches!(opcode, Ceil | Floor | Trunc | Nearest)
        || matches!(opcode, Fpromote | Fdemote | Fvdemote | FvpromoteLow)
}

fn fold(key: u64, ty: Type, operands: &[Constant]) -> Option<Constant> {
    use Opcode::*;
    let opcode = FOLDED.into_iter().find(|&opcode| opcode as u64 == key)?;
    let (width, int) = (ty.width()?, |index: usize| operands.get(index)?.as_int());
    let (a, like) = (int(0)?, |index| int(index).filter(|it| it.width() == width));
    let (bits, spare) = (u32::from(a.width()), 128 - u32::from(a.width()));
    let of_bits = |bits: u128| Int::new(width, bits as i128);
    let high = |extend: fn(Int, u16) -> Int| {
        Some((extend(like(0)?, 2 * width) * extend(like(1)?, 2 * width)).shift_right(bits))
    };
    let rotated = |by: u32| a.shift_left(by % bits) | a.shift_right((bits - by % bits) % bits);
    let result = match opcode {
        Iabs => a.abs(),
        Bmask => Int::new(width, -i128::from(!a.is_zero())),
        Bitrev => of_bits(a.low_bits().reverse_bits() >> spare),
        Bswap => of_bits(a.low_bits().swap_bytes() >> spare),
        Cls => of_bits(((a ^ a.shift_right_signed(bits - 1)).leading_zeros() - 1).into()),
        Umulhi => high(Int::zero_extend)?,
        Smulhi => high(Int::sign_extend)?,
        Rotl => rotated(int(1)?.low_bits() as u32),
        Rotr => rotated((int(1)?.low_bits() as u32).wrapping_neg()),
        Isplit => a.shift_right(int(1)?.low_bits() as u32 * bits / 2),
        Iconcat => of_bits(int(1)?.low_bits().checked_shl(bits)? | a.low_bits()),
        Bitselect => like(2)? ^ (like(0)? & (like(1)? ^ like(2)?)),
        _ => return None,
    };
    Some(Constant::Int(result.zero_extend(width)))
}
