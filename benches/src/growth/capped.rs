//! Runs a peer in a process of its own, which a time or memory cap may end.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::loop_analysis::LoopAnalysis;
use cranelift_codegen::post_dominator_tree::PostDominatorTree;
use meetpoint_reference::{Graph, Shape};

use super::milliseconds;
use crate::harness::{Suite, memory, timed};
use crate::peers::convert;
use crate::peers::llvm::LlvmPeer;

pub const SECONDS: u64 = 2;
pub const GIBIBYTES: u64 = 4;
const OUT_OF_TIME: i32 = 124;

/// Nanoseconds and peak bytes for each size that was finished, and how the process ended.
pub struct Outcome {
    finished: Vec<Vec<usize>>,
    status: ExitStatus,
}

impl Outcome {
    pub fn cell(&self, sizes: &[usize]) -> String {
        let time = |run: &Vec<usize>| milliseconds(Duration::from_nanos(run[0] as u64));
        let mut times: Vec<_> = self.finished.iter().map(time).collect();
        if times.len() < sizes.len() {
            times.push(format!("**{}**", self.cause()));
        }
        let peak = self
            .finished
            .iter()
            .zip(sizes)
            .next_back()
            .map(|(run, size)| format!(" [{}]", run[1] / size));
        times.join(" / ") + &peak.unwrap_or_default()
    }

    fn cause(&self) -> &'static str {
        let status = self.status.to_string();
        if self.status.code() == Some(OUT_OF_TIME) || status.contains("SIGALRM") {
            "time"
        } else if status.contains("SIGSEGV") {
            "stack"
        } else if status.contains("SIGABRT") {
            "memory"
        } else {
            "failed"
        }
    }
}

fn within_memory(program: impl AsRef<OsStr>) -> Command {
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(format!(
        "ulimit -c 0; ulimit -s 8192; ulimit -v {}; exec \"$0\" \"$@\"",
        GIBIBYTES << 20
    ));
    shell.arg(program).stderr(Stdio::null());
    shell
}

pub fn write_for_llvm(suite: &Suite, graphs: &[Graph]) -> Result<Vec<PathBuf>> {
    let write = |(index, graph)| {
        let file = suite.work.join(format!("graph-{index}.txt"));
        std::fs::write(&file, convert::for_llvm(graph))?;
        Ok(file)
    };
    graphs.iter().filter(|_| suite.llvm_peer.is_some()).enumerate().map(write).collect()
}

pub fn llvm(program: &Path, analysis: &str, files: &[PathBuf]) -> Result<Outcome> {
    let mut peer = LlvmPeer::start(within_memory(program))?;
    let mut run = |file: &PathBuf| {
        peer.ask(&format!("graph {}", file.display())).ok()?;
        peer.ask(&format!("capped {analysis} {SECONDS}")).ok()
    };
    let finished = files.iter().map_while(&mut run).collect();
    Ok(Outcome { finished, status: peer.wait()? })
}

pub fn rust(peer: &str, shape: &str, analysis: &str, sizes: &[usize]) -> Result<Outcome> {
    let mut command = within_memory(std::env::current_exe()?);
    command.args(["capped-peer", peer, shape, analysis]).args(sizes.iter().map(usize::to_string));
    let output = command.output()?;
    let numbers = |line: &str| line.split(' ').map(str::parse).collect::<Result<Vec<usize>, _>>();
    let finished =
        String::from_utf8(output.stdout)?.lines().map(numbers).collect::<Result<_, _>>()?;
    Ok(Outcome { finished, status: output.status })
}

/// Ends the process if `work` takes too long.
fn within_time<T>(work: impl FnOnce() -> T) -> T {
    let (_running, finished) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        if finished.recv_timeout(Duration::from_secs(SECONDS)) == Err(RecvTimeoutError::Timeout) {
            std::process::exit(OUT_OF_TIME);
        }
    });
    work()
}

fn print_run<T>(work: impl FnOnce() -> T) {
    memory::release_free_pages();
    let (time, usage) = within_time(|| memory::measure(|| timed(work)));
    println!("{} {}", time.as_nanos(), usage.peak_bytes);
}

/// The body of the process that [`rust`] starts.
pub fn run_capped(peer: &str, shape: &str, analysis: &str, sizes: &[usize]) -> Result<()> {
    let shape = Shape::named(shape).context("no such shape")?;
    for graph in sizes.iter().map(|&size| shape.graph(size)) {
        if peer == "petgraph" {
            let graph = convert::petgraph(&graph);
            print_run(|| petgraph::algo::dominators::simple_fast(&graph, 0.into()));
            continue;
        }
        let function = convert::cranelift(&graph);
        let cfg = ControlFlowGraph::with_function(&function);
        match analysis {
            "dominators" => print_run(|| DominatorTree::with_function(&function, &cfg)),
            "post-dominators" => print_run(|| PostDominatorTree::with_cfg(&cfg)),
            "natural-loops" => {
                let tree = within_time(|| DominatorTree::with_function(&function, &cfg));
                print_run(|| LoopAnalysis::new().compute(&function, &cfg, &tree));
            }
            _ => bail!("{peer} has no {analysis}"),
        }
    }
    Ok(())
}
