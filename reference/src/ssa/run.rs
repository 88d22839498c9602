//! The interpreter.

use std::collections::BTreeMap;

use super::{Atom, Block, Inst, Opcode, Program};
use crate::BlockSet;

/// What a run did. `None` stands for an undefined number.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trace {
    /// What it printed and returned, in order.
    pub printed: Vec<Option<u64>>,
    /// Whether it ended before its fuel did.
    pub has_returned: bool,
    /// How much it had printed when it first computed with an undefined number, if it did.
    pub defined_until: Option<usize>,
}

/// A hash in which every bit of both arguments counts.
pub(super) fn mix(a: u64, b: u64) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let spread = |x: u64| (x ^ x >> 29).wrapping_mul(ODD);
    spread(spread(spread(a.wrapping_add(ODD)) ^ b)).rotate_left(23)
}

impl Program {
    /// Runs through at most `fuel` blocks. `seed` picks the entry, its arguments, and the way of
    /// each branch without inputs.
    ///
    /// Registers and memory start out undefined. Computing with an undefined number gives the same
    /// result every time, and one that no number gives.
    pub fn run(&self, seed: u64, fuel: usize) -> Trace {
        self.run_past(&BlockSet::default(), seed, fuel)
    }

    /// Like [`run`](Self::run), but the branches that end the `idle` blocks draw nothing from the
    /// seed, and take their first edge.
    pub(super) fn run_past(&self, idle: &BlockSet, seed: u64, fuel: usize) -> Trace {
        let registers = vec![None; self.value_count() as usize];
        let mut machine = Machine { registers, dice: seed, ..Machine::default() };
        let entry = (machine.roll() as usize).checked_rem(self.entries().len());
        let Some(mut index) = entry.map(|entry| self.entries()[entry]) else {
            return Trace { has_returned: true, ..Trace::default() };
        };
        let count = self.blocks()[index].parameters.len() as u64;
        let arguments = (0..count).map(|index| Some(mix(seed, index))).collect();
        machine.join(&self.blocks()[index], None, arguments);
        for _ in 0..fuel {
            let block = &self.blocks()[index];
            let (last, rest) = block.insts.split_last().expect("a block has a terminator");
            rest.iter().for_each(|inst| machine.step(inst));
            if block.targets.is_empty() {
                machine.step(last);
                machine.trace.has_returned = true;
                break;
            }
            let slot = if idle.contains(index) && last.inputs.is_empty() {
                machine.made = Some(IDLE_MADE);
                0
            } else {
                machine.decide(last, block.targets.len())
            };
            index = machine.follow(self, index, slot);
        }
        machine.trace
    }
}

impl Inst {
    /// The cases of a `switch`, for the edges from the second on, if it has some and they are numbers.
    pub(super) fn cases(&self) -> Option<Vec<u64>> {
        let cases =
            self.inputs.get(1..).filter(|it| self.opcode == Opcode::Switch && !it.is_empty());
        cases?.iter().map(|case| case.number()).collect()
    }
}

/// The number that an idle branch makes, having drawn none.
const IDLE_MADE: u64 = 1 << 41;

#[derive(Default)]
pub(super) struct Machine {
    pub(super) registers: Vec<Option<u64>>,
    memory: BTreeMap<u64, Option<u64>>,
    dice: u64,
    made: Option<u64>,
    trace: Trace,
}

impl Machine {
    /// A machine at an idle branch, with a different number in each of `count` registers.
    pub(super) fn with_distinct_registers(count: u32) -> Self {
        let registers = (0..count).map(|value| Some(mix(4, value.into()))).collect();
        Self { registers, made: Some(IDLE_MADE), ..Self::default() }
    }

    fn roll(&mut self) -> u64 {
        self.dice = mix(self.dice, 1);
        self.dice
    }

    fn read(&self, atom: Atom) -> Option<u64> {
        match atom {
            Atom::Value(value) => self.registers[value as usize],
            Atom::Low(value) => self.registers[value as usize].map(|number| number & 0xffff_ffff),
            Atom::Slot(slot) => Some(1 << 40 | u64::from(slot)),
            Atom::Constant(_) | Atom::Wide(_) => atom.number(),
            Atom::Undefined => None,
            Atom::Made => self.made,
        }
    }

    fn write(&mut self, inst: &Inst, number: Option<u64>) {
        if let Some(result) = inst.result {
            self.registers[result as usize] = number;
        }
    }

    /// Reads `atom` in order to compute with it.
    fn consume(&mut self, atom: Atom) -> Option<u64> {
        let number = self.read(atom);
        if number.is_none() {
            self.trace.defined_until.get_or_insert(self.trace.printed.len());
        }
        number
    }

    fn hash(&mut self, inputs: &[Atom]) -> u64 {
        inputs.iter().fold(0, |hash, &atom| mix(hash, self.consume(atom).unwrap_or(u64::MAX)))
    }

    /// Takes an edge, up to and including the phis of the block that it returns.
    pub(super) fn follow(&mut self, program: &Program, from: usize, slot: usize) -> usize {
        let block = &program.blocks()[from];
        let (last, target) = (&block.insts[block.insts.len() - 1], &block.targets[slot]);
        let arguments = target.arguments.iter().map(|&atom| self.read(atom)).collect();
        let exists = slot == 0 || last.opcode != Opcode::Invoke;
        self.write(last, self.made.filter(|_| exists));
        self.join(&program.blocks()[target.block], Some(from), arguments);
        target.block
    }

    /// Writes a block's parameters and phis, all at once.
    fn join(&mut self, block: &Block, from: Option<usize>, arguments: Vec<Option<u64>>) {
        let phis = block.insts.iter().filter(|inst| inst.opcode == Opcode::Phi);
        let mut joins: Vec<_> = block.parameters.iter().copied().zip(arguments).collect();
        joins.extend(phis.filter_map(|phi| Some((phi.result?, self.choose(phi, from)))));
        joins.into_iter().for_each(|(to, number)| self.registers[to as usize] = number);
    }

    fn choose(&self, phi: &Inst, from: Option<usize>) -> Option<u64> {
        self.read(phi.inputs[phi.sources.iter().position(|&source| Some(source) == from)?])
    }

    fn decide(&mut self, branch: &Inst, ways: usize) -> usize {
        if branch.opcode == Opcode::Jump {
            return 0;
        }
        let number = match branch.inputs[..] {
            [] => self.roll(),
            [selector] if branch.opcode == Opcode::Switch => self.consume(selector).unwrap_or(0),
            [condition] if branch.opcode == Opcode::If => {
                (self.consume(condition) == Some(0)).into()
            }
            _ => match branch.cases() {
                Some(cases) => {
                    let selector = self.consume(branch.inputs[0]);
                    cases.iter().position(|&it| Some(it) == selector).map_or(0, |at| at as u64 + 1)
                }
                None => self.hash(&branch.inputs),
            },
        };
        self.made = Some(mix(number, 2));
        (number % ways as u64) as usize
    }

    pub(super) fn step(&mut self, inst: &Inst) {
        let input = |index: usize| inst.inputs.get(index).copied().unwrap_or(Atom::Undefined);
        let number = match inst.opcode {
            Opcode::Phi => return,
            Opcode::Op => Some(self.hash(&inst.inputs)),
            Opcode::Early => {
                self.write(inst, None);
                Some(self.hash(&inst.inputs))
            }
            Opcode::Copy => self.read(input(0)),
            Opcode::Load => {
                self.consume(input(0)).and_then(|address| *self.memory.get(&address)?)
            }
            Opcode::Store | Opcode::Unset => {
                if let Some(address) = self.consume(input(0)) {
                    self.memory.insert(address, self.read(input(1)));
                }
                None
            }
            Opcode::Print | Opcode::Return => {
                for &atom in &inst.inputs {
                    self.trace.printed.push(self.read(atom));
                }
                None
            }
            opcode if opcode.is_arithmetic() => match [0, 1].map(|at| self.read(input(at))) {
                [Some(a), Some(b)] => opcode.evaluate(a, b),
                _ => Some(self.hash(&[input(0), input(1)])),
            },
            _ => None,
        };
        self.write(inst, number);
    }
}
