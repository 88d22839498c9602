//! Addresses.

use super::*;

pub(super) const RULES: &[Rule] = rules! { m;
    (Offset x 0) => x;
    (Offset x a b c) => (Offset [in_bounds(m)] x {a + b.sign_extend(a.width()) * c});
    (Offset (Offset x a) b) if a.width() == b.width() => (Offset [in_bounds(m)] x {a + b});
};

/// Steps that all stay in an object add up to one that does. Steps that merely do not wrap need not.
fn in_bounds(m: &Match<'_>) -> Flags {
    m.shared.when(m.shared.contains(Flags::IN_BOUNDS))
}
