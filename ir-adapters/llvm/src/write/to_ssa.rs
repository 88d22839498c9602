//! Promoting stack slots to SSA values.

use meetpoint::edit::{EditCode, EditVariables, InputOf};
use meetpoint::ssa::{Method, construct_within};

use super::debug::{Declaration, declarations};
use super::limits::PHI_INPUTS;
use super::slots::{Slots, address, id};
use crate::edit::Term;
use crate::error::Result;
use crate::syntax::Kind;
use crate::{Block, Function, Inst, Instruction, Opcode, SlotValue, Type, Value};

impl Function<'_> {
    /// Like [`promote_slots`](Self::promote_slots), for the slots that `is_promotable` accepts. It is
    /// shown every `alloca`, in any block. A slot whose uses forbid promotion stays, whatever it answers.
    ///
    /// # Errors
    ///
    /// As for `promote_slots`.
    pub fn promote_slots_with(
        &mut self,
        method: Method,
        is_promotable: impl FnMut(Instruction<'_>) -> bool,
    ) -> Result<()> {
        self.check_editable()?;
        self.journal.promotion.slots = Slots::new(self, is_promotable).into();
        self.promote_slots(method)
    }

    /// Promotes the stack slots of the entry block that are only loaded and stored, as `mem2reg` does.
    ///
    /// Lifetime markers and `llvm.assume` bundles do not hold a slot back, and one whose address lies
    /// only in promoted slots is promoted too. A volatile access, an access with another type, or any
    /// other use of its address leaves a slot alone. A load that no store reaches becomes `undef`.
    ///
    /// # Errors
    ///
    /// If the function is not in SSA form apart from its slots, or has an unknown instruction; or if
    /// the result would be too large.
    pub fn promote_slots(&mut self, method: Method) -> Result<()> {
        self.check_editable()?;
        if !self.slots().candidates.is_empty() {
            let plan = construct_within(self, method, PHI_INPUTS);
            plan.map_err(|excess| self.refusal(self.span(), excess))?.apply(self);
        }
        Ok(())
    }
}

impl EditVariables for Function<'_> {
    fn as_input(&self, value: SlotValue) -> InputOf<Self> {
        self.input(self.journal.promotion.planned().term(value))
    }

    fn add_variable_join(&mut self, block: Block, variable: SlotValue) -> Value {
        let ty =
            self.alloca(variable).and_then(Instruction::ty).map(Type::span).unwrap_or_default();
        let phi = self.add_phi(block, ty, Some(Value::new(variable.index())), ".");
        self.journal.promotion.phis.push((phi, variable));
        phi
    }

    fn remove_variables(&mut self, variable_at: &dyn Fn(SlotValue) -> Option<SlotValue>) {
        let promotion = std::mem::take(&mut self.journal.promotion);
        let slot_at = |value| variable_at(id(promotion.planned().behind_cast(value)?));
        let goes =
            |inst: &Instruction<'_>| address(*inst).or(inst.result()).and_then(slot_at).is_some();
        let gone: Vec<_> = self.all_instructions().filter(goes).map(Instruction::id).collect();
        if gone.is_empty() {
            return;
        }
        self.touch();
        if !self.operands.in_metadata.is_empty() {
            let is_no_cast = |&value: &Value| promotion.planned().behind_cast(value) == Some(value);
            let declarations =
                declarations(self, |it| Some(it).filter(is_no_cast).and_then(slot_at));
            self.describe_phis(&declarations, &promotion.phis);
            self.describe_stores(&declarations, &gone, slot_at);
            declarations.iter().for_each(|declaration| self.remove(declaration.inst));
        }
        gone.into_iter().for_each(|inst| self.remove(inst));
        let is_hint = |inst: &Instruction<'_>| {
            inst.has_bundles()
                || (inst.opcode() == Opcode::Call && inst.intrinsic() == Some("fake.use"))
        };
        for call in self.all_instructions().filter(is_hint).map(Instruction::id).collect::<Vec<_>>()
        {
            self.drop_assumptions(call, |value| slot_at(value).is_some());
            // A later pass must not find a read of a slot that is gone.
            let poison = self.constant("poison");
            let poison = self.input(poison);
            self.replace_uses(call, &|value| slot_at(value).map(|_| poison));
        }
    }
}

impl<'m> Function<'m> {
    /// A bundle that spoke of a slot would now make its claim of `poison`.
    fn drop_assumptions(&mut self, call: Inst, is_gone: impl Fn(Value) -> bool) {
        let view = self.instruction(call);
        let after_attributes = view.data.syntax.attributes.end();
        let mut parser =
            self.module().parser(meetpoint_text::Span::new(after_attributes, view.span().end()));
        let (mut tag, mut tags) = (None, Vec::new());
        for operand in
            view.operands().filter(|it| it.is_in_bundle() && it.value().is_some_and(&is_gone))
        {
            while parser.token.start < operand.syntax.place as usize {
                let (kind, span) = (parser.kind(), parser.bump());
                tag = if kind == Kind::String && parser.at(b'(') { Some(span) } else { tag };
            }
            tags.extend(tag.take().map(|tag| (tag, "\"ignore\"")));
        }
        self.respell(call, tags);
    }

    fn describe_phis(&mut self, declarations: &[Declaration<'m>], phis: &[(Value, SlotValue)]) {
        let block_of =
            |phi| self.definition(phi).filter(|it| self.contains(it.id())).map(Instruction::block);
        let mut phis: Vec<_> =
            phis.iter().filter_map(|&(phi, slot)| Some((block_of(phi)?, phi, slot))).collect();
        phis.sort_unstable();
        for phis in phis.chunk_by(|a, b| a.0 == b.0) {
            // The block of a `catchswitch` has no room for them.
            let head = self.last_of_head(phis[0].0).filter(|last| !last.opcode().is_terminator());
            if let Some(next) = head.map(|last| self.links[last.id().index()].next) {
                for &(_, phi, slot) in phis {
                    self.describe(declarations, slot, Term::value(phi), next);
                }
            }
        }
    }

    fn describe_stores(
        &mut self,
        declarations: &[Declaration<'m>],
        accesses: &[Inst],
        slot_at: impl Fn(Value) -> Option<SlotValue>,
    ) {
        for &access in accesses {
            let store = self.instruction(access);
            if store.opcode() == Opcode::Store
                && let Some(slot) = address(store).and_then(&slot_at)
                && let Some(stored) = store.operand(0)
            {
                self.describe(declarations, slot, Term::of(stored.syntax), access);
            }
        }
    }

    /// Notes, before `next`, that each variable declared to live in `slot` now holds `value`.
    fn describe(
        &mut self,
        declarations: &[Declaration<'m>],
        slot: SlotValue,
        value: Term,
        next: Inst,
    ) {
        let Some(alloca) = self.alloca(slot) else { return };
        // With a count, the value is only the first element of the variable.
        let is_whole = alloca.operand(0).is_none_or(|count| count.integer() == Some(1));
        let ty = self.module().slice(alloca.data.syntax.ty);
        let first = declarations.partition_point(|found| found.slot < slot);
        let own = declarations[first..].iter().take_while(|found| found.slot == slot);
        for declaration in own.take_while(|found| !found.is_repeat) {
            if !self.has_room_for_more() {
                return;
            }
            let value = if is_whole && declaration.is_convertible {
                value
            } else {
                self.constant("poison")
            };
            let note = self.make(&declaration.value_note(ty), &[value]);
            self.insert_before(note, next);
            self.journal.calls_dbg_value |= declaration.is_call;
        }
    }
}
