//! Where values and constants point.

use meetpoint::memory::{Address, Base};

use crate::semantics::pointers::split_byte_step;
use crate::{
    Flag, Function, GlobalKind, Instruction, Module, Opcode, Operand, OperandKind, Origin, Type,
    TypeKind, Value,
};

impl Function<'_> {
    #[inline]
    pub(super) fn address_of(&self, value: Value) -> Option<Address<Value>> {
        let is_slot = match self.origin(value) {
            Origin::Inst(inst) => {
                let inst = self.instruction(inst);
                match inst.opcode() {
                    _ if inst.flags().contains(Flag::Unknown) => false,
                    Opcode::GetElementPtr => return self.address_after_step(inst),
                    Opcode::BitCast if inst.ty()?.text().ends_with('*') => {
                        return Some(self.module().address_in(inst.operand(0)?));
                    }
                    // `llvm.stackrestore` frees it without being given its address. The module's
                    // globals are numbered from the other end.
                    Opcode::Alloca if self.may_be_popped(inst) => {
                        return Some(Base::Global(!(value.index() as u32)).into());
                    }
                    Opcode::Alloca => true,
                    Opcode::Call | Opcode::Invoke => returns_new_object(inst),
                    _ => false,
                }
            }
            Origin::Argument(index) => {
                let attributes = self.signature().parameter(index)?.attributes;
                attributes.unexpanded().any(|it| matches!(it.name, "noalias" | "byval"))
            }
            Origin::Undefined => false,
        };
        // While a coroutine is suspended, its caller runs and can reach its frame.
        (is_slot && !self.traits().is_coroutine).then(|| Base::Slot(value.index() as u32).into())
    }

    fn may_be_popped(&self, alloca: Instruction<'_>) -> bool {
        self.traits().restores_stack && !self.is_static(alloca)
    }

    fn address_after_step(&self, step: Instruction<'_>) -> Option<Address<Value>> {
        let (module, mut operands) = (self.module(), step.operands());
        let start = module.address_in(operands.next()?);
        let is_constant = operands.clone().all(|index| index.kind() == OperandKind::Literal);
        let distance = is_constant.then(|| module.distance(step.ty()?, operands)).flatten();
        Some(advance(start, distance))
    }
}

pub(super) fn returns_new_object(call: Instruction<'_>) -> bool {
    call.return_attributes().has("noalias")
}

fn advance(start: Address<Value>, distance: Option<i64>) -> Address<Value> {
    Address { offset: start.offset.zip(distance).and_then(|(a, b)| a.checked_add(b)), ..start }
}

impl Module<'_> {
    /// Where the operand `pointer` points.
    #[inline]
    pub(super) fn address_in(&self, pointer: Operand<'_>) -> Address<Value> {
        match pointer.kind() {
            OperandKind::Value(value) => Base::Value(value).into(),
            OperandKind::Global => self.global_base(pointer.text()).into(),
            _ => self.address_in_expression(pointer).unwrap_or(Base::Unknown.into()),
        }
    }

    fn address_in_expression(&self, pointer: Operand<'_>) -> Option<Address<Value>> {
        let (global, distance) = match split_byte_step(pointer.text()) {
            Some((global, offset)) => (global, offset.try_into().ok()),
            None => {
                let (ty, mut parts) = self.constant_step(pointer)?;
                (parts.next()?.text(), self.distance(ty, parts))
            }
        };
        let distance = distance.filter(|_| self.has_wide_addresses());
        Some(advance(self.global_base(global).into(), distance))
    }

    /// An alias may be any other global, so only variables count.
    fn global_base(&self, written: &str) -> Base<Value> {
        let Some(entity) = self.cached(written).filter(|_| written.starts_with('@')) else {
            return Base::Unknown;
        };
        *entity.memory.base.get_or_init(|| {
            match (self.global(written).map(|global| global.kind()), self.entity_index(written)) {
                (Some(GlobalKind::Constant), _) => Base::Constant,
                (Some(GlobalKind::Variable), Some(index)) => Base::Global(index as u32),
                _ => Base::Unknown,
            }
        })
    }

    /// The bytes that constant `indices` step over `ty`.
    fn distance<'m>(
        &self,
        ty: Type<'m>,
        indices: impl Iterator<Item = Operand<'m>> + Clone,
    ) -> Option<i64> {
        self.has_wide_addresses().then_some(())?;
        let mut quick = indices.clone();
        let bytes = match (quick.next().map(Operand::text), quick.next(), quick.next()) {
            (Some("0"), Some(field), None) => self.offset_in_named_struct(ty, field),
            _ => None,
        };
        bytes.or_else(|| self.offset(ty, indices))?.try_into().ok()
    }

    /// Most steps are to a field, and laying its structure out each time would be most of the work.
    fn offset_in_named_struct(&self, ty: Type<'_>, field: Operand<'_>) -> Option<u64> {
        let entity = ty.text().starts_with('%').then(|| self.cached(ty.text()))??;
        let offsets = entity.memory.field_offsets.get_or_init(|| match ty.kind() {
            TypeKind::Struct { fields, is_packed } => {
                self.field_offsets(&fields, is_packed).collect()
            }
            _ => Box::default(),
        });
        offsets.get(field.text().parse::<usize>().ok()?).copied()
    }
}
