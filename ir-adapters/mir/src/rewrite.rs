//! Puts changed functions back into their file.

use meetpoint_text::{Edits, Span};

use crate::{Function, Module};

/// The outcome of a writer on one function, for [`Module::write`]. It borrows nothing.
#[derive(Clone, Debug)]
#[must_use]
pub struct Rewrite {
    /// The function's place in the module.
    span: Span,
    text: Option<String>,
}

impl Rewrite {
    pub(crate) fn new(function: &Function<'_>, edits: Edits) -> Self {
        let span = function.span();
        let text = (!edits.is_empty()).then(|| {
            let mut text = String::with_capacity(span.range().len());
            edits.apply(function.definition.text, span, &mut text);
            text
        });
        Self { span, text }
    }

    /// Whether the writer found nothing to do.
    pub fn is_unchanged(&self) -> bool {
        self.text.is_none()
    }
}

impl Module<'_> {
    /// The module's text with `rewrites` applied, and all else kept byte for byte. They may come in
    /// any order; of two that change one function, the last counts.
    ///
    /// # Panics
    ///
    /// If a rewrite is of a function that this module does not have in that place.
    pub fn write(&self, rewrites: impl IntoIterator<Item = Rewrite>) -> String {
        let mut texts = vec![None; self.definitions.len()];
        for Rewrite { span, text } in rewrites {
            let index = self.definitions.binary_search_by_key(&span, |definition| definition.span);
            let slot = &mut texts[index.expect("a rewrite must be of a function of this module")];
            *slot = text.or(slot.take());
        }
        let (mut out, mut copied) = (String::with_capacity(self.text.len()), 0);
        for (definition, text) in self.definitions.iter().zip(texts) {
            if let Some(text) = text {
                out.extend([&self.text[copied..definition.span.start()], &text]);
                copied = definition.span.end();
            }
        }
        out + &self.text[copied..]
    }
}
