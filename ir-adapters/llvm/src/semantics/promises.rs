//! What attributes promise.

use meetpoint::poison::Behavior;

use super::ACCESSES;
use crate::{Attribute, Attributes};

/// What the attributes of an argument or a result say.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ValuePromises {
    /// Poison or undef is undefined behaviour.
    pub(super) is_well_defined: bool,
    /// Some values turn into poison.
    pub(super) makes_poison: bool,
    /// The call itself reads the memory behind it.
    pub(super) is_copied: bool,
}

impl ValuePromises {
    pub(super) fn of(attributes: Attributes<'_>) -> Self {
        let mut promises = Self::default();
        for attribute in attributes.iter() {
            match attribute.name {
                "noundef" | "dereferenceable" | "dereferenceable_or_null" => {
                    promises.is_well_defined = true;
                }
                "range" | "nonnull" | "align" | "nofpclass" => promises.makes_poison = true,
                "byval" => promises.is_copied = true,
                _ => {}
            }
        }
        promises
    }
}

/// What the attributes of a function or a call say.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct CallPromises(u16);

impl CallPromises {
    pub(super) const NO_UNWIND: Self = Self(1);
    pub(super) const WILL_RETURN: Self = Self(1 << 1);
    pub(super) const NO_READS: Self = Self(1 << 2);
    pub(super) const NO_WRITES: Self = Self(1 << 3);
    pub(super) const SPECULATABLE: Self = Self(1 << 4);
    pub(super) const NO_FLAWS: Self = Self(1 << 5);
    pub(super) const CONVERGENT: Self = Self(1 << 6);
    /// Something that the rules cannot express.
    pub(super) const SPECIAL: Self = Self(1 << 7);
    /// A sanitizer would report a load that the source does not make.
    pub(super) const SANITIZED: Self = Self(1 << 8);

    pub(super) fn of(attributes: Attributes<'_>) -> Self {
        attributes.iter().map(Self::of_one).fold(Self::default(), Self::with)
    }

    pub(super) fn of_one(attribute: Attribute<'_>) -> Self {
        match attribute.name {
            "nounwind" => Self::NO_UNWIND,
            "willreturn" => Self::WILL_RETURN,
            "readnone" => Self::NO_READS.with(Self::NO_WRITES),
            "readonly" => Self::NO_WRITES,
            "writeonly" => Self::NO_READS,
            "memory" => attribute.argument.map_or_else(Self::default, |effects| {
                let unless =
                    |word, flag| if effects.contains(word) { Self::default() } else { flag };
                unless("read", Self::NO_READS).with(unless("write", Self::NO_WRITES))
            }),
            "speculatable" => Self::SPECULATABLE,
            "nocreateundeforpoison" => Self::NO_FLAWS,
            "convergent" => Self::CONVERGENT,
            "returns_twice" | "noduplicate" | "strictfp" | "noreturn" => Self::SPECIAL,
            name if name.starts_with("sanitize_") => Self::SANITIZED,
            _ => Self::default(),
        }
    }

    pub(super) fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub(super) fn has(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// The behaviour of a call to a function of which nothing else is known. It may hold a freeze.
    pub(super) fn behavior(self) -> Behavior {
        let unless = |promise, behavior| super::when(!self.has(promise), behavior);
        let has_no_limits = !self.has(Self::NO_READS) && !self.has(Self::NO_WRITES);
        Behavior::NONDETERMINISTIC
            | unless(Self::NO_FLAWS, Behavior::OPAQUE)
            | unless(Self::SPECULATABLE, Behavior::UNDEFINED_BEHAVIOR)
            | unless(Self::NO_UNWIND.with(Self::WILL_RETURN), Behavior::MAY_NOT_RETURN)
            | unless(Self::NO_READS, Behavior::READS_MEMORY)
            | unless(Self::NO_WRITES, Behavior::WRITES_MEMORY)
            | super::when(has_no_limits, ACCESSES | Behavior::EFFECTS)
    }
}
