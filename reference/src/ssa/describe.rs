//! What the tiny IR's instructions mean. The interpreter makes no use of this.

use meetpoint::Sink;
use meetpoint::code::InstRole;
use meetpoint::meaning::{
    Access, Behavior, Constant, Description, Extent, Flags, Object, Op, OperandRole, Pointer,
    Predicate, Semantics, Term, Type, described_behavior,
};

use super::{Atom, Block, EditableProgram, Opcode};

/// The type of every value.
pub(super) const WORD: Type = Type::Int(64);

/// The opcodes that are operations of the vocabulary, where they have the usual operands.
pub(super) const VOCABULARY: [(Opcode, Op); 14] = [
    (Opcode::Copy, Op::Copy),
    (Opcode::Add, Op::Add),
    (Opcode::Sub, Op::Sub),
    (Opcode::Mul, Op::Mul),
    (Opcode::And, Op::And),
    (Opcode::Xor, Op::Xor),
    (Opcode::Less, Op::Compare(Predicate::Ult)),
    (Opcode::Equal, Op::Compare(Predicate::Eq)),
    (Opcode::Load, Op::Load),
    (Opcode::Store, Op::Store),
    (Opcode::Jump, Op::Jump),
    (Opcode::If, Op::Branch),
    (Opcode::Switch, Op::Switch),
    (Opcode::Return, Op::Return),
];

/// No operand can be half of a value, so for that it gives the whole.
impl From<Atom> for Term<u32> {
    fn from(atom: Atom) -> Self {
        Self::Constant(match atom {
            Atom::Value(value) | Atom::Low(value) => return Self::Value(value),
            Atom::Slot(slot) => {
                Constant::Pointer(Pointer::new(WORD, Object::Slot(slot), Some(Extent::new(8, 1))))
            }
            Atom::Constant(number) => Constant::int(64, number.into()),
            Atom::Wide(number) => Constant::int(64, number.into()),
            Atom::Undefined => Constant::Undef(WORD),
            Atom::Made => Constant::Made(WORD, 0),
        })
    }
}

impl Atom {
    pub(super) fn from_constant(constant: Constant) -> Option<Self> {
        match constant {
            Constant::Int(number) => number.to_u64().map(Self::from_number),
            Constant::Pointer(Pointer { object: Object::Slot(slot), offset: 0, .. }) => {
                Some(Self::Slot(slot))
            }
            Constant::Undef(_) | Constant::Poison(_) => Some(Self::Undefined),
            Constant::Made(..) => Some(Self::Made),
            _ => None,
        }
    }
}

impl Semantics for EditableProgram {
    fn describe(&self, id: usize, out: &mut Description<u32>) {
        let ((block, index), inst) = (self.places[id], self.instruction(id));
        let block = self.block(block);
        let arguments = block.targets_of(index).iter().flat_map(|target| &target.arguments);
        for &atom in inst.inputs[..inst.sources.len()].iter().chain(arguments) {
            if let Term::<u32>::Constant(constant) = atom.into() {
                out.passes(constant);
            }
        }
        let inputs = inst.inputs.iter().copied();
        match (block.operation(index), &inst.inputs[..]) {
            _ if inst.opcode == Opcode::Phi => out.behaves(Behavior::PURE),
            (Some(Op::Copy), &[part @ Atom::Low(_)]) => {
                out.set(Op::And, [part, Atom::Wide(0xffff_ffff)])
            }
            (Some(Op::Store), &[address]) => out.set(Op::Store, [Atom::Undefined, address]),
            (Some(Op::Store), _) => out.set(Op::Store, inputs.rev()),
            (Some(op), _) => out.set(op, inputs),
            (None, _) => {
                let is_undefined = inst.inputs.contains(&Atom::Undefined);
                let behavior = block.opaque_behavior(index);
                out.set(Op::Opaque, inputs).keyed(inst.opcode as u64);
                out.behaves(behavior | Behavior::CREATES_UNDEF.when(is_undefined))
            }
        };
        if matches!(out.op(), Op::Load | Op::Store) {
            out.flag(Flags::NEVER_FAILS).accesses(Access::new(8, 1));
        }
    }

    fn behavior(&self, inst: usize, roles: &mut Sink<(u32, OperandRole)>) -> Behavior {
        described_behavior(self, inst, roles)
    }

    fn value_type(&self, _: u32) -> Type {
        WORD
    }
}

impl Block {
    /// What the instruction at `index` is, unless it is opaque.
    fn operation(&self, index: usize) -> Option<Op> {
        let (inst, edges) = (&self.insts[index], self.targets.len());
        let (count, is_last) = (inst.inputs.len(), index + 1 == self.insts.len());
        let opcode = if inst.opcode == Opcode::Unset { Opcode::Store } else { inst.opcode };
        let op = VOCABULARY.iter().find(|it| it.0 == opcode)?.1;
        let mut arguments = self.targets_of(index).iter().flat_map(|target| &target.arguments);
        let ends = is_last && inst.result.is_none() && arguments.all(|&atom| atom != Atom::Made);
        let is_usual = match inst.opcode {
            Opcode::Jump => ends && edges == 1 && count == 0,
            Opcode::If => ends && edges == 2 && count == 1,
            Opcode::Switch => ends && edges == count && inst.cases().is_some(),
            Opcode::Return => ends && edges == 0,
            Opcode::Store => !is_last && inst.result.is_none() && count == 2,
            Opcode::Unset => !is_last && inst.result.is_none() && count == 1,
            _ => !is_last && inst.result.is_some() && op.takes(count),
        };
        (is_usual && !inst.inputs.contains(&Atom::Made)).then_some(op)
    }

    fn opaque_behavior(&self, index: usize) -> Behavior {
        use Opcode::*;
        let (inst, is_last) = (&self.insts[index], index + 1 == self.insts.len());
        let own = match (inst.opcode, is_last) {
            _ if inst.inputs.contains(&Atom::Made) => Behavior::UNKNOWN,
            (Op | Early, false) => Behavior::PURE,
            (Mark, false) => Behavior::PINNED | Behavior::REMOVABLE,
            (Print, false) => Behavior::OBSERVABLE,
            (Jump | If | Switch | Branch | Invoke, true) => {
                Behavior::OBSERVABLE.when(self.role(index) != InstRole::Branch)
            }
            _ => Behavior::UNKNOWN,
        };
        own | Behavior::TERMINATOR.when(is_last)
    }
}
