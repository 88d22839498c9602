//! Operations on pointers, as far as they need no address.

use meetpoint::meaning::Constant::{self, Null};
use meetpoint::meaning::{Flags, Op, Pointer};
use num_bigint::BigInt;

use super::integers::{fits, holds, signed, unsigned, wrapped};
use super::{Operation, Outcome};

/// Whether `offset` lies in the object of `pointer` or at its end, if the size of that is known.
fn is_in_bounds(pointer: Pointer, offset: &BigInt) -> Option<bool> {
    Some(BigInt::ZERO <= *offset && *offset <= pointer.extent?.size.into())
}

impl Operation {
    pub(super) fn on_pointers(&self, operands: &[Constant]) -> Option<Outcome> {
        let ty = *self.types.first()?;
        let truth = |is_true: bool| Some(Outcome::of(Constant::int(ty.width()?, is_true.into())));
        match (self.op, operands) {
            (Op::Compare(predicate), [Null(_), Null(_)]) => truth(holds(predicate, [0; 2], [0; 2])),
            // An object may lie across the middle of the addresses, but not across their end.
            (Op::Compare(predicate), &[Constant::Pointer(a), Constant::Pointer(b)])
                if a.object == b.object
                    && !predicate.is_signed()
                    && is_in_bounds(a, &a.offset.into())?
                    && is_in_bounds(b, &b.offset.into())? =>
            {
                truth(holds(predicate, [a.offset, b.offset], [0; 2]))
            }
            (Op::Offset, &[Constant::Pointer(base), Constant::Int(first), ref pairs @ ..]) => {
                let (width, mut sum) = (first.width(), signed(first));
                let (mut unsigned_sum, mut is_poison) = (unsigned(first), false);
                let no_signed_wrap =
                    self.flags.intersects(Flags::NO_SIGNED_WRAP | Flags::IN_BOUNDS);
                for pair in pairs.chunks_exact(2) {
                    let (index, scale) = (signed(pair[0].as_int()?), pair[1].as_int()?);
                    let step = wrapped(&index, width, true) * signed(scale);
                    unsigned_sum += wrapped(&index, width, false) * unsigned(scale);
                    sum += &step;
                    is_poison |= no_signed_wrap
                        && [&index, &step, &sum].iter().any(|it| !fits(it, width, true));
                }
                let (start, end) = (BigInt::from(base.offset), sum + base.offset);
                is_poison |= self.has(Flags::NO_UNSIGNED_WRAP)
                    && !fits(&(unsigned_sum + &start), width, false);
                if self.has(Flags::IN_BOUNDS) && start != end {
                    is_poison |= !(is_in_bounds(base, &start)? && is_in_bounds(base, &end)?);
                }
                let mut moved = base;
                moved.offset = wrapped(&end, width, true).try_into().ok()?;
                Some(if is_poison { self.poison() } else { Outcome::of(Constant::Pointer(moved)) })
            }
            _ => None,
        }
    }
}
