//! The passes that work on memory, on random programs that are run before and after.

use std::ops::Range;

use meetpoint_passes::{Pass, Pipeline};
use meetpoint_reference::vocabulary::Program;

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
