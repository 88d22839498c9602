//! Adding to the table of facts, and undoing that.

use alloc::vec::Vec;
use core::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::facts::{Fact, FactData, Facts, RangeId, Relation, Source, View};
use super::transfer::promises_no_wrap;
use super::{KnownBits, Operations, Range};
use crate::function::Body;
use crate::index::{EdgeId, Packed, Value};
use crate::meaning::{Arithmetic, Flags, Int, Op, Predicate};

/// Through how many operations a fact is carried back to their operands.
const MOST_DEPTH: usize = 4;

/// How many of the cases of a switch are taken from the range on its default edge.
const MOST_CASES: usize = 64;

pub(super) struct Learner<'a> {
    pub(super) operations: &'a Operations,
    pub(super) facts: Facts,
    /// The value of each fact that is in scope, in the order of learning.
    pub(super) trail: Vec<Value>,
    /// Each change of the latest fact about a value, with its position.
    pub(super) changes: Vec<(Value, (u32, Packed<Fact>))>,
    pub(super) position: u32,
    /// Those of the table of ranges. A range is large, and most are one of a few.
    pub(super) known: HashTable<RangeId>,
}

impl Learner<'_> {
    #[inline]
    pub(super) fn view(&self) -> View<'_> {
        View { facts: &self.facts, operations: self.operations, position: None, sources: None }
    }

    /// Forgets all but the first `count` of the facts that are in scope.
    #[inline]
    pub(super) fn undo(&mut self, count: usize) {
        for value in self.trail.drain(count..).rev() {
            let outer = self.facts.all[self.facts.latest[value].or_out_of_bounds()].outer;
            self.facts.latest[value] = outer;
            self.changes.push((value, (self.position, outer)));
        }
    }

    pub(super) fn intern(&mut self, range: &Range) -> Packed<RangeId> {
        let hash = |it: &Range| {
            let ((a, b), (c, d), bits) = (it.unsigned(), it.signed(), it.bits());
            FxBuildHasher.hash_one([a, b, c, d, bits.zeros, bits.ones].map(Int::digest))
        };
        let ranges = &mut self.facts.ranges;
        let entry =
            self.known.entry(hash(range), |&it| ranges[it] == *range, |&it| hash(&ranges[it]));
        Packed::some(*entry.or_insert_with(|| ranges.push(*range)).get())
    }

    fn add(
        &mut self,
        value: Value,
        range: Option<Range>,
        relation: Option<Relation>,
        source: Source,
    ) {
        let range = range.map_or(self.view().range_id(value), |it| self.intern(&it));
        let outer = self.facts.latest[value];
        let fact = Packed::some(self.facts.all.push(FactData { range, relation, source, outer }));
        self.facts.latest[value] = fact;
        self.trail.push(value);
        self.changes.push((value, (self.position, fact)));
    }

    /// Learns what holds whenever `edge` is taken.
    pub(super) fn take(&mut self, body: &Body, edge: EdgeId) {
        let (operations, slot) = (self.operations, body.flow.slot(edge));
        let (test, source) = (&operations.tests[body.flow.source(edge)], Source::Edge(edge));
        match (test.op, operations.operands(test)) {
            (Op::Branch, &[condition]) => self.assume(condition, slot == 0, source),
            (Op::Switch, operands) if slot > 0 => {
                self.compare(Predicate::Eq, operands[0], operands[slot], source)
            }
            (Op::Switch, [value, cases @ ..]) => {
                let cases = cases.iter().take(MOST_CASES).filter_map(|&case| operations.int(case));
                let without =
                    |range: Range, case| range.satisfying(Predicate::Ne, &Range::exactly(case));
                let rest =
                    |range| cases.clone().chain(cases.clone().rev()).try_fold(range, without);
                self.narrow(*value, source, MOST_DEPTH, rest);
            }
            _ => {}
        }
    }

    /// Learns that `condition` is not zero, or that it is.
    pub(super) fn assume(&mut self, condition: Value, holds: bool, source: Source) {
        self.assume_within(condition, holds, source, MOST_DEPTH);
    }

    fn assume_within(&mut self, condition: Value, holds: bool, source: Source, depth: usize) {
        let predicate = if holds { Predicate::Ne } else { Predicate::Eq };
        self.narrow(condition, source, depth, |it| {
            it.satisfying(predicate, &Range::exactly(Int::new(it.width(), 0)))
        });
    }

    /// Learns that `a` and `b` compare so.
    pub(super) fn compare(&mut self, predicate: Predicate, a: Value, b: Value, source: Source) {
        self.compare_within(predicate, a, b, source, MOST_DEPTH);
    }

    fn compare_within(
        &mut self,
        predicate: Predicate,
        a: Value,
        b: Value,
        source: Source,
        depth: usize,
    ) {
        use Predicate::*;
        let Some((left, right)) = self.view().noted(a).zip(self.view().noted(b)) else { return };
        self.narrow(a, source, depth, |it| it.satisfying(predicate, &right));
        self.narrow(b, source, depth, |it| it.satisfying(predicate.swapped(), &left));
        if self.operations.constant(a).or(self.operations.constant(b)).is_some() {
            return;
        }
        let is_signed = predicate.is_signed();
        match predicate {
            Ult | Slt => self.relate(a, b, -1, is_signed, source),
            Ule | Sle => self.relate(a, b, 0, is_signed, source),
            Ugt | Sgt => self.relate(b, a, -1, is_signed, source),
            Uge | Sge => self.relate(b, a, 0, is_signed, source),
            Eq | Ne => {
                for (a, b, is_signed) in [(a, b, false), (b, a, false), (a, b, true), (b, a, true)]
                {
                    if predicate == Eq {
                        self.relate(a, b, 0, is_signed, source);
                    } else if self.view().is_at_most(a, b, 0, is_signed) {
                        self.compare_within(if is_signed { Slt } else { Ult }, a, b, source, 0);
                    }
                }
            }
        }
    }

    /// Learns that `a <= b + offset`. It is kept with the earliest value that `a` is a shift of.
    pub(super) fn relate(
        &mut self,
        a: Value,
        b: Value,
        offset: i64,
        is_signed: bool,
        source: Source,
    ) {
        let (base, shift) = self.view().shifts(a, is_signed).last().unwrap_or((a, 0));
        if self.operations.constant(base).is_none() {
            self.add(
                base,
                None,
                Some(Relation { other: b, offset: offset - shift, is_signed }),
                source,
            );
        }
    }

    /// Gives `value` the range that `change` makes of its own. Where that is none, no run gets here.
    pub(super) fn narrow(
        &mut self,
        value: Value,
        source: Source,
        depth: usize,
        change: impl FnOnce(Range) -> Option<Range>,
    ) {
        let old = self.view().noted(value).filter(|_| self.operations.constant(value).is_none());
        if let Some(new) = old.and_then(change).filter(|&new| Some(new) != old) {
            self.add(value, Some(new), None, source);
            if depth > 0 {
                self.narrow_operands(value, &new, source, depth - 1);
            }
        }
    }

    fn restrict(&mut self, value: Value, range: Range, source: Source, depth: usize) {
        self.narrow(value, source, depth, |old| old.intersection(&range));
    }

    /// Learns what follows for the operands of `value` from its lying in `range`, and not being poison.
    fn narrow_operands(&mut self, value: Value, range: &Range, source: Source, depth: usize) {
        let operations = self.operations;
        let (own, operands) = operations.of(value);
        let Some(&first) =
            operands.first().filter(|&&it| own.op != Op::Opaque && operations.width(it) > 0)
        else {
            return;
        };
        let (width, number) =
            (operations.width(first), |index: usize| operations.int(operands[index]));
        let undone = |op, other: Option<Int>| {
            Range::of_operation(
                op,
                Flags::NONE,
                width,
                [Some(range), other.map(Range::exactly).as_ref(), None],
            )
        };
        let with_bits = |zeros, ones| Range::with_bits(KnownBits { zeros, ones });
        let (bits, none) = (range.bits(), Int::new(width, 0));
        match (own.op, range.truth()) {
            (Op::Compare(predicate), Some(holds)) => {
                let predicate = if holds { predicate } else { predicate.inverse() };
                self.compare_within(predicate, first, operands[1], source, depth);
            }
            (Op::Checked(Arithmetic::USub), Some(overflows)) => {
                let predicate = if overflows { Predicate::Ult } else { Predicate::Uge };
                self.compare_within(predicate, first, operands[1], source, depth);
            }
            (Op::Checked(kind), Some(false)) if kind.parts().0 != Op::Mul => {
                let ((op, is_signed), Some(step)) = (kind.parts(), number(1)) else { return };
                let (least, most) = super::range::extremes(width, is_signed);
                let step = if op == Op::Add { step } else { -step };
                let goes_down =
                    is_signed && number(1).is_some_and(Int::is_negative) == (op == Op::Add);
                let (low, high) =
                    if goes_down { (least - step, most) } else { (least, most - step) };
                self.restrict(first, Range::from_to(low, high), source, depth);
            }
            (Op::Select, Some(holds)) => {
                // An arm that disagrees was not picked.
                if let Some(arm) = [1, 2]
                    .into_iter()
                    .find(|&it| number(it).is_some_and(|it| it.is_zero() == holds))
                {
                    self.assume_within(first, arm == 2, source, depth);
                    self.restrict(operands[3 - arm], *range, source, depth);
                }
            }
            (Op::And, _) if number(1).is_some() => {
                self.restrict(
                    first,
                    with_bits(bits.zeros & number(1).unwrap_or(none), bits.ones),
                    source,
                    depth,
                );
            }
            (Op::And, _) if !bits.ones.is_zero() => {
                operands
                    .iter()
                    .for_each(|&it| self.restrict(it, with_bits(none, bits.ones), source, depth));
            }
            (Op::Or, _) if !bits.zeros.is_zero() => {
                operands
                    .iter()
                    .for_each(|&it| self.restrict(it, with_bits(bits.zeros, none), source, depth));
            }
            (Op::Xor, _) if number(1).is_some() => {
                self.restrict(first, undone(Op::Xor, number(1)), source, depth)
            }
            (Op::Add, _) if number(1).is_some() => {
                self.restrict(first, undone(Op::Sub, number(1)), source, depth)
            }
            (Op::Sub, _) if number(1).is_some() => {
                self.restrict(first, undone(Op::Add, number(1)), source, depth)
            }
            (Op::ZExt | Op::SExt, _) => {
                self.restrict(first, undone(Op::Trunc, None), source, depth)
            }
            (Op::Trunc, _) if promises_no_wrap(own.flags, false) => {
                self.restrict(first, undone(Op::ZExt, None), source, depth)
            }
            (Op::Trunc, _) if promises_no_wrap(own.flags, true) => {
                self.restrict(first, undone(Op::SExt, None), source, depth)
            }
            _ => {}
        }
    }
}
