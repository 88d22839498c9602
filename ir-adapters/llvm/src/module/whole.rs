//! Tells a whole module from a part of one, and from one that is cut off between two of its parts.
//!
//! A function pasted alone may name what it likes, and what it lacks is unknown. A text with a
//! `source_filename` claims to be a whole module, and LLVM too would refuse it for naming a global or
//! a node that it lacks.

use meetpoint_text::Span;

use super::{GlobalKind, Module};
use crate::error::{ErrorKind, Result};
use crate::name::Name;
use crate::syntax::Kind;

impl Module<'_> {
    /// Takes the text for a part of a module, such as one function that `opt -print-after-all` has
    /// printed. A data layout that it lacks is then unknown, and not LLVM's default.
    ///
    /// A text counts as a part anyway if it has such a dump's banner, or names what it does not
    /// define. One with a `source_filename` never does.
    #[must_use]
    pub fn into_part(self) -> Self {
        Self { is_known_part: true, semantics: Default::default(), ..self }
    }

    /// Whether it is known to have been printed from a larger module.
    pub(crate) fn is_excerpt(&self) -> bool {
        !self.outline.has_source_filename
            && (self.is_known_part || self.text.contains("*** IR Dump "))
    }

    /// It may read the whole text.
    pub(crate) fn is_part(&self) -> bool {
        self.is_excerpt() || !self.outline.has_source_filename && self.first_missing(true).is_some()
    }

    pub(super) fn check_whole(&self) -> Result<()> {
        if !self.outline.has_source_filename || self.ends_as_printed() {
            return Ok(());
        }
        match self.first_missing(false) {
            Some(span) => Err(self.error(ErrorKind::Incomplete(self.slice(span).into()), span)),
            None => self.check_last_variable(),
        }
    }

    /// The first mention of a global, a node or perhaps an attribute group that the text lacks.
    fn first_missing(&self, counts_groups: bool) -> Option<Span> {
        let mut parser = self.parser(Span::new(0, self.text.len()));
        while parser.kind() != Kind::End {
            let (kind, written) = (parser.kind(), parser.text());
            let span = parser.bump();
            let is_missing = match kind {
                Kind::Global => must_be_declared(written) && self.entity_index(written).is_none(),
                Kind::Metadata => number(written).is_some() && self.metadata(written).is_none(),
                Kind::Hash if counts_groups => {
                    number(written).is_some() && self.entity_index(written).is_none()
                }
                _ => false,
            };
            if is_missing {
                return Some(span);
            }
        }
        None
    }

    /// The first pass does not enter a variable, so cannot see that one stops short.
    fn check_last_variable(&self) -> Result<()> {
        let Some(last) = self.outline.entities.last() else { return Ok(()) };
        let global = self.global(self.slice(last.name));
        if global.is_some_and(|it| it.kind() != GlobalKind::Function && it.value_type().is_none()) {
            let end = self.parser(Span::new(last.content.end(), self.text.len()));
            return Err(end.unexpected("the rest of this global").locate(self.text));
        }
        Ok(())
    }

    /// LLVM prints the numbered nodes last and in order, and only those that something names. So if
    /// nothing names the one after the last, all is there, and the text need not be read again.
    fn ends_as_printed(&self) -> bool {
        let last = self.outline.metadata.last().and_then(|node| number(self.slice(node.name)));
        last.is_some_and(|last| {
            let next = format!("!{}", u64::from(last) + 1);
            memchr::memmem::find(self.text.as_bytes(), next.as_bytes()).is_none()
        })
    }
}

fn number(written: &str) -> Option<u32> {
    written[1..].parse().ok()
}

/// LLVM declares intrinsics itself, and numbers the globals that are defined without a name.
fn must_be_declared(written: &str) -> bool {
    matches!(Name::after_sigil(written), Name::Text(name) if !name.starts_with(b"llvm."))
}
