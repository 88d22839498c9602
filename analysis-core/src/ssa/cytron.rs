//! Cytron's method.
//!
//! # Algorithm
//!
//! That of Cytron, Ferrante, Rosen, Wegman and Zadeck: place phis at the iterated frontier of each
//! variable's writes, then rename in one walk of the dominator tree. The frontiers are never built,
//! and liveness for pruning is solved for all variables at once on shared sets.
//!
//! # Complexity
//!
//! Nearly linear in the code, the phis placed and their inputs, and the frontiers of each variable's
//! writes, however long variables live. Those frontiers are looked at even where pruning rejects them.

use alloc::vec;
use alloc::vec::Vec;

use fixedbitset::FixedBitSet;

use super::Method;
use super::problem::{Problem, Step};
use super::web::{Node, Web};
use crate::IteratedFrontiers;
use crate::code::lists::Lists;
use crate::code::live_sets::Effects;

pub(super) fn construct(problem: &Problem<'_>, method: Method, web: &mut Web) {
    place(problem, method, web);
    rename(problem, web);
}

fn place(problem: &Problem<'_>, method: Method, web: &mut Web) {
    let (edges, tree) = (&problem.flow.edges, &problem.flow.tree);
    let mut effects = Effects::new(problem.variable_count);
    for (block, step) in problem.reachable_steps() {
        match step {
            Step::Read { variable, .. } => effects.read(block, variable),
            Step::Write { variable, .. } => effects.write(block, variable),
        }
    }
    let writers = effects.writers();
    let mut crossing = FixedBitSet::with_capacity(problem.variable_count);
    crossing.extend(effects.crossing().map(|variable| variable as usize));
    let live = matches!(method, Method::Pruned | Method::Cytron).then(|| effects.solve(edges));
    let mut frontiers = IteratedFrontiers::forward(tree);
    for variable in writers.keys() {
        if method != Method::Minimal && !crossing[variable as usize] {
            continue;
        }
        let is_live = |block| live.as_ref().is_none_or(|live| live.is_live_in(variable, block));
        for &block in frontiers.pruned(writers[variable].iter().copied(), is_live) {
            let phi = web.add_phi(block, variable);
            let waiting = edges.incoming(block).iter().map(|_| Node::Phi(phi));
            web.set_inputs(phi, waiting.chain(edges.is_entry(block).then_some(Node::Undefined)));
        }
    }
}

fn rename(problem: &Problem<'_>, web: &mut Web) {
    let (edges, tree) = (&problem.flow.edges, &problem.flow.tree);
    let phis =
        web.phis.iter().enumerate().map(|(number, phi)| (phi.block, (phi.variable, number as u32)));
    let phis = Lists::group(edges.block_count(), phis);
    let arrivals = edges.arrivals();
    let mut scopes = Scopes::new(problem.variable_count);
    for block in tree.preorder() {
        scopes.enter(block, tree.immediate_dominator(block));
        for &(variable, phi) in &phis[block] {
            scopes.write(variable, Node::Phi(phi));
        }
        for &step in &problem.steps[block] {
            match step {
                Step::Write { variable, node } => scopes.write(variable, node),
                Step::Read { variable, result } => {
                    web.reads[result as usize] = Some(scopes.current[variable as usize]);
                }
            }
        }
        for edge in edges.outgoing(block) {
            for &(variable, phi) in &phis[edges.target(edge)] {
                let place = web.input_places(phi).start + arrivals[edge as usize] as usize;
                web.inputs[place] = scopes.current[variable as usize];
            }
        }
    }
}

/// What each variable holds, along the path from the root of the dominator tree.
struct Scopes {
    current: Vec<Node>,
    /// Variables, with what they held before a write.
    undo: Vec<(u32, Node)>,
    /// Blocks, with the length of `undo` at their tops.
    path: Vec<(u32, u32)>,
}

impl Scopes {
    fn new(variable_count: usize) -> Self {
        Self { current: vec![Node::Undefined; variable_count], undo: Vec::new(), path: Vec::new() }
    }

    /// Goes back to the end of `parent`, and from there into `block`.
    fn enter(&mut self, block: u32, parent: Option<u32>) {
        while let Some((_, length)) = self.path.pop_if(|&mut (open, _)| Some(open) != parent) {
            for (variable, node) in self.undo.drain(length as usize..).rev() {
                self.current[variable as usize] = node;
            }
        }
        self.path.push((block, self.undo.len() as u32));
    }

    fn write(&mut self, variable: u32, node: Node) {
        self.undo.push((variable, core::mem::replace(&mut self.current[variable as usize], node)));
    }
}
