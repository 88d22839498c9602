//! The bits of an integer that are known.

use crate::meaning::{Int, Op};

/// Which bits of an integer are known to be clear, and which to be set.
///
/// ```
/// use meetpoint::meaning::{Int, Op};
/// use meetpoint::ranges::KnownBits;
///
/// let operands = [KnownBits::unknown(8), KnownBits::exactly(Int::new(8, 2))];
/// let shifted = KnownBits::of_operation(Op::Shl, 8, |index| operands.get(index).copied());
/// assert_eq!(shifted.zeros, Int::new(8, 0b11));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct KnownBits {
    /// Those that are clear.
    pub zeros: Int,
    /// Those that are set.
    pub ones: Int,
}

impl KnownBits {
    /// None of `width` bits.
    #[inline]
    pub fn unknown(width: u16) -> Self {
        Self { zeros: Int::new(width, 0), ones: Int::new(width, 0) }
    }

    /// All those of `number`.
    #[inline]
    pub fn exactly(number: Int) -> Self {
        Self { zeros: !number, ones: number }
    }

    /// The one number that has these bits, if all are known.
    #[inline]
    pub fn constant(&self) -> Option<Int> {
        (self.zeros | self.ones).is_all_ones().then_some(self.ones)
    }

    /// What is known of a number that has either these bits or the `other`.
    #[inline]
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self { zeros: self.zeros & other.zeros, ones: self.ones & other.ones }
    }

    /// Those of the result of `op`, which has `width` bits, unless that is poison. Only the operands that
    /// matter are asked for, and one that is no integer has none.
    pub fn of_operation(op: Op, width: u16, operand: impl Fn(usize) -> Option<Self>) -> Self {
        Self::derive(op, width, operand).unwrap_or(Self::unknown(width))
    }

    #[inline]
    fn derive(op: Op, width: u16, operand: impl Fn(usize) -> Option<Self>) -> Option<Self> {
        let each = |it: Self, change: &dyn Fn(Int) -> Int| Self {
            zeros: change(it.zeros),
            ones: change(it.ones),
        };
        // What comes in from outside is clear.
        let filling = |it: Self, change: &dyn Fn(Int) -> Int| Self {
            zeros: !change(!it.zeros),
            ones: change(it.ones),
        };
        let amount =
            || Some(operand(1)?.constant()?.to_u64().filter(|&by| by < width.into())? as u32);
        let pair = || operand(0).zip(operand(1));
        Some(match op {
            Op::Compare(_) | Op::FCompare(_) => {
                Self { zeros: Int::new(width, -2), ones: Int::new(width, 0) }
            }
            Op::And => {
                pair().map(|(a, b)| Self { zeros: a.zeros | b.zeros, ones: a.ones & b.ones })?
            }
            Op::Or => {
                pair().map(|(a, b)| Self { zeros: a.zeros & b.zeros, ones: a.ones | b.ones })?
            }
            Op::Xor => pair().map(|(a, b)| Self {
                zeros: (a.zeros & b.zeros) | (a.ones & b.ones),
                ones: (a.zeros & b.ones) | (a.ones & b.zeros),
            })?,
            Op::Add => pair().map(|(a, b)| a.sum(&b, 0))?,
            Op::Sub => pair().map(|(a, b)| a.sum(&Self { zeros: b.ones, ones: b.zeros }, 1))?,
            Op::Mul => {
                pair().map(|(a, b)| Self::multiple_of(width, a.low_zeros() + b.low_zeros()))?
            }
            Op::Shl => match amount() {
                Some(by) => filling(operand(0)?, &|it| it.shift_left(by)),
                None => Self::multiple_of(width, operand(0)?.low_zeros()),
            },
            Op::LShr => {
                amount().and_then(|by| Some(filling(operand(0)?, &|it| it.shift_right(by))))?
            }
            Op::AShr => {
                amount().and_then(|by| Some(each(operand(0)?, &|it| it.shift_right_signed(by))))?
            }
            Op::ZExt | Op::Trunc => filling(operand(0)?, &|it| it.zero_extend(width)),
            Op::SExt => each(operand(0)?, &|it| it.sign_extend(width)),
            Op::Select => operand(1)?.union(&operand(2)?),
            Op::UMin | Op::UMax | Op::SMin | Op::SMax => pair().map(|(a, b)| a.union(&b))?,
            _ => return None,
        })
    }

    /// How many of the lowest bits are known to be clear.
    pub(crate) fn low_zeros(&self) -> u32 {
        (!self.zeros).trailing_zeros()
    }

    /// Those of a multiple of two to this `power`.
    pub(crate) fn multiple_of(width: u16, power: u32) -> Self {
        Self { zeros: !Int::new(width, -1).shift_left(power), ones: Int::new(width, 0) }
    }

    /// A carry is known where the least and the greatest sum agree on it.
    pub(crate) fn sum(&self, other: &Self, carry: i128) -> Self {
        let carry = self.ones.with(carry);
        let (least, most) = (self.ones + other.ones + carry, !self.zeros + !other.zeros + carry);
        let carries_differ = (least ^ self.ones ^ other.ones) ^ (most ^ self.zeros ^ other.zeros);
        let known = (self.zeros | self.ones) & (other.zeros | other.ones) & !carries_differ;
        Self { zeros: !least & known, ones: least & known }
    }
}
