//! Global value numbering.

use alloc::vec::Vec;

use meetpoint::ValueSet;
use meetpoint::edit::{Editable, Editor};
use meetpoint::redundancy::Leader;

/// Replaces each [redundant](meetpoint::code::Analyses::redundancies) value by its leader, and removes its definition.
///
/// An instruction that now stands for others keeps only the flags that they all had. Returns whether
/// anything changed.
///
/// ```
/// # use meetpoint_reference::poison::Program;
/// let mut code: Program = "b0: v2 = add.nsw v0 1; store 0 v2; v4 = add 1 v0; v5 = load 0
///                          v6 = less v4 v5; return v6".parse()?;
/// assert!(meetpoint_passes::gvn(&mut code));
/// assert!(code.to_string().ends_with("v2 = add v0 1; store 0 v2; v6 = less v2 v2; return v6;"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn gvn<C: Editable + ?Sized>(code: &mut C) -> bool {
    crate::improve(code, run)
}

fn run(editor: &mut Editor) {
    editor.tidy_constants();
    let (mut joins, mut homes) = (ValueSet::<Editor>::new(), Vec::new());
    let redundancies = editor.analyses().redundancies();
    for found in redundancies {
        let leader = match found.leader {
            Leader::Twin { value, inst } => {
                inst.zip(found.inst)
                    .into_iter()
                    .for_each(|(kept, gone)| editor.share_promises(kept, gone));
                value
            }
            Leader::Original(value) => value,
            Leader::StoredConstant(store) => editor.operand(store, 0),
        };
        editor.replace_value(found.value, leader);
        match found.inst {
            Some(inst) if editor.is_removed(inst) => {}
            Some(inst) => editor.remove_instruction(inst),
            None => {
                joins.insert(found.value);
                homes.push(found.block);
            }
        }
    }
    homes.dedup();
    homes.into_iter().for_each(|block| _ = editor.remove_joins(block, |join| joins.contains(join)));
}
