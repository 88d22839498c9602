//! Memory SSA, `gvn` and `licm`: what they achieve and how fast, against LLVM's.

mod shapes;

use std::cell::RefCell;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use meetpoint::CycleInfo;
use meetpoint::code::Analyses;
use meetpoint::edit::{Editable, Editor};
use meetpoint_llvm::{Function, Module, Opcode};
use meetpoint_passes::{gvn, licm};

use crate::harness::{Contest, Report, Suite, make, output_of, time_on_copies, timed};
use crate::peers::llvm::LlvmPeer;
use crate::poison::functions;

const PREPARATION: &str = "mem2reg,instsimplify,adce,loop-simplify";

type Pass = fn(&mut Editor) -> bool;

/// Our name, LLVM's pipeline, and our pass.
type Job = (&'static str, &'static str, Option<Pass>);

const JOBS: [Job; 3] = [
    ("Memory SSA", "require<memoryssa>", None),
    ("`gvn`", "early-cse<memssa>", Some(gvn)),
    ("`licm`", "loop-mssa(licm)", Some(licm)),
];

pub fn run(suite: &Suite, report: &mut Report) -> Result<()> {
    report.title("Memory SSA, value numbering and code motion");
    if let Some(sqlite) = &suite.corpus.sqlite_unoptimised {
        let prepared = make(&suite.work.join("sqlite.ssa.ll"), |output| {
            output_of(opt(PREPARATION, sqlite).arg("-o").arg(output))
        })?;
        report.text(format!("The input is SQLite at -O0, after `{PREPARATION}`."));
        speed(suite, &prepared, report)?;
        effect(&prepared, report)?;
    } else {
        report.left_out("The comparison with LLVM needs LLVM 22.");
    }
    growth(suite, report)
}

fn opt(passes: &str, file: &Path) -> Command {
    let mut opt = Command::new("opt-22");
    opt.args(["-S", &format!("-passes={passes}")]).arg(file);
    opt
}

/// Memory SSA only reads, so it needs no working copy.
fn time(functions: &[Function<'_>], pass: Option<Pass>) -> Duration {
    let build = |function| _ = std::hint::black_box(Analyses::new(function).memory_ssa());
    pass.map_or_else(
        || timed(|| functions.iter().for_each(build)),
        |it| time_on_copies(functions, it),
    )
}

fn speed(suite: &Suite, file: &Path, report: &mut Report) -> Result<()> {
    let text = fs::read_to_string(file)?;
    let module = Module::parse(&text)?;
    let all = &functions(&module)?;
    let program =
        LlvmPeer::compile_source(&suite.work, "memory_peer", include_str!("memory_peer.cpp"))?;
    let peer = &RefCell::new(LlvmPeer::with_modules(&program, &[file.to_owned()])?.0);
    let mut contest = Contest::default();
    for (name, pipeline, work) in JOBS {
        contest.add_self_timed(name, move || time(all, work));
        contest.add_self_timed(pipeline, move || peer.borrow_mut().time(pipeline, 1));
    }
    let (results, count) = (contest.run(suite.rounds(11)), counts(all)[0]);
    report.heading("Speed");
    report.text(
        "Nanoseconds per instruction. Both sides start with nothing analysed, our passes from working copies, and \
         end with the edits made in memory. Neither memory SSA searches for clobbers. LLVM's passes do \
         more than ours: its EarlyCSE also simplifies, and its LICM also sinks, promotes and forms LCSSA.",
    );
    let row = |(name, pipeline, _): Job| {
        let [ours, theirs] =
            [name, pipeline].map(|it| format!("{:.0}", results.nanoseconds_per(it, count)));
        vec![
            format!("{name} against `{pipeline}`"),
            ours,
            theirs,
            results.ratio(pipeline, name).to_string(),
        ]
    };
    report.table(&["", "Meetpoint", "LLVM", "LLVM's time over ours"], JOBS.map(row));
    Ok(())
}

/// The instructions, the loads, and the sum of the loop depths of all but the phis.
fn counts(functions: &[Function<'_>]) -> [usize; 3] {
    let mut counts = [0; 3];
    for function in functions {
        let cycles = CycleInfo::new(function);
        for inst in function.all_instructions() {
            counts[0] += 1;
            counts[1] += usize::from(inst.opcode() == Opcode::Load);
            counts[2] +=
                usize::from(inst.opcode() != Opcode::Phi) * cycles.block_depth(inst.block());
        }
    }
    counts
}

fn effect(file: &Path, report: &mut Report) -> Result<()> {
    let counts_after = |text: &str, work: Option<Pass>| -> Result<[usize; 3]> {
        let module = Module::parse(text)?;
        let mut all = functions(&module)?;
        for function in &mut all {
            work.map(|pass| function.edit(pass)).transpose().map_err(|it| function.refused(&it))?;
        }
        Ok(counts(&all))
    };
    let text = fs::read_to_string(file)?;
    let (before, mut rows) = (counts_after(&text, None)?, Vec::new());
    let measures = [
        ("Instructions that `gvn` removes", JOBS[1]),
        ("Loads that `gvn` removes", JOBS[1]),
        ("Instructions that `licm` takes out of a loop, once for each loop left", JOBS[2]),
    ];
    for (index, (label, (_, pipeline, work))) in measures.into_iter().enumerate() {
        let ours = before[index] - counts_after(&text, work)?[index];
        let theirs =
            before[index] - counts_after(&output_of(&mut opt(pipeline, file))?, None)?[index];
        let share = format!("{:.0}%", 100.0 * ours as f64 / theirs as f64);
        rows.push(vec![label.to_owned(), ours.to_string(), theirs.to_string(), share]);
    }
    report.heading("Effect");
    report.table(&["", "Meetpoint", "LLVM", "Ours over LLVM's"], rows);
    Ok(())
}

fn growth(suite: &Suite, report: &mut Report) -> Result<()> {
    let (sizes, mut rows) = (suite.growth_sizes(), Vec::new());
    for (shape, write) in shapes::SHAPES {
        let mut cells = JOBS.map(|(name, ..)| vec![format!("{shape}: {name}")]);
        for size in sizes {
            let text = write(size);
            let module = Module::parse(&text)?;
            let (all, mut contest) = (&functions(&module)?, Contest::default());
            for (name, _, work) in JOBS {
                contest.add_self_timed(name, move || time(all, work));
            }
            let results = contest.run(suite.rounds(2));
            for (row, (name, ..)) in cells.iter_mut().zip(JOBS) {
                row.push(format!("{:.0}", results.nanoseconds_per(name, size)));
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
