//! Dense ids for what a function holds.

use meetpoint::DenseIndex;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl $name {
            #[inline]
            pub(crate) fn new(index: usize) -> Self {
                // Each takes at least a byte of the text, whose length fits 32 bits.
                Self(index as u32)
            }

            /// The place among its kind in the function, counted from 0 without holes.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl DenseIndex for $name {
            #[inline]
            fn index(id: Self) -> usize {
                id.index()
            }
        }
    )*};
}

ids! {
    /// A basic block. Blocks are numbered in file order, so the entry is 0.
    Block,
    /// An instruction. Instructions are numbered in file order.
    Inst,
    /// An argument or an instruction's result. Arguments come first, then results in file order.
    Value,
}
