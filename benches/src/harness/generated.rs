//! A corpus of random graphs, for machines without LLVM.

use std::fs;
use std::path::Path;

use anyhow::Result;
use meetpoint_reference::{Graph, strategies};

use super::Corpus;

pub fn corpus(work: &Path) -> Result<Corpus> {
    let graphs: Vec<Graph> = strategies::reducible(80).sample(1).take(1000).collect();
    let (llvm_ir, mir) = (work.join("generated.ll"), work.join("generated.mir"));
    let print_all = |print: fn(usize, &Graph) -> String| -> String {
        graphs.iter().enumerate().map(|(number, graph)| print(number, graph)).collect()
    };
    fs::write(&llvm_ir, print_all(as_llvm_ir))?;
    fs::write(&mir, print_all(as_mir))?;
    Ok(Corpus {
        description: "random reducible graphs, since LLVM is not there to compile real programs",
        llvm_ir: vec![llvm_ir.clone()],
        small_llvm_ir: llvm_ir,
        mir,
        sqlite_optimised: None,
        sqlite_unoptimised: None,
        rust: None,
    })
}

fn as_llvm_ir(number: usize, graph: &Graph) -> String {
    let block = |block| {
        let targets: Vec<_> =
            graph.successors(block).iter().map(|to| format!("label %b{to}")).collect();
        format!("b{block}:\n  indirectbr ptr %p, [{}]\n", targets.join(", "))
    };
    let blocks: String = (0..graph.block_count()).map(block).collect();
    format!("define void @f{number}(ptr %p) {{\n  br label %b0\n{blocks}}}\n")
}

fn as_mir(number: usize, graph: &Graph) -> String {
    let block = |block| {
        let targets: Vec<_> =
            graph.successors(block).iter().map(|to| format!("%bb.{to}")).collect();
        format!("  bb.{block}:\n    successors: {}\n    JMP64r $rax\n", targets.join(", "))
    };
    let blocks: String = (0..graph.block_count()).map(block).collect();
    format!("---\nname: f{number}\nbody: |\n{blocks}...\n")
}
