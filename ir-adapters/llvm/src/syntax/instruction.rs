//! Instructions and debug records.

use std::ops::Range;

use meetpoint_text::Span;

use super::value::tail_marker;
use super::{Kind, OperandSyntax, Parser, Role};
use crate::error::{ErrorKind, Parsed};
use crate::{Block, Flag, Flags, Opcode, OperandKind};

/// The operands of a function's instructions, in file order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Operands {
    pub(crate) list: Vec<OperandSyntax>,
    /// The values wrapped in metadata operands. They are not uses.
    pub(crate) in_metadata: Vec<OperandSyntax>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct InstSyntax {
    pub(crate) opcode: Opcode,
    pub(crate) flags: Flags,
    pub(crate) has_result: bool,
    pub(crate) has_bundles: bool,
    /// Between the opcode and the first type.
    pub(crate) keywords: Span,
    /// The type that belongs to no operand, or nothing.
    pub(crate) ty: Span,
    pub(crate) operands: Range<u32>,
    /// A call's function attributes, or another instruction's ordering and alignment.
    pub(crate) attributes: Span,
    /// From the comma before the first attachment. If there is none, the instruction's end.
    pub(crate) attachments: Span,
}

impl InstSyntax {
    /// Nothing but operands.
    #[inline]
    pub(crate) fn unknown(operands: Range<u32>) -> Self {
        Self {
            opcode: Opcode::Unknown,
            flags: Flags::default(),
            has_result: false,
            has_bundles: false,
            keywords: Span::default(),
            ty: Span::default(),
            operands,
            attributes: Span::default(),
            attachments: Span::default(),
        }
    }
}

impl<'a> Parser<'a> {
    /// Parses an instruction from its opcode on.
    pub(crate) fn instruction(&mut self, out: &mut Operands) -> Parsed<InstSyntax> {
        let first = out.list.len() as u32;
        let mut inst = InstSyntax::unknown(first..first);
        Reader { parser: self, inst: &mut inst, out }.instruction()?;
        inst.operands.end = out.list.len() as u32;
        Ok(inst)
    }

    /// Parses a line such as `#dbg_value(..)`, and tells where its arguments lie in `out`.
    pub(crate) fn debug_record(&mut self, out: &mut Operands) -> Parsed<Range<u32>> {
        let first = out.list.len() as u32;
        self.bump();
        self.expect("`(`")?;
        self.list("`)`", |parser| parser.metadata_operand(Span::default(), out))?;
        Ok(first..out.list.len() as u32)
    }

    /// Parses a `uselistorder` or `uselistorder_bb` directive.
    pub(crate) fn use_list_order(&mut self) -> Parsed<Span> {
        let start = self.token.start;
        if self.eat_word("uselistorder_bb") {
            self.expect_kind(Kind::Global, "a function")?;
            self.expect("`,`")?;
            self.expect_kind(Kind::Local, "a block's name")?;
        } else {
            self.expect("`uselistorder`")?;
            self.typed_value()?;
        }
        self.expect("`,`")?;
        if !self.at(b'{') {
            return Err(self.unexpected("`{`"));
        }
        self.skip().map(|()| self.since(start))
    }

    /// Parses what follows the type `metadata`, or one argument of a debug record.
    fn metadata_operand(&mut self, ty: Span, out: &mut Operands) -> Parsed<()> {
        let start = self.token.start;
        let mut wrapped = |parser: &mut Self| parser.typed_value().map(|v| out.in_metadata.push(v));
        if self.text() == "!DIArgList" {
            self.bump();
            self.expect("`(`")?;
            self.list("`)`", wrapped)?;
        } else if self.kind() == Kind::Metadata || self.at_word("distinct") {
            self.metadata_node()?;
        } else {
            wrapped(self)?;
        }
        let (kind, span) = (OperandKind::Metadata, self.since(start));
        out.list.push(OperandSyntax::new(kind, Role::Plain, ty, span));
        Ok(())
    }
}

struct Reader<'r, 'a> {
    parser: &'r mut Parser<'a>,
    inst: &'r mut InstSyntax,
    out: &'r mut Operands,
}

impl Reader<'_, '_> {
    fn instruction(&mut self) -> Parsed<()> {
        if let Some(flag) = tail_marker(self.parser.text()) {
            self.inst.flags.insert(flag);
            self.parser.bump();
            if !self.parser.at_word("call") {
                return Err(self.parser.unexpected("`call`"));
            }
        }
        let opcode = Opcode::from_keyword(self.parser.text()).unwrap_or(Opcode::Unknown);
        let keyword = self.parser.expect_kind(Kind::Word, "an instruction")?;
        self.inst.opcode = opcode;
        self.inst.has_result = match opcode {
            Opcode::Store | Opcode::Fence | Opcode::Unknown => false,
            _ => opcode == Opcode::CatchSwitch || !opcode.is_terminator(),
        };
        match opcode {
            Opcode::Unknown => self.unknown(keyword)?,
            _ if opcode.is_call() => self.call()?,
            _ if opcode.is_terminator() => self.terminator()?,
            _ if opcode.is_exception_pad() => self.pad()?,
            _ => self.computation()?,
        }
        let start = self.parser.token.start;
        while self.parser.eat(b',') {
            self.parser.expect_kind(Kind::Metadata, "metadata")?;
            self.parser.metadata_node()?;
        }
        self.inst.attachments = self.parser.since(start);
        Ok(())
    }

    #[inline]
    fn value(&mut self, ty: Span, role: Role) -> Parsed<()> {
        let operand = self.parser.value(ty)?;
        self.out.list.push(OperandSyntax { role, ..operand });
        Ok(())
    }

    #[inline]
    fn typed_value(&mut self) -> Parsed<Span> {
        let ty = self.parser.ty()?;
        self.value(ty, Role::Plain).map(|()| ty)
    }

    fn typed_values(&mut self, count: usize) -> Parsed<()> {
        self.typed_value()?;
        (1..count).try_for_each(|_| self.further_value())
    }

    fn further_value(&mut self) -> Parsed<()> {
        self.parser.expect("`,`")?;
        self.typed_value().map(drop)
    }

    #[inline]
    fn block(&mut self, ty: Span, role: Role) -> Parsed<()> {
        let span = self.parser.expect_kind(Kind::Local, "a block's name")?;
        let kind = OperandKind::Block(Block::new(0));
        self.out.list.push(OperandSyntax::new(kind, role, ty, span));
        Ok(())
    }

    #[inline]
    fn successor(&mut self) -> Parsed<()> {
        let ty = self.parser.token.span();
        self.parser.expect("`label`")?;
        self.block(ty, Role::Successor)
    }

    /// Parses a list in parentheses or square brackets.
    fn list(&mut self, open: u8, item: impl Fn(&mut Reader<'_, '_>) -> Parsed<()>) -> Parsed<()> {
        let (open, close) = if open == b'(' { ("`(`", "`)`") } else { ("`[`", "`]`") };
        self.parser.expect(open)?;
        self.parser
            .list(close, |parser| item(&mut Reader { parser, inst: self.inst, out: self.out }))
    }

    /// Parses a word such as `within`, and the token after it.
    fn token_after(&mut self, word: &'static str) -> Parsed<()> {
        self.parser.expect(word)?;
        self.value(Span::default(), Role::Plain)
    }

    fn keywords(&mut self) -> Parsed<()> {
        let keywords = self.parser.keywords()?;
        self.inst.keywords = keywords.span;
        self.inst.flags = self.inst.flags.union(keywords.flags);
        let opcode = self.inst.opcode;
        let predicates = matches!(opcode, Opcode::ICmp | Opcode::FCmp | Opcode::AtomicRmw).into();
        if keywords.others > predicates && !opcode.is_call() {
            self.inst.flags.insert(Flag::Unknown);
        }
        Ok(())
    }

    fn terminator(&mut self) -> Parsed<()> {
        match self.inst.opcode {
            Opcode::Ret => match self.parser.ty()? {
                ty if self.parser.slice(ty) == "void" => Ok(()),
                ty => self.value(ty, Role::Plain),
            },
            Opcode::Br if self.parser.at_word("label") => self.successor(),
            Opcode::Br => {
                self.value_and_successor()?;
                self.parser.expect("`,`")?;
                self.successor()
            }
            Opcode::Switch => {
                self.value_and_successor()?;
                self.parser.expect("`[`")?;
                while !self.parser.eat(b']') {
                    self.value_and_successor()?;
                }
                Ok(())
            }
            Opcode::IndirectBr => {
                self.typed_value()?;
                self.parser.expect("`,`")?;
                self.list(b'[', |reader| reader.successor())
            }
            Opcode::Resume => self.typed_values(1),
            Opcode::CatchSwitch => {
                self.token_after("`within`")?;
                let handlers = self.out.list.len();
                self.list(b'[', |reader| reader.successor())?;
                if self.unwind()? {
                    // Written last, but the first successor.
                    self.out.list[handlers..].rotate_right(1);
                }
                Ok(())
            }
            Opcode::CatchRet => {
                self.token_after("`from`")?;
                self.parser.expect("`to`")?;
                self.successor()
            }
            Opcode::CleanupRet => {
                self.token_after("`from`")?;
                self.unwind().map(drop)
            }
            _ => Ok(()),
        }
    }

    #[inline]
    fn value_and_successor(&mut self) -> Parsed<()> {
        self.typed_value()?;
        self.parser.expect("`,`")?;
        self.successor()
    }

    /// Parses where an exception goes, and tells whether that is a block.
    fn unwind(&mut self) -> Parsed<bool> {
        self.parser.expect("`unwind`")?;
        if self.parser.eat_word("to") {
            self.parser.expect("`caller`").map(|()| false)
        } else {
            self.successor().map(|()| true)
        }
    }

    fn pad(&mut self) -> Parsed<()> {
        if self.inst.opcode != Opcode::LandingPad {
            self.token_after("`within`")?;
            return self.list(b'[', |reader| reader.argument(Role::Plain));
        }
        self.inst.ty = self.parser.ty()?;
        self.parser.eat_word("cleanup");
        while self.parser.eat_word("catch") || self.parser.eat_word("filter") {
            self.typed_value()?;
        }
        Ok(())
    }

    fn call(&mut self) -> Parsed<()> {
        self.keywords()?;
        (_, self.inst.ty) = self.parser.type_and_result()?;
        self.inst.has_result = self.parser.slice(self.inst.ty) != "void";
        self.value(Span::default(), Role::Callee)?;
        self.list(b'(', |reader| reader.argument(Role::Argument))?;
        self.call_attributes()?;
        if self.parser.at(b'[') {
            self.list(b'[', |reader| {
                reader.parser.expect_kind(Kind::String, "a bundle's tag")?;
                reader.list(b'(', |reader| reader.argument(Role::Bundle))
            })?;
            self.inst.has_bundles = true;
        }
        if self.inst.opcode == Opcode::Call {
            return Ok(());
        }
        self.parser.expect("`to`")?;
        self.successor()?;
        if self.inst.opcode == Opcode::CallBr {
            return self.list(b'[', |reader| reader.successor());
        }
        self.parser.expect("`unwind`")?;
        self.successor()
    }

    fn argument(&mut self, role: Role) -> Parsed<()> {
        if self.parser.eat_kind(Kind::Ellipsis) {
            return Ok(());
        }
        let ty = self.parser.ty()?;
        if self.parser.slice(ty) == "metadata" {
            self.parser.metadata_operand(ty, self.out)?;
            self.out.list.last_mut().into_iter().for_each(|operand| operand.role = role);
            return Ok(());
        }
        self.parser.argument_attributes()?;
        self.value(ty, role)
    }

    /// Nothing marks where these end: the next instruction may follow on the same line.
    fn call_attributes(&mut self) -> Parsed<()> {
        let start = self.parser.token.start;
        loop {
            let word = self.parser.text();
            let is_attribute = match self.parser.kind() {
                Kind::Hash => !word.starts_with("#dbg_"),
                Kind::String => true,
                Kind::Word => {
                    !matches!(word, "to" | "uselistorder")
                        && Opcode::from_keyword(word).is_none()
                        && tail_marker(word).is_none()
                        && !(self.parser.is_on_new_line() && self.parser.ahead().at_known_type())
                }
                _ => false,
            };
            if !is_attribute {
                self.inst.attributes = self.parser.since(start);
                return Ok(());
            }
            self.parser.attribute()?;
        }
    }

    fn computation(&mut self) -> Parsed<()> {
        use Opcode::*;
        let opcode = self.inst.opcode;
        if opcode != Fence {
            self.keywords()?;
        }
        match opcode {
            Fence => {}
            Phi => self.phi()?,
            Alloca | Load | GetElementPtr => {
                self.inst.ty = self.parser.ty()?;
                if opcode != Alloca {
                    self.further_value()?;
                }
                while opcode != Load && self.has_further_value() {
                    self.further_value()?;
                }
            }
            FNeg | Freeze | ExtractValue => self.typed_values(1)?,
            Store | AtomicRmw | ExtractElement | InsertValue => self.typed_values(2)?,
            Select | CmpXchg | InsertElement | ShuffleVector => self.typed_values(3)?,
            _ if opcode.is_cast() || opcode == VaArg => {
                self.typed_value()?;
                self.parser.expect(if opcode == VaArg { "`,`" } else { "`to`" })?;
                self.inst.ty = self.parser.ty()?;
            }
            _ => {
                let ty = self.typed_value()?;
                self.parser.expect("`,`")?;
                self.value(ty, Role::Plain)?;
            }
        }
        self.options()
    }

    fn has_further_value(&self) -> bool {
        self.parser.at(b',') && {
            let next = self.parser.ahead();
            next.kind() != Kind::Metadata && !matches!(next.text(), "align" | "addrspace")
        }
    }

    fn phi(&mut self) -> Parsed<()> {
        self.inst.ty = self.parser.ty()?;
        while self.parser.eat(b'[') {
            self.value(self.inst.ty, Role::Plain)?;
            self.parser.expect("`,`")?;
            self.block(Span::default(), Role::Plain)?;
            self.parser.expect("`]`")?;
            if !self.has_further_value() {
                break;
            }
            self.parser.bump();
            if !self.parser.at(b'[') {
                return Err(self.parser.unexpected("`[`"));
            }
        }
        Ok(())
    }

    /// Parses orderings, alignment and the indices into an aggregate.
    fn options(&mut self) -> Parsed<()> {
        let start = self.parser.token.start;
        while self.parser.kind() == Kind::Word && is_ordering(self.parser.text()) {
            self.parser.attribute()?;
        }
        while self.parser.at(b',') {
            let next = self.parser.ahead();
            if !matches!(next.kind(), Kind::Word | Kind::Number) {
                break;
            }
            *self.parser = next;
            if next.kind() == Kind::Number {
                self.value(Span::default(), Role::Plain)?;
            } else {
                self.parser.attribute()?;
                self.parser.eat_kind(Kind::Number);
            }
        }
        self.inst.attributes = self.parser.since(start);
        Ok(())
    }

    /// With no grammar to go by, takes the rest of the line and every local name in it.
    fn unknown(&mut self, opcode: Span) -> Parsed<()> {
        let mut depth = 0_usize;
        while depth > 0 || !(self.parser.is_on_new_line() || self.parser.at(b'}')) {
            match self.parser.kind() {
                Kind::Local => {
                    self.value(Span::default(), Role::Guess)?;
                    continue;
                }
                Kind::Word if self.parser.text() == "label" => {
                    return Err(self.parser.error_at(ErrorKind::UnknownTerminator, opcode));
                }
                Kind::Word if Opcode::from_keyword(self.parser.text()).is_some() && depth == 0 => {
                    break;
                }
                Kind::Label if depth == 0 => break,
                Kind::End | Kind::Unclosed | Kind::Invalid => self.parser.skip()?,
                Kind::Mark(b')' | b']' | b'}' | b'>') if depth == 0 => self.parser.skip()?,
                Kind::Mark(b')' | b']' | b'}' | b'>') => depth -= 1,
                _ => depth += usize::from(self.parser.at_group()),
            }
            self.parser.bump();
        }
        Ok(())
    }
}

fn is_ordering(word: &str) -> bool {
    matches!(word, "syncscope" | "unordered" | "monotonic" | "acquire" | "release")
        || matches!(word, "acq_rel" | "seq_cst")
}
