//! Orders, components, statistics and the flat copy.

use meetpoint::{
    DepthFirstOrder, Edge, FlatCfg, GraphStats, Reversed, StronglyConnectedComponents,
};
use meetpoint_reference::Graph;
use meetpoint_reference::definitions::{self, Statistic};

use crate::{N, Scope, set};

pub struct Searches {
    order: DepthFirstOrder<N>,
    components: StronglyConnectedComponents<N>,
}

impl Searches {
    pub fn new(graph: &Graph) -> Self {
        Self {
            order: DepthFirstOrder::new(graph),
            components: StronglyConnectedComponents::new(graph),
        }
    }

    pub fn recompute(&mut self, graph: &Graph) {
        self.order.recompute(graph);
        self.components.recompute(graph);
    }

    pub fn compare(&self, graph: &Graph, scope: Scope) {
        assert!(self.order.preorder().eq(definitions::preorder(graph)));
        assert!(self.order.postorder().eq(definitions::postorder(graph)));
        self.compare_components(graph);
        compare_statistics(graph);
        if scope == Scope::Queries {
            compare_order_queries(graph, &self.order);
            compare_flat_copy(graph);
        }
    }

    fn compare_components(&self, graph: &Graph) {
        let index = |block| self.components.component_index(block).expect("every block has one");
        let expected = definitions::strongly_connected_components(graph);
        assert_eq!(self.components.iter().len(), expected.len());
        for (place, blocks) in self.components.iter().enumerate() {
            assert!(blocks.is_sorted() && expected.contains(&set(blocks.iter().copied())));
            for &block in blocks {
                let is_on_cycle = blocks.len() > 1 || graph.successors(block).contains(&block);
                assert_eq!(
                    (index(block), self.components.is_on_cycle(block)),
                    (place, is_on_cycle)
                );
                assert!(graph.successors(block).iter().all(|&to| index(to) <= place));
            }
        }
    }
}

fn compare_statistics(graph: &Graph) {
    let stats = GraphStats::new(graph);
    for statistic in Statistic::all(graph) {
        let found = match statistic {
            Statistic::Blocks => stats.blocks,
            Statistic::Edges => stats.edges,
            Statistic::Exits => stats.exits,
            Statistic::CriticalEdges => stats.critical_edges,
            Statistic::UnreachableBlocks => stats.unreachable_blocks,
            Statistic::InDegree(degree) => stats.in_degrees.get(degree).copied().unwrap_or(0),
            Statistic::OutDegree(degree) => stats.out_degrees.get(degree).copied().unwrap_or(0),
            _ => panic!("{statistic:?} is not compared"),
        };
        assert_eq!(found, statistic.count(graph), "{statistic:?}");
    }
    assert!(stats.in_degrees.last() != Some(&0) && stats.out_degrees.last() != Some(&0));
}

fn compare_order_queries(graph: &Graph, order: &DepthFirstOrder<N>) {
    let expected = definitions::reverse_postorder(graph);
    assert!(order.reverse_postorder().eq(expected.iter().copied()));
    // The last number is a block newer than the result.
    for block in 0..=graph.block_count() {
        let place = expected.iter().position(|&other| other == block);
        assert_eq!(order.reverse_postorder_index(block), place);
        assert_eq!(order.is_reachable(block), place.is_some());
    }
}

fn compare_flat_copy(graph: &Graph) {
    let flat = FlatCfg::new(graph);
    assert_eq!(Graph::from_cfg(&flat).0, *graph);
    compare_order_queries(graph, flat.order());
    for block in graph.blocks() {
        assert_eq!(flat.predecessors(block), graph.predecessors(block));
        let incoming = graph.edges().filter(|&(_, to)| to == block).map(|(edge, _)| edge);
        assert!(flat.incoming_edges(block).eq(incoming));
        assert_eq!(flat.target(Edge { from: block, slot: graph.successors(block).len() }), None);
    }
    assert!(graph.edges().all(|(edge, to)| flat.target(edge) == Some(to)));
    let critical = graph.edges().filter(|&(edge, _)| flat.is_critical(edge));
    assert_eq!(critical.count(), Statistic::CriticalEdges.count(graph));

    let backwards = graph.blocks().map(|block| graph.predecessors(block).iter().copied());
    let reversed = Graph::new(definitions::exits(graph).iter(), backwards);
    assert_eq!(Graph::from_cfg(&Reversed(&flat)).0, reversed);
}
