//! Why something is divergent: the chain of facts back to a source, with the paths that meet.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::iter;

use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use super::Uniformity;
use super::iteration_graph::{IterationGraph, IterationVertex, Place};
use super::late_reads::using_block;
use super::solver::Fact;
use crate::index::{Block, EdgeId};
use crate::{Edge, Numbering};

/// One link in the chain from a source of divergence. The first is a value or a branch that is a
/// source, and each other follows from the one before it.
///
/// Two paths start at the `Branch` of the step before, or leave the cycle of its `Exit`. They have
/// no edge in common, and step over the cycles that they pass through. They are empty if the
/// search for joins had used up its budget and took for a join what is none.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step<B, V> {
    /// The value may differ between threads. After a `Branch`, it has several definitions.
    Value(V),
    /// Threads may leave the block by different edges.
    Branch(B),
    /// Threads that have parted meet again.
    Join {
        /// Where they meet, or the header of the irreducible cycle that both enter.
        block: B,
        /// A way for each.
        paths: [Vec<Edge<B>>; 2],
    },
    /// Threads may leave a cycle on different iterations.
    Exit {
        /// The header of the cycle.
        header: B,
        /// A way back to the header, and a way out. Empty after `Unconverged`.
        paths: [Vec<Edge<B>>; 2],
    },
    /// In the cycle with this header, which threads are converged depends on the choice of headers.
    Unconverged(B),
    /// Threads may read a value from different iterations of a cycle.
    LateUse {
        /// The value.
        value: V,
        /// Where it is read. For what an edge passes, that is the edge's target.
        block: B,
    },
}

impl<B: Numbering, I: Numbering, V: Numbering> Uniformity<B, I, V> {
    /// The steps from a source to `fact`, if that holds.
    pub(super) fn chain(&self, fact: Fact) -> Option<Vec<Step<B::Id, V::Id>>> {
        let link = |fact| Some((fact, self.cause(fact)?));
        let links = iter::successors(Some(link(fact)?), |&(_, cause)| link(cause));
        let mut steps: Vec<_> = links.filter_map(|(fact, cause)| self.step(fact, cause)).collect();
        steps.reverse();
        Some(steps)
    }

    fn step(&self, fact: Fact, cause: Fact) -> Option<Step<B::Id, V::Id>> {
        let (code, body) = (&self.code, self.code.body());
        let header = |group| code.id(body.flow.cycles().header_of(group));
        let paths = |join| {
            let fork = match cause {
                Fact::Branch(block) => self.graph().vertex_of(block)?,
                Fact::Exit(group) => self.graph().vertex_of_cycle(body.flow.cycles(), group),
                _ => return None,
            };
            let name = |path: Vec<EdgeId>| path.into_iter().map(|edge| code.id(edge)).collect();
            Some(disjoint_paths(self.graph(), fork, join)?.map(name))
        };
        Some(match fact {
            Fact::Source => return None,
            Fact::Value(value) => Step::Value(code.id(value)),
            Fact::Branch(block) => Step::Branch(code.id(block)),
            Fact::Join(join) => Step::Join {
                block: code.id(self.block_at(join)),
                paths: paths(join).unwrap_or_default(),
            },
            Fact::Exit(group) => {
                let paths = paths(self.graph().end(group)).unwrap_or_default();
                Step::Exit { header: header(group), paths }
            }
            Fact::Unconverged(group) => Step::Unconverged(header(group)),
            Fact::Read(read) => {
                let (site, _) = self.found.causes.reads[read];
                let value = code.id(body.operands[site].value()?);
                Step::LateUse { value, block: code.id(using_block(body, site)) }
            }
        })
    }

    /// The block that a vertex stands for, or the header of its cycle.
    pub(super) fn block_at(&self, vertex: IterationVertex) -> Block {
        match self.graph().places[vertex] {
            Place::Block(block) => block,
            Place::Cycle(group) | Place::NextIteration(group) | Place::End(group) => {
                self.code.body().flow.cycles().header_of(group)
            }
        }
    }
}

/// Two paths from `fork` to `join` that share nothing else, as edges of the function. If `join` is
/// the end of a cycle, the first leads back to its header.
///
/// Label the edges as `join_finder` does, and walk back from two with different labels. Always move
/// the walker that is further on, to an edge whose label is not the other's: a join has two to choose
/// from, and any other vertex keeps the label. So the walkers never meet before the fork.
fn disjoint_paths(
    graph: &IterationGraph,
    fork: IterationVertex,
    join: IterationVertex,
) -> Option<[Vec<EdgeId>; 2]> {
    let flow = &graph.flow;
    // A label is the edge out of the fork, or the first edge out of the join, that started it.
    let mut labels = HashMap::<EdgeId, EdgeId, FxBuildHasher>::default();
    let mut wave = BTreeMap::<IterationVertex, Option<EdgeId>>::new();
    wave.insert(fork, None);
    while let Some((vertex, label)) = wave.pop_first().filter(|&(vertex, _)| vertex < join) {
        let edges = flow.outgoing(vertex.in_flow());
        for edge in edges {
            let label = if vertex == fork { edge } else { label.unwrap_or(edges.start) };
            labels.insert(edge, label);
            let held =
                wave.entry(IterationVertex::of_flow(flow.target(edge))).or_insert(Some(label));
            *held = held.filter(|&held| held == label);
        }
    }
    let edge_into = |vertex, unlike: Option<EdgeId>| {
        let avoided = unlike.map(|edge| labels[&edge]);
        let differs = |edge: &&EdgeId| labels.get(*edge).is_some_and(|&it| Some(it) != avoided);
        // Of the edges into the end of a cycle, the one from its next iteration is the last.
        flow.incoming(vertex).iter().rev().find(differs).copied()
    };
    let first = edge_into(join.in_flow(), None)?;
    let mut walkers = [first, edge_into(join.in_flow(), Some(first))?];
    let mut paths = walkers.map(|edge| Vec::from([edge]));
    loop {
        let later = usize::from(flow.source(walkers[1]) > flow.source(walkers[0]));
        let vertex = flow.source(walkers[later]);
        if vertex == fork.in_flow() {
            let original = |&edge: &EdgeId| graph.originals[edge].get();
            return Some(paths.map(|path| path.iter().rev().filter_map(original).collect()));
        }
        walkers[later] = edge_into(vertex, Some(walkers[1 - later]))?;
        paths[later].push(walkers[later]);
    }
}
