//! Operations that a pass builds, against Cranelift's interpreter.

use meetpoint::edit::{Editor, Value};
use meetpoint::meaning::{Constant, Flags, Int, Op, Predicate, Type, fold};

use crate::harness::{Sample, parse, rewritten, run};

const WORD: Type = Type::Int(32);

/// Each is described as itself, and gives what the core folds it to.
#[test]
fn every_integer_operation_can_be_built() {
    use Op::*;
    let function = parse("function %f(i32, i32) -> i32 { block0(v0: i32, v1: i32): return v0 }");
    let binary = [
        Add, Sub, Mul, UDiv, SDiv, URem, SRem, And, Or, Xor, Shl, LShr, AShr, UMin, UMax, SMin,
        SMax,
    ];
    let unary = [CountOnes, LeadingZeros, TrailingZeros];
    for op in binary.into_iter().chain(unary).chain([Select]).chain(Predicate::ALL.map(Compare)) {
        let is_compare = matches!(op, Compare(_));
        let ty = if is_compare { Type::Int(8) } else { WORD };
        let picks = &[0, 1, 0][..(1..).find(|&count| op.takes(count)).unwrap()];
        let after = rewritten(&function, "build", |editor, _| {
            let (entry, end) = (editor.entry_blocks()[0], editor.all_instructions()[0]);
            let operands: Vec<_> = picks.iter().map(|&at| editor.joins(entry)[at]).collect();
            let mut result = editor.build(end, op, Flags::NONE, ty, &operands).unwrap();
            if is_compare {
                result = editor.build(end, ZExt, Flags::NONE, WORD, &[result]).unwrap();
            }
            editor.set_operand(end, 0, result);
        });
        rewritten(&after, "read", |it, _| assert_eq!(it.op(it.all_instructions()[0]), op));
        for input in [[-100, 37], [12, -5], [7, 7], [0, 3], [1, 0], [i32::MIN, -1]] {
            // The interpreter traps on this remainder, where every back end gives zero.
            if op == SRem && input[1] == -1 {
                continue;
            }
            let operand = |index: usize| Some(Constant::int(32, input[picks[index]].into()));
            let folded = fold(op, Flags::NONE, ty, 0, operand).and_then(|it| it.as_int()?.to_i64());
            let found = run(&after, input, 99).unwrap();
            let expected = folded.map_or("Trap".into(), |it| format!("Return([I32({it})])"));
            assert!(found.starts_with(&expected), "{op:?} {input:?}: {found}, not {expected}");
        }
    }
}

#[test]
fn a_switch_takes_any_cases_of_any_width() {
    let function = parse(
        "function %f(i32, i32) -> i32 { block0(v0: i32, v1: i32): jump block1(v1) block1(v2: i32): return v2 }",
    );
    for (width, cases) in
        [(32, &[4, 3, 6][..]), (32, &[-1, 0, 1 << 30]), (8, &[1, 2]), (64, &[-2]), (32, &[])]
    {
        let after = rewritten(&function, "switch", |editor, _| {
            let [entry, exit] = Vec::from_iter(editor.layout())[..] else { panic!() };
            let (end, mut selector) = (editor.terminator(entry), editor.joins(entry)[0]);
            if width != 32 {
                let op = if width < 32 { Op::Trunc } else { Op::SExt };
                selector =
                    editor.build(end, op, Flags::NONE, Type::Int(width), &[selector]).unwrap();
            }
            let mut operands = vec![selector];
            operands
                .extend(cases.iter().map(|&it: &i32| editor.integer(Int::new(width, it.into()))));
            let slots: Vec<_> =
                (0..=cases.len()).map(|it| editor.integer(Int::new(32, it as i128))).collect();
            let targets = vec![exit; slots.len()];
            assert!(
                editor
                    .set_terminator(entry, Op::Switch, &operands, &targets, |slot, _| slots[slot])
            );
        });
        for input in cases.iter().copied().chain([-3, 0, 2, 5, 7]) {
            let slot = cases.iter().position(|&case| case == input).map_or(0, |at| at + 1);
            assert_eq!(
                run(&after, [input, 0], 99).unwrap(),
                format!("Return([I32({slot})])"),
                "{after}"
            );
        }
    }
}

/// Makes each operation and branch anew from its description alone.
fn rebuild_all(editor: &mut Editor) -> usize {
    let mut count = 0;
    for inst in editor.all_instructions() {
        let (op, block) = (editor.op(inst), editor.block_of(inst));
        let operands: Vec<Value> = editor.operands_of(inst).collect();
        count += usize::from(match op {
            Op::Jump | Op::Branch | Op::Switch => {
                let targets: Vec<_> = editor.successors_of(block).collect();
                let rows: Vec<Vec<_>> =
                    editor.edges_from(block).map(|it| editor.inputs(it).collect()).collect();
                editor.set_terminator(block, op, &operands, &targets, |slot, at| rows[slot][at])
            }
            // These have more to them than their operands.
            Op::Load | Op::Store => false,
            _ => editor.rebuild(inst, op, editor.flags(inst), &operands),
        });
    }
    count
}

#[test]
fn a_function_that_is_rebuilt_from_its_description_keeps_its_results() {
    for sample in Sample::many(24) {
        let after = rewritten(&sample.function, "rebuild", |it, _| assert!(rebuild_all(it) > 2));
        sample.assert_same_results(&after, "rebuild");
    }
}

#[test]
fn operations_on_floats_are_rebuilt_as_they_were() {
    let conditions = "ord uno eq ne one ueq lt le gt ge ult ule ugt uge".split(' ');
    let compares = conditions.map(|it| format!("fcmp {it} v0, v1"));
    let others =
        ["fadd v0, v1", "fsub v0, v1", "fmul v0, v1", "fdiv v0, v1", "fneg v0", "bitcast.i32 v0"];
    for code in compares.chain(others.map(String::from)) {
        let function = parse(&format!(
            "function %f(f32, f32) {{ block0(v0: f32, v1: f32): v2 = {code} return }}"
        ));
        let after = rewritten(&function, &code, |editor, _| assert_eq!(rebuild_all(editor), 1));
        assert_eq!(after.to_string(), function.to_string());
    }
}
