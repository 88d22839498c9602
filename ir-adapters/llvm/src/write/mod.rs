//! Writing a function back from the core's working copy.

mod debug;
mod fragments;
mod frames;
mod join;
mod locations;
mod new_nodes;
mod print;
mod rules;
mod scopes;
mod survey;
mod whole;

use std::fmt::Display;
use std::sync::OnceLock;

use meetpoint::code::{Fault, verify};
use meetpoint::edit::{Editor, Refusal, WrittenOf};
use meetpoint::ssa::Method;
use meetpoint_text::Span;

pub use self::join::Rewrite;
use self::new_nodes::NewNodes;
pub(crate) use self::print::push_number;
pub(crate) use self::survey::Survey;
use self::whole::Callees;
pub use self::whole::Driver;
use crate::error::{Error, ErrorKind, Result};
use crate::syntax::{OperandSyntax, Role};
use crate::{Block, Function, Inst, Opcode, OperandKind, Value};

type Refused<T> = std::result::Result<T, Refusal<Block, Inst>>;

/// What a function keeps of its place in the module when it is written back.
#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    /// Where it stood, once it has been.
    first_span: Option<Span>,
    /// By block: its number there, by which `blockaddress` constants still name it.
    first_numbers: Vec<Option<u32>>,
    address_taken: OnceLock<Vec<Block>>,
    /// The `alloca`s that have lifetime markers, sorted.
    marked_slots: OnceLock<Vec<Value>>,
    nodes: NewNodes,
    /// The intrinsics that it has come to call, each with its declaration.
    declarations: Vec<(String, String)>,
}

impl Function<'_> {
    /// Reads the function into `editor`, runs `edit`, and prints the result. This is quicker than to
    /// write it back and call [`into_rewrite`](Self::into_rewrite), since it is not read again.
    ///
    /// # Errors
    ///
    /// As for [`check_editable`](Self::check_editable); if `edit` refuses; or if the result cannot be
    /// written, or would be too large.
    pub fn rewrite<T>(
        &self,
        editor: &mut Editor,
        edit: impl FnOnce(&mut Editor) -> std::result::Result<T, Refusal>,
    ) -> Result<Rewrite> {
        let origins = self.read_into(editor)?;
        edit(editor).map_err(|refusal| self.refused(&origins.refusal(editor, refusal)))?;
        self.rewritten(editor, &origins, Callees::default(), &[])
    }

    /// The text of the function as it has been written back, for [`Module::write`](crate::Module::write).
    ///
    /// # Errors
    ///
    /// None so far: what cannot be written is refused when the function is written back.
    pub fn into_rewrite(self) -> Result<Rewrite> {
        Ok(self.current_text())
    }

    fn current_text(&self) -> Rewrite {
        if self.history.first_span.is_none() {
            return Rewrite::UNCHANGED;
        }
        let numbers = self.graph.blocks.iter().map(|block| block.number).collect();
        Rewrite::changed(
            self.graph.definition,
            self.module().slice(self.span()).into(),
            self.history.clone(),
            numbers,
        )
    }

    /// Becomes what `written` prints as.
    fn become_written(&mut self, written: &WrittenOf<'_, Self>) -> Refused<()> {
        self.check_understood().map_err(|error| Refusal::whole(error.to_string()))?;
        let print::Printed { text, body, history, .. } =
            print::print(self, written, Callees::default())?;
        let definition = self.graph.definition.rewritten(&text, body);
        let function = definition.and_then(|it| Function::read(it).ok());
        *self = Self {
            history,
            ..function.ok_or(Refusal::whole("its new text cannot be read, or is too long"))?
        };
        Ok(())
    }

    /// Runs [`Editor::promote_slots`], which does what LLVM's `mem2reg` does.
    ///
    /// # Errors
    ///
    /// As for [`rewrite`](Self::rewrite).
    pub fn promote_slots(&mut self, method: Method) -> Result<()> {
        self.run(|editor| editor.promote_slots(method))
    }

    /// Runs [`Editor::demote_joins`], which gives each phi a stack slot.
    ///
    /// # Errors
    ///
    /// As for [`rewrite`](Self::rewrite).
    pub fn demote_phis(&mut self) -> Result<()> {
        self.run(Editor::demote_joins)
    }

    fn run(
        &mut self,
        edit: impl FnOnce(&mut Editor) -> std::result::Result<bool, Refusal>,
    ) -> Result<()> {
        self.check_editable()?;
        Editor::default()
            .rewrite(self, |editor, _| edit(editor))
            .map(drop)
            .map_err(|it| self.refused(&it))
    }

    /// The error, placed in the text, for what a pass has refused to do to this function.
    pub fn refused(&self, refusal: &Refusal<Block, Inst>) -> Error {
        let span = refusal
            .inst
            .map(|line| self.line_span(line))
            .or(refusal.block.map(|it| self.block_span(it)));
        self.refusal(span.unwrap_or(self.span()), &refusal.reason)
    }

    #[cold]
    fn refusal(&self, span: Span, reason: impl Display) -> Error {
        let (function, reason) = (self.name().into(), reason.to_string());
        self.module()
            .error(ErrorKind::Refused { function, reason }, self.history.first_span.unwrap_or(span))
    }

    fn refuse_fault(&self, fault: Fault<Block, Inst, Value>) -> Error {
        let cause =
            fault.describe(|b| format!("%{}", self.graph.block_symbol(b)), |v| self.value_name(v));
        self.refused(&Refusal::new(fault.block, fault.inst, cause))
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

    /// Refuses code that an edit could turn into something valid and wrong, with the place and the cause.
    /// Call it before running a pass on a function that you have not made yourself.
    ///
    /// # Errors
    ///
    /// If the function is not in SSA form, has an unknown or malformed instruction, or uses a block as data.
    pub fn check_editable(&self) -> Result<()> {
        self.read_into(&mut Editor::default()).map(drop)
    }

    /// Why a working copy cannot hold it. The verifier can name the values and blocks.
    fn unreadable(&self, refusal: &Refusal<Block, Inst>) -> Error {
        verify(self).first().map_or_else(|| self.refused(refusal), |&it| self.refuse_fault(it))
    }
}
