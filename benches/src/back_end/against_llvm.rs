//! `make-reducible`, against LLVM's `fix-irreducible`.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use meetpoint::CycleInfo;
use meetpoint_llvm::{Function, Module};
use meetpoint_passes::make_reducible;
use meetpoint_reference::{Graph, strategies};

use crate::harness::{Contest, Report, Suite, make, output_of, time_on_copies};
use crate::peers::llvm::LlvmPeer;

pub fn run(suite: &Suite, report: &mut Report) -> Result<()> {
    report.heading("Making cycles reducible");
    let Some(sqlite) = &suite.corpus.sqlite_optimised else {
        report.left_out("`fix-irreducible`, since LLVM is not there.");
        return Ok(());
    };
    let source = include_str!("fix_irreducible.cpp");
    let program = LlvmPeer::compile_source(&suite.work, "fix_irreducible", source)?;
    let random = suite.work.join("irreducible.ll");
    let graphs = strategies::irreducible(60).sample(1).take(500);
    fs::write(&random, graphs.enumerate().map(with_variables).collect::<String>())?;
    let sqlite = prepared(sqlite, "lower-switch")?;
    let rows = [
        row(suite, &program, ("SQLite at -O2", &sqlite), "all")?,
        row(suite, &program, ("Its irreducible functions", &sqlite), "irreducible")?,
        row(
            suite,
            &program,
            ("Random, with four variables", &prepared(&random, "mem2reg,lower-switch")?),
            "irreducible",
        )?,
    ];
    report.text(
        "Each side edits functions that it has parsed already, and finds their cycles itself. Neither \
         prints them. LLVM's pass takes no `switch`, so those are lowered first, for both. Times are \
         nanoseconds per block.",
    );
    report.table(&["Input", "Functions", "Ours", "`fix-irreducible`", "Ratio"], rows);
    Ok(())
}

fn prepared(path: &Path, passes: &str) -> Result<PathBuf> {
    make(&path.with_extension("branches.ll"), |output| {
        output_of(
            Command::new("opt-22").args(["-S", "-passes", passes]).arg(path).arg("-o").arg(output),
        )
    })
}

/// Each block updates one of four stack slots, and branches on it.
fn with_variables((number, graph): (usize, Graph)) -> String {
    let mut text = format!("define i32 @f{number}(i32 %a) {{\n");
    (0..4).for_each(|v| _ = writeln!(text, "%v{v} = alloca i32\nstore i32 %a, ptr %v{v}"));
    _ = writeln!(text, "br label %b{}", graph.entries()[0]);
    for b in graph.blocks() {
        _ = writeln!(text, "b{b}:\n%x{b} = load i32, ptr %v{}\n%y{b} = mul i32 %x{b}, 3", b % 4);
        _ = writeln!(text, "store i32 %y{b}, ptr %v{}", b * b % 4);
        _ = match graph.successors(b) {
            [] => writeln!(text, "ret i32 %y{b}"),
            [first, rest @ ..] => {
                let cases =
                    rest.iter().enumerate().map(|(k, to)| format!(" i32 {k}, label %b{to}"));
                writeln!(text, "switch i32 %y{b}, label %b{first} [{} ]", String::from_iter(cases))
            }
        };
    }
    text + "}\n"
}

fn row(
    suite: &Suite,
    program: &Path,
    (name, path): (&str, &Path),
    which: &str,
) -> Result<Vec<String>> {
    let text = fs::read_to_string(path)?;
    let module = Module::parse(&text)?;
    let functions = module.functions().map(|it| it.parse()).collect::<Result<Vec<_>, _>>()?;
    let is_irreducible = |function: &Function<'_>| CycleInfo::new(function).has_irreducible_cycle();
    let (irreducible, mut others): (Vec<_>, Vec<_>) =
        functions.into_iter().partition(is_irreducible);
    others.retain(|_| which == "all");
    let (mut peer, count) = LlvmPeer::with_modules(program, &[path.to_owned()])?;
    ensure!(count == irreducible.len(), "LLVM finds {count} irreducible functions in {name}");
    let count = count + others.len();
    let blocks = irreducible.iter().chain(&others).map(|function| function.layout().count()).sum();

    for mut function in irreducible.clone() {
        _ = make_reducible(&mut function);
        assert!(!is_irreducible(&function), "an irreducible cycle is left");
    }
    let mut contest = Contest::default();
    contest.add_self_timed("ours", || {
        time_on_copies(&irreducible, make_reducible) + time_on_copies(&others, make_reducible)
    });
    contest.add_self_timed("peer", || peer.time(which, 1));
    let results = contest.run(suite.rounds(11));
    let [ours, peer] =
        ["ours", "peer"].map(|name| format!("{:.0}", results.nanoseconds_per(name, blocks)));
    Ok(vec![name.into(), count.to_string(), ours, peer, results.ratio("peer", "ours").to_string()])
}
