//! Cycles, as nested strongly connected components, and natural loops.

use super::paths::{Flow, components_within, entered_blocks, has_inner_edge};
use super::{Dominance, preorder, reachable};
use crate::{BlockSet, Graph};

/// A cycle or a natural loop.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cycle {
    /// The block that a depth-first search meets first.
    pub header: usize,
    /// The blocks with a reachable predecessor outside the cycle, and any entry of the graph.
    pub entries: BlockSet,
    /// Every block, those of nested cycles included.
    pub blocks: BlockSet,
}

impl Cycle {
    /// Describes a cycle, as an answer for [`check::cycles`](crate::check::cycles).
    pub fn new(
        header: usize,
        entries: impl IntoIterator<Item = usize>,
        blocks: impl IntoIterator<Item = usize>,
    ) -> Self {
        Self { header, entries: BlockSet::from_iter(entries), blocks: BlockSet::from_iter(blocks) }
    }

    /// Whether the header is the only entry.
    pub fn is_reducible(&self) -> bool {
        self.entries.len() == 1
    }

    /// The blocks of the cycle with an edge to its header.
    pub fn latches(&self, graph: &Graph) -> BlockSet {
        self.blocks.filter(|block| graph.successors(block).contains(&self.header))
    }

    /// The blocks of the cycle with a successor outside it.
    pub fn exiting_blocks(&self, graph: &Graph) -> BlockSet {
        self.blocks.filter(|from| graph.successors(from).iter().any(|&b| !self.blocks.contains(b)))
    }

    /// The blocks outside the cycle with a predecessor in it.
    pub fn exit_blocks(&self, graph: &Graph) -> BlockSet {
        let targets = self.blocks.iter().flat_map(|from| graph.successors(from));
        targets.copied().filter(|&block| !self.blocks.contains(block)).collect()
    }

    /// The one reachable block from which the cycle is entered, if its only edge leads to the
    /// header and no run starts in the cycle.
    pub fn preheader(&self, graph: &Graph) -> Option<usize> {
        let enters = |from| graph.successors(from).iter().any(|&to| self.blocks.contains(to));
        let outside = reachable(graph).filter(|from| !self.blocks.contains(from) && enters(from));
        let starts_inside = graph.entries().iter().any(|&entry| self.blocks.contains(entry));
        let only = outside.first().filter(|_| outside.len() == 1 && !starts_inside)?;
        (graph.successors(only) == [self.header]).then_some(only)
    }
}

/// The cycles or the natural loops of a graph. One is nested in another when its blocks are.
///
/// ```
/// use meetpoint_reference::Graph;
/// use meetpoint_reference::definitions::{Cycle, Cycles};
///
/// let graph: Graph = "0 -> 1 2; 1 -> 2; 2 -> 1".parse()?;
/// assert_eq!(Cycles::new(&graph).all(), [Cycle::new(2, [1, 2], [1, 2])]);
/// assert_eq!(Cycles::natural_loops(&graph).all(), []);
/// # Ok::<(), meetpoint_reference::ParseGraphError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cycles(Vec<Cycle>);

impl Cycles {
    /// The strongly connected components of the reachable blocks that have an edge, and so on
    /// within each once its header is deleted.
    pub fn new(graph: &Graph) -> Self {
        let (order, reachable) = (preorder(graph), reachable(graph));
        let (mut cycles, mut pending) = (Vec::new(), vec![reachable.clone()]);
        while let Some(kept) = pending.pop() {
            for blocks in components_within(graph, kept).filter(|c| has_inner_edge(graph, c)) {
                let header = *order.iter().find(|&&b| blocks.contains(b)).expect("it is reachable");
                let entries = entered_blocks(graph, &reachable, &blocks);
                pending.push(blocks.filter(|block| block != header));
                cycles.push(Cycle { header, entries, blocks });
            }
        }
        cycles.sort_by_key(|cycle| cycle.header);
        Self(cycles)
    }

    /// For each block that dominates a predecessor, the reachable blocks with a path to such a
    /// predecessor that does not pass through it.
    pub fn natural_loops(graph: &Graph) -> Self {
        let dominance = Dominance::new(graph);
        let loop_at = |header| {
            let sources = graph.predecessors(header).iter().copied();
            let latches: BlockSet = sources.filter(|&b| dominance.dominates(header, b)).collect();
            let is_inside = |block| block != header && dominance.blocks().contains(block);
            let mut blocks = Flow::Backward(graph).reach(latches.iter(), is_inside);
            blocks.insert(header);
            (!latches.is_empty()).then(|| Cycle { header, entries: [header].into(), blocks })
        };
        Self(graph.blocks().filter_map(loop_at).collect())
    }

    /// Every cycle, ordered by header.
    pub fn all(&self) -> &[Cycle] {
        &self.0
    }

    /// How many cycles hold `block`.
    pub fn block_depth(&self, block: usize) -> usize {
        self.0.iter().filter(|cycle| cycle.blocks.contains(block)).count()
    }

    /// The smallest cycle that holds `block`.
    pub fn innermost(&self, block: usize) -> Option<&Cycle> {
        self.smallest(|cycle| cycle.blocks.contains(block))
    }

    /// The smallest cycle that holds both `a` and `b`.
    pub fn smallest_common(&self, a: usize, b: usize) -> Option<&Cycle> {
        self.smallest(|cycle| cycle.blocks.contains(a) && cycle.blocks.contains(b))
    }

    /// The smallest other cycle that holds every block of `inner`.
    pub fn parent(&self, inner: &Cycle) -> Option<&Cycle> {
        self.smallest(|outer| outer.header != inner.header && inner.blocks.is_subset(&outer.blocks))
    }

    fn smallest(&self, test: impl Fn(&Cycle) -> bool) -> Option<&Cycle> {
        self.0.iter().filter(|cycle| test(cycle)).min_by_key(|cycle| cycle.blocks.len())
    }
}

/// Whether every cycle has one entry.
pub fn is_reducible(graph: &Graph) -> bool {
    Cycles::new(graph).all().iter().all(Cycle::is_reducible)
}
