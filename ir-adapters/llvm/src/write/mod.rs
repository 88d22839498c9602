//! The two transformations that need rules of LLVM's own, and the printing of any edited function.

mod debug;
mod from_ssa;
mod join;
mod limits;
mod new_nodes;
mod print;
mod slots;
mod survey;
mod to_ssa;

use std::fmt::Display;

use meetpoint::code::{Fault, verify};
use meetpoint::edit::Refusal;
use meetpoint_text::Span;

pub use self::join::Rewrite;
pub(crate) use self::new_nodes::NewNodes;
pub(crate) use self::slots::{Promotion, marked_slot};
pub(crate) use self::survey::Survey;
use crate::error::{Error, ErrorKind, Result};
use crate::syntax::{OperandSyntax, Role};
use crate::{Block, Function, Inst, Opcode, OperandKind, Value};

impl Function<'_> {
    /// The error, placed in the text, for what a pass has refused to do to this function.
    pub fn refused(&self, refusal: &Refusal<Block, Inst>) -> Error {
        let home = |inst: Inst| {
            self.links.get(inst.index()).map_or(self.insts[inst.index()].span, |it| it.home)
        };
        let span = refusal.inst.map(home).filter(|span| !span.range().is_empty());
        self.refusal(span.unwrap_or(self.block_span(refusal.block)), &refusal.reason)
    }

    #[cold]
    fn refusal(&self, span: Span, reason: impl Display) -> Error {
        let is_written = span.start() > 0 && span.end() <= self.module().text().len();
        let span = if is_written { span } else { self.span() };
        let (function, reason) = (self.name().into(), reason.to_string());
        self.module().error(ErrorKind::Refused { function, reason }, span)
    }

    fn written_block_name(&self, block: Block) -> String {
        format!("%{}", self.graph.block_symbol(block))
    }

    fn refuse_fault(&self, fault: Fault<Block, Inst, Value>) -> Error {
        let inst = fault.inst.map(|inst| self.instruction(inst).span());
        let cause = fault.describe(|b| self.written_block_name(b), |v| self.value_name(v));
        self.refusal(inst.unwrap_or(self.graph.block_span(fault.block)), cause)
    }

    /// Refuses code whose meaning we do not know.
    fn check_understood(&self) -> Result<()> {
        if let Some(inst) = self.all_instructions().find(|inst| inst.opcode() == Opcode::Unknown) {
            return Err(self.refusal(inst.span(), "this is no instruction of LLVM 22"));
        }
        // Only the blocks of a phi are written without a type.
        let is_block_as_data = |operand: &&OperandSyntax| {
            matches!(operand.kind, OperandKind::Block(_))
                && operand.role != Role::Successor
                && !operand.ty.range().is_empty()
        };
        let mut operands = self.operands.list.iter().chain(&self.operands.in_metadata);
        if let Some(operand) = operands.find(is_block_as_data) {
            return Err(self.refusal(operand.span, "this uses a block as data"));
        }
        let entry = self.graph.entry();
        match self.graph.layout().find(|&block| self.graph.successors_of(block).contains(&entry)) {
            Some(block) => {
                Err(self.refusal(self.terminator(block).span(), "this branches to the entry block"))
            }
            None => Ok(()),
        }
    }

    /// Refuses code that an edit could turn into something valid and wrong. Call it before running
    /// a pass on a function that has just been read. Once it has succeeded, it checks nothing more.
    ///
    /// # Errors
    ///
    /// If the function is not in SSA form, has an unknown instruction, or uses a block as data.
    pub fn check_editable(&self) -> Result<()> {
        if self.journal.is_valid.get().is_none() {
            self.check_understood()?;
            verify(self).first().map_or(Ok(()), |&fault| Err(self.refuse_fault(fault)))?;
            self.journal.is_valid.get_or_init(|| ());
        }
        Ok(())
    }
}
