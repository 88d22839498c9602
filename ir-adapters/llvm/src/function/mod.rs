//! Functions that have been read in full.

mod code;
mod instruction;
mod read;
mod value_types;

use std::borrow::Cow;
use std::ops::Range;

use meetpoint_text::Span;

pub use self::instruction::Instruction;
use crate::name::Name;
use crate::syntax::{InstSyntax, Operands, SignatureSyntax, indices};
use crate::write::History;
use crate::{Block, ControlFlow, Inst, Module, Signature, Value};

/// A function with its instructions and values. It implements [`Cfg`](meetpoint::Cfg),
/// [`Code`](meetpoint::code::Code), [`Semantics`](meetpoint::meaning::Semantics) and
/// [`WriteBack`](meetpoint::edit::WriteBack). Once it is written back, its ids are new.
///
/// Its methods panic when given an id from a larger function.
#[derive(Clone, Debug)]
pub struct Function<'m> {
    pub(crate) graph: ControlFlow<'m>,
    pub(crate) signature: SignatureSyntax,
    /// By block: where its instructions lie.
    pub(crate) sequences: Vec<Range<u32>>,
    pub(crate) insts: Vec<InstData>,
    pub(crate) values: Vec<ValueData>,
    pub(crate) operands: Operands,
    /// Their ids follow those of `insts`.
    pub(crate) records: Vec<DebugRecord>,
    pub(crate) traits: std::sync::OnceLock<crate::semantics::FunctionTraits>,
    pub(crate) scope_bits: std::sync::OnceLock<crate::semantics::ScopeBits>,
    pub(crate) types_at_uses: std::sync::OnceLock<Vec<Span>>,
    pub(crate) history: History,
}

#[derive(Clone, Debug)]
pub(crate) struct InstData {
    pub(crate) syntax: InstSyntax,
    pub(crate) span: Span,
    pub(crate) block: Block,
    pub(crate) result: Option<Value>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ValueData {
    pub(crate) origin: Origin,
    /// Its first mention with the sigil, or empty where it is numbered implicitly.
    pub(crate) name: Span,
    /// The number that it is printed with, unless it has a name.
    pub(crate) number: Option<u32>,
}

/// A line such as `#dbg_value(..)`.
#[derive(Clone, Debug)]
pub(crate) struct DebugRecord {
    pub(crate) span: Span,
    /// Its arguments, in the function's operands.
    pub(crate) operands: Range<u32>,
}

/// Where a [`Value`] comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    /// The function's argument with this index.
    Argument(usize),
    /// The result of this instruction: the first, if a faulty function has several.
    Inst(Inst),
    /// Nowhere: a faulty function uses a name that it never defines.
    Undefined,
}

impl<'m> Function<'m> {
    /// The name without sigil or quotes, escapes decoded.
    pub fn name(&self) -> Cow<'m, str> {
        self.graph.name()
    }

    /// The text from `define` to the closing brace.
    pub fn span(&self) -> Span {
        self.graph.definition.span()
    }

    /// The first block.
    pub fn entry(&self) -> Block {
        self.graph.entry()
    }

    /// See [`ControlFlow::block_count`].
    pub fn block_count(&self) -> usize {
        self.graph.block_count()
    }

    /// See [`ControlFlow::layout`].
    pub fn layout(&self) -> impl ExactSizeIterator<Item = Block> + DoubleEndedIterator + use<> {
        self.graph.layout()
    }

    /// See [`ControlFlow::block_name`].
    pub fn block_name(&self, block: Block) -> Cow<'m, str> {
        self.graph.block_name(block)
    }

    /// See [`ControlFlow::quoted_block_name`].
    pub fn quoted_block_name(&self, block: Block) -> Option<String> {
        self.graph.quoted_block_name(block)
    }

    /// The text of `block`, from its label to the end of its terminator.
    pub fn block_span(&self, block: Block) -> Span {
        self.graph.block_span(block)
    }

    /// The successors of `block` in LLVM's order, duplicates kept.
    #[inline]
    pub fn successors_of(&self, block: Block) -> &[Block] {
        self.graph.successors_of(block)
    }

    /// The module that holds it.
    #[inline]
    pub fn module(&self) -> &'m Module<'m> {
        self.graph.definition.module
    }

    /// Its result, parameters and attributes.
    pub(crate) fn signature(&self) -> Signature<'_> {
        Signature::new(self.module(), &self.signature)
    }

    /// Its blocks and edges alone.
    #[inline]
    pub fn control_flow(&self) -> &ControlFlow<'m> {
        &self.graph
    }

    pub(crate) fn into_control_flow(self) -> ControlFlow<'m> {
        self.graph
    }

    /// A view of `inst`.
    #[inline]
    pub fn instruction(&self, inst: Inst) -> Instruction<'_> {
        Instruction::new(self, inst)
    }

    /// Every instruction in file order. Debug records are not instructions.
    pub fn all_instructions(
        &self,
    ) -> impl ExactSizeIterator<Item = Instruction<'_>> + DoubleEndedIterator + Clone {
        (0..self.insts.len()).map(|inst| self.instruction(Inst::new(inst)))
    }

    /// The instructions of `block` in order.
    pub fn instructions_of(
        &self,
        block: Block,
    ) -> impl ExactSizeIterator<Item = Instruction<'_>> + DoubleEndedIterator + Clone {
        indices(&self.sequences[block.index()]).map(|inst| self.instruction(Inst::new(inst)))
    }

    /// The last instruction of `block`.
    pub fn terminator(&self, block: Block) -> Instruction<'_> {
        self.instruction(Inst::new(self.sequences[block.index()].end as usize - 1))
    }

    /// Every value, in the order of their indices.
    pub fn values(&self) -> impl ExactSizeIterator<Item = Value> + use<> {
        (0..self.values.len()).map(Value::new)
    }

    /// Where `value` comes from.
    #[inline]
    pub(crate) fn origin(&self, value: Value) -> Origin {
        self.values[value.index()].origin
    }

    /// The instruction that defines `value`.
    #[inline]
    pub(crate) fn definition(&self, value: Value) -> Option<Instruction<'_>> {
        let Origin::Inst(inst) = self.origin(value) else { return None };
        Some(self.instruction(inst))
    }

    /// The debug record that `line` is, if it is no instruction.
    #[inline]
    pub(crate) fn record(&self, line: Inst) -> Option<&DebugRecord> {
        self.records.get(line.index().checked_sub(self.insts.len())?)
    }

    /// The text of an instruction or a debug record.
    #[inline]
    pub(crate) fn line_span(&self, line: Inst) -> Span {
        self.record(line).map_or_else(|| self.insts[line.index()].span, |record| record.span)
    }

    /// The values and constants that the metadata operands within `span` wrap.
    pub(crate) fn wrapped_in(&self, span: Span) -> &[crate::syntax::OperandSyntax] {
        let all = &self.operands.in_metadata;
        let before = |at: usize| all.partition_point(|it| it.span.start() < at);
        &all[before(span.start())..before(span.end())]
    }

    /// `value` as LLVM's printer spells it, such as `%7`, `%sum` or `%"a b"`.
    ///
    /// The printer closes gaps in the numbering. In a function that LLVM would refuse for the way
    /// it numbers or defines its values, they keep the numbers that they are written with.
    pub fn value_name(&self, value: Value) -> String {
        let ValueData { name, number, .. } = self.values[value.index()];
        let written = || Name::after_sigil(self.module().slice(name));
        format!("%{}", number.map_or_else(written, Name::Number))
    }
}
