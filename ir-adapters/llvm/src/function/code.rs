//! A function as the core's analyses see it.

use meetpoint::code::{Code, InstKind, Operand, PhiInputs};
use meetpoint::{Cfg, Dense, Sink};

use crate::syntax::indices;
use crate::{Block, Function, Inst, Opcode, Value};

impl Cfg for Function<'_> {
    type Block = Block;
    type Numbering = Dense<Block>;

    #[inline]
    fn entries(&self, out: &mut Sink<Block>) {
        self.graph.entries(out);
    }

    #[inline]
    fn successors(&self, block: Block, out: &mut Sink<Block>) {
        self.graph.successors(block, out);
    }

    #[inline]
    fn blocks(&self, out: &mut Sink<Block>) {
        self.graph.blocks(out);
    }

    #[inline]
    fn block_count_hint(&self) -> usize {
        self.graph.block_count_hint()
    }
}

impl Code for Function<'_> {
    type Inst = Inst;
    type InstNumbering = Dense<Inst>;
    type Value = Value;
    type ValueNumbering = Dense<Value>;

    #[inline]
    fn parameters(&self, block: Block, out: &mut Sink<Value>) {
        if block == self.graph.entry() {
            out.extend((0..self.signature.parameters.len()).map(Value::new));
        }
    }

    #[inline]
    fn instructions(&self, block: Block, out: &mut Sink<Inst>) {
        out.extend(indices(&self.sequences[block.index()]).map(Inst::new));
    }

    #[inline]
    fn operands(&self, inst: Inst, out: &mut Sink<Operand<Block, Value>>) {
        let inst = self.instruction(inst);
        if inst.opcode() == Opcode::Phi {
            let inputs = inst.incoming();
            out.extend(
                inputs.map(|(from, input)| Operand::Incoming { from, value: input.value() }),
            );
        } else {
            out.extend(inst.operands().filter_map(|operand| operand.value()).map(Operand::Use));
        }
        out.extend(inst.result().map(|value| match inst.opcode() {
            Opcode::Invoke => Operand::EdgeDef { value, slot: 0 },
            Opcode::CallBr if inst.is_old_callbr() => Operand::EdgeDef { value, slot: 0 },
            _ => Operand::Def(value),
        }));
    }

    #[inline]
    fn kind(&self, inst: Inst) -> InstKind {
        match self.insts.get(inst.index()).map(|it| it.syntax.opcode) {
            Some(Opcode::Phi) => InstKind::Phi,
            _ => InstKind::Plain,
        }
    }

    fn phi_inputs(&self) -> PhiInputs {
        PhiInputs::PerEdge
    }

    fn same_constant(&self, inst: Inst, first: usize, second: usize) -> bool {
        // Each input of a phi is two operands here: its value and its block.
        let input = |index: usize| self.instruction(inst).operand(2 * index);
        input(first).zip(input(second)).is_some_and(|(a, b)| a.is_same_constant(b))
    }
}
