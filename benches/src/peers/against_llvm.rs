//! The contests on LLVM IR: against LLVM, and against a bare search.

use std::cell::RefCell;
use std::path::Path;

use anyhow::{Result, ensure};
use meetpoint::{
    CycleInfo, DominanceFrontiers, DominatorTree, InfiniteLoops, PostDominatorTree, RegionInfo,
};
use meetpoint_llvm::{Block, Function};

use super::llvm::LlvmPeer;
use super::{OURS, PEER, QUERY, Row, WARM_REPEATS, each, query_pairs, sum_over_blocks};
use crate::harness::{Contest, Report, Suite};

struct Match<'a> {
    suite: &'a Suite,
    peer: RefCell<LlvmPeer>,
    function_count: usize,
    rows: Vec<Row>,
}

impl Match<'_> {
    /// Checks that our `checksum` of each function adds up to LLVM's, then times `analyse`.
    fn play<T>(
        &mut self,
        (title, request): (&'static str, &str),
        items: usize,
        analyse: impl Fn(usize) -> T,
        checksum: impl Fn(usize) -> usize,
    ) -> Result<()> {
        let (peer, functions, analyse) = (&self.peer, 0..self.function_count, &analyse);
        let (ours, theirs) =
            (functions.clone().map(checksum).sum::<usize>(), peer.borrow_mut().checksum(request)?);
        ensure!(ours == theirs, "{request}: our checksum is {ours}, LLVM's {theirs}");
        self.rows.push(Row::measure(self.suite, (title, "LLVM 22"), items, |contest, repeats| {
            let functions = functions.clone();
            contest.add(OURS, move || each(functions.clone(), repeats, analyse));
            contest.add_self_timed(PEER, move || peer.borrow_mut().time(request, repeats));
        }));
        Ok(())
    }
}

pub(super) fn rows(
    suite: &Suite,
    program: &Path,
    functions: &[Function],
    blocks: usize,
) -> Result<Vec<Row>> {
    let peer = RefCell::new(LlvmPeer::with_modules(program, &suite.corpus.llvm_ir)?.0);
    let mut game = Match { suite, peer, function_count: functions.len(), rows: Vec::new() };
    let trees: Vec<_> = functions.iter().map(DominatorTree::new).collect();
    // Only this policy gives LLVM's answers, so the checks use it.
    let like_llvm = |function| PostDominatorTree::with_policy(function, InfiniteLoops::Llvm);
    let post_trees: Vec<_> = functions.iter().map(like_llvm).collect();
    let sum = |f: usize, count: &dyn Fn(Block) -> usize| sum_over_blocks(&functions[f], count);

    let dominators = |f: usize| DominatorTree::new(&functions[f]);
    game.play(("Dominators", "dominators"), blocks, dominators, |f| {
        sum(f, &|b| trees[f].depth(b).unwrap_or(0))
    })?;
    let post_dominators = |f: usize| PostDominatorTree::new(&functions[f]);
    game.play(("Post-dominators", "post-dominators"), blocks, post_dominators, |f| {
        sum(f, &|b| post_trees[f].depth(b).unwrap_or(0))
    })?;
    let frontiers = |f: usize| DominanceFrontiers::new(&trees[f]);
    game.play(("Frontiers", "frontiers"), blocks, frontiers, |f| {
        let frontiers = frontiers(f);
        sum(f, &|b| frontiers.frontier(b).len())
    })?;
    let total_depth = |f, forest: CycleInfo<_>| sum(f, &|b| forest.block_depth(b));
    let cycles = |f: usize| CycleInfo::new(&functions[f]);
    game.play(("Cycles", "cycles"), blocks, cycles, |f| total_depth(f, cycles(f)))?;
    let loops = |f: usize| CycleInfo::natural_loops(&trees[f]);
    game.play(("Natural loops", "natural-loops"), blocks, loops, |f| total_depth(f, loops(f)))?;
    let regions = |f: usize| RegionInfo::new(&trees[f], &post_trees[f]);
    game.play(("Regions", "regions"), blocks, regions, |f| {
        let regions = regions(f);
        sum(f, &|b| regions.innermost(b).map_or(0, |region| regions.depth(region)))
    })?;
    let pairs: Vec<_> = functions.iter().map(query_pairs).collect();
    let queries = |f: usize| pairs[f].iter().filter(|&&(a, b)| trees[f].dominates(a, b)).count();
    game.play((QUERY, "queries"), pairs.iter().map(Vec::len).sum(), queries, queries)?;
    Ok(game.rows)
}

/// The least that any of these analyses must do: find the reachable blocks in depth-first order.
fn bare_search(function: &Function) -> Vec<Block> {
    let graph = function.control_flow();
    let mut is_seen = vec![false; graph.block_count()];
    let mut preorder = Vec::with_capacity(graph.block_count());
    let mut stack = Vec::with_capacity(graph.block_count().min(64));
    stack.push(graph.entry());
    while let Some(block) = stack.pop() {
        if !std::mem::replace(&mut is_seen[block.index()], true) {
            preorder.push(block);
            graph.successors_of(block).iter().for_each(|&target| stack.push(target));
        }
    }
    preorder
}

pub(super) fn report_floor(
    suite: &Suite,
    functions: &[Function],
    blocks: usize,
    report: &mut Report,
) {
    report.heading("The floor");
    report.text("A bare depth-first search, written for our LLVM IR with no trait, that only lists the blocks in preorder.");
    let row = |(name, repeats): (&str, usize)| {
        let mut contest = Contest::default();
        contest.add(PEER, || each(functions, repeats, bare_search));
        contest.add(OURS, || each(functions, repeats, DominatorTree::new));
        let results = contest.run(suite.rounds(21));
        let time = |side| format!("{:.1}", results.nanoseconds_per(side, blocks * repeats));
        vec![name.to_owned(), time(PEER), time(OURS), format!("**{}**", results.ratio(OURS, PEER))]
    };
    let rows = [("One pass", 1), ("Warm", WARM_REPEATS)].map(row);
    report.table(&["", "Bare search", "Dominators", "Searches per tree"], rows);
}
