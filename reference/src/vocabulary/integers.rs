//! Operations on integers: each is done exactly, and then wrapped.

use meetpoint::meaning::{Arithmetic, Constant, Flags, Int, Op, Predicate};
use num_bigint::BigInt;

use super::{Operation, Outcome};

pub(super) fn power(exponent: u16) -> BigInt {
    BigInt::from(1) << exponent
}

pub(super) fn unsigned(number: Int) -> BigInt {
    let high = if number.width() > 128 { number.shift_right(128).low_bits() } else { 0 };
    (BigInt::from(high) << 128) + number.low_bits()
}

pub(super) fn signed(number: Int) -> BigInt {
    wrapped(&unsigned(number), number.width(), true)
}

/// The number of `width` bits that is congruent to `exact`.
pub(super) fn wrapped(exact: &BigInt, width: u16, is_signed: bool) -> BigInt {
    let low = exact & (power(width) - 1);
    if is_signed && low >= power(width - 1) { low - power(width) } else { low }
}

pub(super) fn fits(exact: &BigInt, width: u16, is_signed: bool) -> bool {
    wrapped(exact, width, is_signed) == *exact
}

/// `exact`, wrapped to `width` bits.
pub(super) fn integer(width: u16, exact: &BigInt) -> Constant {
    let bits = wrapped(exact, width, false);
    let number = match i128::try_from(&bits) {
        Ok(small) => Some(Int::new(width, small)),
        Err(_) => Int::parse(width, &bits.to_string()),
    };
    Constant::Int(number.expect("these are decimal digits"))
}

/// Whether `predicate` holds of numbers that are given as unsigned, and as signed.
pub(super) fn holds<T: Ord>(predicate: Predicate, [a, b]: [T; 2], [x, y]: [T; 2]) -> bool {
    match predicate {
        Predicate::Eq => a == b,
        Predicate::Ne => a != b,
        Predicate::Ult => a < b,
        Predicate::Ule => a <= b,
        Predicate::Ugt => a > b,
        Predicate::Uge => a >= b,
        Predicate::Slt => x < y,
        Predicate::Sle => x <= y,
        Predicate::Sgt => x > y,
        Predicate::Sge => x >= y,
    }
}

impl Operation {
    fn unless(&self, is_poison: bool, width: u16, exact: &BigInt) -> Outcome {
        if is_poison { self.poison() } else { Outcome::of(integer(width, exact)) }
    }

    /// Whether a promise not to wrap is untrue, given the exact results of both readings.
    pub(super) fn wraps(&self, unsigned: &BigInt, signed: &BigInt, width: u16) -> bool {
        self.has(Flags::NO_UNSIGNED_WRAP) && !fits(unsigned, width, false)
            || self.has(Flags::NO_SIGNED_WRAP) && !fits(signed, width, true)
    }

    pub(super) fn on_integer(&self, operand: Int, width: u16) -> Option<Outcome> {
        let (a, x) = (unsigned(operand), signed(operand));
        let bits = (0..operand.width()).map(|at| a.bit(at.into()));
        let is_empty = self.has(Flags::NON_ZERO) && a == BigInt::ZERO;
        let (exact, is_poison) = match self.op {
            Op::Trunc => (a.clone(), self.wraps(&a, &x, width)),
            Op::ZExt => (a.clone(), self.has(Flags::NON_NEGATIVE) && x < BigInt::ZERO),
            Op::SExt => (x, false),
            Op::CountOnes => (bits.filter(|&is_set| is_set).count().into(), false),
            Op::LeadingZeros => (bits.rev().take_while(|&is_set| !is_set).count().into(), is_empty),
            Op::TrailingZeros => (bits.take_while(|&is_set| !is_set).count().into(), is_empty),
            _ => return None,
        };
        Some(self.unless(is_poison, width, &exact))
    }

    /// `a` and `b` are the operands as unsigned numbers, and `x` and `y` as signed ones.
    pub(super) fn on_integers(&self, left: Int, right: Int, width: u16) -> Option<Outcome> {
        use Op::*;
        let (a, b, x, y) = (&unsigned(left), &unsigned(right), &signed(left), &signed(right));
        let zero = &BigInt::ZERO;
        let (exact, is_poison) = match self.op {
            Add | Sub | Mul => {
                let [as_unsigned, as_signed] = [(a, b), (x, y)].map(|(a, b)| match self.op {
                    Add => a + b,
                    Sub => a - b,
                    _ => a * b,
                });
                if self.has(Flags::TRAPS_ON_UNSIGNED_WRAP) && !fits(&as_unsigned, width, false)
                    || self.has(Flags::TRAPS_ON_SIGNED_WRAP) && !fits(&as_signed, width, true)
                {
                    return Some(Outcome::Traps);
                }
                let is_poison = self.wraps(&as_unsigned, &as_signed, width);
                (as_unsigned, is_poison)
            }
            Checked(kind) => {
                let (exact, is_signed) = match kind {
                    Arithmetic::UAdd => (a + b, false),
                    Arithmetic::USub => (a - b, false),
                    Arithmetic::UMul => (a * b, false),
                    Arithmetic::SAdd => (x + y, true),
                    Arithmetic::SSub => (x - y, true),
                    Arithmetic::SMul => (x * y, true),
                };
                let overflow = u8::from(!fits(&exact, width, is_signed));
                let overflow = integer(self.types.get(1)?.width()?, &overflow.into());
                return Some(Outcome::Gives(vec![integer(width, &exact), overflow]));
            }
            UDiv | SDiv | URem | SRem if b == zero => return Some(self.failure()),
            SDiv | SRem
                if !fits(&(x / y), width, true)
                    && (self.op == SDiv || self.has(Flags::UNCHECKED)) =>
            {
                return Some(self.failure());
            }
            UDiv => (a / b, self.has(Flags::EXACT) && a % b != *zero),
            SDiv => (x / y, self.has(Flags::EXACT) && x % y != *zero),
            URem => (a % b, false),
            SRem => (x % y, false),
            Shl | LShr | AShr if self.has(Flags::UNCHECKED) && *b >= width.into() => {
                (a.clone(), true)
            }
            Shl | LShr | AShr => {
                let scale = &power((b % width).try_into().ok()?);
                // The bits that a shift to the right drops. Without them, the division is exact.
                let rest = a % scale;
                let is_inexact = self.has(Flags::EXACT) && rest != *zero;
                match self.op {
                    Shl => (a * scale, self.wraps(&(a * scale), &(x * scale), width)),
                    LShr => (a / scale, is_inexact),
                    _ => ((x - rest) / scale, is_inexact),
                }
            }
            And => (a & b, false),
            Or => (a | b, self.has(Flags::DISJOINT) && a | b != a + b),
            Xor => (a ^ b, false),
            UMin => (a.min(b).clone(), false),
            UMax => (a.max(b).clone(), false),
            SMin => (x.min(y).clone(), false),
            SMax => (x.max(y).clone(), false),
            ThreeWay(true) => ((i8::from(x > y) - i8::from(x < y)).into(), false),
            ThreeWay(false) => ((i8::from(a > b) - i8::from(a < b)).into(), false),
            Compare(predicate) => (
                u8::from(holds(predicate, [a, b], [x, y])).into(),
                self.has(Flags::SAME_SIGN) && (x < zero) != (y < zero),
            ),
            _ => return None,
        };
        Some(self.unless(is_poison, width, &exact))
    }
}
