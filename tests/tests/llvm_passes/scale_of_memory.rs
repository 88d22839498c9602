//! `sroa` and `dse` on shapes so large that anything quadratic would not finish.

use meetpoint::edit::Editor;
use meetpoint::meaning::Op;
use meetpoint_llvm::Module;

use crate::{pipeline, repeat};

const SIZE: usize = 100_000;

/// For each pass: how many slots, loads, stores and copies it leaves of `body`.
#[track_caller]
fn assert_left(body: &str, expected: [(&str, [usize; 4]); 2]) {
    let text = format!(
        "declare void @use(i32)\ndeclare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
         define void @f(ptr noalias %p, ptr noalias %q, i32 %x, i1 %c) {{\n{body}ret void\n}}\n"
    );
    let (module, mut editor) = (Module::parse(&text).unwrap(), Editor::default());
    let function = module.functions().next().unwrap().parse().unwrap();
    let found = expected.map(|(pass, _)| {
        editor.read(&function).unwrap();
        pipeline(pass).run(&mut editor).unwrap();
        let insts = editor.all_instructions();
        let count = |op| insts.iter().filter(|&&inst| editor.op(inst) == op).count();
        (pass, [Op::Slot, Op::Load, Op::Store, Op::CopyMemory].map(count))
    });
    assert_eq!(found, expected);
}

fn copy(to: &str, from: &str, length: usize) -> String {
    format!("call void @llvm.memcpy.p0.p0.i64(ptr {to}, ptr {from}, i64 {length}, i1 false)\n")
}

/// A slot of `count` words, with the address of each.
fn words(count: usize) -> String {
    let addresses = repeat(count, |i| format!("%a{i} = getelementptr i32, ptr %s, i64 {i}\n"));
    format!("%s = alloca [{count} x i32]\n{addresses}")
}

fn read(number: usize, address: &str) -> String {
    format!("%v{number} = load i32, ptr {address}\ncall void @use(i32 %v{number})\n")
}

#[test]
fn one_small_slot_with_very_many_accesses() {
    let accesses = repeat(SIZE / 2, |i| {
        format!("store i32 {i}, ptr %a{}\n", i % 8)
            + &read(i, &format!("%a{}", i.saturating_sub(3) % 8))
    });
    assert_left(&(words(8) + &accesses), [("sroa", [0; 4]), ("dse", [0; 4])]);
}

/// Each store is far from its load, so that every search runs out of its budget.
#[test]
fn one_large_slot_with_very_many_accesses() {
    let half = SIZE / 2;
    let stores = repeat(half, |i| format!("store i32 %x, ptr %a{i}\n"));
    let loads = repeat(half, |i| read(i, &format!("%a{i}")));
    let expected = [("sroa", [1, half, half, 0]), ("dse", [1, half, half, 0])];
    assert_left(&(words(half) + &stores + &loads), expected);
}

#[test]
fn very_many_slots() {
    let slots = repeat(SIZE, |i| format!("%s{i} = alloca i64\n"));
    let accesses =
        repeat(SIZE, |i| format!("store i64 {i}, ptr %s{i}\n") + &read(i, &format!("%s{i}")));
    assert_left(&(slots + &accesses), [("sroa", [0; 4]), ("dse", [0; 4])]);
}

fn chain_of_copies(length: usize) -> String {
    let slots = repeat(SIZE, |i| format!("%s{i} = alloca [{length} x i8]\n"));
    let links = repeat(SIZE - 1, |i| copy(&format!("%s{}", i + 1), &format!("%s{i}"), length));
    slots + &copy("%s0", "%p", length) + &links + &copy("%q", &format!("%s{}", SIZE - 1), length)
}

#[test]
fn a_long_chain_of_small_copies() {
    assert_left(&chain_of_copies(8), [("sroa", [0, 1, 1, 0]), ("dse", [0, 0, 0, 1])]);
}

#[test]
fn a_long_chain_of_large_copies() {
    assert_left(&chain_of_copies(4096), [("sroa", [SIZE, 0, 0, SIZE + 1]), ("dse", [0, 0, 0, 1])]);
}
