//! Meetpoint against LLVM, Cranelift and petgraph, on the same functions in the same run.

mod against_cranelift;
mod against_llvm;
mod against_petgraph;
pub mod convert;
pub mod llvm;

use std::hint::black_box;

use anyhow::Result;
use meetpoint::{Cfg, DominatorTree, Sink};

use crate::harness::{Bar, Contest, Report, Results, Suite, bar_chart};

/// How often a warm run repeats each function before it moves on.
const WARM_REPEATS: usize = 8;
const OURS: &str = "ours";
const PEER: &str = "peer";

/// One analysis against one peer, in one pass and warm.
struct Row {
    analysis: &'static str,
    peer: &'static str,
    /// The blocks, or queries, in one pass.
    items: usize,
    one_pass: Results,
    warm: Results,
}

impl Row {
    /// `enter` adds the two contestants, each of which repeats every function so many times.
    fn measure<'a>(
        suite: &Suite,
        (analysis, peer): (&'static str, &'static str),
        items: usize,
        enter: impl Fn(&mut Contest<'a>, usize),
    ) -> Self {
        let run = |repeats, rounds| {
            let mut contest = Contest::default();
            enter(&mut contest, repeats);
            contest.run(suite.rounds(rounds))
        };
        Self { analysis, peer, items, one_pass: run(1, 21), warm: run(WARM_REPEATS, 7) }
    }

    fn cells(&self) -> Vec<String> {
        let mut cells = vec![self.analysis.to_owned()];
        for (results, items) in
            [(&self.one_pass, self.items), (&self.warm, self.items * WARM_REPEATS)]
        {
            cells.extend(
                [OURS, PEER].map(|side| format!("{:.1}", results.nanoseconds_per(side, items))),
            );
            cells.push(format!("**{}**", results.ratio(PEER, OURS)));
        }
        cells
    }
}

/// Runs `analyse` on each of `subjects`, `repeats` times in a row.
#[inline]
pub fn each<S, T>(
    subjects: impl IntoIterator<Item = S>,
    repeats: usize,
    mut analyse: impl FnMut(S) -> T,
) where
    S: Copy,
{
    for subject in subjects {
        for _ in 0..repeats {
            black_box(&analyse(black_box(subject)));
        }
    }
}

/// The sum of `count` over the blocks of `cfg`: a checksum that every peer can compute too.
pub fn sum_over_blocks<G: Cfg + ?Sized>(cfg: &G, count: impl Fn(G::Block) -> usize) -> usize {
    Sink::new().collect(|out| cfg.blocks(out)).map(count).sum()
}

/// Four pairs of reachable blocks for each such block, drawn as `llvm_peer.cpp` draws them.
fn query_pairs<G: Cfg>(cfg: &G) -> Vec<(G::Block, G::Block)> {
    let tree = DominatorTree::new(cfg);
    let blocks: Vec<_> =
        Sink::new().collect(|out| cfg.blocks(out)).filter(|&b| tree.is_reachable(b)).collect();
    let mut state = 1u32;
    let mut next = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        blocks[(state >> 8) as usize % blocks.len()]
    };
    (0..4 * blocks.len()).map(|_| (next(), next())).collect()
}

const QUERY: &str = "A `dominates` query";

pub fn run(suite: &Suite, report: &mut Report) -> Result<()> {
    let texts =
        suite.corpus.llvm_ir.iter().map(std::fs::read_to_string).collect::<Result<Vec<_>, _>>()?;
    let modules = texts
        .iter()
        .map(|text| meetpoint_llvm::Module::parse(text))
        .collect::<Result<Vec<_>, _>>()?;
    let definitions = modules.iter().flat_map(|module| module.functions());
    let functions =
        definitions.map(|definition| definition.parse()).collect::<Result<Vec<_>, _>>()?;
    let graphs: Vec<_> = functions.iter().map(convert::plain).collect();
    let blocks = graphs.iter().map(|graph| graph.block_count()).sum();

    report.title("Against the peers");
    report.text(format!(
        "{} functions with {blocks} blocks: {}. Times are nanoseconds per block, or per query. A ratio \
         is the peer's time over ours: the median of the rounds, and its quartiles.",
        functions.len(),
        suite.corpus.description,
    ));
    let llvm = match &suite.llvm_peer {
        Some(program) => against_llvm::rows(suite, program, &functions, blocks)?,
        None => Vec::new(),
    };
    let cranelift = against_cranelift::rows(suite, &graphs, blocks)?;
    let petgraph = against_petgraph::rows(suite, &graphs, blocks)?;
    report.picture(
        "peers.svg",
        "Nanoseconds per block",
        chart(llvm.iter().chain(&cranelift).chain(&petgraph)),
    );

    let header = ["", "Ours", "Peer", "One pass", "Ours, warm", "Peer, warm", "Warm"];
    report.heading("LLVM 22");
    if llvm.is_empty() {
        report.left_out("LLVM, which needs `clang-22`, `llvm-22` and `llvm-22-dev`.");
    } else {
        report.text("Both sides build a new result for each function, and free it.");
        report.table(&header, llvm.iter().map(Row::cells));
    }
    report.heading("Cranelift");
    report.text("Both sides reuse their objects. We read the function itself; Cranelift reads a `ControlFlowGraph`, whose building is not counted.");
    report.table(&header, cranelift.iter().map(Row::cells));
    report.heading("petgraph");
    report.text("Both sides read the same `Graph` and build a new result. `simple_fast` gives no constant-time queries.");
    report.table(&header, petgraph.iter().map(Row::cells));
    against_llvm::report_floor(suite, &functions, blocks, report);
    against_cranelift::report_allocations(&graphs, &functions, report);
    Ok(())
}

fn chart<'a>(rows: impl Iterator<Item = &'a Row>) -> String {
    let mut groups: Vec<(String, Vec<Bar>)> = Vec::new();
    for row in rows.filter(|row| row.analysis != QUERY && !row.analysis.contains(',')) {
        let bar = |label: &str, side| Bar {
            label: label.to_owned(),
            value: row.one_pass.nanoseconds_per(side, row.items),
            is_ours: side == OURS,
        };
        // Our time differs from one IR to the next, so each peer has a bar of ours beside it.
        let pair = [bar(row.peer, PEER), bar("Meetpoint, on its IR", OURS)];
        match groups.iter_mut().find(|(name, _)| name == row.analysis) {
            Some((_, bars)) => bars.extend(pair),
            None => groups.push((row.analysis.to_owned(), pair.into())),
        }
    }
    bar_chart("Nanoseconds per block, in one pass over the corpus (less is better)", &groups)
}
