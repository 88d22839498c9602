//! The check of `if`, `switch` and `loop` statements.

use std::collections::{BTreeMap, BTreeSet};

use meetpoint::structure::statements::{Step, Style};

use super::layout::each_reachable_block_once;
use crate::definitions::is_reducible;
use crate::{Failure, Graph};

/// Checks that every walk through `yours` visits the blocks that the same walk through `graph` does. It tries
/// each successor of each block with all values that the flags can have there, so it is a proof for that graph.
///
/// Each reachable block must stand once, and no flag may be read before it is set; with several entries,
/// flag 0 starts as the index of one. A loop that claims to be a `while` must be one. In the labelled style, a
/// reducible graph with one entry must have no `Set`, and a run that leaves a scope by its end must come to the
/// merge point, if it names one. The strict style must have no `Block`, and jump only by the innermost loop.
pub fn statements<'a>(
    graph: &Graph,
    style: Style,
    yours: impl IntoIterator<Item = Step<'a, usize>>,
) -> Result<(), Failure> {
    let steps = Vec::from_iter(yours);
    let check =
        |machine: Machine<'_>| machine.follows(graph).and_then(|()| machine.is_in_style(graph));
    Machine::new(&steps, style).and_then(check).map_err(|why| {
        let listing: String =
            steps.iter().zip(0..).map(|(step, at)| format!("\n{at:4} {step:?}")).collect();
        Failure::new(format!("wrong statements for {graph}: {why}{listing}"))
    })
}

/// Those that have been set.
type Flags = BTreeMap<u32, u32>;

/// Runs steps, each of which is named by its index. A scope is named by the step that opens it.
struct Machine<'a> {
    steps: &'a [Step<'a, usize>],
    style: Style,
    /// For an arm or an end, its scope. For a jump, the scope that it names.
    scopes: BTreeMap<usize, usize>,
    ends: BTreeMap<usize, usize>,
    /// By branch and case.
    arms: BTreeMap<(usize, u32), usize>,
}

impl<'a> Machine<'a> {
    fn new(steps: &'a [Step<'a, usize>], style: Style) -> Result<Self, String> {
        let (scopes, ends, arms) = Default::default();
        let (mut this, mut open) = (Self { steps, style, scopes, ends, arms }, Vec::new());
        let is_loop = |scope: &usize| matches!(steps[*scope], Step::Loop { .. });
        let is_branch = |scope: &usize| matches!(steps[*scope], Step::Branch { .. });
        for (at, &step) in steps.iter().enumerate() {
            if at > 0 && is_branch(&(at - 1)) && !matches!(step, Step::Arm(_) | Step::End) {
                return Err(format!("step {at} is in no arm of its branch"));
            }
            match step {
                Step::Code(_) | Step::Set { .. } => {}
                Step::Block | Step::Loop { .. } | Step::Branch { .. } => open.push(at),
                Step::Arm(cases) => {
                    let branch = open.last().copied().filter(is_branch);
                    let branch = branch.ok_or(format!("step {at} is an arm of no branch"))?;
                    this.scopes.insert(at, branch);
                    if cases.iter().any(|&case| this.arms.insert((branch, case), at).is_some()) {
                        return Err(format!("step {at} repeats a case"));
                    }
                }
                Step::End => {
                    let scope = open.pop().ok_or(format!("step {at} ends no scope"))?;
                    this.scopes.insert(at, scope);
                    this.ends.insert(scope, at);
                }
                Step::Break(depth) | Step::Continue(depth) => {
                    let scope = open.iter().copied().nth_back(depth as usize);
                    let scope = scope.ok_or(format!("step {at} has no scope at depth {depth}"))?;
                    if step == Step::Continue(depth) && !is_loop(&scope) {
                        return Err(format!("step {at} restarts what is no loop"));
                    }
                    if style == Style::Strict && open.iter().copied().rfind(is_loop) != Some(scope)
                    {
                        return Err(format!("step {at} does not name the innermost loop"));
                    }
                    this.scopes.insert(at, scope);
                }
            }
        }
        open.pop().map_or(Ok(this), |at| Err(format!("the scope at step {at} never ends")))
    }

    /// Runs from step `at`, with this `slot` picked, up to the next code. That must be the block `wanted`.
    fn run(
        &self,
        mut at: usize,
        slot: Option<u32>,
        mut flags: Flags,
        wanted: usize,
    ) -> Result<(usize, Flags), String> {
        let mut iterations = BTreeSet::new();
        let leave = |scope: usize| match self.steps[scope] {
            Step::Loop { merge: Some(merge), .. } | Step::Branch { merge: Some(merge), .. }
                if self.style == Style::Labelled && merge != wanted =>
            {
                Err(format!("leaves the scope at step {scope}, whose merge point is {merge}"))
            }
            _ => Ok(self.ends[&scope] + 1),
        };
        loop {
            at = match *self.steps.get(at).ok_or("falls off the end")? {
                Step::Code(block) if block == wanted => return Ok((at, flags)),
                Step::Code(block) => return Err(format!("comes to block {block}")),
                Step::Loop { .. } if !iterations.insert((at, flags.clone())) => {
                    return Err(format!("spins for ever at step {at}"));
                }
                Step::Block | Step::Loop { .. } => at + 1,
                Step::Branch { flag, .. } => {
                    let case = flag.map_or(slot, |flag| flags.get(&flag).copied());
                    let case = case.ok_or_else(|| format!("tests what is not set at step {at}"))?;
                    self.arms.get(&(at, case)).map_or_else(|| leave(at), |arm| Ok(arm + 1))?
                }
                Step::End if matches!(self.steps[self.scopes[&at]], Step::Loop { .. }) => {
                    self.scopes[&at]
                }
                Step::Continue(_) => self.scopes[&at],
                Step::Arm(_) | Step::End | Step::Break(_) => leave(self.scopes[&at])?,
                Step::Set { flag, value } => {
                    flags.insert(flag, value);
                    at + 1
                }
            };
        }
    }

    fn follows(&self, graph: &Graph) -> Result<(), String> {
        let block =
            |step: &Step<'_, usize>| if let Step::Code(it) = *step { Some(it) } else { None };
        each_reachable_block_once(graph, self.steps.iter().filter_map(block))?;
        let (mut pending, mut seen) = (Vec::new(), BTreeSet::new());
        for (&entry, index) in graph.entries().iter().zip(0..) {
            let flags = Flags::from_iter((graph.entries().len() > 1).then_some((0, index)));
            let state = self.run(0, None, flags, entry);
            pending.push((entry, state.map_err(|why| format!("the start at {entry} {why}"))?));
        }
        while let Some((from, (at, flags))) = pending.pop() {
            if !seen.insert((at, flags.clone())) {
                continue;
            }
            for (&to, slot) in graph.successors(from).iter().zip(0..) {
                let state = self.run(at + 1, Some(slot), flags.clone(), to);
                pending.push((to, state.map_err(|why| format!("the edge {from} -> {to} {why}"))?));
            }
        }
        Ok(())
    }

    fn is_in_style(&self, graph: &Graph) -> Result<(), String> {
        use Step::*;
        for (at, step) in self.steps.iter().enumerate() {
            let &Loop { goes_on: Some(slot), .. } = step else { continue };
            let is_while = matches!(
                self.steps[at + 1..],
                [Code(_), Branch { flag: None, .. }, Arm(&[_]), Break(1), Arm(&[on]), End, ..] if on == slot
            );
            if !is_while {
                return Err(format!("the loop at step {at} is no `while` on slot {slot}"));
            }
        }
        let sets = self.steps.iter().any(|step| matches!(step, Set { .. }));
        match self.style {
            Style::Strict if self.steps.contains(&Block) => Err("it has a block".into()),
            Style::Labelled if sets && graph.entries().len() < 2 && is_reducible(graph) => {
                Err("it sets a flag, though the graph is reducible".into())
            }
            _ => Ok(()),
        }
    }
}
