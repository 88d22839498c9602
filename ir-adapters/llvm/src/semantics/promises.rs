//! What attributes promise.

use meetpoint::poison::Behavior;

use super::ACCESSES;
use crate::{Attribute, Attributes, Module};

/// What the attributes of an argument or a result say.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ValuePromises {
    /// Poison or undef is undefined behaviour.
    pub(super) is_well_defined: bool,
    /// Some values turn into poison.
    pub(super) makes_poison: bool,
    /// The call itself reads the memory behind it.
    pub(super) is_copied: bool,
    /// The memory behind it is allocated, at this point if at no other.
    pub(super) is_allocated: bool,
    /// The callee keeps no copy of it.
    pub(super) is_uncaptured: bool,
}

impl ValuePromises {
    pub(super) fn of(attributes: Attributes<'_>) -> Self {
        match attributes.text().trim_ascii() {
            "" => Self::default(),
            "noundef" => Self { is_well_defined: true, ..Self::default() },
            _ => Self::each(attributes).fold(Self::default(), Self::with),
        }
    }

    fn each(attributes: Attributes<'_>) -> impl Iterator<Item = Self> {
        attributes.unexpanded().filter_map(|attribute| match (attribute.name, attribute.argument) {
            ("nocapture", _) | ("captures", Some("none")) => {
                Some(Self { is_uncaptured: true, ..Self::default() })
            }
            (name, _) => Self::named(name),
        })
    }

    /// The promise of an attribute, or of the metadata with the same name.
    pub(super) fn named(name: &str) -> Option<Self> {
        let none = Self::default();
        Some(match name {
            "noundef" => Self { is_well_defined: true, ..none },
            "dereferenceable" | "dereferenceable_or_null" => {
                Self { is_well_defined: true, is_allocated: true, ..none }
            }
            "range" | "nonnull" | "align" | "nofpclass" => Self { makes_poison: true, ..none },
            "byval" => Self { is_copied: true, is_uncaptured: true, ..none },
            _ => return None,
        })
    }

    pub(super) fn with(self, other: Self) -> Self {
        Self {
            is_well_defined: self.is_well_defined || other.is_well_defined,
            makes_poison: self.makes_poison || other.makes_poison,
            is_copied: self.is_copied || other.is_copied,
            is_allocated: self.is_allocated || other.is_allocated,
            is_uncaptured: self.is_uncaptured || other.is_uncaptured,
        }
    }

    /// What the instruction that makes these promises risks by them.
    pub(super) fn behavior(self) -> Behavior {
        // With a promise beside it, or of bytes behind it, a sound value can break `noundef`.
        super::when(self.is_well_defined, Behavior::UNDEFINED_BEHAVIOR)
            | super::when(self.makes_poison, Behavior::CREATES_POISON)
            | super::when(self.is_allocated, Behavior::UNDEFINED_AFTER_FREE)
    }

    /// The same, where they are about its result.
    pub(super) fn result_behavior(self) -> Behavior {
        self.behavior() | super::when(self.is_well_defined, Behavior::WELL_DEFINED_RESULT)
    }
}

/// What the attributes of a function or a call say.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CallPromises(u16);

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
    const NO_FREE: Self = Self(1 << 9);
    const NO_SYNC: Self = Self(1 << 10);
    pub(super) const RETURNS_TWICE: Self = Self(1 << 11);
    /// An AMDGPU work-group of size 1 runs it.
    pub(crate) const ONE_THREAD: Self = Self(1 << 12);
    pub(super) const NO_DUPLICATE: Self = Self(1 << 13);
    pub(super) const NO_INLINE: Self = Self(1 << 14);
    pub(super) const ALWAYS_INLINE: Self = Self(1 << 15);
    pub(super) const ONLY_READS_AND_RETURNS: Self =
        Self(Self::NO_WRITES.0 | Self::NO_UNWIND.0 | Self::WILL_RETURN.0);
    /// What forbids moves, where the rest allows them.
    const LIMITS: Self =
        Self(Self::CONVERGENT.0 | Self::SPECIAL.0 | Self::RETURNS_TWICE.0 | Self::NO_DUPLICATE.0);
    /// The worst that a declaration or a group may say, for one that the text lacks.
    pub(super) const UNKNOWN: Self = Self(Self::LIMITS.0 | Self::SANITIZED.0);

    /// Reads each of the module's groups only once.
    pub(crate) fn of<'m>(module: &'m Module<'m>, attributes: Attributes<'m>) -> Self {
        let each = attributes.unexpanded().map(|written| {
            let members = || module.members_of(written).map(Self::of_one);
            let read = || members().fold(Self::default(), Self::with);
            match written.name.starts_with('#').then(|| module.cached(written.name)) {
                Some(Some(entity)) => *entity.group.get_or_init(read),
                Some(None) => Self::UNKNOWN,
                None => read(),
            }
        });
        each.fold(Self::default(), Self::with)
    }

    fn of_one(attribute: Attribute<'_>) -> Self {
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
            "noinline" => Self::NO_INLINE,
            "alwaysinline" => Self::ALWAYS_INLINE,
            "nofree" => Self::NO_FREE,
            "nosync" => Self::NO_SYNC,
            "returns_twice" => Self::SPECIAL.with(Self::RETURNS_TWICE),
            "noduplicate" => Self::SPECIAL.with(Self::NO_DUPLICATE),
            "strictfp" | "noreturn" => Self::SPECIAL,
            "\"amdgpu-flat-work-group-size\"" if attribute.argument == Some("\"1,1\"") => {
                Self::ONE_THREAD
            }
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

    pub(crate) fn has(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub(super) fn limits(self) -> Self {
        Self(self.0 & Self::LIMITS.0)
    }

    /// Until LLVM 23, a `nofree` function could still have another thread free memory.
    pub(super) fn may_free(self) -> bool {
        !self.has(Self::NO_WRITES) && !self.has(Self::NO_FREE.with(Self::NO_SYNC))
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
            | super::when(self.may_free(), Behavior::FREES_MEMORY)
            | super::when(has_no_limits, ACCESSES | Behavior::EFFECTS)
    }
}
