//! The interpreter.

use std::collections::BTreeMap;

use super::{Atom, Inst, Opcode, Program};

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
        let registers = vec![None; self.value_count() as usize];
        let mut machine = Machine { registers, dice: seed, ..Machine::default() };
        let entry = (machine.roll() as usize).checked_rem(self.entries().len());
        let Some(mut index) = entry.map(|entry| self.entries()[entry]) else {
            return Trace { has_returned: true, ..Trace::default() };
        };
        let count = self.blocks()[index].parameters.len() as u64;
        let mut arguments: Vec<_> = (0..count).map(|index| Some(mix(seed, index))).collect();
        let mut from = None;
        for _ in 0..fuel {
            let block = &self.blocks()[index];
            let phis = block.insts.iter().filter(|inst| inst.opcode == Opcode::Phi);
            let mut joins: Vec<_> = block.parameters.iter().copied().zip(arguments).collect();
            joins.extend(phis.filter_map(|phi| Some((phi.result?, machine.choose(phi, from)))));
            joins.into_iter().for_each(|(to, number)| machine.registers[to as usize] = number);

            let (last, rest) = block.insts.split_last().expect("a block has a terminator");
            rest.iter().for_each(|inst| machine.step(inst));
            if block.targets.is_empty() {
                machine.step(last);
                machine.trace.has_returned = true;
                break;
            }
            let slot = machine.decide(last, block.targets.len());
            let target = &block.targets[slot];
            arguments = target.arguments.iter().map(|&atom| machine.read(atom)).collect();
            let exists = slot == 0 || last.opcode != Opcode::Invoke;
            machine.write(last, machine.made.filter(|_| exists));
            (from, index) = (Some(index), target.block);
        }
        machine.trace
    }
}

#[derive(Default)]
struct Machine {
    registers: Vec<Option<u64>>,
    memory: BTreeMap<u64, Option<u64>>,
    dice: u64,
    made: Option<u64>,
    trace: Trace,
}

impl Machine {
    fn roll(&mut self) -> u64 {
        self.dice = mix(self.dice, 1);
        self.dice
    }

    fn read(&self, atom: Atom) -> Option<u64> {
        match atom {
            Atom::Value(value) => self.registers[value as usize],
            Atom::Low(value) => self.registers[value as usize].map(|number| number & 0xffff_ffff),
            Atom::Slot(slot) => Some(1 << 40 | u64::from(slot)),
            Atom::Constant(constant) => Some(constant.into()),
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

    fn choose(&self, phi: &Inst, from: Option<usize>) -> Option<u64> {
        self.read(phi.inputs[phi.sources.iter().position(|&source| Some(source) == from)?])
    }

    fn decide(&mut self, branch: &Inst, ways: usize) -> usize {
        if branch.opcode == Opcode::Jump {
            return 0;
        }
        let number = if branch.inputs.is_empty() { self.roll() } else { self.hash(&branch.inputs) };
        self.made = Some(mix(number, 2));
        (number % ways as u64) as usize
    }

    fn step(&mut self, inst: &Inst) {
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
            Opcode::Mark | Opcode::Jump | Opcode::Branch | Opcode::Invoke => None,
        };
        self.write(inst, number);
    }
}
