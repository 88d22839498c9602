//! What sharing one analysis between IRs costs: in time, instructions, memory, code and build time.

mod baseline;
mod by_hand;
mod code_size;
mod instructions;
mod ways;

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use meetpoint::{Cfg, CycleInfo, DominatorTree, FlatCfg, GraphStats, PostDominatorTree};
use meetpoint_cranelift::Clif;

use crate::harness::{Contest, Report, Suite, is_installed, memory, output_of};
use crate::peers::convert;
use crate::peers::llvm::LlvmPeer;
use ways::{Analysis, BASELINE, Ir, Pass, ways};

/// The same functions in one IR.
struct Subject<'a> {
    name: &'static str,
    blocks: usize,
    ir_bytes: usize,
    /// What the bare edge lists, a `FlatCfg` and the three results keep.
    result_bytes: [usize; 5],
    ways: Vec<(&'static str, Pass<'a>)>,
}

impl<'a> Subject<'a> {
    fn new<G: Ir>(name: &'static str, functions: &'a [G], ir_bytes: usize) -> Self {
        fn kept<'f, G, T>(functions: &'f [G], analyse: impl Fn(&'f G) -> T) -> usize {
            memory::measure(|| functions.iter().map(analyse).collect::<Vec<_>>()).1.kept_bytes
        }
        let stats: Vec<_> = functions.iter().map(GraphStats::new).collect();
        let (blocks, edges) =
            stats.iter().fold((0, 0), |sum, s| (sum.0 + s.blocks, sum.1 + s.edges));
        let result_bytes = [
            2 * (blocks * size_of::<u32>() + edges * size_of::<<G as Cfg>::Block>()),
            kept(functions, FlatCfg::new),
            kept(functions, DominatorTree::new),
            kept(functions, PostDominatorTree::new),
            kept(functions, CycleInfo::new),
        ];
        Self { name, blocks, ir_bytes, result_bytes, ways: ways(functions) }
    }
}

fn with_subjects<T>(
    llvm_ir: &Path,
    mir: &Path,
    work: impl FnOnce(&[Subject]) -> Result<T>,
) -> Result<T> {
    let (llvm_ir, mir) = (fs::read_to_string(llvm_ir)?, fs::read_to_string(mir)?);
    let (llvm_ir, mir) =
        (meetpoint_llvm::Module::parse(&llvm_ir)?, meetpoint_mir::Module::parse(&mir)?);
    let (high, high_usage) =
        memory::measure(|| llvm_ir.functions().map(|d| d.parse()).collect::<Result<Vec<_>, _>>());
    let (low, low_usage) =
        memory::measure(|| mir.functions().map(|d| d.parse()).collect::<Result<Vec<_>, _>>());
    let (high, low) = (high?, low?);
    let convert = |function| convert::cranelift(&convert::plain(function));
    let (cranelift, cranelift_usage) =
        memory::measure(|| high.iter().map(convert).collect::<Vec<_>>());
    let views: Vec<_> = cranelift.iter().map(Clif).collect();
    work(&[
        Subject::new("LLVM IR", &high, high_usage.kept_bytes),
        Subject::new("MIR", &low, low_usage.kept_bytes),
        Subject::new("Cranelift", &views, cranelift_usage.kept_bytes),
    ])
}

pub fn run(suite: &Suite, report: &mut Report) -> Result<()> {
    report.title("What abstraction costs");
    let source = if suite.llvm_peer.is_some() { "Lua at -O2" } else { suite.corpus.description };
    report.text(format!(
        "On {source}. The first row of each table is per block; the others are multiples of it, with \
         quartiles for times. Every run builds a new result and frees it."
    ));
    let mut counts = count_instructions(suite)?.map(Vec::into_iter);
    if counts.is_none() {
        report.left_out("instruction counts, which need `valgrind` and a full run.");
    }
    with_subjects(&suite.corpus.small_llvm_ir, &suite.corpus.mir, |subjects| {
        for subject in subjects {
            report.heading(&format!("{}, {} blocks", subject.name, subject.blocks));
            report_times(suite, subject, report)?;
            if let Some(counts) = &mut counts {
                report_counts(subject, counts, report)?;
            }
        }
        report_memory(suite, subjects, report)
    })?;
    instructions::run(suite, report)?;
    code_size::run(suite, report)
}

fn header(corner: &str) -> Vec<&str> {
    [corner].into_iter().chain(Analysis::NAMES).collect()
}

fn report_times(suite: &Suite, subject: &Subject, report: &mut Report) -> Result<()> {
    let mut rows: Vec<_> = subject.ways.iter().map(|(name, _)| vec![name.to_string()]).collect();
    for analysis in Analysis::ALL {
        let expected = subject.ways[0].1(analysis, true);
        let mut contest = Contest::default();
        for (name, pass) in &subject.ways {
            ensure!(
                pass(analysis, true) == expected,
                "{name} disagrees on {analysis:?} for {}",
                subject.name
            );
            contest.add(name, move || pass(analysis, false));
        }
        let results = contest.run(suite.rounds(101));
        rows[0].push(format!("{:.1} ns", results.nanoseconds_per(BASELINE, subject.blocks)));
        for row in &mut rows[1..] {
            row.push(results.ratio(&row[0], BASELINE).to_string());
        }
    }
    report.table(&header("Time"), rows);
    Ok(())
}

fn report_counts(
    subject: &Subject,
    counts: &mut impl Iterator<Item = f64>,
    report: &mut Report,
) -> Result<()> {
    let mut rows: Vec<_> = subject.ways.iter().map(|(name, _)| vec![name.to_string()]).collect();
    for _ in Analysis::ALL {
        let mut next = || counts.next().context("callgrind wrote too few counts");
        let baseline = next()?;
        rows[0].push(format!("{:.1}", baseline / subject.blocks as f64));
        for row in &mut rows[1..] {
            row.push(format!("{:.3}×", next()? / baseline));
        }
    }
    report.table(&header("Instructions"), rows);
    Ok(())
}

/// The instructions of each call of [`counted_pass`] in a run of [`run_counted`] under callgrind.
fn count_instructions(suite: &Suite) -> Result<Option<Vec<f64>>> {
    if suite.quick || !is_installed("valgrind") {
        return Ok(None);
    }
    let folder = tempfile::tempdir()?;
    let pass = concat!(module_path!(), "::counted_pass");
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--tool=callgrind", "--callgrind-out-file=counts"]).current_dir(&folder);
    valgrind.args([format!("--toggle-collect={pass}"), format!("--dump-after={pass}")]);
    valgrind.arg(std::env::current_exe()?).arg("count-instructions");
    output_of(valgrind.arg(&suite.corpus.small_llvm_ir).arg(&suite.corpus.mir))?;
    let dumps = (1..).map_while(|number| {
        fs::read_to_string(folder.path().join(format!("counts.{number}"))).ok()
    });
    let total =
        |dump: String| dump.lines().find_map(|line| line.strip_prefix("totals: ")?.parse().ok());
    dumps.map(total).collect::<Option<_>>().context("callgrind's output has no total").map(Some)
}

pub fn run_counted(llvm_ir: &Path, mir: &Path) -> Result<()> {
    with_subjects(llvm_ir, mir, |subjects| {
        for (subject, analysis) in subjects.iter().flat_map(|s| Analysis::ALL.map(|a| (s, a))) {
            for (_, pass) in &subject.ways {
                // The first run settles the allocator's free lists.
                pass(analysis, false);
                counted_pass(pass, analysis);
            }
        }
        Ok(())
    })
}

#[inline(never)]
fn counted_pass(pass: &Pass, analysis: Analysis) {
    std::hint::black_box(pass(analysis, false));
}

fn report_memory(suite: &Suite, subjects: &[Subject], report: &mut Report) -> Result<()> {
    report.heading("Memory");
    report.text(
        "Bytes per block, and as a share of the IR. Generics and `dyn` store nothing in the IR. The edge \
         lists are what a common base class would add to it at the least: offsets and ids, both ways. A \
         `FlatCfg` and the results are kept only while needed, and include the scratch space that lets them \
         be recomputed without allocating. Our readers leave names and types in the text, which is not \
         counted, and the Cranelift functions hold only terminators.",
    );
    let row = |name: &str, subject: &Subject, ir_bytes: usize| {
        let per_block = |bytes: usize| bytes as f64 / subject.blocks as f64;
        let cell = |bytes| {
            format!("{:.0} ({:.1}%)", per_block(bytes), 100.0 * bytes as f64 / ir_bytes as f64)
        };
        [name.to_owned(), format!("{:.0}", per_block(ir_bytes))]
            .into_iter()
            .chain(subject.result_bytes.map(cell))
            .collect()
    };
    let mut rows: Vec<Vec<String>> = subjects.iter().map(|s| row(s.name, s, s.ir_bytes)).collect();
    if let Some(program) = &suite.llvm_peer {
        let (_, bytes) =
            LlvmPeer::with_modules(program, std::slice::from_ref(&suite.corpus.small_llvm_ir))?;
        rows.push(row("LLVM IR in LLVM's memory", &subjects[0], bytes));
    }
    report.table(
        &["", "IR", "Edge lists", "`FlatCfg`", "Dominators", "Post-dominators", "Cycles"],
        rows,
    );
    Ok(())
}
