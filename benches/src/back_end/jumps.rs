//! How many jumps, labels and flags the statements of real programs have.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use meetpoint::structure::statements::{Statements, Step, Style};
use meetpoint::structure::{self, Structure};
use meetpoint_reference::{Graph, check};

use crate::harness::{Report, Suite};
use crate::peers::convert;

pub fn graphs_of(path: &Path) -> Result<Vec<Graph>> {
    let text = std::fs::read_to_string(path)?;
    let module = meetpoint_llvm::Module::parse(&text)?;
    module.functions().map(|it| Ok(convert::plain(&it.control_flow()?))).collect()
}

fn jumps_with_depth(graph: &Graph) -> usize {
    let count = |step| match step {
        structure::Step::Code { jumps, .. } | structure::Step::Dispatch { jumps } => {
            jumps.iter().filter(|jump| jump.depth.is_some()).count()
        }
        _ => 0,
    };
    Structure::new(graph).steps().map(count).sum()
}

/// The breaks, the labels and the continues. A scope has a label if a jump names it other than as its innermost loop.
fn jumps_and_labels(statements: &Statements<usize>) -> [usize; 3] {
    let (mut open, mut labels) = (Vec::<(usize, Option<usize>)>::new(), BTreeSet::new());
    let (mut breaks, mut continues) = (0, 0);
    for (at, step) in statements.steps().enumerate() {
        let innermost_loop = open.last().and_then(|scope| scope.1);
        match step {
            Step::Loop { .. } => open.push((at, Some(at))),
            Step::Block | Step::Branch { .. } => open.push((at, innermost_loop)),
            Step::End => _ = open.pop(),
            Step::Break(depth) | Step::Continue(depth) => {
                let (scope, _) = open[open.len() - 1 - depth as usize];
                labels.extend(Some(scope).filter(|&it| Some(it) != innermost_loop));
                continues += usize::from(step == Step::Continue(depth));
                breaks += usize::from(step == Step::Break(depth));
            }
            _ => {}
        }
    }
    // A `while` stands for its own break.
    let whiles = statements.steps().filter(|it| matches!(it, Step::Loop { goes_on: Some(_), .. }));
    [breaks - whiles.count(), labels.len(), continues]
}

pub fn run(suite: &Suite, report: &mut Report) -> Result<()> {
    let (mut labelled, mut strict) = (Vec::new(), Vec::new());
    for path in &suite.corpus.llvm_ir {
        let (mut before, mut after, mut flags, mut sets) = (0, [0; 3], [0; 3], Vec::new());
        for graph in graphs_of(path)? {
            let [with_labels, with_flags] = [Style::Labelled, Style::Strict].map(|style| {
                let statements = Statements::new(&graph, style);
                check::statements(&graph, style, statements.steps()).map(|()| statements)
            });
            let (counts, with_flags) = (jumps_and_labels(&with_labels?), with_flags?);
            before += jumps_with_depth(&graph);
            after = [0, 1, 2].map(|index| after[index] + counts[index]);
            flags[with_flags.flag_count()] += 1;
            sets.push(with_flags.steps().filter(|it| matches!(it, Step::Set { .. })).count());
        }
        let name = format!("`{}`", path.file_stem().unwrap_or_default().display());
        let row = |counts: &[usize], last| {
            let counts = counts.iter().map(usize::to_string);
            Vec::from_iter([name.clone()].into_iter().chain(counts).chain([format!("{last:.2}")]))
        };
        let [breaks, labels, continues] = after;
        let share = (breaks + labels) as f64 / before as f64;
        labelled.push(row(&[before, breaks, labels, continues], share));
        let (most, total) = (sets.iter().copied().max().unwrap_or(0), sets.iter().sum::<usize>());
        strict.push(row(&[flags[0], flags[1], flags[2], most], total as f64 / sets.len() as f64));
    }
    report.heading("Jumps and flags");
    report.text(
        "The labelled statements, against the jumps with a depth in `Structure`. The ratio is of breaks plus \
         labels to those. The reference has checked every function, in both styles.",
    );
    report.table(&["File", "`Structure`", "Breaks", "Labels", "Continues", "Ratio"], labelled);
    report.text("The strict statements: the functions by their number of flags, and the `set`s in a function.");
    report.table(&["File", "No flag", "One", "Two", "Most sets", "Mean sets"], strict);
    Ok(())
}
