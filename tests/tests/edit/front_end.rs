//! The builder that gives the IR's own values at once.

use meetpoint::edit::ValueBuilder;
use meetpoint::ssa::{Method, construct};
use meetpoint::{Dense, Edge};
use meetpoint_reference::ssa::{Atom, Inst, Joins, Opcode, Program};

use crate::{assert_sound, programs};

/// Emits `program` anew with its slots as variables. Each load and store becomes a copy.
fn emit(program: &Program, joins: Joins) -> Program {
    let mut builder =
        ValueBuilder::<Dense<usize>, Dense<Atom>, Dense<u32>>::new(program.entries()[0]);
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
    emitted.rewritten(joins, |code| builder.finish(code).unwrap())
}

#[test]
fn placeholders_give_way_to_joins() {
    let mut with_joins = 0;
    for (before, joins) in programs(Program::with_slots, 400) {
        let takes_address = |inst: &Inst| match inst.opcode {
            Opcode::Load | Opcode::Store | Opcode::Unset => !matches!(
                inst.inputs[..],
                [Atom::Slot(_)] | [Atom::Slot(_), Atom::Value(_) | Atom::Constant(_)]
            ),
            _ => inst.inputs.iter().any(|atom| matches!(atom, Atom::Slot(_))),
        };
        if !before.insts().any(takes_address) {
            assert_sound(&before, &emit(&before, joins));
            with_joins += usize::from(!construct(&before, Method::Cytron).phis().is_empty());
        }
    }
    assert!(with_joins > 30);
}
