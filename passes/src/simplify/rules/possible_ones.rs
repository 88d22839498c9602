//! Which bits of an integer may be set.

use meetpoint::edit::{Editor, Value};
use meetpoint::meaning::{Int, Op};

/// How many operations deep to look.
const MOST_DEPTH: usize = 4;

/// The bits that may be set in `value`, unless it is poison. None if it is no integer.
pub(super) fn possible_ones(editor: &Editor, value: Value) -> Option<Int> {
    within(editor, value, MOST_DEPTH)
}

fn within(editor: &Editor, value: Value, depth: usize) -> Option<Int> {
    let width = editor.ty(value).width()?;
    let found = || {
        let inst = editor.definition(value).filter(|_| depth > 0)?;
        let of = |index| within(editor, editor.operand(inst, index), depth - 1);
        let amount = || {
            let amount = editor.int(editor.operand(inst, 1))?.to_u64()?;
            (amount < width.into()).then_some(amount as u32)
        };
        Some(match editor.op(inst) {
            Op::Compare(_) | Op::FCompare(_) => Int::new(width, 1),
            Op::And => of(0)? & of(1)?,
            Op::Or | Op::Xor => of(0)? | of(1)?,
            Op::Select => of(1)? | of(2)?,
            Op::ZExt | Op::Trunc => of(0)?.zero_extend(width),
            Op::Shl => of(0)?.shift_left(amount()?),
            Op::LShr => of(0)?.shift_right(amount()?),
            _ => return None,
        })
    };
    editor.int(value).or_else(found).or(Some(Int::new(width, -1)))
}
