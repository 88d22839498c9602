//! The dense solver against SPARTA and a hand-written worklist, and SCCP against LLVM's.

mod by_hand;
mod problems;
mod with_sparta;

use std::hint::black_box;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use meetpoint::dataflow::{self, Analysis, Direction, Union};
use meetpoint_llvm::{Function, Module};
use meetpoint_reference::{Graph, Shape};

use crate::harness::{Contest, Report, Suite, time_on_copies};
use crate::peers::llvm::LlvmPeer;
use problems::{Intervals, Lists, Reaching, VARIABLES};
use with_sparta::Domain;

pub fn run(suite: &Suite, report: &mut Report) -> Result<()> {
    report.title("Dataflow");
    let files = if suite.quick {
        std::slice::from_ref(&suite.corpus.small_llvm_ir)
    } else {
        &suite.corpus.llvm_ir
    };
    let compile = || LlvmPeer::compile_source(&suite.work, "sccp", include_str!("sccp_peer.cpp"));
    let program = suite.llvm_peer.is_some().then(compile).transpose()?;
    let mut peer = program.map(|program| LlvmPeer::start(Command::new(program))).transpose()?;
    let (mut graphs, mut rows) = (Vec::new(), Vec::new());
    for file in files {
        let text = std::fs::read_to_string(file)?;
        let module = Module::parse(&text)?;
        let functions = module.functions().map(|it| it.parse()).collect::<Result<Vec<_>, _>>()?;
        graphs.extend(functions.iter().map(|function| {
            let targets =
                |block| function.successors_of(block).iter().map(|to| to.index()).collect();
            Lists::new(function.layout().map(targets).collect())
        }));
        rows.extend(peer.as_mut().map(|peer| sccp(suite, peer, file, &functions)).transpose()?);
    }
    report.heading("Constant propagation");
    if rows.is_empty() {
        report.left_out("LLVM is not installed.");
    } else {
        report.text(
            "Each pass runs on functions that are already in memory, ours on working copies. LLVM's does more than ours: it \
             also tracks ranges, floats and pointers, and adds flags.",
        );
        let header =
            ["File", "Instructions", "We remove", "LLVM removes", "Ours, ns each", "LLVM's time"];
        rows.push(Propagated::total(&rows));
        report.table(&header, rows.into_iter().map(Propagated::row));
    }
    solvers(suite, report, &graphs)?;
    visits(suite, report);
    Ok(())
}

fn sccp(
    suite: &Suite,
    peer: &mut LlvmPeer,
    file: &Path,
    functions: &[Function<'_>],
) -> Result<Propagated> {
    let size = |all: &[Function<'_>]| all.iter().map(|it| it.all_instructions().count()).sum();
    let count: usize = size(functions);
    ensure!(peer.ask(&format!("load {}", file.display()))? == [count], "LLVM reads other code");
    let mut copies = functions.to_vec();
    copies.iter_mut().for_each(|function| _ = meetpoint_passes::sccp(function));
    let (ours_left, mut theirs_left): (usize, _) = (size(&copies), 0);
    let mut contest = Contest::default();
    contest.add_self_timed("ours", || time_on_copies(functions, meetpoint_passes::sccp));
    contest.add_self_timed("LLVM", || {
        let answer = peer.ask("run").expect("the peer has read the module");
        theirs_left = answer[1];
        std::time::Duration::from_nanos(answer[0] as u64)
    });
    let results = contest.run(suite.rounds(5));
    let name = file.file_name().context("a corpus file has a name")?.to_string_lossy().into();
    let counts = [count, count - ours_left, count.saturating_sub(theirs_left)];
    Ok(Propagated { name, counts, seconds: ["ours", "LLVM"].map(|who| results.seconds(who)) })
}

struct Propagated {
    name: String,
    /// The instructions, those that we remove, and those that LLVM does.
    counts: [usize; 3],
    /// Our median time, and LLVM's.
    seconds: [f64; 2],
}

impl Propagated {
    fn total(files: &[Self]) -> Self {
        Self {
            name: "All".into(),
            counts: [0, 1, 2].map(|column| files.iter().map(|it| it.counts[column]).sum()),
            seconds: [0, 1].map(|column| files.iter().map(|it| it.seconds[column]).sum()),
        }
    }

    fn row(self) -> Vec<String> {
        let [ours, theirs] = self.seconds;
        let each = format!("{:.0}", ours * 1e9 / self.counts[0] as f64);
        let counts = self.counts.map(|count| count.to_string());
        [&[self.name][..], &counts, &[each, format!("{:.2}×", theirs / ours)]].concat()
    }
}

fn solvers(suite: &Suite, report: &mut Report, graphs: &[Lists]) -> Result<()> {
    let with_sets =
        |graph, sets| with_sparta::solve(graph, sets, Domain(Some(Analysis::boundary(sets, 0))));
    let sets: Vec<_> = graphs.iter().map(Reaching::new).collect();
    for (graph, sets) in graphs.iter().zip(&sets) {
        let (ours, theirs) = (dataflow::solve(graph, sets), with_sets(graph, sets));
        for (block, expected) in by_hand::solve(graph, sets).into_iter().enumerate() {
            let agree = ours.input(block) == expected.as_ref()
                && theirs.get_entry_state_at(block).0 == expected;
            ensure!(agree, "the solvers disagree");
        }
    }
    let intervals: Vec<_> = graphs.iter().map(Intervals::new).collect();
    let start = with_sparta::first_environment();
    let rows = [
        race(suite, "Reaching definitions", graphs, &sets, with_sets),
        race(suite, "Intervals", graphs, &intervals, |graph, _| {
            with_sparta::solve(graph, with_sparta::Intervals, start.clone())
        }),
    ];
    report.heading("The dense solver");
    report.text(format!(
        "On the graphs of {}, with made-up effects on {VARIABLES} variables. Each solver starts from \
         lists of successors, and its time includes ordering the blocks. The hand-written one is a \
         queue in reverse postorder over our lattices. SPARTA gets our bit sets, and keeps intervals \
         in its own Patricia trees. All three find the same sets; they widen at different times, so \
         their intervals can differ.",
        suite.corpus.description
    ));
    report.table(&["Problem", "Ours, ns a block", "SPARTA's time", "Ours over hand-written"], rows);
    Ok(())
}

fn race<'a, A: Analysis<usize>, T>(
    suite: &Suite,
    name: &str,
    graphs: &'a [Lists],
    analyses: &'a [A],
    sparta: impl Fn(&'a Lists, &'a A) -> T,
) -> Vec<String> {
    let all = || graphs.iter().zip(analyses);
    let mut contest = Contest::default();
    contest.add("ours", || all().for_each(|(it, of)| drop(black_box(dataflow::solve(it, of)))));
    contest.add("by hand", || all().for_each(|(it, of)| drop(black_box(by_hand::solve(it, of)))));
    contest.add("SPARTA", || all().for_each(|(it, of)| drop(black_box(sparta(it, of)))));
    let results = contest.run(suite.rounds(7));
    let blocks = graphs.iter().map(|graph| graph.successors.len()).sum();
    vec![
        name.into(),
        format!("{:.0}", results.nanoseconds_per("ours", blocks)),
        results.ratio("SPARTA", "ours").to_string(),
        results.ratio("ours", "by hand").to_string(),
    ]
}

/// Each block adds a fact of its own, which has to reach all that lies downstream.
struct Passed<const IS_BACKWARD: bool>;

impl<const IS_BACKWARD: bool> Analysis<usize> for Passed<IS_BACKWARD> {
    type State = Union;
    const DIRECTION: Direction = if IS_BACKWARD { Direction::Backward } else { Direction::Forward };

    fn boundary(&self, _: usize) -> Union {
        Union::default()
    }

    fn block(&self, block: usize, passed: &mut Union) {
        passed.insert(block);
    }
}

fn visits(suite: &Suite, report: &mut Report) {
    let sizes = if suite.quick { [30, 300] } else { [300, 3000] };
    let per_block = |graph: Graph| {
        let forward = dataflow::solve(&graph, &Passed::<false>).visits();
        let backward = dataflow::solve(&graph, &Passed::<true>).visits();
        [forward, backward].map(|all| format!("{:.1}", all as f64 / graph.block_count() as f64))
    };
    let row = |shape: &Shape| {
        let counts = sizes.into_iter().flat_map(|size| per_block(shape.graph(size)));
        [shape.name().to_owned()].into_iter().chain(counts).collect()
    };
    report.heading("Visits on hard shapes");
    report.text("Visits for each block, when every block adds a bit of its own to a union.");
    let columns =
        sizes.map(|size| ["forwards", "backwards"].map(|way| format!("{size} blocks, {way}")));
    let header = Vec::from_iter(["Shape".to_owned()].into_iter().chain(columns.concat()));
    report.table(&header, Shape::ALL.iter().map(row));
}
