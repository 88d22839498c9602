use meetpoint::code::verify;
use meetpoint::ssa::repair;
use meetpoint_reference::ssa::{Atom, Inst, Opcode, Program, check};

use crate::inputs::{parse, programs};

/// What repair should come to: code in which each new definition also writes its original's register.
fn with_registers(program: &Program, pairs: &[(u32, u32)]) -> Program {
    program.edited(|blocks| {
        for block in blocks {
            for &(original, new) in pairs {
                if let Some(at) = block.insts.iter().position(|inst| inst.result == Some(new)) {
                    block
                        .insts
                        .insert(at + 1, Inst::new(Some(original), Opcode::Copy, [new.into()]));
                }
            }
        }
    })
}

#[test]
fn every_use_gets_the_latest_definition() {
    let mut phis = 0;
    for (valid, seed) in programs(Program::in_ssa_form, 12, 2000).zip(0..) {
        // An invoke spoils its register on its other edges, which would hide a new definition.
        let is_plain =
            |&v: &u32| valid.insts().all(|i| i.result != Some(v) || i.opcode != Opcode::Invoke);
        let first = valid.value_count();
        let originals: Vec<u32> = (0..first).filter(is_plain).skip(seed % 3).step_by(3).collect();
        let pairs: Vec<(u32, u32)> =
            originals.iter().chain(&originals).copied().zip(first..).collect();
        let before = valid.edited(|blocks| {
            for &(_, new) in &pairs {
                let (pick, count) = (seed + 7 * new as usize, blocks.len());
                let insts = &mut blocks[pick % count].insts;
                let top = insts.iter().take_while(|inst| inst.opcode == Opcode::Phi).count();
                let inst = Inst::new(Some(new), Opcode::Op, [Atom::Constant(new as u8)]);
                insts.insert(top + pick / count % (insts.len() - top), inst);
            }
        });
        let plan = repair(&before, pairs.iter().copied());
        let after = before.repaired(&plan);
        assert_eq!(verify(&after), [], "{before:?}{after:?}");
        check::same_behavior(&with_registers(&before, &pairs), &after).unwrap();
        phis += plan.phis().len();
    }
    assert!(phis > 500, "only {phis} phis were needed");
}

fn assert_repairs(before: &str, pairs: &[(u32, u32)], after: &str) {
    let before = parse(before);
    assert_eq!(before.repaired(&repair(&before, pairs.iter().copied())), parse(after));
}

#[test]
fn a_definition_on_an_edge_reaches_only_along_that_edge() {
    assert_repairs(
        "b0(v0): v1 = invoke b1 b2
         b1: v2 = phi b0:v0 b2:v0; return v0 v2
         b2: print v0; jump b1",
        &[(0, 1)],
        "b0(v0): v1 = invoke b1 b2
         b1: v3 = phi b0:v1 b2:v0; v2 = phi b0:v1 b2:v0; return v3 v2
         b2: print v0; jump b1",
    );
}

#[test]
fn a_duplicated_block_is_joined_even_if_the_original_is_gone() {
    assert_repairs(
        "b0: branch b1 b2 b3\nb1: v1 = op; jump b3\nb2: v2 = op; jump b3\nb3: return v0",
        &[(0, 1), (0, 2)],
        "b0: branch b1 b2 b3\nb1: v1 = op; jump b3\nb2: v2 = op; jump b3
         b3: v3 = phi b0:undef b1:v1 b2:v2; return v3",
    );
}

#[test]
fn a_new_definition_may_read_the_old_one() {
    assert_repairs(
        "b0(v0): jump b1\nb1: v1 = op v0; branch b1 b2\nb2: return v0",
        &[(0, 1), (8, 9)],
        "b0(v0): jump b1\nb1: v2 = phi b0:v0 b1:v1; v1 = op v2; branch b1 b2\nb2: return v1",
    );
}
