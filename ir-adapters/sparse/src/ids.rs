//! The ids of a function's blocks, instructions and pseudo-registers.

use meetpoint::DenseIndex;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl $name {
            /// Each id takes at least a byte of a text whose length fits 32 bits.
            pub(crate) fn new(index: usize) -> Self {
                Self(index as u32)
            }

            /// The id as an index, counted from 0 without holes.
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
    };
}

id! {
    /// A basic block. Blocks are indexed in file order, whatever the numbers in their labels.
    Block
}
id! {
    /// An instruction. Instructions are indexed in file order, across the whole function.
    Inst
}
id! {
    /// A pseudo-register: `%r7`, `%arg1` or `%phi3`. They are indexed in order of first mention.
    Value
}
