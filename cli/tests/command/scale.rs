//! Very deep graphs, through the analyses and the printers, on a small stack.
#![cfg(unix)]

use super::*;

/// The size of what the command prints, with 256 KiB of stack for every thread.
fn bytes_printed(graph: &str, arguments: &str) -> usize {
    let mut shell = Command::new("sh");
    shell
        .args(["-c", r#"ulimit -s 256 && exec "$0" analyze - "$@""#, BINARY])
        .args(arguments.split(' '));
    Run::of(shell.env("RUST_MIN_STACK", (256 << 10).to_string()), graph.as_bytes())
        .succeeded()
        .len()
}

fn output_grows_linearly(name: &str) {
    let (small, large) = (shape(name, 100_000), shape(name, 1_000_000));
    for arguments in ["--format text", "--format json", "--format dot"] {
        let growth =
            bytes_printed(&large, arguments) as f64 / bytes_printed(&small, arguments) as f64;
        // A little over ten, since the names and numbers gain a digit.
        assert!((10.0..12.0).contains(&growth), "{arguments}: {growth}");
    }
}

#[test]
#[ignore = "takes long"]
fn a_chain_of_a_million_blocks() {
    output_grows_linearly("chain");
}

#[test]
#[ignore = "takes long"]
fn a_nest_of_a_million_blocks() {
    output_grows_linearly("loop-nest");
}

#[test]
fn the_pseudo_code_of_a_deep_nest_grows_linearly() {
    for style in ["labelled", "strict"] {
        let arguments = format!("analyze - --show statements --style {style}");
        let size = |blocks| piping(shape("loop-nest", blocks), &arguments).succeeded().len();
        let (small, large) = (size(5000), size(50_000));
        assert!((10 * small..12 * small).contains(&large), "{style}: {small}, {large}");
    }
}
