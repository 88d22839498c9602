//! What machine instructions mean, where LLVM IR has nothing to compare with.

use meetpoint::poison::{Dependence, Hazard, Model, Motion, PoisonInfo, Refusal, Semantics};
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
    %ws_total:_(s32) = G_VECREDUCE_ADD %ws_threes
    %us_widened:_(s64) = G_VECREDUCE_UMAX %ws_threes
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

#[test]
fn a_vector_copy_stays_with_its_lanes() {
    let text = include_str!("../../cases/copy_ahead_of_exec_restore.mir");
    let lowered = text.replace("SI_IF %3, %bb.2,", "S_AND_SAVEEXEC_B64 %3,");
    let copied = text.replace("%4:sreg_64 = SI_IF", "$exec = COPY %3 ;");
    for text in [text, &lowered, &copied] {
        let function = read(text);
        let ((blocks, insts), motion) = (parts(&function), Motion::new(&function, Model::Deferred));
        let conflict = Refusal::Conflict { with: insts[4], dependence: Dependence::Context };
        assert_eq!(motion.may_sink(insts[2], blocks[2]), Err(conflict));

        let scalar = text.replace("%2:vgpr_32", "%2:sreg_32");
        assert_eq!(
            Motion::new(&read(&scalar), Model::Deferred).may_sink(insts[2], blocks[2]),
            Ok(())
        );
    }
}

#[test]
fn a_dereferenceable_load_is_safe_only_while_its_reason_lasts() {
    let assumes = "--- |\n  declare void @llvm.assume(i1)\n...\n";
    let plain = "--- |\n  declare void @free(ptr)\n...\n";
    let call = "CALL64pcrel32 @free, csr_64";
    for (ir, address, between, hazard) in [
        (plain, "COPY $rdi", "", None),
        ("", "COPY $rdi", "", Some(Hazard::UndefinedBehavior)),
        ("", "G_FRAME_INDEX %stack.0", "", None),
        (plain, "COPY $rdi", call, Some(Hazard::UseAfterFree)),
        (plain, "COPY $rdi", "G_FENCE 5, 1", Some(Hazard::UseAfterFree)),
        (assumes, "COPY $rdi", "", Some(Hazard::UndefinedBehavior)),
        (assumes, "G_FRAME_INDEX %stack.0", call, None),
    ] {
        let text = format!(
            "{ir}---\nname: f\nbody: |\n  bb.0:
    %0:_(p0) = {address}
    {between}
    %1:_(s32) = G_LOAD %0 :: (dereferenceable load (s32))
    RET 0\n..."
        );
        let function = read(&text);
        let load = *parts(&function).1.iter().nth_back(1).unwrap();
        let verdict = Motion::new(&function, Model::Deferred).may_speculate(load);
        assert_eq!(verdict.err(), hazard.map(Refusal::Hazard), "{text}");
    }
}

#[test]
fn a_speculated_load_drops_what_it_has_from_metadata() {
    let function = read(
        "--- |\n  declare void @g()\n...\n---\nname: f\nbody: |\n  bb.0:
    %0:_(p0) = COPY $rdi
    %1:_(s32) = G_LOAD %0 :: (dereferenceable invariant load (s32) from %ir.p, !tbaa !0, !range !1)
    %2:_(s32) = G_LOAD %0 :: (dereferenceable invariant load (s32) from constant-pool)
    RET 0\n...",
    );
    let (insts, motion) = (parts(&function).1, Motion::new(&function, Model::Deferred));
    assert_eq!(motion.may_speculate(insts[1]), Err(Refusal::MustDrop { inst: insts[1] }));
    assert_eq!(function.local_promises(insts[1]), ["invariant", "!tbaa", "!range"]);
    assert_eq!(motion.may_speculate(insts[2]), Ok(()));
}

#[test]
fn nothing_passes_a_call_where_one_may_return_twice() {
    for (header, returns_twice) in [
        ("---\nname: f\nexposesReturnsTwice: false", false),
        ("---\nname: f\nexposesReturnsTwice: true", true),
        ("---\nname: f", true),
        ("--- |\n  declare void @g()\n...\n---\nname: f", false),
    ] {
        let text = format!(
            "{header}\nbody: |\n  bb.0:
    %0:_(s32) = G_CONSTANT i32 1
    CALL64pcrel32 @setjmp, csr_64, implicit $rsp
  bb.1:
    RET 0\n..."
        );
        let function = read(&text);
        let ((blocks, insts), motion) = (parts(&function), Motion::new(&function, Model::Deferred));
        let conflict = Refusal::Conflict { with: insts[1], dependence: Dependence::Barrier };
        assert_eq!(motion.may_sink(insts[0], blocks[1]).err(), returns_twice.then_some(conflict));
    }
}

#[test]
fn a_target_is_not_guessed() {
    for (register, is_known) in [("$edi", true), ("$sp", false), ("$r8", false)] {
        let text = format!("bb.0:\n  %0:_(s32) = COPY {register}\n  RET 0\nbb.1:\n  RET 0\n");
        let function = Module::parse(&text).unwrap().functions().next().unwrap().parse();
        assert_eq!(function.is_ok(), is_known, "{register}");
    }
}

/// Each name says what constant the register holds: `n` for none.
#[test]
fn generic_operations_are_those_of_the_vocabulary() {
    let function = read(
        "bb.0:
    successors: %bb.1, %bb.2
    %n_argument:_(s8) = COPY $dil
    %c7:_(s8) = G_CONSTANT i8 7
    %c254:_(s8) = G_CONSTANT i8 -2
    %c9:_(s8) = G_SUB %c7, %c254
    %c36:_(s8) = G_UDIV %c254, %c7
    %c255:_(s8) = G_ASHR %c254, %c7
    %c65534:_(s16) = G_SEXT %c254
    %c5:_(s8), %c1_carry:_(s1) = G_UADDO %c7, %c254
    %c0:_(s1) = G_ICMP intpred(slt), %c7, %c254
    %c1:_(s1) = G_ICMP intpred(ult), %c7, %c254
    %n_wide:_(s32) = G_ICMP intpred(ult), %c7, %c254
    %c9_chosen:_(s8) = G_SELECT %c0, %n_argument, %c9
    %n_undef:_(s8) = G_ADD %c7, undef %c7
    %n_mixed:_(s8) = G_ADD %c7, %c65534
    G_BRCOND %c0, %bb.1
    G_BR %bb.2
bb.1:
    successors: %bb.2
bb.2:
    %n_join:_(s8) = G_PHI %n_argument, %bb.0, %c7, %bb.1
",
    );
    let constants = meetpoint_passes::Constants::new(&meetpoint::code::Analyses::new(&function));
    for value in function.values() {
        let found = constants.get(value).map(|it| it.as_int().unwrap().low_bits());
        let name = function.value_name(value);
        assert_eq!(found, name[2..].split('_').next().unwrap().parse().ok(), "{name}");
    }
}
