//! Our graph analyses against LLVM 22's, on random graphs in both of its IRs.

use meetpoint_reference::{Graph, Shape, strategies};

use crate::facts::Facts;
use crate::llvm_printout::{self, TOPICS};
use crate::render;

/// Graphs with dead blocks, parallel edges, irreducible cycles and endless loops.
fn graphs() -> Vec<Graph> {
    let samples = [
        (strategies::with_one_entry(7), 600),
        (strategies::with_one_entry(24), 600),
        (strategies::irreducible(16), 200),
        (strategies::with_endless_loops(20), 400),
        (strategies::with_one_entry(150), 30),
    ];
    let random = samples.into_iter().flat_map(|(kind, count)| kind.sample(5).take(count));
    random.chain(Shape::ALL.iter().map(|shape| shape.graph(80))).collect()
}

fn module(graphs: &[Graph], function: fn(&str, &Graph) -> String) -> String {
    graphs
        .iter()
        .enumerate()
        .map(|(number, graph)| function(&format!("f{number}"), graph))
        .collect()
}

pub fn our_facts_of_ir(text: &str) -> Vec<Facts> {
    let module = meetpoint_llvm::Module::parse(text).unwrap();
    let graphs = module.functions().map(|definition| definition.control_flow().unwrap());
    graphs.map(|graph| Facts::of(&graph, |block| graph.block_name(block).into_owned())).collect()
}

fn our_facts_of_mir(text: &str) -> Vec<Facts> {
    // Jumps and returns alone do not show the target.
    let text = format!("# RUN: llc -mtriple=x86_64 %s\n{text}");
    let module = meetpoint_mir::Module::parse(&text).unwrap();
    let functions = module.functions().map(|definition| definition.parse().unwrap());
    functions.map(|mir| Facts::of(&mir, |block| mir.block_name(block).to_owned())).collect()
}

fn compare(graphs: &[Graph], topics: &[&str], ours: Vec<Facts>, theirs: Vec<Facts>) {
    assert_eq!((ours.len(), theirs.len()), (graphs.len(), graphs.len()));
    for topic in topics {
        let stated = theirs.iter().filter(|facts| facts.0.contains_key(*topic)).count();
        assert!(stated * 4 > graphs.len(), "LLVM printed {topic} for only {stated} graphs");
        let differs = |&index: &usize| ours[index].line(topic) != theirs[index].line(topic);
        if let Some(index) =
            (0..graphs.len()).filter(differs).min_by_key(|&i| graphs[i].edge_count())
        {
            assert_eq!(
                ours[index].line(topic),
                theirs[index].line(topic),
                "{topic} of {}",
                graphs[index]
            );
        }
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn random_llvm_ir() {
    let graphs: Vec<Graph> = graphs().iter().map(render::after_new_entry).collect();
    let text = module(&graphs, render::llvm_ir);
    compare(&graphs, &TOPICS, our_facts_of_ir(&text), llvm_printout::of_ir(&text));
}

/// Unlike LLVM IR, MIR allows edges into the entry.
#[test]
#[ignore = "needs LLVM 22"]
fn random_mir() {
    let graphs = graphs();
    let text = module(&graphs, render::mir);
    compare(&graphs, &TOPICS[..5], our_facts_of_mir(&text), llvm_printout::of_mir(&text));
}

/// `llc` cannot print frontiers, so `opt` is asked about the same graphs.
#[test]
#[ignore = "needs LLVM 22"]
fn frontiers_of_random_mir() {
    let graphs: Vec<Graph> = graphs().iter().step_by(3).map(render::after_new_entry).collect();
    let theirs = llvm_printout::of_ir(&module(&graphs, render::llvm_ir));
    compare(&graphs, &["frontier"], our_facts_of_mir(&module(&graphs, render::mir)), theirs);
}
