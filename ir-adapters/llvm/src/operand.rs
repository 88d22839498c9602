//! What instructions read.

use std::fmt;

use meetpoint_text::Span;

use crate::error::Parsed;
use crate::syntax::{Kind, OperandSyntax, Parser, Role};
use crate::{Attributes, Block, Flags, Global, Module, Opcode, Type, TypeKind, Value};

/// An operand of an instruction, or a part of a constant.
#[derive(Clone, Copy)]
pub struct Operand<'m> {
    pub(crate) module: &'m Module<'m>,
    pub(crate) syntax: OperandSyntax,
}

/// What an [`Operand`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OperandKind {
    /// An argument or an instruction's result.
    Value(Value),
    /// A successor, or the block that an input of a phi comes from.
    Block(Block),
    /// The address of a function or variable.
    Global,
    /// A number, `true`, `false`, `null`, `none`, `zeroinitializer` or a `c"string"`.
    Literal,
    /// `undef`
    Undef,
    /// `poison`
    Poison,
    /// A constant vector, array or structure, or a `splat`.
    Aggregate,
    /// Any other constant: `getelementptr (..)`, `blockaddress(..)` and the like.
    Expression,
    /// Inline assembly, as a callee.
    InlineAsm,
    /// Metadata. A value wrapped in it is not used.
    Metadata,
}

impl<'m> Operand<'m> {
    #[inline]
    pub(crate) fn new(module: &'m Module<'m>, syntax: OperandSyntax) -> Self {
        Self { module, syntax }
    }

    /// What it is.
    #[inline]
    pub fn kind(self) -> OperandKind {
        self.syntax.kind
    }

    /// The argument or result that it names.
    #[inline]
    pub fn value(self) -> Option<Value> {
        if let OperandKind::Value(value) = self.kind() { Some(value) } else { None }
    }

    /// The block that it names.
    #[inline]
    pub fn block(self) -> Option<Block> {
        if let OperandKind::Block(block) = self.kind() { Some(block) } else { None }
    }

    /// The global that it names, if the module has it.
    pub(crate) fn global(self) -> Option<Global<'m>> {
        (self.kind() == OperandKind::Global).then(|| self.module.global(self.text()))?
    }

    /// The number as it is written, not reduced to its type: `i8 255` gives 255 and `i8 -1` gives
    /// -1. `true` is 1; `false` and `zeroinitializer` are 0.
    pub(crate) fn integer(self) -> Option<i128> {
        match self.text() {
            "true" => Some(1),
            "false" | "zeroinitializer" => Some(0),
            text => text.parse().ok(),
        }
    }

    /// Its type, unless the grammar gives none, as for a callee or an index into an aggregate.
    pub fn ty(self) -> Option<Type<'m>> {
        Type::new(self.module, self.syntax.ty)
    }

    /// Where it is written, without its type and attributes.
    pub fn span(self) -> Span {
        self.syntax.span
    }

    /// How it is written, without its type and attributes.
    pub fn text(self) -> &'m str {
        self.module.slice(self.span())
    }

    /// The attributes that a call gives this argument, without the callee's own.
    #[inline]
    pub(crate) fn attributes(self) -> Attributes<'m> {
        let OperandSyntax { role, ty, span, .. } = self.syntax;
        let between = (role == Role::Argument).then(|| Span::new(ty.end(), span.start()));
        Attributes::new(self.module, between.unwrap_or_default())
    }

    /// The opcode and flags of a constant expression that mirrors an instruction. An `inrange`
    /// counts as [`Flag::Unknown`](crate::Flag::Unknown).
    pub(crate) fn expression(self) -> Option<(Opcode, Flags)> {
        let parser = self.module.parser(self.span());
        let opcode = Opcode::from_keyword(parser.text())?;
        Some((opcode, parser.ahead().expression_keywords().ok()?))
    }

    /// The elements of an aggregate, the one element of a `splat`, or the operands of an
    /// [`expression`](Self::expression). `None` for anything else.
    ///
    /// Constants nest without limit, so bound any walk into them.
    pub(crate) fn parts(self) -> Option<Vec<Self>> {
        let opcode = self.expression().map(|(opcode, _)| opcode);
        if self.kind() != OperandKind::Aggregate && opcode.is_none() {
            return None;
        }
        self.read_parts(self.module.parser(self.span()), opcode).ok()
    }

    /// Whether two constants of one type are written alike, or are the same number. LLVM also folds
    /// aggregates and expressions, which this does not.
    pub(crate) fn is_same_constant(self, other: Self) -> bool {
        let bits = match self.ty().map(Type::kind) {
            Some(TypeKind::Integer(bits)) => bits.clamp(1, i128::BITS),
            _ => i128::BITS,
        };
        let integer = |operand: Self| match operand.text() {
            "null" => Some(0),
            _ => operand.integer().map(|number| number << (i128::BITS - bits)),
        };
        let float = |operand: Self| match operand.text().strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok(),
            None if operand.text() == "zeroinitializer" => Some(0),
            None if operand.text().contains('.') => operand.text().parse().ok().map(f64::to_bits),
            None => None,
        };
        let tokens = |operand: Self| operand.module.parser(operand.span()).tokens();
        tokens(self).eq(tokens(other))
            || integer(self).is_some_and(|number| integer(other) == Some(number))
            || float(self).is_some_and(|number| float(other) == Some(number))
    }

    fn read_parts(self, mut parser: Parser<'m>, opcode: Option<Opcode>) -> Parsed<Vec<Self>> {
        parser.expression_keywords()?;
        if parser.at(b'<') && self.text()[..self.text().len() - 1].trim_end().ends_with('}') {
            parser.bump();
        }
        parser.bump();
        if opcode == Some(Opcode::GetElementPtr) {
            parser.ty()?;
            parser.expect("`,`")?;
        }
        let mut parts = Vec::new();
        while !matches!(parser.kind(), Kind::Mark(b')' | b']' | b'}' | b'>')) {
            parser.eat_word("inrange");
            let part = parser.typed_value()?;
            if matches!(part.kind, OperandKind::Value(_) | OperandKind::Block(_)) {
                return Err(parser.unexpected("a constant"));
            }
            parts.push(Self::new(self.module, part));
            if !parser.eat(b',') {
                break;
            }
        }
        Ok(parts)
    }
}

impl fmt::Debug for Operand<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text())
    }
}
