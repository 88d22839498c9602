//! A function's code in numbers, which is all that the algorithms see of it.

use alloc::vec::Vec;
use core::ops::Range;

use super::InstKind;
use super::edges::Edges;
use super::lists::Lists;
use crate::numbering::NONE;
use crate::support::clear_for;

/// Blocks and instructions are numbered in layout order, and values as they first appear.
#[derive(Clone, Debug, Default)]
pub(crate) struct Body {
    pub(crate) edges: Edges,
    /// By block.
    pub(crate) parameters: Lists<u32>,
    /// By block; an instruction's number is its place among the items.
    pub(crate) kinds: Lists<InstKind>,
    /// By instruction.
    pub(crate) blocks: Vec<u32>,
    /// By instruction.
    pub(crate) operands: Lists<Op>,
    /// By value: parameters, then instructions in order.
    pub(crate) definitions: Lists<Def>,
    /// By value: plain reads in order, then phi inputs in order.
    pub(crate) uses: Lists<Site>,
}

/// An operand. `value` is `NONE` for a constant.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Op {
    pub(crate) value: u32,
    pub(crate) role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Use,
    Def,
    EarlyDef,
    EdgeDef {
        slot: u32,
    },
    /// `from` is `NONE` if the graph has no such block.
    Incoming {
        from: u32,
    },
    Argument {
        slot: u32,
        index: u32,
    },
}

/// An operand of an instruction, by its index among that instruction's operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Site {
    pub(crate) inst: u32,
    pub(crate) operand: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Def {
    Parameter { block: u32, index: u32 },
    Result(Site),
}

/// Scratch space for [`Body::link`]. All but `sources` pair a value with a place.
#[derive(Clone, Default)]
pub(super) struct Unlinked {
    /// The phi inputs that come from the block of their definition, by place among all operands.
    pub(super) sources: Vec<usize>,
    definitions: Vec<(u32, Def)>,
    reads: Vec<(u32, Site)>,
    inputs: Vec<(u32, Site)>,
}

impl Op {
    /// Whether the instruction itself reads a value here, which a phi does not.
    #[inline]
    pub(crate) fn reads(self) -> bool {
        self.value != NONE && matches!(self.role, Role::Use | Role::Argument { .. })
    }

    #[inline]
    pub(crate) fn writes(self) -> bool {
        matches!(self.role, Role::Def | Role::EarlyDef | Role::EdgeDef { .. })
    }

    /// The predecessor, if this is an input of a phi.
    #[inline]
    pub(crate) fn incoming(self) -> Option<u32> {
        match self.role {
            Role::Incoming { from } => Some(from),
            _ => None,
        }
    }
}

impl Def {
    #[inline]
    pub(crate) fn inst(self) -> Option<u32> {
        match self {
            Self::Parameter { .. } => None,
            Self::Result(site) => Some(site.inst),
        }
    }
}

impl Body {
    pub(crate) fn value_count(&self) -> usize {
        self.definitions.keys().len()
    }

    #[inline]
    pub(crate) fn insts(&self, block: u32) -> Range<u32> {
        self.kinds.range(block)
    }

    #[inline]
    pub(crate) fn kind(&self, inst: u32) -> InstKind {
        self.kinds.items[inst as usize]
    }

    #[inline]
    pub(crate) fn block_of(&self, inst: u32) -> u32 {
        self.blocks[inst as usize]
    }

    #[inline]
    pub(crate) fn op(&self, site: Site) -> Op {
        self.operands[site.inst][site.operand as usize]
    }

    /// The operands of `inst`, each with its site.
    #[inline]
    pub(crate) fn sites(&self, inst: u32) -> impl Iterator<Item = (Site, Op)> + Clone {
        let operands = self.operands[inst].iter().enumerate();
        operands.map(move |(operand, &op)| (Site { inst, operand: operand as u32 }, op))
    }

    pub(crate) fn defining_block(&self, def: Def) -> u32 {
        match def {
            Def::Parameter { block, .. } => block,
            Def::Result(site) => self.block_of(site.inst),
        }
    }

    /// Fills in `definitions` and `uses`, and where each of `unlinked.sources` comes from.
    pub(super) fn link(&mut self, value_count: usize, unlinked: &mut Unlinked) {
        let Unlinked { sources, definitions, reads, inputs } = unlinked;
        clear_for(definitions, value_count);
        clear_for(reads, self.operands.items.len());
        inputs.clear();
        for block in self.parameters.keys() {
            let parameters = self.parameters[block].iter().zip(0..);
            definitions.extend(parameters.map(|(&v, index)| (v, Def::Parameter { block, index })));
        }
        for (site, op) in self.operands.keys().flat_map(|inst| self.sites(inst)) {
            if op.writes() {
                definitions.push((op.value, Def::Result(site)));
            } else if op.reads() {
                reads.push((op.value, site));
            } else if op.value != NONE {
                inputs.push((op.value, site));
            }
        }
        self.definitions.refill(value_count, definitions.iter().copied());
        self.uses.refill(value_count, reads.iter().chain(&*inputs).copied());
        for &source in &*sources {
            let def = self.definitions[self.operands.items[source].value].first();
            let from = def.map_or(NONE, |&def| self.defining_block(def));
            self.operands.items[source].role = Role::Incoming { from };
        }
    }
}
