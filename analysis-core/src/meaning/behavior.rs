//! What running an instruction may do.

/// Declares a set of flags. It is aligned to four bytes, which keeps the tables that hold it small.
macro_rules! bit_set {
    (
        $(#[$doc:meta])* $set:ident($bits:ty), $none:ident = $none_doc:literal;
        $($(#[$flag_doc:meta])* $name:ident = $bit:literal;)*
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        #[repr(C, packed(4))]
        pub struct $set($bits);

        impl $set {
            #[doc = $none_doc]
            pub const $none: Self = Self(0);
            $($(#[$flag_doc])* pub const $name: Self = Self(1 << $bit);)*

            /// `self | other`, for constants.
            #[must_use]
            pub const fn union(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }

            /// `self` without anything in `other`.
            #[must_use]
            pub const fn without(self, other: Self) -> Self {
                Self(self.0 & !other.0)
            }

            /// `self` if `applies`, and otherwise nothing.
            #[must_use]
            pub const fn when(self, applies: bool) -> Self {
                if applies { self } else { Self(0) }
            }

            /// Whether `self` has everything in `other`.
            pub const fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }

            /// Whether `self` has anything in `other`.
            pub const fn intersects(self, other: Self) -> bool {
                self.0 & other.0 != 0
            }
        }

        impl core::ops::BitOr for $set {
            type Output = Self;
            #[inline]
            fn bitor(self, other: Self) -> Self {
                self.union(other)
            }
        }

        impl core::ops::BitOrAssign for $set {
            #[inline]
            fn bitor_assign(&mut self, other: Self) {
                *self = self.union(other);
            }
        }

        impl core::ops::BitAnd for $set {
            type Output = Self;
            #[inline]
            fn bitand(self, other: Self) -> Self {
                Self(self.0 & other.0)
            }
        }

        impl core::fmt::Debug for $set {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                let all = [$((Self::$name, stringify!($name))),*].into_iter();
                let mut names = all.filter(|&(flag, _)| self.contains(flag)).map(|(_, name)| name);
                f.write_str(names.next().unwrap_or(stringify!($none)))?;
                names.try_for_each(|name| write!(f, " | {name}"))
            }
        }
    };
}
pub(super) use bit_set;

bit_set! {
    /// A set of things that an instruction may do, built from the constants with `|`.
    ///
    /// Start from [`UNKNOWN`](Self::UNKNOWN) for an instruction that you do not know, and from
    /// [`PURE`](Self::PURE) for one that you do.
    ///
    /// ```
    /// use meetpoint::meaning::Behavior;
    ///
    /// let load = Behavior::READS_MEMORY | Behavior::UNDEFINED_BEHAVIOR | Behavior::OPAQUE;
    /// assert!(load.contains(Behavior::CREATES_UNDEF));
    /// assert!(!load.intersects(Behavior::WRITES_MEMORY | Behavior::TRAPS));
    /// ```
    Behavior(u32), PURE = "It only computes its results, which are poison or undef only if an operand is.";

    /// It can yield poison though no value that it reads is poison: through a flag such as `nsw`,
    /// a shift that is too wide, or a constant operand that is poison.
    ///
    /// On a branch this also covers the block arguments that are not values.
    CREATES_POISON = 0;
    /// The same for undef.
    CREATES_UNDEF = 1;
    /// Its results are neither poison nor undef, whatever it reads or creates, as under `noundef`.
    /// If that is because anything else is undefined behaviour, say so too.
    WELL_DEFINED_RESULT = 2;
    /// It is a freeze: it copies a well-defined operand, and picks any value for another. This
    /// implies `WELL_DEFINED_RESULT` and `NONDETERMINISTIC`.
    FREEZE = 3;
    /// Two runs on the same operands and memory can give different results, as when a callee may
    /// hold a freeze.
    NONDETERMINISTIC = 4;
    /// Running it may be undefined behaviour, as LLVM's division is for a zero divisor. An
    /// [`OperandRole`](super::OperandRole) that demands a sound operand need not be repeated here.
    UNDEFINED_BEHAVIOR = 5;
    /// It may end the program in a defined way, as Cranelift's division does for a zero divisor.
    TRAPS = 6;
    /// It may unwind, exit or run for ever.
    MAY_NOT_RETURN = 7;
    /// It may read memory.
    READS_MEMORY = 8;
    /// It may write or free memory.
    WRITES_MEMORY = 9;
    /// It has some other effect that keeps its order with memory accesses: input and output, a
    /// volatile access, a fence.
    EFFECTS = 10;
    /// It communicates with the threads that run it together, so its place in the control flow is
    /// part of its meaning.
    CONVERGENT = 11;
    /// It may overwrite physical registers that [`registers`](super::Semantics::registers) does
    /// not list, as a call does.
    CLOBBERS_REGISTERS = 12;
    /// It must not move, and must stay unless it is `REMOVABLE`. Phis are pinned without saying so.
    PINNED = 13;
    /// It is one of the instructions that end its block. Hoisted code goes before the first.
    TERMINATOR = 14;
    /// Only phis may stand before it, as with a landing pad.
    LEADS_BLOCK = 15;
    /// It can be seen from outside but leaves memory alone, as a print does. It keeps its order
    /// with traps and other effects, while loads and stores may pass it.
    OBSERVABLE = 16;
    /// It may free memory, or let another thread do so. Say `WRITES_MEMORY` or `EFFECTS` too.
    FREES_MEMORY = 17;
    /// It relies on memory that was allocated when the function was entered, so it may be undefined
    /// behaviour once anything that `FREES_MEMORY` has run.
    UNDEFINED_AFTER_FREE = 18;
    /// Its meaning depends on its *context*: whatever besides operands, memory and registers the IR
    /// counts as such, like the running thread, the active lanes or the enclosing funclet.
    READS_CONTEXT = 19;
    /// What follows it may run in another context, so nothing that `READS_CONTEXT` may pass it.
    CHANGES_CONTEXT = 20;
    /// Nothing at all may pass it, as with a call that returns twice.
    BARRIER = 21;
    /// It carries [promises](super::Semantics::local_promises) that must be dropped if it is to run
    /// where it did not. An instruction that cannot be speculated anyway need not say so.
    LOCAL_PROMISES = 22;
    /// It may go if nothing reads its results, whatever else keeps it in its place: an `alloca`, or
    /// an unordered atomic load. It means nothing on a terminator.
    REMOVABLE = 23;
}

impl Behavior {
    /// Its results come from somewhere that the analysis cannot see, such as memory, a callee or a
    /// physical register: `CREATES_POISON | CREATES_UNDEF`.
    pub const OPAQUE: Self = Self::CREATES_POISON.union(Self::CREATES_UNDEF);

    /// The most cautious description: it may do anything, and must not move. Code that only
    /// computes may still pass it, unless it is a [`BARRIER`](Self::BARRIER) too.
    pub const UNKNOWN: Self =
        Self::UNDESCRIBED.union(Self::FREES_MEMORY).union(Self::CHANGES_CONTEXT);

    /// The part of `UNKNOWN` by which an unknown instruction is recognised.
    pub(crate) const UNDESCRIBED: Self = Self::OPAQUE
        .union(Self::NONDETERMINISTIC)
        .union(Self::UNDEFINED_BEHAVIOR)
        .union(Self::STOPS)
        .union(Self::READS_MEMORY)
        .union(Self::WRITES_MEMORY)
        .union(Self::EFFECTS)
        .union(Self::CONVERGENT)
        .union(Self::CLOBBERS_REGISTERS)
        .union(Self::PINNED);

    /// The next instruction may not run, even in a run free of undefined behaviour.
    pub(crate) const STOPS: Self = Self::TRAPS.union(Self::MAY_NOT_RETURN);

    /// An operand's role makes a flaw in it undefined behaviour. Only the analysis sets this.
    pub(crate) const DEMANDS: Self = Self(1 << 31);

    /// It is `UNDEFINED_AFTER_FREE`, and a free may come first. Only the analysis sets this.
    pub(crate) const FOLLOWS_FREE: Self = Self(1 << 30);

    /// It may be undefined behaviour, for any reason.
    pub(crate) const RISKS: Self =
        Self::UNDEFINED_BEHAVIOR.union(Self::DEMANDS).union(Self::FOLLOWS_FREE);
}
