//! Putting rewritten functions back into their module.

use std::collections::BTreeSet;
use std::convert::Infallible;

use meetpoint_text::Span;
use rustc_hash::FxHashMap;

use super::History;
use super::new_nodes::{NewNodes, NodeWriter};
use super::print::{Lines, newline_of};
use super::survey::{block_addresses, keywords};
use crate::name::Name;
use crate::{FunctionText, Module};

/// The new text of one function, for [`Module::write`]. It borrows nothing.
#[derive(Clone, Debug)]
#[must_use]
pub struct Rewrite(Option<Box<Change>>);

#[derive(Clone, Debug)]
struct Change {
    function: Name<'static>,
    /// The function's place in the module.
    span: Span,
    text: String,
    /// The old and new numbers of blocks, for `blockaddress` constants anywhere in the module.
    renumbered: Vec<(u32, u32)>,
    declarations: Vec<(String, String)>,
    nodes: NewNodes,
}

impl Rewrite {
    pub(super) const UNCHANGED: Self = Self(None);

    /// `numbers` are those that the blocks of `text` have.
    pub(super) fn changed(
        function: FunctionText<'_>,
        mut text: String,
        history: History,
        numbers: Vec<Option<u32>>,
    ) -> Self {
        let History { first_span, first_numbers, nodes, declarations, .. } = history;
        let pairs = first_numbers.into_iter().zip(numbers).filter_map(|(old, new)| old.zip(new));
        let mut renumbered: Vec<_> = pairs.filter(|(old, new)| old != new).collect();
        renumbered.sort_unstable();
        // It is kept until the whole module is written.
        text.shrink_to_fit();
        let (span, function) =
            (first_span.unwrap_or(function.span()), function.symbol().into_owned());
        Self(Some(Box::new(Change { function, span, text, renumbered, declarations, nodes })))
    }

    pub(super) fn removal(function: FunctionText<'_>) -> Self {
        Self::changed(function, String::new(), History::default(), Vec::new())
    }

    /// Whether the writer found nothing to do.
    pub fn is_unchanged(&self) -> bool {
        self.0.is_none()
    }

    /// By how many bytes the function's text grows; 0 if it does not.
    pub fn growth(&self) -> usize {
        self.0.as_ref().map_or(0, |it| it.text.len().saturating_sub(it.span.range().len()))
    }
}

impl Module<'_> {
    /// The module's text with `rewrites` applied. They may come in any order; of two that change
    /// one function, the last counts.
    ///
    /// All else is kept byte for byte, except that once any function changes, `blockaddress`
    /// constants follow their blocks' new numbers, and `uselistorder` directives are dropped,
    /// since LLVM refuses one whose value has gained or lost a use. New metadata nodes go last.
    ///
    /// # Panics
    ///
    /// If a rewrite is of a function that this module does not have in that place.
    pub fn write(&self, rewrites: impl IntoIterator<Item = Rewrite>) -> String {
        let mut out = String::with_capacity(self.text().len());
        let Ok(()) = self.write_pieces(rewrites, |piece| {
            out.push_str(piece);
            Ok::<_, Infallible>(())
        });
        out
    }

    /// Like [`write`](Self::write), but hands the text to `put` piece by piece, and so never holds it all.
    ///
    /// # Errors
    ///
    /// The first that `put` returns.
    ///
    /// # Panics
    ///
    /// As for `write`.
    pub fn write_pieces<E>(
        &self,
        rewrites: impl IntoIterator<Item = Rewrite>,
        mut put: impl FnMut(&str) -> Result<(), E>,
    ) -> Result<(), E> {
        let changes: Vec<_> = rewrites.into_iter().filter_map(|rewrite| rewrite.0).collect();
        if changes.is_empty() {
            return put(self.text());
        }
        let by_name: FxHashMap<_, _> = changes.iter().map(|c| (c.function.clone(), &**c)).collect();
        let mut by_span: FxHashMap<_, _> = changes.iter().map(|c| (c.span, &**c)).collect();
        let (mut nodes, newline) = (NodeWriter::new(self), newline_of(self.text()));
        // No edit adds either, and most modules have neither.
        let needs_edits = self.has_block_addresses()
            || memchr::memmem::find(self.text().as_bytes(), b"uselistorder").is_some();
        let mut ends_line = false;
        for piece in self.pieces() {
            let changed = by_span.remove(&piece).map(|it| nodes.add(&it.text, &it.nodes));
            let text = changed.as_deref().unwrap_or(self.slice(piece));
            let edited = needs_edits.then(|| edited(text, &by_name));
            let text = edited.as_deref().unwrap_or(text);
            ends_line = text.ends_with('\n') || text.is_empty() && ends_line;
            put(text)?;
        }
        assert!(by_span.is_empty(), "a rewrite must be of a function of this module");
        let needed: BTreeSet<_> = changes.iter().flat_map(|it| &it.declarations).collect();
        for (_, declaration) in needed.into_iter().filter(|(name, _)| self.global(name).is_none()) {
            put(&[newline, declaration, newline].concat())?;
            ends_line = true;
        }
        if !ends_line && !nodes.definitions.is_empty() {
            put(newline)?;
        }
        put(&nodes.definitions)
    }
}

/// `text` with the new numbers of blocks, and without `uselistorder` directives.
fn edited<'a>(text: &'a str, changes: &FxHashMap<Name<'a>, &Change>) -> String {
    let (all, mut lines) = (Span::new(0, text.len()), Lines::new(text));
    for (function, block) in block_addresses(text, all) {
        if let Some(Change { renumbered, .. }) = changes.get(&function)
            && let Name::Number(number) = Name::after_sigil(&text[block.range()])
            && let Ok(found) = renumbered.binary_search_by_key(&number, |&(old, _)| old)
        {
            lines.replace(block, &format!("%{}", renumbered[found].1));
        }
    }
    for mut directive in keywords(text, all, "uselistorder") {
        if let Ok(span) = directive.use_list_order() {
            lines.remove(span);
        }
    }
    let mut out = String::new();
    lines.apply(all, &mut out);
    out
}
