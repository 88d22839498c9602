//! The functions that fit a pattern.

use std::collections::HashMap;

use meetpoint::edit::Target;
use meetpoint::meaning::{Constant, Flags, Op, Type};
use meetpoint_reference::vocabulary::samples;

use super::super::Pattern;
use super::choices::Choices;
use super::function::{Function, Node};
use super::operations;

/// What the instances of a pattern are made of.
pub(super) struct Scope {
    types: Vec<Type>,
    numbers: HashMap<Type, Vec<Constant>>,
    /// Which variables may be `And argument mask`, so that some bits are known.
    pub(super) is_masked: [bool; 3],
    /// Whether a variable may also be a constant, or a value that is there already.
    pub(super) is_varied: bool,
    /// A variable may also be an instance of one of these, and so may those of that.
    pub(super) nested: Vec<Pattern>,
}

impl Scope {
    /// Integers of these `widths`, and the `others`. Variables are arguments.
    pub(super) fn new(widths: &[u16], others: &[Type]) -> Self {
        let ints = widths.iter().map(|&width| Type::Int(width));
        Self {
            types: ints.clone().chain(others.to_vec()).collect(),
            numbers: ints.map(|ty| (ty, samples(ty))).collect(),
            is_masked: [false; 3],
            is_varied: false,
            nested: Vec::new(),
        }
    }

    pub(super) fn varied(self) -> Self {
        Self { is_masked: [true; 3], is_varied: true, ..self }
    }

    /// Chooses a function that returns the result of `op` on what fits `operands`.
    pub(super) fn instance(
        &self,
        op: Op,
        operands: &[Pattern],
        choices: &mut Choices,
    ) -> Option<Function> {
        let ty = choices.pick(&self.types)?;
        let types = operations::operand_types((op, operands.len()), ty, &self.types, choices)?;
        let function = Function { target: target(choices), nodes: Vec::new() };
        let mut builder = Builder { scope: self, choices, function, bound: [None; 6], depth: 0 };
        builder.inst(op, ty, operands, &types)?;
        Some(builder.function)
    }
}

/// An IR that can make anything, one whose corners are all defined, or one that has no poison either.
fn target(choices: &mut Choices) -> Target {
    let kind = choices.below(3);
    let mut target = Target::making(match kind {
        0 => |_, _, _| true,
        1 => |_, flags, _| !flags.contains(Flags::UNCHECKED),
        _ => |_, flags, _| flags == Flags::NONE,
    });
    target.has_poison = kind < 2;
    target
}

struct Builder<'a> {
    scope: &'a Scope,
    choices: &'a mut Choices,
    function: Function,
    /// What stands for each variable, and then for each number.
    bound: [Option<usize>; 6],
    depth: usize,
}

impl Builder<'_> {
    fn inst(&mut self, op: Op, ty: Type, patterns: &[Pattern], types: &[Type]) -> Option<usize> {
        let flags = operations::flags(op, ty, self.function.target.has_poison, self.choices);
        let operands = patterns.iter().zip(types).map(|(&pattern, &ty)| self.value(pattern, ty));
        let mut operands: Vec<_> = operands.collect::<Option<_>>()?;
        let swapped = op.swapped().filter(|_| self.choices.flip());
        if swapped.is_some() {
            operands.reverse();
        }
        Some(self.function.add(ty, Node::Inst(swapped.unwrap_or(op), flags, operands)))
    }

    fn value(&mut self, pattern: Pattern, ty: Type) -> Option<usize> {
        let index = match pattern {
            Pattern::Value(index) => index,
            Pattern::Number(index) => 3 + index,
            Pattern::Literal(number) => {
                let number = Constant::int(ty.width()?, number.into());
                return Some(self.function.add(ty, Node::Constant(number)));
            }
            Pattern::Op(ops, patterns) => {
                let (op, all) = (self.choices.pick(ops)?, &self.scope.types);
                let types = operations::operand_types((op, patterns.len()), ty, all, self.choices)?;
                return self.inst(op, ty, patterns, &types);
            }
        };
        if self.bound[index].is_none() {
            self.bound[index] = if index < 3 { self.variable(index, ty) } else { self.number(ty) };
        }
        self.bound[index].filter(|&id| self.function.nodes[id].0 == ty)
    }

    fn number(&mut self, ty: Type) -> Option<usize> {
        let number = self.choices.pick(self.scope.numbers.get(&ty)?)?;
        Some(self.function.add(ty, Node::Constant(number)))
    }

    fn variable(&mut self, index: usize, ty: Type) -> Option<usize> {
        let (scope, is_int) = (self.scope, ty.width().is_some());
        if !scope.nested.is_empty() && self.depth < 2 && self.choices.below(3) > 0 {
            if let Some(id) = (0..4).find_map(|_| self.nested(ty)) {
                return Some(id);
            }
        }
        if scope.is_varied && self.choices.below(4) == 0 {
            let nodes = &self.function.nodes;
            let alike = Vec::from_iter((0..nodes.len()).filter(|&id| nodes[id].0 == ty));
            return self.choices.pick(&alike).or_else(|| self.number(ty));
        }
        let argument = self.function.add(ty, Node::Argument);
        if !(is_int && scope.is_masked[index] && self.choices.flip()) {
            return Some(argument);
        }
        let operands = vec![argument, self.number(ty)?];
        Some(self.function.add(ty, Node::Inst(Op::And, Flags::NONE, operands)))
    }

    fn nested(&mut self, ty: Type) -> Option<usize> {
        let pattern = self.choices.pick(&self.scope.nested)?;
        let (outer, count) = (std::mem::take(&mut self.bound), self.function.nodes.len());
        self.depth += 1;
        let id = self.value(pattern, ty);
        (self.bound, self.depth) = (outer, self.depth - 1);
        if id.is_none() {
            self.function.nodes.truncate(count);
        }
        id
    }
}
