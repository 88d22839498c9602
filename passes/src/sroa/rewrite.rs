//! Making the accesses of a slot go to its pieces.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use meetpoint::edit::{Editor, Value};
use meetpoint::meaning::{Behavior, Constant, Flags, Int, Op, Predicate, Type};

use super::pieces::{IN_MEMORY, Piece};
use super::survey::{Place, Survey, Use};
use crate::builder::{Address, Builder, align_after, integer};

/// A piece, with a slot of its own.
struct Part {
    bytes: Range<u32>,
    ty: Type,
    address: Address,
    /// Among those of all slots.
    number: usize,
}

impl Part {
    fn size(&self) -> u32 {
        self.bytes.len() as u32
    }

    fn shared_with(&self, bytes: &Range<u32>) -> Range<u32> {
        self.bytes.start.max(bytes.start)..self.bytes.end.min(bytes.end)
    }
}

/// A slot that is split, or the end of a copy that is not, as one part in memory.
struct Split {
    parts: Vec<Part>,
    is_big_endian: bool,
}

impl Split {
    /// The parts that share a byte with `bytes`.
    fn over(&self, bytes: &Range<u32>) -> &[Part] {
        let first = self.parts.partition_point(|it| it.bytes.end <= bytes.start);
        let end = self.parts.partition_point(|it| it.bytes.start < bytes.end);
        if bytes.is_empty() { &[] } else { &self.parts[first..end.max(first)] }
    }

    /// The lowest bit of `part` in an integer that is kept in `whole`.
    fn position(&self, part: &Range<u32>, whole: &Range<u32>) -> u32 {
        8 * if self.is_big_endian { whole.end - part.end } else { part.start - whole.start }
    }
}

/// `bytes`, which are counted so that a copy starts at `from`, counted so that it starts at `to`.
fn moved(bytes: &Range<u32>, from: u32, to: u32) -> Range<u32> {
    bytes.start - from + to..bytes.end - from + to
}

pub(super) fn rewrite(editor: &mut Editor, survey: &Survey, pieces: Vec<Option<Vec<Piece>>>) {
    let first = editor.start(editor.entry_blocks()[0]).filter(|_| editor.entry_blocks().len() == 1);
    let Some(first) = first else { return };
    let mut count = 0;
    let splits = Vec::from_iter(survey.slots.iter().zip(pieces).map(|(slot, pieces)| {
        let order = slot.byte_order.unwrap_or(editor.target_ir().access_flags);
        let mut at = Builder { next: slot.inst.unwrap_or(first), editor };
        let parts = pieces?.into_iter().map(|(bytes, ty)| {
            let align = align_after(slot.align, bytes.start);
            let pointer = at.slot(ty, bytes.len() as u32, align);
            if let Some(old) = slot.inst {
                at.editor.name_after(pointer, at.editor.results(old)[0]);
            }
            count += 1;
            Part { bytes, ty, address: Address { pointer, align }, number: count - 1 }
        });
        Some(Split { parts: parts.collect(), is_big_endian: order.contains(Flags::BIG_ENDIAN) })
    }));
    let is_bytewise = bytewise_parts(editor, survey, &splits, count);
    let (rewriter, mut needless) = (Rewriter { survey, splits, is_bytewise }, Vec::new());
    for &(inst, found) in &survey.uses {
        if rewriter.replace(&mut Builder { editor, next: inst }, found).is_some() {
            needless.push(inst);
        }
    }
    let split = survey.slots.iter().zip(&rewriter.splits).filter(|(_, split)| split.is_some());
    for inst in needless.into_iter().rev().chain(split.filter_map(|(slot, _)| slot.inst)) {
        editor.remove_instruction(inst);
    }
}

/// By part: whether one of its bytes may come to be read without another.
///
/// A value is poison as a whole, but a copy keeps each byte as it is. So what is copied into such a part
/// must not let a poison byte spoil its neighbours.
fn bytewise_parts(
    editor: &Editor,
    survey: &Survey,
    splits: &[Option<Split>],
    count: usize,
) -> Vec<bool> {
    let (mut pending, mut sources) = (Vec::new(), Vec::new());
    for &(inst, found) in survey.uses.iter().filter(|_| editor.target_ir().has_poison) {
        if let (Use::Access(place), true) = (found, editor.flags(inst).contains(Flags::BYTEWISE)) {
            let bytes = place.offset..place.offset + editor.access(inst).size;
            let parts = splits[place.slot].iter().flat_map(|split| split.over(&bytes));
            pending.extend(parts.map(|part| part.number));
        }
        let Use::Copy([to, Some(from)], length) = found else { continue };
        let Some(source) = &splits[from.slot] else { continue };
        let target = to.and_then(|to| Some((splits[to.slot].as_ref()?, to.offset)));
        for part in source.over(&(from.offset..from.offset + length)) {
            match target.map(|(it, start)| it.over(&moved(&part.bytes, from.offset, start))) {
                Some([only]) if only.ty != IN_MEMORY => sources.push((only.number, part.number)),
                _ => pending.push(part.number),
            }
        }
    }
    sources.sort_unstable();
    let mut is_bytewise = vec![false; count];
    while let Some(part) = pending.pop() {
        if !core::mem::replace(&mut is_bytewise[part], true) {
            let own = &sources[sources.partition_point(|it| it.0 < part)..];
            pending.extend(own.iter().take_while(|it| it.0 == part).map(|it| it.1));
        }
    }
    is_bytewise
}

struct Rewriter<'s> {
    survey: &'s Survey,
    splits: Vec<Option<Split>>,
    is_bytewise: Vec<bool>,
}

impl Rewriter<'_> {
    /// Builds what stands for the instruction, if it uses a slot that is split and can go.
    fn replace(&self, at: &mut Builder<'_>, found: Use) -> Option<()> {
        let (inst, split) = (at.next, |slot: usize| self.splits[slot].as_ref());
        let bytes = |place: Place, length: u32| place.offset..place.offset + length;
        match found {
            Use::Step(slot) => _ = split(slot)?,
            Use::Access(place) => {
                let (split, bytes) =
                    (split(place.slot)?, bytes(place, at.editor.access(inst).size));
                match at.editor.result(inst) {
                    Some(result) => {
                        let is_bytewise = at.editor.flags(inst).contains(Flags::BYTEWISE);
                        let value = read(at, split, &bytes, at.editor.ty(result), is_bytewise);
                        keep_promise(at, result, value);
                        at.editor.replace_value(result, value);
                    }
                    None => write(at, split, &bytes, at.editor.operand(inst, 0)),
                }
            }
            Use::Fill(place, byte, length) => {
                for part in split(place.slot)?.over(&bytes(place, length)) {
                    fill(at, part, byte);
                }
            }
            Use::Copy(ends, length) => self.copy(at, ends, length)?,
            Use::Mark(slot) => {
                for part in &split(slot)?.parts {
                    if part.ty == IN_MEMORY {
                        let mark = at.editor.copy_before(inst, inst);
                        mark.inspect(|&it| at.editor.set_operand(it, 0, part.address.pointer));
                    } else if at.editor.op(inst) == Op::LifetimeStart {
                        let undefined = at.editor.undefined(part.ty);
                        at.store(undefined, part.address, part.size());
                    }
                }
            }
            Use::NullTest(slot) => {
                let result = at.editor.result(inst)?;
                let holds = at.editor.op(inst) == Op::Compare(Predicate::Ne);
                let width = split(slot).and(at.editor.ty(result).width())?;
                let answer = at.editor.intern(Constant::int(width, holds.into()));
                at.editor.replace_value(result, answer);
            }
            Use::Record(Place { slot, offset }) => {
                let own = at.editor.access(inst).size;
                let end = if own == 0 { u32::MAX } else { offset.saturating_add(own) };
                let parts = split(slot)?.over(&(offset..end));
                for part in
                    parts.iter().filter(|it| offset <= it.bytes.start && it.bytes.end <= end)
                {
                    at.editor.split_record(
                        inst,
                        moved(&part.bytes, offset, 0),
                        part.address.pointer,
                    );
                }
            }
            Use::Hint => {
                for index in 0..at.editor.operand_count(inst) {
                    let operand = at.editor.operand(inst, index);
                    if self
                        .survey
                        .place_of(at.editor, operand)
                        .and_then(|it| split(it.slot))
                        .is_some()
                    {
                        let poison = at.editor.intern(Constant::Poison(at.editor.ty(operand)));
                        at.editor.set_operand(inst, index, poison);
                    }
                }
                return None;
            }
        }
        Some(())
    }

    /// All values are read before any is written, since the two ends may overlap.
    fn copy(&self, at: &mut Builder<'_>, ends: [Option<Place>; 2], length: u32) -> Option<()> {
        let [to, from] = ends.map(|end| Some((self.splits[end?.slot].as_ref()?, end?.offset)));
        let (editor, is_big_endian) = (&*at.editor, to.or(from)?.0.is_big_endian);
        let (pointer, align) =
            (editor.operand(at.next, to.is_some().into()), editor.access(at.next).align);
        let address = Address { pointer, align: align.max(1) };
        let whole = (to.is_none() || from.is_none()).then_some(Part {
            bytes: 0..length,
            ty: IN_MEMORY,
            address,
            number: 0,
        });
        let whole = Split { parts: Vec::from_iter(whole), is_big_endian };
        let [(to, to_start), (from, from_start)] = [to, from].map(|end| end.unwrap_or((&whole, 0)));
        let mut stores = Vec::new();
        for target in to.over(&(to_start..to_start + length)) {
            let bytes = moved(&target.bytes, to_start, from_start);
            if target.ty != IN_MEMORY {
                let value = read(at, from, &bytes, target.ty, self.is_bytewise[target.number]);
                stores.push((value, target.address, target.size()));
                continue;
            }
            for source in from.over(&bytes) {
                let shared = source.shared_with(&bytes);
                let address = at.step(target.address, shared.start - bytes.start);
                let size = shared.len() as u32;
                if source.ty == IN_MEMORY {
                    let source = at.step(source.address, shared.start - source.bytes.start);
                    let address = Address { align: address.align.min(source.align), ..address };
                    at.bulk(Op::CopyMemory, address, source.pointer, size);
                } else {
                    let ty = if shared == source.bytes { source.ty } else { integer(size) };
                    stores.push((read(at, from, &shared, ty, false), address, size));
                }
            }
        }
        stores.into_iter().for_each(|(value, address, size)| at.store(value, address, size));
        Some(())
    }
}

/// If a load promises a pointer that is not null, says that of the `value` that replaces its `result`. That is
/// how Rust tells a reference from `None`.
fn keep_promise(at: &mut Builder<'_>, result: Value, value: Value) -> Option<()> {
    let (ty, editor) = (at.editor.ty(result), &mut *at.editor);
    let is_promised =
        editor.bounds(result).is_some_and(|bounds| bounds == (1, u64::MAX) && ty.width().is_none());
    if is_promised && editor.behavior_of(at.next).contains(Behavior::WELL_DEFINED_RESULT) {
        let null = editor.intern(Constant::Null(ty));
        let holds = editor.build(
            at.next,
            Op::Compare(Predicate::Ne),
            Flags::NONE,
            Type::Int(1),
            &[value, null],
        )?;
        editor.build_assume(at.next, holds);
    }
    Some(())
}

fn fill(at: &mut Builder<'_>, part: &Part, byte: u8) {
    if part.ty == IN_MEMORY {
        let byte = at.editor.operand(at.next, 1);
        at.bulk(Op::FillMemory, part.address, byte, part.size());
        return;
    }
    let one = Int::new(8 * part.size() as u16, byte.into());
    let all = at.editor.integer(part.bytes.clone().fold(one, |all, _| all.shift_left(8) | one));
    let value = at.typed(all, part.ty);
    at.store(value, part.address, part.size());
}

/// The `ty` that `bytes` hold.
fn read(
    at: &mut Builder<'_>,
    split: &Split,
    bytes: &Range<u32>,
    ty: Type,
    is_bytewise: bool,
) -> Value {
    let (mut whole, size) = (None, bytes.len() as u32);
    for part in split.over(bytes) {
        let shared = part.shared_with(bytes);
        let shared_size = shared.len() as u32;
        let bits = if part.ty == IN_MEMORY {
            let address = at.step(part.address, shared.start - part.bytes.start);
            let flags = Flags::BYTEWISE.when(is_bytewise && shared_size > 1);
            if shared == *bytes {
                return at.load(address, size, ty, flags);
            }
            at.load(address, shared_size, integer(shared_size), flags)
        } else {
            let value = at.load(part.address, part.size(), part.ty, Flags::NONE);
            if part.bytes == *bytes && part.ty == ty {
                return value;
            }
            let bits = at.bits(value, part.size());
            let bits = at.shifted(Op::LShr, bits, split.position(&shared, &part.bytes));
            at.resized(bits, shared_size)
        };
        let must_freeze = is_bytewise && shared != *bytes;
        let bits =
            if must_freeze { at.build(Op::Freeze, integer(shared_size), &[bits]) } else { bits };
        let bits = at.resized(bits, size);
        let bits = at.shifted(Op::Shl, bits, split.position(&shared, bytes));
        whole = Some(whole.map_or(bits, |whole| at.build(Op::Or, integer(size), &[whole, bits])));
    }
    at.typed(whole.expect("each byte that is accessed lies in a piece"), ty)
}

/// Puts `value` in `bytes`, which are whole parts.
fn write(at: &mut Builder<'_>, split: &Split, bytes: &Range<u32>, value: Value) {
    for part in split.over(bytes) {
        let mut own = value;
        if part.bytes != *bytes || at.editor.ty(value) != part.ty {
            let bits = at.bits(value, bytes.len() as u32);
            let bits = at.shifted(Op::LShr, bits, split.position(&part.bytes, bytes));
            let bits = at.resized(bits, part.size());
            own = at.typed(bits, part.ty);
        }
        at.store(own, part.address, part.size());
    }
}
