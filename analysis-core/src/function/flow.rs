//! A graph, with what follows from its edges alone.

use alloc::vec::Vec;
use core::ops::Deref;

use crate::cycles::{Forest, NestedOrder};
use crate::dominance::SemiNca;
use crate::graph::{EdgeList, Graph, Node, Order, Traversal};
use crate::index::{Block, Table};
use crate::names::Names;
use crate::support::{Lazy, Shape};
use crate::{Cfg, Cycle, Sink};

/// A [`Graph`] whose order, dominators and cycles are each worked out on demand.
#[derive(Default)]
pub(crate) struct Flow {
    graph: Graph,
    order: Lazy<Order>,
    traversal: Lazy<Traversal>,
    dominators: Lazy<(Shape<Node>, SemiNca)>,
    cycles: Lazy<Forest>,
    nested_order: Lazy<NestedOrder>,
}

impl Flow {
    pub(crate) fn new(list: EdgeList) -> Self {
        Self { graph: Graph::new(list), ..Self::default() }
    }

    /// Copies `cfg`, and numbers its blocks in layout order.
    pub(crate) fn read<G: Cfg + ?Sized>(cfg: &G) -> (Self, Names<G::Numbering, Block>) {
        let (mut flow, mut names) = <(Self, _)>::default();
        flow.graph.read(cfg, &mut names, &mut Sink::new());
        (flow, names)
    }

    /// Forgets all that follows from the graph, and hands that out to be refilled.
    pub(super) fn restart(&mut self) -> &mut Graph {
        self.order.forget();
        self.traversal.forget();
        self.dominators.forget();
        self.cycles.forget();
        self.nested_order.forget();
        &mut self.graph
    }

    #[inline]
    pub(crate) fn order(&self) -> &Order {
        self.order.get(|order| order.refill(&self.graph))
    }

    #[inline]
    pub(crate) fn dominators(&self) -> Dominators<'_> {
        let traversal = self.traversal();
        let (shape, _) =
            self.dominators.get(|(shape, solver)| solver.run(&traversal.search, shape));
        Dominators { traversal, shape }
    }

    #[inline]
    pub(crate) fn cycles(&self) -> Cycles<'_> {
        let traversal = self.traversal();
        Cycles {
            traversal,
            forest: self.cycles.get(|forest| forest.find_cycles(&traversal.search)),
        }
    }

    /// The reachable blocks in an order that keeps each of the [`cycles`](Self::cycles) together.
    #[inline]
    pub(crate) fn nested_order(&self) -> &NestedOrder {
        self.nested_order.get(|order| {
            let Cycles { traversal: Traversal { search, blocks, .. }, forest } = self.cycles();
            order.refill(search, forest, self.block_count(), |node| blocks[node]);
        })
    }

    /// The dominator tree in preorder, children in reverse postorder, each block with its subtree's end.
    pub(crate) fn dominator_walk(&self) -> Vec<(Block, u32)> {
        let (tree, blocks) = (self.dominators(), self.order().reverse_postorder());
        let mut order = alloc::vec![(Block::default(), 0); blocks.len()];
        let (mut next_child, mut next_root) = (Table::filled(self.block_count(), 0), 0);
        for block in blocks {
            let size = tree.shape.subtree(tree.traversal.nodes[block]).len() as u32;
            let next =
                tree.immediate_dominator(block).map_or(&mut next_root, |it| &mut next_child[it]);
            let position = *next;
            *next += size;
            next_child[block] = position + 1;
            order[position as usize] = (block, position + size);
        }
        order
    }

    /// Works the order out now, in the memory of the last one.
    pub(crate) fn prepare_order(&mut self) {
        self.order.prepare(|order| order.refill(&self.graph));
    }

    /// Works the dominators out now, in the memory of the last ones.
    pub(crate) fn prepare_dominators(&mut self) {
        let traversal = self.traversal.prepare(|traversal| traversal.refill(&self.graph));
        self.dominators.prepare(|(shape, solver)| solver.run(&traversal.search, shape));
    }

    #[inline]
    fn traversal(&self) -> &Traversal {
        self.traversal.get(|traversal| traversal.refill(&self.graph))
    }
}

impl Deref for Flow {
    type Target = Graph;

    #[inline]
    fn deref(&self) -> &Graph {
        &self.graph
    }
}

/// The dominator tree of a [`Flow`]. Its queries are those of
/// [`DominatorTree`](crate::DominatorTree).
#[derive(Clone, Copy)]
pub(crate) struct Dominators<'a> {
    pub(crate) traversal: &'a Traversal,
    pub(crate) shape: &'a Shape<Node>,
}

impl Dominators<'_> {
    #[inline]
    pub(crate) fn is_reachable(self, block: Block) -> bool {
        self.traversal.nodes[block] != Node::ROOT
    }

    #[inline]
    pub(crate) fn dominates(self, a: Block, b: Block) -> bool {
        self.shape.contains(self.traversal.nodes[a], self.traversal.nodes[b])
    }

    #[inline]
    pub(crate) fn strictly_dominates(self, a: Block, b: Block) -> bool {
        a != b && self.dominates(a, b)
    }

    #[inline]
    pub(crate) fn immediate_dominator(self, block: Block) -> Option<Block> {
        let parent = self.shape.parent(self.traversal.nodes[block]);
        (parent != Node::ROOT).then(|| self.traversal.blocks[parent])
    }

    pub(crate) fn preorder(self) -> impl DoubleEndedIterator<Item = Block> + Clone {
        self.shape.preorder().iter().map(move |&node| self.traversal.blocks[node])
    }
}

/// The cycle forest of a [`Flow`]. Its queries are those of [`CycleInfo`](crate::CycleInfo).
#[derive(Clone, Copy)]
pub(crate) struct Cycles<'a> {
    pub(crate) traversal: &'a Traversal,
    pub(crate) forest: &'a Forest,
}

impl Cycles<'_> {
    #[inline]
    pub(crate) fn innermost(self, block: Block) -> Option<Cycle> {
        self.forest.nest.group_of(self.traversal.nodes[block]).if_some().map(Cycle)
    }

    #[inline]
    pub(crate) fn block_depth(self, block: Block) -> usize {
        self.forest.nest.depth_of(self.traversal.nodes[block])
    }

    #[inline]
    pub(crate) fn contains(self, cycle: Cycle, block: Block) -> bool {
        self.forest.nest.contains(cycle.0, self.traversal.nodes[block])
    }

    /// In a preorder of the forest.
    pub(crate) fn all(self) -> impl DoubleEndedIterator<Item = Cycle> + ExactSizeIterator {
        self.forest.nest.shape.preorder().iter().copied().map(Cycle)
    }

    pub(crate) fn parent(self, cycle: Cycle) -> Option<Cycle> {
        self.forest.nest.shape.parent(cycle.0).if_some().map(Cycle)
    }

    pub(crate) fn is_reducible(self, cycle: Cycle) -> bool {
        self.forest.side_entries(cycle.0).next().is_none()
    }

    pub(crate) fn header(self, cycle: Cycle) -> Block {
        self.traversal.blocks[self.forest.header(cycle.0)]
    }

    pub(crate) fn blocks(self, cycle: Cycle) -> impl Iterator<Item = Block> + Clone {
        self.forest.nest.blocks(cycle.0).iter().map(move |&node| self.traversal.blocks[node])
    }
}
