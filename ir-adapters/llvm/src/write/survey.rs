//! What a writer must know of the whole module.

use std::sync::OnceLock;

use meetpoint_text::Span;
use rustc_hash::FxHashSet;

use crate::name::Name;
use crate::syntax::{Kind, Parser};
use crate::{Block, Function, Module};

/// Facts that are found when the first function asks.
#[derive(Default)]
pub(crate) struct Survey {
    /// The function and block of each `blockaddress`.
    address_taken: OnceLock<FxHashSet<(Name<'static>, Name<'static>)>>,
    has_typed_pointers: OnceLock<bool>,
    stack_address_space: OnceLock<Option<u32>>,
    pub(crate) is_interposable: OnceLock<bool>,
    pub(crate) function_entities: OnceLock<Vec<u32>>,
}

/// Stops at each keyword in `within` that starts with `word`. The range must start between tokens.
pub(super) fn keywords<'a>(
    text: &'a str,
    within: Span,
    word: &'static str,
) -> impl Iterator<Item = Parser<'a>> {
    // Most of a module holds no such word, and need not be read.
    let is_there = memchr::memmem::find(text[within.range()].as_bytes(), word.as_bytes()).is_some();
    let mut parser = Parser::new(text, if is_there { within } else { Span::default() });
    std::iter::from_fn(move || {
        while parser.kind() != Kind::End {
            let here = parser;
            parser.bump();
            if here.kind() == Kind::Word && here.text().starts_with(word) {
                return Some(here);
            }
        }
        None
    })
}

/// The function of each `blockaddress` in `within`, and where its block is named.
pub(super) fn block_addresses(text: &str, within: Span) -> impl Iterator<Item = (Name<'_>, Span)> {
    keywords(text, within, "blockaddress").filter_map(|keyword| {
        let function = keyword.ahead().ahead();
        let block = function.ahead().ahead();
        (function.kind() == Kind::Global && block.kind() == Kind::Local)
            .then(|| (Name::after_sigil(function.text()), block.token.span()))
    })
}

impl Module<'_> {
    /// Has the writers spell pointers as LLVM 14 does, like `i32*`.
    ///
    /// Otherwise they follow the module's first pointer type, and if it has none they write `ptr` only
    /// where the text shows that it is not for LLVM 14.
    #[must_use]
    pub fn with_typed_pointers(mut self) -> Self {
        self.survey.has_typed_pointers = true.into();
        self
    }

    /// The whole text, cut at the start and end of each function.
    pub(super) fn pieces(&self) -> impl Iterator<Item = Span> {
        let cuts = self.functions().flat_map(|f| [f.span().start(), f.span().end()]);
        let ends = cuts.chain([self.text().len()]);
        ends.scan(0, |start, end| Some(Span::new(std::mem::replace(start, end), end)))
    }

    fn block_addresses(&self) -> &FxHashSet<(Name<'static>, Name<'static>)> {
        self.survey.address_taken.get_or_init(|| {
            let has_any = memchr::memmem::find(self.text().as_bytes(), b"blockaddress").is_some();
            let pieces = self.pieces().take_while(|_| has_any);
            let all = pieces.flat_map(|piece| block_addresses(self.text(), piece));
            let block = |span| Name::after_sigil(self.slice(span)).into_owned();
            all.map(|(function, span)| (function.into_owned(), block(span))).collect()
        })
    }

    pub(super) fn has_block_addresses(&self) -> bool {
        !self.block_addresses().is_empty()
    }

    /// Whether to write pointer types as LLVM 14 does, like `i32*`.
    #[inline]
    pub(crate) fn has_typed_pointers(&self) -> bool {
        *self.survey.has_typed_pointers.get_or_init(|| {
            let mut parser = self.parser(Span::new(0, self.text().len()));
            while parser.kind() != Kind::End && !parser.at(b'*') && !parser.at_word("ptr") {
                parser.bump();
            }
            parser.at(b'*') || !self.release().reads_opaque_pointers()
        })
    }

    /// The address space of the stack. Without a data layout LLVM takes the target's, and of those
    /// only AMD's GPUs have one other than 0. `None` for a dump that shows neither.
    pub(super) fn stack_address_space(&self) -> Option<u32> {
        *self.survey.stack_address_space.get_or_init(|| match self.data_layout() {
            Some(layout) => {
                let mut parts = layout.split('-');
                Some(parts.find_map(|part| part.strip_prefix('A')?.parse().ok()).unwrap_or(0))
            }
            None if self.triple().is_none() && self.is_excerpt() => None,
            None => {
                let triple = self.triple().unwrap_or_default();
                let is_amd = ["amdgcn", "amdgpu", "r600"].iter().any(|it| triple.starts_with(it));
                Some(if is_amd { 5 } else { 0 })
            }
        })
    }
}

impl Function<'_> {
    /// The blocks that a `blockaddress` names, anywhere in the module.
    pub(super) fn address_taken_blocks(&self) -> &[Block] {
        self.history.address_taken.get_or_init(|| self.find_address_taken_blocks())
    }

    pub(crate) fn is_address_taken(&self, block: Block) -> bool {
        self.address_taken_blocks().binary_search(&block).is_ok()
    }

    fn find_address_taken_blocks(&self) -> Vec<Block> {
        let taken: &FxHashSet<(Name<'_>, Name<'_>)> = self.module().block_addresses();
        let key = |block| (self.graph.definition.symbol(), self.graph.block_symbol(block));
        self.graph.layout().filter(|&b| !taken.is_empty() && taken.contains(&key(b))).collect()
    }
}
