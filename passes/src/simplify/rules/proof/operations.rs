//! The operations of the vocabulary: which types and flags each can have.

use meetpoint::meaning::Arithmetic::*;
use meetpoint::meaning::{Flags, Op, Op::*, Predicate, Type};

use super::choices::Choices;

/// A tuple of four bits. Any other is an integer of the width that is its number, and one bit.
const FOUR_BITS: Type = Type::Tuple(0);

pub(super) fn tuples(widths: &[u16]) -> Vec<Type> {
    widths.iter().map(|&width| Type::Tuple(width.into())).chain([FOUR_BITS]).collect()
}

pub(super) fn fields(ty: Type) -> Vec<Type> {
    match ty {
        FOUR_BITS => vec![Type::Int(1); 4],
        Type::Tuple(width) => vec![Type::Int(width as u16), Type::Int(1)],
        _ => vec![ty],
    }
}

/// Every operation that has a result.
pub(super) fn all() -> Vec<Op> {
    let mut all = vec![Opaque, Call, Copy, Select, Freeze, Slot, Offset, Load];
    all.extend([Add, Sub, Mul, UDiv, SDiv, URem, SRem, And, Or, Xor, Shl, LShr, AShr]);
    all.extend([UMin, UMax, SMin, SMax, Trunc, ZExt, SExt, CountOnes, LeadingZeros, TrailingZeros]);
    all.extend([FAdd, FSub, FMul, FDiv, FNeg, Bitcast, PointerToInt, IntToPointer]);
    all.extend([SAdd, UAdd, SSub, USub, SMul, UMul].map(Checked));
    all.extend(Predicate::ALL.map(Compare));
    all.extend([false, true].map(ThreeWay));
    all.extend((0..16).map(FCompare));
    all.extend((0..4).flat_map(|index| [Extract(index), Insert(index)]));
    all
}

/// Chooses among `types` those of the `count` operands of an `op` that gives a `ty`. A pointer's number is
/// the width of its addresses.
pub(super) fn operand_types(
    (op, count): (Op, usize),
    ty: Type,
    types: &[Type],
    choices: &mut Choices,
) -> Option<Vec<Type>> {
    let mut any = |fits: &dyn Fn(Type) -> bool| {
        choices.pick(&Vec::from_iter(types.iter().copied().filter(|&it| fits(it))))
    };
    let is_int = |ty: Type| ty.width().is_some();
    let is_float = |ty| matches!(ty, Type::F32 | Type::F64);
    let field = |ty, index: u16| fields(ty).get(usize::from(index)).copied().filter(|&it| it != ty);
    Some(match (op, ty) {
        (Copy | Freeze, _) => vec![ty],
        (Select, _) => vec![any(&is_int)?, ty, ty],
        (Bitcast, Type::Int(32)) => vec![any(&|it| it == ty || it == Type::F32)?],
        (Bitcast, Type::F32) => vec![any(&|it| it == ty || it == Type::Int(32))?],
        (Bitcast, Type::Int(_) | Type::Pointer(_)) => vec![ty],
        (Add | Sub | Mul | UDiv | SDiv | URem | SRem, Type::Int(_)) => vec![ty; 2],
        (And | Or | Xor | UMin | UMax | SMin | SMax, Type::Int(_)) => vec![ty; 2],
        (CountOnes | LeadingZeros | TrailingZeros, Type::Int(_)) => vec![ty],
        (Shl | LShr | AShr, Type::Int(_)) => vec![ty, any(&is_int)?],
        (Trunc, Type::Int(_)) => vec![any(&|it| it.width() > ty.width())?],
        (ZExt | SExt, Type::Int(_)) => vec![any(&|it| is_int(it) && it.width() < ty.width())?],
        (Compare(_), Type::Int(_)) => {
            vec![any(&|it| matches!(it, Type::Int(_) | Type::Pointer(_)))?; 2]
        }
        (ThreeWay(_), Type::Int(2..)) => vec![any(&is_int)?; 2],
        (FCompare(_), Type::Int(_)) => vec![any(&is_float)?; 2],
        (FAdd | FSub | FMul | FDiv | FNeg, Type::F32 | Type::F64) => vec![ty; count],
        (Checked(_), Type::Tuple(1..)) => vec![fields(ty)[0]; 2],
        (Extract(index), _) => vec![any(&|it| field(it, index) == Some(ty))?],
        (Insert(index), _) => vec![ty, field(ty, index)?],
        (Offset, Type::Pointer(width)) => {
            let mut operands = vec![ty, Type::Int(width as u16)];
            while operands.len() < count {
                operands.extend([any(&is_int)?, operands[1]]);
            }
            operands
        }
        _ => return None,
    })
}

/// Chooses the corner of an `op` that gives a `ty`, and its promises.
pub(super) fn flags(op: Op, ty: Type, has_poison: bool, choices: &mut Choices) -> Flags {
    let (signed, unsigned) = (Flags::NO_SIGNED_WRAP, Flags::NO_UNSIGNED_WRAP);
    let poisoning: &[Flags] = match (op, ty) {
        (Add | Sub | Mul | Trunc, _) => &[signed, unsigned],
        (Shl, _) => &[signed, unsigned, Flags::UNCHECKED],
        (LShr | AShr, _) => &[Flags::EXACT, Flags::UNCHECKED],
        (UDiv | SDiv, _) => &[Flags::EXACT],
        (Or, _) => &[Flags::DISJOINT],
        (ZExt, _) => &[Flags::NON_NEGATIVE],
        (Compare(_), _) => &[Flags::SAME_SIGN],
        (LeadingZeros | TrailingZeros, _) => &[Flags::NON_ZERO],
        (Offset, _) => &[signed, unsigned, Flags::IN_BOUNDS],
        (FCompare(_), _) | (FAdd | FSub | FMul | FDiv | FNeg | Select, Type::F32 | Type::F64) => {
            &[Flags::NO_NANS, Flags::NO_INFINITIES]
        }
        _ => &[],
    };
    let corners: &[Flags] = match op {
        // Most arithmetic does not trap, and a root that does is never rewritten.
        Add | Sub | Mul if choices.flip() => {
            &[Flags::TRAPS_ON_SIGNED_WRAP, Flags::TRAPS_ON_UNSIGNED_WRAP]
        }
        UDiv | SDiv | URem | SRem => &[Flags::NONE, Flags::UNCHECKED],
        _ => &[],
    };
    let corner = choices.pick(corners).unwrap_or(Flags::NONE);
    poisoning.iter().fold(corner, |all, flag| all | flag.when(has_poison && choices.flip()))
}
