//! A petgraph graph as a control-flow graph.

use std::hash::Hash;
use std::marker::PhantomData;

use meetpoint::{Cfg, Dense, DenseIndex, Hashed, Numbering, Predecessors, Sink};
use petgraph::Direction;
use petgraph::graph::{DefaultIx, IndexType, NodeIndex};
use petgraph::visit::{GraphBase, IntoNeighbors, IntoNeighborsDirected, IntoNodeIdentifiers};

/// A view of a petgraph graph with its entries, as a [`Cfg`] with [`Predecessors`].
///
/// It takes a reference to a `Graph`, `StableGraph` or `GraphMap`, or an adaptor such as `Reversed`
/// or `NodeFiltered`. Successors come in the order of `neighbors`, which for a `Graph` or a
/// `StableGraph` is the newest edge first. That order picks the header of an irreducible cycle.
///
/// ```
/// use meetpoint::DominatorTree;
/// use meetpoint_petgraph::Rooted;
/// use petgraph::graphmap::DiGraphMap;
///
/// let graph = DiGraphMap::<_, ()>::from_edges([("if", "then"), ("if", "end"), ("then", "end")]);
/// let tree = DominatorTree::new(&Rooted::hashed(&graph, ["if"]));
/// assert_eq!(tree.immediate_dominator("end"), Some("if"));
/// ```
#[derive(Clone, Debug)]
pub struct Rooted<G, N: Numbering> {
    graph: G,
    entries: Vec<N::Id>,
    numbering: PhantomData<N>,
}

/// Indexes petgraph's nodes by their `NodeIndex`.
#[derive(Clone, Copy, Debug)]
pub enum EntityIndex {}

impl<Ix: IndexType> DenseIndex<NodeIndex<Ix>> for EntityIndex {
    #[inline]
    fn index(node: NodeIndex<Ix>) -> usize {
        node.index()
    }
}

/// The numbering to name in the type of a result, as in `DominatorTree<NodeNumbering>`.
///
/// A `StableGraph` gives a removed node's index to a later node, which an older result then takes
/// for the removed one.
pub type NodeNumbering<Ix = DefaultIx> = Dense<NodeIndex<Ix>, EntityIndex>;

impl<G: GraphBase<NodeId = NodeIndex<Ix>>, Ix: IndexType> Rooted<G, NodeNumbering<Ix>> {
    /// Views a graph whose nodes are a `NodeIndex`, with or without holes.
    pub fn new(graph: G, entries: impl IntoIterator<Item = NodeIndex<Ix>>) -> Self {
        Self { graph, entries: entries.into_iter().collect(), numbering: PhantomData }
    }
}

impl<G: GraphBase<NodeId: Eq + Hash>> Rooted<G, Hashed<G::NodeId>> {
    /// Views a graph whose nodes are any other values, such as a `GraphMap`.
    pub fn hashed(graph: G, entries: impl IntoIterator<Item = G::NodeId>) -> Self {
        Self { graph, entries: entries.into_iter().collect(), numbering: PhantomData }
    }
}

impl<G, N> Cfg for Rooted<G, N>
where
    G: IntoNeighbors<NodeId = N::Id> + IntoNodeIdentifiers,
    N: Numbering,
{
    type Block = N::Id;
    type Numbering = N;

    fn entries(&self, out: &mut Sink<N::Id>) {
        out.extend(&self.entries);
    }

    #[inline]
    fn successors(&self, node: N::Id, out: &mut Sink<N::Id>) {
        out.extend(self.graph.neighbors(node));
    }

    fn blocks(&self, out: &mut Sink<N::Id>) {
        out.extend(self.graph.node_identifiers());
    }

    fn block_count_hint(&self) -> usize {
        let (fewest, most) = self.graph.node_identifiers().size_hint();
        most.unwrap_or(fewest)
    }
}

impl<G, N> Predecessors for Rooted<G, N>
where
    G: IntoNeighborsDirected<NodeId = N::Id> + IntoNodeIdentifiers,
    N: Numbering,
{
    #[inline]
    fn predecessors(&self, node: N::Id, out: &mut Sink<N::Id>) {
        out.extend(self.graph.neighbors_directed(node, Direction::Incoming));
    }
}
