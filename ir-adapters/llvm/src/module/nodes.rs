//! Reading the nodes of metadata.

use meetpoint_text::Span;

use super::Module;
use crate::syntax::{Kind, Parser};

impl Module<'_> {
    /// The field with this `label` of the node that is `written` by its number or in full, if the name of
    /// the node's kind starts with `kind`.
    pub(crate) fn field<'m>(
        &'m self,
        written: &'m str,
        kind: &str,
        label: &str,
    ) -> Option<&'m str> {
        let text = if written.ends_with(')') { written } else { self.metadata(written)? };
        let mut parser = Parser::new(text, Span::new(0, text.len()));
        parser.eat_word("distinct");
        if !(parser.text().starts_with(kind) && parser.eat_kind(Kind::Metadata) && parser.eat(b'('))
        {
            return None;
        }
        while parser.text() != label {
            parser.skip().ok()?;
        }
        parser.bump();
        let start = parser.token.start;
        while !parser.at(b',') && !parser.at(b')') {
            parser.skip().ok()?;
        }
        Some(parser.slice(parser.since(start)))
    }

    /// The elements of the tuple that is `written` like `!7` or `!{!1, i32 2}`. `None` for any other
    /// node, and for one that the text lacks.
    pub(crate) fn elements<'m>(&'m self, written: &'m str) -> Option<Vec<&'m str>> {
        let text = if written.ends_with('}') { written } else { self.metadata(written)? };
        let mut parser = Parser::new(text, Span::new(0, text.len()));
        parser.eat_word("distinct");
        (parser.eat_kind(Kind::Metadata) && parser.eat(b'{')).then_some(())?;
        let mut elements = Vec::new();
        let list = parser.list("`}`", |parser| {
            let start = parser.token.start;
            while !parser.at(b',') && !parser.at(b'}') {
                parser.skip()?;
            }
            elements.push(parser.slice(parser.since(start)));
            Ok(())
        });
        list.ok().map(|()| elements)
    }
}
