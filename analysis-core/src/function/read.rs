//! The only reader of [`Code`].

use alloc::vec::Vec;

use super::body::{ArgumentData, BlockData, InstData};
use super::{Body, NamedCode, Op, Role, Snapshot};
use crate::code::{Code, InstKind, Operand};
use crate::index::{Block, Index, Inst, Packed, Site, Span, Value, clear_for};
use crate::names::{Id, Names};
use crate::support::{push_if, select};
use crate::{Numbering, Sink};

/// How many instructions write their operands before those are numbered. Most have two or three,
/// and the end of a loop over so few is a mispredicted branch.
const BATCH: usize = 32;

/// The buffers that reading needs, for results that can be recomputed to keep.
#[derive(Clone, Default)]
pub(crate) struct Reader<B: Numbering, I: Numbering, V: Numbering> {
    blocks: Sink<Id<B>>,
    /// Tagged with their blocks, as are the instructions.
    parameters: Sink<Id<V>>,
    insts: Sink<Id<I>>,
    /// Tagged with their instructions.
    operands: Sink<Operand<Id<B>, Id<V>>>,
    /// The inputs of phis that come from the block of their definition.
    sources: Vec<Site>,
}

impl<B: Numbering, I: Numbering, V: Numbering> Reader<B, I, V> {
    /// Makes `snapshot` that of `code`, and returns its body for the caller to prepare.
    pub(crate) fn read<'s, C>(
        &mut self,
        code: &C,
        snapshot: &'s mut Snapshot<B, I, V>,
    ) -> &'s mut Body
    where
        C: Code<Block = B::Id, Inst = I::Id, Value = V::Id> + ?Sized,
        C: Code<Numbering = B, InstNumbering = I, ValueNumbering = V>,
    {
        let (blocks, named) = snapshot.restart();
        named.body.flow.restart().read(code, blocks, &mut self.blocks);
        self.list_contents(code, blocks, &mut named.body);
        self.make_room(named);
        // Values are numbered as they first appear, so parameters take turns with instructions.
        let mut next = Inst(0);
        for index in 0..self.parameters.items.len() {
            let (parameter, block) = self.parameters.items[index];
            let first = named.body.insts(Block(block)).start;
            if next < first {
                self.read_instructions(code, Span::new(next, first), blocks, named);
                next = first;
            }
            named.body.parameters.push(named.values.intern_without_branch(parameter));
        }
        self.read_instructions(code, Span::of(next.index()..self.insts.items.len()), blocks, named);
        named.body.value_count = named.values.len();
        if !self.sources.is_empty() {
            find_predecessors(&mut named.body, &self.sources);
        }
        &mut named.body
    }

    fn list_contents<C>(&mut self, code: &C, blocks: &Names<B, Block>, body: &mut Body)
    where
        C: Code<Block = B::Id, Inst = I::Id, Value = V::Id> + ?Sized,
    {
        let Self { parameters, insts, .. } = self;
        // A guess that saves regrowing in small functions, where that would be much of the cost.
        clear_for(&mut insts.items, 32 + 8 * blocks.len().min(1 << 12));
        clear_for(&mut parameters.items, 8);
        body.blocks.refill(blocks.ids.iter().zip(0..).map(|(&block, tag)| {
            let (first_parameter, first_inst) = (parameters.items.len(), insts.items.len());
            (parameters.tag, insts.tag) = (tag, tag);
            code.parameters(block, parameters);
            code.instructions(block, insts);
            BlockData {
                parameters: Span::of(first_parameter..parameters.items.len()),
                insts: Span::of(first_inst..insts.items.len()),
                phis_end: Inst::new(first_inst),
            }
        }));
    }

    fn make_room(&mut self, NamedCode { insts, values, body }: &mut NamedCode<I, V>) {
        let (inst_count, parameter_count) = (self.insts.items.len(), self.parameters.items.len());
        insts.refill(self.insts.items.iter().map(|&(id, _)| id), 0);
        assert!(insts.len() == inst_count, "`Code::instructions` wrote the same id twice");
        values.reset(inst_count + parameter_count + 1);
        clear_for(&mut body.parameters.items, parameter_count);
        clear_for(&mut body.insts.items, inst_count);
        clear_for(&mut body.operands.items, 2 * inst_count + inst_count / 2);
        clear_for(&mut body.results, inst_count + 1);
        clear_for(&mut self.operands.items, 3 * inst_count.min(BATCH));
        body.arguments.items.clear();
        body.has_early_results = false;
        body.derived.forget();
        self.sources.clear();
    }

    fn read_instructions<C>(
        &mut self,
        code: &C,
        span: Span<Inst>,
        blocks: &Names<B, Block>,
        NamedCode { values, body, .. }: &mut NamedCode<I, V>,
    ) where
        C: Code<Block = B::Id, Inst = I::Id, Value = V::Id> + ?Sized,
    {
        let Self { operands, sources, .. } = self;
        for batch in self.insts.items[span.range()].chunks(BATCH) {
            operands.items.clear();
            let (first_inst, first_site) = (body.insts.end(), body.operands.end());
            body.insts.items.extend(batch.iter().enumerate().map(|(at, &(id, block))| {
                let (inst, block, kind) = (first_inst.plus(at), Block(block), code.kind(id));
                if kind == InstKind::Phi {
                    body.blocks[block].phis_end = inst.plus(1);
                }
                let start = first_site.plus(operands.items.len());
                operands.tag = inst.0;
                code.operands(id, operands);
                InstData {
                    sites: Span::new(start, first_site.plus(operands.items.len())),
                    block,
                    kind,
                }
            }));
            number_operands(operands, blocks, values, body, sources);
        }
    }
}

/// Adds `operands`, each tagged with its instruction, to `body`.
#[inline(never)]
fn number_operands<B: Numbering, V: Numbering>(
    operands: &Sink<Operand<Id<B>, Id<V>>>,
    blocks: &Names<B, Block>,
    values: &mut Names<V, Value>,
    body: &mut Body,
    sources: &mut Vec<Site>,
) {
    let narrow = |index: usize| u32::try_from(index).unwrap_or(u32::MAX);
    // The instruction of the operand before, if that is a result.
    let mut writer = Packed::NONE;
    for &(operand, inst) in &operands.items {
        let (site, inst) = (body.operands.end(), Inst(inst));
        let mut number = |value| Packed::some(values.intern_without_branch(value));
        let (value, role, writes) = match operand {
            // Which of these two comes next cannot be guessed, so they share one path.
            Operand::Use(value) | Operand::Def(value) => {
                let writes = matches!(operand, Operand::Def(_));
                (number(value), select(writes, Role::Def, Role::Use), writes)
            }
            Operand::EarlyDef(value) => (number(value), Role::EarlyDef, true),
            Operand::EdgeDef { value, slot } => {
                (number(value), Role::EdgeDef { slot: narrow(slot) }, true)
            }
            Operand::Incoming { from, value } => {
                let role = Role::Incoming(blocks.number(from).into());
                (value.map_or(Packed::NONE, number), role, false)
            }
            Operand::Source(value) => {
                sources.push(site);
                (number(value), Role::Incoming(Packed::NONE), false)
            }
            Operand::Argument { slot, index, value } => {
                let data = ArgumentData { site, slot: narrow(slot), index: narrow(index) };
                let role = Role::Argument(body.arguments.push(data));
                (value.map_or(Packed::NONE, number), role, false)
            }
        };
        body.operands.push(Op { value, inst, role });
        push_if(&mut body.results, writes, site);
        body.has_early_results |= writer == Packed::some(inst);
        writer = select(writes, Packed::some(inst), Packed::NONE);
    }
}

fn find_predecessors(body: &mut Body, sources: &[Site]) {
    body.prepare_definitions();
    for &site in sources {
        let def = body.operands[site].value().and_then(|value| body.definitions()[value].first());
        body.operands[site].role = Role::Incoming(def.map(|def| def.block(body)).into());
    }
}
