//! Jump threading.
//!
//! # Algorithm
//!
//! A round first plans on the unchanged function: for each edge into a small block that ends in a
//! branch, it works the condition out from what the edge passes and what the branches above it have
//! shown. Then each block is copied once for each outcome, with a jump in place of its branch. Copies
//! take the paths that the originals did, so no step spoils the plan, and SSA form is repaired once.
//!
//! No edge is led past a block that a cycle comes back to. That could give a loop a second entry.
//!
//! # Complexity
//!
//! Near-linear. Rounds, the size of a block, the search for facts and the repair all have budgets.

use alloc::vec;
use alloc::vec::Vec;

use meetpoint::Edge;
use meetpoint::edit::{Block, Editable, Editor, Value};
use meetpoint::meaning::{Behavior, Constant, Op, Term, fold, taken_slot};

use crate::copying::Repairs;
use crate::facts::{self, Fact};
use crate::simplify::tuple_joins::inserted;
use crate::simplify_cfg;

/// An edge that has passed one branch may decide the next.
const MOST_ROUNDS: usize = 4;

/// The most instructions and debug records in a block that is copied, and the most that do real work.
const MOST_LINES: usize = 64;
const MOST_COST: usize = 6;

/// The most copies of one block in a round, and the most inputs on its edges.
const MOST_COPIES: usize = 16;
const MOST_INPUTS: usize = 256;

/// How many dominators of an edge are asked for facts, and how deep a condition is worked out.
const MOST_DOMINATORS: usize = 8;
const MOST_DEPTH: usize = 4;

/// Leads each edge past a branch whose outcome it decides, by copying the small block that the branch ends.
///
/// It makes no loop irreducible, and copies nothing that the IR forbids. Run [`simplify`](crate::simplify)
/// next, to fold what the copies hold.
///
/// ```
/// # use meetpoint_reference::ssa::{EditableProgram, Joins};
/// let text = "b0(v0): if v0 b1 b2
///             b1: print 1; jump b3(1)
///             b2: print 2; jump b3(0)
///             b3(v1): if v1 b4 b5
///             b4: return 4
///             b5: return 5";
/// let mut code = EditableProgram::new(text.parse()?, Joins::Parameters);
/// assert!(meetpoint_passes::jump_threading(&mut code));
/// let expected = "b0(v0): if v0 b1 b2 \n b1: print 1; return 4 \n b2: print 2; return 5";
/// assert_eq!(code.to_program(), expected.parse()?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn jump_threading<C: Editable + ?Sized>(code: &mut C) -> bool {
    crate::improve(code, |editor| _ = (0..MOST_ROUNDS).all(|_| editor.changes(round)))
}

/// Edges into `block` after which it takes `slot`.
struct Thread {
    block: Block,
    slot: usize,
    edges: Vec<Edge<Block>>,
}

fn round(editor: &mut Editor) {
    let (threads, needs_repair) = plan(editor);
    let mut pairs = Vec::new();
    // Later blocks come first, so that a copy inherits the edges that have been threaded.
    for Thread { block, slot, edges } in &threads {
        if let Some(copies) = editor.clone_without_repair(&[*block], edges, &mut pairs) {
            editor.make_jump(Edge { from: copies[*block], slot: *slot });
        }
    }
    if needs_repair {
        editor.repair(pairs);
    }
    if !threads.is_empty() {
        simplify_cfg(editor);
    }
}

/// The threads, in postorder, and whether a value of their blocks is read outside its block.
fn plan(editor: &Editor) -> (Vec<Thread>, bool) {
    let (tree, mut threads) = (editor.dominators(), Vec::new());
    let (mut repairs, mut is_later) = (Repairs::new(editor), vec![false; editor.block_count()]);
    let (mut decided, mut facts) = (Vec::new(), Vec::new());
    for block in tree.postorder() {
        is_later[block.index()] = true;
        let edges = editor.incoming_edges(block);
        if editor.in_degree(block) < 2
            || !matches!(editor.op(editor.terminator(block)), Op::Branch | Op::Switch)
            || edges.clone().any(|edge| is_later[edge.from.index()])
            || !is_small(editor, block)
        {
            continue;
        }
        decided.clear();
        for edge in edges.filter(|edge| tree.is_reachable(edge.from)) {
            let slot = Arrival::new(editor, edge, &mut facts).taken_slot();
            decided.extend(slot.filter(|_| editor.can_redirect(edge, block)).map(|it| (it, edge)));
        }
        if decided.is_empty() || !editor.can_clone(block) {
            continue;
        }
        if repairs.allow(editor, &[block]) {
            decided.sort_by_key(|&(slot, _)| slot);
            threads.extend(decided.chunk_by(|a, b| a.0 == b.0).take(MOST_COPIES).map(|alike| {
                Thread { block, slot: alike[0].0, edges: alike.iter().map(|it| it.1).collect() }
            }));
        }
    }
    (threads, repairs.are_needed())
}

fn is_small(editor: &Editor, block: Block) -> bool {
    let cost = |inst| match editor.op(inst) {
        _ if editor.behavior_of(inst).contains(Behavior::CONVERGENT) => MOST_COST + 1,
        Op::Branch | Op::Switch | Op::LifetimeStart | Op::LifetimeEnd | Op::Assume => 0,
        Op::Extract(_) | Op::Trunc | Op::Bitcast | Op::Compare(_) => 0,
        Op::Call => 3,
        _ => 1,
    };
    let inputs = editor.successors_of(block).map(|target| 1 + editor.joins(target).len());
    editor.lines(block).nth(MOST_LINES).is_none()
        && editor.joins(block).len() + inputs.sum::<usize>() <= MOST_INPUTS
        && editor.instructions_of(block).map(cost).sum::<usize>() <= MOST_COST
        && !editor.is_pinned(block)
}

/// A run that has just taken `edge`.
struct Arrival<'a> {
    editor: &'a Editor,
    edge: Edge<Block>,
    facts: &'a [Fact],
}

impl<'a> Arrival<'a> {
    fn new(editor: &'a Editor, edge: Edge<Block>, facts: &'a mut Vec<Fact>) -> Self {
        facts.clear();
        let above = editor.dominators().ancestors(edge.from).take(MOST_DOMINATORS);
        let entered =
            above.filter(|&block| editor.in_degree(block) == 1 && !editor.is_entry(block));
        for taken in entered.flat_map(|block| editor.incoming_edges(block)).chain([edge]) {
            facts::of_edge(editor, taken, &mut |fact| facts.push(fact));
        }
        Self { editor, edge, facts }
    }

    fn taken_slot(&self) -> Option<usize> {
        let (editor, branch) = (self.editor, self.editor.terminator(self.editor.target(self.edge)));
        match self.evaluate(editor.operand(branch, 0), MOST_DEPTH) {
            Term::Constant(condition) => {
                let case = |index| editor.constant(editor.operand(branch, index)).copied();
                let operand = |index| if index == 0 { Some(condition) } else { case(index) };
                taken_slot(editor.op(branch), editor.operand_count(branch), operand)
            }
            Term::Value(condition) if editor.op(branch) == Op::Branch => {
                Some(usize::from(!self.decides(&Fact::truth(editor, condition, true)?)?))
            }
            Term::Value(_) => None,
        }
    }

    fn decides(&self, question: &Fact) -> Option<bool> {
        self.facts.iter().find_map(|fact| fact.decides(question))
    }

    /// What the edge passes for `value`, if that is a join of its target.
    fn passed(&self, value: Value) -> Value {
        let joins = self.editor.joins(self.editor.target(self.edge));
        let index = joins.iter().position(|&join| join == value);
        index.map_or(value, |index| self.editor.input(self.edge, index))
    }

    fn evaluate(&self, value: Value, depth: usize) -> Term<Value> {
        let (editor, value) = (self.editor, self.passed(value));
        let mut about = self.facts.iter().filter(|fact| fact.left == value);
        let constant = (editor.constant(value).copied())
            .or_else(|| about.find_map(|fact| fact.constant(editor)))
            .or_else(|| self.compute(value, depth.checked_sub(1)?));
        constant.map_or(Term::Value(value), Term::Constant)
    }

    fn compute(&self, value: Value, depth: usize) -> Option<Constant> {
        let (editor, ty) = (self.editor, self.editor.ty(value));
        let inst = editor.definition(value).filter(|&inst| editor.result(inst).is_some())?;
        let (op, passed) = (editor.op(inst), |index| self.passed(editor.operand(inst, index)));
        let constant = |value| self.evaluate(value, depth).constant().copied();
        let folded = || fold(op, editor.flags(inst), ty, 0, |index| constant(passed(index)));
        match op {
            Op::Extract(index) => inserted(editor, passed(0), index)
                .map_or_else(|tuple| editor.constant_field(tuple, index), constant),
            Op::Compare(predicate) => folded().or_else(|| {
                let holds = self.decides(&Fact::new(editor, predicate, passed(0), passed(1)))?;
                Some(Constant::int(ty.width()?, holds.into()))
            }),
            _ => folded(),
        }
    }
}
