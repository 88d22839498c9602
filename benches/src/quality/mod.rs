//! The code that `optimize` makes, and what that costs, against LLVM's and Cranelift's optimisers.

mod cranelift;
mod llvm;

use anyhow::Result;

use crate::harness::{Report, Suite};

pub fn run(suite: &Suite, report: &mut Report) -> Result<()> {
    report.title("Code quality");
    llvm::run(suite, report)?;
    cranelift::run(suite, report)
}
