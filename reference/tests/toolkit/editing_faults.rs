//! The checks of `WriteBack` pass the tiny IRs, and reject any of these mistakes of structure.

use meetpoint::code::Operand;
use meetpoint::meaning::Op;
use meetpoint_reference::ssa::{
    Atom, Block, Features, Inst, Joins, Opcode, Program, Programs, Target,
};
use meetpoint_reference::{Failure, check, poison, strategies};

use crate::faulty::{Fault, Faulty, observe};

fn each(blocks: &mut [Block], opcode: Opcode, change: impl FnMut(&mut Inst)) {
    blocks
        .iter_mut()
        .flat_map(|it| &mut it.insts)
        .filter(|it| it.opcode == opcode)
        .for_each(change);
}

fn targets(blocks: &mut [Block]) -> impl Iterator<Item = &mut Target> {
    blocks.iter_mut().flat_map(|block| &mut block.targets)
}

/// These show in what is read back, so the check needs no interpreter.
const VISIBLE: [(&str, Fault); 13] = [
    ("an operand left out", Fault::Omits(Operand::Use(1))),
    (
        "an operand not described",
        Fault::Describes(|inst, it| {
            if inst.opcode == Opcode::Print && inst.inputs.len() == 1 {
                it.clear();
                it.set(Op::Call, [Atom::Value(0)]);
            }
        }),
    ),
    ("nothing written", Fault::Writes(|new, old| *new = old.to_vec())),
    (
        "a phi's inputs reversed",
        Fault::Writes(|new, _| each(new, Opcode::Phi, |it| it.inputs.reverse())),
    ),
    (
        "arguments reversed",
        Fault::Writes(|new, _| targets(new).for_each(|it| it.arguments.reverse())),
    ),
    (
        "arguments left out",
        Fault::Writes(|new, _| targets(new).for_each(|it| it.arguments.clear())),
    ),
    ("edges reversed", Fault::Writes(|new, _| new.iter_mut().for_each(|it| it.targets.reverse()))),
    (
        "a block too many",
        Fault::Writes(|new, _| {
            new.push(Block::new(vec![Inst::new(None, Opcode::Return, [])], Vec::new()));
        }),
    ),
    (
        "prints written twice",
        Fault::Writes(|new, _| {
            for block in new {
                if let Some(at) = block.insts.iter().position(|it| it.opcode == Opcode::Print) {
                    block.insts.insert(at, block.insts[at].clone());
                }
            }
        }),
    ),
    (
        "stores moved to the end",
        Fault::Writes(|new, _| {
            for block in new {
                let end = block.insts.len() - 1;
                block.insts[..end].sort_by_key(|it| it.opcode == Opcode::Store);
            }
        }),
    ),
    (
        "operands not replaced",
        Fault::Writes(|new, old| {
            each(new, Opcode::Op, |inst| {
                let mut insts = old.iter().flat_map(|block| &block.insts);
                insts
                    .find(|it| it.result == inst.result)
                    .into_iter()
                    .for_each(|it| *inst = it.clone());
            });
        }),
    ),
    (
        "a subtraction reversed",
        Fault::Writes(|new, _| each(new, Opcode::Sub, |it| it.inputs.reverse())),
    ),
    (
        "cases reversed",
        Fault::Writes(|new, _| each(new, Opcode::Switch, |it| it.inputs[1..].reverse())),
    ),
];

/// These show only in a run.
const HIDDEN: [(&str, Fault); 2] = [
    (
        "a constant branch inverted",
        Fault::Describes(|inst, it| {
            if let (Op::Branch, Some(number)) =
                (it.op(), inst.inputs.first().and_then(|it| it.number()))
            {
                let passed = it.passed().to_vec();
                it.clear();
                it.set(Op::Branch, [Atom::Constant((number == 0).into())]);
                passed.into_iter().for_each(|constant| _ = it.passes(constant));
            }
        }),
    ),
    (
        "copies reversed",
        Fault::Writes(|new, _| {
            let is_copy = |inst: &Inst| inst.opcode == Opcode::Copy;
            let runs = new
                .iter_mut()
                .flat_map(|it| it.insts.chunk_by_mut(|a, b| is_copy(a) && is_copy(b)));
            runs.for_each(<[_]>::reverse);
        }),
    ),
];

fn samples(count: usize) -> impl Iterator<Item = (Program, Joins)> {
    let features = Features::ALL.without(Features::UNDEFINED);
    let joins = [Joins::Phis, Joins::Parameters].into_iter().cycle();
    Programs::new(strategies::any_kind(6), features).sample(5).zip(joins).take(count)
}

#[test]
fn the_tiny_irs_pass() {
    for (program, joins) in samples(100) {
        let code = || Faulty::new(&program, joins, Fault::None);
        check::editing(&mut code(), observe).unwrap_or_else(|it| panic!("{it}\n{program}"));
        check::round_trip(&mut code(), observe).unwrap_or_else(|it| panic!("{it}\n{program}"));
    }
    for program in (0..200).map(poison::Program::random) {
        check::editing(&mut program.clone(), |_| ()).unwrap_or_else(|it| panic!("{it}\n{program}"));
        check::round_trip(&mut program.clone(), |_| ())
            .unwrap_or_else(|it| panic!("{it}\n{program}"));
    }
}

#[track_caller]
fn assert_rejects(faults: &[(&str, Fault)], check: fn(&mut Faulty) -> Result<(), Failure>) {
    for &(name, fault) in faults {
        let failure = samples(200).find_map(|(program, joins)| {
            let with = |fault| check(&mut Faulty::new(&program, joins, fault));
            with(fault).err().inspect(|_| with(Fault::None).unwrap())
        });
        assert!(failure.is_some(), "{name}: it was missed");
    }
}

#[test]
fn every_fault_is_rejected() {
    assert_rejects(&VISIBLE, |code| check::editing(code, |_| ()));
    assert_rejects(&HIDDEN, |code| check::editing(code, observe));
}

#[test]
fn a_round_trip_finds_an_operation_that_is_not_written_as_it_is_described() {
    let faults = [
        (
            "a compare's operands swapped",
            Fault::Describes(|inst, it| {
                if inst.opcode == Opcode::Less {
                    it.clear();
                    it.set(
                        Op::Compare(meetpoint::meaning::Predicate::Ult),
                        inst.inputs.iter().rev().copied(),
                    );
                }
            }),
        ),
        (
            "`sub` described as `add`",
            Fault::Describes(|inst, it| {
                if inst.opcode == Opcode::Sub {
                    it.clear();
                    it.set(Op::Add, inst.inputs.iter().copied());
                }
            }),
        ),
        (
            "`xor` written as `and`",
            Fault::Writes(|new, _| each(new, Opcode::Xor, |it| it.opcode = Opcode::And)),
        ),
    ];
    assert_rejects(&faults, |code| check::round_trip(code, observe));
}
