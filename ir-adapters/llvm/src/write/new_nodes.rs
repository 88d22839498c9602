//! The metadata nodes that edits make.
//!
//! Nodes are numbered throughout a module, but functions are edited apart and in any order. So a new
//! node has a provisional name until the module is written, and is then numbered after all others.

use std::borrow::Cow;
use std::fmt::Write;

use meetpoint_text::{Edits, Span};

use crate::Module;
use crate::syntax::{Kind, Parser};

/// A provisional name is this and an index into the function's [`NewNodes`].
const PROVISIONAL: &str = "!.new.";

/// The text of each node that the edits of one function have made.
#[derive(Clone, Debug, Default)]
pub(crate) struct NewNodes(Vec<String>);

impl NewNodes {
    /// Adds a node, and returns the name by which its function and that function's other new nodes can
    /// refer to it. `text` is given that name, and returns the like of `distinct !{NAME, !3}`.
    pub(super) fn add(&mut self, text: impl FnOnce(&str) -> String) -> String {
        let name = format!("{PROVISIONAL}{}", self.0.len());
        self.0.push(text(&name));
        name
    }

    /// Like [`Module::elements`], for new nodes too.
    pub(super) fn elements(&self, module: &Module<'_>, written: &str) -> Option<Vec<String>> {
        let new = index_of(written).and_then(|index| self.0.get(index));
        Some(
            module
                .elements(new.map_or(written, String::as_str))?
                .into_iter()
                .map(String::from)
                .collect(),
        )
    }
}

fn index_of(name: &str) -> Option<usize> {
    name.strip_prefix(PROVISIONAL)?.parse().ok()
}

/// The names of metadata in `text`, each with its place.
fn names(text: &str) -> impl Iterator<Item = (Span, &str)> {
    let mut parser = Parser::new(text, Span::new(0, text.len()));
    let tokens = std::iter::from_fn(move || {
        (parser.kind() != Kind::End).then(|| (parser.kind(), parser.bump()))
    });
    tokens.filter(|&(kind, _)| kind == Kind::Metadata).map(|(_, span)| (span, &text[span.range()]))
}

/// Numbers the new nodes of one function after another.
pub(super) struct NodeWriter<'m> {
    module: &'m Module<'m>,
    /// Found when the first node needs it.
    next: Option<u64>,
    /// A line for each node so far.
    pub(super) definitions: String,
}

impl<'m> NodeWriter<'m> {
    pub(super) fn new(module: &'m Module<'m>) -> Self {
        Self { module, next: None, definitions: String::new() }
    }

    /// Defines `nodes`, and returns the text of their `function` with their numbers.
    pub(super) fn add<'t>(&mut self, function: &'t str, nodes: &NewNodes) -> Cow<'t, str> {
        if nodes.0.is_empty() {
            return function.into();
        }
        let text = self.module.text();
        // Part of a module may name nodes that it does not define.
        let taken = names(text).filter_map(|(_, name)| name[1..].parse::<u32>().ok());
        let first = self.next.unwrap_or_else(|| taken.max().map_or(0, |last| u64::from(last) + 1));
        self.next = Some(first + nodes.0.len() as u64);
        let newline = super::print::newline_of(text);
        for (number, node) in (first..).zip(&nodes.0) {
            _ = write!(self.definitions, "!{number} = {}{newline}", numbered(node, first));
        }
        numbered(function, first).into()
    }
}

fn numbered(text: &str, first: u64) -> String {
    let (mut edits, mut out) = (Edits::new(), String::new());
    for (span, index) in names(text).filter_map(|(span, name)| Some((span, index_of(name)?))) {
        edits.replace(span, &format!("!{}", first + index as u64));
    }
    edits.apply(text, Span::new(0, text.len()), &mut out);
    out
}
