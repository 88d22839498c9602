//! The simple form of natural loops.
//!
//! # Definition
//!
//! A *preheader* is a block whose one edge is the only way into a loop. A *latch* is the source of
//! an edge back to the header. An exit block is *dedicated* when all its edges come from the loop.
//!
//! # Algorithm
//!
//! All three are made by leading some of the edges into a block through a new one, which changes no
//! edge into any other block. So each block is dealt with alone, from one analysis. Edges that leave
//! loops are grouped by the innermost loop of their source: a block that is dedicated to that loop
//! is so to the loops around it too.
//!
//! # Complexity
//!
//! Near-linear in the code, however deeply loops nest.

use alloc::vec::Vec;

use meetpoint::edit::{Block, Editable, Editor};
use meetpoint::{Cycle, CycleInfo, Dense, Edge};

/// Gives each natural loop a preheader, one edge back to its header, and dedicated exit blocks.
///
/// What would need a block on an edge that cannot take one is left out, as is the preheader of a
/// loop that holds an entry. Irreducible cycles stay as they are.
pub fn loop_simplify<C: Editable + ?Sized>(code: &mut C) -> bool {
    crate::improve(code, |editor| {
        let tree = editor.dominators().clone();
        let mut simplifier =
            Simplifier { editor, loops: CycleInfo::natural_loops(&tree), incoming: Vec::new() };
        for &block in tree.reverse_postorder() {
            simplifier.dedicate(block);
            simplifier.simplify_header(block);
        }
    })
}

struct Simplifier<'e> {
    editor: &'e mut Editor,
    loops: CycleInfo<Dense<Block>>,
    /// The edges into the block at hand, each with the innermost loop that it first came from.
    incoming: Vec<(Option<Cycle>, Edge<Block>)>,
}

impl Simplifier<'_> {
    /// Gives each loop that exits to `block` an exit block of its own, and fills `incoming`.
    fn dedicate(&mut self, block: Block) {
        let mut incoming = core::mem::take(&mut self.incoming);
        incoming.clear();
        let edges = self.editor.incoming_edges(block);
        incoming.extend(edges.map(|edge| (self.loops.innermost(edge.from), edge)));
        incoming.sort_by_key(|&(source, _)| source.map(Cycle::index));
        let mut kept = 0;
        let mut start = 0;
        while let Some(&(source, _)) = incoming.get(start) {
            let count = incoming[start..].iter().take_while(|&&(other, _)| other == source).count();
            let is_shared = count < incoming.len() || self.editor.is_entry(block);
            let is_exit = source.is_some_and(|source| !self.loops.contains(source, block));
            let group = incoming[start..start + count].iter().map(|&(_, edge)| edge);
            if let Some(from) = (is_exit && is_shared).then(|| self.gather(group)).flatten() {
                incoming[kept] = (source, Edge { from, slot: 0 });
                kept += 1;
            } else {
                incoming.copy_within(start..start + count, kept);
                kept += count;
            }
            start += count;
        }
        incoming.truncate(kept);
        self.incoming = incoming;
    }

    /// If `block` heads a loop, gives that a preheader and one latch.
    fn simplify_header(&mut self, block: Block) {
        let Some(cycle) = self.loops.innermost(block).filter(|&c| self.loops.header(c) == block)
        else {
            return;
        };
        let (mut back, mut entering) = (Vec::new(), Vec::new());
        for &(source, edge) in &self.incoming {
            let is_inside = source.is_some_and(|source| self.loops.encloses(cycle, source));
            if is_inside { &mut back } else { &mut entering }.push(edge);
        }
        let has_preheader = matches!(entering[..], [edge] if self.editor.only_jumps(edge.from));
        if !has_preheader && !self.editor.is_entry(block) {
            self.gather(entering);
        }
        if back.len() > 1 {
            self.gather(back);
        }
    }

    fn gather(&mut self, edges: impl IntoIterator<Item = Edge<Block>>) -> Option<Block> {
        self.editor.split_predecessors(&Vec::from_iter(edges))
    }
}
