//! Applying the plans of the analyses. Each takes time linear in the function and the plan.

use alloc::vec::Vec;

use super::join_reader::JoinReader;
use super::values::reached;
use super::{
    CopyList, EditCode, EditCopies, EditVariables, Editor, Input, InputOf, Observer, Refusal,
};
use crate::code::{Code, InstKind, LiveCode, LiveCodeOf, Operand};
use crate::ssa::{
    Construction, ConstructionOf, CopyPlace, CopySource, Destruction, Location, Repair, Variables,
};
use crate::{Edge, InstMap, Numbering, Sink};

impl<B: Copy + Eq, V: Numbering> Construction<B, V> {
    /// Carries the plan out on the function that it was made for.
    pub fn apply<C>(&self, code: &mut C)
    where
        C: EditVariables<Block = B> + Variables<Value = V::Id, ValueNumbering = V> + ?Sized,
    {
        if !self.promoted().is_empty() {
            promote(self, code);
        }
    }
}

fn promote<C: EditVariables + ?Sized>(plan: &ConstructionOf<C>, code: &mut C) {
    let mut editor = Editor::new(code);
    let add = |code: &mut C, block, &variable: &_| code.add_variable_join(block, variable);
    let joins = editor.add_phis_with(plan.phis(), add, C::as_input);
    for (read, reaching) in plan.replacements() {
        let with = reached(reaching, &joins, |value| editor.cfg().as_input(value));
        let result = editor.cfg().as_input(read).value().expect("the result of a read is a value");
        editor.replace_value(result, with);
    }
    editor.finish();
    code.remove_variables(&|address| plan.variable_at(address));
}

impl<B: Copy + Eq, I: Copy + Eq, V: Copy + Eq> Repair<B, I, V> {
    /// Carries the plan out on the code that it was made for.
    pub fn apply<C: EditCode<Block = B, Inst = I, Value = V> + ?Sized>(&self, code: &mut C) {
        Editor::new(code).apply_repair(self);
    }
}

impl<B: Copy + Eq, I: Copy + Eq, V: Numbering> Destruction<B, I, V> {
    /// Carries the plan out on the code that it was made for, and tells whether it had any joins.
    ///
    /// # Errors
    ///
    /// If the IR refuses the copies, or a block on an edge. The code is then as it was.
    pub fn apply<C>(&self, code: &mut C) -> Result<bool, Refusal<B, I>>
    where
        C: EditCopies<Block = B, Inst = I, Value = V::Id, ValueNumbering = V> + ?Sized,
    {
        code.check_copies(self)?;
        let mut reader = CopyReader { reader: JoinReader::new(), inputs: InstMap::<C, _>::new() };
        let mut lists = Vec::new();
        for copies in self.copies() {
            match copies.place {
                CopyPlace::Edge(edge) if !code.can_insert_block(edge) => {
                    return Err(Refusal::new(
                        edge.from,
                        None,
                        "an edge needs a copy, but cannot be split",
                    ));
                }
                _ => {}
            }
            let steps = copies.steps.iter().map(|step| (step.to, reader.source(code, step.from)));
            lists.push(CopyList { place: copies.place, steps: steps.collect() });
        }
        let (mut editor, mut had_joins) = (Editor::new(code), false);
        for block in editor.blocks().collect::<Vec<_>>() {
            had_joins |= editor.remove_joins(block, |_| true);
            had_joins |= editor.forget_arguments(block, |_, _| true);
        }
        for list in &mut lists {
            if let CopyPlace::Edge(edge) = list.place {
                list.place = CopyPlace::Start(editor.split_edge(edge).expect("it can be split"));
            }
        }
        editor.finish();
        code.insert_copies(&|value| self.rename(value), self.temporaries(), &lists);
        Ok(had_joins)
    }
}

/// Looks up the inputs that copies read.
struct CopyReader<C: EditCode + ?Sized> {
    reader: JoinReader<C>,
    /// By operand.
    inputs: InstMap<C, Vec<InputOf<C>>>,
}

impl<C: EditCode + ?Sized> CopyReader<C> {
    fn source(
        &mut self,
        code: &C,
        source: CopySource<C::Inst, C::Value>,
    ) -> Input<Location<C::Value>, C::Literal> {
        let (inst, operand, whole) = match source {
            CopySource::Location(location) => return Input::Value(location),
            CopySource::Part { of, inst, operand } => (inst, operand, Some(of)),
            CopySource::Literal { inst, operand } => (inst, operand, None),
        };
        let inputs = self.inputs.get_or_insert_with(inst, || {
            let mut inputs = Vec::new();
            self.reader.read_inputs(code, inst, |_, input| inputs.push(input));
            inputs
        });
        inputs[operand].map(|value| whole.unwrap_or(Location::Value(value)))
    }
}

impl<B: Numbering, I: Numbering, V: Numbering> LiveCode<B, I, V> {
    /// Removes what is dead from the code that was marked, as [`Editor::remove_dead_code`] does.
    pub fn apply<C>(&self, code: &mut C) -> bool
    where
        C: EditCode<Block = B::Id, Inst = I::Id, Value = V::Id> + ?Sized,
        C: Code<Numbering = B, InstNumbering = I, ValueNumbering = V>,
    {
        Editor::new(code).remove_dead_code(self)
    }
}

impl<C: EditCode + ?Sized, O: Observer<C::Block>> Editor<'_, C, O> {
    /// Removes the instructions and joins that `live` calls dead, turns dead branches into jumps, and
    /// tells whether there were any. Blocks that become unreachable stay.
    ///
    /// # Panics
    ///
    /// If a dead branch is a [`BranchKind::Effect`](super::BranchKind::Effect).
    pub fn remove_dead_code(&mut self, live: &LiveCodeOf<C>) -> bool {
        let (mut insts, mut operands, mut has_changed) = (Sink::new(), Sink::new(), false);
        let mut folded = Vec::new();
        for block in self.blocks().collect::<Vec<_>>() {
            has_changed |= self.remove_joins(block, |join| !live.is_value_live(join));
            has_changed |= self.forget_arguments(block, |parameter, input| {
                input.value().is_some() && !live.is_value_live(parameter)
            });
            insts.items.clear();
            self.cfg().instructions(block, &mut insts);
            let Some((last, _)) = insts.items.pop() else { continue };
            for &(inst, _) in &insts.items {
                if !live.is_live(inst) && self.cfg().kind(inst) != InstKind::Phi {
                    self.remove_instruction(inst);
                    has_changed = true;
                }
            }
            let Some(slot) = live.kept_slot(block) else { continue };
            let is_use = |operand| matches!(operand, Operand::Use(_));
            if self.successors(block).len() > 1
                || operands.collect(|out| self.cfg().operands(last, out)).any(is_use)
            {
                assert!(self.make_jump(Edge { from: block, slot }), "a dead branch has an effect");
                folded.extend(live.meeting_point(block).map(|meeting| (block, meeting)));
                has_changed = true;
            }
        }
        // One arm must not become the only way: its debug records would then hold for every run.
        for (from, meeting) in folded {
            let jump = Edge { from, slot: 0 };
            if self.target(jump) != meeting {
                let unread = alloc::vec![Input::Undefined; self.joins(meeting).len()];
                self.redirect_edge(jump, meeting, &unread);
            }
        }
        has_changed
    }

    /// An entry keeps its parameters, so the inputs that are `unwanted`, given their parameter, become
    /// undefined instead. Tells whether there were any.
    fn forget_arguments(
        &mut self,
        block: C::Block,
        unwanted: impl Fn(C::Value, InputOf<C>) -> bool,
    ) -> bool {
        let (vertex, mut has_changed) = (self.vertex(block), false);
        let parameters = &self.joins[vertex].values[..self.joins[vertex].arguments as usize];
        for arc in self.graph.mirror.incoming(vertex).take_while(|_| !parameters.is_empty()) {
            for (input, &parameter) in self.rows[arc].iter_mut().zip(parameters) {
                if unwanted(parameter, *input) {
                    (*input, has_changed) = (Input::Undefined, true);
                }
            }
        }
        if has_changed {
            self.mark_stale(vertex);
        }
        has_changed
    }
}
