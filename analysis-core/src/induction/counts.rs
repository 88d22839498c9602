//! Counting the iterations until each exit of a loop is taken.

use alloc::vec::Vec;

use super::congruence::{First, first_failure};
use super::finder::Finder;
use super::loops::count_between;
use super::variables::can_step;
use super::{Exit, ExitTest, Linear, Obstacle, Variable};
use crate::code::Point;
use crate::index::{Block, EdgeId, Value};
use crate::meaning::{Flags, Int, Op, Predicate, Term};
use crate::ranges::{Range, less};

/// How deep to look into a condition that is made of others.
const MOST_DEPTH: usize = 3;

type Exits = Vec<Exit<Block, Value>>;

impl Finder<'_> {
    /// Those from `blocks`.
    pub(super) fn find_exits(&mut self, blocks: &[Block]) -> Exits {
        let (flow, tree, operations) =
            (&self.body.flow, self.body.flow.dominators(), self.operations);
        // What dominates the first and the last latch in preorder dominates them all.
        let latches = flow.predecessors(self.header).filter(|&from| self.contains(from));
        let rank = |&latch: &Block| tree.shape.preorder_number(tree.traversal.nodes[latch]);
        let ends = [latches.clone().min_by_key(rank), latches.max_by_key(rank)];
        let mut exits = Vec::new();
        for edge in blocks.iter().flat_map(|&block| flow.outgoing(block)) {
            let (from, slot) = (flow.source(edge), flow.slot(edge));
            let test = &operations.tests[from];
            match (test.op, operations.operands(test)) {
                _ if self.contains(flow.target(edge)) => {}
                _ if !ends.iter().flatten().all(|&latch| tree.dominates(from, latch)) => {
                    exits.push(self.unknown_exit(edge, Obstacle::NotAlwaysTested));
                }
                (Op::Branch, &[condition]) => {
                    self.count_condition(edge, condition, slot != 0, MOST_DEPTH, &mut exits)
                }
                (Op::Switch, operands) if slot > 0 => {
                    exits.push(self.count_compare(edge, Predicate::Ne, operands[0], operands[slot]))
                }
                _ => exits.push(self.unknown_exit(edge, Obstacle::NoCompare)),
            }
        }
        exits
    }

    /// The loop goes on only while `condition` is not zero, or while it is, as `stays_if` says.
    fn count_condition(
        &mut self,
        edge: EdgeId,
        condition: Value,
        stays_if: bool,
        depth: usize,
        exits: &mut Exits,
    ) {
        let (operations, at_test) =
            (self.operations, self.at(Point::End(self.body.flow.source(edge))));
        let ((own, operands), zero) = (operations.of(condition), Some(Int::new(1, 0)));
        let truth = |index: usize| operations.int(operands[index]).map(|it| !it.is_zero());
        match operations.int(condition).map(|it| !it.is_zero()) {
            Some(holds) if holds == stays_if => {
                return exits.push(self.unknown_exit(edge, Obstacle::NeverTaken));
            }
            Some(_) => {
                return exits.push(Exit {
                    back_edges: zero,
                    most_back_edges: zero,
                    ..self.unknown_exit(edge, Obstacle::NoCompare)
                });
            }
            None => {}
        }
        let is_bit = |index: usize| {
            at_test
                .noted(operands[index])
                .is_some_and(|it| it.unsigned().1.shift_right(1).is_zero())
        };
        let parts: &[(usize, bool)] = match own.op {
            Op::Compare(predicate) => {
                let predicate = if stays_if { predicate } else { predicate.inverse() };
                return exits.push(self.count_compare(edge, predicate, operands[0], operands[1]));
            }
            _ if depth == 0 => &[],
            Op::ZExt => &[(0, stays_if)],
            Op::And if stays_if && is_bit(0) && is_bit(1) => &[(0, true), (1, true)],
            Op::Or if !stays_if => &[(0, false), (1, false)],
            Op::Xor
                if is_bit(0) && operations.int(operands[1]).is_some_and(|it| it == it.with(1)) =>
            {
                &[(0, !stays_if)]
            }
            Op::Select if truth(2) == Some(!stays_if) => &[(0, true), (1, stays_if)],
            Op::Select if truth(1) == Some(!stays_if) => &[(0, false), (2, stays_if)],
            _ => &[],
        };
        if parts.is_empty() {
            let is_counter = self.variable(condition).is_some() && own.width > 0;
            let predicate = if stays_if { Predicate::Ne } else { Predicate::Eq };
            let zero = || Int::new(own.width, 0);
            exits.push(match is_counter {
                true => self.count(
                    edge,
                    predicate,
                    condition,
                    Some((zero().into(), Some(Range::exactly(zero())))),
                ),
                false => self.unknown_exit(edge, Obstacle::NoCompare),
            });
        }
        parts.iter().for_each(|&(index, stays_if)| {
            self.count_condition(edge, operands[index], stays_if, depth - 1, exits)
        });
    }

    /// The loop goes on only while `a` and `b` compare so.
    fn count_compare(
        &mut self,
        edge: EdgeId,
        predicate: Predicate,
        a: Value,
        b: Value,
    ) -> Exit<Block, Value> {
        let is_first = self.variable(a).is_some()
            || self.variable(b).is_none() && self.operations.int(a).is_none();
        let (predicate, counter, limit) =
            if is_first { (predicate, a, b) } else { (predicate.swapped(), b, a) };
        let Some(variable) = self.variable(counter) else {
            return self
                .count_narrow(edge, predicate, counter, limit)
                .unwrap_or_else(|| self.unknown_exit(edge, Obstacle::NoCounter));
        };
        let range = self.at(Point::End(self.body.flow.source(edge))).range(limit);
        let sum = self.invariant_at(limit, variable.start.offset().width());
        if self.is_outside(limit) {
            self.note_invariants(predicate, counter, limit);
        }
        self.count(edge, predicate, counter, sum.map(|sum| (sum, range)))
    }

    /// A counter that wraps is none once it is extended, but a constant can be cut to its width instead.
    fn count_narrow(
        &self,
        edge: EdgeId,
        predicate: Predicate,
        wide: Value,
        limit: Value,
    ) -> Option<Exit<Block, Value>> {
        let ((own, &[counter]), limit) = (self.operations.of(wide), self.operations.int(limit)?)
        else {
            return None;
        };
        let cut = limit.zero_extend(self.variable(counter)?.start.offset().width());
        let predicate = match own.op {
            Op::SExt if cut.sign_extend(own.width) == limit => predicate,
            Op::ZExt if cut.zero_extend(own.width) == limit => predicate.unsigned(),
            _ => return None,
        };
        Some(self.count(edge, predicate, counter, Some((cut.into(), Some(Range::exactly(cut))))))
    }

    /// The `limit` has a range if it is an integer, and is none if it varies.
    fn count(
        &self,
        edge: EdgeId,
        predicate: Predicate,
        counter: Value,
        limit: Option<(Linear<Value>, Option<Range>)>,
    ) -> Exit<Block, Value> {
        let unknown = |obstacle| self.unknown_exit(edge, obstacle);
        let Some((variable, step)) =
            self.variable(counter).and_then(|it| Some((it, it.step.constant()?)))
        else {
            return unknown(Obstacle::NoCounter);
        };
        let full = Range::full(step.width());
        let range = self.at(Point::End(self.body.flow.source(edge))).range(counter).unwrap_or(full);
        let by_range = bound_by_range(variable, step, &range);
        let Some((limit, limits)) = limit else {
            return Exit { most_back_edges: by_range, ..unknown(Obstacle::LimitVaries) };
        };
        let (start, limits) = (variable.start, limits.unwrap_or(full));
        let distance = limit.minus(&start);
        let is_equality = matches!(predicate, Predicate::Eq | Predicate::Ne);
        let ends = start
            .constant()
            .zip(limit.constant())
            .or_else(|| Some((step.with(0), distance?.constant().filter(|_| is_equality)?)));
        let is_toward =
            !is_equality && predicate.accepts(step.compare(step.with(0), true).reverse());
        let has_formula = match predicate {
            _ if step.is_zero() => false,
            Predicate::Ne => {
                step.abs().count_ones() == 1
                    && distance.map_or(step.abs() == step.with(1), |it| self.is_multiple(&it, step))
            }
            _ => {
                is_toward
                    && (variable.never_wraps(predicate.is_signed())
                        || full
                            .satisfying(predicate, &limits)
                            .is_none_or(|it| can_step(&it, step, predicate.is_signed())))
            }
        };
        let test = has_formula
            .then_some(ExitTest { counter, start, step, predicate, limit })
            .ok_or(Obstacle::MayWrap);
        let exact = match ends.map(|(start, limit)| first_failure(start, step, predicate, limit)) {
            Some(First::At(count)) => Some(count),
            Some(First::Never) => return unknown(Obstacle::NeverTaken),
            _ => None,
        };
        let by_formula = || {
            let is_signed = predicate.is_signed();
            if predicate == Predicate::Ne {
                let distance = distance.map_or(full, |it| {
                    self.range_of(&it.times(step.with(if step.is_negative() { -1 } else { 1 })))
                });
                return Some(distance.unsigned().1.divide(step.abs())?.0);
            }
            let starts = self.range_of(&start);
            let (starts, limits) = (starts.bounds(is_signed), limits.bounds(is_signed));
            let (start, limit) =
                if step.is_negative() { (starts.1, limits.0) } else { (starts.0, limits.1) };
            count_between(start, step, predicate, limit)
        };
        let bounds = has_formula.then(by_formula).flatten().into_iter().chain(by_range);
        let most_back_edges = exact.or_else(|| bounds.reduce(least));
        Exit {
            test,
            back_edges: exact.or(most_back_edges.filter(|it| it.is_zero())),
            most_back_edges,
            ..unknown(Obstacle::MayWrap)
        }
    }

    /// Whether `sum` is a multiple of `step`, which is a power of two or the negation of one.
    fn is_multiple(&self, sum: &Linear<Value>, step: Int) -> bool {
        self.range_of(sum).bits().low_zeros() >= step.trailing_zeros()
    }

    pub(super) fn range_of(&self, sum: &Linear<Value>) -> Range {
        let (at_header, width) = (self.at(Point::Start(self.header)), sum.offset().width());
        let apply = |op, a: &Range, b: Option<&Range>| {
            Range::of_operation(op, Flags::NONE, width, [Some(a), b, None])
        };
        sum.terms().fold(Range::exactly(sum.offset()), |total, (term, factor)| {
            // What is computed in the loop has a range that may hold only there.
            let range = match term {
                Term::Value(value) if self.is_outside(value) => at_header.range(value),
                _ => None,
            };
            let range = range.map_or(Range::full(width), |range| match range.width() {
                own if own == width => range,
                own => apply(if own < width { Op::SExt } else { Op::Trunc }, &range, None),
            });
            let product = apply(Op::Mul, &range, Some(&Range::exactly(factor.abs())));
            apply(if factor.is_negative() { Op::Sub } else { Op::Add }, &total, Some(&product))
        })
    }

    /// Notes what stays true of a counter, given that the loop goes on only while `tested` compares so.
    fn note_invariants(&mut self, predicate: Predicate, tested: Value, limit: Value) {
        use Predicate::*;
        let (_, operands) = self.operations.of(tested);
        let index_of = |value: &Value| self.counters.binary_search_by_key(value, |it| it.join).ok();
        let Some(index) = [tested].iter().chain(operands).find_map(index_of) else { return };
        let counter = &mut self.counters[index];
        let (is_next, is_unit) =
            (counter.next == Some(tested), counter.step.abs() == counter.step.with(1));
        let kept: &[Predicate] = match predicate {
            _ if !is_next && counter.join != tested => &[],
            Ne if is_unit && is_next => &[Ult, Slt],
            Ne if is_unit => &[Ule, Sle],
            Eq | Ne => &[],
            _ if is_next => return counter.invariants.push((predicate, limit)),
            Ult | Ugt if is_unit && (predicate == Ugt) == counter.step.is_negative() => &[Ule],
            Slt | Sgt if is_unit && (predicate == Sgt) == counter.step.is_negative() => &[Sle],
            _ => &[],
        };
        let toward =
            |it: &Predicate| (if counter.step.is_negative() { it.swapped() } else { *it }, limit);
        counter.invariants.extend(Vec::from_iter(kept.iter().map(toward)));
    }
}

/// A counter that never wraps passes its test only as often as its `range` there has room for. One more
/// iteration may start, and end before that test.
fn bound_by_range(variable: &Variable<Value>, step: Int, range: &Range) -> Option<Int> {
    let spans =
        [false, true].into_iter().filter(|&it| variable.never_wraps(it)).map(|it| range.bounds(it));
    let steps = spans.filter_map(|(low, high)| Some((high - low).divide(step.abs())?.0));
    let steps = steps.reduce(least)?;
    let width = (steps.width() + u16::from(steps.is_all_ones())).min(Int::MOST_BITS);
    Some(steps.zero_extend(width) + Int::new(width, 1)).filter(|count| !count.is_zero())
}

/// The lesser of two counts, of any widths.
pub(super) fn least(a: Int, b: Int) -> Int {
    let wide = |count: Int| count.zero_extend(Int::MOST_BITS);
    if less(wide(b), wide(a), false) { b } else { a }
}
