//! Making a loop of a function that ends by calling itself.

use alloc::vec::Vec;

use meetpoint::Edge;
use meetpoint::calls::{Inlining, Symbol};
use meetpoint::edit::{Editor, Inst};
use meetpoint::meaning::{Constant, Flags, Object, Op, Semantics};

use crate::copying::is_copyable;

/// Replaces each call of `function` by itself, whose results it only returns, with a jump to its start. That
/// inlines it into itself, so what forbids inlining forbids this.
pub(super) fn remove(editor: &mut Editor, function: u32, symbol: &Symbol) -> Option<()> {
    let mut calls = editor.all_instructions();
    calls.retain(|&inst| editor.callee(inst) == Some(function) && is_tail_call(editor, inst));
    if calls.is_empty() || !symbol.fits_into(symbol) || !editor.is_inlinable() || has_frame(editor)
    {
        return None;
    }
    let entry = editor.entry_blocks()[0];
    let header = editor.split_block(editor.start(entry)?)?;
    editor.force_joins(&Vec::from_iter(editor.joins(entry).iter().map(|&it| (it, header))))?;
    for call in calls {
        let (from, arguments) =
            (editor.block_of(call), Vec::from_iter(editor.operands_of(call).skip(1)));
        editor.split_block(call)?;
        editor.redirect_edge(Edge { from, slot: 0 }, header, &arguments);
    }
    editor.remove_unreachable_blocks();
    Some(())
}

fn is_tail_call(editor: &Editor, call: Inst) -> bool {
    let (block, results) = (editor.block_of(call), editor.results(call).iter().copied());
    let returns_results = match editor.next(call).map(|next| (next, editor.op(next))) {
        Some((next, Op::Return)) => editor.operands_of(next).eq(results),
        Some((_, Op::Jump)) => {
            let edge = Edge { from: block, slot: 0 };
            let (joins, last) =
                (editor.joins(editor.target(edge)), editor.terminator(editor.target(edge)));
            let passed = |value| {
                joins.iter().position(|&it| it == value).map_or(value, |it| editor.input(edge, it))
            };
            editor.op(last) == Op::Return
                && editor.previous(last).is_none()
                && editor.operands_of(last).map(passed).eq(results)
        }
        _ => false,
    };
    let parameters = editor.entry_blocks().iter().flat_map(|&entry| editor.joins(entry));
    returns_results
        && editor
            .operands_of(call)
            .skip(1)
            .map(|it| editor.ty(it))
            .eq(parameters.map(|&it| editor.ty(it)))
        && editor.inlining(call) != Inlining::Never
        && is_copyable(editor, call)
}

/// Whether each run has something of its own, which the iterations of a loop would share: stack, or alias scopes.
fn has_frame(editor: &Editor) -> bool {
    let is_slot = |value| matches!(editor.constant(value), Some(Constant::Pointer(it)) if matches!(it.object, Object::Slot(_)));
    let is_own = |inst| {
        editor.op(inst) == Op::Slot
            || editor.grows_stack(inst)
            || editor.flags(inst).contains(Flags::OPENS_SCOPE)
            || editor.tags(inst).is_some_and(|tags| tags != tags.in_scopes(0, 0))
            || editor.operands_of(inst).any(is_slot)
    };
    let mut parameters = editor.joins(editor.entry_blocks()[0]).iter();
    parameters.any(|&it| editor.argument(it).copied.is_some() || !editor.can_join(it))
        || editor.layout().any(|block| {
            editor.instructions_of(block).any(is_own)
                || editor.edges_from(block).flat_map(|it| editor.inputs(it)).any(is_slot)
        })
}
