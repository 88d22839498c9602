//! The ids of the working copy.

use core::fmt;

use crate::DenseIndex;
use crate::index::Index;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident $prefix:literal)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(super) u32);

        impl $name {
            /// A small number, which no other of its kind in the function has had.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Index for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self(index as u32)
            }
            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl DenseIndex for $name {
            #[inline]
            fn index(id: Self) -> usize {
                id.0 as usize
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, concat!($prefix, "{}"), self.0)
            }
        }
    )*};
}

ids! {
    /// A block of an [`Editor`](super::Editor). Those that were read are numbered in layout order.
    Block "b"
    /// An instruction or a debug record of an [`Editor`](super::Editor).
    Inst "i"
    /// A join, a result or a constant of an [`Editor`](super::Editor).
    Value "v"
    /// A call that has been inlined into an [`Editor`](super::Editor).
    Frame "f"
}
