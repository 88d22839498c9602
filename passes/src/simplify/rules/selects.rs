//! Selects.

use super::*;

pub(super) const RULES: &[Rule] = rules! { m;
    (Select a x y) => {if a.is_zero() { y } else { x }};
    (Select x y y) => y;
    (Select x 1 0) if m.is_bit(x) => (ZExt x);
    (Select x 0 1) if m.is_bit(x) => (Xor x 1);
    (Select (Xor x 1) y z) if m.is_bit(x) => (Select x z y);
    (Select ({COMPARES} x y) x y) if m.ty.width().is_some() => ({extreme(m.inner)?} x y);
};

/// The operation that gives its first operand where that compares so with the second.
fn extreme(op: Op) -> Option<Op> {
    match op {
        Compare(Ult | Ule) => Some(UMin),
        Compare(Ugt | Uge) => Some(UMax),
        Compare(Slt | Sle) => Some(SMin),
        Compare(Sgt | Sge) => Some(SMax),
        _ => None,
    }
}
