//! Uniformity: what we prove and how fast, against LLVM's analysis.

mod growth;

use std::cell::RefCell;
use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use meetpoint::code::Analyses;
use meetpoint::uniformity::Uniformity;
use meetpoint_llvm::{Function, Module};

use crate::harness::{Contest, Report, Suite, fetch_sources, make, output_of, timed};
use crate::peers::llvm::LlvmPeer;

pub fn run(suite: &Suite, report: &mut Report) -> Result<()> {
    report.title("Uniformity");
    let source = include_str!("uniformity_peer.cpp");
    let compile = |_| LlvmPeer::compile_source(&suite.work, "uniformity_peer", source);
    let program = suite.llvm_peer.as_ref().map(compile).transpose()?;
    match &program {
        Some(program) => real_code(suite, program, report)?,
        None => report.left_out("The comparison with LLVM needs LLVM 22."),
    }
    growth::run(suite, program.as_deref(), report)
}

/// A GPU has no C library, so the host's preprocessor supplies the declarations. Inlining is off
/// since AMDGPU's threshold would copy most of Lua many times over.
pub fn lua_for_amdgpu(work: &Path) -> Result<PathBuf> {
    make(&work.join("lua.amdgpu.ll"), |output| {
        let expanded = work.join("lua.expanded.c");
        let mut clang = Command::new("clang-22");
        clang.args(["-E", "-DLUA_CORE", "-DLUA_LIB", "lua.c", "-o"]).arg(&expanded);
        output_of(clang.current_dir(fetch_sources(work)?))?;
        let options = "--target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -w -O2 -fno-inline -S \
                       -emit-llvm -o";
        output_of(Command::new("clang-22").args(options.split(' ')).arg(output).arg(expanded))
    })
}

fn real_code(suite: &Suite, program: &Path, report: &mut Report) -> Result<()> {
    let file = lua_for_amdgpu(&suite.work)?;
    let text = fs::read_to_string(&file)?;
    let module = Module::parse(&text)?;
    let functions = module.functions().map(|it| it.parse()).collect::<Result<Vec<_>, _>>()?;
    let count: usize = functions.iter().map(|it| it.all_instructions().len()).sum();
    let peer = RefCell::new(LlvmPeer::with_modules(program, &[file])?.0);

    let mut contest = Contest::default();
    for what in ["all", "alone"] {
        let peer = &peer;
        contest.add_self_timed(what, move || peer.borrow_mut().time(what, 1));
    }
    contest.add("new", || functions.iter().for_each(|it| drop(black_box(Uniformity::new(it)))));
    contest.add("joins", || {
        functions.iter().map(|it| black_box(Uniformity::new(it)).joins().count()).sum::<usize>()
    });
    contest.add("read", || functions.iter().for_each(|it| drop(black_box(Analyses::new(it)))));
    contest.add_self_timed("shared", || {
        let time = |function| {
            let analyses = Analyses::new(function);
            black_box((analyses.def_use(), analyses.dominators(), analyses.cycles()));
            timed(|| analyses.uniformity())
        };
        functions.iter().map(time).sum()
    });
    let results = contest.run(suite.rounds(21));
    report.heading("Speed");
    report.text(format!(
        "Nanoseconds for each of the {count} instructions of Lua, compiled for AMDGPU at -O2 \
         without inlining. Parsing the file is left out on both sides. Where data alone settles every \
         value, we look for joins only when asked."
    ));
    let row = |(label, theirs, ours): (&str, &str, &str)| {
        let time = |name| format!("{:.0}", results.nanoseconds_per(name, count));
        vec![label.to_owned(), time(theirs), time(ours), results.ratio(theirs, ours).to_string()]
    };
    let rows = [
        ("From the IR alone", "all", "new"),
        ("The same, and listing every join", "all", "joins"),
        ("Given use lists, dominators and cycles", "alone", "shared"),
        ("Only reading the function, against all of LLVM's", "all", "read"),
    ];
    report.table(&["", "LLVM", "Meetpoint", "LLVM's time over ours"], rows.map(row));
    verdicts(&functions, &peer.borrow_mut().ask("verdicts")?, report)
}

fn verdicts(functions: &[Function<'_>], theirs: &[usize], report: &mut Report) -> Result<()> {
    let mut ours = Vec::new();
    for function in functions {
        let (analyses, found) = (Analyses::new(function), Uniformity::new(function));
        let results = function.all_instructions().filter_map(|inst| inst.result());
        let values = analyses.parameters(function.entry()).chain(results);
        ours.extend(values.map(|value| found.is_divergent(value)));
    }
    ensure!(ours.len() == theirs.len(), "LLVM counts other values");
    let count = |wanted| ours.iter().zip(theirs).filter(|&(&a, &b)| (a, b) == wanted).count();
    let (both, only_theirs, only_ours) = (count((false, 0)), count((true, 0)), count((false, 1)));
    let share = format!("{:.2}%", 100.0 * both as f64 / (both + only_theirs) as f64);
    report.heading("Verdicts");
    let row = [ours.len(), both + only_theirs].map(|count| count.to_string());
    report.table(
        &["Values", "LLVM proves uniform", "Of those, we prove", "Only we prove"],
        [row.into_iter().chain([share, only_ours.to_string()]).collect()],
    );
    Ok(())
}
