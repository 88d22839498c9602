//! The new slots of a coroutine that would be used once its frame is gone.
//!
//! LLVM moves into the frame each slot with accesses on both sides of a suspend, unless the slot is
//! marked and the release knows the mark. It also fetches from there what was computed before one.

use meetpoint::edit::{Block, Editor, Inst, Source, WrittenOf};
use meetpoint::meaning::Op;
use meetpoint::{DominatorTree, Overrides, Sink, View};

use crate::Function;

/// Starts where the frame is freed, or is handed to whoever resumes or destroys the coroutine.
struct FrameMayBeGone(Vec<Block>);

impl Overrides<Editor> for FrameMayBeGone {
    fn entries(&self, _: &Editor, out: &mut Sink<Block>) {
        out.extend(&self.0);
    }
}

impl Function<'_> {
    /// A new load or store of a new slot that may reach into a frame that is gone.
    pub(super) fn late_access(&self, code: &WrittenOf<'_, Self>) -> Option<Inst> {
        let insts = self.traits().is_coroutine.then(|| code.all_instructions())?;
        let calls = |stem| {
            insts.iter().copied().filter(move |&inst| match code.source(inst) {
                Source::Kept(old) | Source::Copy(old) => {
                    self.instruction(old).intrinsic().is_some_and(|it| it.starts_with(stem))
                }
                Source::New(_) | Source::Inlined(..) => false,
            })
        };
        let mut starts: Vec<_> = calls("coro.free").map(|inst| code.block_of(inst)).collect();
        let frees_are_known = !starts.is_empty();
        starts.extend(calls("coro.destroy").map(|inst| code.block_of(inst)));
        for suspend in calls("coro.suspend") {
            let (block, branch) = (code.block_of(suspend), code.terminator(code.block_of(suspend)));
            // The default of the usual `switch` returns to the caller, and its cases are resumed.
            let is_usual = code.op(branch) == Op::Switch
                && Some(code.operand(branch, 0)) == code.result(suspend)
                && code
                    .operands_of(branch)
                    .skip(1)
                    .all(|it| code.int(it).is_some_and(|it| it.low_bits() < 2));
            starts.extend(code.successors_of(block).take(if is_usual && frees_are_known {
                1
            } else {
                usize::MAX
            }));
        }
        let gone = DominatorTree::new(&View::new(&**code, FrameMayBeGone(starts)));
        // The slots for the phis of a `catchswitch` may have to outlast a suspend.
        let may_be_in_frame =
            self.traits().has_funclets || !self.module().release().keeps_slots_outside_frames();
        let is_new = |inst| matches!(code.source(inst), Source::New(_));
        insts
            .iter()
            .copied()
            .filter(|&inst| is_new(inst) && matches!(code.op(inst), Op::Load | Op::Store))
            .find(|&inst| {
                let (block, slot) = (
                    code.block_of(inst),
                    code.operands_of(inst).next_back().and_then(|it| code.definition(it)),
                );
                let is_early = code.op(inst) == Op::Store
                    && code.constant(code.operand(inst, 0)).is_none()
                    && code.out_degree(block) > 1;
                slot.is_some_and(is_new)
                    && gone.is_reachable(block)
                    && (may_be_in_frame || is_early)
            })
    }
}
