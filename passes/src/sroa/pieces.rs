//! Where to cut each slot, and which type each piece gets.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use meetpoint::edit::Editor;
use meetpoint::meaning::{Flags, Int, Op, Type};

use super::survey::{Slot, Survey, Use};

/// The most pieces of a slot. With more it is an array, which is better off in memory.
const MOST_PIECES: usize = 64;

/// The most times that a slot hands its fields to those that it is copied to and from.
const MOST_VISITS: u8 = 8;

/// Some bytes of a slot, and the type as which they are kept. With [`IN_MEMORY`] they are mere bytes.
pub(super) type Piece = (Range<u32>, Type);

pub(super) const IN_MEMORY: Type = Type::UNKNOWN;

/// The pieces of each slot that is to be split, in order. A run of up to `most_untyped` bytes that has no type
/// becomes integers.
pub(super) fn cut(
    editor: &Editor,
    survey: &mut Survey,
    most_untyped: usize,
) -> Vec<Option<Vec<Piece>>> {
    for slot in survey.slots.iter_mut().filter(|slot| slot.can_split()) {
        slot.fields.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
        slot.fields.dedup();
    }
    let hints = hints(editor, survey);
    let cut = |(slot, hints): (&Slot, _)| {
        pieces(editor, Some(slot).filter(|it| it.can_split())?, hints, most_untyped)
    };
    survey.slots.iter().zip(hints).map(cut).collect()
}

/// Whether a `ty` holds all the bits of `bytes`, and can be converted to and from an integer.
fn is_plain(editor: &Editor, (bytes, ty): &Piece) -> bool {
    let bits = 8 * bytes.len();
    bits <= Int::MOST_BITS.into()
        && match *ty {
            Type::Int(width) => usize::from(width) == bits,
            Type::F32 => bits == 32,
            Type::F64 => bits == 64,
            ty => editor.target_ir().address == Some(ty),
        }
}

/// For each slot, its own fields and those of the slots that copies link it with. Cutting them alike lets
/// a value keep its type all the way.
fn hints(editor: &Editor, survey: &Survey) -> Vec<Vec<Piece>> {
    let own = |slot: &Slot| {
        let plain = slot.fields.iter().filter(|field| is_plain(editor, field));
        Vec::from_iter(plain.take(2 * MOST_PIECES).cloned())
    };
    let mut hints = Vec::from_iter(survey.slots.iter().map(own));
    let (mut links, mut visits) = (vec![Vec::new(); hints.len()], vec![0; hints.len()]);
    for &(_, found) in &survey.uses {
        if let Use::Copy([Some(a), Some(b)], length) = found {
            for (from, to) in
                [(a, b), (b, a)].into_iter().filter(|it| survey.slots[it.1.slot].can_split())
            {
                links[from.slot].push((from.offset, to, length));
            }
        }
    }
    let mut pending = Vec::from_iter((0..hints.len()).filter(|&slot| !links[slot].is_empty()));
    let mut is_pending = Vec::from_iter(links.iter().map(|links| !links.is_empty()));
    let mut next = 0;
    while let Some(&from) = pending.get(next) {
        (next, is_pending[from], visits[from]) = (next + 1, false, visits[from] + 1);
        let fields = hints[from].clone();
        for &(start, to, length) in &links[from] {
            for (bytes, ty) in
                fields.iter().filter(|it| start <= it.0.start && it.0.end <= start + length)
            {
                let moved = (bytes.start - start + to.offset..bytes.end - start + to.offset, *ty);
                if hints[to.slot].len() < 2 * MOST_PIECES && !hints[to.slot].contains(&moved) {
                    hints[to.slot].push(moved);
                    let wakes = visits[to.slot] < MOST_VISITS
                        && !core::mem::replace(&mut is_pending[to.slot], true);
                    pending.extend(wakes.then_some(to.slot));
                }
            }
        }
    }
    hints
}

fn pieces(
    editor: &Editor,
    slot: &Slot,
    hints: Vec<Piece>,
    most_untyped: usize,
) -> Option<Vec<Piece>> {
    let fields = slot.fields.iter().map(|field| &field.0);
    let used = fields.chain(&slot.spans);
    let mut cuts = Vec::from_iter(
        used.clone().chain(hints.iter().map(|it| &it.0)).flat_map(|it| [it.start, it.end]),
    );
    cuts.sort_unstable();
    cuts.dedup();
    if cuts.len() > 2 * MOST_PIECES {
        return None;
    }
    let mut pieces = Vec::new();
    for bytes in cuts.windows(2).map(|pair| pair[0]..pair[1]) {
        let holds = |other: &Range<u32>| other.start <= bytes.start && bytes.end <= other.end;
        if !used.clone().any(holds) {
            continue;
        }
        let over = slot.fields.iter().filter(|field| holds(&field.0));
        if let Some(odd) = over.clone().find(|field| !is_plain(editor, field)) {
            // It can be neither converted nor copied.
            let is_alone = odd.0 == bytes
                && odd.1 != IN_MEMORY
                && over.clone().all(|it| it == odd)
                && !slot.spans.iter().any(holds);
            pieces.push(is_alone.then(|| odd.clone())?);
            continue;
        }
        // A pointer that became an integer would forget its object.
        let rank = |ty: &Type| (matches!(ty, Type::Pointer(_)), ty.width().is_none());
        let types = over.clone().chain(&hints).filter(|it| it.0 == bytes).map(|it| it.1);
        if let Some(ty) = types.max_by_key(rank) {
            pieces.push((bytes, ty));
            continue;
        }
        if bytes.len() > most_untyped && over.clone().next().is_none() {
            pieces.push((bytes, IN_MEMORY));
            continue;
        }
        let mut start = bytes.start;
        while start < bytes.end {
            let size = 1 << start.trailing_zeros().min((bytes.end - start).ilog2()).min(3);
            pieces.push((start..start + size, Type::Int(8 * size as u16)));
            start += size;
        }
    }
    let is_whole = slot.spans.is_empty() && slot.fields.iter().all(|field| pieces.contains(field));
    let (address, flags) = (editor.target_ir().address?, editor.target_ir().access_flags);
    let can_hold = |&(_, ty): &Piece| match ty {
        IN_MEMORY => {
            let can_make = |op| editor.can_make(op, flags & Flags::UNCHECKED, address);
            !slot.is_copied_to_itself
                && editor.can_make(Op::Slot, flags, ty)
                && editor.can_make(Op::Offset, Flags::NONE, address)
                && [Op::CopyMemory, Op::FillMemory].into_iter().all(can_make)
        }
        _ => [Op::Slot, Op::Load, Op::Store].iter().all(|&op| editor.can_make(op, flags, ty)),
    };
    let is_worth_it = pieces.is_empty() || pieces.iter().any(|piece| piece.1 != IN_MEMORY);
    let can_split = is_worth_it && pieces.len() <= MOST_PIECES && pieces.iter().all(can_hold);
    (can_split && (is_whole || can_convert(editor, slot, &pieces))).then_some(pieces)
}

/// Whether the IR can put the fields of `slot` together from its `pieces`, and take them apart.
fn can_convert(editor: &Editor, slot: &Slot, pieces: &[Piece]) -> bool {
    let can =
        |op, ty| editor.can_make(op, Flags::NONE, ty) || editor.can_make(op, Flags::UNCHECKED, ty);
    let bytewise = editor.target_ir().access_flags | Flags::BYTEWISE;
    let spares_poison = |ty, integer| {
        can(Op::Freeze, integer)
            && [ty, integer]
                .iter()
                .all(|&it| it == Type::Int(8) || editor.can_make(Op::Load, bytewise, it))
    };
    let converts = |(bytes, ty): &Piece| {
        let integer = Type::Int(8 * bytes.len() as u16);
        [Op::Trunc, Op::ZExt, Op::Shl, Op::LShr, Op::Or].iter().all(|&op| can(op, integer))
            && (!editor.target_ir().has_poison
                || slot.spans.is_empty()
                || spares_poison(*ty, integer))
            && match *ty {
                Type::Int(_) => true,
                Type::Pointer(_) => can(Op::PointerToInt, integer) && can(Op::IntToPointer, *ty),
                _ => can(Op::Bitcast, integer) && can(Op::Bitcast, *ty),
            }
    };
    // Copies are made in the target's own order.
    let own = editor.target_ir().access_flags & Flags::BYTE_ORDER;
    let order = slot.byte_order.unwrap_or(own);
    !order.contains(Flags::NATIVE_ENDIAN)
        && (slot.spans.is_empty() || order == own)
        && slot.fields.iter().chain(pieces).filter(|it| is_plain(editor, it)).all(converts)
}
