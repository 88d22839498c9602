//! The blocks that may run with only some of the threads.
//!
//! Threads that part at a fork of the iteration graph are together again at its immediate
//! post-dominator. So one sweep in topological order can carry along each edge the vertex until which
//! threads are missing. Of two such vertices both post-dominate the edge, so the later one serves.
//! In a cycle with a divergent exit, threads are missing throughout.

use super::iteration_graph::{IterationGraph, IterationVertex, Place};
use super::solver::{Causes, Fact};
use crate::function::Flow;
use crate::graph::EdgeList;
use crate::index::{Index, Table};

/// Threads are missing before the vertex `until`, because of a divergent branch or exit.
#[derive(Clone, Copy)]
pub(super) struct Absence {
    until: IterationVertex,
    pub(super) cause: Fact,
}

pub(super) fn absences(
    graph: &IterationGraph,
    causes: &Causes,
) -> Table<IterationVertex, Option<Absence>> {
    let (flow, never) = (&graph.flow, graph.places.end());
    let backwards = flow.ends().iter().map(|&(from, to)| (to, from));
    let backwards = Flow::new(EdgeList::new(flow.block_count(), flow.exits().collect(), backwards));
    let post_dominators = backwards.dominators();
    let mut absences = Table::filled(graph.places.len(), None::<Absence>);
    for (vertex, &place) in graph.places.iter() {
        let fork = match place {
            Place::Block(block) => Some(Fact::Branch(block)),
            Place::Cycle(group) => Some(Fact::Exit(group)),
            Place::NextIteration(_) | Place::End(_) => None,
        };
        let own = fork.filter(|&fork| causes.of(fork).is_some()).map(|cause| {
            let meeting = post_dominators.immediate_dominator(vertex.in_flow());
            Absence { until: meeting.map_or(never, IterationVertex::of_flow), cause }
        });
        let Some(absence) = longer(absences[vertex], own) else { continue };
        if let Place::Cycle(_) = place {
            absences[vertex.plus(1)] = Some(Absence { until: never, ..absence });
        }
        for next in graph.successors(vertex).filter(|&next| next < absence.until) {
            absences[next] = longer(absences[next], Some(absence));
        }
    }
    absences
}

fn longer(a: Option<Absence>, b: Option<Absence>) -> Option<Absence> {
    b.into_iter().chain(a).max_by_key(|absence| absence.until)
}
