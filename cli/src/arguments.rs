//! The command line. The doc comments here are the text of `--help`.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use meetpoint::InfiniteLoops;
use meetpoint::structure::statements;
use meetpoint::{poison, ssa};
use meetpoint_passes::Pass;

/// Dominators, cycles, liveness and SSA for LLVM IR, MIR, Cranelift, Sparse and JSON graphs
#[derive(Parser)]
#[command(name = "meetpoint", version)]
#[command(after_help = "Exit status: 0; 1 when `verify` finds faults; 2 for bad input or usage.")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Print or draw analyses of each function
    Analyze(Analyze),
    /// Check that each function is in SSA form, and report every fault
    Verify(Files),
    /// Run passes on LLVM IR or Cranelift IR
    Rewrite {
        #[command(flatten)]
        file: Rewritten,
        #[command(flatten)]
        passes: Passes,
    },
    /// Promote LLVM IR's stack slots to SSA values
    ToSsa {
        #[command(flatten)]
        file: Rewritten,
        /// How to place phis
        #[arg(long, value_enum, default_value_t)]
        method: Method,
    },
    /// Replace phis by stack slots in LLVM IR, or by copies in MIR
    FromSsa {
        #[command(flatten)]
        file: Rewritten,
        /// Write pointers as LLVM 14 does, like `i32*`, whatever release the file is for
        #[arg(long)]
        typed_pointers: bool,
    },
    /// Remove dead instructions and branches from LLVM IR
    Dce {
        #[command(flatten)]
        file: Rewritten,
        /// How post-dominators treat loops that never exit; `ignore` is refused as unsound
        #[arg(long, value_enum, default_value_t, value_name = "POLICY")]
        infinite_loops: Policy,
    },
    /// Answer one question about a function, with the evidence
    Explain(Explain),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Passes {
    /// The passes to run, in order, separated by commas
    #[arg(long, required = true, value_delimiter = ',', value_name = "LIST", value_parser = pass_names())]
    pub passes: Vec<Pass>,
    /// Only the function with this name, mangled or demangled
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    /// Check the code after each pass, and name the one that breaks it
    #[arg(long)]
    pub verify_each: bool,
    /// Print on standard error how long each pass took, and how many functions it changed
    #[arg(long)]
    pub time_passes: bool,
    /// Print the file on standard error after each run of this pass, or of `all`
    #[arg(long, value_name = "NAME")]
    pub print_after: Option<String>,
    /// Take only so many steps, each one pass on one function, and name the last on standard error
    #[arg(long, value_name = "STEPS", conflicts_with = "print_after")]
    pub stop_after: Option<usize>,
}

fn pass_names() -> impl TypedValueParser<Value = Pass> {
    let all: &[_] = Pass::all().leak();
    let names = all.iter().map(|pass| PossibleValue::new(pass.name()).help(pass.summary()));
    PossibleValuesParser::new(names).try_map(|name| Pass::named(&name).ok_or("no such pass"))
}

#[derive(Args, Clone)]
pub struct Files {
    /// Files to read; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Only the function with this name, mangled or demangled
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    /// In the output of `opt -print-after-all`, only the dumps of this pass, or the one of this number
    #[arg(long)]
    pub pass: Option<String>,
    /// The IR of a file whose ending and content do not tell
    #[arg(long, value_enum)]
    pub ir: Option<Ir>,
}

#[derive(Args)]
pub struct Rewritten {
    /// The file to read; `-` is standard input
    pub file: PathBuf,
    /// Write to this file, which is replaced only on success
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// The IR, if the file's ending and content do not tell
    #[arg(long, value_enum)]
    pub ir: Option<Ir>,
}

#[derive(Args)]
pub struct Analyze {
    #[command(flatten)]
    pub files: Files,
    /// What to show, separated by commas [default: stats,dom,postdom,cycles; in a picture, cycles]
    #[arg(long, value_enum, value_delimiter = ',', value_name = "LIST")]
    pub show: Vec<Show>,
    /// How post-dominators treat loops that never exit
    #[arg(long, value_enum, default_value_t, value_name = "POLICY")]
    pub infinite_loops: Policy,
    /// What becomes of poison
    #[arg(long, value_enum, default_value_t, value_name = "MODEL")]
    pub poison_model: Model,
    /// For `--show uniformity`: take this value to differ between threads; may be repeated
    #[arg(long, value_name = "VALUE")]
    pub divergent: Vec<String>,
    /// For `--show statements`: which may be used [default: labelled]
    #[arg(long, value_enum)]
    pub style: Option<Style>,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// In a picture, show each block's instructions
    #[arg(long)]
    pub instructions: bool,
    /// In a picture, draw only the blocks near this one; in one of calls, the functions
    #[arg(long, value_name = "BLOCK")]
    pub around: Option<String>,
    /// How many edges away from the block of --around to go
    #[arg(long, default_value_t = 3, requires = "around", value_name = "EDGES")]
    pub radius: usize,
    /// Write to this file, which is replaced only on success
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
#[command(subcommand_value_name = "QUESTION", subcommand_help_heading = "Questions")]
#[command(
    after_help = "An INST is the name of its result, such as %7, or its line, such as line:12."
)]
pub struct Explain {
    /// The file to read; `-` is standard input
    pub file: PathBuf,
    /// The function, mangled or demangled; needed if the file has several
    #[arg(long, global = true, value_name = "NAME")]
    pub function: Option<String>,
    /// In the output of `opt -print-after-all`, the pass or the number of the dump to ask about
    #[arg(long, global = true)]
    pub pass: Option<String>,
    /// The IR, if the file's ending and content do not tell
    #[arg(long, global = true, value_enum)]
    pub ir: Option<Ir>,
    /// How post-dominators treat loops that never exit
    #[arg(long, global = true, value_enum, default_value_t, value_name = "POLICY")]
    pub infinite_loops: Policy,
    /// What becomes of poison
    #[arg(long, global = true, value_enum, default_value_t, value_name = "MODEL")]
    pub poison_model: Model,
    #[command(subcommand)]
    pub question: Question,
}

#[derive(Subcommand)]
pub enum Question {
    /// Whether block A dominates block B; if not, a path that avoids A
    Dom { a: String, b: String },
    /// Whether block A post-dominates block B; if not, a path that avoids A
    Postdom { a: String, b: String },
    /// Whether a cycle around BLOCK is irreducible; if so, paths to two of its entries
    Irreducible { block: String },
    /// Whether VALUE is live at PLACE, the top of a block or just before line:N; if so, a path to a use
    Live {
        value: String,
        place: String,
        /// Ask about the bottom of the block, or just after the line
        #[arg(long)]
        out: bool,
    },
    /// Whether VALUE may be poison or undef; if so, where that comes from
    Poison { value: String },
    /// What may last have changed the memory that INST reads or writes
    Clobber { inst: String },
    /// Whether the instructions A and B may access the same memory; if not, why
    Overlap { a: String, b: String },
    /// Whether the object that POINTER points into has escaped at INST; if so, by what
    Escaped { pointer: String, inst: String },
    /// The range of VALUE, or why a compare is always true or false, with what that rests on
    Range {
        value: String,
        /// The top of a block, or just before line:N [default: where VALUE is defined]
        place: Option<String>,
    },
    /// How the loop with this HEADER gets its count, or why it has none
    Count { header: String },
    /// Whether VALUE is the same in all threads of a GPU; if not, the chain from a source
    Uniform {
        value: String,
        /// Take this value to differ between threads; may be repeated
        #[arg(long, value_name = "VALUE")]
        divergent: Vec<String>,
    },
    /// Whether the function may have EFFECT; if so, the chain of calls behind it
    Effect {
        #[arg(value_enum)]
        effect: Effect,
    },
    #[command(flatten)]
    Move(Move),
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Effect {
    /// It reads memory other than constants and its own stack slots
    Reads,
    /// It writes memory other than its own stack slots, or has another side effect
    Writes,
    /// It unwinds into its caller
    Unwinds,
    /// It unwinds, traps, exits or runs for ever
    MayNotReturn,
}

#[derive(Subcommand)]
pub enum Move {
    /// Whether INST may run where it did not; if not, why
    Speculate { inst: String },
    /// Whether INST, or a branch's decision, may move to the end of BLOCK; if not, why
    Hoist { inst: String, block: String },
    /// Whether INST may move to the start of BLOCK; if not, why
    Sink { inst: String, block: String },
    /// Whether INST may be duplicated; if not, why
    Duplicate { inst: String },
    /// Whether INST may change places with the next instruction; if not, why
    Swap { inst: String },
    /// Whether INST may be removed as dead; if not, why
    Remove { inst: String },
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Ir {
    /// LLVM IR (.ll)
    Llvm,
    /// LLVM's machine IR (.mir)
    Mir,
    /// Cranelift IR (.clif)
    Clif,
    /// Sparse's dumps (.sparse)
    Sparse,
    /// Plain graphs (.json)
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Show {
    /// Counts of blocks and edges
    Stats,
    /// The dominator tree
    Dom,
    /// The post-dominator tree
    Postdom,
    /// Dominance frontiers
    Frontier,
    /// Control dependence
    Control,
    /// The forest of cycles, irreducible ones included
    Cycles,
    /// Natural loops, with their preheaders, latches and exits
    Loops,
    /// Single-entry single-exit regions
    Regions,
    /// Code that never exits, and the branches into it
    Endless,
    /// Nested blocks and loops with numbered branches, as in WebAssembly
    Structure,
    /// If, switch and loop statements, as pseudo-code
    Statements,
    /// The values live into and out of each block
    Liveness,
    /// Well-defined and speculatable values
    Poison,
    /// Values that are always one constant, and edges that are never taken
    Constants,
    /// The bounds and known bits of integers
    Ranges,
    /// The induction variables and the count of each loop
    Induction,
    /// Memory SSA, with the clobber of each access
    Memory,
    /// The values and branches that may differ between the threads of a GPU
    Uniformity,
    /// Callees, recursion and effects; in a picture, the call graph
    Calls,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Dot,
    Svg,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
pub enum Style {
    /// Any scope can be left, as in Wasm, JavaScript, Java and Rust
    #[default]
    Labelled,
    /// Only the innermost loop can be left or restarted, as in shaders
    Strict,
}

impl From<Style> for statements::Style {
    fn from(style: Style) -> Self {
        match style {
            Style::Labelled => Self::Labelled,
            Style::Strict => Self::Strict,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
pub enum Policy {
    /// Each latch of an endless loop gets an edge to the virtual exit
    #[default]
    Backedges,
    /// Exactly as LLVM 22 does
    Llvm,
    /// Only paths that exit count
    Ignore,
}

impl From<Policy> for InfiniteLoops {
    fn from(policy: Policy) -> Self {
        match policy {
            Policy::Backedges => Self::Backedges,
            Policy::Llvm => Self::Llvm,
            Policy::Ignore => Self::Ignore,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
pub enum Method {
    /// From iterated dominance frontiers
    #[default]
    Cytron,
    /// By searching backwards from each load
    Braun,
}

impl From<Method> for ssa::Method {
    fn from(method: Method) -> Self {
        match method {
            Method::Cytron => Self::Cytron,
            Method::Braun => Self::Braun,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
pub enum Model {
    /// Poison flows on until a use makes it undefined behaviour
    #[default]
    Deferred,
    /// Whatever could create poison is frozen at once
    Frozen,
}

impl From<Model> for poison::Model {
    fn from(model: Model) -> Self {
        match model {
            Model::Deferred => Self::Deferred,
            Model::Frozen => Self::Frozen,
        }
    }
}
