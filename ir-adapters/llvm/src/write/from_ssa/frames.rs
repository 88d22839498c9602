//! The phis of a coroutine whose slots would be used once its frame is gone.
//!
//! LLVM moves into the frame each slot with accesses on both sides of a suspend, unless the slot is
//! marked and the release knows the mark. It also fetches from there what was computed before one.

use meetpoint::{Cfg, Dense, DominatorTree, Overrides, Sink, View};

use crate::{Block, Function, Instruction, Opcode};

/// Starts where the frame is freed, or is handed to whoever resumes or destroys the coroutine.
struct FrameMayBeGone;

impl<'m> Overrides<Function<'m>> for FrameMayBeGone {
    fn entries(&self, function: &Function<'m>, out: &mut Sink<<Function<'m> as Cfg>::Block>) {
        let calls = |stem| {
            let is_call = move |it: &Instruction<'_>| {
                it.intrinsic().is_some_and(|name| name.starts_with(stem))
            };
            function.all_instructions().filter(is_call)
        };
        let mut starts: Vec<_> = calls("coro.free").map(Instruction::block).collect();
        let frees_are_known = !starts.is_empty();
        starts.extend(calls("coro.destroy").map(Instruction::block));
        for suspend in calls("coro.suspend") {
            let (block, branch) = (suspend.block(), function.terminator(suspend.block()));
            // The default of the usual `switch` returns to the caller, and its cases are resumed.
            let is_usual = branch.opcode() == Opcode::Switch
                && branch.operand(0).and_then(|it| it.value()) == suspend.result()
                && branch.operands().skip(2).step_by(2).all(|it| matches!(it.text(), "0" | "1"));
            let count = if is_usual && frees_are_known { 1 } else { usize::MAX };
            starts.extend(function.successors_of(block).iter().take(count));
        }
        starts.sort_unstable();
        starts.dedup();
        out.extend(starts);
    }
}

impl Function<'_> {
    /// Reaches the blocks in which the frame may be gone. `None` if this is no coroutine.
    pub(super) fn without_frame(&self) -> Option<DominatorTree<Dense<Block>>> {
        self.is_unsplit_coroutine().then(|| DominatorTree::new(&View::new(self, FrameMayBeGone)))
    }
}
