//! Laying a function out anew, as its working copy says. What is kept keeps its id.

use std::iter;

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::entity::EntitySet;
use cranelift_codegen::ir::{self, BlockArg, BlockCall, Function, InstructionData, Opcode};
use meetpoint::Edge;
use meetpoint::edit::{Block, Inst, Refusal, Source, Value, WrittenOf};
use meetpoint::meaning::{Constant, Op};

use super::constants::Constants;
use super::imports::Imports;
use super::labels;
use crate::Clif;
use crate::module::Scope;
use crate::vocabulary::clif_type;

/// Cranelift numbers the parameters of a block in 16 bits.
const MOST_PARAMETERS: usize = u16::MAX as usize;

pub(super) struct Writer<'a> {
    pub(super) old: Clif<'a>,
    pub(super) scope: Scope<'a>,
    pub(super) copy: &'a WrittenOf<'a, Clif<'a>>,
    pub(super) new: Function,
    pub(super) pointer_type: ir::Type,
    pub(super) constants: Constants,
    pub(super) imports: Imports,
    /// By the indices of the working copy.
    pub(super) blocks: Vec<Option<ir::Block>>,
    pub(super) values: Vec<Option<ir::Value>>,
    /// Each new value, after the old one that it is named after.
    namesakes: Vec<(ir::Value, ir::Value)>,
}

pub(crate) fn write<'a>(
    old: Clif<'a>,
    scope: Scope<'a>,
    copy: &'a WrittenOf<'a, Clif<'a>>,
    pointer_type: ir::Type,
) -> Result<Function, Refusal> {
    if let Some(block) = copy.layout().find(|&it| copy.joins(it).len() > MOST_PARAMETERS) {
        let reason = "a block would exceed Cranelift's limit of 65,535 parameters";
        return Err(Refusal::new(block, None, reason));
    }
    let (blocks, values) = (vec![None; copy.block_count()], vec![None; copy.value_count()]);
    let (new, (constants, imports, namesakes)) = (old.0.clone(), Default::default());
    let mut writer = Writer {
        old,
        scope,
        copy,
        new,
        pointer_type,
        constants,
        imports,
        blocks,
        values,
        namesakes,
    };
    writer.lay_out_blocks();
    writer.name_values()?;
    writer.plan_constants()?;
    for block in copy.layout() {
        copy.instructions_of(block).try_for_each(|inst| writer.instruction(block, inst))?;
    }
    for block in copy.layout() {
        for &join in copy.joins(block) {
            let (block, join) = (writer.block(block), writer.value(join));
            writer.new.dfg.attach_block_param(block, join);
        }
    }
    writer.follow_handlers();
    writer.share_labels();
    writer.shrink_slots();
    Ok(writer.new)
}

impl<'a> Writer<'a> {
    /// The instruction that `inst` is or copies, and the function that has it.
    pub(super) fn model(&self, inst: Inst) -> Option<(Clif<'a>, ir::Inst)> {
        match self.copy.source(inst) {
            Source::Kept(old) | Source::Copy(old) => Some((self.old, old)),
            Source::Inlined(function, old) => Some((self.scope.other(function)?, old)),
            Source::New(_) => None,
        }
    }

    pub(super) fn block(&self, block: Block) -> ir::Block {
        self.blocks[block.index()].expect("every block has been laid out")
    }

    pub(super) fn value(&self, value: Value) -> ir::Value {
        self.values[value.index()].expect("every value that is read has been named")
    }

    /// Leaves the new function with empty blocks, and every value without a definition.
    fn lay_out_blocks(&mut self) {
        let ir::function::FunctionStencil { dfg, layout, .. } = &mut self.new.stencil;
        self.old.insts().for_each(|inst| dfg.clear_results(inst));
        for block in self.old.0.layout.blocks() {
            dfg.detach_block_params(block).clear(&mut dfg.value_lists);
        }
        layout.clear();
        for block in self.copy.layout() {
            let id = self.copy.old_block(block).unwrap_or_else(|| dfg.make_block());
            layout.append_block(id);
            self.blocks[block.index()] = Some(id);
        }
        self.mark_cold_blocks();
    }

    /// Gives each join and result its id ahead, since the layout may put a use first.
    fn name_values(&mut self) -> Result<(), Refusal> {
        let copy = self.copy;
        for block in copy.layout() {
            let results = copy.instructions_of(block).flat_map(|inst| copy.results(inst));
            for &value in copy.joins(block).iter().chain(results) {
                let id = copy.old_value(value).map_or_else(|| self.new_value(value), Ok)?;
                self.values[value.index()] = Some(id);
            }
        }
        Ok(())
    }

    /// An id for `value`, which has no definition yet. Cranelift makes one only for a result or a parameter.
    pub(super) fn new_value(&mut self, value: Value) -> Result<ir::Value, Refusal> {
        let ty = clif_type(self.copy.ty(value));
        let ty = ty.ok_or(Refusal::whole("a value has a type that Cranelift lacks"))?;
        let (entry, dfg) = (self.block(self.copy.entry_blocks()[0]), &mut self.new.dfg);
        let id = dfg.append_block_param(entry, ty);
        dfg.detach_block_params(entry).clear(&mut dfg.value_lists);
        self.namesakes.extend(self.copy.namesake(value).map(|old| (old, id)));
        Ok(id)
    }

    fn instruction(&mut self, block: Block, inst: Inst) -> Result<(), Refusal> {
        let copy = self.copy;
        self.place_constants(block, inst);
        match copy.source(inst) {
            Source::Kept(old) | Source::Copy(old) if self.is_constant(inst) => {
                // It was dead or a placeholder. The slot of a dead address may have been promoted.
                if let Some(result) = copy.result(inst).filter(|&it| copy.use_count(it) > 0) {
                    self.put_constant(block, result, self.old_constant(old), Some(old));
                }
            }
            Source::Inlined(..) if self.is_constant(inst) => {
                if let Some(result) = copy.result(inst).filter(|&it| copy.use_count(it) > 0) {
                    let constant = copy.constant(copy.operand(inst, 0)).copied();
                    self.put_constant(block, result, constant, None);
                }
            }
            Source::Kept(old) => {
                let data = self.own_copy(old);
                self.put_like(block, inst, (self.old, old), old, data);
            }
            Source::Copy(old) => {
                let data = self.own_copy(old);
                let new = self.new.dfg.make_inst(data);
                self.new.srclocs[new] = self.old.0.srclocs[old];
                self.new.debug_tags.clone_tags(old, new);
                if let Some(entries) = self.old.0.dfg.user_stack_map_entries(old) {
                    self.new.dfg.append_user_stack_map_entries(new, entries.iter().cloned());
                }
                self.put_like(block, inst, (self.old, old), new, data);
            }
            Source::Inlined(function, old) => {
                let refusal =
                    || copy.refusal(inst, "an inlined instruction cannot leave its function");
                let (from, data) = self
                    .scope
                    .other(function)
                    .zip(self.import(function, old))
                    .ok_or_else(refusal)?;
                let new = self.new.dfg.make_inst(data);
                if !from.0.srcloc(old).is_default() {
                    self.new.set_srcloc(new, from.0.srcloc(old));
                }
                self.put_like(block, inst, (from, old), new, data);
            }
            Source::New(origin) => {
                let refusal = || copy.refusal(inst, "Cranelift has no such instruction");
                self.put_new(block, inst, origin).ok_or_else(refusal)?;
            }
        }
        Ok(())
    }

    /// Instructions may share their lists, so each gets its own.
    fn own_copy(&mut self, old: ir::Inst) -> InstructionData {
        self.old.0.dfg.insts[old].deep_clone(&mut self.new.dfg.value_lists)
    }

    /// Ends `block` with `new`, which becomes the `data` of `old` with the values and the edges of `inst`.
    fn put_like(
        &mut self,
        block: Block,
        inst: Inst,
        (from, old): (Clif<'_>, ir::Inst),
        new: ir::Inst,
        mut data: InstructionData,
    ) {
        let copy = self.copy;
        let calls = if data.opcode().is_branch() { self.calls(block) } else { Vec::new() };
        let (values, id) = (&self.values, self.block(block));
        let named = |value: Value| values[value.index()];
        // Instructions may share their tables too.
        let dfg = &mut self.new.stencil.dfg;
        match &mut data {
            InstructionData::BranchTable { table, .. } => {
                *table = dfg.jump_tables.push(ir::JumpTableData::new(calls[0], &calls[1..]));
            }
            InstructionData::TryCall { exception: table, .. }
            | InstructionData::TryCallIndirect { exception: table, .. } => {
                *table = dfg.exception_tables.push(dfg.exception_tables[*table].clone());
            }
            InstructionData::Load { offset, .. } | InstructionData::Store { offset, .. }
                if !copy.op(inst).is_opaque() =>
            {
                *offset = copy.access(inst).offset.into();
            }
            _ => {}
        }
        let mut operands = from.arguments(copy, inst, old).map_while(named);
        data.arguments_mut(&mut dfg.value_lists)
            .iter_mut()
            .zip(&mut operands)
            .for_each(|(it, new)| *it = new);
        data.branch_destination_mut(&mut dfg.jump_tables, &mut dfg.exception_tables)
            .copy_from_slice(&calls);
        if from.is_swapped(old) {
            data.arguments_mut(&mut dfg.value_lists).reverse();
        }
        dfg.insts[new] = data;
        if data.exception_table().is_some() {
            // Only this walk reaches the contexts, which come last in it.
            let passed = calls.iter().flat_map(|call| call.args(&dfg.value_lists));
            let others = dfg.inst_args(new).len() + passed.filter_map(|it| it.as_value()).count();
            let mut values = iter::repeat_n(None, others).chain(operands.map(Some));
            dfg.map_inst_values(new, |old| values.next().flatten().unwrap_or(old));
        }
        let results = copy.results(inst).iter().copied().map(named);
        dfg.make_inst_results_reusing(new, from.0.dfg.ctrl_typevar(old), results);
        self.new.layout.append_inst(new, id);
    }

    /// The edges out of `block`.
    pub(super) fn calls(&mut self, block: Block) -> Vec<BlockCall> {
        self.copy.edges_from(block).map(|edge| self.call(edge)).collect()
    }

    pub(super) fn call(&mut self, edge: Edge<Block>) -> BlockCall {
        let arguments = self.copy.inputs(edge).map(|input| match self.copy.constant(input) {
            Some(&Constant::Made(_, number)) if number % 2 == 0 => BlockArg::TryCallRet(number / 2),
            Some(&Constant::Made(_, number)) => BlockArg::TryCallExn(number / 2),
            _ => BlockArg::Value(self.values[input.index()].expect("every input has been named")),
        });
        let target = self.block(self.copy.target(edge));
        BlockCall::new(target, arguments, &mut self.new.dfg.value_lists)
    }

    /// The end of `block`, for instructions that take their place in the source from `origin`.
    pub(super) fn cursor(&mut self, block: Block, origin: Option<ir::Inst>) -> FuncCursor<'_> {
        let (block, place) = (self.block(block), origin.map(|origin| self.old.0.srcloc(origin)));
        FuncCursor::new(&mut self.new).at_bottom(block).with_srcloc(place.unwrap_or_default())
    }

    /// `get_exception_handler_address` names a `try_call` by the block that it ends. Nothing may resume at
    /// a call that is gone, so any address but null will do for that.
    fn follow_handlers(&mut self) {
        let ir::function::FunctionStencil { dfg, layout, .. } = &mut self.new.stencil;
        for inst in layout.blocks().flat_map(|block| layout.block_insts(block)) {
            if let InstructionData::ExceptionHandlerAddress { block, .. } = &mut dfg.insts[inst] {
                match self.old.0.layout.last_inst(*block).and_then(|call| layout.inst_block(call)) {
                    Some(home) => *block = home,
                    None => {
                        dfg.insts[inst] =
                            InstructionData::UnaryImm { opcode: Opcode::Iconst, imm: 1.into() }
                    }
                }
            }
        }
    }

    fn share_labels(&mut self) {
        let dfg = &self.old.0.dfg;
        let heir = |old| {
            let new = self.copy.new_value(dfg.resolve_aliases(old))?;
            Some((old, self.values[new.index()].filter(|&new| new != old)?))
        };
        let heirs = labels::labelled(dfg).into_iter().filter_map(heir);
        labels::share(&mut self.new.dfg, heirs.chain(self.namesakes.iter().copied()));
    }

    /// Slots keep their numbers, so one that nothing names any more cannot go.
    fn shrink_slots(&mut self) {
        let named = |clif: Clif<'_>| {
            let slots = |inst| clif.watched_slots(inst).chain(clif.0.dfg.insts[inst].stack_slot());
            let mut named = EntitySet::new();
            clif.insts().flat_map(slots).for_each(|slot| _ = named.insert(slot));
            named
        };
        if !self.old.0.sized_stack_slots.is_empty() {
            let (before, after) = (named(self.old), named(Clif(&self.new)));
            for (slot, data) in self.new.sized_stack_slots.iter_mut() {
                if before.contains(slot) && !after.contains(slot) && data.key.is_none() {
                    (data.size, data.align_shift) = (0, 0);
                }
            }
        }
    }
}

impl Clif<'_> {
    /// The operands of `inst` that take the places of the [uses](Self::uses) of `old`.
    pub(super) fn arguments(
        self,
        copy: &meetpoint::edit::Editor,
        inst: Inst,
        old: ir::Inst,
    ) -> impl Iterator<Item = Value> {
        let is_negation =
            self.0.dfg.insts[old].opcode() == Opcode::Ineg && !copy.op(inst).is_opaque();
        let is_direct = copy.op(inst) == Op::Call
            && matches!(
                self.0.dfg.insts[old],
                InstructionData::Call { .. } | InstructionData::TryCall { .. }
            );
        copy.operands_of(inst).skip((is_negation || is_direct).into()).take(self.uses(old).count())
    }
}
