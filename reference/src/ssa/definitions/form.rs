//! SSA form, and the phis that it does not need.

use std::collections::{BTreeMap, HashSet};

use meetpoint::code::{FaultKind, Point};

use super::paths::{defines, from_entries};
use crate::definitions::reachable;
use crate::ssa::{Atom, Inst, Opcode, Program};

type Kind = FaultKind<usize, u32>;

/// Every breach of SSA form in `program`: its block, its instruction if it has one, and its kind.
pub fn faults(program: &Program) -> Vec<(usize, Option<usize>, FaultKind<usize, u32>)> {
    let (graph, mut faults) = (program.graph(), Vec::new());
    let mut counts = vec![0; program.value_count() as usize];
    let mut define = |value: u32, block, inst| {
        counts[value as usize] += 1;
        faults.extend((counts[value as usize] > 1).then_some((
            block,
            inst,
            Kind::Redefined(value),
        )));
    };
    for (index, block) in program.blocks().iter().enumerate() {
        block.parameters.iter().for_each(|&value| define(value, index, None));
    }
    for (id, inst) in program.insts().enumerate() {
        inst.result.into_iter().for_each(|value| define(value, program.place(id).0, Some(id)));
    }
    let reaches: Vec<_> =
        (0..counts.len() as u32).map(|v| from_entries(program, Some(v))).collect();
    for (id, inst) in program.insts().enumerate() {
        let (block, index) = program.place(id);
        let mut kinds = read_faults(program, id, &counts, &reaches);
        if inst.opcode == Opcode::Phi {
            let earlier = &program.blocks()[block].insts[..index];
            kinds.extend(
                earlier.iter().any(|i| i.opcode != Opcode::Phi).then_some(Kind::MisplacedPhi),
            );
            kinds.extend(input_faults(inst, graph.predecessors(block)));
        }
        for (slot, target) in program.blocks()[block].targets_of(index).iter().enumerate() {
            let wanted = program.blocks()[target.block].parameters.len();
            kinds.extend((target.arguments.len() != wanted).then_some(Kind::WrongArguments(slot)));
        }
        faults.extend(kinds.into_iter().map(|kind| (block, Some(id), kind)));
    }
    faults
}

/// `counts` has each value's number of definitions, and `reaches` the points reached without one.
fn read_faults(
    program: &Program,
    id: usize,
    counts: &[usize],
    reaches: &[HashSet<Point<usize, usize>>],
) -> Vec<Kind> {
    let ((block, index), inst) = (program.place(id), program.at(id));
    let arguments = program.blocks()[block].targets_of(index).iter().flat_map(|t| &t.arguments);
    let fault = |(at, atom): (usize, &Atom)| {
        let value = atom.value()?;
        let reached = |point| reaches[value as usize].contains(&point);
        let is_bare = match inst.sources.get(at) {
            None => reached(Point::Before(id)),
            Some(&from) => {
                let targets = program.blocks()[from].targets.iter().enumerate();
                let slots: Vec<usize> =
                    targets.filter(|t| t.1.block == block).map(|t| t.0).collect();
                let is_defined = |&slot: &usize| defines(program, value, Point::End(from), slot);
                reached(Point::End(from)) && (slots.is_empty() || !slots.iter().all(is_defined))
            }
        };
        match counts[value as usize] {
            0 => Some(Kind::Undefined(value)),
            1 if is_bare => Some(Kind::NotDominated(value)),
            _ => None,
        }
    };
    inst.inputs.iter().chain(arguments).enumerate().filter_map(fault).collect()
}

fn input_faults(phi: &Inst, predecessors: &[usize]) -> Vec<Kind> {
    let (mut unmatched, mut kinds) = (predecessors.to_vec(), Vec::new());
    for (&from, input) in phi.sources.iter().zip(&phi.inputs) {
        if let Some(edge) = unmatched.iter().position(|&other| other == from) {
            unmatched.remove(edge);
            let first =
                phi.sources.iter().position(|&other| other == from).map(|at| phi.inputs[at]);
            let differs = |first: Atom| match first.value() {
                Some(value) => input.value() != Some(value),
                None => *input != first,
            };
            kinds.extend(first.is_some_and(differs).then_some(Kind::ConflictingInputs(from)));
        } else if predecessors.contains(&from) {
            kinds.push(Kind::ExtraInput(from));
        } else {
            kinds.push(Kind::StrayInput(Some(from)));
        }
    }
    let count = unmatched.len();
    kinds.extend(unmatched.iter().min().map(|&from| Kind::MissingInputs { from, count }));
    kinds
}

/// The results of phis and the parameters that lie in some set whose inputs from outside the set are
/// all the same. Unreachable edges do not count, and the start of a run passes an undefined input.
pub fn redundant_joins(program: &Program) -> Vec<u32> {
    let inputs = join_inputs(program);
    let has_only = |join: u32, only: Atom| {
        let (mut open, mut set) = (vec![Atom::Value(join)], HashSet::new());
        while let Some(atom) = open.pop() {
            if atom != only && set.insert(atom) {
                let Atom::Value(value) = atom else { return false };
                let Some(more) = inputs.get(&value) else { return false };
                open.extend(more);
            }
        }
        true
    };
    let candidates = || inputs.values().flatten().copied().chain([Atom::Undefined]);
    let is_redundant = |&j: &u32| candidates().any(|only| only != j.into() && has_only(j, only));
    inputs.keys().copied().filter(is_redundant).collect()
}

fn join_inputs(program: &Program) -> BTreeMap<u32, Vec<Atom>> {
    let (live, mut inputs) = (reachable(&program.graph()), BTreeMap::<u32, Vec<Atom>>::new());
    for (index, block) in program.blocks().iter().enumerate() {
        let start = program.entries().contains(&index).then_some(Atom::Undefined);
        for phi in block.insts.iter().filter(|inst| inst.opcode == Opcode::Phi) {
            let reached =
                phi.sources.iter().zip(&phi.inputs).filter(|(from, _)| live.contains(**from));
            let atoms = reached.map(|(_, &atom)| atom).chain(start).collect();
            inputs.extend(phi.result.zip(Some(atoms)));
        }
        for target in block.targets.iter().filter(|t| !program.entries().contains(&t.block)) {
            let parameters = &program.blocks()[target.block].parameters;
            for (&parameter, &atom) in parameters.iter().zip(&target.arguments) {
                inputs.entry(parameter).or_default().extend(live.contains(index).then_some(atom));
            }
        }
    }
    inputs
}
