//! Forms that only LLVM 14 or LLVM 23 has, which LLVM 22 cannot check for us.

use meetpoint_llvm::{Module, OperandKind};

use crate::{CYTRON, Writer, is_in_ssa_form, outlines};

const LLVM_23: &str = include_str!("llvm23_syntax.ll");

const FLOATS: [&str; 8] = [
    "f0x3F490FDB",
    "0x1.8p+3",
    "+nan(0x1)",
    "-snan(0x2A)",
    "-0x1.Ap-2",
    "+inf",
    "f0x7F7FFFFF",
    "f0x3F060A92",
];

#[test]
fn llvm_23_is_read() {
    let edges = "entry > again done; again > done; done >";
    assert_eq!(outlines(LLVM_23).unwrap(), [format!("forms: {edges}"), format!("more: {edges}")]);
    assert!(is_in_ssa_form(LLVM_23));
    let module = Module::parse(LLVM_23).unwrap();
    let functions: Vec<_> = module.functions().map(|it| it.parse().unwrap()).collect();
    let insts = || functions.iter().flat_map(|function| function.all_instructions());
    assert!(insts().filter_map(|inst| inst.predicate()).eq(["add", "fadd"]));
    let operands = insts().flat_map(|inst| inst.operands());
    let literals = operands.filter(|it| it.kind() == OperandKind::Literal).map(|it| it.text());
    assert_eq!(literals.collect::<Vec<_>>(), [&FLOATS[..], &["1", "0"]].concat());
}

#[test]
fn llvm_23_keeps_its_constants_through_the_writers() {
    let promoted = CYTRON.apply(LLVM_23).unwrap();
    assert!(promoted.contains("phi double [ -snan(0x2A), %entry ], [ -0x1.Ap-2, %again ]"));
    let demoted = Writer::FromSsa.apply(&Writer::Dce.apply(&promoted).unwrap()).unwrap();
    assert!(demoted.contains("%r.slot = alloca b32") && !demoted.contains(" phi "));
    assert!(FLOATS.iter().all(|float| demoted.contains(float)) && is_in_ssa_form(&demoted));
}

#[test]
fn typed_pointers_can_be_asked_for() {
    let text = "define i8 @f(ptr %p) { a: br label %b b: %v = phi i8 [ 1, %a ] ret i8 %v }";
    let module = Module::parse(text).unwrap().with_typed_pointers();
    let rewrite =
        crate::Writer::FromSsa.rewrite(&module.functions().next().unwrap().parse().unwrap());
    let written = module.write([rewrite.unwrap()]);
    assert!(written.contains("store i8 1, i8* %v.slot"), "{written}");
}
