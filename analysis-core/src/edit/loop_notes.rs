//! Keeping each note, such as `!llvm.loop`, with its loop.
//!
//! A note belongs to a loop, but is written on the branches back to its header. It may promise that
//! the loop ends, so it must never reach another. Each back edge that is read is therefore marked with
//! its loop, and edits hand a mark only to the edges that take its edge's place. In the end a loop gets
//! a note if all its back edges have the same mark. A branch gives its note to each loop that it closes,
//! so it gets one only if that is the note of them all.

use alloc::vec::Vec;

use super::mirror::EditedEdge;
use super::{Block, Editor, Inst, LoopHints};
use crate::index::{Packed, Table, index_type};

index_type! {
    /// A loop that was read.
    Mark
}

/// How far a wide branch is searched for a clash. One that is missed only costs a note.
const MOST_SLOTS: usize = 16;

/// Empty if the function has no note.
#[derive(Clone, Default)]
pub(super) struct LoopNotes {
    /// The note that all the loop's latches had.
    notes: Table<Mark, Option<u32>>,
    hints: Table<Mark, LoopHints>,
    /// Whether one of the loop's latches closed an inner loop too, which the note was then meant for.
    is_borrowed: Table<Mark, bool>,
    /// The branches that had a note but closed no natural loop, in order. It stays until they do.
    pub(super) strays: Vec<(Inst, u32)>,
}

impl Mark {
    pub(super) fn after(self, others: usize) -> Self {
        Self(self.0 + others as u32)
    }
}

impl LoopNotes {
    /// Adds the loops of a callee, and returns how many marks come before theirs.
    pub(super) fn adopt(&mut self, callee: &Self) -> usize {
        self.notes.items.extend(&callee.notes.items);
        self.hints.items.extend(&callee.hints.items);
        self.is_borrowed.items.extend(&callee.is_borrowed.items);
        self.notes.len() - callee.notes.len()
    }

    /// Adds one loop of `other`.
    pub(super) fn adopt_one(&mut self, other: &Self, mark: Mark) -> Mark {
        self.hints.push(other.hints[mark]);
        self.is_borrowed.push(other.is_borrowed[mark]);
        self.notes.push(other.notes[mark])
    }
}

impl Editor {
    /// Marks the back edges, given the note that is written at the end of each block.
    pub(super) fn mark_loops(
        &mut self,
        written: impl Fn(Block) -> Option<u32>,
        hints: impl Fn(u32) -> LoopHints,
    ) {
        if self.layout().all(|block| written(block).is_none()) {
            return;
        }
        let written: Table<Block, _> = self.blocks.indices().map(written).collect();
        let back_edges = self.back_edges();
        let agreed = self.agreed(&back_edges, |edge| written[self.mirror.edges[edge].from]);
        let (mut strays, mut marks) = (written, Table::filled(self.blocks.len(), None));
        let mut loops = LoopNotes::default();
        for edges in
            back_edges.chunk_by(|&a, &b| self.mirror.edges[a].from == self.mirror.edges[b].from)
        {
            let depth = |editor: &Self, edge: EditedEdge| {
                editor.dominators().depth(editor.mirror.edges[edge].to)
            };
            let deepest = edges.iter().map(|&edge| depth(self, edge)).max().flatten();
            for &edge in edges {
                let header = self.mirror.edges[edge].to;
                let mark = *marks[header].get_or_insert_with(|| {
                    loops.is_borrowed.push(false);
                    loops.notes.push(agreed[header])
                });
                loops.is_borrowed[mark] |= depth(self, edge) < deepest;
                self.edges[edge].mark = Packed::some(mark);
            }
            strays[self.mirror.edges[edges[0]].from] = None;
        }
        let strays =
            strays.iter().filter_map(|(block, &note)| Some((self.terminator(block), note?)));
        let own = loops.notes.iter().map(|(mark, note)| note.filter(|_| !loops.is_borrowed[mark]));
        self.loop_notes = LoopNotes {
            hints: own.map(|note| note.map(&hints).unwrap_or_default()).collect(),
            strays: strays.collect(),
            ..loops
        };
    }

    /// The note to write at the end of each block. Empty if there are none.
    pub(super) fn hand_out_notes(&self) -> Table<Block, Option<u32>> {
        let LoopNotes { notes, is_borrowed, strays, .. } = &self.loop_notes;
        if notes.items.is_empty() && strays.is_empty() {
            return Table::default();
        }
        let back_edges = self.back_edges();
        let agreed = self.agreed(&back_edges, |edge| self.edges[edge].mark.get());
        let mut written = Table::filled(self.blocks.len(), None);
        for &(branch, note) in strays.iter().filter(|it| !self.is_removed(it.0)) {
            written[self.block_of(branch)] = Some(note);
        }
        for edges in
            back_edges.chunk_by(|&a, &b| self.mirror.edges[a].from == self.mirror.edges[b].from)
        {
            let mut marks = edges.iter().map(|&edge| agreed[self.mirror.edges[edge].to]);
            let note = marks
                .clone()
                .map(|mark| notes[mark?])
                .reduce(|a, b| a.filter(|_| a == b))
                .flatten();
            let is_own = marks.any(|mark| mark.is_some_and(|mark| !is_borrowed[mark]));
            written[self.mirror.edges[edges[0]].from] = note.filter(|_| is_own);
        }
        written
    }

    /// The note of the loop that `edge` closes.
    pub fn loop_note(&self, edge: crate::Edge<Block>) -> Option<u32> {
        self.loop_notes.notes[self.edges[self.edge_id(edge)].mark.get()?]
    }

    /// What the note of the natural loop with this `header` says, if all its back edges have the same.
    pub fn loop_hints(&self, header: Block) -> LoopHints {
        let tree = self.dominators();
        let back_edges =
            self.incoming_edges(header).filter(|edge| tree.dominates(header, edge.from));
        let marks = back_edges.map(|edge| self.edges[self.edge_id(edge)].mark.get());
        let mark = marks.reduce(|a, b| a.filter(|_| a == b)).flatten();
        mark.map_or_else(LoopHints::default, |mark| self.loop_notes.hints[mark])
    }

    /// The edges that close natural loops, by source.
    fn back_edges(&self) -> Vec<EditedEdge> {
        let (tree, edges) =
            (self.dominators(), self.layout().flat_map(|it| self.mirror.outgoing(it)));
        edges
            .filter(|&it| tree.dominates(self.mirror.edges[it].to, self.mirror.edges[it].from))
            .collect()
    }

    /// By header: what all its back edges have.
    fn agreed<T: Copy + Eq>(
        &self,
        back_edges: &[EditedEdge],
        note: impl Fn(EditedEdge) -> Option<T>,
    ) -> Table<Block, Option<T>> {
        let mut agreed = Table::filled(self.blocks.len(), None);
        back_edges.iter().for_each(|&edge| agreed[self.mirror.edges[edge].to] = note(edge));
        for &edge in back_edges {
            agreed[self.mirror.edges[edge].to].take_if(|agreed| Some(*agreed) != note(edge));
        }
        agreed
    }

    /// The edges `led` now pass through a new block, which ends in `jump`.
    pub(super) fn gather_marks(&mut self, led: &[EditedEdge], jump: EditedEdge) {
        let mark = self.edges[led[0]].mark;
        if led.iter().all(|&edge| self.edges[edge].mark == mark) {
            led.iter().for_each(|&edge| self.edges[edge].mark = Packed::NONE);
            self.edges[jump].mark = mark;
        }
    }

    /// The jump that `edge` would skip if it were led to `target`.
    fn skipped_jump(&self, edge: EditedEdge, target: Block) -> Option<EditedEdge> {
        let old = self.mirror.edges[edge].to;
        self.successors_of(old).eq([target]).then(|| self.mirror.outgoing(old).start)
    }

    pub(super) fn mark_if_led(&self, edge: EditedEdge, target: Block) -> Option<Mark> {
        let jump = self.skipped_jump(edge, target)?;
        self.edges[edge].mark.get().xor(self.edges[jump].mark.get())
    }

    /// Whether leading `edge` to `target` would make one branch close loops with different notes.
    pub(super) fn loses_note(&self, edge: EditedEdge, target: Block) -> bool {
        let note =
            |edge: EditedEdge| self.edges[edge].mark.get().map(|mark| self.loop_notes.notes[mark]);
        let mut own =
            self.mirror.outgoing(self.mirror.edges[edge].from).take(MOST_SLOTS).filter_map(note);
        self.skipped_jump(edge, target)
            .and_then(note)
            .is_some_and(|passed| own.any(|own| own != passed))
    }
}
