//! A machine function as the analyses see it.

use meetpoint::code::{Code, InstKind, Operand};
use meetpoint::{Cfg, Dense, Sink};

use crate::{Block, Function, Inst, RegisterFlags, Value};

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

/// The values are the virtual registers. Each instruction of a bundle counts as one of its own.
impl Code for Function<'_> {
    type Inst = Inst;
    type InstNumbering = Dense<Inst>;
    type Value = Value;
    type ValueNumbering = Dense<Value>;

    fn parameters(&self, _: Block, _: &mut Sink<Value>) {}

    fn instructions(&self, block: Block, out: &mut Sink<Inst>) {
        out.extend(self.insts(block));
    }

    fn operands(&self, inst: Inst, out: &mut Sink<Operand<Block, Value>>) {
        self.describe_operands(inst, false, out);
    }

    fn kind(&self, inst: Inst) -> InstKind {
        if self.is_phi(inst) { InstKind::Phi } else { InstKind::Plain }
    }
}

impl Function<'_> {
    /// [`Code::operands`], with every write taken for early if `writes_early`.
    pub(crate) fn describe_operands(
        &self,
        inst: Inst,
        writes_early: bool,
        out: &mut Sink<Operand<Block, Value>>,
    ) {
        if self.is_debug(inst) {
            return;
        }
        let is_phi = self.is_phi(inst);
        for operand in self.register_operands(inst) {
            let Some(value) = operand.value() else { continue };
            if operand.reads() && !is_phi {
                out.push(Operand::Use(value));
            }
            if operand.writes() {
                let is_early = writes_early || operand.flags.contains(RegisterFlags::EARLY_CLOBBER);
                out.push(if is_early { Operand::EarlyDef(value) } else { Operand::Def(value) });
            }
        }
        if is_phi {
            out.extend(self.phi_inputs(inst).map(|(input, from)| Operand::Incoming {
                from,
                value: input.value().filter(|_| input.reads()),
            }));
        }
    }
}
