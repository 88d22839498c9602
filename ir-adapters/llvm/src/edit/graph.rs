//! Editing blocks and edges.

use meetpoint::Edge;
use meetpoint::dataflow::Fold;
use meetpoint::edit::{BranchKind, EditCfg};
use meetpoint_text::Span;

use super::loop_notes::LoopNotes;
use super::{BlockNote, Local, Term, Unnamed};
use crate::control_flow::BlockData;
use crate::{Block, Function, Inst, Instruction, Opcode, Value};

impl EditCfg for Function<'_> {
    fn branch_kind(&self, block: Block) -> BranchKind {
        let branch = self.terminator(block);
        match branch.opcode() {
            // While it stays, so does the barrier that keeps code in its loop.
            _ if is_jump(branch) && self.disables_licm(branch) => BranchKind::Effect,
            Opcode::Br | Opcode::Switch => self
                .taken_slot(branch.id(), &|_| None)
                .map_or(BranchKind::Pure, BranchKind::Constant),
            _ => BranchKind::Effect,
        }
    }

    fn insert_block(&mut self, edges: &[Edge<Block>], target: Block) -> Block {
        let last = edges.last().map_or(target, |edge| edge.from);
        let block = self.add_block(last, self.terminator(last).result(), ".edge");
        let jump = self.end_with(block, "br label %0", &[Term::block(target)]);
        edges.iter().for_each(|&edge| self.set_target(edge, block));
        let led: Vec<_> = edges.iter().map(|&edge| self.slot_of(edge)).collect();
        self.touch_edges().gather(&led, (jump, 0));
        block
    }

    fn redirect(&mut self, edge: Edge<Block>, target: Block) {
        self.renew_scopes();
        if self.successors_of(edge.from)[edge.slot] != target {
            let (led, passed) = (self.slot_of(edge), self.skipped_jump(edge, target));
            self.touch_edges().redirect(led, passed);
            self.set_target(edge, target);
        }
    }

    fn make_jump(&mut self, Edge { from, slot }: Edge<Block>) {
        let (branch, target) = (self.terminator(from), self.successors_of(from)[slot]);
        if is_jump(branch) {
            return;
        }
        let mut jump = String::from("br label %0");
        // The rest, such as branch weights, describe the choice that is gone.
        for (kind, node) in branch.attachments().filter(|it| matches!(it.0, "dbg" | "llvm.loop")) {
            jump.extend([", !", kind, " ", node]);
        }
        let old = self.remove_terminator(from);
        let new = self.end_with(from, &jump, &[Term::block(target)]);
        self.touch_edges().make_jump((old, slot), (new, 0));
    }

    fn merge_blocks(&mut self, first: Block, second: Block) {
        self.remove_terminator(first);
        if let Some(line) = self.sequences[second.index()].first {
            self.move_tail(line, first);
        }
        self.hand_edges_over(second, first);
        self.forget_block(second);
    }

    fn remove_blocks(&mut self, blocks: &[Block]) {
        for &block in blocks {
            let is_named_elsewhere = self.is_address_taken(block);
            let is_stub = |it: Instruction<'_>| {
                it.opcode() == Opcode::Ret || it.opcode() == Opcode::Unreachable
            };
            let is_closed = |it: Instruction<'_>| it.operands().all(|it| it.value().is_none());
            if is_named_elsewhere
                && self.instructions_of(block).all(|it| is_stub(it) && is_closed(it))
            {
                continue;
            }
            self.remove_terminator(block);
            while let Some(line) = self.sequences[block.index()].first {
                self.remove(line);
            }
            match is_named_elsewhere {
                true => _ = self.end_with(block, "unreachable", &[]),
                false => self.forget_block(block),
            }
        }
    }

    fn can_insert_block(&self, Edge { from, slot }: Edge<Block>) -> bool {
        let branch = self.terminator(from);
        match branch.opcode() {
            Opcode::Br | Opcode::Switch | Opcode::CatchRet => true,
            Opcode::Invoke => slot == 0,
            Opcode::CallBr if self.is_pad(self.successors_of(from)[slot]) => false,
            Opcode::CallBr => slot == 0 || !branch.is_old_callbr(),
            _ => false,
        }
    }

    fn can_redirect(&self, edge: Edge<Block>, target: Block) -> bool {
        // One branch cannot carry the notes of two loops.
        let (branch, targets) = (self.terminator(edge.from), self.successors_of(edge.from));
        let clashes = |jump| self.loop_notes().clashes(branch.id(), targets.len(), jump);
        let repeats_target = branch.is_old_callbr() && targets[1..].contains(&target);
        self.can_insert_block(edge)
            && target != self.entry()
            && !self.is_pad(target)
            && !self.skipped_jump(edge, target).is_some_and(clashes)
            && !repeats_target
    }

    fn is_pinned(&self, block: Block) -> bool {
        self.is_address_taken(block)
            || self.is_pad(block)
            || self.instructions_of(block).any(Instruction::is_heart)
    }
}

fn is_jump(terminator: Instruction<'_>) -> bool {
    terminator.opcode() == Opcode::Br && terminator.operands().len() == 1
}

impl Function<'_> {
    /// Comes before every change to an edge.
    pub(super) fn touch_edges(&mut self) -> &mut LoopNotes {
        self.touch();
        self.loop_notes();
        self.journal.loop_notes.get_mut().expect("they have just been read")
    }

    fn set_target(&mut self, Edge { from, slot }: Edge<Block>, target: Block) {
        let (old, count) = (self.successors_of(from)[slot], self.successors_of(from).len());
        // The successors are the last operands, but a `switch` has its cases between them.
        let branch = self.terminator(from);
        let stride = if branch.opcode() == Opcode::Switch { 2 } else { 1 };
        let index = branch.operands().len() - 1 - stride * (count - 1 - slot);
        self.set_operand(branch.id(), index, Term::block(target));
        self.graph.successors_mut(from)[slot] = target;
        self.journal.blocks[old.index()].has_new_predecessors = true;
        self.journal.blocks[target.index()].has_new_predecessors = true;
    }

    /// An empty block, to be printed after `neighbour` and named `after` a value.
    pub(super) fn add_block(
        &mut self,
        neighbour: Block,
        after: Option<Value>,
        ending: &'static str,
    ) -> Block {
        self.touch_edges();
        let (block, nowhere) = (Block::new(self.graph.blocks.len()), Span::default());
        // Its span is its neighbour's, so that a refusal has something to point at.
        let span = self.block_span(neighbour);
        self.graph.blocks.push(BlockData { span, label: nowhere, number: None, is_removed: false });
        self.graph.edges.push(Default::default());
        self.sequences.push(Default::default());
        let anchor = self.journal.blocks[neighbour.index()].anchor;
        self.journal.blocks.push(BlockNote {
            anchor,
            has_new_predecessors: true,
            newest_phi: None,
        });
        self.journal.unnamed.push(Unnamed { what: Local::Block(block), after, ending });
        block
    }

    fn forget_block(&mut self, block: Block) {
        self.graph.blocks[block.index()].is_removed = true;
        self.graph.removed += 1;
    }

    /// Ends `block`, which has no terminator, with one [made](Self::make) of `text` and `terms`.
    pub(super) fn end_with(&mut self, block: Block, text: &str, terms: &[Term]) -> Inst {
        let terminator = self.make(text, terms);
        self.append(terminator, block);
        self.read_edges(block);
        terminator
    }

    /// Gives `block` the edges of its new terminator.
    pub(super) fn read_edges(&mut self, block: Block) {
        self.take_successors_from_terminator(block);
        self.note_new_edges(block);
    }

    pub(super) fn remove_terminator(&mut self, block: Block) -> Inst {
        self.touch_edges();
        self.note_new_edges(block);
        self.graph.edges[block.index()] = Default::default();
        let terminator = self.terminator(block).id();
        self.remove(terminator);
        terminator
    }

    /// Notes that the terminator of `from` has moved to `to`.
    pub(super) fn hand_edges_over(&mut self, from: Block, to: Block) {
        self.graph.edges[to.index()] = std::mem::take(&mut self.graph.edges[from.index()]);
        self.note_new_edges(to);
    }

    fn note_new_edges(&mut self, from: Block) {
        for target in self.graph.successors_of(from) {
            self.journal.blocks[target.index()].has_new_predecessors = true;
        }
    }

    /// Whether `block` receives an exception, or the outputs of a `callbr`.
    pub(crate) fn is_pad(&self, block: Block) -> bool {
        // The pad comes after the phis, of which there may be many.
        self.has_pads() && self.last_of_head(block).is_some_and(|it| it.opcode() != Opcode::Phi)
    }

    fn has_pads(&self) -> bool {
        *self.journal.has_pads.get_or_init(|| self.all_instructions().any(Instruction::leads_block))
    }

    /// The last of the phis and the pad with which `block` must start.
    pub(crate) fn last_of_head(&self, block: Block) -> Option<Instruction<'_>> {
        let is_head = |inst: &Instruction<'_>| inst.opcode() == Opcode::Phi || inst.leads_block();
        self.instructions_of(block).take_while(is_head).last()
    }
}
