//! What machine instructions mean, where LLVM IR has nothing to compare with.

use meetpoint::poison::{Dependence, Hazard, Model, Motion, PoisonInfo, Refusal};
use meetpoint_mir::{Block, Function, Inst, Module};

use crate::llvm::letters;

fn read(text: &str) -> Function<'_> {
    Module::parse(text).unwrap().functions().next().unwrap().parse().unwrap()
}

fn parts(function: &Function<'_>) -> (Vec<Block>, Vec<Inst>) {
    (function.layout().collect(), function.all_instructions().map(|inst| inst.id()).collect())
}

/// The names are verdicts, as in the tests of LLVM IR.
#[test]
fn each_register_gets_the_verdict_in_its_name() {
    let function = read(
        "---
name: f
body: |
  bb.0:
    %pus_argument:_(s32) = COPY $edi
    %ws_x:_(s32) = G_FREEZE %pus_argument
    %us_generic:_(s32) = G_IMPLICIT_DEF
    %us_target:gr32 = IMPLICIT_DEF
    %us_operand:_(s32) = G_ADD %ws_x, undef %ws_x
    %us_upper:_(s64) = G_ANYEXT %ws_x
    %ws_slot:_(p0) = G_FRAME_INDEX %stack.0
    %pus_safe:_(s32) = G_LOAD %ws_slot :: (dereferenceable load (s32))
    %pu_load:_(s32) = G_LOAD %ws_slot :: (load (s32))
    %pu_vague:_(s32) = G_LOAD %ws_slot
    %ws_three:_(s32) = G_CONSTANT i32 3
    %ws_threes:_(<2 x s32>) = G_BUILD_VECTOR %ws_three, %ws_three
    %ws_shifted:_(<2 x s32>) = G_SHL %ws_threes, %ws_threes
    %ws_divided:_(<2 x s32>) = G_SDIV %ws_threes, %ws_threes
    %ps_lane:_(s32) = G_EXTRACT_VECTOR_ELT %ws_threes, %ws_three
    %pu_twice:_(s32) = G_CONSTANT i32 1
    %pu_twice:_(s32) = G_CONSTANT i32 0
    %u_quotient:_(s32) = G_UDIV %ws_x, %us_generic
    %pus_shift:_(s32) = G_SHL %ws_x, %pu_twice
    %w_flags:gr32 = ADD32rr %ws_x, %ws_x, implicit-def dead $eflags
    %p_flags:gr32 = nsw ADD32rr %ws_x, %ws_x, implicit-def dead $eflags
    %pu_unknown:gr32 = POPCNT32rr %ws_x, implicit-def dead $eflags
    RET 0
...",
    );
    let info = PoisonInfo::new(&function, Model::Deferred);
    for inst in parts(&function).1 {
        let Some(result) = function.instruction(inst).operands()[0].as_register() else { continue };
        let value = result.value().unwrap();
        let found = letters(|flaw| info.may_be(value, flaw), info.is_speculatable(inst));
        let name = function.value_name(value);
        assert_eq!(name[1..].split('_').next(), Some(&*found), "{name}");
    }
}

#[test]
fn arithmetic_leaves_an_irreducible_loop_only_for_where_the_flags_are_dead() {
    let function = read(
        "---
name: f
body: |
  bb.0:
    %0:gr32 = COPY $edi
    JMP_1 %bb.1
  bb.1:
    TEST32rr %0, %0, implicit-def $eflags
    JCC_1 %bb.3, 4, implicit $eflags
  bb.2:
    %1:gr32 = ADD32ri %0, 7, implicit-def dead $eflags
    %2:gr32 = SUB32rr %1, %0, implicit-def dead $eflags
    CMP32rr %2, %0, implicit-def $eflags
    JCC_1 %bb.4, 4, implicit $eflags
  bb.3:
    JMP_1 %bb.2
  bb.4:
    RET 0
...",
    );
    let (motion, (blocks, insts)) = (Motion::new(&function, Model::Deferred), parts(&function));
    let (add, sub, compare) = (insts[4], insts[5], insts[6]);
    assert_eq!([blocks[2], blocks[3]].map(|header| motion.invariants(header)).concat(), [add, sub]);
    assert_eq!(motion.may_hoist(add, blocks[0]), Ok(()));
    assert_eq!(motion.may_hoist(add, blocks[1]), Err(Refusal::RegisterLive { reader: insts[3] }));
    assert_eq!(motion.may_remove(compare), Err(Refusal::Hazard(Hazard::WritesRegister)));
    let tested = motion.may_hoist_branch(insts[7], blocks[0]);
    assert!(matches!(tested, Err(Refusal::Conflict { dependence: Dependence::Register, .. })));
}

#[test]
fn registers_that_overlap_keep_their_order() {
    let cases = [
        ("x86_64", "$al", "$rax", true),
        ("x86_64", "$r8d", "$r8b", true),
        ("x86_64", "$xmm1", "$zmm1", true),
        ("x86_64", "$eax", "$ecx", false),
        ("aarch64", "$w29", "$fp", true),
        ("aarch64", "$q0_q1", "$d1", true),
        ("aarch64", "$x0", "$d0", false),
        ("aarch64", "$xzr", "$wzr", false),
        // Nothing is known of this target's registers.
        ("riscv64", "$x10", "$x11", true),
    ];
    for (triple, written, then_read, overlap) in cases {
        let text = format!(
            "--- |\n  target triple = \"{triple}\"\n...\n---\nname: f\nbody: |\n  bb.0:
    {written} = IMPLICIT_DEF\n    %0:_(s8) = COPY {then_read}\n...\n"
        );
        let function = read(&text);
        let insts = parts(&function).1;
        let conflict = Refusal::Conflict { with: insts[1], dependence: Dependence::Register };
        let answer = Motion::new(&function, Model::Deferred).may_swap(insts[0], insts[1]);
        assert_eq!(answer.err(), overlap.then_some(conflict), "{written} {then_read}");
    }
}

#[test]
fn nothing_is_hoisted_out_of_a_landing_pad() {
    let function = read(
        "---
name: f
body: |
  bb.0:
    successors: %bb.1, %bb.2
    EH_LABEL <mcsymbol a>
    CALL64pcrel32 @g, csr_64
    EH_LABEL <mcsymbol b>
    JMP_1 %bb.1
  bb.1:
    RET 0
  bb.2 (landing-pad):
    successors: %bb.3
    EH_LABEL <mcsymbol c>
  bb.3:
    %0:gr32 = MOV32ri 1
    RET 0
...",
    );
    let (blocks, insts) = parts(&function);
    let answer = Motion::new(&function, Model::Deferred).may_hoist(insts[6], blocks[0]);
    assert_eq!(answer, Err(Refusal::NoRoom { leader: insts[0] }));
}
