//! The instructions that the core's vocabulary can say.

use meetpoint::meaning::{self, Access, Behavior, Description, Flags, Op, Predicate};

use super::effects::POINTED_TO;
use super::{demand, promised_by, when};
use crate::{Flag, Function, Instruction, Opcode, Operand, Value};

/// The operations on two scalars of one type, and the casts.
pub(crate) const OPERATIONS: [(Opcode, Op); 23] = [
    (Opcode::Add, Op::Add),
    (Opcode::Sub, Op::Sub),
    (Opcode::Mul, Op::Mul),
    (Opcode::UDiv, Op::UDiv),
    (Opcode::SDiv, Op::SDiv),
    (Opcode::URem, Op::URem),
    (Opcode::SRem, Op::SRem),
    (Opcode::Shl, Op::Shl),
    (Opcode::LShr, Op::LShr),
    (Opcode::AShr, Op::AShr),
    (Opcode::And, Op::And),
    (Opcode::Or, Op::Or),
    (Opcode::Xor, Op::Xor),
    (Opcode::FAdd, Op::FAdd),
    (Opcode::FSub, Op::FSub),
    (Opcode::FMul, Op::FMul),
    (Opcode::FDiv, Op::FDiv),
    (Opcode::Trunc, Op::Trunc),
    (Opcode::ZExt, Op::ZExt),
    (Opcode::SExt, Op::SExt),
    (Opcode::PtrToInt, Op::PointerToInt),
    (Opcode::IntToPtr, Op::IntToPointer),
    (Opcode::BitCast, Op::Bitcast),
];

/// In the order of [`Predicate::ALL`].
pub(crate) const PREDICATES: [&str; 10] =
    ["eq", "ne", "ult", "uge", "ugt", "ule", "slt", "sge", "sgt", "sle"];

/// By the ways in which each accepts two floats.
pub(crate) const FLOAT_PREDICATES: [&str; 16] = [
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult",
    "ule", "une", "true",
];

const FAST: Flags = Flags::NO_NANS
    .union(Flags::NO_INFINITIES)
    .union(Flags::NO_SIGNED_ZEROS)
    .union(Flags::RECIPROCAL)
    .union(Flags::CONTRACT)
    .union(Flags::APPROXIMATE)
    .union(Flags::REASSOCIATE);

/// What `flag` promises, if it can be dropped.
pub(crate) fn promise_of(flag: Flag) -> Flags {
    match flag {
        Flag::Nuw => Flags::NO_UNSIGNED_WRAP,
        Flag::Nsw | Flag::Nusw => Flags::NO_SIGNED_WRAP,
        Flag::InBounds => Flags::IN_BOUNDS | Flags::NO_SIGNED_WRAP,
        Flag::Exact => Flags::EXACT,
        Flag::Disjoint => Flags::DISJOINT,
        Flag::NonNegative => Flags::NON_NEGATIVE,
        Flag::SameSign => Flags::SAME_SIGN,
        Flag::Fast => FAST,
        Flag::NoNans => Flags::NO_NANS,
        Flag::NoInfs => Flags::NO_INFINITIES,
        Flag::NoSignedZeros => Flags::NO_SIGNED_ZEROS,
        Flag::Reciprocal => Flags::RECIPROCAL,
        Flag::Contract => Flags::CONTRACT,
        Flag::Approximate => Flags::APPROXIMATE,
        Flag::Reassociate => Flags::REASSOCIATE,
        _ => Flags::NONE,
    }
}

#[inline]
pub(super) fn promises_of(inst: Instruction<'_>) -> Flags {
    inst.flags().iter().map(promise_of).fold(Flags::NONE, Flags::union)
}

/// Whether LLVM leaves the corner of `op` undefined.
pub(crate) fn is_unchecked(op: Op) -> bool {
    use Op::*;
    matches!(op, UDiv | SDiv | URem | SRem | Shl | LShr | AShr | Load | Store)
}

/// The condition of a compare.
pub(super) fn condition(inst: Instruction<'_>, names: &[&str]) -> Option<usize> {
    let last = inst.return_attributes().text().trim_ascii_end();
    let word =
        &last[last.bytes().rposition(|it| !it.is_ascii_alphabetic()).map_or(0, |at| at + 1)..];
    names.iter().position(|&name| name == word)
}

impl Function<'_> {
    /// Describes `inst`, which is no call, and returns what it may do beyond its operation. `None`, with
    /// nothing written, if the vocabulary cannot say it.
    #[inline]
    pub(super) fn describe_operation(
        &self,
        inst: Instruction<'_>,
        out: &mut Description<Value>,
    ) -> Option<Behavior> {
        let (module, opcode) = (self.module(), inst.opcode());
        let first = || module.type_id(inst.operand(0).and_then(Operand::ty));
        let is_scalar = |ty| !matches!(ty, meaning::Type::Other(_) | meaning::Type::Tuple(_));
        let index = |at| {
            u16::try_from(inst.operand(at).filter(|_| inst.operands().len() == at + 1)?.integer()?)
                .ok()
        };
        let (op, count) = match opcode {
            Opcode::Load | Opcode::Store if inst.flags().is_empty() => {
                return self.describe_access(inst, out);
            }
            Opcode::Alloca if self.is_static(inst) => return self.describe_slot(inst, out),
            Opcode::GetElementPtr => {
                self.describe_offset(inst, out)?;
                out.flag(promises_of(inst));
                return Some(Behavior::PURE);
            }
            Opcode::Br if inst.operands().len() == 1 => (Op::Jump, 0),
            Opcode::Br => (Op::Branch, 1),
            Opcode::Switch if first().width().is_some() => {
                let cases = inst.operands().step_by(2).map(|it| module.term(it));
                let is_plain = |it: meaning::Term<Value>| {
                    it.constant().is_some_and(|it| it.as_int().is_some())
                };
                cases.clone().skip(1).all(is_plain).then(|| out.set(Op::Switch, cases))?;
                return Some(Behavior::PURE);
            }
            Opcode::Ret => (Op::Return, 1),
            Opcode::Unreachable => (Op::Unreachable, 0),
            Opcode::ICmp if is_scalar(first()) => {
                (Op::Compare(Predicate::ALL[condition(inst, &PREDICATES)?]), 2)
            }
            Opcode::FCmp if is_scalar(first()) => {
                (Op::FCompare(condition(inst, &FLOAT_PREDICATES)? as u8), 2)
            }
            Opcode::FNeg if is_scalar(first()) => (Op::FNeg, 1),
            Opcode::Select if first() == meaning::Type::Int(1) => (Op::Select, 3),
            Opcode::Freeze => (Op::Freeze, 1),
            Opcode::ExtractValue => (Op::Extract(index(1)?), 1),
            Opcode::InsertValue => (Op::Insert(index(2)?), 2),
            _ if opcode.is_cast() && !is_scalar(module.type_id(inst.ty()))
                || !is_scalar(first()) =>
            {
                return None;
            }
            _ => (OPERATIONS.iter().find(|it| it.0 == opcode)?.1, 2),
        };
        out.set(op, inst.operands().take(count).map(|operand| module.term(operand)));
        out.flag(promises_of(inst) | Flags::UNCHECKED.when(is_unchecked(op)));
        Some(match op {
            Op::Return if self.signature().return_attributes().has("noundef") => {
                demand(inst.operand(0), out.roles())
            }
            // Each run picks the payload of a NaN anew.
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv => {
                Behavior::NONDETERMINISTIC | self.describe_metadata(inst, out)
            }
            Op::IntToPointer => self.describe_metadata(inst, out),
            Op::FNeg | Op::FCompare(_) | Op::Select => {
                promised_by(inst.flags()) & Behavior::NONDETERMINISTIC
            }
            _ => Behavior::PURE,
        })
    }

    #[inline]
    fn describe_access(
        &self,
        inst: Instruction<'_>,
        out: &mut Description<Value>,
    ) -> Option<Behavior> {
        let (module, is_load) = (self.module(), inst.opcode() == Opcode::Load);
        let ty = if is_load { inst.ty() } else { inst.operand(0)?.ty() }?;
        let layout = module.with_shape(ty, |shape| {
            if !shape.members.is_empty() {
                module.list_fields(shape, out);
            }
            shape.layout
        });
        let align = inst.attributes().alignment().or(layout.map(|layout| layout.align));
        let size = layout.and_then(|layout| layout.size.try_into().ok());
        let mut access =
            Access::new(size.unwrap_or(0), align.map_or(1, |it| it.try_into().unwrap_or(1 << 31)));
        access.region = POINTED_TO;
        out.set(
            if is_load { Op::Load } else { Op::Store },
            inst.operands().map(|it| module.term(it)),
        );
        out.accesses(access)
            .flag(Flags::UNCHECKED | Flags::BIG_ENDIAN.when(module.cache().is_big_endian));
        self.describe_tags(inst, out);
        // A sanitizer would report a load that the source does not make.
        let is_watched = is_load && self.traits().is_sanitized;
        let attached = if is_load { self.describe_metadata(inst, out) } else { Behavior::PURE };
        Some(attached | when(is_watched, Behavior::UNDEFINED_BEHAVIOR))
    }

    fn describe_slot(
        &self,
        inst: Instruction<'_>,
        out: &mut Description<Value>,
    ) -> Option<Behavior> {
        let (id, layout) = self.module().with_shape(inst.ty()?, |shape| (shape.id, shape.layout));
        let size = layout.and_then(|layout| match inst.operand(0) {
            None => Some(layout.size),
            Some(count) => layout.stride()?.checked_mul(count.integer()?.try_into().ok()?),
        });
        let align = inst.attributes().alignment().or(layout.map(|layout| layout.align));
        let mut access = Access::new(
            size.and_then(|it| it.try_into().ok()).unwrap_or(0),
            align.map_or(1, |it| it.min(1 << 31) as u32),
        );
        access.holds = Some(id);
        // While a coroutine is suspended, its caller runs and can reach its frame.
        out.set(Op::Slot, [0; 0].map(Value::new))
            .accesses(access)
            .flag(Flags::ESCAPED.when(self.traits().is_coroutine));
        Some(Behavior::PURE)
    }
}
