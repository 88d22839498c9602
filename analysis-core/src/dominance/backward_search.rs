//! A depth-first search against the edges, from the virtual exit.

use alloc::vec::Vec;

use crate::graph::{EdgeList, Node, Search};
use crate::index::{Block, EdgeId, Index, Packed, Table, clear_for};
use crate::support::push_if;

#[derive(Clone, Copy, Debug)]
struct State {
    last_edge_in: Packed<EdgeId>,
    /// The root until the search arrives.
    node: Node,
}

#[derive(Clone, Debug, Default)]
pub(super) struct BackwardSearch {
    states: Table<Block, State>,
    /// The edge before it in the list of those into its target.
    previous: Table<EdgeId, Packed<EdgeId>>,
    /// Lists of incoming edges that are yet to be finished, with the nodes they lead to.
    stack: Vec<(Packed<EdgeId>, Node)>,
}

impl BackwardSearch {
    /// Starts afresh on `graph`, with no block visited, and so many `roots` to come.
    pub(super) fn reset(&mut self, graph: &EdgeList, roots: usize, search: &mut Search) {
        search.reset(graph.block_count(), graph.non_tree_edge_count(roots));
        clear_for(&mut self.stack, graph.edge_count().min(64));
        self.states
            .reset(graph.block_count(), State { last_edge_in: Packed::NONE, node: Node::ROOT });
        let states = self.states.items.as_mut_slice();
        let edges = graph.ends().iter().enumerate();
        self.previous.refill(
            edges.map(|(edge, (_, to))| states[to.index()].last_edge_in.replace(EdgeId::new(edge))),
        );
    }

    /// The node of `block`; the root if it has not been visited.
    #[inline]
    pub(super) fn node(&self, block: Block) -> Node {
        self.states[block].node
    }

    #[inline]
    pub(super) fn nodes(&self) -> impl Iterator<Item = Node> {
        self.states.items.iter().map(|state| state.node)
    }

    /// Gives `root` an edge to the virtual exit, and visits every new block that reaches it.
    pub(super) fn add_root(&mut self, graph: &EdgeList, root: Block, search: &mut Search) {
        let (states, ends) = (self.states.items.as_mut_slice(), graph.ends());
        let previous = &self.previous.items[..ends.len()];
        let (mut block, mut successor) = (root, Node::ROOT);
        loop {
            let state = &mut states[block.index()];
            let mut next = Packed::NONE;
            if state.node == Node::ROOT {
                state.node = search.discover(successor);
                (next, successor) = (state.last_edge_in, state.node);
            } else {
                search.add_non_tree_edge(successor, state.node);
            }
            if next == Packed::NONE {
                let Some(unfinished) = self.stack.pop() else { return };
                (next, successor) = unfinished;
            }
            let edge = next.or_out_of_bounds().index();
            push_if(&mut self.stack, previous[edge] != Packed::NONE, (previous[edge], successor));
            block = ends[edge].0;
        }
    }
}
