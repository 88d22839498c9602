//! Global variables, and the heads of functions.

use std::fmt;
use std::sync::OnceLock;

use meetpoint::calls::Linkage;

use super::{Entity, Module};
use crate::name::Name;
use crate::syntax::{Kind, ParameterSyntax, Parser, SignatureSyntax};
use crate::{Attribute, Attributes, Operand, Type};

/// A function, variable or alias of a module.
#[derive(Clone, Copy)]
pub(crate) struct Global<'m> {
    module: &'m Module<'m>,
    index: usize,
}

/// What a [`Global`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum GlobalKind {
    /// A function, defined or declared.
    Function,
    /// A variable marked `global`.
    Variable,
    /// A variable marked `constant`.
    Constant,
    /// An `alias`.
    Alias,
    /// An `ifunc`.
    IFunc,
    /// None of those.
    Unknown,
}

impl<'m> Global<'m> {
    pub(crate) fn new(module: &'m Module<'m>, index: usize) -> Self {
        Self { module, index }
    }

    fn entity(self) -> Entity {
        self.module.outline.entities[self.index]
    }

    /// What it is.
    pub(crate) fn kind(self) -> GlobalKind {
        self.find_kind().0
    }

    /// The kind, and a parser at the word that tells it.
    fn find_kind(self) -> (GlobalKind, Parser<'m>) {
        let mut parser = self.module.parser(self.entity().content);
        loop {
            let kind = match parser.text() {
                "define" | "declare" => GlobalKind::Function,
                "global" => GlobalKind::Variable,
                "constant" => GlobalKind::Constant,
                "alias" => GlobalKind::Alias,
                "ifunc" => GlobalKind::IFunc,
                _ if parser.kind() != Kind::End && parser.skip().is_ok() => continue,
                _ => GlobalKind::Unknown,
            };
            return (kind, parser);
        }
    }

    /// The words before its type: linkage, visibility, `thread_local`, `addrspace`, and for a
    /// function the calling convention and return attributes.
    pub(crate) fn keywords(self) -> Attributes<'m> {
        match self.signature() {
            Some(signature) => signature.return_attributes(),
            None => {
                let span = self.find_kind().1.since(self.entity().content.start());
                Attributes::new(self.module, span)
            }
        }
    }

    /// The type of what a variable holds or an alias points to.
    pub(crate) fn value_type(self) -> Option<Type<'m>> {
        let (kind, parser) = self.find_kind();
        let ty = (kind != GlobalKind::Function).then(|| parser.ahead().ty().ok())??;
        Type::new(self.module, ty)
    }

    /// What a constant starts with, unless the linker or the loader may give it something else.
    pub(crate) fn definitive_initializer(self) -> Option<Operand<'m>> {
        let ((kind, parser), keywords) = (self.find_kind(), self.keywords());
        let is_elsewhere = |it: Attribute<'_>| {
            matches!(it.name, "external" | "extern_weak" | "appending" | "externally_initialized")
        };
        if kind != GlobalKind::Constant
            || keywords.iter().any(is_elsewhere)
            || self.module.linkage(keywords) == Linkage::Replaceable
        {
            return None;
        }
        Some(Operand::new(self.module, parser.ahead().typed_value().ok()?))
    }

    /// The alignment in bytes, where one is written.
    pub(crate) fn alignment(self) -> Option<u64> {
        let mut parser = self.module.parser(self.entity().content);
        if let Some(signature) = self.signature() {
            return signature.attributes().get("align")?.number();
        }
        while !parser.eat_word("align") {
            (parser.kind() != Kind::End).then(|| parser.skip().ok())??;
        }
        (parser.kind() == Kind::Number).then(|| parser.text().parse().ok())?
    }

    /// The head of a function. `None` for any other global, for a head that breaks the grammar, and
    /// for an intrinsic, whose attributes LLVM replaces with its own.
    pub(crate) fn signature(self) -> Option<Signature<'m>> {
        let Module { signatures, outline, .. } = self.module;
        let all = signatures.get_or_init(|| vec![OnceLock::new(); outline.entities.len()]);
        let name = || Name::after_sigil(self.module.slice(self.entity().name));
        let syntax = all[self.index].get_or_init(|| match self.find_kind() {
            _ if name().decoded().starts_with("llvm.") => None,
            (GlobalKind::Function, parser) => parser.signature().ok().map(Box::new),
            _ => None,
        });
        Some(Signature::new(self.module, syntax.as_ref()?))
    }
}

impl fmt::Debug for Global<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.module.slice(self.entity().name))
    }
}

/// The head of a function.
#[derive(Clone, Copy)]
pub(crate) struct Signature<'m> {
    module: &'m Module<'m>,
    syntax: &'m SignatureSyntax,
}

/// A parameter in a [`Signature`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameter<'m> {
    /// Its type.
    pub(crate) ty: Type<'m>,
    /// Its attributes.
    pub(crate) attributes: Attributes<'m>,
}

impl<'m> Signature<'m> {
    pub(crate) fn new(module: &'m Module<'m>, syntax: &'m SignatureSyntax) -> Self {
        Self { module, syntax }
    }

    /// The type of the result.
    pub(crate) fn return_type(self) -> Type<'m> {
        Type::written(self.module, self.syntax.return_type)
    }

    /// The attributes of the result, together with linkage and calling convention.
    pub(crate) fn return_attributes(self) -> Attributes<'m> {
        Attributes::new(self.module, self.syntax.keywords)
    }

    /// The function attributes.
    pub(crate) fn attributes(self) -> Attributes<'m> {
        Attributes::new(self.module, self.syntax.attributes)
    }

    /// Where those end.
    pub(super) fn attributes_end(self) -> usize {
        self.syntax.attributes.end()
    }

    /// The parameters before any `...`.
    pub(crate) fn parameters(self) -> impl ExactSizeIterator<Item = Parameter<'m>> + Clone {
        self.syntax.parameters.iter().map(move |syntax| self.view(syntax))
    }

    /// The parameter at `index`.
    pub(crate) fn parameter(self, index: usize) -> Option<Parameter<'m>> {
        self.syntax.parameters.get(index).map(|syntax| self.view(syntax))
    }

    /// Whether the parameters end with `...`.
    pub(crate) fn is_variadic(self) -> bool {
        self.syntax.is_variadic
    }

    fn view(self, syntax: &ParameterSyntax) -> Parameter<'m> {
        let attributes = Attributes::new(self.module, syntax.attributes);
        Parameter { ty: Type::written(self.module, syntax.ty), attributes }
    }
}

impl fmt::Debug for Signature<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.return_type().fmt(f)?;
        f.debug_list().entries(self.parameters()).finish()
    }
}
