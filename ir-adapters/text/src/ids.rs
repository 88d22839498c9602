//! The ids by which a reader names what it has read.

/// Defines public 32-bit ids that index a function's tables and implement `meetpoint::DenseIndex`.
///
/// Only the calling crate, which must depend on `meetpoint`, can make one, with `new(index)`.
#[doc(hidden)] // For the readers of this workspace, and no promise to others.
#[macro_export]
macro_rules! dense_ids {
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

        impl ::meetpoint::DenseIndex for $name {
            #[inline]
            fn index(id: Self) -> usize {
                id.index()
            }
        }
    )*};
}
