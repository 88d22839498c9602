//! What Cranelift's instructions mean. It has defined traps, and no poison or undef.

use cranelift_codegen::ir::{
    self, BlockArg, Endianness, Inst, InstructionData, Opcode, StackSlot, Value,
};
use meetpoint::Sink;
use meetpoint::meaning::{
    Access, Behavior, Constant, Description, Extent, Flags, Int, Object, Op, OperandRole, Pointer,
    Semantics, Term, Type, described_behavior,
};

use crate::Clif;
use crate::module::Scope;
use crate::opaque::{picks_a_nan, size_of_access};
use crate::vocabulary::{core_type, op_of_float_condition, op_of_int_condition, op_of_opcode};

impl Semantics for Clif<'_> {
    fn describe(&self, inst: Inst, out: &mut Description<Value>) {
        let term = |value| self.integer(value).map(Constant::Int);
        self.describe_with(inst, Scope::default(), out, |value| {
            term(value).map_or(value.into(), Term::Constant)
        });
    }

    fn behavior(&self, inst: Inst, roles: &mut Sink<(Value, OperandRole)>) -> Behavior {
        described_behavior(self, inst, roles)
    }

    #[inline]
    fn value_type(&self, value: Value) -> Type {
        core_type(self.0.dfg.value_type(value))
    }

    fn is_well_defined_argument(&self, _: Value) -> bool {
        true
    }
}

impl Clif<'_> {
    /// `term` gives each operand of arithmetic. The operands are the [`Self::ordered_uses`], and any
    /// constant that is part of the instruction follows them, but for the zero of an `ineg` and the
    /// callee of a direct call in a module.
    #[inline]
    pub(crate) fn describe_with(
        self,
        inst: Inst,
        scope: Scope<'_>,
        out: &mut Description<Value>,
        term: impl Fn(Value) -> Term<Value>,
    ) {
        let (dfg, uses) = (&self.0.dfg, self.ordered_uses(inst));
        let opcode = dfg.insts[inst].opcode();
        let first_type = || self.value_type(dfg.inst_args(inst)[0]);
        let number = |n| Term::Constant(Constant::int(first_type().width().unwrap_or(1), n));
        if let Some(constant) = self.constant(inst) {
            out.constant(scope.constant(constant));
        } else if let Some(op) = self.arithmetic(inst) {
            match opcode {
                Opcode::Ineg => out.set(op, [number(0)].into_iter().chain(uses.map(term))),
                Opcode::Bnot => out.set(op, uses.map(term).chain([number(-1)])),
                _ => out.set(op, uses.map(term)),
            }
            .flag(Flags::TRAPS_ON_UNSIGNED_WRAP.when(opcode == Opcode::UaddOverflowTrap))
            .behaves(Behavior::NONDETERMINISTIC.when(picks_a_nan(opcode)));
        } else if let Some(op) = control(opcode) {
            let cases = if op == Op::Switch { self.destinations(inst).len() - 1 } else { 0 };
            let cases = (0..cases).map(|case| number(case as i128));
            out.set(op, uses.map(Term::Value).chain(cases));
        } else if self.describe_access(inst, scope, out).is_none() {
            self.describe_opaque(inst, scope, out);
        }
        if opcode.is_call() {
            self.describe_made(inst, out);
        }
    }

    /// The constant that `inst` makes. One of 128 bits is written as its two halves.
    #[inline]
    pub(crate) fn constant(self, inst: Inst) -> Option<Constant> {
        let ty = || Some(self.0.dfg.value_type(*self.0.dfg.inst_results(inst).first()?));
        match self.0.dfg.insts[inst] {
            InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } => {
                Some(Constant::int(core_type(ty()?).width()?, imm.bits().into()))
            }
            InstructionData::UnaryIeee32 { imm, .. } => {
                Some(Constant::Float(Type::F32, imm.bits().into()))
            }
            InstructionData::UnaryIeee64 { imm, .. } => {
                Some(Constant::Float(Type::F64, imm.bits()))
            }
            InstructionData::Binary { opcode: Opcode::Iconcat, args: [low, high] } => {
                let half = |it| Some(self.integer(it).filter(|n| n.width() == 64)?.low_bits());
                Some(Constant::int(128, (half(low)? | half(high)? << 64) as i128))
            }
            InstructionData::StackAddr { stack_slot, offset, .. } => {
                self.slot_address(stack_slot, offset.into(), ty()?)
            }
            _ => None,
        }
    }

    /// A runtime can find a slot that has a key without being given its address, so that is no constant.
    pub(crate) fn slot_address(
        self,
        slot: StackSlot,
        offset: i64,
        ty: ir::Type,
    ) -> Option<Constant> {
        let data = self.0.sized_stack_slots.get(slot).filter(|data| data.key.is_none())?;
        let extent = Extent::new(data.size.into(), 1 << data.align_shift.min(4));
        let mut pointer = Pointer::new(core_type(ty), Object::Slot(slot.as_u32()), Some(extent));
        pointer.offset = offset;
        Some(Constant::Pointer(pointer))
    }

    #[inline]
    fn definition(self, value: Value) -> Option<InstructionData> {
        let dfg = &self.0.dfg;
        Some(dfg.insts[dfg.value_def(dfg.resolve_aliases(value)).inst()?])
    }

    /// The number that `value` is, if an `iconst` defines it.
    #[inline]
    fn integer(self, value: Value) -> Option<Int> {
        let InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } = self.definition(value)?
        else {
            return None;
        };
        Some(Int::new(self.value_type(value).width()?, imm.bits().into()))
    }

    /// Whether the two operands of `inst` are described in the other order. The core looks for a step from
    /// an address on the right, and does not know which opaque instructions commute.
    #[inline]
    pub(crate) fn is_swapped(self, inst: Inst) -> bool {
        use Opcode::*;
        let InstructionData::Binary { opcode, args } = self.0.dfg.insts[inst] else { return false };
        let [a, b] = args.map(|arg| self.0.dfg.resolve_aliases(arg));
        match opcode {
            Umulhi | Smulhi => a > b,
            Iadd if self.0.dfg.value_type(a).is_int() => {
                self.integer(a).is_some() && self.integer(b).is_none()
            }
            Iadd | Imul | Band | Bor | Bxor | Smin | Smax | Umin | Umax => {
                a > b && !self.0.dfg.value_type(a).is_int()
            }
            _ => false,
        }
    }

    /// [`Self::uses`], swapped where they are to be.
    #[inline]
    pub(crate) fn ordered_uses(self, inst: Inst) -> impl Iterator<Item = Value> {
        let moved = usize::from(self.is_swapped(inst));
        self.uses(inst).skip(moved).chain(self.uses(inst).take(moved))
    }

    /// The operation on scalars that `inst` is. The function need not have been verified, so its types
    /// are checked.
    #[inline]
    fn arithmetic(self, inst: Inst) -> Option<Op> {
        use Op::*;
        let dfg = &self.0.dfg;
        let op = match dfg.insts[inst] {
            InstructionData::IntCompare { cond, .. } => op_of_int_condition(cond),
            InstructionData::FloatCompare { cond, .. } => op_of_float_condition(cond),
            data => match data.opcode() {
                Opcode::Ineg => Some(Sub),
                Opcode::Bnot => Some(Xor),
                Opcode::UaddOverflowTrap => Some(Add),
                opcode => op_of_opcode(opcode),
            },
        }?;
        let (args, result) =
            (dfg.inst_args(inst), self.value_type(*dfg.inst_results(inst).first()?));
        let [first, last] = [args.first()?, args.last()?].map(|&arg| self.value_type(arg));
        let (is_int, is_float) =
            (|ty: Type| ty.width().is_some(), |ty| matches!(ty, Type::F32 | Type::F64));
        let fits = match op {
            Select => is_int(first) && last == result && self.value_type(args[1]) == result,
            Bitcast => [first, result].into_iter().all(|ty| is_int(ty) || is_float(ty)),
            Trunc | ZExt | SExt => is_int(first) && is_int(result),
            Shl | LShr | AShr => is_int(first) && is_int(last) && first == result,
            Compare(_) => is_int(first) && first == last,
            FCompare(_) => is_float(first) && first == last,
            FAdd | FSub | FMul | FDiv | FNeg => is_float(result) && [first, last] == [result; 2],
            _ => is_int(result) && [first, last] == [result; 2],
        };
        fits.then_some(op)
    }

    /// Describes a load or a store that is not atomic, of a size that is known and without lanes to widen.
    fn describe_access(
        self,
        inst: Inst,
        scope: Scope<'_>,
        out: &mut Description<Value>,
    ) -> Option<()> {
        use Opcode::*;
        let (dfg, data) = (&self.0.dfg, self.0.dfg.insts[inst]);
        let (op, held, offset) = match data {
            InstructionData::Load { offset, .. } => {
                (Op::Load, *dfg.inst_results(inst).first()?, offset)
            }
            InstructionData::Store { args: [held, _], offset, .. } => (Op::Store, held, offset),
            _ => return None,
        };
        let (ty, known) = (dfg.value_type(held), self.known_flags(inst)?);
        let size = size_of_access(data.opcode(), ty)?;
        let width = match data.opcode() {
            Load | Store => Flags::NONE,
            _ if !ty.is_int() => return None,
            Sload8 | Sload16 | Sload32 => Flags::NARROW | Flags::SIGNED,
            _ => Flags::NARROW,
        };
        let order = match known.explicit_endianness() {
            Some(Endianness::Little) => Flags::NONE,
            Some(Endianness::Big) => Flags::BIG_ENDIAN,
            None => Flags::NATIVE_ENDIAN,
        };
        // A `readonly` load that cannot move may follow a write.
        let can_move = op == Op::Load && known.notrap() && known.can_move();
        let motion = (Flags::NEVER_FAILS | Flags::IMMUTABLE.when(known.readonly())).when(can_move);
        let mut access = Access::new(size, if known.aligned() { size } else { 1 });
        access.region = scope.region(self, known);
        match self.slot_start(inst) {
            Some(start) => {
                let stored = self.uses(inst).take(usize::from(op == Op::Store));
                out.set(op, stored).push(Term::Constant(scope.constant(start)))
            }
            None => {
                access.offset = offset.into();
                out.set(op, self.uses(inst))
            }
        }
        .flag(width | order | motion | Flags::UNCHECKED.when(known.notrap()))
        .behaves(Behavior::WELL_DEFINED_RESULT.when(op == Op::Load))
        .accesses(access);
        Some(())
    }

    /// The start of a slot, if the offset of the access `inst` leads back there from inside it.
    pub(crate) fn slot_start(self, inst: Inst) -> Option<Constant> {
        let back = self.0.dfg.insts[inst].load_store_offset().filter(|&offset| offset < 0)?;
        let address = *self.0.dfg.inst_args(inst).last()?;
        match self.definition(address)? {
            InstructionData::StackAddr { stack_slot, offset, .. }
                if i64::from(offset) == -i64::from(back) =>
            {
                self.slot_address(stack_slot, 0, self.0.dfg.value_type(address))
            }
            _ => None,
        }
    }

    /// What a `try_call` returns has an even number, and what it throws an odd one.
    fn describe_made(self, inst: Inst, out: &mut Description<Value>) {
        let dfg = &self.0.dfg;
        for call in self.destinations(inst) {
            let parameters = dfg.block_params(call.block(&dfg.value_lists));
            for (index, argument) in call.args(&dfg.value_lists).enumerate() {
                let number = match argument {
                    BlockArg::Value(_) => continue,
                    BlockArg::TryCallRet(index) => 2 * index,
                    BlockArg::TryCallExn(index) => 2 * index + 1,
                };
                let ty = parameters.get(index).map_or(Type::UNKNOWN, |&it| self.value_type(it));
                out.passes(Constant::Made(ty, number));
            }
        }
    }
}

fn control(opcode: Opcode) -> Option<Op> {
    Some(match opcode {
        Opcode::Jump => Op::Jump,
        Opcode::Brif => Op::Branch,
        Opcode::BrTable => Op::Switch,
        Opcode::Return => Op::Return,
        Opcode::Trap => Op::Trap,
        Opcode::Trapz => Op::TrapIfZero(true),
        Opcode::Trapnz => Op::TrapIfZero(false),
        _ => return None,
    })
}
