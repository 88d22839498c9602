//! Every yes of the analysis, against every run of small random programs.

use std::collections::BTreeMap;
use std::ops::Range;

use meetpoint::CycleInfo;
use meetpoint::poison::{Flaw, Model, Motion};
use meetpoint_reference::Failure;
use meetpoint_reference::poison::{Move, Program};

use crate::{MODELS, variant, verdict};

/// How many claims of each kind were confirmed.
type Tally = BTreeMap<String, usize>;

fn confirm(code: &Program, model: Model, tally: &mut Tally) -> Result<(), Failure> {
    let (motion, runs) = (Motion::new(code, model), code.explore(model));
    // Claims about a program that is always undefined behaviour are checked, but prove little.
    let weight = usize::from(runs.is_ever_defined());
    let mut count = |kind: String, claims| *tally.entry(kind).or_default() += claims * weight;

    for flaw in [Flaw::Poison, Flaw::Undef] {
        let values = code.placed().map(|(inst, _)| inst).chain([0, 1]);
        let sound: Vec<_> = values.filter(|&v| !motion.poison_info().may_be(v, flaw)).collect();
        runs.check_never(flaw, &sound)?;
        count(format!("Not{flaw:?}"), sound.len());
    }
    let cycles = CycleInfo::new(code);
    for cycle in cycles.iter() {
        let invariants = motion.invariants(cycles.header(cycle));
        runs.check_invariant(&cycles.blocks(cycle).collect(), &invariants)?;
        count("Invariant".into(), invariants.len());
    }
    for change in code.moves() {
        if verdict(&motion, code, change) == Some(Ok(())) {
            runs.check_move(change)?;
            count(variant(&change), 1);
            let changes_block = matches!(change, Move::Hoist(..) | Move::Sink(..));
            count("Irreducible".into(), (changes_block && cycles.has_irreducible_cycle()).into());
        }
    }
    Ok(())
}

fn confirm_all(seeds: Range<u64>, model: Model) {
    let mut tally = Tally::new();
    for seed in seeds {
        let checked = confirm(&Program::random(seed), model, &mut tally);
        checked.unwrap_or_else(|counterexample| panic!("seed {seed}: {counterexample}"));
    }
    println!("{model:?}: {tally:?}");
    // Only under the deferred model does a branch ever need a freeze.
    assert_eq!(tally.len(), 12 + usize::from(model == Model::Deferred), "{tally:?}");
    assert!(tally.values().all(|&claims| claims >= 5), "too few to mean much: {tally:?}");
}

#[test]
fn every_answer_holds_with_deferred_poison() {
    confirm_all(0..1500, Model::Deferred);
}

#[test]
fn every_answer_holds_when_frozen_on_arrival() {
    confirm_all(0..400, Model::Frozen);
}

#[test]
#[ignore = "takes minutes"]
fn slow_every_answer_holds_on_many_more_programs() {
    confirm_all(2000..62_000, Model::Deferred);
    confirm_all(2000..12_000, Model::Frozen);
}

#[test]
fn programs_read_back_as_they_print() {
    for code in (0..300).map(Program::random) {
        assert_eq!(code.to_string().parse(), Ok(code));
    }
}

#[test]
fn malformed_programs_are_refused() {
    let texts = [
        "",
        "return 0",
        "b1: return 0",
        "b0: jump b7",
        "b0: return 4",
        "b0: return v9",
        "b0: v3 = add v0 v1; return v3",
        "b0: v2 = add v0; return v2",
        "b0: v2 = add v2 1; return v2",
        "b0: print v0",
        "b0: jump b1; b1: v3 = phi b1 0; return v3",
        &format!("b0: {} return 0", "print 1;".repeat(40)),
    ];
    for text in texts {
        assert!(text.parse::<Program>().is_err(), "{text}");
    }
}

#[test]
fn false_claims_about_values_are_refuted() {
    let code: Program = "b0: v2 = freeze v0; v3 = add.nsw v2 1; v4 = and v2 undef; jump b1
                         b1: v6 = freeze undef; v7 = add v2 1; branch v6 b1 b2
                         b2: return 0"
        .parse()
        .unwrap();
    let runs = code.explore(Model::Deferred);
    assert_eq!(runs.check_never(Flaw::Poison, &[2, 4]), Ok(()));
    assert_eq!(runs.check_never(Flaw::Undef, &[2, 3]), Ok(()));
    assert!(runs.check_never(Flaw::Poison, &[3]).is_err());
    assert!(runs.check_never(Flaw::Undef, &[4]).is_err());
    for model in MODELS {
        let (runs, cycle) = (code.explore(model), [1].into_iter().collect());
        assert_eq!(runs.check_invariant(&cycle, &[7]), Ok(()));
        assert!(runs.check_invariant(&cycle, &[6]).is_err());
    }
}

#[test]
fn a_use_behind_an_exit_or_an_endless_loop_proves_nothing() {
    let cases = [
        ("b0: v2 = add.nsw v0 1; print v1; test v2; return 0", true),
        ("b0: v2 = add.nsw v0 1; call v1; test v2; return 0", false),
        ("b0: v2 = add.nsw v0 1; v3 = div.trap 1 v1; test v2; return 0", false),
        ("b0: v2 = add.nsw v0 1; branch v1 b1 b2; b1: jump b2; b2: test v2; return 0", true),
        ("b0: v2 = add.nsw v0 1; jump b1; b1: branch v1 b1 b2; b2: test v2; return 0", false),
    ];
    for (text, is_sound) in cases {
        let code: Program = text.parse().unwrap();
        let motion = Motion::new(&code, Model::Deferred);
        assert_eq!(motion.poison_info().is_well_defined(2), is_sound, "{text}");
        let truth = code.explore(Model::Deferred).check_never(Flaw::Poison, &[2]);
        assert_eq!(truth.is_ok(), is_sound, "{text}");
    }
}
