//! The compiler's own IR, which has block parameters, and how Meetpoint reads it.

use std::fmt;

use meetpoint::code::{Code, Operand};
use meetpoint::ssa::CopyRules;
use meetpoint::{Cfg, Dense, Hashed, Sink};

pub type Value = usize;

/// `None` is undefined.
pub type Input = Option<Value>;

pub struct Function {
    pub blocks: Vec<Block>,
    pub value_count: usize,
}

#[derive(Default)]
pub struct Block {
    pub parameters: Vec<Value>,
    /// The last is an [`Op::Branch`].
    pub insts: Vec<Inst>,
    /// Each with its arguments.
    pub targets: Vec<(usize, Vec<Input>)>,
}

pub struct Inst {
    pub result: Option<Value>,
    pub op: Op,
    pub inputs: Vec<Input>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Constant(i64),
    Copy,
    Add,
    Subtract,
    Multiply,
    Remainder,
    Less,
    Print,
    /// Goes to the second target if it has an input that is zero, and else to the first, if any.
    Branch,
}

impl Function {
    /// The parameters that an edge defines, each with its argument.
    pub fn copies(&self, from: usize, slot: usize) -> impl Iterator<Item = (Value, Value)> {
        let (target, arguments) = &self.blocks[from].targets[slot];
        let pairs = self.blocks[*target].parameters.iter().zip(arguments);
        pairs.filter_map(|(&parameter, &argument)| Some((parameter, argument?)))
    }
}

impl Cfg for Function {
    type Block = usize;
    type Numbering = Dense<usize>;

    fn entries(&self, out: &mut Sink<usize>) {
        out.push(0);
    }

    fn successors(&self, block: usize, out: &mut Sink<usize>) {
        out.extend(self.blocks[block].targets.iter().map(|(target, _)| target));
    }

    fn blocks(&self, out: &mut Sink<usize>) {
        out.extend(0..self.blocks.len());
    }
}

impl Code for Function {
    /// A block, and an index in it.
    type Inst = (usize, usize);
    type InstNumbering = Hashed<(usize, usize)>;
    type Value = Value;
    type ValueNumbering = Dense<Value>;

    fn parameters(&self, block: usize, out: &mut Sink<Value>) {
        out.extend(&self.blocks[block].parameters);
    }

    fn instructions(&self, block: usize, out: &mut Sink<(usize, usize)>) {
        out.extend((0..self.blocks[block].insts.len()).map(|index| (block, index)));
    }

    fn operands(&self, (block, index): (usize, usize), out: &mut Sink<Operand<usize, Value>>) {
        let inst = &self.blocks[block].insts[index];
        out.extend(inst.inputs.iter().flatten().copied().map(Operand::Use));
        out.extend(inst.result.map(Operand::Def));
        if inst.op == Op::Branch {
            for (slot, (_, arguments)) in self.blocks[block].targets.iter().enumerate() {
                let argument = |(index, &value)| Operand::Argument { slot, index, value };
                out.extend(arguments.iter().enumerate().map(argument));
            }
        }
    }
}

/// One class of registers, and every edge can be split: the defaults.
impl CopyRules for Function {}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, block) in self.blocks.iter().enumerate() {
            write!(f, "b{index}({}):", list(block.parameters.iter().copied().map(Some)))?;
            for Inst { result, op, inputs } in &block.insts {
                let result = result.map_or(String::new(), |result| format!("v{result} = "));
                let line = format!("{result}{op:?} {}", list(inputs.iter().copied()));
                write!(f, "\n    {}", line.trim_end())?;
            }
            for (target, arguments) in &block.targets {
                write!(f, " b{target}({})", list(arguments.iter().copied()))?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

fn list(inputs: impl Iterator<Item = Input>) -> String {
    let name = |input: Input| input.map_or("undefined".into(), |value| format!("v{value}"));
    inputs.map(name).collect::<Vec<_>>().join(", ")
}
