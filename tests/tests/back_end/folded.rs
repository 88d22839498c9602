//! The view of an emitter that folds values into trees.

use std::collections::BTreeMap;

use meetpoint::code::{Analyses, Folded};
use meetpoint_reference::ssa::{Atom, Inst, Opcode, Program, Target, check};
use meetpoint_reference::strategies;

/// Writes a program as such an emitter would: on its slots, with each tree computed where it is read.
struct Emitter<'a> {
    program: &'a Program,
    trees: BTreeMap<u32, &'a Inst>,
    slot: &'a dyn Fn(u32) -> Option<u32>,
    /// The next register that stands for a place on the operand stack.
    stack: u32,
    out: Vec<Inst>,
}

impl Emitter<'_> {
    fn push(&mut self, opcode: Opcode, inputs: Vec<Atom>) -> u32 {
        self.out.push(Inst::new(Some(self.stack), opcode, inputs));
        self.stack += 1;
        self.stack - 1
    }

    fn read(&mut self, atom: Atom) -> Atom {
        let Some(value) = atom.value() else { return atom };
        let register = match self.trees.get(&value) {
            Some(&tree) => {
                let inputs = self.read_all(&tree.inputs);
                self.push(tree.opcode, inputs)
            }
            None => (self.slot)(value).expect("it has a slot"),
        };
        if atom == Atom::Low(value) { Atom::Low(register) } else { Atom::Value(register) }
    }

    fn read_all(&mut self, atoms: &[Atom]) -> Vec<Atom> {
        atoms.iter().map(|&atom| self.read(atom)).collect()
    }

    /// Phis and parameters stay, since they write their slots at once, as an edge's parallel copy does.
    fn emit(mut self) -> Program {
        let (program, slot) = (self.program, self.slot);
        let reachable = meetpoint_reference::definitions::reachable(&program.graph());
        program.edited(|blocks| {
            let mut passed = Vec::new();
            for index in reachable.iter() {
                let old = &program.blocks()[index];
                for (at, inst) in old.insts.iter().enumerate() {
                    if inst.result.is_some_and(|it| self.trees.contains_key(&it)) {
                        continue;
                    }
                    let mut new = inst.clone();
                    if inst.opcode != Opcode::Phi {
                        new.inputs = self.read_all(&inst.inputs);
                    }
                    if at + 1 == old.insts.len() {
                        for (edge, Target { block, arguments, .. }) in
                            old.targets.iter().enumerate()
                        {
                            blocks[index].targets[edge].arguments = self.read_all(arguments);
                            let phis = program.blocks()[*block].insts.iter().enumerate();
                            for (phi, inst) in phis {
                                for input in
                                    (0..inst.sources.len()).filter(|&it| inst.sources[it] == index)
                                {
                                    passed.push((
                                        *block,
                                        phi,
                                        input,
                                        self.read(inst.inputs[input]),
                                    ));
                                }
                            }
                        }
                    }
                    new.result = inst.result.and_then(slot);
                    self.out.push(new);
                }
                blocks[index].insts = std::mem::take(&mut self.out);
                blocks[index].parameters =
                    old.parameters.iter().filter_map(|&it| slot(it)).collect();
            }
            for (block, phi, input, atom) in passed {
                blocks[block].insts[phi].inputs[input] = atom;
            }
        })
    }
}

/// A third to all of the values that can be computed later: those of pure instructions with defined inputs.
fn trees(program: &Program, seed: u32) -> BTreeMap<u32, &Inst> {
    let is_pure = |inst: &&Inst| matches!(inst.opcode, Opcode::Op | Opcode::Copy);
    let all = program.insts().filter(is_pure).filter_map(|inst| Some((inst.result?, inst)));
    all.filter(|(value, _)| (value + seed).is_multiple_of(1 + seed % 3)).collect()
}

fn runs_alike(
    program: &Program,
    trees: BTreeMap<u32, &Inst>,
    slot: &dyn Fn(u32) -> Option<u32>,
) -> bool {
    let emitted =
        Emitter { program, trees, slot, stack: program.value_count(), out: Vec::new() }.emit();
    (0..8).all(|seed| program.run(seed, 40).printed == emitted.run(seed, 40).printed)
}

#[test]
fn programs_run_on_the_slots_of_the_view() {
    let (mut folded, mut needed_the_view) = (0, 0);
    for (graph, seed) in strategies::any_kind(8).sample(6).take(400).zip(0..) {
        let program = Program::in_ssa_form(&graph, seed.into());
        let trees = trees(&program, seed);
        let view = Folded::new(&program, |value| trees.contains_key(&value));
        let analyses = Analyses::new(&view);
        let slots =
            analyses.slots(|_| ()).unwrap_or_else(|fault| panic!("{fault:?} in\n{program}"));
        let unverified = analyses.slots_of_verified(|_| ());
        for value in 0..program.value_count() {
            assert_eq!(view.tree(value).is_some(), trees.contains_key(&value));
            assert!(view.tree(value).and(slots.slot(value)).is_none(), "v{value} in\n{program}");
            assert_eq!(unverified.slot(value), slots.slot(value));
        }
        let slot = |value| Some(slots.slot(value)? as u32);
        assert!(runs_alike(&program, trees.clone(), &slot), "{:?} in\n{program}", trees.keys());
        folded += trees.len();

        let plain = Analyses::new(&program).slots(|_| ()).unwrap();
        let slot = |value| Some(plain.slot(value)? as u32);
        needed_the_view += usize::from(!runs_alike(&program, trees, &slot));
    }
    assert!(folded > 500 && needed_the_view > 10, "{folded}, {needed_the_view}");
}

#[test]
fn with_nothing_folded_it_is_the_code_itself() {
    for (graph, seed) in strategies::any_kind(6).sample(7).take(20).zip(0..) {
        let program = Program::in_ssa_form(&graph, seed);
        let slots = Analyses::new(&Folded::new(&program, |_| false)).slots(|_| ()).unwrap();
        check::slots(&program, |value| slots.slot(value)).unwrap();
    }
}
