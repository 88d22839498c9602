//! Checks of cycles and natural loops.

use super::{Failure, Question, first_difference, no_such_block, unreachable};
use crate::definitions::{Cycle, Cycles, reachable};
use crate::{BlockSet, Graph};

/// Checks the innermost cycle of each block, which settles the whole forest.
///
/// In an irreducible graph the forest depends on the search, which here takes a block's last
/// successor first. If yours takes the first, check against a graph with the successors reversed.
pub fn cycles(graph: &Graph, yours: impl FnMut(usize) -> Option<Cycle>) -> Result<(), Failure> {
    let rule = "a cycle is a largest set of blocks with paths to each other, once the headers of \
                the cycles around it are deleted, and its header is the block that the search \
                meets first";
    forest(graph, &Cycles::new(graph), ("the innermost cycle of", rule), yours)
}

/// Checks the innermost natural loop of each block, whose only entry is its header.
pub fn natural_loops(
    graph: &Graph,
    yours: impl FnMut(usize) -> Option<Cycle>,
) -> Result<(), Failure> {
    let rule = "a loop holds the blocks that its header dominates and that have a path back to it \
                through such blocks";
    forest(graph, &Cycles::natural_loops(graph), ("the innermost natural loop of", rule), yours)
}

fn forest(
    graph: &Graph,
    truth: &Cycles,
    (topic, rule): (&str, &str),
    mut yours: impl FnMut(usize) -> Option<Cycle>,
) -> Result<(), Failure> {
    graph.blocks().try_for_each(|block| {
        let (expected, found) = (truth.innermost(block), yours(block));
        let found = found.as_ref();
        let why = || explain_cycle(graph, expected, found).unwrap_or_else(|| rule.to_owned());
        Question::about(graph, &topic, block).compare(expected, found, why)
    })
}

/// A reason more telling than the definition, if there is one.
fn explain_cycle(graph: &Graph, expected: Option<&Cycle>, found: Option<&Cycle>) -> Option<String> {
    let (found, reachable) = (found?, reachable(graph));
    if let Some(dead) = found.blocks.iter().find(|&block| !reachable.contains(block)) {
        return Some(if dead < graph.block_count() {
            unreachable(dead)
        } else {
            no_such_block(dead)
        });
    }
    let expected = expected.filter(|cycle| cycle.blocks == found.blocks)?;
    let entry = first_difference(&expected.entries, &found.entries)?;
    if !expected.blocks.contains(entry) {
        return Some(format!("{entry} is outside the cycle"));
    }
    let mut outside = graph.predecessors(entry).iter().filter(|&&b| !expected.blocks.contains(b));
    Some(match (outside.clone().find(|&&from| reachable.contains(from)), outside.next()) {
        _ if graph.entries().contains(&entry) => format!("{entry} is an entry of the graph"),
        (Some(from), _) => format!("the edge {from} -> {entry} comes from outside the cycle"),
        (None, Some(&dead)) => format!("{}, so its edge does not count", unreachable(dead)),
        (None, None) => format!("every predecessor of {entry} is in the cycle"),
    })
}

/// Checks, given each header in `truth`, the blocks of its cycle with an edge to it.
pub fn latches<I: IntoIterator<Item = usize>>(
    graph: &Graph,
    truth: &Cycles,
    yours: impl FnMut(usize) -> I,
) -> Result<(), Failure> {
    boundary(graph, truth, ("the latches of the cycle at", Cycle::latches), yours)
}

/// Checks, given each header in `truth`, the blocks of its cycle with a successor outside it.
pub fn exiting_blocks<I: IntoIterator<Item = usize>>(
    graph: &Graph,
    truth: &Cycles,
    yours: impl FnMut(usize) -> I,
) -> Result<(), Failure> {
    boundary(graph, truth, ("the exiting blocks of the cycle at", Cycle::exiting_blocks), yours)
}

/// Checks, given each header in `truth`, the blocks outside its cycle with a predecessor in it.
pub fn exit_blocks<I: IntoIterator<Item = usize>>(
    graph: &Graph,
    truth: &Cycles,
    yours: impl FnMut(usize) -> I,
) -> Result<(), Failure> {
    boundary(graph, truth, ("the exit blocks of the cycle at", Cycle::exit_blocks), yours)
}

fn boundary<I: IntoIterator<Item = usize>>(
    graph: &Graph,
    truth: &Cycles,
    (topic, expected): (&str, fn(&Cycle, &Graph) -> BlockSet),
    mut yours: impl FnMut(usize) -> I,
) -> Result<(), Failure> {
    truth.all().iter().try_for_each(|cycle| {
        let why = |block| {
            let (from, to) = (graph.predecessors(block), graph.successors(block));
            format!(
                "the cycle is {:?}, and {block} has edges from {from:?} and to {to:?}",
                cycle.blocks
            )
        };
        let question = Question::about(graph, &topic, cycle.header);
        question.compare_sets(&expected(cycle, graph), yours(cycle.header), why)
    })
}

/// Checks, given each header in `truth`, the [preheader](Cycle::preheader) of its cycle.
pub fn preheaders(
    graph: &Graph,
    truth: &Cycles,
    mut yours: impl FnMut(usize) -> Option<usize>,
) -> Result<(), Failure> {
    truth.all().iter().try_for_each(|cycle| {
        let why = || {
            let rule = "a preheader has one edge, and that edge is the only way into";
            format!("{rule} {:?}", cycle.blocks)
        };
        let question = Question::about(graph, &"the preheader of the cycle at", cycle.header);
        question.compare(cycle.preheader(graph), yours(cycle.header), why)
    })
}
