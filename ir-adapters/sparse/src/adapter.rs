//! A dumped function as the analyses see it.

use meetpoint::code::{Code, InstKind, Operand};
use meetpoint::{Cfg, Dense, Sink};

use crate::{Block, Function, Inst, Value};

impl Cfg for Function<'_> {
    type Block = Block;
    type Numbering = Dense<Block>;

    #[inline]
    fn entries(&self, out: &mut Sink<Block>) {
        out.push(self.entry());
    }

    #[inline]
    fn successors(&self, block: Block, out: &mut Sink<Block>) {
        out.extend(self.successors_of(block));
    }

    #[inline]
    fn blocks(&self, out: &mut Sink<Block>) {
        out.extend(self.layout());
    }

    #[inline]
    fn block_count_hint(&self) -> usize {
        self.block_count()
    }
}

impl Code for Function<'_> {
    type Inst = Inst;
    type InstNumbering = Dense<Inst>;
    type Value = Value;
    type ValueNumbering = Dense<Value>;

    fn parameters(&self, block: Block, out: &mut Sink<Value>) {
        if block == self.entry() {
            out.extend(&self.tables.arguments);
        }
    }

    fn instructions(&self, block: Block, out: &mut Sink<Inst>) {
        out.extend(self.insts(block));
    }

    fn operands(&self, inst: Inst, out: &mut Sink<Operand<Block, Value>>) {
        out.extend(self.operands_of(inst));
    }

    fn kind(&self, inst: Inst) -> InstKind {
        match (self.instruction(inst).opcode(), self.operands_of(inst)) {
            ("phi", [_result]) => InstKind::DeadPhi,
            ("phi", _) => InstKind::Phi,
            ("phisrc", _) => InstKind::PhiSource,
            _ => InstKind::Plain,
        }
    }

    /// Parallel edges have a `phisrc` each, so this compares what those copy.
    fn same_constant(&self, phi: Inst, first: usize, second: usize) -> bool {
        let constant = |index: usize| match self.operands_of(phi).get(index)? {
            Operand::Source(source) => self.tables.constants.get(source),
            _ => None,
        };
        constant(first).is_some_and(|first| constant(second) == Some(first))
    }
}
