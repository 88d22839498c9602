//! Time and memory on the hard shapes, as they grow to a million blocks.

mod capped;

use std::time::Duration;

use anyhow::Result;
use meetpoint::{
    CycleInfo, DominatorTree, GraphStats, IteratedFrontiers, PostDominatorTree, RegionInfo,
};
use meetpoint_reference::{Graph, Shape};

use crate::harness::{Contest, Report, Results, Suite, memory, timed};
pub use capped::run_capped;

const BUDGET_PER_BLOCK: usize = 150;
const BUDGET_PER_EDGE: usize = 16;

struct Analysis {
    title: &'static str,
    /// What the peers call it.
    request: &'static str,
    rust_peers: &'static [&'static str],
    /// Prepares the inputs, and returns the work to measure.
    prepare: for<'a> fn(&'a Graph) -> Box<dyn Fn() + 'a>,
}

fn discarding<'a, T>(work: impl Fn() -> T + 'a) -> Box<dyn Fn() + 'a> {
    Box::new(move || drop(std::hint::black_box(work())))
}

const ANALYSES: [Analysis; 6] = [
    Analysis {
        title: "Dominators",
        request: "dominators",
        rust_peers: &["Cranelift", "petgraph"],
        prepare: |graph| discarding(|| DominatorTree::new(graph)),
    },
    Analysis {
        title: "Post-dominators",
        request: "post-dominators",
        rust_peers: &["Cranelift"],
        prepare: |graph| discarding(|| PostDominatorTree::new(graph)),
    },
    Analysis {
        title: "Iterated frontier of every other block",
        request: "iterated-frontiers",
        rust_peers: &[],
        prepare: |graph| {
            let tree = DominatorTree::new(graph);
            discarding(move || {
                IteratedFrontiers::forward(&tree).of((1..graph.block_count()).step_by(2)).len()
            })
        },
    },
    Analysis {
        title: "Cycles",
        request: "cycles",
        rust_peers: &[],
        prepare: |graph| discarding(|| CycleInfo::new(graph)),
    },
    Analysis {
        title: "Natural loops",
        request: "natural-loops",
        rust_peers: &["Cranelift"],
        prepare: |graph| {
            let tree = DominatorTree::new(graph);
            discarding(move || CycleInfo::natural_loops(&tree))
        },
    },
    Analysis {
        title: "Regions",
        request: "regions",
        rust_peers: &[],
        prepare: |graph| {
            let trees = (DominatorTree::new(graph), PostDominatorTree::new(graph));
            discarding(move || RegionInfo::new(&trees.0, &trees.1))
        },
    },
];

fn milliseconds(time: Duration) -> String {
    let milliseconds = time.as_secs_f64() * 1e3;
    format!("{milliseconds:.*}", if milliseconds < 10.0 { 2 } else { 0 })
}

pub fn run(suite: &Suite, report: &mut Report) -> Result<()> {
    let sizes = suite.growth_sizes();
    let mut tables = ANALYSES.map(|_| Vec::new());
    for shape in Shape::ALL {
        eprintln!("  {}", shape.name());
        let graphs = sizes.map(|size| shape.graph(size));
        let files = capped::write_for_llvm(suite, &graphs)?;
        for (analysis, rows) in ANALYSES.iter().zip(&mut tables) {
            let mut row = vec![format!("`{}`", shape.name())];
            row.extend(our_cells(analysis, &graphs));
            if let Some(program) = &suite.llvm_peer {
                row.push(capped::llvm(program, analysis.request, &files)?.cell(&sizes));
            }
            for peer in analysis.rust_peers {
                row.push(capped::rust(peer, shape.name(), analysis.request, &sizes)?.cell(&sizes));
            }
            rows.push(row);
        }
    }
    report.title("Growth");
    report.text(format!(
        "Milliseconds at {sizes:?} blocks, to build a new result and free it; trees that an analysis takes \
         as input are not counted. Every run, ours or a peer's, starts with the free heap handed back to \
         the system.\n\n\
         - *Growth* is the last time over the one before, each the median of three. In parentheses is \
         the same with the heap left alone, which depends on what the allocator happens to keep.\n\
         - *Memory* is our peak heap in bytes per block at the largest size, and its share of a budget of \
         {BUDGET_PER_BLOCK} bytes per block plus {BUDGET_PER_EDGE} per edge.\n\
         - A peer runs once at each size, on the usual 8 MiB stack, and may take {} s and {} GiB; so may \
         building its inputs. A word in bold is the cap that stopped it. In brackets is its peak in bytes \
         per block at the last size that it finished.",
        capped::SECONDS,
        capped::GIBIBYTES,
    ));
    if suite.llvm_peer.is_none() {
        report.left_out("LLVM, which needs `clang-22`, `llvm-22` and `llvm-22-dev`.");
    }
    for (analysis, rows) in ANALYSES.iter().zip(tables) {
        let mut header = vec!["", "Meetpoint", "Growth", "Memory"];
        header.extend(suite.llvm_peer.iter().map(|_| "LLVM 22"));
        header.extend(analysis.rust_peers);
        report.heading(analysis.title);
        report.table(&header, rows);
    }
    Ok(())
}

fn our_cells(analysis: &Analysis, graphs: &[Graph; 3]) -> [String; 3] {
    let runs = graphs.each_ref().map(analysis.prepare);
    let names = ["small", "medium", "large"];
    let [warm_heap, results] = [|| {}, memory::release_free_pages].map(|prepare| {
        let mut contest = Contest::default();
        for (name, run) in names.into_iter().zip(&runs) {
            contest.add_self_timed(name, move || {
                prepare();
                timed(run)
            });
        }
        contest.run(3)
    });
    let times = names.map(|name| milliseconds(Duration::from_secs_f64(results.seconds(name))));
    let (peak, stats) = (memory::measure(&runs[2]).1.peak_bytes, GraphStats::new(&graphs[2]));
    let growth = |results: &Results| results.ratio("large", "medium").median;
    let budget = BUDGET_PER_BLOCK * stats.blocks + BUDGET_PER_EDGE * stats.edges;
    [
        times.join(" / "),
        format!("{:.1}× ({:.0}×)", growth(&results), growth(&warm_heap)),
        format!("{} ({}%)", peak / stats.blocks, (100 * peak).div_ceil(budget)),
    ]
}
