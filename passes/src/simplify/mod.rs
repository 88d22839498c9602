//! The simplifier.
//!
//! # Algorithm
//!
//! One walk of the dominator tree meets each definition before its uses. At a block it makes selects of
//! the diamonds that end there, drops trivial joins, and learns from the edge that it came by. At an
//! instruction it substitutes what is known, folds, applies the rules until none fits, and looks the
//! result up among those computed above. A branch that is decided becomes a jump, and the blocks that
//! it cuts off go as the walk reaches them. Afterwards dead code is swept, and blocks are merged.
//!
//! # Complexity
//!
//! Near-linear: each search for a fact or a store has a budget, and so have the rewrites.

mod addresses;
mod diamonds;
mod expressions;
mod instructions;
mod known;
mod memory;
mod narrowed_joins;
mod order;
mod rules;
pub(crate) mod sweep;
pub(crate) mod tuple_joins;
mod walk;

use meetpoint::edit::{Editable, Editor, Inst, Value};

use crate::simplify_cfg;

/// A folded branch gives blocks new dominators, which only the next walk can use.
const MOST_WALKS: usize = 3;

/// Folds constants and branches, applies algebraic rules, replaces repeated values and loads, learns
/// from branches, makes selects of small diamonds, removes dead code, and merges blocks.
///
/// ```
/// # use meetpoint_reference::ssa::{EditableProgram, Joins};
/// let text = "b0(v0): v1 = add v0 1; v2 = sub v1 1; v3 = less v2 v0; if v3 b1 b2
///             b1: return 7
///             b2: return v2";
/// let mut code = EditableProgram::new(text.parse()?, Joins::Phis);
/// assert!(meetpoint_passes::simplify(&mut code));
/// assert_eq!(code.to_program(), "b0(v0): return v0".parse()?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn simplify<C: Editable + ?Sized>(code: &mut C) -> bool {
    crate::improve(code, |editor| run(editor, None, true))
}

/// Like [`simplify`], but makes selects only of a minimum or a maximum. Others would hide from jump threading what
/// each arm passes, in this function or in one that it is inlined into.
pub(crate) fn simplify_keeping_branches(editor: &mut Editor) {
    run(editor, None, false);
}

/// Like [`simplify`], with `rules` for your own operations.
///
/// They are asked about each opaque instruction or call that has one result and is no terminator, once
/// its operands are simplified. They may build instructions before it, and return the value that replaces
/// it: it then goes, effects and all. If they have changed it in place, they return its own result.
pub fn simplify_with<C: Editable + ?Sized>(
    code: &mut C,
    mut rules: impl FnMut(&mut Editor, Inst) -> Option<Value>,
) -> bool {
    crate::improve(code, |editor| run(editor, Some(&mut rules), true))
}

fn run(editor: &mut Editor, mut own_rules: Option<walk::OwnRules<'_>>, makes_selects: bool) {
    for _ in 0..MOST_WALKS {
        let has_folded =
            walk::walk(editor, own_rules.as_mut().map(|it| &mut **it as _), makes_selects);
        editor.remove_unreachable_blocks();
        sweep::sweep(editor);
        simplify_cfg(editor);
        if !has_folded {
            break;
        }
    }
}
