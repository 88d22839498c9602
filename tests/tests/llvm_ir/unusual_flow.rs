//! Runs what `from_ssa` makes of funclets and coroutines.

use std::fmt::Write;
use std::process::Command;

use meetpoint::DominatorTree;
use meetpoint_llvm::{Module, Opcode};
use meetpoint_tests::{csmith, tools};
use meetpoint_text::{Edits, Span};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::{CYTRON, Writer};

/// `@choose` gives numbers below its argument, and only 0 once the fuel is spent.
const RUNTIME: &str = r#"
@state = global i32 1
@fuel = global i32 0
@format = constant [4 x i8] c"%d \00"
declare i32 @printf(ptr, ...)
define i32 @personality() { ret i32 0 }
define i32 @choose(i32 %n) {
  %old = load i32, ptr @state
  %scaled = mul i32 %old, 1103515245
  %new = add i32 %scaled, 12345
  store i32 %new, ptr @state
  %fuel = load i32, ptr @fuel
  %less = sub i32 %fuel, 1
  store i32 %less, ptr @fuel
  %high = lshr i32 %new, 16
  %choice = urem i32 %high, %n
  %is_spent = icmp slt i32 %fuel, 0
  %result = select i1 %is_spent, i32 0, i32 %choice
  ret i32 %result
}
"#;

/// Writes a function with three slots, whose blocks throw to pads that pass the exception on or
/// resume anywhere. It ends once `@choose` gives only 0.
fn random_function(name: &str, rng: &mut TestRng, out: &mut String) -> std::fmt::Result {
    let mut below = |bound: u32| rng.next_u32() % bound;
    let (blocks, pads) = (2 + below(4), 1 + below(4));
    writeln!(out, "define void @{name}() personality ptr @personality {{")?;
    for slot in 0..3 {
        writeln!(out, "%s{slot} = alloca i32\nstore i32 {slot}, ptr %s{slot}")?;
    }
    let work = |label: &str, (from, to): (u32, u32)| {
        let store = format!("%{label}.w = add i32 %{label}.v, 7\nstore i32 %{label}.w, ptr %s{to}");
        format!(
            "%{label}.v = load i32, ptr %s{from}
             %{label}.p = call i32 (ptr, ...) @printf(ptr @format, i32 %{label}.v)\n{}",
            if to < 3 { &store } else { "" }
        )
    };
    writeln!(out, "br label %b0")?;
    for block in 0..blocks {
        // Skipping to the end leaves blocks that only handlers lead to, and so pads dominate.
        let next = if below(2) == 0 { blocks } else { block + 1 };
        let label = format!("b{block}");
        writeln!(out, "{label}:\n{}", work(&label, (below(3), below(4))))?;
        writeln!(out, "invoke void @{name}() to label %b{next} unwind label %p{}", below(pads))?;
    }
    writeln!(out, "b{blocks}:\n{}\nret void", work("last", (below(3), 3)))?;
    for pad in 0..pads {
        let outer = pad + 1 + below(2);
        let unwind = if outer < pads { format!("label %p{outer}") } else { "to caller".into() };
        writeln!(out, "p{pad}:")?;
        if below(4) == 0 {
            let body = work(&format!("p{pad}"), (below(3), below(4)));
            writeln!(out, "%t{pad} = cleanuppad within none []\n{body}")?;
            writeln!(out, "cleanupret from %t{pad} unwind {unwind}")?;
            continue;
        }
        let handlers: Vec<_> = (0..=below(2)).map(|index| format!("h{pad}.{index}")).collect();
        let list = handlers.join(", label %");
        writeln!(out, "%t{pad} = catchswitch within none [label %{list}] unwind {unwind}")?;
        for label in handlers {
            let body = work(&label, (below(3), below(5)));
            writeln!(out, "{label}:\n%{label}.t = catchpad within %t{pad} []\n{body}")?;
            writeln!(out, "catchret from %{label}.t to label %b{}", below(blocks + 1))?;
        }
    }
    writeln!(out, "}}")
}

/// Prints each phi in every block that it dominates. Promotion alone never leaves a phi in use once
/// its next input is made, which is when a store ahead of a throw could spoil it.
fn with_phis_printed(text: &str) -> String {
    let (module, mut edits) = (Module::parse(text).unwrap(), Edits::new());
    for function in module.functions().map(|it| it.parse().unwrap()) {
        let dominators = DominatorTree::new(&function);
        for phi in function.all_instructions().filter(|inst| inst.opcode() == Opcode::Phi) {
            let name = function.value_name(phi.result().unwrap());
            let ends = dominators.descendants(phi.block()).map(|block| function.terminator(block));
            for end in ends.filter(|end| end.opcode() != Opcode::CatchSwitch) {
                let at = end.span().start();
                let call = format!("call i32 (ptr, ...) @printf(ptr @format, i32 {name})");
                edits.insert(at, &format!("{name}.at{at} = {call}\n"));
            }
        }
    }
    let mut printed = String::new();
    edits.apply(text, Span::new(0, text.len()), &mut printed);
    printed
}

/// Turns each exceptional edge into a plain one that `@choose` picks, so that any machine can run it.
fn without_exceptions(text: &str) -> String {
    let lower = |(number, line): (usize, &str)| {
        let has = |words: &[&str]| words.iter().any(|word| line.contains(word));
        let targets: Vec<_> = line
            .split("label ")
            .skip(1)
            .filter_map(|it| it.split([' ', ',', ']']).next())
            .collect();
        if has(&["catchpad", "cleanuppad"]) {
            String::new()
        } else if !has(&["invoke", "catchswitch", "catchret", "cleanupret"]) {
            format!("{line}\n")
        } else if let [first, others @ ..] = &targets[..] {
            let cases = others.iter().zip(1..).map(|(to, case)| format!("i32 {case}, label {to} "));
            let (count, cases) = (targets.len(), cases.collect::<String>());
            format!(
                "%c{number} = call i32 @choose(i32 {count})
                 switch i32 %c{number}, label {first} [ {cases}]\n"
            )
        } else {
            "ret void\n".into()
        }
    };
    text.lines().enumerate().map(lower).collect()
}

#[test]
#[ignore = "needs LLVM 22"]
fn random_funclets_print_the_same() {
    let mut rng = TestRng::deterministic_rng(RngAlgorithm::XorShift);
    let (mut text, mut main) = (RUNTIME.to_owned(), String::new());
    for index in 0..300 {
        random_function(&format!("f{index}"), &mut rng, &mut text).unwrap();
        main += &format!("store i32 60, ptr @fuel\ncall void @f{index}()\n").repeat(8);
    }
    text += &format!("define i32 @main() {{\n{main}ret i32 0\n}}\n");
    let text = with_phis_printed(&CYTRON.apply(&text).unwrap());
    let demoted = Writer::FromSsa.apply(&text).unwrap();
    assert!(!demoted.contains(" phi ") && demoted.matches(".slot1 = alloca").count() > 100);
    tools::run("opt-22", &["-passes=verify", "-disable-output"], &demoted);
    let [before, after] = [text, demoted]
        .map(|text| csmith::interpret(&without_exceptions(&text), csmith::TIME_LIMIT).unwrap());
    assert!(before.len() > 10_000 && before == after);
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_coroutine_does_not_touch_its_frame_once_that_is_freed() {
    let demoted = Writer::FromSsa.apply(include_str!("phi_after_frame_is_freed.ll")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("coroutine");
    tools::run("clang-22", &["-xir", "-", "-o", program.to_str().unwrap()], &demoted);
    assert!(Command::new(program).status().unwrap().success());
}
