//! The `meetpoint` command. It parses arguments and prints; every analysis is the library's.

#![expect(unnameable_types, reason = "a command exports nothing")]

mod analyze;
mod arguments;
mod batch;
mod explain;
mod failure;
mod input;
mod limits;
mod names;
mod output;
mod rewrite;
mod verify;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use arguments::{Arguments, Command};
use failure::{Failure, Stop};
use rewrite::Transform;

/// How a command that ran to its end went. Later ones are worse.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Success = 0,
    Faults = 1,
    BadInput = 2,
}

fn main() -> ExitCode {
    // On one core this starts no thread, which spares `malloc` its locks.
    _ = rayon::ThreadPoolBuilder::new().use_current_thread().build_global();
    let status = match run(Arguments::parse().command) {
        Ok(_) | Err(Stop::ClosedPipe) if failure::is_any_printed() => Status::BadInput,
        Ok(status) => status,
        Err(Stop::ClosedPipe) => Status::Success,
        Err(Stop::Failed(failure)) => {
            failure.print();
            Status::BadInput
        }
        Err(Stop::Reported) => Status::BadInput,
    };
    ExitCode::from(status as u8)
}

fn run(command: Command) -> Result<Status, Stop> {
    match command {
        Command::Analyze(options) => analyze::run(&options),
        Command::Verify(files) => verify::run(&files),
        Command::Rewrite { file, passes } => rewrite::run(&file, Transform::Passes(&passes)),
        Command::ToSsa { file, method } => rewrite::run(&file, Transform::ToSsa(method.into())),
        Command::FromSsa { file, typed_pointers } => {
            rewrite::run(&file, Transform::FromSsa { typed_pointers })
        }
        Command::Dce { infinite_loops: arguments::Policy::Ignore, .. } => {
            let failure = Failure::new(
                "dce cannot ignore endless loops: it would remove the branches into them",
            );
            Err(failure.help("use `--infinite-loops backedges` or `llvm`").into())
        }
        Command::Dce { file, infinite_loops } => {
            rewrite::run(&file, Transform::Dce(infinite_loops.into()))
        }
        Command::Explain(options) => explain::run(&options),
        Command::Completions { shell } => {
            // The generator panics on a closed pipe, so it gets a buffer.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "meetpoint", &mut script);
            std::io::stdout().write_all(&script)?;
            Ok(Status::Success)
        }
    }
}
