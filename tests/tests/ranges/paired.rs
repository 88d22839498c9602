//! The same loops as LLVM IR and as generic machine IR must get the same answers.

use std::collections::BTreeSet;

use meetpoint::code::Analyses;
use meetpoint::meaning::Semantics;
use meetpoint_tests::tools;

/// All that is said of the one loop of `code` and names no value: its counts, whether its exit has a formula,
/// and the start, step, claims and range of its counter.
fn answers<C: Semantics>(code: &C) -> String {
    let ranges = Analyses::new(code).ranges();
    let [found] = &ranges.induction()[..] else { panic!("there is one loop") };
    let counter = &found.variables[0];
    let constants = [
        found.back_edges,
        found.most_back_edges,
        counter.start.constant(),
        counter.step.constant(),
    ];
    let obstacles = Vec::from_iter(found.exits.iter().map(|it| it.test.as_ref().err()));
    let no_wrap = [counter.no_unsigned_wrap, counter.no_signed_wrap];
    format!("{constants:?} {obstacles:?} {no_wrap:?} {:?}", ranges.of(counter.value))
}

fn loops() -> Vec<String> {
    let mut all = Vec::new();
    for predicate in ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"] {
        for (start, limit) in [("0", "100"), ("100", "-1"), ("0", "%n"), ("%x", "%n"), ("%x", "7")]
        {
            for (flags, step) in [("", 1), ("", -1), ("", 3), ("nsw", 2), ("nuw", 2), ("nsw", -3)] {
                all.extend(["%i", "%next"].map(|tested| {
                    let name = format!("{predicate} {start} {limit} {flags} {step} {tested}");
                    format!(
                        "define i32 @\"{name}\"(i32 %x, i32 %n) {{
                         entry: br label %lap
                         lap: %i = phi i32 [{start}, %entry], [%next, %lap]
                         %next = add {flags} i32 %i, {step}
                         %more = icmp {predicate} i32 {tested}, {limit}
                         br i1 %more, label %lap, label %end
                         end: ret i32 %i
                         }}\n"
                    )
                }));
            }
        }
    }
    all
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_loop_gets_the_same_answers_in_ir_and_in_generic_mir() {
    let (ir, mut seen) = (loops().concat(), BTreeSet::new());
    let options =
        ["-O0", "-global-isel", "-stop-after=irtranslator", "-mtriple=aarch64", "-o", "-"];
    let translated = tools::run("llc-22", &options, &ir);
    let high = meetpoint_llvm::Module::parse(&ir).unwrap();
    let low = meetpoint_mir::Module::parse(&translated).unwrap();
    assert_eq!(high.functions().len(), low.functions().len());
    for (high, low) in high.functions().zip(low.functions()) {
        let (high, low) = (high.parse().unwrap(), low.parse().unwrap());
        assert_eq!(answers(&high), answers(&low), "{}", high.name());
        seen.insert(answers(&high));
    }
    assert!(seen.len() > 100, "only {} answers differ", seen.len());
}
