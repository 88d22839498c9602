//! Reading tuples of metadata.

use meetpoint_text::Span;

use super::Module;
use crate::syntax::{Kind, Parser};

impl Module<'_> {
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
