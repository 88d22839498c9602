//! A function of a dump, in flat tables.

use std::ops::Range;

use meetpoint::code::Operand;
use meetpoint_text::Span;
use rustc_hash::FxHashMap;

use crate::{Block, FunctionText, Inst, Instruction, Value};

/// A function with at least one block, borrowing from the dump it was read from.
///
/// Spans are offsets into that whole dump. A method that takes an id panics if the id is out of
/// range, which only one from another function can be.
#[derive(Clone, Debug)]
pub struct Function<'a> {
    pub(crate) definition: FunctionText<'a>,
    pub(crate) tables: Tables<'a>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tables<'a> {
    pub(crate) blocks: Vec<BlockData<'a>>,
    pub(crate) successors: Vec<Block>,
    pub(crate) insts: Vec<InstData<'a>>,
    pub(crate) operands: Vec<Operand<Block, Value>>,
    pub(crate) death_notes: Vec<Value>,
    pub(crate) value_names: Vec<&'a str>,
    /// For the result of each `phisrc` that copies a constant, the constant's text.
    pub(crate) constants: FxHashMap<Value, &'a str>,
    /// The arguments that are mentioned, by number.
    pub(crate) arguments: Vec<Value>,
}

#[derive(Clone, Debug)]
pub(crate) struct BlockData<'a> {
    pub(crate) name: &'a str,
    pub(crate) span: Span,
    pub(crate) successors: Range<usize>,
    pub(crate) insts: Range<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct InstData<'a> {
    pub(crate) opcode: &'a str,
    pub(crate) span: Span,
    pub(crate) operands: Range<usize>,
    pub(crate) death_notes: Range<usize>,
}

impl<'a> Function<'a> {
    /// The function's name.
    pub fn name(&self) -> &'a str {
        self.definition.name()
    }

    /// The text from the function's name to the next function's.
    pub fn span(&self) -> Span {
        self.definition.span()
    }

    /// The first block.
    pub fn entry(&self) -> Block {
        Block::new(0)
    }

    /// How many blocks there are.
    pub fn block_count(&self) -> usize {
        self.tables.blocks.len()
    }

    /// The blocks in the order they were dumped.
    pub fn layout(&self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + use<> {
        (0..self.tables.blocks.len()).map(Block::new)
    }

    /// The block's label without its dot: `L3`.
    pub fn block_name(&self, block: Block) -> &'a str {
        self.tables.blocks[block.index()].name
    }

    /// The block's text, from its label to its terminator.
    pub fn block_span(&self, block: Block) -> Span {
        self.tables.blocks[block.index()].span
    }

    /// The targets of the block's terminator, in the order it names them.
    #[inline]
    pub fn successors_of(&self, block: Block) -> &[Block] {
        &self.tables.successors[self.tables.blocks[block.index()].successors.clone()]
    }

    /// A view of `inst`.
    #[inline]
    pub fn instruction(&self, inst: Inst) -> Instruction<'_> {
        Instruction::new(self, inst)
    }

    /// Every instruction in file order. `<entry-point>`, `dead` notes and lines that start with `#`
    /// are not instructions.
    pub fn all_instructions(
        &self,
    ) -> impl DoubleEndedIterator<Item = Instruction<'_>> + ExactSizeIterator + Clone {
        (0..self.tables.insts.len()).map(|index| self.instruction(Inst::new(index)))
    }

    /// The instructions of `block` in order.
    pub fn instructions_of(
        &self,
        block: Block,
    ) -> impl DoubleEndedIterator<Item = Instruction<'_>> + ExactSizeIterator + Clone {
        self.insts(block).map(|inst| self.instruction(inst))
    }

    #[inline]
    pub(crate) fn insts(
        &self,
        block: Block,
    ) -> impl DoubleEndedIterator<Item = Inst> + ExactSizeIterator + Clone + use<> {
        self.tables.blocks[block.index()].insts.clone().map(Inst::new)
    }

    /// The pseudo-registers that the function mentions.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + use<> {
        (0..self.tables.value_names.len()).map(Value::new)
    }

    /// The pseudo-register as Sparse spells it, with its variable if it has one: `%r7(sum)`.
    pub fn value_name(&self, value: Value) -> &'a str {
        self.tables.value_names[value.index()]
    }

    pub(crate) fn operands_of(&self, inst: Inst) -> &[Operand<Block, Value>] {
        &self.tables.operands[self.tables.insts[inst.index()].operands.clone()]
    }
}
