//! The passes against LLVM 22: its verifier, its interpreter, and its own passes.

use meetpoint_llvm::{Module, Opcode};
use meetpoint_tests::{csmith, tools};

use crate::{all_passes, each_pass, files, is_fair, read, rewritten, samples};

/// What LLVM's verifier has to say. It only warns of broken debug info, so a warning counts.
pub fn complaints(text: &str) -> String {
    let output = tools::try_run("opt-22", &["-passes=verify", "-disable-output"], text);
    assert!(output.status.success() || !output.stderr.is_empty());
    String::from_utf8_lossy(&output.stderr).into_owned()
}

fn optimize(passes: &str, text: &str) -> String {
    tools::run("opt-22", &["-S", &format!("-passes={passes}")], text)
}

/// The different texts that `lists` make of `text`, each with its list, or why one refused.
fn variants(text: &str, lists: &[String]) -> Vec<(String, Result<String, String>)> {
    let mut variants = Vec::new();
    for list in lists {
        let variant = match rewritten(list, text) {
            Ok(same) if same == text => continue,
            Err(refusal) if is_fair(list, &refusal) => continue,
            result => result.map_err(|refusal| refusal.to_string()),
        };
        if variants.iter().all(|(_, known)| *known != variant) {
            variants.push((list.clone(), variant));
        }
    }
    variants
}

fn check_verifier(files: impl IntoIterator<Item = (String, String)>, lists: &[String]) {
    let (mut checked, mut faults) = (0, Vec::new());
    for (name, text) in files {
        for (list, variant) in variants(&text, lists) {
            let found = variant.map_or_else(|refusal| refusal, |text| complaints(&text));
            // A few of LLVM's tests have broken debug info on purpose.
            let is_inherited =
                || found.contains("warning: ignoring") && !complaints(&text).is_empty();
            if !found.is_empty() && !is_inherited() {
                faults
                    .push(format!("{name}: {list}: {}", &found[..found.floor_char_boundary(400)]));
            }
            checked += 1;
        }
    }
    println!("{checked} rewritten files");
    assert!(checked > 0 && faults.is_empty(), "{}", faults.join("\n"));
}

fn upstream() -> impl Iterator<Item = (String, String)> {
    let suites = ["llvm-tests", "llvm-pass-tests"];
    suites.into_iter().flat_map(|suite| tools::upstream_files(suite, "ll")).map(read)
}

fn corpus() -> impl Iterator<Item = (String, String)> {
    let folder = std::env::var_os("MEETPOINT_CORPUS").expect("MEETPOINT_CORPUS names a folder");
    tools::files_below(folder.as_ref(), "ll").into_iter().map(read)
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_accepts_the_rewritten_samples() {
    let syntax = files(&["tests/tests/llvm_ir"]).into_iter().filter(|it| !it.0.contains("llvm23"));
    check_verifier(samples().into_iter().chain(syntax), &all_passes());
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_accepts_rewritten_exceptions_and_debug_info() {
    let cpp = "struct Guard { ~Guard(); }; int risky(int);
        int sum(int n) { int total = 0; static void *next[] = {&&on, &&out};
          for (int i = 0; i < n; i++) try { Guard g; total += risky(i); } catch (int e) { total = e; }
          on: asm goto(\"\" : \"=r\"(n) ::: out); goto *next[++total > n];
          out: return total; }";
    let compiled =
        ["-O0 --target=x86_64-linux-gnu", "-O2 --target=x86_64-windows-msvc"].map(|it| {
            let options = format!("-xc++ -S -emit-llvm -g {it} -o - -");
            (it.to_owned(), tools::run("clang-22", &options.split(' ').collect::<Vec<_>>(), cpp))
        });
    check_verifier(compiled, &[each_pass(), all_passes()].concat());
}

#[test]
#[ignore = "needs LLVM 22 and its test files"]
fn slow_upstream_files_are_valid_after_each_pass() {
    check_verifier(upstream(), &each_pass());
}

#[test]
#[ignore = "needs LLVM 22 and its test files"]
fn upstream_files_are_valid_after_all_passes() {
    check_verifier(upstream(), &all_passes());
}

#[test]
#[ignore = "needs LLVM 22, and MEETPOINT_CORPUS to name a folder of .ll files"]
fn slow_corpus_is_valid_after_each_pass_and_all() {
    check_verifier(corpus(), &[each_pass(), all_passes()].concat());
}

/// `lli` verifies a module before it runs it, and fails unless `main` returns 0.
fn check_output(name: &str, text: &str, lists: &[String], expected: &str) {
    for (list, variant) in variants(text, lists) {
        println!("{name}: {list}");
        let printed = csmith::interpret(&variant.unwrap(), csmith::TIME_LIMIT);
        assert_eq!(printed.as_deref(), Some(expected), "{name}: {list}");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_traps_for_passes_still_return_zero() {
    let programs = files(&["tests/cases/passes"]).into_iter().filter(|it| it.1.contains("@main("));
    let lists = [each_pass(), all_passes()].concat();
    assert!(programs.inspect(|(name, text)| check_output(name, text, &lists, "")).count() >= 5);
}

/// Alone, most passes would find little to do before the slots are promoted.
fn check_csmith(programs: usize) {
    let after_promotion = each_pass().into_iter().map(|name| format!("to-ssa,{name}"));
    let lists: Vec<_> = after_promotion.chain(all_passes()).collect();
    for csmith::Program { seed, ir, output } in csmith::programs(programs) {
        let ir = ir.replace(" noinline ", " ");
        let calls = |text: &str| text.matches("call void @crc32_").count();
        assert!(calls(&rewritten("inline", &ir).unwrap()) < calls(&ir), "seed {seed}");
        check_output(&format!("seed {seed}"), &ir, &lists, &output);
    }
}

#[test]
#[ignore = "needs LLVM 22 and Csmith"]
fn a_few_csmith_programs_keep_their_checksums() {
    check_csmith(3);
}

#[test]
#[ignore = "needs LLVM 22 and Csmith"]
fn slow_300_csmith_programs_keep_their_checksums_after_each_pass_and_all() {
    check_csmith(300);
}

/// Programs with structures, unions and bit-fields, compiled with alias tags, lifetimes and debug info.
fn check_csmith_aggregates(count: usize) {
    let options =
        "-w -g -O2 -Xclang -disable-llvm-passes -S -emit-llvm -I/usr/include/csmith -xc - -o -";
    let has_all = |source: &str| {
        let is_bit_field = |line: &str| line.contains("signed f") && line.contains(" : ");
        source.contains("struct S0 {")
            && source.contains("union U")
            && source.lines().any(is_bit_field)
    };
    let seeds = (1..).map(|seed| (seed, csmith::source(seed))).filter(|it| has_all(&it.1));
    let programs = seeds.filter_map(|(seed, source)| Some((csmith::program(seed)?, source)));
    for (csmith::Program { seed, output, .. }, source) in programs.take(count) {
        let ir = tools::run("clang-22", &Vec::from_iter(options.split(' ')), &source);
        let slots = |list| rewritten(list, &ir).unwrap().matches(" = alloca ").count();
        assert!(ir.contains("!tbaa") && slots("sroa") <= slots("to-ssa"), "seed {seed}");
        let lists = ["sroa", "dse", "sroa,gvn,licm,dse", "optimize"].map(String::from);
        check_output(&format!("seed {seed}"), &ir, &lists, &output);
    }
}

#[test]
#[ignore = "needs LLVM 22 and Csmith"]
fn a_few_csmith_programs_with_aggregates_keep_their_checksums() {
    check_csmith_aggregates(2);
}

#[test]
#[ignore = "needs LLVM 22 and Csmith"]
fn slow_100_csmith_programs_with_aggregates_keep_their_checksums() {
    check_csmith_aggregates(100);
}

/// How many blocks and phis `text` has.
fn size(text: &str) -> [i64; 2] {
    let module = Module::parse(text).unwrap();
    module.functions().map(|it| it.parse().unwrap()).fold([0, 0], |[blocks, phis], function| {
        let own = function.all_instructions().filter(|inst| inst.opcode() == Opcode::Phi).count();
        [blocks + function.block_count() as i64, phis + own as i64]
    })
}

fn compare_with_llvm(unpromoted: &str) {
    const BLOCKS: usize = 0;
    const PHIS: usize = 1;
    let text = optimize("mem2reg", unpromoted);
    let (before, mut faults) = (size(&text), Vec::new());
    for (ours, theirs, counted, most_percent) in [
        ("split-critical-edges", "break-crit-edges", BLOCKS, None),
        ("loop-simplify", "loop-simplify", BLOCKS, Some(110)),
        ("lcssa", "lcssa", PHIS, Some(110)),
    ] {
        let result = rewritten(ours, &text).unwrap();
        let sizes =
            [size(&result), size(&optimize(theirs, &text)), size(&optimize(theirs, &result))];
        let [by_us, by_them, by_both] = sizes.map(|size| size[counted] - before[counted]);
        println!("{ours}: we add {by_us}, LLVM {by_them}, and after us {}", by_both - by_us);
        if by_both > by_us || most_percent.is_some_and(|most| by_us * 100 > by_them * most) {
            faults.push(ours);
        }
    }
    let results = [rewritten("simplify-cfg", &text).unwrap(), optimize("simplifycfg", &text)];
    let [by_us, by_them] = results.map(|result| before[BLOCKS] - size(&result)[BLOCKS]);
    println!("simplify-cfg: we remove {by_us}, LLVM {by_them}");
    faults.extend((by_us * 100 < by_them * 75).then_some("simplify-cfg"));
    assert!(faults.is_empty(), "{faults:?}");
}

#[test]
#[ignore = "needs LLVM 22, and MEETPOINT_CORPUS to name a folder with sqlite.O0.ll"]
fn slow_on_sqlite_the_passes_do_as_much_as_llvms() {
    let folder = std::env::var_os("MEETPOINT_CORPUS").expect("MEETPOINT_CORPUS names a folder");
    compare_with_llvm(&read(std::path::Path::new(&folder).join("sqlite.O0.ll")).1);
}
