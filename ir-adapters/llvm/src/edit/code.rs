//! Editing phis, operands and instructions.

use meetpoint::Sink;
use meetpoint::edit::{EditCode, InputOf, JoinTableOf};
use meetpoint_text::Span;
use rustc_hash::FxHashMap;

use super::instructions::{fill, indices};
use super::{Literal, Term};
use crate::syntax::{InstSyntax, OperandSyntax, Role};
use crate::write::marked_slot;
use crate::{
    Block, Flag, Function, Inst, Instruction, Opcode, OperandKind, Origin, Type, TypeKind, Value,
};

impl<'m> EditCode for Function<'m> {
    type Literal = Literal<'m>;

    fn inputs(&self, inst: Inst, out: &mut Sink<InputOf<Self>>) {
        out.extend(
            self.instruction(inst).incoming().map(|(_, it)| self.input(Term::of(it.syntax))),
        );
    }

    fn add_join(&mut self, block: Block, like: Value) -> Value {
        let ty = self.value_type(like).map(Type::span).unwrap_or_else(|| {
            self.fail_to_add(&format!("a phi of {}", self.value_name(like)));
            Span::default()
        });
        self.add_phi(block, ty, Some(like), ".")
    }

    fn set_joins(&mut self, block: Block, table: JoinTableOf<'_, Self>) {
        let mut kept = table.joins().to_vec();
        kept.sort_unstable();
        let phis = self.instructions_of(block).take_while(|inst| inst.opcode() == Opcode::Phi);
        let goes =
            |phi: &Instruction<'_>| phi.result().is_none_or(|it| kept.binary_search(&it).is_err());
        let gone: Vec<_> = phis.filter(goes).map(Instruction::id).collect();
        gone.into_iter().for_each(|phi| self.remove(phi));

        let (mut ranks, mut inputs) = (FxHashMap::default(), Vec::new());
        for (index, &join) in table.joins().iter().enumerate() {
            let Some(phi) = self.definition(join) else { continue };
            // Those that stay keep their order, so that no more text changes than must.
            ranks.clear();
            for (rank, (from, _)) in phi.incoming().enumerate() {
                ranks.entry(from).or_insert(rank);
            }
            let phi = phi.id();
            inputs.clear();
            inputs
                .extend(table.inputs_of(index).map(|(edge, input)| (edge.from, self.term(input))));
            inputs.sort_by_key(|(from, _)| ranks.get(from).copied().unwrap_or(usize::MAX));
            self.set_inputs(phi, &inputs);
        }
    }

    fn replace_uses(&mut self, inst: Inst, with: &dyn Fn(Value) -> Option<InputOf<Self>>) {
        for index in indices(&self.insts[inst.index()].syntax.operands) {
            if let Some(term) = self.replacement(self.operands.list[index], with) {
                fill(&mut self.operands.list[index], term, &self.values);
            }
        }
    }

    fn replace_values(&mut self, with: &dyn Fn(Value) -> Option<InputOf<Self>>) {
        for inst in (0..self.insts.len()).map(Inst::new) {
            if self.contains(inst) {
                self.replace_uses(inst, with);
            }
        }
        for index in 0..self.operands.in_metadata.len() {
            if let Some(term) = self.replacement(self.operands.in_metadata[index], with) {
                fill(&mut self.operands.in_metadata[index], term, &self.values);
            }
        }
    }

    /// A call to a debug intrinsic stays, as a debug record does.
    fn remove_instructions(&mut self, is_removed: &dyn Fn(Inst) -> bool) {
        for inst in (0..self.insts.len()).map(Inst::new) {
            if self.contains(inst) && is_removed(inst) && !self.instruction(inst).is_debug_call() {
                self.remove(inst);
            }
        }
    }

    fn move_instructions(&mut self, moves: &[(Inst, Block)]) {
        for &(inst, block) in moves {
            self.remove(inst);
            self.insert_before(inst, self.terminator(block).id());
        }
    }

    fn split_block(&mut self, block: Block, first: Inst) -> Option<Block> {
        self.can_split_before(block, first).then_some(())?;
        let tail = self.add_block(block, None, ".split");
        self.move_tail(first, tail);
        self.hand_edges_over(block, tail);
        self.end_with(block, "br label %0", &[Term::block(tail)]);
        Some(tail)
    }

    fn can_join(&self, value: Value) -> bool {
        let is_special = match self.origin(value) {
            Origin::Argument(index) => {
                self.signature().parameter(index).is_some_and(|it| it.attributes.has("swifterror"))
            }
            Origin::Inst(inst) => {
                let inst = self.instruction(inst);
                inst.opcode() == Opcode::Alloca
                    && (inst.flags().contains(Flag::SwiftError) || self.has_lifetime_markers(value))
            }
            Origin::Undefined => true,
        };
        !is_special && self.value_type(value).is_some_and(|ty| !is_like_token(ty))
    }
}

/// DirectX's handles are the only types of a target's own that no phi may hold.
fn is_like_token(ty: Type<'_>) -> bool {
    match ty.text().as_bytes()[0] {
        b't' | b'%' => matches!(ty.kind(), TypeKind::Token) || ty.text().contains("(\"dx."),
        _ => false,
    }
}

impl<'m> Function<'m> {
    /// Adds a phi with no inputs, before those that were read and after those added earlier.
    pub(crate) fn add_phi(
        &mut self,
        block: Block,
        ty: Span,
        after: Option<Value>,
        ending: &'static str,
    ) -> Value {
        self.touch();
        let syntax =
            InstSyntax { opcode: Opcode::Phi, has_result: true, ty, ..InstSyntax::unknown(0..0) };
        let phi = self.push_inst(syntax, Span::default(), false, 0..0);
        let newest = self.journal.blocks[block.index()].newest_phi.replace(phi);
        self.insert_after(phi, block, newest.filter(|&newest| self.contains(newest)));
        self.add_result(phi, after, ending)
    }

    fn set_inputs(&mut self, phi: Inst, inputs: &[(Block, Term)]) {
        self.touch();
        let (syntax, list) = (&mut self.insts[phi.index()].syntax, &mut self.operands.list);
        let count = 2 * inputs.len();
        self.links[phi.index()].is_reshaped |= count != syntax.operands.len();
        if count > syntax.operands.len() {
            syntax.operands.start = list.len() as u32;
            let open =
                |ty| OperandSyntax::new(OperandKind::Undef, Role::Plain, ty, Span::default());
            list.extend(inputs.iter().flat_map(|_| [open(syntax.ty), open(Span::default())]));
        }
        syntax.operands.end = syntax.operands.start + count as u32;
        let terms = inputs.iter().flat_map(|&(from, input)| [input, Term::block(from)]);
        for (operand, term) in list[indices(&syntax.operands)].iter_mut().zip(terms) {
            fill(operand, term, &self.values);
        }
    }

    #[inline]
    fn replacement(
        &mut self,
        operand: OperandSyntax,
        with: &dyn Fn(Value) -> Option<InputOf<Self>>,
    ) -> Option<Term> {
        let OperandKind::Value(value) = operand.kind else { return None };
        let input = with(value)?;
        self.touch();
        Some(self.term(input))
    }

    fn can_split_before(&self, block: Block, first: Inst) -> bool {
        let is_entry = block == self.entry();
        let must_stay = |inst: Instruction<'_>| inst.is_heart() || is_entry && inst.needs_entry();
        let mut backwards = self.instructions_of(block).rev();
        let mut tail = backwards.by_ref().take_while(|inst| inst.id() != first);
        let first = self.instruction(first);
        let is_held = tail.any(must_stay) || must_stay(first) || first.leads_block();
        // A cast may stand between such a call and its `ret`.
        !(is_held || backwards.take(2).any(Instruction::needs_terminator))
    }

    /// LLVM wants to see the `alloca` itself in a lifetime marker.
    fn has_lifetime_markers(&self, slot: Value) -> bool {
        let marked = self.journal.marked_slots.get_or_init(|| {
            let mut marked: Vec<_> = self.all_instructions().filter_map(marked_slot).collect();
            marked.sort_unstable();
            marked
        });
        marked.binary_search(&slot).is_ok()
    }
}
