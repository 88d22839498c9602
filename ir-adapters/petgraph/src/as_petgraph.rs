//! Meetpoint's graphs and trees as petgraph graphs.

use std::borrow::Cow;
use std::collections::HashSet;
use std::hash::Hash;
use std::{fmt, iter, slice};

use meetpoint::{Cfg, DominatorTree, Edge, FlatCfg, Numbering, PostDominatorTree, Sink};
use petgraph::visit::{
    Data, EdgeCount, EdgeRef, GraphBase, GraphProp, IntoEdgeReferences, IntoEdges,
    IntoEdgesDirected, IntoNeighbors, IntoNeighborsDirected, IntoNodeIdentifiers,
    IntoNodeReferences, NodeCompactIndexable, NodeCount, NodeIndexable, Visitable,
};
use petgraph::{Directed, Direction};

/// A [`FlatCfg`] or a tree, to pass by reference to petgraph's algorithms.
///
/// Nodes are the IR's own blocks, and are their own weights. Edges weigh `()`.
///
/// ```
/// use meetpoint::{DominatorTree, FlatCfg};
/// use meetpoint_petgraph::AsPetgraph;
/// use petgraph::algo::{has_path_connecting, toposort};
///
/// let graph: [&[usize]; 3] = [&[2, 1], &[2], &[]];
/// let flat = FlatCfg::new(&meetpoint::from_fn([0], |b, out| out.extend(graph[b])));
/// assert_eq!(toposort(&AsPetgraph::new(&flat), None), Ok(vec![0, 1, 2]));
///
/// let tree = AsPetgraph::dominator_tree(&DominatorTree::new(&flat));
/// assert!(!has_path_connecting(&tree, 1, 2, None));
/// ```
#[derive(Clone)]
pub struct AsPetgraph<'a, N: Numbering>(Cow<'a, FlatCfg<N>>);

impl<'a, N: Numbering> AsPetgraph<'a, N> {
    /// A view of `cfg`, which copies nothing.
    pub fn new(cfg: &'a FlatCfg<N>) -> Self {
        Self(Cow::Borrowed(cfg))
    }

    /// The reachable blocks, with an edge from each to its children. Takes linear time.
    pub fn dominator_tree(tree: &DominatorTree<N>) -> Self {
        Self::forest(Forest {
            blocks: tree.preorder().collect(),
            children: &|block, out| out.extend(tree.children(block)),
        })
    }

    /// The blocks of `tree`, with an edge from each to its children. The virtual exit is left out,
    /// so this is a forest. Takes linear time.
    pub fn post_dominator_tree(tree: &PostDominatorTree<N>) -> Self {
        Self::forest(Forest {
            blocks: tree.preorder().collect(),
            children: &|block, out| out.extend(tree.children(block)),
        })
    }

    fn forest(forest: Forest<'_, N>) -> Self {
        Self(Cow::Owned(FlatCfg::new(&forest)))
    }
}

impl<N: Numbering<Id: fmt::Debug>> fmt::Debug for AsPetgraph<'_, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AsPetgraph").field(&self.0).finish()
    }
}

type Children<'a, B> = &'a dyn Fn(B, &mut Sink<B>);

struct Forest<'a, N: Numbering> {
    blocks: Vec<N::Id>,
    children: Children<'a, N::Id>,
}

impl<N: Numbering> Cfg for Forest<'_, N> {
    type Block = N::Id;
    type Numbering = N;

    // A petgraph graph has no entries.
    fn entries(&self, _: &mut Sink<N::Id>) {}

    fn successors(&self, block: N::Id, out: &mut Sink<N::Id>) {
        (self.children)(block, out);
    }

    fn blocks(&self, out: &mut Sink<N::Id>) {
        out.extend(&self.blocks);
    }
}

/// An edge of an [`AsPetgraph`], to be read through petgraph's [`EdgeRef`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EdgeReference<B> {
    edge: Edge<B>,
    to: B,
}

impl<B: Copy> EdgeRef for EdgeReference<B> {
    type NodeId = B;
    type EdgeId = Edge<B>;
    type Weight = ();

    fn source(&self) -> B {
        self.edge.from
    }

    fn target(&self) -> B {
        self.to
    }

    fn weight(&self) -> &() {
        &()
    }

    fn id(&self) -> Edge<B> {
        self.edge
    }
}

// petgraph's traits must name their iterators, and closures have no names.
type Boxed<'a, T> = Box<dyn Iterator<Item = T> + 'a>;
type Blocks<'a, B> = iter::Copied<slice::Iter<'a, B>>;

impl<N: Numbering> GraphBase for AsPetgraph<'_, N> {
    type NodeId = N::Id;
    type EdgeId = Edge<N::Id>;
}

impl<N: Numbering> GraphProp for AsPetgraph<'_, N> {
    type EdgeType = Directed;
}

impl<N: Numbering> Data for AsPetgraph<'_, N> {
    type NodeWeight = N::Id;
    type EdgeWeight = ();
}

impl<N: Numbering> NodeCount for AsPetgraph<'_, N> {
    fn node_count(&self) -> usize {
        FlatCfg::blocks(&self.0).len()
    }
}

impl<N: Numbering> EdgeCount for AsPetgraph<'_, N> {
    fn edge_count(&self) -> usize {
        self.0.edge_count()
    }
}

impl<N: Numbering> NodeIndexable for AsPetgraph<'_, N> {
    fn node_bound(&self) -> usize {
        self.node_count()
    }

    /// Panics on a block that is not in the graph, as `GraphMap` does.
    fn to_index(&self, block: N::Id) -> usize {
        self.0.layout_index(block).expect("the block is not in the graph")
    }

    fn from_index(&self, index: usize) -> N::Id {
        FlatCfg::blocks(&self.0)[index]
    }
}

impl<N: Numbering> NodeCompactIndexable for AsPetgraph<'_, N> {}

impl<N: Numbering<Id: Hash>> Visitable for AsPetgraph<'_, N> {
    type Map = HashSet<N::Id>;

    fn visit_map(&self) -> Self::Map {
        HashSet::with_capacity(self.node_count())
    }

    fn reset_map(&self, map: &mut Self::Map) {
        map.clear();
    }
}

impl<'a, N: Numbering> IntoNodeIdentifiers for &'a AsPetgraph<'_, N> {
    type NodeIdentifiers = Blocks<'a, N::Id>;

    fn node_identifiers(self) -> Self::NodeIdentifiers {
        FlatCfg::blocks(&self.0).iter().copied()
    }
}

impl<'a, N: Numbering> IntoNodeReferences for &'a AsPetgraph<'_, N> {
    type NodeRef = (N::Id, &'a N::Id);
    type NodeReferences = iter::Zip<Blocks<'a, N::Id>, slice::Iter<'a, N::Id>>;

    fn node_references(self) -> Self::NodeReferences {
        self.node_identifiers().zip(FlatCfg::blocks(&self.0))
    }
}

impl<'a, N: Numbering> IntoNeighbors for &'a AsPetgraph<'_, N> {
    type Neighbors = Blocks<'a, N::Id>;

    fn neighbors(self, block: N::Id) -> Self::Neighbors {
        FlatCfg::successors(&self.0, block).iter().copied()
    }
}

impl<'a, N: Numbering> IntoNeighborsDirected for &'a AsPetgraph<'_, N> {
    type NeighborsDirected = Blocks<'a, N::Id>;

    fn neighbors_directed(self, block: N::Id, direction: Direction) -> Self::NeighborsDirected {
        match direction {
            Direction::Outgoing => self.neighbors(block),
            Direction::Incoming => FlatCfg::predecessors(&self.0, block).iter().copied(),
        }
    }
}

impl<'a, N: Numbering> IntoEdgeReferences for &'a AsPetgraph<'_, N> {
    type EdgeRef = EdgeReference<N::Id>;
    type EdgeReferences = Boxed<'a, Self::EdgeRef>;

    fn edge_references(self) -> Self::EdgeReferences {
        Box::new(self.node_identifiers().flat_map(|block| self.edges(block)))
    }
}

impl<'a, N: Numbering> IntoEdges for &'a AsPetgraph<'_, N> {
    type Edges = Boxed<'a, Self::EdgeRef>;

    fn edges(self, from: N::Id) -> Self::Edges {
        let targets = self.neighbors(from).enumerate();
        Box::new(targets.map(move |(slot, to)| EdgeReference { edge: Edge { from, slot }, to }))
    }
}

impl<'a, N: Numbering> IntoEdgesDirected for &'a AsPetgraph<'_, N> {
    type EdgesDirected = Boxed<'a, Self::EdgeRef>;

    fn edges_directed(self, block: N::Id, direction: Direction) -> Self::EdgesDirected {
        let incoming = move |edge| EdgeReference { edge, to: block };
        match direction {
            Direction::Outgoing => self.edges(block),
            Direction::Incoming => Box::new(self.0.incoming_edges(block).map(incoming)),
        }
    }
}
