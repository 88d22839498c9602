//! What differs between threads, as observed or as an analysis allows.

use std::collections::BTreeSet;

use meetpoint::Sink;
use meetpoint::code::{Analyses, Code, Operand};
use meetpoint::uniformity::UniformityOf;

use super::{Kernel, threads};
use crate::Failure;

/// What differs between converged threads of a [`Kernel`].
///
/// To test an analysis of your own, fill one in with its answers and [`check`](Self::check) it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Differences {
    /// The values that differ where they are defined.
    pub values: BTreeSet<u32>,
    /// The values that differ as a block reads them. What an edge passes is read in its target.
    pub uses: BTreeSet<(u32, usize)>,
    /// The blocks that threads leave by different edges.
    pub branches: BTreeSet<usize>,
    /// The blocks that one thread runs on an iteration on which another, which returns, does not.
    pub partial_blocks: BTreeSet<usize>,
}

impl Differences {
    /// What differed in `runs` runs, each with its own inputs and choice of headers.
    pub fn observed(kernel: &Kernel, runs: u64) -> Self {
        let mut seen = Self::default();
        (0..runs).for_each(|seed| threads::run(kernel, seed, &mut seen));
        seen
    }

    /// What Meetpoint's analysis of `kernel` says may differ.
    pub fn allowed_by(uniformity: &UniformityOf<Kernel>, kernel: &Kernel) -> Self {
        let (program, analyses, mut uses) =
            (&kernel.program, Analyses::new(kernel), BTreeSet::new());
        for inst in 0..program.insts().count() {
            let (home, _) = program.place(inst);
            let roles: Vec<_> = Sink::new().collect(|out| kernel.operands(inst, out)).collect();
            for (read, value) in analyses.operands(inst) {
                let block = match roles[read.operand] {
                    Operand::Argument { slot, .. } => program.blocks()[home].targets[slot].block,
                    _ => home,
                };
                uses.extend(uniformity.is_use_divergent(read).then_some((value, block)));
            }
        }
        let blocks = 0..program.blocks().len();
        Self {
            values: uniformity.divergent_values().collect(),
            uses,
            branches: uniformity.divergent_branches().collect(),
            partial_blocks: blocks.filter(|&block| uniformity.may_run_partially(block)).collect(),
        }
    }

    /// Checks that nothing else differs in `runs` runs.
    ///
    /// # Errors
    ///
    /// With the first thing that does.
    pub fn check(&self, kernel: &Kernel, runs: u64) -> Result<(), Failure> {
        let seen = Self::observed(kernel, runs);
        let values = seen.values.difference(&self.values).map(|it| format!("v{it} differs"));
        let uses = seen.uses.difference(&self.uses);
        let uses = uses.map(|(value, block)| format!("v{value} differs as read in b{block}"));
        let branches = seen.branches.difference(&self.branches);
        let branches = branches.map(|block| format!("the branch of b{block} differs"));
        let partial = seen.partial_blocks.difference(&self.partial_blocks);
        let partial = partial.map(|block| format!("b{block} runs without some threads"));
        match values.chain(uses).chain(branches).chain(partial).next() {
            Some(fault) => {
                Err(Failure::new(format!("{fault}, but is called uniform, in {kernel:?}")))
            }
            None => Ok(()),
        }
    }
}
