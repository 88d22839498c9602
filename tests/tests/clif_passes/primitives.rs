//! Edits of the working copy one by one, where Cranelift has a trap for them.

use cranelift_codegen::ir::{Block, Function, Value, types};
use meetpoint::edit::{self, Editor, ValueBuilder};
use meetpoint::meaning::{Int, Type};
use meetpoint::{Dense, Edge};
use meetpoint_cranelift::{BlockNumbering, ClifMut, EntityIndex};

use crate::harness::{Sample, edited, parse, rewritten, run};

fn block(number: u32) -> Block {
    Block::from_u32(number)
}

/// The block at this place in the layout.
fn nth(editor: &Editor, index: usize) -> edit::Block {
    editor.layout().nth(index).unwrap()
}

fn edge(editor: &Editor, from: usize, slot: usize) -> Edge<edit::Block> {
    Edge { from: nth(editor, from), slot }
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
        let after = rewritten(&function, text, |it, _| _ = it.split_edge(edge(it, 1, slot)));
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
    let after = rewritten(&function, "split", |it, _| _ = it.split_edge(edge(it, 0, 1)));
    assert_eq!(successors(&after, 0), [1, 3, 2]);
    assert!(after.layout.is_cold(block(3)));
}

#[test]
fn a_copied_block_has_a_table_of_its_own() {
    for text in [TWO_TABLES, TWO_CALLS] {
        let function = parse(text);
        let after = rewritten(&function, text, |editor, _| {
            let original = nth(editor, 1);
            let copy = editor.clone_blocks(&[original], &[]).unwrap()[original];
            assert!(editor.redirect_edge(Edge { from: copy, slot: 1 }, copy, &[]));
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
        let outcome = meetpoint_passes::lcssa(&mut ClifMut::new(&mut function, types::I64));
        assert_eq!(outcome.err().map(|refusal| refusal.block), (!fits).then_some(Some(block(2))));
        assert_eq!(function.dfg.num_block_params(block(2)), if fits { count } else { 0 });
    }
}

#[test]
fn the_entry_takes_no_edge_and_never_turns_cold() {
    let function = parse("function %f() { block0: jump block1 \n block1 cold: return }");
    let after = rewritten(&function, "merge", |editor, _| {
        assert!(!editor.can_redirect(edge(editor, 0, 0), nth(editor, 0)));
        assert!(editor.merge_successor(nth(editor, 0)));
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
        rewritten(&parse(&format!("function %f() {{ {body} }}")), branch, |editor, _| {
            assert_eq!(editor.taken_edge(nth(editor, 0)), Some(edge(editor, 0, slot)), "{body}");
        });
    }
}

#[test]
fn an_undefined_value_of_any_type_can_be_made() {
    for ty in ["i8", "i64", "i128", "f16", "f32", "f64", "f128", "i16x8", "f64x2", "i8x8"] {
        let text =
            format!("function %f({ty}) -> {ty} {{ block0(v0: {ty}): v1 -> v0 \n return v1 }}");
        let after = rewritten(&parse(&text), ty, |editor, origins| {
            let argument = origins.value(Value::from_u32(0)).unwrap();
            let undefined = editor.undefined(editor.ty(argument));
            editor.replace_value(argument, undefined);
        });
        let text = after.to_string();
        assert!(!text.contains("return v1") && !text.contains("return v0"), "{text}");
    }
}

#[test]
fn splitting_blocks_keeps_results() {
    for sample in Sample::many(12) {
        let layout = &sample.function.layout;
        let after = rewritten(&sample.function, "split", |editor, _| {
            for block in Vec::from_iter(editor.layout()) {
                editor.split_block(editor.terminator(block)).unwrap();
            }
        });
        assert_eq!(after.layout.blocks().count(), 2 * layout.blocks().count());
        sample.assert_same_results(&after, "split");
    }
}

#[test]
fn copying_blocks_keeps_results() {
    for sample in Sample::many(24) {
        let after = rewritten(&sample.function, "clone", |editor, _| {
            let blocks: Vec<_> = editor.layout().skip(1).step_by(2).collect();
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
    let after = rewritten(&function, "dispatch", |editor, _| {
        let (from, targets) = (nth(editor, 1), [2, 3, 4].map(|index| nth(editor, index)));
        let cases = [0, 1, 2].map(|case| editor.integer(Int::new(32, case)));
        let selector = editor.add_typed_join(from, Type::Int(32), |_, edge| cases[edge.slot]);
        assert!(editor.make_dispatch(from, selector, &targets, |_, _| unreachable!()));
    });
    for (index, slot) in [(0, 1), (1, 2), (9, 0)] {
        assert_eq!(run(&after, [index, 0], 99).unwrap(), format!("Return([I32({slot})])"));
    }
}

#[test]
fn a_constant_is_made_once_outside_loops_and_a_dead_one_goes() {
    let text = "function %f(i32) -> i32 {
        block0(v0: i32): v1 = iconst.i32 7 \n brif v0, block1, block3
        block1: jump block2(v0)
        block2(v2: i32): v3 = iconst.i32 1 \n v4 = iadd v3, v2 \n v5 = iconst.i32 1 \n v6 = isub v4, v5
            brif v6, block2(v4), block3
        block3: return v0
    }";
    let after = edited(&parse(text), "dce", |code| assert!(meetpoint_passes::dce(code)));
    let (text, home) = (after.to_string(), after.layout.first_inst(block(1)).unwrap());
    assert_eq!(after.dfg.display_inst(home).to_string(), "v3 = iconst.i32 1");
    assert!(text.matches("iconst").count() == 1 && text.contains(" v3, v2"), "{text}");
}

#[test]
fn a_placeholder_is_no_half_of_a_constant() {
    let function = parse(
        "function %f(i64) -> i128 { block0(v0: i64): jump block1
        block1: v1 = iconst.i64 0 \n v2 = iconst.i64 5 \n v3 = iconcat v1, v2 \n return v3 }",
    );
    let mut builder =
        ValueBuilder::<BlockNumbering, Dense<usize>, Dense<Value, EntityIndex>>::new(block(0));
    builder.write(block(0), 0, Value::from_u32(0));
    builder.add_edge(Edge { from: block(0), slot: 0 }, block(1));
    assert_eq!(builder.read(block(1), 0, || Value::from_u32(1)), Value::from_u32(1));
    builder.seal(block(1));
    let after = edited(&function, "build", |code| builder.finish(code).unwrap()).to_string();
    assert!(after.contains(" v0, v2") && after.matches("iconst").count() == 1, "{after}");
}
