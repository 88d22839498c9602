//! Into SSA form and out of it: the methods against each other and against Cranelift's.

mod against_cranelift;
mod growth;
pub mod workloads;

use std::fs;

use anyhow::{Context, Result};
use cranelift_codegen::settings::{self, Flags};
use cranelift_frontend::FunctionBuilderContext;
use meetpoint::ssa::{Method, construct};
use meetpoint_reference::ssa::Program;
use meetpoint_reference::strategies;

use self::against_cranelift::{parameter_count, with_builder, with_frontend, with_value_builder};
use self::workloads::Script;
use crate::harness::{Contest, Report, Suite, memory};
use crate::peers::{convert, each};

const METHODS: [(&str, Method); 5] = [
    ("Cytron", Method::Cytron),
    ("Braun", Method::Braun),
    ("Pruned", Method::Pruned),
    ("Semi-pruned", Method::SemiPruned),
    ("Minimal", Method::Minimal),
];

pub fn run(suite: &Suite, report: &mut Report) -> Result<()> {
    let (description, programs) = programs(suite)?;
    let blocks = programs.iter().map(|program| program.blocks().len()).sum();
    report.title("SSA");
    report.text(format!(
        "The first two tables are for {description}: {} functions of {blocks} blocks. *Memory* is the \
         largest peak heap for any one function, in KiB.",
        programs.len()
    ));
    methods(suite, report, &programs, blocks);
    front_ends(suite, report, &programs, blocks)?;
    growth::run(suite, report);
    Ok(())
}

fn programs(suite: &Suite) -> Result<(&'static str, Vec<Program>)> {
    let Some(path) = &suite.corpus.sqlite_unoptimised else {
        let graphs = strategies::reducible(80).sample(1).take(1000);
        let programs = graphs.map(|graph| workloads::few_variables(&graph));
        return Ok(("random reducible graphs with four variables", programs.collect()));
    };
    let text = fs::read_to_string(path)?;
    let module = meetpoint_llvm::Module::parse(&text)?;
    let programs = module.functions().map(|definition| {
        let function = definition.parse()?;
        Ok(workloads::from_llvm_ir(&function, &convert::plain(&function)))
    });
    let description = "the loads and stores of SQLite's stack slots at -O0, with no two stored \
                       constants taken as equal";
    Ok((description, programs.collect::<Result<_>>()?))
}

/// The total of `count` over `subjects`, and the largest peak heap of any in KiB.
fn totals<S>(subjects: &[S], mut count: impl FnMut(&S) -> usize) -> [String; 2] {
    let (total, peak) = subjects.iter().fold((0, 0), |(total, peak), subject| {
        let (found, usage) = memory::measure(|| count(subject));
        (total + found, usage.peak_bytes.max(peak))
    });
    [total.to_string(), (peak >> 10).to_string()]
}

fn methods(suite: &Suite, report: &mut Report, programs: &[Program], blocks: usize) {
    let mut contest = Contest::default();
    for (name, method) in METHODS {
        contest.add(name, move || each(programs, 1, |program| construct(program, method)));
    }
    let results = contest.run(suite.rounds(11));
    let rows = METHODS.map(|(name, method)| {
        let time = format!("{:.0}", results.nanoseconds_per(name, blocks));
        let [phis, memory] = totals(programs, |program| construct(program, method).phis().len());
        vec![name.to_owned(), time, results.ratio(name, "Cytron").to_string(), phis, memory]
    });
    report.heading("Cytron against Braun");
    report.text("The whole of `construct`, from reading the function to the plan.");
    report.table(&["Method", "ns per block", "Against Cytron", "Phis", "Memory"], rows);
}

fn front_ends(
    suite: &Suite,
    report: &mut Report,
    programs: &[Program],
    blocks: usize,
) -> Result<()> {
    const NAMES: [&str; 3] =
        ["`Builder`", "`ValueBuilder`, with `into_plan`", "`cranelift-frontend`"];
    let scripts: Vec<_> = programs.iter().map(Script::new).collect();
    let flags = Flags::new(settings::builder());
    for function in scripts.iter().flat_map(|it| [with_builder(it), with_value_builder(it)]) {
        cranelift_codegen::verify_function(&function, &flags)
            .context("Cranelift refuses a function made with our builder")?;
    }
    let (mut context, mut contest) = (FunctionBuilderContext::new(), Contest::default());
    contest.add(NAMES[0], || each(&scripts, 1, with_builder));
    contest.add(NAMES[1], || each(&scripts, 1, with_value_builder));
    contest.add(NAMES[2], || each(&scripts, 1, |script| with_frontend(script, &mut context)));
    let results = contest.run(suite.rounds(11));
    let fresh = |script: &Script| with_frontend(script, &mut FunctionBuilderContext::new());
    let counts = [
        totals(&scripts, |script| parameter_count(&with_builder(script))),
        totals(&scripts, |script| parameter_count(&with_value_builder(script))),
        totals(&scripts, |script| parameter_count(&fresh(script))),
    ];
    let rows = NAMES.into_iter().zip(counts).map(|(name, [parameters, memory])| {
        let time = format!("{:.0}", results.nanoseconds_per(name, blocks));
        vec![name.to_owned(), time, results.ratio(name, NAMES[2]).to_string(), parameters, memory]
    });
    report.heading("The builders against Cranelift's");
    report.text(
        "All build the same Cranelift function, instructions and block parameters included, sealing \
         each block as soon as they can. When timed, Cranelift's reuses its memory and ours do not.",
    );
    report.table(&["", "ns per block", "Against Cranelift's", "Block parameters", "Memory"], rows);
    Ok(())
}
