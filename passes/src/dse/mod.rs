//! Forwarding copies, and removing dead stores.
//!
//! # Algorithm
//!
//! Four steps, each on an alias analysis of its own if the last changed anything:
//!
//! 1. Each read looks up the write that clobbers it, and takes what that wrote from where it came.
//! 2. Each write walks forwards, and goes if every path overwrites it before a read.
//! 3. A slot that only holds a copy of a constant is replaced by that.
//! 4. A temporary that is only copied to its final place is built there.
//!
//! # Complexity
//!
//! Near-linear: each search has a budget.

mod constant_slots;
mod dead_stores;
mod forwarding;
mod temporaries;

use meetpoint::edit::{Editable, Editor, Inst};
use meetpoint::meaning::{Behavior, Flags, Op};

/// Forwards what copies, fills and stores wrote to those that read it, and removes the writes that change
/// nothing, that are overwritten before any read, or that go to a slot which dies.
///
/// Unwinding, traps and cycles, which may not end, count as readers of all memory but the function's own
/// slots that have not escaped.
///
/// ```
/// # use meetpoint_reference::poison::Program;
/// let mut code: Program = "b0: store 0 v0; store 1 v0; store 0 v1; return 0".parse()?;
/// assert!(meetpoint_passes::dse(&mut code));
/// assert!(code.to_string().ends_with("b0: store 1 v0; store 0 v1; return 0;"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn dse<C: Editable + ?Sized>(code: &mut C) -> bool {
    crate::improve(code, |editor| {
        let (mut has_write, mut has_copy) = (false, false);
        for inst in editor.layout().flat_map(|block| editor.instructions_of(block)) {
            // What follows such an instruction can run again, by no edge of the graph.
            if editor.op(inst).is_opaque() && editor.behavior_of(inst).contains(Behavior::BARRIER) {
                return;
            }
            has_write |= matches!(editor.op(inst), Op::Store | Op::CopyMemory | Op::FillMemory);
            has_copy |= editor.op(inst) == Op::CopyMemory;
        }
        if has_write {
            editor.tidy_constants();
            forwarding::forward(editor);
            dead_stores::remove(editor);
        }
        if has_copy {
            constant_slots::replace(editor);
            temporaries::build_in_place(editor);
        }
    })
}

/// Whether `inst` is a load, a store, a copy or a fill that does nothing else, but perhaps trap.
fn is_plain(editor: &Editor, inst: Inst) -> bool {
    let other =
        Behavior::EFFECTS | Behavior::OBSERVABLE | Behavior::PINNED | Behavior::MAY_NOT_RETURN;
    matches!(editor.op(inst), Op::Load | Op::Store | Op::CopyMemory | Op::FillMemory)
        && !editor.behavior_of(inst).intersects(other | Behavior::TERMINATOR | Behavior::CONVERGENT)
}

/// Likewise, and it cannot trap.
fn is_unchecked(editor: &Editor, inst: Inst) -> bool {
    editor.flags(inst).contains(Flags::UNCHECKED) && is_plain(editor, inst)
}
