//! Counting the iterations of an innermost loop by running it on what is constant.
//!
//! This needs no analysis, and finds counts that no induction variable gives: that of a loop which halves a
//! number, or of one that goes round once to fetch what then ends it, as a flattened iterator does.

use alloc::vec::Vec;

use hashbrown::HashMap;
use meetpoint::edit::{Block, Editor, Value};
use meetpoint::meaning::{Constant, Op, fold, taken_slot};
use meetpoint::{Cycle, Edge};
use rustc_hash::FxBuildHasher;

use super::{MOST_COST, MOST_ITERATIONS, MOST_LINES};
use crate::cost;

pub(super) enum Count {
    /// After at most so many back edges, an iteration that gets as far as this exit takes it.
    AtMost(usize, Edge<Block>),
    /// It goes on for longer than is worth unrolling.
    TooHigh,
    Unknown,
}

/// What the joins of a block hold, where that is a known integer.
type Inputs = Vec<Option<Constant>>;

/// How an iteration ends.
enum End {
    Leaves(Edge<Block>),
    Repeats(Inputs),
    /// It repeats, but no exit was decided on its way.
    Wanders(Inputs),
    Unknown,
}

struct Run<'e> {
    editor: &'e Editor,
    cycle: Cycle,
    known: HashMap<Value, Constant, FxBuildHasher>,
    /// How many instructions have run, and what those cost that did not fold.
    steps: usize,
    cost: usize,
}

pub(super) fn count(editor: &Editor, cycle: Cycle) -> Count {
    let mut run = Run { editor, cycle, known: HashMap::default(), steps: 0, cost: 0 };
    let (mut inputs, later) = (run.passed_to_header(false), run.passed_to_header(true));
    let is_blind = |inputs: &Inputs| inputs.iter().all(Option::is_none);
    for count in 0..MOST_ITERATIONS {
        inputs = match if is_blind(&inputs) { End::Unknown } else { run.iteration(&inputs) } {
            _ if run.cost > MOST_COST || run.steps > MOST_LINES => return Count::TooHigh,
            End::Leaves(exit) => return Count::AtMost(count, exit),
            End::Repeats(next) => next,
            End::Wanders(next) if count == 0 && !is_blind(&later) => next,
            End::Unknown if count == 0 => later.clone(),
            _ => return Count::Unknown,
        };
    }
    Count::TooHigh
}

impl Run<'_> {
    /// What all the back edges pass, or all the others.
    fn passed_to_header(&self, is_back: bool) -> Inputs {
        let (editor, header) = (self.editor, self.editor.cycles().header(self.cycle));
        let edges = editor.incoming_edges(header).filter(|it| self.contains(it.from) == is_back);
        let agreed = |index| {
            let inputs = edges.clone().map(|edge| self.number(editor.input(edge, index)));
            inputs.reduce(|a, b| a.filter(|_| a == b)).flatten()
        };
        (0..editor.joins(header).len()).map(agreed).collect()
    }

    fn contains(&self, block: Block) -> bool {
        self.editor.cycles().contains(self.cycle, block)
    }

    fn number(&self, value: Value) -> Option<Constant> {
        self.editor.int(value).map(Constant::Int).or_else(|| self.known.get(&value).copied())
    }

    /// Where a branch is not decided and only one of its edges stays in the loop, it follows that.
    fn iteration(&mut self, inputs: &Inputs) -> End {
        let (editor, header) = (self.editor, self.editor.cycles().header(self.cycle));
        let (mut block, mut inputs, mut has_decided) = (header, inputs.clone(), false);
        self.known.clear();
        loop {
            let joins = editor.joins(block).iter().zip(inputs);
            self.known.extend(joins.filter_map(|(&join, input)| Some((join, input?))));
            self.compute(block);
            let branch = editor.terminator(block);
            let operand = |index| self.number(editor.operand(branch, index));
            let taken = taken_slot(editor.op(branch), editor.operand_count(branch), operand);
            let mut staying =
                editor.edges_from(block).filter(|&it| self.contains(editor.target(it)));
            let only = staying.next().filter(|_| staying.next().is_none());
            let Some(edge) = taken.map(|slot| Edge { from: block, slot }).or(only) else {
                return End::Unknown;
            };
            has_decided |= taken.is_some() && only.is_some();
            self.cost += usize::from(taken.is_none()) * cost::of(editor, branch);
            inputs = editor.inputs(edge).map(|input| self.number(input)).collect();
            block = editor.target(edge);
            if !self.contains(block) {
                return End::Leaves(edge);
            } else if block == header {
                return if has_decided { End::Repeats(inputs) } else { End::Wanders(inputs) };
            }
        }
    }

    fn compute(&mut self, block: Block) {
        let (editor, branch) = (self.editor, self.editor.terminator(block));
        for inst in editor.instructions_of(block).filter(|&inst| inst != branch) {
            let (op, operand) = (editor.op(inst), |index| self.number(editor.operand(inst, index)));
            // What folds to a number may be poison, which a `Freeze` could make another.
            let folded = editor.result(inst).filter(|_| op != Op::Freeze).and_then(|result| {
                let found = fold(op, editor.flags(inst), editor.ty(result), 0, operand)?;
                found.as_int().map(|_| (result, found))
            });
            let is_constant_step =
                op == Op::Offset && (1..editor.operand_count(inst)).all(|it| operand(it).is_some());
            self.cost +=
                if folded.is_some() || is_constant_step { 0 } else { cost::of(editor, inst) };
            self.steps += 1;
            self.known.extend(folded);
        }
    }
}
