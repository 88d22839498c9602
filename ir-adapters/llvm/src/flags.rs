//! The keywords that qualify an instruction.

use std::fmt;

macro_rules! flags {
    ($($variant:ident $keyword:literal)*) => {
        /// A keyword that qualifies an instruction.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Flag {
            $(#[doc = concat!("`", $keyword, "`")] $variant,)*
            /// A keyword that LLVM 22 does not have. On a call it counts as an attribute instead.
            Unknown,
        }

        impl Flag {
            const ALL: &[Self] = &[$(Self::$variant,)* Self::Unknown];

            pub(crate) fn keyword(self) -> &'static str {
                [$($keyword,)* ""][self as usize]
            }

            pub(crate) fn from_keyword(word: &str) -> Option<Self> {
                match word {
                    $($keyword => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

flags! {
    Nuw "nuw" Nsw "nsw" Exact "exact" InBounds "inbounds" Nusw "nusw" Disjoint "disjoint"
    NonNegative "nneg" SameSign "samesign"
    Fast "fast" NoNans "nnan" NoInfs "ninf" NoSignedZeros "nsz" Reciprocal "arcp"
    Contract "contract" Approximate "afn" Reassociate "reassoc"
    Volatile "volatile" Atomic "atomic" Weak "weak" InAlloca "inalloca" SwiftError "swifterror"
    Tail "tail" MustTail "musttail" NoTail "notail"
}

/// The flags written on an instruction. None implies another: `fast` does not set `nnan`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Flags(u32);

impl Flags {
    /// Whether `flag` is written.
    pub fn contains(self, flag: Flag) -> bool {
        self.0 >> flag as u32 & 1 != 0
    }

    /// Whether no flag is written.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The flags that are written.
    pub fn iter(self) -> impl Iterator<Item = Flag> {
        let rests = std::iter::successors(Some(self.0), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(|rest| Flag::ALL[rest.trailing_zeros() as usize])
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) fn insert(&mut self, flag: Flag) {
        self.0 |= 1 << flag as u32;
    }
}

impl fmt::Debug for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
