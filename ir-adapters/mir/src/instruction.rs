//! A view of one instruction.

use std::fmt;

use meetpoint_text::Span;

use crate::function::{InstData, slice};
use crate::{Function, Inst, InstFlags, MemoryOperand, Operand};

/// An instruction of a [`Function`].
#[derive(Clone, Copy)]
pub struct Instruction<'f> {
    function: &'f Function<'f>,
    data: &'f InstData<'f>,
    id: Inst,
}

impl<'f> Instruction<'f> {
    #[inline]
    pub(crate) fn new(function: &'f Function<'f>, id: Inst) -> Self {
        Self { function, data: &function.insts[id.index()], id }
    }

    /// Its id.
    #[inline]
    pub fn id(self) -> Inst {
        self.id
    }

    /// Where it is written.
    pub fn span(self) -> Span {
        self.data.span
    }

    /// How it is written.
    pub fn text(self) -> &'f str {
        &self.function.definition.text[self.span().range()]
    }

    /// What it does: `ADD64rr`, `G_FREEZE`.
    #[inline]
    pub fn opcode(self) -> &'f str {
        self.data.opcode
    }

    /// The keywords before its opcode.
    #[inline]
    pub fn flags(self) -> InstFlags {
        self.data.flags
    }

    /// Its operands in LLVM's order, so those before the `=` come first.
    #[inline]
    pub fn operands(self) -> &'f [Operand<'f>] {
        slice(&self.function.operands, &self.data.operands)
    }

    /// The accesses listed after its `::`. An instruction that lists none may still touch memory.
    pub fn memory_operands(self) -> &'f [MemoryOperand<'f>] {
        slice(&self.function.memory_operands, &self.data.memory_operands)
    }

    /// The first instruction of the bundle that it is in, which is the one before the `{`.
    pub fn bundle(self) -> Option<Inst> {
        self.data.bundle
    }
}

impl fmt::Debug for Instruction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text())
    }
}
