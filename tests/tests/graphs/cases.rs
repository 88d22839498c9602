//! The files of `tests/cases` against their recorded answers.

use meetpoint::{
    ControlDependence, DominatorTree, Edge, EndlessCode, InfiniteLoops, PostDominatorTree,
    RegionInfo,
};
use meetpoint_reference::Graph;
use meetpoint_tests::tools;

use crate::facts::Facts;
use crate::llvm_peer::our_facts_of_ir;
use crate::llvm_printout::{self, TOPICS};

/// For each case, a `[name]` line and then a `topic = statements` line for each topic that has any.
/// A topic without a policy holds under all three.
const RECORDED: &str = include_str!("cases.txt");

fn read_case(name: &str) -> String {
    std::fs::read_to_string(tools::in_repository("tests/cases").join(name)).unwrap()
}

fn recorded_cases() -> impl Iterator<Item = (&'static str, &'static str)> {
    RECORDED.split("\n\n").map(|section| {
        let (name, lines) = section.trim().split_once("]\n").unwrap();
        (name.trim_start_matches('['), lines)
    })
}

fn facts_of_case(name: &str) -> Facts {
    let text = read_case(name);
    if name.ends_with(".ll") {
        return our_facts_of_ir(&text).remove(0);
    }
    let function = &serde_json::from_str::<serde_json::Value>(&text).unwrap()["functions"][0];
    let lists: Vec<Vec<usize>> = serde_json::from_value(function["successors"].clone()).unwrap();
    Facts::of(&Graph::new([0], lists), |block| {
        function["blocks"][block].as_str().unwrap().to_owned()
    })
}

fn as_recorded(facts: &Facts) -> String {
    let mut lines =
        Vec::from(["dom", "frontier", "cycles", "loops"].map(|t| (t.to_owned(), facts.line(t))));
    for topic in ["roots", "postdom", "control", "regions", "endless"] {
        let topics = ["backedges", "llvm", "ignore"].map(|policy| format!("{topic}/{policy}"));
        let by_policy = topics.map(|topic| (topic.clone(), facts.line(&topic)));
        if by_policy.iter().all(|(_, line)| *line == by_policy[0].1) {
            lines.push((topic.to_owned(), by_policy[0].1.clone()));
        } else {
            lines.extend(by_policy);
        }
    }
    let stated = lines.iter().filter(|(_, line)| !line.is_empty());
    stated.map(|(topic, line)| format!("{topic} = {line}")).collect::<Vec<_>>().join("\n")
}

#[test]
fn answers_are_as_recorded() {
    for (name, recorded) in recorded_cases() {
        assert_eq!(as_recorded(&facts_of_case(name)), recorded, "{name}");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_confirms_the_record() {
    for (name, recorded) in recorded_cases().filter(|(name, _)| name.ends_with(".ll")) {
        let theirs = llvm_printout::of_ir(&read_case(name)).remove(0);
        for topic in TOPICS {
            let mut lines = recorded.lines().filter_map(|line| line.split_once(" = "));
            let line = lines.find(|&(t, _)| t == topic || t == topic.trim_end_matches("/llvm"));
            assert_eq!(theirs.line(topic), line.map_or("", |(_, line)| line), "{topic} of {name}");
        }
    }
}

/// In both cases `top` branches either to `spin`, which loops for ever, or to a block that returns.
fn assert_both_readings(case: &str, returning: &str, spin_slot: usize) {
    let text = read_case(case);
    let module = meetpoint_llvm::Module::parse(&text).unwrap();
    let cfg = module.functions().next().unwrap().control_flow().unwrap();
    let named = |name| cfg.layout().find(|&block| cfg.block_name(block) == name).unwrap();
    let [top, spin, end] = ["top", "spin", returning].map(named);
    let [into_spin, into_end] = [spin_slot, 1 - spin_slot].map(|slot| Edge { from: top, slot });
    let dominators = DominatorTree::new(&cfg);

    // For a pass that deletes code: the run may spin, so the branch matters and the end may not
    // come.
    for policy in [InfiniteLoops::Backedges, InfiniteLoops::Llvm] {
        let post = PostDominatorTree::with_policy(&cfg, policy);
        let control = ControlDependence::new(&post);
        assert!(post.contains(spin) && !post.post_dominates(end, top));
        assert!(control.deciding_edges(end).eq([into_end]));
        assert!(control.decided_by_edge(into_spin).eq([spin]));
        assert!(!control.always_run_together(top, end));
        assert_eq!(RegionInfo::new(&dominators, &post).innermost(spin), None);
    }

    // For a loop optimiser: a run that ends passes a region, on a condition that is reported.
    let post = PostDominatorTree::with_policy(&cfg, InfiniteLoops::Ignore);
    let (control, regions) = (ControlDependence::new(&post), RegionInfo::new(&dominators, &post));
    assert!(!post.contains(spin) && post.post_dominates(end, top));
    assert!(control.decided_by_block(top).is_empty() && control.always_run_together(top, end));
    let region = regions.innermost(spin).unwrap();
    assert_eq!((regions.entry(region), regions.exit(region)), (top, end));
    let endless = EndlessCode::new(&post);
    assert_eq!((endless.blocks(), endless.committing_edges()), (&[spin][..], &[into_spin][..]));
}

#[test]
fn both_readings_of_return_or_spin() {
    assert_both_readings("return_or_spin.ll", "done", 1);
}

#[test]
fn both_readings_of_store_then_maybe_spin() {
    assert_both_readings("store_then_maybe_spin.ll", "finish", 0);
}
