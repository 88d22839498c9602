//! Applying the plans of the analyses, to the working copy or to an IR.
//!
//! A plan remembers a fingerprint of the code that it was made for, and is refused for any other.

use alloc::vec::Vec;

use super::editor::Definition;
use super::{Block, Editor, Inst, Origins, Refusal, Value, WriteBack};
use crate::code::{Analyses, Code, LiveCode, Operand};
use crate::meaning::{Description, Flags, Head, Op, Term};
use crate::ssa::{
    Construction, CopyPlace, CopySource, DestructRules, Destruction, Location, Reaching, Repair,
    Variables,
};
use crate::{Edge, InstMap, Numbering, Sink, ValueMap, ValueSet};

fn check_current<B, I>(is_current: bool) -> Result<(), Refusal<B, I>> {
    if is_current {
        Ok(())
    } else {
        Err(Refusal::whole("the code has changed since the plan was made"))
    }
}

impl<B: Numbering, I: Numbering, V: Numbering> Origins<B, I, V> {
    /// For ids that a current plan has given.
    pub(super) fn known_block(&self, block: B::Id) -> Block {
        self.block(block).expect("the plan is for this code")
    }

    pub(super) fn known_value(&self, value: V::Id) -> Value {
        self.value(value).expect("the plan is for this code")
    }
}

impl<B: Copy + Eq, V: Numbering> Construction<B, V> {
    /// Carries the plan out. The IR must describe the reads and writes of its variables as loads and stores.
    ///
    /// # Errors
    ///
    /// If the plan was made for other code, or as for [`Editor::rewrite`].
    pub fn apply<C>(&self, code: &mut C) -> Result<(), Refusal<B, C::Inst>>
    where
        C: WriteBack<Block = B> + Variables<Value = V::Id, ValueNumbering = V> + ?Sized,
        V::Id: Into<Term<<C as Code>::Value>>,
    {
        check_current(self.is_for(&*code))?;
        Editor::default().rewrite(code, |editor, origins| {
            let value = |editor: &mut Editor, id: V::Id| match id.into() {
                Term::Value(value) => editor.resolve(origins.known_value(value)),
                Term::Constant(constant) => editor.intern(constant),
            };
            editor.apply_construction(self, |block| origins.known_block(block), value, &[])
        })
    }
}

impl<B: Copy + Eq, I: Copy + Eq, V: Copy + Eq> Repair<B, I, V> {
    /// Carries the plan out.
    ///
    /// # Errors
    ///
    /// If the plan was made for other code, or as for [`Editor::rewrite`].
    pub fn apply<C>(&self, code: &mut C) -> Result<(), Refusal<B, I>>
    where
        C: WriteBack<Block = B, Inst = I, Value = V> + ?Sized,
    {
        check_current(self.fingerprint == Analyses::new(&*code).body().fingerprint())?;
        Editor::default().mend(code, |editor, origins| {
            let pairs = self
                .definitions
                .iter()
                .map(|&pair| <[V; 2]>::from(pair).map(|it| origins.value(it)));
            let pairs = pairs.filter_map(|[original, new]| original.zip(new.or(original)));
            let pairs = Vec::from_iter(pairs);
            // A phi reads after its edge's branch has run, but the working copy's inputs before.
            let read_by_phis = self.rewrites().iter().filter_map(|rewrite| match rewrite.to {
                Reaching::Value(new) if rewrite.read.incoming.is_some() => origins.value(new),
                _ => None,
            });
            let read_by_phis = ValueSet::<Editor>::from_iter(read_by_phis);
            for &(original, new) in pairs.iter().filter(|pair| read_by_phis.contains(pair.1)) {
                editor.pass_own_result(original, new);
            }
            editor.repair(pairs);
            Ok(())
        })
    }
}

impl Editor {
    /// If a branch defines `new`, each edge on which that exists passes it in place of `original`.
    fn pass_own_result(&mut self, original: Value, new: Value) {
        let Some(branch) = self.definition(new).filter(|&it| self.next(it).is_none()) else {
            return;
        };
        for edge in self.edges_from(self.block_of(branch)) {
            let exists = match self.values[new].definition {
                Definition::EdgeResult(_, slot) => slot as usize == edge.slot,
                _ => true,
            };
            for index in 0..self.joins(self.target(edge)).len() {
                if exists && self.input(edge, index) == original {
                    self.set_input(edge, index, new);
                }
            }
        }
    }
}

impl<B: Numbering, I: Numbering, V: Numbering> LiveCode<B, I, V> {
    /// Removes what is dead, as [`Editor::remove_dead_code`] does.
    ///
    /// # Errors
    ///
    /// If other code was marked, or as for [`Editor::rewrite`].
    pub fn apply<C>(&self, code: &mut C) -> Result<bool, Refusal<B::Id, I::Id>>
    where
        C: WriteBack<Block = B::Id, Inst = I::Id, Value = V::Id> + ?Sized,
        C: Code<Numbering = B, InstNumbering = I, ValueNumbering = V>,
    {
        check_current(self.fingerprint() == Analyses::new(&*code).body().fingerprint())?;
        Editor::default().rewrite(code, |editor, origins| {
            let ids = (
                |block: Block| origins.blocks.id(block),
                |inst: Inst| origins.insts.id(inst),
                |value: Value| origins.values[value].expect("a join was read"),
            );
            editor.sweep(self, ids, |block| origins.known_block(block))
        })
    }
}

impl Editor {
    /// Removes the instructions and joins that `role` lets go and nothing live depends on, turns dead
    /// branches into jumps, and tells whether there were any. Blocks that become unreachable stay.
    ///
    /// # Errors
    ///
    /// If `policy` is [`Ignore`](crate::InfiniteLoops::Ignore).
    pub fn remove_dead_code(
        &mut self,
        policy: crate::InfiniteLoops,
        role: impl Fn(&Self, Inst) -> crate::code::InstRole,
    ) -> Result<bool, Refusal> {
        let live = self.analyses().live_code_with(policy, |inst| role(self, inst));
        let live = live.map_err(|unsound| Refusal::whole(alloc::format!("{unsound}")))?;
        self.sweep(&live, (|block| block, |inst| inst, |value| value), |block| block)
    }

    /// The first three functions give the ids that `live` knows, and the last the editor's.
    fn sweep<B: Numbering, I: Numbering, V: Numbering>(
        &mut self,
        live: &LiveCode<B, I, V>,
        (block_id, inst_id, value_id): (
            impl Fn(Block) -> B::Id,
            impl Fn(Inst) -> I::Id,
            impl Fn(Value) -> V::Id,
        ),
        own_block: impl Fn(B::Id) -> Block,
    ) -> Result<bool, Refusal> {
        let (before, mut folded) = (self.revision, Vec::new());
        for block in Vec::from_iter(self.layout()) {
            self.remove_joins(block, |join| !live.is_value_live(value_id(join)));
            self.forget_arguments(block, |argument| !live.is_value_live(value_id(argument)));
            let (last, mut next) = (self.terminator(block), self.previous(self.terminator(block)));
            while let Some(inst) = next {
                next = self.previous(inst);
                if !live.is_live(inst_id(inst)) {
                    self.remove_instruction(inst);
                }
            }
            let Some(slot) = live.kept_slot(block_id(block)) else { continue };
            if self.out_degree(block) > 1 || self.operand_count(last) > 0 {
                if !self.make_jump(Edge { from: block, slot }) {
                    return Err(self.refusal(last, "this branch is called dead, but has an effect"));
                }
                folded.extend(live.meeting_point(block_id(block)).map(|it| (block, own_block(it))));
            }
        }
        // One arm must not become the only way: its debug records would then hold for every run.
        for (from, meeting) in folded {
            if !self.successors_of(from).eq([meeting]) {
                let types: Vec<_> = self.joins(meeting).iter().map(|&join| self.ty(join)).collect();
                let unread: Vec<_> = types.into_iter().map(|ty| self.undefined(ty)).collect();
                self.redirect_edge(Edge { from, slot: 0 }, meeting, &unread);
            }
        }
        Ok(self.revision != before)
    }

    /// An entry keeps its arguments, so the inputs of those that are `unwanted` become undefined instead.
    fn forget_arguments(&mut self, block: Block, unwanted: impl Fn(Value) -> bool) {
        for edge in Vec::from_iter(self.incoming_edges(block).take_while(|_| self.is_entry(block)))
        {
            for index in 0..self.joins(block).len() {
                let argument = self.joins(block)[index];
                if self.constant(self.input(edge, index)).is_none() && unwanted(argument) {
                    let undefined = self.undefined(self.ty(argument));
                    self.set_input(edge, index, undefined);
                }
            }
        }
    }

    /// Replaces every join, and tells whether there were any: with copies if the IR
    /// [has registers](super::Target::has_registers), and otherwise [with slots](Self::demote_joins).
    /// After copies, all that is left to do is to write the code back.
    ///
    /// # Errors
    ///
    /// If some copy has no place. Nothing is then changed.
    pub fn leave_ssa(&mut self) -> Result<bool, Refusal> {
        if !self.target.has_registers {
            return self.demote_joins();
        }
        let plan = self.analyses().destruct_with(&Rules(self)).map_err(|error| {
            Refusal::new(error.block(), None, error.describe(|_| "a block", |_| "a value"))
        })?;
        let literals =
            plan.copies().iter().flat_map(|it| &it.steps).filter_map(|step| literal(step.from));
        let mut reads = InstMap::<Self, Vec<_>>::new();
        literals.for_each(|(inst, _)| {
            _ = reads.get_or_insert_with(inst, || self.listed_reads(inst).map(|it| it.2).collect())
        });
        let ids = (|block| block, Some, |value| value);
        self.apply_destruction(&plan, ids, |_, inst, operand| Some(reads[inst][operand]), Some)
    }

    /// The first three functions turn the plan's ids into the editor's, and the last a value back.
    fn apply_destruction<B: Copy, I: Copy, V: Numbering>(
        &mut self,
        plan: &Destruction<B, I, V>,
        (block, inst, value): (
            impl Fn(B) -> Block,
            impl Fn(I) -> Option<Inst>,
            impl Fn(V::Id) -> Value,
        ),
        literal_at: impl Fn(&mut Self, I, usize) -> Option<Value>,
        value_id: impl Fn(Value) -> Option<V::Id>,
    ) -> Result<bool, Refusal> {
        let like = |this: &mut Self, like| this.add_value(this.ty(value(like)), Definition::None);
        let temporaries: Vec<_> = plan.temporaries().iter().map(|&it| like(self, it)).collect();
        let at = |location: Location<V::Id>| match location {
            Location::Value(id) => value(id),
            Location::Temporary(index) => temporaries[index],
        };
        let mut lists = Vec::new();
        for copies in plan.copies() {
            let next = match copies.place {
                CopyPlace::Start(it) => self.start(block(it)).map(Ok),
                CopyPlace::Before(it) => inst(it).map(Ok),
                CopyPlace::Edge(Edge { from, slot }) => Some(Edge { from: block(from), slot })
                    .filter(|&edge| self.can_insert_block(edge))
                    .map(Err),
                CopyPlace::End(it) => Some(Ok(self.terminator(block(it)))),
            };
            let steps = copies.steps.iter().map(|step| match step.from {
                CopySource::Location(from) => Some((at(step.to), at(from))),
                CopySource::Literal { inst, operand } => Some((
                    at(step.to),
                    literal_at(self, inst, operand).filter(|&it| !self.is_made(it))?,
                )),
                CopySource::Part { .. } => None,
            });
            let steps: Option<Vec<_>> = steps.collect();
            lists.push(
                next.zip(steps)
                    .ok_or_else(|| Refusal::whole("the IR has no place for one of the copies"))?,
            );
        }
        let before = self.revision;
        for block in Vec::from_iter(self.layout()) {
            self.remove_joins(block, |_| true);
            // Only an entry has joins left. The copies have set them, so its edges must not.
            for edge in Vec::from_iter(self.incoming_edges(block)) {
                for index in 0..self.joins(block).len() {
                    self.set_input(edge, index, self.joins(block)[index]);
                }
            }
        }
        let values = self
            .values
            .indices()
            .filter(|&it| self.resolve(it) == it && self.constant(it).is_none());
        let names: ValueMap<Self, _> =
            values.filter_map(|it| Some((it, value(plan.rename(value_id(it)?))))).collect();
        for (next, steps) in lists {
            let next = next.unwrap_or_else(|edge| {
                let middle = self.split_edge(edge).expect("it can be split");
                self.terminator(middle)
            });
            for (to, from) in steps {
                let copy =
                    self.insert(next, Head::new(Op::Copy, Flags::NONE), Some(self.ty(to)), &[from]);
                self.pool[self.insts[copy].start as usize] = to;
            }
        }
        for (old, &new) in names
            .iter()
            .filter(|&(old, &new)| old != new && self.constant(new).is_none())
            .collect::<Vec<_>>()
        {
            self.replace_value(old, new);
        }
        for inst in self.all_instructions() {
            self.insts[inst]
                .results()
                .for_each(|place| self.pool[place] = self.resolve(self.pool[place]));
        }
        self.has_left_ssa = self.revision != before;
        Ok(self.has_left_ssa)
    }
}

fn literal<I, V>(source: CopySource<I, V>) -> Option<(I, usize)> {
    if let CopySource::Literal { inst, operand } = source { Some((inst, operand)) } else { None }
}

/// Values of one type may share a register.
struct Rules<'e>(&'e Editor);

impl DestructRules<Block, Inst, Value> for Rules<'_> {
    fn can_share(&self, a: Value, b: Value) -> bool {
        self.0.ty(a) == self.0.ty(b)
    }

    fn can_split(&self, edge: Edge<Block>) -> bool {
        self.0.can_insert_block(edge)
    }

    fn is_made_on_edge(&self, inst: Inst, operand: usize) -> bool {
        let is_made =
            |(_, _, input)| self.0.is_made(input) || self.0.definition(input) == Some(inst);
        self.0.op(inst).is_opaque() && self.0.listed_reads(inst).nth(operand).is_some_and(is_made)
    }
}

impl<B: Copy + Eq, I: Copy + Eq, V: Numbering> Destruction<B, I, V> {
    /// Carries the plan out, and tells whether the code had any joins. In an IR without
    /// [registers](super::Target::has_registers), every join gets a slot instead.
    ///
    /// # Errors
    ///
    /// If the plan was made for other code, a copy has no place or reads part of a value, or as for
    /// [`Editor::rewrite`].
    pub fn apply<C>(&self, code: &mut C) -> Result<bool, Refusal<B, I>>
    where
        C: WriteBack<Block = B, Inst = I, Value = V::Id, ValueNumbering = V> + ?Sized,
    {
        check_current(self.fingerprint == Analyses::new(&*code).body().fingerprint())?;
        let mut constants = InstMap::<C, Vec<_>>::new();
        for (inst, _) in
            self.copies().iter().flat_map(|it| &it.steps).filter_map(|step| literal(step.from))
        {
            constants.get_or_insert_with(inst, || {
                let mut it = Description::default();
                code.describe(inst, &mut it);
                let mut passed = it.passed.into_iter();
                let is_passed = |it| {
                    matches!(
                        it,
                        Operand::Argument { value: None, .. }
                            | Operand::Incoming { value: None, .. }
                    )
                };
                let mut operands = Sink::new();
                operands
                    .collect(|out| code.operands(inst, out))
                    .map(|it| is_passed(it).then(|| passed.next()).flatten())
                    .collect()
            });
        }
        Editor::default().rewrite(code, |editor, origins| {
            if !editor.target.has_registers {
                return editor.demote_joins();
            } else if editor.values.indices().any(|value| editor.resolve(value) != value) {
                // The plan gives registers to constants that the working copy holds as such.
                return editor.leave_ssa();
            }
            let ids =
                (|it| origins.known_block(it), |it| origins.inst(it), |it| origins.known_value(it));
            let literal = |editor: &mut Editor, inst, operand: usize| {
                Some(editor.intern(constants[inst][operand]?))
            };
            editor.apply_destruction(self, ids, literal, |value| *origins.values.get(value)?)
        })
    }
}
