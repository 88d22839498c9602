//! Keeping each `!llvm.loop` with its loop.
//!
//! A note belongs to a loop, but is written on the branches back to its header. It may promise that
//! the loop ends, so it must never reach another. Before the first edge changes, each back edge is
//! therefore marked with its loop, and edits hand a mark only to the edges that take its edge's place.
//! In the end a loop gets a note if all its back edges have the same mark. LLVM gives a branch's note
//! to each loop that it closes, so a branch keeps one only if it is the note of them all.

use meetpoint::{Dense, DominatorTree, Edge};
use meetpoint_text::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Block, Function, Inst};

/// A branch and one of its successor slots. Unlike an [`Edge`], it is the same after blocks merge.
pub(super) type Slot = (Inst, usize);

#[derive(Clone, Debug, Default)]
pub(crate) struct LoopNotes {
    /// By the header that a loop was read with: the node that all its latches had.
    nodes: FxHashMap<Block, String>,
    /// For each edge that was a back edge, or descends from one: that loop's header.
    marks: FxHashMap<Slot, Block>,
    /// The branches that had a note but closed no natural loop. It stays until they do.
    strays: FxHashSet<Inst>,
    has_notes: bool,
}

impl LoopNotes {
    pub(super) fn new(function: &Function<'_>) -> Self {
        let node_of = |block| function.terminator(block).attachment("llvm.loop");
        let mut notes = Self::default();
        if function.layout().all(|block| node_of(block).is_none()) {
            return notes;
        }
        let (mut agreed, dominators) = (FxHashMap::default(), DominatorTree::new(function));
        for block in function.layout() {
            let node = node_of(block);
            let mut edges = back_edges(function, &dominators, block).peekable();
            if node.is_some() && edges.peek().is_none() {
                notes.strays.insert(function.terminator(block).id());
            }
            for (slot, header) in edges {
                agreed.entry(header).or_insert(node).take_if(|agreed| Some(*agreed) != node);
                notes.marks.insert(slot, header);
            }
        }
        let nodes = agreed.into_iter().filter_map(|(header, node)| Some((header, node?.into())));
        Self { nodes: nodes.collect(), has_notes: true, ..notes }
    }

    /// The edges `led` now pass through a new block, which ends in `jump`.
    pub(super) fn gather(&mut self, led: &[Slot], jump: Slot) {
        let Some(&mark) = led.first().and_then(|first| self.marks.get(first)) else { return };
        if led.iter().all(|slot| self.marks.get(slot) == Some(&mark)) {
            led.iter().for_each(|slot| _ = self.marks.remove(slot));
            self.marks.insert(jump, mark);
        }
    }

    /// The edge `led` has a new target, to which its old one may have led by the jump `passed`.
    pub(super) fn redirect(&mut self, led: Slot, passed: Option<Slot>) {
        let own = self.marks.remove(&led);
        if let Some(mark) = passed.and_then(|jump| own.xor(self.marks.get(&jump).copied())) {
            self.marks.insert(led, mark);
        }
    }

    /// The branch of `kept` has been replaced by `jump`.
    pub(super) fn make_jump(&mut self, kept: Slot, jump: Slot) {
        if let Some(mark) = self.marks.remove(&kept) {
            self.marks.insert(jump, mark);
        }
    }

    /// Whether a note would be lost if `branch`, which has so many slots, took the place of `jump`.
    pub(super) fn clashes(&self, branch: Inst, slots: usize, jump: Slot) -> bool {
        let Some(passed) = self.marks.get(&jump) else { return false };
        let mut own = (0..slots.min(MOST_SLOTS)).filter_map(|slot| self.marks.get(&(branch, slot)));
        own.any(|own| self.nodes.get(own) != self.nodes.get(passed))
    }

    pub(crate) fn is_empty(&self) -> bool {
        !self.has_notes
    }

    /// Writes the notes on the present latches, and takes them off all other branches.
    pub(crate) fn hand_out(
        &self,
        function: &mut Function<'_>,
        dominators: &DominatorTree<Dense<Block>>,
    ) {
        if self.is_empty() {
            return;
        }
        let mut agreed = FxHashMap::default();
        for (slot, header) in function.layout().flat_map(|it| back_edges(function, dominators, it))
        {
            let node = self.marks.get(&slot).and_then(|mark| self.nodes.get(mark));
            agreed.entry(header).or_insert(node).take_if(|agreed| Some(*agreed) != node);
        }
        for block in function.layout() {
            let branch = function.terminator(block);
            let (inst, written) = (branch.id(), branch.attachment("llvm.loop"));
            let nodes = back_edges(function, dominators, block).map(|(_, header)| agreed[&header]);
            let node = nodes.reduce(|a, b| a.filter(|_| a == b));
            if node.is_none() && self.strays.contains(&inst) {
                continue;
            }
            let node = node.flatten().map(String::as_str);
            if node != written {
                function.drop_metadata(inst, |kind| kind == "llvm.loop");
                let end = function.instruction(inst).span().end();
                let note = node.map(|node| format!(", !llvm.loop {node}"));
                function.respell(inst, note.as_deref().map(|note| (Span::new(end, end), note)));
            }
        }
    }
}

/// How far a wide `switch` is searched for a clash. One that is missed only costs a note.
const MOST_SLOTS: usize = 16;

impl Function<'_> {
    pub(super) fn slot_of(&self, edge: Edge<Block>) -> Slot {
        (self.terminator(edge.from).id(), edge.slot)
    }

    /// The jump that `edge` would skip if it were led to `target`.
    pub(super) fn skipped_jump(&self, edge: Edge<Block>, target: Block) -> Option<Slot> {
        let from = self.successors_of(edge.from)[edge.slot];
        (self.successors_of(from) == [target]).then(|| self.slot_of(Edge { from, slot: 0 }))
    }

    pub(super) fn loop_notes(&self) -> &LoopNotes {
        self.journal.loop_notes.get_or_init(|| LoopNotes::new(self))
    }
}

/// The edges by which `block` closes natural loops, each with its header.
fn back_edges(
    function: &Function<'_>,
    dominators: &DominatorTree<Dense<Block>>,
    block: Block,
) -> impl Iterator<Item = (Slot, Block)> {
    let branch = function.terminator(block).id();
    let edges = function.successors_of(block).iter().enumerate();
    let edges = edges.map(move |(slot, &target)| ((branch, slot), target));
    edges.filter(move |&(_, target)| dominators.dominates(target, block))
}
