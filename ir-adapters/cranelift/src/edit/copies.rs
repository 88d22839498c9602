//! The way out of SSA form, through new stack slots.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{
    Block, Inst, InstBuilder, MemFlagsData, StackSlot, StackSlotData, StackSlotKind, Type, Value,
    ValueDef,
};
use meetpoint::Edge;
use meetpoint::edit::{CopyListOf, EditCopies, Input, InputOf, Refusal};
use meetpoint::ssa::{CopyPlace, CopyRules, DestructionOf, Location};

use super::literal::Constants;
use crate::{ClifMut, labels};

/// A value has one definition for ever, so none shares a name, and each parameter gets a slot.
impl CopyRules for ClifMut<'_> {
    fn can_share(&self, _: Value, _: Value) -> bool {
        false
    }

    fn is_made_on_edge(&self, inst: Inst, operand: usize) -> bool {
        self.as_clif().is_made_on_edge(inst, operand)
    }
}

impl EditCopies for ClifMut<'_> {
    fn check_copies(&self, plan: &DestructionOf<Self>) -> Result<(), Refusal<Block, Inst>> {
        let dfg = &self.function.dfg;
        let is_unsized = |&&like: &&Value| dfg.value_type(like).is_dynamic_vector();
        let Some(&like) = plan.temporaries().iter().find(is_unsized) else { return Ok(()) };
        let block = match dfg.value_def(like) {
            ValueDef::Param(block, _) => block,
            definition => self.function.layout.pp_block(definition.unwrap_inst().into()),
        };
        Err(Refusal::new(block, None, "no stack slot of a fixed size can hold a dynamic vector"))
    }

    fn insert_copies(
        &mut self,
        _: &dyn Fn(Value) -> Value,
        temporaries: &[Value],
        copies: &[CopyListOf<Self>],
    ) {
        self.slot_types.take();
        let slots: Vec<_> = temporaries.iter().map(|&like| self.add_slot(like)).collect();
        let (mut constants, ways_in) = (Constants::default(), self.ways_in());
        // The copies at the start of a block go ahead of its others, so they are put in last.
        let (starts, others): (Vec<_>, Vec<_>) =
            copies.iter().partition(|list| matches!(list.place, CopyPlace::Start(_)));
        for list in others.into_iter().chain(starts) {
            let next = match list.place {
                CopyPlace::Before(inst) => Some(inst),
                CopyPlace::Start(block) => self.function.layout.first_inst(block),
                CopyPlace::End(_) | CopyPlace::Edge(_) => None,
            };
            let next = next.expect("no block falls through, and edges have been split");
            for &(to, from) in &list.steps {
                let ty = match to {
                    Location::Value(value) => self.function.dfg.value_type(value),
                    Location::Temporary(index) => slots[index].1,
                };
                let from = from.map(|location| match location {
                    Location::Value(value) => value,
                    Location::Temporary(index) => self.load_before(next, slots[index], to),
                });
                let value = match from {
                    Input::Made(_) => self.receive(next, &ways_in, from, ty),
                    _ => constants.value(self.function, from, ty),
                };
                match to {
                    Location::Temporary(index) => {
                        let mut cursor = FuncCursor::new(self.function).at_inst(next);
                        cursor.ins().stack_store(self.pointer_type, value, slots[index].0, 0);
                    }
                    Location::Value(join) if join == value => {}
                    Location::Value(join) => {
                        self.function.dfg.change_to_alias(join, value);
                        labels::share(&mut self.function.dfg, [(join, value)]);
                    }
                }
            }
        }
    }
}

impl ClifMut<'_> {
    fn add_slot(&mut self, like: Value) -> (StackSlot, Type) {
        let ty = self.function.dfg.value_type(like);
        let align_shift = ty.bytes().ilog2().min(4) as u8;
        let data = StackSlotData::new(StackSlotKind::ExplicitSlot, ty.bytes(), align_shift);
        (self.function.create_sized_stack_slot(data), ty)
    }

    /// Reads a slot. If that is for a value, which was a parameter, the load now defines it.
    fn load_before(
        &mut self,
        next: Inst,
        (slot, ty): (StackSlot, Type),
        to: Location<Value>,
    ) -> Value {
        let mut cursor = FuncCursor::new(self.function).at_inst(next);
        let address = cursor.ins().stack_addr(self.pointer_type, slot, 0);
        let result = if let Location::Value(value) = to { Some(value) } else { None };
        cursor.ins().with_results([result]).load(ty, MemFlagsData::new().with_notrap(), address, 0)
    }

    /// One edge into each block that has any.
    fn ways_in(&self) -> SecondaryMap<Block, Option<Edge<Block>>> {
        let mut ways = SecondaryMap::new();
        for from in self.function.layout.blocks() {
            for (slot, target) in self.function.block_successors(from).enumerate() {
                ways[target] = Some(Edge { from, slot });
            }
        }
        ways
    }

    /// A parameter for what a `try_call` makes on the only edge into the block of `next`.
    fn receive(
        &mut self,
        next: Inst,
        ways_in: &SecondaryMap<Block, Option<Edge<Block>>>,
        made: InputOf<Self>,
        ty: Type,
    ) -> Value {
        let block = self.function.layout.pp_block(next.into());
        let edge = ways_in[block].expect("what an edge makes is copied just after it");
        let argument = Constants::default().argument(self.function, made, ty);
        self.edit_call(edge, |call, pool| call.append_argument(argument, pool));
        self.add_parameter(block, ty)
    }
}
