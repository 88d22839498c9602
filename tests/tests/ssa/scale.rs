//! Huge functions on a small stack. Anything quadratic would not finish.

use meetpoint::code::{Liveness, Point, verify};
use meetpoint::ssa::{Method, Reaching, construct, destruct, repair};
use meetpoint_reference::Shape;
use meetpoint_reference::ssa::{Atom, Block, Inst, Joins, Opcode, Program, Target};

use crate::builder::{Sealing, build, takes_no_address};

fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(256 << 10).spawn(test).unwrap().join().unwrap();
}

/// Takes `shape` into SSA form in three ways, and out again.
fn round_trip(shape: Shape, blocks: usize) {
    let graph = shape.graph(blocks);
    let mut programs = (0..).map(|seed| Program::with_slots(&graph, seed));
    let before = programs.find(|p| takes_no_address(p) && p.slot_count() == 2).unwrap();
    let printed = before.run(1, 1000).printed;
    let agrees = |program: &Program| program.run(1, 2000).printed.starts_with(&printed);

    let [cytron, braun] = [Method::Cytron, Method::Braun].map(|method| construct(&before, method));
    assert!(cytron.phis() == braun.phis(), "{}", shape.name());
    assert!(agrees(&build(&before, Sealing::AtOnce, Joins::Parameters)), "{}", shape.name());
    let ssa = before.promoted(&cytron, Joins::Phis);
    assert!(agrees(&ssa.destructed(&destruct(&ssa).unwrap())), "{}", shape.name());
}

#[test]
#[ignore = "takes long"]
fn every_hard_shape_makes_the_round_trip() {
    on_a_small_stack(|| Shape::ALL.iter().for_each(|&shape| round_trip(shape, 10_000)));
}

#[test]
#[ignore = "takes minutes"]
fn slow_every_hard_shape_makes_the_round_trip_at_a_million_blocks() {
    on_a_small_stack(|| Shape::ALL.iter().for_each(|&shape| round_trip(shape, 1_000_000)));
}

/// `shape`, in which the entry writes `count` slots, and an exit reads them.
fn with_long_lives(shape: &str, blocks: usize, count: u32) -> Program {
    let graph = Shape::named(shape).unwrap().graph(blocks);
    let block = |index| {
        let targets: Vec<_> = graph.successors(index).iter().copied().map(Target::new).collect();
        let opcode = if targets.is_empty() { Opcode::Return } else { Opcode::Branch };
        Block::new(vec![Inst::new(None, opcode, [])], targets)
    };
    let mut blocks: Vec<Block> = graph.blocks().map(block).collect();
    let write = |v| {
        [
            Inst::new(Some(v), Opcode::Op, []),
            Inst::new(None, Opcode::Store, [Atom::Slot(v), v.into()]),
        ]
    };
    blocks[0].insts.splice(..0, (0..count).flat_map(write));
    let exit = blocks.iter_mut().find(|block| block.targets.is_empty()).unwrap();
    exit.insts[0].inputs.extend((count..2 * count).map(Atom::Value));
    exit.insts
        .splice(..0, (0..count).map(|v| Inst::new(Some(count + v), Opcode::Load, [Atom::Slot(v)])));
    Program::new(vec![0], blocks)
}

/// Their live sets hold 10¹¹ members in all.
#[test]
#[ignore = "takes long"]
fn many_values_can_live_through_a_million_blocks() {
    on_a_small_stack(|| {
        let before = with_long_lives("loop-nest", 1_000_000, 100_000);
        // Braun's searches run out of budget here, so this covers both methods.
        let ssa = before.promoted(&construct(&before, Method::Braun), Joins::Phis);
        assert_eq!(verify(&ssa), []);
        let liveness = Liveness::new(&ssa);
        assert_eq!(liveness.live_in(500_000).count(), 100_000);
        assert!(liveness.path_to_use(7, Point::Start(500_000)).unwrap().blocks.len() > 1000);
        assert_eq!(repair(&ssa, [(1, 2)]).rewrites().len(), 1);
    });
}

/// Each of 50,000 steps writes a slot, under a frontier of all the later labels, and the last step
/// reads them all. Live ranges and frontiers both have 10⁹ members in all, yet no phi is needed.
#[test]
fn many_slots_can_be_written_along_a_ladder_of_gotos() {
    const STEPS: u32 = 50_000;
    let mut blocks = with_long_lives("cleanup-ladder", 2 * STEPS as usize, 0).blocks().to_vec();
    for slot in 0..STEPS {
        let store = Inst::new(None, Opcode::Store, [Atom::Slot(slot), Atom::Constant(slot as u8)]);
        blocks[slot as usize].insts.insert(0, store);
    }
    let last = &mut blocks[STEPS as usize - 1].insts;
    last.splice(
        1..1,
        (0..STEPS).map(|slot| Inst::new(Some(slot), Opcode::Load, [Atom::Slot(slot)])),
    );
    last.last_mut().unwrap().inputs = vec![7.into()];
    let before = Program::new(vec![0], blocks);
    on_a_small_stack(move || {
        for method in [Method::Cytron, Method::Braun] {
            let plan = construct(&before, method);
            assert_eq!(plan.phis(), []);
            assert_eq!(plan.replacement(7.into()), Some(Reaching::Value(Atom::Constant(7))));
        }
        let built = build(&before, Sealing::AtOnce, Joins::Phis);
        assert_eq!(built.blocks()[STEPS as usize - 1].insts[0].inputs, [Atom::Constant(7)]);
    });
}

#[test]
#[ignore = "takes long"]
fn one_read_can_search_a_million_blocks() {
    on_a_small_stack(|| {
        let before = with_long_lives("diamond-chain", 1_000_000, 1);
        assert_eq!(
            construct(&before, Method::Braun).replacement(1.into()),
            Some(Reaching::Value(0.into()))
        );
        let built = build(&before, Sealing::Never, Joins::Phis);
        assert_eq!(
            built.insts().find(|inst| inst.opcode == Opcode::Return).unwrap().inputs,
            [0.into()]
        );
    });
}

/// A ladder whose rungs each leave for a return of their own, with many values live along it that
/// all feed phis at its foot. In the line of blocks their ranges fall into 10⁸ pieces.
#[test]
fn values_with_shattered_ranges_are_copied_rather_than_traced() {
    const COUNT: usize = 10_000;
    let values =
        |first: usize| (first..first + COUNT).map(|v| format!("v{v} ")).collect::<String>();
    let mut text = format!("b0({}): jump b1\n", values(0));
    for rung in (1..2 * COUNT).step_by(2) {
        text += &format!("b{rung}: branch b{} b{}\nb{0}: return\n", rung + 1, rung + 2);
    }
    let foot = 2 * COUNT + 1;
    text += &format!("b{foot}: jump b{}({})\n", foot + 1, values(0));
    text += &format!("b{}({}): return {1}", foot + 1, values(COUNT));
    let before: Program = text.parse().unwrap();
    let plan = destruct(&before).unwrap();
    let [copies] = plan.copies() else { panic!("only the foot should have copies") };
    assert_eq!(copies.steps.len(), COUNT);
}
