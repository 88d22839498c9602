//! What follows from an operation of the vocabulary: its behaviour, and the roles of its operands.

use super::OperandRole::{MustBeWellDefined, MustNotBePoison, PassesPoison};
use super::{Behavior, Constant, Flags, Head, Op, OperandRole, Term, Type};

/// The operands of one instruction, wherever they are kept.
pub(crate) trait Operands {
    fn count(&self) -> usize;
    fn constant(&self, index: usize) -> Option<&Constant>;
}

impl<V: Copy> Operands for [Term<V>] {
    #[inline]
    fn count(&self) -> usize {
        self.len()
    }

    #[inline]
    fn constant(&self, index: usize) -> Option<&Constant> {
        self.get(index)?.constant()
    }
}

/// The bytes that an [`Op::Offset`] adds, if they are constant, and addresses have 32 bits or more.
#[inline]
pub(crate) fn constant_offset(operands: &(impl Operands + ?Sized)) -> Option<i64> {
    let number = |index| operands.constant(index)?.as_int();
    let mut sum = number(1).filter(|offset| offset.width() >= 32)?;
    for index in (2..operands.count()).step_by(2) {
        sum = sum + number(index)?.sign_extend(sum.width()) * number(index + 1)?;
    }
    sum.to_i64()
}

/// What an instruction may do. `ty` gives the type of its result, and `give` is told of the role of
/// each operand that is not a constant. With `is_in_bounds`, an offset or a load is known to be.
#[inline]
pub(crate) fn derive(
    Head { op, flags, behavior, .. }: Head,
    operands: &(impl Operands + ?Sized),
    ty: impl FnOnce() -> Type,
    is_in_bounds: bool,
    mut give: impl FnMut(usize, OperandRole),
) -> Behavior {
    use Op::*;
    let is_unchecked = flags.contains(Flags::UNCHECKED);
    let failure = if is_unchecked { Behavior::UNDEFINED_BEHAVIOR } else { Behavior::TRAPS };
    let second = || operands.constant(1).and_then(Constant::as_int);
    let address = is_unchecked.then_some(MustBeWellDefined);
    let (passes, demands) = (Some(PassesPoison), Some(MustBeWellDefined));
    let (reads, writes) = (Behavior::READS_MEMORY | Behavior::OPAQUE, Behavior::WRITES_MEMORY);
    // The roles are those of the first operand, and of the others.
    let (own, roles) = match op {
        Opaque | Call => return behavior,
        Record(_) => return Behavior::PINNED,
        Select => (Behavior::PURE, [passes, None]),
        Extract(_) | Insert(_) => (Behavior::PURE, [None; 2]),
        Freeze => (Behavior::FREEZE, [None; 2]),
        Assume => (Behavior::UNDEFINED_BEHAVIOR | Behavior::PINNED, [demands; 2]),
        Add | Sub | Mul => {
            let traps = Flags::TRAPS_ON_SIGNED_WRAP | Flags::TRAPS_ON_UNSIGNED_WRAP;
            (Behavior::TRAPS.when(flags.intersects(traps)), [passes; 2])
        }
        UDiv | URem | SDiv | SRem => {
            let may_overflow = op == SDiv || op == SRem && is_unchecked;
            let is_total =
                second().is_some_and(|n| !(n.is_zero() || may_overflow && n.is_all_ones()));
            (failure.when(!is_total), [passes, is_unchecked.then_some(MustNotBePoison)])
        }
        Shl | LShr | AShr if is_unchecked => {
            let amount = second().and_then(|amount| amount.to_u64());
            let fits = amount.is_some_and(|by| ty().width().is_some_and(|width| by < width.into()));
            (Behavior::CREATES_POISON.when(!fits), [passes; 2])
        }
        Slot => (Behavior::WELL_DEFINED_RESULT | Behavior::PINNED | Behavior::REMOVABLE, [None; 2]),
        Load => {
            let read = reads.without(
                Behavior::READS_MEMORY.when(flags.contains(Flags::IMMUTABLE | Flags::NEVER_FAILS)),
            );
            match is_in_bounds || flags.contains(Flags::NEVER_FAILS) {
                true => (read, [None; 2]),
                false => (read | failure, [address; 2]),
            }
        }
        Store => (writes | failure, [None, address]),
        CopyMemory | FillMemory => (reads | writes | failure, [None; 2]),
        LifetimeStart | LifetimeEnd => {
            let accesses = Behavior::READS_MEMORY | writes;
            (accesses | Behavior::UNDEFINED_BEHAVIOR | Behavior::PINNED, [None; 2])
        }
        Jump | Return => (Behavior::TERMINATOR, [None; 2]),
        Branch | Switch => (Behavior::TERMINATOR, [demands, None]),
        Unreachable => (Behavior::TERMINATOR | Behavior::UNDEFINED_BEHAVIOR, [None; 2]),
        Trap => (Behavior::TERMINATOR | Behavior::TRAPS, [None; 2]),
        TrapIfZero(_) => (Behavior::TRAPS, [None; 2]),
        _ => (Behavior::PURE, [passes; 2]),
    };
    let may_break_promise = flags.intersects(Flags::POISONING) && !(op == Offset && is_in_bounds);
    let mut all = behavior | own | Behavior::CREATES_POISON.when(may_break_promise);
    for index in 0..if op == Switch { 1 } else { operands.count() } {
        match (operands.constant(index), roles[index.min(1)]) {
            (None, Some(role)) => give(index, role),
            (None, None) => {}
            (Some(constant), role) => all |= flaws_of(constant, role),
        }
    }
    all
}

/// What reading `constant` in this role adds to an instruction.
#[inline]
fn flaws_of(constant: &Constant, role: Option<OperandRole>) -> Behavior {
    let flaws = constant.behavior();
    let is_broken = flaws != Behavior::PURE && role == Some(MustBeWellDefined);
    flaws | Behavior::UNDEFINED_BEHAVIOR.when(is_broken)
}
