//! Casts, and other operations on one value.

use super::*;

pub(super) const RULES: &[Rule] = rules! { m;
    ([ZExt SExt] (ZExt x)) => (ZExt x);
    (SExt (SExt x)) => (SExt x);
    (SExt x) if m.is_non_negative(x) => (ZExt x);
    (Trunc ([Trunc ZExt SExt] x)) => ({m.inner} x);
    (ZExt (Trunc x)) if m.inner_flags.contains(Flags::NO_UNSIGNED_WRAP) => (ZExt x);
    (SExt (Trunc x)) if m.inner_flags.contains(Flags::NO_SIGNED_WRAP) => (SExt x);
    (ZExt (Trunc x)) => (And x {Int::new(m.width(m.editor.operand(m.root, 0))?, -1)});

    (Trunc (Or x y)) if m.ones(y)?.zero_extend(m.ty.width()?).is_zero() => (Trunc x);
    (Trunc (Select x a b)) => (Select x a b);

    // C computes in `int`, whatever it stores.
    (Trunc ([Add Sub Mul And Or Xor] ([ZExt SExt] x) y)) if m.editor.ty(x) == m.ty =>
        ({m.inner} x (Trunc y));

    ([Copy Bitcast] x) => x;
    (Bitcast (Bitcast x)) => x;
    (FNeg (FNeg x)) => x;
};
