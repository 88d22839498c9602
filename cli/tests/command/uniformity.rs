//! `--show uniformity` and `--divergent`. The manual's examples cover `explain uniform`.

use serde_json::json;

use super::*;

#[test]
fn json_lists_values_branches_and_late_uses() {
    let printed = meetpoint("analyze examples/kernel.ll --show uniformity --format json").json();
    let expected = json!({
        "gpu": true,
        "divergent_values": ["%thread", "%hit", "%found", "%index", "%slot"],
        "divergent_branches": [2],
        "temporal": [{"value": "%i", "block": 3}],
        "joins": [3],
        "partial_blocks": [1, 2],
    });
    assert_eq!(printed["functions"][0]["uniformity"], expected);
}

#[test]
fn a_callee_diverges_on_any_target() {
    for file in
        ["examples/gcd.ll", "examples/swap.mir", "examples/collatz.clif", "examples/gcd.sparse"]
    {
        let printed = meetpoint(&format!("analyze {file} --show uniformity --format json")).json();
        let found = &printed["functions"][0]["uniformity"];
        assert_eq!(found["gpu"], json!(false), "{file}");
        assert_ne!(found["divergent_branches"], json!([]), "{file}");
    }
}

#[test]
fn a_named_source_diverges() {
    let printed = meetpoint("explain examples/kernel.ll uniform %more --divergent %n").succeeded();
    assert!(printed.contains("%n is a source of divergence"), "{printed}");
}

#[test]
fn a_source_must_exist_and_be_needed() {
    meetpoint("analyze examples/kernel.ll --show uniformity --divergent %nxt").refused("`%next`");
    meetpoint("explain examples/kernel.ll uniform %i --divergent %nxt").refused("`%next`");
    meetpoint("analyze examples/kernel.ll --divergent %n").refused("--show uniformity");
    meetpoint("analyze examples/graph.json --show uniformity").refused("graph");
}

#[test]
fn a_picture_marks_divergent_branches_and_joins() {
    let dot = meetpoint("analyze examples/kernel.ll --show uniformity --format dot").succeeded();
    for (mark, block) in [("hexagon", "label=\"body\""), ("peripheries=2", "label=\"done\"")] {
        let marked: Vec<_> = dot.lines().filter(|line| line.contains(mark)).collect();
        assert!(matches!(marked[..], [line] if line.contains(block)), "{dot}");
    }
}
