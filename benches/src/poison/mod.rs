//! Well-defined and speculatable values: what we prove and how fast, against LLVM's queries.

mod growth;

use std::cell::RefCell;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use meetpoint::code::Analyses;
use meetpoint::poison::{Model, Motion, PoisonInfo};
use meetpoint_llvm::{Function, Module};

use crate::harness::{Contest, Report, Suite, timed};
use crate::peers::each;
use crate::peers::llvm::LlvmPeer;

const QUERIES: [&str; 2] = ["well-defined", "speculatable"];

pub fn run(suite: &Suite, report: &mut Report) -> Result<()> {
    report.title("Poison and code motion");
    match (&suite.llvm_peer, &suite.corpus.sqlite_optimised, &suite.corpus.rust) {
        (Some(program), Some(sqlite), Some(rust)) => {
            report.heading("Speed");
            report.text(
                "Nanoseconds for each instruction's result, against \
                 `isGuaranteedNotToBeUndefOrPoison` and `isSafeToSpeculativelyExecute`. Parsing is \
                 left out on both sides. LLVM resolves attributes and types as it parses, while we \
                 do on first use, which the third row includes.",
            );
            speed(suite, program, ("SQLite at -O2", sqlite), report)?;
            speed(suite, program, ("Rust", rust), report)?;
            shares(suite, program, report)?;
        }
        _ => report.left_out("The comparison with LLVM needs LLVM 22."),
    }
    growth::run(suite, report);
    Ok(())
}

pub fn functions<'m>(module: &'m Module<'m>) -> Result<Vec<Function<'m>>> {
    Ok(module.functions().map(|definition| definition.parse()).collect::<Result<_, _>>()?)
}

/// Answers both queries for every result, as LLVM's side does.
fn answer_all(functions: &[Function<'_>]) -> usize {
    let count = |function| {
        let info = PoisonInfo::new(function, Model::Deferred);
        info.well_defined_results().count() + info.speculatable_results().count()
    };
    functions.iter().map(count).sum()
}

fn speed(
    suite: &Suite,
    program: &Path,
    (title, file): (&str, &PathBuf),
    report: &mut Report,
) -> Result<()> {
    let text = fs::read_to_string(file)?;
    let module = Module::parse(&text)?;
    let all = functions(&module)?;
    let values = all.iter().flat_map(Function::all_instructions).filter_map(|i| i.result()).count();
    let peer = RefCell::new(LlvmPeer::with_modules(program, std::slice::from_ref(file))?.0);

    let names = [
        "LLVM, both queries",
        "`PoisonInfo`, both answers",
        "The same, on a module that has only just been read",
        "`Motion::new`",
        "Only reading the function",
    ];
    let mut contest = Contest::default();
    contest.add_self_timed(names[0], || QUERIES.map(|q| peer.borrow_mut().time(q, 1)).iter().sum());
    contest.add(names[1], || answer_all(&all));
    contest.add_self_timed(names[2], || {
        let module = Module::parse(&text).expect("it has been read before");
        let all = functions(&module).expect("they have been read before");
        timed(|| answer_all(&all))
    });
    contest.add(names[3], || each(&all, 1, |function| Motion::new(function, Model::Deferred)));
    contest.add(names[4], || each(&all, 1, Analyses::new));
    let results = contest.run(suite.rounds(21));
    let row = |name: &str| {
        let time = format!("{:.0}", results.nanoseconds_per(name, values));
        vec![name.to_owned(), time, results.ratio(names[0], name).to_string()]
    };
    let corner = format!("{title}, {values} results");
    report.table(&[&corner, "Time", "LLVM's time over this"], names.map(row));
    Ok(())
}

fn shares(suite: &Suite, program: &Path, report: &mut Report) -> Result<()> {
    let mut rows = Vec::new();
    for file in &suite.corpus.llvm_ir {
        let name = file.file_name().context("a file without a name")?.to_string_lossy();
        if !name.contains(".O2.") {
            continue;
        }
        let mut peer = LlvmPeer::with_modules(program, std::slice::from_ref(file))?.0;
        for (query, ours) in QUERIES.into_iter().zip(verdicts(file)?) {
            let theirs = peer.ask(&format!("verdicts {query}"))?;
            ensure!(theirs.len() == ours.len(), "LLVM counts other results in {name}");
            let count =
                |wanted| ours.iter().zip(&theirs).filter(|&(&a, &b)| (a, b) == wanted).count();
            let (both, only_theirs, only_ours) =
                (count((true, 1)), count((false, 1)), count((true, 0)));
            ensure!(
                query != "speculatable" || only_ours == 0,
                "in {name} we call {only_ours} results speculatable that LLVM does not"
            );
            let share = format!("{:.2}%", 100.0 * both as f64 / (both + only_theirs) as f64);
            let label = format!("{name}, {query}");
            rows.push(vec![label, (both + only_theirs).to_string(), share, only_ours.to_string()]);
        }
    }
    report.heading("Verdicts");
    report.table(&["Results", "LLVM proves", "Of those, we prove", "Only we prove"], rows);
    Ok(())
}

/// For each query, our answer on every result in file order.
fn verdicts(file: &Path) -> Result<[Vec<bool>; 2]> {
    let text = fs::read_to_string(file)?;
    let module = Module::parse(&text)?;
    let [mut well_defined, mut speculatable] = [Vec::new(), Vec::new()];
    for function in functions(&module)? {
        let info = PoisonInfo::new(&function, Model::Deferred);
        for inst in function.all_instructions() {
            let Some(value) = inst.result() else { continue };
            well_defined.push(info.is_well_defined(value));
            speculatable.push(info.is_speculatable(inst.id()));
        }
    }
    Ok([well_defined, speculatable])
}
