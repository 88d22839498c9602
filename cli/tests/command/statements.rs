//! `--show statements`. The library's tests check the steps; these check that they are told right.

use serde_json::json;

use super::*;

/// The pseudo-code of `input`, on one line.
fn told(input: &str, options: &str) -> String {
    let printed = piping(input, &format!("analyze - --show statements {options}")).succeeded();
    Vec::from_iter(printed.lines().skip(2).map(str::trim)).join(" ")
}

#[test]
fn graphs_read_as_a_person_would_write_them() {
    for (graph, style, expected) in [
        ("0 -> 1 2; 1 -> 3; 2 -> 3", "labelled", "b0 if b0 -> b1 { b1 } else { b2 } b3"),
        ("0 -> 2 1; 1 -> 2", "labelled", "b0 if b0 -> b1 { b1 } b2"),
        ("0 -> 2 1; 2 -> 3", "labelled", "b0 if b0 -> b1 { b1 } b2 b3"),
        (
            "0 -> 1 3; 1 -> 2 4; 2 -> 0",
            "labelled",
            "while b0 -> b1 { b1 if b1 -> b4 { b4 } b2 } b3",
        ),
        (
            "0 -> 1 2; 1 -> 7; 2 -> 3 4; 3 -> 7; 4 -> 5 6; 5 -> 7; 6 -> 7",
            "strict",
            "b0 if b0 -> b1 { b1 } else if b2 -> b3 { b3 } else if b4 -> b5 { b5 } else { b6 } b7",
        ),
        (
            "0 -> 1 2 1 3; 1 -> 4; 2 -> 4; 3 -> 4",
            "strict",
            "b0 switch b0 -> { case b1: b1 case b2: b2 case b3: b3 } b4",
        ),
        (
            "0 -> 1 4; 1 -> 2 3; 2 -> 4 1; 3 -> 0",
            "labelled",
            "'L1: while b0 -> b1 { while b1 -> b2 { b2 if b2 -> b4 { break 'L1 } } b3 } b4",
        ),
        (
            "0 -> 1 2; 1 -> 3 2; 2 -> 3",
            "labelled",
            "'L1: { b0 if b0 -> b1 { b1 if b1 -> b3 { break 'L1 } } b2 } b3",
        ),
        (
            "0 -> 1 2; 1 -> 3 2; 2 -> 3",
            "strict",
            "flag0 = 0 b0 if b0 -> b1 { b1 if b1 -> b3 { flag0 = 1 } } if flag0 == 0 { b2 } flag0 = 0 b3",
        ),
    ] {
        let input = as_json(&graph.parse().unwrap());
        assert_eq!(told(&input, &format!("--ir json --style {style}")), expected, "{graph}");
    }
}

#[test]
fn conditions_and_cases_are_the_programs_own() {
    let text = "define void @f(i8 %x, i1 %c) {
        entry: switch i8 %x, label %other [ i8 -1, label %a  i8 7, label %a  i8 9, label %b ]
        a: br i1 %c, label %end, label %more
        more: br label %end
        b: switch i8 %x, label %end [ i8 3, label %three ]
        three: br label %end
        other: br label %end
        end: ret void
    }";
    assert_eq!(
        told(text, "--ir llvm"),
        "entry: takes %x, %c switch %x { default: other: case -1, 7: a: if !%c { more: } \
         case 9: b: if %x == 3 { three: } } end: ret void"
    );
    // A branch that passes arguments must stay in sight.
    assert!(told(&read("examples/collatz.clif"), "--ir clif").contains("jump block5(v9) } else {"));
    for sample in SAMPLES {
        let printed = meetpoint(&format!("analyze {sample} --show statements")).succeeded();
        assert!(printed.contains("loop {") || printed.contains("while "), "{printed}");
    }
}

#[test]
fn json_has_the_steps_and_the_merge_points() {
    let input = as_json(&"0 -> 1 2; 1 -> 0".parse().unwrap());
    let found = piping(input, "analyze - --ir json --show statements --format json").json();
    let expected = json!([
        {"step": "loop", "merge": 2, "goes_on": 0},
        {"step": "code", "block": 0},
        {"step": "branch", "flag": null, "merge": 1},
        {"step": "arm", "cases": [1]},
        {"step": "break", "depth": 1},
        {"step": "arm", "cases": [0]},
        {"step": "end"},
        {"step": "code", "block": 1},
        {"step": "end"},
        {"step": "code", "block": 2},
    ]);
    assert_eq!(found["functions"][0]["statements"], expected);
    meetpoint(&format!("analyze {TOUR} --style strict")).refused("add `--show statements`");
}
