//! The attributes of functions, calls, parameters and results.

use std::fmt;

use meetpoint_text::Span;

use crate::Module;
use crate::syntax::{Kind, Parser};

/// A run of attributes, with groups such as `#0` resolved. Each query reads their text afresh.
#[derive(Clone, Copy)]
pub(crate) struct Attributes<'m> {
    module: &'m Module<'m>,
    span: Span,
}

/// One attribute or keyword.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Attribute<'m> {
    /// The keyword, or the key of a string attribute with its quotes.
    pub(crate) name: &'m str,
    /// What stands in its parentheses, after its `=`, or after `align`.
    pub(crate) argument: Option<&'m str>,
}

impl Attribute<'_> {
    /// The argument, if it is a number.
    pub(crate) fn number(self) -> Option<u64> {
        self.argument?.trim().parse().ok()
    }
}

impl<'m> Attributes<'m> {
    /// How they are written.
    #[inline]
    pub(crate) fn text(self) -> &'m str {
        self.module.slice(self.span)
    }

    pub(crate) fn new(module: &'m Module<'m>, span: Span) -> Self {
        Self { module, span }
    }

    /// The attributes in the order written. A group that the module lacks adds none.
    pub(crate) fn iter(self) -> impl Iterator<Item = Attribute<'m>> {
        self.unexpanded().flat_map(move |written| self.module.members_of(written))
    }

    /// The attributes as written, where a group is one named like `#0`.
    #[inline]
    pub(crate) fn unexpanded(self) -> impl Iterator<Item = Attribute<'m>> {
        // Most runs are one word or none, and starting a lexer is not free.
        let text = self.module.slice(self.span).trim_ascii();
        let is_word = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'#');
        let mut word =
            (is_word && !text.is_empty()).then_some(Attribute { name: text, argument: None });
        let mut parser = (!is_word).then(|| self.module.parser(self.span));
        std::iter::from_fn(move || word.take().or_else(|| next_attribute(parser.as_mut()?)))
    }

    /// The first attribute with this name.
    pub(crate) fn get(self, name: &str) -> Option<Attribute<'m>> {
        // Most runs lack the name, and searching their text is quicker than reading it.
        let text = self.module.slice(self.span);
        (text.contains(name) || text.contains('#')).then_some(())?;
        self.iter().find(|attribute| attribute.name == name)
    }

    /// The number after `align`.
    #[inline]
    pub(crate) fn alignment(self) -> Option<u64> {
        // On loads and slots it nearly always stands alone.
        let alone = self.module.slice(self.span).strip_prefix(", align ");
        alone.and_then(|number| number.parse().ok()).or_else(|| self.get("align")?.number())
    }

    /// Whether there is an attribute with this name.
    pub(crate) fn has(self, name: &str) -> bool {
        self.get(name).is_some()
    }
}

impl<'m> Module<'m> {
    /// What a group holds, or else just the attribute itself.
    pub(crate) fn members_of(
        &'m self,
        written: Attribute<'m>,
    ) -> impl Iterator<Item = Attribute<'m>> + use<'m> {
        let is_group = written.name.starts_with('#');
        let group = is_group.then(|| self.expand(written.name)).flatten();
        let mut parser = group.map(|at| self.parser(at).ahead());
        let members = std::iter::from_fn(move || next_attribute(parser.as_mut()?));
        (!is_group).then_some(written).into_iter().chain(members)
    }
}

fn next_attribute<'m>(parser: &mut Parser<'m>) -> Option<Attribute<'m>> {
    while !matches!(parser.kind(), Kind::Word | Kind::String | Kind::Hash) {
        // Not by letting `skip` fail: its error allocates.
        (!matches!(parser.kind(), Kind::End | Kind::Mark(b'}'))).then(|| parser.skip().ok())??;
    }
    let name = parser.text();
    let argument = parser.attribute().ok()?.map(|span| parser.slice(span));
    Some(Attribute { name, argument })
}

impl fmt::Debug for Attributes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
