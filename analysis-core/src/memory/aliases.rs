//! Which accesses may overlap.
//!
//! # Definition
//!
//! Two [places](Place) are apart for one of the reasons in [`Separation`].
//!
//! Offsets from one anchor count only while that keeps its value. In
//! `p = phi(a, q); load p; q = p + 4; store q` the store misses this iteration's load, and hits the next one's.
//!
//! # Complexity
//!
//! Near-linear to build. A query takes O(log n) time for each pair of places.

use alloc::vec::Vec;

use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use super::Separation;
use super::escapes::Escapes;
use super::place::{Place, Tag};
use super::pointers::{Object, Pointer, Pointers};
use crate::function::{Body, NamedCode};
use crate::index::{Block, Inst, Packed, Table, Value};
use crate::meaning::{
    AliasTags, Behavior, Description, Descriptions, Flags, Location, Op, Semantics,
};

/// An instruction with more places counts as touching everything, which keeps each query quick.
const MOST_PLACES: usize = 32;

/// When two accesses run, as far as their anchors are concerned.
#[derive(Clone, Copy)]
pub(crate) enum Iteration<'a> {
    /// No anchor that both use is computed again between them.
    Same,
    /// Only the anchors from above this block are certain to keep their values.
    Across(&'a Body, Block),
    /// Only the anchors from outside all cycles are.
    Any(&'a Body),
}

impl Iteration<'_> {
    fn keeps(self, anchor: Value) -> bool {
        let home = |body: &Body| body.definitions().only(anchor).map(|def| def.block(body));
        match self {
            Self::Same => true,
            Self::Across(body, block) => {
                home(body).is_some_and(|it| body.flow.dominators().strictly_dominates(it, block))
            }
            Self::Any(body) => {
                home(body).is_some_and(|it| body.flow.cycles().innermost(it).is_none())
            }
        }
    }
}

/// What each instruction reads and writes.
pub(crate) struct Aliases {
    /// Where those of each instruction start and end in `places`.
    spans: Table<Inst, (u32, u32)>,
    places: Vec<Place>,
    /// Empty unless the code is in SSA form.
    pub(super) objects: Table<Value, Object>,
    pub(super) escapes: Escapes,
    tags: Table<Tag, AliasTags>,
}

impl Aliases {
    pub(crate) fn read<C: Semantics + ?Sized>(
        code: &C,
        named: &NamedCode<C::InstNumbering, C::ValueNumbering>,
        descriptions: &Descriptions,
    ) -> Self {
        let NamedCode { values, body, .. } = named;
        // What is not looked at below, such as unreachable code, touches everything.
        let places = [false, true].map(|is_written| Place::all_of(Object::Everything, is_written));
        let everything = |inst| {
            let footprint = descriptions.footprint(inst);
            let start = u32::from(footprint.changes_memory());
            (start, start + u32::from(footprint.touches_memory()))
        };
        let (spans, (objects, escapes, tags)) =
            (body.all_insts().map(everything).collect(), Default::default());
        let mut this = Self { spans, places: places.into(), objects, escapes, tags };
        if body.definitions().has_several() {
            return this;
        }
        let (mut pointers, mut it) = (Pointers::new(code, named), Description::default());
        let (mut operands, mut reopens_scope) = (Vec::new(), false);
        let mut tags = HashMap::<_, _, FxBuildHasher>::default();
        for inst in body.flow.order().reverse_postorder().flat_map(|block| body.insts(block)) {
            named.describe(code, inst, &mut it);
            operands.clear();
            operands.extend(
                it.operands.iter().map(|term| pointers.of_term(inst, term, |v| values.number(v))),
            );
            pointers.follow(body, inst, &it, &operands);
            reopens_scope |= it.flags().contains(Flags::OPENS_SCOPE)
                && body.flow.cycles().innermost(body.block_of(inst)).is_some();
            let footprint = descriptions.footprint(inst);
            if footprint.touches_memory() && !footprint.behavior.contains(Behavior::BARRIER) {
                let start = this.places.len();
                let tag = it.tags.map(|it| *tags.entry(it).or_insert_with(|| this.tags.push(it)));
                this.add(inst, &it, &operands, tag.into(), footprint.changes_memory());
                let result = body.results_of(inst).next();
                if let Some(new) = result.filter(|_| it.flags().contains(Flags::NEW_OBJECT)) {
                    this.places.push(Place::all_of(pointers.of[new].object, true));
                }
                match this.places.len() - start {
                    ..=MOST_PLACES => this.spans[inst] = (start as u32, this.places.len() as u32),
                    _ => this.places.truncate(start),
                }
            }
        }
        pointers.solve(body);
        this.places.iter_mut().for_each(|it| it.start.object = pointers.solved(it.start.object));
        this.objects = pointers.of.items.iter().map(|it| pointers.solved(it.object)).collect();
        let captures = pointers
            .captures
            .iter()
            .filter_map(|&(it, at)| Some((pointers.solved(it).local()?, at)));
        let runs_in_order =
            !pointers.has_unplaced_capture && !descriptions.anywhere.contains(Behavior::BARRIER);
        this.escapes = Escapes::new(body, captures.collect(), runs_in_order);
        if reopens_scope {
            this.tags.items.iter_mut().for_each(|tags| *tags = tags.in_scopes(0, 0));
        }
        this
    }

    /// Adds the places of an instruction whose `operands` point as given.
    #[inline]
    fn add<V: Copy>(
        &mut self,
        inst: Inst,
        it: &Description<V>,
        operands: &[Pointer],
        tag: Packed<Tag>,
        is_written: bool,
    ) {
        let (access, is_immutable) = (it.access(), it.flags().contains(Flags::IMMUTABLE));
        let is_ordinary = !it.head.behavior.intersects(Behavior::EFFECTS | Behavior::WRITES_MEMORY);
        let is_mark = matches!(it.op(), Op::LifetimeStart | Op::LifetimeEnd);
        let is_plain = is_ordinary
            && matches!(it.op(), Op::Load | Op::Store | Op::FillMemory | Op::CopyMemory);
        let mut add = |Location { operand, offset, size, region, is_written }| {
            let base = operand.and_then(|index| operands.get(index).copied());
            let base = base.unwrap_or(Pointer::anywhere_in(Object::Unknown(inst)));
            let size = size.filter(|&size| size < Pointer::FARTHEST);
            let exact = size.and(base.plus(Some(offset))).filter(|_| is_written || !is_immutable);
            let object = if is_immutable && !is_written { Object::Constant } else { base.object };
            self.places.push(Place {
                start: exact.unwrap_or(Pointer::anywhere_in(object)),
                size: exact.and(size).map(|size| size as u32),
                region,
                tag: if is_plain { tag } else { Packed::NONE },
                is_read: !is_written || !(is_plain || is_mark),
                is_written,
            });
        };
        let at = |operand, size, is_written| {
            let (offset, region) = (access.offset.into(), access.region);
            Location { operand: Some(operand), offset, size, region, is_written }
        };
        let size = Some(access.size.into()).filter(|&size| size > 0);
        let length = || it.operands.get(2)?.constant()?.as_int()?.to_u64();
        match it.op() {
            Op::Load if is_plain => add(at(0, size, false)),
            Op::Store if is_plain => add(at(1, size, true)),
            Op::FillMemory if is_plain => add(at(0, length(), true)),
            Op::CopyMemory if is_plain => {
                [at(0, length(), true), at(1, length(), false)].into_iter().for_each(add)
            }
            _ if is_mark => add(at(0, None, true)),
            _ if !it.locations.is_empty() => it.locations.iter().copied().for_each(add),
            _ => {
                let any = |operand| Location { is_written, ..Location::read(operand, None) };
                let locals = (0..operands.len()).filter(|&it| operands[it].object.may_be_local());
                add(any(None));
                locals.for_each(|index| add(any(Some(index))));
            }
        }
    }

    #[inline]
    pub(super) fn of(&self, inst: Inst) -> &[Place] {
        let (start, end) = self.spans[inst];
        &self.places[start as usize..end as usize]
    }

    /// Why `a` and `b` share no byte, if that is known.
    #[inline]
    pub(super) fn separation(
        &self,
        a: &Place,
        b: &Place,
        when: Iteration<'_>,
    ) -> Option<Separation> {
        if let Some(reason) = self.separation_of_objects(a, b) {
            return Some(reason);
        } else if a.region.zip(b.region).is_some_and(|(a, b)| a != b) {
            return Some(Separation::Regions);
        }
        let bytes =
            a.bytes_from(b).filter(|_| a.start.anchor.get().is_none_or(|it| when.keeps(it)));
        if let Some((bytes, size)) = bytes.zip(b.size) {
            // Programs do pun types through one pointer, so tags count for nothing here.
            return (bytes.end <= 0 || bytes.start >= size.into()).then_some(Separation::Offsets);
        }
        let (a, b) = (&self.tags[a.tag.get()?], &self.tags[b.tag.get()?]);
        if a.differ_in_type(b) {
            return Some(Separation::Types);
        }
        a.differ_in_scope(b).then_some(Separation::Scopes)
    }

    #[inline]
    fn separation_of_objects(&self, a: &Place, b: &Place) -> Option<Separation> {
        use Object::*;
        match (a.start.object, b.start.object) {
            (Constant, _) | (_, Constant) => {
                (a.is_written || b.is_written).then_some(Separation::Constant)
            }
            (Everything, _) | (_, Everything) => None,
            (Slot(local) | Own(local), Unknown(at)) | (Unknown(at), Slot(local) | Own(local)) => {
                (!self.escapes.has_escaped(local, at)).then_some(Separation::NotEscaped)
            }
            (Unknown(_), _) | (_, Unknown(_)) | (Argument, Global(_)) | (Global(_), Argument) => {
                None
            }
            (a, b) => (a != b).then_some(Separation::Objects),
        }
    }

    /// Whether `writer` may change any of `places`.
    #[inline]
    pub(super) fn may_write(&self, writer: Inst, places: &[Place], when: Iteration<'_>) -> bool {
        let mut written = self.of(writer).iter().filter(|place| place.is_written);
        written.any(|a| places.iter().any(|b| self.separation(a, b, when).is_none()))
    }

    /// Whether `writer` may change memory that `other` reads or writes.
    #[inline]
    pub(crate) fn may_clobber(&self, writer: Inst, other: Inst, when: Iteration<'_>) -> bool {
        self.may_write(writer, self.of(other), when)
    }

    /// Whether all that `inst` reads is memory that never changes.
    pub(crate) fn reads_only_constants(&self, inst: Inst) -> bool {
        are_constant(self.of(inst))
    }
}

pub(super) fn are_constant(places: &[Place]) -> bool {
    places.iter().all(|place| place.start.object == Object::Constant)
}
