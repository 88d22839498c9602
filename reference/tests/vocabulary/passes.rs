//! The passes that work on memory, on random programs that are run before and after.

use std::ops::Range;

use meetpoint_passes::{Pass, Pipeline};
use meetpoint_reference::vocabulary::Program;

const PASSES: [&str; 11] = [
    "ranges",
    "loop-rotate",
    "loop-unroll",
    "sroa",
    "dse",
    "licm",
    "gvn",
    "simplify",
    "to-ssa",
    "dce",
    "optimize",
];

/// Checks the passes that `names` gives for each seed, and returns the percentage that they changed.
fn percent_changed<'n>(seeds: Range<u64>, names: impl Fn(u64) -> Vec<&'n str>) -> usize {
    let count = seeds.clone().count();
    let changed = seeds.filter(|&seed| {
        let passes = names(seed).into_iter().map(|name| Pass::named(name).expect(name));
        let pipeline = Pipeline::from_iter(passes).verifying(true);
        let run = |editor: &mut _| {
            pipeline
                .run(editor)
                .unwrap_or_else(|fault| panic!("seed {seed}, {:?}: {fault}", names(seed)));
        };
        let verdict = Program::random(seed).check(run);
        verdict.unwrap_or_else(|fault| panic!("seed {seed}, {:?}: {fault}", names(seed)))
    });
    100 * changed.count() / count
}

#[track_caller]
fn assert_changes(name: &str, least: usize) {
    let percent = percent_changed(0..300, |_| vec![name]);
    assert!(percent >= least, "{name} changed only {percent}% of the programs");
}

/// From one to four passes.
fn random_order(seed: u64) -> Vec<&'static str> {
    let bits = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (0..=seed % 4).map(|index| PASSES[(bits >> (24 + 8 * index)) as usize % PASSES.len()]).collect()
}

#[test]
fn sroa_keeps_what_can_be_seen() {
    assert_changes("sroa", 45);
}

#[test]
fn dse_keeps_what_can_be_seen() {
    assert_changes("dse", 60);
}

#[test]
fn licm_keeps_what_can_be_seen() {
    assert_changes("licm", 45);
}

#[test]
fn gvn_keeps_what_can_be_seen() {
    assert_changes("gvn", 80);
}

#[test]
fn simplify_keeps_what_can_be_seen() {
    assert_changes("simplify", 80);
}

#[test]
fn optimize_keeps_what_can_be_seen() {
    assert_changes("optimize", 80);
}

#[test]
fn passes_in_any_order_keep_what_can_be_seen() {
    assert!(percent_changed(1000..1400, random_order) >= 70);
}

#[test]
#[ignore = "takes long"]
fn slow_many_programs_keep_what_can_be_seen() {
    assert!(percent_changed(0..300_000, random_order) >= 70);
}
