//! The attributes of functions, calls, parameters and results.

use std::fmt;

use meetpoint_text::Span;

use crate::Module;
use crate::name::short_number;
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
        let mut rest = self.text();
        std::iter::from_fn(move || {
            let attribute;
            (attribute, rest) = split_attribute(rest)?;
            Some(attribute)
        })
    }

    /// The first attribute with this name.
    pub(crate) fn get(self, name: &str) -> Option<Attribute<'m>> {
        // Most runs lack the name, and searching their text is quicker than reading it.
        let text = self.module.bytes(self.span);
        let mut starts = (0..text.len()).map(|at| &text[at..]);
        let is_start = |rest: &[u8]| {
            rest[0] == b'#' || rest[0] == name.as_bytes()[0] && rest.starts_with(name.as_bytes())
        };
        starts.any(is_start).then_some(())?;
        self.iter().find(|attribute| attribute.name == name)
    }

    /// The number after `align`.
    #[inline]
    pub(crate) fn alignment(self) -> Option<u64> {
        // On loads and slots it nearly always stands alone.
        let alone = self.module.bytes(self.span).strip_prefix(b", align ");
        alone.and_then(short_number).map(u64::from).or_else(|| self.get("align")?.number())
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

/// The first attribute in `text`, and what follows it.
#[inline]
fn split_attribute(text: &str) -> Option<(Attribute<'_>, &str)> {
    let text = text.trim_ascii_start();
    if text.is_empty() {
        return None;
    }
    split_usual(text).or_else(|| {
        let mut parser = Parser::new(text, Span::new(0, text.len()));
        Some((next_attribute(&mut parser)?, &text[parser.consumed..]))
    })
}

/// The same for the likes of `nonnull`, `#0`, `align 8` and `captures(none)`, since a lexer is not free.
fn split_usual(text: &str) -> Option<(Attribute<'_>, &str)> {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let (first, tail) = text.as_bytes().split_first()?;
    let (name, rest) =
        text.split_at_checked(1 + tail.iter().take_while(|it| is_plain(it)).count())?;
    let (argument, rest) = match (name, rest.as_bytes()) {
        _ if !first.is_ascii_lowercase() && *first != b'#' => return None,
        ("align" | "cc", [b' ', digits @ ..]) => {
            let end = 1 + digits.iter().take_while(|it| it.is_ascii_digit()).count();
            (Some(rest.get(1..end).filter(|it| !it.is_empty())?), &rest[end..])
        }
        (_, [b'(', inner @ ..]) => {
            let end = 1 + inner.iter().position(|it| !is_plain(it) && !b" ,-".contains(it))?;
            (Some(&rest[1..end]), rest[end..].strip_prefix(')')?)
        }
        _ => (None, rest),
    };
    let has_ended = matches!(rest.as_bytes(), [] | [b' '] | [b' ', b'a'..=b'z' | b'#', ..]);
    has_ended.then_some((Attribute { name, argument }, rest))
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
