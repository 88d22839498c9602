//! Where Cranelift's instructions read and write, and which compute the same.

use cranelift_codegen::ir::{Inst, InstructionData, MemFlagsData, Opcode, Type, Value};
use meetpoint::Sink;
use meetpoint::memory::{Address, Aliasing, Base, Location};
use meetpoint::redundancy::{Operation, OperationKey, Operations};

use crate::Clif;
use crate::semantics::{are_all_known, reads_frame};

/// A load or a store that is not atomic.
#[derive(Clone, Copy)]
struct Access {
    opcode: Opcode,
    flags: MemFlagsData,
    pointer: Value,
    offset: i64,
    /// What is stored, or the result.
    data: Value,
}

impl Clif<'_> {
    fn plain_access(self, inst: Inst) -> Option<Access> {
        let dfg = &self.0.dfg;
        let (pointer, offset, data) = match dfg.insts[inst] {
            InstructionData::Load { arg, offset, .. } => (arg, offset, dfg.first_result(inst)),
            InstructionData::Store { args: [data, pointer], offset, .. } => (pointer, offset, data),
            _ => return None,
        };
        Some(Access {
            opcode: dfg.insts[inst].opcode(),
            flags: dfg.insts[inst].memflags_data(dfg).filter(|&flags| are_all_known(flags))?,
            pointer: dfg.resolve_aliases(pointer),
            offset: offset.into(),
            data: dfg.resolve_aliases(data),
        })
    }

    /// The pointer and the constant, if `inst` adds one to the other.
    fn constant_step(self, inst: Inst) -> Option<(Value, i64)> {
        let dfg = &self.0.dfg;
        let InstructionData::Binary { opcode: Opcode::Iadd, args } = dfg.insts[inst] else {
            return None;
        };
        let [a, b] = args.map(|arg| dfg.resolve_aliases(arg));
        (dfg.value_type(a).is_int() && dfg.value_type(a).bits() >= 32).then_some(())?;
        [(a, b), (b, a)].into_iter().find_map(|(base, step)| Some((base, self.integer(step)?)))
    }
}

/// Only an address that is made from a slot's own by adding constants counts as pointing into it. Any
/// other use lets the slot escape.
impl Aliasing for Clif<'_> {
    fn address(&self, value: Value) -> Option<Address<Value>> {
        let inst = self.0.dfg.value_def(value).inst()?;
        let (base, offset) = match self.0.dfg.insts[inst] {
            InstructionData::StackAddr { stack_slot, offset, .. } => {
                // A runtime can find a slot that has a key without being given its address.
                self.0.sized_stack_slots.get(stack_slot)?.key.is_none().then_some(())?;
                (Base::Slot(stack_slot.as_u32()), offset.into())
            }
            _ => self.constant_step(inst).map(|(base, step)| (Base::Value(base), step))?,
        };
        Some(Address { base, offset: Some(offset) })
    }

    fn locations(&self, inst: Inst, out: &mut Sink<Location<Value>>) {
        let dfg = &self.0.dfg;
        if let Some(Access { opcode, flags, pointer, offset, data }) = self.plain_access(inst) {
            let address = Address { base: Base::Value(pointer), offset: Some(offset) };
            let size = size_of_access(opcode, dfg.value_type(data));
            // A `readonly` load may follow a write. One that may not is pure, and is not asked about.
            let location = match opcode.can_store() {
                true => Location::written(address, size),
                false => Location::read(address, size),
            };
            out.push(location.in_region(flags.alias_region().map(|region| region.as_u32())));
        } else if let Some(roots) = dfg.user_stack_map_entries(inst) {
            // A garbage collector may update these during the call.
            let slots = roots.iter().map(|root| Base::Slot(root.slot.as_u32()));
            out.extend(slots.chain([Base::Unknown]).map(|base| Location::written(base, None)));
        }
    }

    fn captures(&self, inst: Inst, pointer: Value) -> bool {
        match self.plain_access(inst) {
            Some(access) => access.data == pointer,
            None => self.constant_step(inst).is_none(),
        }
    }
}

fn size_of_access(opcode: Opcode, data: Type) -> Option<u64> {
    use Opcode::*;
    match opcode {
        Load | Store => {
            Some(data.bytes().into()).filter(|&bytes| bytes > 0 && !data.is_dynamic_vector())
        }
        Uload8 | Sload8 | Istore8 => Some(1),
        Uload16 | Sload16 | Istore16 => Some(2),
        Uload32 | Sload32 | Istore32 => Some(4),
        Uload8x8 | Sload8x8 | Uload16x4 | Sload16x4 | Uload32x2 | Sload32x2 => Some(8),
        _ => None,
    }
}

impl Operations for Clif<'_> {
    fn operation(&self, inst: Inst, key: &mut OperationKey<Value>) -> Operation {
        use Opcode::*;
        let dfg = &self.0.dfg;
        if let Some(Access { opcode, flags, pointer, offset, data }) = self.plain_access(inst) {
            let read_by = if opcode == Store { Load } else { opcode };
            key.operator((read_by, dfg.value_type(data), offset, flags.explicit_endianness()));
            key.value(pointer);
            if opcode == Store {
                key.value(data);
                return Operation::Store;
            }
            return Operation::Plain;
        }
        let data = dfg.insts[inst];
        let opcode = data.opcode();
        let has_state = opcode.other_side_effects() || opcode.can_load() || reads_frame(opcode);
        if has_state || opcode.is_call() || opcode.is_terminator() {
            return Operation::Unique;
        }
        // With its arguments blanked, an instruction is its opcode and its immediates.
        let mut blank = data;
        if !matches!(data, InstructionData::MultiAry { .. }) {
            blank.arguments_mut(&mut Default::default()).fill(Value::from_u32(0));
        }
        key.operator((opcode, blank));
        dfg.inst_results(inst).iter().for_each(|&result| key.operator(dfg.value_type(result)));
        dfg.inst_args(inst).iter().for_each(|&arg| key.value(dfg.resolve_aliases(arg)));
        match opcode {
            Iadd | Imul | Umulhi | Smulhi | Band | Bor | Bxor | Smin | Smax | Umin | Umax => {
                Operation::Commutative
            }
            _ => Operation::Plain,
        }
    }
}
