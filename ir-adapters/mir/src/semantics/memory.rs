//! Loads and stores, by what their memory operands say.

use meetpoint::meaning::{Behavior, OperandRole};

use super::{Roles, when};
use crate::{Function, Inst, MemoryFlags, MemoryOperand};

/// Another thread may take it as the signal to free memory.
pub(super) const SYNCHRONIZES: Behavior = Behavior::EFFECTS.union(Behavior::FREES_MEMORY);

impl Function<'_> {
    pub(super) fn load(&self, inst: Inst, roles: &mut Roles) -> Behavior {
        let accesses = self.instruction(inst).memory_operands();
        let has = |flag| !accesses.is_empty() && accesses.iter().all(|a| a.flags.contains(flag));
        let behavior = Behavior::OPAQUE | self.ordering(inst);
        let is_lasting =
            self.input(inst, 1).is_some_and(|address| self.traits().is_lasting(address))
                || accesses.iter().all(is_compilers_own);
        // LLVM also sets the flag by an assumption, which may hold on one path alone.
        if has(MemoryFlags::DEREFERENCEABLE)
            && (is_lasting || !self.definition.may_have_assumptions)
        {
            return behavior
                | when(!has(MemoryFlags::INVARIANT), Behavior::READS_MEMORY)
                | when(!is_lasting, Behavior::UNDEFINED_AFTER_FREE)
                | when(self.promises_of_accesses(inst).next().is_some(), Behavior::LOCAL_PROMISES);
        }
        self.give(inst, 1, OperandRole::MustBeWellDefined, roles);
        behavior | Behavior::READS_MEMORY | Behavior::UNDEFINED_BEHAVIOR
    }

    /// An access that is not described may be volatile.
    pub(super) fn ordering(&self, inst: Inst) -> Behavior {
        let accesses = self.instruction(inst).memory_operands();
        let has = |flag| accesses.iter().any(|access| access.flags.contains(flag));
        let is_volatile = accesses.is_empty() || has(MemoryFlags::VOLATILE);
        when(is_volatile, Behavior::EFFECTS | Behavior::MAY_NOT_RETURN)
            | when(accesses.is_empty() || has(MemoryFlags::ATOMIC), SYNCHRONIZES)
    }

    /// What the memory operands have from metadata that may be true only where `inst` runs.
    pub(super) fn promises_of_accesses(&self, inst: Inst) -> impl Iterator<Item = &str> {
        let accesses = self.instruction(inst).memory_operands().iter();
        accesses.filter(|access| !is_compilers_own(access)).flat_map(|access| {
            // Before LLVM 17 an untrue range is undefined behaviour, and the text names no release.
            let is_promise = |word: &&str| {
                matches!(
                    *word,
                    "!tbaa" | "!alias.scope" | "!noalias" | "!noalias.addrspace" | "!range"
                )
            };
            let invariant = access.flags.contains(MemoryFlags::INVARIANT).then_some("invariant");
            invariant.into_iter().chain(access.text.split([' ', ',']).filter(is_promise))
        })
    }
}

/// Whether the access is to a place that the code generator made, and not the program.
fn is_compilers_own(access: &MemoryOperand<'_>) -> bool {
    let places = ["constant-pool", "got", "jump-table", "%fixed-stack."];
    let source = access.text.split_once(" from ");
    source.is_some_and(|(_, source)| places.iter().any(|place| source.starts_with(place)))
}
