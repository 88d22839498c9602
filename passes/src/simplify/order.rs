//! The order of the walk.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use meetpoint::edit::{Block, Editor};

/// The reachable blocks in a preorder of the dominator tree, with children in reverse postorder. So a
/// block comes after all its predecessors, but for those on a cycle with it.
pub(super) struct Order {
    pub(super) blocks: Vec<Block>,
    /// By block: the positions of those that it dominates, from its own on.
    scopes: Vec<Range<u32>>,
}

impl Order {
    pub(super) fn new(editor: &Editor) -> Self {
        let tree = editor.dominators();
        let (mut sizes, mut scopes) =
            (vec![1; editor.block_count()], vec![0..0; editor.block_count()]);
        for block in tree.postorder() {
            if let Some(parent) = tree.immediate_dominator(block) {
                sizes[parent.index()] += sizes[block.index()];
            }
        }
        let (mut blocks, mut next_root) = (tree.reverse_postorder().to_vec(), 0);
        for &block in tree.reverse_postorder() {
            // A scope grows as its children take their places.
            let parent = tree.immediate_dominator(block);
            let free = parent.map_or(&mut next_root, |parent| &mut scopes[parent.index()].end);
            let position = core::mem::replace(free, *free + sizes[block.index()]);
            (blocks[position as usize], scopes[block.index()]) = (block, position..position + 1);
        }
        Self { blocks, scopes }
    }

    #[inline]
    pub(super) fn scope(&self, block: Block) -> Range<u32> {
        self.scopes[block.index()].clone()
    }
}
