//! A program with its sources of divergence.

use std::collections::BTreeSet;

use meetpoint::code::{Code, InstKind, Operand, PhiInputs};
use meetpoint::uniformity::{Divergence, Rule};
use meetpoint::{Cfg, Dense, Sink};

use crate::Graph;
use crate::ssa::{Atom, Opcode, Program};
use crate::strategies::Dice;

/// A [`Program`] in SSA form that many threads run. It has the program's ids.
///
/// Every result is a hash of its inputs, and every choice of an edge is one of its inputs and of
/// the iterations that the thread is on. There is no memory, and `undef` and `made` are constants.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Kernel {
    /// The code.
    pub program: Program,
    /// The values that also depend on the thread's number.
    pub sources: BTreeSet<u32>,
    /// The results that depend only on the iterations, whatever their inputs.
    pub always_uniform: BTreeSet<u32>,
    /// The blocks whose choice of an edge also depends on the thread's number.
    pub divergent_branches: BTreeSet<usize>,
}

impl Kernel {
    /// A kernel whose threads differ only in the values `sources`.
    pub fn new(program: Program, sources: impl IntoIterator<Item = u32>) -> Self {
        let (always_uniform, divergent_branches) = Default::default();
        Self { program, sources: BTreeSet::from_iter(sources), always_uniform, divergent_branches }
    }

    /// Random code on `graph`, with few enough sources that much of it stays uniform.
    pub fn random(graph: &Graph, seed: u64) -> Self {
        let (mut kernel, mut dice) =
            (Self::new(Program::in_ssa_form(graph, seed), []), Dice::new(seed));
        let odds = 2 + dice.below(1 + graph.block_count());
        for inst in kernel.program.insts().filter(|inst| inst.opcode == Opcode::Op) {
            match dice.below(2 * odds) {
                0 => kernel.sources.extend(inst.result),
                1 => kernel.always_uniform.extend(inst.result),
                _ => {}
            }
        }
        kernel.divergent_branches.extend(graph.blocks().filter(|_| dice.below(odds) == 0));
        kernel
    }
}

impl Divergence for Kernel {
    fn value_rules(&self, out: &mut Sink<(u32, Rule)>) {
        // A phi in an entry also has a value on the way in, which no input shows.
        let blocks = self.program.blocks().iter().enumerate();
        let later = blocks.filter(|(index, _)| !self.program.entries().contains(index));
        for phi in later.flat_map(|(_, block)| &block.insts).filter(|it| it.opcode == Opcode::Phi) {
            let itself = phi.result.map(Atom::Value);
            let mut others = phi.inputs.iter().filter(|&&input| Some(input) != itself);
            let first = others.next();
            let is_same = others.all(|input| Some(input) == first);
            out.extend(phi.result.filter(|_| is_same).map(|phi| (phi, Rule::SameOnEveryEdge)));
        }
        out.extend(self.always_uniform.iter().map(|&value| (value, Rule::Uniform)));
        out.extend(self.sources.iter().map(|&value| (value, Rule::Divergent)));
    }

    fn branch_rules(&self, out: &mut Sink<(usize, Rule)>) {
        out.extend(self.divergent_branches.iter().map(|&block| (block, Rule::Divergent)));
    }
}

impl Cfg for Kernel {
    type Block = usize;
    type Numbering = Dense<usize>;

    fn entries(&self, out: &mut Sink<usize>) {
        out.extend(self.program.entries());
    }

    fn successors(&self, block: usize, out: &mut Sink<usize>) {
        self.program.successors(block, out);
    }

    fn blocks(&self, out: &mut Sink<usize>) {
        Cfg::blocks(&self.program, out);
    }
}

impl Code for Kernel {
    type Inst = usize;
    type InstNumbering = Dense<usize>;
    type Value = u32;
    type ValueNumbering = Dense<u32>;

    fn parameters(&self, block: usize, out: &mut Sink<u32>) {
        self.program.parameters(block, out);
    }

    fn instructions(&self, block: usize, out: &mut Sink<usize>) {
        self.program.instructions(block, out);
    }

    fn operands(&self, inst: usize, out: &mut Sink<Operand<usize, u32>>) {
        self.program.operands(inst, out);
    }

    fn kind(&self, inst: usize) -> InstKind {
        self.program.kind(inst)
    }

    fn phi_inputs(&self) -> PhiInputs {
        self.program.phi_inputs()
    }

    fn same_constant(&self, inst: usize, first: usize, second: usize) -> bool {
        self.program.same_constant(inst, first, second)
    }
}
