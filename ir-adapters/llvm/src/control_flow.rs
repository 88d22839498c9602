//! A function's blocks and edges.

use std::borrow::Cow;
use std::ops::Range;

use meetpoint::{Cfg, Dense, Sink};
use meetpoint_text::Span;

use crate::name::{Name, Scope};
use crate::syntax::indices;
use crate::syntax::{Kind, Landmark, Lexer, Operands, Parser, Role, next_landmark};
use crate::{Block, FunctionText};

/// The blocks and edges of a function.
#[derive(Clone, Debug)]
pub struct ControlFlow<'m> {
    pub(crate) definition: FunctionText<'m>,
    pub(crate) blocks: Vec<BlockData>,
    /// By block. Kept apart from `blocks`, so that a search touches few cache lines.
    pub(crate) edges: Vec<Successors>,
    /// The successors of the blocks that have many.
    pub(crate) targets: Vec<Block>,
}

#[derive(Clone, Debug)]
pub(crate) enum Successors {
    /// The first `count` of the two. Nearly every block has these, which cost no second cache miss.
    Few { count: u8, targets: [Block; 2] },
    /// Where they lie in [`ControlFlow::targets`].
    Many(Range<u32>),
}

impl Default for Successors {
    fn default() -> Self {
        Self::Few { count: 0, targets: [Block::new(0); 2] }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct BlockData {
    pub(crate) span: Span,
    /// With its colon, or empty.
    pub(crate) label: Span,
    /// The number that it is written with or implicitly has, unless it has a name.
    pub(crate) number: Option<u32>,
}

impl BlockData {
    /// Consumes the label in view, if there is one, and gives the block its name.
    #[inline]
    pub(crate) fn open<'m, T: Copy>(
        parser: &mut Parser<'m>,
        scope: &mut Scope<'m, T>,
    ) -> (Self, Name<'m>) {
        let (span, start) = (parser.token.span(), parser.token.start);
        let label = if parser.eat_kind(Kind::Label) { span } else { Span::new(start, start) };
        let name = scope.complete(label_name(parser.slice(label)));
        let number = if let Name::Number(number) = name { Some(number) } else { None };
        (Self { span, label, number }, name)
    }

    #[inline]
    pub(crate) fn close(self, end: usize) -> Self {
        Self { span: Span::new(self.span.start(), end), ..self }
    }
}

#[inline]
fn label_name(label: &str) -> Name<'_> {
    Name::bare(label.strip_suffix(':').unwrap_or(label))
}

impl<'m> ControlFlow<'m> {
    /// The function's name without sigil or quotes, escapes decoded.
    pub fn name(&self) -> Cow<'m, str> {
        self.definition.name()
    }

    /// The first block.
    pub fn entry(&self) -> Block {
        Block::new(0)
    }

    /// How many blocks there are: at least one. Those that an edit has removed still count, so
    /// every block's index is less.
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// The blocks in file order, and then those that edits have added.
    pub fn layout(&self) -> impl ExactSizeIterator<Item = Block> + DoubleEndedIterator + use<> {
        (0..self.blocks.len()).map(Block::new)
    }

    /// The successors of `block` in LLVM's order, duplicates kept.
    #[inline]
    pub fn successors_of(&self, block: Block) -> &[Block] {
        match &self.edges[block.index()] {
            Successors::Few { count, targets } => &targets[..usize::from(*count)],
            Successors::Many(range) => &self.targets[indices(range)],
        }
    }

    pub(crate) fn set_successors(&mut self, block: Block, targets: impl Iterator<Item = Block>) {
        let first = self.targets.len();
        self.targets.extend(targets);
        self.edges[block.index()] = match self.targets[first..] {
            [] => Successors::default(),
            [only] => Successors::Few { count: 1, targets: [only; 2] },
            [a, b] => Successors::Few { count: 2, targets: [a, b] },
            _ => Successors::Many(first as u32..self.targets.len() as u32),
        };
        if self.targets.len() - first <= 2 {
            self.targets.truncate(first);
        }
    }

    /// The name of `block` without sigil or quotes, escapes decoded. A block without a label has
    /// the number by which a branch would name it.
    pub fn block_name(&self, block: Block) -> Cow<'m, str> {
        self.block_symbol(block).decoded()
    }

    /// The name of `block` as LLVM prints it, if that is in quotes. This tells the name `"2"` from
    /// the number `2`, which [`block_name`](Self::block_name) does not.
    pub fn quoted_block_name(&self, block: Block) -> Option<String> {
        self.block_symbol(block).quoted()
    }

    /// The text of `block`, from its label to the end of its terminator.
    pub fn block_span(&self, block: Block) -> Span {
        self.blocks[block.index()].span
    }

    pub(crate) fn block_symbol(&self, block: Block) -> Name<'m> {
        let BlockData { label, number, .. } = self.blocks[block.index()];
        if number.is_none() && label.range().is_empty() {
            // A new block gets its name when it is printed.
            return Name::Text(format!("new block {}", block.index()).into_bytes().into());
        }
        number.map_or_else(|| label_name(self.definition.module.slice(label)), Name::Number)
    }

    /// Reads labels and terminators, and nothing between them.
    ///
    /// Gives up at any fault, and at a later block without a label, whose number depends on the
    /// instructions before it. The full reader then has the last word.
    pub(crate) fn skim(definition: FunctionText<'m>) -> Option<Self> {
        let (module, body) = (definition.module, definition.body());
        let mut scope = Scope::for_text_of(body.range().len());
        let mut parser = module.parser(body);
        if parser.kind() != Kind::Label {
            for parameter in definition.signature().ok()?.parameters {
                scope.complete(Name::after_sigil(module.slice(parameter.name)));
            }
        }
        let (mut blocks, mut labels, mut operands) = (Vec::new(), Vec::new(), Operands::default());
        let mut ranges = Vec::new();
        while blocks.is_empty() || parser.kind() == Kind::Label {
            if parser.text() == "\"\":" {
                return None;
            }
            let (block, name) = BlockData::open(&mut parser, &mut scope);
            if scope.entry(name).replace(Block::new(blocks.len())).is_some() {
                return None;
            }
            let rest = |start| Span::new(start, body.end());
            let landmark = next_landmark(Lexer::new(module.text(), rest(parser.token.start)))?;
            let Landmark::Terminator(terminator) = landmark else { return None };
            parser = module.parser(rest(terminator));
            parser.instruction(&mut operands).ok()?;
            let successors = operands.list.drain(..).filter(|found| found.role == Role::Successor);
            let first = labels.len();
            labels.extend(successors.map(|successor| successor.span));
            blocks.push(block.close(parser.consumed));
            ranges.push(first..labels.len());
        }
        if parser.token.end != body.end() {
            return None;
        }
        let find = |label| scope.get(&Name::after_sigil(module.slice(label)));
        let targets = labels.into_iter().map(find).collect::<Option<Vec<_>>>()?;
        let edges = vec![Successors::default(); blocks.len()];
        let mut graph = Self { definition, blocks, edges, targets: Vec::new() };
        for (index, range) in ranges.into_iter().enumerate() {
            graph.set_successors(Block::new(index), targets[range].iter().copied());
        }
        Some(graph)
    }
}

impl Cfg for ControlFlow<'_> {
    type Block = Block;
    type Numbering = Dense<Block>;

    #[inline]
    fn entries(&self, out: &mut Sink<Block>) {
        out.push(self.entry());
    }

    #[inline]
    fn successors(&self, block: Block, out: &mut Sink<Block>) {
        out.extend(self.successors_of(block));
    }

    #[inline]
    fn blocks(&self, out: &mut Sink<Block>) {
        out.extend((0..self.edges.len()).map(Block::new));
    }

    #[inline]
    fn block_count_hint(&self) -> usize {
        self.edges.len()
    }
}
