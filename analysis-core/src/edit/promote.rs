//! Promoting stack slots to values.

use alloc::vec::Vec;

use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use super::editor::Definition;
use super::{Block, Editor, Inst, MOST_ADDED, Refusal, Value};
use crate::index::{Packed, Table};
use crate::meaning::{
    Behavior, Constant, Flags, Object, Op, Pointer, Record, Semantics, Type, constant_offset,
};
use crate::ssa::{Access, Construction, Method, Reaching, StandIn, Variables, construct_within};
use crate::{Cfg, Dense, Numbering, Sink};

impl Editor {
    /// Promotes the slots that are only loaded and stored, whole and with one type, as LLVM's `mem2reg`
    /// does. One whose address lies only in promoted slots is promoted too. Lifetime marks and
    /// [hints](Flags::HINT) hold none back.
    ///
    /// A debug record of a slot's address becomes one of its value, at each store and each new join.
    ///
    /// # Errors
    ///
    /// If that would add more than [`MOST_ADDED`] inputs of joins, or records. Nothing is then changed.
    pub fn promote_slots(&mut self, method: Method) -> Result<bool, Refusal> {
        self.promote_among(method, |_| true)
    }

    /// Like [`promote_slots`](Self::promote_slots), for the slots whose addresses are `wanted`.
    ///
    /// # Errors
    ///
    /// As for `promote_slots`.
    pub fn promote_among(
        &mut self,
        method: Method,
        wanted: impl Fn(Value) -> bool,
    ) -> Result<bool, Refusal> {
        self.promote(method, &wanted)
    }

    fn promote(&mut self, method: Method, wanted: &dyn Fn(Value) -> bool) -> Result<bool, Refusal> {
        let Some(slots) = Slots::new(self, wanted) else { return Ok(false) };
        let plan = construct_within(&slots, method, MOST_ADDED)
            .map_err(|_| Refusal::too_many("phi inputs"))?;
        let casts = slots.casts;
        self.apply_construction(&plan, |block| block, |_, value| value, &casts)?;
        Ok(!plan.promoted().is_empty())
    }

    /// The addresses of the slots that an entry makes, and then of those that constants name.
    pub fn slots(&self) -> impl Iterator<Item = Value> {
        let insts = self.entries.iter().flat_map(|&entry| self.instructions_of(entry));
        let made = insts.filter(|&inst| self.op(inst) == Op::Slot);
        made.filter_map(|inst| self.result(inst)).chain(self.named_slots())
    }

    /// The address that `inst` loads from, stores to or marks, if it does nothing else.
    #[inline]
    fn plain_address(&self, inst: Inst) -> Option<Value> {
        let is_ordinary = !self.insts[inst].head.behavior.intersects(Behavior::EFFECTS);
        let is_whole =
            || self.access(inst).offset == 0 && !self.flags(inst).contains(Flags::NARROW);
        match self.op(inst) {
            Op::Load if is_ordinary && is_whole() => Some(self.operand(inst, 0)),
            Op::Store if is_ordinary && is_whole() => Some(self.operand(inst, 1)),
            Op::LifetimeStart | Op::LifetimeEnd => Some(self.operand(inst, 0)),
            _ => None,
        }
    }

    /// `casts` are the instructions that only retype a pointer for marks and hints.
    pub(super) fn apply_construction<B: Copy, V: Numbering>(
        &mut self,
        plan: &Construction<B, V>,
        block: impl Fn(B) -> Block,
        value: impl Fn(&mut Self, V::Id) -> Value,
        casts: &[Inst],
    ) -> Result<(), Refusal> {
        if plan.promoted().is_empty() {
            return Ok(());
        }
        let variables: Vec<_> = plan.phis().iter().map(|phi| value(self, phi.variable)).collect();
        let promoted: Vec<_> = plan.promoted().iter().map(|&slot| value(self, slot)).collect();
        let reads: Vec<_> =
            plan.replacements().map(|(read, with)| (value(self, read), with)).collect();
        // For a promoted slot: a value with the type that it holds, or else itself.
        let mut likes = Table::filled(self.values.len(), Packed::NONE);
        promoted.iter().for_each(|&slot| likes[slot] = Packed::some(slot));
        for &(read, with) in &reads {
            if let Reaching::Phi(index) = with {
                likes[variables[index]] = Packed::some(read);
            }
        }
        let is_promoted = |value| likes.get(value).is_some_and(|like| like.get().is_some());
        let declared = self.declarations(is_promoted, &variables)?;

        let typed = |this: &Self, index: usize| {
            (this.ty(likes[variables[index]].or_out_of_bounds()), variables[index])
        };
        let joins = self.add_planned(plan.phis(), block, typed, &value);
        for (read, with) in reads {
            let with = self.reached(with, &joins, self.ty(read), &value);
            self.replace_value(read, with);
        }
        for &cast in casts {
            if is_promoted(self.operand(cast, 0)) {
                self.replace_instruction(cast, self.operand(cast, 0));
            }
        }
        for (&join, slot) in joins.iter().zip(&variables).rev().filter(|_| !declared.is_empty()) {
            if let Some((records, next)) =
                declared.get(slot).zip(self.home(join).and_then(|it| self.start(it)))
            {
                self.describe_value(records, join, next);
            }
        }
        for inst in self.all_instructions() {
            if let Some(slot) = self.plain_address(inst).filter(|&address| is_promoted(address)) {
                if let Some(records) = declared.get(&slot).filter(|_| self.op(inst) == Op::Store) {
                    self.describe_value(records, self.operand(inst, 0), inst);
                }
                self.remove_instruction(inst);
            } else if self.flags(inst).contains(Flags::HINT) {
                for index in 0..self.operand_count(inst) {
                    if is_promoted(self.operand(inst, index)) {
                        let poison =
                            self.intern(Constant::Poison(self.ty(self.operand(inst, index))));
                        self.set_operand(inst, index, poison);
                    }
                }
            }
        }
        for &slot in &promoted {
            declared
                .get(&slot)
                .into_iter()
                .flatten()
                .for_each(|&(record, _)| self.remove_instruction(record));
            self.definition(slot).into_iter().for_each(|inst| self.remove_instruction(inst));
        }
        Ok(())
    }

    /// The records of the address of each promoted slot, and whether each is the first with its key.
    fn declarations(
        &self,
        is_promoted: impl Fn(Value) -> bool,
        joined: &[Value],
    ) -> Result<Declarations, Refusal> {
        let (mut declared, mut seen) =
            (Declarations::default(), HashMap::<_, _, FxBuildHasher>::default());
        let lines = self.layout().filter(|_| self.has_records).flat_map(|block| self.lines(block));
        for record in lines.clone().filter(|&line| self.op(line) == Op::Record(Record::Address)) {
            if let Some([slot]) = self.operand_array(record).filter(|&[slot]| is_promoted(slot)) {
                let is_first =
                    self.key(record).is_none_or(|key| seen.insert((slot, key), ()).is_none());
                declared.entry(slot).or_default().push((record, is_first));
            }
        }
        declared.values_mut().for_each(|records| records.sort_by_key(|&(_, is_first)| !is_first));
        let stores =
            lines.filter(|&line| self.op(line) == Op::Store).map(|store| self.operand(store, 1));
        let places = stores.chain(joined.iter().copied()).filter_map(|slot| declared.get(&slot));
        let count: usize = places.map(|records| records.partition_point(|it| it.1)).sum();
        if count > MOST_ADDED { Err(Refusal::too_many("new lines")) } else { Ok(declared) }
    }

    /// Notes, before `next`, that the variables of `records` now hold `value`.
    fn describe_value(&mut self, records: &[(Inst, bool)], value: Value, next: Inst) {
        for &(record, _) in records.iter().take_while(|it| it.1) {
            let copy = self.copy_of(record);
            self.insts[copy].head.op = Op::Record(Record::Value);
            self.set_operand(copy, 0, value);
            self.link_before(copy, next);
        }
    }
}

type Declarations = HashMap<Value, Vec<(Inst, bool)>, FxBuildHasher>;

/// The slots of a function, as SSA construction sees them.
struct Slots<'e> {
    editor: &'e Editor,
    candidates: Vec<Value>,
    /// For a candidate, or a loaded address that may turn out to be one: itself. For a cast that only
    /// marks and hints read: the pointer that it retypes.
    addresses: Table<Value, Packed<Value>>,
    /// What each candidate holds: a type, how many bytes that is, and in which order.
    contents: Table<Value, Option<(Type, u32, Flags)>>,
    casts: Vec<Inst>,
}

impl<'e> Slots<'e> {
    /// `None` if there are none.
    fn new(editor: &'e Editor, wanted: &dyn Fn(Value) -> bool) -> Option<Self> {
        let mut candidates = Vec::from_iter(editor.slots());
        candidates.retain(|&slot| wanted(slot));
        let first = *candidates.first()?;
        let mut addresses = Table::filled(editor.values.len(), Packed::NONE);
        let mut contents = Table::filled(editor.values.len(), None);
        candidates.iter().for_each(|&slot| addresses[slot] = Packed::some(slot));
        // How often each value is read by a mark or a hint.
        let (mut hints, mut casts) = (HashMap::<_, usize, FxBuildHasher>::default(), Vec::new());
        for inst in editor.layout().flat_map(|block| editor.instructions_of(block)) {
            let op = editor.op(inst);
            if let (Op::Load | Op::Store, Some(address)) = (op, editor.plain_address(inst)) {
                let held = editor.result(inst).unwrap_or_else(|| editor.operand(inst, 0));
                let (ty, order) = (editor.ty(held), editor.flags(inst) & Flags::BYTE_ORDER);
                contents[address].get_or_insert((ty, editor.access(inst).size, order));
                if op == Op::Load && (matches!(ty, Type::Pointer(_)) || ty == editor.ty(first)) {
                    addresses[held] = Packed::some(held);
                }
            } else if matches!(op, Op::LifetimeStart | Op::LifetimeEnd)
                || editor.flags(inst).contains(Flags::HINT)
            {
                editor
                    .operands_of(inst)
                    .for_each(|operand| *hints.entry(operand).or_default() += 1);
            } else if op == Op::Bitcast
                || op == Op::Offset && constant_offset(&editor.constant_operands(inst)) == Some(0)
            {
                casts.push(inst);
            }
        }
        casts.retain(|&cast| {
            let (result, base) = (editor.results(cast)[0], editor.operand(cast, 0));
            let is_for_hints = addresses[base].get() == Some(base)
                && editor.use_count(result) == hints.get(&result).copied().unwrap_or(0);
            addresses[result] = is_for_hints.then_some(base).into();
            is_for_hints
        });
        candidates.retain(|&slot| {
            let access = editor.definition(slot).map(|inst| editor.access(inst));
            if let Some((ty, access)) = access.and_then(|access| Some((access.holds?, access))) {
                let (size, order) = contents[slot]
                    .map_or((access.size, editor.target.access_flags & Flags::BYTE_ORDER), |it| {
                        (it.1, it.2)
                    });
                contents[slot] = Some((ty, size, order));
                return true;
            }
            let named = if let Some(Constant::Pointer(pointer)) = editor.constant(slot) {
                pointer.extent
            } else {
                None
            };
            let room = access.map(|access| access.size).or(named.map(|extent| extent.size));
            contents[slot].is_none_or(|(_, size, _)| room.is_none_or(|room| size <= room))
        });
        Some(Self { editor, candidates, addresses, contents, casts })
    }

    #[inline]
    fn access(&self, inst: Inst, out: &mut Sink<Access<Value>>) {
        let editor = self.editor;
        let address = editor.plain_address(inst).and_then(|address| self.addresses[address].get());
        let is_alike = |address| {
            let shape = (editor.access(inst).size, editor.flags(inst) & Flags::BYTE_ORDER);
            // What goes through a loaded address is judged by its type alone.
            editor.definition(address).is_some_and(|it| editor.op(it) == Op::Load)
                || self.contents[address].is_some_and(|(_, size, order)| (size, order) == shape)
        };
        match (editor.op(inst), address) {
            (Op::Load, Some(address)) if is_alike(address) => {
                out.push(Access::Read { address, result: editor.results(inst)[0] })
            }
            (Op::Store, Some(address)) if is_alike(address) => {
                let value = editor.operand(inst, 0);
                let is_unset = matches!(editor.constant(value), Some(Constant::Undef(_)))
                    && self.fits(address, value);
                out.push(if is_unset {
                    Access::Unset { address }
                } else {
                    Access::Write { address, value }
                });
            }
            (Op::LifetimeStart | Op::LifetimeEnd, Some(address)) => {
                out.push(Access::Unset { address })
            }
            (Op::Bitcast | Op::Offset, _)
                if self.addresses[editor.results(inst)[0]].get().is_some() => {}
            _ if editor.flags(inst).contains(Flags::HINT) => {}
            _ => self.escapes(editor.operands_of(inst), out),
        }
    }

    #[inline]
    fn escapes(&self, values: impl Iterator<Item = Value>, out: &mut Sink<Access<Value>>) {
        out.extend(values.filter_map(|value| self.addresses[value].get()).map(Access::Escape));
    }
}

impl Editor {
    /// The slots that constants name, if all those constants are the same.
    fn named_slots(&self) -> Vec<Value> {
        let slot_of = |constant: &Constant| match *constant {
            Constant::Pointer(Pointer { object: Object::Slot(slot), offset, .. }) => {
                Some((slot, offset))
            }
            _ => None,
        };
        if !self.constants.iter().any(|constant| slot_of(constant).is_some()) {
            return Vec::new();
        }
        let used = self.values.indices().filter(|&value| self.use_count(value) > 0);
        let mut all: Vec<_> =
            used.filter_map(|value| Some((slot_of(self.constant(value)?)?, value))).collect();
        all.sort_unstable();
        let slots = all.chunk_by(|a, b| a.0.0 == b.0.0);
        slots
            .filter_map(|same| if let &[((_, 0), value)] = same { Some(value) } else { None })
            .collect()
    }
}

impl Cfg for Slots<'_> {
    type Block = Block;
    type Numbering = Dense<Block>;

    fn entries(&self, out: &mut Sink<Block>) {
        Cfg::entries(self.editor, out);
    }

    #[inline]
    fn successors(&self, block: Block, out: &mut Sink<Block>) {
        Cfg::successors(self.editor, block, out);
    }

    fn blocks(&self, out: &mut Sink<Block>) {
        Cfg::blocks(self.editor, out);
    }

    fn block_count_hint(&self) -> usize {
        self.editor.block_count()
    }
}

impl Variables for Slots<'_> {
    type Value = Value;
    type ValueNumbering = Dense<Value>;

    fn variables(&self, out: &mut Sink<Value>) {
        out.extend(&self.candidates);
    }

    fn accesses(&self, block: Block, out: &mut Sink<Access<Value>>) {
        self.editor.instructions_of(block).for_each(|inst| self.access(inst, out));
        self.editor.edges_from(block).for_each(|edge| self.escapes(self.editor.inputs(edge), out));
    }

    fn fits(&self, variable: Value, value: Value) -> bool {
        self.contents[variable].is_some_and(|(ty, ..)| ty == self.editor.ty(value))
            && (self.editor.can_join(value) || self.addresses[value].get().is_some())
    }

    /// Goes by what the definition itself promises, since what later uses prove may not hold on the
    /// path where the slot was left unset.
    fn stand_in(&self, value: Value) -> StandIn<Block> {
        let editor = self.editor;
        let is_sound = |inst| {
            let sound = Behavior::WELL_DEFINED_RESULT | Behavior::FREEZE;
            !editor.target.has_poison || editor.behavior_of(inst).intersects(sound)
        };
        match editor.values[value].definition {
            Definition::Constant(index)
                if editor.constants[index as usize].behavior() == Behavior::PURE =>
            {
                StandIn::Anywhere
            }
            Definition::Argument(_, _)
                if editor.entries.len() == 1 && editor.is_well_defined_argument(value) =>
            {
                StandIn::Anywhere
            }
            Definition::Result(inst) if is_sound(inst) && editor.next(inst).is_some() => {
                StandIn::Below(editor.block_of(inst))
            }
            _ => StandIn::Never,
        }
    }
}
