//! The two ways in which graph analyses read an adapter, and the way back to its ids.
//!
//! These loops are all that is compiled anew for each IR.

use super::{EdgeList, GraphStats, Node, Search, Vertex};
use crate::id_map::IdMap;
use crate::numbering::NONE;
use crate::numbering::sealed::Table as _;
use crate::support::{Index, clear_for};
use crate::{Cfg, Numbering, Sink};

impl Search {
    /// Searches `cfg` from its entries, in order, taking each block's last successor first.
    #[inline]
    pub(crate) fn run<G: Cfg + ?Sized>(
        &mut self,
        cfg: &G,
        ids: &mut IdMap<G::Numbering>,
        stack: &mut Sink<G::Block>,
    ) {
        let expected = cfg.block_count_hint();
        ids.reset(expected);
        self.reset(expected);
        clear_for(&mut stack.items, expected.min(64));
        stack.tag = Node::ROOT.0;
        cfg.entries(stack);
        stack.items.reverse();
        while let Some((block, from)) = stack.items.pop() {
            let number = ids.table.entry(block);
            if *number == NONE {
                *number = ids.ids.len() as u32;
                ids.ids.push(block);
                stack.tag = self.discover(Node(from)).0;
                cfg.successors(block, stack);
            } else {
                self.link(Node(from), Node(*number + 1));
            }
        }
    }
}

impl EdgeList {
    /// Copies `cfg`, and numbers its blocks in `ids`.
    #[inline]
    pub(crate) fn read<G: Cfg + ?Sized>(
        &mut self,
        cfg: &G,
        ids: &mut IdMap<G::Numbering>,
        sink: &mut Sink<G::Block>,
    ) {
        let expected = cfg.block_count_hint();
        ids.reset(expected);
        // Most graphs have under one and a half edges for each block.
        clear_for(&mut sink.items, expected + expected / 2);
        for block in sink.collect(|out| cfg.blocks(out)) {
            ids.intern(block);
        }
        clear_for(&mut self.entries, 1);
        self.entries.extend(sink.collect(|out| cfg.entries(out)).map(|b| Vertex(ids.intern(b))));
        clear_for(&mut self.exits, 4);
        self.edges.clear();
        self.vertex_count = 0;
        // One round, unless edges lead to blocks that the layout does not list.
        while self.vertex_count < ids.len() {
            sink.items.clear();
            for (index, &block) in ids.ids.iter().enumerate().skip(self.vertex_count) {
                let before = sink.items.len();
                sink.tag = index as u32;
                cfg.successors(block, sink);
                if sink.items.len() == before {
                    self.exits.push(Vertex::new(index));
                }
            }
            self.vertex_count = ids.len();
            let edges = sink.items.iter().map(|&(to, from)| (Vertex(from), Vertex(ids.intern(to))));
            if self.edges.is_empty() {
                clear_for(&mut self.edges, edges.len());
            }
            self.edges.extend(edges);
        }
    }
}

impl GraphStats {
    /// Measures `cfg`.
    pub fn new<G: Cfg + ?Sized>(cfg: &G) -> Self {
        let mut list = EdgeList::default();
        list.read(cfg, &mut IdMap::default(), &mut Sink::new());
        Self::of_list(list)
    }
}

impl<N: Numbering> IdMap<N> {
    /// The node of `block` in a map filled in search order; the root if it has none.
    #[inline]
    pub(crate) fn node(&self, block: N::Id) -> Node {
        let number =
            if N::ALIASES { self.number(block).unwrap_or(NONE) } else { self.table.get(block) };
        Node(number.wrapping_add(1))
    }

    /// The block of `node`, unless that is the root.
    #[inline]
    pub(crate) fn block(&self, node: Node) -> Option<N::Id> {
        self.ids.get(node.index().wrapping_sub(1)).copied()
    }

    /// The block of `node`, which must not be the root.
    #[inline]
    pub(crate) fn real_block(&self, node: Node) -> N::Id {
        self.ids[node.index() - 1]
    }

    /// The blocks of `nodes`, none of which may be the root.
    #[inline]
    pub(crate) fn blocks<'a>(
        &'a self,
        nodes: &'a [Node],
    ) -> impl DoubleEndedIterator<Item = N::Id> + ExactSizeIterator + Clone {
        nodes.iter().map(|&node| self.real_block(node))
    }

    /// The vertex of `block` in a map filled by [`EdgeList::read`].
    #[inline]
    pub(crate) fn vertex(&self, block: N::Id) -> Option<Vertex> {
        self.number(block).map(Vertex)
    }
}
