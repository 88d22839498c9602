//! Liveness and dominance, on the graph of all points of a program.

use std::collections::HashSet;

use meetpoint::code::Point;

use crate::ssa::{Opcode, Program};

type At = Point<usize, usize>;

/// Every point of `program`, in layout order.
pub fn points(program: &Program) -> Vec<Point<usize, usize>> {
    let mut points = Vec::new();
    for (index, block) in program.blocks().iter().enumerate() {
        let insts = (0..block.insts.len()).map(|at| program.inst(index, at));
        points.push(Point::Start(index));
        points.extend(insts.flat_map(|inst| [Point::Before(inst), Point::After(inst)]));
        points.push(Point::End(index));
    }
    points
}

/// Whether some path from `point` reaches a read of `value` without passing a write.
pub fn is_live(program: &Program, value: u32, point: Point<usize, usize>) -> bool {
    let reached = search(program, vec![point], |from, _| writes(program, value, from));
    reached.into_iter().any(|point| reads(program, value, point))
}

/// The reachable points to which every path from an entry passes a definition of `value`.
pub fn available_points(program: &Program, value: u32) -> HashSet<Point<usize, usize>> {
    &from_entries(program, None) - &from_entries(program, Some(value))
}

/// The points that a run can reach without defining `avoided`.
pub(super) fn from_entries(program: &Program, avoided: Option<u32>) -> HashSet<At> {
    let starts = program.entries().iter().map(|&entry| Point::Start(entry)).collect();
    search(program, starts, |from, slot| avoided.is_some_and(|v| defines(program, v, from, slot)))
}

/// Whether the step from `point`, by the edge in `slot` if it ends a block, defines `value`.
pub(super) fn defines(program: &Program, value: u32, point: At, slot: usize) -> bool {
    match point {
        Point::Before(inst) if program.at(inst).opcode == Opcode::Invoke => false,
        Point::End(block) => program.blocks()[block].insts.last().is_some_and(|last| {
            slot == 0 && last.opcode == Opcode::Invoke && last.result == Some(value)
        }),
        _ => writes(program, value, point),
    }
}

/// Whether the step from `point` overwrites `value`, which an invoke does on every edge.
fn writes(program: &Program, value: u32, point: At) -> bool {
    match point {
        Point::Start(block) => program.blocks()[block].parameters.contains(&value),
        Point::Before(inst) => program.at(inst).result == Some(value),
        Point::After(_) | Point::End(_) => false,
    }
}

/// Whether `value` is read at `point`, before the step from it writes anything.
fn reads(program: &Program, value: u32, point: At) -> bool {
    match point {
        Point::Before(inst) if program.at(inst).opcode != Opcode::Phi => {
            let (block, index) = program.place(inst);
            let arguments = program.blocks()[block].targets_of(index).iter();
            let mut atoms = arguments.flat_map(|t| &t.arguments).chain(&program.at(inst).inputs);
            atoms.any(|atom| atom.value() == Some(value))
        }
        Point::End(block) => {
            let targets = program.blocks()[block].targets.iter();
            let insts = targets.flat_map(|target| &program.blocks()[target.block].insts);
            let mut inputs = insts.flat_map(|inst| inst.sources.iter().zip(&inst.inputs));
            inputs.any(|(&from, input)| from == block && input.value() == Some(value))
        }
        _ => false,
    }
}

/// The points reached from `open` by steps that are not blocked.
fn search(
    program: &Program,
    mut open: Vec<At>,
    is_blocked: impl Fn(At, usize) -> bool,
) -> HashSet<At> {
    let mut reached = HashSet::new();
    while let Some(point) = open.pop() {
        if reached.insert(point) {
            let steps = following(program, point).into_iter().enumerate();
            open.extend(steps.filter(|&(slot, _)| !is_blocked(point, slot)).map(|(_, next)| next));
        }
    }
    reached
}

fn following(program: &Program, point: At) -> Vec<At> {
    match point {
        Point::Start(block) => vec![Point::Before(program.inst(block, 0))],
        Point::Before(inst) => vec![Point::After(inst)],
        Point::After(inst) => {
            let (block, index) = program.place(inst);
            let is_last = index + 1 == program.blocks()[block].insts.len();
            vec![if is_last { Point::End(block) } else { Point::Before(inst + 1) }]
        }
        Point::End(block) => {
            program.blocks()[block].targets.iter().map(|t| Point::Start(t.block)).collect()
        }
    }
}
