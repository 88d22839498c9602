//! Types, values, and the keywords around them.

use meetpoint_text::Span;

use super::{Kind, Parser};
use crate::error::Parsed;
use crate::{Block, Flag, Flags, Opcode, OperandKind, Value};

/// The part that an operand plays in its instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Plain,
    Successor,
    Callee,
    Argument,
    /// A local name in an unknown instruction, which may as well be a type.
    Guess,
    /// A member of an operand bundle.
    Bundle,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct OperandSyntax {
    /// A block or value has id 0 until names are resolved.
    pub(crate) kind: OperandKind,
    pub(crate) role: Role,
    /// Empty where the grammar gives no type.
    pub(crate) ty: Span,
    pub(crate) span: Span,
}

impl OperandSyntax {
    #[inline]
    pub(crate) fn new(kind: OperandKind, role: Role, ty: Span, span: Span) -> Self {
        Self { kind, role, ty, span }
    }
}

/// The words between an opcode, or `define`, and the first type.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Keywords {
    pub(crate) span: Span,
    pub(crate) flags: Flags,
    /// How many are not flags.
    pub(crate) others: usize,
}

#[inline]
pub(super) fn is_type(word: &str) -> bool {
    matches!(word.as_bytes(), [b'i' | b'b', b'0'..=b'9', ..])
        || matches!(word, "ptr" | "void" | "label" | "metadata" | "token" | "target")
        || matches!(word, "half" | "bfloat" | "float" | "double" | "fp128" | "ppc_fp128")
        || matches!(word, "x86_fp80" | "x86_mmx" | "x86_amx")
}

/// The kind of a constant that is a single word.
#[inline]
pub(super) fn word_constant(word: &str) -> Option<OperandKind> {
    match word {
        "undef" => Some(OperandKind::Undef),
        "poison" => Some(OperandKind::Poison),
        "true" | "false" | "null" | "none" | "zeroinitializer" => Some(OperandKind::Literal),
        _ => matches!(word.as_bytes(), [b'u' | b's' | b'f', b'0', b'x', ..])
            .then_some(OperandKind::Literal),
    }
}

pub(super) fn tail_marker(word: &str) -> Option<Flag> {
    matches!(word, "tail" | "musttail" | "notail").then(|| Flag::from_keyword(word)).flatten()
}

fn starts_constant(word: &str) -> bool {
    matches!(word, "c" | "asm" | "splat" | "blockaddress" | "dso_local_equivalent" | "no_cfi")
        || word_constant(word).is_some()
        || Opcode::from_keyword(word).is_some()
}

impl Parser<'_> {
    pub(crate) fn at_known_type(&self) -> bool {
        self.kind() == Kind::Word && is_type(self.text())
    }

    #[inline]
    pub(crate) fn ty(&mut self) -> Parsed<Span> {
        self.type_and_result().map(|(ty, _)| ty)
    }

    /// A type, and the same without its parameters if it is a function's.
    #[inline]
    pub(crate) fn type_and_result(&mut self) -> Parsed<(Span, Span)> {
        let start = self.token.start;
        match self.kind() {
            Kind::Word if self.text() == "target" => {
                self.bump();
                self.skip_parentheses()?;
            }
            Kind::Word | Kind::Local => _ = self.bump(),
            Kind::Mark(b'[' | b'{' | b'<') => self.skip()?,
            _ => return Err(self.unexpected("a type")),
        }
        let mut result = self.since(start);
        loop {
            if self.at(b'(') {
                self.skip()?;
                continue;
            } else if self.eat_word("addrspace") {
                self.skip_parentheses()?;
            } else if !self.eat(b'*') {
                return Ok((self.since(start), result));
            }
            result = self.since(start);
        }
    }

    /// Consumes flags and attributes up to a type.
    ///
    /// A word that we do not know is one of them if a type follows it, and otherwise is the type.
    #[inline]
    pub(crate) fn keywords(&mut self) -> Parsed<Keywords> {
        let (start, mut keywords) = (self.token.start, Keywords::default());
        while self.kind() == Kind::String || self.kind() == Kind::Word && !is_type(self.text()) {
            let mut ahead = *self;
            ahead.attribute()?;
            match Flag::from_keyword(self.text()) {
                Some(flag) => keywords.flags.insert(flag),
                None if ahead.is_before_value()? => keywords.others += 1,
                None => break,
            }
            *self = ahead;
        }
        keywords.span = self.since(start);
        Ok(keywords)
    }

    /// Whether a type or a further keyword is in view, rather than what follows a type.
    fn is_before_value(&self) -> Parsed<bool> {
        Ok(match self.kind() {
            Kind::Word if tail_marker(self.text()).is_some() => false,
            Kind::Word => {
                is_type(self.text()) || !starts_constant(self.text()) || self.at_atomic_operation()
            }
            Kind::String | Kind::Mark(b'{' | b'<') => true,
            Kind::Mark(b'[') => self.ahead().ahead().at_word("x"),
            Kind::Local if !self.at_definition() => {
                let mut after = *self;
                after.ty()?;
                match after.kind() {
                    Kind::Global | Kind::Number => true,
                    Kind::Local => !after.at_definition(),
                    Kind::Word if word_constant(after.text()).is_some() => true,
                    Kind::Word => starts_constant(after.text()) && !after.is_on_new_line(),
                    _ => false,
                }
            }
            _ => false,
        })
    }

    /// Whether the `add` of `atomicrmw elementwise add ptr` is in view, or the like. No constant
    /// expression has a type straight after its opcode.
    fn at_atomic_operation(&self) -> bool {
        matches!(self.text(), "add" | "sub" | "and" | "or" | "xor" | "fadd" | "fsub")
            && self.ahead().at_word("ptr")
    }

    /// Whether the token in view is followed by `=`.
    #[inline]
    pub(crate) fn at_definition(&self) -> bool {
        self.ahead().at(b'=')
    }

    /// Consumes `word`, `word(..)`, `word=7`, `align 8`, `"key"` or `"key"="value"`, and returns
    /// the argument without its parentheses.
    pub(crate) fn attribute(&mut self) -> Parsed<Option<Span>> {
        let takes_number = matches!(self.text(), "align" | "cc");
        self.bump();
        if self.at(b'(') {
            let start = self.token.end;
            self.skip()?;
            Ok(Some(Span::new(start, self.consumed - 1)))
        } else if self.eat(b'=') || takes_number && self.kind() == Kind::Number {
            let start = self.token.start;
            self.skip()?;
            Ok(Some(self.since(start)))
        } else {
            Ok(None)
        }
    }

    /// Consumes the attributes between an argument's type and its value.
    pub(crate) fn argument_attributes(&mut self) -> Parsed<()> {
        while self.kind() == Kind::String
            || self.kind() == Kind::Word && !starts_constant(self.text())
        {
            let mut ahead = *self;
            ahead.attribute()?;
            if ahead.at(b',') || ahead.at(b')') {
                // Nothing is left to be the value, so this is a constant that we do not know.
                break;
            }
            *self = ahead;
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn typed_value(&mut self) -> Parsed<OperandSyntax> {
        let ty = self.ty()?;
        self.value(ty)
    }

    #[inline]
    pub(crate) fn value(&mut self, ty: Span) -> Parsed<OperandSyntax> {
        let start = self.token.start;
        let kind = match self.kind() {
            Kind::Local if self.slice(ty) == "label" => OperandKind::Block(Block::new(0)),
            Kind::Local => OperandKind::Value(Value::new(0)),
            Kind::Global => OperandKind::Global,
            Kind::Number => OperandKind::Literal,
            _ => {
                let kind = self.long_constant()?;
                return Ok(OperandSyntax::new(kind, Role::Plain, ty, self.since(start)));
            }
        };
        Ok(OperandSyntax::new(kind, Role::Plain, ty, self.bump()))
    }

    fn long_constant(&mut self) -> Parsed<OperandKind> {
        if matches!(self.kind(), Kind::Mark(b'[' | b'{' | b'<')) {
            return self.skip().map(|()| OperandKind::Aggregate);
        }
        let first = *self;
        self.expect_kind(Kind::Word, "a value")?;
        if let Some(kind) = word_constant(first.text()) {
            return Ok(kind);
        }
        match first.text() {
            // After a type, it would be part of the type.
            "addrspace" => Err(first.unexpected("a value")),
            "c" => self.expect_kind(Kind::String, "a string").map(|_| OperandKind::Literal),
            "dso_local_equivalent" | "no_cfi" => {
                self.expect_kind(Kind::Global, "a function").map(|_| OperandKind::Expression)
            }
            "asm" => {
                while self.eat_kind(Kind::Word) {}
                self.expect_kind(Kind::String, "assembly code in quotes")?;
                self.expect("`,`")?;
                self.expect_kind(Kind::String, "constraints").map(|_| OperandKind::InlineAsm)
            }
            word => {
                self.expression_keywords()?;
                if !self.at(b'(') {
                    return Err(first.unexpected("a value"));
                }
                self.skip()?;
                Ok(if word == "splat" { OperandKind::Aggregate } else { OperandKind::Expression })
            }
        }
    }

    /// Consumes the words before the operands of a constant expression.
    pub(crate) fn expression_keywords(&mut self) -> Parsed<Flags> {
        let mut flags = Flags::default();
        while self.kind() == Kind::Word {
            let word = self.text();
            self.bump();
            if let Some(flag) = Flag::from_keyword(word) {
                flags.insert(flag);
            } else if word == "inrange" {
                flags.insert(Flag::Unknown);
                self.skip_parentheses()?;
            }
        }
        Ok(flags)
    }

    /// Consumes `!7`, `!"text"`, `!{..}` or `!DIExpression(..)`.
    #[inline]
    pub(crate) fn metadata_node(&mut self) -> Parsed<Span> {
        let start = self.token.start;
        self.eat_word("distinct");
        let is_bare = self.expect_kind(Kind::Metadata, "metadata")?.range().len() == 1;
        if is_bare && self.kind() != Kind::String && !self.at(b'{') {
            return Err(self.unexpected("metadata"));
        } else if is_bare || self.at(b'(') {
            self.skip()?;
        }
        Ok(self.since(start))
    }
}
