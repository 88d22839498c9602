//! The interpreter of several threads.
//!
//! Each thread runs alone, and notes for each block that it runs which iteration it is on of every cycle
//! around that block. Executions with the same notes are converged. The cycles come from a search
//! in a random order, so that over many runs each choice of headers turns up.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::{Differences, Kernel};
use crate::Graph;
use crate::definitions::Cycles;
use crate::ssa::{Atom, Opcode};
use crate::strategies::Dice;

const THREADS: usize = 4;
/// How many blocks a thread may run.
const FUEL: usize = 40;

/// A block, and for each cycle around it how often the thread has run the header since it entered.
type Instance = (usize, Vec<usize>);

/// What a thread saw in one execution of a block.
#[derive(Default)]
struct Execution {
    results: BTreeMap<u32, u64>,
    /// What its parameters and phis read, and then what its other instructions did.
    reads: [BTreeMap<u32, u64>; 2],
    slot: Option<usize>,
}

struct Thread {
    executions: BTreeMap<Instance, Execution>,
    has_returned: bool,
}

/// Runs a group of threads, and adds to `seen` what differed.
pub(super) fn run(kernel: &Kernel, seed: u64, seen: &mut Differences) {
    let (graph, mut dice) = (kernel.program.graph(), Dice::new(seed));
    let mut shuffled = |blocks: &[usize]| {
        let mut blocks = blocks.to_vec();
        (1..blocks.len()).for_each(|last| blocks.swap(last, dice.below(last + 1)));
        blocks
    };
    let entries = shuffled(graph.entries());
    let successors: Vec<_> = graph.blocks().map(|b| shuffled(graph.successors(b))).collect();
    let Some(&entry) = shuffled(&entries).first() else { return };
    let cycles = Cycles::new(&Graph::new(entries, successors));
    let threads: Vec<_> =
        (0..THREADS).map(|number| run_thread(kernel, &cycles, entry, seed, number)).collect();

    for (a, b) in threads.iter().flat_map(|a| threads.iter().map(move |b| (a, b))) {
        for (instance @ &(block, _), ours) in &a.executions {
            match b.executions.get(instance) {
                Some(theirs) => {
                    seen.values.extend(unequal(&ours.results, &theirs.results));
                    for (ours, theirs) in ours.reads.iter().zip(&theirs.reads) {
                        seen.uses.extend(unequal(ours, theirs).map(|value| (value, block)));
                    }
                    seen.branches.extend((ours.slot != theirs.slot).then_some(block));
                }
                None => seen.partial_blocks.extend(b.has_returned.then_some(block)),
            }
        }
    }
}

fn unequal(a: &BTreeMap<u32, u64>, b: &BTreeMap<u32, u64>) -> impl Iterator<Item = u32> {
    let differs = |(value, number): &(&u32, &u64)| b.get(value).is_some_and(|it| it != *number);
    a.iter().filter(differs).map(|(&value, _)| value)
}

fn hash(item: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    item.hash(&mut hasher);
    hasher.finish()
}

fn run_thread(kernel: &Kernel, cycles: &Cycles, entry: usize, seed: u64, number: usize) -> Thread {
    let blocks = kernel.program.blocks();
    let mut thread = Thread { executions: BTreeMap::new(), has_returned: false };
    let (mut registers, mut iterations) = (BTreeMap::new(), vec![0; cycles.all().len()]);
    let (mut index, mut from, mut arguments) = (entry, None, &[][..]);
    for _ in 0..FUEL {
        for (cycle, iteration) in cycles.all().iter().zip(&mut iterations) {
            let is_inside = cycle.blocks.contains(index);
            *iteration =
                if is_inside { *iteration + usize::from(cycle.header == index) } else { 0 };
        }
        let (block, instance) = (&blocks[index], (index, iterations.clone()));
        let mut execution = Execution::default();
        let mut read = |registers: &BTreeMap<u32, u64>, phase: usize, atom: Atom| {
            let Some(value) = atom.value() else { return hash(atom) };
            let held = registers.get(&value).copied().unwrap_or_default();
            execution.reads[phase].insert(value, held);
            if atom == Atom::Low(value) { held & 0xffff_ffff } else { held }
        };
        let own = |value, computed| match value {
            _ if kernel.sources.contains(&value) => hash((computed, seed, number)),
            _ if kernel.always_uniform.contains(&value) => hash((value, &instance)),
            _ => computed,
        };

        // Parameters and phis all read before any is written.
        let (phis, rest) = block.insts.iter().partition::<Vec<_>, _>(|it| it.opcode == Opcode::Phi);
        let parameters = block.parameters.iter().enumerate();
        let parameters = parameters.map(|(at, &value)| (value, arguments.get(at).copied()));
        let phis = phis.iter().filter_map(|phi| {
            let chosen = phi.sources.iter().position(|&source| Some(source) == from);
            Some((phi.result?, chosen.map(|at| phi.inputs[at])))
        });
        let pass = |(value, input): (u32, Option<Atom>)| {
            (value, own(value, input.map_or(0, |input| read(&registers, 0, input))))
        };
        let mut results: BTreeMap<_, _> = parameters.chain(phis).map(pass).collect();
        registers.extend(&results);

        let mut last = 0;
        for inst in rest {
            last = hash(Vec::from_iter(inst.inputs.iter().map(|&atom| read(&registers, 1, atom))));
            if let Some(value) = inst.result {
                results.insert(value, own(value, last));
                registers.insert(value, results[&value]);
            }
        }
        let voter = kernel.divergent_branches.contains(&index).then_some(number);
        let choice = hash((last, seed, &instance, voter)) as usize;
        (execution.results, execution.slot) = (results, choice.checked_rem(block.targets.len()));
        let target = execution.slot.map(|slot| &block.targets[slot]);
        assert!(thread.executions.insert(instance, execution).is_none(), "an iteration came twice");
        let Some(target) = target else { return Thread { has_returned: true, ..thread } };
        (from, index, arguments) = (Some(index), target.block, &target.arguments);
    }
    thread
}
