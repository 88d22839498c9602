//! Cleaning up the graph.
//!
//! # Algorithm
//!
//! A round folds constant branches, removes what is then unreachable, and removes redundant joins.
//! It then visits the blocks in postorder, folding a branch whose edges are all alike and bypassing
//! an empty block; so a nest of empty diamonds goes in one visit, and no edge is moved twice. Last
//! it merges chains, each from its front, so that no instruction is moved twice.
//!
//! # Complexity
//!
//! A round is near-linear in the code.

use alloc::vec::Vec;

use meetpoint::edit::{Block, Editable, Editor};
use meetpoint::{Dense, DominatorTree, Edge};

/// A removed join can make a branch constant, which takes another round. Real code needs a few, and
/// the limit keeps a contrived chain of them from taking quadratic time.
const MOST_ROUNDS: usize = 8;

/// An empty block stays if bypassing it would add more inputs than this to the joins of its target.
/// Otherwise `n` edges through one block to `n` joins would become `n * n` inputs.
const MOST_ADDED_INPUTS: usize = 1000;

/// Turns branches that are constant, or whose edges are all alike, into jumps; removes unreachable
/// blocks, empty blocks and redundant joins; and merges chains of blocks.
///
/// It moves no instruction past a branch, and removes none from reachable code but terminators, so
/// run [`dce`](crate::dce) first. The header of a loop stays even if it is empty.
pub fn simplify_cfg<C: Editable + ?Sized>(code: &mut C) -> bool {
    crate::improve(code, |editor| _ = (0..MOST_ROUNDS).all(|_| editor.changes(round)))
}

fn round(editor: &mut Editor) {
    let taken: Vec<_> = editor.layout().filter_map(|block| editor.taken_edge(block)).collect();
    taken.into_iter().for_each(|edge| _ = editor.make_jump(edge));
    editor.remove_unreachable_blocks();
    editor.remove_redundant_joins();
    let tree = editor.dominators().clone();
    for block in tree.postorder() {
        fold_uniform_branch(editor, block);
        if may_bypass(editor, &tree, block) {
            editor.bypass_block(block);
        }
    }
    for &block in tree.reverse_postorder() {
        while editor.contains(block) && editor.merge_successor(block) {}
    }
}

/// Makes a jump of a branch whose edges all lead to one block with the same inputs.
fn fold_uniform_branch(editor: &mut Editor, block: Block) {
    let (first, mut others) = (Edge { from: block, slot: 0 }, editor.edges_from(block).skip(1));
    let is_alike = |edge| {
        editor.target(edge) == editor.target(first) && editor.inputs(edge).eq(editor.inputs(first))
    };
    if others.len() > 0 && others.all(is_alike) {
        editor.make_jump(first);
    }
}

/// Whether `block` holds only a jump, heads no loop, and is not worth keeping for the inputs that it saves.
fn may_bypass(editor: &Editor, tree: &DominatorTree<Dense<Block>>, block: Block) -> bool {
    let is_cheap = |target| {
        let wider_by = editor.joins(target).len().saturating_sub(editor.joins(block).len());
        editor.in_degree(block).saturating_sub(1).saturating_mul(wider_by) <= MOST_ADDED_INPUTS
    };
    editor.out_degree(block) == 1
        && editor.previous(editor.terminator(block)).is_none()
        && editor.successors_of(block).all(is_cheap)
        && editor.incoming_edges(block).all(|edge| !tree.dominates(block, edge.from))
}
