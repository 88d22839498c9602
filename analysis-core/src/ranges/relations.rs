//! Deciding a compare by the relations between values.
//!
//! Each relation is `a <= b + offset` on whole numbers, so a path of them bounds a difference. From
//! `i < n` and `n <= len`, the path from `i` to `len` has the offsets -1 and 0, which gives `i < len`.

use super::facts::{Relation, Source, View};
use super::transfer::promises_no_wrap;
use super::{Operation, Range};
use crate::index::Value;
use crate::meaning::{Int, Op, Predicate};

/// How many values one search may visit, how many it may keep waiting, and how many facts it reads of each.
const MOST_STEPS: usize = 16;
const MOST_PENDING: usize = 8;
const MOST_FACTS: usize = 8;

/// How many constant steps a value is followed back.
const MOST_SHIFTS: usize = 3;

/// `number` as a whole number, if it is of a size that sums cannot overflow.
fn whole(number: Int, is_signed: bool) -> Option<i128> {
    if is_signed { number.to_i64().map(i128::from) } else { number.to_u64().map(i128::from) }
}

impl View<'_> {
    /// Whether the integers `a` and `b` compare so, if that is known.
    pub(crate) fn decides(&self, predicate: Predicate, a: Value, b: Value) -> Option<bool> {
        self.range(a)?.decides(predicate, &self.range(b)?).or_else(|| self.relates(predicate, a, b))
    }

    pub(super) fn relates(&self, predicate: Predicate, a: Value, b: Value) -> Option<bool> {
        use Predicate::*;
        let is_signed = predicate.is_signed();
        let is_less = |a, b| match self.is_at_most(a, b, -1, is_signed) {
            true => Some(true),
            false => self.is_at_most(b, a, 0, is_signed).then_some(false),
        };
        match predicate {
            Ult | Slt => is_less(a, b),
            Ugt | Sgt => is_less(b, a),
            Uge | Sge => is_less(a, b).map(|it| !it),
            Ule | Sle => is_less(b, a).map(|it| !it),
            Eq | Ne => {
                let differ = |it| self.is_at_most(a, b, -1, it) || self.is_at_most(b, a, -1, it);
                (differ(false) || differ(true)).then_some(predicate == Ne)
            }
        }
    }

    /// If `value` is known to be `base + offset`, with no wrapping: those.
    pub(crate) fn shift(&self, value: Value, is_signed: bool) -> Option<(Value, i64)> {
        let (own, operands) = self.operations.of(value);
        let is_promised = promises_no_wrap(own.flags, is_signed);
        let (base, step) = match (own.op, operands) {
            (Op::ZExt, &[base]) if !is_signed => return Some((base, 0)),
            (Op::SExt, &[base]) if is_signed => return Some((base, 0)),
            (Op::ZExt | Op::SExt, &[base]) => {
                return self.noted(base)?.is_non_negative().then_some((base, 0));
            }
            (Op::Trunc, &[base]) => return is_promised.then_some((base, 0)),
            (Op::Add | Op::Sub, &[base, step]) if self.operations.int(step).is_some() => {
                (base, step)
            }
            (Op::Add, &[step, base]) => (base, step),
            _ => return None,
        };
        let step = self.operations.int(step)?;
        let size = i64::from(i32::try_from(step.to_i64()?).ok()?);
        // Unsigned, to add a negative number is to subtract.
        let (op, step, is_promised) = match own.op {
            Op::Add if !is_signed && size < 0 => (Op::Sub, -step, false),
            Op::Sub if !is_signed && size < 0 => (Op::Add, -step, false),
            op => (op, step, is_promised),
        };
        let is_exact = is_promised
            || self.noted(base)?.wraps(op, &Range::exactly(step), is_signed) == Some(false);
        is_exact.then_some((base, if own.op == Op::Add { size } else { -size }))
    }

    /// `value` with the offset 0, and then each earlier value that it is a known offset from.
    pub(super) fn shifts(
        &self,
        value: Value,
        is_signed: bool,
    ) -> impl Iterator<Item = (Value, i64)> {
        let earlier = move |&(value, offset): &(Value, i64)| {
            self.shift(value, is_signed).map(|it| (it.0, offset + it.1))
        };
        core::iter::successors(Some((value, 0)), earlier).take(1 + MOST_SHIFTS)
    }

    /// Whether `a <= b + offset`.
    pub(super) fn is_at_most(&self, a: Value, b: Value, offset: i64, is_signed: bool) -> bool {
        let is_plain =
            |value| self.operations.of(value).1.is_empty() && self.latest(value).is_none();
        if is_plain(a) && self.operations.of(b).1.is_empty() {
            return a == b && offset >= 0;
        }
        // Each goal and its offset are at most `b`.
        let (mut goals, mut goal_count) = ([(b, 0); 3 + MOST_SHIFTS], 0);
        for goal in self.shifts(b, is_signed).chain(self.below(b, is_signed).map(|it| (it, 0))) {
            (goals[goal_count], goal_count) = (goal, goal_count + 1);
        }
        let least = self.bound(b, is_signed, |it| it.0);
        let (mut pending, mut count) = ([(a, 0, 0); MOST_PENDING], 1_usize);
        // What each visited value was reached by, and from where.
        let mut path = [(None, 0); MOST_STEPS];
        let mut by = [None; MOST_PENDING];
        for step in 0..MOST_STEPS {
            let Some(top) = count.checked_sub(1) else { break };
            // `a <= value + slack`
            let (value, slack, from) = pending[top];
            (count, path[step]) = (top, (by[top], from));
            let is_goal = goals[..goal_count]
                .iter()
                .any(|&(goal, below)| goal == value && slack - below <= offset);
            let is_small = || {
                let most = self.bound(value, is_signed, |it| it.1);
                step > 0
                    && most
                        .zip(least)
                        .is_some_and(|(most, least)| most + i128::from(slack - offset) <= least)
            };
            if is_goal || is_small() {
                let steps =
                    core::iter::successors(Some(step), |&it| (it > 0).then_some(path[it].1));
                steps.filter_map(|it| path[it].0).for_each(|source| self.cite(source));
                if !is_goal {
                    _ = [value, b].map(|it| self.noted(it));
                }
                return true;
            }
            self.above(value, is_signed, &mut |next, more, source| {
                let is_new =
                    (0..count).all(|it| pending[it].0 != next || pending[it].1 > slack + more);
                if count < MOST_PENDING && is_new && next != a {
                    (pending[count], by[count]) = ((next, slack + more, step), Some(source));
                    count += 1;
                }
            });
        }
        false
    }

    /// One bound of `value`, without a note of what that rests on.
    fn bound(&self, value: Value, is_signed: bool, end: fn((Int, Int)) -> Int) -> Option<i128> {
        whole(end(Self { sources: None, ..*self }.noted(value)?.bounds(is_signed)), is_signed)
    }

    /// Operands that are known to be at most `value`.
    fn below(&self, value: Value, is_signed: bool) -> impl Iterator<Item = Value> {
        let (Operation { op, flags, .. }, operands) = self.operations.of(value);
        let is_greater = match op {
            Op::UMax | Op::Or => !is_signed,
            Op::SMax => is_signed,
            Op::Add => !is_signed && promises_no_wrap(flags, false),
            _ => false,
        };
        operands.iter().copied().filter(move |_| is_greater)
    }

    /// Tells `found` of other values and offsets such that `value <= other + offset`.
    fn above(&self, value: Value, is_signed: bool, found: &mut dyn FnMut(Value, i64, Source)) {
        let (own, operands) = self.operations.of(value);
        let has_no_sign = |it| self.noted(it).is_some_and(|it| it.is_non_negative());
        let by_definition: &[(usize, i64)] = match (own.op, is_signed) {
            (Op::UMin | Op::And, false) | (Op::SMin, true) => &[(0, 0), (1, 0)],
            (Op::LShr | Op::UDiv, false) => &[(0, 0)],
            (Op::URem, false) => &[(0, 0), (1, -1)],
            (Op::Sub, false) if promises_no_wrap(own.flags, false) => &[(0, 0)],
            (Op::Sub, true) if promises_no_wrap(own.flags, true) && has_no_sign(operands[1]) => {
                &[(0, 0)]
            }
            _ => &[],
        };
        let definition = Source::Definition(value);
        by_definition
            .iter()
            .for_each(|&(index, offset)| found(operands[index], offset, definition));
        self.shift(value, is_signed)
            .into_iter()
            .for_each(|(base, offset)| found(base, offset, definition));
        for fact in self.facts_about(value).take(MOST_FACTS) {
            let applies = |it: &Relation| {
                it.is_signed == is_signed || has_no_sign(value) && has_no_sign(it.other)
            };
            fact.relation
                .filter(applies)
                .into_iter()
                .for_each(|it| found(it.other, it.offset, fact.source));
        }
    }
}
