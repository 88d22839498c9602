//! Applies the core's plans to a copy of a [`Program`]: by their own `apply`, where a working copy can
//! hold the program.

use meetpoint::code::LiveCodeOf;
use meetpoint::edit::Refusal;
use meetpoint::ssa::{ConstructionOf, DestructionOf, Repair};

use super::{Atom, EditableProgram, Opcode, Program};

/// The form that new phis take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Joins {
    /// Phi instructions.
    Phis,
    /// Block parameters, except in entries, whose parameters are the function's.
    Parameters,
}

impl Program {
    /// The program as `edit`, which may be a pass, leaves an editable copy of it.
    #[must_use]
    pub fn rewritten<T>(&self, joins: Joins, edit: impl FnOnce(&mut EditableProgram) -> T) -> Self {
        let mut code = EditableProgram::new(self.clone(), joins);
        edit(&mut code);
        code.to_program()
    }

    fn applied<T>(
        &self,
        joins: Joins,
        apply: impl FnOnce(&mut EditableProgram) -> Result<T, Refusal<usize, usize>>,
    ) -> Self {
        self.rewritten(joins, |code| apply(code).unwrap_or_else(|why| panic!("{why}, in\n{self}")))
    }

    /// The program without the slots that `plan` promotes.
    ///
    /// # Panics
    ///
    /// This and the methods like it may panic if the plan is for another program.
    #[must_use]
    pub fn promoted(&self, plan: &ConstructionOf<Self>, joins: Joins) -> Self {
        if self.has_parts() {
            let is_promoted = |address| plan.variable_at(address).is_some();
            return self
                .promoted_by(plan.phis(), joins, is_promoted, |it| plan.replacement(it.into()));
        }
        self.applied(joins, |code| plan.apply(code))
    }

    /// The program with the phis and operands of `plan`.
    #[must_use]
    pub fn repaired(&self, plan: &Repair<usize, usize, u32>) -> Self {
        if self.has_parts() || self.copies_constants() {
            return self.repaired_by_hand(plan);
        }
        self.applied(Joins::Phis, |code| plan.apply(code))
    }

    /// The program with copies in place of its phis and block parameters.
    #[must_use]
    pub fn destructed(&self, plan: &DestructionOf<Self>) -> Self {
        // No instruction of a working copy can read what a branch makes.
        if self.has_parts() || self.copies_constants() || self.atoms().any(|it| it == Atom::Made) {
            return self.destructed_by_hand(plan);
        }
        self.applied(Joins::Phis, |code| plan.apply(code)).edited(|blocks| {
            // Each edge into an entry passes the arguments to themselves.
            blocks.iter_mut().flat_map(|it| &mut it.targets).for_each(|it| it.arguments.clear());
        })
    }

    /// The program without what `live` calls dead.
    #[must_use]
    pub fn swept(&self, live: &LiveCodeOf<Self>) -> Self {
        // A working copy keeps the branch of an edge that cannot be split.
        if self.has_parts() || self.blocks.iter().flat_map(|it| &it.targets).any(|it| it.is_fixed) {
            return self.swept_by_hand(live);
        }
        self.applied(Joins::Phis, |code| live.apply(code))
    }

    /// Whether a working copy would hold the result of some `copy` as a constant, and not as a value.
    fn copies_constants(&self) -> bool {
        let mut copies = self.insts().filter(|inst| inst.opcode == Opcode::Copy);
        copies.any(|copy| copy.inputs.iter().all(|input| input.value().is_none()))
    }
}
