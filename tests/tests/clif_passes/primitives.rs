//! The editing methods one by one, where Cranelift has a trap for them.

use cranelift_codegen::ir::{Block, Function, Value, types};
use meetpoint::Edge;
use meetpoint::edit::{BranchKind, CloneBlocks, EditCfg, EditCode, Editor, Input};
use meetpoint_cranelift::ClifMut;

use crate::harness::{Sample, edited, parse, run};

fn block(number: u32) -> Block {
    Block::from_u32(number)
}

fn edge(from: u32, slot: usize) -> Edge<Block> {
    Edge { from: block(from), slot }
}

fn successors(function: &Function, from: u32) -> Vec<u32> {
    function.block_successors(block(from)).map(Block::as_u32).collect()
}

const TWO_TABLES: &str = "function %f(i32) {
    block0(v0: i32): br_table v0, block1, [block2, block2]
    block1: br_table v0, block1, [block2, block2]
    block2 cold: return
}";

const TWO_CALLS: &str = "function %f(i32) {
    sig0 = () tail
    fn0 = %g sig0
    block0(v0: i32): try_call fn0(), sig0, block1, [ context v0, default: block2 ]
    block1: try_call fn0(), sig0, block1, [ context v0, default: block2 ]
    block2: return
}";

#[test]
fn a_shared_table_changes_for_one_branch_only() {
    for (text, slot) in [(TWO_TABLES, 1), (TWO_CALLS, 0)] {
        let mut function = parse(text);
        let [first, second] = [0, 1].map(|b| function.layout.last_inst(block(b)).unwrap());
        function.dfg.insts[second] = function.dfg.insts[first];
        let after =
            edited(&function, text, |code| _ = code.insert_block(&[edge(1, slot)], block(2)));
        assert_eq!(successors(&after, 0), successors(&function, 0));
        assert_eq!(successors(&after, 1)[slot], 3);
    }
}

#[test]
fn a_shared_call_changes_in_one_slot_only() {
    let mut function = parse(TWO_TABLES);
    for table in function.dfg.jump_tables.values_mut() {
        table.as_mut_slice()[1] = table.as_slice()[0];
    }
    let after = edited(&function, "split", |code| _ = code.insert_block(&[edge(0, 1)], block(2)));
    assert_eq!(successors(&after, 0), [1, 3, 2]);
    assert!(after.layout.is_cold(block(3)));
}

#[test]
fn a_copied_block_has_a_table_of_its_own() {
    for text in [TWO_TABLES, TWO_CALLS] {
        let function = parse(text);
        let after = edited(&function, text, |code| {
            let copy = code.clone_block(block(1));
            code.redirect(Edge { from: copy, slot: 1 }, copy);
        });
        assert_eq!(successors(&after, 1), successors(&function, 1));
        assert_eq!(successors(&after, 3)[1], 3);
    }
}

/// Each value that leaves the loop needs a parameter at its exit.
#[test]
fn a_block_takes_65_535_parameters_and_no_more() {
    for (count, fits) in [(65_535, true), (65_536, false)] {
        let values: String = (1..=count).map(|it| format!("v{it} = ineg v0\n")).collect();
        let reads: String = (1..=count).map(|it| format!("trapz v{it}, user1\n")).collect();
        let mut function = parse(&format!(
            "function %f(i8) {{ block0(v0: i8): jump block1
            block1: {values} brif v0, block1, block2
            block2: {reads} return }}"
        ));
        let mut code = ClifMut::new(&mut function, types::I64);
        meetpoint_passes::lcssa(&mut code);
        assert_eq!(code.check_limits().is_ok(), fits);
        assert!(!fits || function.dfg.num_block_params(block(2)) == count);
    }
}

#[test]
fn the_entry_takes_no_edge_and_never_turns_cold() {
    let function = parse("function %f() { block0: jump block1 \n block1 cold: return }");
    let after = edited(&function, "merge", |code| {
        assert!(!code.can_redirect(edge(0, 0), block(0)));
        code.merge_blocks(block(0), block(1));
    });
    assert_eq!(after.layout.blocks().count(), 1);
}

#[test]
fn a_constant_condition_names_its_slot() {
    let cases = [
        ("i8 0", "brif v1, block1, block1", 1),
        ("i8 -1", "brif v1, block1, block1", 0),
        ("i32 1", "br_table v1, block1, [block1, block1]", 2),
        ("i32 2", "br_table v1, block1, [block1, block1]", 0),
        ("i32 -1", "br_table v1, block1, [block1, block1]", 0),
    ];
    for (constant, branch, slot) in cases {
        let body =
            format!("block0: v0 = iconst.{constant} \n v1 -> v0 \n {branch} \n block1: return");
        edited(&parse(&format!("function %f() {{ {body} }}")), branch, |code| {
            assert_eq!(code.branch_kind(block(0)), BranchKind::Constant(slot), "{body}");
        });
    }
}

#[test]
fn an_undefined_value_of_any_type_can_be_made() {
    for ty in ["i8", "i64", "i128", "f16", "f32", "f64", "f128", "i16x8", "f64x2", "i8x8"] {
        let text =
            format!("function %f({ty}) -> {ty} {{ block0(v0: {ty}): v1 -> v0 \n return v1 }}");
        let replace = |code: &mut ClifMut| {
            code.replace_values(&|value| (value == Value::from_u32(0)).then_some(Input::Undefined));
        };
        assert!(!edited(&parse(&text), ty, replace).to_string().contains("return v1"));
    }
}

#[test]
fn splitting_blocks_keeps_results() {
    for sample in Sample::many(12) {
        let layout = &sample.function.layout;
        let after = edited(&sample.function, "split", |code| {
            layout.blocks().for_each(|b| _ = code.split_block(b, layout.last_inst(b).unwrap()));
        });
        assert_eq!(after.layout.blocks().count(), 2 * layout.blocks().count());
        sample.assert_same_results(&after, "split");
    }
}

#[test]
fn copying_blocks_keeps_results() {
    for sample in Sample::many(24) {
        let after = edited(&sample.function, "clone", |code| {
            let mut editor = Editor::new(code);
            let blocks: Vec<_> = editor.blocks().skip(1).step_by(2).collect();
            let entering: Vec<_> =
                blocks.iter().filter_map(|&b| editor.incoming_edges(b).next()).collect();
            editor.clone_blocks(&blocks, &entering).unwrap();
        });
        sample.assert_same_results(&after, "clone");
    }
}

#[test]
fn a_dispatch_takes_the_slot_of_its_case() {
    let function = parse(
        "function %f(i32, i32) -> i32 {
            block0(v0: i32, v1: i32): br_table v0, block1, [block1, block1]
            block1: jump block2
            block2: v2 = iconst.i32 0 \n return v2
            block3: v3 = iconst.i32 1 \n return v3
            block4: v4 = iconst.i32 2 \n return v4
        }",
    );
    let after = edited(&function, "dispatch", |code| {
        let mut editor = Editor::new(code);
        let selector = editor.add_selector(block(1), |edge| edge.slot);
        editor.make_dispatch(block(1), selector, &[2, 3, 4].map(block), |_, _| Input::Undefined);
    });
    for (index, slot) in [(0, 1), (1, 2), (9, 0)] {
        assert_eq!(run(&after, [index, 0], 99).unwrap(), format!("Return([I32({slot})])"));
    }
}
