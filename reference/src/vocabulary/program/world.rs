//! What lies outside a program: its arguments, its globals and its types.

use meetpoint::meaning::{Constant, Extent, Object, Pointer, Type};

use super::Program;
use super::bytes::{Byte, bytes_of};
use crate::strategies::Dice;

pub(super) const ADDRESS: Type = Type::Pointer(0);

/// The type of the first argument, from which alone a run takes its path.
pub(super) const STATE: Type = Type::Int(16);
/// The three other arguments are pointers. The first two may point into one object, or into a global.
pub(super) const NULLABLE_ARGUMENT: usize = 2;
pub(super) const OWN_ARGUMENT: usize = 3;

/// The size of each object here, and the bytes that lie behind each argument.
const SIZE: u32 = 24;
pub(super) const ROOM: u32 = 16;

pub(super) const GLOBALS: [Object; 2] = [Object::Variable(0), Object::Variable(1)];
/// A global that always holds a pointer that can be used.
pub(super) const CELL: Object = Object::Variable(2);
/// What only the arguments point to.
pub(super) const HEAP: Object = Object::Variable(3);
pub(super) const OWN: Object = Object::Variable(4);
pub(super) const TABLE: Object = Object::Constant(0);
pub(super) const TABLE_BYTES: [u8; SIZE as usize] = *b"abcdefghijklmnopqrstuvwx";
pub(super) const VARIABLES: [Object; 5] = [GLOBALS[0], GLOBALS[1], CELL, HEAP, OWN];

/// One has padding between its fields, and the other after them.
pub(super) const TUPLES: [Type; 2] = [Type::Tuple(0), Type::Tuple(1)];

/// The offset and type of each field. Any other type is its own one field.
pub(super) fn fields(ty: Type) -> Vec<(usize, Type)> {
    match ty {
        Type::Tuple(0) => vec![(0, Type::Int(8)), (4, Type::Int(32))],
        Type::Tuple(_) => vec![(0, Type::F32), (4, Type::Int(16))],
        _ => vec![(0, ty)],
    }
}

pub(super) fn size_of(ty: Type) -> usize {
    match ty {
        Type::Int(width) => width.div_ceil(8).into(),
        Type::F32 => 4,
        _ => 8,
    }
}

pub(super) fn start_of(object: Object) -> Pointer {
    Pointer::new(ADDRESS, object, Some(Extent::new(SIZE.into(), 8)))
}

pub(super) fn promised_extent(argument: usize) -> Option<Extent> {
    (argument > 0 && argument != NULLABLE_ARGUMENT).then(|| Extent::new(ROOM.into(), 4))
}

/// All that a run starts with.
pub(super) struct Input {
    pub(super) arguments: [Constant; 4],
    /// For each of the [`VARIABLES`].
    pub(super) contents: [Vec<Byte>; 5],
    /// Those that outlive the function.
    pub(super) outside: &'static [Object],
}

impl Input {
    /// Input 0 has the state 0, which never changes. So if that run takes long, it never ends.
    pub(super) fn new(
        number: u64,
        &Program { has_poison, is_big_endian, takes_copy, .. }: &Program,
    ) -> Self {
        let mut dice = Dice::new(number);
        let at = |object, offset| {
            let mut pointer = start_of(object);
            pointer.offset = offset;
            Constant::Pointer(pointer)
        };
        let (first, second) = match number % 4 {
            0 => (at(HEAP, 0), at(GLOBALS[0], 0)),
            1 => (at(HEAP, 4), at(HEAP, 0)),
            2 => (at(GLOBALS[1], 0), at(GLOBALS[1], 0)),
            _ if has_poison => (at(GLOBALS[0], 8), at(HEAP, 0)),
            _ => (at(GLOBALS[0], 8), Constant::Null(ADDRESS)),
        };
        let state = if number == 0 { 0 } else { dice.below(1 << 16) | 1 };
        let mut byte = |_| match dice.below(16) {
            0 if has_poison => Byte::Poison,
            1 if has_poison => Byte::Undef,
            _ => Byte::Bits(dice.below(256) as u8),
        };
        let mut cell = bytes_of(at(HEAP, 8));
        if is_big_endian {
            cell.reverse();
        }
        let contents = VARIABLES.map(|object| match object {
            CELL => cell.clone(),
            _ => (0..SIZE).map(&mut byte).collect(),
        });
        let arguments = [Constant::int(16, state as i128), first, second, at(OWN, 0)];
        Self { arguments, contents, outside: &VARIABLES[..if takes_copy { 4 } else { 5 }] }
    }
}
