//! The traits by which an IR shows its control flow.

use crate::{Numbering, Sink};

/// A control-flow graph: the one trait that the graph analyses need.
///
/// Parallel edges, self-loops, unreachable blocks, several entries and edges into an entry are all
/// fine. The answers must not change while an analysis is being computed. A graph may have up to
/// 2³¹ blocks and as many edges.
///
/// ```
/// use meetpoint::{Cfg, Dense, Sink};
///
/// struct Function { successors: Vec<Vec<usize>> }
///
/// impl Cfg for Function {
///     type Block = usize;
///     type Numbering = Dense<usize>;
///     fn entries(&self, out: &mut Sink<usize>) { out.push(0) }
///     fn successors(&self, block: usize, out: &mut Sink<usize>) { out.extend(&self.successors[block]) }
///     fn blocks(&self, out: &mut Sink<usize>) { out.extend(0..self.successors.len()) }
/// }
/// ```
pub trait Cfg {
    /// The IR's own id for a block.
    type Block: Copy + Eq;

    /// How blocks are looked up: [`Dense`](crate::Dense) or [`Hashed`](crate::Hashed).
    type Numbering: Numbering<Id = Self::Block>;

    /// Writes the blocks where a run can start. Searches take them in this order.
    fn entries(&self, out: &mut Sink<Self::Block>);

    /// Writes one target for each edge out of `block`, in the IR's own order, duplicates kept.
    fn successors(&self, block: Self::Block, out: &mut Sink<Self::Block>);

    /// Writes every block, reachable or not, in layout order.
    ///
    /// An entry or a successor that is missing here counts as standing after the listed blocks.
    fn blocks(&self, out: &mut Sink<Self::Block>);

    /// About how many blocks there are, if that is cheap to tell. It only saves regrowing tables.
    fn block_count_hint(&self) -> usize {
        0
    }
}

/// A graph that also knows each block's predecessors.
///
/// No analysis needs this; [`Reversed`](crate::Reversed) does. [`FlatCfg`](crate::FlatCfg) gives
/// predecessors to any graph.
///
/// ```
/// use meetpoint::{Cfg, Dense, Predecessors, Sink};
///
/// /// Each block's successors and predecessors.
/// struct Graph(Vec<[Vec<usize>; 2]>);
///
/// impl Cfg for Graph {
///     type Block = usize;
///     type Numbering = Dense<usize>;
///     fn entries(&self, out: &mut Sink<usize>) { out.push(0) }
///     fn blocks(&self, out: &mut Sink<usize>) { out.extend(0..self.0.len()) }
///     fn successors(&self, block: usize, out: &mut Sink<usize>) { out.extend(&self.0[block][0]) }
/// }
///
/// impl Predecessors for Graph {
///     fn predecessors(&self, block: usize, out: &mut Sink<usize>) { out.extend(&self.0[block][1]) }
/// }
///
/// let graph = Graph(vec![[vec![1], vec![]], [vec![1], vec![0, 1]]]);
/// meetpoint_reference::check::adapter_with_predecessors(&graph).unwrap();
/// ```
pub trait Predecessors: Cfg {
    /// Writes every block with an edge to `block`, reachable or not, in any order. A block with
    /// parallel edges may appear once, or once for each edge.
    fn predecessors(&self, block: Self::Block, out: &mut Sink<Self::Block>);
}

/// An edge, named by its source and its index among the source's successors, which tells parallel
/// edges apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edge<B> {
    /// The block that the edge leaves.
    pub from: B,
    /// The edge's index among the successors of `from`.
    pub slot: usize,
}
