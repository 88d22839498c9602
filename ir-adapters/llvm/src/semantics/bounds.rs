//! The bounds that `!range` and `range(..)` give an integer.

use meetpoint::meaning::{Int, Type};

use crate::{Attributes, Module};

/// The integers of this width from `low` up to `high`, both included. The run may wrap round.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    width: u16,
    low: u64,
    high: u64,
}

impl Bounds {
    /// Those of the `range(..)` among `attributes`.
    pub(super) fn of(attributes: Attributes<'_>) -> Option<Self> {
        let (low, end) = attributes.get("range")?.argument?.split_once(',')?;
        let (width, low) = typed_integer(low)?;
        Self::hull(width, &[[low, Int::parse(width, end.trim())?.to_u64()?]])
    }

    /// The shortest run that holds all `runs`. Each leaves out its end, and they are in order round the
    /// circle of integers.
    fn hull(width: u16, runs: &[[u64; 2]]) -> Option<Self> {
        let mask = u64::MAX >> (64 - width);
        let gaps =
            runs.iter().zip(runs.iter().cycle().skip(1)).map(|(run, next)| (run[1], next[0]));
        let (end, low) = gaps.max_by_key(|&(end, low)| low.wrapping_sub(end) & mask)?;
        (low != end).then_some(Self { width, low, high: end.wrapping_sub(1) & mask })
    }

    /// The two ends, if they are those of a `ty`. For a vector they speak of each lane.
    pub(super) fn for_type(self, ty: Type) -> Option<(u64, u64)> {
        (ty == Type::Int(self.width)).then_some((self.low, self.high))
    }
}

impl Module<'_> {
    /// The bounds of the `!range` that is `written` like `!7`.
    pub(super) fn range(&self, written: &str) -> Option<Bounds> {
        let read = || {
            let ends = self.elements(written)?.into_iter().map(typed_integer);
            let (widths, ends): (Vec<_>, Vec<_>) = ends.collect::<Option<_>>()?;
            let (runs, []) = ends.as_chunks() else { return None };
            Bounds::hull(*widths.first()?, runs)
        };
        *self.cached_node(self.node_index(written)?).range.get_or_init(read)
    }
}

/// The width and the bits of the like of `i8 -1`, for up to 64 bits.
pub(super) fn typed_integer(text: &str) -> Option<(u16, u64)> {
    let (ty, number) = text.trim().split_once(' ')?;
    let width = ty.strip_prefix('i')?.parse().ok().filter(|width| (1..=64).contains(width))?;
    let bits = match number.trim() {
        "true" => 1,
        "false" => 0,
        digits => Int::parse(width, digits)?.to_u64()?,
    };
    Some((width, bits))
}
