//! What alias tags mean for removing a store.

use meetpoint::edit::{Editor, Inst};
use meetpoint::meaning::Op;

/// Whether `store`, which writes what an `earlier` access left or found there, may go.
///
/// A store also gives memory its type, without which a later load might be moved past the write that it needs.
pub(crate) fn keeps_type(editor: &Editor, earlier: Inst, store: Inst) -> bool {
    let tags = editor.tags(earlier);
    tags == editor.tags(store) || tags.is_none() && editor.op(earlier) != Op::Load
}
