//! Loop rotation.
//!
//! A loop that tests at its top gets a copy of its header as a guard. The old header then runs last, so the
//! body is certain to run once the loop is entered, and an iteration takes one branch and not two.

use alloc::vec::Vec;

use meetpoint::Edge;
use meetpoint::edit::{Block, Editable, Editor};
use meetpoint::meaning::{Flags, Op};

use crate::copying::{Repairs, is_copyable};
use crate::{cost, simplify_cfg};

/// The most that a header which is copied may cost, and the most lines and joins that it may have.
const MOST_COST: usize = 16;
const MOST_LINES: usize = 128;

/// Makes a guarded do-while of each natural loop that is left from its small header, and from no latch.
///
/// ```
/// # use meetpoint_reference::ssa::{EditableProgram, Joins};
/// let text = "b0(v0): jump b1(0)
///             b1(v1): v2 = less v1 v0; if v2 b2 b3
///             b2: print v1; v3 = add v1 1; jump b1(v3)
///             b3: return v1";
/// let mut code = EditableProgram::new(text.parse()?, Joins::Parameters);
/// assert!(meetpoint_passes::loop_rotate(&mut code));
/// assert!(!meetpoint_passes::loop_rotate(&mut code));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn loop_rotate<C: Editable + ?Sized>(code: &mut C) -> bool {
    crate::improve(code, |editor| {
        let (plan, mut pairs) = (plan(editor), Vec::new());
        let has_rotated = editor.changes(|editor| {
            // A guard adds edges to later headers, which have by then had their turn.
            for (onward, entering) in &plan {
                // The first block of the body may be the header of another loop.
                if editor.in_degree(editor.target(*onward)) == 1
                    || editor.split_edge(*onward).is_some()
                {
                    editor.rotate_loop(*onward, entering, &mut pairs);
                }
            }
        });
        if has_rotated {
            editor.repair(pairs);
            simplify_cfg(editor);
        }
    })
}

/// For each loop, the later ones first: the edge from its header into its body, and those that enter it.
fn plan(editor: &Editor) -> Vec<(Edge<Block>, Vec<Edge<Block>>)> {
    let cycles = editor.cycles();
    if cycles.iter().len() == 0 {
        return Vec::new();
    }
    let (tree, mut repairs) = (editor.dominators(), Repairs::new(editor));
    let rotation = |header: Block| {
        let cycle = cycles
            .innermost(header)
            .filter(|&it| cycles.header(it) == header && cycles.is_reducible(it))?;
        let is_inside = |block| cycles.contains(cycle, block);
        let mut onward = editor.edges_from(header).filter(|&edge| is_inside(editor.target(edge)));
        let onward = onward.next().filter(|_| onward.next().is_none())?;
        let mut latches =
            editor.incoming_edges(header).map(|edge| edge.from).filter(|&it| is_inside(it));
        let only_goes_on =
            |latch| editor.successors_of(latch).all(is_inside) || !editor.only_chooses(latch);
        let insts = editor.instructions_of(header);
        // The body would run in the scope that the next iteration opens.
        let can_copy =
            |inst| is_copyable(editor, inst) && !editor.flags(inst).contains(Flags::OPENS_SCOPE);
        let is_worth_it = editor.op(editor.terminator(header)) == Op::Branch
            && latches.all(only_goes_on)
            && editor.lines(header).count() + editor.joins(header).len() <= MOST_LINES
            && insts.clone().map(|inst| cost::of(editor, inst)).sum::<usize>() <= MOST_COST
            && insts.clone().all(can_copy)
            && !editor.is_pinned(header)
            && editor.can_clone(header)
            && repairs.allow(editor, &[header]);
        let entering = editor.incoming_edges(header).filter(|edge| !is_inside(edge.from));
        is_worth_it.then(|| (onward, entering.collect()))
    };
    tree.postorder().filter_map(rotation).collect()
}
