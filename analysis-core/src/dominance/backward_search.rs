//! A depth-first search against the edges, from the virtual exit.

use alloc::vec::Vec;

use crate::graph::{EdgeList, Node, Search, Vertex};
use crate::numbering::NONE;
use crate::support::{Index, Table, clear_for, index_type};

index_type! {
    /// An edge's index in the [`EdgeList`].
    EdgeIndex
}

const NO_EDGE: EdgeIndex = EdgeIndex(NONE);

#[derive(Clone, Copy, Debug)]
struct State {
    last_edge_in: EdgeIndex,
    /// The root until the search arrives.
    node: Node,
}

/// An entry in the list of edges into one block.
#[derive(Clone, Copy, Debug)]
struct Incoming {
    from: Vertex,
    previous: EdgeIndex,
}

#[derive(Clone, Debug, Default)]
pub(super) struct BackwardSearch {
    states: Table<Vertex, State>,
    incoming: Table<EdgeIndex, Incoming>,
    /// Lists of incoming edges that are yet to be finished, with the nodes they lead to.
    stack: Vec<(EdgeIndex, Node)>,
}

impl BackwardSearch {
    /// Starts afresh on `graph`, with no block visited.
    pub(super) fn reset(&mut self, graph: &EdgeList, search: &mut Search) {
        search.reset(graph.vertex_count);
        clear_for(&mut self.stack, graph.edges.len().min(64));
        self.states.reset(graph.vertex_count, State { last_edge_in: NO_EDGE, node: Node::ROOT });
        let states = self.states.items.as_mut_slice();
        self.incoming.refill(graph.edges.iter().enumerate().map(|(index, &(from, to))| {
            let last = &mut states[to.index()].last_edge_in;
            Incoming { from, previous: core::mem::replace(last, EdgeIndex::new(index)) }
        }));
    }

    /// The node of `vertex`; the root if it has not been visited.
    #[inline]
    pub(super) fn node(&self, vertex: Vertex) -> Node {
        self.states[vertex].node
    }

    /// Gives `root` an edge to the virtual exit, and visits every new block that reaches it.
    pub(super) fn add_root(&mut self, root: Vertex, search: &mut Search) {
        let (states, incoming) = (self.states.items.as_mut_slice(), self.incoming.items.as_slice());
        let (mut vertex, mut successor) = (root, Node::ROOT);
        loop {
            let state = &mut states[vertex.index()];
            let mut next = NO_EDGE;
            if state.node == Node::ROOT {
                state.node = search.discover(successor);
                (next, successor) = (state.last_edge_in, state.node);
            } else {
                search.link(successor, state.node);
            }
            if next == NO_EDGE {
                let Some(unfinished) = self.stack.pop() else { return };
                (next, successor) = unfinished;
            }
            let Incoming { from, previous } = incoming[next.index()];
            // Whether a list has more edges is unpredictable, so push and take back without a branch.
            self.stack.push((previous, successor));
            self.stack.truncate(self.stack.len() - usize::from(previous == NO_EDGE));
            vertex = from;
        }
    }
}
