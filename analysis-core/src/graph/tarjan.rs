//! Tarjan's strongly connected components, on plain numbers and with explicit stacks.

use alloc::vec::Vec;

use super::{EdgeList, Vertex};
use crate::numbering::NONE;
use crate::support::{Buckets, Index, Table, index_type};

index_type! {
    /// A strongly connected component. Edges never lead to a larger number.
    Component
}

const UNPLACED: Component = Component(NONE);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Summary {
    /// The block that the search from the entries meets first, or if they do not reach the
    /// component, its first in layout order.
    pub(crate) header: Vertex,
    /// Whether an edge stays inside.
    pub(crate) is_cyclic: bool,
    /// Whether an edge leads out.
    pub(crate) is_left: bool,
}

#[derive(Clone, Copy, Debug)]
struct Frame {
    vertex: Vertex,
    edges_left: u32,
    /// The lowest position in `open` that this subtree has an edge to.
    low: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tarjan {
    pub(crate) successors: Buckets<Vertex, Vertex>,
    pub(crate) component: Table<Vertex, Component>,
    pub(crate) summaries: Table<Component, Summary>,
    /// The vertices met but not yet placed in a component, and each one's position there.
    open: Vec<Vertex>,
    position: Table<Vertex, u32>,
    frames: Vec<Frame>,
}

impl Tarjan {
    pub(crate) fn run(&mut self, graph: &EdgeList) {
        graph.successors_into(&mut self.successors);
        self.component.reset(graph.vertex_count, UNPLACED);
        self.position.reset(graph.vertex_count, NONE);
        self.summaries.items.clear();
        graph.entries.iter().for_each(|&entry| self.search(entry, true));
        graph.vertices().for_each(|vertex| self.search(vertex, false));
        for &(from, to) in &graph.edges {
            let stays = self.component[from] == self.component[to];
            let summary = &mut self.summaries[self.component[from]];
            summary.is_cyclic |= stays;
            summary.is_left |= !stays;
        }
    }

    pub(crate) fn summary(&self, vertex: Vertex) -> Summary {
        self.summaries[self.component[vertex]]
    }

    /// Sorts the vertices into one list for each component, in layout order.
    pub(crate) fn members_into<T: Copy>(
        &self,
        members: &mut Buckets<Component, T>,
        convert: impl Fn(Vertex) -> T + Copy,
    ) {
        let pairs =
            self.component.indices().map(|vertex| (self.component[vertex], convert(vertex)));
        members.refill(self.summaries.len(), pairs);
    }

    fn search(&mut self, start: Vertex, is_reachable: bool) {
        if self.position[start] == NONE {
            self.enter(start);
        }
        while let Some(frame) = self.frames.last_mut() {
            if frame.edges_left > 0 {
                // Last successor first, so that headers are those of the cycle forest.
                frame.edges_left -= 1;
                let target = self.successors[frame.vertex][frame.edges_left as usize];
                if self.position[target] == NONE {
                    self.enter(target);
                } else if self.component[target] == UNPLACED {
                    frame.low = frame.low.min(self.position[target]);
                }
                continue;
            }
            let Frame { vertex, low, .. } = *frame;
            self.frames.pop();
            if low == self.position[vertex] {
                self.close(vertex, is_reachable);
            } else if let Some(parent) = self.frames.last_mut() {
                parent.low = parent.low.min(low);
            }
        }
    }

    fn enter(&mut self, vertex: Vertex) {
        let low = self.open.len() as u32;
        self.position[vertex] = low;
        self.open.push(vertex);
        self.frames.push(Frame { vertex, edges_left: self.successors[vertex].len() as u32, low });
    }

    fn close(&mut self, first_met: Vertex, is_reachable: bool) {
        let component = Component::new(self.summaries.len());
        let mut first_in_layout = first_met;
        for member in self.open.drain(self.position[first_met] as usize..) {
            self.component[member] = component;
            first_in_layout = first_in_layout.min(member);
        }
        let header = if is_reachable { first_met } else { first_in_layout };
        self.summaries.push(Summary { header, is_cyclic: false, is_left: false });
    }
}
