//! Compares of integers and pointers.

use meetpoint::meaning::Predicate;

use super::*;
use crate::facts::Range;

const THREE_WAYS: &[Op] = &[ThreeWay(false), ThreeWay(true)];

pub(super) const RULES: &[Rule] = rules! { m;
    ({COMPARES} x x) => {m.predicate()?.accepts(core::cmp::Ordering::Equal)};
    ({COMPARES} x a) => {Range::up_to(m.ones(x)?).decides(m.predicate()?, a)?};
    (NE x 0) if m.is_bit(x) => x;
    (EQ x 1) if m.is_bit(x) => x;
    (EQ x 0) if m.is_bit(x) => (Xor x 1);
    (NE x 1) if m.is_bit(x) => (Xor x 1);
    ({&[Compare(Ugt)]} x 0) => (NE x 0);
    ({&[Compare(Ult)]} x 1) => (EQ x 0);

    ({COMPARES} (ZExt x) a) if m.survives(a, x, ZExt)? => ({unsigned(m.op)} x a);
    ({COMPARES} (SExt x) a) if m.survives(a, x, SExt)? => ({m.op} x a);
    ({COMPARES} (ZExt x) (ZExt y)) => ({unsigned(m.op)} x y);
    ({COMPARES} (SExt x) (SExt y)) => ({m.op} x y);

    ([EQ NE] ([Sub Xor] x y) 0) if m.is_sole_use() => ({m.op} x y);
    ([EQ NE] (Add x a) b) if m.is_sole_use() => ({m.op} x {b - a});
    ([EQ NE] (Add x y) x) if m.is_sole_use() => ({m.op} y 0);
    // This is how a sum is tested for wrapping.
    ({&[Compare(Ult)]} (Add x a) x) => ({Compare(Ugt)} x {!a});
    ({COMPARES} ({THREE_WAYS} x y) a) => {accepted(m, a).filter(|it| *it == [it[0]; 3])?[0]};
    ({COMPARES} ({THREE_WAYS} x y) a) => ({Compare(direct(m, a)?)} x y);
    ({COMPARES} (Select x a b) c) =>
        (Select x {m.predicate()?.holds(a, c)} {m.predicate()?.holds(b, c)});
};

/// The same compare, for operands that are not negative.
fn unsigned(op: Op) -> Op {
    if let Compare(predicate) = op { Compare(predicate.unsigned()) } else { op }
}

/// Whether the root, which compares with `number`, holds of -1, of 0 and of 1.
fn accepted(m: &Match<'_>, number: Int) -> Option<[bool; 3]> {
    let predicate = m.predicate()?;
    Some([-1, 0, 1].map(|order| predicate.holds(number.with(order), number)))
}

/// What the root asks of the operands of the three-way compare below it.
fn direct(m: &Match<'_>, number: Int) -> Option<Predicate> {
    use core::cmp::Ordering::*;
    let (accepted, is_signed) = (accepted(m, number)?, m.inner == ThreeWay(true));
    let fits = |it: &Predicate| matches!(it, Eq | Ne) || it.is_signed() == is_signed;
    Predicate::ALL
        .into_iter()
        .filter(fits)
        .find(|it| [Less, Equal, Greater].map(|order| it.accepts(order)) == accepted)
}
