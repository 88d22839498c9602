//! Dominance between definitions and the places that read them.

use alloc::vec::Vec;

use super::Point;
use super::body::{Body, Def, Role, Site};
use super::edges::Edges;
use crate::numbering::NONE;
use crate::{Dense, DominatorTree};

#[derive(Clone, Debug)]
pub(crate) struct Dominance {
    tree: DominatorTree<Dense<u32>>,
    /// By block: the edge that every path takes on its first visit, if there is one.
    first_edges: Vec<u32>,
}

impl Dominance {
    pub(super) fn empty() -> Self {
        Self { tree: DominatorTree::empty(), first_edges: Vec::new() }
    }

    pub(super) fn refill(&mut self, edges: &Edges) {
        let Self { tree, first_edges } = self;
        tree.recompute(edges);
        let first_edge = |block: u32| {
            let mut entering = edges.incoming(block).iter().filter(|&&edge| {
                let from = edges.source(edge);
                tree.is_reachable(from) && !tree.dominates(block, from)
            });
            match (entering.next(), entering.next()) {
                (Some(&edge), None) if !edges.is_entry(block) => edge,
                _ => NONE,
            }
        };
        first_edges.clear();
        first_edges.extend(edges.blocks().map(first_edge));
    }

    pub(crate) fn is_reachable(&self, block: u32) -> bool {
        self.tree.is_reachable(block)
    }

    pub(crate) fn inst_dominates(&self, body: &Body, a: u32, b: u32) -> bool {
        let (above, below) = (body.block_of(a), body.block_of(b));
        self.tree.dominates(above, below) && (above != below || a <= b)
    }

    /// Whether every path to `point` passes `def`.
    pub(crate) fn covers(&self, body: &Body, def: Def, point: Point<u32, u32>) -> bool {
        // What the block has defined by `point`: its parameters, and the instructions below a limit.
        let (block, limit) = match point {
            Point::Start(block) => (block, None),
            Point::Before(inst) => (body.block_of(inst), Some(inst)),
            Point::After(inst) => (body.block_of(inst), Some(inst + 1)),
            Point::End(block) => (block, Some(NONE)),
        };
        if let Some(edge) = defining_edge(body, def) {
            return edge.is_some_and(|edge| {
                let target = body.edges.target(edge);
                self.first_edges[target as usize] == edge && self.tree.dominates(target, block)
            });
        }
        let home = body.defining_block(def);
        let is_earlier = |limit| def.inst().is_none_or(|inst| inst < limit);
        self.tree.dominates(home, block) && (home != block || limit.is_some_and(is_earlier))
    }

    /// Whether every path to the read at `site` passes `def`.
    pub(crate) fn covers_use(&self, body: &Body, def: Def, site: Site) -> bool {
        let Some(from) = body.op(site).incoming() else {
            return self.covers(body, def, Point::Before(site.inst));
        };
        // A phi may take a value straight from the edge that defines it.
        let comes_by = |edge| {
            let target = body.block_of(site.inst);
            body.edges.outgoing(from).filter(|&e| body.edges.target(e) == target).eq([edge])
        };
        self.is_reachable(from)
            && (self.covers(body, def, Point::End(from))
                || defining_edge(body, def).flatten().is_some_and(comes_by))
    }
}

/// For a value defined on one edge only: that edge, unless its slot is out of range.
pub(crate) fn defining_edge(body: &Body, def: Def) -> Option<Option<u32>> {
    let Def::Result(site) = def else { return None };
    let Role::EdgeDef { slot } = body.op(site).role else { return None };
    Some(body.edges.outgoing(body.block_of(site.inst)).nth(slot as usize))
}
