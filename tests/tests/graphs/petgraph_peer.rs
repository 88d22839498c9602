//! Our answers against petgraph's, and petgraph's algorithms on our graphs.

use meetpoint::{DominatorTree, FlatCfg, PostDominatorTree, StronglyConnectedComponents};
use meetpoint_petgraph::{AsPetgraph, Rooted};
use meetpoint_reference::{Graph, Shape, strategies};
use petgraph::Direction;
use petgraph::algo::dominators::simple_fast;
use petgraph::algo::{dijkstra, has_path_connecting, kosaraju_scc, tarjan_scc, toposort};
use petgraph::dot::{Config, Dot};
use petgraph::graph::NodeIndex;
use petgraph::visit::{EdgeRef, IntoEdgesDirected};

use crate::every_adapter::{any_graphs, assert_same, to_petgraph};

#[test]
fn dominators_equal_petgraphs() {
    let random = strategies::with_one_entry(12).sample(2).take(3000);
    let large = strategies::with_one_entry(600).sample(2).take(30);
    for graph in random.chain(large).chain(Shape::ALL.iter().map(|shape| shape.graph(400))) {
        let (plain, root) = (to_petgraph(&graph), NodeIndex::new(0));
        let (ours, theirs) =
            (DominatorTree::new(&Rooted::new(&plain, [root])), simple_fast(&plain, root));
        for node in plain.node_indices() {
            assert_eq!(ours.immediate_dominator(node), theirs.immediate_dominator(node), "{graph}");
            assert_eq!(ours.is_reachable(node), theirs.dominators(node).is_some(), "{graph}");
        }
    }
}

fn sorted(mut components: Vec<Vec<usize>>) -> Vec<Vec<usize>> {
    components.iter_mut().for_each(|blocks| blocks.sort_unstable());
    components.sort();
    components
}

#[test]
fn petgraph_runs_on_the_flat_copy() {
    for graph in any_graphs() {
        let flat = FlatCfg::new(&graph);
        let view = AsPetgraph::new(&flat);
        let ours = sorted(StronglyConnectedComponents::new(&graph).iter().map(Vec::from).collect());
        assert_eq!(sorted(tarjan_scc(&view)), ours);
        assert_eq!(sorted(kosaraju_scc(&view)), ours);
        for block in graph.blocks() {
            let incoming = view.edges_directed(block, Direction::Incoming);
            let expected = graph.edges().filter(|&(_, to)| to == block);
            assert!(incoming.map(|edge| (edge.id(), edge.target())).eq(expected));
        }
        assert_same(&Rooted::hashed(&view, graph.entries().to_vec()), &graph);
    }
}

#[test]
fn petgraph_runs_on_both_trees() {
    for graph in any_graphs().filter(|graph| graph.block_count() < 20) {
        let (tree, post) = (DominatorTree::new(&graph), PostDominatorTree::new(&graph));
        let (down, back) =
            (AsPetgraph::dominator_tree(&tree), AsPetgraph::post_dominator_tree(&post));
        assert_eq!(toposort(&down, None).unwrap().len(), tree.preorder().len());
        for top in tree.top_level() {
            let depths = dijkstra(&down, top, None, |_| 1);
            assert!(tree.descendants(top).all(|block| tree.depth(block) == Some(depths[&block])));
        }
        for (a, b) in graph.blocks().flat_map(|a| graph.blocks().map(move |b| (a, b))) {
            assert_eq!(
                has_path_connecting(&back, a, b, None),
                post.post_dominates(a, b),
                "{graph}"
            );
        }
    }
}

#[test]
fn petgraph_draws_the_flat_copy() {
    let flat = FlatCfg::new(&"0 -> 1 1".parse::<Graph>().unwrap());
    let dot = format!("{:?}", Dot::with_config(&AsPetgraph::new(&flat), &[Config::EdgeNoLabel]));
    assert_eq!((dot.matches("0 -> 1").count(), dot.matches("label").count()), (2, 2), "{dot}");
}
