//! The forms of loops, against their definitions.

use meetpoint::code::Analyses;
use meetpoint_passes::loop_simplify;
use meetpoint_reference::Graph;
use meetpoint_reference::definitions::Dominance;
use meetpoint_reference::ssa::{Joins, Program};

use crate::passes::{lcssa, run};
use crate::{parse, with_free_edges};

/// Each header, with the blocks that reach one of its back edges without passing it.
fn natural_loops(graph: &Graph) -> Vec<(usize, Vec<usize>)> {
    let dominance = Dominance::new(graph);
    let loop_of = |header: usize| {
        let below = dominance.dominated(header);
        let sources =
            |block| graph.predecessors(block).iter().copied().filter(|&b| below.contains(b));
        let (mut body, mut pending) = (vec![header], sources(header).collect::<Vec<_>>());
        pending.first()?;
        while let Some(block) = pending.pop() {
            if !body.contains(&block) {
                body.push(block);
                pending.extend(sources(block));
            }
        }
        Some((header, body))
    };
    graph.blocks().filter_map(loop_of).collect()
}

#[test]
fn loops_get_a_preheader_one_latch_and_dedicated_exits() {
    run(loop_simplify, Program::in_ssa_form);
    for after in
        run(loop_simplify, |graph, seed| with_free_edges(&Program::in_ssa_form(graph, seed)))
    {
        let graph = after.graph();
        for (header, body) in natural_loops(&graph) {
            let (back, entering): (Vec<usize>, Vec<usize>) =
                graph.predecessors(header).iter().partition(|from| body.contains(from));
            let has_preheader = matches!(entering[..], [from] if graph.successors(from).len() == 1);
            assert!(back.len() == 1, "b{header} in\n{after}");
            assert!(has_preheader || graph.entries().contains(&header), "b{header} in\n{after}");
            for exit in body.iter().flat_map(|&b| graph.successors(b)).filter(|b| !body.contains(b))
            {
                assert!(graph.predecessors(*exit).iter().all(|b| body.contains(b)), "{after}");
            }
        }
    }
}

#[test]
fn no_value_is_read_outside_its_loop() {
    for after in run(lcssa, Program::in_ssa_form) {
        let analyses = Analyses::new(&after);
        let def_use = analyses.def_use();
        for (_, body) in natural_loops(&after.graph()) {
            let insts = body.iter().flat_map(|&block| analyses.instructions(block));
            let parameters = body.iter().flat_map(|&block| analyses.parameters(block));
            for value in insts.flat_map(|&inst| analyses.results(inst)).chain(parameters) {
                for read in def_use.uses(value) {
                    let block = read.incoming.unwrap_or(after.place(read.inst).0);
                    let is_dead = !analyses.dominators().is_reachable(block);
                    assert!(body.contains(&block) || is_dead, "v{value} in\n{after}");
                }
            }
        }
    }
}

#[test]
fn a_value_gets_a_join_for_each_loop_that_it_leaves_and_no_more() {
    let before = "b0(v0): jump b1\n b1: jump b2\n b2: v1 = op v0; branch v1 b2 b3 b5
        b3: branch v0 b1 b4\n b4: return v1\n b5: return";
    let after = "b0(v0): jump b1\n b1: jump b2\n b2: v1 = op v0; branch v1 b2 b3(v1) b5
        b3(v2): branch v0 b1 b4(v2)\n b4(v3): return v3\n b5: return";
    assert_eq!(parse(before).rewritten(Joins::Parameters, lcssa), parse(after));
}

#[test]
fn an_exit_to_the_outer_header_becomes_the_outer_latch() {
    let before = "b0(v0): jump b1\n b1: branch v0 b2 b3\n b2: branch v0 b2 b1\n b3: return";
    let after = "b0(v0): jump b1\n b1: branch v0 b5 b3\n b2: branch v0 b2 b4\n b3: return
        b4: jump b1\n b5: jump b2";
    assert_eq!(parse(before).rewritten(Joins::Phis, loop_simplify), parse(after));
}
