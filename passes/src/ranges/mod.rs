//! The pass that acts on ranges and induction variables.
//!
//! One analysis serves all its steps. None changes what a value holds in any run, so what was found stays true.

mod folding;
mod idle_loops;
mod widening;

use meetpoint::edit::Editable;

use crate::simplify::sweep::sweep;
use crate::simplify_cfg;

/// Folds the compares, checks and branches that [ranges](meetpoint::ranges) decide, weakens operations, and
/// adds the flags that can be proved. It widens a counter that is extended, works out a counter's value after
/// its loop, and removes a loop that is known to end and does nothing.
///
/// ```
/// # use meetpoint_reference::ssa::{EditableProgram, Joins};
/// let text = "b0: jump b1(0)
///             b1(v0): v1 = less v0 100; if v1 b2 b3
///             b2: v2 = add v0 7; jump b1(v2)
///             b3: return v0";
/// let mut code = EditableProgram::new(text.parse()?, Joins::Parameters);
/// assert!(meetpoint_passes::ranges(&mut code));
/// assert_eq!(code.to_program(), "b0: return 105".parse()?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn ranges<C: Editable + ?Sized>(code: &mut C) -> bool {
    crate::improve(code, |editor| {
        editor.remove_unreachable_blocks();
        editor.tidy_constants();
        let ranges = editor.analyses().ranges();
        let loops =
            if editor.cycles().iter().len() > 0 { ranges.induction() } else { Default::default() };
        let has_changed = editor.changes(|editor| {
            let dead_edges = folding::fold(editor, &ranges);
            let shortcuts = idle_loops::replace_exit_values(editor, &loops);
            widening::widen(editor, &loops);
            dead_edges.remove(editor);
            idle_loops::remove(editor, shortcuts);
        });
        if has_changed {
            editor.remove_unreachable_blocks();
            editor.remove_redundant_joins();
            sweep(editor);
            simplify_cfg(editor);
        }
    })
}
