//! What every part of the suite shares: inputs, timing, memory counts and reports.

mod chart;
mod contest;
mod corpus;
mod editors;
mod generated;
pub mod memory;
mod report;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub use chart::{Bar, bar_chart};
pub use contest::{Contest, Results, timed};
pub use corpus::{Corpus, fetch_sources, make, versioned};
pub use editors::{time_on_copies, working_copies};
pub use report::Report;

use crate::peers::llvm::LlvmPeer;

/// The settings and inputs of one run.
pub struct Suite {
    pub quick: bool,
    pub work: PathBuf,
    pub corpus: Corpus,
    /// The compiled C++ peer, unless LLVM is left out.
    pub llvm_peer: Option<PathBuf>,
}

impl Suite {
    pub fn prepare(work: Option<PathBuf>, quick: bool, without_llvm: bool) -> Result<Self> {
        let work =
            std::path::absolute(work.unwrap_or_else(|| repository().join("target/benchmarks")))?;
        std::fs::create_dir_all(&work)
            .with_context(|| format!("cannot create {}", work.display()))?;
        let has_llvm = !without_llvm
            && ["clang++-22", "llc-22", "llvm-config-22"].into_iter().all(is_installed);
        let (corpus, llvm_peer) = match has_llvm {
            true => (Corpus::compile(&work)?, Some(LlvmPeer::compile(&work)?)),
            false => (generated::corpus(&work)?, None),
        };
        Ok(Self { quick, work, corpus, llvm_peer })
    }

    /// `full` rounds, or the fewest that give a spread in a quick run.
    pub fn rounds(&self, full: usize) -> usize {
        if self.quick { full.min(3) } else { full }
    }

    /// The block counts at which growth is measured, each ten times the last.
    pub fn growth_sizes(&self) -> [usize; 3] {
        if self.quick { [100, 1000, 10_000] } else { [10_000, 100_000, 1_000_000] }
    }
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this crate is in the repository")
}

pub fn is_installed(program: &str) -> bool {
    Command::new(program).arg("--version").output().is_ok_and(|output| output.status.success())
}

/// Runs `command` to its end and returns its standard output.
pub fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?} failed:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

pub fn cargo() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}
