//! Stack slots as variables, to be promoted to values.

use cranelift_codegen::entity::{EntityRef, SecondaryMap};
use cranelift_codegen::ir::{
    Block, DebugTag, Inst, InstructionData, Opcode, StackSlot, Type, Value, ValueDef,
};
use meetpoint::code::{Code, Operand};
use meetpoint::edit::{EditVariables, Input, InputOf};
use meetpoint::ssa::{Access, StandIn, Variables};
use meetpoint::{Dense, DenseIndex, Sink};

use crate::ClifMut;

/// A variable, or what is read from one or written to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SlotOrValue {
    /// A stack slot, whichever `stack_addr` names it.
    Slot(StackSlot),
    /// A value.
    Value(Value),
}

impl DenseIndex for SlotOrValue {
    #[inline]
    fn index(id: Self) -> usize {
        match id {
            Self::Slot(slot) => 2 * slot.index(),
            Self::Value(value) => 2 * value.index() + 1,
        }
    }
}

/// The type of the first plain access to each slot.
pub(super) type SlotTypes = SecondaryMap<StackSlot, Option<Type>>;

/// A `load` or `store` at the start of a slot.
struct PlainAccess {
    slot: StackSlot,
    value: Value,
    is_store: bool,
}

impl ClifMut<'_> {
    /// The slot that `address` points into, and how far.
    fn slot_at(&self, address: Value) -> Option<(StackSlot, i64)> {
        let dfg = &self.function.dfg;
        match dfg.insts[dfg.value_def(address).inst()?] {
            InstructionData::StackAddr { stack_slot, offset, .. } => {
                Some((stack_slot, offset.into()))
            }
            _ => None,
        }
    }

    fn plain_access(&self, inst: Inst) -> Option<PlainAccess> {
        let dfg = &self.function.dfg;
        let (address, offset, value, is_store) = match dfg.insts[inst] {
            InstructionData::Load { opcode: Opcode::Load, arg, offset, .. } => {
                (arg, offset, dfg.first_result(inst), false)
            }
            InstructionData::Store {
                opcode: Opcode::Store,
                args: [value, address],
                offset,
                ..
            } => (address, offset, dfg.resolve_aliases(value), true),
            _ => return None,
        };
        let (slot, start) = self.slot_at(address)?;
        // A store in one byte order and a load in the other would swap bytes.
        let is_native = dfg.insts[inst].memflags_data(dfg)?.explicit_endianness().is_none();
        (is_native && start + i64::from(offset) == 0).then_some(PlainAccess {
            slot,
            value,
            is_store,
        })
    }

    fn slot_type(&self, variable: SlotOrValue) -> Option<Type> {
        let SlotOrValue::Slot(slot) = variable else { return None };
        let types = self.slot_types.get_or_init(|| {
            let mut types = SlotTypes::new();
            for access in self.insts().filter_map(|inst| self.plain_access(inst)) {
                types[access.slot].get_or_insert(self.function.dfg.value_type(access.value));
            }
            types
        });
        types[slot]
    }

    /// The slots that something other than the code reads at `inst`: a collector, or a debugger.
    fn watched_slots(&self, inst: Inst) -> impl Iterator<Item = StackSlot> {
        let mapped = self.function.dfg.user_stack_map_entries(inst).unwrap_or_default();
        let tagged = self.function.debug_tags.get(inst).iter().filter_map(|tag| match tag {
            DebugTag::StackSlot(slot) => Some(*slot),
            DebugTag::User(_) => None,
        });
        mapped.iter().map(|entry| entry.slot).chain(tagged)
    }
}

impl Variables for ClifMut<'_> {
    type Value = SlotOrValue;
    type ValueNumbering = Dense<SlotOrValue>;

    fn variables(&self, out: &mut Sink<SlotOrValue>) {
        for (slot, data) in self.function.sized_stack_slots.iter() {
            let variable = SlotOrValue::Slot(slot);
            let fits = |ty: Type| !ty.is_dynamic_vector() && ty.bytes() <= data.size;
            // A key lets the embedder find the slot in the frame.
            if data.key.is_none() && self.slot_type(variable).is_some_and(fits) {
                out.push(variable);
            }
        }
    }

    fn accesses(&self, block: Block, out: &mut Sink<Access<SlotOrValue>>) {
        let escape = |slot| Access::Escape(SlotOrValue::Slot(slot));
        let leak = |value| self.slot_at(value).map(|(slot, _)| escape(slot));
        let mut operands = Sink::new();
        for inst in self.function.layout.block_insts(block) {
            out.extend(self.watched_slots(inst).map(escape));
            let Some(PlainAccess { slot, value, is_store }) = self.plain_access(inst) else {
                for operand in operands.collect(|all| self.operands(inst, all)) {
                    if let Operand::Use(value) | Operand::Argument { value: Some(value), .. } =
                        operand
                    {
                        out.extend(leak(value));
                    }
                }
                continue;
            };
            let (address, held) = (SlotOrValue::Slot(slot), SlotOrValue::Value(value));
            out.extend(leak(value));
            out.push(match is_store {
                true => Access::Write { address, value: held },
                false => Access::Read { address, result: held },
            });
        }
    }

    fn fits(&self, variable: SlotOrValue, value: SlotOrValue) -> bool {
        let SlotOrValue::Value(value) = value else { return false };
        self.slot_type(variable) == Some(self.function.dfg.value_type(value))
    }

    fn stand_in(&self, value: SlotOrValue) -> StandIn<Block> {
        let SlotOrValue::Value(value) = value else { return StandIn::Never };
        let block = match self.function.dfg.value_def(value) {
            ValueDef::Result(inst, _) => self.function.layout.inst_block(inst),
            ValueDef::Param(block, _) => Some(block),
            ValueDef::Union(..) => None,
        };
        block.map_or(StandIn::Never, StandIn::Below)
    }
}

impl EditVariables for ClifMut<'_> {
    fn as_input(&self, value: SlotOrValue) -> InputOf<Self> {
        match value {
            SlotOrValue::Value(value) => Input::Value(value),
            SlotOrValue::Slot(_) => unreachable!("only values are reported as read or written"),
        }
    }

    fn add_variable_join(&mut self, block: Block, variable: SlotOrValue) -> Value {
        let ty = self.slot_type(variable).expect("a slot without accesses is no variable");
        self.add_parameter(block, ty)
    }

    fn remove_variables(&mut self, variable_at: &dyn Fn(SlotOrValue) -> Option<SlotOrValue>) {
        let is_promoted = |slot| variable_at(SlotOrValue::Slot(slot)).is_some();
        let slot_of = |inst| {
            let accessed = self.plain_access(inst).map(|access| access.slot);
            accessed.or(self.function.dfg.insts[inst].stack_slot())
        };
        let removed: Vec<Inst> =
            self.insts().filter(|&inst| slot_of(inst).is_some_and(is_promoted)).collect();
        removed.into_iter().for_each(|inst| self.function.layout.remove_inst(inst));
        for (slot, data) in self.function.sized_stack_slots.iter_mut() {
            if is_promoted(slot) {
                (data.size, data.align_shift) = (0, 0);
            }
        }
    }
}
