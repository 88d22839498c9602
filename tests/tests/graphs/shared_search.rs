//! What a dominator tree's search serves besides, and the results for a graph with no blocks.

use meetpoint::*;
use meetpoint_reference::definitions::reverse_postorder;
use meetpoint_reference::{Graph, strategies};

#[test]
fn a_tree_gives_orders_predecessors_and_cycles() {
    let (mut tree, mut cycles) = (DominatorTree::default(), CycleInfo::default());
    for graph in strategies::any_kind(14).sample(3).take(500) {
        tree.recompute(&graph);
        cycles.recompute_from_dominators(&tree);
        let order = reverse_postorder(&graph);
        assert_eq!(tree.reverse_postorder(), order);
        assert_eq!(Vec::from_iter(DepthFirstOrder::new(&graph).reverse_postorder()), order);
        assert!(tree.postorder().eq(order.iter().rev().copied()));
        assert_eq!(format!("{cycles:?}"), format!("{:?}", CycleInfo::new(&graph)));
        for block in 0..=graph.block_count() {
            let edges =
                graph.edges().filter(|(edge, to)| *to == block && order.contains(&edge.from));
            let mut found: Vec<_> = tree.predecessors(block).collect();
            found.sort_unstable();
            assert!(edges.map(|(edge, _)| edge.from).eq(found), "{block} in {graph}");
        }
    }
}

#[test]
fn empty_results_know_no_block() {
    type N = Dense<usize>;
    assert!(!DominatorTree::<N>::default().dominates(0, 0));
    assert!(!PostDominatorTree::<N>::default().post_dominates(0, 0));
    assert_eq!(CycleInfo::<N>::default().innermost(0), None);
    assert_eq!(DepthFirstOrder::<N>::default().reverse_postorder_index(0), None);
    assert!(FlatCfg::<N>::default().predecessors(0).is_empty());
    assert_eq!(StronglyConnectedComponents::<N>::default().component_index(0), None);
    assert!(DominanceFrontiers::<N>::default().frontier(0).is_empty());
    assert!(IteratedFrontiers::<N>::default().of([0]).is_empty());
    assert_eq!(ControlDependence::<N>::default().deciding_edges(0).count(), 0);
    assert!(EndlessCode::<N>::default().blocks().is_empty());
    assert_eq!(RegionInfo::<N>::default().innermost(0), None);
    assert_eq!(code::DefUse::<N, N, N>::default().definition(0), None);
    assert_eq!(code::Liveness::<N, N, N>::default().live_in(0).count(), 0);
}

#[test]
#[should_panic = "the trees are of different graphs"]
fn regions_refuse_a_stale_tree() {
    let [old, new]: [Graph; 2] = ["0 -> 1 2; 1 -> 3; 2 -> 3; 3", "0 -> 1 2; 1 -> 2; 2 -> 3; 3"]
        .map(|it| it.parse().unwrap());
    RegionInfo::new(&DominatorTree::new(&new), &PostDominatorTree::new(&old));
}

#[test]
fn a_block_that_no_longer_leads_to_the_header_is_no_preheader() {
    let [old, new]: [Graph; 2] =
        ["0 -> 1; 1 -> 1 2; 2", "0 -> 2; 1 -> 1 2; 2"].map(|it| it.parse().unwrap());
    let cycles = CycleInfo::new(&old);
    let cycle = cycles.innermost(1).unwrap();
    assert_eq!([&old, &new].map(|graph| cycles.preheader(graph, cycle)), [Some(0), None]);
}
