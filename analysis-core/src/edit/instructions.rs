//! The instructions of the working copy: what they are, and making, changing and removing them.

use alloc::vec::Vec;
use core::iter;

use super::editor::{Definition, Extra, InstData, State};
use super::{Block, Editor, Inst, Value};
use crate::index::Packed;
use crate::meaning::{Access, Behavior, Constant, Detail, Flags, Folding, Footprint, Head, Op};
use crate::meaning::{Operands, Term, Type, derive, fold};

/// The operands of one instruction.
pub(super) struct OperandsOf<'e>(&'e Editor, &'e [Value]);

impl Operands for OperandsOf<'_> {
    #[inline]
    fn count(&self) -> usize {
        self.1.len()
    }

    #[inline]
    fn constant(&self, index: usize) -> Option<&Constant> {
        self.0.constant(self.0.resolve(*self.1.get(index)?))
    }
}

/// Queries.
impl Editor {
    /// A bound on the indices of instructions.
    pub fn inst_count(&self) -> usize {
        self.insts.len()
    }

    /// The instructions and debug records of `block`, in order.
    #[inline]
    pub fn lines(&self, block: Block) -> impl Iterator<Item = Inst> + Clone {
        iter::successors(self.blocks[block].first.get(), |&inst| self.insts[inst].next.get())
    }

    /// The instructions of `block`, in order. The last is its terminator.
    #[inline]
    pub fn instructions_of(&self, block: Block) -> impl Iterator<Item = Inst> + Clone {
        self.lines(block).filter(|&inst| !self.op(inst).is_record())
    }

    /// Every instruction in layout order, as a list that stays as it is while you edit.
    pub fn all_instructions(&self) -> Vec<Inst> {
        let mut all = Vec::with_capacity(self.insts.len());
        self.layout().for_each(|block| all.extend(self.instructions_of(block)));
        all
    }

    /// The instruction after `inst` in its block.
    #[inline]
    pub fn next(&self, inst: Inst) -> Option<Inst> {
        let after = iter::successors(self.insts[inst].next.get(), |&it| self.insts[it].next.get());
        after.into_iter().find(|&inst| !self.op(inst).is_record())
    }

    /// The instruction before `inst` in its block.
    #[inline]
    pub fn previous(&self, inst: Inst) -> Option<Inst> {
        let before =
            iter::successors(self.insts[inst].previous.get(), |&it| self.insts[it].previous.get());
        before.into_iter().find(|&inst| !self.op(inst).is_record())
    }

    /// The last instruction of `block`.
    #[inline]
    pub fn terminator(&self, block: Block) -> Inst {
        self.blocks[block].last.get().expect("the block is not in the function")
    }

    /// The first line of `block` that code may be put before. It has none if its terminator must lead it.
    pub fn start(&self, block: Block) -> Option<Inst> {
        self.lines(block).find(|&line| !self.leads_block(line))
    }

    #[inline]
    pub(super) fn leads_block(&self, inst: Inst) -> bool {
        self.insts[inst].head.behavior.contains(Behavior::LEADS_BLOCK)
    }

    /// Whether `inst` has been removed.
    #[inline]
    pub fn is_removed(&self, inst: Inst) -> bool {
        self.insts[inst].block.get().is_none()
    }

    /// The block that holds `inst`.
    #[inline]
    pub fn block_of(&self, inst: Inst) -> Block {
        self.insts[inst].block.get().expect("the instruction has been removed")
    }

    /// What `inst` is.
    #[inline]
    pub fn op(&self, inst: Inst) -> Op {
        self.insts[inst].head.op
    }

    /// The flags of `inst`.
    #[inline]
    pub fn flags(&self, inst: Inst) -> Flags {
        self.insts[inst].head.flags
    }

    /// The bytes that `inst` accesses.
    #[inline]
    pub fn access(&self, inst: Inst) -> &Access {
        &self.extra(inst).detail.access
    }

    /// The key of an opaque instruction.
    #[inline]
    pub fn key(&self, inst: Inst) -> Option<u64> {
        self.extra(inst).detail.key
    }

    #[inline]
    pub(super) fn extra(&self, inst: Inst) -> &Extra {
        &self.extras[self.insts[inst].extra as usize]
    }

    /// The operands of `inst`, in the order of its [`Op`]. What it passes to joins is not among them.
    #[inline]
    pub fn operands_of(
        &self,
        inst: Inst,
    ) -> impl ExactSizeIterator<Item = Value> + DoubleEndedIterator + Clone {
        self.pool[self.insts[inst].operands()].iter().map(|&value| self.resolve(value))
    }

    /// How many operands `inst` has.
    #[inline]
    pub fn operand_count(&self, inst: Inst) -> usize {
        self.insts[inst].operand_count as usize
    }

    /// The operand of `inst` at `index`.
    #[inline]
    pub fn operand(&self, inst: Inst, index: usize) -> Value {
        self.resolve(self.pool[self.insts[inst].operands()][index])
    }

    /// The operands of `inst`, if it has `N`.
    #[inline]
    pub fn operand_array<const N: usize>(&self, inst: Inst) -> Option<[Value; N]> {
        let operands: [Value; N] = self.pool[self.insts[inst].operands()].try_into().ok()?;
        Some(operands.map(|value| self.resolve(value)))
    }

    /// The values that `inst` defines.
    #[inline]
    pub fn results(&self, inst: Inst) -> &[Value] {
        &self.pool[self.insts[inst].results()]
    }

    /// The result of `inst`, if it has just one.
    #[inline]
    pub fn result(&self, inst: Inst) -> Option<Value> {
        if let &[only] = self.results(inst) { Some(only) } else { None }
    }

    /// What `inst` may do, by its description alone. The analyses may know better.
    #[inline]
    pub fn behavior_of(&self, inst: Inst) -> Behavior {
        let data = &self.insts[inst];
        if data.head.op.is_opaque() {
            return data.head.behavior | self.flaws_of_opaque(inst);
        }
        let ty = || self.results(inst).first().map_or(Type::UNKNOWN, |&result| self.ty(result));
        derive(data.head, &self.constant_operands(inst), ty, false, |_, _| {})
    }

    #[inline]
    pub(super) fn constant_operands(&self, inst: Inst) -> OperandsOf<'_> {
        OperandsOf(self, &self.pool[self.insts[inst].operands()])
    }

    /// What the constants that have replaced operands add to an opaque instruction.
    pub(super) fn flaws_of_opaque(&self, inst: Inst) -> Behavior {
        let constants = self.operands_of(inst).filter_map(|operand| self.constant(operand));
        let flaws = constants.map(Constant::behavior).fold(Behavior::PURE, Behavior::union);
        let has_roles = !self.extra(inst).roles.is_empty();
        flaws | Behavior::UNDEFINED_BEHAVIOR.when(flaws != Behavior::PURE && has_roles)
    }

    /// Whether `inst`, which is no terminator, may go if nothing reads its results.
    #[inline]
    pub fn is_removable(&self, inst: Inst) -> bool {
        let head = self.insts[inst].head;
        // Of the operands, only a divisor can matter.
        let behavior = match head.op {
            Op::UDiv | Op::SDiv | Op::URem | Op::SRem => self.behavior_of(inst),
            _ => derive(head, &[] as &[Term<Value>], || Type::UNKNOWN, false, |_, _| {}),
        };
        Footprint { behavior, registers: &[] }.is_removable()
    }

    /// The constant that may replace the result of `inst` at `index`, given its constant operands.
    pub fn fold(&self, inst: Inst, index: usize) -> Option<Constant> {
        let (Head { op, flags, .. }, ty) =
            (self.insts[inst].head, self.ty(*self.results(inst).get(index)?));
        let operand = |index| self.constant(self.operand(inst, index)).copied();
        let Detail { key: Some(key), folding: Some(folding), .. } = self.extra(inst).detail else {
            return fold(op, flags, ty, index, operand).or_else(|| match op {
                Op::Extract(field) => {
                    self.constant_field(self.operand(inst, 0), field).filter(|it| it.ty() == ty)
                }
                _ => None,
            });
        };
        let mut operands: Vec<_> =
            (0..self.operand_count(inst)).map(operand).collect::<Option<_>>()?;
        operands.extend(self.result(inst).is_none().then(|| Constant::int(32, index as i128)));
        folding(key, ty, &operands)
    }
}

/// Edits. Each takes time in proportion to the operands.
impl Editor {
    /// Whether the IR can make `op` with these `flags`, for a result of type `ty`.
    #[inline]
    pub fn can_make(&self, op: Op, flags: Flags, ty: Type) -> bool {
        (self.target.can_make)(op, flags, ty)
    }

    /// Whether a new `op` may have these `operands`. Few IRs can add more than one thing to a pointer.
    #[inline]
    fn can_take(&self, op: Op, operands: &[Value]) -> bool {
        match *operands {
            [_, offset, _, _] if op == Op::Offset => {
                self.int(offset).is_some_and(|it| it.is_zero())
            }
            _ => op != Op::Offset || operands.len() <= 2,
        }
    }

    /// Puts a new operation before `next`, and returns its result, unless the IR cannot make it.
    ///
    /// # Panics
    ///
    /// If `op` does not take so many operands, or `next` must lead its block.
    pub fn build(
        &mut self,
        next: Inst,
        op: Op,
        flags: Flags,
        ty: Type,
        operands: &[Value],
    ) -> Option<Value> {
        let head = Head::new(op, flags);
        let is_allowed = self.can_make(op, flags, ty) && self.can_take(op, operands);
        let inst = is_allowed.then(|| self.insert(next, head, Some(ty), operands))?;
        self.result(inst)
    }

    /// Puts an [`Op::Assume`] of `condition` before `next`, unless the IR cannot make one.
    pub fn build_assume(&mut self, next: Inst, condition: Value) -> Option<Inst> {
        let is_allowed = self.can_make(Op::Assume, Flags::NONE, self.ty(condition));
        is_allowed
            .then(|| self.insert(next, Head::new(Op::Assume, Flags::NONE), None, &[condition]))
    }

    /// Puts one of the IR's own operations before `next`. The IR knows it by its `key` when it is written
    /// back.
    pub fn build_opaque(
        &mut self,
        next: Inst,
        (key, folding): (u64, Option<Folding>),
        behavior: Behavior,
        ty: Option<Type>,
        operands: &[Value],
    ) -> Inst {
        let inst = self.insert(
            next,
            Head { behavior, ..Head::new(Op::Opaque, Flags::NONE) },
            ty,
            operands,
        );
        self.set_detail(inst, Detail { key: Some(key), folding, ..Detail::default() });
        inst
    }

    /// Makes `inst`, which has one result and is no terminator, another operation with the same result,
    /// unless the IR cannot make that.
    pub fn rebuild(&mut self, inst: Inst, op: Op, flags: Flags, operands: &[Value]) -> bool {
        let is_plain = self.terminator(self.block_of(inst)) != inst && !self.leads_block(inst);
        let is_allowed = is_plain
            && self.can_take(op, operands)
            && self.result(inst).is_some_and(|it| self.can_make(op, flags, self.ty(it)));
        if is_allowed {
            self.become_new(inst, op, flags, operands);
        }
        is_allowed
    }

    /// Makes the operand of `inst` at `index` read `value`.
    ///
    /// # Panics
    ///
    /// If the IR described that operand as a constant, which may be part of the instruction.
    pub fn set_operand(&mut self, inst: Inst, index: usize, value: Value) {
        let (place, value) =
            (self.insts[inst].operands().nth(index).expect("no such operand"), self.resolve(value));
        let (old, is_new) = (self.pool[place], self.insts[inst].state == State::New);
        assert!(is_new || self.constant(old).is_none(), "a described constant cannot be changed");
        if !self.op(inst).is_record() {
            self.release(old);
            self.acquire(value);
        }
        self.pool[place] = if is_new { value } else { self.as_read(value) };
        self.changed();
    }

    /// What stands in the pool for `value`, in an operand that was no constant when it was read. That
    /// tells a writer which operands to respell.
    pub(super) fn as_read(&mut self, value: Value) -> Value {
        if self.constant(value).is_none() {
            return value;
        }
        let stand_in = self.add_value(self.ty(value), Definition::None);
        *self.values[stand_in].forward.get_mut() = value.0;
        stand_in
    }

    /// Wherever `inst` reads a value for which `with` has an answer, makes it read that instead. What it
    /// passes to joins stays.
    pub fn replace_uses(&mut self, inst: Inst, with: impl Fn(Value) -> Option<Value>) {
        for index in 0..self.operand_count(inst) {
            let old = self.operand(inst, index);
            if let Some(new) = with(old).filter(|&new| new != old && self.constant(old).is_none()) {
                self.set_operand(inst, index, new);
            }
        }
    }

    /// Drops from `inst` those of `flags` that are [promises](Flags::PROMISES).
    pub fn drop_promises(&mut self, inst: Inst, flags: Flags) {
        let head = self.insts[inst].head;
        self.weaken(inst, Head { flags: head.flags.without(flags & Flags::PROMISES), ..head });
    }

    /// Drops the [local promises](crate::meaning::Semantics::local_promises) of `inst`.
    pub fn drop_local_promises(&mut self, inst: Inst) {
        let head = self.insts[inst].head;
        self.drop_tags(inst);
        self.weaken(
            inst,
            Head { behavior: head.behavior.without(Behavior::LOCAL_PROMISES), ..head },
        );
    }

    /// Drops the promises of `kept` that `other` lacks, so that it can stand for that.
    pub fn share_promises(&mut self, kept: Inst, other: Inst) {
        let (own, other) = (self.insts[kept].head, self.insts[other].head);
        let is_alike =
            !own.flags.contains(Flags::ANNOTATED) || own.annotations == other.annotations;
        self.drop_promises(kept, Flags::PROMISES.without(other.flags.when(is_alike)));
    }

    fn weaken(&mut self, inst: Inst, head: Head) {
        let data = &mut self.insts[inst];
        if data.head != head {
            (data.head, data.state) = (head, data.state.max(State::Weakened));
            self.changed();
        }
    }

    /// Replaces the one result of `inst` by `with`, and removes `inst`.
    pub fn replace_instruction(&mut self, inst: Inst, with: Value) {
        self.replace_value(self.result(inst).expect("the instruction has one result"), with);
        self.remove_instruction(inst);
    }

    /// Removes `inst`. Nothing may go on reading its results.
    ///
    /// # Panics
    ///
    /// If it is a terminator.
    pub fn remove_instruction(&mut self, inst: Inst) {
        assert!(self.terminator(self.block_of(inst)) != inst, "a terminator cannot be removed");
        self.discard(inst);
    }

    /// Moves `inst` to just before `next`.
    ///
    /// # Panics
    ///
    /// If `inst` is a terminator, or `next` must lead its block.
    pub fn move_before(&mut self, inst: Inst, next: Inst) {
        assert!(
            self.terminator(self.block_of(inst)) != inst && inst != next,
            "the instruction cannot move there"
        );
        self.unlink(inst);
        self.link_before(inst, next);
    }

    /// Moves each instruction, in this order, to just before the terminator of the block beside it.
    pub fn move_instructions(&mut self, moves: &[(Inst, Block)]) {
        moves.iter().for_each(|&(inst, block)| self.move_before(inst, self.terminator(block)));
    }
}

/// Primitives.
impl Editor {
    pub(super) fn set_detail(&mut self, inst: Inst, detail: Detail) {
        self.set_extra(inst, Extra { detail, ..Extra::default() });
    }

    pub(super) fn set_extra(&mut self, inst: Inst, extra: Extra) {
        self.insts[inst].extra = self.extras.len() as u32;
        self.extras.push(extra);
    }

    /// A new instruction before `next`, whose place in the source it takes.
    pub(super) fn insert(
        &mut self,
        next: Inst,
        head: Head,
        ty: Option<Type>,
        operands: &[Value],
    ) -> Inst {
        let inst = self.create(head, ty, operands);
        let InstData { origin, frame, .. } = self.insts[next];
        (self.insts[inst].origin, self.insts[inst].frame) = (origin, frame);
        self.link_before(inst, next);
        inst
    }

    /// A new instruction that is in no block yet.
    pub(super) fn create(&mut self, mut head: Head, ty: Option<Type>, operands: &[Value]) -> Inst {
        assert!(head.op.takes(operands.len()), "the operation takes another number of operands");
        head.behavior |= Behavior::WELL_DEFINED_RESULT.when(!self.target.has_poison);
        let (start, inst) = (self.pool.len(), self.insts.end());
        let result = ty.map(|ty| self.add_value(ty, Definition::Result(inst)));
        self.pool.extend(result);
        self.push_operands(head.op, operands);
        self.push_inst(head, start, result.is_some().into(), State::New)
    }

    fn push_operands(&mut self, op: Op, operands: &[Value]) {
        for &operand in operands {
            let value = if op.is_record() { operand } else { self.acquire(operand) };
            self.pool.push(value);
        }
    }

    /// Adds the instruction whose results and operands the pool holds from `start` on.
    #[inline]
    pub(super) fn push_inst(
        &mut self,
        head: Head,
        start: usize,
        result_count: u16,
        state: State,
    ) -> Inst {
        let operand_count = (self.pool.len() - start) as u32 - u32::from(result_count);
        let (block, previous, next, origin, frame, extra, copy) = Default::default();
        let start = start as u32;
        self.insts.push(InstData {
            head,
            start,
            result_count,
            state,
            is_read: false,
            operand_count,
            extra,
            block,
            previous,
            next,
            origin,
            frame,
            copy,
        })
    }

    pub(super) fn become_new(&mut self, inst: Inst, op: Op, flags: Flags, operands: &[Value]) {
        assert!(op.takes(operands.len()), "the operation takes another number of operands");
        let start = self.pool.len() as u32;
        self.pool.extend_from_within(self.insts[inst].results());
        self.push_operands(op, operands);
        self.release_operands(inst);
        let (mut head, operand_count) = (Head::new(op, flags), operands.len() as u32);
        head.behavior |= Behavior::WELL_DEFINED_RESULT.when(!self.target.has_poison);
        self.insts[inst] = InstData {
            head,
            start,
            operand_count,
            state: State::New,
            extra: 0,
            ..self.insts[inst]
        };
        self.changed();
    }

    #[inline]
    fn release_operands(&mut self, inst: Inst) {
        if !self.op(inst).is_record() {
            self.insts[inst].operands().for_each(|place| self.release(self.pool[place]));
        }
    }

    #[inline]
    pub(super) fn discard(&mut self, inst: Inst) {
        self.release_operands(inst);
        self.unlink(inst);
        self.changed();
    }

    pub(super) fn link_before(&mut self, inst: Inst, next: Inst) {
        assert!(!self.leads_block(next), "nothing may stand before that instruction");
        self.link(inst, self.block_of(next), self.insts[next].previous, Packed::some(next));
        self.changed();
    }

    #[inline]
    pub(super) fn append(&mut self, inst: Inst, block: Block) {
        self.link(inst, block, self.blocks[block].last, Packed::NONE);
    }

    #[inline]
    fn link(&mut self, inst: Inst, block: Block, previous: Packed<Inst>, next: Packed<Inst>) {
        let (data, ends) = (&mut self.insts[inst], &mut self.blocks[block]);
        (data.block, data.previous, data.next) = (Packed::some(block), previous, next);
        *previous.get().map_or(&mut ends.first, |it| &mut self.insts[it].next) = Packed::some(inst);
        *next.get().map_or(&mut ends.last, |it| &mut self.insts[it].previous) = Packed::some(inst);
    }

    /// The instruction keeps its links, so that a walk can go on from it.
    #[inline]
    pub(super) fn unlink(&mut self, inst: Inst) {
        let (block, InstData { previous, next, .. }) = (self.block_of(inst), self.insts[inst]);
        let ends = &mut self.blocks[block];
        *previous.get().map_or(&mut ends.first, |it| &mut self.insts[it].next) = next;
        *next.get().map_or(&mut ends.last, |it| &mut self.insts[it].previous) = previous;
        self.insts[inst].block = Packed::NONE;
    }
}
