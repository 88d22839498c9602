//! The sparse solver from uses to definitions.
//!
//! # Definition
//!
//! A value's state is the join of what its reachable uses *demand* of it. An input of a phi or an
//! argument of a branch demands whatever is demanded of the value that receives it.
//!
//! # Algorithm
//!
//! Every instruction is asked once, in the order of a backward [`Schedule`], and again whenever the
//! state of one of its results has changed. At most `MOST_CHANGES` sweeps change a value.

use super::{Cells, MOST_CHANGES, States, ValueSolution};
use crate::Numbering;
use crate::code::{InstKind, Snapshot};
use crate::cycles::Rank;
use crate::dataflow::schedule::{Schedule, mirrored};
use crate::dataflow::worklist::Worklist;
use crate::dataflow::{Direction, Lattice};
use crate::function::{Body, Join, Role};
use crate::index::{Block, Index, Inst, Packed, Table, Value};

/// A sparse analysis from uses to definitions, such as which bits of each value matter, for
/// instructions of type `I` and values of type `V`.
///
/// The solver deals with phis and block parameters, and leaves unreachable code out.
///
/// ```
/// use meetpoint::code::Analyses;
/// use meetpoint::dataflow::{States, Union, UseAnalysis};
/// use meetpoint_reference::ssa::Program;
///
/// /// The instructions without a result that each value comes to.
/// struct Sinks<'a>(&'a Analyses<'a, Program>);
///
/// impl UseAnalysis<usize, u32> for Sinks<'_> {
///     type State = Union;
///
///     fn unknown(&self, _: u32) -> Union {
///         Union(self.0.blocks().iter().flat_map(|&it| self.0.instructions(it)).copied().collect())
///     }
///     fn demand(&self, inst: usize, _: usize, _: u32, states: &impl States<u32, Union>) -> Option<Union> {
///         match self.0.results(inst).next() {
///             Some(result) => states.get(result).cloned(),
///             None => Some(Union([inst].into_iter().collect())),
///         }
///     }
/// }
///
/// let code: Program = "b0(v0 v1): v2 = op v0; v3 = op v1; return v2".parse().unwrap();
/// let analyses = Analyses::new(&code);
/// let sinks = analyses.solve_uses(&Sinks(&analyses));
/// assert!(sinks.get(0).unwrap().iter().eq([code.inst(0, 2)]) && sinks.get(1).is_none());
/// ```
pub trait UseAnalysis<I, V> {
    /// What is demanded of one value.
    type State: Lattice;

    /// How many sweeps may change a value after the first. One more makes it
    /// [`unknown`](Self::unknown), so no lattice is too high, even if it does not widen.
    const MOST_CHANGES: u8 = MOST_CHANGES;

    /// The highest state, which demands everything of `value`.
    fn unknown(&self, value: V) -> Self::State;

    /// What `inst` demands of the `value` that it reads, if anything. `operand` indexes what
    /// [`Code::operands`](crate::code::Code::operands) writes. The answer must depend only on the
    /// states of the results of `inst`.
    fn demand(
        &self,
        inst: I,
        operand: usize,
        value: V,
        states: &impl States<V, Self::State>,
    ) -> Option<Self::State>;
}

impl<B: Numbering, I: Numbering, V: Numbering> Snapshot<B, I, V> {
    /// Solves `analysis`. The code must be in SSA form, or the answers mean nothing.
    pub fn solve_uses<A>(&self, analysis: &A) -> ValueSolution<B, I, V, A::State>
    where
        A: UseAnalysis<I::Id, V::Id>,
    {
        let (body, flow, joins) = (self.body(), &self.body().flow, self.body().joins());
        let schedule = &Schedule::new(flow, Direction::Backward);
        let is_block_executable: Table<Block, bool> =
            flow.blocks().map(|block| flow.nested_order().rank(block).is_some()).collect();
        let mut solver = Solver {
            snapshot: self,
            body,
            schedule,
            analysis,
            is_reachable: &is_block_executable,
            join_of: Table::filled(body.value_count(), Packed::NONE),
            cells: Cells::new(&self.code.values, A::MOST_CHANGES),
            pending_blocks: Worklist::new(flow.block_count()),
            pending_joins: Worklist::new(joins.all().len()),
            pending_insts: Worklist::new(body.all_insts().len()),
        };
        for join in joins.all() {
            solver.join_of[joins.value(join)] = Packed::some(join);
            solver.pending_joins.insert(join);
        }
        body.all_insts().for_each(|inst| _ = solver.pending_insts.insert(inst));
        schedule.blocks.indices().for_each(|rank| _ = solver.pending_blocks.insert(rank));
        for run in schedule.runs().flat_map(<[_; 2]>::from) {
            let mut rest = run;
            while let Some(rank) = solver.pending_blocks.take_cyclically(&mut rest, run) {
                solver.visit(schedule.blocks[rank]);
            }
        }
        let (snapshot, states) = (self.clone(), solver.cells.states);
        let is_edge_executable = flow.ends().iter().map(|it| is_block_executable[it.0]).collect();
        ValueSolution { snapshot, states, is_block_executable, is_edge_executable }
    }
}

struct Solver<'a, B: Numbering, I: Numbering, V: Numbering, A: UseAnalysis<I::Id, V::Id>> {
    snapshot: &'a Snapshot<B, I, V>,
    body: &'a Body,
    schedule: &'a Schedule,
    analysis: &'a A,
    is_reachable: &'a Table<Block, bool>,
    join_of: Table<Value, Packed<Join>>,
    cells: Cells<'a, V, A::State>,
    pending_blocks: Worklist<Rank>,
    pending_joins: Worklist<Join>,
    /// Numbered from the last instruction, so that they are taken from the bottom up.
    pending_insts: Worklist<Inst>,
}

impl<B: Numbering, I: Numbering, V: Numbering, A> Solver<'_, B, I, V, A>
where
    A: UseAnalysis<I::Id, V::Id>,
{
    fn mirror(&self, inst: Inst) -> Inst {
        Inst::new(self.body.all_insts().len() - 1 - inst.index())
    }

    fn visit(&mut self, block: Block) {
        let Self { snapshot, body, analysis, is_reachable, .. } = *self;
        if !is_reachable[block] {
            return;
        }
        let mut insts = mirrored(body.insts(block), body.all_insts().len());
        while let Some(inst) = self.pending_insts.take(&mut insts).map(|inst| self.mirror(inst)) {
            let operands = body.operands_of(inst).iter().enumerate();
            for (index, op) in operands.filter(|_| body.kind(inst) != InstKind::Phi) {
                let Some(value) = op.value().filter(|_| op.role == Role::Use) else { continue };
                let (inst, id) = (snapshot.id(inst), snapshot.id(value));
                if let Some(state) = analysis.demand(inst, index, id, &self.cells) {
                    self.demand(value, &state, false);
                }
            }
        }
        let mut joins = body.joins().of(block);
        while let Some(join) = self.pending_joins.take(&mut joins) {
            let Some(state) = self.cells.states[body.joins().value(join)].clone() else { continue };
            for &edge in body.flow.incoming(block) {
                let source = body.flow.source(edge);
                let sites = body.joins().inputs(join, edge).filter(|_| is_reachable[source]);
                for value in sites.filter_map(|site| body.operands[site].value()) {
                    self.demand(value, &state, self.schedule.retreats(block, source));
                }
            }
        }
    }

    fn demand(&mut self, value: Value, state: &A::State, widens: bool) {
        let Self { body, analysis, .. } = *self;
        if !self.cells.raise(value, state, widens) {
            return;
        }
        let Some(def) = body.definitions().only(value) else { return };
        let is_news = match (self.join_of[value].get(), def.inst()) {
            (Some(join), _) => self.pending_joins.insert(join),
            (None, Some(inst)) => self.pending_insts.insert(self.mirror(inst)),
            (None, None) => false,
        };
        if is_news {
            self.cells.charge(value, |value| analysis.unknown(value));
            self.pending_blocks.insert(self.schedule.ranks[def.block(body)]);
        }
    }
}
