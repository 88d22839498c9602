//! `--show constants`.

use serde_json::json;

use super::*;

#[test]
fn constants_are_spelled_as_their_ir_does() {
    let constants = |run: Run| run.json()["functions"][0]["constants"].take();
    let file = "tests/cases/passes/sccp_second_edge_into_live_block.ll";
    let found = constants(meetpoint(&format!("analyze {file} --show constants --format json")));
    assert_eq!(found, json!({"values": {"%same": "5"}, "dead_edges": []}));

    let clif = "function %f() {\nblock7:\n v0 = iconst.i8 255\n v1 = iadd v0, v0
        brif v1, block2, block3\nblock2:\n return\nblock3:\n jump block2\n}";
    let found = constants(piping(clif, "analyze - --ir clif --show constants --format json"));
    let dead_edges = json!([{"from": 0, "slot": 1}, {"from": 2, "slot": 0}]);
    assert_eq!(found, json!({"values": {"v0": "-1", "v1": "-2"}, "dead_edges": dead_edges}));
}

#[test]
fn constants_need_an_ir_that_folds_and_ssa_form() {
    meetpoint("analyze examples/swap.mir --show constants").succeeded();
    meetpoint("analyze examples/gcd.sparse --show constants").refused("not for Sparse");
    let twice = "define i8 @f() {\n %a = add i8 1, 1\n %a = add i8 1, 2\n ret i8 %a\n}";
    piping(twice, "analyze - --ir llvm --show constants").refused("valid SSA form");
}
