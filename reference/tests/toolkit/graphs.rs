//! The text form, the strategies and the shapes.

use meetpoint::{CycleInfo, DominanceFrontiers, DominatorTree, GraphStats, PostDominatorTree};
use meetpoint_reference::strategies::{self, Graphs};
use meetpoint_reference::{Graph, Shape};

use crate::{graph, smallest_failure};

#[test]
fn text_round_trips() {
    let odd = [graph(""), graph("entries; 0"), graph("entries 1 1\n2 -> 2 2\r\n")];
    for graph in strategies::any_kind(20).sample(1).take(300).chain(odd) {
        assert_eq!(graph.to_string().parse(), Ok(graph));
    }
}

#[test]
fn bad_text_is_refused_with_its_place() {
    let limit = "expected a block number below 16777216";
    for (text, message) in [
        ("0 -> 1\n1 -> b", format!("line 2, in `1 -> b`: {limit}, found `b`")),
        ("0 1", format!("line 1, in `0 1`: {limit}, found `0 1`")),
        ("0 -> 1 -> 2", format!("line 1, in `0 -> 1 -> 2`: {limit}, found `->`")),
        ("16777216", format!("line 1, in `16777216`: {limit}, found `16777216`")),
        ("0 -> 1; 0 -> 2", "line 1, in `0 -> 2`: block 0 already has its successors".into()),
        ("entries; entries 0", "line 1, in `entries 0`: the entries are already listed".into()),
    ] {
        assert_eq!(text.parse::<Graph>().unwrap_err().to_string(), message);
    }
}

#[test]
#[should_panic = "block 2 is named in a graph of 2 blocks"]
fn a_successor_must_be_a_block() {
    Graph::new([0], [[1], [2]]);
}

fn is_irreducible(graph: &Graph) -> bool {
    CycleInfo::new(graph).has_irreducible_cycle()
}

fn has_dead_block(graph: &Graph) -> bool {
    GraphStats::new(graph).unreachable_blocks > 0
}

fn can_spin(graph: &Graph) -> bool {
    let post = PostDominatorTree::new(graph);
    DominatorTree::new(graph).preorder().any(|block| !post.reaches_exit(block))
}

type Property = fn(&Graph) -> bool;
type Kind = fn(usize) -> Graphs;

#[test]
fn each_strategy_keeps_to_its_kind_while_it_shrinks() {
    let kinds: [(Kind, Property, (usize, usize)); 6] = [
        (strategies::arbitrary, |g| g.entries() == [0], (1, 0)),
        (strategies::reducible, |g| !is_irreducible(g) && !has_dead_block(g), (1, 0)),
        (strategies::irreducible, |g| is_irreducible(g) && !has_dead_block(g), (3, 4)),
        (strategies::with_dead_blocks, has_dead_block, (2, 0)),
        (strategies::with_endless_loops, can_spin, (1, 1)),
        (strategies::with_several_entries, |g| g.entries().len() > 1, (2, 0)),
    ];
    for (kind, is_of_kind, smallest) in kinds {
        assert!(kind(30).sample(1).take(200).all(|g| g.block_count() <= 30 && is_of_kind(&g)));
        assert!(kind(0).sample(1).take(20).all(|g| g.block_count() == smallest.0));
        let shrunk = smallest_failure(kind(30), |graph| Err(is_of_kind(graph)));
        assert!(is_of_kind(&shrunk), "{shrunk}");
        assert_eq!((shrunk.block_count(), shrunk.edge_count()), smallest, "{shrunk}");
    }
}

#[test]
fn the_mixture_often_has_each_awkward_feature() {
    let features: [Property; 8] = [
        is_irreducible,
        has_dead_block,
        can_spin,
        |g| g.entries().len() > 1,
        |g| !g.predecessors(0).is_empty(),
        |g| g.edges().any(|(edge, to)| edge.from == to),
        |g| g.edges().any(|(edge, to)| g.successors(edge.from)[..edge.slot].contains(&to)),
        |g| g.blocks().any(|block| CycleInfo::new(g).block_depth(block) >= 3),
    ];
    let sample: Vec<Graph> = strategies::any_kind(24).sample(1).take(500).collect();
    let counts = features.map(|has| sample.iter().filter(|graph| has(graph)).count());
    assert!(counts.iter().all(|count| (50..450).contains(count)), "{counts:?}");
}

#[test]
fn shapes_have_their_size_and_no_dead_block() {
    for (shape, size) in Shape::ALL.iter().flat_map(|s| (0..12).chain([999]).map(move |n| (s, n))) {
        let graph = shape.graph(size);
        assert!(graph.block_count().abs_diff(size) <= 5, "{shape:?} at {size}");
        assert!(!has_dead_block(&graph), "{shape:?} at {size}");
    }
}

#[test]
fn shapes_are_hard_in_the_way_they_say() {
    let shape = |name| Shape::named(name).unwrap().graph(102);
    for (name, deepest, irreducible) in [
        ("loop-nest", 50, 0),
        ("repeat-until-nest", 50, 0),
        ("irreducible-nest", 50, 50),
        ("two-way-chain", 99, 0),
    ] {
        let cycles = CycleInfo::new(&shape(name));
        assert_eq!(cycles.iter().map(|cycle| cycles.depth(cycle)).max(), Some(deepest), "{name}");
        assert_eq!(
            cycles.iter().filter(|&c| !cycles.is_reducible(c)).count(),
            irreducible,
            "{name}"
        );
    }
    let frontiers = DominanceFrontiers::new(&DominatorTree::new(&shape("repeat-until-nest")));
    assert_eq!((0..102).map(|block| frontiers.frontier(block).len()).sum::<usize>(), 50 * 51);
    assert_eq!(PostDominatorTree::new(&shape("endless-loops")).roots().len(), 33 + 1);
    assert_eq!(DominatorTree::new(&shape("comb")).children(0).count(), 50 + 2);
    assert_eq!(DominatorTree::new(&shape("cleanup-ladder")).children(0).count(), 51 + 1);
}
