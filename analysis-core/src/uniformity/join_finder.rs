//! The joins of a *fork*: a vertex of the iteration graph at which threads part.
//!
//! Each edge out of the fork starts a label of its own. In topological order, a vertex that receives
//! one label passes it on, and a vertex that receives two is a join and starts a new one. That is
//! LLVM's method (`GenericUniformityImpl.h`), which visits every block between the fork and its last
//! join, and so is quadratic on a nest of branches.
//!
//! All that a vertex dominates gets its label, so here the label goes straight to its dominance
//! frontier. In a nest, the frontier of the inner branch is the outer branch's join: one step.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::iteration_graph::{IterationGraph, IterationVertex};
use crate::dominance::JoinEdges;
use crate::graph::Traversal;
use crate::index::{Packed, Table};

/// How many labels may be passed in all: so many for each edge, and so many besides.
const BUDGET_PER_EDGE: usize = 32;
const BASE_BUDGET: usize = 1 << 20;

pub(super) struct JoinFinder<'a> {
    graph: &'a IterationGraph,
    traversal: &'a Traversal,
    frontiers: JoinEdges,
    budget: usize,
    wave: Wave,
}

/// The vertices that have a label and have not passed it on. A label is the vertex that started it.
#[derive(Default)]
struct Wave {
    queue: BinaryHeap<Reverse<IterationVertex>>,
    labels: Table<IterationVertex, Packed<IterationVertex>>,
    /// By label: how many vertices have it.
    holders: Table<IterationVertex, u32>,
    label_count: usize,
}

impl<'a> JoinFinder<'a> {
    pub(super) fn new(graph: &'a IterationGraph) -> Self {
        let (tree, mut frontiers) = (graph.flow.dominators(), JoinEdges::default());
        frontiers.refill(&tree.traversal.search, tree.shape);
        let wave = Wave {
            labels: Table::filled(graph.places.len(), Packed::NONE),
            holders: Table::filled(graph.places.len(), 0),
            ..Wave::default()
        };
        let budget = BASE_BUDGET.saturating_add(BUDGET_PER_EDGE * graph.flow.edge_count());
        Self { graph, traversal: tree.traversal, frontiers, budget, wave }
    }

    /// Adds the joins of `fork` to `found`, some more than once. It may leave out a join that an
    /// earlier call found.
    pub(super) fn find(&mut self, fork: IterationVertex, found: &mut Vec<IterationVertex>) {
        if self.budget == 0 {
            return self.overestimate(fork, found);
        }
        let Self { traversal, wave, .. } = self;
        for target in self.graph.successors(fork) {
            match wave.labels[target].get() {
                None => wave.give(target, target),
                Some(_) => found.push(target),
            }
        }
        while let Some(Reverse(vertex)) = wave.queue.pop() {
            let label = wave.labels[vertex].or_out_of_bounds();
            if wave.label_count > 1 {
                for node in self.frontiers.frontier(traversal.nodes[vertex.in_flow()]) {
                    let next = IterationVertex::of_flow(traversal.blocks[node]);
                    self.budget = self.budget.saturating_sub(1);
                    match wave.labels[next].get() {
                        None => wave.give(next, label),
                        Some(other) if other == label => {}
                        Some(_) => {
                            wave.relabel(next, Some(next));
                            found.push(next);
                        }
                    }
                }
            }
            wave.relabel(vertex, None);
        }
    }

    /// Takes for a join each vertex that a label could reach. An edge is followed once in all calls.
    #[cold]
    fn overestimate(&mut self, fork: IterationVertex, found: &mut Vec<IterationVertex>) {
        let Self { graph, traversal, .. } = *self;
        let mut pending: Vec<IterationVertex> = graph.successors(fork).collect();
        found.extend(pending.iter().filter(|to| graph.flow.incoming(to.in_flow()).len() > 1));
        while let Some(vertex) = pending.pop() {
            self.frontiers.take_frontier(traversal.nodes[vertex.in_flow()], |node| {
                let next = IterationVertex::of_flow(traversal.blocks[node]);
                pending.push(next);
                found.push(next);
            });
        }
    }
}

impl Wave {
    #[inline]
    fn give(&mut self, vertex: IterationVertex, label: IterationVertex) {
        self.queue.push(Reverse(vertex));
        self.relabel(vertex, Some(label));
    }

    #[inline]
    fn relabel(&mut self, vertex: IterationVertex, label: Option<IterationVertex>) {
        if let Some(old) = core::mem::replace(&mut self.labels[vertex], label.into()).get() {
            self.holders[old] -= 1;
            self.label_count -= usize::from(self.holders[old] == 0);
        }
        if let Some(new) = label {
            self.label_count += usize::from(self.holders[new] == 0);
            self.holders[new] += 1;
        }
    }
}
