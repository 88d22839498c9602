//! From source text to SSA form in one pass, through [`Builder`].

use std::collections::{BTreeMap, BTreeSet};

use meetpoint::ssa::{Builder, PendingPhi, Reaching};
use meetpoint::{Dense, Edge, Hashed};

use crate::ir::{Block, Function, Inst, Op, Value};

type Pending = Reaching<Value, PendingPhi>;

pub fn compile(source: &str) -> Result<Function, String> {
    let mut compiler = Compiler {
        builder: Builder::new(0),
        function: Function { blocks: vec![Block::default()], value_count: 0 },
        current: 0,
        labels: BTreeMap::new(),
        placed: BTreeSet::new(),
        inputs: Vec::new(),
    };
    compiler.builder.seal(0);
    for (line, number) in source.lines().zip(1..) {
        let words: Vec<&str> = line.split_whitespace().collect();
        compiler.statement(&words).map_err(|cause| format!("line {number}: {cause}"))?;
    }
    compiler.finish()
}

struct Compiler<'a> {
    builder: Builder<Dense<usize>, Hashed<&'a str>, Dense<Value>>,
    function: Function,
    current: usize,
    /// The block of each label that has been mentioned.
    labels: BTreeMap<&'a str, usize>,
    placed: BTreeSet<&'a str>,
    /// The inputs that are still to be resolved, each with the block and index of its instruction.
    inputs: Vec<(usize, usize, Pending)>,
}

impl<'a> Compiler<'a> {
    fn statement(&mut self, words: &[&'a str]) -> Result<(), &'static str> {
        match *words {
            [] => {}
            // An assignment emits nothing: the variable just stands for another value from here on.
            [variable, "=", a] => {
                let value = self.operand(a);
                self.builder.write(self.current, variable, value);
            }
            [variable, "=", a, operator, b] => {
                let inputs = [self.operand(a), self.operand(b)];
                let value = self.compute(operation(operator)?, &inputs);
                self.builder.write(self.current, variable, value);
            }
            ["print", a] => {
                let input = self.operand(a);
                self.emit(None, Op::Print, &[input]);
            }
            ["goto", label] => self.goto(None, label),
            ["if", a, "goto", label] => {
                let condition = self.operand(a);
                self.goto(Some(condition), label);
            }
            [word] if word.ends_with(':') => self.place(word.trim_end_matches(':'))?,
            _ => return Err("this is not a statement"),
        }
        Ok(())
    }

    fn operand(&mut self, word: &'a str) -> Pending {
        match word.parse() {
            Ok(number) => self.compute(Op::Constant(number), &[]),
            Err(_) => self.builder.read(self.current, word),
        }
    }

    fn goto(&mut self, condition: Option<Pending>, label: &'a str) {
        let (target, next) = (self.labelled(label), self.new_block());
        match condition {
            Some(condition) => self.branch(&[condition], &[target, next]),
            None => self.branch(&[], &[target]),
        }
        // Without a label, nothing else can lead here.
        self.builder.seal(next);
        self.current = next;
    }

    /// A later `goto` may still lead to a label, so its block is left for `finish` to seal.
    fn place(&mut self, label: &'a str) -> Result<(), &'static str> {
        if !self.placed.insert(label) {
            return Err("this label is already in use");
        }
        let block = self.labelled(label);
        self.branch(&[], &[block]);
        self.current = block;
        Ok(())
    }

    fn labelled(&mut self, label: &'a str) -> usize {
        let block = self.labels.get(label).copied().unwrap_or_else(|| self.new_block());
        self.labels.insert(label, block);
        block
    }

    fn new_block(&mut self) -> usize {
        self.function.blocks.push(Block::default());
        self.function.blocks.len() - 1
    }

    fn branch(&mut self, inputs: &[Pending], targets: &[usize]) {
        self.emit(None, Op::Branch, inputs);
        for (slot, &target) in targets.iter().enumerate() {
            self.function.blocks[self.current].targets.push((target, Vec::new()));
            self.builder.add_edge(Edge { from: self.current, slot }, target);
        }
    }

    fn compute(&mut self, op: Op, inputs: &[Pending]) -> Pending {
        let result = self.function.value_count;
        self.function.value_count += 1;
        self.emit(Some(result), op, inputs);
        Reaching::Value(result)
    }

    fn emit(&mut self, result: Option<Value>, op: Op, inputs: &[Pending]) {
        let insts = &mut self.function.blocks[self.current].insts;
        self.inputs.extend(inputs.iter().map(|&input| (self.current, insts.len(), input)));
        insts.push(Inst { result, op, inputs: Vec::new() });
    }

    fn finish(mut self) -> Result<Function, String> {
        if let Some(label) = self.labels.keys().find(|label| !self.placed.contains(*label)) {
            return Err(format!("there is no label `{label}`"));
        }
        self.branch(&[], &[]);
        let (built, mut function) = (self.builder.finish(), self.function);
        let first_parameter = function.value_count;
        function.value_count += built.phis().len();
        let input = |reaching| match reaching {
            Reaching::Value(value) => Some(value),
            Reaching::Phi(index) => Some(first_parameter + index),
            Reaching::Undefined => None,
        };
        for (phi, parameter) in built.phis().iter().zip(first_parameter..) {
            function.blocks[phi.block].parameters.push(parameter);
            for &(edge, argument) in &phi.inputs {
                function.blocks[edge.from].targets[edge.slot].1.push(input(argument));
            }
        }
        for (block, index, pending) in self.inputs {
            function.blocks[block].insts[index].inputs.push(input(built.resolve(pending)));
        }
        Ok(function)
    }
}

fn operation(operator: &str) -> Result<Op, &'static str> {
    match operator {
        "+" => Ok(Op::Add),
        "-" => Ok(Op::Subtract),
        "*" => Ok(Op::Multiply),
        "%" => Ok(Op::Remainder),
        "<" => Ok(Op::Less),
        _ => Err("this operator is unknown"),
    }
}
