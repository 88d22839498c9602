//! Bad input gets status 2, the place and the cause, and never costs a file.

use std::fs;

use super::*;

#[test]
fn each_fault_is_named_with_its_place() {
    for (text, message) in [
        ("define void @f() {\n  br label %nowhere\n}", "<stdin>:2:12: unknown label `%nowhere`"),
        (
            "define void @f() {\na:\n  br label %a\na:\n  ret void\n}",
            "<stdin>:4:1: duplicate block `%a`",
        ),
        ("define void @f() {\n  ret void\n", "is cut off"),
        ("---\nname: f\nbody: |\n  bb.0:\n    successors: %bb.7\n", "<stdin>:5:17: "),
        ("function %f() {\nblock0:\n    jump block3\n}", "<stdin>:3:5: unknown label `block3`"),
        (
            "function %f() {\nblock0:\n    v0 = iconst.i32 1\n}",
            "<stdin>:2:1: `block0` does not end with a terminator",
        ),
        (
            "function %f() {\nblock0:\n    v4000000000 = iconst.i32 1\n}",
            "<stdin>:3:5: `v4000000000` takes this file's entity numbers past the limit",
        ),
        (
            r#"{"functions": [{"name": "f", "blocks": ["a"], "successors": [[1]]}]}"#,
            "<stdin>:1:63: unknown block",
        ),
        (
            r#"{"functions": [{"name": "f", "blocks": ["a", "a"], "successors": [[], []]}]}"#,
            "<stdin>:1:46: duplicate block `a`",
        ),
        (
            r#"{"functions": [{"name": "f", "blocks": ["a"], "successors": []}]}"#,
            "1 blocks but 0 lists",
        ),
        (r#"{"version": 2, "functions": []}"#, "reads only version 1"),
        ("{\n\"functions\": [", "<stdin>:2:14: EOF while parsing"),
        ("", "<stdin>: the file is empty"),
        ("Dear compiler,", "cannot tell which IR"),
    ] {
        assert_eq!(piping(text, "analyze -").refused(message).out, "");
    }
    piping(b"BC\xC0\xDE\x35\x14", "analyze -").refused("run `llvm-dis`");
    piping("\n", "to-ssa - --ir llvm").refused("<stdin>: the file is empty");
    meetpoint("analyze missing.ll").refused("missing.ll: ");
    meetpoint("analyze examples").refused("examples: ");
}

#[test]
fn what_an_ir_cannot_answer_is_refused() {
    meetpoint("analyze examples/graph.json --show liveness").refused("no instructions or values");
    meetpoint("analyze examples/gcd.sparse --show poison").refused("not for Sparse");
    meetpoint("to-ssa examples/swap.mir").refused("only on LLVM IR");
    meetpoint(&format!("dce {TOUR} --infinite-loops ignore"))
        .refused("cannot ignore endless loops");
}

#[test]
fn a_bad_file_adds_no_functions_and_does_not_stop_the_rest() {
    let half_good = "define void @good() { ret void }\ndefine void @bad() { br label %gone }";
    let run = piping(half_good, &format!("analyze missing.ll - {TOUR} --format json"))
        .refused("missing.ll")
        .refused("%gone");
    let printed: Value = serde_json::from_str(&run.out).unwrap();
    assert_eq!(
        printed["functions"].as_array().unwrap().iter().map(|f| &f["name"]).collect::<Vec<_>>(),
        ["scan"]
    );
}

#[test]
fn deep_json_is_no_danger() {
    let deep =
        format!(r#"{{"note": {}{}, "functions": []}}"#, "[".repeat(200_000), "]".repeat(200_000));
    assert_eq!(piping(deep, "analyze -").succeeded(), "<stdin> defines no functions\n");
}

#[test]
fn a_file_cut_off_anywhere_never_costs_the_output() {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("out");
    let mut refusals = 0;
    for sample in SAMPLES {
        let (text, input) =
            (read(sample), folder.path().join(Path::new(sample).file_name().unwrap()));
        for length in (0..text.len()).step_by(text.len() / 12) {
            fs::write(&input, &text.as_bytes()[..length]).unwrap();
            for command in
                ["analyze -o", "analyze --format dot -o", "to-ssa -o", "from-ssa -o", "dce -o"]
            {
                fs::write(&output, "precious").unwrap();
                let run = with_paths(command, &[&output, &input]);
                let is_kept = fs::read(&output).unwrap() == b"precious";
                assert!(
                    matches!((run.status, is_kept), (Some(0), false) | (Some(2), true)),
                    "{command} {sample} {length}: {run:?}"
                );
                refusals += usize::from(is_kept);
            }
            assert!(matches!(with_paths("verify", &[&input]).status, Some(0..=2)));
        }
        fs::remove_file(input).unwrap();
    }
    assert!(refusals > 100);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1, "temporary files were left behind");
}

#[test]
fn a_report_does_not_replace_its_input() {
    let file = tempfile::NamedTempFile::with_suffix(".ll").unwrap();
    fs::write(&file, read(TOUR)).unwrap();
    with_paths("analyze -o", &[file.path(), file.path()]).refused("would replace this input");
    assert_eq!(fs::read_to_string(&file).unwrap(), read(TOUR));
}
