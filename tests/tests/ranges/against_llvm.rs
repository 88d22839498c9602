//! Our counts against those of ScalarEvolution.

use std::collections::BTreeMap;
use std::path::Path;

use meetpoint::code::Analyses;
use meetpoint_llvm::Module;
use meetpoint_tests::{csmith, tools};

/// By function and header.
type Counts = BTreeMap<(String, String), u128>;

/// The constants among the exact counts that it prints.
fn theirs(ir: &str) -> Counts {
    let options = [
        "-passes=print<scalar-evolution>",
        "-scalar-evolution-classify-expressions=0",
        "-disable-output",
    ];
    let output = tools::try_run("opt-22", &options, ir);
    let (text, mut function) = (String::from_utf8_lossy(&output.stderr), "");
    assert!(output.status.success(), "{text}");
    let count = |line| {
        function =
            str::strip_prefix(line, "Determining loop execution counts for: @").unwrap_or(function);
        let (header, rest) = line.strip_prefix("Loop %")?.split_once(": ")?;
        let rest = rest
            .trim_start_matches("<multiple exits> ")
            .strip_prefix("backedge-taken count is i")?;
        let (width, number) = rest.split_once(' ')?;
        let number =
            number.parse::<i128>().ok().or_else(|| Some(number.parse::<bool>().ok()?.into()))?;
        let key = [function, header].map(|it| it.trim_matches('"').to_owned());
        Some((key.into(), number as u128 & u128::MAX >> (128 - width.parse::<u32>().ok()?)))
    };
    text.lines().filter_map(count).collect()
}

fn ours(ir: &str) -> Counts {
    let (module, mut counts) = (Module::parse(ir).unwrap(), Counts::new());
    for function in module.functions().map(|it| it.parse().unwrap()) {
        for found in Analyses::new(&function).induction() {
            let key = (function.name().into(), function.block_name(found.header).to_string());
            counts.extend(found.back_edges.map(|count| (key, count.low_bits())));
        }
    }
    counts
}

/// The percentage of its counts that we find.
fn agreement(inputs: impl Iterator<Item = (String, String)>) -> usize {
    let [mut all, mut found] = [0; 2];
    for (name, ir) in inputs {
        let (theirs, ours) = (theirs(&ir), ours(&ir));
        let missed = Vec::from_iter(theirs.keys().filter(|it| !ours.contains_key(it)));
        for (key, count) in &theirs {
            assert_eq!(ours.get(key).unwrap_or(count), count, "{name}: {key:?}");
        }
        println!(
            "{name}: LLVM has {}, and we have {}, without {missed:?}",
            theirs.len(),
            ours.len()
        );
        [all, found] = [all + theirs.len(), found + theirs.len() - missed.len()];
    }
    assert!(all >= 50, "only {all} loops have a count");
    100 * found / all
}

fn after(passes: &str, ir: &str) -> String {
    tools::run("opt-22", &["-S", &format!("-passes={passes}")], ir)
}

#[test]
#[ignore = "needs LLVM 22 and Csmith"]
fn most_constant_counts_in_random_programs_are_found_and_none_differs() {
    let forms = |it: csmith::Program| {
        ["sroa", "sroa,instcombine<no-verify-fixpoint>,loop(loop-rotate)"]
            .map(|passes| (format!("seed {} after {passes}", it.seed), after(passes, &it.ir)))
    };
    assert!(agreement(csmith::programs(6).flat_map(forms)) >= 90);
}

#[test]
#[ignore = "needs LLVM 22, and MEETPOINT_CORPUS to name the folder of the corpus"]
fn slow_most_constant_counts_in_the_corpus_are_found_and_none_differs() {
    let corpus = std::env::var_os("MEETPOINT_CORPUS").expect("MEETPOINT_CORPUS names a folder");
    let read = |name: &str| std::fs::read_to_string(Path::new(&corpus).join(name)).unwrap();
    let plain =
        ["lua.O0.ll", "sqlite.O0.ll"].map(|it| (it.to_owned(), after("mem2reg", &read(it))));
    let optimised = ["lua.O2.ll", "sqlite.O2.ll", "regex.O2.ll"];
    let optimised = optimised.map(|it| (it.to_owned(), read(it)));
    // The rest walk a constant table up to its end mark, which ScalarEvolution counts by running them.
    assert!(agreement(plain.into_iter().chain(optimised)) >= 89);
}
