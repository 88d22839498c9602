//! The four traits for the benchmark's IR, and the way into it from any working copy.

use std::hash::{BuildHasher, BuildHasherDefault};
use std::mem;

use meetpoint::code::{Code, Operand};
use meetpoint::edit::{self, Editor, Refusal, Source, Value, WriteBack, WrittenOf};
use meetpoint::meaning::{Access, Behavior, Constant, Description, Flags, Op, Predicate};
use meetpoint::meaning::{Semantics, Term, Type};
use meetpoint::{Cfg, Dense, Sink};

use super::ir::{Block, Function, Inst, Opcode, Target, WordHasher};

/// Pairs opcodes with the operations of the vocabulary, in both directions.
macro_rules! vocabulary {
    ($($same:ident)*; $($predicate:ident)*) => {
        fn op_of(opcode: Opcode) -> Option<Op> {
            match opcode {
                $(Opcode::$same => Some(Op::$same),)*
                $(Opcode::$predicate => Some(Op::Compare(Predicate::$predicate)),)*
                Opcode::If => Some(Op::Branch),
                _ => None,
            }
        }

        fn opcode_of(op: Op) -> Option<Opcode> {
            match op {
                $(Op::$same => Some(Opcode::$same),)*
                $(Op::Compare(Predicate::$predicate) => Some(Opcode::$predicate),)*
                Op::Branch => Some(Opcode::If),
                _ => None,
            }
        }
    };
}

vocabulary! {
    Add Sub Mul And Or Xor Shl LShr AShr Trunc ZExt SExt Select Offset Jump Switch Return Unreachable;
    Eq Ne Ult Ule Ugt Uge Slt Sle Sgt Sge
}

impl Cfg for Function {
    type Block = usize;
    type Numbering = Dense<usize>;
    fn entries(&self, out: &mut Sink<usize>) {
        out.push(0);
    }
    fn blocks(&self, out: &mut Sink<usize>) {
        out.extend((0..self.blocks.len()).filter(|&block| !self.blocks[block].insts.is_empty()));
    }
    fn successors(&self, block: usize, out: &mut Sink<usize>) {
        out.extend(self.targets(block).iter().map(|target| target.block));
    }
}

impl Code for Function {
    type Inst = usize;
    type InstNumbering = Dense<usize>;
    type Value = usize;
    type ValueNumbering = Dense<usize>;
    fn parameters(&self, block: usize, out: &mut Sink<usize>) {
        out.extend(&self.blocks[block].parameters);
    }
    fn instructions(&self, block: usize, out: &mut Sink<usize>) {
        out.extend(&self.blocks[block].insts);
    }
    fn operands(&self, id: usize, out: &mut Sink<Operand<usize, usize>>) {
        let Inst { ty, operands, targets, .. } = &self.insts[id];
        let variable = |&id: &usize| (!self.insts[id].opcode.is_constant()).then_some(id);
        out.extend(operands.iter().filter_map(variable).map(Operand::Use));
        for (slot, target) in targets.iter().enumerate() {
            let passed = target.arguments.iter().map(variable).enumerate();
            out.extend(passed.map(|(index, value)| Operand::Argument { slot, index, value }));
        }
        out.extend(ty.map(|_| Operand::Def(id)));
    }
}

impl Semantics for Function {
    fn describe(&self, id: usize, out: &mut Description<usize>) {
        let Inst { opcode, operands, targets, .. } = &self.insts[id];
        let terms = operands.iter().map(|&operand| self.term(operand));
        match *opcode {
            Opcode::Pure(key) => out.set(Op::Opaque, terms).behaves(Behavior::PURE).keyed(key),
            Opcode::Slot(size) => out.set(Op::Slot, terms).accesses(Access::new(size, 1)),
            Opcode::Load(size) => out.set(Op::Load, terms).accesses(Access::new(size, 1)),
            Opcode::Store(size) => out.set(Op::Store, terms).accesses(Access::new(size, 1)),
            other => out.set(op_of(other).unwrap_or(Op::Opaque), terms),
        };
        for &argument in targets.iter().flat_map(|target| &target.arguments) {
            if let Term::Constant(constant) = self.term(argument) {
                out.passes(constant);
            }
        }
    }
    fn value_type(&self, id: usize) -> Type {
        self.insts[id].ty.expect("a value has a type")
    }
}

impl WriteBack for Function {
    fn target(&self) -> edit::Target {
        edit::Target::making(|op, flags, _| flags == Flags::NONE && opcode_of(op).is_some())
    }
    fn write_back(&mut self, new: &WrittenOf<Self>) -> Result<(), Refusal<usize, usize>> {
        *self = Self::from_editor(new, |inst| match new.source(inst) {
            Source::Kept(old) | Source::Copy(old) => {
                let Inst { opcode, operands, targets, .. } = &mut self.insts[old];
                let (operands, targets) = (mem::take(operands), mem::take(targets));
                Inst { opcode: *opcode, ty: None, operands, targets }
            }
            Source::New(_) | Source::Inlined(..) => {
                let opcode = opcode_of(new.op(inst)).expect("the target can make it");
                Inst { opcode, ..Inst::default() }
            }
        });
        Ok(())
    }
}

impl Function {
    /// The function that `editor` has read from another IR, less its flags and annotations.
    pub fn convert(editor: &Editor) -> Self {
        Self::from_editor(editor, |inst| {
            let (op, behavior) = (editor.op(inst), editor.behavior_of(inst));
            let is_plain = !behavior.contains(Behavior::OBSERVABLE);
            let has_kind = !op.is_opaque() || editor.key(inst).is_some();
            let opcode = opcode_of(op).unwrap_or_else(|| match op {
                Op::Slot => Opcode::Slot(editor.access(inst).size),
                Op::Load if is_plain => Opcode::Load(editor.access(inst).size),
                Op::Store if is_plain => Opcode::Store(editor.access(inst).size),
                _ if has_kind && Behavior::OPAQUE.contains(behavior) => {
                    let hasher = BuildHasherDefault::<WordHasher>::default();
                    Opcode::Pure(hasher.hash_one((op, editor.key(inst))))
                }
                _ => Opcode::Call,
            });
            Inst { opcode, ..Inst::default() }
        })
    }

    /// `start` gives each instruction its opcode, and vectors to use again.
    fn from_editor(editor: &Editor, mut start: impl FnMut(edit::Inst) -> Inst) -> Self {
        let mut out = Self::default();
        out.blocks.resize(editor.block_count(), Block::default());
        // Each value gets the id that it has in the working copy.
        out.insts.reserve(editor.value_count() + editor.inst_count());
        out.insts.resize(editor.value_count(), Inst::default());
        for block in editor.layout() {
            let parameters = editor.joins(block).iter().map(|join| join.index()).collect();
            for &join in editor.joins(block) {
                out.insts[join.index()].ty = Some(editor.ty(join));
            }
            let mut insts = Vec::new();
            for old in editor.instructions_of(block) {
                let mut inst = start(old);
                inst.operands.clear();
                inst.operands.extend(editor.operands_of(old).map(|it| out.id_of(it, editor)));
                if old == editor.terminator(block) {
                    inst.targets.resize(editor.out_degree(block), Target::default());
                    for (target, edge) in inst.targets.iter_mut().zip(editor.edges_from(block)) {
                        target.block = editor.target(edge).index();
                        target.arguments.clear();
                        target
                            .arguments
                            .extend(editor.inputs(edge).map(|it| out.id_of(it, editor)));
                    }
                }
                if let Some(result) = editor.result(old) {
                    insts.push(result.index());
                    out.insts[result.index()] = Inst { ty: Some(editor.ty(result)), ..inst };
                } else {
                    insts.push(out.insts.len());
                    out.insts.push(inst);
                }
            }
            out.blocks[block.index()] = Block { parameters, insts };
        }
        out
    }

    /// Makes a constant when it is first read.
    fn id_of(&mut self, value: Value, editor: &Editor) -> usize {
        let id = value.index();
        if let Some(constant) = editor.constant(value).filter(|_| self.insts[id].ty.is_none()) {
            let small = constant.as_int().filter(|int| int.width() <= 64);
            self.insts[id].ty = Some(constant.ty());
            self.insts[id].opcode = match small.and_then(|it| Some((it.width(), it.to_i64()?))) {
                Some((width, number)) => {
                    self.numbers.insert((width, number), id);
                    Opcode::Number(number)
                }
                None => {
                    self.pool.push(*constant);
                    Opcode::Pooled(self.pool.len() - 1)
                }
            };
        }
        id
    }

    fn term(&self, id: usize) -> Term<usize> {
        match (self.insts[id].opcode, self.insts[id].ty) {
            (Opcode::Number(number), Some(Type::Int(width))) => {
                Term::Constant(Constant::int(width, number.into()))
            }
            (Opcode::Pooled(index), _) => Term::Constant(self.pool[index]),
            _ => Term::Value(id),
        }
    }
}
