//! Loop-invariant code motion.

mod promotion;

use alloc::vec::Vec;

use meetpoint::BlockMap;
use meetpoint::edit::{Block, Editable, Editor};
use meetpoint::poison::{HoistPlanOf, Landing, Model, Preheaders};

/// Takes each instruction out of all the cycles that it can leave, as a
/// [`HoistPlan`](meetpoint::poison::HoistPlan) says. It then keeps in a value each location that
/// a loop both reads and writes. Only the loops that something leaves get a preheader.
///
/// ```
/// # use meetpoint_reference::poison::Program;
/// let mut code: Program = "b0: jump b1
///                          b1: v3 = load 0; v4 = div v3 v0; store 1 v4; branch v1 b1 b2
///                          b2: return 0".parse()?;
/// assert!(meetpoint_passes::licm(&mut code));
/// assert!(code.to_string().contains("b0: v3 = load 0; v4 = div v3 v0; jump b1;"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn licm<C: Editable + ?Sized>(code: &mut C) -> bool {
    crate::improve(code, |editor| {
        // Most functions have no cycle, and their code need not be read.
        if editor.cycles().iter().len() > 0 {
            hoist(editor);
            promotion::promote(editor);
        }
    })
}

fn hoist(editor: &mut Editor) {
    editor.tidy_constants();
    // A hoist that is safe with deferred poison is safe under the other model too.
    let mut plan = editor.analyses().hoist_plan(Model::Deferred, Preheaders::AsNeeded);
    let preheaders = make_preheaders(editor, &plan);
    if preheaders.values().contains(&None) {
        // What was to go there stays, and so must all that was to follow it out.
        plan = editor.analyses().hoist_plan(Model::Deferred, Preheaders::Existing);
    }
    for hoist in plan.hoists() {
        if hoist.must_drop {
            editor.drop_local_promises(hoist.inst);
        }
        let block = match hoist.to {
            Landing::EndOf(block) => block,
            Landing::NewPreheader(header) => preheaders[header].expect("all were made"),
        };
        editor.move_before(hoist.inst, editor.terminator(block));
    }
}

/// The new preheader of each header that `plan` names, unless the IR refused it.
fn make_preheaders(
    editor: &mut Editor,
    plan: &HoistPlanOf<Editor>,
) -> BlockMap<Editor, Option<Block>> {
    let (tree, mut preheaders) = (editor.dominators().clone(), BlockMap::<Editor, _>::new());
    for hoist in plan.hoists() {
        let Landing::NewPreheader(header) = hoist.to else { continue };
        preheaders.get_or_insert_with(header, || {
            let entering = editor
                .incoming_edges(header)
                .filter(|edge| tree.is_reachable(edge.from) && !tree.dominates(header, edge.from));
            editor.split_predecessors(&Vec::from_iter(entering))
        });
    }
    preheaders
}
