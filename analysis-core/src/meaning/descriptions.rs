//! What the IR says of each instruction, with all that follows from it under either model.

use alloc::vec::Vec;

use super::{Behavior, Constant, Description, Extent, Flags, Footprint, Op, OperandRole};
use super::{RegisterAccess, Semantics, Term, Type, constant_offset, derive};
use crate::code::InstKind;
use crate::function::{Body, NamedCode, Role};
use crate::index::{BitSet, Block, Buckets, Inst, Table, Value};
use crate::{Numbering, Sink};

pub(crate) struct Descriptions {
    pub(crate) behaviors: Table<Inst, Behavior>,
    /// All that any instruction may do.
    pub(crate) anywhere: Behavior,
    /// The operands whose poison the instruction is certain to pass on.
    pub(crate) passed: Buckets<Inst, Value>,
    /// The operands that must be sound whenever their block gets as far as their instruction.
    pub(crate) demands: Vec<(Inst, Value, OperandRole)>,
    /// The parameters of entries that nothing is promised about.
    pub(crate) unknown_arguments: Vec<Value>,
    /// Filled in only if there are any.
    registers: Buckets<Inst, RegisterAccess>,
}

impl Descriptions {
    pub(crate) fn read<C: Semantics + ?Sized>(
        code: &C,
        named: &NamedCode<C::InstNumbering, C::ValueNumbering>,
    ) -> Self {
        let NamedCode { insts, values, body } = named;
        let mut this = Self {
            behaviors: Table::with_capacity(insts.len()),
            passed: Buckets::with_capacity(insts.len()),
            demands: Vec::with_capacity(insts.len()),
            anywhere: Behavior::PURE,
            unknown_arguments: Vec::new(),
            registers: Buckets::default(),
        };
        let arguments = body.flow.entries.iter().flat_map(|&entry| body.parameters(entry));
        let is_unknown = |&&value: &&Value| !code.is_well_defined_argument(values.id(value));
        this.unknown_arguments.extend(arguments.filter(is_unknown));
        // Those of the values seen so far. One that is read before its definition has none.
        let mut extents = Table::filled(values.len(), None);
        for &entry in body.flow.entries.iter().filter(|&&it| body.flow.incoming(it).is_empty()) {
            body.parameters(entry)
                .iter()
                .for_each(|&it| extents[it] = code.argument(values.id(it)).extent);
        }

        let (mut it, mut registers) =
            (Description { is_brief: true, ..Description::default() }, Sink::new());
        // The block that has had a terminator, so that the rest of it may be skipped.
        let mut leaving = None;
        for (inst, &id) in insts.numbers().zip(&insts.ids) {
            it.clear();
            code.describe(id, &mut it);
            let result = || body.results_of(inst).next();
            let extent = extent_of(&it, |value| extents[values.number(value)?]);
            let is_freeable =
                extent.is_some_and(|extent| extent.may_be_freed) && it.op() == Op::Load;
            if extent.is_some() && it.op() != Op::Load && !body.definitions().has_several() {
                result().into_iter().for_each(|result| extents[result] = extent);
            }
            let ty = || result().map_or(Type::UNKNOWN, |result| code.value_type(values.id(result)));
            let Description { head, operands, roles, .. } = &mut it;
            let give = |at: usize, role| roles.extend(operands[at].value().map(|it| (it, role)));
            let mut behavior = derive(*head, &operands[..], ty, extent.is_some(), give);
            behavior |= it.flaws_passed() | Behavior::UNDEFINED_AFTER_FREE.when(is_freeable);
            let block = body.block_of(inst);
            let (is_plain, is_late) = (body.kind(inst) == InstKind::Plain, leaving == Some(block));
            for &((value, role), _) in it.roles.items.iter().filter(|_| is_plain) {
                let value = values.number(value);
                if role != OperandRole::PassesPoison {
                    behavior |= Behavior::DEMANDS;
                    this.demands
                        .extend(value.filter(|_| !is_late).map(|value| (inst, value, role)));
                } else if !behavior.intersects(Behavior::STOPS) {
                    // An instruction that stops has no result to be poison.
                    this.passed.items.extend(value);
                }
            }
            this.add(behavior, !is_plain || is_late);
            leaving = if behavior.contains(Behavior::TERMINATOR) { Some(block) } else { leaving };
            registers.tag = inst.0;
            code.registers(id, &mut registers);
        }
        if !registers.items.is_empty() {
            let accesses = registers.items.iter().map(|&(access, inst)| (Inst(inst), access));
            this.registers.refill(insts.len(), accesses);
        }
        this.follow_frees(body);
        this
    }

    #[inline]
    fn add(&mut self, mut behavior: Behavior, is_pinned: bool) {
        if behavior.contains(Behavior::FREEZE) {
            behavior |= Behavior::WELL_DEFINED_RESULT | Behavior::NONDETERMINISTIC;
        }
        if is_pinned {
            behavior |= Behavior::PINNED;
        }
        self.behaviors.push(behavior);
        self.anywhere |= behavior;
        self.passed.close();
    }

    /// Marks each instruction that is `UNDEFINED_AFTER_FREE` and that a path from a free reaches.
    fn follow_frees(&mut self, body: &Body) {
        if !self.anywhere.contains(Behavior::FREES_MEMORY | Behavior::UNDEFINED_AFTER_FREE) {
            return;
        }
        let frees = self.behaviors.iter().filter(|(_, it)| it.contains(Behavior::FREES_MEMORY));
        let mut pending: Vec<Block> = frees.map(|(inst, _)| body.block_of(inst)).collect();
        pending.dedup();
        let mut starts_freed = BitSet::new(body.flow.block_count());
        while let Some(block) = pending.pop() {
            pending.extend(body.flow.successors(block).filter(|&to| starts_freed.insert(to)));
        }
        for block in body.flow.blocks() {
            let mut is_freed = starts_freed.contains(block);
            for behavior in &mut self.behaviors.items[body.insts(block).range()] {
                if is_freed && behavior.contains(Behavior::UNDEFINED_AFTER_FREE) {
                    *behavior |= Behavior::FOLLOWS_FREE;
                }
                is_freed |= behavior.contains(Behavior::FREES_MEMORY);
            }
        }
    }

    #[inline]
    pub(crate) fn behavior(&self, inst: Inst) -> Behavior {
        self.behaviors[inst]
    }

    #[inline]
    pub(crate) fn has_registers(&self) -> bool {
        !self.registers.items.is_empty()
    }

    #[inline]
    pub(crate) fn footprint(&self, inst: Inst) -> Footprint<'_> {
        let registers = if self.has_registers() { &self.registers[inst] } else { &[] };
        Footprint { behavior: self.behavior(inst), registers }
    }
}

/// The bytes that lie at the address that an instruction makes, or that it loads from, if the load
/// stays within them. `known` gives those at a value.
#[inline]
fn extent_of<V: Copy>(it: &Description<V>, known: impl Fn(V) -> Option<Extent>) -> Option<Extent> {
    let base = || match it.operands.first()? {
        Term::Value(value) => known(*value),
        Term::Constant(Constant::Pointer(pointer)) => pointer.extent?.advance(pointer.offset),
        Term::Constant(_) => None,
    };
    let (access, behavior) = (&it.detail.access, it.head.behavior);
    match it.op() {
        Op::Slot => {
            let mut extent = Extent::new(access.size.into(), access.align.into());
            extent.may_be_freed = behavior != Behavior::PURE || it.flags().contains(Flags::ESCAPED);
            Some(extent)
        }
        Op::Copy => base(),
        Op::Offset => {
            // The steps of one with several could leave the object and come back.
            let is_forward = |term: &Term<V>| {
                term.constant().and_then(Constant::as_int).is_some_and(|n| !n.is_negative())
            };
            let extent = base().filter(|_| it.operands[1..].iter().all(is_forward))?;
            extent.advance(constant_offset(&it.operands[..])?)
        }
        Op::Load if !behavior.contains(Behavior::UNDEFINED_BEHAVIOR) => {
            let extent = base()?.advance(access.offset.into())?;
            let fits = (1..=extent.size).contains(&access.size);
            (fits && u64::from(access.align) <= extent.align()).then_some(extent)
        }
        _ => None,
    }
}

impl<I: Numbering, V: Numbering> NamedCode<I, V> {
    /// Fills `out` for `inst`, with the operands of an opaque instruction that lists none.
    #[inline]
    pub(crate) fn describe<C>(&self, code: &C, inst: Inst, out: &mut Description<V::Id>)
    where
        C: Semantics<Inst = I::Id, Value = V::Id> + ?Sized,
    {
        out.clear();
        code.describe(self.insts.id(inst), out);
        if out.op() == Op::Opaque && out.operands.is_empty() {
            let uses = self.body.operands_of(inst).iter().filter(|op| op.role == Role::Use);
            out.operands
                .extend(uses.filter_map(|op| Some(Term::Value(self.values.id(op.value()?)))));
        }
    }
}
