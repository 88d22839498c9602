//! The `meetpoint` command against `opt`, from start to finish on SQLite.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::harness::{Contest, Report, Suite, cargo, is_installed, output_of, repository};

pub const GNU_TIME: &str = "/usr/bin/time";
const PIPELINE: &str =
    "-S -disable-verify -passes=mem2reg,sccp,simplifycfg,early-cse<memssa>,loop-mssa(licm),adce";

pub fn run(suite: &Suite, report: &mut Report) -> Result<()> {
    report.title("The command");
    let (Some(optimised), Some(unoptimised)) =
        (&suite.corpus.sqlite_optimised, &suite.corpus.sqlite_unoptimised)
    else {
        report.left_out("everything, since it needs `clang-22` and `llvm-22`.");
        return Ok(());
    };
    let ours = build_command()?;
    let three = "-disable-verify -disable-output -passes=require<domtree>,require<postdomtree>,require<cycles>";
    let jobs = [
        ("analyze --show dom,postdom,cycles --format json", three, optimised),
        ("to-ssa --method cytron", "-S -passes=mem2reg", unoptimised),
        ("to-ssa --method braun", "-S -passes=mem2reg", unoptimised),
        ("rewrite --passes to-ssa,sccp,simplify-cfg,gvn,licm,dce", PIPELINE, unoptimised),
    ];
    let mut rows = Vec::new();
    for (our_arguments, their_arguments, file) in jobs {
        let line = |program: &Path, arguments: &str| -> Vec<PathBuf> {
            [program.into()]
                .into_iter()
                .chain(arguments.split(' ').map(Into::into))
                .chain([file.clone()])
                .collect()
        };
        let lines = [line(&ours, our_arguments), line(Path::new("opt-22"), their_arguments)];
        let mut contest = Contest::default();
        for (name, line, threads) in
            [("ours", &lines[0], 0), ("serial", &lines[0], 1), ("opt", &lines[1], 0)]
        {
            run_quietly(line, threads)?;
            contest.add(name, move || run_quietly(line, threads).expect("it ran a moment ago"));
        }
        let results = contest.run(suite.rounds(11));
        let time = |name| format!("{:.0} ms", results.seconds(name) * 1e3);
        rows.push(vec![
            format!("`{our_arguments}`"),
            time("ours"),
            time("opt"),
            format!("**{}**", results.ratio("opt", "ours")),
            results.ratio("opt", "serial").to_string(),
            peak_memory(&lines[0])?,
            peak_memory(&lines[1])?,
        ]);
    }
    report.text(format!(
        "`analyze` reads SQLite at -O2, against `opt-22 {three}`. `to-ssa` reads it at -O0, against \
         `opt-22 -S -passes=mem2reg`, and so does `rewrite`, against `opt-22 {PIPELINE}`. Output \
         is thrown away. `opt` uses one core."
    ));
    report
        .table(&["", "Ours", "`opt`", "Ratio", "On one core", "Our peak memory", "`opt`'s"], rows);
    Ok(())
}

pub fn build_command() -> Result<PathBuf> {
    let arguments = ["build", "--release", "-p", "meetpoint-cli", "--message-format=json"];
    let messages = output_of(cargo().args(arguments).current_dir(repository()))?;
    let executable = |line| {
        Some(serde_json::from_str::<serde_json::Value>(line).ok()?["executable"].as_str()?.into())
    };
    messages.lines().rev().find_map(executable).context("cargo built no command")
}

/// Runs a command line on so many threads, or on all for 0.
pub fn run_quietly(line: &[PathBuf], threads: usize) -> Result<()> {
    let mut command = Command::new(&line[0]);
    command.args(&line[1..]).env("RAYON_NUM_THREADS", threads.to_string()).stdout(Stdio::null());
    ensure!(command.status()?.success(), "{command:?} failed");
    Ok(())
}

fn peak_memory(line: &[PathBuf]) -> Result<String> {
    if !is_installed(GNU_TIME) {
        return Ok("needs GNU `time`".into());
    }
    Ok(format!("{:.0} MiB", peak_mebibytes(line)?))
}

pub fn peak_mebibytes(line: &[PathBuf]) -> Result<f64> {
    let output =
        Command::new(GNU_TIME).args(["-f", "%M"]).args(line).stdout(Stdio::null()).output()?;
    Ok(String::from_utf8(output.stderr)?.trim().parse::<f64>()? / 1024.0)
}
