//! Braun's method on a finished function.
//!
//! With every block sealed, the variables can be taken one at a time. One array then does the work
//! of the builder's table of blocks by variables.
//!
//! The searches take as long as the live ranges are in all, which can be quadratic. Past a linear
//! budget they give up, and Cytron's method finds the same phis.

use alloc::vec;
use alloc::vec::Vec;

use super::problem::{Flow, Problem, Step};
use super::search::{Blocks, Known, START, Search, UNREACHABLE};
use super::web::Web;
use crate::code::lists::Lists;
use crate::numbering::NONE;

/// How many blocks the searches may visit for each block and step of the function.
const VISITS_PER_ITEM: usize = 64;

pub(super) struct OverBudget;

pub(super) fn construct(problem: &Problem<'_>, web: &mut Web) -> Result<(), OverBudget> {
    let budget = VISITS_PER_ITEM * (problem.flow.edges.block_count() + problem.steps.items.len());
    let steps = problem.reachable_steps().map(|(block, step)| (step.variable(), (block, step)));
    let steps = Lists::group(problem.variable_count, steps);
    let (mut blocks, mut search) = (Sealed::new(problem.flow), Search::default());
    for variable in steps.keys() {
        if blocks.visits > budget {
            return Err(OverBudget);
        }
        blocks.variable = variable;
        for &(block, step) in &steps[variable] {
            if let Step::Write { node, .. } = step {
                *blocks.known(block) = Known::Is(node);
            }
        }
        for run in steps[variable].chunk_by(|a, b| a.0 == b.0) {
            let block = run[0].0;
            let writes = run.iter().any(|(_, step)| matches!(step, Step::Write { .. }));
            let mut current = None;
            for &(_, step) in run {
                match step {
                    Step::Write { node, .. } => current = Some(node),
                    Step::Read { result, .. } => {
                        current = current.or_else(|| match writes {
                            true => Some(search.at_start(web, &mut blocks, block, None)),
                            false => Some(search.at_end(web, &mut blocks, block)),
                        });
                        web.reads[result as usize] = current;
                    }
                }
            }
        }
    }
    Ok(())
}

struct Sealed {
    predecessors: Lists<u32>,
    /// By block, each with the variable that it is about.
    known: Vec<(u32, Known)>,
    variable: u32,
    visits: usize,
}

impl Sealed {
    fn new(flow: &Flow) -> Self {
        let mut predecessors = Lists::with_capacity(flow.edges.block_count());
        for block in flow.edges.blocks() {
            let mark = |from| if flow.is_reachable(from) { from } else { UNREACHABLE };
            predecessors.items.extend(flow.edges.predecessors(block).map(mark));
            predecessors.items.extend(flow.edges.is_entry(block).then_some(START));
            predecessors.close();
        }
        let known = vec![(NONE, Known::Nothing); flow.edges.block_count()];
        Self { predecessors, known, variable: NONE, visits: 0 }
    }
}

impl Blocks for Sealed {
    #[inline]
    fn variable(&self) -> u32 {
        self.variable
    }

    #[inline]
    fn known(&mut self, block: u32) -> &mut Known {
        let entry = &mut self.known[block as usize];
        if entry.0 != self.variable {
            *entry = (self.variable, Known::Nothing);
            self.visits += 1;
        }
        &mut entry.1
    }

    #[inline]
    fn predecessors(&self, block: u32) -> Option<&[u32]> {
        Some(&self.predecessors[block])
    }

    fn defer(&mut self, _: u32, _: u32) {
        unreachable!("every block is sealed");
    }
}
