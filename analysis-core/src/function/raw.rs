//! A function written down directly, for the benchmarks' baseline. None of this is stable.

use alloc::sync::Arc;

use super::body::{BlockData, InstData};
use super::snapshot::NamedGraph;
use super::{Analyses, Body, Flow, NamedCode, Op, Role, Snapshot};
use crate::Numbering;
use crate::code::{Code, InstKind};
use crate::index::{Block, Index, Inst, Packed, Site, Span, Value};
use crate::names::Names;
use crate::unstable_baseline::RawEdges;

/// Code whose blocks, instructions and values the IR itself numbers from 0, in layout order.
#[expect(missing_debug_implementations, reason = "nothing prints it")]
pub struct RawCode {
    body: Body,
    /// Where the open block and the open instruction start.
    first_inst: Inst,
    phis_end: Inst,
    first_site: Site,
}

impl RawCode {
    /// The first so many values are the `arguments` of the first block.
    #[inline]
    pub fn new(blocks: usize, insts: usize, values: usize, arguments: usize) -> Self {
        let mut body = Body { value_count: values, ..Body::default() };
        body.blocks.items.reserve_exact(blocks);
        body.insts.items.reserve_exact(insts);
        body.operands.items.reserve_exact(2 * insts + insts / 2);
        body.results.reserve_exact(insts);
        body.parameters.refill(Span::of(0..arguments));
        Self { body, first_inst: Inst(0), phis_end: Inst(0), first_site: Site(0) }
    }

    #[inline]
    fn add(&mut self, value: Option<usize>, role: Role) -> Site {
        let (value, inst) = (value.map(Value::new).into(), self.body.insts.end());
        self.body.operands.push(Op { value, inst, role })
    }

    #[inline]
    pub fn add_use(&mut self, value: usize) {
        self.add(Some(value), Role::Use);
    }

    #[inline]
    pub fn add_incoming(&mut self, from: usize, value: Option<usize>) {
        self.add(value, Role::Incoming(Packed::some(Block::new(from))));
    }

    #[inline]
    pub fn add_result(&mut self, value: usize, is_on_first_edge: bool) {
        let role = if is_on_first_edge { Role::EdgeDef { slot: 0 } } else { Role::Def };
        let site = self.add(Some(value), role);
        self.body.results.push(site);
    }

    #[inline]
    pub fn end_inst(&mut self, kind: InstKind) {
        let sites = Span::new(self.first_site, self.body.operands.end());
        let inst = self.body.insts.push(InstData { sites, block: self.body.blocks.end(), kind });
        self.first_site = sites.end;
        if kind == InstKind::Phi {
            self.phis_end = inst.plus(1);
        }
    }

    #[inline]
    pub fn end_block(&mut self) {
        let Self { body, first_inst, phis_end, .. } = self;
        let parameters =
            if body.blocks.len() == 0 { body.parameters.indices() } else { Span::default() };
        let insts = Span::new(*first_inst, body.insts.end());
        body.blocks.push(BlockData { parameters, insts, phis_end: *phis_end });
        (*first_inst, *phis_end) = (insts.end, insts.end);
    }

    /// The handle on `code`, whose ids are these.
    pub fn finish<C: Code>(
        self,
        code: &C,
        edges: RawEdges,
        blocks: impl Iterator<Item = C::Block>,
        insts: impl Iterator<Item = C::Inst>,
        values: impl Iterator<Item = C::Value>,
    ) -> Analyses<'_, C> {
        let body = Body { flow: Flow::new(edges.0), ..self.body };
        let graph = Arc::new(NamedGraph { blocks: named(blocks), ..NamedGraph::default() });
        let named = Arc::new(NamedCode { insts: named(insts), values: named(values), body });
        Analyses::of_snapshot(code, Snapshot { graph, code: named })
    }
}

fn named<N: Numbering, I>(ids: impl Iterator<Item = N::Id>) -> Names<N, I> {
    let mut names = Names::default();
    names.ids = ids.collect();
    names.self_numbered = names.ids.len();
    names
}
