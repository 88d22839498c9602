//! An adapter for the tiny IR into which a test can plant a mistake.

use meetpoint::code::{Code, InstKind, Operand, PhiInputs};
use meetpoint::edit::{EdgeRule, Refusal, Target, WriteBack, WrittenOf};
use meetpoint::meaning::{Description, Semantics, Type};
use meetpoint::{Cfg, Dense, Edge, Sink};
use meetpoint_reference::ssa::{Block, EditableProgram, Inst, Joins, Program};

#[derive(Clone, Copy)]
pub enum Fault {
    None,
    /// `operands` leaves this out.
    Omits(Operand<usize, u32>),
    /// Changes the description of an instruction.
    Describes(fn(&Inst, &mut Description<u32>)),
    /// Changes the blocks that are written, given those from before.
    Writes(fn(&mut Vec<Block>, &[Block])),
}

#[derive(Clone)]
pub struct Faulty {
    pub code: EditableProgram,
    joins: Joins,
    fault: Fault,
}

impl Faulty {
    pub fn new(program: &Program, joins: Joins, fault: Fault) -> Self {
        Self { code: EditableProgram::new(program.clone(), joins), joins, fault }
    }
}

/// The methods that have no fault.
macro_rules! forward {
    ($(fn $method:ident(&self $(, $name:ident: $ty:ty)*) $(-> $out:ty)?;)*) => {
        $(fn $method(&self $(, $name: $ty)*) $(-> $out)? { self.code.$method($($name),*) })*
    };
}

impl Cfg for Faulty {
    type Block = usize;
    type Numbering = Dense<usize>;

    forward! {
        fn entries(&self, out: &mut Sink<usize>);
        fn blocks(&self, out: &mut Sink<usize>);
        fn successors(&self, block: usize, out: &mut Sink<usize>);
    }
}

impl Code for Faulty {
    type Inst = usize;
    type InstNumbering = Dense<usize>;
    type Value = u32;
    type ValueNumbering = Dense<u32>;

    forward! {
        fn parameters(&self, block: usize, out: &mut Sink<u32>);
        fn instructions(&self, block: usize, out: &mut Sink<usize>);
        fn kind(&self, inst: usize) -> InstKind;
        fn phi_inputs(&self) -> PhiInputs;
        fn same_constant(&self, inst: usize, first: usize, second: usize) -> bool;
    }

    fn operands(&self, inst: usize, out: &mut Sink<Operand<usize, u32>>) {
        let is_kept = |it: &_| !matches!(self.fault, Fault::Omits(omitted) if omitted == *it);
        out.extend(Sink::new().collect(|out| self.code.operands(inst, out)).filter(is_kept));
    }
}

impl Semantics for Faulty {
    forward! { fn value_type(&self, value: u32) -> Type; }

    fn describe(&self, inst: usize, out: &mut Description<u32>) {
        self.code.describe(inst, out);
        if let Fault::Describes(change) = self.fault {
            change(self.code.instruction(inst), out);
        }
    }
}

impl WriteBack for Faulty {
    forward! {
        fn target(&self) -> Target;
        fn edge_rule(&self, edge: Edge<usize>) -> EdgeRule;
    }

    fn write_back(&mut self, function: &WrittenOf<'_, Self>) -> Result<(), Refusal<usize, usize>> {
        let before = self.code.to_program();
        self.code.write_back(function)?;
        if let Fault::Writes(change) = self.fault {
            let after = self.code.to_program().edited(|blocks| change(blocks, before.blocks()));
            self.code = EditableProgram::new(after, self.joins);
        }
        Ok(())
    }
}

/// The first few numbers that each of some runs prints. Edits change how far the fuel goes.
pub fn observe(code: &Faulty) -> Vec<Vec<Option<u64>>> {
    let program = code.code.to_program();
    (0..3).map(|seed| program.run(seed, 400).printed.into_iter().take(4).collect()).collect()
}
