//! Sparse conditional constant propagation: applying the [`Constants`].

use meetpoint::edit::{Editable, Editor};

use crate::Constants;

/// Replaces each value that is always one constant, removes what computed it, turns the branches
/// that always go one way into jumps, and removes the blocks that then cannot be reached.
///
/// It takes linear time. Run [`simplify_cfg`](crate::simplify_cfg) next, to merge what is left.
pub fn sccp<C: Editable + ?Sized>(code: &mut C) -> bool {
    crate::improve(code, run)
}

fn run(editor: &mut Editor) {
    let constants = Constants::new(&editor.analyses());
    for (value, &constant) in constants.iter() {
        let (home, constant) = (editor.home(value), editor.intern(constant));
        editor.replace_value(value, constant);
        let is_constant = |value| constants.get(value).is_some();
        match editor.definition(value).zip(home) {
            Some((inst, _)) if editor.results(inst).iter().copied().all(is_constant) => {
                editor.remove_instruction(inst)
            }
            Some(_) => {}
            None => home.into_iter().for_each(|block| _ = editor.remove_joins(block, is_constant)),
        }
    }
    let mut dead =
        constants.dead_edges().map(|edge| edge.from).filter(|&from| constants.is_executable(from));
    while let Some(from) = dead.find(|&from| editor.out_degree(from) > 1) {
        let mut live = editor.edges_from(from).filter(|&edge| constants.is_edge_executable(edge));
        if let (Some(only), None) = (live.next(), live.next()) {
            editor.make_jump(only);
        }
    }
    if editor.layout().any(|block| !constants.is_executable(block)) {
        editor.remove_unreachable_blocks();
    }
}
