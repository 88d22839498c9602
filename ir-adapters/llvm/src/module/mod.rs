//! Modules, and the functions that they define.

mod added;
mod global;
mod nodes;
mod release;
mod scan;
mod symbols;
mod whole;

use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, OnceLock};

use meetpoint_text::Span;
use rustc_hash::FxHashMap;

use self::added::AddedText;
pub(crate) use self::global::{Global, GlobalKind, Parameter, Signature};
use self::release::Release;
use self::scan::{DefinitionSyntax, Entity, Outline};
use crate::error::{Error, ErrorKind, Parsed, Result};
use crate::memo::Memo;
use crate::name::{Name, short_number};
use crate::syntax::{Parser, SignatureSyntax};
use crate::write::Survey;
use crate::{ControlFlow, Function};

/// The text of a module, and where its parts are.
pub struct Module<'a> {
    pub(crate) text: &'a str,
    added: Box<AddedText>,
    outline: Outline,
    /// Built on first use, since control flow needs neither. They own their names so that a
    /// `Module` stays covariant in `'a`.
    symbols: OnceLock<Index>,
    metadata: OnceLock<Index>,
    /// One for each of the outline's entities.
    signatures: OnceLock<Vec<OnceLock<Option<Box<SignatureSyntax>>>>>,
    release: OnceLock<Release>,
    closer_release: OnceLock<Release>,
    /// Whether the caller has said that the text is only part of a module.
    is_known_part: bool,
    pub(crate) semantics: OnceLock<crate::semantics::Cache>,
    pub(crate) survey: Survey,
    /// Where the fields of a structure type are written, or the element of an array type.
    pub(crate) members: Memo<Option<Arc<[Span]>>>,
}

/// From a sigil and a name to a place in a list of entities.
type Index = FxHashMap<(u8, Name<'static>), usize>;

impl<'a> Module<'a> {
    /// Finds the functions, globals, types, attribute groups and metadata in `text`. A fault inside
    /// a function shows only when that function is read.
    ///
    /// # Errors
    ///
    /// If the text is not LLVM IR, is cut off, or has stray text between its functions.
    pub fn parse(text: &'a str) -> Result<Self> {
        let outline = scan::scan(text).map_err(|error| error.locate(text))?;
        let (added, symbols, metadata, signatures, semantics, survey, members) = Default::default();
        let module = Self {
            text,
            added,
            outline,
            symbols,
            metadata,
            signatures,
            release: OnceLock::new(),
            closer_release: OnceLock::new(),
            is_known_part: false,
            semantics,
            survey,
            members,
        };
        module.check_whole().map(|()| module)
    }

    /// The text that was parsed. All spans point into it, but for those of a function that has been
    /// written back, which lie beyond its end.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// The functions that have a body, in file order.
    pub fn functions(
        &self,
    ) -> impl ExactSizeIterator<Item = FunctionText<'_>> + DoubleEndedIterator + Clone {
        self.outline.definitions.iter().map(|&syntax| FunctionText { module: self, syntax })
    }

    /// The function, variable or alias that is written like `"@main"`.
    pub(crate) fn global(&self, written: &str) -> Option<Global<'_>> {
        let index = self.find(&self.symbols, &self.outline.entities, written)?;
        written.starts_with('@').then(|| Global::new(self, index))
    }

    /// The text of the metadata node that is written like `"!7"`.
    pub(crate) fn metadata(&self, written: &str) -> Option<&str> {
        self.node_index(written).map(|index| self.node_text(index))
    }

    /// The text of the metadata node at `index`.
    pub(crate) fn node_text(&self, index: usize) -> &str {
        self.slice(self.outline.metadata[index].content)
    }

    /// A dense number for the metadata node that is `written` so.
    #[inline]
    pub(crate) fn node_index(&self, written: &str) -> Option<usize> {
        // LLVM prints the named nodes first and then the others in order, which spares us an index.
        let Outline { metadata, named_nodes, .. } = &self.outline;
        let guess = short_number(written.as_bytes().get(1..)?).map(|it| it as usize + named_nodes);
        let is_right =
            |&it: &usize| metadata.get(it).is_some_and(|it| self.slice(it.name) == written);
        guess.filter(is_right).or_else(|| self.find(&self.metadata, metadata, written))
    }

    pub(crate) fn node_count(&self) -> usize {
        self.outline.metadata.len()
    }

    /// The `target datalayout`, without its quotes.
    pub(crate) fn data_layout(&self) -> Option<&str> {
        self.outline.data_layout.map(|string| self.slice(string).trim_matches('"'))
    }

    /// The `target triple`, without its quotes.
    pub(crate) fn triple(&self) -> Option<&str> {
        self.outline.triple.map(|string| self.slice(string).trim_matches('"'))
    }

    /// What the named type or attribute group that is written like `"%T"` or `"#0"` stands for.
    pub(crate) fn expand(&self, written: &str) -> Option<Span> {
        let index = self.find(&self.symbols, &self.outline.entities, written)?;
        Some(self.outline.entities[index].content)
    }

    /// A dense number for the global, named type or attribute group that is `written` so.
    pub(crate) fn entity_index(&self, written: &str) -> Option<usize> {
        self.find(&self.symbols, &self.outline.entities, written)
    }

    /// The name of the entity with this number, as it is written.
    pub(crate) fn entity_name(&self, index: usize) -> &str {
        self.slice(self.outline.entities[index].name)
    }

    pub(crate) fn entity_count(&self) -> usize {
        self.outline.entities.len()
    }

    fn find(&self, index: &OnceLock<Index>, entities: &[Entity], written: &str) -> Option<usize> {
        let index: &FxHashMap<(u8, Name<'_>), usize> = index.get_or_init(|| {
            let names = entities.iter().map(|entity| self.slice(entity.name));
            let keys = names.map(|name| (name.as_bytes()[0], Name::after_sigil(name).into_owned()));
            keys.zip(0..).collect()
        });
        index.get(&(written.bytes().next()?, Name::after_sigil(written))).copied()
    }

    #[inline]
    pub(crate) fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_else(|| self.added_slice(span))
    }

    /// Like [`slice`](Self::slice), without its checks for the boundaries of characters.
    #[inline]
    pub(crate) fn bytes(&self, span: Span) -> &[u8] {
        self.text.as_bytes().get(span.range()).unwrap_or_else(|| self.added_slice(span).as_bytes())
    }

    #[cold]
    fn added_slice(&self, span: Span) -> &str {
        let (piece, base) = self.added.piece_at(span.start());
        &piece[span.start() - base..span.end() - base]
    }

    #[inline]
    pub(crate) fn parser(&self, within: Span) -> Parser<'_> {
        let is_added = within.start() > self.text.len();
        let (text, base) =
            if is_added { self.added.piece_at(within.start()) } else { (self.text, 0) };
        Parser::starting_at(base, text, within)
    }

    #[cold]
    pub(crate) fn error(&self, kind: ErrorKind, span: Span) -> Error {
        Error::new(kind, self.text, span)
    }
}

impl fmt::Debug for Module<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.functions()).finish()
    }
}

/// A function with a body that has not been read yet.
#[derive(Clone, Copy)]
pub struct FunctionText<'m> {
    pub(crate) module: &'m Module<'m>,
    syntax: DefinitionSyntax,
}

impl<'m> FunctionText<'m> {
    /// The name without sigil or quotes, escapes decoded.
    pub fn name(self) -> Cow<'m, str> {
        self.symbol().decoded()
    }

    /// The name as LLVM prints it, if that is in quotes. This tells `@"2"` from `@2`.
    pub fn quoted_name(self) -> Option<String> {
        self.symbol().quoted()
    }

    /// The text from `define` to the closing brace.
    pub fn span(self) -> Span {
        Span::new(self.syntax.head.content.start(), self.syntax.body.end())
    }

    /// Reads the blocks and edges alone, several times as fast as [`parse`](Self::parse).
    ///
    /// # Errors
    ///
    /// If a label or a terminator is at fault. Faults in other instructions may go unnoticed.
    pub fn control_flow(self) -> Result<ControlFlow<'m>> {
        match ControlFlow::skim(self) {
            Some(graph) => Ok(graph),
            None => self.parse().map(Function::into_control_flow),
        }
    }

    /// Reads the whole function.
    ///
    /// A value that is defined twice or never is no error here: it is for a verifier to report.
    ///
    /// # Errors
    ///
    /// If the function breaks the grammar, or its blocks and labels do not match.
    pub fn parse(self) -> Result<Function<'m>> {
        Function::read(self).map_err(|error| error.locate(self.module.text))
    }

    pub(crate) fn symbol(self) -> Name<'m> {
        Name::after_sigil(self.module.slice(self.syntax.head.name))
    }

    pub(crate) fn signature(self) -> Parsed<SignatureSyntax> {
        self.module.parser(self.syntax.head.content).signature()
    }

    /// The same function, with the new `text` whose body starts at the offset `body`.
    pub(crate) fn rewritten(self, text: &str, body: usize) -> Option<Self> {
        let (span, old) = (self.module.added.add(text, self.module.text.len())?, self.syntax.head);
        let at = |offset: usize| span.start() + offset - old.content.start();
        let name = Span::new(at(old.name.start()), at(old.name.end()));
        let head = Entity { name, content: Span::new(span.start(), span.start() + body) };
        Some(Self {
            syntax: DefinitionSyntax { head, body: Span::new(head.content.end(), span.end()) },
            ..self
        })
    }

    /// What follows the opening brace, the closing one included.
    pub(crate) fn body(self) -> Span {
        Span::new(self.syntax.body.start() + 1, self.syntax.body.end())
    }
}

impl fmt::Debug for FunctionText<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@{}", self.symbol())
    }
}
