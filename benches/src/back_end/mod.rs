//! What a back end needs: structuring against `relooper`, `make-reducible` against LLVM, and growth.

mod against_llvm;
mod against_relooper;
mod growth;
mod jumps;

use anyhow::Result;

use crate::harness::{Report, Suite};

pub fn run(suite: &Suite, report: &mut Report) -> Result<()> {
    report.title("Back ends");
    against_relooper::run(suite, report)?;
    jumps::run(suite, report)?;
    against_llvm::run(suite, report)?;
    growth::run(suite, report);
    Ok(())
}
