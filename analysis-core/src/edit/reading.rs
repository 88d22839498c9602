//! The working copy as the analyses see it, and the cache of their results.

use alloc::boxed::Box;
use alloc::sync::Arc;

use once_cell::race::OnceBox;

use super::editor::{Definition, State, run_of};
use super::{Block, Editor, Inst, Value};
use crate::code::{Analyses, Code, Operand, SnapshotOf};
use crate::function::Meaning;
use crate::meaning::described_behavior;
use crate::meaning::{Argument, Behavior, Constant, Description, OperandRole, Semantics, Type};
use crate::{Cfg, CycleInfo, Dense, DominatorTree, Predecessors, Sink};

#[derive(Default)]
pub(super) struct Cache {
    dominators: OnceBox<Arc<DominatorTree<Dense<Block>>>>,
    cycles: OnceBox<Arc<CycleInfo<Dense<Block>>>>,
    code: OnceBox<(SnapshotOf<Editor>, Arc<Meaning>)>,
}

impl Cache {
    #[inline]
    pub(super) fn forget_code(&mut self) {
        self.code = OnceBox::new();
    }

    #[inline]
    pub(super) fn forget_graph(&mut self) {
        (self.dominators, self.cycles) = Default::default();
    }
}

impl Editor {
    /// The dominator tree, which is kept until the graph changes. Clone the handle to go on using a tree
    /// that you know to be out of date.
    pub fn dominators(&self) -> &Arc<DominatorTree<Dense<Block>>> {
        self.cache.dominators.get_or_init(|| Box::new(Arc::new(DominatorTree::new(self))))
    }

    /// The cycles, which are kept likewise.
    pub fn cycles(&self) -> &Arc<CycleInfo<Dense<Block>>> {
        let find = || Box::new(Arc::new(CycleInfo::from_dominators(self.dominators())));
        self.cache.cycles.get_or_init(find)
    }

    /// The way to every other analysis. What they share is kept until anything changes.
    pub fn analyses(&self) -> Analyses<'_, Self> {
        let parts = self.cache.code.get_or_init(|| Box::new(Analyses::new(self).into_parts()));
        Analyses::of_parts(self, parts.clone())
    }

    /// What `Code` lists as read by `inst`, in order: the slot of the edge if it is an input, the index
    /// of the input or the operand, and the value.
    #[inline]
    pub(super) fn listed_reads(
        &self,
        inst: Inst,
    ) -> impl Iterator<Item = (Option<usize>, usize, Value)> {
        let operands =
            self.operands_of(inst).enumerate().filter(|&(_, it)| self.constant(it).is_none());
        let inputs = self
            .edges_of(inst)
            .flat_map(|(slot, row)| row.enumerate().map(move |(at, it)| (Some(slot), at, it)));
        operands.map(|(index, value)| (None, index, value)).chain(inputs)
    }

    /// The slot and the inputs of each edge that `inst` takes.
    #[inline]
    fn edges_of(&self, inst: Inst) -> impl Iterator<Item = (usize, impl Iterator<Item = Value>)> {
        let is_last = self.insts[inst].next.get().is_none();
        let edges =
            if is_last { self.mirror.outgoing(self.block_of(inst)) } else { Default::default() };
        edges.map(|edge| self.row(edge)).enumerate()
    }

    /// `input` of an edge out of `branch`, as a constant. To the analyses, a branch makes its own result.
    #[inline]
    fn passed(&self, branch: Inst, input: Value) -> Option<Constant> {
        let is_own = self.definition(input) == Some(branch);
        if is_own {
            Some(Constant::Made(self.ty(input), input.0))
        } else {
            self.constant(input).copied()
        }
    }
}

impl Cfg for Editor {
    type Block = Block;
    type Numbering = Dense<Block>;

    fn entries(&self, out: &mut Sink<Block>) {
        out.extend(&self.entries);
    }

    #[inline]
    fn successors(&self, block: Block, out: &mut Sink<Block>) {
        out.extend(self.successors_of(block));
    }

    fn blocks(&self, out: &mut Sink<Block>) {
        out.extend(self.layout());
    }

    fn block_count_hint(&self) -> usize {
        self.blocks.len()
    }
}

impl Predecessors for Editor {
    fn predecessors(&self, block: Block, out: &mut Sink<Block>) {
        out.extend(self.incoming_edges(block).map(|edge| edge.from));
    }
}

impl Code for Editor {
    type Inst = Inst;
    type InstNumbering = Dense<Inst>;
    type Value = Value;
    type ValueNumbering = Dense<Value>;

    #[inline]
    fn parameters(&self, block: Block, out: &mut Sink<Value>) {
        out.extend(self.joins(block));
    }

    #[inline]
    fn instructions(&self, block: Block, out: &mut Sink<Inst>) {
        out.extend(self.instructions_of(block));
    }

    #[inline]
    fn operands(&self, inst: Inst, out: &mut Sink<Operand<Block, Value>>) {
        out.extend(
            self.operands_of(inst).filter(|&it| self.constant(it).is_none()).map(Operand::Use),
        );
        for (slot, row) in self.edges_of(inst) {
            let values = row.map(|input| self.passed(inst, input).is_none().then_some(input));
            out.extend(values.enumerate().map(|(index, value)| Operand::Argument {
                slot,
                index,
                value,
            }));
        }
        out.extend(self.results(inst).iter().map(|&value| match self.values[value].definition {
            Definition::EdgeResult(_, slot) => Operand::EdgeDef { value, slot: slot as usize },
            _ if self.values[value].is_early => Operand::EarlyDef(value),
            _ => Operand::Def(value),
        }));
    }

    fn same_constant(&self, inst: Inst, first: usize, second: usize) -> bool {
        let input = |index| self.listed_reads(inst).nth(index).map(|(.., value)| value);
        input(first) == input(second)
    }
}

impl Semantics for Editor {
    #[inline]
    fn describe(&self, inst: Inst, out: &mut Description<Value>) {
        let data = &self.insts[inst];
        out.head = data.head;
        self.operands_of(inst).for_each(|operand| out.operands.push(self.term(operand)));
        for (_, row) in self.edges_of(inst) {
            out.passed.extend(row.filter_map(|input| self.passed(inst, input)));
        }
        if data.head.op.is_opaque() {
            out.head.behavior |= self.flaws_of_opaque(inst);
        }
        if data.extra != 0 {
            let extra = self.extra(inst);
            (out.detail, out.has_detail) = (extra.detail, true);
            if !out.is_brief {
                (out.detail.bounds, out.tags) = (self.bounds_of(inst), self.tags(inst));
                out.locations.extend_from_slice(run_of(&self.locations, &extra.locations));
                out.fields.extend_from_slice(self.fields(inst));
            }
            for &(index, role) in run_of(&self.roles, &extra.roles) {
                out.roles.extend(out.operands[index as usize].value().map(|value| (value, role)));
            }
        }
    }

    fn behavior(&self, inst: Inst, roles: &mut Sink<(Value, OperandRole)>) -> Behavior {
        described_behavior(self, inst, roles)
    }

    #[inline]
    fn value_type(&self, value: Value) -> Type {
        self.ty(value)
    }

    fn argument(&self, argument: Value) -> Argument {
        self.promises_of(argument).0
    }

    fn is_well_defined_argument(&self, argument: Value) -> bool {
        self.promises_of(argument).1 || !self.target.has_poison
    }
}

impl Editor {
    /// The [bounds](Description::bounded) that are promised for `value`, as a result or as an argument.
    #[inline]
    pub fn bounds(&self, value: Value) -> Option<(u64, u64)> {
        match self.definition(value) {
            Some(inst) => self.bounds_of(inst),
            None => self
                .promises_of(value)
                .0
                .bounds
                .filter(|_| self.home(value).is_some_and(|it| self.in_degree(it) == 0)),
        }
    }

    #[inline]
    fn bounds_of(&self, inst: Inst) -> Option<(u64, u64)> {
        self.extra(inst).detail.bounds.filter(|_| self.insts[inst].state == State::Same)
    }

    pub(super) fn promises_of(&self, argument: Value) -> (Argument, bool) {
        let Definition::Argument(_, index) = self.values[argument].definition else {
            return Default::default();
        };
        self.arguments[index as usize]
    }
}
