//! `rewrite` on `.clif`, judged by Cranelift's reader, verifier and interpreter.

use std::collections::BTreeMap;
use std::fmt::Write;

use cranelift_codegen::settings::{self, Flags};
use cranelift_codegen::verify_function;
use cranelift_interpreter::environment::FunctionStore;
use cranelift_interpreter::interpreter::{Interpreter, InterpreterState};
use cranelift_interpreter::step::ControlFlow;
use cranelift_reader::{ParseOptions, TestFile, parse_run_command, parse_test};
use meetpoint_tests::tools::upstream_files;

use super::*;

const EVERY_PASS: &str = "to-ssa,sccp,simplify-cfg,loop-simplify,gvn,licm,lcssa,dce,make-reducible,split-critical-edges,from-ssa";
const JOIN: &str =
    "function %f(i8) -> i8 { block0(v0: i8): jump block1(v0) block1(v1: i8): return v1 }";

fn rewrite(text: &str, passes: &str) -> Run {
    piping(text, &format!("rewrite - --ir clif --passes {passes}"))
}

/// The result, which must differ from `text`.
#[track_caller]
fn changed(text: &str, passes: &str) -> String {
    let written = rewrite(text, passes).succeeded();
    assert_ne!(written, text);
    written
}

fn parse(text: &str) -> TestFile<'_> {
    parse_test(text, ParseOptions::default()).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn is_valid(file: &TestFile<'_>) -> bool {
    let flags = Flags::new(settings::builder());
    file.functions.iter().all(|(function, _)| match file.isa_spec.unique_isa() {
        Some(isa) => verify_function(function, isa).is_ok(),
        None => verify_function(function, &flags).is_ok(),
    })
}

/// Whether each `run` line holds.
fn run_lines(file: &TestFile<'_>) -> Vec<bool> {
    let (mut store, mut outcomes) = (FunctionStore::default(), Vec::new());
    // Files that are not meant to run repeat names.
    let named = file.functions.iter().map(|(it, _)| (it.name.to_string(), it));
    BTreeMap::from_iter(named).into_iter().for_each(|(name, function)| store.add(name, function));
    for (function, details) in &file.functions {
        for comment in &details.comments {
            let Ok(Some(command)) = parse_run_command(comment.text, &function.signature) else {
                continue;
            };
            let outcome = command.run(|_, arguments| {
                let state = InterpreterState::default().with_function_store(store.clone());
                match Interpreter::new(state).call_by_name(&function.name.to_string(), arguments) {
                    Ok(ControlFlow::Return(results)) => Ok(results.to_vec()),
                    other => Err(format!("{other:?}")),
                }
            });
            outcomes.push(outcome.is_ok());
        }
    }
    outcomes
}

/// A comment in a caller says how many calls inlining leaves it with.
const CALLS: &str = include_str!("calls.clif");

fn call_count(function: &cranelift_codegen::ir::Function) -> usize {
    let insts = function.layout.blocks().flat_map(|block| function.layout.block_insts(block));
    insts.filter(|&inst| function.dfg.insts[inst].opcode().is_call()).count()
}

#[test]
fn calls_are_inlined_and_results_stay() {
    let before = parse(CALLS);
    let expected = run_lines(&before);
    assert!(expected.len() > 10 && !expected.contains(&false), "{expected:?}");
    for passes in ["inline,dce", "optimize", "from-ssa,inline,dce", "optimize,from-ssa,inline"] {
        let text = changed(CALLS, &format!("{passes} --verify-each"));
        let after = parse(&text);
        assert!(is_valid(&after), "{text}");
        assert_eq!(run_lines(&after), expected, "{passes}\n{text}");
        for ((function, _), (_, details)) in after.functions.iter().zip(&before.functions) {
            let left =
                details.comments.iter().find_map(|it| it.text.strip_prefix("; calls left: "));
            if let Some(left) = left {
                assert_eq!(call_count(function).to_string(), left, "{passes}\n{function}");
            }
        }
    }
}

#[test]
fn inlined_code_brings_its_declarations_and_cold_marks() {
    let text = changed(CALLS, "inline --function top_imports");
    let (start, end) =
        (CALLS.find("function %top_imports").unwrap(), CALLS.find("function %twice").unwrap());
    let own =
        text.strip_prefix(&CALLS[..start]).and_then(|it| it.strip_suffix(&CALLS[end..])).unwrap();
    for part in [
        "region1 = 7 \"heap\"",
        "gv1 = symbol u1:9+8",
        "fn1 = u0:5 sig1",
        "sig1 = (i64)\n",
        " cold:",
    ] {
        assert!(own.contains(part), "{part}\n{own}");
    }
    assert_eq!(own.matches("symbol_value").count(), 2, "{own}");
}

#[test]
fn functions_may_share_lines_and_hide_braces() {
    let text = r#"test cat {
        function %declared() {} function %function(i8) -> i8 { region0 = 0 "} ; block0"
        block0(v0: i8): v1 = ineg v0 ; }
        return v0 } function %same() { block0: return } function
        %last() { gv0 = symbol %block0 block0: v0 = iconst.i8 0 return } ; end"#;
    for text in [text.to_owned(), text.replace('\n', "\r\n")] {
        let written = changed(&text, "dce");
        assert_eq!(parse(&written).functions.len(), 4, "{written}");
        assert!(!written.contains("ineg") && !written.contains("iconst"), "{written}");
        assert!(written.contains("} function %same() { block0: return } function"), "{written}");
        assert!(written.ends_with("} ; end"));
        assert_eq!(written.replace("\r\n", "").contains('\n'), !text.contains('\r'));
    }
}

#[test]
fn every_directive_stays_with_its_function() {
    let text = "test run
        function %f(i8) -> i8 { ; run: %f(1) == 1
        block0(v0: i8): ;; run: %f(2) == 2
            v1 = ineg v0 ; check: return
            v2 -> v0 ; run: %f(3) == 4
            return v2 ;print: %f(4)
        } ; run: %f(5) == 5
        function %g() -> i8 { block0: v0 = iconst.i8 1 v1 = ineg v0 ; run
            return v0 }";
    let written = changed(text, "dce");
    assert_eq!(run_lines(&parse(&written)), [true, true, false, true, true, true], "{written}");
    assert!(written.contains("; check: return") && written.contains("%g() -> i8 {"), "{written}");
}

#[test]
fn a_preamble_keeps_its_text_and_gains_what_is_new() {
    let preamble = "function %f(i32x4) -> i32x4, i64, f128 {
    gv3 = symbol %far ; after a gap
    sig2 = (i8)
    fn4 = %g(i64)
    ss2 = explicit_slot 16,
          align = 16 ; promoted
    const7 = 0x0102
";
    let body = "block0(v0: i32x4):
        v1 = stack_addr.i64 ss2
        v2 = vconst.i32x4 [5 6 7 8]
        store v2, v1
        v3 = symbol_value.i64 gv3
        call fn4(v3)
        v6 = f128const 0x1.0p0
        brif v3, block1, block2
    block1:
        store v0, v1
        jump block2
    block2:
        v4 = load.i32x4 v1
        return v4, v3, v6
    }";
    let written = changed(&format!("{preamble}{body}"), "to-ssa,from-ssa");
    let emptied = preamble.replace("16,\n          align = 16", "0");
    assert!(written.starts_with(&format!("{emptied}    ss3 = explicit_slot 16")), "{written}");
    assert!(written.contains("0x00000008000000070000000600000005"), "{written}");
    assert!(is_valid(&parse(&written)));
}

#[test]
fn a_dynamic_type_is_written_by_name_or_refused() {
    let text = "function %f(i32) -> i32x4 {
        gv0 = dyn_scale_target_const.i32x4
        dt1 = i32x4*gv0
    block0(v0: i32):
        v9 = ineg v0
        jump block1
    block1:
        v1 = splat.dt1 v0
        brif v0, block1, block2
    block2:
        v2 = iadd v1, v1
        v3 = extract_vector v2, 0
        return v3
    }";
    let written = changed(text, "dce");
    assert!(written.contains("iadd.dt1") && is_valid(&parse(&written)), "{written}");
    // The format has no way to give a block parameter such a type.
    rewrite(text, "lcssa").refused("cannot rewrite `%f`: Cranelift would not accept the result");
}

#[test]
fn a_result_that_cranelift_cannot_read_leaves_the_file_alone() {
    let text = |last: u32| {
        format!(
            "function %f(i8) {{ block0(v0: i8): brif v0, block{last}, block1 block1: jump block{last} block{last}: return }}"
        )
    };
    assert!(changed(&text(99_998), "split-critical-edges").contains("block99999:"));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("f.clif");
    std::fs::write(&path, text(99_999)).unwrap();
    with_paths("rewrite --passes split-critical-edges -o", &[&path, &path])
        .refused("`%f`: Cranelift would not accept the result: too many blocks");
    assert_eq!(std::fs::read_to_string(&path).unwrap(), text(99_999));
}

#[test]
fn the_triple_gives_the_width_of_an_address() {
    let narrow =
        ["pulley32be", "i586", "armv7-unknown-linux-gnueabi", "x86_64-unknown-linux-gnux32"];
    let wide = ["s390x", "riscv64 has_v", "x86_64-pc-windows-msvc ; 32", "pulley64"];
    for (targets, ty) in [(narrow, "i32"), (wide, "i64")] {
        for target in targets {
            let written = changed(&format!("target\t{target}\n{JOIN}"), "from-ssa");
            assert!(written.contains(&format!("stack_addr.{ty}")), "{written}");
        }
    }
    let both = format!("target x86_64\ntarget pulley32\n{JOIN}");
    changed(&both, "simplify-cfg");
    rewrite(&both, "from-ssa").refused("the targets differ in the width of an address");
    rewrite(&format!("target z80\n{JOIN}"), "dce").refused("unknown target `z80`");
    let load = "function %f(i32) { block0(v0: i32): v1 = load.i8 v0 return }";
    rewrite(&format!("target pulley32\n{load}"), "dce").succeeded();
    rewrite(&format!("target x86_64\n{load}"), "dce").refused("invalid pointer width");
}

#[test]
fn special_registers_need_their_flags_and_are_read_each_time() {
    for (target, ty) in [("target x86_64", "i64"), ("target pulley32", "i32"), ("", "i64")] {
        for (opcode, flag, write) in [
            ("get_pinned_reg", "enable_pinned_reg", "set_pinned_reg v0"),
            ("get_return_address", "preserve_frame_pointers", "store notrap v0, v0"),
            ("get_frame_pointer", "preserve_frame_pointers=true", "call fn0()"),
        ] {
            let function = format!(
                "{target}\nfunction %f({ty}) -> {ty} {{ fn0 = %g()
                block0(v0: {ty}): jump block1
                block1: v1 = {opcode}.{ty} {write} v2 = {opcode}.{ty} v3 = isub v1, v2
                    brif v3, block1, block2
                block2: return v3 }}"
            );
            let text = format!("set from_a_later_release {flag}\n{function}");
            assert_eq!(rewrite(&text, "gvn,licm,dce").succeeded(), text);
            rewrite(&function, "dce").refused("cannot rewrite `%f`");
        }
    }
    rewrite(&format!("set opt_level=7\n{JOIN}"), "dce").refused("opt_level");
}

/// A function with this many slots, which all change in one loop.
fn slots_in_a_loop(count: usize) -> String {
    let (mut text, mut entry, mut body) =
        ("function %f(i32) {\n".to_owned(), String::new(), String::new());
    for slot in 0..count {
        let [address, old, new] = [1, 2, 3].map(|step| format!("v{}", 3 * slot + step));
        writeln!(text, "ss{slot} = explicit_slot 4").unwrap();
        writeln!(entry, "{address} = stack_addr.i64 ss{slot} store v0, {address}").unwrap();
        writeln!(body, "{old} = load.i32 {address} {new} = ineg {old} store {new}, {address}")
            .unwrap();
    }
    text + &format!(
        "block0(v0: i32):\n{entry}jump block1\nblock1:\n{body}brif v0, block1, block2\nblock2: return }}"
    )
}

#[test]
#[ignore = "slow"]
fn a_block_may_get_65_535_parameters_and_no_more() {
    assert_eq!(changed(&slots_in_a_loop(65_535), "to-ssa").matches(": i32").count(), 1 + 65_535);
    rewrite(&slots_in_a_loop(65_536), "to-ssa").refused("limit of 65,535 parameters");
}

#[test]
#[ignore = "needs Cranelift's test files"]
fn upstream_files_are_rewritten_or_refused_by_name() {
    let without_targets = |text: &str| -> String {
        text.split_inclusive('\n').filter(|line| !line.starts_with("target ")).collect()
    };
    let [mut unread, mut refused, mut accepted, mut changes, mut runs, mut mixed] = [0; 6];
    for path in upstream_files("clif-tests", "clif") {
        let text = std::fs::read_to_string(&path).unwrap();
        // The reader passes over a file for a target that Cranelift has dropped.
        let plain = without_targets(&text);
        let Ok(before) = parse_test(&plain, ParseOptions::default()) else {
            rewrite(&text, "dce").refused("");
            unread += 1;
            continue;
        };
        let (expected, is_valid_before) = (run_lines(&before), is_valid(&before));
        for passes in EVERY_PASS.split(',').chain([EVERY_PASS, "inline", "optimize"]) {
            let (run, what) = (rewrite(&text, passes), format!("{passes} on {}", path.display()));
            if passes.ends_with("from-ssa") && run.err.contains("the targets differ in the width") {
                assert!(text.contains("target i686"), "{what}");
                mixed += usize::from(passes == "from-ssa");
            } else if is_valid_before {
                assert_eq!(run.status, Some(0), "{what}: {}", run.err);
                let plain = without_targets(&run.out);
                let after = parse(&plain);
                assert!(
                    is_valid(&after) && after.functions.len() == before.functions.len(),
                    "{what}"
                );
                assert_eq!(run_lines(&after), expected, "{what}");
                changes += usize::from(run.out != text);
            } else {
                let mut names = before.functions.iter().map(|(it, _)| format!("`{}`", it.name));
                assert!(
                    run.status == Some(2) && names.any(|it| run.err.contains(&it)),
                    "{what}: {run:?}"
                );
            }
        }
        *(if is_valid_before { &mut accepted } else { &mut refused }) += 1;
        runs += expected.iter().filter(|&&holds| holds).count();
        assert!(!expected.contains(&false), "{}", path.display());
    }
    println!("{accepted} accepted, {refused} invalid and refused by name, {unread} unreadable");
    println!("{changes} rewrites changed their file, and {runs} run lines hold after each");
    println!("from-ssa refused {mixed} that name both 32-bit and 64-bit targets");
    assert!(changes > accepted && runs > 0);
}

#[test]
fn block_numbers_are_below_100_000() {
    let verify = |number| {
        piping(format!("function %f() {{\nblock{number}:\n return\n}}\n"), "verify - --ir clif")
    };
    verify(99_999).succeeded();
    verify(100_000).refused("too many blocks");
}
