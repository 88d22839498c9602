//! The table of facts, and what it says of a value at one point.

use alloc::vec::Vec;
use core::cell::RefCell;

use super::{Operations, Range, extremes, promises_no_wrap};
use crate::code::Point;
use crate::function::Body;
use crate::index::{Block, Buckets, EdgeId, Inst, Packed, Table, Value, index_type};
use crate::meaning::{Arithmetic, Flags, Int, Op, Predicate};

index_type! {
    /// A range that is not full.
    RangeId
    /// What one source has shown of one value.
    Fact
}

/// Through how many operations a value is worked out again, from what has been learnt since its definition.
const MOST_DEPTH: usize = 2;

/// Through how many operations, and how many of its facts, a value is followed to see that it is firm.
const MOST_FIRM_DEPTH: usize = 4;

/// Where a fact comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    Definition(Value),
    Edge(EdgeId),
    Check(Inst),
    Loop(Block),
}

/// That a value is at most `other + offset`, with no wrapping.
#[derive(Clone, Copy)]
pub(super) struct Relation {
    pub(super) other: Value,
    pub(super) offset: i64,
    pub(super) is_signed: bool,
}

#[derive(Clone, Copy)]
pub(super) struct FactData {
    /// All that is known, with this fact and those before it.
    pub(super) range: Packed<RangeId>,
    pub(super) relation: Option<Relation>,
    pub(super) source: Source,
    /// The one before it about the same value.
    pub(super) outer: Packed<Fact>,
}

#[derive(Default)]
pub(crate) struct Facts {
    pub(super) ranges: Table<RangeId, Range>,
    /// What follows from the definition of each value.
    pub(super) defined: Table<Value, Packed<RangeId>>,
    pub(super) all: Table<Fact, FactData>,
    /// While the walk goes on: the latest fact about each value that is in scope.
    pub(super) latest: Table<Value, Packed<Fact>>,
    /// Afterwards: each position of the walk from which on that was another.
    pub(super) history: Buckets<Value, (u32, Packed<Fact>)>,
    /// The position of the start of each block. Zero if it cannot be reached.
    pub(super) starts: Table<Block, u32>,
}

impl Facts {
    /// What is known at `point`, once the walk is over.
    #[inline]
    pub(crate) fn at<'a>(
        &'a self,
        body: &Body,
        operations: &'a Operations,
        point: Point<Block, Inst>,
    ) -> View<'a> {
        let offset = |inst: Inst| body.insts(body.block_of(inst)).offset_of(inst);
        let (block, offset) = match point {
            Point::Start(block) => (block, 0),
            Point::Before(inst) => (body.block_of(inst), offset(inst)),
            Point::After(inst) => (body.block_of(inst), offset(inst) + 1),
            Point::End(block) => (block, body.insts(block).len()),
        };
        let position =
            Some(self.starts[block]).filter(|&it| it > 0).map_or(0, |it| it + offset as u32);
        View { facts: self, operations, position: Some(position), sources: None }
    }
}

/// The facts that hold at one point.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub(super) facts: &'a Facts,
    pub(crate) operations: &'a Operations,
    /// None for where the walk is now.
    pub(super) position: Option<u32>,
    /// Where to note what an answer rests on.
    pub(super) sources: Option<&'a RefCell<Vec<Source>>>,
}

impl View<'_> {
    /// Those about `value`, the latest first.
    #[inline]
    pub(super) fn facts_about(&self, value: Value) -> impl Iterator<Item = &FactData> {
        core::iter::successors(self.latest(value), |fact| Some(&self.facts.all[fact.outer.get()?]))
    }

    #[inline]
    pub(super) fn latest(&self, value: Value) -> Option<&FactData> {
        let fact = self.position.map_or_else(
            || self.facts.latest[value],
            |position| {
                let history = &self.facts.history[value];
                history[..history.partition_point(|it| it.0 <= position)]
                    .last()
                    .map_or(Packed::NONE, |it| it.1)
            },
        );
        Some(&self.facts.all[fact.get()?])
    }

    #[inline]
    pub(super) fn range_id(&self, value: Value) -> Packed<RangeId> {
        self.latest(value).map_or(self.facts.defined[value], |fact| fact.range)
    }

    /// What the table holds for `value`, if it is an integer.
    #[inline]
    pub(crate) fn noted(&self, value: Value) -> Option<Range> {
        if let Some(number) = self.operations.int(value) {
            return Some(Range::exactly(number));
        } else if self.sources.is_some() {
            self.cite_range(value);
        }
        match (self.range_id(value).get(), self.operations.width(value)) {
            (Some(id), _) => Some(self.facts.ranges[id]),
            (None, 0) => None,
            (None, width) => Some(Range::full(width)),
        }
    }

    /// The one number that the table holds for `value`.
    #[inline]
    pub(crate) fn number(&self, value: Value) -> Option<Int> {
        self.operations
            .int(value)
            .or_else(|| self.facts.ranges[self.range_id(value).get()?].constant())
    }

    /// The range of `value`, with what is now known of its operands.
    #[inline]
    pub(crate) fn range(&self, value: Value) -> Option<Range> {
        self.range_within(value, MOST_DEPTH)
    }

    fn range_within(&self, value: Value, depth: usize) -> Option<Range> {
        let noted = self.noted(value)?;
        if !self.has_news(value, depth) || noted.constant().is_some() && self.sources.is_none() {
            return Some(noted);
        }
        Some(self.compute(value, depth - 1).and_then(|it| noted.intersection(&it)).unwrap_or(noted))
    }

    /// Whether there is a fact about what `value` is computed from.
    fn has_news(&self, value: Value, depth: usize) -> bool {
        let is_news = |&it: &Value| self.latest(it).is_some() || self.has_news(it, depth - 1);
        depth > 0
            && (self.sources.is_some() || self.operations.of(value).1.iter().take(3).any(is_news))
    }

    /// What the operation of the integer `value` gives, unless that may be anything.
    pub(super) fn compute(&self, value: Value, depth: usize) -> Option<Range> {
        let (own, operands) = self.operations.of(value);
        let operand = |index: usize| self.range_within(*operands.get(index)?, depth);
        match (own.op, operands) {
            (Op::Opaque, &[low, high]) => {
                return Some(Range::from_to(self.number(low)?, self.number(high)?));
            }
            (Op::Opaque | Op::Freeze | Op::Offset | Op::PointerToInt, _) => return None,
            _ => {}
        }
        let ranges = [0, 1, 2].map(operand);
        let found = Range::of_operation(
            own.op,
            own.flags,
            own.width,
            ranges.each_ref().map(Option::as_ref),
        );
        if let (Op::Sub, &[a, b]) = (own.op, operands) {
            return Some(
                self.difference(a, b, own.flags)
                    .and_then(|it| it.intersection(&found))
                    .unwrap_or(found),
            );
        }
        let related = match (own.op, operands, &ranges) {
            _ if found.constant().is_some() => None,
            (Op::Compare(predicate), &[a, b], [Some(_), Some(_), _]) => {
                self.relates(predicate, a, b)
            }
            (Op::Checked(Arithmetic::USub), &[a, b], _) => self.relates(Predicate::Ult, a, b),
            _ => None,
        };
        Some(related.map_or(found, |holds| Range::exactly(Int::new(own.width, holds.into()))))
    }

    /// What a branch on `a` and `b` has shown of `a - b`, where that is promised not to wrap.
    fn difference(&self, a: Value, b: Value, flags: Flags) -> Option<Range> {
        let is_signed = promises_no_wrap(flags, true);
        let is_related = self.latest(b).is_some() && (is_signed || promises_no_wrap(flags, false));
        let least =
            [1, 0].into_iter().find(|&it| is_related && self.is_at_most(b, a, -it, is_signed))?;
        let most = extremes(self.operations.width(a), is_signed).1;
        Some(Range::from_to(most.with(least.into()), most))
    }

    /// Whether `value` has been tested, or its range and its relations rest on no promise that may be untrue.
    pub(super) fn is_firm(&self, value: Value) -> bool {
        self.is_firm_within(value, MOST_FIRM_DEPTH)
    }

    fn is_firm_within(&self, value: Value, depth: usize) -> bool {
        let (own, operands) = self.operations.of(value);
        let range = |index: usize| self.noted(*operands.get(index)?);
        let keeps = |(flag, is_signed)| {
            !own.flags.contains(flag)
                || range(0).zip(range(1)).and_then(|(a, b)| a.wraps(own.op, &b, is_signed))
                    == Some(false)
        };
        let keeps_promises = || {
            [(Flags::NO_UNSIGNED_WRAP, false), (Flags::NO_SIGNED_WRAP, true)].into_iter().all(keeps)
                && (!own.flags.contains(Flags::NON_NEGATIVE)
                    || range(0).is_some_and(|it| it.is_non_negative()))
        };
        let is_tested = |it: &FactData| matches!(it.source, Source::Edge(_) | Source::Check(_));
        matches!(own.op, Op::Opaque | Op::Freeze)
            || self.facts_about(value).take(MOST_FIRM_DEPTH).any(is_tested)
            || depth > 0
                && keeps_promises()
                && operands.iter().all(|&it| self.is_firm_within(it, depth - 1))
    }

    pub(super) fn cite(&self, source: Source) {
        self.sources.into_iter().for_each(|sources| sources.borrow_mut().push(source));
    }

    /// Notes the sources that have narrowed the range of `value`.
    fn cite_range(&self, value: Value) {
        let defined = self.facts.defined[value];
        for fact in self.facts_about(value) {
            if fact.range != fact.outer.get().map_or(defined, |outer| self.facts.all[outer].range) {
                self.cite(fact.source);
            }
        }
        if defined.get().is_some() {
            self.cite(Source::Definition(value));
        }
    }
}
