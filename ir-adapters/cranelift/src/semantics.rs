//! What Cranelift's instructions mean for code motion. It has defined traps, and no poison or undef.

use cranelift_codegen::ir::{GlobalValueData, Inst, InstructionData, MemFlagsData, Opcode, Value};
use meetpoint::Sink;
use meetpoint::poison::{Behavior, OperandRole, Semantics};

use crate::Clif;

/// A call, or anything else with effects of its own. Its results are still well defined.
const EFFECTFUL: Behavior = Behavior::UNKNOWN
    .without(Behavior::OPAQUE)
    .without(Behavior::CONVERGENT)
    .without(Behavior::CLOBBERS_REGISTERS)
    .without(Behavior::PINNED);

const READS_FRAME: Behavior = Behavior::PINNED.union(Behavior::READS_CONTEXT);

/// Whether `opcode` reads the state of the call stack, though Cranelift lists no effect for it.
pub(crate) fn reads_frame(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::GetStackPointer | Opcode::GetFramePointer | Opcode::GetReturnAddress)
}

impl Semantics for Clif<'_> {
    fn behavior(&self, inst: Inst, _: &mut Sink<(Value, OperandRole)>) -> Behavior {
        let opcode = self.0.dfg.insts[inst].opcode();
        let behavior = if opcode.is_call() || opcode.other_side_effects() {
            EFFECTFUL
        } else if opcode.can_load() || opcode.can_store() {
            self.access(inst)
        } else if opcode.can_trap() && !self.is_total_division(inst) {
            Behavior::TRAPS
        } else if opcode == Opcode::GetReturnAddress {
            // It loads from the frame, to which the frame pointer lets a store reach.
            READS_FRAME | Behavior::READS_MEMORY
        } else if reads_frame(opcode) {
            READS_FRAME
        } else if self.is_thread_local(inst) {
            // A call that switches stacks may return on another thread.
            Behavior::READS_CONTEXT
        } else {
            Behavior::PURE
        };
        if opcode.is_terminator() { behavior | Behavior::TERMINATOR } else { behavior }
    }

    fn is_well_defined_argument(&self, _: Value) -> bool {
        true
    }
}

/// Whether `flags` can be rebuilt from those that we know. A newer one may forbid any move.
pub(crate) fn are_all_known(flags: MemFlagsData) -> bool {
    let mut known = MemFlagsData::new()
        .with_trap_code(flags.trap_code())
        .with_alias_region(flags.alias_region());
    if let Some(endianness) = flags.explicit_endianness() {
        known.set_endianness(endianness);
    }
    known = if flags.aligned() { known.with_aligned() } else { known };
    known = if flags.readonly() { known.with_readonly() } else { known };
    known = if flags.can_move() { known.with_can_move() } else { known };
    known == flags
}

impl Clif<'_> {
    /// A bad address is a defined trap, unless `notrap` promises that there is none.
    fn access(self, inst: Inst) -> Behavior {
        let data = &self.0.dfg.insts[inst];
        let flags = data.memflags_data(&self.0.dfg).filter(|&flags| are_all_known(flags));
        let Some(flags) = flags else { return EFFECTFUL };
        let failure = if flags.notrap() { Behavior::UNDEFINED_BEHAVIOR } else { Behavior::TRAPS };
        if data.opcode().can_store() {
            Behavior::WRITES_MEMORY | failure
        } else if !flags.notrap() || !flags.can_move() {
            Behavior::READS_MEMORY | failure
        } else if flags.readonly() {
            Behavior::PURE
        } else {
            Behavior::READS_MEMORY
        }
    }

    /// Whether `inst` gives an address of which each thread has its own.
    pub(crate) fn is_thread_local(self, inst: Inst) -> bool {
        let InstructionData::UnaryGlobalValue { opcode, global_value } = self.0.dfg.insts[inst]
        else {
            return false;
        };
        let global = self.0.global_values.get(global_value);
        opcode == Opcode::TlsValue
            || !matches!(global, Some(GlobalValueData::Symbol { tls: false, .. }))
    }

    /// The signed number that `value` is, if an `iconst` defines it.
    pub(crate) fn integer(self, value: Value) -> Option<i64> {
        let dfg = &self.0.dfg;
        let definition = dfg.value_def(dfg.resolve_aliases(value)).inst()?;
        let InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } = dfg.insts[definition]
        else {
            return None;
        };
        let unused_bits = 64 - dfg.value_type(value).bits().clamp(1, 64);
        Some(imm.bits() << unused_bits >> unused_bits)
    }

    /// Whether `inst` divides by a constant that rules out both zero and overflow.
    fn is_total_division(self, inst: Inst) -> bool {
        let dfg = &self.0.dfg;
        let InstructionData::Binary { opcode, args: [_, divisor] } = dfg.insts[inst] else {
            return false;
        };
        let Some(divisor) = self.integer(divisor) else { return false };
        match opcode {
            Opcode::Udiv | Opcode::Urem | Opcode::Srem => divisor != 0,
            Opcode::Sdiv => divisor != 0 && divisor != -1,
            _ => false,
        }
    }
}
