use meetpoint::Edge;
use meetpoint::ssa::{CopyPlace, DestructError, Method, construct, destruct};
use meetpoint_reference::ssa::{Atom, Inst, Joins, Opcode, Program, check, definitions};

use crate::builder::takes_no_address;
use crate::inputs::{parse, programs};

/// Whether the edge has one of the three things that can defeat copies before a branch.
fn is_awkward(program: &Program, edge: Edge<usize>) -> bool {
    let block = &program.blocks()[edge.from];
    let target = &block.targets[edge.slot];
    let phis = program.blocks()[target.block].insts.iter();
    let inputs = phis.flat_map(|phi| phi.sources.iter().zip(&phi.inputs));
    let inputs = inputs.filter(|(from, _)| **from == edge.from).map(|(_, input)| input);
    let mark = block.insts.iter().position(|inst| inst.opcode == Opcode::Mark);
    let late = &block.insts[mark.unwrap_or(block.insts.len() - 1)..];
    let is_late =
        |atom: &Atom| atom.value().is_some_and(|v| late.iter().any(|i| i.result == Some(v)));
    let mut twins = block.targets.iter().filter(|t| t.is_fixed && t.block == target.block);
    let has_part = target.arguments.iter().any(|atom| matches!(atom, Atom::Low(_)));
    target.is_fixed
        && (inputs.chain(&target.arguments).any(|atom| *atom == Atom::Made || is_late(atom))
            || twins
                .any(|t| !std::ptr::eq(t, target) && (has_part || t.arguments != target.arguments)))
}

#[test]
fn leaving_ssa_form_preserves_behaviour_and_register_classes() {
    let (mut done, mut refused) = (0, 0);
    let classes = [1, 1, 2, 1, 0].into_iter().cycle();
    for (program, count) in programs(Program::in_ssa_form, 10, 8000).zip(classes) {
        let before = program.with_register_classes(count);
        match destruct(&before) {
            Ok(plan) => {
                let after = before.destructed(&plan);
                check::same_behavior(&before, &after).unwrap();
                assert!(after.insts().all(|inst| inst.opcode != Opcode::Phi));
                let class = |value: u32| value.checked_rem(count).unwrap_or(value);
                assert!((0..before.value_count()).all(|v| class(plan.rename(v)) == class(v)));
                let webs = definitions::phi_webs(&before);
                let web = |value: u32| webs[value as usize];
                assert!((0..before.value_count()).all(|v| web(plan.rename(v)) == web(v)));
                done += 1;
            }
            Err(DestructError::Unsplittable { edge, .. }) => {
                assert!(is_awkward(&before, edge), "{edge:?} in\n{before}");
                refused += 1;
            }
            Err(DestructError::EntryParameter { block, .. }) => {
                let mut targets = before.blocks().iter().flat_map(|block| &block.targets);
                assert!(count == 0 || targets.any(|t| t.is_fixed), "b{block} in\n{before}");
                refused += 1;
            }
            Err(error) => panic!("{error} in\n{before}"),
        }
    }
    assert!(done > 3 * refused, "{done} done and {refused} refused");
}

/// With no copies folded, the versions of a variable never overlap, so they can all be merged.
#[test]
fn a_round_trip_of_plain_variables_copies_only_constants() {
    for slots in programs(Program::with_slots, 14, 1000).filter(takes_no_address) {
        let first = slots.value_count();
        let before = slots.edited(|blocks| {
            let mut results = first..;
            for block in blocks {
                for at in (0..block.insts.len()).rev() {
                    if block.insts[at].opcode == Opcode::Store {
                        let result = results.next();
                        let old = std::mem::replace(
                            &mut block.insts[at].inputs[1],
                            result.unwrap().into(),
                        );
                        block.insts.insert(at, Inst::new(result, Opcode::Op, [old]));
                    }
                }
            }
        });
        let ssa = before.promoted(&construct(&before, Method::Cytron), Joins::Parameters);
        let after = ssa.destructed(&destruct(&ssa).unwrap());
        check::same_behavior(&before, &after).unwrap();
        let mut copies = after.insts().filter(|inst| inst.opcode == Opcode::Copy);
        assert!(copies.all(|copy| copy.inputs == [Atom::Undefined]), "{ssa:?}{after:?}");
    }
}

fn assert_destructs(before: &Program, after: &str) {
    let found = before.destructed(&destruct(before).unwrap());
    assert_eq!(found.with_register_classes(1), parse(after));
}

#[test]
fn the_copy_that_naive_translation_loses_is_kept() {
    let before = |mark| {
        parse(&format!(
            "b0(v0): jump b1\nb1: v1 = phi b0:v0 b1:v2; v2 = op v1; branch b1{mark} b2\nb2: return v1"
        ))
    };
    assert_destructs(
        &before(""),
        "b0(v0): jump b1\nb1: v2 = op v0; branch b3 b2\nb2: return v0\nb3: v0 = copy v2; jump b1",
    );
    assert_destructs(
        &before("!"),
        "b0(v0): jump b1\nb1: v1 = copy v0; v0 = op v1; branch b1! b2\nb2: return v1",
    );
}

#[test]
fn a_rotation_takes_one_temporary() {
    assert_destructs(
        &parse("b0(v0 v1 v2): jump b1(v0 v1 v2)\nb1(v3 v4 v5): print v3; jump b1(v4 v5 v3)"),
        "b0(v0 v1 v2): jump b1
         b1: print v0; v6 = copy v0; v0 = copy v1; v1 = copy v2; v2 = copy v6; jump b1",
    );
}

#[test]
fn an_early_result_does_not_take_the_register_of_an_input() {
    let copies = |opcode| {
        let text = format!("b0(v0): jump b1(v0)\nb1(v1): v2 = {opcode} v1; jump b1(v2)");
        destruct(&parse(&text)).unwrap().copies().len()
    };
    assert_eq!((copies("op"), copies("early")), (0, 1));
}

#[test]
fn values_that_cannot_share_go_through_one_temporary_for_each_phi() {
    let before = parse("b0(v0): branch b1 b2\nb1: jump b2\nb2: v1 = phi b0:v0 b1:4; return v1");
    assert_destructs(
        &before.with_register_classes(0),
        "b0(v0): branch b1 b3
         b1: v2 = copy 4; jump b2
         b2: v1 = copy v2; return v1
         b3: v2 = copy v0; jump b2",
    );
}

#[test]
fn the_result_of_a_branch_is_copied_on_its_edge_or_coalesced_or_refused() {
    let program = |mark| {
        parse(&format!(
            "b0: v0 = invoke b2{mark} b1\nb1: jump b2\nb2: v1 = phi b0:v0 b1:4; return v1"
        ))
    };
    let edge = Edge { from: 0, slot: 0 };
    let split = destruct(&program("").with_register_classes(2)).unwrap();
    assert_eq!(split.copies()[0].place, CopyPlace::Edge(edge));
    assert_eq!(destruct(&program("!")).unwrap().rename(1), 0);
    let error = destruct(&program("!").with_register_classes(2)).unwrap_err();
    assert_eq!(error, DestructError::Unsplittable { edge, value: 1 });
    assert_eq!(
        error.to_string(),
        "value 1 needs a copy on an edge from block 0 that cannot be split"
    );
}

#[test]
fn code_that_is_not_in_ssa_form_is_refused() {
    let error = destruct(&parse("b0: jump b1\nb1: v0 = phi; return v0")).unwrap_err();
    assert!(matches!(error, DestructError::NotSsa(_)) && error.block() == 1);
}
