//! Reads a function through [`Code`] once, and translates between its ids and our numbers.

use super::body::{Body, Def, Op, Role, Site, Unlinked};
use super::{Code, Definition, Operand, Point, Use};
use crate::graph::EdgeList;
use crate::id_map::{Id, IdMap};
use crate::numbering::NONE;
use crate::support::clear_for;
use crate::{Numbering, Sink};

#[derive(Clone, Default)]
pub(crate) struct Snapshot<B: Numbering, I: Numbering, V: Numbering> {
    pub(crate) blocks: IdMap<B>,
    pub(crate) insts: IdMap<I>,
    pub(crate) values: IdMap<V>,
    pub(crate) body: Body,
}

/// What reading needs besides, for results that can be recomputed to keep.
#[derive(Clone, Default)]
pub(super) struct Scratch<B: Numbering, I: Numbering, V: Numbering> {
    list: EdgeList,
    blocks: Sink<Id<B>>,
    insts: Sink<Id<I>>,
    values: Sink<Id<V>>,
    operands: Sink<Operand<Id<B>, Id<V>>>,
    unlinked: Unlinked,
}

impl<B: Numbering, I: Numbering, V: Numbering> Snapshot<B, I, V> {
    pub(crate) fn new<C>(code: &C) -> Self
    where
        C: Code<Block = B::Id, Inst = I::Id, Value = V::Id> + ?Sized,
        C: Code<Numbering = B, InstNumbering = I, ValueNumbering = V>,
    {
        let mut snapshot = Self::default();
        snapshot.refill(code, &mut Scratch::default());
        snapshot
    }

    pub(super) fn refill<C>(&mut self, code: &C, scratch: &mut Scratch<B, I, V>)
    where
        C: Code<Block = B::Id, Inst = I::Id, Value = V::Id> + ?Sized,
        C: Code<Numbering = B, InstNumbering = I, ValueNumbering = V>,
    {
        let Scratch { list, blocks, insts, values, operands, unlinked } = scratch;
        list.read(code, &mut self.blocks, blocks);
        self.restart(list);
        unlinked.sources.clear();
        for number in self.body.edges.blocks() {
            let block = self.blocks.id(number);
            for value in values.collect(|out| code.parameters(block, out)) {
                self.body.parameters.items.push(self.values.intern(value));
            }
            self.body.parameters.close();
            for inst in insts.collect(|out| code.instructions(block, out)) {
                let is_new = self.insts.intern(inst) as usize == self.body.blocks.len();
                assert!(is_new, "`Code::instructions` wrote the same id twice");
                self.body.blocks.push(number);
                self.body.kinds.items.push(code.kind(inst));
                for operand in operands.collect(|out| code.operands(inst, out)) {
                    if matches!(operand, Operand::Source(_)) {
                        unlinked.sources.push(self.body.operands.items.len());
                    }
                    self.push_operand(operand);
                }
                self.body.operands.close();
            }
            self.body.kinds.close();
        }
        self.body.link(self.values.len(), unlinked);
    }

    /// Leaves the graph of `list`, with no code in it.
    fn restart(&mut self, list: &EdgeList) {
        // A low guess at the size of the code still saves most of the regrowing in small functions.
        let (count, guess) = (list.vertex_count, 8 * list.vertex_count.min(1 << 12));
        self.insts.reset(guess);
        self.values.reset(guess);
        self.body.edges.refill(list);
        self.body.parameters.restart(count);
        self.body.kinds.restart(count);
        clear_for(&mut self.body.blocks, guess);
        self.body.operands.restart(2 * guess);
    }

    #[inline]
    fn push_operand(&mut self, operand: Operand<B::Id, V::Id>) {
        let narrow = |index: usize| u32::try_from(index).unwrap_or(NONE);
        let (value, role) = match operand {
            Operand::Use(value) => (Some(value), Role::Use),
            Operand::Def(value) => (Some(value), Role::Def),
            Operand::EarlyDef(value) => (Some(value), Role::EarlyDef),
            Operand::EdgeDef { value, slot } => (Some(value), Role::EdgeDef { slot: narrow(slot) }),
            Operand::Incoming { from, value } => {
                (value, Role::Incoming { from: self.blocks.number(from).unwrap_or(NONE) })
            }
            Operand::Source(value) => (Some(value), Role::Incoming { from: NONE }),
            Operand::Argument { slot, index, value } => {
                (value, Role::Argument { slot: narrow(slot), index: narrow(index) })
            }
        };
        let value = value.map_or(NONE, |value| self.values.intern(value));
        self.body.operands.items.push(Op { value, role });
    }

    pub(crate) fn point(&self, point: Point<B::Id, I::Id>) -> Option<Point<u32, u32>> {
        match point {
            Point::Start(block) => self.blocks.number(block).map(Point::Start),
            Point::Before(inst) => self.insts.number(inst).map(Point::Before),
            Point::After(inst) => self.insts.number(inst).map(Point::After),
            Point::End(block) => self.blocks.number(block).map(Point::End),
        }
    }

    pub(crate) fn definition(&self, def: Def) -> Definition<B::Id, I::Id> {
        match def {
            Def::Parameter { block, index } => {
                Definition::Parameter { block: self.blocks.id(block), index: index as usize }
            }
            Def::Result(site) => {
                let inst = self.insts.id(site.inst);
                match self.body.op(site).role {
                    Role::EdgeDef { slot } => Definition::Edge { inst, slot: slot as usize },
                    _ => Definition::Inst(inst),
                }
            }
        }
    }

    pub(crate) fn use_at(&self, site: Site) -> Use<B::Id, I::Id> {
        let from = self.body.op(site).incoming().filter(|&from| from != NONE);
        Use {
            inst: self.insts.id(site.inst),
            operand: site.operand as usize,
            incoming: from.map(|from| self.blocks.id(from)),
        }
    }
}
