//! Functions with stack slots, real and generated, all in the reference's tiny IR.

use std::collections::HashMap;

use meetpoint::ssa::{Builder, Built, Reaching};
use meetpoint::{Dense, Edge};
use meetpoint_llvm::{Function, Instruction, Opcode as Llvm};
use meetpoint_reference::Graph;
use meetpoint_reference::ssa::{Atom, Block, Inst, Opcode, Program, Target};

/// Writes code in which slots are only loaded, and only stored what was just computed or loaded.
#[derive(Default)]
struct Writer {
    code: Vec<Inst>,
    value_count: u32,
}

impl Writer {
    fn result(&mut self, opcode: Opcode, input: Option<Atom>) -> Atom {
        self.code.push(Inst::new(Some(self.value_count), opcode, input.as_slice()));
        self.value_count += 1;
        Atom::Value(self.value_count - 1)
    }

    fn load(&mut self, slot: u32) -> Atom {
        self.result(Opcode::Load, Some(Atom::Slot(slot)))
    }

    fn store(&mut self, slot: u32, value: Atom) {
        self.code.push(Inst::new(None, Opcode::Store, [Atom::Slot(slot), value]));
    }

    /// Stores something computed from slot `from`, or from nothing.
    fn assign(&mut self, slot: u32, from: Option<u32>) {
        let input = from.map(|from| self.load(from));
        let value = self.result(Opcode::Op, input);
        self.store(slot, value);
    }

    fn program(graph: &Graph, mut fill: impl FnMut(&mut Self, usize)) -> Program {
        let mut writer = Self::default();
        let block = |block| {
            fill(&mut writer, block);
            let targets: Vec<_> =
                graph.successors(block).iter().copied().map(Target::new).collect();
            let opcode = if targets.is_empty() { Opcode::Return } else { Opcode::Branch };
            let insts = writer.code.drain(..).chain([Inst::new(None, opcode, [])]).collect();
            Block::new(insts, targets)
        };
        Program::new(vec![0], graph.blocks().map(block).collect())
    }
}

/// The loads and stores of those slots of `function` that nothing else uses, on its `graph`.
pub fn from_llvm_ir(function: &Function<'_>, graph: &Graph) -> Program {
    let address_index = |inst: Instruction<'_>| match inst.opcode() {
        Llvm::Load => Some(0),
        Llvm::Store => Some(1),
        _ => None,
    };
    let allocas = function.all_instructions().filter(|inst| inst.opcode() == Llvm::Alloca);
    let mut slots: HashMap<_, u32> = allocas.filter_map(|inst| inst.result()).zip(0..).collect();
    let mut blocks = vec![Vec::new(); graph.block_count()];
    for inst in function.all_instructions() {
        let others = inst.operands().enumerate().filter(|&(i, _)| Some(i) != address_index(inst));
        others.filter_map(|(_, operand)| operand.value()).for_each(|v| _ = slots.remove(&v));
        blocks[inst.block().index()].push(inst);
    }
    Writer::program(graph, |writer, block| {
        let mut loaded = HashMap::new();
        for &inst in &blocks[block] {
            let value = |index| inst.operand(index)?.value();
            let Some(&slot) = address_index(inst).and_then(|i| slots.get(&value(i)?)) else {
                continue;
            };
            match (inst.result(), value(0).and_then(|stored| loaded.get(&stored))) {
                (Some(result), _) => _ = loaded.insert(result, writer.load(slot)),
                (None, Some(&copied)) => writer.store(slot, copied),
                (None, None) => writer.assign(slot, None),
            }
        }
    })
}

/// Four variables, of which every third block computes one from another.
pub fn few_variables(graph: &Graph) -> Program {
    Writer::program(graph, |writer, block| match block as u32 {
        0 => (0..4).for_each(|slot| writer.assign(slot, None)),
        block if block % 3 == 0 => writer.assign(block / 3 % 4, Some(block / 12 % 4)),
        _ => {}
    })
}

/// A variable for every six blocks, which the first two of them write and the next six start from.
pub fn short_lives(graph: &Graph) -> Program {
    Writer::program(graph, |writer, block| match (block as u32 / 6, block % 6) {
        (slot, 0) => writer.assign(slot, slot.checked_sub(1)),
        (slot, 1) => writer.assign(slot, Some(slot)),
        _ => {}
    })
}

/// A variable for every ten blocks, which the first block writes and the last reads.
pub fn long_lives(graph: &Graph) -> Program {
    let slots = 0..graph.block_count() as u32 / 10;
    Writer::program(graph, |writer, block| {
        if block == 0 || block + 1 == graph.block_count() {
            slots.clone().for_each(|slot| writer.assign(slot, (block > 0).then_some(slot)));
        }
    })
}

/// For `cleanup-ladder`: every fifth step writes a variable of its own, and the last step reads all.
pub fn lives_along_a_ladder(graph: &Graph) -> Program {
    let last = graph.block_count() as u32 / 2 - 1;
    Writer::program(graph, |writer, block| match block as u32 {
        step if step == last => (0..last.div_ceil(5)).for_each(|it| writer.assign(it, Some(it))),
        step if step < last && step % 5 == 0 => writer.assign(step / 5, None),
        _ => {}
    })
}

/// What a front end does, in layout order, sealing each block as soon as it can.
#[derive(Clone, Copy)]
pub enum Event {
    Enter(usize),
    Compute { result: u32, input: Option<u32> },
    Load { result: u32, slot: u32 },
    Store { slot: u32, value: u32 },
    Leave(usize),
    Seal(usize),
}

/// A program as a front end would meet it.
pub struct Script {
    pub graph: Graph,
    pub events: Vec<Event>,
    pub value_count: usize,
    pub slot_count: usize,
}

impl Script {
    pub fn new(program: &Program) -> Self {
        let graph = program.graph();
        let mut waiting: Vec<_> = graph.blocks().map(|b| graph.predecessors(b).len()).collect();
        let mut events: Vec<_> =
            graph.blocks().filter(|&b| waiting[b] == 0).map(Event::Seal).collect();
        for (index, block) in program.blocks().iter().enumerate() {
            events.push(Event::Enter(index));
            events.extend(block.insts.iter().map(|inst| match (inst.result, &inst.inputs[..]) {
                (Some(result), &[Atom::Slot(slot)]) => Event::Load { result, slot },
                (None, &[Atom::Slot(slot), Atom::Value(value)]) => Event::Store { slot, value },
                (Some(result), inputs) => {
                    Event::Compute { result, input: inputs.first().and_then(|atom| atom.value()) }
                }
                (None, _) => Event::Leave(index),
            }));
            for &target in graph.successors(index) {
                waiting[target] -= 1;
                events.extend((waiting[target] == 0).then_some(Event::Seal(target)));
            }
        }
        let (value_count, slot_count) =
            (program.value_count() as usize, program.slot_count() as usize);
        Self { graph, events, value_count, slot_count }
    }

    /// Plays the events to the builder, with no IR behind it.
    pub fn build(&self) -> Built<usize, u32, u32> {
        let mut builder = Builder::<Dense<usize>, Dense<u32>, Dense<u32>>::new(0);
        let (mut values, mut block) = (vec![Reaching::Undefined; self.value_count], 0);
        for &event in &self.events {
            match event {
                Event::Enter(next) => block = next,
                Event::Compute { result, .. } => values[result as usize] = Reaching::Value(result),
                Event::Load { result, slot } => values[result as usize] = builder.read(block, slot),
                Event::Store { slot, value } => builder.write(block, slot, values[value as usize]),
                Event::Leave(from) => {
                    for (slot, &target) in self.graph.successors(from).iter().enumerate() {
                        builder.add_edge(Edge { from, slot }, target);
                    }
                }
                Event::Seal(sealed) => builder.seal(sealed),
            }
        }
        builder.finish()
    }
}
