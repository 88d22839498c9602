//! Instructions, their flags and their operands.

use meetpoint_llvm::{Flag, Module};

use crate::SYNTAX;

#[test]
fn instructions_show_their_flags_types_and_operands() {
    let expected = [
        "load {Volatile, Atomic} None Some(i32) [%p]",
        "add {Nuw, Nsw} None None [%v, <i8 -1, i8 poison>]",
        "icmp {SameSign} Some(\"ult\") None [%n, ptrtoint (ptr @text to i32)]",
        "call {Tail} None Some(i32) [@pure, %p, undef]",
        "cmpxchg {Weak} None None [%p, 1, %n]",
        "extractvalue {} None None [%pair, 0]",
        "atomicrmw {} Some(\"umax\") None [%p, %old]",
        "fence {} None None []",
        "fadd {Fast} None None [1.0e+00, 0x4000000000000000]",
        "ret {} None None [%real]",
    ];
    let module = Module::parse(SYNTAX).unwrap();
    let function = module.functions().last().unwrap().parse().unwrap();
    let insts: Vec<_> = function.all_instructions().collect();
    for (inst, expected) in insts.iter().zip(expected) {
        let (opcode, flags, predicate) = (inst.opcode().keyword(), inst.flags(), inst.predicate());
        let (ty, operands) = (inst.ty(), inst.operands().collect::<Vec<_>>());
        assert_eq!(format!("{opcode} {flags:?} {predicate:?} {ty:?} {operands:?}"), expected);
    }
    assert_eq!(insts[7].text(), "fence release");
}

#[test]
fn an_unknown_flag_is_noticed() {
    let module = Module::parse("define i1 @f() { %v = icmp tidy eq i8 1, 2 ret i1 %v }").unwrap();
    let function = module.functions().next().unwrap().parse().unwrap();
    assert!(function.all_instructions().next().unwrap().flags().iter().eq([Flag::Unknown]));
}
