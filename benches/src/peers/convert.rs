//! The same graph in each peer's own IR.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{Function, InstBuilder, JumpTableData, types};
use meetpoint::{Cfg, FlatCfg};
use meetpoint_reference::Graph;
use petgraph::graph::{DiGraph, NodeIndex};

/// `cfg` with its blocks numbered in layout order. Its first block must be its entry.
pub fn plain(cfg: &impl Cfg) -> Graph {
    let flat = FlatCfg::new(cfg);
    let targets =
        |&block| flat.successors(block).iter().filter_map(|&to| flat.layout_index(to)).collect();
    Graph::new([0], flat.blocks().iter().map(targets).collect::<Vec<Vec<usize>>>())
}

/// A function of terminators alone, whose `blockN` is block `N` of `graph`.
pub fn cranelift(graph: &Graph) -> Function {
    let mut function = Function::new();
    let blocks: Vec<_> = (0..graph.block_count()).map(|_| function.dfg.make_block()).collect();
    let choice = function.dfg.append_block_param(blocks[0], types::I32);
    let mut cursor = FuncCursor::new(&mut function);
    for (index, &block) in blocks.iter().enumerate() {
        cursor.insert_block(block);
        match *graph.successors(index) {
            [] => cursor.ins().return_(&[]),
            [only] => cursor.ins().jump(blocks[only], &[]),
            [first, second] => cursor.ins().brif(choice, blocks[first], &[], blocks[second], &[]),
            ref many => {
                let calls: Vec<_> =
                    many.iter().map(|&to| cursor.func.dfg.block_call(blocks[to], &[])).collect();
                let table =
                    cursor.func.create_jump_table(JumpTableData::new(calls[0], &calls[1..]));
                cursor.ins().br_table(choice, table)
            }
        };
    }
    function
}

pub fn petgraph(graph: &Graph) -> DiGraph<(), ()> {
    let mut converted = DiGraph::new();
    (0..graph.block_count()).for_each(|_| _ = converted.add_node(()));
    for from in 0..graph.block_count() {
        // petgraph lists the newest edge first.
        for &to in graph.successors(from).iter().rev() {
            converted.add_edge(NodeIndex::new(from), NodeIndex::new(to), ());
        }
    }
    converted
}

/// The successor lists as `llvm_peer.cpp` reads them.
pub fn for_llvm(graph: &Graph) -> String {
    let lists = (0..graph.block_count()).map(|block| graph.successors(block));
    let numbers =
        lists.flat_map(|targets| [targets.len()].into_iter().chain(targets.iter().copied()));
    [graph.block_count()].into_iter().chain(numbers).map(|number| format!("{number}\n")).collect()
}
