//! Going through the loops of a function.

use alloc::vec;
use alloc::vec::Vec;

use super::counts::least;
use super::{Exit, Loop, Obstacle, Variable};
use crate::code::Point;
use crate::function::Body;
use crate::index::{Block, EdgeId, Index, Inst, Packed, Table, Value, index_type};
use crate::meaning::{Int, Predicate};
use crate::ranges::{Facts, Operations, View};
use crate::{Cycle, Edge};

index_type! {
    /// A variable of the present loop.
    VariableId
}

/// A basic variable with a constant step, as the ranges need it.
pub(crate) struct Counter {
    pub(crate) join: Value,
    pub(crate) start: Value,
    /// What all back edges pass, if that is the same.
    pub(super) next: Option<Value>,
    pub(crate) step: Int,
    /// Unsigned, and then signed.
    pub(crate) no_wrap: [bool; 2],
    pub(crate) most_steps: Option<Int>,
    /// Compares with invariant values that hold in every iteration if they do in the first.
    pub(crate) invariants: Vec<(Predicate, Value)>,
}

/// The analysis of one natural loop.
pub(super) struct Finder<'a> {
    pub(super) body: &'a Body,
    pub(super) operations: &'a Operations,
    facts: &'a Facts,
    pub(super) cycle: Cycle,
    pub(super) header: Block,
    pub(super) variables: Table<VariableId, Variable<Value>>,
    pub(super) ids: &'a mut Table<Value, Packed<VariableId>>,
    /// In the order of their joins.
    pub(super) counters: Vec<Counter>,
}

/// In the order of their joins.
pub(crate) fn counters(body: &Body, operations: &Operations, facts: &Facts) -> Vec<Counter> {
    let mut all = Vec::new();
    for_each_loop(body, operations, facts, &mut |_, counters| all.extend(counters));
    all.retain(|counter| operations.width(counter.join) > 0);
    all.sort_unstable_by_key(|counter| counter.join);
    all
}

pub(super) fn find_loops(
    body: &Body,
    operations: &Operations,
    facts: &Facts,
) -> Vec<Loop<Block, Value>> {
    let mut all = Vec::new();
    for_each_loop(body, operations, facts, &mut |found, _| all.push(found));
    all
}

fn for_each_loop(
    body: &Body,
    operations: &Operations,
    facts: &Facts,
    give: &mut dyn FnMut(Loop<Block, Value>, Vec<Counter>),
) {
    let (flow, cycles) = (&body.flow, body.flow.cycles());
    let mut own_blocks = vec![Vec::new(); cycles.all().len()];
    for block in flow.order().reverse_postorder() {
        cycles.innermost(block).into_iter().for_each(|cycle| own_blocks[cycle.index()].push(block));
    }
    let (inner_exits, mut ids) =
        (inner_exits(body, &own_blocks), Table::filled(operations.value_count(), Packed::NONE));
    for cycle in cycles.all().filter(|&cycle| cycles.is_reducible(cycle)) {
        let (header, blocks) = (cycles.header(cycle), &own_blocks[cycle.index()]);
        let (variables, counters) = Default::default();
        let mut finder =
            Finder { body, operations, facts, cycle, header, variables, ids: &mut ids, counters };
        if !body.definitions().has_several() {
            finder.find_variables(blocks);
        }
        let mut exits = finder.find_exits(blocks);
        exits.extend(
            inner_exits[cycle.index()].map(|edge| finder.unknown_exit(edge, Obstacle::InInnerLoop)),
        );
        let (back_edges, most_back_edges) = counts(&exits);
        finder.use_bound(most_back_edges);
        let Finder { variables, counters, .. } = finder;
        variables.items.iter().for_each(|variable| ids[variable.value] = Packed::NONE);
        give(
            Loop { header, variables: variables.items, exits, back_edges, most_back_edges },
            counters,
        );
    }
}

/// The exact count and the bound of a loop: the least of its exits'.
fn counts(exits: &[Exit<Block, Value>]) -> (Option<Int>, Option<Int>) {
    let most = exits.iter().filter_map(|exit| exit.most_back_edges).reduce(least);
    let is_known =
        |exit: &Exit<_, _>| exit.back_edges.is_some() || exit.test == Err(Obstacle::NeverTaken);
    (most.filter(|most| most.is_zero() || exits.iter().all(is_known)), most)
}

/// For each cycle: an edge that leaves it from a cycle within it, if there is one.
fn inner_exits(body: &Body, own_blocks: &[Vec<Block>]) -> Vec<Option<EdgeId>> {
    let (flow, cycles) = (&body.flow, body.flow.cycles());
    // The cycles in a cycle lie in one run of the preorder, so the edges to the lowest and the highest tell.
    let rank = |&edge: &EdgeId| {
        cycles.innermost(flow.target(edge)).map(|it| cycles.forest.nest.shape.preorder_number(it.0))
    };
    let mut farthest: Vec<[Option<EdgeId>; 2]> = vec![[None; 2]; own_blocks.len()];
    let mut found = vec![None; own_blocks.len()];
    for cycle in cycles.all().rev() {
        let (index, inner) = (cycle.index(), farthest[cycle.index()].into_iter().flatten());
        found[index] = inner.clone().find(|&edge| !cycles.contains(cycle, flow.target(edge)));
        if let Some(parent) = cycles.parent(cycle) {
            let own = own_blocks[index].iter().flat_map(|&block| flow.outgoing(block));
            let all = own.chain(inner).chain(farthest[parent.index()].into_iter().flatten());
            farthest[parent.index()] = [all.clone().min_by_key(rank), all.max_by_key(rank)];
        }
    }
    found
}

impl Finder<'_> {
    #[inline]
    pub(super) fn at(&self, point: Point<Block, Inst>) -> View<'_> {
        self.facts.at(self.body, self.operations, point)
    }

    #[inline]
    pub(super) fn contains(&self, block: Block) -> bool {
        self.body.flow.cycles().contains(self.cycle, block)
    }

    /// Whether `value` is a constant, or is defined outside the loop.
    #[inline]
    pub(super) fn is_outside(&self, value: Value) -> bool {
        value.index() >= self.body.value_count()
            || self
                .body
                .definitions()
                .only(value)
                .is_some_and(|def| !self.contains(def.block(self.body)))
    }

    #[inline]
    pub(super) fn variable(&self, value: Value) -> Option<&Variable<Value>> {
        Some(&self.variables[self.ids[value].get()?])
    }

    pub(super) fn unknown_exit(&self, edge: EdgeId, obstacle: Obstacle) -> Exit<Block, Value> {
        let edge = Edge { from: self.body.flow.source(edge), slot: self.body.flow.slot(edge) };
        Exit { edge, test: Err(obstacle), back_edges: None, most_back_edges: None }
    }

    /// Tells the counters how many steps they take at most.
    fn use_bound(&mut self, most: Option<Int>) {
        for counter in &mut self.counters {
            let cut = |most: Int| most.zero_extend(counter.step.width());
            counter.most_steps =
                most.filter(|&most| cut(most).zero_extend(most.width()) == most).map(cut);
        }
    }
}
