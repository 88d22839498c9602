//! Unrolling loops in full.
//!
//! A round takes the innermost loops that one exit ends after a small constant count. Each gets a copy for
//! every back edge that it takes, and the original becomes the last iteration. The code is then simplified,
//! which may leave the loops around them small enough for the next round.

mod simulation;

use alloc::vec::Vec;

use hashbrown::HashSet;
use meetpoint::edit::{Block, Editable, Editor, Inst, Value};
use meetpoint::induction::{LoopOf, Variable};
use meetpoint::meaning::{Constant, Op};
use meetpoint::{Cycle, Edge};
use rustc_hash::FxBuildHasher;

use self::simulation::Count;
use crate::copying::{Repairs, is_copyable};
use crate::cost;
use crate::simplify::simplify_keeping_branches;

/// How deep a nest of loops may be unrolled.
const MOST_ROUNDS: usize = 3;

/// The most that all iterations may cost together, without what will fold: ordinarily, and if the loop's
/// note asks for it.
const MOST_COST: usize = 200;
const MOST_COST_ON_REQUEST: usize = 16_384;

/// The most iterations, and the most lines of all the copies, unless the note asks.
const MOST_ITERATIONS: usize = 64;
const MOST_LINES: usize = 16 * MOST_COST;

/// How many constant additions may lie between a counter's start, or its limit, and what the two share.
const MOST_STEPS: usize = 4;

/// The function may gain as many lines as it has, and so many more.
const SPARE_LINES: usize = 1 << 15;

/// Unrolls in full the loops that have a small constant count, unless their notes forbid it, and simplifies
/// the copies.
///
/// ```
/// # use meetpoint_reference::ssa::{EditableProgram, Joins};
/// let text = "b0: jump b1(0)
///             b1(v0): print v0; v1 = add v0 1; v2 = less v1 3; if v2 b1(v1) b2
///             b2: return v1";
/// let mut code = EditableProgram::new(text.parse()?, Joins::Parameters);
/// assert!(meetpoint_passes::loop_unroll(&mut code));
/// assert_eq!(code.to_program(), "b0: print 0; print 1; print 2; return 3".parse()?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn loop_unroll<C: Editable + ?Sized>(code: &mut C) -> bool {
    crate::improve(code, |editor| {
        let mut room = editor.inst_count() + SPARE_LINES;
        for _ in 0..MOST_ROUNDS {
            let mut frees_outer_loop = false;
            if editor.changes(|editor| frees_outer_loop = round(editor, &mut room)) {
                simplify_keeping_branches(editor);
            }
            if !frees_outer_loop {
                break;
            }
        }
    })
}

/// Whether `cycle` has a counter that starts a constant away from a limit. Most have not, and
/// need no analysis.
fn may_have_count(editor: &Editor, cycle: Cycle) -> bool {
    let (cycles, header) = (editor.cycles(), editor.cycles().header(cycle));
    // What a value is a constant away from. All constants count as near each other.
    let base = |mut value| {
        for _ in 0..MOST_STEPS {
            match editor.matches(value, Op::Offset).or_else(|| editor.matches(value, Op::Add)) {
                Some([from, by]) if editor.constant(by).is_some() => value = from,
                _ => break,
            }
        }
        editor.constant(value).is_none().then_some(value)
    };
    let steps = |input| {
        let op = editor.definition(input).map(|inst| editor.op(inst));
        matches!(
            op,
            Some(Op::Add | Op::Sub | Op::Offset | Op::Trunc | Op::Extract(0) | Op::Checked(_))
        )
    };
    let edge = |is_back| {
        editor.incoming_edges(header).find(|edge| cycles.contains(cycle, edge.from) == is_back)
    };
    let Some((entering, back)) = edge(false).zip(edge(true)) else { return false };
    let counters = editor.inputs(entering).zip(editor.inputs(back)).filter(|it| steps(it.1));
    let starts = HashSet::<_, FxBuildHasher>::from_iter(counters.map(|it| base(it.0)));
    let has_near_limit = |block| {
        let branch = editor.terminator(block);
        match editor.operands_of(branch).next().and_then(|condition| editor.definition(condition)) {
            Some(test) if matches!(editor.op(test), Op::Compare(_)) => {
                editor.operands_of(test).any(|limit| starts.contains(&base(limit)))
            }
            Some(test) if editor.op(test).is_opaque() || editor.op(test) == Op::Load => false,
            _ => editor.operand_count(branch) > 0 && starts.contains(&None),
        }
    };
    let is_exiting = |&block: &Block| {
        editor.only_chooses(block)
            && editor.successors_of(block).any(|it| !cycles.contains(cycle, it))
    };
    cycles.blocks(cycle).filter(is_exiting).any(has_near_limit)
}

struct Unrolling {
    /// The header first.
    blocks: Vec<Block>,
    back_edges: Vec<Edge<Block>>,
    count: usize,
    /// The edge that the last iteration takes.
    exit: Edge<Block>,
    /// Whether no other iteration takes it.
    is_only_last: bool,
}

/// Tells whether a loop has lost all those in it, and so may be for the next round.
fn round(editor: &mut Editor, room: &mut usize) -> bool {
    let (mut plans, mut repairs) = (plans(editor, room), Repairs::new(editor));
    plans.retain(|it| repairs.allow(editor, &it.blocks));
    let (cycles, mut pairs) = (editor.cycles(), Vec::new());
    let mut parents = Vec::from_iter(
        plans.iter().filter_map(|it| cycles.parent(cycles.innermost(it.blocks[0])?)),
    );
    parents.sort_unstable();
    let frees_outer_loop =
        parents.chunk_by(|a, b| a == b).any(|same| cycles.children(same[0]).count() == same.len());
    plans.iter().for_each(|it| _ = unroll(editor, it, &mut pairs));
    if !pairs.is_empty() {
        editor.repair(pairs);
    }
    frees_outer_loop
}

fn plans(editor: &Editor, room: &mut usize) -> Vec<Unrolling> {
    let (cycles, mut plans, mut others) =
        (editor.cycles(), Vec::new(), HashSet::<_, FxBuildHasher>::default());
    for cycle in
        cycles.iter().filter(|&it| cycles.children(it).next().is_none() && cycles.is_reducible(it))
    {
        let (header, hints) = (cycles.header(cycle), editor.loop_hints(cycles.header(cycle)));
        match simulation::count(editor, cycle) {
            _ if editor.is_entry(header) => {}
            Count::AtMost(count, exit) => {
                plans.extend(plan(editor, cycle, (count, exit, false), room))
            }
            Count::TooHigh if hints.unroll != Some(true) => {}
            _ => others.extend(may_have_count(editor, cycle).then_some(header)),
        }
    }
    let loops = if others.is_empty() { Vec::new() } else { editor.analyses().quick_induction() };
    let counted = loops.iter().filter(|found| others.contains(&found.header)).filter_map(|found| {
        let (cycle, most) = (cycles.innermost(found.header)?, found.most_back_edges?);
        let count = most.to_u64().filter(|&count| count < MOST_COST_ON_REQUEST as u64)? as usize;
        let exit = found.exits.iter().find(|exit| exit.back_edges == Some(most))?.edge;
        let is_only_last = editor.out_degree(exit.from) == 2
            && found.exits.iter().filter(|it| it.edge == exit).count() == 1;
        let is_cheap = count < MOST_ITERATIONS
            && (count + 1) * lasting_cost(editor, found, cycle) <= MOST_COST;
        let is_wanted =
            is_cheap || count == 0 || editor.loop_hints(found.header).unroll == Some(true);
        is_wanted.then(|| plan(editor, cycle, (count, exit, is_only_last), room))?
    });
    plans.extend(counted);
    plans
}

fn plan(
    editor: &Editor,
    cycle: Cycle,
    (count, exit, is_only_last): (usize, Edge<Block>, bool),
    room: &mut usize,
) -> Option<Unrolling> {
    let (cycles, header) = (editor.cycles(), editor.cycles().header(cycle));
    let blocks = Vec::from_iter(cycles.blocks(cycle));
    let mut insts = blocks.iter().flat_map(|&block| editor.instructions_of(block));
    let lines = |&block: &Block| editor.lines(block).count() + editor.joins(block).len();
    let lines = count * blocks.iter().map(lines).sum::<usize>();
    let most_lines = match editor.loop_hints(header).unroll {
        Some(is_wanted) => MOST_COST_ON_REQUEST * usize::from(is_wanted),
        None => MOST_LINES,
    };
    if lines > most_lines
        || !insts.all(|inst| is_copyable(editor, inst))
        || !editor.only_chooses(exit.from)
    {
        return None;
    }
    *room = room.checked_sub(lines)?;
    let back_edges = editor.incoming_edges(header).filter(|edge| cycles.contains(cycle, edge.from));
    Some(Unrolling { back_edges: back_edges.collect(), blocks, count, exit, is_only_last })
}

/// What one iteration costs, without the instructions that fold once its counters are constants.
fn lasting_cost(editor: &Editor, found: &LoopOf<Editor>, cycle: Cycle) -> usize {
    let is_constant = |it: &&Variable<Value>| it.start.constant().and(it.step.constant()).is_some();
    let mut known = HashSet::<_, FxBuildHasher>::from_iter(
        found.variables.iter().filter(is_constant).map(|it| it.value),
    );
    let steps = HashSet::<_, FxBuildHasher>::from_iter(found.variables.iter().map(|it| it.value));
    let cost = |inst: Inst| {
        let is_known = |value| {
            known.contains(&value)
                || editor.constant(value).is_some_and(|it| {
                    !matches!(it, Constant::Pointer(_)) || editor.has_contents(value)
                })
        };
        let folds = !editor.op(inst).is_opaque()
            && editor.op(inst) != Op::Store
            && editor.operands_of(inst).all(is_known);
        known.extend(editor.result(inst).filter(|_| folds));
        // An address that steps becomes a constant offset.
        let is_step = editor.op(inst) == Op::Offset
            && editor.result(inst).is_some_and(|it| steps.contains(&it));
        if folds || is_step { 0 } else { cost::of(editor, inst) }
    };
    editor.cycles().blocks(cycle).flat_map(|block| editor.instructions_of(block)).map(cost).sum()
}

/// The loop is still right wherever this stops.
fn unroll(editor: &mut Editor, plan: &Unrolling, pairs: &mut Vec<(Value, Value)>) -> Option<()> {
    let (header, exit) = (plan.blocks[0], plan.exit);
    if !plan.back_edges.iter().all(|&edge| editor.can_redirect(edge, header)) {
        return None;
    }
    let mut entering = Vec::from_iter(
        editor.incoming_edges(header).filter(|edge| !plan.back_edges.contains(edge)),
    );
    for _ in 0..plan.count {
        let copies = editor.clone_without_repair(&plan.blocks, &entering, pairs)?;
        entering = Vec::from_iter(
            plan.back_edges.iter().map(|&edge| Edge { from: copies[edge.from], ..edge }),
        );
        for &edge in &entering {
            let is_led = editor.redirect_edge(edge, header, &Vec::from_iter(editor.inputs(edge)));
            assert!(is_led, "an edge that was led to a copy can be led back");
        }
        let onward = Edge { from: copies[exit.from], slot: usize::from(exit.slot == 0) };
        if plan.is_only_last && editor.make_jump(onward) {
            entering
                .iter_mut()
                .filter(|edge| edge.from == onward.from)
                .for_each(|edge| edge.slot = 0);
        }
    }
    editor.make_jump(exit).then_some(())
}
