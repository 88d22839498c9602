//! Which accesses may overlap.
//!
//! # Definition
//!
//! Each pointer lies in an *object*, at a constant offset from an *anchor*: the object's start, or the
//! nearest value in its chain of addresses that is no constant step from another. Two accesses are
//! apart if their regions differ, if their objects cannot be the same, or if they cover different
//! offsets from one anchor.
//!
//! The last holds only while the anchor keeps its value. In `p = phi(a, q); load p; q = p + 4; store q`
//! the store misses this trip's load, and hits the next one's.
//!
//! # Complexity
//!
//! Linear to build. A query takes constant time for each pair of locations.

use alloc::vec::Vec;

use hashbrown::HashSet;
use rustc_hash::FxBuildHasher;

use super::{Address, Aliasing, Base};
use crate::Sink;
use crate::function::{Body, NamedCode};
use crate::index::{Block, Buckets, Inst, Packed, Table, Value};
use crate::poison::{Behavior, Descriptions};

/// Offsets and sizes stay below this, so that no two differ by a full turn of a 32-bit address.
const FARTHEST: u64 = 1 << 30;

/// An instruction with more locations counts as touching everything, which keeps each query quick.
const MOST_LOCATIONS: usize = 32;

/// An instruction with more operands counts as capturing them all. To ask about each would be
/// quadratic, since an IR must search them for its answer.
const MOST_OPERANDS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Object {
    /// Even the slots that never escape.
    Everything,
    Unknown,
    /// Whatever the caller points to, which is no slot.
    Argument,
    Global(u32),
    EscapedSlot(u32),
    Slot(u32),
    Constant,
}

impl Object {
    #[inline]
    fn may_be(self, other: Self) -> bool {
        use Object::*;
        match (self, other) {
            (Constant, _) | (_, Constant) => false,
            (Everything, _) | (_, Everything) => true,
            (Slot(_), _) | (_, Slot(_)) => self == other,
            (Unknown, _) | (_, Unknown) => true,
            (Argument, Global(_)) | (Global(_), Argument) => true,
            _ => self == other,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Pointer {
    object: Object,
    /// None for the start of the object.
    anchor: Packed<Value>,
    offset: i32,
}

/// A location, with its chain of addresses followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Extent {
    start: Pointer,
    /// None for any part of the object.
    size: Option<u32>,
    region: Option<u32>,
    is_written: bool,
}

/// When two accesses run, as far as their anchors are concerned.
#[derive(Clone, Copy)]
pub(crate) enum Trip<'a> {
    /// No anchor that both use is computed again between them.
    Same,
    /// Only the anchors from above this block are certain to keep their values.
    Across(&'a Body, Block),
}

impl Trip<'_> {
    fn keeps(self, anchor: Value) -> bool {
        let Self::Across(body, block) = self else { return true };
        let home = body.definitions().only(anchor).map(|def| def.block(body));
        home.is_some_and(|home| body.flow.dominators().strictly_dominates(home, block))
    }
}

impl Extent {
    fn all_of(object: Object, is_written: bool) -> Self {
        let start = Pointer { object, anchor: Packed::NONE, offset: 0 };
        Self { start, size: None, region: None, is_written }
    }

    #[inline]
    fn may_overlap(&self, other: &Self, trip: Trip<'_>) -> bool {
        let (a, b) = (self.start, other.start);
        let is_before = |first: Pointer, size: Option<u32>, second: Pointer| {
            size.is_some_and(|size| first.offset + size as i32 <= second.offset)
        };
        let are_side_by_side = || {
            a.anchor == b.anchor
                && self.size.and(other.size).is_some()
                && (is_before(a, self.size, b) || is_before(b, other.size, a))
                && a.anchor.get().is_none_or(|anchor| trip.keeps(anchor))
        };
        a.object.may_be(b.object)
            && self.region.zip(other.region).is_none_or(|(a, b)| a == b)
            && !are_side_by_side()
    }
}

/// What each instruction reads and writes.
pub(crate) struct Aliases {
    extents: Buckets<Inst, Extent>,
}

impl Aliases {
    pub(crate) fn read<C: Aliasing + ?Sized>(
        code: &C,
        named: &NamedCode<C::InstNumbering, C::ValueNumbering>,
        descriptions: &Descriptions,
    ) -> Self {
        let NamedCode { insts, body, .. } = named;
        let is_ssa = !body.definitions().has_several();
        let pointers = is_ssa.then(|| Pointers::read(code, named));
        let (mut extents, mut locations) = (Buckets::with_capacity(insts.len()), Sink::new());
        for inst in body.all_insts() {
            let footprint = descriptions.footprint(inst);
            if footprint.touches_memory() {
                locations.items.clear();
                code.locations(insts.id(inst), &mut locations);
                let is_written = footprint.changes_memory();
                let is_boundless = descriptions.behavior(inst).contains(Behavior::BARRIER)
                    || locations.items.len() > MOST_LOCATIONS;
                match pointers.as_ref().filter(|_| !is_boundless) {
                    None => extents.items.push(Extent::all_of(Object::Everything, is_written)),
                    Some(_) if locations.items.is_empty() => {
                        extents.items.push(Extent::all_of(Object::Unknown, is_written));
                    }
                    Some(pointers) => {
                        extents.items.extend(locations.items.iter().map(|(at, _)| {
                            let (start, is_exact) = pointers.follow(at.address, named);
                            let size = at.size.filter(|&size| is_exact && size < FARTHEST);
                            let size = size.map(|size| size as u32);
                            Extent { start, size, region: at.region, is_written: at.is_written }
                        }))
                    }
                }
            }
            extents.close();
        }
        Self { extents }
    }

    /// Whether `writer` may change memory that `other` reads or writes.
    #[inline]
    pub(crate) fn may_clobber(&self, writer: Inst, other: Inst, trip: Trip<'_>) -> bool {
        let mut written = self.extents[writer].iter().filter(|extent| extent.is_written);
        written.any(|a| self.extents[other].iter().any(|b| a.may_overlap(b, trip)))
    }

    /// Whether all that `inst` reads is memory that never changes.
    pub(crate) fn reads_only_constants(&self, inst: Inst) -> bool {
        self.extents[inst].iter().all(|extent| extent.start.object == Object::Constant)
    }

    pub(super) fn only_extent(&self, inst: Inst) -> Option<Extent> {
        if let [only] = self.extents[inst] { Some(only) } else { None }
    }
}

/// Where each value points.
struct Pointers {
    of: Table<Value, Pointer>,
    escaped: HashSet<u32, FxBuildHasher>,
}

impl Pointers {
    fn read<C: Aliasing + ?Sized>(
        code: &C,
        named: &NamedCode<C::InstNumbering, C::ValueNumbering>,
    ) -> Self {
        let NamedCode { insts, values, body } = named;
        let itself = |value, object| Pointer { object, anchor: Packed::some(value), offset: 0 };
        let of = values.numbers().map(|value| itself(value, Object::Unknown)).collect();
        let mut this = Self { of, escaped: HashSet::default() };
        for &entry in body.flow.entries.iter().filter(|&&it| body.flow.incoming(it).is_empty()) {
            body.parameters(entry).iter().for_each(|&it| this.of[it].object = Object::Argument);
        }
        let mut in_slots = Vec::new();
        let mut describe = |value| {
            let Some(address) = code.address(values.id(value)) else { return };
            let (pointer, is_exact) = this.follow(address, named);
            this.of[value] = if is_exact { pointer } else { itself(value, pointer.object) };
            if let Object::Slot(slot) = pointer.object {
                in_slots.push((value, slot));
            }
        };
        for block in body.flow.order().reverse_postorder() {
            body.parameters(block).iter().copied().for_each(&mut describe);
            let operands = &body.operands[body.sites_of_all(body.insts(block))];
            operands.iter().filter_map(|op| op.written()).for_each(&mut describe);
        }
        for (value, slot) in in_slots {
            let mut users = body.uses()[value].iter().map(|&site| body.operands[site].inst);
            if !this.escaped.contains(&slot)
                && users.any(|user| {
                    body.operands_of(user).len() > MOST_OPERANDS
                        || code.captures(insts.id(user), values.id(value))
                })
            {
                this.escaped.insert(slot);
            }
        }
        this
    }

    /// Where `address` points, and whether the anchor and the offset mean anything.
    #[inline]
    fn follow<I: crate::Numbering, V: crate::Numbering>(
        &self,
        address: Address<V::Id>,
        named: &NamedCode<I, V>,
    ) -> (Pointer, bool) {
        let start_of = |object| Pointer { object, anchor: Packed::NONE, offset: 0 };
        let base = match address.base {
            Base::Value(value) => named.values.number(value).map(|value| self.of[value]),
            Base::Global(global) => Some(start_of(Object::Global(global))),
            Base::Slot(slot) => Some(start_of(Object::Slot(slot))),
            Base::Constant => Some(start_of(Object::Constant)),
            Base::Unknown => None,
        };
        let Some(mut base) = base else { return (start_of(Object::Unknown), false) };
        match base.object {
            Object::Slot(slot) if self.escaped.contains(&slot) => {
                base.object = Object::EscapedSlot(slot);
            }
            _ => {}
        }
        let offset = address.offset.and_then(|step| step.checked_add(base.offset.into()));
        match offset.filter(|offset| offset.unsigned_abs() < FARTHEST) {
            Some(offset) => (Pointer { offset: offset as i32, ..base }, true),
            None => (start_of(base.object), false),
        }
    }
}
