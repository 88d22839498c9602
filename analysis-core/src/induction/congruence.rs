//! When a counter that may wrap first fails a compare with a constant.

use alloc::vec::Vec;

use crate::meaning::{Int, Predicate};
use crate::ranges::{extremes, less};

/// The outcome of a search for an iteration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum First {
    At(Int),
    Never,
    /// The numbers are over 128 bits wide, and the counter wraps.
    TooWide,
}

/// The least `k` for which `start + k * step` does not compare so with `limit`.
pub(super) fn first_failure(start: Int, step: Int, predicate: Predicate, limit: Int) -> First {
    use Predicate::*;
    let ((least, most), one) = (extremes(start.width(), predicate.is_signed()), start.with(1));
    // The numbers that fail, counting up.
    let (low, high) = match predicate {
        _ if !predicate.holds(start, limit) => return First::At(start.with(0)),
        Ule | Sle if limit == most => return First::Never,
        Uge | Sge if limit == least => return First::Never,
        Eq => (limit + one, limit - one),
        Ne => (limit, limit),
        Ult | Slt => (limit, most),
        Ule | Sle => (limit + one, most),
        Ugt | Sgt => (least, limit),
        Uge | Sge => (least, limit - one),
    };
    // The start is not among them, so counted from there they do not wrap.
    match step.is_negative() {
        false => first_multiple(step, low - start, high - start),
        true => first_multiple(-step, start - high, start - low),
    }
}

/// The least `k` for which `k * step`, wrapped, lies from `low` to `high`, where `0 < low <= high`.
///
/// If no multiple lies there before the first wrap, then `k * step = x + y * modulus` for an `x` that does.
/// The least such `y` is the answer to the same question with `modulus % step` for the step, and `step` for
/// the modulus.
fn first_multiple(step: Int, low: Int, high: Int) -> First {
    let width = step.width();
    let [mut step, mut low, mut high] = [step, low, high].map(|it| it.zero_extend(Int::MOST_BITS));
    let (one, mut outer) = (step.with(1), Vec::new());
    let mut modulus = one.shift_left(width.into());
    let mut count = loop {
        let Some((quotient, rest)) = (low - one).divide(step) else { return First::Never };
        let gap = step - one - rest;
        if !less(high - low, gap, false) {
            break quotient + one;
        } else if width > Int::MOST_BITS / 2 {
            return First::TooWide;
        }
        outer.push((step, modulus, low));
        let Some((_, next)) = modulus.divide(step) else { return First::Never };
        (modulus, step, low, high) = (step, next, gap - (high - low), gap);
    };
    for (step, modulus, low) in outer.into_iter().rev() {
        count = (low - one + modulus * count)
            .divide(step)
            .map_or(count, |(quotient, _)| quotient + one);
    }
    First::At(count.zero_extend(width))
}
