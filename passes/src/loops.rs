//! What the passes on loops share.

use alloc::vec::Vec;

use meetpoint::Edge;
use meetpoint::edit::{Block, Editor, Inst};
use meetpoint::meaning::{Behavior, Flags};

/// The edges by which runs enter the natural loop with this `header`.
pub(crate) fn entering_edges(editor: &Editor, tree: &Tree, header: Block) -> Vec<Edge<Block>> {
    Vec::from_iter(editor.incoming_edges(header).filter(|edge| !tree.dominates(header, edge.from)))
}

pub(crate) type Tree = meetpoint::DominatorTree<meetpoint::Dense<Block>>;

/// Whether a copy of `inst` on another path means what it does.
pub(crate) fn is_copyable(editor: &Editor, inst: Inst) -> bool {
    !editor.behavior_of(inst).intersects(Behavior::CONVERGENT | Behavior::BARRIER)
        && !editor.flags(inst).contains(Flags::NO_COPY)
}
