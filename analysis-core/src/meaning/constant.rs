//! Constants, and operands that may be constants.

use core::fmt;

use super::{Behavior, Int, Type};

/// Something that means the same everywhere in a module. Two are equal only if either can stand for
/// the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Constant {
    /// An integer.
    Int(Int),
    /// A float, by its bits.
    Float(Type, u64),
    /// The pointer to nothing.
    Null(Type),
    /// Any bits, and perhaps others at each use. An IR without undef can write zero for it.
    Undef(Type),
    /// Poison, which may be replaced with anything.
    Poison(Type),
    /// An address in a named object.
    Pointer(Pointer),
    /// Any other, by the IR's own number for it. The behaviour is that of working it out: `PURE`,
    /// unless it may hold poison or undef, or be undefined behaviour.
    Other(Type, u32, Behavior),
    /// What a branch makes as it takes an edge, like the result of Cranelift's `try_call`. It stays
    /// on that edge, and equals nothing.
    Made(Type, u32),
}

/// A constant address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Pointer {
    /// Its type, which in some IRs is an integer.
    pub ty: Type,
    /// What it points into.
    pub object: Object,
    /// How many bytes from the start of that.
    pub offset: i64,
    /// The whole object, if it is certain to exist.
    pub extent: Option<Extent>,
    /// The IR's own number for the way it is written, if there are several.
    pub spelling: u32,
    /// Whether it is written with promises that may be untrue, and would make it poison.
    pub may_be_poison: bool,
}

/// An object with a name. Those that differ do not overlap, unless one is an `Alias`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Object {
    /// A global variable.
    Variable(u32),
    /// A global that nothing changes.
    Constant(u32),
    /// A function, by its index in the [module](crate::calls).
    Function(u32),
    /// A symbol that may be any other.
    Alias(u32),
    /// A stack slot that the function declares, and that nothing reaches but by such constants.
    Slot(u32),
}

/// The bytes that are known to lie at an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Extent {
    /// How many there are at least.
    pub size: u32,
    /// Whether they are known to be there only as the function starts.
    pub may_be_freed: bool,
    align_log2: u8,
}

impl Extent {
    /// `size` bytes at a multiple of `align`, which last for as long as the function runs.
    pub fn new(size: u64, align: u64) -> Self {
        let size = size.try_into().unwrap_or(u32::MAX);
        Self { size, may_be_freed: false, align_log2: align.max(1).trailing_zeros() as u8 }
    }

    /// What the address is a multiple of.
    pub fn align(self) -> u64 {
        1 << self.align_log2
    }

    /// What is left `offset` bytes further on.
    #[inline]
    pub fn advance(self, offset: i64) -> Option<Self> {
        let size = self.size.checked_sub(offset.try_into().ok()?)?;
        Some(Self { size, align_log2: self.align_log2.min(offset.trailing_zeros() as u8), ..self })
    }
}

impl Pointer {
    /// The start of `object`.
    pub fn new(ty: Type, object: Object, extent: Option<Extent>) -> Self {
        Self { ty, object, offset: 0, extent, spelling: 0, may_be_poison: false }
    }
}

impl Constant {
    /// The integer `number`, wrapped to `width` bits.
    #[inline]
    pub fn int(width: u16, number: i128) -> Self {
        Self::Int(Int::new(width, number))
    }

    /// The `ty` that has just these `bits`, if there is one that we can name.
    pub fn from_bits(ty: Type, bits: Int) -> Option<Self> {
        match (ty, bits.width()) {
            (Type::Int(width), _) if width == bits.width() => Some(Self::Int(bits)),
            (Type::F32, 32) | (Type::F64, 64) => Some(Self::Float(ty, bits.to_u64()?)),
            (Type::Pointer(_), _) if bits.is_zero() => Some(Self::Null(ty)),
            _ => None,
        }
    }

    /// The integer that it is, if any.
    #[inline]
    pub fn as_int(&self) -> Option<Int> {
        if let Self::Int(number) = *self { Some(number) } else { None }
    }

    /// Its type.
    #[inline]
    pub fn ty(&self) -> Type {
        match *self {
            Self::Int(number) => Type::Int(number.width()),
            Self::Float(ty, _) | Self::Other(ty, ..) | Self::Made(ty, _) => ty,
            Self::Null(ty) | Self::Undef(ty) | Self::Poison(ty) => ty,
            Self::Pointer(pointer) => pointer.ty,
        }
    }

    /// What an instruction may do because it reads this.
    #[inline]
    pub fn behavior(&self) -> Behavior {
        match *self {
            Self::Undef(_) => Behavior::CREATES_UNDEF,
            Self::Poison(_) | Self::Pointer(Pointer { may_be_poison: true, .. }) => {
                Behavior::CREATES_POISON
            }
            Self::Other(.., behavior) => behavior,
            _ => Behavior::PURE,
        }
    }

    /// Whether a program stays right if `other` takes the place of `self`.
    #[inline]
    pub fn may_become(&self, other: &Self) -> bool {
        let risks = other.behavior().without(Behavior::CREATES_UNDEF);
        match self {
            Self::Made(..) => false,
            _ if self == other => true,
            _ if matches!(other, Self::Made(..)) => false,
            Self::Poison(_) => risks.without(Behavior::CREATES_POISON) == Behavior::PURE,
            Self::Undef(_) => risks == Behavior::PURE,
            _ => false,
        }
    }
}

impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Int(number) => number.fmt(f),
            Self::Float(Type::F32, bits) => write!(f, "{:?}", f32::from_bits(bits as u32)),
            Self::Float(_, bits) => write!(f, "{:?}", f64::from_bits(bits)),
            Self::Null(_) => f.write_str("null"),
            Self::Undef(_) => f.write_str("undef"),
            Self::Poison(_) => f.write_str("poison"),
            Self::Pointer(Pointer { object, offset, .. }) => write!(f, "{object:?}{offset:+}"),
            Self::Other(_, id, _) => write!(f, "constant{id}"),
            Self::Made(_, id) => write!(f, "made{id}"),
        }
    }
}

/// An operand: a value or a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term<V> {
    /// A value.
    Value(V),
    /// A constant.
    Constant(Constant),
}

impl<V> From<V> for Term<V> {
    #[inline]
    fn from(value: V) -> Self {
        Self::Value(value)
    }
}

impl<V: Copy> Term<V> {
    /// The value that it is, if any.
    #[inline]
    pub fn value(&self) -> Option<V> {
        if let Self::Value(value) = *self { Some(value) } else { None }
    }

    /// The constant that it is, if any.
    #[inline]
    pub fn constant(&self) -> Option<&Constant> {
        if let Self::Constant(constant) = self { Some(constant) } else { None }
    }
}
