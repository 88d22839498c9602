//! Compares of addresses, and differences of two that are computed from one.

use meetpoint::edit::{Editor, Inst, Value};
use meetpoint::meaning::{Constant, Flags, Int, Op, Predicate};

/// How far one address lies past another.
enum Distance {
    Bytes(Int),
    /// An index of the same width, its scale, and the promises of the step.
    Scaled(Value, Value, Flags),
}

/// What can replace `inst`, if it subtracts or compares such addresses.
#[inline]
pub(super) fn rewrite(editor: &mut Editor, inst: Inst) -> Option<Value> {
    let ([a, b], op) = (editor.operand_array(inst)?, editor.op(inst));
    let ty = editor.ty(editor.result(inst)?);
    match op {
        Op::Sub => {
            let ([a], [b]) =
                editor.matches(a, Op::PointerToInt).zip(editor.matches(b, Op::PointerToInt))?;
            match distance(editor, a, b)? {
                Distance::Bytes(bytes) if ty.width() == Some(bytes.width()) => {
                    Some(editor.integer(bytes))
                }
                Distance::Scaled(index, scale, flags) if editor.ty(index) == ty => {
                    editor.build(inst, Op::Mul, flags, ty, &[index, scale])
                }
                _ => None,
            }
        }
        Op::Compare(predicate @ (Predicate::Eq | Predicate::Ne))
            if editor.ty(a).width().is_none() =>
        {
            match distance(editor, a, b).or_else(|| distance(editor, b, a))? {
                Distance::Bytes(bytes) => {
                    let holds = predicate.holds(bytes, bytes.with(0));
                    Some(editor.intern(Constant::int(ty.width()?, holds.into())))
                }
                Distance::Scaled(index, scale, flags) if flags != Flags::NONE => {
                    let zero = editor.int(scale).filter(|scale| !scale.is_zero())?.with(0);
                    let zero = editor.integer(zero);
                    editor.build(inst, op, Flags::NONE, ty, &[index, zero])
                }
                Distance::Scaled(..) => None,
            }
        }
        // This is how Rust tests for `None`.
        Op::Compare(Predicate::Eq | Predicate::Ne) if editor.int(b)?.is_zero() => {
            let ([pointer], target) = (editor.matches(a, Op::PointerToInt)?, editor.target_ir());
            if target.address != Some(editor.ty(pointer))
                || editor.ty(a).width()? < target.address_width?
            {
                return None;
            }
            let null = editor.intern(Constant::Null(editor.ty(pointer)));
            editor.build(inst, op, Flags::NONE, ty, &[pointer, null])
        }
        _ => None,
    }
}

/// How far `a` lies past `b`.
fn distance(editor: &Editor, a: Value, b: Value) -> Option<Distance> {
    let width = editor
        .target_ir()
        .address_width
        .filter(|_| editor.target_ir().address == Some(editor.ty(a)));
    let step =
        |it| editor.matches(it, Op::Offset).and_then(|[base, by]| Some((base, editor.int(by)?)));
    // The start of a named object stands for every constant in it.
    let split = |address| {
        let (base, by) = step(address).map_or((address, None), |(base, by)| (base, Some(by)));
        let Some(Constant::Pointer(it)) = editor.constant(base) else {
            return Some((Ok(base), by));
        };
        let offset = Int::new(width?, it.offset.into());
        Some((
            Err(it.object),
            Some(by.map_or(offset, |by| offset + by.sign_extend(offset.width()))),
        ))
    };
    match (split(a)?, split(b)?, editor.matches(a, Op::Offset)) {
        ((a, Some(to)), (b, from), _)
            if a == b && from.is_none_or(|it| it.width() == to.width()) =>
        {
            Some(Distance::Bytes(to - from.unwrap_or(to.with(0))))
        }
        (.., Some([base, by, index, scale]))
            if base == b && editor.int(by)?.is_zero() && editor.ty(index) == editor.ty(by) =>
        {
            let flags = editor.flags(editor.definition(a)?);
            let signed = Flags::NO_SIGNED_WRAP
                .when(flags.intersects(Flags::IN_BOUNDS | Flags::NO_SIGNED_WRAP));
            Some(Distance::Scaled(index, scale, signed | (flags & Flags::NO_UNSIGNED_WRAP)))
        }
        _ => None,
    }
}
