//! A view of one instruction.

use std::fmt;

use meetpoint_text::Span;

use crate::function::InstData;
use crate::{Function, Inst, Value};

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
        Self { function, data: &function.tables.insts[id.index()], id }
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

    /// How it is written, which for an `asm` takes several lines.
    pub fn text(self) -> &'f str {
        &self.function.definition.text[self.span().range()]
    }

    /// What it does, without the width: `add` for `add.32`.
    #[inline]
    pub fn opcode(self) -> &'f str {
        self.data.opcode
    }

    /// The values that Sparse itself, under `-vdead`, says are last read here.
    pub fn death_notes(self) -> &'f [Value] {
        &self.function.tables.death_notes[self.data.death_notes.clone()]
    }
}

impl fmt::Debug for Instruction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text())
    }
}
