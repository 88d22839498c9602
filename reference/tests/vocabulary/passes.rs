//! The passes that work on memory, on random programs that are run before and after.

use std::fmt::Display;

use meetpoint::edit::Editor;
use meetpoint_reference::vocabulary::Program;

use crate::running::{percent_changed, random_order};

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

fn check(seed: u64, run: &dyn Fn(&mut Editor)) -> Result<bool, impl Display + use<>> {
    Program::random(seed).check(run)
}

#[track_caller]
fn assert_changes(name: &str, least: usize) {
    let percent = percent_changed(check, 0..300, |_| vec![name]);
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

#[test]
fn passes_in_any_order_keep_what_can_be_seen() {
    assert!(percent_changed(check, 1000..1400, |seed| random_order(&PASSES, 1, seed)) >= 70);
}

#[test]
#[ignore = "takes long"]
fn slow_many_programs_keep_what_can_be_seen() {
    assert!(percent_changed(check, 0..300_000, |seed| random_order(&PASSES, 1, seed)) >= 70);
}
