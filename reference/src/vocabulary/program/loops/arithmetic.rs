//! Operations on the machine's own numbers.
//!
//! [`Operation`](crate::vocabulary::Operation) says the same, but is too slow for millions of steps, and gives a
//! pointer no address.

use meetpoint::meaning::{Flags, Op};

use super::machine::End;
use crate::vocabulary::integers::holds;

/// The addresses in the one object. They lie near the end, so that a pointer which leaves it soon wraps.
const OBJECT: std::ops::RangeInclusive<i64> = 0xfe80..=0xfff0;
pub(super) const POINTER: Number = Number { bits: 0xff00, width: 16 };

/// An integer or an address. A tuple has its flag above its width.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Number {
    pub(super) bits: i64,
    pub(super) width: u16,
}

impl Number {
    pub(super) fn new(width: u16, exact: i64) -> Self {
        Self { bits: exact & ((1 << width) - 1), width }
    }

    pub(super) fn read(self, is_signed: bool) -> i64 {
        let is_negative = is_signed && self.bits >> (self.width - 1) == 1;
        self.bits - (i64::from(is_negative) << self.width)
    }
}

fn fits(exact: i64, width: u16, is_signed: bool) -> bool {
    Number::new(width, exact).read(is_signed) == exact
}

/// The result of `op`, which is none if it is poison. One with a single operand is given it twice.
pub(super) fn compute(
    op: Op,
    flags: Flags,
    width: u16,
    [left, right]: [Number; 2],
) -> Result<Option<Number>, End> {
    use Op::*;
    let ([a, b], [x, y]) = ([left.bits, right.bits], [left.read(true), right.read(true)]);
    let has = |flag| flags.contains(flag);
    let both = |op| match op {
        Add => [a + b, x + y],
        Sub => [a - b, x - y],
        Mul => [a * b, x * y],
        Shl => [a << (b % i64::from(width)), x << (b % i64::from(width))],
        _ => [a, x],
    };
    let (exact, is_poison) = match op {
        Shl | LShr | AShr if has(Flags::UNCHECKED) && b >= width.into() => (0, true),
        Add | Sub | Mul | Shl | Trunc => {
            let [unsigned, signed] = both(op);
            let breaks = |first, second| {
                has(first) && !fits(unsigned, width, false)
                    || has(second) && !fits(signed, width, true)
            };
            if breaks(Flags::TRAPS_ON_UNSIGNED_WRAP, Flags::TRAPS_ON_SIGNED_WRAP) {
                return Err(End::Traps);
            }
            (unsigned, breaks(Flags::NO_UNSIGNED_WRAP, Flags::NO_SIGNED_WRAP))
        }
        Checked(kind) => {
            let (op, is_signed) = kind.parts();
            let (exact, width) = (both(op)[usize::from(is_signed)], left.width);
            let flag = i64::from(!fits(exact, width, is_signed)) << width;
            return Ok(Some(Number { bits: Number::new(width, exact).bits | flag, width }));
        }
        Extract(index) => (a >> (index * left.width), false),
        UDiv | SDiv | URem | SRem => {
            let (a, b) = if matches!(op, SDiv | SRem) { (x, y) } else { (a, b) };
            let must_fit = op == SDiv || op == SRem && has(Flags::UNCHECKED);
            if b == 0 || must_fit && !fits(a / b, width, true) {
                return Err(if has(Flags::UNCHECKED) { End::Undefined } else { End::Traps });
            }
            if matches!(op, UDiv | SDiv) {
                (a / b, has(Flags::EXACT) && a % b != 0)
            } else {
                (a % b, false)
            }
        }
        LShr | AShr => {
            let (a, by) = (left.read(op == AShr), b % i64::from(width));
            (a >> by, has(Flags::EXACT) && a % (1 << by) != 0)
        }
        And => (a & b, false),
        Or => (a | b, has(Flags::DISJOINT) && a & b != 0),
        Xor => (a ^ b, false),
        UMin => (a.min(b), false),
        UMax => (a.max(b), false),
        SMin => (x.min(y), false),
        SMax => (x.max(y), false),
        Compare(predicate) => {
            (holds(predicate, [a, b], [x, y]).into(), has(Flags::SAME_SIGN) && (x < 0) != (y < 0))
        }
        ZExt => (a, has(Flags::NON_NEGATIVE) && x < 0),
        SExt => (x, false),
        _ => unimplemented!("{op:?} in a loop"),
    };
    Ok((!is_poison).then_some(Number::new(width, exact)))
}

/// The result of an [`Op::Offset`]. Of its promises only that to stay in bounds is heeded.
pub(super) fn offset(flags: Flags, operands: &[Number]) -> Option<Number> {
    let (base, scaled) =
        (operands[0].bits, |pair: &[Number]| pair[0].read(true) * pair[1].read(true));
    let end = base + operands[1].read(true) + operands[2..].chunks(2).map(scaled).sum::<i64>();
    let is_inside = end == base || OBJECT.contains(&base) && OBJECT.contains(&end);
    (is_inside || !flags.contains(Flags::IN_BOUNDS)).then_some(Number::new(POINTER.width, end))
}

#[test]
fn it_agrees_with_the_interpreter_of_the_vocabulary() {
    use meetpoint::meaning::{Constant, Type};

    use crate::vocabulary::{Operation, Outcome};

    let constant = |it: Number| Constant::int(it.width, it.bits.into());
    for (op, choices) in super::expressions::BINARY {
        for flags in choices.iter().flat_map(|&it| [it, it | Flags::UNCHECKED]) {
            for pair in (0..64).map(|it| [it / 8, it % 8].map(|it| Number::new(3, it))) {
                let found = match compute(op, flags, 3, pair) {
                    Ok(it) => Outcome::of(it.map_or(Constant::Poison(Type::Int(3)), constant)),
                    Err(End::Traps) => Outcome::Traps,
                    Err(_) => Outcome::Undefined,
                };
                let expected =
                    Operation::new(op, flags, [Type::Int(3)]).outcomes(&pair.map(constant));
                assert_eq!([found], expected[..], "{op:?} {flags:?} {pair:?}");
            }
        }
    }
}
