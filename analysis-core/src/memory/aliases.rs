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

use super::pointers::{Object, Pointer, Pointers};
use crate::function::{Body, NamedCode};
use crate::index::{Block, Inst, Table, Value};
use crate::meaning::{Behavior, Description, Descriptions, Flags, Location, Op, Semantics};

/// An instruction with more locations counts as touching everything, which keeps each query quick.
const MOST_LOCATIONS: usize = 32;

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
        let start = Pointer::start_of(object);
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
    /// Where those of each instruction start and end in `extents`.
    places: Table<Inst, (u32, u32)>,
    extents: Vec<Extent>,
}

impl Aliases {
    pub(crate) fn read<C: Semantics + ?Sized>(
        code: &C,
        named: &NamedCode<C::InstNumbering, C::ValueNumbering>,
        descriptions: &Descriptions,
    ) -> Self {
        let NamedCode { values, body, .. } = named;
        // What is not looked at below, such as unreachable code, touches everything.
        let extents =
            [false, true].map(|is_written| Extent::all_of(Object::Everything, is_written));
        let everything = |inst| {
            let footprint = descriptions.footprint(inst);
            let start = u32::from(footprint.changes_memory());
            (start, start + u32::from(footprint.touches_memory()))
        };
        let mut this =
            Self { places: body.all_insts().map(everything).collect(), extents: extents.into() };
        if body.definitions().has_several() {
            return this;
        }
        let (mut pointers, mut it) = (Pointers::new(code, named), Description::default());
        let mut operands = Vec::new();
        for inst in body.flow.order().reverse_postorder().flat_map(|block| body.insts(block)) {
            named.describe(code, inst, &mut it);
            operands.clear();
            operands.extend(
                it.operands.iter().map(|term| pointers.of_term(term, |v| values.number(v))),
            );
            let result = body.results_of(inst).next();
            pointers.follow(&it, &operands, result);
            let footprint = descriptions.footprint(inst);
            if footprint.touches_memory()
                && !descriptions.behavior(inst).contains(Behavior::BARRIER)
            {
                let start = this.extents.len();
                this.add(&it, &operands, footprint.changes_memory());
                if let Some(new) = result.filter(|_| it.flags().contains(Flags::NEW_OBJECT)) {
                    this.extents.push(Extent::all_of(pointers.of[new].object, true));
                }
                match this.extents.len() - start {
                    ..=MOST_LOCATIONS => {
                        this.places[inst] = (start as u32, this.extents.len() as u32)
                    }
                    _ => this.extents.truncate(start),
                }
            }
        }
        pointers.note_joins(body);
        this.extents.iter_mut().for_each(|it| it.start.object = pointers.settled(it.start.object));
        this
    }

    /// Adds the extents of an instruction whose `operands` point as given.
    #[inline]
    fn add<V: Copy>(&mut self, it: &Description<V>, operands: &[Pointer], is_written: bool) {
        let (access, is_immutable) = (it.access(), it.flags().contains(Flags::IMMUTABLE));
        let mut add = |Location { operand, offset, size, region, is_written }| {
            let base = operand.and_then(|index| operands.get(index).copied());
            let base = base.unwrap_or(Pointer::start_of(Object::Unknown));
            let exact = base.plus(Some(offset)).filter(|_| operand.is_some() && base.is_placed());
            let size = size.filter(|&size| exact.is_some() && size < Pointer::FARTHEST);
            let mut start = exact.unwrap_or(Pointer::start_of(base.object));
            if is_immutable && !is_written {
                start.object = Object::Constant;
            }
            self.extents.push(Extent {
                start,
                size: size.map(|size| size as u32),
                region,
                is_written,
            });
        };
        let at = |operand, size, is_written| {
            let (offset, region) = (access.offset.into(), access.region);
            Location { operand: Some(operand), offset, size, region, is_written }
        };
        let size = Some(access.size.into()).filter(|&size| size > 0);
        let length = || it.operands.get(2)?.constant()?.as_int()?.to_u64();
        let is_ordinary = !it.head.behavior.intersects(Behavior::EFFECTS | Behavior::WRITES_MEMORY);
        match it.op() {
            Op::Load if is_ordinary => add(at(0, size, false)),
            Op::Store if is_ordinary => add(at(1, size, true)),
            Op::FillMemory if is_ordinary => add(at(0, length(), true)),
            Op::CopyMemory if is_ordinary => {
                [at(0, length(), true), at(1, length(), false)].into_iter().for_each(add)
            }
            Op::LifetimeStart | Op::LifetimeEnd => add(at(0, None, true)),
            _ if !it.locations.is_empty() => it.locations.iter().copied().for_each(add),
            _ => {
                let any = |operand| Location { is_written, ..Location::read(operand, None) };
                let is_slot = |&index: &usize| matches!(operands[index].object, Object::Slot(_));
                add(any(None));
                (0..operands.len()).filter(is_slot).for_each(|index| add(any(Some(index))));
            }
        }
    }

    #[inline]
    fn of(&self, inst: Inst) -> &[Extent] {
        let (start, end) = self.places[inst];
        &self.extents[start as usize..end as usize]
    }

    /// Whether `writer` may change memory that `other` reads or writes.
    #[inline]
    pub(crate) fn may_clobber(&self, writer: Inst, other: Inst, trip: Trip<'_>) -> bool {
        let mut written = self.of(writer).iter().filter(|extent| extent.is_written);
        written.any(|a| self.of(other).iter().any(|b| a.may_overlap(b, trip)))
    }

    /// Whether all that `inst` reads is memory that never changes.
    pub(crate) fn reads_only_constants(&self, inst: Inst) -> bool {
        self.of(inst).iter().all(|extent| extent.start.object == Object::Constant)
    }

    pub(super) fn only_extent(&self, inst: Inst) -> Option<Extent> {
        if let &[only] = self.of(inst) { Some(only) } else { None }
    }
}
