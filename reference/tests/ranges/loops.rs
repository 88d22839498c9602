//! The analyses and the passes on random loops, and planted bugs that the checks must catch.

use std::fmt::Display;
use std::ops::Range;

use meetpoint::code::Analyses;
use meetpoint::edit::{Editor, Inst, Value};
use meetpoint::induction::{LoopOf, Obstacle};
use meetpoint::meaning::{Description, Flags, Int, Op, Predicate, Semantics};
use meetpoint::ranges::RangesOf;
use meetpoint::{Overrides, View};
use meetpoint_reference::vocabulary::{Informative, Loops};

use crate::running::{percent_changed, random_order};

const PASSES: [&str; 8] = [
    "ranges",
    "loop-rotate",
    "loop-unroll",
    "licm",
    "simplify",
    "jump-threading",
    "gvn",
    "optimize",
];

type Answers = (RangesOf<Editor>, Vec<LoopOf<Editor>>);

fn answers(editor: &Editor) -> Answers {
    let ranges = editor.analyses().ranges();
    let loops = ranges.induction();
    (ranges, loops)
}

fn assert_facts_hold(seeds: Range<u64>) {
    let check = |seed| {
        Loops::random(seed)
            .check_facts(answers)
            .unwrap_or_else(|fault| panic!("seed {seed}: {fault}"))
    };
    let all = Vec::from_iter(seeds.map(check));
    let per_hundred =
        |count: fn(&Informative) -> usize| 100 * all.iter().map(count).sum::<usize>() / all.len();
    let found = [
        (per_hundred(|it| it.ranges), 600),
        (per_hundred(|it| it.narrowed), 600),
        (per_hundred(|it| it.relations), 1500),
        (per_hundred(|it| it.variables), 250),
        (per_hundred(|it| it.no_wraps), 150),
        (per_hundred(|it| it.counts), 20),
        (per_hundred(|it| it.bounds), 20),
        (per_hundred(|it| it.formulas), 20),
    ];
    assert!(found.iter().all(|(count, least)| count >= least), "{found:?}");
}

#[test]
fn no_run_contradicts_a_fact() {
    assert_facts_hold(0..300);
}

#[test]
fn no_run_contradicts_what_quick_induction_finds() {
    let quick = |editor: &Editor| (editor.analyses().ranges(), editor.analyses().quick_induction());
    let check = |seed| {
        Loops::random(seed)
            .check_facts(quick)
            .unwrap_or_else(|fault| panic!("seed {seed}: {fault}"))
    };
    let counts: usize = (300..500).map(|seed| check(seed).counts).sum();
    assert!(counts >= 30, "{counts}");
}

#[test]
fn what_holds_of_a_poison_start_or_limit_does_not_spread() {
    for seed in [657, 1300, 1513, 1539, 2417] {
        Loops::random(seed)
            .check_facts(answers)
            .unwrap_or_else(|fault| panic!("seed {seed}: {fault}"));
    }
}

fn check(seed: u64, run: &dyn Fn(&mut Editor)) -> Result<bool, impl Display + use<>> {
    Loops::random(seed).check(run)
}

#[test]
fn each_pass_keeps_what_can_be_seen() {
    let least =
        [("ranges", 80), ("loop-rotate", 40), ("loop-unroll", 15), ("licm", 60), ("optimize", 90)];
    for (name, least) in least {
        let percent = percent_changed(check, 100..250, |_| vec![name]);
        assert!(percent >= least, "{name} changed only {percent}% of the programs");
    }
}

#[test]
fn packing_between_passes_keeps_what_can_be_seen() {
    let packing = |seed, run: &dyn Fn(&mut Editor)| {
        check(seed, &|editor| {
            for _ in 0..2 {
                run(editor);
                *editor = editor.pack().unpack();
            }
        })
    };
    assert!(percent_changed(packing, 2000..2200, |seed| random_order(&PASSES, 2, seed)) >= 70);
}

#[test]
fn passes_in_any_order_keep_what_can_be_seen() {
    assert!(percent_changed(check, 1000..1300, |seed| random_order(&PASSES, 2, seed)) >= 75);
}

#[test]
#[ignore = "takes long"]
fn slow_many_loops_keep_their_facts_and_what_can_be_seen() {
    assert_facts_hold(0..30_000);
    assert!(percent_changed(check, 0..30_000, |seed| random_order(&PASSES, 2, seed)) >= 75);
}

#[track_caller]
fn assert_caught(sign: &str, analyze: impl Fn(&Editor) -> Answers) {
    let mut faults = (0..300).filter_map(|seed| Loops::random(seed).check_facts(&analyze).err());
    assert!(faults.any(|fault| fault.to_string().contains(sign)), "no program shows `{sign}`");
}

struct Lie(fn(&mut Description<Value>));

impl Overrides<Editor> for Lie {
    fn describe(&self, base: &Editor, inst: Inst, out: &mut Description<Value>) {
        base.describe(inst, out);
        self.0(out);
    }
}

fn with_lie(lie: fn(&mut Description<Value>)) -> impl Fn(&Editor) -> Answers {
    move |editor| (Analyses::new(&View::new(editor, Lie(lie))).ranges(), Vec::new())
}

fn with_change(change: fn(&mut LoopOf<Editor>)) -> impl Fn(&Editor) -> Answers {
    move |editor| {
        let (ranges, mut loops) = answers(editor);
        loops.iter_mut().for_each(change);
        (ranges, loops)
    }
}

#[test]
fn wrong_ranges_and_relations_are_caught() {
    let never_wraps =
        |it: &mut Description<_>| _ = it.flag(Flags::NO_SIGNED_WRAP.when(it.op() == Op::Add));
    assert_caught("out of its range", with_lie(never_wraps));
    let is_least = |it: &mut Description<_>| {
        if let (Op::UMax | Op::Xor, &[a, b]) = (it.op(), it.operands()) {
            it.clear();
            it.set(Op::UMin, [a, b]);
        }
    };
    assert_caught("is untrue", with_lie(is_least));
}

/// As if `i <= n` ended even where `n` is the greatest number.
#[test]
fn a_bound_at_the_extreme_of_the_type_is_caught() {
    let ends = |it: &mut LoopOf<Editor>| {
        if it.exits.iter().any(|exit| exit.test == Err(Obstacle::MayWrap)) {
            it.most_back_edges.get_or_insert(Int::new(8, -1));
        }
    };
    assert_caught("the bound of the loop is passed", with_change(ends));
}

#[test]
fn wrong_counts_and_variables_are_caught() {
    assert_caught(
        "the count of the loop is wrong",
        with_change(|it| it.back_edges = it.back_edges.map(|count| count + count.with(1))),
    );
    assert_caught(
        "no exit is due",
        with_change(|it| {
            for test in it.exits.iter_mut().flat_map(|exit| &mut exit.test) {
                test.predicate =
                    if test.predicate == Predicate::Slt { Predicate::Sle } else { test.predicate };
            }
        }),
    );
    assert_caught(
        "has wrapped",
        with_change(|it| it.variables.iter_mut().for_each(|it| it.no_signed_wrap = true)),
    );
    assert_caught(
        "off its sequence",
        with_change(|it| it.variables.iter_mut().for_each(|it| it.start = it.step)),
    );
}

#[test]
fn a_pass_that_adds_an_untrue_promise_is_caught() {
    let promise = |editor: &mut Editor| {
        for inst in editor.all_instructions() {
            if editor.op(inst) == Op::Add && editor.target_ir().has_poison {
                let operands = Vec::from_iter(editor.operands_of(inst));
                editor.rebuild(inst, Op::Add, Flags::NO_UNSIGNED_WRAP, &operands);
            }
        }
    };
    assert!((0..50).any(|seed| Loops::random(seed).check(promise).is_err()));
}
