//! `--show ranges` and `--show induction`, and the questions about them and about memory.

use serde_json::json;

use super::*;

const BOUNDS: &str = "examples/bounds.ll";

fn shown(input: &str, ir: &str, key: &str) -> Value {
    let arguments = format!("analyze - --ir {ir} --show {key} --format json");
    piping(input, &arguments).json()["functions"][0][key].take()
}

#[test]
fn bounds_are_decimal_strings_at_any_width() {
    let text = "define void @f(i256 %wide, i8 %x, ptr %p) {
        %high = or i8 %x, -127
        ret void
    }";
    let values = &shown(text, "llvm", "ranges")["values"];
    let high = json!({"signed": ["-127", "-1"], "unsigned": ["129", "255"], "known_zeros": "0", "known_ones": "129"});
    assert_eq!((&values["%high"], &values["%p"]), (&high, &Value::Null));
    let most = "115792089237316195423570985008687907853269984665640564039457584007913129639935";
    assert_eq!(values["%wide"]["unsigned"], json!(["0", most]));
    let printed = piping(text, "analyze - --ir llvm --show ranges").succeeded();
    assert!(
        printed.ends_with("ranges\n    %high: signed -127..=-1, unsigned 129..=255, low bits 1\n")
    );
}

/// Each counts down from 200 by 1, in 8 bits.
const COUNTDOWNS: [(&str, &str); 3] = [
    (
        "llvm",
        "define void @f() {
        entry: br label %again
        again:
          %i = phi i8 [ 200, %entry ], [ %next, %again ]
          %next = add i8 %i, -1
          %more = icmp ne i8 %next, 0
          br i1 %more, label %again, label %done
        done: ret void
    }",
    ),
    (
        "clif",
        "function %f() {
        block0:
          v0 = iconst.i8 200
          v1 = iconst.i8 1
          v5 = iconst.i8 0
          jump block1(v0)
        block1(v2: i8):
          v3 = isub v2, v1
          v4 = icmp ne v3, v5
          brif v4, block1(v3), block2
        block2:
          return
    }",
    ),
    (
        "mir",
        "---
name: f
body: |
  bb.0:
    successors: %bb.1
    %0:_(s8) = G_CONSTANT i8 200
    %1:_(s8) = G_CONSTANT i8 -1
    %5:_(s8) = G_CONSTANT i8 0
  bb.1:
    successors: %bb.1, %bb.2
    %2:_(s8) = G_PHI %0(s8), %bb.0, %3(s8), %bb.1
    %3:_(s8) = G_ADD %2, %1
    %4:_(s1) = G_ICMP intpred(ne), %3(s8), %5
    G_BRCOND %4(s1), %bb.1
    G_BR %bb.2
  bb.2:
    RET_ReallyLR
...
",
    ),
];

#[test]
fn counts_are_unsigned_and_steps_signed_in_every_ir() {
    for (ir, text) in COUNTDOWNS {
        let found = &shown(text, ir, "induction")[0];
        let (counter, exit) = (&found["variables"][0], &found["exits"][0]);
        assert_eq!(
            json!([
                found["header"],
                found["back_edges"],
                found["most_back_edges"],
                counter["start"],
                counter["step"],
                exit["slot"]
            ]),
            json!([1, "199", "199", "-56", "-1", 1]),
            "{ir}"
        );
    }
}

#[test]
fn an_exit_has_a_formula_or_an_obstacle() {
    let found = &shown(&read("examples/search.ll"), "llvm", "induction")[1];
    assert_eq!(found["back_edges"], Value::Null);
    assert_eq!(found["variables"][2]["start"], "%table + 4 * %start");
    assert_eq!(found["exits"][0]["obstacle"], "no_counter");
    assert_eq!(found["exits"][1]["test"]["formula"], "%size - 1");
    for (step, test, formula) in [
        ("nsw i32 %i, 4", "slt", "(%b - %a - 1) / 4 + 1"),
        ("nsw i32 %i, -1", "sge", "%a - %b + 1"),
        ("i32 %i, 1", "ne", "%b - %a"),
    ] {
        let text = format!(
            "define void @f(i32 %a, i32 %b) {{
            entry: br label %again
            again:
              %i = phi i32 [ %a, %entry ], [ %next, %again ]
              %next = add {step}
              %more = icmp {test} i32 %i, %b
              br i1 %more, label %again, label %done
            done: ret void
        }}"
        );
        assert_eq!(shown(&text, "llvm", "induction")[0]["exits"][0]["test"]["formula"], formula);
    }
}

#[test]
fn answers_come_with_their_evidence() {
    for (question, answer) in [
        ("range inside", "%inside is always true"),
        ("range inside", "the edge test -> check, which every path takes, of `br i1 %more"),
        ("range i add", "%i lies in 0..=89, low bits 0 at the top of add"),
        ("range i", "how a counter moves in the loop of test"),
        ("range cell", "Nothing is known of %cell."),
        (
            "count test",
            "exactly 45 back edges.\n  At the exit test -> done it goes on while %i ult 90",
        ),
        ("overlap line:10 cell", "do not overlap:\n  they lie in different objects."),
        ("overlap line:9 cell", "may overlap: nothing"),
        ("overlap next cell", "`%next = add i64 %i, 2` (line 28) touches no memory"),
        ("escaped array line:10", "has not escaped at `store i32 0, ptr %out` (line 10), but may"),
        ("escaped address cell", "by\n  `call void @keep(ptr %array)` (line 11)."),
        ("escaped out cell", "counts as escaped"),
    ] {
        let found = meetpoint(&format!("explain {BOUNDS} {question}")).succeeded();
        assert!(found.contains(answer), "{question}: {found}");
    }
    let found = meetpoint("explain examples/collatz.clif count block1").succeeded();
    assert!(
        found.contains("no known count") && found.contains("it compares no counter"),
        "{found}"
    );
}

#[test]
fn what_has_no_answer_is_refused() {
    for (question, cause) in [
        ("range out", "%out is not an integer"),
        ("range next check", "%next may have no value at the top of check"),
        ("range next line:28", "%next may have no value before"),
        ("count add", "did you mean `test`?"),
    ] {
        meetpoint(&format!("explain {BOUNDS} {question}")).refused(cause);
    }
    meetpoint("analyze examples/gcd.sparse --show ranges").refused("not for Sparse");
    meetpoint("analyze examples/graph.json --show induction").refused("has no instructions");
    let broken = "define i8 @f() {\n%a = add i8 %b, 1\n%b = add i8 %a, 1\nret i8 %a\n}";
    piping(broken, "analyze - --ir llvm --show ranges").refused("only in valid SSA form");
}
