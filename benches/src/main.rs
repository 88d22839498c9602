//! The benchmark suite. `docs/benchmarks.md` gives the method.

mod abstraction;
mod back_end;
mod command;
mod dataflow;
mod growth;
mod harness;
mod memory;
mod passes;
mod peers;
mod poison;
mod quality;
mod ranges;
mod simplify;
mod ssa;
mod uniformity;
mod updates;

use std::env;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Parser, Subcommand, ValueEnum};

use harness::{Report, Suite};

/// Builds the corpus, runs the benchmarks, and prints their tables.
#[derive(Parser)]
struct Arguments {
    /// The parts to run; all of them by default
    parts: Vec<Part>,
    /// Also write the tables and the chart to docs/benchmarks/
    #[arg(long)]
    write: bool,
    /// Few rounds and small sizes, to see that everything runs
    #[arg(long, conflicts_with = "write")]
    quick: bool,
    /// Where to keep the corpus and the peers [default: target/benchmarks]
    #[arg(long, value_name = "DIR")]
    work: Option<PathBuf>,
    /// Leave out LLVM even if it is installed, and use generated graphs
    #[arg(long)]
    without_llvm: bool,
    #[command(subcommand)]
    child: Option<Child>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Part {
    Quality,
    Peers,
    Abstraction,
    Growth,
    Command,
    Ssa,
    Poison,
    Uniformity,
    Passes,
    Updates,
    Dataflow,
    Memory,
    Simplify,
    Ranges,
    Backend,
}

/// Work that the suite hands to a copy of itself.
#[derive(Subcommand)]
enum Child {
    #[command(hide = true)]
    CountInstructions { llvm_ir: PathBuf, mir: PathBuf },
    #[command(hide = true)]
    CappedPeer { peer: String, shape: String, analysis: String, sizes: Vec<usize> },
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    match arguments.child {
        Some(Child::CountInstructions { llvm_ir, mir }) => {
            return abstraction::run_counted(&llvm_ir, &mir);
        }
        Some(Child::CappedPeer { peer, shape, analysis, sizes }) => {
            return growth::run_capped(&peer, &shape, &analysis, &sizes);
        }
        None => {}
    }
    ensure!(
        arguments.quick || env::current_exe()?.parent().is_some_and(|it| it.ends_with("suite")),
        "run with `--profile suite`: other profiles do not optimise Cranelift"
    );
    let suite = Suite::prepare(arguments.work, arguments.quick, arguments.without_llvm)?;
    let parts = if arguments.parts.is_empty() { Part::value_variants() } else { &arguments.parts };
    for part in parts {
        let name = format!("{part:?}").to_lowercase();
        eprintln!("running {name}");
        let mut report = Report::default();
        match part {
            Part::Quality => quality::run(&suite, &mut report),
            Part::Peers => peers::run(&suite, &mut report),
            Part::Abstraction => abstraction::run(&suite, &mut report),
            Part::Growth => growth::run(&suite, &mut report),
            Part::Command => command::run(&suite, &mut report),
            Part::Ssa => ssa::run(&suite, &mut report),
            Part::Memory => memory::run(&suite, &mut report),
            Part::Simplify => simplify::run(&suite, &mut report),
            Part::Ranges => ranges::run(&suite, &mut report),
            Part::Backend => back_end::run(&suite, &mut report),
            Part::Dataflow => dataflow::run(&suite, &mut report),
            Part::Poison => poison::run(&suite, &mut report),
            Part::Uniformity => uniformity::run(&suite, &mut report),
            Part::Passes => passes::run(&suite, &mut report),
            Part::Updates => updates::run(&suite, &mut report),
        }?;
        println!("{report}");
        if arguments.write {
            report.save(&name, &suite)?;
        }
    }
    Ok(())
}
