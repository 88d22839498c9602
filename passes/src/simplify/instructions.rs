//! What the walk does at each instruction.

use meetpoint::edit::{Block, Editor, Inst, Value};
use meetpoint::meaning::{Behavior, Constant, Flags, Op, Predicate, Term};

use super::addresses;
use super::expressions::{Expression, Occurrence};
use super::memory::Place;
use super::rules::{self, Rewritten};
use super::sweep::remove_unread;
use super::tuple_joins::field_join;
use super::walk::Walk;
use crate::extents::is_in_object;
use crate::facts::Fact;
use crate::tags::keeps_type;

/// How many steps a pointer is followed, to see that it is not null.
const MOST_STEPS: usize = 4;

/// What an instruction may do, and still go once the same has been computed. What did not stop that run
/// need not stop this one.
const REPEATABLE: Behavior = Behavior::OPAQUE
    .union(Behavior::WELL_DEFINED_RESULT)
    .union(Behavior::UNDEFINED_BEHAVIOR)
    .union(Behavior::TRAPS)
    .union(Behavior::LOCAL_PROMISES)
    .union(Behavior::REMOVABLE);

const PLAIN_LOAD: Behavior =
    REPEATABLE.union(Behavior::READS_MEMORY).union(Behavior::UNDEFINED_AFTER_FREE);

/// A constant with flaws may be another at each use, so a store of one is not plain.
const PLAIN_STORE: Behavior = REPEATABLE.without(Behavior::OPAQUE).union(Behavior::WRITES_MEMORY);

impl Walk<'_> {
    /// Simplifies `inst`, which is no terminator, and returns the instruction to go on with.
    #[inline]
    pub(super) fn simplify_instruction(&mut self, block: Block, inst: Inst) -> Option<Inst> {
        let after = self.editor.next(inst);
        self.substitute(inst);
        let next = self.apply_rules(inst).or_else(|| {
            self.apply_knowledge(block, inst);
            after
        });
        remove_unread(self.editor, &mut self.unread);
        // In a cycle that has just died, an instruction can read a later one.
        let mut onward = core::iter::successors(next, |&it| self.editor.next(it));
        onward.find(|&it| !self.editor.is_removed(it))
    }

    /// Makes `inst` read what its operands are known to be.
    #[inline]
    pub(super) fn substitute(&mut self, inst: Inst) {
        for index in 0..self.editor.operand_count(inst) {
            let operand = self.editor.operand(inst, index);
            if let Some(equal) = self.known.equal(self.editor, operand) {
                self.editor.set_operand(inst, index, equal);
                self.unread.push(operand);
            }
        }
    }

    /// Folds or rewrites `inst`. If it does, returns the instruction to go on with.
    #[inline]
    pub(super) fn apply_rules(&mut self, inst: Inst) -> Option<Inst> {
        let (editor, op) = (&*self.editor, self.editor.op(inst));
        let result = *editor.results(inst).first()?;
        if matches!(op, Op::Load | Op::Slot) || self.rewrites_left == 0 {
            return None;
        }
        let (mut after, mark) = (editor.next(inst), self.unread.len());
        if editor.operands_of(inst).any(|it| editor.constant(it).is_some()) && self.fold(inst) {
            return after;
        }
        let editor = &mut *self.editor;
        self.unread.extend(editor.operands_of(inst));
        let mut rewritten = None;
        if let Some(own_rules) = self.own_rules.as_mut().filter(|_| op.is_opaque()) {
            let equal = editor.result(inst).and_then(|_| own_rules(editor, inst));
            rewritten = equal.map(|it| match it == result {
                true => Rewritten::Rebuilt(inst),
                false => Rewritten::Equal(it),
            });
        } else if !op.is_opaque() && editor.is_removable(inst) {
            rewritten = rules::rewrite(editor, inst);
            if rewritten.is_none() && matches!(op, Op::Sub | Op::Compare(_)) {
                let before = editor.previous(inst);
                rewritten = addresses::rewrite(editor, inst).map(Rewritten::Equal);
                // What has been built is simplified in its turn.
                after = editor.previous(inst).filter(|&it| Some(it) != before).or(after);
            }
        }
        let Some(rewritten) = rewritten else {
            self.unread.truncate(mark);
            return None;
        };
        self.rewrites_left -= 1;
        match rewritten {
            Rewritten::Rebuilt(first) => Some(first),
            Rewritten::Equal(value) => {
                editor.replace_instruction(inst, value);
                after
            }
        }
    }

    fn fold(&mut self, inst: Inst) -> bool {
        let editor = &mut *self.editor;
        let count = editor.results(inst).len();
        let folds = (0..count).all(|index| editor.fold(inst, index).is_some());
        if folds {
            for index in 0..count {
                if let Some(constant) = editor.fold(inst, index) {
                    let constant = editor.intern(constant);
                    editor.replace_value(editor.results(inst)[index], constant);
                }
            }
            self.remove(inst);
        }
        folds
    }

    fn remove(&mut self, inst: Inst) {
        self.unread.extend(self.editor.operands_of(inst));
        self.editor.remove_instruction(inst);
    }

    fn replace(&mut self, inst: Inst, with: Value) {
        self.unread.extend(self.editor.operands_of(inst));
        self.editor.replace_instruction(inst, with);
    }

    /// Removes `inst` if what has run before it makes it needless, and otherwise learns from it.
    #[inline]
    fn apply_knowledge(&mut self, block: Block, inst: Inst) {
        let (editor, behavior) = (&*self.editor, self.editor.behavior_of(inst));
        let operand = |index| editor.operand(inst, index);
        match editor.op(inst) {
            Op::Load if PLAIN_LOAD.contains(behavior) => return self.load(block, inst, behavior),
            Op::Store if PLAIN_STORE.contains(behavior) => return self.store(block, inst),
            Op::Extract(index) if editor.definition(operand(0)).is_none() => {
                return match field_join(self.editor, inst, index, |it| self.writes.has_walked(it)) {
                    Some(join) => self.replace(inst, join),
                    None => self.number(block, inst),
                };
            }
            Op::Assume => return self.check(inst, true),
            // Where a value can be undef, one read of it shows nothing about the next.
            Op::TrapIfZero(traps_if_zero) if !editor.target_ir().has_poison => {
                return self.check(inst, traps_if_zero);
            }
            Op::Compare(predicate @ (Predicate::Eq | Predicate::Ne))
                if matches!(editor.constant(operand(1)), Some(Constant::Null(_)))
                    && self.is_never_null(operand(0)) =>
            {
                if let Some(width) =
                    editor.result(inst).and_then(|result| editor.ty(result).width())
                {
                    let answer = self
                        .editor
                        .intern(Constant::int(width, (predicate == Predicate::Ne).into()));
                    return self.replace(inst, answer);
                }
            }
            Op::Compare(predicate)
                if [0, 1].iter().any(|&at| self.known.has_facts(operand(at))) =>
            {
                let question = Fact::new(editor, predicate, operand(0), operand(1));
                let width = editor.result(inst).and_then(|result| editor.ty(result).width());
                if let Some((holds, width)) = self.known.decides(&question).zip(width) {
                    let answer = self.editor.intern(Constant::int(width, holds.into()));
                    return self.replace(inst, answer);
                }
            }
            _ => {}
        }
        if matches!(editor.op(inst), Op::Trunc | Op::Compare(_)) {
            if let Some(join) = self.narrowed_join(inst) {
                return self.replace(inst, join);
            }
        }
        if REPEATABLE.contains(behavior) {
            return self.number(block, inst);
        }
        self.writes.note(self.editor, inst, behavior);
        if behavior.contains(Behavior::BARRIER) {
            self.expressions.forget_all();
        }
    }

    /// Whether `pointer` is known not to be null, or to be a step that does not wrap from one that is not.
    fn is_never_null(&self, pointer: Value) -> bool {
        let (editor, null) =
            (&*self.editor, Term::Constant(Constant::Null(self.editor.ty(pointer))));
        let base = |&pointer: &Value| Some(unwrapping_step(editor, pointer)?.0);
        core::iter::successors(Some(pointer), base).take(MOST_STEPS).any(|left| {
            editor.bounds(left).is_some_and(|(low, high)| (1..=high).contains(&low))
                || is_in_object(editor, left)
                || unwrapping_step(editor, left).is_some_and(|(_, is_forward)| is_forward)
                || self.known.decides(&Fact { predicate: Predicate::Ne, left, right: null })
                    == Some(true)
        })
    }

    /// A run gets past `inst` only if its operand `holds`, or only if it does not.
    fn check(&mut self, inst: Inst, holds: bool) {
        let condition = self.editor.operand(inst, 0);
        if self.truth(condition) == Some(holds) {
            self.remove(inst);
        } else {
            self.assume(condition, holds);
        }
    }

    fn occurrence(&self, block: Block, source: Inst) -> Occurrence {
        Occurrence { source, seen: self.writes.now(block), scope_end: self.scope.end }
    }

    #[inline]
    fn number(&mut self, block: Block, inst: Inst) {
        let editor = &mut *self.editor;
        let ty = editor.results(inst).first().map(|&result| editor.ty(result));
        let Some(expression) = ty.and_then(|ty| Expression::of(editor, inst, ty)) else { return };
        let (slot, found) = self.expressions.find(editor, expression, self.scope.start);
        let count = editor.results(inst).len();
        let Some(twin) = found.map(|it| it.source).filter(|&it| editor.results(it).len() == count)
        else {
            return self.expressions.add(slot, self.occurrence(block, inst));
        };
        editor.share_promises(twin, inst);
        for index in 0..count {
            editor.replace_value(editor.results(inst)[index], editor.results(twin)[index]);
        }
        self.remove(inst);
    }

    #[inline]
    fn load(&mut self, block: Block, inst: Inst, behavior: Behavior) {
        let editor = &mut *self.editor;
        let (place, flags) = (Place::new(editor, inst, 0), editor.flags(inst));
        let Some(result) = editor.result(inst) else { return };
        let ty = editor.ty(result);
        if let Some(constant) =
            editor.constant_at(place.anchor, place.offset.into(), place.size, ty, flags)
        {
            let constant = editor.intern(constant);
            return self.replace(inst, constant);
        }
        let expression = Expression::load(&place, flags, ty);
        let (slot, found) = self.expressions.find(editor, expression, self.scope.start);
        let may_be_spoilt = |earlier| {
            editor.op(earlier) == Op::Load
                && flags.without(editor.flags(earlier)).contains(Flags::BYTEWISE)
        };
        let found = found.filter(|it| !may_be_spoilt(it.source)).filter(|it| {
            !behavior.contains(Behavior::READS_MEMORY) && editor.flags(it.source) == flags
                || self.writes.is_unchanged(editor, &place, it.seen, block)
        });
        if let Some(earlier) = found {
            if editor.op(earlier.source) == Op::Load {
                editor.share_promises(earlier.source, inst);
            }
            self.replace(inst, earlier.value(self.editor));
        }
        // A repeated load is noted too, so that the next has less far to search.
        self.expressions.add(slot, self.occurrence(block, found.map_or(inst, |it| it.source)));
    }

    fn store(&mut self, block: Block, inst: Inst) {
        let editor = &*self.editor;
        let (place, flags) = (Place::new(editor, inst, 1), editor.flags(inst));
        if flags.contains(Flags::NARROW) {
            return self.writes.note(editor, inst, Behavior::WRITES_MEMORY);
        }
        let stored = editor.operand(inst, 0);
        let expression = Expression::load(&place, flags, editor.ty(stored));
        let (slot, found) = self.expressions.find(editor, expression, self.scope.start);
        // A store can trap where a load did not.
        let is_needless = found.is_some_and(|it| {
            it.value(editor) == stored
                && keeps_type(editor, it.source, inst)
                && !editor.flags(it.source).contains(Flags::BYTEWISE)
                && (flags.contains(Flags::UNCHECKED) || editor.op(it.source) == Op::Store)
                && self.writes.is_unchanged(editor, &place, it.seen, block)
        });
        if is_needless {
            return self.remove(inst);
        }
        self.writes.note(editor, inst, Behavior::WRITES_MEMORY);
        self.expressions.add(slot, self.occurrence(block, inst));
    }
}

/// If `pointer` is a step that does not wrap as an unsigned number: its base, and whether it is known to move.
fn unwrapping_step(editor: &Editor, pointer: Value) -> Option<(Value, bool)> {
    let step = editor.definition(pointer).filter(|&it| editor.op(it) == Op::Offset)?;
    let (flags, bytes) = (
        editor.flags(step),
        editor.int(editor.operand(step, 1)).filter(|_| editor.operand_count(step) == 2),
    );
    let is_forward = bytes.is_some_and(|it| !it.is_negative() && !it.is_zero());
    let holds = flags.contains(Flags::NO_UNSIGNED_WRAP)
        || is_forward && flags.contains(Flags::NO_SIGNED_WRAP);
    holds.then(|| {
        (
            editor.operand(step, 0),
            is_forward && editor.target_ir().address == Some(editor.ty(pointer)),
        )
    })
}
