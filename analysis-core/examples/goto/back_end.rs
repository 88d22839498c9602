//! Out of SSA form through [`destruct`], and a machine with registers to run the result.

use std::error::Error;

use meetpoint::ssa::{CopyPlace, CopySource, Location, destruct};

use crate::ir::{Block, Function, Inst, Op};

pub fn leave_ssa(function: &mut Function) -> Result<(), Box<dyn Error>> {
    let plan = destruct(function)?;
    for block in &mut function.blocks {
        block.parameters.clear();
        block.targets.iter_mut().for_each(|(_, arguments)| arguments.clear());
        for inst in &mut block.insts {
            let values = inst.inputs.iter_mut().chain([&mut inst.result]).flatten();
            values.for_each(|value| *value = plan.rename(*value));
        }
    }
    let first_temporary = function.value_count;
    function.value_count += plan.temporaries().len();
    let register = |location| match location {
        Location::Value(value) => value,
        Location::Temporary(index) => first_temporary + index,
    };
    // Going backwards keeps the indices of the instructions that are still to get copies.
    for copies in plan.copies().iter().rev() {
        let (block, index) = match copies.place {
            CopyPlace::Start(block) => (block, 0),
            CopyPlace::Before(inst) => inst,
            CopyPlace::End(_) => unreachable!("every block ends in a branch"),
            CopyPlace::Edge(edge) => (split(function, edge.from, edge.slot), 0),
        };
        let insts = copies.steps.iter().map(|step| {
            // Constants are instructions here, so the only other input is an undefined one.
            let from = if let CopySource::Location(from) = step.from {
                Some(register(from))
            } else {
                None
            };
            Inst { result: Some(register(step.to)), op: Op::Copy, inputs: vec![from] }
        });
        function.blocks[block].insts.splice(index..index, insts);
    }
    Ok(())
}

fn split(function: &mut Function, from: usize, slot: usize) -> usize {
    let middle = function.blocks.len();
    let onward = std::mem::replace(&mut function.blocks[from].targets[slot], (middle, Vec::new()));
    let insts = vec![Inst { result: None, op: Op::Branch, inputs: Vec::new() }];
    function.blocks.push(Block { parameters: Vec::new(), insts, targets: vec![onward] });
    middle
}

pub fn run(function: &Function, mut print: impl FnMut(i64)) -> Result<(), Box<dyn Error>> {
    let mut registers = vec![None; function.value_count];
    let mut next = function.blocks.first();
    while let Some(block) = next {
        for inst in &block.insts {
            let held = |index: usize| registers[inst.inputs[index]?];
            let input = |index| held(index).ok_or("a variable was read before it was written");
            let number: Option<i64> = match inst.op {
                Op::Constant(number) => Some(number),
                Op::Copy => held(0),
                Op::Add => Some(input(0)?.wrapping_add(input(1)?)),
                Op::Subtract => Some(input(0)?.wrapping_sub(input(1)?)),
                Op::Multiply => Some(input(0)?.wrapping_mul(input(1)?)),
                Op::Remainder => {
                    Some(input(0)?.checked_rem(input(1)?).ok_or("no remainder exists")?)
                }
                Op::Less => Some((input(0)? < input(1)?).into()),
                Op::Print => {
                    print(input(0)?);
                    None
                }
                Op::Branch => {
                    let slot = usize::from(!inst.inputs.is_empty() && input(0)? == 0);
                    next = block.targets.get(slot).map(|&(target, _)| &function.blocks[target]);
                    None
                }
            };
            if let Some(result) = inst.result {
                registers[result] = number;
            }
        }
    }
    Ok(())
}
