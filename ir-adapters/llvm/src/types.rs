//! Types, read one level at a time.

use std::fmt;
use std::sync::Arc;

use meetpoint_text::Span;

use crate::Module;
use crate::syntax::{Kind, Parser};

/// A type as it is written. Two are equal when their tokens are, whatever the spacing.
#[derive(Clone, Copy)]
pub struct Type<'m> {
    module: &'m Module<'m>,
    span: Span,
}

/// The outermost level of a [`Type`].
///
/// Types nest without limit, and a faulty module can define one in terms of itself, so bound any
/// walk into them.
#[derive(Clone, Debug)]
pub(crate) enum TypeKind<'m> {
    /// `void`
    Void,
    /// An integer of so many bits, or a byte type such as `b32`, which is laid out like one.
    Integer(u32),
    /// A floating-point number of so many bits.
    Float(u32),
    /// A pointer, opaque or typed.
    Pointer {
        /// Its address space.
        address_space: u32,
    },
    /// A vector.
    Vector {
        /// How many elements it has, or has for each `vscale`.
        length: u64,
        /// The type of each.
        element: Type<'m>,
        /// Whether it is written with `vscale`.
        is_scalable: bool,
    },
    /// An array.
    Array {
        /// How many elements it has.
        length: u64,
        /// The type of each.
        element: Type<'m>,
    },
    /// A structure, literal or named.
    Struct {
        /// The type of each field.
        fields: Fields<'m>,
        /// Whether it is written `<{ .. }>`.
        is_packed: bool,
    },
    /// `token`
    Token,
    /// A label, metadata, a function, a target's own type, an opaque or undefined name, or a type
    /// that we do not know.
    Other,
}

/// The types of a structure's fields.
#[derive(Clone)]
pub(crate) struct Fields<'m> {
    /// The structure, as it is defined.
    pub(crate) owner: Type<'m>,
    spans: Arc<[Span]>,
}

impl<'m> Fields<'m> {
    pub(crate) fn iter(&self) -> impl Iterator<Item = Type<'m>> {
        self.spans.iter().map(|&span| Type { span, ..self.owner })
    }
}

impl fmt::Debug for Fields<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl<'m> Type<'m> {
    /// `None` for the empty span that stands where the grammar gives no type.
    pub(crate) fn new(module: &'m Module<'m>, span: Span) -> Option<Self> {
        (!span.range().is_empty()).then_some(Self { module, span })
    }

    pub(crate) fn written(module: &'m Module<'m>, span: Span) -> Self {
        Self { module, span }
    }

    /// Where it is written.
    pub fn span(self) -> Span {
        self.span
    }

    /// How it is written.
    pub fn text(self) -> &'m str {
        self.module.slice(self.span)
    }

    /// Its outermost level, looking through a name.
    pub(crate) fn kind(self) -> TypeKind<'m> {
        self.definition().unnamed_kind().unwrap_or(TypeKind::Other)
    }

    /// What it stands for if it is a name, and otherwise itself.
    pub(crate) fn definition(self) -> Self {
        let parser = self.module.parser(self.span);
        let is_name = parser.kind() == Kind::Local && parser.token.end == self.span.end();
        let span = is_name.then(|| self.module.expand(self.text())).flatten().unwrap_or(self.span);
        Self { span, ..self }
    }

    fn unnamed_kind(self) -> Option<TypeKind<'m>> {
        let mut parser = self.module.parser(self.span);
        if self.text().ends_with('*') || parser.at_word("ptr") {
            return pointer(parser);
        }
        let is_packed = parser.at(b'<') && parser.ahead().at(b'{');
        if is_packed || parser.at(b'{') {
            let fields = Fields { owner: self, spans: self.members()? };
            return Some(TypeKind::Struct { fields, is_packed });
        } else if parser.at(b'[') {
            let element = Self { span: self.members()?[0], ..self };
            return Some(TypeKind::Array { length: parser.ahead().text().parse().ok()?, element });
        }
        let mut after = parser;
        after.skip().ok()?;
        if after.kind() != Kind::End {
            return None;
        }
        let opening = parser.text();
        parser.bump();
        Some(match opening {
            "void" => TypeKind::Void,
            "token" => TypeKind::Token,
            "half" | "bfloat" => TypeKind::Float(16),
            "float" => TypeKind::Float(32),
            "double" => TypeKind::Float(64),
            "x86_fp80" => TypeKind::Float(80),
            "fp128" | "ppc_fp128" => TypeKind::Float(128),
            "<" => {
                let is_scalable = parser.eat_word("vscale") && parser.eat_word("x");
                let (length, element) = self.repetition(parser)?;
                TypeKind::Vector { length, element, is_scalable }
            }
            word => TypeKind::Integer(word.strip_prefix(['i', 'b'])?.parse().ok()?),
        })
    }

    /// Where a structure's fields are written, or an array's one element.
    fn members(self) -> Option<Arc<[Span]>> {
        self.module.members.get_or_read(self.span, || {
            let mut parser = self.module.parser(self.span);
            let mut after = parser;
            (after.skip().is_ok() && after.kind() == Kind::End).then_some(())?;
            if parser.eat(b'[') {
                return Some([self.repetition(parser)?.1.span].into());
            }
            parser.eat(b'<');
            let mut fields = Vec::new();
            parser.ahead().list("`}`", |parser| parser.ty().map(|it| fields.push(it))).ok()?;
            Some(fields.into())
        })
    }

    /// Reads `4 x i32`.
    fn repetition(self, parser: Parser<'m>) -> Option<(u64, Self)> {
        let span = parser.ahead().ahead().ty().ok()?;
        Some((parser.text().parse().ok()?, Self { span, ..self }))
    }
}

/// Reads the address space of the outermost pointer.
fn pointer(mut parser: Parser<'_>) -> Option<TypeKind<'_>> {
    let (mut pending, mut outermost) = (None, None);
    while parser.kind() != Kind::End {
        if parser.at_word("addrspace") {
            let argument = parser.attribute().ok()??;
            pending = Some(parser.slice(argument).trim().parse().ok()?);
        } else if parser.eat(b'*') {
            outermost = pending.take();
        } else {
            parser.skip().ok()?;
        }
    }
    Some(TypeKind::Pointer { address_space: pending.or(outermost).unwrap_or(0) })
}

impl PartialEq for Type<'_> {
    fn eq(&self, other: &Self) -> bool {
        let tokens = |ty: &Self| ty.module.parser(ty.span).tokens();
        self.text() == other.text() || tokens(self).eq(tokens(other))
    }
}

impl Eq for Type<'_> {}

impl fmt::Debug for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text())
    }
}
