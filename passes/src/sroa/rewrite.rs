//! Making the accesses of a slot go to its pieces.

use alloc::vec::Vec;
use core::ops::Range;

use meetpoint::edit::{Editor, Inst, Value};
use meetpoint::meaning::{Access, Constant, Flags, Int, Op, Predicate, Type};

use super::pieces::Piece;
use super::survey::{Place, Survey, Use};

/// A slot that is split: its pieces, each with the address of a slot of its own.
struct Split {
    pieces: Vec<(Piece, Value)>,
    is_big_endian: bool,
}

impl Split {
    /// The pieces that share a byte with `bytes`.
    fn over(&self, bytes: &Range<u32>) -> &[(Piece, Value)] {
        let first = self.pieces.partition_point(|it| it.0.0.end <= bytes.start);
        let end = self.pieces.partition_point(|it| it.0.0.start < bytes.end);
        &self.pieces[first..end.max(first)]
    }

    /// The lowest bit of `part` in an integer that is kept in `whole`.
    fn position(&self, part: &Range<u32>, whole: &Range<u32>) -> u32 {
        8 * if self.is_big_endian { whole.end - part.end } else { part.start - whole.start }
    }
}

pub(super) fn rewrite(editor: &mut Editor, survey: &Survey, pieces: Vec<Option<Vec<Piece>>>) {
    let first = editor.start(editor.entry_blocks()[0]).filter(|_| editor.entry_blocks().len() == 1);
    let Some(first) = first else { return };
    let splits = Vec::from_iter(survey.slots.iter().zip(pieces).map(|(slot, pieces)| {
        let mut at = At { next: slot.inst.unwrap_or(first), editor };
        let order = slot.byte_order.unwrap_or(at.editor.target_ir().access_flags);
        let pieces =
            pieces?.into_iter().map(|piece| (piece.clone(), at.slot(&piece, slot.inst))).collect();
        Some(Split { pieces, is_big_endian: order.contains(Flags::BIG_ENDIAN) })
    }));
    let mut needless = Vec::new();
    for &(inst, found) in &survey.uses {
        if (At { editor, next: inst }).replace(found, &splits).is_some() {
            needless.push(inst);
        }
    }
    needless.into_iter().rev().for_each(|inst| editor.remove_instruction(inst));
    for (slot, split) in survey.slots.iter().zip(&splits) {
        let (Some(inst), Some(split)) = (slot.inst, split) else { continue };
        match split.pieces[..] {
            // Its debug records still hold.
            [((ref bytes, _), new)]
                if *bytes == (0..slot.size)
                    && editor.ty(new) == editor.ty(editor.results(inst)[0]) =>
            {
                editor.replace_instruction(inst, new);
            }
            _ => editor.remove_instruction(inst),
        }
    }
}

/// Builds instructions before `next`, which the IR is known to be able to make.
struct At<'e> {
    editor: &'e mut Editor,
    next: Inst,
}

impl At<'_> {
    /// Builds what stands for the instruction, if it uses a slot that is split.
    fn replace(&mut self, found: Use, splits: &[Option<Split>]) -> Option<()> {
        let (inst, split) = (self.next, |slot: usize| splits[slot].as_ref());
        let bytes = |place: Place, length: u32| place.offset..place.offset + length;
        match found {
            Use::Step(slot) => _ = split(slot)?,
            Use::Access(place) => {
                let (split, bytes) =
                    (split(place.slot)?, bytes(place, self.editor.access(inst).size));
                match self.editor.result(inst) {
                    Some(result) => {
                        let value = self.read(split, &bytes, self.editor.ty(result));
                        self.editor.replace_value(result, value);
                    }
                    None => self.write(split, &bytes, self.editor.operand(inst, 0)),
                }
            }
            Use::Fill(place, byte, length) => {
                for ((bytes, ty), address) in split(place.slot)?.over(&bytes(place, length)) {
                    let one = Int::new(8 * bytes.len() as u16, byte.into());
                    let all = bytes.clone().fold(one, |all, _| all.shift_left(8) | one);
                    let all = self.editor.integer(all);
                    let value = self.typed(all, *ty);
                    self.store(value, *address, bytes);
                }
            }
            Use::Copy(ends, length) => {
                self.copy(ends.map(|end| Some((split(end?.slot)?, end?.offset))), length)?
            }
            Use::Mark(slot) => {
                let starts = self.editor.op(inst) == Op::LifetimeStart;
                for ((bytes, ty), address) in split(slot)?.pieces.iter().filter(|_| starts) {
                    let undefined = self.editor.undefined(*ty);
                    self.store(undefined, *address, bytes);
                }
            }
            Use::NullTest(slot) => {
                let (result, holds) =
                    (self.editor.result(inst)?, self.editor.op(inst) == Op::Compare(Predicate::Ne));
                let width = split(slot).and(self.editor.ty(result).width())?;
                let answer = self.editor.intern(Constant::int(width, holds.into()));
                self.editor.replace_value(result, answer);
            }
        }
        Some(())
    }

    /// All is read before any is written, since the two ends may overlap.
    fn copy(&mut self, [to, from]: [Option<(&Split, u32)>; 2], length: u32) -> Option<()> {
        let (guide, start) = to.or(from)?;
        let shifted =
            |bytes: &Range<u32>, other: u32| bytes.start - start + other..bytes.end - start + other;
        let pieces = if length > 0 { guide.over(&(start..start + length)) } else { &[] };
        let values = Vec::from_iter(pieces.iter().map(|((bytes, ty), _)| match from {
            Some((from, offset)) => self.read(from, &shifted(bytes, offset), *ty),
            None => {
                let address = self.step(self.editor.operand(self.next, 1), bytes.start - start);
                self.load(address, bytes, *ty)
            }
        }));
        for (((bytes, _), own), value) in pieces.iter().zip(values) {
            let address = match to {
                Some(_) => *own,
                None => self.step(self.editor.operand(self.next, 0), bytes.start - start),
            };
            self.store(value, address, bytes);
        }
        Some(())
    }

    /// The `ty` that `bytes` hold.
    fn read(&mut self, split: &Split, bytes: &Range<u32>, ty: Type) -> Value {
        let mut whole = None;
        for ((own, own_ty), address) in split.over(bytes) {
            let value = self.load(*address, own, *own_ty);
            if own == bytes && *own_ty == ty {
                return value;
            }
            let shared = own.start.max(bytes.start)..own.end.min(bytes.end);
            let part = self.part(value, own, split.position(&shared, own), &shared);
            let part = self.resized(part, bytes);
            let part = self.shifted(Op::Shl, part, split.position(&shared, bytes));
            whole = Some(
                whole.map_or(part, |whole| self.build(Op::Or, integer(bytes), &[whole, part])),
            );
        }
        self.typed(whole.expect("each byte that is accessed lies in a piece"), ty)
    }

    /// Puts `value` in `bytes`, which are whole pieces.
    fn write(&mut self, split: &Split, bytes: &Range<u32>, value: Value) {
        for ((own, ty), address) in split.over(bytes) {
            let mut part = value;
            if own != bytes || self.editor.ty(value) != *ty {
                part = self.part(value, bytes, split.position(own, bytes), own);
                part = self.typed(part, *ty);
            }
            self.store(part, *address, own);
        }
    }

    /// As many bits as `part` has, from `position` on, of a `value` that fills `whole`.
    fn part(
        &mut self,
        value: Value,
        whole: &Range<u32>,
        position: u32,
        part: &Range<u32>,
    ) -> Value {
        let bits = match self.editor.ty(value) {
            Type::Int(_) => value,
            Type::Pointer(_) => self.build(Op::PointerToInt, integer(whole), &[value]),
            _ => self.build(Op::Bitcast, integer(whole), &[value]),
        };
        let bits = self.shifted(Op::LShr, bits, position);
        self.resized(bits, part)
    }

    /// The integer `bits` as a `ty` of the same size.
    fn typed(&mut self, bits: Value, ty: Type) -> Value {
        match ty {
            Type::Int(_) => bits,
            Type::Pointer(_) => self.build(Op::IntToPointer, ty, &[bits]),
            _ => self.build(Op::Bitcast, ty, &[bits]),
        }
    }

    fn resized(&mut self, bits: Value, bytes: &Range<u32>) -> Value {
        match self.editor.ty(bits).width().cmp(&integer(bytes).width()) {
            core::cmp::Ordering::Less => self.build(Op::ZExt, integer(bytes), &[bits]),
            core::cmp::Ordering::Equal => bits,
            core::cmp::Ordering::Greater => self.build(Op::Trunc, integer(bytes), &[bits]),
        }
    }

    fn shifted(&mut self, op: Op, bits: Value, by: u32) -> Value {
        let ty = self.editor.ty(bits);
        let Some(width) = ty.width().filter(|_| by > 0) else { return bits };
        let by = self.editor.intern(Constant::int(width, by.into()));
        self.build(op, ty, &[bits, by])
    }

    fn step(&mut self, base: Value, by: u32) -> Value {
        let offset = self.editor.intern(Constant::int(64, by.into()));
        if by == 0 { base } else { self.build(Op::Offset, self.editor.ty(base), &[base, offset]) }
    }

    fn build(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let corner = Flags::UNCHECKED.when(!self.editor.can_make(op, Flags::NONE, ty));
        self.editor.build(self.next, op, corner, ty, operands).expect("the IR can make it")
    }

    fn access(&mut self, op: Op, ty: Type, bytes: &Range<u32>, operands: &[Value]) -> Inst {
        // Nothing is known of the alignment of a copy's other end.
        let access = Access::new(bytes.len() as u32, (op != Op::Slot).into());
        self.editor.build_access(self.next, op, ty, access, operands).expect("the IR can make it")
    }

    fn slot(&mut self, (bytes, ty): &Piece, like: Option<Inst>) -> Value {
        let slot = self.access(Op::Slot, *ty, bytes, &[]);
        let address = self.editor.results(slot)[0];
        like.into_iter()
            .for_each(|like| self.editor.name_after(address, self.editor.results(like)[0]));
        address
    }

    fn load(&mut self, address: Value, bytes: &Range<u32>, ty: Type) -> Value {
        let load = self.access(Op::Load, ty, bytes, &[address]);
        self.editor.results(load)[0]
    }

    fn store(&mut self, value: Value, address: Value, bytes: &Range<u32>) {
        self.access(Op::Store, self.editor.ty(value), bytes, &[value, address]);
    }
}

fn integer(bytes: &Range<u32>) -> Type {
    Type::Int(8 * bytes.len() as u16)
}
