//! Not yet measured.

use anyhow::Result;

use crate::harness::{Report, Suite};

pub fn run(_suite: &Suite, report: &mut Report) -> Result<()> {
    report.left_out("This part has no benchmarks.");
    Ok(())
}
