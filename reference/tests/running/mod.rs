//! Runs passes on random programs, for the tests of each kind of program.

use std::fmt::Display;
use std::ops::Range;

use meetpoint::edit::Editor;
use meetpoint_passes::{Pass, Pipeline};

/// Has `check` run, on the program of each seed, the passes that `names` gives for that seed. Returns the
/// percentage that they changed.
pub fn percent_changed<'n, Fault: Display>(
    check: impl Fn(u64, &dyn Fn(&mut Editor)) -> Result<bool, Fault>,
    seeds: Range<u64>,
    names: impl Fn(u64) -> Vec<&'n str>,
) -> usize {
    let count = seeds.clone().count();
    let changed = seeds.filter(|&seed| {
        let passes = names(seed).into_iter().map(|name| Pass::named(name).expect(name));
        let pipeline = Pipeline::from_iter(passes).verifying(true);
        // A pipeline stops at an invalid function, which the check then finds and shrinks.
        let verdict = check(seed, &|editor| {
            let is_fair = pipeline.run(editor).is_ok() || editor.verify().is_err();
            assert!(is_fair, "seed {seed} is refused");
        });
        verdict.unwrap_or_else(|fault| panic!("seed {seed}, {:?}: {fault}", names(seed)))
    });
    100 * changed.count() / count
}

/// From `fewest` to four of `passes`.
pub fn random_order(passes: &[&'static str], fewest: u64, seed: u64) -> Vec<&'static str> {
    let bits = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (0..fewest + seed % (5 - fewest))
        .map(|index| passes[(bits >> (24 + 8 * index)) as usize % passes.len()])
        .collect()
}
