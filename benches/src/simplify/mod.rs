//! `simplify` and `jump_threading`: against LLVM's passes, against one written by hand, and their growth.

mod abstraction;
mod adapter;
mod by_hand;
mod changes;
mod ir;
mod shapes;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use meetpoint::edit::Editor;
use meetpoint_llvm::{Function, Module};
use meetpoint_passes::{jump_threading, simplify};

use crate::harness::{
    Contest, Report, Suite, make, output_of, time_on_copies, versioned, working_copies,
};
use crate::peers::llvm::LlvmPeer;
use crate::poison::functions;

const TRIO: &str = "early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg";

type Pass = fn(&mut Editor) -> bool;

/// Our name, LLVM's pipeline, and our pass.
const JOBS: [(&str, &str, Pass); 2] =
    [("`simplify`", TRIO, simplify), ("`jump_threading`", "jump-threading", jump_threading)];

type Shape = (&'static str, fn(usize) -> String);

const SHAPES: [Shape; 4] = [
    ("A chain of compares", shapes::compares),
    ("A ladder of branches on one condition", shapes::ladder),
    ("A chain of tags", shapes::tags),
    ("A chain of sums", shapes::sums),
];

pub fn run(suite: &Suite, report: &mut Report) -> Result<()> {
    report.title("The simplifier and jump threading");
    if let Some(sqlite) = &suite.corpus.sqlite_unoptimised {
        let (input, output) = (opt(suite, "mem2reg", sqlite)?, suite.work.join("simplified.ll"));
        let text = fs::read_to_string(&input)?;
        let module = Module::parse(&text)?;
        let all = functions(&module)?;
        let rewrites = all.iter().map(|function| {
            let mut function = function.clone();
            simplify(&mut function);
            function.into_rewrite()
        });
        fs::write(&output, module.write(rewrites.collect::<Result<Vec<_>, _>>()?))?;
        report.text("The input is SQLite at -O0, after `mem2reg`.");
        effect(size(&all), &output, &opt(suite, TRIO, &input)?, report)?;
        speed(suite, [input, output], report)?;
        abstraction::run(suite, &working_copies(&all), report)?;
    } else {
        report.left_out("The comparisons on SQLite need LLVM 22.");
    }
    growth(suite, report)
}

/// A file with what LLVM's `passes` make of `file`.
fn opt(suite: &Suite, passes: &str, file: &Path) -> Result<PathBuf> {
    make(&suite.work.join(versioned("sqlite", passes) + ".ll"), |output| {
        let mut opt = Command::new("opt-22");
        output_of(opt.args(["-S", &format!("-passes={passes}")]).arg(file).arg("-o").arg(output))
    })
}

fn size(functions: &[Function<'_>]) -> usize {
    functions.iter().map(|function| function.all_instructions().count()).sum()
}

fn effect(before: usize, ours: &Path, theirs: &Path, report: &mut Report) -> Result<()> {
    let texts = [fs::read_to_string(ours)?, fs::read_to_string(theirs)?];
    let modules = [Module::parse(&texts[0])?, Module::parse(&texts[1])?];
    let (ours, theirs) = (functions(&modules[0])?, functions(&modules[1])?);
    let changed = working_copies(&ours).iter_mut().map(|it| changes::count(it, simplify)).sum();
    let row = |label: &str, part: usize, whole: usize| {
        let share = format!("{:.2}%", 100.0 * part as f64 / whole as f64);
        vec![label.to_owned(), part.to_string(), whole.to_string(), share]
    };
    report.heading("Effect");
    report.text(format!(
        "The input has {before} instructions. LLVM runs `{TRIO}`. An instruction is changed if it is \
         removed or new, or has another operation, flag, operand or target."
    ));
    let removed = [&ours, &theirs].map(|after| before - size(after));
    let rows = [
        row("Removed by `simplify`, of as many as LLVM removes", removed[0], removed[1]),
        row("Changed by a second `simplify`, of those left", changed, size(&ours)),
    ];
    report.table(&["", "Instructions", "Of", "Share"], rows);
    Ok(())
}

/// Each of the jobs has its own input.
fn speed(suite: &Suite, inputs: [PathBuf; 2], report: &mut Report) -> Result<()> {
    let source = include_str!("../memory/memory_peer.cpp");
    let program = LlvmPeer::compile_source(&suite.work, "memory_peer", source)?;
    let mut rows = Vec::new();
    for ((name, pipeline, pass), file) in JOBS.into_iter().zip(inputs) {
        let text = fs::read_to_string(&file)?;
        let module = Module::parse(&text)?;
        let (all, (mut peer, _)) =
            (functions(&module)?, LlvmPeer::with_modules(&program, &[file])?);
        let mut contest = Contest::default();
        contest.add_self_timed(name, || time_on_copies(&all, pass));
        contest.add_self_timed(pipeline, || peer.time(pipeline, 1));
        let results = contest.run(suite.rounds(11));
        let [ours, theirs] =
            [name, pipeline].map(|it| format!("{:.0}", results.nanoseconds_per(it, size(&all))));
        let ratio = results.ratio(pipeline, name).to_string();
        rows.push(vec![format!("{name} against `{pipeline}`"), ours, theirs, ratio]);
    }
    report.heading("Speed");
    report.text(
        "Nanoseconds per instruction. We start from working copies that have been read, and LLVM from \
         its IR in memory. Both end with the edits made there. Jump threading runs on the output of \
         `simplify`. LLVM's passes do more: they have far more rules, and its threading knows ranges.",
    );
    report.table(&["", "Meetpoint", "LLVM", "LLVM's time over ours"], rows);
    Ok(())
}

fn growth(suite: &Suite, report: &mut Report) -> Result<()> {
    let (sizes, mut rows) = (suite.growth_sizes(), Vec::new());
    for (shape, write) in SHAPES {
        let mut cells = JOBS.map(|(name, ..)| vec![format!("{shape}: {name}")]);
        for text in sizes.into_iter().map(write) {
            let module = Module::parse(&text)?;
            let (all, mut contest) = (&functions(&module)?, Contest::default());
            for (name, _, pass) in JOBS {
                contest.add_self_timed(name, move || time_on_copies(all, pass));
            }
            let results = contest.run(suite.rounds(2));
            for (row, (name, ..)) in cells.iter_mut().zip(JOBS) {
                row.push(format!("{:.0}", results.nanoseconds_per(name, size(all))));
            }
        }
        rows.extend(cells);
    }
    report.heading("Growth");
    report.text("Nanoseconds per instruction, which stay level if growth is linear.");
    let header =
        [String::new()].into_iter().chain(sizes.map(|size| format!("{size} instructions")));
    report.table(&Vec::from_iter(header), rows);
    Ok(())
}
