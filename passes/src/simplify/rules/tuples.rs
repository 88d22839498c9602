//! Taking apart a tuple that was just made.

use meetpoint::meaning::Arithmetic::*;

use super::*;

const EXTRACTS: &[Op] = &[Extract(0), Extract(1), Extract(2), Extract(3)];
const INSERTS: &[Op] = &[Insert(0), Insert(1), Insert(2), Insert(3)];
const CHECKED: &[Op] =
    &[Checked(SAdd), Checked(UAdd), Checked(SSub), Checked(USub), Checked(SMul), Checked(UMul)];

pub(super) const RULES: &[Rule] = rules! { m;
    ({EXTRACTS} ({INSERTS} x y)) if field(m.op) == field(m.inner) => y;
    ({EXTRACTS} ({INSERTS} x y)) if field(m.op) != field(m.inner) => ({m.op} x);
    ({&[Extract(0)]} ({CHECKED} a b)) => {m.fold(wrapping(m.inner)?.0, Flags::NONE, a, b)?};
    ({&[Extract(1)]} ({CHECKED} a b)) =>
        {m.fold(wrapping(m.inner)?.0, wrapping(m.inner)?.1, a, b).is_none()};
    ({&[Extract(0)]} ({CHECKED} x y)) if m.is_sole_use() => ({wrapping(m.inner)?.0} x y);
};

fn field(op: Op) -> Option<u16> {
    if let Extract(index) | Insert(index) = op { Some(index) } else { None }
}

/// What a checked operation computes, and the promise that it checks.
fn wrapping(op: Op) -> Option<(Op, Flags)> {
    let Checked(kind) = op else { return None };
    let (op, is_signed) = kind.parts();
    Some((op, if is_signed { Flags::NO_SIGNED_WRAP } else { Flags::NO_UNSIGNED_WRAP }))
}
