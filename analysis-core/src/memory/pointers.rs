//! Where each value points, and which slots escape.

use hashbrown::HashSet;
use rustc_hash::FxBuildHasher;

use crate::function::{Body, NamedCode, Role};
use crate::index::{Packed, Table, Value};
use crate::meaning::{self, Constant, Description, Flags, Op, Semantics, Term, constant_offset};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Object {
    /// Even the slots that never escape.
    Everything,
    Unknown,
    /// Whatever the caller points to, which is no slot.
    Argument,
    Global(u32),
    EscapedSlot(u32),
    Slot(u32),
    Constant,
}

impl Object {
    #[inline]
    pub(super) fn may_be(self, other: Self) -> bool {
        use Object::*;
        match (self, other) {
            (Constant, _) | (_, Constant) => false,
            (Everything, _) | (_, Everything) => true,
            (Slot(_), _) | (_, Slot(_)) => self == other,
            (Unknown, _) | (_, Unknown) => true,
            (Argument, Global(_)) | (Global(_), Argument) => true,
            _ => self == other,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pointer {
    pub(super) object: Object,
    /// None for the start of the object.
    pub(super) anchor: Packed<Value>,
    pub(super) offset: i32,
}

impl Pointer {
    /// Offsets and sizes stay below this, so that no two differ by a full turn of a 32-bit address.
    pub(super) const FARTHEST: u64 = 1 << 30;

    /// The offset of a constant that lies anywhere in its object.
    const ANYWHERE: i32 = i32::MIN;

    pub(super) fn start_of(object: Object) -> Self {
        Self { object, anchor: Packed::NONE, offset: 0 }
    }

    /// Whether its anchor and offset mean anything.
    pub(super) fn is_placed(self) -> bool {
        self.offset != Self::ANYWHERE
    }

    #[inline]
    pub(super) fn plus(self, step: Option<i64>) -> Option<Self> {
        let offset = step?.checked_add(self.offset.into()).filter(|_| self.is_placed())?;
        (offset.unsigned_abs() < Self::FARTHEST).then_some(Self { offset: offset as i32, ..self })
    }
}

/// The slots that are values have those numbers. The ones that constants name come after them.
pub(super) struct Pointers {
    pub(super) of: Table<Value, Pointer>,
    escaped: HashSet<u32, FxBuildHasher>,
}

impl Pointers {
    pub(super) fn new<C: Semantics + ?Sized>(
        code: &C,
        NamedCode { values, body, .. }: &NamedCode<C::InstNumbering, C::ValueNumbering>,
    ) -> Self {
        let itself =
            |value| Pointer { object: Object::Unknown, anchor: Packed::some(value), offset: 0 };
        let mut of: Table<Value, _> = values.numbers().map(itself).collect();
        for &entry in body.flow.entries.iter().filter(|&&it| body.flow.incoming(it).is_empty()) {
            for &argument in body.parameters(entry) {
                match code.argument(values.id(argument)).is_own_object {
                    true => of[argument] = Pointer::start_of(Object::Slot(argument.0)),
                    false => of[argument].object = Object::Argument,
                }
            }
        }
        Self { of, escaped: HashSet::default() }
    }

    #[inline]
    pub(super) fn of_term<V: Copy>(
        &self,
        term: &Term<V>,
        number: impl FnOnce(V) -> Option<Value>,
    ) -> Pointer {
        let anywhere = |object| Pointer { offset: Pointer::ANYWHERE, ..Pointer::start_of(object) };
        let pointer = match term {
            Term::Value(value) => {
                return number(*value).map_or(anywhere(Object::Unknown), |it| self.of[it]);
            }
            Term::Constant(Constant::Pointer(pointer)) => pointer,
            Term::Constant(_) => return anywhere(Object::Unknown),
        };
        let object = match pointer.object {
            meaning::Object::Variable(global) => Object::Global(global),
            meaning::Object::Constant(_) => Object::Constant,
            meaning::Object::Slot(slot) => Object::Slot(slot.saturating_add(self.of.len() as u32)),
            _ => return anywhere(Object::Unknown),
        };
        Pointer::start_of(object).plus(Some(pointer.offset)).unwrap_or(anywhere(object))
    }

    /// Notes where the `result` of an instruction points, and which of its `operands` it captures.
    #[inline]
    pub(super) fn follow<V: Copy>(
        &mut self,
        it: &Description<V>,
        operands: &[Pointer],
        result: Option<Value>,
    ) {
        let step =
            || it.operands.get(1)?.constant()?.as_int().filter(|n| n.width() >= 32)?.to_i64();
        // How far the result lies from the first operand, if it points into the same object.
        let distance = match it.op() {
            Op::Copy | Op::Bitcast => Some(Some(0)),
            Op::Offset => Some(constant_offset(&it.operands[..])),
            Op::Add => step().map(Some),
            _ => None,
        };
        let is_new = it.op() == Op::Slot || it.flags().contains(Flags::NEW_OBJECT);
        match (result, distance.zip(operands.first())) {
            (Some(result), Some((distance, base))) => {
                let unplaced = Pointer { object: base.object, ..self.of[result] };
                self.of[result] = base.plus(distance).unwrap_or(unplaced);
            }
            (Some(result), None) if is_new && !it.flags().contains(Flags::ESCAPED) => {
                self.of[result] = Pointer::start_of(Object::Slot(result.0));
            }
            _ => {}
        }
        for (index, operand) in operands.iter().enumerate() {
            let Object::Slot(slot) = operand.object else { continue };
            let is_captured = match it.op() {
                // A compare shows the address, but gives no right to access it.
                Op::Load | Op::LifetimeStart | Op::LifetimeEnd | Op::Compare(_) | Op::Record(_) => {
                    false
                }
                Op::Store => index == 0,
                Op::CopyMemory => index > 1,
                Op::FillMemory => index > 0,
                Op::Opaque | Op::Call => index >= 64 || (it.detail.uncaptured >> index) & 1 == 0,
                _ => index > 0 || distance.is_none(),
            };
            self.escaped.extend(is_captured.then_some(slot));
        }
        for &constant in &it.passed {
            self.escape(self.of_term(&Term::<V>::Constant(constant), |_| None));
        }
    }

    /// What is passed to a join escapes.
    pub(super) fn note_joins(&mut self, body: &Body) {
        let is_passed = |role| matches!(role, Role::Argument(_) | Role::Incoming(_));
        let passed = body.operands.items.iter().filter(|op| is_passed(op.role));
        passed.filter_map(|op| op.value()).for_each(|value| self.escape(self.of[value]));
    }

    fn escape(&mut self, pointer: Pointer) {
        if let Object::Slot(slot) = pointer.object {
            self.escaped.insert(slot);
        }
    }

    /// `object`, once all escapes are known.
    pub(super) fn settled(&self, object: Object) -> Object {
        match object {
            Object::Slot(slot) if self.escaped.contains(&slot) => Object::EscapedSlot(slot),
            _ => object,
        }
    }
}
