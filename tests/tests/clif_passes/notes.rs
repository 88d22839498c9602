//! What lies beside the code, and must follow it: cold marks, value labels and handlers' addresses.

use cranelift_codegen::ir::{
    Block, Function, RelSourceLoc, Value, ValueLabel, ValueLabelAssignments, ValueLabelStart,
};
use meetpoint_cranelift::ClifMut;
use meetpoint_passes as passes;

use crate::harness::{edited, parse, rewritten};

#[test]
fn an_empty_block_that_alone_marks_its_edge_as_cold_stays() {
    let text = "function %f(i8, i64) {
        block0(v0: i8, v1: i64): brif v0, block1, block2
        block1 cold: jump block3
        block2: store v0, v1 jump block3
        block3: return }";
    let blocks = |text: &str| {
        let after = edited(&parse(text), "simplify-cfg", |code| _ = passes::simplify_cfg(code));
        after.layout.blocks().map(|block| after.layout.is_cold(block)).collect::<Vec<_>>()
    };
    assert_eq!(blocks(text), [false, true, false, false]);
    assert_eq!(blocks(&text.replace("block3:", "block3 cold:")), [false, false, true]);
}

#[test]
fn cold_marks_pass_to_merged_and_new_blocks() {
    let cold = |text: &str, pass: fn(&mut ClifMut)| {
        let function =
            parse(&format!("function %f(i8, i64) {{ block0(v0: i8, v1: i64): {text} }}"));
        let after = edited(&function, text, pass);
        after.layout.blocks().map(|block| after.layout.is_cold(block)).collect::<Vec<_>>()
    };
    let chain = "brif v0, block1, block4 block1: store v0, v1 jump block2
        block2 cold: store v0, v1 jump block3 block3: store v0, v1 return block4: return";
    assert_eq!(cold(chain, |code| _ = passes::simplify_cfg(code)), [false, true, false]);
    let critical = "brif v0, block1, block2 block1 cold: brif v1, block2, block3 block2: return block3: return";
    let split = cold(critical, |code| _ = passes::split_critical_edges(code));
    assert_eq!(split, [false, false, true, true, false, false]);
    // One run of the working copy empties the block, and then could bypass it.
    let emptied = "brif v0, block1, block2 block1 cold: v2 = ineg v0 jump block3
        block2: store v0, v1 jump block3 block3: return";
    assert_eq!(cold(emptied, |code| _ = passes::optimize(code)), [false, true, false, false]);
}

const HANDLER: &str = "function %f(i8) -> i64 tail {
    sig0 = () tail
    fn0 = %g sig0
block0(v0: i8):
    v1 = get_exception_handler_address.i64 block2, 0
    v2 = iconst.i8 1
    brif v2, block1, block3
block1:
    jump block2
block2:
    v3 = ineg v0
    try_call fn0(), sig0, block3, [ default: block3 ]
block3:
    return v1
}";

#[test]
fn a_handler_address_follows_its_call() {
    let (function, call) = (parse(HANDLER), Block::from_u32(2));
    let merged = edited(&function, "merge", |code| _ = passes::simplify_cfg(code));
    assert_eq!(merged.layout.blocks().map(Block::as_u32).collect::<Vec<_>>(), [0, 2, 3]);
    let split = rewritten(&function, "split", |editor, origins| {
        let [before, call] = [Block::from_u32(1), call].map(|it| origins.block(it).unwrap());
        assert!(!editor.can_clone(call) && editor.can_clone(before));
        editor.split_block(editor.terminator(call)).unwrap();
    });
    assert!(split.to_string().contains("address.i64 block4, 0"), "{split}");
    let never_called = parse(&HANDLER.replace("i8 1", "i8 0"));
    let removed = edited(&never_called, "sccp", |code| _ = passes::sccp(code)).to_string();
    assert!(!removed.contains("try_call") && !removed.contains("handler"), "{removed}");
}

/// The labels of what `text` returns after `pass`, if each value was labelled with its own number.
fn returned_labels(text: &str, pass: fn(&mut ClifMut)) -> Vec<u32> {
    let mut function: Function = parse(text);
    let own = |value: Value| {
        let (from, label) = (RelSourceLoc::new(0), ValueLabel::from_u32(value.as_u32()));
        (value, ValueLabelAssignments::Starts(vec![ValueLabelStart { from, label }]))
    };
    function.dfg.values_labels = Some(function.dfg.values().map(own).collect());
    let mut after = edited(&function, "labels", pass);
    // Cranelift does this before it compiles, and drops the labels of aliases.
    after.dfg.resolve_all_aliases();
    let last = after.layout.last_block().and_then(|block| after.layout.last_inst(block)).unwrap();
    match after.dfg.values_labels.as_ref().unwrap().get(&after.dfg.inst_args(last)[0]) {
        Some(ValueLabelAssignments::Starts(all)) => {
            all.iter().map(|it| it.label.as_u32()).collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn a_value_gets_the_labels_of_those_that_it_stands_for() {
    let text =
        |body| format!("function %f(i8) -> i8 {{ ss0 = explicit_slot 1 block0(v0: i8): {body} }}");
    let twins = text("v1 = ineg v0 v2 = ineg v0 v3 = ineg v0 return v2");
    assert_eq!(returned_labels(&twins, |code| _ = passes::gvn(code)), [1, 2, 3]);
    let slot = text("v1 = stack_addr.i64 ss0 store v0, v1 v2 = load.i8 v1 return v2");
    assert_eq!(returned_labels(&slot, |code| _ = passes::to_ssa(code)), [0, 2]);
    let sum = text("v1 = iconst.i8 1 v2 = iadd v1, v1 return v2");
    assert_eq!(returned_labels(&sum, |code| _ = passes::sccp(code)), [2]);
    let join = text("jump block1(v0) block1(v1: i8): return v1");
    assert_eq!(returned_labels(&join, |code| _ = passes::simplify_cfg(code)), [0, 1]);
    assert_eq!(returned_labels(&join, |code| _ = passes::from_ssa(code)), [1]);
    let exit = text("jump block1 block1: v1 = ineg v0 brif v1, block1, block2 block2: return v1");
    assert_eq!(returned_labels(&exit, |code| _ = passes::lcssa(code)), [1]);
}
