//! What a constant global holds.

use alloc::vec::Vec;

use super::{Constant, Flags, Int, Type};

/// The bytes of a global that never changes, from its start on.
///
/// ```
/// use meetpoint::meaning::{Constant, Contents, Flags, Type};
///
/// let mut table = Contents::default();
/// table.push_bytes([1, 2, 3]);
/// assert_eq!(table.read(1, 2, Type::Int(16), Flags::NONE), Some(Constant::int(16, 0x0302)));
/// assert_eq!(table.read(2, 2, Type::Int(16), Flags::NONE), None);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Contents {
    bytes: Vec<Byte>,
    /// Each with its offset and its size, in order.
    symbols: Vec<(usize, usize, Constant)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Byte {
    Known(u8),
    Undefined,
    Unknown,
}

impl Contents {
    /// How many bytes it has so far.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// Appends `bytes`.
    pub fn push_bytes(&mut self, bytes: impl IntoIterator<Item = u8>) {
        self.bytes.extend(bytes.into_iter().map(Byte::Known));
    }

    /// Appends `size` bytes for which any will do.
    pub fn push_undefined(&mut self, size: usize) {
        self.bytes.resize(self.size() + size, Byte::Undefined);
    }

    /// Appends `size` bytes that are not known. They can be read whole as `symbol`, such as an address.
    pub fn push_unknown(&mut self, size: usize, symbol: Option<Constant>) {
        self.symbols.extend(symbol.map(|symbol| (self.bytes.len(), size, symbol)));
        self.bytes.resize(self.size() + size, Byte::Unknown);
    }

    /// What a load of a `ty` with these `flags` finds in the `size` bytes at `offset`, if that is known.
    pub fn read(&self, offset: usize, size: usize, ty: Type, flags: Flags) -> Option<Constant> {
        let bytes = self.bytes.get(offset..offset.checked_add(size)?)?;
        if !(1..=usize::from(Int::MOST_BITS / 8)).contains(&size) || flags.contains(Flags::NARROW) {
            return None;
        } else if let Ok(index) = self.symbols.binary_search_by_key(&offset, |it| it.0) {
            let (_, own_size, symbol) = self.symbols[index];
            return (own_size == size && symbol.ty() == ty).then_some(symbol);
        } else if bytes.iter().all(|&byte| byte == Byte::Undefined) {
            return Some(Constant::Undef(ty));
        }
        let mut bits = Int::new(8 * size as u16, 0);
        for (index, byte) in bytes.iter().enumerate() {
            let place = if flags.contains(Flags::BIG_ENDIAN) { size - 1 - index } else { index };
            match *byte {
                Byte::Known(byte) => {
                    bits = bits | bits.with(byte.into()).shift_left(8 * place as u32)
                }
                Byte::Undefined => {}
                Byte::Unknown => return None,
            }
        }
        let has_order =
            !flags.contains(Flags::NATIVE_ENDIAN) || bytes.iter().all(|&it| it == bytes[0]);
        Constant::from_bits(ty, bits).filter(|_| has_order)
    }
}
