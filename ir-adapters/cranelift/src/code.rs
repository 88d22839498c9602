//! Instructions and values.

use cranelift_codegen::ir::{Block, ExceptionTableItem, Inst, Value};
use meetpoint::code::{Code, Operand};
use meetpoint::ssa::CopyRules;
use meetpoint::{Dense, Sink};

use crate::{Clif, EntityIndex};

impl Clif<'_> {
    /// What `inst` reads, other than what it passes: its arguments, then the contexts of its handlers.
    #[inline]
    pub(crate) fn uses(self, inst: Inst) -> impl Iterator<Item = Value> {
        let dfg = &self.0.dfg;
        let table = dfg.insts[inst].exception_table();
        let items = table.into_iter().flat_map(|table| dfg.exception_tables[table].items());
        let contexts = items.filter_map(|item| match item {
            ExceptionTableItem::Context(value) => Some(value),
            _ => None,
        });
        dfg.inst_args(inst).iter().copied().chain(contexts).map(|it| dfg.resolve_aliases(it))
    }
}

impl Code for Clif<'_> {
    type Inst = Inst;
    type InstNumbering = Dense<Inst, EntityIndex>;
    type Value = Value;
    type ValueNumbering = Dense<Value, EntityIndex>;

    #[inline]
    fn parameters(&self, block: Block, out: &mut Sink<Value>) {
        out.extend(self.0.dfg.block_params(block));
    }

    #[inline]
    fn instructions(&self, block: Block, out: &mut Sink<Inst>) {
        out.extend(self.0.layout.block_insts(block));
    }

    fn operands(&self, inst: Inst, out: &mut Sink<Operand<Block, Value>>) {
        let dfg = &self.0.dfg;
        let original = |value| dfg.resolve_aliases(value);
        out.extend(self.uses(inst).map(Operand::Use));
        for (slot, call) in self.destinations(inst).iter().enumerate() {
            for (index, argument) in call.args(&dfg.value_lists).enumerate() {
                let value = argument.as_value().map(original);
                out.push(Operand::Argument { slot, index, value });
            }
        }
        out.extend(dfg.inst_results(inst).iter().copied().map(Operand::Def));
    }
}

/// Values of one type may share a name. A new block may go on any edge, a handler's included.
impl CopyRules for Clif<'_> {
    fn can_share(&self, a: Value, b: Value) -> bool {
        self.0.dfg.value_type(a) == self.0.dfg.value_type(b)
    }

    /// The only arguments that are not values are a `try_call`'s results and payloads.
    fn is_made_on_edge(&self, _: Inst, _: usize) -> bool {
        true
    }
}
