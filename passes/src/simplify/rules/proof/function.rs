//! An IR of one block, which can hold any operation. It is only there to be read into an editor.

use meetpoint::code::{Code, Operand};
use meetpoint::edit::{Editor, Refusal, Target, WriteBack, WrittenOf};
use meetpoint::meaning::{Constant, Description, Flags, Op, Semantics, Type};
use meetpoint::{Cfg, Dense, Sink};

/// A value, which is known by its index.
pub(super) enum Node {
    Argument,
    Constant(Constant),
    Inst(Op, Flags, Vec<usize>),
}

/// It returns its last node.
pub(super) struct Function {
    pub(super) target: Target,
    pub(super) nodes: Vec<(Type, Node)>,
}

impl Function {
    pub(super) fn add(&mut self, ty: Type, node: Node) -> usize {
        self.nodes.push((ty, node));
        self.nodes.len() - 1
    }

    pub(super) fn is_argument(&self, id: usize) -> bool {
        matches!(self.nodes.get(id), Some((_, Node::Argument)))
    }

    pub(super) fn to_editor(&self) -> Editor {
        let mut editor = Editor::default();
        editor.read(self).unwrap();
        editor
    }
}

impl Cfg for Function {
    type Block = usize;
    type Numbering = Dense<usize>;

    fn entries(&self, out: &mut Sink<usize>) {
        out.push(0);
    }

    fn blocks(&self, out: &mut Sink<usize>) {
        out.push(0);
    }

    fn successors(&self, _: usize, _: &mut Sink<usize>) {}
}

impl Code for Function {
    type Inst = usize;
    type InstNumbering = Dense<usize>;
    type Value = usize;
    type ValueNumbering = Dense<usize>;

    fn parameters(&self, _: usize, out: &mut Sink<usize>) {
        out.extend((0..self.nodes.len()).filter(|&id| self.is_argument(id)));
    }

    fn instructions(&self, _: usize, out: &mut Sink<usize>) {
        out.extend((0..=self.nodes.len()).filter(|&id| !self.is_argument(id)));
    }

    fn operands(&self, id: usize, out: &mut Sink<Operand<usize, usize>>) {
        let Some((_, node)) = self.nodes.get(id) else { return out.push(Operand::Use(id - 1)) };
        if let Node::Inst(_, _, operands) = node {
            out.extend(operands.iter().copied().map(Operand::Use));
        }
        out.push(Operand::Def(id));
    }
}

impl Semantics for Function {
    fn describe(&self, id: usize, out: &mut Description<usize>) {
        match self.nodes.get(id) {
            Some((_, Node::Constant(constant))) => out.constant(*constant),
            Some((_, Node::Inst(op, flags, ids))) => out.set(*op, ids.iter().copied()).flag(*flags),
            _ => out.set(Op::Return, [id - 1]),
        };
    }

    fn value_type(&self, id: usize) -> Type {
        self.nodes[id].0
    }
}

impl WriteBack for Function {
    fn target(&self) -> Target {
        self.target
    }

    fn write_back(&mut self, _: &WrittenOf<'_, Self>) -> Result<(), Refusal<usize, usize>> {
        Err(Refusal::whole("the proof runs the working copy itself"))
    }
}
