//! Logic and shifts.

use super::*;

pub(super) const RULES: &[Rule] = rules! { m;
    ([Or Xor Shl LShr AShr] x 0) => x;
    ([And Or] x x) => x;
    (Xor x x) => 0;
    (And x a) if (m.ones(x)? & !a).is_zero() => x;
    (And x a) if (m.ones(x)? & a).is_zero() => 0;
    ([And Or Xor] ([And Or Xor] x a) b) if m.op == m.inner =>
        ({m.op} x {m.fold(m.op, Flags::NONE, a, b)?});
    (And ([Or Xor] x a) b) if (a & b).is_zero() => (And x b);
    (And (Or x a) b) if (b & !a).is_zero() => b;
    (Or (And x a) (And x b)) => (And x {a | b});
    (Xor (Xor x y) y) => x;
    (Xor ({COMPARES} x y) 1) => ({Compare(m.predicate()?.inverse())} x y);

    ([And Or Xor] (ZExt x) a) if m.op == And || m.survives(a, x, ZExt)? => (ZExt ({m.op} x a));
    (And (SExt x) a) if m.survives(a, x, ZExt)? => (ZExt (And x a));
    ([And Or Xor] (ZExt x) (ZExt y)) => (ZExt ({m.op} x y));

    ([Shl LShr] ([Shl LShr] x a) b) if m.op == m.inner =>
        ({m.op} x {m.int(m.amount(Int::new(32, (m.amount(a)? + m.amount(b)?).into()))?)?});
    (LShr (Or x y) a) if m.ones(y)?.shift_right(m.amount(a)?).is_zero() => (LShr x a);
    (LShr (Shl x a) a) if m.amount(a).is_some() && m.inner_flags.contains(Flags::NO_UNSIGNED_WRAP) => x;
    (AShr (Shl x a) a) if m.amount(a).is_some() && m.inner_flags.contains(Flags::NO_SIGNED_WRAP) => x;
    (LShr (Shl x a) a) => (And x {m.int(-1)?.shift_right(m.amount(a)?)});
    (Shl ([LShr AShr] x a) a) if m.amount(a).is_some() && m.inner_flags.contains(Flags::EXACT) => x;
    (Shl ([LShr AShr] x a) a) => (And x {m.int(-1)?.shift_left(m.amount(a)?)});
    (AShr x a) if m.is_non_negative(x) => (LShr [m.flags] x {m.int(m.amount(a)?)?});
};
