//! `make-reducible` on LLVM IR.

use std::fmt::Write;

use meetpoint::CycleInfo;
use meetpoint::ssa::Method;
use meetpoint_llvm::{Error, Module};
use meetpoint_passes::make_reducible;
use meetpoint_reference::{Graph, strategies};
use meetpoint_tests::{csmith, tools};

use crate::scale::{hard_graphs, on_a_small_stack};

/// `text` after the pass, and how many functions that changed. `promotes` first makes phis.
fn reducible(text: &str, promotes: bool) -> Result<(String, usize), Error> {
    let (module, mut rewrites, mut changed) = (Module::parse(text)?, Vec::new(), 0);
    for definition in module.functions() {
        let mut function = definition.parse()?;
        if promotes {
            function.promote_slots(Method::Cytron)?;
        }
        changed += usize::from(make_reducible(&mut function).map_err(|it| function.refused(&it))?);
        assert!(!CycleInfo::new(&function).has_irreducible_cycle());
        assert_eq!(meetpoint::code::verify(&function), []);
        rewrites.push(function.into_rewrite()?);
    }
    Ok((module.write(rewrites), changed))
}

/// How many cycles with several entries LLVM finds in `text`, which it verifies too.
fn irreducible_cycles(text: &str) -> usize {
    let output = tools::try_run("opt-22", &["-passes=print<cycles>", "-disable-output"], text);
    let printed = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{printed}");
    let entries = printed.split("entries(").skip(1).filter_map(|rest| rest.split_once(')'));
    entries.filter(|(list, _)| list.contains(' ')).count()
}

/// A function with the control flow of `graph`, which mixes stack slots of three types, and returns
/// a hash of its path once its fuel runs out.
fn function(name: usize, graph: &Graph) -> String {
    const TYPES: [&str; 5] = ["i16", "i64", "i16", "i8", "i64"];
    let mut text = format!("define i32 @f{name}() {{\n%fuel = alloca i32\n%hash = alloca i32\n");
    for (v, ty) in TYPES.iter().enumerate() {
        _ = writeln!(text, "%v{v} = alloca {ty}\nstore {ty} {v}, ptr %v{v}");
    }
    _ = writeln!(text, "store i32 50, ptr %fuel\nstore i32 {name}, ptr %hash");
    _ = writeln!(text, "br label %b{}", graph.entries()[0]);
    for b in graph.blocks() {
        let (from, to) = ((b + name) % 5, (b * b + 1) % 5);
        let cast = |ty, narrowing| if (ty == "i64") == narrowing { "trunc" } else { "zext" };
        let (read, written) = (TYPES[from], TYPES[to]);
        _ = writeln!(
            text,
            "b{b}:
  %x{b} = load {read}, ptr %v{from}
  %y{b} = {} {read} %x{b} to i32
  %h{b} = load i32, ptr %hash
  %m{b} = mul i32 %h{b}, {}
  %n{b} = add i32 %m{b}, %y{b}
  store i32 %n{b}, ptr %hash
  %z{b} = {} i32 %n{b} to {written}
  store {written} %z{b}, ptr %v{to}
  %f{b} = load i32, ptr %fuel
  %g{b} = sub i32 %f{b}, 1
  store i32 %g{b}, ptr %fuel
  %e{b} = icmp eq i32 %g{b}, 0
  br i1 %e{b}, label %end, label %c{b}
c{b}:
  %s{b} = lshr i32 %n{b}, 5
  %w{b} = urem i32 %s{b}, {}",
            cast(read, true),
            2 * b + 31,
            cast(written, false),
            graph.successors(b).len().max(1),
        );
        let cases = graph.successors(b).iter().enumerate();
        let cases: String = cases.map(|(k, to)| format!(" i32 {k}, label %b{to}")).collect();
        _ = writeln!(text, "  switch i32 %w{b}, label %end [{cases} ]");
    }
    text + "end:\n  %result = load i32, ptr %hash\n  ret i32 %result\n}\n"
}

#[test]
#[ignore = "needs LLVM 22"]
fn random_programs_print_the_same_and_llvm_finds_no_irreducible_cycle() {
    let graphs = strategies::irreducible(14).sample(1).take(100).chain(hard_graphs(20));
    let (mut text, mut calls) = (String::new(), String::new());
    for (name, graph) in graphs.enumerate() {
        text += &function(name, &graph);
        _ = writeln!(calls, "%r{name} = call i32 @f{name}()");
        _ = writeln!(calls, "%p{name} = call i32 (ptr, ...) @printf(ptr @format, i32 %r{name})");
    }
    text += "@format = constant [4 x i8] c\"%u\\0A\\00\"\ndeclare i32 @printf(ptr, ...)\n";
    text += &format!("define i32 @main() {{\n{calls}ret i32 0\n}}\n");
    let (after, changed) = reducible(&text, true).unwrap();
    assert!(changed >= 100 && irreducible_cycles(&text) >= changed);
    assert_eq!(irreducible_cycles(&after), 0);
    let [old, new] = [text, after].map(|it| csmith::interpret(&it, csmith::TIME_LIMIT).unwrap());
    assert_eq!(old, new);
}

/// Returns how many of the programs had an irreducible cycle. Only those change, so only they run.
fn check_csmith(count: usize) -> usize {
    let mut irreducible = 0;
    for program in csmith::programs(count) {
        for promotes in [false, true] {
            let (after, changed) = reducible(&program.ir, promotes).unwrap();
            if changed == 0 {
                assert!(after == program.ir && irreducible_cycles(&after) == 0, "{}", program.seed);
                break;
            }
            irreducible += usize::from(promotes);
            assert_eq!(irreducible_cycles(&after), 0, "seed {}", program.seed);
            let output = csmith::interpret(&after, csmith::TIME_LIMIT);
            assert_eq!(output.as_ref(), Some(&program.output), "seed {}", program.seed);
        }
    }
    irreducible
}

#[test]
#[ignore = "needs Csmith and LLVM 22"]
fn csmith_programs_keep_their_checksums_when_made_reducible() {
    assert!(check_csmith(5) > 0);
}

#[test]
#[ignore = "needs Csmith and LLVM 22, and takes minutes"]
fn slow_csmith_programs_keep_their_checksums_when_made_reducible() {
    assert!(check_csmith(300) > 0);
}

#[test]
fn a_cycle_that_is_entered_by_an_unwind_or_an_indirect_branch_is_refused_by_name() {
    let pad = include_str!("../../cases/passes/irreducible_through_landing_pad.ll");
    let indirect = "define void @f(ptr %to) {
          indirectbr ptr %to, [label %left, label %right]
        left:
          br label %right
        right:
          br label %left
        }";
    for (text, entry) in [(pad, "caught"), (indirect, "right")] {
        let module = Module::parse(text).unwrap();
        let mut refused = Vec::new();
        for mut function in module.functions().map(|it| it.parse().unwrap()) {
            let refusal = make_reducible(&mut function).err();
            refused.extend(refusal.map(|it| function.block_name(it.block.unwrap()).to_string()));
            assert!(function.into_rewrite().unwrap().is_unchanged());
        }
        assert_eq!(refused, [entry]);
    }
}

/// A ring of `states` that the entry can jump into anywhere. Each has `joins(state)` phis.
fn state_machine(states: usize, joins: impl Fn(usize) -> usize) -> String {
    let cases: String = (1..states).map(|s| format!(" i32 {s}, label %s{s}\n")).collect();
    let mut text =
        format!("define void @f(i32 %a) {{\nentry:\nswitch i32 %a, label %s0 [{cases}]\n");
    for state in 0..states {
        let (before, after) = ((state + states - 1) % states, (state + 1) % states);
        _ = writeln!(text, "s{state}:");
        for join in 0..joins(state) {
            let ty = ["i32", "i64"][join % 2];
            _ = writeln!(text, "%p{state}.{join} = phi {ty} [ 1, %entry ], [ 2, %s{before} ]");
        }
        _ = writeln!(text, "br label %s{after}");
    }
    text + "}\n"
}

#[test]
fn growth_is_linear_however_the_phis_are_spread() {
    let spreads: [fn(usize) -> usize; 3] =
        [|_| 3, |s| if s == 7 { 600 } else { 0 }, |s| 600 / (s + 1)];
    for joins in spreads {
        let before = state_machine(600, joins);
        let (after, changed) = reducible(&before, false).unwrap();
        let size = |text: &str| text.matches('%').count();
        assert!(
            changed == 1 && size(&after) < 12 * size(&before),
            "{} to {}",
            size(&before),
            size(&after)
        );
    }
}

fn make_hard_shapes_reducible(blocks: usize) {
    on_a_small_stack(move || {
        for graph in hard_graphs(blocks).filter(|it| CycleInfo::new(it).has_irreducible_cycle()) {
            let mut text = String::from("define void @f(i32 %a) {\n");
            for block in graph.blocks() {
                let cases = graph.successors(block).iter().enumerate();
                let cases: String =
                    cases.map(|(k, to)| format!(" i32 {k}, label %b{to}")).collect();
                _ = writeln!(text, "b{block}:\nswitch i32 %a, label %end [{cases} ]");
            }
            text += "end:\nret void\n}\n";
            let (after, changed) = reducible(&text, false).unwrap();
            assert!(changed == 1 && after.len() < 8 * text.len());
        }
    });
}

#[test]
fn deep_nests_are_made_reducible() {
    make_hard_shapes_reducible(10_000);
}

#[test]
#[ignore = "takes a minute"]
fn slow_deep_nests_are_made_reducible_at_a_million_blocks() {
    make_hard_shapes_reducible(1_000_000);
}
