//! Splitting critical edges.

use alloc::vec::Vec;

use meetpoint::edit::Editable;

/// Puts a block on each edge that is one of several ways out of its source and one of several into
/// its target, unless the IR forbids it. Parallel edges get a block each. It takes linear time.
pub fn split_critical_edges<C: Editable + ?Sized>(code: &mut C) -> bool {
    crate::improve(code, |editor| {
        let edges = editor.layout().flat_map(|block| editor.edges_from(block));
        let critical: Vec<_> = edges.filter(|&edge| editor.is_critical(edge)).collect();
        critical.into_iter().for_each(|edge| _ = editor.split_edge(edge));
    })
}
