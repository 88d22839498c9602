//! The keywords that qualify instructions, register operands and memory operands.

use std::fmt;
use std::ops::{BitOr, BitOrAssign};

macro_rules! flags {
    ($(#[$doc:meta])* $name:ident {
        $($(#[$more:meta])* $flag:ident = $bit:literal $($keyword:literal)?,)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
        pub struct $name(u32);

        impl $name {
            $(
                $(#[doc = concat!("`", $keyword, "`.")])?
                $(#[$more])*
                pub const $flag: Self = Self(1 << $bit);
            )*

            /// Whether every one of `flags` is set.
            #[inline]
            pub fn contains(self, flags: Self) -> bool {
                self.0 & flags.0 == flags.0
            }

            /// Whether any of `flags` is set.
            #[inline]
            pub fn intersects(self, flags: Self) -> bool {
                self.0 & flags.0 != 0
            }

            pub(crate) fn from_keyword(word: &str) -> Option<Self> {
                match word {
                    $($($keyword => Some(Self::$flag),)?)*
                    _ => None,
                }
            }
        }

        impl BitOr for $name {
            type Output = Self;

            #[inline]
            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }

        impl BitOrAssign for $name {
            #[inline]
            fn bitor_assign(&mut self, other: Self) {
                self.0 |= other.0;
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let all = [$((Self::$flag, stringify!($flag))),*];
                let set = all.iter().filter(|(flag, _)| self.contains(*flag));
                f.debug_set().entries(set.map(|(_, name)| name)).finish()
            }
        }
    };
}

flags! {
    /// The keywords before an opcode.
    InstFlags {
        FRAME_SETUP = 0 "frame-setup",
        FRAME_DESTROY = 1 "frame-destroy",
        NNAN = 2 "nnan",
        NINF = 3 "ninf",
        NSZ = 4 "nsz",
        ARCP = 5 "arcp",
        CONTRACT = 6 "contract",
        AFN = 7 "afn",
        REASSOC = 8 "reassoc",
        NUW = 9 "nuw",
        NSW = 10 "nsw",
        EXACT = 11 "exact",
        NOFPEXCEPT = 12 "nofpexcept",
        NOMERGE = 13 "nomerge",
        UNPREDICTABLE = 14 "unpredictable",
        NOCONVERGENT = 15 "noconvergent",
        NNEG = 16 "nneg",
        DISJOINT = 17 "disjoint",
        NUSW = 18 "nusw",
        SAMESIGN = 19 "samesign",
        INBOUNDS = 20 "inbounds",
        LR_SPLIT = 21 "lr-split",
        /// A keyword that this reader does not know, and which could mean anything.
        UNKNOWN = 31,
    }
}

flags! {
    /// The keywords before a register operand.
    RegisterFlags {
        /// Also set for `implicit-def`, and for a register before the `=`.
        DEF = 0 "def",
        /// Also set for `implicit-def`.
        IMPLICIT = 1 "implicit",
        DEAD = 2 "dead",
        KILLED = 3 "killed",
        /// On a write to a subregister it says that the rest of the register does not matter.
        UNDEF = 4 "undef",
        INTERNAL = 5 "internal",
        EARLY_CLOBBER = 6 "early-clobber",
        DEBUG_USE = 7 "debug-use",
        RENAMABLE = 8 "renamable",
        /// The operand is followed by `(tied-def N)`.
        TIED = 9,
    }
}

flags! {
    /// The keywords of a memory operand.
    MemoryFlags {
        LOAD = 0 "load",
        STORE = 1 "store",
        VOLATILE = 2 "volatile",
        NON_TEMPORAL = 3 "non-temporal",
        DEREFERENCEABLE = 4 "dereferenceable",
        INVARIANT = 5 "invariant",
        /// The access has an atomic ordering, from `unordered` to `seq_cst`.
        ATOMIC = 6,
    }
}
