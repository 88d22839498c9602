//! The builder that gives the IR's own values at once.

use std::collections::HashMap;

use meetpoint::edit::ValueBuilder;
use meetpoint::ssa::{Builder, Method, Reaching, construct};
use meetpoint::{Dense, Edge};
use meetpoint_reference::ssa::{Atom, Block, Inst, Joins, Opcode, Program, Target};

use crate::{assert_sound, programs};

type Values = ValueBuilder<Dense<usize>, Dense<Atom>, Dense<u32>>;

/// Emits `program` anew with its slots as variables. Each load and store becomes a copy. `before_load` is
/// called with each slot that is read.
fn emit(program: &Program, mut before_load: impl FnMut(&mut Values, Atom)) -> (Program, Values) {
    let mut builder = Values::new(program.entries()[0]);
    program.entries().iter().for_each(|&entry| builder.add_entry(entry));
    let mut fresh = program.value_count()..;
    let emitted = program.edited(|blocks| {
        for (from, block) in blocks.iter_mut().enumerate() {
            for inst in std::mem::take(&mut block.insts) {
                let mut define = |opcode, input| {
                    block.insts.push(Inst::new(fresh.next(), opcode, [input]));
                    fresh.start - 1
                };
                match (inst.opcode, &inst.inputs[..]) {
                    (Opcode::Load, &[slot]) => {
                        before_load(&mut builder, slot);
                        // One that was left behind would print.
                        let value =
                            builder.read(from, slot, || define(Opcode::Print, Atom::Constant(99)));
                        block.insts.push(Inst::new(
                            inst.result,
                            Opcode::Copy,
                            [Atom::Value(value)],
                        ));
                    }
                    (Opcode::Store, &[slot, value]) => {
                        builder.write(from, slot, define(Opcode::Copy, value))
                    }
                    (Opcode::Unset, &[slot]) => {
                        builder.write(from, slot, define(Opcode::Copy, Atom::Undefined))
                    }
                    _ => block.insts.push(inst),
                }
            }
            for (slot, target) in block.targets.iter().enumerate() {
                builder.add_edge(Edge { from, slot }, target.block);
            }
        }
    });
    (emitted, builder)
}

/// Carries out the builder's plan by hand, with block parameters.
fn completed((emitted, builder): (Program, Values)) -> Program {
    let (plan, first) = (builder.into_plan(), emitted.value_count());
    let atom = |reaching| match reaching {
        Reaching::Value(value) => Atom::Value(value),
        Reaching::Phi(index) => Atom::Value(first + index as u32),
        Reaching::Undefined => Atom::Undefined,
    };
    let real: HashMap<_, _> =
        plan.placeholders.iter().map(|&(it, with)| (it, atom(with))).collect();
    emitted.edited(|blocks| {
        for block in &mut *blocks {
            block.insts.retain(|inst| inst.result.is_none_or(|it| !real.contains_key(&it)));
            for input in block.insts.iter_mut().flat_map(|inst| &mut inst.inputs) {
                *input = *input.value().and_then(|it| real.get(&it)).unwrap_or(input);
            }
        }
        for (phi, parameter) in plan.phis.iter().zip(first..) {
            blocks[phi.block].parameters.push(parameter);
            for &(edge, input) in &phi.inputs {
                blocks[edge.from].targets[edge.slot].arguments.push(atom(input));
            }
        }
    })
}

fn programs_of_variables() -> impl Iterator<Item = (Program, Joins)> {
    let takes_address = |inst: &Inst| match inst.opcode {
        Opcode::Load | Opcode::Store | Opcode::Unset => !matches!(
            inst.inputs[..],
            [Atom::Slot(_)] | [Atom::Slot(_), Atom::Value(_) | Atom::Constant(_)]
        ),
        _ => inst.inputs.iter().any(|atom| matches!(atom, Atom::Slot(_))),
    };
    programs(Program::with_slots, 400).filter(move |(it, _)| !it.insts().any(takes_address))
}

#[test]
fn placeholders_give_way_to_joins() {
    let mut with_joins = 0;
    for (before, joins) in programs_of_variables() {
        let (emitted, builder) = emit(&before, |_, _| ());
        assert_sound(&before, &emitted.rewritten(joins, |code| builder.finish(code).unwrap()));
        with_joins += usize::from(!construct(&before, Method::Cytron).phis().is_empty());
    }
    assert!(with_joins > 30);
}

/// The same program behind a new entry, which no edge leads to. That defines the value that is given, and
/// stores it in every slot if it `writes`.
fn with_prologue(program: &Program, writes: bool) -> (Program, u32) {
    let (mut blocks, value) = (program.blocks().to_vec(), program.value_count());
    let store = |slot| Inst::new(None, Opcode::Store, [Atom::Slot(slot), Atom::Value(value)]);
    let mut insts = vec![Inst::new(Some(value), Opcode::Copy, [Atom::Constant(77)])];
    insts.extend((0..program.slot_count()).filter(|_| writes).map(store));
    insts.push(Inst::new(None, Opcode::Jump, []));
    blocks.push(Block::new(insts, vec![Target::new(program.entries()[0])]));
    (Program::new(vec![blocks.len() - 1], blocks), value)
}

#[test]
fn the_plan_completes_the_function() {
    for (program, _) in programs_of_variables() {
        let (before, _) = with_prologue(&program, false);
        assert_sound(&before, &completed(emit(&before, |_, _| ())));
    }
}

#[test]
fn an_initialized_variable_is_as_if_written_at_the_entry() {
    let mut mattered = 0;
    for (program, _) in programs_of_variables() {
        let [(bare, value), (written, _)] = [false, true].map(|it| with_prologue(&program, it));
        let entry = bare.entries()[0];
        let after = completed(emit(&bare, |builder, slot| builder.initialize(entry, slot, value)));
        assert_sound(&written, &after);
        mattered += usize::from(bare.run(0, 50) != after.run(0, 50));
    }
    assert!(mattered > 20, "{mattered}");
}

#[test]
fn initializing_leaves_a_write_of_the_entry_alone() {
    let mut builder = Builder::<Dense<u32>, Dense<u32>, Dense<u32>>::new(0);
    builder.write(0, 0, Reaching::Value(1));
    builder.add_edge(Edge { from: 0, slot: 0 }, 1);
    builder.seal(1);
    builder.initialize(0, 0, 2);
    assert_eq!(builder.read(1, 0), Reaching::Value(1));
}

#[test]
#[should_panic = "an edge leads to it"]
fn an_entry_in_a_loop_cannot_initialize() {
    let mut builder = Builder::<Dense<u32>, Dense<u32>, Dense<u32>>::new(0);
    builder.add_edge(Edge { from: 0, slot: 0 }, 0);
    builder.initialize(0, 0, 0);
}

/// Each variable is read at the foot of a ladder whose rungs are sealed late, which no search can pass over.
#[test]
fn variables_are_initialized_after_the_searches_give_up() {
    const COUNT: u32 = 1500;
    let mut builder = Builder::<Dense<u32>, Dense<u32>, Dense<u32>>::new(0);
    for from in 0..COUNT {
        builder.add_edge(Edge { from, slot: 0 }, from + 1);
        builder.add_edge(Edge { from, slot: 1 }, from + 2);
    }
    (0..=COUNT).rev().for_each(|block| builder.seal(block));
    let read = |variable| {
        builder.initialize(0, variable, variable);
        builder.read(COUNT, variable)
    };
    let reads = Vec::from_iter((0..COUNT).map(read));
    // While it searches, it finds each value at once.
    assert_eq!(reads[0], Reaching::Value(0));
    assert!(matches!(reads.last(), Some(Reaching::Phi(_))), "it never gave up");
    let built = builder.finish();
    assert!(built.phis().is_empty());
    assert!(reads.into_iter().map(|it| built.resolve(it)).eq((0..COUNT).map(Reaching::Value)));
}
