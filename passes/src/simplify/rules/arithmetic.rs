//! Addition, multiplication and division.

use super::*;

pub(super) const RULES: &[Rule] = rules! { m;
    ([Add Sub] x 0) => x;
    (Sub x x) => 0;
    (Sub x a) => (Add [m.unwrapped(Sub, a.with(0), a) & Flags::NO_SIGNED_WRAP] x {-a});
    (Add (Add x a) b) => (Add [m.unwrapped(Add, a, b)] x {a + b});
    (Add (Sub a x) b) => (Sub {a + b} x);
    (Sub a (Add x b)) => (Sub {a - b} x);
    (Add (Sub x y) y) => x;
    (Sub (Add x y) y) => x;
    (Sub (Add x a) x) => a;
    (Sub x (Sub x y)) => y;
    (Add x (Sub 0 y)) => (Sub x y);
    (Sub x (Sub 0 y)) => (Add x y);

    ([Mul UDiv SDiv] x 1) => x;
    ([URem SRem] x 1) => 0;
    (Mul (Mul x a) b) => (Mul [m.unwrapped(Mul, a, b)] x {a * b});
    (Mul x ones) => (Sub 0 x);
    (Mul x a) if !a.is_negative() => (Shl [m.flags] x {log2(a)?});
    (UDiv (Mul x a) a) if !a.is_zero() && m.inner_flags.contains(Flags::NO_UNSIGNED_WRAP) => x;
    (SDiv (Mul x a) a) if !a.is_zero() && m.inner_flags.contains(Flags::NO_SIGNED_WRAP) => x;
    (UDiv x a) => (LShr [m.flags] x {log2(a)?});
    (URem x a) if log2(a).is_some() => (And x {a - a.with(1)});
    (SDiv x a) if m.flags.contains(Flags::EXACT) && !a.is_negative() => (AShr [m.flags] x {log2(a)?});
    (SDiv x a) if !a.is_negative() && m.is_non_negative(x) => (UDiv [m.flags] x a);
    (SRem x a) if !a.is_negative() && m.is_non_negative(x) => (URem x a);

    ([UMin UMax SMin SMax] x x) => x;
};

/// The power of two that `number` is.
fn log2(number: Int) -> Option<Int> {
    (number.count_ones() == 1).then(|| number.with(number.trailing_zeros().into()))
}
