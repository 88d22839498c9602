//! Our verdicts against those of LLVM's `ValueTracking`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use meetpoint::poison::{Model, Motion};
use meetpoint_llvm::Module;
use meetpoint_tests::tools;

/// Builds the program that prints LLVM's verdicts, unless an earlier run has.
fn oracle() -> PathBuf {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("llvm-facts");
    if !program.exists() {
        let source = tools::in_repository("../shared/tools/llvm-facts.cpp");
        let flags = tools::run("llvm-config-22", &["--cxxflags", "--ldflags"], "");
        let mut arguments = vec![source.to_str().unwrap(), "-o", program.to_str().unwrap()];
        arguments.extend(flags.split_whitespace().chain(["-lLLVM"]));
        tools::run("clang++-22", &arguments, "");
    }
    program
}

#[test]
#[ignore = "needs LLVM 22 and its test files"]
fn upstream_nothing_is_speculatable_that_llvm_does_not_call_so() {
    let (oracle, mut excess) = (oracle(), Vec::new());
    // For well-defined and for speculatable results: LLVM's count, and how many of those are ours.
    let mut counts = [[0usize; 2]; 2];
    let mut files = tools::upstream_files("llvm-tests", "ll");
    files.push(tools::in_repository("tests/cases/poison_verdicts.ll"));
    for file in files {
        let facts =
            tools::try_run(oracle.to_str().unwrap(), &[file.to_str().unwrap(), "--values"], "");
        // Some of the files are meant to be refused.
        let Ok(facts) = serde_json::from_slice::<serde_json::Value>(&facts.stdout) else {
            continue;
        };
        let text = String::from_utf8_lossy(&std::fs::read(&file).unwrap()).into_owned();
        let module = Module::parse(&text).unwrap();
        for (definition, theirs) in module.functions().zip(facts["functions"].as_array().unwrap()) {
            let function = definition.parse().unwrap();
            let motion = Motion::new(&function, Model::Deferred);
            let info = motion.poison_info();
            let name = |value| function.value_name(value);
            let ours: [BTreeSet<_>; 2] = [
                info.well_defined_results().map(name).collect(),
                info.speculatable_results().map(name).collect(),
            ];
            let theirs = ["well_defined", "speculatable"].map(|key| -> BTreeSet<String> {
                serde_json::from_value(theirs["poison"][key].clone()).unwrap()
            });
            for ((count, ours), theirs) in counts.iter_mut().zip(&ours).zip(&theirs) {
                *count = [count[0] + theirs.len(), count[1] + theirs.intersection(ours).count()];
            }
            let place = |value| format!("{}: @{} {value}", file.display(), function.name());
            excess.extend(ours[1].difference(&theirs[1]).map(place));
        }
    }
    println!("LLVM's and ours among them: {counts:?}");
    assert!(excess.is_empty(), "{excess:#?}");
    assert!(counts.iter().all(|&[all, ours]| all > 1000 && ours * 10 >= all * 9), "{counts:?}");
}
