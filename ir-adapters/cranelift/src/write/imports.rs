//! Declaring in a function what its inlined instructions named in their own.

use std::collections::HashMap;

use cranelift_codegen::ir::{
    self, ConstantData, ConstantPool, ExtFuncData, ExternalName, FuncRef, Function, GlobalValue,
    GlobalValueData, InstructionData, SigRef, Signature, StackSlot, ValueList,
};

use super::writer::Writer;

/// What has been declared so far.
#[derive(Default)]
pub(super) struct Imports {
    slots: HashMap<u32, StackSlot>,
    signatures: HashMap<Signature, SigRef>,
    functions: HashMap<(u32, FuncRef), FuncRef>,
    globals: HashMap<(u32, GlobalValue), GlobalValue>,
}

impl Writer<'_> {
    /// The new function's name for the module's slot `number`.
    pub(super) fn slot(&mut self, number: u32) -> StackSlot {
        let (owner, slot) = self.scope.slot(number);
        let Some(other) = self.scope.other(owner).filter(|_| owner != self.scope.function) else {
            return slot;
        };
        let declare = || self.new.create_sized_stack_slot(other.0.sized_stack_slots[slot].clone());
        *self.imports.slots.entry(number).or_insert_with(declare)
    }

    /// `inst` of the module's `function`, with the new function's lists and entities. Its values and edges
    /// are still to be set.
    pub(super) fn import(&mut self, function: u32, inst: ir::Inst) -> Option<InstructionData> {
        use InstructionData::*;
        let (from, new, imports) =
            (self.scope.other(function)?.0, &mut self.new, &mut self.imports);
        let mut data = from.dfg.insts[inst];
        if let Call { args, .. } | CallIndirect { args, .. } | MultiAry { args, .. } = &mut data {
            *args = ValueList::from_slice(from.dfg.inst_args(inst), &mut new.dfg.value_lists);
        }
        let mut signature = |new: &mut Function, old: SigRef| {
            let known = imports.signatures.entry(from.dfg.signatures[old].clone());
            *known.or_insert_with_key(|signature| new.import_signature(signature.clone()))
        };
        match &mut data {
            Call { func_ref, .. } | FuncAddr { func_ref, .. } => {
                let old = &from.dfg.ext_funcs[*func_ref];
                *func_ref = *imports.functions.entry((function, *func_ref)).or_insert_with(|| {
                    let (name, signature) =
                        (name(from, new, &old.name), signature(new, old.signature));
                    new.import_function(ExtFuncData { name, signature, ..*old })
                });
            }
            CallIndirect { sig_ref, .. } => *sig_ref = signature(new, *sig_ref),
            UnaryGlobalValue { global_value, .. } => {
                let mut global = from.global_values[*global_value].clone();
                let GlobalValueData::Symbol { name: own, .. } = &mut global else { return None };
                *own = name(from, new, own);
                let known = imports.globals.entry((function, *global_value));
                *global_value = *known.or_insert_with(|| new.create_global_value(global));
            }
            UnaryConst { constant_handle: handle, .. } => {
                *handle =
                    add_constant(&mut new.dfg.constants, from.dfg.constants.get(*handle).clone());
            }
            Shuffle { imm, .. } => {
                *imm = new.dfg.immediates.push(from.dfg.immediates[*imm].clone())
            }
            Load { flags, .. }
            | LoadNoOffset { flags, .. }
            | Store { flags, .. }
            | StoreNoOffset { flags, .. }
            | AtomicCas { flags, .. }
            | AtomicRmw { flags, .. } => {
                let (old, regions) = (from.dfg.mem_flags[*flags], &from.dfg.alias_regions);
                let region = old.alias_region().filter(|&it| regions.is_valid(it));
                let region = region.map(|it| new.dfg.alias_regions.insert(regions[it].clone()));
                *flags = new.dfg.mem_flags.insert(old.with_alias_region(region)).ok()?;
            }
            StackAddr { .. }
            | DynamicStackAddr { .. }
            | ExceptionHandlerAddress { .. }
            | TryCall { .. }
            | TryCallIndirect { .. } => return None,
            _ => {}
        }
        Some(data)
    }
}

fn name(from: &Function, new: &mut Function, name: &ExternalName) -> ExternalName {
    let ExternalName::User(user) = *name else { return name.clone() };
    ExternalName::User(
        new.declare_imported_user_function(from.params.user_named_funcs()[user].clone()),
    )
}

/// The pool's own `insert` panics if its numbers have gaps, as those of a text may.
pub(super) fn add_constant(pool: &mut ConstantPool, data: ConstantData) -> ir::Constant {
    let next = pool.iter().last().map_or(0, |(last, _)| last.as_u32() + 1);
    if next as usize == pool.len() {
        return pool.insert(data);
    }
    pool.set(ir::Constant::from_u32(next), data);
    ir::Constant::from_u32(next)
}
