//! The builder, in numbers: a graph that is still growing, and what is known of its variables.

use alloc::vec::Vec;
use core::cell::LazyCell;
use core::iter;

use super::bypass::Bypasses;
use super::pages::Pages;
use super::problem::{Problem, Step};
use super::search::{Blocks, DefinitionSearch, Known, WayIn};
use super::simplify::simplify;
use super::solve::solve;
use super::web::{Held, PhiId, Variable, Web};
use super::{Method, StandIn};
use crate::Edge;
use crate::function::Flow;
use crate::graph::EdgeList;
use crate::index::{Block, Buckets, Index, Packed, Span, Table, Value, index_type};

/// How many steps the searches may take in all: so many for each read, write and edge, and so
/// many besides. Each entry in the pages counts as a step, used or not, which bounds memory too.
const STEPS_PER_ITEM: isize = 64;
const BASE_STEPS: isize = 1 << 18;

index_type! {
    /// An edge, in the order in which they were reported.
    Reported
    /// A way into a sealed block.
    Way
    /// A phi that waits for its block to be sealed.
    Deferred
}

#[derive(Clone)]
pub(super) struct Growing {
    graph: OpenGraph,
    search: DefinitionSearch,
    web: Web,
    writes: Vec<(Block, Step)>,
    /// Set for good once the searches have used up their steps.
    has_given_up: bool,
}

/// What is left of a [`Growing`].
pub(super) struct Grown {
    pub(super) web: Web,
    /// What each phi that was handed out has become in `web`.
    pub(super) fates: Table<PhiId, Held>,
    /// If there are phis, the edges into each block, with whether they are reachable.
    pub(super) incoming: Buckets<Block, (Edge<Block>, bool)>,
}

#[derive(Clone)]
struct OpenGraph {
    blocks: Table<Block, BlockState>,
    /// Each with its target, and the previous edge into that target.
    edges: Table<Reported, (Edge<Block>, Block, Packed<Reported>)>,
    predecessors: Table<Way, WayIn>,
    /// Each with the one deferred before it in its block.
    deferred: Table<Deferred, (PhiId, Packed<Deferred>)>,
    bypasses: Bypasses,
    known: Pages,
    /// The one being searched for.
    variable: Variable,
    steps_left: isize,
}

#[derive(Clone, Default)]
struct BlockState {
    last_edge: Packed<Reported>,
    last_deferred: Packed<Deferred>,
    /// Set by sealing.
    predecessors: Option<Span<Way>>,
    is_entry: bool,
    is_ended: bool,
}

impl Growing {
    /// Makes room for a function of `room` blocks.
    pub(super) fn new(room: usize) -> Self {
        let graph = OpenGraph {
            blocks: Table::with_capacity(room),
            edges: Table::with_capacity(room),
            predecessors: Table::with_capacity(room),
            deferred: Table::default(),
            bypasses: Bypasses::new(room),
            known: Pages::new(room),
            variable: Variable::default(),
            steps_left: BASE_STEPS,
        };
        let (search, web) = (DefinitionSearch::new(room), Web::default());
        Self { graph, search, web, writes: Vec::with_capacity(room), has_given_up: false }
    }

    /// Adds `block` if it is the next number.
    #[inline]
    pub(super) fn mention(&mut self, block: Block) {
        if block == self.graph.blocks.end() {
            self.graph.blocks.push(BlockState::default());
            self.graph.bypasses.add_block();
        }
    }

    pub(super) fn add_entry(&mut self, block: Block) {
        self.graph.unsealed(block).is_entry = true;
    }

    pub(super) fn add_edge(&mut self, edge: Edge<Block>, target: Block) {
        let graph = &mut self.graph;
        let next = graph.edges.end();
        let before = graph.unsealed(target).last_edge.replace(next);
        graph.edges.push((edge, target, before));
        graph.blocks[edge.from].is_ended = true;
        graph.steps_left += STEPS_PER_ITEM;
    }

    pub(super) fn write(&mut self, block: Block, variable: Variable, held: Held) {
        assert!(!self.graph.blocks[block].is_ended, "a block was written after its edges");
        *self.graph.known.entry(variable, block) = Known::Is(held);
        self.graph.bypasses.add_write(block, variable);
        self.writes.push((block, Step::Write { variable, held }));
        self.graph.steps_left += STEPS_PER_ITEM;
    }

    /// No search passes over an entry, so the bypasses need not know of this write.
    pub(super) fn initialize(&mut self, entry: Block, variable: Variable, held: Held) {
        let state = &self.graph.blocks[entry];
        assert!(
            state.is_entry && state.last_edge.get().is_none(),
            "the block is no entry, or an edge leads to it"
        );
        self.seal(entry);
        let known = self.graph.known.entry(variable, entry);
        if !matches!(known, Known::Is(_)) {
            *known = Known::Is(held);
            self.writes.push((entry, Step::Write { variable, held }));
        }
    }

    pub(super) fn read(&mut self, block: Block, variable: Variable) -> Held {
        self.graph.variable = variable;
        self.graph.steps_left += STEPS_PER_ITEM;
        if self.may_search() {
            return self.search.at_end(&mut self.web, &mut self.graph, block);
        }
        let known = self.graph.known.entry(variable, block);
        let held = match *known {
            Known::Is(held) => held,
            _ => Held::Phi(self.web.add_phi(block, variable)),
        };
        *known = Known::Is(held);
        held
    }

    pub(super) fn seal(&mut self, block: Block) {
        if self.graph.blocks[block].predecessors.is_some() {
            return;
        }
        self.graph.fix_predecessors(block);
        let mut next = self.graph.blocks[block].last_deferred;
        while let Some(&(phi, before)) = self.graph.deferred.get(next.or_out_of_bounds()) {
            if self.may_search() {
                self.graph.variable = self.web.phis[phi].variable;
                self.search.at_start(&mut self.web, &mut self.graph, block, Some(phi));
            }
            next = before;
        }
    }

    #[inline]
    fn may_search(&mut self) -> bool {
        self.has_given_up |= self.graph.steps_left < self.graph.known.len() as isize;
        !self.has_given_up
    }

    pub(super) fn finish(
        mut self,
        (variable_count, value_count): (usize, usize),
        stand_in: &dyn Fn(Value) -> StandIn<Block>,
    ) -> Grown {
        self.graph.blocks.indices().for_each(|block| self.seal(block));
        let Self { graph: OpenGraph { blocks, edges, known, .. }, mut web, mut writes, .. } = self;
        drop(known);
        let fates = web.phis.indices().map(|phi| web.resolve(Held::Phi(phi))).collect();
        let (phis, mut grown) =
            (web.remaining(), Grown { web, fates, incoming: Buckets::default() });
        if phis.is_empty() {
            return grown;
        }
        let ends = edges.items.iter().map(|&(edge, to, _)| (edge.from, to));
        let flow = LazyCell::new(|| {
            let entries = blocks.indices().filter(|&block| blocks[block].is_entry).collect();
            Flow::new(EdgeList::new(blocks.len(), entries, ends.clone()))
        });
        // Edges mostly come in an order in which one sweep reaches every block, with no search.
        let mut is_reached: Table<Block, bool> = blocks.items.iter().map(|b| b.is_entry).collect();
        ends.clone().for_each(|(from, to)| is_reached[to] |= is_reached[from]);
        let is_reachable = |block| is_reached[block] || flow.order().is_reachable(block);
        let edges = edges.items.iter().map(|&(edge, to, _)| (to, (edge, is_reachable(edge.from))));
        grown.incoming.refill(blocks.len(), edges);
        if self.has_given_up {
            grown.start_again(&flow, &mut writes, (variable_count, value_count), stand_in);
            return grown;
        }
        drop(writes);
        let Grown { web, incoming, .. } = &mut grown;
        for phi in phis {
            let inputs = web.phis[phi].inputs.zip(&incoming[web.phis[phi].block]);
            for (input, _) in inputs.filter(|(_, (_, is_reachable))| !is_reachable) {
                web.inputs[input] = Held::Phi(phi);
            }
        }
        simplify(web, &flow, stand_in);
        grown
    }
}

impl Grown {
    /// Solves the whole function by Cytron's method. Each old phi, whether or not it has its inputs,
    /// counts as a read at the top of its block, whose result is a value past the `value_count`.
    #[cold]
    fn start_again(
        &mut self,
        flow: &Flow,
        writes: &mut [(Block, Step)],
        (variable_count, value_count): (usize, usize),
        stand_in: &dyn Fn(Value) -> StandIn<Block>,
    ) {
        let result_of = |phi: PhiId| Value::new(value_count + phi.index());
        for fate in &mut self.fates.items {
            if let Held::Phi(phi) = *fate {
                *fate = Held::Value(result_of(phi));
            }
        }
        for (_, step) in &mut *writes {
            if let Step::Write { variable, held: Held::Phi(phi) } = *step {
                *step = Step::Write { variable, held: self.fates[phi] };
            }
        }
        let reads =
            self.web.phis.iter().filter(|(_, phi)| phi.equals.is_none()).map(|(id, phi)| {
                (phi.block, Step::Read { variable: phi.variable, result: result_of(id) })
            });
        let steps = Buckets::group(flow.block_count(), reads.chain(writes.iter().copied()));
        let value_count = value_count + self.fates.len();
        let problem = Problem { flow, steps, variable_count, value_count };
        self.web = solve(&problem, Method::Cytron, stand_in);
        // The inputs are now in the order of their sources, and must be in the order reported.
        let mut passed = Table::filled(flow.block_count(), Held::Undefined);
        let Web { phis, inputs, .. } = &mut self.web;
        for phi in &phis.items {
            let by_source = phi.inputs.zip(flow.predecessors(phi.block));
            by_source.for_each(|(input, from)| passed[from] = inputs[input]);
            let reported = phi.inputs.zip(&self.incoming[phi.block]);
            reported.for_each(|(input, (edge, _))| inputs[input] = passed[edge.from]);
        }
    }
}

impl OpenGraph {
    fn unsealed(&mut self, block: Block) -> &mut BlockState {
        let block = &mut self.blocks[block];
        assert!(block.predecessors.is_none(), "a sealed block was given another way in");
        block
    }

    fn fix_predecessors(&mut self, block: Block) {
        let (state, start) = (&mut self.blocks[block], self.predecessors.end());
        let edges = iter::successors(state.last_edge.get(), |&edge| self.edges[edge].2.get());
        let ways = &mut self.predecessors.items;
        edges.for_each(|edge| ways.push(WayIn::From(self.edges[edge].0.from)));
        ways[start.index()..].reverse();
        ways.extend(state.is_entry.then_some(WayIn::Start));
        self.bypasses.seal(block, &ways[start.index()..]);
        state.predecessors = Some(Span::new(start, self.predecessors.end()));
    }
}

impl Blocks for OpenGraph {
    #[inline]
    fn variable(&self) -> Variable {
        self.variable
    }

    #[inline]
    fn known(&mut self, block: Block) -> &mut Known {
        self.steps_left -= 1;
        self.known.entry(self.variable, block)
    }

    #[inline]
    fn predecessors(&self, block: Block) -> Option<&[WayIn]> {
        let all = || Some(&self.predecessors[self.blocks[block].predecessors?]);
        self.bypasses.way_into(block, self.variable).or_else(all)
    }

    fn defer(&mut self, block: Block, phi: PhiId) {
        let before = self.blocks[block].last_deferred.replace(self.deferred.end());
        self.deferred.push((phi, before));
    }
}
