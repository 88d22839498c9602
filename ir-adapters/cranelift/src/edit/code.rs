//! Changing parameters, operands and instructions.

use cranelift_codegen::ir::{
    Block, BlockArg, Inst, InstructionData, JumpTableData, Opcode, Value, types,
};
use meetpoint::Sink;
use meetpoint::edit::{CloneBlocks, Dispatch, EditCode, Input, InputOf, JoinTableOf};

use super::literal::{Constants, Literal, input_of};
use crate::{ClifMut, labels};

impl ClifMut<'_> {
    fn replace_in(&mut self, insts: &[Inst], with: &dyn Fn(Value) -> Option<InputOf<Self>>) {
        self.slot_types.take();
        let (mut constants, mut values) = (Constants::default(), Vec::new());
        let mut replaced = Vec::new();
        for &inst in insts {
            // Only this walk is sure to meet the values in the order in which it will replace them.
            self.function.dfg.map_inst_values(inst, |value| {
                values.push(value);
                value
            });
            for value in &mut values {
                let old = self.function.dfg.resolve_aliases(*value);
                if let Some(input) = with(old) {
                    let ty = self.function.dfg.value_type(*value);
                    *value = constants.value(self.function, input, ty);
                    replaced.push((old, *value));
                }
            }
            self.function.dfg.overwrite_inst_values(inst, values.drain(..));
        }
        labels::share(&mut self.function.dfg, replaced);
    }
}

impl EditCode for ClifMut<'_> {
    type Literal = Literal;

    fn inputs(&self, inst: Inst, out: &mut Sink<InputOf<Self>>) {
        let calls = self.as_clif().destinations(inst).iter();
        let arguments = calls.flat_map(|call| call.args(&self.function.dfg.value_lists));
        out.extend(arguments.map(|argument| input_of(argument, self.function)));
    }

    fn add_join(&mut self, block: Block, like: Value) -> Value {
        self.add_parameter(block, self.function.dfg.value_type(like))
    }

    fn set_joins(&mut self, block: Block, table: JoinTableOf<'_, Self>) {
        if self.overfull.is_some() {
            return;
        }
        let dfg = &mut self.function.dfg;
        if dfg.block_params(block) != table.joins() {
            dfg.detach_block_params(block).clear(&mut dfg.value_lists);
            table.joins().iter().for_each(|&join| dfg.attach_block_param(block, join));
        }
        let (mut constants, mut arguments) = (Constants::default(), Vec::<BlockArg>::new());
        for (edge, inputs) in table.edges() {
            for (&input, &join) in inputs.iter().zip(table.joins()) {
                let ty = self.function.dfg.value_type(join);
                arguments.push(constants.argument(self.function, input, ty));
            }
            self.edit_call(edge, |call, pool| {
                call.clear(pool);
                call.extend(arguments.drain(..), pool);
            });
        }
    }

    fn replace_uses(&mut self, inst: Inst, with: &dyn Fn(Value) -> Option<InputOf<Self>>) {
        self.replace_in(&[inst], with);
    }

    fn replace_values(&mut self, with: &dyn Fn(Value) -> Option<InputOf<Self>>) {
        self.replace_in(&self.insts().collect::<Vec<_>>(), with);
        // A value that nothing reads may have labels too.
        let dfg = &mut self.function.dfg;
        let heir = |old| Some((old, with(dfg.resolve_aliases(old))?.value()?));
        let heirs: Vec<_> = labels::labelled(dfg).into_iter().filter_map(heir).collect();
        labels::share(dfg, heirs);
    }

    fn remove_instructions(&mut self, is_removed: &dyn Fn(Inst) -> bool) {
        let removed: Vec<Inst> = self.insts().filter(|&inst| is_removed(inst)).collect();
        removed.into_iter().for_each(|inst| self.function.layout.remove_inst(inst));
    }

    fn move_instructions(&mut self, moves: &[(Inst, Block)]) {
        for &(inst, block) in moves {
            let terminator = self.terminator(block);
            self.function.layout.remove_inst(inst);
            self.function.layout.insert_inst(inst, terminator);
        }
    }

    fn split_block(&mut self, block: Block, first: Inst) -> Option<Block> {
        let tail = self.function.dfg.make_block();
        self.function.layout.split_block(tail, first);
        self.set_cold_if(tail, self.function.layout.is_cold(block));
        self.handler_addresses.follow(&mut self.function.dfg, block, tail);
        self.append_jump(block, tail);
        Some(tail)
    }
}

impl CloneBlocks for ClifMut<'_> {
    fn clone_block(&mut self, block: Block) -> Block {
        let copy = self.function.dfg.make_block();
        self.function.layout.insert_block_after(copy, block);
        self.set_cold_if(copy, self.function.layout.is_cold(block));
        let mut twins = Vec::new();
        for parameter in self.function.dfg.block_params(block).to_vec() {
            twins.push((parameter, self.add_join(copy, parameter)));
        }
        for inst in self.function.layout.block_insts(block).collect::<Vec<_>>() {
            let function = &mut self.function.stencil;
            let new = function.dfg.clone_inst(inst);
            function.layout.append_inst(new, copy);
            self.handler_addresses.add(&function.dfg, new);
            let [old_results, new_results] = [inst, new].map(|it| function.dfg.inst_results(it));
            twins.extend(old_results.iter().copied().zip(new_results.iter().copied()));
            function.srclocs[new] = function.srclocs[inst];
            function.debug_tags.clone_tags(inst, new);
            if let Some(entries) = function.dfg.user_stack_map_entries(inst).map(<[_]>::to_vec) {
                function.dfg.append_user_stack_map_entries(new, entries);
            }
        }
        self.unshare(self.terminator(copy), |_| true, |_| true);
        labels::share(&mut self.function.dfg, twins);
        copy
    }

    /// The address of a handler belongs to one call.
    fn can_clone(&self, block: Block) -> bool {
        !self.handler_addresses.names(block)
    }
}

impl Dispatch for ClifMut<'_> {
    fn add_selector(&mut self, block: Block) -> Value {
        self.add_parameter(block, types::I32)
    }

    /// Slot 0 of a `br_table` is its default, so each case is held as one less.
    fn selector_case(&mut self, case: usize) -> InputOf<Self> {
        Input::Constant(Literal::Bits((case as u32).wrapping_sub(1).into()))
    }

    fn same_type(&self, a: Value, b: Value) -> bool {
        self.function.dfg.value_type(a) == self.function.dfg.value_type(b)
    }

    fn make_dispatch(&mut self, block: Block, selector: Value, targets: &[Block]) {
        let jump = self.terminator(block);
        let dfg = &mut self.function.dfg;
        let calls: Vec<_> = targets.iter().map(|&target| dfg.block_call(target, &[])).collect();
        let table = dfg.jump_tables.push(JumpTableData::new(calls[0], &calls[1..]));
        dfg.insts[jump] =
            InstructionData::BranchTable { opcode: Opcode::BrTable, arg: selector, table };
    }
}
