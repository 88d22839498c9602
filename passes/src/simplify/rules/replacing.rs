//! Making the new side of a rule.

use meetpoint::edit::{Editor, Inst, Value};
use meetpoint::meaning::{Flags, Int, Op, Type};

use super::Match;

/// The new side of a rule.
#[derive(Clone, Copy)]
pub(super) enum New<'a> {
    Value(Value),
    Int(Int),
    Op(Op, Flags, &'a [New<'a>]),
}

/// What a rule has made of an instruction.
#[derive(Clone, Copy, Debug)]
pub(in crate::simplify) enum Rewritten {
    /// Nothing yet, but this value can replace it.
    Equal(Value),
    /// Another operation. All from this instruction up to it is new.
    Rebuilt(Inst),
}

impl From<Value> for New<'_> {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<Int> for New<'_> {
    fn from(number: Int) -> Self {
        Self::Int(number)
    }
}

impl From<bool> for New<'_> {
    fn from(holds: bool) -> Self {
        Self::Int(Int::new(1, holds.into()))
    }
}

impl<'a> New<'a> {
    /// Its type, as far as that follows from its leaves. That of a compare is the `root`'s.
    fn ty(self, editor: &Editor, root: Type) -> Type {
        match self {
            Self::Value(value) => editor.ty(value),
            Self::Int(number) => Type::Int(number.width()),
            Self::Op(Op::Compare(_), ..) => root,
            Self::Op(_, _, operands) => operands[0].ty(editor, root),
        }
    }

    /// What stands for it where a `ty` is needed: an extension may be a cut, or nothing at all. A shift or
    /// a division gets the corner that the IR has, which no rule may depend on.
    fn fitted(self, editor: &Editor, ty: Type, root: Type) -> Self {
        use Op::*;
        match self {
            Self::Op(Trunc | ZExt | SExt, _, [operand]) if operand.ty(editor, root) == ty => {
                operand.fitted(editor, ty, root)
            }
            Self::Op(ZExt | SExt, _, operands)
                if operands[0].ty(editor, root).width() > ty.width() =>
            {
                Self::Op(Trunc, Flags::NONE, operands)
            }
            Self::Op(op, flags, operands) => {
                let has_corner = matches!(op, Shl | LShr | AShr | UDiv | SDiv | URem | SRem);
                let is_unchecked = has_corner && editor.can_make(op, Flags::UNCHECKED, ty);
                let corner = Flags::UNCHECKED.when(is_unchecked);
                let promises = flags.when(editor.can_make(op, flags | corner, ty));
                Self::Op(op, promises | corner, operands)
            }
            leaf => leaf,
        }
    }
}

impl Match<'_> {
    /// Puts `new` in the place of the root, if that can be done and is worth it.
    pub(super) fn replace(&mut self, new: &New<'_>) -> Option<Rewritten> {
        self.count(*new, self.ty).filter(|&count| count <= self.dying)?;
        let (before, root) = (self.editor.previous(self.root), self.root);
        let New::Op(op, flags, operands) = new.fitted(self.editor, self.ty, self.ty) else {
            return self.make(*new, self.ty).map(Rewritten::Equal);
        };
        let values = self.make_operands(op, operands, self.ty)?;
        self.editor.rebuild(root, op, flags, &values[..operands.len()]);
        let first = match before {
            Some(before) => self.editor.next(before),
            None => self.editor.instructions_of(self.editor.block_of(root)).next(),
        };
        first.map(Rewritten::Rebuilt)
    }

    /// The type of the operand at `index`, for a result of type `ty`.
    fn operand_type(&self, op: Op, operands: &[New<'_>], index: usize, ty: Type) -> Type {
        let own = |index: usize| operands[index].ty(self.editor, self.ty);
        match op {
            Op::Compare(_) => own(0),
            Op::Select if index == 0 => own(0),
            Op::Offset if index > 0 => own(index),
            Op::Trunc | Op::ZExt | Op::SExt | Op::Extract(_) => own(0),
            _ => ty,
        }
    }

    /// How many instructions `new` takes as a `ty`, if it can be made.
    fn count(&self, new: New<'_>, ty: Type) -> Option<usize> {
        match new.fitted(self.editor, ty, self.ty) {
            New::Value(value) => (self.editor.ty(value) == ty).then_some(0),
            New::Int(_) => ty.width().map(|_| 0),
            New::Op(op, flags, operands) => {
                let count = |at| self.count(operands[at], self.operand_type(op, operands, at, ty));
                let below: usize = (0..operands.len()).map(count).sum::<Option<_>>()?;
                self.editor.can_make(op, flags, ty).then_some(1 + below)
            }
        }
    }

    fn make(&mut self, new: New<'_>, ty: Type) -> Option<Value> {
        match new.fitted(self.editor, ty, self.ty) {
            New::Value(value) => Some(value),
            New::Int(number) => Some(self.editor.integer(number.zero_extend(ty.width()?))),
            New::Op(op, flags, operands) => {
                let values = self.make_operands(op, operands, ty)?;
                self.editor.build(self.root, op, flags, ty, &values[..operands.len()])
            }
        }
    }

    fn make_operands(&mut self, op: Op, operands: &[New<'_>], ty: Type) -> Option<[Value; 3]> {
        let mut values = [self.editor.result(self.root)?; 3];
        for (index, &operand) in operands.iter().enumerate() {
            values[index] = self.make(operand, self.operand_type(op, operands, index, ty))?;
        }
        Some(values)
    }
}
