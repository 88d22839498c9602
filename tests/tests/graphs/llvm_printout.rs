//! Has `opt` and `llc` print their analyses, and reads the printouts as [`Facts`].

use std::collections::BTreeMap;

use meetpoint_tests::tools;

use crate::facts::{Facts, braces};

/// The topics that `opt` prints. `llc` has no printer for the last two.
pub const TOPICS: [&str; 7] =
    ["dom", "postdom/llvm", "roots/llvm", "cycles", "loops", "frontier", "regions/llvm"];

/// What `opt` says of each function of `module`.
pub fn of_ir(module: &str) -> Vec<Facts> {
    let passes = "-passes=print<domtree>,print<postdomtree>,print<domfrontier>,print<cycles>,\
                  print<loops>,print<regions>";
    run("opt-22", &[passes, "-print-region-style=bb", "-disable-output"], module)
}

/// What `llc` says of each function of `module`.
pub fn of_mir(module: &str) -> Vec<Facts> {
    let passes = "-passes=print<machine-dom-tree>,print<machine-post-dom-tree>,\
                  print<machine-cycles>,print<machine-loops>";
    run("llc-22", &[passes, "-x", "mir", "-mtriple=x86_64--", "-filetype=null"], module)
}

fn run(program: &str, args: &[&str], module: &str) -> Vec<Facts> {
    let output = tools::try_run(program, args, module);
    let printout = String::from_utf8_lossy(&output.stderr).replace('%', "");
    assert!(output.status.success(), "{printout}");
    let functions = printout.split("Inorder Dominator Tree:").skip(1);
    functions.map(read_function).collect()
}

fn read_function(text: &str) -> Facts {
    let mut facts = Facts::default();
    let (dominators, rest) = text.split_once("Roots:").unwrap();
    let (post_dominators, rest) = rest.split_once("Roots:").unwrap();
    read_tree(&mut facts, "dom", dominators);
    read_tree(&mut facts, "postdom/llvm", &post_dominators.replace("<<exit node>>", "<exit>"));

    let mut lines = rest.lines().map(str::trim);
    facts.add("roots/llvm", braces(lines.next().unwrap().split_whitespace()));
    while let Some(line) = lines.next() {
        if let Some(frontier) = line.strip_prefix("DomFrontier for BB ") {
            if let Some((block, members)) = frontier.split_once(" is:\t") {
                facts.add("frontier", format!("{block}: {}", braces(members.split_whitespace())));
            }
        } else if let Some(cycle) = line.strip_prefix("depth=") {
            facts.add("cycles", read_cycle(cycle));
        } else if let Some((_, natural_loop)) = line.split_once("Loop at depth ") {
            facts.add("loops", read_loop(natural_loop));
        } else if let Some((depth, ends)) = numbered(line).filter(|&(depth, _)| depth > 0) {
            let blocks = lines.nth(1).unwrap().split_terminator(',').map(str::trim);
            facts.add("regions/llvm", format!("{ends} depth {depth} {}", braces(blocks)));
        }
    }
    facts
}

/// Splits `[2] rest`.
fn numbered(line: &str) -> Option<(usize, &str)> {
    let (depth, rest) = line.trim().strip_prefix('[')?.split_once(']')?;
    Some((depth.parse().ok()?, rest.trim()))
}

/// Reads lines such as `[2] name {4,5} [1]`, which come in preorder.
fn read_tree(facts: &mut Facts, topic: &str, text: &str) {
    let (mut path, mut children) = (Vec::new(), BTreeMap::<&str, Vec<&str>>::new());
    for (depth, rest) in text.lines().filter_map(numbered) {
        let block = rest.split_whitespace().next().unwrap();
        path.truncate(depth - 1);
        if let Some(&parent) = path.last() {
            children.entry(parent).or_default().push(block);
        }
        path.push(block);
    }
    for (parent, below) in children {
        facts.add(topic, format!("{parent}: {}", braces(below)));
    }
}

/// Reads `2: entries(header other) rest of the blocks`.
fn read_cycle(text: &str) -> String {
    let (depth, rest) = text.split_once(": entries(").unwrap();
    let (entries, others) = rest.split_once(')').unwrap();
    let (entries, others) = (entries.split_whitespace(), others.split_whitespace());
    let (header, blocks) = (entries.clone().next().unwrap(), braces(entries.clone().chain(others)));
    format!("{header} depth {depth} {blocks} entries {}", braces(entries))
}

/// Reads `1 containing: a<header>,b<latch><exiting>`.
fn read_loop(text: &str) -> String {
    let (depth, list) = text.split_once(" containing: ").unwrap();
    let marked =
        |mark| list.split(',').filter(move |b| b.contains(mark)).flat_map(|b| b.split('<').next());
    let [blocks, latches, exiting] = ["", "<latch>", "<exiting>"].map(|mark| braces(marked(mark)));
    let header = marked("<header>").next().unwrap();
    format!("{header} depth {depth} {blocks} latches {latches} exiting {exiting}")
}
