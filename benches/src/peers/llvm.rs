//! LLVM 22 as a peer: `llvm_peer.cpp`, kept running so that its turns interleave with ours.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::harness::{make, output_of, versioned};

pub struct LlvmPeer {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl LlvmPeer {
    pub fn compile(work: &Path) -> Result<PathBuf> {
        Self::compile_source(work, "llvm_peer", include_str!("llvm_peer.cpp"))
    }

    /// Compiles a program against LLVM, unless `work` holds it already.
    pub fn compile_source(work: &Path, name: &str, source: &str) -> Result<PathBuf> {
        make(&work.join(versioned(name, source)), |output| {
            let file = work.join(format!("{name}.cpp"));
            std::fs::write(&file, source)?;
            let flags =
                output_of(Command::new("llvm-config-22").args(["--cxxflags", "--ldflags"]))?;
            let mut clang = Command::new("clang++-22");
            clang
                .arg(file)
                .args(flags.split_whitespace())
                .args(["-O2", "-DNDEBUG", "-lLLVM", "-o"]);
            output_of(clang.arg(output))
        })
    }

    pub fn start(mut command: Command) -> Result<Self> {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(process.stdout.take().context("no pipe from the peer")?);
        Ok(Self { process, answers })
    }

    /// Starts `program` on these modules. Also returns the bytes of heap that LLVM needs for them.
    pub fn with_modules(program: &Path, files: &[PathBuf]) -> Result<(Self, usize)> {
        let mut peer = Self::start(Command::new(program))?;
        let mut bytes = 0;
        for file in files {
            bytes += peer.ask(&format!("load {}", file.display()))?[0];
        }
        Ok((peer, bytes))
    }

    /// Sends one of the requests that the C++ file lists, and returns the numbers in its answer.
    pub fn ask(&mut self, request: &str) -> Result<Vec<usize>> {
        writeln!(self.process.stdin.as_mut().context("no pipe to the peer")?, "{request}")?;
        let mut answer = String::new();
        ensure!(self.answers.read_line(&mut answer)? > 0, "LLVM stopped at `{request}`");
        Ok(answer.split_whitespace().map(str::parse).collect::<Result<_, _>>()?)
    }

    pub fn checksum(&mut self, analysis: &str) -> Result<usize> {
        Ok(self.ask(&format!("check {analysis}"))?[0])
    }

    /// The time to run `analysis` on every function, `repeats` times each.
    pub fn time(&mut self, analysis: &str, repeats: usize) -> Duration {
        let answer = self.ask(&format!("time {analysis} {repeats}"));
        Duration::from_nanos(answer.expect("the peer has run this before")[0] as u64)
    }

    pub fn wait(&mut self) -> Result<std::process::ExitStatus> {
        Ok(self.process.wait()?)
    }
}

impl Drop for LlvmPeer {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.process.wait();
    }
}
