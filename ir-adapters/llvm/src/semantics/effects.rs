//! The memory that calls touch.

use meetpoint::meaning::{Description, Location};

use crate::{Attribute, Attributes, Instruction, Module, Operand, Value};

/// The region of all that a pointer can reach.
pub(super) const POINTED_TO: Option<u32> = Some(0);
/// The region of what only callees can reach.
const INACCESSIBLE: Option<u32> = Some(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Right {
    None,
    Read,
    Write,
}

/// What `memory(..)` and its forerunners allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Effects {
    arguments: Right,
    inaccessible: Right,
    other: Right,
}

impl Effects {
    pub(super) const ANY: Self = Self::all(Right::Write);

    const fn all(right: Right) -> Self {
        Self { arguments: right, inaccessible: right, other: right }
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self {
            arguments: self.arguments.min(other.arguments),
            inaccessible: self.inaccessible.min(other.inaccessible),
            other: self.other.min(other.other),
        }
    }

    pub(super) fn of<'m>(module: &Module<'m>, attributes: Attributes<'m>) -> Self {
        let each = attributes.unexpanded().map(|written| {
            let read = || module.members_of(written).map(Self::of_one).fold(Self::ANY, Self::and);
            match written.name.starts_with('#').then(|| module.cached(written.name)).flatten() {
                Some(group) => *group.effects.get_or_init(read),
                None => read(),
            }
        });
        each.fold(Self::ANY, Self::and)
    }

    fn of_one(attribute: Attribute<'_>) -> Self {
        let none = Self::all(Right::None);
        match (attribute.name, attribute.argument) {
            ("readnone", _) => none,
            ("readonly", _) => Self::all(Right::Read),
            ("argmemonly", _) => Self { arguments: Right::Write, ..none },
            ("inaccessiblememonly", _) => Self { inaccessible: Right::Write, ..none },
            ("inaccessiblemem_or_argmemonly", _) => Self { other: Right::None, ..Self::ANY },
            ("memory", Some(list)) => list.split(',').fold(none, |known, item| {
                let (place, right) = item.split_once(':').unwrap_or(("", item));
                let right = match right.trim() {
                    "none" => Right::None,
                    "read" => Right::Read,
                    _ => Right::Write,
                };
                match place.trim() {
                    // The default stands first.
                    "" => Self::all(right),
                    "argmem" => Self { arguments: right, ..known },
                    "inaccessiblemem" => Self { inaccessible: right, ..known },
                    // Such as `errnomem`, which may be anywhere.
                    _ if right <= known.other => known,
                    _ => {
                        Self { other: right, inaccessible: known.inaccessible.max(right), ..known }
                    }
                }
            }),
            _ => Self::ANY,
        }
    }

    /// Lists the memory that `call` touches, if that is less than all.
    pub(super) fn describe(self, call: Instruction<'_>, out: &mut Description<Value>) {
        let mut add = |right, operand, region| match right {
            _ if self == Self::ANY => {}
            Right::None => {}
            Right::Read => _ = out.touches(Location::read(operand, None).in_region(region)),
            Right::Write => _ = out.touches(Location::written(operand, None).in_region(region)),
        };
        add(self.other, None, POINTED_TO);
        add(self.inaccessible, None, INACCESSIBLE);
        // A `byval` argument is read whatever the callee does.
        let pointers =
            (1..).zip(call.arguments()).filter(|&(_, argument)| may_hold_pointer(argument));
        pointers
            .for_each(|(index, _)| add(self.arguments.max(Right::Read), Some(index), POINTED_TO));
    }
}

impl Default for Effects {
    fn default() -> Self {
        Self::ANY
    }
}

fn may_hold_pointer(argument: Operand<'_>) -> bool {
    argument.ty().map(|ty| ty.text()).is_none_or(|ty| {
        ty.ends_with('*') || !(ty.starts_with('i') || matches!(ty, "float" | "double"))
    })
}
