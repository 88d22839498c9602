//! Removing what nothing reads.
//!
//! Unlike `dce` this keeps every branch, so it needs no post-dominators and no other analysis.

use alloc::vec;
use alloc::vec::Vec;

use meetpoint::edit::{Editor, Value};

/// Removes the instructions that define the `unread` values, if they may go, and so on for their operands.
#[inline]
pub(crate) fn remove_unread(editor: &mut Editor, unread: &mut Vec<Value>) {
    while let Some(value) = unread.pop() {
        let inst = editor.definition(value).filter(|&inst| {
            editor.results(inst).iter().all(|&result| editor.use_count(result) == 0)
                && !editor.is_removed(inst)
                && editor.next(inst).is_some()
                && editor.is_removable(inst)
        });
        if let Some(inst) = inst {
            unread.extend(editor.operands_of(inst));
            editor.remove_instruction(inst);
        }
    }
}

/// Removes the instructions and joins that no effect or branch depends on, cycles of them included.
pub(crate) fn sweep(editor: &mut Editor) {
    let (mut pending, mut candidates) = (Vec::new(), Vec::new());
    let mut indices = vec![0; editor.value_count()];
    for block in editor.layout() {
        editor.joins(block).iter().zip(0..).for_each(|(join, index)| indices[join.index()] = index);
        let last = editor.terminator(block);
        for inst in editor.instructions_of(block) {
            match inst != last && editor.is_removable(inst) {
                true => candidates.push(inst),
                false => pending.extend(editor.operands_of(inst)),
            }
        }
        // These stay in any case.
        pending.extend(editor.joins(block).iter().filter(|&&join| editor.is_argument(join)));
    }
    let mut is_live = vec![false; editor.value_count()];
    while let Some(value) = pending.pop() {
        if core::mem::replace(&mut is_live[value.index()], true) {
            continue;
        }
        match (editor.definition(value), editor.home(value)) {
            (Some(inst), _) => pending.extend(editor.operands_of(inst)),
            (None, Some(block)) => {
                let index = indices[value.index()] as usize;
                pending.extend(editor.incoming_edges(block).map(|edge| editor.input(edge, index)));
            }
            (None, None) => {}
        }
    }
    for inst in candidates {
        if !editor.results(inst).iter().any(|result| is_live[result.index()]) {
            editor.remove_instruction(inst);
        }
    }
    let is_dead = |join: Value| !is_live[join.index()];
    let homes: Vec<_> =
        editor.layout().filter(|&it| editor.joins(it).iter().copied().any(is_dead)).collect();
    homes.into_iter().for_each(|block| _ = editor.remove_joins(block, is_dead));
}
