//! The known bits of an integer, from the few operations above it as they are now.

use meetpoint::edit::{Editor, Value};
use meetpoint::ranges::KnownBits;

/// How many operations deep to look.
const MOST_DEPTH: usize = 4;

/// Those of `value`, unless it is poison. None if it is no integer.
pub(super) fn known_bits(editor: &Editor, value: Value) -> Option<KnownBits> {
    within(editor, value, MOST_DEPTH)
}

fn within(editor: &Editor, value: Value, depth: usize) -> Option<KnownBits> {
    let width = editor.ty(value).width()?;
    Some(match (editor.int(value), editor.definition(value)) {
        (Some(number), _) => KnownBits::exactly(number),
        (_, Some(inst)) if depth > 0 => {
            let operand = |index| within(editor, editor.operand(inst, index), depth - 1);
            KnownBits::of_operation(editor.op(inst), width, operand)
        }
        _ => KnownBits::unknown(width),
    })
}
