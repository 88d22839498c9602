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
    pub(crate) fn new(module: &'m Module<'m>, span: Span) -> Self {
        Self { module, span }
    }

    /// The attributes in the order written. A group that the module lacks adds none.
    pub(crate) fn iter(self) -> impl Iterator<Item = Attribute<'m>> {
        let mut outer = self.module.parser(self.span);
        let mut group: Option<Parser<'m>> = None;
        std::iter::from_fn(move || {
            loop {
                if let Some(attribute) = group.as_mut().and_then(next_attribute) {
                    return Some(attribute);
                }
                let attribute = next_attribute(&mut outer)?;
                if !attribute.name.starts_with('#') {
                    return Some(attribute);
                }
                group = self.module.expand(attribute.name).map(|at| self.module.parser(at).ahead());
            }
        })
    }

    /// The first attribute with this name.
    pub(crate) fn get(self, name: &str) -> Option<Attribute<'m>> {
        self.iter().find(|attribute| attribute.name == name)
    }

    /// Whether there is an attribute with this name.
    pub(crate) fn has(self, name: &str) -> bool {
        self.get(name).is_some()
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
