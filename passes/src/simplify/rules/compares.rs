//! Compares of integers and pointers.

use super::*;
use crate::facts::Range;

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
    ({COMPARES} (Select x a b) c) =>
        (Select x {m.predicate()?.holds(a, c)} {m.predicate()?.holds(b, c)});
};

/// The same compare, for operands that are not negative.
fn unsigned(op: Op) -> Op {
    if let Compare(predicate) = op { Compare(predicate.unsigned()) } else { op }
}
