//! What users of this crate rely on: the checkers, the strategies and the text form.

mod adapter_faults;
mod code_faults;
mod editing_faults;
mod faulty;
mod graphs;
mod meaning_faults;
mod passes;
mod plans;
mod planted_bugs;
mod programs;

use meetpoint_reference::Graph;
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};

fn graph(text: &str) -> Graph {
    text.parse().unwrap()
}

/// The input that proptest shrinks to.
#[track_caller]
fn smallest_failure<S: Strategy, E: ToString>(
    inputs: S,
    test: impl Fn(&S::Value) -> Result<(), E>,
) -> S::Value {
    let config =
        Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let test = |input| test(&input).map_err(|error| TestCaseError::fail(error.to_string()));
    match TestRunner::new(config).run(&inputs, test) {
        Err(TestError::Fail(_, input)) => input,
        outcome => panic!("the test did not fail: {outcome:?}"),
    }
}
