//! What an instruction costs.

use meetpoint::edit::{Editor, Inst};
use meetpoint::meaning::Op::*;

/// About how many machine instructions `inst` takes.
pub(crate) fn of(editor: &Editor, inst: Inst) -> usize {
    match editor.op(inst) {
        Slot | LifetimeStart | LifetimeEnd | Assume | Jump | Return | Unreachable => 0,
        Extract(_) | Insert(_) | Trunc | Bitcast | PointerToInt | IntToPointer | Freeze => 0,
        Offset if editor.operand_count(inst) == 2 => 0,
        Compare(_) if editor.next(inst).is_some_and(|next| editor.op(next) == Assume) => 0,
        Call | Switch | CopyMemory | FillMemory => editor.operand_count(inst),
        _ => 1,
    }
}
