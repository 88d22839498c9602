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

use meetpoint::edit::{BranchKind, EditCode, Editor};
use meetpoint::{DominatorTree, Edge};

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
pub fn simplify_cfg<C: EditCode + ?Sized>(code: &mut C) -> bool {
    let mut editor = Editor::new(code);
    (0..MOST_ROUNDS).take_while(|_| round(&mut editor)).count() > 0
}

fn round<C: EditCode + ?Sized>(editor: &mut Editor<'_, C>) -> bool {
    let mut has_changed = fold_constant_branches(editor);
    has_changed |= editor.remove_unreachable_blocks();
    has_changed |= editor.remove_redundant_joins();
    let tree = DominatorTree::new(editor.cfg());
    for block in tree.postorder() {
        has_changed |= fold_uniform_branch(editor, block);
        has_changed |= may_bypass(editor, &tree, block) && editor.bypass_block(block);
    }
    for &block in tree.reverse_postorder() {
        while editor.contains(block) && editor.merge_successor(block) {
            has_changed = true;
        }
    }
    has_changed
}

fn fold_constant_branches<C: EditCode + ?Sized>(editor: &mut Editor<'_, C>) -> bool {
    // The IR judges a branch by its operands, which must be up to date.
    editor.code();
    let branches = editor.blocks().filter(|&block| editor.successors(block).len() > 1);
    let taken = branches.filter_map(|from| match editor.cfg().branch_kind(from) {
        BranchKind::Constant(slot) => Some(Edge { from, slot }),
        _ => None,
    });
    let taken: Vec<_> = taken.collect();
    taken.into_iter().filter(|&edge| editor.make_jump(edge)).count() > 0
}

/// Makes a jump of a branch whose edges all lead to one block with the same inputs.
fn fold_uniform_branch<C: EditCode + ?Sized>(editor: &mut Editor<'_, C>, block: C::Block) -> bool {
    let (first, mut others) = (Edge { from: block, slot: 0 }, editor.edges_from(block).skip(1));
    let is_alike = |edge| {
        editor.target(edge) == editor.target(first) && editor.inputs(edge).eq(editor.inputs(first))
    };
    others.len() > 0 && others.all(is_alike) && editor.make_jump(first)
}

/// Whether `block` has one edge, heads no loop, has no join that later blocks can read, and is not
/// worth keeping for the inputs that it saves.
fn may_bypass<C: EditCode + ?Sized>(
    editor: &Editor<'_, C>,
    tree: &DominatorTree<C::Numbering>,
    block: C::Block,
) -> bool {
    let mut targets = editor.successors(block);
    let is_cheap = |target| {
        let wider_by = editor.joins(target).len().saturating_sub(editor.joins(block).len());
        editor.in_degree(block).saturating_sub(1).saturating_mul(wider_by) <= MOST_ADDED_INPUTS
    };
    targets.len() == 1
        && targets.clone().all(is_cheap)
        && (editor.joins(block).is_empty() || targets.all(|target| !tree.dominates(block, target)))
        && editor.incoming_edges(block).all(|edge| !tree.dominates(block, edge.from))
}
