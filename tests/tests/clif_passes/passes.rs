//! Each pass, alone and after others, on random functions and on Cranelift's own test files.

use std::fs;
use std::path::PathBuf;

use cranelift_codegen::ir::Function;
use meetpoint_cranelift::ClifMut;
use meetpoint_passes as passes;
use meetpoint_tests::tools;

use crate::harness::{Sample, edited, parse, verify};

/// A pass's name, and a call of it that tells whether it changed anything.
pub type Pass = (&'static str, fn(&mut ClifMut) -> bool);

/// Every test here runs on all of these.
const PASSES: &[Pass] = &[
    ("to-ssa", |code| passes::to_ssa(code).unwrap()),
    ("sroa", |code| passes::sroa(code)),
    ("dse", |code| passes::dse(code)),
    ("dce", |code| passes::dce(code)),
    ("split-critical-edges", |code| passes::split_critical_edges(code)),
    ("simplify-cfg", |code| passes::simplify_cfg(code)),
    ("loop-simplify", |code| passes::loop_simplify(code)),
    ("gvn", |code| passes::gvn(code)),
    ("licm", |code| passes::licm(code)),
    ("lcssa", |code| passes::lcssa(code).unwrap()),
    ("make-reducible", |code| passes::make_reducible(code).unwrap()),
    ("from-ssa", |code| passes::from_ssa(code).unwrap()),
    ("sccp", |code| passes::sccp(code)),
    ("optimize", |code| passes::optimize(code).unwrap()),
];

/// Runs each pass on `function` itself, and then all in a row, in an order that `seed` picks. Shows
/// `check` each result, and counts in `changes` how often each pass did anything.
fn run_all(
    function: &Function,
    seed: usize,
    changes: &mut [usize],
    check: impl Fn(&Function, &str),
) {
    let mut run = |before: &Function, index: usize, history: &str| {
        let (name, pass) = PASSES[index];
        let (what, mut has_changed) = (format!("{history} {name}"), false);
        let after = edited(before, &what, |code| has_changed = pass(code));
        match has_changed {
            true => check(&after, &what),
            false => assert_eq!(after.to_string(), before.to_string(), "{what} claims no change"),
        }
        changes[index] += usize::from(has_changed);
        (after, what)
    };
    let mut order: Vec<usize> = (0..PASSES.len()).collect();
    order.iter().for_each(|&index| drop(run(function, index, "")));
    order[seed % 2..].sort_by_key(|&index| (index + 1) * (seed + 1) * 7919 % 101);
    order.iter().fold((function.clone(), String::new()), |(f, what), &index| run(&f, index, &what));
}

fn keep_results(count: usize) {
    let (mut changes, mut runs) = (vec![0; PASSES.len()], 0);
    for (seed, sample) in Sample::many(count).enumerate() {
        run_all(&sample.function, seed, &mut changes, |after, what| {
            sample.assert_same_results(after, what)
        });
        runs += sample.runs.len();
    }
    assert!(runs > count, "only {runs} runs ended");
    for ((name, _), changes) in PASSES.iter().zip(changes) {
        assert!(changes > count / 10, "{name} changed only {changes} functions");
    }
}

#[test]
fn random_functions_keep_their_results() {
    keep_results(45);
}

#[test]
#[ignore = "slow"]
fn slow_many_random_functions_keep_their_results() {
    keep_results(400);
}

/// The files hold some functions that are invalid on purpose, and those are left out.
fn satisfy_the_verifier(files: &[PathBuf]) {
    let (mut changes, mut count) = (vec![0; PASSES.len()], 0);
    for path in files {
        // The reader refuses a target that Cranelift has dropped, and no pass needs one.
        let text = fs::read_to_string(path).unwrap();
        let lines: Vec<&str> = text.lines().filter(|line| !line.starts_with("target ")).collect();
        for function in cranelift_reader::parse_functions(&lines.join("\n")).unwrap() {
            if verify(&function).is_ok() {
                let reads_back = |after: &Function, _: &str| _ = parse(&after.to_string());
                run_all(&function, count, &mut changes, reads_back);
                count += 1;
            }
        }
    }
    println!("{count} functions, and these changes by pass: {changes:?}");
    assert!(changes.iter().any(|&changes| changes > 0));
}

#[test]
fn awkward_functions_stay_valid() {
    satisfy_the_verifier(&[tools::in_repository("tests/tests/clif_passes/awkward.clif")]);
}

#[test]
#[ignore = "needs Cranelift's test files"]
fn upstream_functions_stay_valid() {
    satisfy_the_verifier(&tools::upstream_files("clif-tests", "clif"));
}
