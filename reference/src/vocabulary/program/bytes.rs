//! Values as bytes, the least significant first, so that a part of one can be undef.
//!
//! Each object has a fixed address. A pass may therefore copy a pointer as an integer.

use meetpoint::meaning::{Constant, Object, Pointer, Type};

use super::world::{fields, size_of};
use crate::vocabulary::integers::unsigned;
pub(super) use crate::vocabulary::memory::Byte;

pub(super) fn bytes_of(constant: Constant) -> Vec<Byte> {
    let size = size_of(constant.ty());
    let mut bits = match constant {
        Constant::Int(number) => unsigned(number).to_bytes_le().1,
        Constant::Float(_, bits) => bits.to_le_bytes().into(),
        Constant::Null(_) => Vec::new(),
        Constant::Undef(_) => return vec![Byte::Undef; size],
        Constant::Poison(ty) => {
            // A tuple's padding is no part of its value.
            let mut bytes = vec![Byte::Undef; size];
            fields(ty).iter().for_each(|&(at, ty)| bytes[at..][..size_of(ty)].fill(Byte::Poison));
            return bytes;
        }
        _ => return (0..size).map(|index| Byte::Part(constant, index)).collect(),
    };
    bits.resize(size, 0);
    bits.into_iter().map(Byte::Bits).collect()
}

/// The `ty` with these `bits`. A pointer into none of the `objects` is poison, since it cannot be used.
pub(super) fn constant_of(ty: Type, bits: &[u8], objects: &[Pointer]) -> Constant {
    let bits = num_bigint::BigInt::from_bytes_le(num_bigint::Sign::Plus, bits);
    match (ty, u64::try_from(&bits).unwrap_or(u64::MAX)) {
        (Type::Int(width), _) => crate::vocabulary::integers::integer(width, &bits),
        (Type::F32 | Type::F64, bits) => Constant::Float(ty, bits),
        (_, 0) => Constant::Null(ty),
        (_, bits) => match objects.iter().find(|it| address(it) >> 8 == bits >> 8) {
            Some(&(mut pointer)) => {
                pointer.offset = (bits & 0xff) as i64;
                Constant::Pointer(pointer)
            }
            None => Constant::Poison(ty),
        },
    }
}

fn address(pointer: &Pointer) -> u64 {
    let (kind, number) = match pointer.object {
        Object::Variable(number) => (1, number),
        Object::Slot(number) => (2, number),
        Object::Function(number) => (3, number),
        _ => (4, 0),
    };
    (0x7a6b_5c00_0000_0000 + (kind << 32) + (u64::from(number) << 16))
        .wrapping_add_signed(pointer.offset)
}

impl Byte {
    pub(super) fn bits(self) -> Option<u8> {
        match self {
            Self::Bits(bits) => Some(bits),
            Self::Part(Constant::Pointer(it), index) => Some(address(&it).to_le_bytes()[index]),
            _ => None,
        }
    }

    /// What the pointer that it is a part of points into.
    pub(super) fn object(self) -> Option<Object> {
        if let Self::Part(Constant::Pointer(it), _) = self { Some(it.object) } else { None }
    }

    pub(super) fn may_become(self, new: Self) -> bool {
        match self {
            Self::Poison => true,
            Self::Undef => new != Self::Poison,
            _ => self.bits() == new.bits(),
        }
    }
}

pub(super) fn show(bytes: &[Byte]) -> String {
    let show = |&byte: &Byte| match byte.bits() {
        Some(bits) => format!("{bits:02x}"),
        None => if byte == Byte::Undef { "??" } else { "!!" }.to_owned(),
    };
    Vec::from_iter(bytes.iter().map(show)).join(" ")
}
