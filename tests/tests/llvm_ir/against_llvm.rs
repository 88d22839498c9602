//! The reader, the verifier and the writers against LLVM 22 itself.

use std::path::PathBuf;
use std::time::Duration;

use meetpoint_llvm::{Function, Instruction, Module, Opcode};
use meetpoint_tests::{csmith, tools};
use meetpoint_text::{Edits, Span};

use crate::{BRAUN, CYTRON, SYNTAX, WRITERS, Writer, is_in_ssa_form, outlines, samples, writing};

/// What LLVM's verifier has to say. It only warns of broken debug info, so a warning counts.
fn complaints(text: &str) -> String {
    let output = tools::try_run("opt-22", &["-passes=verify", "-disable-output"], text);
    assert!(output.status.success() || !output.stderr.is_empty());
    String::from_utf8_lossy(&output.stderr).into_owned()
}

fn optimize(pass: &str, text: &str) -> String {
    tools::run("opt-22", &["-S", &format!("-passes={pass}")], text)
}

fn count(text: &str, is_counted: impl Fn(Opcode) -> bool) -> usize {
    let module = Module::parse(text).unwrap();
    let functions = module.functions().map(|definition| definition.parse().unwrap());
    functions.map(|f| f.all_instructions().filter(|inst| is_counted(inst.opcode())).count()).sum()
}

/// Reads and verifies `text`, and has LLVM verify what each writer makes of it.
fn check_writers(name: &str, text: &str) {
    outlines(text).unwrap_or_else(|error| panic!("{name}:{error}"));
    assert!(is_in_ssa_form(text), "{name}");
    let module = Module::parse(text).unwrap();
    let functions: Vec<_> = module.functions().map(|it| it.parse().unwrap()).collect();
    let mut seen = vec![text.to_owned()];
    for writer in WRITERS {
        let rewrites = functions.iter().map(|function| writer.rewrite(function));
        let rewrites = rewrites.map(|it| it.unwrap_or_else(|error| panic!("{name}:{error}")));
        let written = module.write(rewrites);
        if !seen.contains(&written) {
            let found = complaints(&written);
            // A few of LLVM's tests have broken debug info on purpose.
            let is_inherited =
                || found.contains("warning: ignoring") && !complaints(text).is_empty();
            assert!(found.is_empty() || is_inherited(), "{name}: {writer:?}:\n{found}");
            seen.push(written);
        }
    }
}

fn check_files(files: Vec<PathBuf>) {
    for path in files.into_iter().filter(|path| !tools::has_value_in_metadata(path)) {
        let bytes = std::fs::read(&path).unwrap();
        check_writers(&path.to_string_lossy(), &String::from_utf8_lossy(&bytes));
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_accepts_the_expected_texts_and_the_rewritten_samples() {
    for case in writing::cases() {
        if let Ok(text) = case.expected
            && !case.title.contains("only LLVM")
        {
            assert_eq!(complaints(&text), "", "{}", case.title);
        }
    }
    for text in samples().iter().map(String::as_str).chain([SYNTAX]) {
        assert_eq!(complaints(text), "");
        check_writers(text, text);
    }
}

#[test]
#[ignore = "needs LLVM 22 and its test files"]
fn upstream_files_are_read_and_rewritten() {
    check_files(tools::upstream_files("llvm-tests", "ll"));
}

#[test]
#[ignore = "needs LLVM 22, and MEETPOINT_CORPUS to name a folder of .ll files"]
fn slow_corpus_is_read_and_rewritten() {
    let folder = std::env::var_os("MEETPOINT_CORPUS").expect("MEETPOINT_CORPUS names a folder");
    check_files(tools::files_below(folder.as_ref(), "ll"));
}

#[test]
#[ignore = "needs LLVM 22"]
fn what_rustc_and_clang_print_is_read_and_rewritten() {
    let rust = "pub fn longest(text: &str) -> Option<String> {
        text.split(' ').map(|word| word.to_owned() + \"é\").max_by_key(String::len) }";
    let cpp = "struct Guard { ~Guard(); }; int risky(int);
        int sum(int n) { int total = 0;
          for (int i = 0; i < n; i++) try { Guard g; total += risky(i); } catch (int e) { total = e; }
          return total; }";
    for level in ["0", "2"] {
        let options = format!("--crate-type=lib --emit=llvm-ir -g -Copt-level={level} -o - -");
        check_writers(
            &options,
            &tools::run("rustc", &options.split(' ').collect::<Vec<_>>(), rust),
        );
        for target in ["x86_64-linux-gnu", "x86_64-windows-msvc", "wasm32 -fwasm-exceptions"] {
            let options = format!("-xc++ -S -emit-llvm -g -O{level} --target={target} -o - -");
            let options: Vec<_> = options.split(' ').collect();
            check_writers(target, &tools::run("clang-22", &options, cpp));
        }
    }
}

/// Small changes to `function` that keep its syntax and types, and may or may not break SSA form.
fn plant(function: &Function<'_>, mut emit: impl FnMut(&[(Span, &str)])) {
    let (text, graph) = (function.module().text(), function.control_flow());
    let source = |inst: Instruction<'_>| &text[inst.span().range()];
    let operands: Vec<_> = function.all_instructions().flat_map(Instruction::operands).collect();
    for inst in function.all_instructions().filter(|inst| !inst.opcode().is_terminator()) {
        emit(&[(inst.span(), "")]);
        emit(&[(inst.span(), &format!("{0} {0}", source(inst)))]);
        for end in graph.layout().map(|block| function.terminator(block)) {
            emit(&[(inst.span(), ""), (end.span(), &format!("{} {}", source(inst), source(end)))]);
        }
        if inst.incoming().count() > 1 {
            let [_, first, .., last] = inst.operands().collect::<Vec<_>>()[..] else { continue };
            emit(&[(Span::new(first.span().end(), last.span().end()), "")]);
        }
    }
    // A callee or a pad's token has no written type by which to choose another.
    let operands: Vec<_> =
        operands.iter().filter(|it| it.ty().is_some() || it.block().is_some()).collect();
    for old in operands.iter().filter(|old| old.text().starts_with('%')) {
        let mut names: Vec<_> =
            operands.iter().filter(|new| new.ty() == old.ty()).map(|new| new.text()).collect();
        names.sort_unstable();
        names.dedup();
        names.iter().filter(|&&new| new != old.text()).for_each(|new| emit(&[(old.span(), new)]));
    }
}

/// Compares the verifiers on every `step`th planted change.
fn compare_verifiers(step: usize) {
    let mut texts = samples();
    let cases = writing::cases().filter(|case| !case.title.contains("only LLVM"));
    texts.extend(cases.map(|case| case.input).filter(|input| input.contains("invoke")));
    let (mut planted, mut verdicts) = (0, [0, 0]);
    for text in &texts {
        let module = Module::parse(text).unwrap();
        for definition in module.functions() {
            plant(&definition.parse().unwrap(), |changes| {
                planted += 1;
                if planted % step == 0 {
                    let (mut edits, mut changed) = (Edits::new(), String::new());
                    changes.iter().for_each(|&(span, new)| edits.replace(span, new));
                    edits.apply(text, Span::new(0, text.len()), &mut changed);
                    let found = complaints(&changed);
                    if is_about_ssa_form(&found) {
                        assert_eq!(
                            is_in_ssa_form(&changed),
                            found.is_empty(),
                            "{found}\n{changed}"
                        );
                        verdicts[usize::from(found.is_empty())] += 1;
                    }
                }
            });
        }
    }
    println!("{verdicts:?} refused and accepted by both, of {}", planted / step);
    assert!(verdicts.iter().all(|&count| count * step > planted / 10), "{verdicts:?}");
}

/// A change can also break LLVM's rules for exception pads and lifetime markers, which are no part
/// of SSA form.
fn is_about_ssa_form(complaints: &str) -> bool {
    let first = complaints.lines().next().unwrap_or_default().to_lowercase();
    let pads = ["landingpad", "catchpad", "cleanuppad", "catchswitch", "eh pad"];
    let others = ["exception handling", "catchret", "llvm.lifetime"];
    !pads.iter().chain(&others).any(|it| first.contains(it))
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_verifiers_agree_on_some_planted_faults() {
    compare_verifiers(13);
}

#[test]
#[ignore = "needs LLVM 22"]
fn slow_the_verifiers_agree_on_all_planted_faults() {
    compare_verifiers(1);
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_program_that_spins_still_spins() {
    let program = |step| {
        format!(
            "define i32 @main() {{
             entry: br label %lap
             lap:
               %i = phi i8 [ 0, %entry ], [ %next, %lap ]
               %unread = mul i8 %i, %i
               %next = add i8 %i, {step}
               %hit = icmp eq i8 %next, 7
               br i1 %hit, label %done, label %lap
             done: ret i32 0
             }}"
        )
    };
    let [ends, spins] = [1, 2].map(|step| Writer::Dce.apply(&program(step)).unwrap());
    assert!(!spins.contains("%unread"));
    assert_eq!(csmith::interpret(&ends, csmith::TIME_LIMIT), Some(String::new()));
    assert_eq!(csmith::interpret(&spins, Duration::from_secs(2)), None);
}

fn check_csmith(programs: usize) {
    // Ours and LLVM's.
    let (mut slots, mut phis, mut removed) = ([0, 0], [0, 0], [0, 0]);
    for csmith::Program { seed, ir, output } in csmith::programs(programs) {
        let promoted = optimize("mem2reg", &ir);
        let [cytron, braun] = [CYTRON, BRAUN].map(|writer| writer.apply(&ir).unwrap());
        let demoted = Writer::FromSsa.apply(&cytron).unwrap();
        let pruned = Writer::Dce.apply(&promoted).unwrap();
        assert_eq!(count(&demoted, |opcode| opcode == Opcode::Phi), 0);
        let mut texts = vec![&cytron, &braun, &demoted, &pruned];
        texts.dedup();
        for (index, text) in texts.into_iter().enumerate() {
            // `lli` verifies a module before it runs it.
            let printed = csmith::interpret(text, csmith::TIME_LIMIT);
            assert_eq!(printed.as_ref(), Some(&output), "seed {seed}, text {index}");
        }
        let (before, adce) = (count(&promoted, |_| true), optimize("adce", &promoted));
        for (side, (in_ssa, alive)) in [(&cytron, &pruned), (&promoted, &adce)].iter().enumerate() {
            slots[side] += count(in_ssa, |opcode| opcode == Opcode::Alloca);
            phis[side] += count(in_ssa, |opcode| opcode == Opcode::Phi);
            removed[side] += before - count(alive, |_| true);
        }
    }
    println!("ours and LLVM's: slots {slots:?}, phis {phis:?}, removed {removed:?}");
    assert!(slots[0] <= slots[1] && phis[0] * 100 <= phis[1] * 101);
    assert!(removed[0] * 10 >= removed[1] * 9 && removed[1] > 0);
}

#[test]
#[ignore = "needs LLVM 22 and Csmith"]
fn a_few_csmith_programs_keep_their_checksums() {
    check_csmith(4);
}

#[test]
#[ignore = "needs LLVM 22 and Csmith"]
fn slow_300_csmith_programs_keep_their_checksums() {
    check_csmith(300);
}
