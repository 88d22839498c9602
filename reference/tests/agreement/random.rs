//! Larger graphs: random ones, and the hard shapes.

use std::cell::RefCell;

use meetpoint::{DominatorTree, PostDominatorTree};
use meetpoint_reference::definitions::Dominance;
use meetpoint_reference::strategies::{self, Graphs};
use meetpoint_reference::{Graph, Shape, check};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::{Analyses, Scope};

/// Compares fresh results, and results recomputed over those of the graph before.
fn compare_random(graphs: Graphs, cases: u32, scope: Scope) {
    let rng_seed = RngSeed::Fixed(1);
    let config =
        ProptestConfig { cases, rng_seed, failure_persistence: None, ..Default::default() };
    let exits = prop_oneof![Just(vec![]), prop::collection::vec(any::<usize>(), 1..4)];
    let reused = RefCell::new(Analyses::new(&Shape::ALL[0].graph(300), &[]));
    let outcome = TestRunner::new(config).run(&(graphs, exits), |(graph, mut exits)| {
        exits.iter_mut().for_each(|exit| *exit %= graph.block_count());
        Analyses::new(&graph, &exits).compare(&graph, &exits, Scope::Answers);
        let mut reused = reused.borrow_mut();
        reused.recompute(&graph, &exits);
        reused.compare(&graph, &exits, scope);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn small_graphs() {
    compare_random(strategies::any_kind(12), 2000, Scope::Queries);
}

#[test]
fn graphs_with_several_entries() {
    compare_random(strategies::with_several_entries(16), 500, Scope::Queries);
}

#[test]
fn graphs_with_endless_loops() {
    compare_random(strategies::with_endless_loops(24), 1000, Scope::Answers);
}

#[test]
fn graphs_on_both_sides_of_64_blocks() {
    compare_random(strategies::any_kind(140), 25, Scope::Queries);
    compare_random(strategies::any_kind(140), 100, Scope::Answers);
}

#[test]
#[ignore = "takes minutes, even with --release"]
fn slow_many_graphs() {
    compare_random(strategies::any_kind(10), 100_000, Scope::Queries);
    compare_random(strategies::any_kind(40), 10_000, Scope::Queries);
    compare_random(strategies::any_kind(200), 1000, Scope::Answers);
}

#[test]
fn hard_shapes_with_stray_edges_and_mirrored() {
    let mut strays = strategies::arbitrary(110).sample(1).filter(|graph| graph.block_count() > 60);
    for shape in Shape::ALL {
        let plain = shape.graph(120);
        let mut lists = plain.successor_lists();
        for (edge, to) in strays.next().unwrap().edges().step_by(29) {
            lists[edge.from].insert(0, to);
        }
        let last = plain.block_count() - 1;
        let mirrored =
            plain.blocks().map(|b| plain.predecessors(last - b).iter().map(|p| last - p));
        for graph in [Graph::new([0], mirrored), Graph::new([0], lists), plain] {
            Analyses::new(&graph, &[]).compare(&graph, &[], Scope::Answers);
        }
    }
}

/// A ladder this long uses up the budget of the ancestor walk in both trees, so the jump pointers
/// that take over have to deal with the graph beside it too.
#[test]
fn graphs_beside_a_ladder_that_exhausts_the_budget() {
    let ladder = Shape::named("cleanup-ladder-flipped").unwrap().graph(160);
    for small in strategies::any_kind(50).sample(1).take(200) {
        let start = small.block_count();
        let shifted =
            ladder.blocks().map(|b| ladder.successors(b).iter().map(|to| to + start).collect());
        let entries = small.entries().iter().copied().chain([start]);
        let graph = Graph::new(entries, small.successor_lists().into_iter().chain(shifted));

        let (tree, post) = (DominatorTree::new(&graph), PostDominatorTree::new(&graph));
        let truth = Dominance::new(&graph);
        check::immediate_dominators(&truth, |block| tree.immediate_dominator(block)).unwrap();
        let truth = Dominance::post(&graph, post.policy(), &[]);
        check::immediate_dominators(&truth, |block| post.immediate_post_dominator(block)).unwrap();
    }
}
