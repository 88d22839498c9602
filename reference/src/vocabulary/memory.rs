//! Operations on memory, a byte at a time.

use std::collections::BTreeMap;

use meetpoint::meaning::Constant::{self, Poison, Undef};
use meetpoint::meaning::{Extent, Flags, Object, Op, Pointer, Type};
use num_bigint::BigInt;

use super::integers::{integer, unsigned, wrapped};
use super::operation::is_flawed;
use super::{Operation, Outcome};

/// The bytes of the objects that constant pointers name. Each starts undef.
///
/// An access fails if it leaves the [`Extent`] of its pointer, or meets a slot that is out of use. One that
/// is not aligned as it promises is undefined behaviour.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    /// By object, and then by offset.
    bytes: Vec<(Object, BTreeMap<i64, Byte>)>,
    /// The slots that are out of use.
    ended: Vec<Object>,
    slot_count: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Byte {
    Undef,
    Poison,
    Bits(u8),
    /// The byte with this index of something whose bits we do not know.
    Part(Constant, usize),
}

pub(super) type Place = (Object, i64);

impl Memory {
    /// Runs any operation once, as [`Operation::run`] does. New slots are numbered down from `u32::MAX`.
    pub fn run(
        &mut self,
        operation: &Operation,
        operands: &[Constant],
        mut choose: impl FnMut(Type) -> Constant,
    ) -> Outcome {
        let Operation { op, access, .. } = *operation;
        let outcome = match (op, operands, &operation.types[..]) {
            (Op::Slot, [], &[ty]) => {
                let (slot, extent) = (
                    Object::Slot(!self.slot_count),
                    Extent::new(access.size.into(), access.align.into()),
                );
                self.slot_count += 1;
                Ok(vec![Constant::Pointer(Pointer::new(
                    ty,
                    slot,
                    Some(extent).filter(|it| it.size > 0),
                ))])
            }
            (Op::Load | Op::Store, ..) if access.size == 0 => Err(Outcome::Unknown),
            (Op::Load, &[address], &[ty]) => {
                self.load(operation, address, ty, &mut choose).map(|it| vec![it])
            }
            (Op::Store, &[value, address], []) => {
                self.store(operation, value, address).map(|()| Vec::new())
            }
            (Op::CopyMemory | Op::FillMemory, &[target, source, Constant::Int(length)], []) => {
                let length = length.to_u64().unwrap_or(u64::MAX);
                self.copy_or_fill(operation, target, source, length).map(|()| Vec::new())
            }
            (
                Op::LifetimeStart | Op::LifetimeEnd,
                &[Constant::Pointer(Pointer { object, .. })],
                [],
            ) => {
                self.bytes.retain(|it| it.0 != object);
                self.ended.retain(|&it| it != object);
                self.ended.extend((op == Op::LifetimeEnd).then_some(object));
                Ok(Vec::new())
            }
            _ => Err(operation.run(operands, choose)),
        };
        outcome.map_or_else(|other| other, Outcome::Gives)
    }

    /// The places of `size` bytes, in the order of their addresses.
    pub(super) fn places(
        &self,
        it: &Operation,
        address: Constant,
        size: u64,
    ) -> Result<Vec<Place>, Outcome> {
        let failure = if it.has(Flags::NEVER_FAILS) { Outcome::Undefined } else { it.failure() };
        let (object, offset, extent) = match address {
            _ if size == 0 => return Ok(Vec::new()),
            Constant::Pointer(Pointer { object, offset, extent: Some(extent), .. }) => {
                (object, offset, extent)
            }
            _ if is_flawed(address) || matches!(address, Constant::Null(_)) => return Err(failure),
            _ => return Err(Outcome::Unknown),
        };
        let start = i128::from(offset) + i128::from(it.access.offset);
        let (end, align) = (start + i128::from(size), it.access.align.max(1));
        if start < 0 || end > extent.size.into() || self.ended.contains(&object) {
            Err(failure)
        } else if extent.align() < align.into() || start % i128::from(align) != 0 {
            Err(Outcome::Undefined)
        } else {
            Ok((start as i64..end as i64).map(|offset| (object, offset)).collect())
        }
    }

    /// The places of a load or a store, the least significant first.
    fn ordered_places(&self, it: &Operation, address: Constant) -> Result<Vec<Place>, Outcome> {
        let mut places = self.places(it, address, it.access.size.into())?;
        if it.has(Flags::BIG_ENDIAN) {
            places.reverse();
        }
        Ok(places)
    }

    pub(super) fn read(&self, places: &[Place]) -> Vec<Byte> {
        let held = |&(object, offset): &Place| self.bytes[self.find(object)?].1.get(&offset);
        places.iter().map(|place| held(place).copied().unwrap_or(Byte::Undef)).collect()
    }

    pub(super) fn write(&mut self, places: &[Place], bytes: impl IntoIterator<Item = Byte>) {
        for (&(object, offset), byte) in places.iter().zip(bytes) {
            match self.find(object) {
                Some(index) => _ = self.bytes[index].1.insert(offset, byte),
                None => self.bytes.push((object, [(offset, byte)].into())),
            }
        }
    }

    fn find(&self, object: Object) -> Option<usize> {
        self.bytes.iter().position(|it| it.0 == object)
    }

    fn store(&mut self, it: &Operation, value: Constant, address: Constant) -> Result<(), Outcome> {
        let places = self.ordered_places(it, address)?;
        self.write(&places, (0..).map(|at| it.byte(value, at)));
        Ok(())
    }

    fn load(
        &self,
        it: &Operation,
        address: Constant,
        ty: Type,
        choose: &mut dyn FnMut(Type) -> Constant,
    ) -> Result<Constant, Outcome> {
        let mut bytes = self.read(&self.ordered_places(it, address)?);
        it.spread_poison(&mut bytes);
        let is_whole =
            |value| bytes.iter().enumerate().all(|(at, &held)| held == it.byte(value, at));
        match bytes[0] {
            _ if bytes.contains(&Byte::Poison) => return Ok(Poison(ty)),
            _ if is_whole(Undef(ty)) && !it.has(Flags::NARROW) => return Ok(Undef(ty)),
            Byte::Part(value, _)
                if value.ty() == ty && is_whole(value) && !it.has(Flags::NARROW) =>
            {
                return Ok(value);
            }
            _ => {}
        }
        if it.has_unknown_order() {
            return Err(Outcome::Unknown);
        }
        let mut bits = BigInt::ZERO;
        for &held in bytes.iter().rev() {
            let held = if held == Byte::Undef { byte(choose(Type::Int(8)), 0) } else { held };
            let Byte::Bits(low) = held else { return Err(Outcome::Unknown) };
            bits = bits * 256 + low;
        }
        let stored_width = u16::try_from(8 * bytes.len()).map_err(|_| Outcome::Unknown)?;
        match (ty, u64::try_from(&bits)) {
            (Type::Int(width), _) => {
                Ok(integer(width, &wrapped(&bits, stored_width, it.has(Flags::SIGNED))))
            }
            (Type::F32 | Type::F64, Ok(bits)) => Ok(Constant::Float(ty, bits)),
            _ => Err(Outcome::Unknown),
        }
    }

    fn copy_or_fill(
        &mut self,
        it: &Operation,
        target: Constant,
        source: Constant,
        length: u64,
    ) -> Result<(), Outcome> {
        let to = self.places(it, target, length)?;
        let mut bytes = vec![byte(source, 0); to.len()];
        if it.op == Op::CopyMemory {
            let from = self.places(it, source, length)?;
            let overlaps = to
                .first()
                .zip(from.first())
                .is_some_and(|(a, b)| a.0 == b.0 && (1..length).contains(&a.1.abs_diff(b.1)));
            if overlaps && !it.has(Flags::MAY_OVERLAP) {
                return Err(Outcome::Undefined);
            }
            bytes = self.read(&from);
        }
        self.write(&to, bytes);
        Ok(())
    }
}

impl Operation {
    /// Makes the `bytes` that this loads all poison, or none.
    pub(super) fn spread_poison(&self, bytes: &mut [Byte]) {
        let count = bytes.iter().filter(|&&it| it == Byte::Poison).count();
        if count < bytes.len() && self.has(Flags::BYTEWISE) {
            bytes.iter_mut().filter(|it| **it == Byte::Poison).for_each(|it| *it = Byte::Undef);
        } else if count > 0 {
            bytes.fill(Byte::Poison);
        }
    }

    fn has_unknown_order(&self) -> bool {
        self.has(Flags::NATIVE_ENDIAN) && self.access.size > 1
    }

    /// The byte that this access keeps of `value` at `index`.
    fn byte(&self, value: Constant, index: usize) -> Byte {
        match byte(value, index) {
            Byte::Bits(_) if self.has_unknown_order() => Byte::Part(value, index),
            other => other,
        }
    }
}

/// The byte of `value` at `index`, from the least significant.
fn byte(value: Constant, index: usize) -> Byte {
    let bits = match value {
        Constant::Int(number) => unsigned(number),
        Constant::Float(_, bits) => bits.into(),
        Undef(_) => return Byte::Undef,
        Poison(_) => return Byte::Poison,
        _ => return Byte::Part(value, index),
    };
    Byte::Bits(bits.to_bytes_le().1.get(index).copied().unwrap_or(0))
}
