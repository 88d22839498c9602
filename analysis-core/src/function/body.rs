//! A function's code in numbers, which is all that the algorithms see of it.

use alloc::vec::Vec;
use core::hash::{Hash, Hasher};
use core::mem;

use rustc_hash::FxHasher;

use super::definitions::Uses;
use super::{Definitions, Flow, Joins};
use crate::code::InstKind;
use crate::index::{Block, EdgeId, Index, Inst, Packed, Site, Span, Table, Value, index_type};
use crate::support::Lazy;

index_type! {
    /// A parameter of a block, by its position in layout order.
    Parameter
    /// An argument of a branch, by its position in layout order.
    Argument
}

/// Instructions and operands lie in layout order, so those of a block are one [`Span`].
#[derive(Default)]
pub(crate) struct Body {
    pub(crate) flow: Flow,
    pub(super) blocks: Table<Block, BlockData>,
    pub(super) parameters: Table<Parameter, Value>,
    pub(super) insts: Table<Inst, InstData>,
    pub(crate) operands: Table<Site, Op>,
    /// The operands that write, in layout order.
    pub(crate) results: Vec<Site>,
    pub(crate) arguments: Table<Argument, ArgumentData>,
    /// Whether some instruction lists a result that is not its last operand.
    pub(crate) has_early_results: bool,
    pub(super) value_count: usize,
    pub(super) derived: Derived,
}

/// The parts of a [`Body`] that are worked out on demand.
#[derive(Default)]
pub(super) struct Derived {
    definitions: Lazy<Definitions>,
    uses: Lazy<Uses>,
    joins: Lazy<Joins>,
    /// By block: the edge that every path takes on its first visit, if there is one.
    pub(super) first_edges: Lazy<Table<Block, Packed<EdgeId>>>,
}

#[derive(Clone, Copy)]
pub(super) struct BlockData {
    pub(super) parameters: Span<Parameter>,
    pub(super) insts: Span<Inst>,
    /// The instruction after the last phi.
    pub(super) phis_end: Inst,
}

#[derive(Clone, Copy)]
pub(super) struct InstData {
    pub(super) sites: Span<Site>,
    pub(super) block: Block,
    pub(super) kind: InstKind,
}

/// Where the IR says that an argument goes. There may be no such edge or parameter.
#[derive(Clone, Copy)]
pub(crate) struct ArgumentData {
    pub(crate) site: Site,
    pub(crate) slot: u32,
    pub(crate) index: u32,
}

/// An operand. Its index in [`Body::operands`] is its [`Site`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Op {
    /// None for a constant that a phi or a branch passes.
    pub(super) value: Packed<Value>,
    pub(crate) inst: Inst,
    pub(crate) role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Use,
    Argument(Argument),
    /// An input of a phi, from a block that the graph may not have.
    Incoming(Packed<Block>),
    Def,
    EarlyDef,
    EdgeDef {
        slot: u32,
    },
}

impl Op {
    #[inline]
    pub(crate) fn value(self) -> Option<Value> {
        self.value.get()
    }

    /// The value that the instruction itself reads here, which a phi does not.
    #[inline]
    pub(crate) fn read(self) -> Option<Value> {
        self.value().filter(|_| matches!(self.role, Role::Use | Role::Argument(_)))
    }

    #[inline]
    pub(crate) fn writes(self) -> bool {
        matches!(self.role, Role::Def | Role::EarlyDef | Role::EdgeDef { .. })
    }

    #[inline]
    pub(crate) fn written(self) -> Option<Value> {
        self.writes().then(|| self.value.or_out_of_bounds())
    }

    #[inline]
    pub(crate) fn is_incoming(self) -> bool {
        matches!(self.role, Role::Incoming(_))
    }

    /// The predecessor, if this is an input of a phi from a block of the graph.
    #[inline]
    pub(crate) fn incoming(self) -> Option<Block> {
        match self.role {
            Role::Incoming(from) => from.get(),
            _ => None,
        }
    }
}

impl Body {
    #[inline]
    pub(crate) fn value_count(&self) -> usize {
        self.value_count
    }

    /// How many parameters and results there are.
    #[inline]
    pub(crate) fn definition_count(&self) -> usize {
        self.parameters.len() + self.results.len()
    }

    #[inline]
    pub(crate) fn all_insts(&self) -> Span<Inst> {
        self.insts.indices()
    }

    #[inline]
    pub(crate) fn parameters(&self, block: Block) -> &[Value] {
        &self.parameters[self.blocks[block].parameters]
    }

    #[inline]
    pub(crate) fn insts(&self, block: Block) -> Span<Inst> {
        self.blocks[block].insts
    }

    /// The instructions of `block` up to its last phi. In SSA form they are all phis.
    #[inline]
    pub(crate) fn head(&self, block: Block) -> Span<Inst> {
        Span::new(self.blocks[block].insts.start, self.blocks[block].phis_end)
    }

    #[inline]
    pub(crate) fn phis(&self, block: Block) -> impl Iterator<Item = Inst> + Clone {
        self.head(block).filter(|&inst| self.kind(inst) == InstKind::Phi)
    }

    #[inline]
    pub(crate) fn kind(&self, inst: Inst) -> InstKind {
        self.insts[inst].kind
    }

    #[inline]
    pub(crate) fn block_of(&self, inst: Inst) -> Block {
        self.insts[inst].block
    }

    #[inline]
    pub(crate) fn sites(&self, inst: Inst) -> Span<Site> {
        self.insts[inst].sites
    }

    /// The operands of all of `insts`.
    #[inline]
    pub(crate) fn sites_of_all(&self, insts: Span<Inst>) -> Span<Site> {
        let start =
            |inst| self.insts.get(inst).map_or(self.operands.end(), |data| data.sites.start);
        Span::new(start(insts.start), start(insts.end))
    }

    /// The operands at `sites`, each with its site.
    #[inline]
    pub(crate) fn ops(
        &self,
        sites: Span<Site>,
    ) -> impl DoubleEndedIterator<Item = (Site, Op)> + Clone {
        self.operands[sites].iter().enumerate().map(move |(at, &op)| (sites.start.plus(at), op))
    }

    #[inline]
    pub(crate) fn operands_of(&self, inst: Inst) -> &[Op] {
        &self.operands[self.sites(inst)]
    }

    /// The instruction of `site`, and the index of `site` among its operands.
    #[inline]
    pub(crate) fn locate(&self, site: Site) -> (Inst, usize) {
        let inst = self.operands[site].inst;
        (inst, self.sites(inst).offset_of(site))
    }

    /// The values that `inst` itself reads, which a phi does not.
    #[inline]
    pub(crate) fn inputs_of(&self, inst: Inst) -> impl Iterator<Item = Value> + Clone {
        self.operands_of(inst).iter().filter_map(|op| op.read())
    }

    #[inline]
    pub(crate) fn results_of(&self, inst: Inst) -> impl Iterator<Item = Value> + Clone {
        self.operands_of(inst).iter().filter_map(|op| op.written())
    }

    /// Every result with its instruction, in layout order.
    #[inline]
    pub(crate) fn all_results(
        &self,
    ) -> impl DoubleEndedIterator<Item = (Site, Inst, Value)> + Clone {
        self.results.iter().map(|&site| {
            let op = self.operands[site];
            (site, op.inst, op.value.or_out_of_bounds())
        })
    }

    /// The block where the operand at `site` is read: for an input of a phi, the predecessor.
    #[inline]
    pub(crate) fn reading_block(&self, site: Site) -> Option<Block> {
        let op = self.operands[site];
        if op.is_incoming() { op.incoming() } else { Some(self.block_of(op.inst)) }
    }

    /// The edge that `argument` is passed on, and the parameter that receives it.
    #[inline]
    pub(crate) fn receiver(&self, argument: ArgumentData) -> Option<(EdgeId, Value)> {
        let block = self.block_of(self.operands[argument.site].inst);
        let edge = self.flow.outgoing(block).get(argument.slot as usize)?;
        Some((edge, *self.parameters(self.flow.target(edge)).get(argument.index as usize)?))
    }

    #[inline]
    pub(crate) fn definitions(&self) -> &Definitions {
        self.derived.definitions.get(|definitions| definitions.refill(self, None))
    }

    #[inline]
    pub(crate) fn uses(&self) -> &Uses {
        self.derived.uses.get(|uses| uses.refill(self))
    }

    #[inline]
    pub(crate) fn joins(&self) -> &Joins {
        self.derived.joins.get(|joins| *joins = Joins::new(self))
    }

    /// A hash of the graph, the instructions and the operands, by which a plan knows its code again.
    pub(crate) fn fingerprint(&self) -> u64 {
        let mut hasher = FxHasher::default();
        (self.flow.ends(), &self.flow.entries, &self.parameters.items).hash(&mut hasher);
        self.insts.items.iter().for_each(|it| (it.block, it.kind).hash(&mut hasher));
        self.operands.items.iter().for_each(|it| (it.value, it.inst, it.role).hash(&mut hasher));
        hasher.finish()
    }

    /// Works the definitions out now, in the memory of the last ones.
    pub(crate) fn prepare_definitions(&mut self) {
        let mut definitions = mem::take(&mut self.derived.definitions);
        definitions.prepare(|definitions| definitions.refill(self, None));
        self.derived.definitions = definitions;
    }

    /// Works the uses out now, in the memory of the last ones.
    pub(crate) fn prepare_uses(&mut self) {
        let mut uses = mem::take(&mut self.derived.uses);
        uses.prepare(|uses| uses.refill(self));
        self.derived.uses = uses;
    }
}

impl Derived {
    pub(super) fn forget(&mut self) {
        self.definitions.forget();
        self.uses.forget();
        self.joins.forget();
        self.first_edges.forget();
    }
}
