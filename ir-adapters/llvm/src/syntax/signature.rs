//! The heads of functions.

use meetpoint_text::Span;

use super::{Kind, Parser};
use crate::error::Parsed;

#[derive(Clone, Debug)]
pub(crate) struct SignatureSyntax {
    /// Linkage, calling convention and return attributes.
    pub(crate) keywords: Span,
    pub(crate) return_type: Span,
    pub(crate) parameters: Vec<ParameterSyntax>,
    pub(crate) is_variadic: bool,
    pub(crate) attributes: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ParameterSyntax {
    pub(crate) ty: Span,
    pub(crate) attributes: Span,
    /// With its sigil, or empty.
    pub(crate) name: Span,
}

impl Parser<'_> {
    /// Parses a head from its `define` or `declare`. The parser must end where the head does.
    pub(crate) fn signature(mut self) -> Parsed<SignatureSyntax> {
        self.bump();
        while self.eat_kind(Kind::Metadata) {
            self.metadata_node()?;
        }
        let keywords = self.keywords()?.span;
        let return_type = self.ty()?;
        self.expect_kind(Kind::Global, "the function's name")?;
        self.expect("`(`")?;
        let (mut parameters, mut is_variadic) = (Vec::new(), false);
        self.list("`)`", |parser| {
            if parser.eat_kind(Kind::Ellipsis) {
                is_variadic = true;
            } else {
                parameters.push(parser.parameter()?);
            }
            Ok(())
        })?;
        let start = self.token.start;
        while self.kind() != Kind::End && !self.at_function_data() {
            self.skip()?;
        }
        let attributes = self.since(start);
        Ok(SignatureSyntax { keywords, return_type, parameters, is_variadic, attributes })
    }

    fn parameter(&mut self) -> Parsed<ParameterSyntax> {
        let ty = self.ty()?;
        let start = self.token.start;
        while matches!(self.kind(), Kind::Word | Kind::String) {
            self.attribute()?;
        }
        let attributes = self.since(start);
        let name = if self.kind() == Kind::Local { self.bump() } else { Span::default() };
        Ok(ParameterSyntax { ty, attributes, name })
    }

    /// Whether a part of a head is in view that holds a constant, and so may hold braces.
    pub(crate) fn at_function_data(&self) -> bool {
        matches!(self.text(), "prefix" | "prologue" | "personality")
    }
}
