//! Folding and weakening what ranges decide.

use alloc::vec::Vec;

use meetpoint::Edge;
use meetpoint::code::Point;
use meetpoint::edit::{Block, Editor, Inst, Value};
use meetpoint::meaning::{Flags, Int, Op, Predicate, Type};
use meetpoint::ranges::{Range, RangesOf};

/// The edges that no run takes.
#[derive(Default)]
pub(super) struct DeadEdges {
    /// All but these, of their blocks.
    taken: Vec<Edge<Block>>,
    cases: Vec<Edge<Block>>,
}

impl DeadEdges {
    pub(super) fn remove(self, editor: &mut Editor) {
        self.taken.into_iter().for_each(|edge| _ = editor.make_jump(edge));
        self.cases.into_iter().for_each(|edge| _ = editor.drop_edge(edge));
    }
}

/// Leaves the graph as it is.
pub(super) fn fold(editor: &mut Editor, ranges: &RangesOf<Editor>) -> DeadEdges {
    let mut dead = DeadEdges::default();
    for block in Vec::from_iter(editor.layout()) {
        for index in 0..editor.joins(block).len() {
            let join = editor.joins(block)[index];
            if !editor.is_argument(join) {
                replace_constant(editor, ranges, join);
            }
        }
        let (last, mut next) = (editor.terminator(block), editor.instructions_of(block).next());
        while let Some(inst) = next.filter(|&inst| inst != last) {
            next = editor.next(inst);
            Folder { editor, ranges, inst }.fold();
        }
        Folder { editor, ranges, inst: last }.find_dead_edges(block, &mut dead);
    }
    dead
}

fn replace_constant(editor: &mut Editor, ranges: &RangesOf<Editor>, value: Value) -> bool {
    let ty = editor.ty(value);
    // An address that equals a number may access what that does not.
    let may_be_address = || {
        let op = editor.definition(value).map(|inst| editor.op(inst));
        editor.target_ir().address == Some(ty)
            && matches!(op, None | Some(Op::Add | Op::Copy | Op::Select | Op::Bitcast))
    };
    let is_open = ty.width().is_some() && editor.use_count(value) > 0 && !may_be_address();
    let Some(number) = is_open.then(|| ranges.of(value)?.constant()).flatten() else {
        return false;
    };
    let number = editor.integer(number);
    editor.replace_value(value, number);
    true
}

struct Folder<'a> {
    editor: &'a mut Editor,
    ranges: &'a RangesOf<Editor>,
    inst: Inst,
}

impl Folder<'_> {
    fn range(&self, index: usize) -> Option<Range> {
        self.ranges
            .at(self.editor.term(self.editor.operand(self.inst, index)), Point::Before(self.inst))
    }

    fn decides(&self, predicate: Predicate) -> Option<bool> {
        let [a, b] = self.editor.operand_array(self.inst)?.map(|it| self.editor.term(it));
        self.ranges.decides(predicate, a, b, Point::Before(self.inst))
    }

    fn find_dead_edges(&self, from: Block, dead: &mut DeadEdges) -> Option<()> {
        let (editor, edge) = (&*self.editor, |slot| Edge { from, slot });
        match editor.op(self.inst) {
            Op::Branch => dead.taken.push(edge(usize::from(!self.range(0)?.truth()?))),
            Op::Switch => {
                let range = self.range(0).filter(|range| !range.is_full())?;
                let can_match = |&slot: &usize| {
                    editor.int(editor.operand(self.inst, slot)).is_none_or(|it| range.contains(it))
                };
                let (live, gone): (Vec<_>, Vec<_>) =
                    (1..editor.out_degree(from)).partition(can_match);
                match live[..] {
                    [] => dead.taken.push(edge(0)),
                    [only] if range.constant().is_some() => dead.taken.push(edge(only)),
                    _ => dead.cases.extend(gone.into_iter().map(edge)),
                }
            }
            _ => {}
        }
        Some(())
    }

    fn fold(&mut self) -> Option<()> {
        use Op::*;
        let (inst, op) = (self.inst, self.editor.op(self.inst));
        let mut is_constant = false;
        // One that must stay keeps its result, so that a later pass can still replace that.
        let count =
            if self.editor.is_removable(inst) { self.editor.results(inst).len() } else { 0 };
        for index in 0..count {
            is_constant =
                replace_constant(self.editor, self.ranges, self.editor.results(inst)[index]);
        }
        if is_constant {
            let is_needless = self.editor.result(inst).is_some();
            return is_needless.then(|| self.editor.remove_instruction(inst));
        }
        let pick = |this: &mut Self, index| {
            this.editor.replace_instruction(inst, this.editor.operand(inst, index))
        };
        let have_no_sign = |this: &Self| {
            (0..this.editor.operand_count(inst))
                .all(|it| this.range(it).is_some_and(|it| it.is_non_negative()))
        };
        let flags = self.editor.flags(inst);
        match op {
            TrapIfZero(if_zero) if self.range(0)?.truth()? == if_zero => {
                self.editor.remove_instruction(inst)
            }
            Select => pick(self, if self.range(0)?.truth()? { 1 } else { 2 }),
            UMin | UMax | SMin | SMax => {
                let at_most =
                    if matches!(op, UMin | UMax) { Predicate::Ule } else { Predicate::Sle };
                let is_first_least = self
                    .decides(at_most)
                    .or_else(|| self.decides(at_most.swapped()).map(|it| !it))?;
                pick(self, usize::from(is_first_least != matches!(op, UMin | SMin)));
            }
            And if (self.range(0)?.bits().zeros
                | self.editor.int(self.editor.operand(inst, 1))?)
            .is_all_ones() =>
            {
                pick(self, 0)
            }
            SDiv | SRem if have_no_sign(self) => {
                self.rebuild(if op == SDiv { UDiv } else { URem }, flags)
            }
            URem if self.range(1)?.truth() == Some(true)
                && self.decides(Predicate::Ult) == Some(true) =>
            {
                pick(self, 0)
            }
            UDiv | URem => self.narrow_division()?,
            AShr if self.range(0)?.is_non_negative() => self.rebuild(LShr, flags),
            SExt | ZExt if !flags.contains(Flags::NON_NEGATIVE) && have_no_sign(self) => {
                self.rebuild(ZExt, flags);
                self.rebuild(ZExt, flags | Flags::NON_NEGATIVE);
            }
            Add | Sub | Mul | Shl => self.prove_no_wrap(op, flags)?,
            _ => {}
        }
        Some(())
    }

    /// Makes it `op` of the same operands, if that is any different and the IR can.
    fn rebuild(&mut self, op: Op, flags: Flags) {
        let (inst, flags) = (self.inst, flags.without(Flags::ANNOTATED));
        let is_allowed = self.editor.target_ir().has_poison || !flags.intersects(Flags::PROMISES);
        if is_allowed && (op, flags) != (self.editor.op(inst), self.editor.flags(inst)) {
            self.editor.rebuild(inst, op, flags, &Vec::from_iter(self.editor.operands_of(inst)));
        }
    }

    fn prove_no_wrap(&mut self, op: Op, mut flags: Flags) -> Option<()> {
        let ways = [
            (false, Flags::NO_UNSIGNED_WRAP, Flags::TRAPS_ON_UNSIGNED_WRAP),
            (true, Flags::NO_SIGNED_WRAP, Flags::TRAPS_ON_SIGNED_WRAP),
        ];
        let (a, b) = (self.range(0)?, self.range(1)?);
        for (is_signed, promise, trap) in ways {
            if !flags.contains(promise) && a.wraps(op, &b, is_signed) == Some(false) {
                flags = flags.without(trap) | promise.when(self.editor.target_ir().has_poison);
            }
        }
        self.rebuild(op, flags);
        Some(())
    }

    /// Most machines divide 32 bits much faster than 64.
    fn narrow_division(&mut self) -> Option<()> {
        let (inst, narrow) = (self.inst, Type::Int(32));
        let (op, flags, result) =
            (self.editor.op(inst), self.editor.flags(inst), self.editor.result(inst)?);
        let (operands, ty) = (self.editor.operand_array::<2>(inst)?, self.editor.ty(result));
        let fits = |index| {
            self.range(index).is_some_and(|it| {
                Predicate::Ule.holds(it.unsigned().1, Int::new(it.width(), u32::MAX.into()))
            })
        };
        let can_make =
            [(Op::Trunc, Flags::NONE, narrow), (op, flags, narrow), (Op::ZExt, Flags::NONE, ty)];
        if ty.width()? <= 32
            || self.editor.constant(operands[1]).is_some()
            || !fits(0)
            || !fits(1)
            || !can_make.iter().all(|it| self.editor.can_make(it.0, it.1, it.2))
        {
            return None;
        }
        let [a, b] =
            operands.map(|it| self.editor.build(inst, Op::Trunc, Flags::NONE, narrow, &[it]));
        let quotient = self.editor.build(inst, op, flags, narrow, &[a?, b?])?;
        self.editor.rebuild(inst, Op::ZExt, Flags::NONE, &[quotient]).then_some(())
    }
}
