//! Structuring, against the `relooper` crate.

use std::panic;

use anyhow::Result;
use meetpoint::structure::Structure;
use meetpoint::structure::statements::{Statements, Style};
use meetpoint_reference::{Graph, check};

use super::jumps::graphs_of;
use crate::harness::{Contest, Report, Suite, timed};
use crate::peers::each;

/// The peer's time grows so fast that larger functions would decide the ratio, and take minutes.
const MOST_BLOCKS: usize = 100;

const NAMES: [&str; 3] = ["`Structure`", "`Statements`, labelled", "`Statements`, strict"];

fn lists(graph: &Graph) -> Vec<(usize, Vec<usize>)> {
    graph.successor_lists().into_iter().enumerate().collect()
}

pub fn run(suite: &Suite, report: &mut Report) -> Result<()> {
    let mut graphs = Vec::new();
    for path in &suite.corpus.llvm_ir {
        graphs.extend(graphs_of(path)?);
    }
    graphs.retain(|graph| graph.block_count() <= MOST_BLOCKS);
    for graph in &graphs {
        check::structure(graph, Structure::new(graph).steps())?;
    }
    let (small, hook) = (graphs.len(), panic::take_hook());
    panic::set_hook(Box::new(|_| {}));
    graphs.retain(|graph| panic::catch_unwind(|| relooper::reloop(lists(graph), 0)).is_ok());
    panic::set_hook(hook);

    let mut contest = Contest::default();
    contest.add(NAMES[0], || each(&graphs, 1, Structure::new));
    contest.add(NAMES[1], || each(&graphs, 1, |graph| Statements::new(graph, Style::Labelled)));
    contest.add(NAMES[2], || each(&graphs, 1, |graph| Statements::new(graph, Style::Strict)));
    contest.add_self_timed("peer", || {
        let inputs: Vec<_> = graphs.iter().map(lists).collect();
        timed(|| inputs.into_iter().for_each(|input| drop(relooper::reloop(input, 0))))
    });
    let (results, blocks) =
        (contest.run(suite.rounds(7)), graphs.iter().map(Graph::block_count).sum());
    report.heading("Structuring");
    report.text(format!(
        "The {small} functions of up to {MOST_BLOCKS} blocks in {}, less {} on which `relooper` panics. \
         Both sides start from lists of successors. Times are nanoseconds per block.",
        suite.corpus.description,
        small - graphs.len(),
    ));
    let time = |name| format!("{:.0}", results.nanoseconds_per(name, blocks));
    let row = |name: &'static str| {
        vec![name.into(), time(name), time("peer"), results.ratio("peer", name).to_string()]
    };
    report.table(&["", "Ours", "`relooper` 0.1", "Ratio"], NAMES.map(row));
    report
        .left_out("waffle's stackifier, which is private to its crate and cannot be called alone.");
    Ok(())
}
