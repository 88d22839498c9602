//! The types of values, as far as the core tells them apart.

/// The type of a value. The IR interns what the core does not know, and numbers it as it likes. A
/// number must mean the same in every function of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    /// An integer of so many bits, from 1 to 256. In some IRs an address is one.
    Int(u16),
    /// IEEE 754 binary32.
    F32,
    /// IEEE 754 binary64.
    F64,
    /// A pointer. Equal pointers are not interchangeable, since each may access only its own object.
    Pointer(u32),
    /// Several values in one, for [`Extract`](super::Op::Extract) and [`Insert`](super::Op::Insert).
    Tuple(u32),
    /// Any other type. It is only compared.
    Other(u32),
}

impl Type {
    /// The type of every value in an IR that gives none.
    pub const UNKNOWN: Self = Self::Other(u32::MAX);

    /// How many bits it has, if it is an integer.
    #[inline]
    pub fn width(self) -> Option<u16> {
        if let Self::Int(width) = self { Some(width) } else { None }
    }
}
