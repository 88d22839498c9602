//! The two ways in which an adapter's graph is read: by searching it, and by copying it.
//!
//! These loops are all that the graph analyses compile anew for each IR.

use super::{EdgeList, Graph, Node, NodeNames, Search};
use crate::index::{Block, clear_for};
use crate::names::Names;
use crate::numbering::ABSENT;
use crate::numbering::sealed::Lookup as _;
use crate::{Cfg, Sink};

/// How many blocks write their successors before those are numbered. It bounds the sink.
const BATCH: usize = 1024;

impl Search {
    /// Searches `cfg` from its entries, in order, taking each block's last successor first.
    #[inline]
    pub(crate) fn run<G: Cfg + ?Sized>(
        &mut self,
        cfg: &G,
        NodeNames(names): &mut NodeNames<G::Numbering>,
        stack: &mut Sink<G::Block>,
    ) {
        let expected = cfg.block_count_hint();
        names.reset(expected);
        self.reset(expected, expected.saturating_sub(1));
        clear_for(&mut stack.items, expected.min(64));
        stack.tag = Node::ROOT.0;
        cfg.entries(stack);
        stack.items.reverse();
        while let Some((block, from)) = stack.items.pop() {
            let number = names.lookup.entry(block);
            if *number == ABSENT {
                *number = names.ids.len() as u32;
                names.ids.push(block);
                stack.tag = self.discover(Node(from)).0;
                cfg.successors(block, stack);
            } else {
                self.add_non_tree_edge(Node(from), Node(*number + 1));
            }
        }
    }
}

impl EdgeList {
    /// Copies `cfg`, and numbers its blocks in `names`.
    #[inline]
    pub(crate) fn read<G: Cfg + ?Sized>(
        &mut self,
        cfg: &G,
        names: &mut Names<G::Numbering, Block>,
        sink: &mut Sink<G::Block>,
    ) {
        let expected = cfg.block_count_hint();
        clear_for(&mut sink.items, expected.max(2 * expected.min(BATCH)));
        names.refill(sink.collect(|out| cfg.blocks(out)), expected);
        clear_for(&mut self.entries, 1);
        for entry in sink.collect(|out| cfg.entries(out)) {
            self.entries.push(names.intern(entry));
        }
        self.edges.restart(names.len(), 0);
        // Edges may lead to blocks that the layout does not list, and so add to `names`.
        while self.block_count() < names.len() {
            let (first, earlier_edges) = (self.block_count(), self.edge_count());
            let batch = &names.ids[first..names.len().min(first + BATCH)];
            sink.items.clear();
            self.edges.close_each(batch.iter().zip(first as u32..).map(|(&id, tag)| {
                sink.tag = tag;
                cfg.successors(id, sink);
                earlier_edges + sink.items.len()
            }));
            self.make_room(sink.items.len(), names.len() - self.block_count());
            let edges = sink.items.iter().map(|&(to, from)| (Block(from), names.intern(to)));
            self.edges.items.extend(edges);
        }
    }

    /// Makes room for so many more edges, and with them for those of the blocks that are left.
    #[inline]
    fn make_room(&mut self, edges: usize, blocks_left: usize) {
        // Most graphs have under one and a half edges for each block.
        let (items, guess) = (&mut self.edges.items, edges + blocks_left + blocks_left / 2);
        if items.is_empty() {
            clear_for(items, guess);
        } else if items.capacity() - items.len() < edges {
            items.reserve_exact(guess.max(items.len() / 8));
        }
    }
}

impl Graph {
    /// Copies `cfg`, and numbers its blocks in `names`.
    pub(crate) fn read<G: Cfg + ?Sized>(
        &mut self,
        cfg: &G,
        names: &mut Names<G::Numbering, Block>,
        sink: &mut Sink<G::Block>,
    ) {
        self.list.read(cfg, names, sink);
        self.index_ways_in();
    }
}
