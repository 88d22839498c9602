//! Both sides of each limit in `docs/command.md`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use meetpoint_reference::Graph;
use meetpoint_tests::llvm::repeat;

use super::*;

#[test]
fn a_huge_file_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((1 << 30) + 1).unwrap();
    with_paths("analyze", &[file.path()]).refused("limit of 1 GiB");
}

#[test]
#[ignore = "takes long"]
fn slow_a_file_or_a_pipe_may_hold_1_gib() {
    let mut text = b"define void @f() { ret void }\n;".to_vec();
    text.resize(1 << 30, b' ');
    let file = tempfile::NamedTempFile::with_suffix(".ll").unwrap();
    fs::write(&file, &text).unwrap();
    with_paths("verify", &[file.path()]).succeeded();
    piping(&text, "verify -").succeeded();
    text.push(b' ');
    piping(&text, "verify -").refused("limit of 1 GiB");
}

#[test]
fn a_quadratic_answer_is_refused_by_its_limit() {
    piping(shape("repeat-until-nest", 20_000), "analyze - --show frontier")
        .refused("exceed the limit of 20000000 items");
}

/// Values that are live out of the entry, through `blocks` more, and into the last.
fn long_lived(values: usize, blocks: usize) -> String {
    let defined = repeat(values, |it| format!("%v{it} = call i32 @get()\n"));
    let passed = repeat(blocks + 1, |it| format!("br label %b{it}\nb{it}:\n"));
    let used = repeat(values, |it| format!("call void @use(i32 %v{it})\n"));
    format!("define void @f() {{\n{defined}{passed}{used}ret void\n}}")
}

#[test]
#[ignore = "takes long"]
fn slow_an_answer_may_have_20_million_items() {
    // Each edge puts each value in two sets.
    let live = |values| piping(long_lived(values, 9_999), "analyze - --show liveness -o /dev/null");
    live(1000).succeeded();
    live(1001).refused("the live sets exceed the limit of 20000000 items");

    // Each block of a chain has in its frontier every target of the last one's branch.
    let fan = |targets: usize| {
        let ends = 5_001..5_001 + targets;
        let successors = (0..ends.end).map(|block| match block {
            0 => Vec::from_iter(ends.clone().chain([1])),
            1..5_000 => vec![block + 1],
            5_000 => ends.clone().collect(),
            _ => vec![],
        });
        piping(as_json(&Graph::new([0], successors)), "analyze - --show frontier -o /dev/null")
    };
    fan(4000).succeeded();
    fan(4001).refused("the frontiers exceed the limit of 20000000 items");
}

#[test]
#[ignore = "takes long"]
fn slow_one_function_may_print_1_gib() {
    let name = "v".repeat(1 << 20);
    let printed = |edges: usize| {
        let text = long_lived(1, edges - 1).replace("%v0", &format!("%{name}"));
        piping(text, "analyze - --show liveness -o /dev/null")
    };
    printed(511).succeeded();
    printed(512).refused("exceeds the limit of 1 GiB for one function");
}

#[test]
#[ignore = "takes long"]
fn slow_a_rewrite_may_add_512_mib_to_a_function_or_to_the_file() {
    let (ty, string) = (format!("[{} x i8]", 1 << 20), "x".repeat(1 << 20));
    // Each load gives way to a copy of the string, and the first copy goes.
    let function = |number, mebibytes: usize| {
        let copy = |it| format!("%l{it} = load {ty}, ptr %s store {ty} %l{it}, ptr null\n");
        let copies = repeat(mebibytes + 1, copy);
        format!(
            "define void @f{number}() {{ %s = alloca {ty} store {ty} c\"{string}\", ptr %s
             {copies} ret void }}\n"
        )
    };
    let promoted = |text: String| piping(text, "to-ssa - -o /dev/null");
    promoted(function(0, 512)).succeeded();
    promoted(function(0, 513)).refused("limit of 536870912 bytes of new text");
    promoted(function(0, 256) + &function(1, 256)).succeeded();
    promoted(function(0, 256) + &function(1, 257)).refused("the file would grow by more");
}

#[test]
fn the_largest_numbers_of_a_clif_file_may_add_up_to_4_million_and_its_length() {
    let function =
        |value: usize| format!("function %f(i8) {{\nblock0(v{value}: i8):\nreturn\n}}\n");
    let half = function(2_000_000);
    let verified = |rest| piping(half.clone() + &function(rest), "verify - --ir clif");
    verified(2_000_000 + 2 * half.len()).succeeded();
    verified(2_000_001 + 2 * half.len()).refused("past the limit of 4000000");
}

/// Draws a graph of so many nodes and edges with a `dot` that runs `script`.
fn drawn(nodes: usize, edges: usize, script: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let dot = folder.path().join("dot");
    // A child writes it. If this process did, another test's child could inherit the open file.
    let mut writer = Command::new("sh");
    let script = format!("#!/bin/sh\n{script}\n");
    Run::of(writer.args(["-c", r#"cat > "$0""#]).arg(&dot), script.as_bytes()).succeeded();
    fs::set_permissions(&dot, fs::Permissions::from_mode(0o755)).unwrap();
    // The picture adds the virtual exit, and an edge to it.
    let (last, self_loops) = (nodes - 2, edges - (nodes - 1));
    let successors = (0..=last).map(|block| match block {
        _ if block == last => vec![],
        _ if block < self_loops => vec![block + 1, block],
        _ => vec![block + 1],
    });
    let mut command = Command::new(BINARY);
    command.args(["analyze", "-", "--format", "svg"]).env("PATH", folder.path());
    Run::of(&mut command, as_json(&Graph::new([0], successors)).as_bytes())
}

#[test]
fn svg_takes_600_nodes_and_1000_edges_and_is_laid_out_cheaply_past_100() {
    let arguments = |nodes, edges| drawn(nodes, edges, r#"echo "$@""#);
    assert_eq!(arguments(60, 100).succeeded(), "-Tsvg\n");
    assert!(arguments(60, 101).succeeded().contains("-Gnslimit=1"));
    arguments(600, 1000).succeeded();
    arguments(601, 1000).refused("601 nodes and 1000 edges, and the limit for SVG");
    arguments(600, 1001).refused("600 nodes and 1001 edges, and the limit for SVG");
}

#[test]
#[ignore = "takes long"]
fn slow_graphviz_gets_25_seconds() {
    assert_eq!(drawn(3, 2, "/bin/sleep 20; echo done").succeeded(), "done\n");
    drawn(3, 2, "exec /bin/sleep 30").refused("did not finish in 25 s");
}
