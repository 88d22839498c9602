//! Dead-code elimination.

use meetpoint::InfiniteLoops;
use meetpoint::code::{Analyses, InstRole, LiveCodeOf, UnsoundPolicy};
use meetpoint::edit::{BranchKind, EditCode, Editor};
use meetpoint::poison::Semantics;

/// Removes the instructions and joins that nothing observable depends on, turns the branches that
/// decide nothing into jumps, and removes the blocks that cannot be reached.
///
/// Every loop that can be reached stays, since it might not end. It takes near-linear time.
pub fn dce<C: EditCode + Semantics + ?Sized>(code: &mut C) -> bool {
    dce_under(code, InfiniteLoops::default()).expect("the default policy is sound")
}

/// Like [`dce`], with another `policy` for the post-dominators of endless loops.
///
/// # Errors
///
/// If `policy` is [`InfiniteLoops::Ignore`].
pub fn dce_under<C: EditCode + Semantics + ?Sized>(
    code: &mut C,
    policy: InfiniteLoops,
) -> Result<bool, UnsoundPolicy> {
    sweep(code, policy, |analyses, inst| analyses.role(inst))
}

/// Like [`dce`], for an IR that gives the `role` of each instruction rather than its semantics.
pub fn dce_with<C: EditCode + ?Sized>(
    code: &mut C,
    role: impl Fn(&C, C::Inst) -> InstRole,
) -> bool {
    sweep(code, InfiniteLoops::default(), |analyses, inst| role(analyses.code(), inst))
        .expect("the default policy is sound")
}

fn sweep<C: EditCode + ?Sized>(
    code: &mut C,
    policy: InfiniteLoops,
    role: impl Fn(&Analyses<'_, C>, C::Inst) -> InstRole,
) -> Result<bool, UnsoundPolicy> {
    let mut editor = Editor::new(code);
    // An effect that never runs should keep nothing alive.
    let had_unreachable = editor.remove_unreachable_blocks();
    let live = mark(&Analyses::new(editor.code()), policy, role)?;
    let had_dead = editor.remove_dead_code(&live);
    Ok(editor.remove_unreachable_blocks() || had_unreachable || had_dead)
}

fn mark<C: EditCode + ?Sized>(
    analyses: &Analyses<'_, C>,
    policy: InfiniteLoops,
    role: impl Fn(&Analyses<'_, C>, C::Inst) -> InstRole,
) -> Result<LiveCodeOf<C>, UnsoundPolicy> {
    let can_be_jump = |block| {
        analyses.successors(block).len() > 0
            && analyses.code().branch_kind(block) != BranchKind::Effect
    };
    let role = |inst| match role(analyses, inst) {
        InstRole::Branch if !analyses.block_of(inst).is_some_and(can_be_jump) => InstRole::Effect,
        role => role,
    };
    analyses.live_code_with(policy, role)
}
