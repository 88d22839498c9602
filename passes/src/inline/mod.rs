//! The inliner.
//!
//! # Algorithm
//!
//! Every function is simplified first. They are then taken by *level*: one above the highest of their
//! callees', those in their own component apart. A function refines its calls by the summaries below it,
//! inlines those that the policy picks, and is simplified again. The functions of a level read only lower
//! ones, and counts change only between levels, so they can run in any order, or at once.
//!
//! # Complexity
//!
//! Budgets keep the module within a constant factor of its size.

mod policy;
mod tail_calls;
mod unreferenced;

use alloc::vec;
use alloc::vec::Vec;

use hashbrown::HashMap;
use meetpoint::calls::{CallGraph, Inlining, Member, Outline, Summary};
use meetpoint::edit::{Editor, PackedEditor};
use meetpoint::meaning::Op;
use rustc_hash::FxBuildHasher;

pub use self::policy::Candidate;
use crate::executor::{Executor, for_each, in_turn};
use crate::simplify::simplify_keeping_branches;
use crate::sroa::sroa_keeping_copies;
use crate::{dse, improve, jump_threading, loop_unroll};

/// Inlining can make calls direct, or show that they are worth it, which the next round sees.
const MOST_ROUNDS: usize = 3;

/// The most lines that a caller may grow to, unless a callee insists.
const MOST_CALLER_LINES: usize = 30_000;

/// The module may grow to this many times its lines, and so many more.
const MOST_GROWTH: usize = 3;
const SPARE_LINES: usize = 100_000;

/// The most bytes of slots that a callee may bring to a caller, and to one that is recursive.
const MOST_SLOT_BYTES: u64 = 1 << 16;
const MOST_RECURSIVE_SLOT_BYTES: u64 = 1 << 10;

const MOST_REFINED_COST: usize = 400;

pub(crate) type Policy = dyn Fn(&Candidate<'_>) -> bool + Send + Sync;

/// Inlines the calls that are [worth it](Candidate::is_worth_it), bottom-up, and simplifies each function.
///
/// Private functions that nothing refers to any more lose their bodies. Each call that stays is described
/// by the [summary](Summary) of its callee, for the passes that follow. For another policy, or for
/// threads, use [`Pass::inlining`](crate::Pass::inlining) in a pipeline.
pub fn inline(module: &mut [Member<PackedEditor>]) {
    run(module, &|candidate| candidate.is_worth_it(), in_turn);
}

/// All that is done to a function that calls nothing.
pub(crate) fn clean_up(editor: &mut Editor) {
    sroa_keeping_copies(editor);
    simplify_keeping_branches(editor);
    if jump_threading(editor) {
        simplify_keeping_branches(editor);
    }
}

/// What is done once to a function that is small enough to be weighed, since it can shrink that a lot.
fn refine(editor: &mut Editor) {
    if policy::cost(editor) > MOST_REFINED_COST {
        return;
    }
    if loop_unroll(editor) {
        clean_up(editor);
    }
    let has_copy = editor
        .layout()
        .flat_map(|it| editor.instructions_of(it))
        .any(|it| editor.op(it) == Op::CopyMemory);
    if has_copy && dse(editor) {
        clean_up(editor);
    }
}

/// What callers know of a function that is finished.
#[derive(Clone, Default)]
struct Finished {
    summary: Option<Summary>,
    /// Whether each of its calls goes by the summary of its callee.
    has_summaries: bool,
    is_inlinable: bool,
    cost: usize,
    lines: usize,
    slot_bytes: u64,
    parameter_uses: Vec<usize>,
}

/// The module as the functions of one level see it.
struct Below<'a> {
    module: &'a [Member<PackedEditor>],
    finished: &'a [Finished],
    references: &'a [usize],
    graph: &'a CallGraph,
    policy: &'a Policy,
}

struct Job {
    function: u32,
    /// By how many lines it may make the module grow.
    allowance: usize,
    outline: Outline,
    finished: Finished,
}

pub(crate) fn run(module: &mut [Member<PackedEditor>], policy: &Policy, execute: Executor) {
    let (mut outlines, mut lines) = (vec![Outline::default(); module.len()], vec![0; module.len()]);
    let all = (0..).zip(module.iter_mut()).zip(outlines.iter_mut().zip(&mut lines));
    for_each(
        execute,
        all.filter(|it| it.0.1.body.is_some()),
        |((function, Member { symbol, body }), (outline, lines))| {
            improve(body.as_mut().expect("it has a body"), |editor| {
                clean_up(editor);
                if editor.changes(|editor| _ = tail_calls::remove(editor, function, symbol)) {
                    simplify_keeping_branches(editor);
                }
                (*outline, *lines) = (Outline::new(editor), line_count(editor));
            });
        },
    );
    unreferenced::remove(module, &mut outlines);
    let graph = call_graph(module, &outlines);
    let mut references = vec![0; module.len()];
    count(&mut references, outlines.iter(), 1);
    let mut total: usize =
        module.iter().zip(&lines).filter(|it| it.0.body.is_some()).map(|it| it.1).sum();
    let (most_lines, mut finished) =
        (MOST_GROWTH * total + SPARE_LINES, vec![Finished::default(); module.len()]);
    for level in levels(&graph) {
        let room = most_lines.saturating_sub(total) as u64;
        let own_lines: usize = level.iter().map(|&function| lines[function as usize]).sum();
        let mut jobs = Vec::from_iter(level.iter().filter_map(|&function| {
            let body = module[function as usize].body.take()?;
            let allowance = (room * lines[function as usize] as u64 / own_lines as u64) as usize;
            let outline = outlines[function as usize].clone();
            Some((body, Job { function, allowance, outline, finished: Finished::default() }))
        }));
        let below =
            Below { module, finished: &finished, references: &references, graph: &graph, policy };
        for_each(execute, &mut jobs, |(body, job)| {
            _ = improve(body, |editor| below.finish(editor, job))
        });
        let mut named = Vec::new();
        for (body, Job { function, outline, finished: done, .. }) in jobs {
            let index = function as usize;
            count(&mut references, [&outline], 1);
            count(&mut references, [&outlines[index]], -1);
            named.extend(outlines[index].references().map(|it| it as usize));
            total = total + done.lines - lines[index];
            (module[index].body, outlines[index], lines[index], finished[index]) =
                (Some(body), outline, done.lines, done);
        }
        while let Some(index) = named.pop() {
            let is_unused = references.get(index) == Some(&0) && !module[index].symbol.is_root();
            if is_unused && module[index].body.take().is_some() {
                let outline = core::mem::take(&mut outlines[index]);
                count(&mut references, [&outline], -1);
                named.extend(outline.references().map(|it| it as usize));
                total -= core::mem::take(&mut lines[index]);
            }
        }
    }
    unreferenced::remove(module, &mut outlines);
    let graph = call_graph(module, &outlines);
    let (summaries, had_body) =
        (graph.summaries(), |it: &Member<_>| it.symbol.is_root() || it.body.is_some());
    let is_kept = Vec::from_iter(module.iter().map(had_body));
    let is_stale = |function: u32, body: &PackedEditor| {
        let has_news =
            |&callee: &u32| graph.trusted(&summaries, callee) != finished[callee as usize].summary;
        body.has_records()
            || !finished[function as usize].has_summaries
            || graph.callees(function).iter().any(has_news)
    };
    let bodies = (0..)
        .zip(module)
        .filter_map(|(function, it)| it.body.as_mut().filter(|body| is_stale(function, body)));
    for_each(execute, bodies, |body| {
        improve(body, |editor| {
            unreferenced::forget_in_records(editor, &is_kept);
            editor.apply_summaries(|callee| graph.trusted(&summaries, callee));
        });
    });
}

fn call_graph(module: &[Member<PackedEditor>], outlines: &[Outline]) -> CallGraph {
    CallGraph::new(
        module.iter().zip(outlines).map(|(member, outline)| member.map(|_| outline.clone())),
    )
}

fn count<'a>(references: &mut [usize], outlines: impl IntoIterator<Item = &'a Outline>, by: isize) {
    for named in outlines.into_iter().flat_map(Outline::references) {
        if let Some(count) = references.get_mut(named as usize) {
            *count = count.saturating_add_signed(by);
        }
    }
}

/// The functions that have bodies, by level.
fn levels(graph: &CallGraph) -> Vec<Vec<u32>> {
    let (mut above, mut levels) = (vec![0; graph.functions().len()], Vec::<Vec<_>>::new());
    for component in graph.components().filter(|it| graph.outline(it[0]).is_some()) {
        let callees = component.iter().flat_map(|&function| graph.callees(function));
        let level = callees.map(|&callee| above[callee as usize]).max().unwrap_or(0);
        component.iter().for_each(|&function| above[function as usize] = level + 1);
        levels.resize(levels.len().max(level + 1), Vec::new());
        levels[level].extend(component);
    }
    levels
}

/// How much there is to copy: instructions, debug records, joins and inputs.
fn line_count(editor: &Editor) -> usize {
    let lines =
        |block| editor.lines(block).count() + editor.joins(block).len() * editor.in_degree(block);
    editor.layout().map(lines).sum()
}

impl Below<'_> {
    fn finish(&self, editor: &mut Editor, job: &mut Job) {
        let of_callee = |callee: u32| self.finished.get(callee as usize)?.summary;
        let revision = editor.revision();
        let mut summarized_at = revision;
        for _ in 0..MOST_ROUNDS {
            editor.apply_summaries(of_callee);
            summarized_at = editor.revision();
            if !self.inline_calls(editor, job) {
                break;
            }
            editor.remove_unreachable_blocks();
            clean_up(editor);
        }
        refine(editor);
        if editor.revision() != revision {
            job.outline = Outline::new(editor);
        }
        let symbol = &self.module[job.function as usize].symbol;
        let parameters = editor.entry_blocks().iter().flat_map(|&entry| editor.joins(entry));
        let entry = editor.entry_blocks().iter().flat_map(|&entry| editor.instructions_of(entry));
        let slots = entry.filter(|&inst| editor.op(inst) == Op::Slot);
        job.finished = Finished {
            summary: symbol.is_exact().then(|| job.outline.summary(of_callee)),
            has_summaries: editor.revision() == summarized_at
                && !self.graph.is_recursive(job.function),
            is_inlinable: editor.is_inlinable(),
            cost: policy::cost(editor),
            lines: line_count(editor),
            slot_bytes: slots.map(|slot| u64::from(editor.access(slot).size)).sum(),
            parameter_uses: parameters.map(|&parameter| editor.use_count(parameter)).collect(),
        };
    }

    /// Inlines the calls that are there now and are worth it, and tells whether there were any.
    fn inline_calls(&self, editor: &mut Editor, Job { function, allowance, .. }: &mut Job) -> bool {
        let caller = &self.module[*function as usize].symbol;
        let is_recursive = self.graph.is_recursive(*function);
        let most_bytes = if is_recursive { MOST_RECURSIVE_SLOT_BYTES } else { MOST_SLOT_BYTES };
        // Its only call of a function is about to become several.
        let will_be_copied =
            caller.inlining == Inlining::Always && self.references[*function as usize] > 1;
        let (mut chosen, mut lines) = (Vec::new(), line_count(editor));
        for call in editor.all_instructions() {
            let Some(index) = editor.callee(call).map(|callee| callee as usize) else { continue };
            let Some(Member { symbol, body: Some(callee) }) = self.module.get(index) else {
                continue;
            };
            let (known, inlining) =
                (&self.finished[index], symbol.inlining.max(editor.inlining(call)));
            if !known.is_inlinable || !symbol.fits_into(caller) || inlining == Inlining::Never {
                continue;
            }
            let is_only_call = self.references[index] == 1
                && !symbol.is_root()
                && !will_be_copied
                && self.graph.callers(index as u32).len() == 1
                && self.graph.callers(index as u32)[0] == *function
                && editor.use_count(editor.operand(call, 0)) == 1;
            let growth = if is_only_call { 0 } else { known.lines };
            let is_wanted = inlining == Inlining::Always
                || !self.graph.is_recursive(index as u32)
                    && known.slot_bytes <= most_bytes
                    && lines + known.lines <= MOST_CALLER_LINES
                    && (self.policy)(&Candidate {
                        caller: editor,
                        call,
                        callee,
                        parameter_uses: &known.parameter_uses,
                        cost: known.cost,
                        inlining,
                        loop_depth: editor.cycles().block_depth(editor.block_of(call)),
                        is_only_call,
                    });
            if is_wanted && growth <= *allowance {
                (*allowance, lines) = (*allowance - growth, lines + known.lines);
                chosen.push((call, callee, index as u32));
            }
        }
        let mut unpacked = HashMap::<_, _, FxBuildHasher>::default();
        let inlined = chosen.into_iter().rev().filter(|&(call, body, callee)| {
            editor.inline(call, unpacked.entry(callee).or_insert_with(|| body.unpack()), callee)
        });
        inlined.count() > 0
    }
}
