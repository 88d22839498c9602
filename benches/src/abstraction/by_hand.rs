//! Liveness and the verifier as a compiler would write them for its own IR: straight from the
//! textbook, on the IR's own indices, with no copy of the function.

use meetpoint_llvm::{Block, Function, Instruction, Opcode, Value};

fn postorder(function: &Function<'_>) -> Vec<Block> {
    let count = function.block_count();
    let (mut is_seen, mut order) = (vec![false; count], Vec::with_capacity(count));
    let mut stack = vec![(function.entry(), function.successors_of(function.entry()).iter())];
    is_seen[function.entry().index()] = true;
    while let Some((block, targets)) = stack.last_mut() {
        if let Some(&next) = targets.find(|target| !is_seen[target.index()]) {
            is_seen[next.index()] = true;
            stack.push((next, function.successors_of(next).iter()));
        } else {
            order.push(*block);
            stack.pop();
        }
    }
    order
}

fn values_read(inst: Instruction<'_>) -> impl Iterator<Item = Value> {
    inst.operands().filter_map(|operand| operand.value())
}

/// For each block, a row of bits: the values live into it. It sweeps until nothing changes.
pub fn live_in(function: &Function<'_>) -> Vec<u64> {
    let words = function.values().len().div_ceil(64);
    let row = |block: Block| block.index() * words..(block.index() + 1) * words;
    let bit =
        |block, value: Value| (row(block).start + value.index() / 64, 1 << (value.index() % 64));
    let [mut ins, mut outs, mut written] =
        [(); 3].map(|()| vec![0; words * function.block_count()]);
    let add = |rows: &mut [u64], (word, bit): (usize, u64)| rows[word] |= bit;
    for argument in function.values().take(argument_count(function)) {
        add(&mut written, bit(function.entry(), argument));
    }
    for block in function.layout() {
        for inst in function.instructions_of(block) {
            if inst.opcode() == Opcode::Phi {
                let inputs = inst.incoming().filter_map(|(from, it)| Some(bit(from, it.value()?)));
                inputs.for_each(|input| add(&mut outs, input));
            } else {
                for (word, bit) in values_read(inst).map(|value| bit(block, value)) {
                    ins[word] |= bit & !written[word];
                }
            }
            inst.result().into_iter().for_each(|result| add(&mut written, bit(block, result)));
        }
    }
    let (order, mut has_changed) = (postorder(function), true);
    while std::mem::take(&mut has_changed) {
        for &block in &order {
            let out = &mut outs[row(block)];
            for &target in function.successors_of(block) {
                out.iter_mut().zip(&ins[row(target)]).for_each(|(out, live)| *out |= live);
            }
            for ((live, out), written) in
                ins[row(block)].iter_mut().zip(out).zip(&written[row(block)])
            {
                let through = *out & !written;
                has_changed |= through & !*live != 0;
                *live |= through;
            }
        }
    }
    ins
}

/// The arguments are the values before the first result.
pub fn argument_count(function: &Function<'_>) -> usize {
    let first = function.all_instructions().find_map(Instruction::result);
    first.map_or(function.values().len(), Value::index)
}

/// The iterative method of Cooper, Harvey and Kennedy, on positions in postorder.
struct Dominators {
    /// By block. `None` if it is unreachable.
    positions: Vec<Option<usize>>,
    parents: Vec<Option<usize>>,
}

impl Dominators {
    fn new(function: &Function<'_>, predecessors: &[Vec<Block>]) -> Self {
        let (order, mut positions) = (postorder(function), vec![None; function.block_count()]);
        order.iter().enumerate().for_each(|(at, block)| positions[block.index()] = Some(at));
        let (mut parents, mut has_changed) = (vec![None; order.len()], true);
        parents[order.len() - 1] = Some(order.len() - 1);
        while std::mem::take(&mut has_changed) {
            for (at, block) in order.iter().enumerate().rev().skip(1) {
                let sources =
                    predecessors[block.index()].iter().filter_map(|it| positions[it.index()]);
                let parent = sources.filter(|&it| parents[it].is_some()).reduce(|mut a, mut b| {
                    while a != b {
                        let lower = if a < b { &mut a } else { &mut b };
                        *lower = parents[*lower].expect("it has been visited");
                    }
                    a
                });
                has_changed |= std::mem::replace(&mut parents[at], parent) != parent;
            }
        }
        Self { positions, parents }
    }

    /// True too if `below` is unreachable.
    fn dominates(&self, above: Block, below: Block) -> bool {
        let Some(mut below) = self.positions[below.index()] else { return true };
        let Some(above) = self.positions[above.index()] else { return false };
        while below < above {
            below = self.parents[below].expect("it is reachable");
        }
        below == above
    }
}

/// How many reads their definition does not dominate, and how many phis are misplaced or do not
/// match their edges. It takes an `invoke` for any other definition, and lets the inputs from one
/// predecessor differ, so it checks a little less than ours.
pub fn fault_count(function: &Function<'_>) -> usize {
    let mut predecessors = vec![Vec::new(); function.block_count()];
    let mut definitions = vec![None; function.values().len()];
    let mut faults = 0;
    for block in function.layout() {
        function.successors_of(block).iter().for_each(|to| predecessors[to.index()].push(block));
        for inst in function.instructions_of(block) {
            let Some(result) = inst.result() else { continue };
            faults +=
                usize::from(definitions[result.index()].replace((block, inst.id())).is_some());
        }
    }
    let (tree, arguments) = (Dominators::new(function, &predecessors), argument_count(function));
    let reaches = |value: Value, block, before: Option<_>| match definitions[value.index()] {
        Some((home, inst)) if home == block => before.is_none_or(|reader| inst < reader),
        Some((home, _)) => tree.dominates(home, block),
        None => value.index() < arguments,
    };
    let mut sources = Vec::new();
    for block in function.layout() {
        let mut is_past_phis = false;
        for inst in function.instructions_of(block) {
            if inst.opcode() != Opcode::Phi {
                is_past_phis = true;
                faults +=
                    values_read(inst).filter(|&it| !reaches(it, block, Some(inst.id()))).count();
                continue;
            }
            sources.clear();
            for (from, input) in inst.incoming() {
                sources.push(from);
                faults += usize::from(input.value().is_some_and(|it| !reaches(it, from, None)));
            }
            sources.sort_unstable();
            faults += usize::from(is_past_phis || sources != predecessors[block.index()]);
        }
    }
    faults
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_verifier_finds_a_read_that_is_not_dominated_and_a_missing_input() {
        let text = "define i32 @f(i1 %c) {
            a: br i1 %c, label %b, label %j
            b: %x = add i32 1, 2
               br label %j
            j: %p = phi i32 [ %x, %b ]
               ret i32 %x
            }";
        let module = meetpoint_llvm::Module::parse(text).unwrap();
        let function = module.functions().next().unwrap().parse().unwrap();
        assert_eq!(super::fault_count(&function), 2);
    }
}
