//! Reading a constant in place of a slot that only ever holds a copy of it.

use alloc::vec::Vec;

use hashbrown::HashMap;
use meetpoint::edit::{Editor, Inst};
use meetpoint::meaning::{Constant, Object, Op};
use rustc_hash::FxBuildHasher;

use super::is_unchecked;

pub(super) fn replace(editor: &mut Editor) {
    let insts = editor.all_instructions();
    let copies =
        Vec::from_iter(insts.iter().copied().filter(|&inst| fills_slot(editor, inst).is_some()));
    if copies.is_empty() {
        return;
    }
    let aliases = editor.analyses().alias_info();
    let slot_of = |value| aliases.object_of(value).slot();
    // By slot: its copy, and its marks.
    let mut slots = HashMap::<_, (Inst, Vec<Inst>), FxBuildHasher>::default();
    for &copy in
        copies.iter().filter(|&&it| !aliases.escapes(&aliases.object_of(editor.operand(it, 0))))
    {
        slots.extend(slot_of(editor.operand(copy, 0)).map(|slot| (slot, (copy, Vec::new()))));
    }
    for &inst in &insts {
        let written = aliases.places(inst).iter().filter(|place| place.is_written());
        if written.clone().any(|place| place.is_everything()) {
            return;
        }
        // A compare could tell that two slots have become one.
        let compared =
            editor.operands_of(inst).filter(|_| matches!(editor.op(inst), Op::Compare(_)));
        for slot in written.filter_map(|place| place.slot()).chain(compared.filter_map(slot_of)) {
            match (slots.get_mut(&slot), editor.op(inst)) {
                (Some((_, marks)), Op::LifetimeStart | Op::LifetimeEnd) => marks.push(inst),
                (Some((copy, _)), _) if *copy != inst => _ = slots.remove(&slot),
                _ => {}
            }
        }
    }
    let found = copies
        .into_iter()
        .filter_map(|copy| slots.get(&slot_of(editor.operand(copy, 0))?).filter(|it| it.0 == copy));
    for (copy, marks) in Vec::from_iter(found) {
        let (slot, constant) = (editor.operand(*copy, 0), editor.operand(*copy, 1));
        marks.iter().chain([copy]).for_each(|&inst| editor.remove_instruction(inst));
        editor
            .definition(slot)
            .into_iter()
            .for_each(|inst| editor.replace_instruction(inst, constant));
    }
}

/// Whether `copy` fills a whole slot from a constant that is aligned at least as well.
fn fills_slot(editor: &Editor, copy: Inst) -> Option<()> {
    let [target, source, length] =
        editor.operand_array(copy).filter(|_| editor.op(copy) == Op::CopyMemory)?;
    let Some(Constant::Pointer(pointer)) = editor.constant(source) else { return None };
    let slot = editor.access(editor.definition(target).filter(|&it| editor.op(it) == Op::Slot)?);
    let extent = pointer.extent?.advance(pointer.offset)?;
    let fits = editor.int(length)?.to_u64()? == u64::from(slot.size)
        && slot.size <= extent.size
        && u64::from(slot.align) <= extent.align();
    (fits
        && matches!(pointer.object, Object::Constant(_))
        && editor.ty(source) == editor.ty(target)
        && is_unchecked(editor, copy))
    .then_some(())
}
