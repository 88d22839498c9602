//! What a function as a whole adds to the meaning of its instructions.

use meetpoint::poison::Behavior;

use super::promises::CallPromises;
use super::when;
use crate::{Function, Instruction, Opcode, Operand, OperandKind};

#[derive(Clone, Debug)]
pub(crate) struct FunctionTraits {
    /// It may suspend, and go on in another thread after its caller has returned.
    pub(crate) is_coroutine: bool,
    pub(crate) has_funclets: bool,
    /// Whether it calls `llvm.stackrestore`.
    pub(super) restores_stack: bool,
    pub(super) is_sanitized: bool,
    /// Whether memory that was allocated on entry may be freed while it runs.
    pub(super) may_free: bool,
}

impl FunctionTraits {
    /// What goes for each call to anything but an intrinsic.
    pub(super) fn of_calls(&self) -> Behavior {
        // Even a callee that touches no memory may ask which thread it is on. And inside a funclet,
        // a call is undefined behaviour unless a bundle names that funclet.
        when(self.is_coroutine || self.has_funclets, Behavior::READS_CONTEXT)
            | when(self.has_funclets, Behavior::UNDEFINED_BEHAVIOR)
    }
}

impl Function<'_> {
    #[inline]
    pub(crate) fn traits(&self) -> &FunctionTraits {
        self.traits.get_or_init(|| {
            let promises = CallPromises::of(self.module(), self.signature().attributes());
            let is_pad = |opcode| matches!(opcode, Opcode::CatchPad | Opcode::CleanupPad);
            let insts = || self.all_instructions();
            let calls =
                |stem| insts().filter_map(Instruction::intrinsic).any(|it| it.starts_with(stem));
            let may_suspend = self.module().cache().has_suspends;
            FunctionTraits {
                is_coroutine: may_suspend && calls("coro.suspend"),
                has_funclets: insts().map(Instruction::opcode).any(is_pad),
                restores_stack: self.module().cache().has_stack_restores && calls("stackrestore"),
                is_sanitized: promises.has(CallPromises::SANITIZED),
                may_free: promises.may_free(),
            }
        })
    }

    /// Whether `inst` may name an address that is another after each suspend.
    #[inline]
    pub(super) fn names_thread_local_in_coroutine(&self, inst: Instruction<'_>) -> bool {
        let may_vary = |operand: Operand<'_>| match operand.kind() {
            OperandKind::Global => {
                operand.global().is_none_or(|g| g.keywords().has("thread_local"))
            }
            OperandKind::Expression | OperandKind::Aggregate => operand.text().contains('@'),
            _ => false,
        };
        self.traits().is_coroutine && inst.operands().any(may_vary)
    }
}
