//! Checks of block orders and of structured control flow.

use meetpoint::structure::{Jump, Step};

use crate::definitions::{Cycles, reachable};
use crate::{BlockSet, Failure, Graph};

/// Checks that `yours` lists each reachable block once, keeps every cycle together with its header
/// first, and lets only edges to the header of a cycle around them run backwards.
pub fn block_order(graph: &Graph, yours: &[usize]) -> Result<(), Failure> {
    let failure = |why| Failure::new(format!("wrong order {yours:?} for {graph}: {why}"));
    each_reachable_block_once(graph, yours.iter().copied()).map_err(failure)?;
    let position = |block| yours.iter().position(|&listed| listed == block);
    let cycles = Cycles::new(graph);
    for cycle in cycles.all() {
        let run = yours.iter().copied().skip_while(|&block| block != cycle.header);
        if run.take(cycle.blocks.len()).collect::<BlockSet>() != cycle.blocks {
            let (blocks, header) = (&cycle.blocks, cycle.header);
            return Err(failure(format!("the cycle {blocks:?} is not one run from {header}")));
        }
    }
    for (edge, to) in graph.edges().filter(|&(edge, to)| position(to) <= position(edge.from)) {
        let closes = cycles.all().iter().any(|c| c.header == to && c.blocks.contains(edge.from));
        if !closes && position(edge.from).is_some() {
            return Err(failure(format!("the edge {} -> {to} runs backwards", edge.from)));
        }
    }
    Ok(())
}

pub(super) fn each_reachable_block_once(
    graph: &Graph,
    blocks: impl Iterator<Item = usize>,
) -> Result<(), String> {
    let (mut found, expected) = (Vec::from_iter(blocks), Vec::from_iter(reachable(graph).iter()));
    found.sort_unstable();
    if found == expected {
        return Ok(());
    }
    Err(format!("it has the blocks {found:?}, but the reachable ones are {expected:?}"))
}

/// Checks that the scopes of `yours` nest, that each reachable block has one step, and that the
/// start and every jump lead to the right block. A run must set the selector itself before each
/// time that it dispatches; with several entries, it starts with the entry's index there.
pub fn structure<'a>(
    graph: &Graph,
    yours: impl IntoIterator<Item = Step<'a, usize>>,
) -> Result<(), Failure> {
    with_machine(graph, yours, |machine| machine.follows(graph))
}

/// Like [`structure`], and also checks that nothing is wasted: every scope is a jump's target, no
/// jump branches to where it would fall, and only the entries of irreducible cycles are dispatched to.
pub fn tight_structure<'a>(
    graph: &Graph,
    yours: impl IntoIterator<Item = Step<'a, usize>>,
) -> Result<(), Failure> {
    with_machine(graph, yours, |machine| {
        machine.follows(graph).and_then(|()| machine.is_tight(graph))
    })
}

fn with_machine<'a>(
    graph: &Graph,
    steps: impl IntoIterator<Item = Step<'a, usize>>,
    check: impl FnOnce(&Machine<'_>) -> Result<(), String>,
) -> Result<(), Failure> {
    let steps = Vec::from_iter(steps);
    Machine::new(&steps).and_then(|machine| check(&machine)).map_err(|why| {
        let listing: String =
            steps.iter().zip(0..).map(|(s, at)| format!("\n{at:4} {s:?}")).collect();
        Failure::new(format!("wrong structure for {graph}: {why}{listing}"))
    })
}

/// Runs steps as Wasm would. A step is named by its index.
struct Machine<'a> {
    steps: &'a [Step<'a, usize>],
    /// For each step, the one that opens the innermost scope around it.
    scopes: Vec<Option<usize>>,
    /// For each step that opens a scope, where a branch to that scope goes on.
    labels: Vec<usize>,
}

impl<'a> Machine<'a> {
    fn new(steps: &'a [Step<'a, usize>]) -> Result<Self, String> {
        let (mut open, mut scopes) = (Vec::new(), Vec::new());
        let mut labels = Vec::from_iter(0..steps.len());
        for (at, step) in steps.iter().enumerate() {
            scopes.push(open.last().copied());
            if matches!(step, Step::Block | Step::Loop) {
                open.push(at);
            } else if *step == Step::End {
                let start = open.pop().ok_or(format!("step {at} ends no scope"))?;
                labels[start] = if steps[start] == Step::Block { at } else { start };
            }
        }
        match open.pop() {
            Some(at) => Err(format!("the scope at step {at} never ends")),
            None => Ok(Self { steps, scopes, labels }),
        }
    }

    fn scope(&self, at: usize, depth: u32) -> Result<usize, String> {
        let mut around = std::iter::successors(self.scopes[at], |&scope| self.scopes[scope]);
        around.nth(depth as usize).ok_or(format!("step {at} has no scope at depth {depth}"))
    }

    fn landing(&self, at: usize, jump: Jump) -> Result<usize, String> {
        jump.depth.map_or(Ok(at + 1), |depth| Ok(self.labels[self.scope(at, depth)?]))
    }

    /// The next block to run from step `at`.
    fn run(&self, mut at: usize, mut selector: Option<u32>) -> Result<usize, String> {
        let mut dispatched = std::collections::BTreeSet::new();
        loop {
            at = match *self.steps.get(at).ok_or("a run falls off the end")? {
                Step::Block | Step::Loop | Step::End => at + 1,
                Step::Code { block, .. } => return Ok(block),
                Step::Dispatch { .. } if !dispatched.insert((at, selector)) => {
                    return Err(format!("a run dispatches for ever at step {at}"));
                }
                Step::Dispatch { jumps } => {
                    let jump = selector.and_then(|case| jumps.get(case as usize));
                    let jump =
                        jump.ok_or(format!("step {at} is reached with the case {selector:?}"))?;
                    selector = jump.case.or(selector);
                    self.landing(at, *jump)?
                }
            };
        }
    }

    /// Each step of code, with its block and its jumps.
    fn code(&self) -> impl Iterator<Item = (usize, usize, &'a [Jump])> {
        self.steps.iter().enumerate().filter_map(|(at, step)| match *step {
            Step::Code { block, jumps } => Some((at, block, jumps)),
            _ => None,
        })
    }

    fn follows(&self, graph: &Graph) -> Result<(), String> {
        each_reachable_block_once(graph, self.code().map(|(_, block, _)| block))?;
        for (&entry, index) in graph.entries().iter().zip(0..) {
            let found = self.run(0, (graph.entries().len() > 1).then_some(index))?;
            if found != entry {
                return Err(format!("a run starts at block {found}, not {entry}"));
            }
        }
        for (at, block, jumps) in self.code() {
            let follow = |&jump| self.run(self.landing(at, jump)?, jump.case);
            let found = jumps.iter().map(follow).collect::<Result<Vec<_>, _>>()?;
            if found != graph.successors(block) {
                return Err(format!("the jumps of block {block} lead to {found:?}"));
            }
        }
        Ok(())
    }

    fn is_tight(&self, graph: &Graph) -> Result<(), String> {
        let is_scope = |&at: &usize| matches!(self.steps[at], Step::Block | Step::Loop);
        let mut idle: BlockSet = (0..self.steps.len()).filter(is_scope).collect();
        let is_bracket = |at: &usize| is_scope(at) || self.steps[*at] == Step::End;
        let next_action = |from| (from..self.steps.len()).find(|at| !is_bracket(at));
        let cycles = Cycles::new(graph);
        let may_be_case = |block| {
            cycles.all().iter().any(|cycle| !cycle.is_reducible() && cycle.entries.contains(block))
        };
        let start = next_action(0).filter(|_| graph.entries().len() > 1);
        for (at, &step) in self.steps.iter().enumerate() {
            let (Step::Code { jumps, .. } | Step::Dispatch { jumps }) = step else { continue };
            for &jump in jumps {
                let landing = self.landing(at, jump)?;
                if let Some(depth) = jump.depth {
                    idle.remove(self.scope(at, depth)?);
                    if next_action(landing) == next_action(at + 1) {
                        return Err(format!("step {at} branches to where it would fall"));
                    }
                }
                let dispatches = |at: usize| matches!(self.steps[at], Step::Dispatch { .. });
                if jump.case.is_some() && !next_action(landing).is_some_and(dispatches) {
                    return Err(format!("step {at} sets the selector for nothing"));
                }
                if dispatches(at) && start != Some(at) {
                    let block = self.run(landing, jump.case)?;
                    if !may_be_case(block) {
                        return Err(format!("block {block} is no entry of an irreducible cycle"));
                    }
                }
            }
        }
        idle.first().map_or(Ok(()), |at| Err(format!("no jump targets the scope at step {at}")))
    }
}
