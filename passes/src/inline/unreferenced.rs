//! Removing the private functions that nothing refers to.

use alloc::vec::Vec;

use meetpoint::calls::{Member, Outline};
use meetpoint::edit::{Editor, PackedEditor};
use meetpoint::meaning::{Constant, Object};

/// Takes the bodies and the outlines of the functions that no root leads to.
pub(super) fn remove(module: &mut [Member<PackedEditor>], outlines: &mut [Outline]) {
    let mut is_needed = Vec::from_iter(module.iter().map(|member| member.symbol.is_root()));
    let mut pending = Vec::from_iter((0..module.len()).filter(|&index| is_needed[index]));
    while let Some(index) = pending.pop() {
        for named in outlines[index].references().map(|it| it as usize) {
            if is_needed.get(named) == Some(&false) {
                is_needed[named] = true;
                pending.push(named);
            }
        }
    }
    for index in (0..module.len()).filter(|&index| !is_needed[index]) {
        (module[index].body, outlines[index]) = Default::default();
    }
}

/// A debug record keeps no function alive, so it must cease to name those that are not kept.
pub(super) fn forget_in_records(editor: &mut Editor, is_kept: &[bool]) {
    let lines = editor.layout().flat_map(|block| editor.lines(block));
    let is_gone = |value| match editor.constant(value) {
        Some(Constant::Pointer(pointer)) => {
            matches!(pointer.object, Object::Function(it) if is_kept.get(it as usize) == Some(&false))
        }
        _ => false,
    };
    let stale =
        lines.filter(|&line| editor.op(line).is_record() && editor.operands_of(line).any(is_gone));
    Vec::from_iter(stale).into_iter().for_each(|record| editor.remove_instruction(record));
}
