//! Writing a working copy back: new blocks are filled, and then the old ones erased.

use std::collections::HashMap;

use meetpoint::edit::{self, EdgeRule, Refusal, Source, Target, WriteBack, WrittenOf};
use meetpoint::meaning::{Constant, Op, Type};
use meetpoint::{Cfg, Edge, Sink};
use pliron::builtin::op_interfaces::BranchOpInterface;
use pliron::builtin::types::{IntegerType, Signedness};
use pliron::irbuild::{cloning::clone_operation, listener::DummyListener, rewriter::IRRewriter};
use pliron::{basic_block::BasicBlock, common_traits::Named, context::Ptr, op::op_cast};
use pliron::{
    linked_list::ContainsLinkedList, operation::Operation, r#type::TypeHandle, value::Value,
};
use pliron_llvm::{metadata::ATTR_KEY_MD_ATTACHMENTS, ops::BlockTagOp};

use super::{Body, llvm};

impl WriteBack for Body<'_> {
    fn target(&self) -> Target {
        let mut target = Target::making(llvm::can_make);
        (target.has_poison, target.places_constants) = (true, true);
        target.access_flags = llvm::flags_of(Op::Load).0;
        target
    }

    fn edge_rule(&self, edge: Edge<Self::Block>) -> EdgeRule {
        let branch = edge.from.deref(self.context).get_terminator(self.context);
        let id = branch.map(|it| Operation::get_opid(it, self.context).to_string());
        let is_plain = matches!(id.as_deref(), Some("llvm.br" | "llvm.cond_br" | "llvm.switch"));
        if is_plain { EdgeRule::Free } else { EdgeRule::Fixed }
    }

    fn write_back(
        &mut self,
        new: &WrittenOf<Self>,
    ) -> Result<(), Refusal<Self::Block, Self::Inst>> {
        let old = Vec::from_iter(Sink::new().collect(|out| self.blocks(out)));
        let mut ops = old.iter().flat_map(|block| block.deref(self.context).iter(self.context));
        if ops.any(|op| Operation::is_op::<BlockTagOp>(op, self.context)) {
            return Err(Refusal::whole("the address of a block is taken"));
        }
        if let Some(inst) =
            new.all_instructions().into_iter().find(|&inst| !self.can_write(new, inst))
        {
            return Err(new.old_refusal(new.refusal(inst, "its dialect cannot hold this change")));
        }
        let mut writer = Writer { body: self, new, blocks: HashMap::new(), values: HashMap::new() };
        new.layout().for_each(|block| writer.add_block(block));
        new.layout().for_each(|block| new.instructions_of(block).for_each(|inst| writer.add(inst)));
        old.iter().for_each(|&block| BasicBlock::drop_all_uses(block, self.context));
        old.iter().for_each(|&block| BasicBlock::erase(block, self.context));
        Ok(())
    }
}

impl Body<'_> {
    /// An operation that has dropped a promise is made anew, and a branch may have to pass more.
    fn can_write(&self, new: &WrittenOf<Self>, inst: edit::Inst) -> bool {
        let (Source::Kept(old) | Source::Copy(old)) = new.source(inst) else { return true };
        let (block, op) = (new.block_of(inst), Operation::get_op_dyn(old, self.context));
        let passes = inst == new.terminator(block)
            && new.successors_of(block).any(|it| !new.joins(it).is_empty());
        let ty = new.result(inst).map_or(Type::UNKNOWN, |result| new.ty(result));
        (!passes || op_cast::<dyn BranchOpInterface>(op.as_ref()).is_some())
            && (!new.is_weakened(inst) || llvm::can_make(new.op(inst), new.flags(inst), ty))
    }
}

struct Writer<'w, 'c> {
    body: &'w mut Body<'c>,
    new: &'w WrittenOf<'w, Body<'c>>,
    blocks: HashMap<edit::Block, Ptr<BasicBlock>>,
    /// A value that is read before it is defined is poison until then.
    values: HashMap<edit::Value, Value>,
}

impl Writer<'_, '_> {
    fn ty(&self, value: edit::Value) -> TypeHandle {
        match self.new.ty(value) {
            Type::Pointer(number) | Type::Other(number) => {
                self.body.types.borrow()[number as usize]
            }
            ty => {
                let width = ty.width().expect("the adapter describes no other type");
                IntegerType::get(self.body.context, width.into(), Signedness::Signless).into()
            }
        }
    }

    fn value(&mut self, value: edit::Value) -> Value {
        if !self.values.contains_key(&value) {
            let (ty, placeholder) = (self.ty(value), Constant::Poison(Type::UNKNOWN));
            let op = llvm::constant(
                self.body.context,
                self.new.constant(value).unwrap_or(&placeholder),
                ty,
            );
            op.insert_at_front(self.blocks[&self.new.entry_blocks()[0]], self.body.context);
            self.values.insert(value, op.deref(self.body.context).get_result(0));
        }
        self.values[&value]
    }

    fn define(&mut self, value: edit::Value, made: Value) {
        let context = &mut *self.body.context;
        let namesake = self.new.old_value(value).or(self.new.namesake(value));
        made.set_name(context, namesake.and_then(|old| old.given_name(context)));
        if let Some(placeholder) = self.values.insert(value, made) {
            placeholder.replace_all_uses_with(context, &made);
            placeholder.defining_op().into_iter().for_each(|op| Operation::erase(op, context));
        }
    }

    fn add_block(&mut self, block: edit::Block) {
        let (joins, old) = (self.new.joins(block), self.new.old_block(block));
        let types = joins.iter().map(|&join| self.ty(join)).collect();
        let context = &mut *self.body.context;
        let made = BasicBlock::new(
            context,
            old.and_then(|it| it.deref(context).given_name(context)),
            types,
        );
        made.insert_at_back(self.body.region, context);
        self.blocks.insert(block, made);
        let arguments = Vec::from_iter(made.deref(context).arguments());
        joins.iter().zip(arguments).for_each(|(&join, argument)| self.define(join, argument));
    }

    fn add(&mut self, inst: edit::Inst) {
        let (new, block) = (self.new, self.new.block_of(inst));
        let op = match new.source(inst) {
            Source::Kept(old) if !new.is_weakened(inst) => {
                old.unlink(self.body.context);
                self.with_operands(old, inst)
            }
            Source::Copy(old) if !new.is_weakened(inst) => {
                let (rewriter, map) =
                    (&mut IRRewriter::<DummyListener>::default(), &mut Default::default());
                let copy = clone_operation(old, self.body.context, rewriter, map);
                self.with_operands(copy, inst)
            }
            Source::Kept(old)
            | Source::Copy(old)
            | Source::Inlined(_, old)
            | Source::New(Some(old)) => {
                let op = self.make(inst);
                let place = old.deref(self.body.context).loc().clone();
                op.deref_mut(self.body.context).set_loc(place);
                op
            }
            Source::New(None) => self.make(inst),
        };
        op.insert_at_back(self.blocks[&block], self.body.context);
        // Nothing has kept the promises of its metadata true.
        op.deref_mut(self.body.context).attributes.0.remove(&ATTR_KEY_MD_ATTACHMENTS);
        let results = Vec::from_iter(op.deref(self.body.context).results());
        new.results(inst).iter().zip(results).for_each(|(&value, made)| self.define(value, made));
        if inst == new.terminator(block) {
            new.edges_from(block).for_each(|edge| self.connect(op, edge));
        }
    }

    fn make(&mut self, inst: edit::Inst) -> Ptr<Operation> {
        let new = self.new;
        let results = new.results(inst).iter().map(|&result| self.ty(result)).collect();
        let operands = new.operands_of(inst).map(|operand| self.value(operand)).collect();
        llvm::make(
            self.body.context,
            (new.op(inst), new.flags(inst), new.access(inst).align),
            results,
            operands,
        )
    }

    fn with_operands(&mut self, op: Ptr<Operation>, inst: edit::Inst) -> Ptr<Operation> {
        let reads = self.body.view().reads(op, &self.body.view().forwarded(op));
        for ((place, old), value) in reads.into_iter().zip(self.new.uses(inst)) {
            let value = self.value(value);
            old.replace_use_with(self.body.context, place, &value);
        }
        op
    }

    fn connect(&mut self, op: Ptr<Operation>, edge: Edge<edit::Block>) {
        let inputs = Vec::from_iter(self.new.inputs(edge).map(|input| self.value(input)));
        let (context, target) = (&mut *self.body.context, self.blocks[&self.new.target(edge)]);
        if edge.slot < op.deref(context).get_num_successors() {
            Operation::replace_successor(op, context, edge.slot, target);
        } else {
            Operation::push_successor(op, context, target);
        }
        let op = Operation::get_op_dyn(op, context);
        let Some(branch) = op_cast::<dyn BranchOpInterface>(op.as_ref()) else { return };
        for index in (0..branch.successor_operand_range(context, edge.slot).len()).rev() {
            branch.remove_successor_operand(context, edge.slot, index);
        }
        inputs
            .into_iter()
            .for_each(|input| _ = branch.add_successor_operand(context, edge.slot, input));
    }
}
