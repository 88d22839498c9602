//! Every small graph.

use meetpoint_reference::Graph;

use crate::{Analyses, Scope};

/// The graph with entry 0 whose adjacency matrix is `bits`, successors in increasing order.
fn from_matrix(blocks: usize, bits: u64) -> Graph {
    let row = |from| (0..blocks).filter(move |to| bits >> (from * blocks + to) & 1 == 1);
    Graph::new([0], (0..blocks).map(row))
}

fn compare_all(inputs: impl Iterator<Item = (Graph, Vec<usize>)>, scope: Scope) -> usize {
    let mut analyses = Analyses::new(&from_matrix(1, 0), &[]);
    let compare = |(graph, exits): (Graph, Vec<usize>)| {
        analyses.recompute(&graph, &exits);
        analyses.compare(&graph, &exits, scope);
    };
    inputs.map(compare).count()
}

fn every_graph(blocks: usize) -> impl Iterator<Item = (Graph, Vec<usize>)> {
    (0..1 << (blocks * blocks)).map(move |bits| (from_matrix(blocks, bits), Vec::new()))
}

#[test]
fn every_graph_of_up_to_four_blocks() {
    const SHARES: usize = 4;
    let share = |start| {
        compare_all((1..=4).flat_map(every_graph).skip(start).step_by(SHARES), Scope::Queries)
    };
    let compared: usize = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..SHARES).map(|start| scope.spawn(move || share(start))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).sum()
    });
    assert_eq!(compared, 2 + 16 + 512 + 65_536);
}

#[test]
#[ignore = "takes minutes, even with --release"]
fn slow_every_graph_of_five_blocks() {
    assert_eq!(compare_all(every_graph(5), Scope::Answers), 1 << 25);
}

#[test]
fn graphs_without_blocks_or_entries() {
    let inputs = ["", "entries; 0 -> 1; 1 -> 0 2", "entries; 0 -> 0"];
    compare_all(inputs.into_iter().map(|text| (text.parse().unwrap(), Vec::new())), Scope::Queries);
}

/// The 13 lists of up to two of three blocks, in either order and with repeats.
fn short_lists() -> Vec<Vec<usize>> {
    let two = (0..9).map(|pair| vec![pair / 3, pair % 3]);
    [vec![], vec![0], vec![1], vec![2]].into_iter().chain(two).collect()
}

#[test]
fn three_blocks_with_parallel_edges_and_any_two_entries() {
    let lists = &short_lists();
    let graph = |n: usize| {
        let list = |digit: u32| lists[n / 13_usize.pow(digit) % 13].iter().copied();
        (Graph::new(list(3), (0..3).map(list)), Vec::new())
    };
    compare_all((0..13_usize.pow(4)).map(graph), Scope::Answers);
}

#[test]
fn three_blocks_with_any_added_exits() {
    let with_exits = |(graph, _): (Graph, _)| {
        (1..8).map(move |bits| (graph.clone(), (0..3).filter(|b| bits >> b & 1 == 1).collect()))
    };
    compare_all(every_graph(3).flat_map(with_exits), Scope::Queries);
}
