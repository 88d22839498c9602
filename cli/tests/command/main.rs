//! The command, run as its users run it.

mod bad_input;
mod calls;
mod cases;
mod clif;
mod constants;
mod documented;
mod dumps;
mod explaining;
mod file_forms;
#[cfg(unix)]
mod limits;
mod pictures;
mod printing;
mod ranges;
mod rewriting;
mod scale;
mod statements;
mod uniformity;
mod writing;

use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;

use meetpoint_tests::tools::in_repository;
use serde_json::Value;

const BINARY: &str = env!("CARGO_BIN_EXE_meetpoint");
const GRAPH_ANALYSES: &str = "stats,dom,postdom,frontier,control,cycles,loops,regions,endless";
const TOUR: &str = "examples/tour.ll";
const SAMPLES: [&str; 5] = [
    TOUR,
    "examples/swap.mir",
    "examples/collatz.clif",
    "examples/gcd.sparse",
    "examples/graph.json",
];

#[derive(Debug)]
struct Run {
    status: Option<i32>,
    out: String,
    err: String,
}

impl Run {
    fn of(command: &mut Command, input: &[u8]) -> Self {
        let mut stdin = tempfile::tempfile().unwrap();
        stdin.write_all(input).and_then(|()| stdin.rewind()).unwrap();
        let output = command.current_dir(in_repository("")).stdin(stdin).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).expect("the command prints UTF-8");
        Self { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }

    #[track_caller]
    fn succeeded(self) -> String {
        assert_eq!((self.status, &*self.err), (Some(0), ""));
        self.out
    }

    #[track_caller]
    fn json(self) -> Value {
        serde_json::from_str(&self.succeeded()).unwrap()
    }

    #[track_caller]
    fn refused(self, cause: &str) -> Self {
        assert!(
            self.status == Some(2) && self.err.contains(cause),
            "expected `{cause}`, found {self:#?}"
        );
        self
    }
}

/// Runs the command in the root of the repository, with the arguments that spaces separate.
fn meetpoint(arguments: &str) -> Run {
    piping("", arguments)
}

fn piping(input: impl AsRef<[u8]>, arguments: &str) -> Run {
    Run::of(Command::new(BINARY).args(arguments.split(' ')), input.as_ref())
}

/// For arguments that may hold spaces.
fn with_paths(arguments: &str, paths: &[&Path]) -> Run {
    Run::of(Command::new(BINARY).args(arguments.split(' ')).args(paths), b"")
}

fn read(path: &str) -> String {
    std::fs::read_to_string(in_repository(path)).unwrap()
}

/// A graph in the JSON form, whose blocks are called `b0`, `b1` and so on.
fn as_json(graph: &meetpoint_reference::Graph) -> String {
    let blocks: Vec<_> = (0..graph.block_count()).map(|block| format!("b{block}")).collect();
    let successors: Vec<_> =
        (0..graph.block_count()).map(|block| graph.successors(block)).collect();
    let (blocks, successors) =
        (serde_json::to_string(&blocks).unwrap(), serde_json::to_string(&successors).unwrap());
    format!(r#"{{"functions": [{{"name": "f", "blocks": {blocks}, "successors": {successors}}}]}}"#)
}

fn shape(name: &str, blocks: usize) -> String {
    as_json(&meetpoint_reference::Shape::named(name).unwrap().graph(blocks))
}
