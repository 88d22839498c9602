//! The tiny IR with ids that survive edits, and how the core reads it.

use meetpoint::code::{Code, InstKind, InstRole, Operand, PhiInputs};
use meetpoint::ssa::{Access, CopyPoint, CopyRules, Variables};
use meetpoint::{Cfg, Dense, Edge, Sink};

use super::{Atom, Block, Inst, Joins, Opcode, Program};

/// A [`Program`] that implements [`WriteBack`](meetpoint::edit::WriteBack), so that passes can run on it.
///
/// It starts with the program's ids, so a plan made for one suits the other, unless the program has
/// inputs that are half of a value: each of those becomes a `copy`. What an edit keeps keeps its id. A
/// new join takes the form asked for, unless only the other can hold its inputs.
///
/// Values are integers of 64 bits, and slots are constant pointers. `op`, `early`, `print`, `mark`,
/// `branch`, `invoke` and a `switch` without cases are opaque.
#[derive(Clone)]
pub struct EditableProgram {
    /// Its own ids for instructions are out of date. A removed block has no instructions.
    pub(super) program: Program,
    /// By block, the id of each instruction.
    pub(super) ids: Vec<Vec<usize>>,
    /// By id, the block and the index there.
    pub(super) places: Vec<(usize, usize)>,
    pub(super) value_count: u32,
    pub(super) joins: Joins,
    /// The program as it was given, if it had halves of values, until something is written back.
    pub(super) unchanged: Option<Program>,
}

impl EditableProgram {
    /// Makes `program` editable. New joins will take the form `joins`.
    pub fn new(program: Program, joins: Joins) -> Self {
        let (program, unchanged) = match program.has_parts() {
            true => (program.without_parts(), Some(program)),
            false => (program, None),
        };
        let ids_of = |(index, block): (usize, &Block)| {
            (0..block.insts.len()).map(|at| program.inst(index, at)).collect()
        };
        let ids = program.blocks.iter().enumerate().map(ids_of).collect();
        let places = (0..program.insts().count()).map(|inst| program.place(inst)).collect();
        Self { ids, places, value_count: program.value_count(), program, joins, unchanged }
    }

    /// The program as it now is. Its blocks are numbered afresh, in the same order.
    pub fn to_program(&self) -> Program {
        if let Some(program) = &self.unchanged {
            return program.clone();
        }
        let mut numbers = vec![usize::MAX; self.ids.len()];
        self.remaining().enumerate().for_each(|(number, block)| numbers[block] = number);
        let renumbered = |index| {
            let mut block = self.block(index).clone();
            let sources = block.insts.iter_mut().flat_map(|inst| &mut inst.sources);
            let targets = block.targets.iter_mut().map(|target| &mut target.block);
            sources.chain(targets).for_each(|block| *block = numbers[*block]);
            block
        };
        let entries = self.program.entries().iter().map(|&entry| numbers[entry]).collect();
        Program::new(entries, self.remaining().map(renumbered).collect())
            .with_register_classes(self.program.register_classes)
    }

    /// The instruction with this id.
    pub fn instruction(&self, inst: usize) -> &Inst {
        let (block, index) = self.places[inst];
        &self.block(block).insts[index]
    }

    /// The role of an instruction, as for [`Program::role`].
    pub fn role(&self, inst: usize) -> InstRole {
        let (block, index) = self.places[inst];
        self.block(block).role(index)
    }

    pub(super) fn block(&self, block: usize) -> &Block {
        &self.program.blocks[block]
    }

    pub(super) fn remaining(&self) -> impl Iterator<Item = usize> {
        (0..self.ids.len()).filter(|&block| !self.ids[block].is_empty())
    }

    fn operand(&self, inst: usize, operand: usize) -> Atom {
        let (block, index) = self.places[inst];
        self.block(block).operand(index, operand)
    }
}

impl std::fmt::Debug for EditableProgram {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_map().entries(self.remaining().map(|index| (index, self.block(index)))).finish()
    }
}

impl Cfg for EditableProgram {
    type Block = usize;
    type Numbering = Dense<usize>;

    fn entries(&self, out: &mut Sink<usize>) {
        out.extend(self.program.entries());
    }

    fn successors(&self, block: usize, out: &mut Sink<usize>) {
        self.program.successors(block, out);
    }

    fn blocks(&self, out: &mut Sink<usize>) {
        out.extend(self.remaining());
    }

    fn block_count_hint(&self) -> usize {
        self.ids.len()
    }
}

impl Code for EditableProgram {
    type Inst = usize;
    type InstNumbering = Dense<usize>;
    type Value = u32;
    type ValueNumbering = Dense<u32>;

    fn parameters(&self, block: usize, out: &mut Sink<u32>) {
        self.program.parameters(block, out);
    }

    fn instructions(&self, block: usize, out: &mut Sink<usize>) {
        out.extend(&self.ids[block]);
    }

    fn operands(&self, inst: usize, out: &mut Sink<Operand<usize, u32>>) {
        let (block, index) = self.places[inst];
        self.block(block).operands(index, out);
    }

    fn kind(&self, inst: usize) -> InstKind {
        if self.instruction(inst).opcode == Opcode::Phi { InstKind::Phi } else { InstKind::Plain }
    }

    fn phi_inputs(&self) -> PhiInputs {
        self.program.phi_inputs()
    }

    fn same_constant(&self, inst: usize, first: usize, second: usize) -> bool {
        self.operand(inst, first) == self.operand(inst, second)
    }
}

impl Variables for EditableProgram {
    type Value = Atom;
    type ValueNumbering = Dense<Atom>;

    fn variables(&self, out: &mut Sink<Atom>) {
        self.program.variables(out);
    }

    fn accesses(&self, block: usize, out: &mut Sink<Access<Atom>>) {
        self.program.accesses(block, out);
    }
}

impl CopyRules for EditableProgram {
    fn can_share(&self, a: u32, b: u32) -> bool {
        self.program.can_share(a, b)
    }

    fn can_split(&self, edge: Edge<usize>) -> bool {
        self.program.can_split(edge)
    }

    fn copy_point(&self, edge: Edge<usize>) -> CopyPoint<usize> {
        let mark = self.block(edge.from).mark_for(edge.slot);
        mark.map_or(CopyPoint::BeforeLast, |index| CopyPoint::Before(self.ids[edge.from][index]))
    }

    fn is_made_on_edge(&self, inst: usize, operand: usize) -> bool {
        self.operand(inst, operand) == Atom::Made
    }
}
