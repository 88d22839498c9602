//! Printing an edited function, as changes to the text that it was read from.
//!
//! What is still where it was read has only its operands respelled. What has moved or is new is
//! spelled out on a line of its own. All that is new gets a name, so numbers only close up.

mod fresh_names;
mod labels;
mod lines;
mod spelling;

use meetpoint::{Dense, DominatorTree};
use meetpoint_text::Span;

pub(super) use self::lines::{Lines, newline_of};
use self::spelling::Spellings;
use super::Rewrite;
use crate::edit::indices;
use crate::error::Result;
use crate::function::State;
use crate::{Block, Function, Inst, Instruction, Opcode, OperandKind};

impl Function<'_> {
    /// Prints the function as its edits have left it, for [`Module::write`](crate::Module::write).
    ///
    /// Whatever they did not touch keeps its text, and unnamed values and blocks are numbered
    /// afresh. Each `!llvm.loop` goes to the latches that its loop has now. A debug record whose
    /// value is gone, or no longer reaches it, gets `poison`.
    ///
    /// # Errors
    ///
    /// If the text would be too large, or an edit asked for what cannot be written.
    pub fn into_rewrite(mut self) -> Result<Rewrite> {
        if !self.is_edited() {
            return Ok(Rewrite::UNCHANGED);
        }
        self.renew_scopes();
        self.check_leaders()?;
        if let Some(notes) = self.journal.loop_notes.take()
            && !(notes.is_empty() && self.operands.in_metadata.is_empty())
        {
            let dominators = DominatorTree::new(&self);
            notes.hand_out(&mut self, &dominators);
            self.forget_unreaching_debug_values(&dominators);
        }
        match &self.journal.failure {
            Some(reason) => Err(self.refusal(self.span(), reason)),
            None => Printer::new(&self).print(),
        }
    }

    /// Refuses the one phi that no editor can be told not to add.
    fn check_leaders(&self) -> Result<()> {
        let branches = self.layout().filter(|&it| self.terminator(it).opcode() == Opcode::CallBr);
        for &target in branches.flat_map(|block| self.successors_of(block)) {
            let first = self.instructions_of(target).next().map(Instruction::id);
            if let Some(pad) = self.last_of_head(target)
                && pad.forbids_phis()
                && Some(pad.id()) != first
            {
                return Err(
                    self.refusal(pad.span(), "a phi is needed here, and none may precede this")
                );
            }
        }
        Ok(())
    }

    fn forget_unreaching_debug_values(&mut self, dominators: &DominatorTree<Dense<Block>>) {
        for line in 0..self.links.len() {
            let block = self.insts[line].block;
            for index in indices(&self.links[line].wrapped) {
                if let OperandKind::Value(value) = self.operands.in_metadata[index].kind
                    && let Some(home) = self.definition(value).map(|inst| inst.block())
                    && dominators.is_reachable(block)
                    && !dominators.dominates(home, block)
                {
                    let poison = self.constant("poison");
                    let operand = &mut self.operands.in_metadata[index];
                    (operand.kind, operand.span) = (poison.kind, poison.span);
                }
            }
        }
    }

    /// The line ending of its text.
    pub(crate) fn newline(&self) -> &'static str {
        newline_of(self.module().slice(self.span()))
    }
}

struct Printer<'f> {
    function: &'f Function<'f>,
    /// The blocks in the order that they are printed in.
    order: Vec<Block>,
    spellings: Spellings<'f>,
    lines: Lines<'f>,
    /// Scratch space.
    line: String,
    waiting: Vec<Inst>,
}

impl<'f> Printer<'f> {
    fn new(function: &'f Function<'f>) -> Self {
        let mut order: Vec<_> = function.layout().collect();
        order.sort_by_key(|block| function.journal.blocks[block.index()].anchor);
        let spellings = Spellings::new(function, &order);
        let lines = Lines::new(function.module().text(), function.span());
        Self { function, order, spellings, lines, line: String::new(), waiting: Vec::new() }
    }

    fn print(mut self) -> Result<Rewrite> {
        let function = self.function;
        for argument in function.values().take(function.signature.parameters.len()) {
            self.rename(argument);
        }
        // Each of these two sweeps makes its edits in text order, which leaves little to sort.
        self.remove_what_is_gone();
        for (block, &terminator) in function.journal.first_terminators.iter().enumerate() {
            if !function.graph.blocks[block].is_removed {
                self.print_old_block(Block::new(block), function.links[terminator.index()].home)?;
            }
        }
        for index in 0..self.order.len() {
            let block = self.order[index];
            if block.index() >= function.journal.first_terminators.len() {
                self.print_new_block(block)?;
            }
        }
        self.print_labels();

        let mut text = String::new();
        self.lines.apply(function.span(), &mut text);
        // It is kept until the whole module is written.
        text.shrink_to_fit();
        Ok(Rewrite::changed(function, text, self.spellings.renumbered_blocks()))
    }

    fn remove_what_is_gone(&mut self) {
        let (function, mut first, mut previous_end) = (self.function, 0, 0);
        for (block, &terminator) in function.journal.first_terminators.iter().enumerate() {
            let data = &function.graph.blocks[block];
            if data.is_removed {
                self.lines.remove_block(previous_end, data.span.end());
            } else {
                self.vacate(first..terminator.index());
            }
            (first, previous_end) = (terminator.index() + 1, data.span.end());
        }
        // The debug records come after the instructions. Those of removed blocks are gone with them.
        self.vacate(first..function.links.len());
    }

    /// Removes the text of those of these instructions that are no longer where they were read.
    fn vacate(&mut self, insts: std::ops::Range<usize>) {
        let gone = self.function.links[insts].iter().filter(|link| link.state != State::AtHome);
        gone.filter(|link| !link.home.range().is_empty())
            .for_each(|link| self.lines.remove(link.home));
    }

    /// `end` is the text of the terminator that `block` was read with.
    fn print_old_block(&mut self, block: Block, end: Span) -> Result<()> {
        let function = self.function;
        let terminator = function.terminator(block).id();
        for inst in function.lines_of(block) {
            let link = &function.links[inst.index()];
            let is_at_home = link.state == State::AtHome;
            if !is_at_home && inst != terminator {
                self.waiting.push(inst);
                continue;
            }
            let home = if is_at_home { link.home } else { end };
            for index in 0..self.waiting.len() {
                self.spell(self.waiting[index])?;
                self.lines.insert_before(home.start(), &self.line);
            }
            self.waiting.clear();
            if is_at_home && !link.is_reshaped {
                self.respell_in_place(inst)?;
            } else {
                self.spell(inst)?;
                self.lines.replace(home, &self.line);
            }
        }
        Ok(())
    }

    fn print_new_block(&mut self, block: Block) -> Result<()> {
        let function = self.function;
        let anchor = function.journal.blocks[block.index()].anchor;
        let end = self
            .lines
            .open_block(function.block_span(anchor).end(), &self.spellings.block(block)[1..]);
        for inst in function.lines_of(block) {
            self.spell(inst)?;
            self.lines.continue_block(end, &self.line);
        }
        self.lines.close_block(end);
        Ok(())
    }

    fn spell(&mut self, inst: Inst) -> Result<()> {
        self.line.clear();
        self.spellings.spell(inst, &mut self.line)?;
        self.function.check_new_bytes(self.lines.new_bytes + self.line.len())
    }

    fn respell_in_place(&mut self, inst: Inst) -> Result<()> {
        if let Some(result) = self.function.insts[inst.index()].result {
            self.rename(result);
        }
        for (place, text) in self.spellings.changes(inst) {
            self.lines.replace(place, text);
            self.function.check_new_bytes(self.lines.new_bytes)?;
        }
        Ok(())
    }

    /// Respells `value` where it is defined, unless it is numbered implicitly.
    fn rename(&mut self, value: crate::Value) {
        let span = self.function.values[value.index()].name;
        let (old, new) = (self.function.module().slice(span), self.spellings.value(value));
        if !old.is_empty() && old != new {
            self.lines.replace(span, new);
        }
    }
}
