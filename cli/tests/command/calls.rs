//! `--show calls` and `explain effect`.

use serde_json::json;

use super::*;

const AWKWARD: &str = r#"
declare float @llvm.sin.f32(float)
declare void @unused()
define weak void @weak() { ret void }
define void @calls_weak() { call void @weak() ret void }
define void @broken() { store i32 %nowhere ret void }
define void @calls_broken() { call void @broken() ret void }
define void @indirect(ptr %f) { call void %f() ret void }
define float @"<b>\22"(float %x) { %y = call float @llvm.sin.f32(float %x) ret float %y }
"#;

fn facts(callees: &[&str], calls_unknown: bool, recursive: bool, effects: &str) -> Value {
    let effects = ["reads", "writes", "unwinds", "may_not_return"]
        .map(|effect| (effect.to_owned(), json!(effects.contains(effect))));
    let effects = Value::from_iter(effects);
    json!({"callees": callees, "calls_unknown": calls_unknown, "recursive": recursive, "effects": effects})
}

#[test]
fn effects_cover_callees_and_leave_out_own_slots() {
    let found = meetpoint("analyze examples/calls.ll --show calls --format json").json();
    let found = found["functions"].as_array().unwrap().iter().map(|it| it["calls"].clone());
    let all = "reads writes unwinds may_not_return";
    let expected = [
        facts(&[], false, false, "writes"),
        facts(&["set"], false, false, ""),
        facts(&["square", "set"], false, false, "writes"),
        facts(&["record", "log", "count_down"], false, true, all),
    ];
    assert_eq!(Vec::from_iter(found), expected);
}

#[test]
fn what_is_not_known_may_do_anything() {
    let run =
        |name| piping(AWKWARD, &format!("analyze - --show calls --format json --function {name}"));
    let calls = |name| run(name).json()["functions"][0]["calls"].take();
    let all = "reads writes unwinds may_not_return";
    assert_eq!(calls("weak"), facts(&[], false, false, ""));
    assert_eq!(calls("calls_weak"), facts(&["weak"], false, false, all));
    assert_eq!(calls("calls_broken"), facts(&["broken"], false, false, all));
    assert_eq!(calls("indirect"), facts(&[], true, false, all));
    assert_eq!(calls("<b>\"")["callees"], json!([]));
    run("broken").refused("<stdin>:6");
}

#[test]
fn each_cause_is_named() {
    for (question, answer) in [
        ("weak effect writes", "cannot rely"),
        ("calls_weak effect reads", "calls_weak -> weak\n  weak may be replaced"),
        ("calls_broken effect unwinds", "broken cannot be read"),
        ("indirect effect writes", "an unknown function"),
    ] {
        let found = piping(AWKWARD, &format!("explain - --function {question}")).succeeded();
        assert!(found.contains(answer), "{found}");
    }
    let example = |question| meetpoint(&format!("explain examples/calls.ll --function {question}"));
    assert!(example("count_down effect may-not-return").succeeded().contains("it is recursive"));
    assert!(example("count_down effect unwinds").succeeded().contains("log is only declared"));
    assert_eq!(example("record effect may-not-return").succeeded(), "record always returns.\n");
}

#[test]
fn the_call_graph_is_drawn() {
    let draw = |more| meetpoint(&format!("analyze examples/calls.ll --format dot --show {more}"));
    let whole = draw("calls").succeeded();
    // Dotted edges go to the virtual exit.
    assert_eq!(whole.lines().filter(|it| it.contains(" -> ") && !it.contains("dotted")).count(), 6);
    let part = draw("calls --around square --radius 1").succeeded();
    assert!(part.contains("record") && !part.contains("count_down"), "{part}");
    draw("calls,dom").refused("alone");
    draw("calls --around sqare").refused("did you mean `square`");

    let readable = AWKWARD.replace("store i32 %nowhere", "");
    let dot = piping(readable, "analyze - --show calls --format dot").succeeded();
    assert!(!dot.contains("llvm.sin") && !dot.contains("unused"), "{dot}");
    assert!(dot.contains(r#"b>\"""#) || dot.contains(r#"b&gt;\"""#), "{dot}");
}

#[test]
fn cranelift_functions_call_each_other_by_name() {
    let clif = "function %leaf(i64) {\nblock0(v0: i64):\n store notrap v0, v0\n return\n}
        function %top(i64) {\n fn0 = %leaf(i64)\nblock0(v0: i64):\n call fn0(v0)\n return\n}
        function %out() {\n fn0 = %missing()\nblock0:\n call fn0()\n return\n}";
    let found = piping(clif, "analyze - --show calls --format json").json();
    assert_eq!(found["functions"][1]["calls"], facts(&["leaf"], false, false, "writes"));
    assert_eq!(found["functions"][2]["calls"]["callees"], json!(["missing"]));
    let answer = piping(clif, "explain - --function out effect writes").succeeded();
    assert!(answer.contains("out -> missing"), "{answer}");
}

#[test]
fn other_irs_are_refused() {
    for file in ["swap.mir", "gcd.sparse", "graph.json"] {
        meetpoint(&format!("analyze examples/{file} --show calls")).refused("only in LLVM IR");
    }
}

#[test]
fn each_step_is_one_pass_on_one_function() {
    let text = "
define internal i32 @two() {\n  %x = add i32 1, 1\n  ret i32 %x\n}
define i32 @first() {\n  %x = call i32 @two()\n  ret i32 %x\n}
define i32 @second() {\n  %x = call i32 @two()\n  ret i32 %x\n}
";
    let after = |steps| {
        piping(text, &format!("rewrite - --ir llvm --passes inline,dce --stop-after {steps}"))
    };
    assert_eq!(after(0).succeeded(), text);
    // The calls and the definitions of `two` that are left.
    let expected = [
        ("step 1 is `inline` on `two`", 3),
        ("step 2 is `inline` on `first`", 2),
        ("step 3 is `inline` on `second`", 0),
        ("step 4 is `dce` on `first`", 0),
        ("step 5 is `dce` on `second`", 0),
        ("there are fewer than 6 steps", 0),
    ];
    for (steps, expected) in (1..).zip(expected) {
        let run = after(steps);
        assert_eq!((run.err.trim(), run.out.matches("@two").count()), expected);
    }
}
