//! Uniformity against the interpreter of several threads.

mod planted_bugs;
mod shapes;
mod witnesses;

use meetpoint::uniformity::Uniformity;
use meetpoint_reference::ssa::{Atom, Block, Inst, Opcode, Program, Target};
use meetpoint_reference::strategies::{self, Graphs};
use meetpoint_reference::uniformity::{Differences, Kernel};
use meetpoint_reference::{Graph, definitions};

fn allowed(kernel: &Kernel) -> Differences {
    Differences::allowed_by(&Uniformity::new(kernel), kernel)
}

fn kernels(graphs: Graphs, count: u64) -> impl Iterator<Item = Kernel> {
    graphs.sample(17).zip(0..count).map(|(graph, seed)| Kernel::random(&graph, seed))
}

/// Each block `b` has the phi `v(2b)`, which tells its predecessors apart, and the always uniform
/// `v(2b + 1)`, which changes from iteration to iteration and is read wherever it dominates. So every join
/// and every divergent exit shows.
fn probe(graph: &Graph, divergent: impl IntoIterator<Item = usize>) -> Kernel {
    let dominance = definitions::Dominance::new(graph);
    let block = |index: usize| {
        let inputs = graph.predecessors(index).iter().map(|&b| (b, Atom::Constant(b as u8)));
        let above = graph.blocks().filter(|&above| dominance.dominates(above, index));
        let insts = vec![
            Inst::phi(2 * index as u32, inputs),
            Inst::new(Some(2 * index as u32 + 1), Opcode::Op, []),
            Inst::new(
                None,
                Opcode::Print,
                Vec::from_iter(above.map(|b| (2 * b as u32 + 1).into())),
            ),
            Inst::new(None, Opcode::Branch, []),
        ];
        Block::new(insts, graph.successors(index).iter().copied().map(Target::new).collect())
    };
    let program = Program::new(graph.entries().to_vec(), graph.blocks().map(block).collect());
    let mut kernel = Kernel::new(program, []);
    kernel.always_uniform.extend(graph.blocks().map(|block| 2 * block as u32 + 1));
    kernel.divergent_branches.extend(divergent);
    kernel
}

/// Probes with one divergent branch, or two.
fn probes(graphs: Graphs, count: usize) -> impl Iterator<Item = Kernel> {
    graphs.sample(18).zip(0..count).map(|(graph, turn)| {
        let branches: Vec<_> = graph.blocks().filter(|&b| graph.successors(b).len() > 1).collect();
        let picks = [turn, turn / 3].into_iter().take(1 + turn % 2);
        probe(&graph, picks.filter_map(|pick| Some(branches[pick.checked_rem(branches.len())?])))
    })
}

fn check_soundness(count: usize, runs: u64) {
    let kinds = [strategies::reducible(9), strategies::irreducible(9), strategies::any_kind(12)];
    for graphs in kinds {
        for kernel in kernels(graphs, count as u64).chain(probes(graphs, count)) {
            allowed(&kernel).check(&kernel, runs).unwrap();
        }
    }
}

#[test]
fn nothing_that_we_call_uniform_differs() {
    check_soundness(60, 6);
}

#[test]
#[ignore = "takes minutes"]
fn slow_nothing_that_we_call_uniform_differs() {
    check_soundness(10_000, 24);
}

#[test]
fn without_cycles_all_that_we_call_divergent_differs() {
    let mut joins = 0;
    for (graph, turn) in strategies::reducible(10).sample(19).zip(0..100) {
        let forward = |from| graph.successors(from).iter().copied().filter(move |&to| to > from);
        let graph = Graph::new([0], graph.blocks().map(forward));
        let live = definitions::reachable(&graph);
        let kernel = probe(
            &graph,
            [0, turn % graph.block_count()].into_iter().filter(|&b| live.contains(b)),
        );
        let (allowed, seen) = (allowed(&kernel), Differences::observed(&kernel, 40));
        assert_eq!(allowed.values, seen.values, "{kernel:?}");
        assert_eq!(allowed.partial_blocks, seen.partial_blocks, "{kernel:?}");
        joins += seen.values.len();
    }
    assert!(joins > 10, "{joins}");
}

#[test]
fn an_irreducible_cycle_is_converged_unless_threads_can_part_around_an_entry() {
    // Blocks 1 and 4 are the entries. The diamond from 1 closes at 3.
    let graph = "0 -> 1 4; 1 -> 2 3; 2 -> 3; 3 -> 4; 4 -> 1 5".parse().unwrap();
    for (branch, is_converged, has_divergent_exit) in
        [(0, false, true), (1, true, false), (4, true, true)]
    {
        let uniformity = Uniformity::new(&probe(&graph, [branch]));
        let cycle = uniformity.cycles().innermost(1).unwrap();
        assert_eq!(uniformity.is_converged(cycle), is_converged, "{branch}");
        assert_eq!(uniformity.has_divergent_exit(cycle), has_divergent_exit, "{branch}");
        assert_eq!(uniformity.chain_to_cycle(cycle).is_some(), has_divergent_exit);
    }
}

#[test]
fn a_value_with_several_definitions_diverges_with_any_branch() {
    let program = "b0(v0): v1 = op 1; branch v0 b1 b2\nb1: v1 = op 2; jump b2\nb2: return v1";
    for (sources, expected) in [(&[][..], &[][..]), (&[0], &[0, 1])] {
        let kernel = Kernel::new(program.parse().unwrap(), sources.iter().copied());
        assert_eq!(Vec::from_iter(Uniformity::new(&kernel).divergent_values()), expected);
    }
}
