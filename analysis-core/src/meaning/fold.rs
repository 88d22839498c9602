//! Constant folding of the vocabulary.
//!
//! Poison passes through arithmetic, compares and casts, unless the other operand settles the result,
//! as in `poison & 0`. Undef passes only where every result is still possible: `undef & 1` cannot be 2,
//! so it is not undef. What would trap or be undefined behaviour is not folded, so a branch on poison
//! or undef keeps all its edges. Floats are folded only where no rounding mode, NaN payload or flushing
//! of subnormal numbers, other than the default, could show.

use super::Constant::{Float, Null, Poison, Undef};
use super::{Constant, Flags, Int, Op, Predicate, Type};

/// What the result at `index` of an operation, which has the type `ty`, may be replaced with.
/// `operand` gives those of its operands that are constant.
///
/// With an answer for each result, the instruction does nothing else and can go.
///
/// ```
/// use meetpoint::meaning::{Constant, Flags, Op, Type, fold};
///
/// let hundred = |_| Some(Constant::int(8, 100));
/// assert_eq!(fold(Op::Add, Flags::NONE, Type::Int(8), 0, hundred), Some(Constant::int(8, 200)));
/// let poison = Constant::Poison(Type::Int(8));
/// assert_eq!(fold(Op::Add, Flags::NO_SIGNED_WRAP, Type::Int(8), 0, hundred), Some(poison));
/// ```
pub fn fold(
    op: Op,
    flags: Flags,
    ty: Type,
    index: usize,
    operand: impl Fn(usize) -> Option<Constant>,
) -> Option<Constant> {
    use Op::*;
    match op {
        Copy => operand(0),
        Freeze => operand(0).filter(|it| it.behavior() == super::Behavior::PURE),
        Select => match (operand(0), operand(1), operand(2)) {
            (Some(Constant::Int(condition)), a, b) => {
                if condition.is_zero() {
                    b
                } else {
                    a
                }
            }
            (_, Some(a), Some(b)) if a.may_become(&b) => Some(b),
            (_, Some(a), Some(b)) if b.may_become(&a) => Some(a),
            (Some(Poison(_)), ..) => Some(Poison(ty)),
            _ => None,
        },
        Trunc | ZExt | SExt | CountOnes | LeadingZeros | TrailingZeros | FNeg | Bitcast
        | PointerToInt | IntToPointer | Extract(_) => unary(op, flags, ty, operand(0)?),
        Add | Sub | Mul | UDiv | SDiv | URem | SRem | And | Or | Xor | Shl | LShr | AShr | UMin
        | UMax | SMin | SMax | Compare(_) | ThreeWay(_) | Checked(_) | FAdd | FSub | FMul
        | FDiv | FCompare(_) => binary(op, flags, ty, index, operand(0), operand(1)),
        _ => None,
    }
}

/// The successor slot that a terminator takes. `operand` gives those of its `count` operands that are
/// constant.
pub fn taken_slot(
    op: Op,
    count: usize,
    operand: impl Fn(usize) -> Option<Constant>,
) -> Option<usize> {
    match op {
        Op::Branch => Some(operand(0)?.as_int()?.is_zero().into()),
        Op::Switch => {
            let number = operand(0).filter(|it| it.as_int().is_some())?;
            Some((1..count).find(|&slot| operand(slot) == Some(number)).unwrap_or(0))
        }
        _ => None,
    }
}

fn unary(op: Op, flags: Flags, ty: Type, a: Constant) -> Option<Constant> {
    use Op::*;
    let n = match (op, a) {
        (_, Poison(_)) => return Some(Poison(ty)),
        (Trunc | Bitcast | FNeg | Extract(_), Undef(_)) => return Some(Undef(ty)),
        (FNeg, Float(_, bits)) if !flags.intersects(Flags::POISONING) => {
            return Some(Float(ty, bits ^ (1 << if ty == Type::F32 { 31 } else { 63 })));
        }
        (Bitcast, Float(_, bits)) => return Some(Constant::int(ty.width()?, bits.into())),
        (Bitcast, Constant::Int(n)) if matches!(ty, Type::F32 | Type::F64) => {
            return Some(Float(ty, n.to_u64()?));
        }
        (_, Constant::Int(n)) => n,
        _ => return None,
    };
    let (width, has) = (ty.width()?, |flag| flags.contains(flag));
    let (result, is_poison) = match op {
        Bitcast => (n, false),
        Trunc => {
            let cut = n.zero_extend(width);
            let wraps_signed = has(Flags::NO_SIGNED_WRAP) && cut.sign_extend(n.width()) != n;
            (cut, wraps_signed || has(Flags::NO_UNSIGNED_WRAP) && cut.zero_extend(n.width()) != n)
        }
        ZExt => (n.zero_extend(width), has(Flags::NON_NEGATIVE) && n.is_negative()),
        SExt => (n.sign_extend(width), false),
        CountOnes => (n.with(n.count_ones().into()), false),
        LeadingZeros => (n.with(n.leading_zeros().into()), has(Flags::NON_ZERO) && n.is_zero()),
        TrailingZeros => (n.with(n.trailing_zeros().into()), has(Flags::NON_ZERO) && n.is_zero()),
        _ => return None,
    };
    Some(if is_poison { Poison(ty) } else { Constant::Int(result) })
}

fn binary(
    op: Op,
    flags: Flags,
    ty: Type,
    index: usize,
    a: Option<Constant>,
    b: Option<Constant>,
) -> Option<Constant> {
    use Constant::Int as Exact;
    use Op::*;
    let may_trap = flags.intersects(Flags::TRAPS_ON_SIGNED_WRAP | Flags::TRAPS_ON_UNSIGNED_WRAP);
    match (op, a, b) {
        (Checked(kind), Some(Exact(a)), Some(Exact(b))) => {
            let (op, is_signed) = kind.parts();
            let overflow = Int::new(ty.width()?, overflows(op, is_signed, a, b).into());
            if index == 0 { integers(op, Flags::NONE, ty, a, b) } else { Some(Exact(overflow)) }
        }
        (_, Some(Exact(a)), Some(Exact(b))) => integers(op, flags, ty, a, b),
        (_, Some(Float(Type::F32, a)), Some(Float(_, b))) => {
            floats(op, flags, ty, [a, b].map(|bits| f32::from_bits(bits as u32).into()), true)
        }
        (_, Some(Float(_, a)), Some(Float(_, b))) => {
            floats(op, flags, ty, [a, b].map(f64::from_bits), false)
        }
        (Compare(predicate), Some(Null(_)), Some(Null(_))) => {
            Some(Constant::int(ty.width()?, predicate.accepts(core::cmp::Ordering::Equal).into()))
        }
        (And | Mul, Some(Exact(n)), _) | (And | Mul, _, Some(Exact(n))) if n.is_zero() => {
            Some(Exact(n))
        }
        (Or, Some(Exact(n)), _) | (Or, _, Some(Exact(n))) if n.is_all_ones() => Some(Exact(n)),
        (UDiv | URem, Some(Poison(_)), Some(Exact(b))) => (!b.is_zero()).then_some(Poison(ty)),
        (SDiv | SRem, Some(Poison(_)), Some(Exact(b))) => {
            (!b.is_zero() && !b.is_all_ones()).then_some(Poison(ty))
        }
        (UDiv | SDiv | URem | SRem, ..) => None,
        _ if may_trap => None,
        (_, Some(Poison(_)), _) | (_, _, Some(Poison(_))) => Some(Poison(ty)),
        (Add | Sub | Xor, Some(Undef(_)), Some(Exact(_) | Undef(_)))
        | (Add | Sub | Xor, Some(Exact(_)), Some(Undef(_))) => Some(Undef(ty)),
        _ => None,
    }
}

/// Whether an addition, a subtraction or a multiplication overflows.
pub(crate) fn overflows(op: Op, is_signed: bool, a: Int, b: Int) -> bool {
    let (x, y) = (a.is_negative(), b.is_negative());
    match (op, is_signed) {
        (Op::Add, true) => x == y && (a + b).is_negative() != x,
        (Op::Add, false) => Predicate::Ult.holds(a + b, a),
        (Op::Sub, true) => x != y && (a - b).is_negative() != x,
        (Op::Sub, false) => Predicate::Ult.holds(a, b),
        (_, true) if b.is_all_ones() => a == Int::signed_min(a.width()),
        (_, true) => (a * b).divide_signed(b).is_some_and(|(quotient, _)| quotient != a),
        (_, false) => (a * b).divide(b).is_some_and(|(quotient, _)| quotient != a),
    }
}

fn integers(op: Op, flags: Flags, ty: Type, a: Int, b: Int) -> Option<Constant> {
    use Op::*;
    let has = |flag| flags.contains(flag);
    let least_if = |predicate: Predicate| (if predicate.holds(a, b) { a } else { b }, false);
    let (result, is_poison) = match op {
        Add | Sub | Mul => {
            let breaks = |signed, unsigned| {
                has(signed) && overflows(op, true, a, b)
                    || has(unsigned) && overflows(op, false, a, b)
            };
            if breaks(Flags::TRAPS_ON_SIGNED_WRAP, Flags::TRAPS_ON_UNSIGNED_WRAP) {
                return None;
            }
            let result = if op == Add {
                a + b
            } else if op == Sub {
                a - b
            } else {
                a * b
            };
            (result, breaks(Flags::NO_SIGNED_WRAP, Flags::NO_UNSIGNED_WRAP))
        }
        UDiv | URem | SDiv | SRem => {
            let is_signed = matches!(op, SDiv | SRem);
            let is_too_large = is_signed && b.is_all_ones() && a == Int::signed_min(a.width());
            if is_too_large && (op == SDiv || has(Flags::UNCHECKED)) {
                return None;
            }
            let (quotient, rest) = if is_signed { a.divide_signed(b) } else { a.divide(b) }?;
            match op {
                UDiv | SDiv => (quotient, has(Flags::EXACT) && !rest.is_zero()),
                _ => (rest, false),
            }
        }
        Shl | LShr | AShr => {
            let wide = b.zero_extend(b.width().max(16));
            let (turns, by) = wide.divide(wide.with(a.width().into()))?;
            let (is_long, by) = (has(Flags::UNCHECKED) && !turns.is_zero(), by.low_bits() as u32);
            let (left, is_inexact) =
                (a.shift_left(by), has(Flags::EXACT) && a.trailing_zeros() < by);
            let wraps = has(Flags::NO_SIGNED_WRAP) && left.shift_right_signed(by) != a
                || has(Flags::NO_UNSIGNED_WRAP) && left.shift_right(by) != a;
            match op {
                Shl => (left, is_long || wraps),
                LShr => (a.shift_right(by), is_long || is_inexact),
                _ => (a.shift_right_signed(by), is_long || is_inexact),
            }
        }
        And => (a & b, false),
        Or => (a | b, has(Flags::DISJOINT) && !(a & b).is_zero()),
        Xor => (a ^ b, false),
        UMin => least_if(Predicate::Ult),
        UMax => least_if(Predicate::Ugt),
        SMin => least_if(Predicate::Slt),
        SMax => least_if(Predicate::Sgt),
        ThreeWay(is_signed) => (Int::new(ty.width()?, a.compare(b, is_signed) as i128), false),
        Compare(predicate) => (
            Int::new(ty.width()?, predicate.holds(a, b).into()),
            has(Flags::SAME_SIGN) && a.is_negative() != b.is_negative(),
        ),
        _ => return None,
    };
    Some(if is_poison { Poison(ty) } else { Constant::Int(result) })
}

/// For these four operations, a binary64 result that is rounded again to binary32 is correctly rounded.
fn floats(op: Op, flags: Flags, ty: Type, [a, b]: [f64; 2], is_single: bool) -> Option<Constant> {
    let is_plain =
        |x: f64| x == 0.0 || if is_single { (x as f32).is_normal() } else { x.is_normal() };
    if !(is_plain(a) && is_plain(b)) || flags.contains(Flags::ANNOTATED) {
        return None;
    }
    let result = match op {
        Op::FAdd => a + b,
        Op::FSub => a - b,
        Op::FMul => a * b,
        Op::FDiv => a / b,
        Op::FCompare(ways) => {
            let way = if a == b {
                1
            } else if a > b {
                2
            } else {
                4
            };
            return Some(Constant::int(ty.width()?, (ways & way != 0).into()));
        }
        _ => return None,
    };
    let bits = if is_single { (result as f32).to_bits().into() } else { result.to_bits() };
    is_plain(result).then_some(Float(ty, bits))
}
