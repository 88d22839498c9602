//! Large graphs, on which a quadratic method would not finish.

use meetpoint::uniformity::Uniformity;
use meetpoint_reference::ssa::{Block, Inst, Opcode, Program, Target};
use meetpoint_reference::uniformity::Kernel;
use meetpoint_reference::{Graph, Shape};

/// No code but branches, of which those that `diverges` are sources.
fn bare(graph: &Graph, diverges: impl Fn(&usize) -> bool) -> Kernel {
    let block = |index| {
        let targets = graph.successors(index).iter().copied().map(Target::new).collect();
        Block::new(vec![Inst::new(None, Opcode::Branch, [])], targets)
    };
    let program = Program::new(graph.entries().to_vec(), graph.blocks().map(block).collect());
    let mut kernel = Kernel::new(program, []);
    kernel.divergent_branches.extend(graph.blocks().filter(diverges));
    kernel
}

/// Only the outermost branch is uniform, so going over budget would make its merge a join.
#[test]
fn a_deep_nest_of_ifs_stays_exact() {
    let (depth, last) = (20_000, 40_000);
    let successors = (0..=last).map(|block| match block {
        _ if block < depth => vec![block + 1, last - block],
        _ => Vec::from_iter((block < last).then_some(block + 1)),
    });
    let uniformity = Uniformity::new(&bare(&Graph::new([0], successors), |&block| block > 0));
    assert!(uniformity.joins().eq(depth + 1..last));
    assert!((0..=last).filter(|&block| uniformity.may_run_partially(block)).eq(2..last - 1));
}

#[test]
fn a_loop_with_many_exits_stays_exact() {
    let (done, last) = (20_000, 20_001);
    let successors = (0..=last).map(|block| match block {
        0 => vec![1, last],
        _ if block < done => vec![1 + block % (done - 1), done],
        _ => Vec::from_iter((block < last).then_some(last)),
    });
    let uniformity = Uniformity::new(&bare(&Graph::new([0], successors), |&block| block > 0));
    assert!(uniformity.joins().eq([done]));
    assert!((0..=last).filter(|&block| uniformity.may_run_partially(block)).eq(1..done));
}

/// Each rung is a join of every branch above it: more pairs than the budget allows.
#[test]
fn past_the_budget_no_join_is_lost() {
    let rungs = 2000;
    // The first ladder uses up the budget before the second one's turn.
    let successors = (0..4 * rungs + 1).map(|block| match (block / rungs, block % rungs) {
        (4, _) => vec![],
        (0 | 2, rung) if rung + 1 == rungs => vec![block + rungs],
        (0 | 2, _) => vec![block + 1, block + rungs],
        _ => vec![block + 1],
    });
    let uniformity = Uniformity::new(&bare(&Graph::new([0], successors), |_| true));
    assert!(uniformity.joins().eq((rungs + 1..2 * rungs).chain(3 * rungs + 1..4 * rungs)));
}

#[test]
fn a_barrier_in_the_entry_is_safe_on_every_hard_shape() {
    for shape in Shape::ALL {
        let graph = shape.graph(2000);
        let uniformity = Uniformity::new(&bare(&graph, |_| true));
        let entry = graph.entries()[0];
        let is_in_cycle = uniformity.cycles().innermost(entry).is_some();
        assert!(is_in_cycle || !uniformity.may_run_partially(entry), "{}", shape.name());
    }
}

/// After the ladder, a divergent diamond lies in one arm of a uniform one, whose merge is no join.
#[test]
fn a_ladder_of_1000_rungs_is_within_the_budget_and_one_of_1100_is_not() {
    for (rungs, is_exact) in [(1000, true), (1100, false)] {
        let outer = 2 * rungs;
        let successors = (0..outer + 5).map(|block| match block {
            _ if block + 1 < rungs => vec![block + 1, block + rungs],
            _ if block < rungs => vec![block + rungs],
            _ if block == outer => vec![outer + 1, outer + 4],
            _ if block == outer + 1 => vec![outer + 2, outer + 3],
            _ => Vec::from_iter((block < outer + 4).then_some(block + 1)),
        });
        let kernel = bare(&Graph::new([0], successors), |&block| block != outer);
        let joins: Vec<_> = Uniformity::new(&kernel).joins().filter(|&it| it > outer).collect();
        assert_eq!(joins, [outer + 3, outer + 4][..if is_exact { 1 } else { 2 }]);
    }
}
