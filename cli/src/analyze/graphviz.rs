//! Runs Graphviz's `dot`, for no longer than a person would wait.

use std::io::{self, Read, Seek, Write};
use std::process::Command;
use std::time::Duration;

use meetpoint::dot::Drawing;
use wait_timeout::ChildExt;

use crate::failure::Failure;
use crate::limits::{SVG_EDGES, SVG_NODES};

const DEADLINE: Duration = Duration::from_secs(25);

/// Beyond this many edges the best layout can take minutes. Going by size, and not by how long a
/// first try takes, gives the same picture on every run.
const EASY_EDGES: usize = 100;

/// These cut short the straightening of edges and the search for fewer crossings.
const CHEAP_LAYOUT: [&str; 2] = ["-Gnslimit=1", "-Gmclimit=0.3"];

/// `narrowing` says how to ask for a smaller picture.
pub fn to_svg(drawing: &Drawing, narrowing: &str) -> Result<Vec<u8>, Failure> {
    let (nodes, edges) = (drawing.node_count(), drawing.edge_count());
    let too_large = |why: String| {
        Failure::new(format!("too large to draw: {nodes} nodes and {edges} edges, and {why}"))
            .help(format!("{narrowing}, or use `--format dot`, which has no limit"))
    };
    if nodes > SVG_NODES || edges > SVG_EDGES {
        return Err(too_large(format!(
            "the limit for SVG is {SVG_NODES} nodes and {SVG_EDGES} edges"
        )));
    }
    let mut dot = Command::new("dot");
    dot.arg("-Tsvg").args(if edges > EASY_EDGES { &CHEAP_LAYOUT[..] } else { &[] });
    match run(dot, &drawing.to_string(), DEADLINE) {
        Ok(svg) => Ok(svg),
        Err(error) => Err(match error.kind() {
            io::ErrorKind::TimedOut => {
                too_large(format!("Graphviz did not finish in {} s", DEADLINE.as_secs()))
            }
            io::ErrorKind::NotFound => {
                Failure::new("SVG needs Graphviz, and `dot` is not on the PATH")
                    .help("install Graphviz, or use `--format dot`")
            }
            _ => Failure::new(error).about("Graphviz failed"),
        }),
    }
}

/// What the program prints. If it fails, the error is what it says.
fn run(mut program: Command, input: &str, deadline: Duration) -> io::Result<Vec<u8>> {
    // Files rather than pipes, which would fill up while we wait.
    let (mut stdin, stdout, stderr) =
        (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    let mut child =
        program.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
    let Some(status) = child.wait_timeout(deadline)? else {
        child.kill()?;
        child.wait()?;
        return Err(io::ErrorKind::TimedOut.into());
    };
    let (mut file, mut printed) = (if status.success() { stdout } else { stderr }, Vec::new());
    file.rewind()?;
    file.read_to_end(&mut printed)?;
    if status.success() {
        return Ok(printed);
    }
    Err(io::Error::other(format!("{} ({status})", String::from_utf8_lossy(&printed).trim())))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(script: &str, deadline: Duration) -> io::Result<Vec<u8>> {
        let mut shell = Command::new("sh");
        shell.args(["-c", script]);
        run(shell, "graph", deadline)
    }

    #[test]
    fn a_program_answers_fails_or_is_stopped() {
        assert_eq!(shell("cat", DEADLINE).unwrap(), b"graph");
        let failure = shell("echo no >&2; exit 3", DEADLINE).unwrap_err();
        assert_eq!(failure.to_string(), "no (exit status: 3)");
        let late = shell("exec sleep 600", Duration::from_millis(50)).unwrap_err();
        assert_eq!(late.kind(), io::ErrorKind::TimedOut);
    }
}
