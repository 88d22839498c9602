//! Copying blocks, and branching on a new selector.

use std::fmt::Write;

use meetpoint::edit::{CloneBlocks, Dispatch, EditCode, InputOf};

use super::Term;
use crate::{Block, Flag, Function, Instruction, Opcode, Type, Value};

impl CloneBlocks for Function<'_> {
    fn clone_block(&mut self, block: Block) -> Block {
        // A second copy of a block, or a copy of a copy, stands for another run of the code.
        if self.journal.copied.contains(&block) {
            self.renew_scopes();
        }
        let copy = self.add_block(block, None, ".copy");
        self.journal.copied.extend([block, copy]);
        for line in self.lines_of(block).collect::<Vec<_>>() {
            let twin = self.copy(line);
            self.append(twin, copy);
            self.journal.copies.push(twin);
            if let Some(result) = self.insts[line.index()].result {
                let ty = self.value_type(result).map(Type::span).unwrap_or_default();
                let value = self.add_result(twin, Some(result), ".");
                self.note_type(value, ty);
            }
        }
        self.read_edges(copy);
        // A loop's note names that loop alone.
        self.drop_metadata(self.terminator(copy).id(), |kind| kind == "llvm.loop");
        copy
    }

    /// A landing pad may be copied, but no other pad, since those define tokens.
    fn can_clone(&self, block: Block) -> bool {
        let can_copy = |inst: Instruction<'_>| match inst.opcode() {
            Opcode::CatchSwitch | Opcode::CatchPad | Opcode::CleanupPad | Opcode::CallBr => false,
            _ if inst.flags().contains(Flag::Unknown) => false,
            opcode if opcode.is_call() => {
                self.may_copy_call(inst)
                    && self.declared_scopes(inst.id()).is_some()
                    && inst.result().is_none_or(|result| self.can_join(result))
            }
            Opcode::Alloca => inst.result().is_none_or(|result| self.can_join(result)),
            _ => true,
        };
        block != self.entry() && self.instructions_of(block).all(can_copy)
    }
}

impl Dispatch for Function<'_> {
    fn add_selector(&mut self, block: Block) -> Value {
        let ty = self.module().add_text("i32").unwrap_or_else(|| {
            self.fail_to_add("i32");
            Default::default()
        });
        self.add_phi(block, ty, None, ".selector")
    }

    fn selector_case(&mut self, case: usize) -> InputOf<Self> {
        let case = self.constant(&case.to_string());
        self.input(case)
    }

    fn same_type(&self, a: Value, b: Value) -> bool {
        self.value_type(a) == self.value_type(b)
    }

    fn make_dispatch(&mut self, block: Block, selector: Value, targets: &[Block]) {
        let newline = self.newline();
        let mut switch = format!("switch i32 %0, label %0 [{newline}");
        (1..targets.len()).for_each(|case| _ = write!(switch, "    i32 {case}, label %0{newline}"));
        switch.push_str("  ]");
        let terms =
            [Term::value(selector)].into_iter().chain(targets.iter().copied().map(Term::block));
        self.remove_terminator(block);
        self.end_with(block, &switch, &terms.collect::<Vec<_>>());
    }
}
