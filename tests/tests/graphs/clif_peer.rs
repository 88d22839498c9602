//! Our graph analyses against Cranelift's own.

use cranelift_codegen::dominator_tree::DominatorTree as TheirTree;
use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::ir::{Block, Function};
use cranelift_codegen::loop_analysis::LoopAnalysis;
use cranelift_codegen::post_dominator_tree::PostDominatorTree as TheirPostTree;
use meetpoint::{
    CycleInfo, DepthFirstOrder, DominatorTree, GraphStats, InfiniteLoops, PostDominatorTree,
};
use meetpoint_cranelift::Clif;
use meetpoint_reference::{Graph, check, strategies};
use meetpoint_tests::tools;

use crate::render;

/// Every function of these `.clif` files, with its file's name.
pub fn functions_in(files: &[std::path::PathBuf]) -> Vec<(String, Function)> {
    let mut functions = Vec::new();
    for path in files {
        let (text, name) = (std::fs::read_to_string(path).unwrap(), path.display().to_string());
        // The reader refuses a target that Cranelift has dropped, and no analysis needs one.
        let lines: Vec<&str> = text.lines().filter(|line| !line.starts_with("target ")).collect();
        let read = cranelift_reader::parse_functions(&lines.join("\n")).expect(&name);
        functions.extend(read.into_iter().map(|function| (name.clone(), function)));
    }
    println!("{} functions in {} files", functions.len(), files.len());
    functions
}

pub fn examples() -> Vec<(String, Function)> {
    functions_in(&tools::files_below(&tools::in_repository("examples"), "clif"))
}

fn their_loops(function: &Function) -> LoopAnalysis {
    let (cfg, mut loops) = (ControlFlowGraph::with_function(function), LoopAnalysis::new());
    loops.compute(function, &cfg, &TheirTree::with_function(function, &cfg));
    loops
}

fn compare(function: &Function, place: &str) {
    let (view, cfg) = (Clif(function), ControlFlowGraph::with_function(function));
    check::adapter(&view).unwrap();
    let (tree, theirs) = (DominatorTree::new(&view), TheirTree::with_function(function, &cfg));
    let post = PostDominatorTree::with_policy(&view, InfiniteLoops::Ignore);
    let their_post = TheirPostTree::with_cfg(&cfg);
    for b in function.layout.blocks() {
        let ours = (tree.immediate_dominator(b), tree.is_reachable(b));
        assert_eq!(ours, (theirs.idom(b), theirs.is_reachable(b)), "{b} in {place}");
        let ours = (post.immediate_post_dominator(b), !post.reaches_exit(b));
        assert_eq!(
            ours,
            (their_post.immediate_post_dominator(b), their_post.diverges(b)),
            "{b} in {place}"
        );
        for a in function.layout.blocks() {
            // Cranelift lets the blocks outside a tree dominate each other.
            let are_dead = !tree.is_reachable(a) && !tree.is_reachable(b);
            assert_eq!(tree.dominates(a, b) ^ are_dead, theirs.block_dominates(a, b), "{place}");
            let diverge = !post.contains(a) && !post.contains(b);
            assert_eq!(post.post_dominates(a, b) ^ diverge, their_post.block_post_dominates(a, b));
        }
    }
    compare_loops(function, &tree, place);

    // Cranelift's search takes the first successor first, and ours the last.
    let flipped = meetpoint::from_fn(function.layout.entry_block(), |block, out| {
        out.extend(function.block_successors(block).rev());
    });
    let postorder: Vec<Block> = DepthFirstOrder::new(&flipped).postorder().collect();
    assert_eq!(postorder, theirs.cfg_postorder(), "{place}");
}

/// Natural loops must be equal in any graph, and so must cycles in a reducible one. Cranelift is
/// asked with the dead blocks removed, as they are by then in its own pipeline.
fn compare_loops(
    function: &Function,
    tree: &DominatorTree<meetpoint_cranelift::BlockNumbering>,
    place: &str,
) {
    let mut live = function.clone();
    let dead = function.layout.blocks().filter(|&block| !tree.is_reachable(block));
    dead.for_each(|block| live.layout.remove_block_and_insts(block));
    let (theirs, cycles) = (their_loops(&live), CycleInfo::new(&Clif(function)));
    let reducible = (!cycles.has_irreducible_cycle()).then_some(cycles);
    for ours in [CycleInfo::natural_loops(tree)].into_iter().chain(reducible) {
        assert_eq!(ours.iter().len(), theirs.loops().len(), "{place}");
        for block in function.layout.blocks() {
            let our_nest =
                std::iter::successors(ours.innermost(block), |&inner| ours.parent(inner));
            let nest =
                std::iter::successors(theirs.innermost_loop(block), |&l| theirs.loop_parent(l));
            let headers: Vec<Block> = nest.map(|around| theirs.loop_header(around)).collect();
            assert_eq!(
                Vec::from_iter(our_nest.map(|c| ours.header(c))),
                headers,
                "{block} in {place}"
            );
            assert_eq!(ours.block_depth(block), theirs.loop_level(block).level());
        }
    }
}

#[test]
fn random_functions() {
    let small = strategies::with_one_entry(12).sample(3).take(1000);
    let reducible = strategies::reducible(30).sample(3).take(200);
    for graph in small.chain(reducible).chain(strategies::with_one_entry(150).sample(3).take(20)) {
        compare(&render::clif(&graph, |_| 0), &graph.to_string());
    }
}

#[test]
fn our_examples() {
    examples().iter().for_each(|(file, function)| compare(function, file));
}

#[test]
#[ignore = "needs Cranelift's test files"]
fn upstream_functions() {
    let functions = functions_in(&tools::upstream_files("clif-tests", "clif"));
    functions.iter().for_each(|(file, function)| compare(function, file));
}

/// The smallest graphs on which we disagree. Cranelift's search for a loop's blocks follows
/// predecessors into dead code, and from there into other loops.
#[test]
fn dead_blocks_mislead_cranelifts_loop_analysis() {
    let depths = |text: &str| {
        let function = render::clif(&text.parse::<Graph>().unwrap(), |_| 0);
        let (ours, theirs) = (CycleInfo::new(&Clif(&function)), their_loops(&function));
        let both = |block| (ours.block_depth(block), theirs.loop_level(block).level());
        function.layout.blocks().map(both).unzip()
    };
    assert_eq!(depths("0 -> 1; 1 -> 0; 2 -> 1"), (vec![1, 1, 0], vec![1, 1, 1]));
    let two_loops = "0 -> 1 2; 1 -> 0; 2 -> 3; 3 -> 2; 4 -> 1 3";
    assert_eq!(depths(two_loops), (vec![1, 1, 1, 1, 0], vec![1, 1, 2, 2, 2]));
}

#[test]
fn detached_and_unfinished_blocks() {
    let mut function = render::clif(&"0 -> 1 2; 1 -> 3; 2 -> 3".parse::<Graph>().unwrap(), |_| 0);
    let [entry, left, right, join] = [0, 2, 4, 6].map(Block::from_u32);
    assert_eq!((function.dfg.num_blocks(), GraphStats::new(&Clif(&function)).blocks), (7, 4));

    function.layout.remove_block_and_insts(right);
    assert_eq!(DominatorTree::new(&Clif(&function)).immediate_dominator(join), Some(left));
    assert!(PostDominatorTree::new(&Clif(&function)).roots().eq([join, right]));

    let branch = function.layout.last_inst(entry).unwrap();
    function.layout.remove_inst(branch);
    assert!(DominatorTree::new(&Clif(&function)).preorder().eq([entry]));
    assert_eq!(PostDominatorTree::new(&Clif(&Function::new())).roots().len(), 0);
}
