//! Dead-code elimination.

use meetpoint::InfiniteLoops;
use meetpoint::code::InstRole;
use meetpoint::edit::{Editable, Editor, Inst, Refusal, RefusalOf};

/// Removes the instructions and joins that nothing observable depends on, turns the branches that
/// decide nothing into jumps, and removes the blocks that cannot be reached.
///
/// Every loop that can be reached stays, since it might not end. It takes near-linear time.
pub fn dce<C: Editable + ?Sized>(code: &mut C) -> bool {
    crate::improve(code, |editor| {
        _ = sweep(editor, InfiniteLoops::default()).expect("the default policy is sound")
    })
}

/// Like [`dce`], with another `policy` for the post-dominators of endless loops.
///
/// # Errors
///
/// If `policy` is [`InfiniteLoops::Ignore`], or as for [`Editable::edit`].
pub fn dce_under<C: Editable + ?Sized>(
    code: &mut C,
    policy: InfiniteLoops,
) -> Result<bool, RefusalOf<C>> {
    code.try_edit(|editor| sweep(editor, policy))
}

fn sweep(editor: &mut Editor, policy: InfiniteLoops) -> Result<bool, Refusal> {
    // An effect that never runs should keep nothing alive.
    let had_unreachable = editor.remove_unreachable_blocks();
    let had_dead = editor.remove_dead_code(policy, role)?;
    if had_dead {
        editor.remove_unreachable_blocks();
    }
    Ok(had_unreachable || had_dead)
}

fn role(editor: &Editor, inst: Inst) -> InstRole {
    match editor.next(inst) {
        None if editor.only_chooses(editor.block_of(inst)) => InstRole::Branch,
        Some(_) if editor.is_removable(inst) => InstRole::Pure,
        _ => InstRole::Effect,
    }
}
