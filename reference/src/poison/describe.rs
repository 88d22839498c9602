//! The tiny IR's adapter. The interpreter makes no use of it.

use meetpoint::code::{Code, InstKind, Operand};
use meetpoint::meaning::{
    self, Access, Behavior, Constant, Description, Extent, Flags, Object, OperandRole, Pointer,
    Predicate, RegisterAccess, Semantics, Term, Type, described_behavior,
};
use meetpoint::{Cfg, Dense, Sink};

use super::program::{ARGUMENTS, CELLS, Input, Inst, Op, Program};

impl Cfg for Program {
    type Block = usize;
    type Numbering = Dense<usize>;

    fn entries(&self, out: &mut Sink<usize>) {
        out.push(0);
    }

    fn successors(&self, block: usize, out: &mut Sink<usize>) {
        out.extend(self.targets(block));
    }

    fn blocks(&self, out: &mut Sink<usize>) {
        out.extend((0..self.layout.len()).filter(|&block| !self.layout[block].is_empty()));
    }
}

impl Code for Program {
    type Inst = usize;
    type InstNumbering = Dense<usize>;
    type Value = usize;
    type ValueNumbering = Dense<usize>;

    fn parameters(&self, block: usize, out: &mut Sink<usize>) {
        out.extend((0..ARGUMENTS).filter(|_| block == 0));
    }

    fn instructions(&self, block: usize, out: &mut Sink<usize>) {
        out.extend(&self.layout[block]);
    }

    fn operands(&self, id: usize, out: &mut Sink<Operand<usize, usize>>) {
        let inst = &self.insts[id];
        let values = inst.inputs.iter().map(|input| input.value());
        if inst.op == Op::Phi {
            let pairs = inst.blocks.iter().zip(values);
            out.extend(pairs.map(|(&from, value)| Operand::Incoming { from, value }));
        } else {
            out.extend(values.flatten().map(Operand::Use));
        }
        out.extend(inst.op.has_result().then_some(Operand::Def(id)));
    }

    fn kind(&self, inst: usize) -> InstKind {
        if self.insts[inst].op == Op::Phi { InstKind::Phi } else { InstKind::Plain }
    }
}

/// The instructions that are operations of the vocabulary.
pub(super) const VOCABULARY: [(Op, meaning::Op, Flags); 14] = [
    (Op::Add, meaning::Op::Add, Flags::NONE),
    (Op::AddNsw, meaning::Op::Add, Flags::NO_SIGNED_WRAP),
    (Op::And, meaning::Op::And, Flags::NONE),
    (Op::Less, meaning::Op::Compare(Predicate::Ult), Flags::NONE),
    (Op::Shl, meaning::Op::Shl, Flags::UNCHECKED),
    (Op::Div, meaning::Op::UDiv, Flags::UNCHECKED),
    (Op::DivTrap, meaning::Op::UDiv, Flags::NONE),
    (Op::Select, meaning::Op::Select, Flags::NONE),
    (Op::Freeze, meaning::Op::Freeze, Flags::NONE),
    (Op::Load, meaning::Op::Load, Flags::UNCHECKED),
    (Op::Store, meaning::Op::Store, Flags::UNCHECKED),
    (Op::Jump, meaning::Op::Jump, Flags::NONE),
    (Op::Branch, meaning::Op::Branch, Flags::NONE),
    (Op::Return, meaning::Op::Return, Flags::NONE),
];

impl Semantics for Program {
    fn describe(&self, id: usize, out: &mut Description<usize>) {
        let inst = &self.insts[id];
        let terms = inst.inputs.iter().map(|&input| self.term(input));
        match VOCABULARY.iter().find(|it| it.0 == inst.op) {
            Some(&(Op::Load | Op::Store, op, flags)) => {
                let cell = self.cell(inst.inputs[0]);
                let address = cell.unwrap_or(self.term(inst.inputs[0]));
                out.set(op, terms.skip(1).chain([address])).accesses(Access::new(1, 1));
                out.flag(flags | Flags::NEVER_FAILS.when(cell.is_some()));
            }
            Some(&(_, op, flags)) => _ = out.set(op, terms).flag(flags),
            None if inst.op == Op::Phi => {
                out.behaves(Behavior::PURE);
                terms.filter_map(|it| it.constant().copied()).for_each(|it| _ = out.passes(it));
            }
            None => self.describe_opaque(inst, out),
        }
    }

    fn behavior(&self, inst: usize, roles: &mut Sink<(usize, OperandRole)>) -> Behavior {
        described_behavior(self, inst, roles)
    }

    fn value_type(&self, _: usize) -> Type {
        self.ty()
    }

    fn registers(&self, inst: usize, out: &mut Sink<RegisterAccess>) {
        match self.insts[inst].op {
            Op::Read => out.push(RegisterAccess::Read(0)),
            Op::Write | Op::AddFlags if self.is_register_read_after(inst) => {
                out.push(RegisterAccess::Write(0));
            }
            Op::Write | Op::AddFlags => out.push(RegisterAccess::Clobber(0)),
            _ => {}
        }
    }
}

impl Input {
    pub(super) fn from_constant(constant: Constant) -> Option<Self> {
        match constant {
            Constant::Int(number) => number.to_u64()?.try_into().ok().map(Self::Number),
            Constant::Pointer(cell) => cell.offset.try_into().ok().map(Self::Number),
            Constant::Undef(_) => Some(Self::Undef),
            Constant::Poison(_) => Some(Self::Poison),
            _ => None,
        }
    }
}

impl Program {
    fn ty(&self) -> Type {
        Type::Int(self.bits.into())
    }

    fn term(&self, input: Input) -> Term<usize> {
        Term::Constant(match input {
            Input::Value(value) => return Term::Value(value),
            Input::Number(number) => Constant::int(self.bits.into(), number.into()),
            Input::Undef => Constant::Undef(self.ty()),
            Input::Poison => Constant::Poison(self.ty()),
        })
    }

    /// `address` as a pointer, if it is that of a cell. All memory is one global variable.
    fn cell(&self, address: Input) -> Option<Term<usize>> {
        let Input::Number(cell @ ..CELLS) = address else { return None };
        let extent = Extent::new(CELLS.into(), 1);
        let mut pointer = Pointer::new(self.ty(), Object::Variable(0), Some(extent));
        pointer.offset = cell.into();
        Some(Term::Constant(Constant::Pointer(pointer)))
    }

    fn describe_opaque(&self, inst: &Inst, out: &mut Description<usize>) {
        let demands = Some(OperandRole::MustBeWellDefined);
        let (mut behavior, role) = match inst.op {
            Op::AddFlags => (Behavior::PURE, Some(OperandRole::PassesPoison)),
            Op::Noundef => (Behavior::WELL_DEFINED_RESULT, demands),
            Op::Read => (Behavior::OPAQUE, None),
            Op::Write => (Behavior::PURE, None),
            Op::Print => (Behavior::EFFECTS, None),
            Op::Call => (Behavior::EFFECTS | Behavior::MAY_NOT_RETURN, demands),
            Op::Ballot => (Behavior::CONVERGENT, None),
            Op::Test => (Behavior::PURE, demands),
            _ => (Behavior::UNKNOWN, None),
        };
        out.set(meaning::Op::Opaque, inst.inputs.iter().map(|&it| self.term(it)));
        for &input in &inst.inputs {
            match self.term(input) {
                Term::Value(value) => out.roles().extend(role.map(|role| (value, role))),
                Term::Constant(constant) => {
                    behavior |=
                        constant.behavior() | Behavior::UNDEFINED_BEHAVIOR.when(role == demands);
                }
            }
        }
        out.behaves(behavior).keyed(inst.op as u64);
        if inst.op == Op::Noundef {
            out.folds_by(|_, _, operands| operands[0].as_int().map(Constant::Int));
        }
    }

    /// Whether some path from `inst` reads the register before it is written again.
    fn is_register_read_after(&self, inst: usize) -> bool {
        let mut pending = Vec::from_iter(self.locate(inst).map(|(block, at)| (block, at + 1)));
        let mut is_seen = vec![false; self.layout.len()];
        while let Some((block, start)) = pending.pop() {
            let mut ops = self.layout[block][start..].iter().map(|&inst| self.insts[inst].op);
            match ops.find(|op| matches!(op, Op::Read | Op::Write | Op::AddFlags)) {
                Some(Op::Read) => return true,
                Some(_) => continue,
                None => {}
            }
            for &target in self.targets(block) {
                if !std::mem::replace(&mut is_seen[target], true) {
                    pending.push((target, 0));
                }
            }
        }
        false
    }
}
