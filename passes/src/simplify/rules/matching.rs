//! Matching a pattern, and what a rule may ask of the match.

use meetpoint::edit::{Editor, Inst, Value};
use meetpoint::meaning::{Constant, Flags, Int, Op, Predicate, Type, fold};

use super::known_bits::known_bits;
use super::{Rewritten, Rule};

/// What a rule looks for. Values and numbers are known by an index below 3.
#[derive(Clone, Copy, Debug)]
pub(super) enum Pattern {
    Value(usize),
    Number(usize),
    Literal(i8),
    Op(&'static [Op], &'static [Pattern]),
}

/// What an operand is, as one bit of a set.
const ANY: u64 = 1;
const NUMBER: u64 = 2;

/// The bit of `op`, which it shares with what it is when swapped, and with any that no rule tells from it.
#[inline]
const fn kind(op: Op) -> u64 {
    use Op::*;
    4 << match op {
        Add => 0,
        Sub => 1,
        Mul => 2,
        UDiv | URem => 3,
        SDiv | SRem => 4,
        And => 5,
        Or => 6,
        Xor => 7,
        Shl => 8,
        LShr | AShr => 9,
        Compare(_) => 10,
        Trunc => 11,
        ZExt => 12,
        SExt => 13,
        Select => 14,
        Offset => 15,
        Load | Call | Opaque | Slot => 16,
        ThreeWay(_) => 17,
        _ => 18,
    }
}

impl Pattern {
    /// What its root must be, and what must be among the operands of that for each of its first two. Most rules
    /// are ruled out by these sets alone.
    pub(super) const fn needs(self) -> [u64; 3] {
        match self {
            Self::Op(_, [a, b, ..]) => [self.kinds(), a.kinds(), b.kinds()],
            Self::Op(_, [a]) => [self.kinds(), a.kinds(), ANY],
            _ => [self.kinds(), ANY, ANY],
        }
    }

    const fn kinds(self) -> u64 {
        let Self::Op(mut ops, _) = self else {
            return if let Self::Value(_) = self { ANY } else { NUMBER };
        };
        let mut all = 0;
        while let [op, rest @ ..] = ops {
            (all, ops) = (all | kind(*op), rest);
        }
        all
    }
}

pub(super) struct Match<'e> {
    pub(super) editor: &'e mut Editor,
    pub(super) root: Inst,
    /// The type of the root's result.
    pub(super) ty: Type,
    /// The root's operation, swapped if its operands were.
    pub(super) op: Op,
    /// The same for the first operation below the root.
    pub(super) inner: Op,
    /// The promises of the root, of the first operation below it, and those that all have.
    pub(super) flags: Flags,
    pub(super) inner_flags: Flags,
    pub(super) shared: Flags,
    pub(super) values: [Option<Value>; 3],
    numbers: [Option<Value>; 3],
    /// How many operations were matched, and how many of them nothing else needs.
    pub(super) matched: usize,
    pub(super) dying: usize,
    /// A bit for each choice of order on the way, which is set to swap.
    swaps: u32,
    choices: u32,
}

impl<'e> Match<'e> {
    /// Applies the first of `rules` that fits `root`.
    pub(super) fn first(editor: &'e mut Editor, root: Inst, rules: &[Rule]) -> Option<Rewritten> {
        rules.first()?;
        let (op, ty) = (editor.op(root), editor.ty(editor.result(root)?));
        let (values, numbers, matched, dying, swaps, choices) = Default::default();
        let [flags, inner_flags, shared] = [Flags::NONE; 3];
        let mut below = [0; 3];
        for (operand, place) in editor.operands_of(root).zip(&mut below) {
            let is_number = matches!(editor.constant(operand), Some(Constant::Int(_)));
            *place = editor
                .definition(operand)
                .map_or(u64::from(is_number) * NUMBER, |it| kind(editor.op(it)));
        }
        let (own, below) = (kind(op), below[0] | below[1] | below[2]);
        let mut this = Self {
            editor,
            root,
            ty,
            op,
            inner: op,
            flags,
            inner_flags,
            shared,
            values,
            numbers,
            matched,
            dying,
            swaps,
            choices,
        };
        let may_fit = |Rule { needs: [root, a, b], .. }: &&Rule| {
            root & own != 0 && a & (below | ANY) != 0 && b & (below | ANY) != 0
        };
        rules.iter().filter(may_fit).find_map(|rule| match rule.pattern {
            Pattern::Op(ops, operands) => this.try_each_order(rule, ops, operands),
            _ => None,
        })
    }

    fn try_each_order(&mut self, rule: &Rule, ops: &[Op], rest: &[Pattern]) -> Option<Rewritten> {
        self.swaps = 0;
        loop {
            (self.values, self.numbers, self.matched, self.dying, self.choices) =
                Default::default();
            if self.fits_inst(self.root, ops, rest, true) {
                if let Some(rewritten) = (rule.rewrite)(self) {
                    return Some(rewritten);
                }
            }
            let choice = (0..self.choices).rev().find(|choice| (self.swaps >> choice) & 1 == 0)?;
            self.swaps = (self.swaps & ((1 << choice) - 1)) | (1 << choice);
        }
    }

    fn fits_inst(&mut self, inst: Inst, ops: &[Op], patterns: &[Pattern], dies: bool) -> bool {
        let (editor, mut op, mut flip) = (&*self.editor, self.editor.op(inst), 0);
        // One that traps stays, and its trap may have narrowed an undef operand.
        let traps = Flags::TRAPS_ON_SIGNED_WRAP | Flags::TRAPS_ON_UNSIGNED_WRAP;
        if editor.operand_count(inst) != patterns.len()
            || !is_among(op, ops)
            || editor.flags(inst).intersects(traps)
        {
            return false;
        }
        if let Some(swapped) = op.swapped() {
            let is_constant = |index| editor.constant(editor.operand(inst, index)).is_some();
            let swaps = !is_constant(1)
                && (is_constant(0) || {
                    self.choices += 1;
                    (self.swaps >> (self.choices - 1)) & 1 == 1
                });
            if swaps {
                (op, flip) = (swapped, 1);
            }
        }
        if !ops.contains(&op) {
            return false;
        }
        let flags = (editor.flags(inst) & Flags::PROMISES).without(Flags::ANNOTATED);
        match self.matched {
            0 => (self.op, self.flags, self.shared) = (op, flags, flags),
            1 => (self.inner, self.inner_flags) = (op, flags),
            _ => {}
        }
        self.shared = self.shared & flags;
        self.matched += 1;
        self.dying += usize::from(dies);
        let mut patterns = patterns.iter().enumerate();
        patterns.all(|(at, pattern)| self.fits(self.editor.operand(inst, at ^ flip), pattern, dies))
    }

    #[inline]
    fn fits(&mut self, value: Value, pattern: &Pattern, reader_dies: bool) -> bool {
        let editor = &*self.editor;
        match *pattern {
            Pattern::Value(index) => *self.values[index].get_or_insert(value) == value,
            Pattern::Number(index) => {
                editor.int(value).is_some() && *self.numbers[index].get_or_insert(value) == value
            }
            Pattern::Literal(number) => {
                editor.int(value).is_some_and(|it| it == it.with(number.into()))
            }
            Pattern::Op(ops, patterns) => editor.definition(value).is_some_and(|inst| {
                let dies = reader_dies && self.editor.use_count(value) == 1;
                self.editor.result(inst).is_some() && self.fits_inst(inst, ops, patterns, dies)
            }),
        }
    }
}

/// Whether `op` is one of `ops`, as it is or swapped.
#[inline]
fn is_among(op: Op, ops: &[Op]) -> bool {
    let swapped = op.swapped().unwrap_or(op);
    ops.iter().any(|&it| it == op || it == swapped)
}

/// What rules ask.
impl Match<'_> {
    pub(super) fn number(&self, index: usize) -> Option<Int> {
        self.editor.int(self.numbers[index]?)
    }

    /// Whether the root alone needs all that was matched.
    pub(super) fn is_sole_use(&self) -> bool {
        self.dying == self.matched
    }

    pub(super) fn width(&self, value: Value) -> Option<u16> {
        self.editor.ty(value).width()
    }

    /// The bits of the integer `value` that may be set.
    pub(super) fn ones(&self, value: Value) -> Option<Int> {
        Some(!known_bits(self.editor, value)?.zeros)
    }

    /// Whether `value` is known to be 0 or 1.
    pub(super) fn is_bit(&self, value: Value) -> bool {
        self.ones(value).is_some_and(|ones| ones.shift_right(1).is_zero())
    }

    pub(super) fn is_non_negative(&self, value: Value) -> bool {
        self.ones(value).is_some_and(|ones| !ones.is_negative())
    }

    /// Whether `number` comes back if it is cut to the width of `value`, and extended by `op`.
    pub(super) fn survives(&self, number: Int, value: Value, op: Op) -> Option<bool> {
        let (cut, width) = (number.zero_extend(self.width(value)?), number.width());
        Some(number == if op == Op::SExt { cut.sign_extend(width) } else { cut.zero_extend(width) })
    }

    /// `number` as the amount of a shift, if it is less than the root's width.
    pub(super) fn amount(&self, number: Int) -> Option<u32> {
        let (amount, width) = (number.to_u64()?, self.ty.width()?);
        (amount < width.into()).then_some(amount as u32)
    }

    /// `number` in the root's width.
    pub(super) fn int(&self, number: impl Into<i128>) -> Option<Int> {
        Some(Int::new(self.ty.width()?, number.into()))
    }

    /// What `op` makes of two numbers, unless that breaks `flags`.
    pub(super) fn fold(&self, op: Op, flags: Flags, a: Int, b: Int) -> Option<Int> {
        let operand = |index: usize| Some(Constant::Int([a, b][index]));
        fold(op, flags, Type::Int(a.width()), 0, operand)?.as_int()
    }

    /// The promises against wrapping that all that was matched has, and that `op` keeps on two numbers.
    pub(super) fn unwrapped(&self, op: Op, a: Int, b: Int) -> Flags {
        let keep = |flag| (self.shared & flag).when(self.fold(op, flag, a, b).is_some());
        keep(Flags::NO_SIGNED_WRAP) | keep(Flags::NO_UNSIGNED_WRAP)
    }

    /// The predicate of the first compare that was matched.
    pub(super) fn predicate(&self) -> Option<Predicate> {
        let of = |op| if let Op::Compare(predicate) = op { Some(predicate) } else { None };
        of(self.op).or(of(self.inner))
    }
}
