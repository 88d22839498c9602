//! What users of this crate rely on: the checkers, the strategies and the text form.

mod adapter_faults;
mod graphs;
mod planted_bugs;

use meetpoint_reference::Graph;
use meetpoint_reference::strategies::Graphs;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};

fn graph(text: &str) -> Graph {
    text.parse().unwrap()
}

/// The graph that proptest shrinks to.
#[track_caller]
fn smallest_failure<E: ToString>(graphs: Graphs, test: impl Fn(&Graph) -> Result<(), E>) -> Graph {
    let config =
        Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let test = |graph| test(&graph).map_err(|error| TestCaseError::fail(error.to_string()));
    match TestRunner::new(config).run(&graphs, test) {
        Err(TestError::Fail(_, graph)) => graph,
        outcome => panic!("the test did not fail: {outcome:?}"),
    }
}
