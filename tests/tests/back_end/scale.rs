//! Huge functions on a small stack. Anything quadratic would not finish.

use meetpoint::code::{Analyses, Folded};
use meetpoint::structure::statements::Statements;
use meetpoint::structure::{Step, Structure};
use meetpoint::{BlockOrder, StronglyConnectedComponents};
use meetpoint_reference::ssa::{Atom, Block, Inst, Opcode, Program, Target};
use meetpoint_reference::{Graph, Shape};

use crate::statements::STYLES;

/// The hard shapes, and a deep nest of cycles that the entry enters at every block.
pub fn hard_graphs(blocks: usize) -> impl Iterator<Item = Graph> {
    let mut lists = Shape::named("repeat-until-nest").unwrap().graph(blocks).successor_lists();
    lists[0] = (1..lists.len()).rev().collect();
    Shape::ALL.iter().map(move |shape| shape.graph(blocks)).chain([Graph::new([0], lists)])
}

/// Each block writes a value. The entry writes `count` more, which the last exit reads.
fn with_long_lives(graph: &Graph, count: u32) -> Program {
    let block = |index| {
        let targets: Vec<_> = graph.successors(index).iter().copied().map(Target::new).collect();
        let opcode = if targets.is_empty() { Opcode::Return } else { Opcode::Branch };
        let own = Inst::new(Some(count + index as u32), Opcode::Op, []);
        Block::new(vec![own, Inst::new(None, opcode, [])], targets)
    };
    let mut blocks: Vec<Block> = graph.blocks().map(block).collect();
    blocks[0].parameters.extend(0..count);
    let exit = blocks.iter_mut().rfind(|block| block.targets.is_empty()).unwrap();
    exit.insts[1].inputs.extend((0..count).map(Atom::Value));
    Program::new(vec![0], blocks)
}

fn lay_out(graph: &Graph) {
    let (blocks, structure) = (graph.block_count(), Structure::new(graph));
    let size = |step| match step {
        Step::Code { jumps, .. } | Step::Dispatch { jumps } => 1 + jumps.len(),
        _ => 1,
    };
    assert!(structure.steps().map(size).sum::<usize>() <= 7 * blocks + graph.edge_count());
    assert!(
        StronglyConnectedComponents::new(graph).condensation().edge_count() <= graph.edge_count()
    );
    for style in STYLES {
        let size = Statements::new(graph, style).steps().len();
        assert!(size <= 8 * (blocks + graph.edge_count()), "{size} steps");
    }

    let count = blocks / 10;
    let program = with_long_lives(graph, count as u32);
    let analyses = Analyses::new(&program);
    let (order, liveness) = (BlockOrder::new(analyses.cycles()), analyses.liveness());
    assert_eq!(order.blocks().len(), blocks);
    assert_eq!(liveness.pressure(|_| true).values().iter().max(), Some(&(count + 1)));
    assert_eq!(analyses.slots(|value| value % 2).unwrap().classes().len(), count + 2);

    // With many long lives, the intervals themselves can be quadratic.
    let liveness = Analyses::new(&with_long_lives(graph, 2)).liveness();
    let intervals = liveness.intervals(order.blocks().iter().copied());
    assert!((0..blocks as u32).all(|block| intervals.ranges(2 + block).len() == 1));
}

pub fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(256 << 10).spawn(test).unwrap().join().unwrap();
}

fn lay_out_all(blocks: usize) {
    on_a_small_stack(move || hard_graphs(blocks).for_each(|graph| lay_out(&graph)));
}

#[test]
fn every_hard_shape_is_laid_out() {
    lay_out_all(5000);
}

#[test]
#[ignore = "takes a minute"]
fn slow_every_hard_shape_is_laid_out_at_a_million_blocks() {
    lay_out_all(1_000_000);
}

#[test]
fn a_deep_tree_that_shares_its_branches_is_folded() {
    const DEPTH: u32 = 20_000;
    on_a_small_stack(|| {
        let doubled = |value| Inst::new(Some(value + 1), Opcode::Op, [Atom::Value(value); 2]);
        let last = Inst::new(None, Opcode::Return, [Atom::Value(DEPTH)]);
        let mut block = Block::new((0..DEPTH).map(doubled).chain([last]).collect(), Vec::new());
        block.parameters.push(0);
        let program = Program::new(vec![0], vec![block]);
        let slots = Analyses::new(&Folded::new(&program, |_| true)).slots(|_| ()).unwrap();
        assert_eq!((slots.slot(0), slots.classes().len()), (Some(0), 1));
    });
}
