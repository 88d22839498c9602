//! The view of a function as part of its module.

use std::fmt;

use cranelift_codegen::ir::{self, Block, Inst, Value};
use meetpoint::Sink;
use meetpoint::edit::{BlockRule, Refusal, Target, WriteBack, WrittenOf};
use meetpoint::meaning::{Behavior, Description, OperandRole, Semantics, Type, described_behavior};

use super::{Survey, operations};
use crate::Clif;
use crate::module::Scope;

/// A function of a [`Module`](crate::Module), whose calls name their callees by number.
///
/// An editor can read it. It never changes, since its callers may hold copies of its instructions:
/// [`Module::write`](crate::Module::write) makes the new function.
pub struct Body<'m> {
    clif: Clif<'m>,
    scope: Scope<'m>,
    pointer_type: ir::Type,
    survey: Survey,
}

impl<'m> Body<'m> {
    pub(crate) fn new(clif: Clif<'m>, scope: Scope<'m>, pointer_type: ir::Type) -> Self {
        Self { clif, scope, pointer_type, survey: Survey::new(clif) }
    }

    /// The function on its own.
    #[inline]
    pub fn as_clif(&self) -> Clif<'m> {
        self.clif
    }
}

impl WriteBack for Body<'_> {
    fn write_back(&mut self, _: &WrittenOf<'_, Self>) -> Result<(), Refusal<Block, Inst>> {
        Err(Refusal::whole("a function of a module is written by `Module::write`"))
    }

    fn target(&self) -> Target {
        operations::target(self.pointer_type)
    }

    fn block_rule(&self, block: Block) -> BlockRule {
        self.survey.block_rule(self.clif, block)
    }
}

impl Semantics for Body<'_> {
    fn describe(&self, inst: Inst, out: &mut Description<Value>) {
        self.survey.describe(self.clif, self.scope, inst, out);
    }

    fn behavior(&self, inst: Inst, roles: &mut Sink<(Value, OperandRole)>) -> Behavior {
        described_behavior(self, inst, roles)
    }

    #[inline]
    fn value_type(&self, value: Value) -> Type {
        self.clif.value_type(value)
    }

    fn is_well_defined_argument(&self, _: Value) -> bool {
        true
    }
}

impl fmt::Debug for Body<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Body").field(self.clif.0).finish()
    }
}
