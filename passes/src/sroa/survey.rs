//! How each slot is accessed.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use hashbrown::HashMap;
use meetpoint::edit::{Editor, Inst, Value};
use meetpoint::meaning::{Behavior, Constant, Flags, Object, Op, Predicate, Record, Type};
use rustc_hash::FxBuildHasher;

use crate::builder::can_step;

/// A byte of a slot, which is named by its index in the survey.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) slot: usize,
    pub(super) offset: u32,
}

#[derive(Default)]
pub(super) struct Slot {
    /// Unless a constant names it.
    pub(super) inst: Option<Inst>,
    pub(super) size: u32,
    pub(super) align: u32,
    /// Whether anything is done with it that the pass cannot follow.
    pub(super) must_stay: bool,
    /// Whether it has an access that must be [normalised](super::normalize) first.
    pub(super) must_wait: bool,
    pub(super) is_copied_to_itself: bool,
    /// The bytes of its loads and stores, with their types.
    pub(super) fields: Vec<(Range<u32>, Type)>,
    /// The bytes of its copies and fills.
    pub(super) spans: Vec<Range<u32>>,
    /// That of all its loads and stores.
    pub(super) byte_order: Option<Flags>,
}

impl Slot {
    pub(super) fn can_split(&self) -> bool {
        !self.must_stay && !self.must_wait
    }
}

/// An instruction that reads the address of a slot, and can do without.
#[derive(Clone, Copy)]
pub(super) enum Use {
    /// It computes another address in the slot.
    Step(usize),
    /// A load or a store.
    Access(Place),
    /// A fill with a byte, of so many bytes.
    Fill(Place, u8, u32),
    /// A copy to the first place from the second, of which one may be in no slot.
    Copy([Option<Place>; 2], u32),
    /// A mark of its lifetime.
    Mark(usize),
    /// A compare with null, which the address of a slot that is split need never be.
    NullTest(usize),
    /// A debug record of a variable that starts there.
    Record(Place),
    /// A [hint](Flags::HINT) about any of its operands.
    Hint,
}

#[derive(Default)]
pub(super) struct Survey {
    pub(super) slots: Vec<Slot>,
    /// Definitions before uses.
    pub(super) uses: Vec<(Inst, Use)>,
    /// The loads and stores of tuples, with their slots.
    pub(super) tuples: Vec<(Inst, usize)>,
    /// The selects and joins that may hold an address in a slot, with that.
    pub(super) merges: Vec<(Value, usize)>,
    /// By value.
    places: Vec<Option<(u32, u32)>>,
    named: HashMap<u32, usize, FxBuildHasher>,
}

impl Survey {
    pub(super) fn new(editor: &Editor) -> Self {
        let mut this = Self { places: vec![None; editor.value_count()], ..Self::default() };
        let tree = editor.dominators();
        let dead = editor.layout().filter(|&block| !tree.is_reachable(block));
        for block in tree.reverse_postorder().iter().copied().chain(dead) {
            for inst in editor.lines(block) {
                // Code that never runs may read an address before its definition.
                let is_followed = tree.is_reachable(block) && this.follow(editor, inst);
                if !is_followed && !editor.op(inst).is_record() {
                    editor.operands_of(inst).for_each(|operand| this.keep(editor, operand));
                }
            }
            for edge in editor.edges_from(block) {
                for (input, &join) in editor.inputs(edge).zip(editor.joins(editor.target(edge))) {
                    match tree.is_reachable(block) {
                        true => this.merge(editor, input, join),
                        false => this.keep(editor, input),
                    }
                }
            }
        }
        this
    }

    fn add_slot(&mut self, inst: Option<Inst>, size: u32, align: u32, must_stay: bool) -> usize {
        let must_stay = must_stay || size == 0;
        self.slots.push(Slot { inst, size, align: align.max(1), must_stay, ..Slot::default() });
        self.slots.len() - 1
    }

    /// Where `value` points, if that is in a slot.
    #[inline]
    pub(super) fn place_of(&self, editor: &Editor, value: Value) -> Option<Place> {
        let Some(Constant::Pointer(pointer)) = editor.constant(value) else {
            let (slot, offset) = (*self.places.get(value.index())?)?;
            return Some(Place { slot: slot as usize, offset });
        };
        let Object::Slot(number) = pointer.object else { return None };
        let offset = pointer.offset.try_into().unwrap_or(u32::MAX);
        Some(Place { slot: *self.named.get(&number)?, offset })
    }

    /// Likewise, for a slot that may not have been met yet.
    #[inline]
    fn place(&mut self, editor: &Editor, value: Value) -> Option<Place> {
        if let Some(&Constant::Pointer(pointer)) = editor.constant(value) {
            let Object::Slot(number) = pointer.object else { return None };
            if !self.named.contains_key(&number) {
                let (size, align) = pointer.extent.map_or((0, 1), |it| (it.size, it.align()));
                let slot = self.add_slot(None, size, align as u32, false);
                self.named.insert(number, slot);
            }
        }
        self.place_of(editor, value)
    }

    #[inline]
    fn merge(&mut self, editor: &Editor, input: Value, merge: Value) {
        if let Some(Place { slot, .. }) = self.place(editor, input) {
            self.slots[slot].must_wait = true;
            self.merges.push((merge, slot));
        }
    }

    #[inline]
    fn keep(&mut self, editor: &Editor, value: Value) {
        if let Some(place) = self.place(editor, value) {
            self.slots[place.slot].must_stay = true;
        }
    }

    /// The place `bytes` further on, if `size` bytes there lie in the slot.
    pub(super) fn within(&self, place: Place, bytes: i64, size: u32) -> Option<Place> {
        let offset = u32::try_from(i64::from(place.offset).checked_add(bytes)?).ok()?;
        (offset.checked_add(size)? <= self.slots[place.slot].size)
            .then_some(Place { offset, ..place })
    }

    /// Notes what `inst` does with slots, and tells whether that is all that it does with them.
    #[inline]
    fn follow(&mut self, editor: &Editor, inst: Inst) -> bool {
        match editor.op(inst) {
            Op::Slot => {
                let is_fixed =
                    editor.is_entry(editor.block_of(inst)) && editor.flags(inst) == Flags::NONE;
                let access = editor.access(inst);
                let slot = self.add_slot(Some(inst), access.size, access.align, !is_fixed);
                self.places[editor.results(inst)[0].index()] = Some((slot as u32, 0));
            }
            Op::Select => {
                self.keep(editor, editor.operand(inst, 0));
                let result = editor.results(inst)[0];
                editor.operands_of(inst).skip(1).for_each(|arm| self.merge(editor, arm, result));
            }
            _ => match self.use_by(editor, inst) {
                Some(found) => self.uses.push((inst, found)),
                None => return false,
            },
        }
        true
    }

    #[inline]
    fn use_by(&mut self, editor: &Editor, inst: Inst) -> Option<Use> {
        let (op, operand) = (editor.op(inst), |index| editor.operand(inst, index));
        let number = |index| editor.int(operand(index));
        let length = || u32::try_from(number(2)?.to_u64()?).ok();
        let is_ordinary = || {
            !editor.behavior_of(inst).contains(Behavior::EFFECTS)
                && !editor.flags(inst).contains(Flags::NARROW)
        };
        match op {
            Op::Offset | Op::Add | Op::Bitcast | Op::Copy => {
                let base = self.place(editor, operand(0))?;
                let mut bytes =
                    if matches!(op, Op::Bitcast | Op::Copy) { 0 } else { number(1)?.to_i64()? };
                for index in (2..editor.operand_count(inst)).step_by(2) {
                    let [count, scale] =
                        [index, index + 1].map(|at| i32::try_from(number(at)?.to_i64()?).ok());
                    bytes = bytes.checked_add(i64::from(count?) * i64::from(scale?))?;
                }
                let Place { slot, offset } =
                    self.within(base, bytes, 0).filter(|_| editor.is_removable(inst))?;
                self.places[editor.result(inst)?.index()] = Some((slot as u32, offset));
                Some(Use::Step(slot))
            }
            Op::Load | Op::Store => {
                let (base, access) = (
                    self.place(editor, operand(usize::from(op == Op::Store)))?,
                    editor.access(inst),
                );
                let place = self
                    .within(base, access.offset.into(), access.size)
                    .filter(|_| access.size > 0 && is_ordinary())?;
                let value = editor.result(inst).unwrap_or_else(|| operand(0));
                self.keep(editor, value);
                let (slot, order) =
                    (&mut self.slots[place.slot], editor.flags(inst) & Flags::BYTE_ORDER);
                slot.must_stay |=
                    *slot.byte_order.get_or_insert(order) != order || !editor.can_join(value);
                if !editor.fields(inst).is_empty() {
                    self.tuples.push((inst, place.slot));
                }
                slot.fields.push((place.offset..place.offset + access.size, editor.ty(value)));
                Some(Use::Access(place))
            }
            Op::FillMemory => {
                let (base, length) = (self.place(editor, operand(0))?, length()?);
                let (place, byte) = (
                    self.within(base, 0, length).filter(|_| is_ordinary())?,
                    number(1)?.low_bits() as u8,
                );
                self.slots[place.slot].spans.push(place.offset..place.offset + length);
                Some(Use::Fill(place, byte, length))
            }
            Op::CopyMemory => {
                let (ends, length) =
                    ([0, 1].map(|index| self.place(editor, operand(index))), length()?);
                let can_step = |index| can_step(editor, operand(index));
                let fits = ends.iter().flatten().all(|&end| self.within(end, 0, length).is_some());
                let may_trap = !editor.flags(inst).contains(Flags::UNCHECKED)
                    && ends[0].and(ends[1]).is_none();
                (fits && !may_trap && is_ordinary() && can_step(0) && can_step(1))
                    .then_some(ends[0].or(ends[1])?)?;
                for end in ends.iter().flatten() {
                    self.slots[end.slot].spans.push(end.offset..end.offset + length);
                }
                if let Some((to, _)) = ends[0].zip(ends[1]).filter(|(a, b)| a.slot == b.slot) {
                    self.slots[to.slot].is_copied_to_itself = true;
                }
                Some(Use::Copy(ends, length))
            }
            Op::LifetimeStart | Op::LifetimeEnd => self
                .place(editor, operand(0))
                .filter(|place| place.offset == 0)
                .map(|it| Use::Mark(it.slot)),
            Op::Compare(Predicate::Eq | Predicate::Ne) => {
                let is_null = matches!(editor.constant(operand(1)), Some(Constant::Null(_)));
                self.place(editor, operand(0))
                    .filter(|_| is_null)
                    .map(|place| Use::NullTest(place.slot))
            }
            Op::Record(Record::Address) => {
                let [address] = editor.operand_array(inst)?;
                self.place_of(editor, address).map(Use::Record)
            }
            Op::Opaque | Op::Call if editor.flags(inst).contains(Flags::HINT) => {
                let places = editor.operands_of(inst).filter_map(|it| self.place(editor, it));
                (places.count() > 0).then_some(Use::Hint)
            }
            _ => None,
        }
    }
}
