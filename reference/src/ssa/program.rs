//! The tiny IR.

use meetpoint::Edge;

use crate::Graph;

/// A function in a tiny IR that has phis, block parameters, stack slots and mutable registers.
///
/// Its ids are plain numbers: a block's index, a value's number, and an instruction's place in the
/// whole function. It implements every trait that the core reads code through, and has a text form:
///
/// ```
/// use meetpoint_reference::ssa::Program;
///
/// let program: Program = "
///     b0(v0): store s0 7; branch v0 b1 b2(v0)
///     b1: v1 = load s0; jump b2(v1)
///     b2(v2): v3 = phi b0:1 b1:undef; print v3; return v2"
///     .parse()?;
/// assert_eq!(program.graph().successors(0), [1, 2]);
/// # Ok::<(), meetpoint_reference::ssa::ParseProgramError>(())
/// ```
///
/// Each line is a block, and they are numbered in order. The entries are those marked `>`, or else
/// `b0`. A target followed by `!` is an edge that cannot be split.
#[derive(Clone, PartialEq, Eq)]
pub struct Program {
    entries: Vec<usize>,
    pub(super) blocks: Vec<Block>,
    /// By block, the id of its first instruction.
    starts: Vec<usize>,
    /// By instruction, its block.
    homes: Vec<usize>,
    pub(super) register_classes: u32,
}

/// A basic block.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Block {
    /// The values defined at its top.
    pub parameters: Vec<u32>,
    /// Its instructions. The last is the terminator.
    pub insts: Vec<Inst>,
    /// Its edges, by slot.
    pub targets: Vec<Target>,
}

/// An edge out of a block.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Target {
    /// Where it leads.
    pub block: usize,
    /// What it passes to that block's parameters.
    pub arguments: Vec<Atom>,
    /// Whether it cannot be split.
    pub is_fixed: bool,
}

/// An instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Inst {
    /// The value that it writes.
    pub result: Option<u32>,
    /// What it does.
    pub opcode: Opcode,
    /// What it reads.
    pub inputs: Vec<Atom>,
    /// For a phi, the predecessor of each input.
    pub sources: Vec<usize>,
}

/// What an instruction does. Its text is its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Opcode {
    /// Hashes its inputs.
    Op,
    /// Like `Op`, but spoils its result's register before it reads.
    Early,
    /// Copies its input.
    Copy,
    /// Prints its inputs.
    Print,
    /// Reads from an address.
    Load,
    /// Writes its second input to the address in its first.
    Store,
    /// Makes the contents of an address undefined.
    Unset,
    /// Does nothing. Copies for the block's edges that cannot be split must stand before it.
    Mark,
    /// Takes the input of the predecessor that control came from.
    Phi,
    /// Takes the block's one edge.
    Jump,
    /// Takes the edge that its inputs decide, or without inputs the one that the run's seed does.
    /// It may have a result.
    Branch,
    /// Like `Branch`, but its result exists only on the first edge.
    Invoke,
    /// Prints its inputs and ends the run.
    Return,
    /// Takes the edge whose slot is its input, modulo the number of edges. With a constant after that
    /// for each edge but the first, it takes the edge whose constant is the input, or else the first.
    Switch,
    /// Takes the first of two edges unless its input is zero.
    If,
    /// Adds two numbers. All arithmetic is on 64 bits, and wraps.
    Add,
    /// Subtracts its second input from its first.
    Sub,
    /// Multiplies two numbers.
    Mul,
    /// Gives 1 if its first input is below its second, both unsigned, and otherwise 0.
    Less,
    /// Gives 1 if its two inputs are equal, and otherwise 0.
    Equal,
    /// Keeps the bits that both its inputs have.
    And,
    /// Keeps the bits that just one of its two inputs has.
    Xor,
}

/// An input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Atom {
    /// `v3`: a value.
    Value(u32),
    /// `v3.low`: half of a value.
    Low(u32),
    /// `s3`: the address of a stack slot.
    Slot(u32),
    /// `3`: a constant.
    Constant(u8),
    /// `undef`.
    Undefined,
    /// `made`: a number that the latest branch made as it took its edge.
    Made,
    /// `300`: a constant above 255. [`Atom::from_number`] and [`Atom::number`] cover both sizes.
    Wide(u64),
}

impl Program {
    /// A program with one class of registers.
    ///
    /// # Panics
    ///
    /// If a block is empty, or an entry or target is not among `blocks`.
    pub fn new(entries: Vec<usize>, blocks: Vec<Block>) -> Self {
        let targets = blocks.iter().flat_map(|block| &block.targets).map(|target| &target.block);
        assert!(entries.iter().chain(targets).all(|&b| b < blocks.len()), "a block is missing");
        let (mut starts, mut homes) = (Vec::new(), Vec::new());
        for (index, block) in blocks.iter().enumerate() {
            assert!(!block.insts.is_empty(), "block {index} has no terminator");
            starts.push(homes.len());
            homes.resize(homes.len() + block.insts.len(), index);
        }
        Self { entries, blocks, starts, homes, register_classes: 1 }
    }

    /// Deals the values round `count` register classes. With none, no value can share a name.
    #[must_use]
    pub fn with_register_classes(self, count: u32) -> Self {
        Self { register_classes: count, ..self }
    }

    /// A copy of the program whose blocks `edit` has changed. It panics as [`new`](Self::new) does.
    #[must_use]
    pub fn edited(&self, edit: impl FnOnce(&mut Vec<Block>)) -> Self {
        let mut blocks = self.blocks.clone();
        edit(&mut blocks);
        Self::new(self.entries.clone(), blocks).with_register_classes(self.register_classes)
    }

    /// The blocks where a run can start.
    pub fn entries(&self) -> &[usize] {
        &self.entries
    }

    /// The blocks.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// Its control-flow graph.
    pub fn graph(&self) -> Graph {
        let successors = self.blocks.iter().map(|b| b.targets.iter().map(|target| target.block));
        Graph::new(self.entries.iter().copied(), successors)
    }

    /// The id of the instruction at `index` in `block`.
    pub fn inst(&self, block: usize, index: usize) -> usize {
        self.starts[block] + index
    }

    /// The block of the instruction with this id, and its index there.
    pub fn place(&self, inst: usize) -> (usize, usize) {
        let block = self.homes[inst];
        (block, inst - self.starts[block])
    }

    /// Every instruction, in the order of their ids.
    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.iter().flat_map(|block| &block.insts)
    }

    /// One more than the highest number of a value.
    pub fn value_count(&self) -> u32 {
        let parameters = self.blocks.iter().flat_map(|block| block.parameters.iter().copied());
        let written = parameters.chain(self.insts().filter_map(|inst| inst.result));
        written.chain(self.atoms().filter_map(Atom::value)).max().map_or(0, |value| value + 1)
    }

    /// One more than the highest number of a slot.
    pub fn slot_count(&self) -> u32 {
        let count = |atom| if let Atom::Slot(slot) = atom { slot + 1 } else { 0 };
        self.atoms().map(count).max().unwrap_or(0)
    }

    pub(super) fn atoms(&self) -> impl Iterator<Item = Atom> {
        let arguments = self.blocks.iter().flat_map(|b| &b.targets).flat_map(|t| &t.arguments);
        self.insts().flat_map(|inst| &inst.inputs).chain(arguments).copied()
    }

    pub(super) fn at(&self, inst: usize) -> &Inst {
        let (block, index) = self.place(inst);
        &self.blocks[block].insts[index]
    }

    pub(super) fn target(&self, edge: Edge<usize>) -> &Target {
        &self.blocks[edge.from].targets[edge.slot]
    }
}

impl Block {
    /// A block without parameters.
    pub fn new(insts: Vec<Inst>, targets: Vec<Target>) -> Self {
        Self { parameters: Vec::new(), insts, targets }
    }

    /// The edges that the instruction at `index` takes: none, unless it is the terminator.
    pub(super) fn targets_of(&self, index: usize) -> &[Target] {
        if index + 1 == self.insts.len() { &self.targets } else { &[] }
    }

    /// The atom behind an operand of the instruction at `index`, as `Code::operands` counts them.
    pub(super) fn operand(&self, index: usize, operand: usize) -> Atom {
        let inst = &self.insts[index];
        if inst.opcode == Opcode::Phi {
            return inst.inputs[operand];
        }
        let inputs = inst.inputs.iter().filter(|atom| atom.value().is_some());
        let mut atoms = inputs.chain(self.targets_of(index).iter().flat_map(|t| &t.arguments));
        *atoms.nth(operand).expect("the operand is an input")
    }

    /// Gives every value, where it is read or written, its new `name`.
    pub(super) fn rename(&mut self, name: impl Fn(u32) -> u32) {
        let results = self.insts.iter_mut().filter_map(|inst| inst.result.as_mut());
        self.parameters.iter_mut().chain(results).for_each(|value| *value = name(*value));
        for atom in self.atoms_mut() {
            if let Atom::Value(value) | Atom::Low(value) = atom {
                *value = name(*value);
            }
        }
    }

    pub(super) fn atoms_mut(&mut self) -> impl Iterator<Item = &mut Atom> {
        let arguments = self.targets.iter_mut().flat_map(|target| &mut target.arguments);
        self.insts.iter_mut().flat_map(|inst| &mut inst.inputs).chain(arguments)
    }
}

impl Target {
    /// An edge without arguments that can be split.
    pub fn new(block: usize) -> Self {
        Self { block, arguments: Vec::new(), is_fixed: false }
    }
}

impl Inst {
    /// An instruction other than a phi.
    pub fn new(result: Option<u32>, opcode: Opcode, inputs: impl Into<Vec<Atom>>) -> Self {
        Self { result, opcode, inputs: inputs.into(), sources: Vec::new() }
    }

    /// A phi, from pairs of a predecessor and an input.
    pub fn phi(result: u32, inputs: impl IntoIterator<Item = (usize, Atom)>) -> Self {
        let (sources, inputs) = inputs.into_iter().unzip();
        Self { result: Some(result), opcode: Opcode::Phi, inputs, sources }
    }
}

impl Opcode {
    /// What it makes of two numbers, if it is arithmetic.
    pub fn evaluate(self, a: u64, b: u64) -> Option<u64> {
        Some(match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::Less => (a < b).into(),
            Self::Equal => (a == b).into(),
            Self::And => a & b,
            Self::Xor => a ^ b,
            _ => return None,
        })
    }

    pub(super) fn is_arithmetic(self) -> bool {
        self.evaluate(0, 0).is_some()
    }
}

impl Atom {
    /// The constant that is `number`.
    pub fn from_number(number: u64) -> Self {
        number.try_into().map_or(Self::Wide(number), Self::Constant)
    }

    /// Its number, if it is a constant.
    pub fn number(self) -> Option<u64> {
        match self {
            Self::Constant(number) => Some(number.into()),
            Self::Wide(number) => Some(number),
            _ => None,
        }
    }

    /// The value that it reads, in whole or in part.
    pub fn value(self) -> Option<u32> {
        match self {
            Self::Value(value) | Self::Low(value) => Some(value),
            _ => None,
        }
    }
}

impl From<u32> for Atom {
    fn from(value: u32) -> Self {
        Self::Value(value)
    }
}
