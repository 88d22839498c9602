//! An IR that is nothing but its description, for shapes that the interpreter's IR cannot take.

use meetpoint::code::{Code, InstKind, Operand};
use meetpoint::poison::{Behavior, OperandRole, Semantics};
use meetpoint::{Cfg, Dense, Sink};
use meetpoint_reference::Graph;

pub struct Table {
    pub graph: Graph,
    pub parameters: Vec<Vec<usize>>,
    pub layout: Vec<Vec<usize>>,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub behavior: Behavior,
    pub operands: Vec<Operand<usize, usize>>,
    pub roles: Vec<(usize, OperandRole)>,
}

impl Table {
    pub fn new(graph: Graph) -> Self {
        let empty = vec![Vec::new(); graph.block_count()];
        Self { graph, parameters: empty.clone(), layout: empty, rows: Vec::new() }
    }

    /// Appends an instruction with just these operands, and returns its id.
    pub fn push(
        &mut self,
        block: usize,
        behavior: Behavior,
        operands: impl IntoIterator<Item = Operand<usize, usize>>,
    ) -> usize {
        self.layout[block].push(self.rows.len());
        self.rows.push(Row { behavior, operands: Vec::from_iter(operands), roles: Vec::new() });
        self.rows.len() - 1
    }

    /// Appends an instruction whose result has the same id.
    pub fn compute(&mut self, block: usize, behavior: Behavior, inputs: &[usize]) -> usize {
        let result = Operand::Def(self.rows.len());
        self.push(block, behavior, inputs.iter().copied().map(Operand::Use).chain([result]))
    }

    /// The same, with one input that has a role.
    pub fn apply(&mut self, block: usize, input: usize, role: OperandRole) -> usize {
        let inst = self.compute(block, Behavior::PURE, &[input]);
        self.rows[inst].roles.push((input, role));
        inst
    }
}

impl Cfg for Table {
    type Block = usize;
    type Numbering = Dense<usize>;

    fn entries(&self, out: &mut Sink<usize>) {
        out.extend(self.graph.entries());
    }

    fn successors(&self, block: usize, out: &mut Sink<usize>) {
        out.extend(self.graph.successors(block));
    }

    fn blocks(&self, out: &mut Sink<usize>) {
        out.extend(self.graph.blocks());
    }
}

impl Code for Table {
    type Inst = usize;
    type InstNumbering = Dense<usize>;
    type Value = usize;
    type ValueNumbering = Dense<usize>;

    fn parameters(&self, block: usize, out: &mut Sink<usize>) {
        out.extend(&self.parameters[block]);
    }

    fn instructions(&self, block: usize, out: &mut Sink<usize>) {
        out.extend(&self.layout[block]);
    }

    fn operands(&self, inst: usize, out: &mut Sink<Operand<usize, usize>>) {
        out.extend(&self.rows[inst].operands);
    }

    fn kind(&self, inst: usize) -> InstKind {
        match self.rows[inst].operands.first() {
            Some(Operand::Incoming { .. }) => InstKind::Phi,
            _ => InstKind::Plain,
        }
    }
}

impl Semantics for Table {
    fn behavior(&self, inst: usize, roles: &mut Sink<(usize, OperandRole)>) -> Behavior {
        roles.extend(&self.rows[inst].roles);
        self.rows[inst].behavior
    }
}
