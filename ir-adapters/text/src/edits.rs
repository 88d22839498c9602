//! Changes to a text, applied in one pass.

use crate::Span;

/// Replacements and insertions, all addressed by offsets into the original text.
///
/// They may be added in any order. Insertions at one offset keep the order they were added in, and
/// come before a replacement that starts there. An edit that starts inside a replaced span is
/// dropped, so removing an instruction also discards the edits to its operands.
#[doc(hidden)] // For the writers of this workspace, and no promise to others.
#[derive(Clone, Debug, Default)]
pub struct Edits {
    /// Each edit's span in the original, and the span of its new text in `pool`.
    edits: Vec<(Span, Span)>,
    pool: String,
}

impl Edits {
    /// No changes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether nothing would change.
    pub fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }

    /// Puts `text` in place of `span`.
    pub fn replace(&mut self, span: Span, text: &str) {
        let start = self.pool.len();
        self.pool.push_str(text);
        self.edits.push((span, Span::new(start, self.pool.len())));
    }

    /// Puts `text` before the byte at `offset`.
    pub fn insert(&mut self, offset: usize, text: &str) {
        self.replace(Span::new(offset, offset), text);
    }

    /// Removes `span`.
    pub fn remove(&mut self, span: Span) {
        self.replace(span, "");
    }

    /// Appends the part `within` of `original` to `out`, with the edits made.
    ///
    /// # Panics
    ///
    /// If an edit reaches past the end of `within`, or splits a character.
    pub fn apply(mut self, original: &str, within: Span, out: &mut String) {
        // Stable, with insertions first and then the widest replacement.
        self.edits.sort_by_key(|(old, _)| {
            (old.start() as u64) << 32 | u64::from((old.range().len() as u32).wrapping_neg())
        });
        out.reserve(within.range().len());
        let mut copied = within.start();
        for (old, new) in self.edits {
            if old.start() >= copied {
                out.push_str(&original[copied..old.start()]);
                out.push_str(&self.pool[new.range()]);
                copied = old.end();
            }
        }
        out.push_str(&original[copied..within.end()]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_widest_replacement_wins_and_insertions_keep_their_order() {
        let mut edits = Edits::new();
        edits.replace(Span::new(2, 3), "lost");
        edits.replace(Span::new(3, 4), "lost");
        edits.replace(Span::new(2, 5), "-");
        edits.insert(2, "x");
        edits.insert(2, "y");
        edits.insert(5, "z");
        let mut out = String::new();
        edits.apply("0123456", Span::new(1, 7), &mut out);
        assert_eq!(out, "1xy-z56");
    }
}
