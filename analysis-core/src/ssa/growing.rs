//! The builder, in numbers: a graph that is still growing, and what is known of its variables.

use alloc::vec::Vec;
use core::ops::Range;

use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use super::StandIn;
use super::search::{Blocks, Known, START, Search};
use super::simplify::simplify;
use super::web::{Node, Web};
use crate::code::edges::Edges;
use crate::code::lists::Lists;
use crate::numbering::NONE;
use crate::{DominatorTree, Edge};

#[derive(Clone)]
pub(super) struct Growing {
    graph: Graph,
    search: Search,
    web: Web,
}

#[derive(Clone)]
struct Graph {
    blocks: Vec<Block>,
    /// Each with its target, and the index of the edge into it before this one.
    edges: Vec<(Edge<u32>, u32, u32)>,
    /// Those of the sealed blocks.
    predecessors: Vec<u32>,
    /// Each with the index of the one deferred before it in its block.
    deferred: Vec<(u32, u32)>,
    table: Table,
    /// The one being searched for.
    variable: u32,
}

#[derive(Clone)]
struct Block {
    last_edge: u32,
    last_deferred: u32,
    /// Set by sealing.
    predecessors: Option<Range<u32>>,
    is_entry: bool,
    is_ended: bool,
}

impl Growing {
    /// Makes room for a function of `room` blocks.
    pub(super) fn new(room: usize) -> Self {
        let graph = Graph {
            blocks: Vec::with_capacity(room),
            edges: Vec::with_capacity(room),
            predecessors: Vec::with_capacity(room),
            deferred: Vec::new(),
            table: Table::new(room),
            variable: 0,
        };
        Self { graph, search: Search::default(), web: Web::default() }
    }

    /// Adds `block` if it is the next number.
    #[inline]
    pub(super) fn mention(&mut self, block: u32) {
        if block as usize == self.graph.blocks.len() {
            self.graph.blocks.push(Block {
                last_edge: NONE,
                last_deferred: NONE,
                predecessors: None,
                is_entry: false,
                is_ended: false,
            });
        }
    }

    pub(super) fn add_entry(&mut self, block: u32) {
        self.graph.unsealed(block).is_entry = true;
    }

    pub(super) fn add_edge(&mut self, edge: Edge<u32>, target: u32) {
        let graph = &mut self.graph;
        let index = graph.edges.len() as u32;
        let before = core::mem::replace(&mut graph.unsealed(target).last_edge, index);
        graph.edges.push((edge, target, before));
        graph.blocks[edge.from as usize].is_ended = true;
    }

    pub(super) fn write(&mut self, block: u32, variable: u32, node: Node) {
        assert!(!self.graph.blocks[block as usize].is_ended, "a block was written after its edges");
        *self.graph.table.entry(variable, block) = Known::Is(node);
    }

    pub(super) fn read(&mut self, block: u32, variable: u32) -> Node {
        self.graph.variable = variable;
        self.search.at_end(&mut self.web, &mut self.graph, block)
    }

    pub(super) fn seal(&mut self, block: u32) {
        let Self { graph, search, web } = self;
        if graph.predecessors(block).is_some() {
            return;
        }
        graph.fix_predecessors(block);
        let mut index = graph.blocks[block as usize].last_deferred;
        while let Some(&(phi, before)) = graph.deferred.get(index as usize) {
            graph.variable = web.phis[phi as usize].variable;
            search.at_start(web, graph, block, Some(phi));
            index = before;
        }
    }

    /// Returns the web, and the edges into each block that has phis, with whether they are reachable.
    pub(super) fn finish(
        mut self,
        stand_in: &dyn Fn(u32) -> StandIn<u32>,
    ) -> (Web, Lists<(Edge<u32>, bool)>) {
        let count = self.graph.blocks.len();
        (0..count as u32).for_each(|block| self.seal(block));
        let Self { graph: Graph { blocks, edges, table, .. }, mut web, .. } = self;
        drop(table);
        let phis = web.remaining();
        if phis.is_empty() {
            return (web, Lists::default());
        }
        let entries = (0..count as u32).filter(|&block| blocks[block as usize].is_entry);
        let successors = Lists::group(count, edges.iter().map(|&(edge, to, _)| (edge.from, to)));
        let tree = DominatorTree::new(&Edges::new(entries.collect(), successors));
        let edges = edges.iter().map(|&(edge, to, _)| (to, (edge, tree.is_reachable(edge.from))));
        let incoming = Lists::group(count, edges);
        for phi in phis {
            let inputs = web.input_places(phi).zip(&incoming[web.phis[phi as usize].block]);
            for (place, _) in inputs.filter(|(_, (_, is_reachable))| !is_reachable) {
                web.inputs[place] = Node::Phi(phi);
            }
        }
        simplify(&mut web, &tree, stand_in);
        (web, incoming)
    }
}

impl Graph {
    fn unsealed(&mut self, block: u32) -> &mut Block {
        let block = &mut self.blocks[block as usize];
        assert!(block.predecessors.is_none(), "a sealed block was given another way in");
        block
    }

    fn fix_predecessors(&mut self, block: u32) {
        let (block, start) = (&mut self.blocks[block as usize], self.predecessors.len());
        let mut index = block.last_edge;
        while let Some(&(edge, _, before)) = self.edges.get(index as usize) {
            self.predecessors.push(edge.from);
            index = before;
        }
        self.predecessors[start..].reverse();
        self.predecessors.extend(block.is_entry.then_some(START));
        block.predecessors = Some(start as u32..self.predecessors.len() as u32);
    }
}

impl Blocks for Graph {
    #[inline]
    fn variable(&self) -> u32 {
        self.variable
    }

    #[inline]
    fn known(&mut self, block: u32) -> &mut Known {
        self.table.entry(self.variable, block)
    }

    #[inline]
    fn predecessors(&self, block: u32) -> Option<&[u32]> {
        let range = self.blocks[block as usize].predecessors.as_ref()?;
        Some(&self.predecessors[range.start as usize..range.end as usize])
    }

    fn defer(&mut self, block: u32, phi: u32) {
        let last = &mut self.blocks[block as usize].last_deferred;
        let before = core::mem::replace(last, self.deferred.len() as u32);
        self.deferred.push((phi, before));
    }
}

const PAGE_LENGTH: u32 = 16;

/// What is known of each variable in each block, in pages of neighbouring blocks. A search mostly
/// stays within a page, and then needs no hashing.
#[derive(Clone)]
struct Table {
    pages: Vec<[Known; PAGE_LENGTH as usize]>,
    /// From a variable and a block over `PAGE_LENGTH` to an index in `pages`.
    directory: HashMap<(u32, u32), u32, FxBuildHasher>,
    /// The entry of `directory` that was used last.
    latest: ((u32, u32), u32),
}

impl Table {
    fn new(room: usize) -> Self {
        let directory = HashMap::with_capacity_and_hasher(room, FxBuildHasher);
        Self { pages: Vec::with_capacity(room), directory, latest: ((NONE, NONE), 0) }
    }

    #[inline]
    fn entry(&mut self, variable: u32, block: u32) -> &mut Known {
        let key = (variable, block / PAGE_LENGTH);
        if self.latest.0 != key {
            self.turn_to(key);
        }
        &mut self.pages[self.latest.1 as usize][(block % PAGE_LENGTH) as usize]
    }

    fn turn_to(&mut self, key: (u32, u32)) {
        let page = self.directory.entry(key).or_insert_with(|| {
            self.pages.push(Default::default());
            self.pages.len() as u32 - 1
        });
        self.latest = (key, *page);
    }
}
