//! What dead-code elimination must keep.

use std::collections::BTreeSet;

use meetpoint::InfiniteLoops;
use meetpoint::code::InstRole;

use crate::definitions::{ControlDependence, Dominance, reverse_postorder};
use crate::ssa::Program;
use crate::{BlockSet, Graph};

/// The code that [`LiveCode`](meetpoint::code::LiveCode) calls live.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Needed {
    /// The instructions, by id.
    pub insts: BTreeSet<usize>,
    /// The values that they read, directly or through block parameters.
    pub values: BTreeSet<u32>,
}

/// The least set of instructions that holds the effects, the branches that leave the function or
/// close a cycle, and all that these depend on through data or control.
pub fn needed(program: &Program, policy: InfiniteLoops) -> Needed {
    let graph = program.graph();
    let post = Dominance::post(&graph, policy, &[]);
    let control = ControlDependence::new(&post);
    let branch = |block: usize| program.inst(block, program.blocks()[block].insts.len() - 1);
    let mut needed = Needed::default();
    let ids = 0..program.insts().count();
    needed.insts.extend(ids.filter(|&inst| program.role(inst) == InstRole::Effect));
    needed.insts.extend(post.roots().iter().chain(latches(&graph)).map(branch));
    loop {
        let (before, mut blocks) = (needed.clone(), BlockSet::default());
        for (id, inst) in program.insts().enumerate() {
            if before.insts.contains(&id) {
                needed.values.extend(inst.inputs.iter().filter_map(|atom| atom.value()));
                blocks.extend(inst.sources.iter().copied().chain([program.place(id).0]));
            }
            needed.insts.extend(inst.result.filter(|v| before.values.contains(v)).map(|_| id));
        }
        for (edge, to) in graph.edges() {
            let pairs = program.blocks()[to].parameters.iter().zip(&program.target(edge).arguments);
            for (_, argument) in pairs.filter(|(parameter, _)| before.values.contains(parameter)) {
                needed.values.extend(argument.value());
                blocks.insert(edge.from);
                let is_parallel = graph.successors(edge.from)[..edge.slot].contains(&to);
                needed.insts.extend(is_parallel.then(|| branch(edge.from)));
            }
        }
        for block in blocks.iter() {
            needed.insts.extend(control.deciding_blocks(block).iter().map(branch));
        }
        if needed == before {
            return needed;
        }
    }
}

/// The reachable blocks with an edge that runs backwards in reverse postorder.
fn latches(graph: &Graph) -> Vec<usize> {
    let order = reverse_postorder(graph);
    let closes = |&at: &usize| graph.successors(order[at]).iter().any(|t| order[..=at].contains(t));
    (0..order.len()).filter(closes).map(|at| order[at]).collect()
}
