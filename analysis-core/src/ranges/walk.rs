//! The walk of the dominator tree that finds the facts.

use alloc::vec::Vec;

use super::facts::{Facts, RangeId, Source};
use super::learning::Learner;
use super::range::extremes;
use super::{KnownBits, Operations, Range};
use crate::function::Body;
use crate::index::{Block, Buckets, EdgeId, Packed, Table, Value};
use crate::induction::{self, Counter};
use crate::meaning::{Flags, Op};

/// What some edges pass to each join.
#[derive(Default)]
struct Passed {
    unions: Table<Value, Packed<RangeId>>,
    ranges: Table<RangeId, Range>,
}

impl Passed {
    fn new(body: &Body) -> Self {
        Self { unions: Table::filled(body.value_count(), Packed::NONE), ranges: Table::default() }
    }

    fn add(&mut self, join: Value, range: Range) {
        match self.unions[join].get() {
            Some(id) => self.ranges[id] = self.ranges[id].union(&range),
            None => self.unions[join] = Packed::some(self.ranges.push(range)),
        }
    }

    fn get(&self, join: Value) -> Option<&Range> {
        Some(&self.ranges[self.unions.get(join)?.get()?])
    }
}

/// What the first walk has shown about the cycles.
#[derive(Default)]
struct Cycles {
    /// On back edges.
    passed: Passed,
    /// In the order of their joins.
    counters: Vec<Counter>,
}

struct Walk<'a> {
    body: &'a Body,
    learner: Learner<'a>,
    earlier: &'a Cycles,
    forward: Passed,
    backward: Passed,
}

impl Facts {
    pub(crate) fn new(body: &Body, operations: &Operations) -> Self {
        if body.definitions().has_several() {
            return Self::none(body, operations);
        }
        let order = body.flow.dominator_walk();
        let (facts, passed) = walk(body, operations, &order, &Cycles::default());
        if passed.ranges.len() == 0 {
            return facts;
        }
        let counters = induction::counters(body, operations, &facts);
        drop(facts);
        walk(body, operations, &order, &Cycles { passed, counters }).0
    }

    pub(crate) fn none(body: &Body, operations: &Operations) -> Self {
        walk(body, operations, &[], &Cycles::default()).0
    }
}

/// Also returns what the back edges pass.
fn walk(
    body: &Body,
    operations: &Operations,
    order: &[(Block, u32)],
    earlier: &Cycles,
) -> (Facts, Passed) {
    let count = operations.value_count();
    let facts = Facts {
        defined: Table::filled(count, Packed::NONE),
        latest: Table::filled(count, Packed::NONE),
        starts: Table::filled(body.flow.block_count(), 0),
        ..Facts::default()
    };
    let (trail, changes, known) = Default::default();
    let learner = Learner { operations, facts, trail, changes, position: 0, known };
    let mut this =
        Walk { body, learner, earlier, forward: Passed::new(body), backward: Passed::new(body) };
    // For each dominator: where its subtree ends, and how many facts came before it.
    let mut scopes: Vec<(u32, usize)> = Vec::new();
    for (index, &(block, end)) in (0..).zip(order) {
        this.learner.position += 1;
        while let Some((_, count)) = scopes.last().copied().filter(|scope| scope.0 <= index) {
            this.learner.undo(count);
            scopes.pop();
        }
        scopes.push((end, this.learner.trail.len()));
        this.visit(block);
    }
    let Learner { mut facts, changes, .. } = this.learner;
    (facts.history, facts.latest) =
        (Buckets::group(count, changes.iter().copied()), Table::default());
    (facts, this.backward)
}

impl Walk<'_> {
    fn visit(&mut self, block: Block) {
        let (body, operations) = (self.body, self.learner.operations);
        if let Some(edge) = body.dominance().first_edge(block) {
            self.learner.take(body, edge);
        }
        self.define_joins(block);
        self.learner.facts.starts[block] = self.learner.position;
        let insts = body.insts(block);
        let mut checks =
            &operations.checks[operations.checks.partition_point(|it| it.0 < insts.start)..];
        for inst in insts {
            self.learner.position += 1;
            body.results_of(inst).for_each(|result| self.compute(result));
            if let Some((&(_, condition, holds), rest)) =
                checks.split_first().filter(|it| it.0.0 == inst)
            {
                self.learner.assume(condition, holds, Source::Check(inst));
                checks = rest;
            }
        }
        body.flow.outgoing(block).for_each(|edge| self.pass(edge));
    }

    #[inline]
    fn compute(&mut self, value: Value) {
        let (own, operands) = self.learner.operations.of(value);
        if own.width > 0 && !operands.is_empty() {
            let range =
                self.learner.view().compute(value, usize::from(matches!(own.op, Op::Compare(_))));
            self.define(value, range);
        }
    }

    fn define(&mut self, value: Value, range: Option<Range>) {
        if let Some(range) = range.filter(|range| !range.is_full()) {
            self.learner.facts.defined[value] = self.learner.intern(&range);
        }
    }

    fn define_joins(&mut self, block: Block) {
        let (body, joins) = (self.body, self.body.joins());
        if body.flow.is_entry(block) {
            return body.parameters(block).iter().for_each(|&argument| self.compute(argument));
        }
        let is_later =
            |from| body.flow.order().is_reachable(from) && self.learner.facts.starts[from] == 0;
        let has_back_edge =
            joins.of(block).next().is_some() && body.flow.predecessors(block).any(is_later);
        for join in joins.of(block).map(|join| joins.value(join)) {
            let range = match (self.forward.get(join), has_back_edge) {
                (Some(first), true) => {
                    self.earlier.passed.get(join).map(|later| first.union(later))
                }
                (range, _) => range.copied(),
            };
            self.define(join, range);
            if let Ok(index) = self.earlier.counters.binary_search_by_key(&join, |it| it.join) {
                self.bound_counter(block, &self.earlier.counters[index]);
            }
        }
    }

    /// Learns what holds of a counter in every iteration.
    fn bound_counter(&mut self, header: Block, counter: &Counter) {
        let &Counter { join, start, step, .. } = counter;
        let (learner, source) = (&mut self.learner, Source::Loop(header));
        let Some(first) = self.forward.get(join) else { return };
        // No branch vouches for these facts, and what holds of poison must not spread to other values.
        let has_firm_start = learner.view().is_firm(start);
        for &(predicate, limit) in counter.invariants.iter().filter(|_| has_firm_start) {
            let view = learner.view();
            if view.decides(predicate, start, limit) == Some(true) && view.is_firm(limit) {
                learner.compare(predicate, join, limit, source);
            }
        }
        let (width, goes_down) = (step.width(), step.is_negative());
        let bits = first.bits().sum(&KnownBits::multiple_of(width, step.trailing_zeros()), 0);
        learner.narrow(join, source, 0, |it| it.intersection(&Range::with_bits(bits)));
        let (op, size) = (if goes_down { Op::Sub } else { Op::Add }, Range::exactly(step.abs()));
        for is_signed in [false, true].into_iter().filter(|_| !step.abs().is_negative()) {
            let fits = |range: &Range, by: &Range| range.wraps(op, by, is_signed) == Some(false);
            // As far as it can go from its start.
            let reach = counter.most_steps.map(|most| Range::from_to(most.with(0), most));
            let reach = reach.filter(|it| it.wraps(Op::Mul, &size, false) == Some(false));
            let reach = reach.map(|it| {
                Range::of_operation(Op::Mul, Flags::NONE, width, [Some(&it), Some(&size), None])
            });
            let reach = reach.filter(|it| fits(first, it) && (!is_signed || it.is_non_negative()));
            if let Some(reach) = &reach {
                let all =
                    Range::of_operation(op, Flags::NONE, width, [Some(first), Some(reach), None]);
                learner.narrow(join, source, 0, |it| it.intersection(&all));
            }
            let never_wraps = counter.no_wrap[usize::from(is_signed)]
                || reach.is_some()
                || learner.view().noted(join).is_some_and(|it| fits(&it, &size));
            if never_wraps {
                let ((least, most), (low, high)) =
                    (extremes(width, is_signed), first.bounds(is_signed));
                learner.narrow(join, source, 0, |it| {
                    it.within(if goes_down { (least, high) } else { (low, most) }, is_signed)
                });
                if has_firm_start && learner.operations.constant(start).is_none() {
                    let (a, b) = if goes_down { (join, start) } else { (start, join) };
                    learner.relate(a, b, 0, is_signed, source);
                }
            }
        }
    }

    /// Notes what `edge` passes, with what taking it shows.
    fn pass(&mut self, edge: EdgeId) {
        let (body, joins, operations) = (self.body, self.body.joins(), self.learner.operations);
        let passed = joins.passed_on(edge).iter().map(|&(join, site)| (joins.value(join), site));
        let mut passed = passed.filter(|&(join, _)| operations.width(join) > 0).peekable();
        if passed.peek().is_none() {
            return;
        }
        let (facts, changes) = (self.learner.trail.len(), self.learner.changes.len());
        self.learner.take(body, edge);
        let is_back_edge = self.learner.facts.starts[body.flow.target(edge)] > 0;
        for (join, site) in passed {
            let range =
                operations.input(body, site).and_then(|input| self.learner.view().range(input));
            let width = operations.width(join);
            let range =
                range.filter(|it| it.width() == width).unwrap_or_else(|| Range::full(width));
            if is_back_edge { &mut self.backward } else { &mut self.forward }.add(join, range);
        }
        self.learner.undo(facts);
        self.learner.changes.truncate(changes);
    }
}
