//! Functions that call each other by name.

use std::collections::HashMap;
use std::fmt;

use cranelift_codegen::ir::{
    self, ArgumentPurpose, Block, ExternalName, Function, GlobalValueData, Inst, InstructionData,
    Opcode, StackSlot,
};
use meetpoint::calls::{Inlining, Linkage, Member, Symbol};
use meetpoint::edit::{Refusal, WrittenOf};
use meetpoint::meaning::{Constant, Object, Pointer};

use crate::Clif;
use crate::vocabulary::core_type;
use crate::write::{Body, writer};

/// The most bytes of slots that a callee may bring to its caller, which may be recursive.
const MOST_SLOT_BYTES: u64 = 1 << 10;

/// Cranelift functions that call each other by name, for a [call graph](meetpoint::calls) or an inliner.
///
/// - The functions are numbered in the order given, and all are public. After them comes a member without
///   a body for each other name that they call, or that several of them have.
/// - A call is irregular unless it is a plain `call` with its callee's signature, and without `sarg`,
///   `patchable`, a stack map or debug tags.
/// - Alias regions with the same `user_id` are one region, as for Cranelift's own inliner.
/// - All the inlined copies of a callee in one caller share its stack slots.
pub struct Module<'f> {
    functions: Vec<&'f Function>,
    pointer_type: ir::Type,
    names: Vec<String>,
    /// By a name, and whether that is one of Cranelift's own, such as a library call's.
    numbers: HashMap<(String, bool), u32>,
    /// By function: the number that its first stack slot has in the module.
    first_slots: Vec<u32>,
}

impl<'f> Module<'f> {
    /// Resolves the names in `functions`, in linear time. Addresses are of `pointer_type`.
    pub fn new(functions: impl IntoIterator<Item = &'f Function>, pointer_type: ir::Type) -> Self {
        let functions = Vec::from_iter(functions);
        let mut names = Vec::from_iter(functions.iter().map(|it| it.name.to_string()));
        let mut owners = HashMap::new();
        for (number, name) in (0..).zip(&names) {
            owners.entry((name.clone(), false)).and_modify(|it| *it = None).or_insert(Some(number));
        }
        let mut numbers: HashMap<_, _> =
            owners.into_iter().filter_map(|(name, owner)| Some((name, owner?))).collect();
        let (mut first_slots, mut slots) = (Vec::new(), 0);
        for clif in functions.iter().copied().map(Clif) {
            first_slots.push(slots);
            slots += clif.0.sized_stack_slots.len() as u32;
            for name in clif.insts().filter_map(|inst| clif.external(inst)) {
                numbers.entry(clif.spelled(&name.name)).or_insert_with_key(|(name, _)| {
                    names.push(name.clone());
                    names.len() as u32 - 1
                });
            }
        }
        Self { functions, pointer_type, names, numbers, first_slots }
    }

    /// The name of the member with this `number`, such as `%f` or `u0:1`.
    pub fn name(&self, number: u32) -> Option<&str> {
        self.names.get(number as usize).map(String::as_str)
    }

    /// Every member, by its number. A function without blocks has no body.
    pub fn members(&self) -> Vec<Member<Body<'_>>> {
        let member = |number: usize| match self.functions.get(number) {
            Some(&function) if function.layout.entry_block().is_some() => {
                let body = Body::new(Clif(function), self.scope(number as u32), self.pointer_type);
                Member { symbol: Clif(function).symbol(), body: Some(body) }
            }
            _ => Member { symbol: Symbol::default(), body: None },
        };
        (0..self.names.len()).map(member).collect()
    }

    /// What the function with this `number` has become, given its working copy from
    /// [`written_in`](meetpoint::edit::Editor::written_in). It declares what it has taken from others.
    ///
    /// # Errors
    ///
    /// If Cranelift cannot hold it.
    ///
    /// # Panics
    ///
    /// If `copy` was not read from that function.
    pub fn write(
        &self,
        number: u32,
        copy: &WrittenOf<'_, Body<'_>>,
    ) -> Result<Function, Refusal<Block, Inst>> {
        writer::write(self.function(number), self.scope(number), copy, self.pointer_type)
            .map_err(|refusal| copy.old_refusal(refusal))
    }

    fn function(&self, number: u32) -> Clif<'f> {
        Clif(self.functions[number as usize])
    }

    fn scope(&self, function: u32) -> Scope<'_> {
        Scope { module: Some(self), function, first_slot: self.first_slots[function as usize] }
    }
}

impl fmt::Debug for Module<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Module").field(&self.names).finish()
    }
}

/// What makes the constants and keys of a function mean the same all over its module. The default is for
/// a function that stands alone.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Scope<'m> {
    module: Option<&'m Module<'m>>,
    pub(crate) function: u32,
    first_slot: u32,
}

impl<'m> Scope<'m> {
    /// One of the function's own constants, as the module knows it.
    #[inline]
    pub(crate) fn constant(self, mut constant: Constant) -> Constant {
        if let Constant::Pointer(Pointer { object: Object::Slot(slot), .. }) = &mut constant {
            *slot += self.first_slot;
        }
        constant
    }

    pub(crate) fn region(self, clif: Clif<'_>, flags: ir::MemFlagsData) -> Option<u32> {
        let (region, regions) = (flags.alias_region()?, &clif.0.dfg.alias_regions);
        match self.module {
            Some(_) => regions.is_valid(region).then(|| regions[region].user_id),
            None => Some(region.as_u32()),
        }
    }

    /// The function that declares the module's slot `number`, and its own name for that.
    pub(crate) fn slot(self, number: u32) -> (u32, StackSlot) {
        let firsts = self.module.map_or(&[0][..], |module| &module.first_slots);
        let owner = firsts.partition_point(|&first| first <= number) - 1;
        (owner as u32, StackSlot::from_u32(number - firsts[owner]))
    }

    /// The module's function with this `number`.
    pub(crate) fn other(self, number: u32) -> Option<Clif<'m>> {
        self.module?.functions.get(number as usize).copied().map(Clif)
    }

    pub(crate) fn is_in_module(self) -> bool {
        self.module.is_some()
    }

    /// The member that `inst` calls, or takes the address of.
    pub(crate) fn named_by(self, clif: Clif<'_>, inst: Inst) -> Option<Constant> {
        let module = self.module?;
        let function = Object::Function(self.number_named_by(clif, inst)?);
        Some(Constant::Pointer(Pointer::new(core_type(module.pointer_type), function, None)))
    }

    fn number_named_by(self, clif: Clif<'_>, inst: Inst) -> Option<u32> {
        let name = match clif.global(inst) {
            Some(GlobalValueData::Symbol { name, .. }) => name,
            _ => &clif.external(inst)?.name,
        };
        self.module?.numbers.get(&clif.spelled(name)).copied()
    }

    /// Whether the call `inst` does nothing but run its callee on its arguments.
    pub(crate) fn is_regular(self, clif: Clif<'_>, inst: Inst) -> bool {
        let Some(external) = clif.external(inst) else { return false };
        let Some(signature) = clif.0.dfg.signatures.get(external.signature) else { return false };
        let callee = self.number_named_by(clif, inst).and_then(|number| self.other(number));
        let is_copied =
            |it: &ir::AbiParam| matches!(it.purpose, ArgumentPurpose::StructArgument(_));
        clif.0.dfg.insts[inst].opcode() == Opcode::Call
            && !clif.is_watched(inst)
            && !signature.params.iter().any(is_copied)
            && callee.is_none_or(|callee| callee.0.signature == *signature)
    }
}

impl<'f> Clif<'f> {
    fn external(self, inst: Inst) -> Option<&'f ir::ExtFuncData> {
        use InstructionData::*;
        match self.0.dfg.insts[inst] {
            Call { func_ref, .. } | TryCall { func_ref, .. } | FuncAddr { func_ref, .. } => {
                self.0.dfg.ext_funcs.get(func_ref)
            }
            _ => None,
        }
    }

    fn global(self, inst: Inst) -> Option<&'f GlobalValueData> {
        match self.0.dfg.insts[inst] {
            InstructionData::UnaryGlobalValue { global_value, .. } => {
                self.0.global_values.get(global_value)
            }
            _ => None,
        }
    }

    /// Whether `name` means the same outside this function.
    fn is_resolved(self, name: &ExternalName) -> bool {
        !matches!(*name, ExternalName::User(it) if !self.0.params.user_named_funcs().is_valid(it))
    }

    fn spelled(self, name: &ExternalName) -> (String, bool) {
        let parameters = self.is_resolved(name).then_some(&self.0.params);
        let is_own = matches!(name, ExternalName::LibCall(_) | ExternalName::KnownSymbol(_));
        (name.display(parameters).to_string(), is_own)
    }

    /// Whether a collector, a debugger or a patcher knows `inst` by its place.
    fn is_watched(self, inst: Inst) -> bool {
        self.0.dfg.user_stack_map_entries(inst).is_some()
            || !self.0.debug_tags.get(inst).is_empty()
            || self.external(inst).is_some_and(|it| it.patchable)
    }

    fn symbol(self) -> Symbol {
        let Function { stencil: it, .. } = self.0;
        // A load that is described as reading nothing, and a check of the stack, would be in no summary.
        let is_immutable = |inst| {
            let flags = it.dfg.insts[inst].memflags_data(&it.dfg);
            flags.is_some_and(|flags| flags.readonly() && flags.can_move())
        };
        let hides_effects = it.stack_limit.is_some() || self.insts().any(is_immutable);
        let mut symbol =
            Symbol::new(if hides_effects { Linkage::Equivalent } else { Linkage::Public });
        let slots = || it.sized_stack_slots.values();
        if hides_effects
            || !it.dfg.dynamic_types.is_empty()
            || slots().any(|slot| slot.key.is_some())
            || slots().map(|slot| u64::from(slot.size)).sum::<u64>() > MOST_SLOT_BYTES
            || self.insts().any(|inst| self.is_bound(inst))
        {
            symbol.inlining = Inlining::Never;
        }
        symbol
    }

    /// Whether `inst` means what it does only in its own function.
    fn is_bound(self, inst: Inst) -> bool {
        use Opcode::*;
        let (data, opcode) = (self.0.dfg.insts[inst], self.0.dfg.insts[inst].opcode());
        let is_symbol = |global: &_| matches!(global, GlobalValueData::Symbol { name, .. } if self.is_resolved(name));
        // These promises hold from the function's entry to its return, and no further.
        let is_local = |flags: ir::MemFlagsData| flags.readonly() || flags.can_move();
        opcode.is_call() && !matches!(opcode, Call | CallIndirect)
            || matches!(opcode, GetStackPointer | GetFramePointer | GetReturnAddress | StackSwitch)
            || matches!(opcode, GetPinnedReg | SetPinnedReg | GetExceptionHandlerAddress)
            || opcode == DynamicStackAddr
            || self.is_watched(inst)
            || self.global(inst).is_some_and(|global| !is_symbol(global))
            || self.external(inst).is_some_and(|it| !self.is_resolved(&it.name))
            || data.memflags_data(&self.0.dfg).is_some_and(is_local)
    }
}
