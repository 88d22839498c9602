//! The range of the result of an operation, from those of its operands.

use super::range::{Bounds, extremes, less, max, min};
use super::{KnownBits, Range};
use crate::meaning::{Flags, Int, Op, overflows};

impl Range {
    /// That of the result of `op`, which has `width` bits, unless that is poison. An operand that is no
    /// integer has no range. For an [`Op::Checked`] it is that of the flag.
    pub fn of_operation(op: Op, flags: Flags, width: u16, operands: [Option<&Self>; 3]) -> Self {
        let truth = |holds: bool| Self::exactly(Int::new(width, holds.into()));
        let bit =
            |holds: Option<bool>| holds.map_or_else(|| truth(false).union(&truth(true)), truth);
        let found = match (op, operands) {
            (Op::Compare(predicate), [Some(a), Some(b), _]) => Some(bit(a.decides(predicate, b))),
            (Op::Compare(_) | Op::FCompare(_), _) => Some(bit(None)),
            (Op::Checked(kind), [Some(a), Some(b), _]) => {
                Some(bit(a.wraps(kind.parts().0, b, kind.parts().1)))
            }
            (Op::ThreeWay(_), _) => Some(Self::from_to(Int::new(width, -1), Int::new(width, 1))),
            (Op::Copy, [a, ..]) => a.copied(),
            (Op::Select, [condition, Some(a), Some(b)]) => {
                Some(match condition.and_then(Self::truth) {
                    Some(holds) => *if holds { a } else { b },
                    None => a.union(b),
                })
            }
            (_, [Some(a), b, _]) => {
                let bits =
                    KnownBits::of_operation(op, width, |index| Some(operands[index]?.bits()));
                let bounds = |is_signed| match b {
                    Some(b) => binary(op, flags, a, b, is_signed),
                    None => unary(op, flags, width, a, is_signed),
                };
                Self::new([false, true].map(|it| bounds(it).unwrap_or(extremes(width, it))), bits)
            }
            _ => None,
        };
        found.unwrap_or_else(|| Self::full(width))
    }

    /// Whether `op`, which is an `Add`, a `Sub`, a `Mul` or a `Shl`, overflows on all of its numbers and those
    /// of `other`, or on none, if either is so.
    pub fn wraps(&self, op: Op, other: &Self, is_signed: bool) -> Option<bool> {
        let (a, b) = (self.bounds(is_signed), other.bounds(is_signed));
        match op {
            Op::Add | Op::Sub => {
                let [(_, low), (_, high)] = sums(op, a, b, is_signed);
                (low == high).then_some(low != 0)
            }
            Op::Mul => product(a, b, is_signed).map(|_| false),
            Op::Shl => {
                product(a, powers(self.width(), other, is_signed)?, is_signed).map(|_| false)
            }
            _ => None,
        }
    }
}

/// Whether these flags say that a result has not wrapped.
pub(crate) fn promises_no_wrap(flags: Flags, is_signed: bool) -> bool {
    flags.intersects(match is_signed {
        true => Flags::NO_SIGNED_WRAP | Flags::TRAPS_ON_SIGNED_WRAP,
        false => Flags::NO_UNSIGNED_WRAP | Flags::TRAPS_ON_UNSIGNED_WRAP,
    })
}

/// The least and the greatest sum or difference, each with the way in which it wraps: -1, 0 or 1.
fn sums(op: Op, a: Bounds, b: Bounds, is_signed: bool) -> [(Int, i8); 2] {
    let is_sum = op == Op::Add;
    (if is_sum { [(a.0, b.0), (a.1, b.1)] } else { [(a.0, b.1), (a.1, b.0)] }).map(|(a, b)| {
        let way = if is_signed && a.is_negative() || !is_signed && !is_sum { -1 } else { 1 };
        (if is_sum { a + b } else { a - b }, way * i8::from(overflows(op, is_signed, a, b)))
    })
}

/// The bounds of a product, if none overflows.
fn product(a: Bounds, b: Bounds, is_signed: bool) -> Option<Bounds> {
    let corners = [(a.1, b.1), (a.0, b.0), (a.0, b.1), (a.1, b.0)];
    let corners = &corners[..if is_signed { 4 } else { 2 }];
    let fits = corners.iter().all(|&(a, b)| !overflows(Op::Mul, is_signed, a, b));
    let products = corners.iter().filter(|_| fits).map(|&(a, b)| (a * b, a * b));
    products.reduce(|a, b| (min(a.0, b.0, is_signed), max(a.1, b.1, is_signed)))
}

/// The bounds of the amount of a shift, if it is less than `width`.
fn amounts(width: u16, amount: &Range) -> Option<(u32, u32)> {
    let (low, high) = amount.unsigned();
    let high = high.to_u64().filter(|&high| high < width.into())?;
    Some((low.to_u64()? as u32, high as u32))
}

/// The bounds of what a shift to the left multiplies by.
fn powers(width: u16, amount: &Range, is_signed: bool) -> Option<Bounds> {
    let ((low, high), one) = (amounts(width - u16::from(is_signed), amount)?, Int::new(width, 1));
    Some((one.shift_left(low), one.shift_left(high)))
}

fn binary(op: Op, flags: Flags, left: &Range, right: &Range, is_signed: bool) -> Option<Bounds> {
    let (a, b, width) = (left.bounds(is_signed), right.bounds(is_signed), left.width());
    let ((least, most), zero, one) = (extremes(width, is_signed), a.0.with(0), a.0.with(1));
    let is_promised = promises_no_wrap(flags, is_signed);
    let each =
        |pick: fn(Int, Int, bool) -> Int| (pick(a.0, b.0, is_signed), pick(a.1, b.1, is_signed));
    Some(match (op, is_signed) {
        (Op::Add | Op::Sub, _) => match sums(op, a, b, is_signed) {
            [low, high] if low.1 == high.1 => (low.0, high.0),
            [low, high] if is_promised => {
                (if low.1 == 0 { low.0 } else { least }, if high.1 == 0 { high.0 } else { most })
            }
            _ => return None,
        },
        (Op::Mul | Op::Shl, _) => {
            let factor = if op == Op::Mul { b } else { powers(width, right, is_signed)? };
            let has_no_sign = !less(a.0, zero, is_signed) && !less(factor.0, zero, is_signed);
            let least_product = || product((a.0, a.0), (factor.0, factor.0), is_signed);
            product(a, factor, is_signed).or_else(|| {
                Some((least_product().filter(|_| is_promised && has_no_sign)?.0, most))
            })?
        }
        (Op::UDiv, false) => (a.0.divide(b.1)?.0, a.1.divide(max(b.0, one, false))?.0),
        (Op::URem, false) if less(a.1, b.0, false) => a,
        (Op::URem, false) => (zero, min(a.1, b.1 - one, false)),
        (Op::SDiv, true) if less(zero, b.0, true) => {
            let quotients = |it: Int| Some((it.divide_signed(b.0)?.0, it.divide_signed(b.1)?.0));
            let (low, high) = (quotients(a.0)?, quotients(a.1)?);
            (min(low.0, low.1, true), max(high.0, high.1, true))
        }
        (Op::SRem, true) => {
            let size = min(max(b.0.abs(), b.1.abs(), false) - one, most, false);
            (max(min(a.0, zero, true), -size, true), min(max(a.1, zero, true), size, true))
        }
        (Op::And, false) => (zero, min(a.1, b.1, false)),
        (Op::Or, false) => (max(a.0, b.0, false), most),
        (Op::LShr, false) | (Op::AShr, true) => {
            let (low, high) = amounts(width, right).unwrap_or((0, u32::from(width) - 1));
            let shifted = |it: Int, by| {
                if is_signed { it.shift_right_signed(by) } else { it.shift_right(by) }
            };
            (
                min(shifted(a.0, low), shifted(a.0, high), is_signed),
                max(shifted(a.1, low), shifted(a.1, high), is_signed),
            )
        }
        (Op::UMin, false) | (Op::SMin, true) => each(min),
        (Op::UMax, false) | (Op::SMax, true) => each(max),
        _ => return None,
    })
}

fn unary(op: Op, flags: Flags, width: u16, operand: &Range, is_signed: bool) -> Option<Bounds> {
    let ((low, high), own_width) = (operand.bounds(is_signed), operand.width());
    let extended =
        |it: Int, width| if is_signed { it.sign_extend(width) } else { it.zero_extend(width) };
    let count = |number: u32| Int::new(width, number.into());
    Some(match (op, is_signed) {
        (Op::ZExt, false) if flags.contains(Flags::NON_NEGATIVE) => {
            (extended(low, width), extended(min(high, extremes(own_width, true).1, false), width))
        }
        (Op::ZExt, false) | (Op::SExt, true) => (extended(low, width), extended(high, width)),
        (Op::Trunc, _) => {
            let (least, most) = extremes(width, is_signed);
            let (low, high) = match promises_no_wrap(flags, is_signed) {
                true => (
                    max(low, extended(least, own_width), is_signed),
                    min(high, extended(most, own_width), is_signed),
                ),
                false => (low, high),
            };
            let is_short = (high - low).shift_right(width.into()).is_zero();
            let (low, high) = (low.zero_extend(width), high.zero_extend(width));
            (is_short && !less(high, low, is_signed)).then_some((low, high))?
        }
        _ if is_signed || width != own_width => return None,
        (Op::CountOnes, _) => {
            (count((!low.is_zero()).into()), count((!operand.bits().zeros).count_ones()))
        }
        (Op::LeadingZeros, _) => (count(high.leading_zeros()), count(low.leading_zeros())),
        (Op::TrailingZeros, _) => (count(0), count(u32::from(width) - u32::from(!low.is_zero()))),
        _ => return None,
    })
}
