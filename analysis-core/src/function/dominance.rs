//! Dominance between definitions and the points that read them.

use super::{Body, Def, Dominators};
use crate::code::Point;
use crate::index::{Block, EdgeId, Index, Inst, Packed, Site};

#[derive(Clone, Copy)]
pub(crate) struct Dominance<'a> {
    body: &'a Body,
    pub(crate) tree: Dominators<'a>,
}

impl Body {
    #[inline]
    pub(crate) fn dominance(&self) -> Dominance<'_> {
        Dominance { body: self, tree: self.flow.dominators() }
    }
}

impl Dominance<'_> {
    pub(crate) fn inst_dominates(self, a: Inst, b: Inst) -> bool {
        let (above, below) = (self.body.block_of(a), self.body.block_of(b));
        self.tree.dominates(above, below) && (above != below || a <= b)
    }

    /// Whether every path to `point` passes `def`.
    #[inline]
    pub(crate) fn covers(self, def: Def, point: Point<Block, Inst>) -> bool {
        let body = self.body;
        // What the block has defined by `point`: its parameters, and the instructions below a limit.
        let (block, limit) = match point {
            Point::Start(block) => (block, None),
            Point::Before(inst) => (body.block_of(inst), Some(inst)),
            Point::After(inst) => (body.block_of(inst), Some(inst.plus(1))),
            Point::End(block) => (block, Some(body.insts(block).end)),
        };
        if let Some(edge) = def.edge(body) {
            return edge.is_some_and(|edge| self.edge_dominates(edge, block));
        }
        let home = def.block(body);
        let is_earlier = |limit| def.inst().is_none_or(|inst| inst < limit);
        self.tree.dominates(home, block) && (home != block || limit.is_some_and(is_earlier))
    }

    /// Whether every path to the read at `site` passes `def`.
    #[inline]
    pub(crate) fn covers_use(self, def: Def, site: Site) -> bool {
        let (body, op) = (self.body, self.body.operands[site]);
        if !op.is_incoming() {
            return self.covers(def, Point::Before(op.inst));
        }
        op.incoming().is_some_and(|from| {
            // A phi may take a value straight from the edge that defines it.
            let comes_by = |edge| body.flow.edges_between(from, body.block_of(op.inst)) == [edge];
            self.covers(def, Point::End(from))
                || (self.tree.is_reachable(from) && def.edge(body).flatten().is_some_and(comes_by))
        })
    }

    /// Whether every path to `block` takes `edge`.
    pub(crate) fn edge_dominates(self, edge: EdgeId, block: Block) -> bool {
        let graph = &self.body.flow;
        let first_edges = self.body.derived.first_edges.get(|edges| {
            edges.refill(graph.blocks().map(|block| self.first_edge(block).into()));
        });
        let target = graph.target(edge);
        first_edges[target] == Packed::some(edge) && self.tree.dominates(target, block)
    }

    /// The edge that every path takes on its first visit to `block`, if there is one.
    pub(crate) fn first_edge(self, block: Block) -> Option<EdgeId> {
        let graph = &self.body.flow;
        let mut entering = graph.incoming(block).iter().copied().filter(|&edge| {
            let from = graph.source(edge);
            self.tree.is_reachable(from) && !self.tree.dominates(block, from)
        });
        entering.next().filter(|_| entering.next().is_none() && !graph.is_entry(block))
    }
}
