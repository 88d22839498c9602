//! Where Cytron's method puts phis.

use meetpoint::ssa::Method;

use crate::BlockSet;
use crate::definitions::{Dominance, reachable};
use crate::ssa::{Atom, Opcode, Program};

/// The blocks where `method` gives `slot` a phi, counting only accesses that name the slot itself.
///
/// For the methods that go on to remove redundant phis, these are the blocks where one may be left.
pub fn phi_blocks(program: &Program, slot: u32, method: Method) -> BlockSet {
    let graph = program.graph();
    let accesses = |block: usize| {
        let insts = program.blocks()[block].insts.iter();
        let own = insts.filter(move |inst| inst.inputs.first() == Some(&Atom::Slot(slot)));
        own.map(|inst| inst.opcode)
            .filter(|o| matches!(o, Opcode::Load | Opcode::Store | Opcode::Unset))
    };
    let reads_first = |block| accesses(block).next() == Some(Opcode::Load);
    let is_live_in = |block| {
        let (mut open, mut seen) = (vec![block], BlockSet::default());
        while let Some(block) = open.pop() {
            if seen.insert(block) && accesses(block).next().is_none() {
                open.extend(graph.successors(block));
            }
        }
        seen.iter().any(reads_first)
    };
    let blocks = reachable(&graph);
    let writers = blocks.filter(|block| accesses(block).any(|opcode| opcode != Opcode::Load));
    Dominance::new(&graph).iterated_frontier(&writers).filter(|block| match method {
        Method::Minimal => true,
        Method::SemiPruned => blocks.iter().any(reads_first),
        _ => is_live_in(block),
    })
}
