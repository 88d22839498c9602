//! Alias analysis against runs, with true descriptions and with lies.

use meetpoint::code::Analyses;
use meetpoint::edit::{Editor, Inst, Value};
use meetpoint::meaning::{Description, Op, Semantics};
use meetpoint::{Overrides, View};
use meetpoint_reference::vocabulary::Program;

fn pairs_told_apart(count: u64) -> usize {
    let check = |seed| {
        let verdict = Program::random(seed).check_aliases(|it| it.analyses().alias_info());
        verdict.unwrap_or_else(|fault| panic!("seed {seed}: {fault}"))
    };
    (0..count).map(check).sum()
}

#[test]
fn no_run_contradicts_an_answer() {
    let count = pairs_told_apart(400);
    assert!(count > 12_000, "only {count} pairs are told apart");
}

#[test]
#[ignore = "takes long"]
fn slow_no_run_of_many_programs_contradicts_an_answer() {
    assert!(pairs_told_apart(100_000) > 3_000_000);
}

struct Lie(fn(&mut Description<Value>));

impl Overrides<Editor> for Lie {
    fn describe(&self, base: &Editor, inst: Inst, out: &mut Description<Value>) {
        base.describe(inst, out);
        self.0(out);
    }
}

#[track_caller]
fn assert_caught(sign: &str, lie: fn(&mut Description<Value>)) {
    let mut faults = (0..400).filter_map(|seed| {
        let analyze = |it: &Editor| Analyses::new(&View::new(it, Lie(lie))).alias_info();
        Program::random(seed).check_aliases(analyze).err()
    });
    assert!(faults.any(|fault| fault.to_string().contains(sign)), "no program shows the lie");
}

#[test]
fn a_store_that_is_said_to_be_short_is_caught() {
    assert_caught("both touch", |it| {
        let mut access = it.access();
        access.size = if it.op() == Op::Store { 1 } else { access.size };
        it.accesses(access);
    });
}

#[test]
fn a_hidden_capture_is_caught() {
    assert_caught("has escaped", |it| _ = it.does_not_capture(2));
}
