//! Depth-first searches of an [`EdgeList`]. They go the same way as the search of an adapter.

use alloc::vec::Vec;

use super::{EdgeList, Node, Search};
use crate::index::{Block, EdgeId, Span, Table, clear_for};

/// A [`Search`], with the way from blocks to its nodes and back.
#[derive(Debug, Default)]
pub(crate) struct Traversal {
    pub(crate) search: Search,
    /// The root for an unreachable block.
    pub(crate) nodes: Table<Block, Node>,
    /// The root's entry means nothing.
    pub(crate) blocks: Table<Node, Block>,
    stack: Vec<(Block, Node)>,
}

impl Traversal {
    pub(crate) fn refill(&mut self, graph: &EdgeList) {
        let Self { search, nodes, blocks, stack } = self;
        search.reset(graph.block_count(), graph.non_tree_edge_count(graph.entries.len()));
        nodes.reset(graph.block_count(), Node::ROOT);
        clear_for(&mut blocks.items, graph.block_count() + 1);
        blocks.push(Block::default());
        clear_for(stack, graph.block_count().min(64));
        stack.extend(graph.entries.iter().rev().map(|&entry| (entry, Node::ROOT)));
        while let Some((block, from)) = stack.pop() {
            if nodes[block] == Node::ROOT {
                let node = search.discover(from);
                nodes[block] = node;
                blocks.push(block);
                graph.successors(block).for_each(|target| stack.push((target, node)));
            } else {
                search.add_non_tree_edge(from, nodes[block]);
            }
        }
    }
}

/// Every block in postorder: first those that the entries reach, and then the rest, as if each in
/// turn were an entry too.
///
/// It makes a smaller search than [`Traversal`], since its users need no non-tree edges.
#[derive(Debug, Default)]
pub(crate) struct Order {
    postorder: Vec<Block>,
    reachable_count: usize,
    /// Each block's position in `postorder`, counted from 1.
    finish: Table<Block, u32>,
    /// The open blocks, each with the edges that it has yet to follow.
    stack: Vec<(Block, Span<EdgeId>)>,
}

impl Order {
    pub(crate) fn refill(&mut self, graph: &EdgeList) {
        clear_for(&mut self.postorder, graph.block_count());
        clear_for(&mut self.stack, graph.block_count().min(64));
        self.finish.reset(graph.block_count(), 0);
        graph.entries.iter().for_each(|&entry| self.search(graph, entry));
        self.reachable_count = self.postorder.len();
        if self.reachable_count < graph.block_count() {
            graph.blocks().for_each(|block| self.search(graph, block));
        }
    }

    fn search(&mut self, graph: &EdgeList, start: Block) {
        let Self { postorder, finish, stack, .. } = self;
        if finish[start] != 0 {
            return;
        }
        // Until a block is finished, any number but 0 marks it as met.
        finish[start] = 1;
        let (mut block, mut edges) = (start, graph.outgoing(start));
        loop {
            if let Some(target) = edges.next_back().map(|edge| graph.target(edge)) {
                if finish[target] == 0 {
                    finish[target] = 1;
                    stack.push((block, edges));
                    (block, edges) = (target, graph.outgoing(target));
                }
            } else {
                postorder.push(block);
                finish[block] = postorder.len() as u32;
                let Some(parent) = stack.pop() else { return };
                (block, edges) = parent;
            }
        }
    }

    /// All blocks. Reversed, the unreachable ones come first.
    #[inline]
    pub(crate) fn postorder(&self) -> &[Block] {
        &self.postorder
    }

    /// The reachable blocks, in an order in which only back edges run backwards.
    #[inline]
    pub(crate) fn reverse_postorder(
        &self,
    ) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + Clone {
        self.postorder[..self.reachable_count].iter().rev().copied()
    }

    #[inline]
    pub(crate) fn is_reachable(&self, block: Block) -> bool {
        self.postorder_index(block) < self.reachable_count
    }

    #[inline]
    pub(crate) fn postorder_index(&self, block: Block) -> usize {
        self.finish[block] as usize - 1
    }

    /// Whether an edge between these two leads to an ancestor in the search, and so closes a cycle.
    #[inline]
    pub(crate) fn is_back_edge(&self, source: Block, target: Block) -> bool {
        self.finish[source] <= self.finish[target]
    }
}
