//! Ranges and trip counts, against ScalarEvolution and `correlated-propagation`.

use std::cell::RefCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use meetpoint::code::Analyses;
use meetpoint_llvm::Module;

use crate::harness::{Contest, Report, Suite, make, output_of, time_on_copies};
use crate::peers::llvm::LlvmPeer;
use crate::poison::functions;

const PREPARATION: &str = "mem2reg,loop-simplify";

/// Our name and LLVM's pipeline.
const PAIRS: [(&str, &str); 3] = [
    ("`induction()`", "trip-counts"),
    ("`ranges()`", "correlated-propagation"),
    ("The pass `ranges`", "correlated-propagation"),
];

pub fn run(suite: &Suite, report: &mut Report) -> Result<()> {
    report.title("Ranges and trip counts");
    let corpus = &suite.corpus;
    let (Some(plain), Some(optimised), Some(rust)) =
        (&corpus.sqlite_unoptimised, &corpus.sqlite_optimised, &corpus.rust)
    else {
        report.left_out("The comparison with LLVM needs LLVM 22.");
        return Ok(());
    };
    let prepared = make(&suite.work.join("sqlite.mem2reg.ll"), |output| {
        let passes = format!("-passes={PREPARATION}");
        output_of(Command::new("opt-22").args(["-S", &passes]).arg(plain).arg("-o").arg(output))
    })?;
    let program = LlvmPeer::compile_source(
        &suite.work,
        "memory_peer",
        include_str!("memory/memory_peer.cpp"),
    )?;
    report.text(
        "Nanoseconds per instruction. Both sides start with nothing analysed. `trip-counts` asks ScalarEvolution \
         for each loop's exact count and its constant bound. LLVM's analyses look only at what is asked about, \
         and ours at the whole function. Ours read the parsed IR, and the pass starts from a working copy.",
    );
    let inputs = [
        (format!("SQLite at -O0, after `{PREPARATION}`"), &prepared),
        ("SQLite at -O2".to_owned(), optimised),
        ("`regex-syntax` at -O2".to_owned(), rust),
    ];
    inputs.iter().try_for_each(|(name, file)| {
        report.heading(name);
        speed(suite, &program, file, report)
    })
}

fn speed(suite: &Suite, program: &Path, file: &PathBuf, report: &mut Report) -> Result<()> {
    let text = fs::read_to_string(file)?;
    let module = Module::parse(&text)?;
    let all = &functions(&module)?;
    let peer = &RefCell::new(LlvmPeer::with_modules(program, std::slice::from_ref(file))?.0);
    let mut contest = Contest::default();
    contest.add(PAIRS[0].0, || {
        all.iter().map(|it| Analyses::new(it).induction().len()).sum::<usize>()
    });
    contest.add(PAIRS[1].0, || {
        all.iter().for_each(|it| _ = std::hint::black_box(Analyses::new(it).ranges()))
    });
    contest.add_self_timed(PAIRS[2].0, || time_on_copies(all, meetpoint_passes::ranges));
    for (_, pipeline) in &PAIRS[..2] {
        contest.add_self_timed(pipeline, move || peer.borrow_mut().time(pipeline, 1));
    }
    let results = contest.run(suite.rounds(11));
    let count = all.iter().map(|it| it.all_instructions().count()).sum();
    let row = |(name, pipeline): (&str, &str)| {
        let [ours, theirs] =
            [name, pipeline].map(|it| format!("{:.0}", results.nanoseconds_per(it, count)));
        let ratio = results.ratio(pipeline, name).to_string();
        vec![format!("{name} against `{pipeline}`"), ours, theirs, ratio]
    };
    report.table(&["", "Meetpoint", "LLVM", "LLVM's time over ours"], PAIRS.map(row));
    Ok(())
}
