//! What dead-code marking needs to know of an instruction, and how that follows from its behaviour.

use super::{Analyses, InstKind};
use crate::function::{Body, Role};
use crate::index::Inst;
use crate::meaning::{Behavior, Descriptions, Semantics};

/// What an instruction does besides computing its results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum InstRole {
    /// Nothing: it may go if its results are not needed.
    Pure,
    /// Something that must be kept: it writes memory, may trap or not return, or is a terminator
    /// that cannot be replaced by a jump, such as one that makes a block argument itself.
    Effect,
    /// It only chooses a successor, and could be replaced by a jump. All such instructions of a
    /// block live or die together. The edges of a block without one are kept.
    Branch,
}

impl<C: Semantics + ?Sized> Analyses<'_, C> {
    /// The role of `inst`, as it follows from its [`Behavior`].
    ///
    /// What is pinned and not removable counts as an effect, and what may be undefined behaviour does
    /// not. The terminators of a block are a branch if none has an effect, a result, or an argument that is
    /// not a value. An instruction that is not in the function has an effect.
    pub fn role(&self, inst: C::Inst) -> InstRole {
        let role = |inst| derived_role(self.body(), self.descriptions(), inst);
        self.inst(inst).map_or(InstRole::Effect, role)
    }
}

pub(super) fn derived_role(body: &Body, descriptions: &Descriptions, inst: Inst) -> InstRole {
    let is_terminator = |inst| descriptions.behavior(inst).contains(Behavior::TERMINATOR);
    let block = body.block_of(inst);
    if !is_terminator(inst) {
        let is_phi = body.kind(inst) != InstKind::Plain;
        let is_pure = is_phi || descriptions.footprint(inst).is_removable();
        return if is_pure { InstRole::Pure } else { InstRole::Effect };
    }
    let only_chooses = |inst| {
        let makes_value = body.operands_of(inst).iter().any(|op| {
            op.writes() || (matches!(op.role, Role::Argument(_)) && op.value().is_none())
        });
        !makes_value && descriptions.footprint(inst).only_chooses()
    };
    let mut terminators = body.insts(block).rev().take_while(|&inst| is_terminator(inst));
    let is_branch = terminators.clone().any(|last| last == inst)
        && terminators.all(only_chooses)
        && !body.flow.outgoing(block).is_empty();
    if is_branch { InstRole::Branch } else { InstRole::Effect }
}
