//! Surgery and the passes on the graph, by running random programs before and after.

mod front_end;
mod graph;
mod loop_forms;
mod misuse;
mod passes;
mod scale;
mod surgery;

use meetpoint::code::verify;
use meetpoint_reference::ssa::{Joins, Program, check};
use meetpoint_reference::{Graph, strategies};

fn parse(text: &str) -> Program {
    text.parse().unwrap()
}

/// Seeded programs on graphs of every kind, each with a form for its new joins.
fn programs(
    fill: fn(&Graph, u64) -> Program,
    count: usize,
) -> impl Iterator<Item = (Program, Joins)> {
    let graphs = strategies::any_kind(10).sample(14).take(count);
    let programs = graphs.zip(0..).map(move |(graph, seed)| fill(&graph, seed));
    programs.zip([Joins::Phis, Joins::Parameters].into_iter().cycle())
}

fn with_free_edges(program: &Program) -> Program {
    program.edited(|blocks| {
        blocks.iter_mut().flat_map(|block| &mut block.targets).for_each(|t| t.is_fixed = false);
    })
}

#[track_caller]
fn assert_sound(before: &Program, after: &Program) {
    assert_eq!(verify(after), [], "\n{before}\nbecame\n{after}");
    check::same_behavior(before, after).unwrap_or_else(|failure| panic!("{failure}"));
}
