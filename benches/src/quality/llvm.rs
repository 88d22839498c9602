//! Whole programs in C and Rust, optimised by us and by `opt`, then compiled and run.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::command::{GNU_TIME, build_command, peak_mebibytes, run_quietly};
use crate::harness::{Contest, Report, Suite, is_installed, output_of, repository};

const NAMES: [&str; 3] = ["`optimize`", "`-O1`", "`-O2`"];
const FIGURES: [&str; 5] =
    ["Instructions run", "Time to run", "Machine code", "Time to optimise", "Peak memory"];

/// For each of [`NAMES`], each of [`FIGURES`].
type Figures = [[f64; 5]; 3];

pub fn run(suite: &Suite, report: &mut Report) -> Result<()> {
    report.heading("LLVM IR");
    let Some(sqlite) = &suite.corpus.sqlite_unoptimised else {
        report.left_out("LLVM IR, since it needs `clang-22` and `llvm-22`.");
        return Ok(());
    };
    if !["valgrind", GNU_TIME].into_iter().all(is_installed) {
        report.left_out("LLVM IR, since it needs `valgrind` and GNU `time`.");
        return Ok(());
    }
    let ours = build_command()?;
    let folder = fs::read_dir(repository().join("benches/programs"))?;
    let mut programs = folder.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    programs.retain(|it| it.extension().is_some());
    programs.sort_by_key(|it| (it.extension().map(ToOwned::to_owned), it.clone()));
    programs.truncate(if suite.quick { 1 } else { usize::MAX });
    let all = programs.iter().map(|it| measure(it, &ours, suite)).collect::<Result<Vec<_>>>()?;

    report.text(
        "The programs are in `benches/programs`. Each is emitted for `-O2` with no pass run, optimised \
         on one thread without vectorising, and compiled by `llc-22 -O2`. All three must print the same. \
         Valgrind counts the instructions from `main` on. Times are by the clock, for the whole process. \
         Each figure is a ratio to that of `opt-22 -O2`, so lower is better. The passes have not been tuned \
         on `graphs.c`, `pictures.c`, `patterns.rs`, `shapes.rs` or `tries.rs`.",
    );
    let row = |name: String, some: &[&Figures], who: usize| {
        let mean = |figure: usize| {
            let logarithms = some.iter().map(|it| (it[who][figure] / it[2][figure]).ln());
            format!("{:.2}", (logarithms.sum::<f64>() / some.len() as f64).exp())
        };
        Vec::from_iter([name].into_iter().chain((0..FIGURES.len()).map(mean)))
    };
    let mut rows = Vec::new();
    for (language, ending) in [("C", "c"), ("Rust", "rs")] {
        let own = programs.iter().zip(&all).filter(|it| it.0.extension() == Some(ending.as_ref()));
        let figures = Vec::from_iter(own.clone().map(|it| it.1));
        let name = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
        rows.extend(own.map(|(program, figures)| row(name(program), &[figures], 0)));
        for who in (0..2).filter(|_| !figures.is_empty()) {
            rows.push(row(
                format!("**{language}, geometric mean: {}**", NAMES[who]),
                &figures,
                who,
            ));
        }
    }
    report.table(&Vec::from_iter([""].into_iter().chain(FIGURES)), rows);
    if !suite.quick {
        large_module(sqlite, &ours, report)?;
    }
    Ok(())
}

/// The command line of each of [`NAMES`].
fn optimisers(ours: &Path, input: &Path) -> [Vec<PathBuf>; 3] {
    let line = |program: &Path, arguments: &str| {
        let arguments = arguments.split(' ').map(PathBuf::from);
        [program.into()].into_iter().chain(arguments).chain([input.into()]).collect()
    };
    let opt = |level| {
        line("opt-22".as_ref(), &format!("-S {level} -vectorize-loops=false -vectorize-slp=false"))
    };
    [line(ours, "rewrite --passes optimize"), opt("-O1"), opt("-O2")]
}

/// The median time that each command line takes, on so many threads.
fn seconds(lines: &[(&[PathBuf], usize)], rounds: usize) -> Vec<f64> {
    let mut contest = Contest::default();
    for (number, &(line, threads)) in lines.iter().enumerate() {
        contest
            .add(&number.to_string(), move || run_quietly(line, threads).expect("it ran before"));
    }
    let results = contest.run(rounds);
    (0..lines.len()).map(|number| results.seconds(&number.to_string())).collect()
}

fn measure(program: &Path, ours: &Path, suite: &Suite) -> Result<Figures> {
    let work = tempfile::tempdir_in(&suite.work)?;
    let tool = |line: &str, paths: &[&Path]| {
        let mut words = line.split(' ');
        let mut command = Command::new(words.next().unwrap_or_default());
        output_of(command.args(words).args(paths).env("LD_BIND_NOW", "1").current_dir(&work))
    };
    let mut libraries = vec![PathBuf::from("-lm")];
    if program.extension() == Some("rs".as_ref()) {
        let flags = "--edition=2021 -Copt-level=2 -Cno-prepopulate-passes -Ccodegen-units=1";
        tool(&format!("rustc {flags} --emit=llvm-ir -o input.ll"), &[program])?;
        let folder = tool("rustc --print=target-libdir", &[])?;
        let files = fs::read_dir(folder.trim())?.flatten().map(|entry| entry.path());
        libraries.extend(files.filter(|it| it.extension() == Some("so".as_ref())));
        libraries.push(format!("-Wl,-rpath,{}", folder.trim()).into());
    } else {
        tool("clang-22 -O2 -Xclang -disable-llvm-passes -emit-llvm -S -o input.ll", &[program])?;
    }
    let lines = optimisers(ours, &work.path().join("input.ll"));
    let (mut figures, mut outputs, mut built) = (Figures::default(), Vec::new(), Vec::new());
    for (number, (line, figures)) in lines.iter().zip(&mut figures).enumerate() {
        fs::write(work.path().join("out.ll"), output_of(Command::new(&line[0]).args(&line[1..]))?)?;
        tool("llc-22 -O2 -relocation-model=pic -filetype=obj out.ll -o out.o", &[])?;
        let libraries = Vec::from_iter(libraries.iter().map(PathBuf::as_path));
        tool(&format!("clang-22 out.o -o program{number}"), &libraries)?;
        let executable = work.path().join(format!("program{number}"));
        let count =
            "valgrind -q --tool=callgrind --toggle-collect=main --callgrind-out-file=counts";
        outputs.push(tool(count, &[&executable])?);
        let counts = fs::read_to_string(work.path().join("counts"))?;
        let total = counts.lines().find_map(|line| line.strip_prefix("totals: "));
        figures[0] = total.context("Valgrind gave no total")?.parse()?;
        for line in tool("llvm-size-22 -A out.o", &[])?.lines().filter(|it| it.starts_with(".text"))
        {
            figures[2] += line.split_whitespace().nth(1).unwrap_or_default().parse::<f64>()?;
        }
        figures[4] = peak_mebibytes(line)?;
        built.push([executable]);
    }
    ensure!(outputs.iter().all(|it| *it == outputs[2]), "{} prints {outputs:?}", program.display());
    let running = seconds(&Vec::from_iter(built.iter().map(|it| (&it[..], 1))), suite.rounds(31));
    let optimising = seconds(&Vec::from_iter(lines.iter().map(|it| (&it[..], 1))), suite.rounds(7));
    for (who, figures) in figures.iter_mut().enumerate() {
        (figures[1], figures[3]) = (running[who], optimising[who]);
    }
    Ok(figures)
}

fn large_module(sqlite: &Path, ours: &Path, report: &mut Report) -> Result<()> {
    // At -O0 clang forbids all inlining.
    let inlinable = sqlite.with_extension("inlinable.ll");
    fs::write(&inlinable, fs::read_to_string(sqlite)?.replace(" noinline", ""))?;
    let [ours, _, opt] = optimisers(ours, &inlinable);
    let times = seconds(&[(&ours, 1), (&ours, 2), (&opt, 1)], 3);
    report.text("SQLite as one module, from clang's `-O0` with `noinline` taken out:");
    let row = vec![
        "SQLite".into(),
        format!("{:.1}", times[2] / times[0]),
        format!("{:.2}", times[0] / times[1]),
        format!("{:.0} MiB", peak_mebibytes(&ours)?),
        format!("{:.0} MiB", peak_mebibytes(&opt)?),
    ];
    let header =
        ["", "Times as fast as `-O2`", "Gain from a second thread", "Our peak memory", "`opt`'s"];
    report.table(&header, [row]);
    Ok(())
}
