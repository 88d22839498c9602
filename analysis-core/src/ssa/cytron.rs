//! Cytron's method.
//!
//! # Algorithm
//!
//! That of Cytron, Ferrante, Rosen, Wegman and Zadeck ("Efficiently Computing Static Single
//! Assignment Form and the Control Dependence Graph", 1991), which GCC's `tree-ssa.c` implements:
//!
//! 1. *Place* a variable's phis at the iterated frontier of the blocks that write it. That is where
//!    different writes can first meet; `dominance/iterated.rs` has an example.
//! 2. *Rename*: walk the dominator tree, keeping each variable's latest definition. That is what a
//!    read gets, and what a block passes to the phis of its successors.
//!
//! *Pruning* leaves out the phis of a variable that is dead in their block. We depart from the
//! paper in placing the phis of all variables at once, without building the frontiers (see
//! `placement.rs`), and in keeping one log of writes to undo rather than a stack for each variable.
//!
//! # Complexity
//!
//! Nearly linear in the code, the phis placed and their inputs, however long variables live.

use alloc::vec::Vec;

use super::problem::{Problem, Step};
use super::web::{Held, Variable, Web};
use super::{Method, placement};
use crate::code::live_sets::Effects;
use crate::index::{Block, Buckets, Index, Span, Table};
use crate::support::pop_if;

/// Gives up once the phis have more than `limit` inputs.
pub(super) fn construct(
    problem: &Problem<'_>,
    method: Method,
    limit: usize,
    web: &mut Web,
) -> Option<()> {
    place(problem, method, limit, web).map(|()| rename(problem, web))
}

fn place(problem: &Problem<'_>, method: Method, limit: usize, web: &mut Web) -> Option<()> {
    let flow = problem.flow;
    if flow.dominators().traversal.search.non_tree_edge_count() == 0 {
        return Some(());
    }
    let mut effects = Effects::new(problem.variable_count);
    for (block, step) in problem.reachable_steps() {
        effects.access(block, step.variable(), matches!(step, Step::Write { .. }));
    }
    if method == Method::Minimal {
        // The sets hold only what some block needs from another.
        Span::of(0..problem.variable_count).for_each(|it| effects.read_at_end(Block(0), it));
    }
    let is_pruned = matches!(method, Method::Pruned | Method::Cytron);
    let mut live = if is_pruned { effects.solve(flow) } else { effects.unsolved(flow) };
    for (block, variables) in placement::place(flow, &mut live, is_pruned, limit)? {
        for variable in live.values(variables) {
            let phi = web.add_phi(block, variable);
            let waiting = flow.incoming(block).iter().map(|_| Held::Phi(phi));
            web.set_inputs(phi, waiting.chain(flow.is_entry(block).then_some(Held::Undefined)));
            (web.inputs.len() <= limit).then_some(())?;
        }
    }
    Some(())
}

fn rename(problem: &Problem<'_>, web: &mut Web) {
    let (flow, tree) = (problem.flow, problem.flow.dominators());
    let phis = web.phis.iter().map(|(id, phi)| (phi.block, (phi.variable, id)));
    let phis = Buckets::group(flow.block_count(), phis);
    let arrivals = flow.arrivals();
    let mut scopes = Scopes::new(problem.variable_count);
    for block in tree.preorder() {
        scopes.enter(block, tree.immediate_dominator(block));
        for &(variable, phi) in &phis[block] {
            scopes.write(variable, Held::Phi(phi));
        }
        for &step in &problem.steps[block] {
            match step {
                Step::Write { variable, held } => scopes.write(variable, held),
                Step::Read { variable, result } => {
                    web.reads[result] = Some(scopes.current[variable]);
                }
            }
        }
        for edge in flow.outgoing(block) {
            for &(variable, phi) in &phis[flow.target(edge)] {
                let input = web.phis[phi].inputs.start.plus(arrivals[edge] as usize);
                web.inputs[input] = scopes.current[variable];
            }
        }
    }
}

/// What each variable holds, along the path from the root of the dominator tree.
struct Scopes {
    current: Table<Variable, Held>,
    /// Variables, with what they held before a write.
    undo: Vec<(Variable, Held)>,
    /// Blocks, with the length of `undo` at their tops.
    path: Vec<(Block, u32)>,
}

impl Scopes {
    fn new(variable_count: usize) -> Self {
        Self {
            current: Table::filled(variable_count, Held::Undefined),
            undo: Vec::new(),
            path: Vec::new(),
        }
    }

    /// Goes back to the end of `parent`, and from there into `block`.
    fn enter(&mut self, block: Block, parent: Option<Block>) {
        while let Some((_, length)) = pop_if(&mut self.path, |&(open, _)| Some(open) != parent) {
            for (variable, held) in self.undo.drain(length as usize..).rev() {
                self.current[variable] = held;
            }
        }
        self.path.push((block, self.undo.len() as u32));
    }

    fn write(&mut self, variable: Variable, held: Held) {
        self.undo.push((variable, core::mem::replace(&mut self.current[variable], held)));
    }
}
