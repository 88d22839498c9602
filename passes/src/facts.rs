//! What taking an edge shows, and what follows from that.

use meetpoint::Edge;
use meetpoint::edit::{Block, Editor, Value};
use meetpoint::meaning::{Constant, Int, Op, Predicate, Term, Type};

/// How deep to look into a condition that is made of others.
const MOST_DEPTH: usize = 3;

/// That two integers, or two pointers, compare so.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fact {
    pub(crate) predicate: Predicate,
    pub(crate) left: Value,
    /// A constant, or a value with no higher index than `left`.
    pub(crate) right: Term<Value>,
}

impl Fact {
    pub(crate) fn new(editor: &Editor, predicate: Predicate, a: Value, b: Value) -> Self {
        let rank = |value| (editor.constant(value).is_none(), value);
        match rank(a) < rank(b) {
            true => Self { predicate: predicate.swapped(), left: b, right: editor.term(a) },
            false => Self { predicate, left: a, right: editor.term(b) },
        }
    }

    /// That the integer `condition` is not zero, or that it is.
    pub(crate) fn truth(editor: &Editor, condition: Value, holds: bool) -> Option<Self> {
        let zero = Constant::int(editor.ty(condition).width()?, 0);
        let predicate = if holds { Predicate::Ne } else { Predicate::Eq };
        Some(Self { predicate, left: condition, right: Term::Constant(zero) })
    }

    /// What the compare that defines `condition` tests.
    pub(crate) fn of_compare(editor: &Editor, condition: Value) -> Option<Self> {
        let inst = editor.definition(condition)?;
        let Op::Compare(predicate) = editor.op(inst) else { return None };
        Some(Self::new(editor, predicate, editor.operand(inst, 0), editor.operand(inst, 1)))
    }

    /// Whether `question` holds, if this tells.
    pub(crate) fn decides(&self, question: &Self) -> Option<bool> {
        let number = |fact: &Self| fact.right.constant()?.as_int();
        if self.left != question.left {
            None
        } else if let (Some(known), Some(asked)) = (number(self), number(question)) {
            Range::of(self.predicate, known)?.decides(question.predicate, asked)
        } else if self.right == question.right {
            let (known, asked) = (orders(self.predicate), orders(question.predicate));
            (known & asked == 0 || known & !asked == 0).then_some(known & asked != 0)
        } else {
            None
        }
    }

    /// The constant that `left` must be, for a condition or an integer, or null for a pointer.
    pub(crate) fn constant(&self, editor: &Editor) -> Option<Constant> {
        let is_compare = |inst| matches!(editor.op(inst), Op::Compare(_) | Op::FCompare(_));
        match (self.predicate, *self.right.constant()?) {
            (Predicate::Eq, it @ (Constant::Int(_) | Constant::Null(_))) => Some(it),
            (Predicate::Ne, Constant::Int(zero)) if zero.is_zero() => (zero.width() == 1
                || editor.definition(self.left).is_some_and(is_compare))
            .then(|| Constant::Int(zero.with(1))),
            _ => None,
        }
    }
}

/// The ways in which two numbers can lie if they compare so. From the lowest bit up: equal; less both
/// unsigned and signed; less only unsigned; less only signed; less in neither way.
fn orders(predicate: Predicate) -> u8 {
    use Predicate::*;
    match predicate {
        Eq => 0b00001,
        Ult => 0b00110,
        Slt => 0b01010,
        Ugt => 0b11000,
        Sgt => 0b10100,
        Ne | Uge | Ule | Sge | Sle => 0b11111 ^ orders(predicate.inverse()),
    }
}

/// The numbers from `low` to `low + span`, which may wrap.
#[derive(Clone, Copy)]
pub(crate) struct Range {
    low: Int,
    span: Int,
}

impl Range {
    pub(crate) fn up_to(high: Int) -> Self {
        Self { low: high.with(0), span: high }
    }

    /// The numbers that compare so with `bound`, unless there are none.
    fn of(predicate: Predicate, bound: Int) -> Option<Self> {
        use Predicate::*;
        let one = bound.with(1);
        let least =
            if predicate.is_signed() { Int::signed_min(bound.width()) } else { bound.with(0) };
        let most = least - one;
        let (low, high) = match predicate {
            Eq => (bound, bound),
            Ne => (bound + one, bound - one),
            Ule | Sle => (least, bound),
            Uge | Sge => (bound, most),
            Ult | Slt => (bound != least).then(|| (least, bound - one))?,
            Ugt | Sgt => (bound != most).then(|| (bound + one, most))?,
        };
        Some(Self { low, span: high - low })
    }

    /// How its numbers compare with `bound`, if they all do alike.
    pub(crate) fn decides(self, predicate: Predicate, bound: Int) -> Option<bool> {
        let misses = |predicate| {
            Self::of(predicate, bound)
                .is_none_or(|other| !self.contains(other.low) && !other.contains(self.low))
        };
        if misses(predicate) { Some(false) } else { misses(predicate.inverse()).then_some(true) }
    }

    fn contains(self, number: Int) -> bool {
        Predicate::Ule.holds(number - self.low, self.span)
    }
}

/// Tells `learn` what holds whenever `edge` is taken.
#[inline]
pub(crate) fn of_edge(editor: &Editor, edge: Edge<Block>, learn: &mut impl FnMut(Fact)) {
    let branch = editor.terminator(edge.from);
    let operand = |index| editor.operand(branch, index);
    match editor.op(branch) {
        Op::Branch => of_condition(editor, operand(0), edge.slot == 0, learn),
        Op::Switch if edge.slot > 0 => {
            learn(Fact::new(editor, Predicate::Eq, operand(0), operand(edge.slot)));
        }
        _ => {}
    }
}

/// Tells `learn` what holds if the well-defined `condition` does, or does not.
pub(crate) fn of_condition(
    editor: &Editor,
    condition: Value,
    holds: bool,
    learn: &mut impl FnMut(Fact),
) {
    of_part(editor, condition, holds, MOST_DEPTH, learn);
}

fn of_part(editor: &Editor, part: Value, holds: bool, depth: usize, learn: &mut impl FnMut(Fact)) {
    Fact::truth(editor, part, holds).into_iter().for_each(&mut *learn);
    let Some(inst) = editor.definition(part).filter(|_| depth > 0) else { return };
    let operand = |index| editor.operand(inst, index);
    let truth = |index| editor.int(operand(index)).map(|it| !it.is_zero());
    let parts: &[_] = match editor.op(inst) {
        Op::Compare(predicate) => {
            let predicate = if holds { predicate } else { predicate.inverse() };
            return learn(Fact::new(editor, predicate, operand(0), operand(1)));
        }
        Op::ZExt => &[(0, holds)],
        Op::And if holds => &[(0, true), (1, true)],
        Op::Or if !holds => &[(0, false), (1, false)],
        Op::Xor if editor.ty(part) == Type::Int(1) && truth(1) == Some(true) => &[(0, !holds)],
        Op::Select if truth(2) == Some(!holds) => &[(0, true), (1, holds)],
        Op::Select if truth(1) == Some(!holds) => &[(0, false), (2, holds)],
        _ => &[],
    };
    parts.iter().for_each(|&(at, holds)| of_part(editor, operand(at), holds, depth - 1, learn));
}
