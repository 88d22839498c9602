//! Reads a function through [`Code`] once, and translates between its ids and our numbers.

use alloc::vec::Vec;

use super::body::{Body, Def, Op, Role, Site};
use super::edges::Edges;
use super::lists::Lists;
use super::{Code, Definition, Operand, Point, Use};
use crate::id_map::IdMap;
use crate::numbering::NONE;
use crate::{Numbering, Sink};

#[derive(Clone)]
pub(crate) struct Snapshot<B: Numbering, I: Numbering, V: Numbering> {
    pub(crate) blocks: IdMap<B>,
    pub(crate) insts: IdMap<I>,
    pub(crate) values: IdMap<V>,
    pub(crate) body: Body,
}

impl<B: Numbering, I: Numbering, V: Numbering> Snapshot<B, I, V> {
    pub(crate) fn new<C>(code: &C) -> Self
    where
        C: Code<Numbering = B, InstNumbering = I, ValueNumbering = V> + ?Sized,
        B: Numbering<Id = C::Block>,
        I: Numbering<Id = C::Inst>,
        V: Numbering<Id = C::Value>,
    {
        let (blocks, edges) = Edges::read(code);
        // A low guess at the size of the code still saves most of the regrowing in small functions.
        let (count, guess) = (blocks.len(), 8 * blocks.len().min(1 << 12));
        let body = Body {
            edges,
            parameters: Lists::with_capacity(count),
            kinds: Lists::with_capacity(count),
            blocks: Vec::with_capacity(guess),
            operands: Lists::with_capacity(2 * guess),
            definitions: Lists::default(),
            uses: Lists::default(),
        };
        let mut this = Self { blocks, insts: IdMap::default(), values: IdMap::default(), body };
        this.insts.reset(guess);
        this.values.reset(guess);
        let (mut values, mut insts, mut operands) = (Sink::new(), Sink::new(), Sink::new());
        let mut sources = Vec::new();
        for number in this.body.edges.blocks() {
            let block = this.blocks.id(number);
            for value in values.collect(|out| code.parameters(block, out)) {
                this.body.parameters.items.push(this.values.intern(value));
            }
            this.body.parameters.close();
            for inst in insts.collect(|out| code.instructions(block, out)) {
                let is_new = this.insts.intern(inst) as usize == this.body.blocks.len();
                assert!(is_new, "`Code::instructions` wrote the same id twice");
                this.body.blocks.push(number);
                this.body.kinds.items.push(code.kind(inst));
                for operand in operands.collect(|out| code.operands(inst, out)) {
                    if matches!(operand, Operand::Source(_)) {
                        sources.push(this.body.operands.items.len());
                    }
                    this.push_operand(operand);
                }
                this.body.operands.close();
            }
            this.body.kinds.close();
        }
        this.body.link(this.values.len(), &sources);
        this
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
