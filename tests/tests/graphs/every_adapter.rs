//! One graph gives the same answers, in the same order, through every adapter.

use std::fmt::Debug;

use meetpoint::{Cfg, Dense, FlatCfg};
use meetpoint_cranelift::Clif;
use meetpoint_petgraph::Rooted;
use meetpoint_reference::{Graph, check, strategies};
use meetpoint_regalloc2::Machine;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::graphmap::DiGraphMap;
use petgraph::stable_graph::StableDiGraph;

use crate::facts::Facts;
use crate::machine::MachineFunction;
use crate::render;

/// Checks the adapter, and compares it with `graph` block for block in layout order.
#[track_caller]
pub fn assert_same<G: Cfg<Block: Debug> + ?Sized>(cfg: &G, graph: &Graph) {
    check::adapter(cfg).unwrap();
    let (copy, ids) = Graph::from_cfg(cfg);
    assert_eq!(&copy, graph);
    let name = |block| ids.iter().position(|&id| id == block).unwrap().to_string();
    assert_eq!(Facts::of(cfg, name), Facts::of(graph, |block| block.to_string()), "{graph}");
}

pub fn any_graphs() -> impl Iterator<Item = Graph> {
    strategies::any_kind(14).sample(1).take(100).chain(strategies::any_kind(90).sample(1).take(4))
}

fn functions() -> impl Iterator<Item = Graph> {
    any_graphs().filter(|graph| graph.entries() == [0])
}

#[test]
fn trait_objects_and_the_flat_copy() {
    type Object = dyn Cfg<Block = usize, Numbering = Dense<usize>>;
    for graph in any_graphs() {
        assert_same::<Object>(&graph, &graph);
        let boxed: Box<Object> = Box::new(FlatCfg::new(&graph));
        assert_same(&boxed, &graph);
    }
}

#[test]
fn cranelift_and_regalloc2() {
    for graph in functions() {
        let function = render::clif(&graph, |_| 0);
        assert_same(&Clif(&function), &graph);
        let machine = MachineFunction::lower(&function);
        let view = Machine(&machine as &dyn regalloc2::Function);
        check::adapter_with_predecessors(&view).unwrap();
        assert_same(&view, &graph);
    }
}

#[test]
fn llvm_ir_mir_and_sparse() {
    for graph in functions().map(|graph| render::after_new_entry(&graph)) {
        let text = render::llvm_ir("f", &graph);
        let module = meetpoint_llvm::Module::parse(&text).unwrap();
        let definition = module.functions().next().unwrap();
        assert_same(&definition.control_flow().unwrap(), &graph);
        assert_same(&definition.parse().unwrap(), &graph);

        let text = render::mir("f", &graph);
        let module = meetpoint_mir::Module::parse(&text).unwrap();
        let function = module.functions().next().unwrap().parse().unwrap();
        assert_same(&function, &render::without_parallel_edges(&graph));

        let text = render::sparse(&graph);
        let module = meetpoint_sparse::Module::parse(&text).unwrap();
        assert_same(&module.functions().next().unwrap().parse().unwrap(), &graph);
    }
}

/// petgraph lists the newest edge first, so the edges go in backwards.
fn edges_backwards(graph: &Graph) -> impl Iterator<Item = (usize, usize)> {
    graph.edges().map(|(edge, to)| (edge.from, to)).collect::<Vec<_>>().into_iter().rev()
}

pub fn to_petgraph(graph: &Graph) -> DiGraph<(), ()> {
    let mut plain = DiGraph::new();
    let nodes: Vec<_> = graph.blocks().map(|_| plain.add_node(())).collect();
    plain.extend_with_edges(edges_backwards(graph).map(|(from, to)| (nodes[from], nodes[to])));
    plain
}

#[test]
fn petgraph_graph() {
    for graph in any_graphs() {
        let plain = to_petgraph(&graph);
        let view = Rooted::new(&plain, graph.entries().iter().copied().map(NodeIndex::new));
        check::adapter_with_predecessors(&view).unwrap();
        assert_same(&view, &graph);
    }
}

#[test]
fn petgraph_stable_graph_with_holes() {
    for graph in any_graphs() {
        let mut stable = StableDiGraph::<(), (), u16>::default();
        let pairs = graph.blocks().map(|_| (stable.add_node(()), stable.add_node(())));
        let (holes, nodes): (Vec<_>, Vec<_>) = pairs.unzip();
        for (from, to) in edges_backwards(&graph) {
            stable.extend_with_edges([(nodes[from], holes[to]), (nodes[from], nodes[to])]);
        }
        holes.into_iter().for_each(|hole| _ = stable.remove_node(hole));
        let view = Rooted::new(&stable, graph.entries().iter().map(|&entry| nodes[entry]));
        check::adapter_with_predecessors(&view).unwrap();
        assert_same(&view, &graph);
    }
}

#[test]
fn petgraph_graph_map() {
    for graph in any_graphs().map(|graph| render::without_parallel_edges(&graph)) {
        let (mut map, key) = (DiGraphMap::<i64, ()>::new(), |block| -1000 * block as i64);
        graph.blocks().for_each(|block| _ = map.add_node(key(block)));
        map.extend(graph.edges().map(|(edge, to)| (key(edge.from), key(to))));
        let view = Rooted::hashed(&map, graph.entries().iter().copied().map(key));
        check::adapter_with_predecessors(&view).unwrap();
        assert_same(&view, &graph);
    }
}
