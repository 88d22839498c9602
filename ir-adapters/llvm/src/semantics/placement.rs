//! Where LLVM requires an instruction to stand.

use crate::{Flag, Function, Instruction, Opcode, Operand};

const DISABLES_LICM: &str = "!\"llvm.licm.disable\"";

impl Instruction<'_> {
    /// Whether it must come first after the phis, in a block that only special edges lead to.
    pub(crate) fn leads_block(self) -> bool {
        self.opcode().is_exception_pad() || self.forbids_phis()
    }

    /// Whether not even a phi may come before it.
    pub(crate) fn forbids_phis(self) -> bool {
        self.opcode() == Opcode::Call
            && self.intrinsic().is_some_and(|name| name.starts_with("callbr.landingpad"))
    }

    /// Whether it must stay in its cycle's header, as the first convergent operation there.
    pub(crate) fn is_heart(self) -> bool {
        self.intrinsic() == Some("experimental.convergence.loop")
    }

    /// Whether it is a call that must stay in the entry block.
    pub(crate) fn needs_entry(self) -> bool {
        self.intrinsic().is_some_and(|name| {
            matches!(name, "localescape" | "gcroot" | "experimental.convergence.entry")
                || name.starts_with("amdgcn.init.")
        })
    }

    /// Whether the `ret` or `unreachable` after it must stay in its block.
    pub(crate) fn needs_terminator(self) -> bool {
        let names = ["experimental.deoptimize", "amdgcn.cs.chain"];
        self.flags().contains(Flag::MustTail)
            || self.intrinsic().is_some_and(|name| names.iter().any(|it| name.starts_with(it)))
    }
}

impl Function<'_> {
    /// Whether `alloca` is part of the fixed frame, which `llvm.stackrestore` does not free.
    pub(super) fn is_static(&self, alloca: Instruction<'_>) -> bool {
        alloca.block() == self.entry()
            && !alloca.flags().contains(Flag::InAlloca)
            && alloca.operands().all(|count| Operand::integer(count).is_some())
    }

    /// Whether `branch` closes a loop whose note says that nothing is to be hoisted from it.
    #[inline]
    pub(crate) fn disables_licm(&self, branch: Instruction<'_>) -> bool {
        let is_set = |property| {
            matches!(
                self.module().elements(property).as_deref(),
                Some([DISABLES_LICM, rest @ ..]) if !matches!(rest, ["i1 false" | "i1 0" | "i32 0"])
            )
        };
        let note = || self.module().elements(branch.attachment("llvm.loop")?);
        self.module().cache().may_disable_licm
            && note().is_some_and(|note| note.into_iter().any(is_set))
    }
}
