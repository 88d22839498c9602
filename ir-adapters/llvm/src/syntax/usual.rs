//! The commonest instructions, spelled as LLVM prints them, read without tokens.
//!
//! This gives up on anything else, and the full grammar then decides. Where it does not, the two agree,
//! which debug builds check on every instruction.

use meetpoint_text::Span;

use super::instruction::InstSyntax;
use super::lexer::is_name_byte;
use super::value::{is_type, tail_marker, word_constant};
use super::{Kind, OperandSyntax, Operands, Parser, Role};
use crate::{Block, Flag, Opcode, OperandKind, Value};

impl Parser<'_> {
    /// Like [`instruction`](Self::instruction). `None`, with nothing consumed, for an unusual one.
    #[inline]
    pub(crate) fn usual_instruction(&mut self, out: &mut Operands) -> Option<InstSyntax> {
        let (before, first) = (*self, out.list.len());
        let Some(inst) = self.try_usual(&mut out.list) else {
            out.list.truncate(first);
            *self = before;
            return None;
        };
        if cfg!(debug_assertions) {
            let (mut full, quick) = (before, out.list.split_off(first));
            assert_eq!(full.instruction(out).ok().as_ref(), Some(&inst));
            assert_eq!((&out.list[first..], full.token.start), (&*quick, self.token.start));
        }
        Some(inst)
    }

    #[inline]
    fn try_usual(&mut self, out: &mut Vec<OperandSyntax>) -> Option<InstSyntax> {
        let opcode = Opcode::from_keyword(self.text()).filter(|_| self.lexer.base == 0)?;
        let first = out.len() as u32;
        let inst = InstSyntax { opcode, has_result: true, ..InstSyntax::unknown(first..first) };
        let mut line = Line { text: self.lexer.text, at: self.token.end, inst, out };
        line.instruction()?;
        line.inst.operands.end = line.out.len() as u32;
        (self.lexer.at, self.token.end) = (line.at, line.at);
        self.bump();
        // An instruction may go on in the next line.
        let has_ended = match self.kind() {
            Kind::Local | Kind::Label | Kind::Mark(b'}') => true,
            Kind::Word => {
                Opcode::from_keyword(self.text()).is_some() || tail_marker(self.text()).is_some()
            }
            _ => self.text().starts_with("#dbg_"),
        };
        has_ended.then_some(line.inst)
    }
}

struct Line<'r> {
    text: &'r str,
    at: usize,
    inst: InstSyntax,
    out: &'r mut Vec<OperandSyntax>,
}

impl<'r> Line<'r> {
    #[inline]
    fn instruction(&mut self) -> Option<()> {
        match self.inst.opcode {
            Opcode::Br => self.branch()?,
            Opcode::Call => self.call()?,
            _ => self.computation()?,
        }
        let start = self.at;
        while self.eat(", !") {
            self.run(is_name_byte)?;
            self.expect(" !")?;
            self.run(|byte| byte.is_ascii_digit())?;
        }
        self.inst.attachments = self.since(start);
        matches!(self.rest().first()?, b'\n' | b'\r').then_some(())
    }

    fn branch(&mut self) -> Option<()> {
        self.inst.has_result = false;
        if !self.rest().starts_with(b" label ") {
            self.typed_value()?;
            self.expect(",")?;
            self.successor()?;
            self.expect(",")?;
        }
        self.successor()
    }

    fn successor(&mut self) -> Option<()> {
        self.expect(" label %")?;
        let start = self.at - 1;
        let ty = Span::new(start - "label ".len(), start - 1);
        self.run(is_name_byte)?;
        let (kind, span) = (OperandKind::Block(Block::new(0)), self.since(start));
        self.out.push(OperandSyntax::new(kind, Role::Successor, ty, span));
        Some(())
    }

    fn call(&mut self) -> Option<()> {
        self.inst.keywords = self.since(self.at);
        self.inst.ty = self.ty()?;
        self.inst.has_result = &self.text[self.inst.ty.range()] != "void";
        self.value(Span::default(), Role::Callee)?;
        self.expect("(")?;
        let mut has_more = !self.rest().starts_with(b")");
        while has_more {
            let ty = self.bare_type()?;
            self.eat(" noundef");
            self.value(ty, Role::Argument)?;
            has_more = self.eat(", ");
        }
        self.expect(")")?;
        self.inst.attributes = self.since(self.at);
        if self.eat(" #") {
            let start = self.at - 1;
            self.run(|byte| byte.is_ascii_digit())?;
            self.inst.attributes = self.since(start);
        }
        Some(())
    }

    #[inline]
    fn computation(&mut self) -> Option<()> {
        use Opcode::*;
        let opcode = self.inst.opcode;
        self.inst.keywords = self.since(self.at);
        match opcode {
            Alloca => self.inst.ty = self.ty()?,
            Load => {
                self.inst.ty = self.ty()?;
                self.expect(",")?;
                self.typed_value()?;
            }
            Store => {
                self.inst.has_result = false;
                self.typed_value()?;
                self.expect(",")?;
                self.typed_value()?;
            }
            GetElementPtr => {
                self.keywords()?;
                self.inst.ty = self.ty()?;
                self.expect(",")?;
                self.typed_value()?;
                while !self.rest().starts_with(b", !") && self.eat(",") {
                    self.typed_value()?;
                }
            }
            _ if opcode.is_cast() => {
                self.typed_value()?;
                self.expect(" to")?;
                self.inst.ty = self.ty()?;
            }
            _ if opcode.is_binary() || opcode == ICmp => {
                self.keywords()?;
                let ty = self.typed_value()?;
                self.expect(",")?;
                self.value(ty, Role::Plain)?;
            }
            _ => return None,
        }
        let start = self.at;
        if self.eat(", align ") {
            self.run(|byte| byte.is_ascii_digit())?;
        }
        self.inst.attributes = self.since(start);
        Some(())
    }

    /// Consumes the flags, or the condition of a compare, with the blank before each.
    fn keywords(&mut self) -> Option<()> {
        const FLAGS: [(&str, Flag); 3] =
            [(" inbounds", Flag::InBounds), (" nuw", Flag::Nuw), (" nsw", Flag::Nsw)];
        let start = self.at;
        for (word, flag) in FLAGS {
            if self.eat(word) {
                self.inst.flags.insert(flag);
            }
        }
        if self.inst.opcode == Opcode::ICmp {
            self.expect(" ")?;
            let condition = self.word()?.as_bytes();
            matches!(condition, b"eq" | b"ne" | [b'u' | b's', b'l' | b'g', b't' | b'e'])
                .then_some(())?;
        }
        self.inst.keywords = self.since(self.at.min(start + 1));
        Some(())
    }

    #[inline(always)]
    fn typed_value(&mut self) -> Option<Span> {
        let ty = self.ty()?;
        self.value(ty, Role::Plain).map(|()| ty)
    }

    /// Consumes a blank and a type.
    #[inline(always)]
    fn ty(&mut self) -> Option<Span> {
        self.expect(" ")?;
        self.bare_type()
    }

    /// Where a type goes on, as in `i8*`, its callers find something that they do not expect.
    #[inline(always)]
    fn bare_type(&mut self) -> Option<Span> {
        let start = self.at;
        match *self.rest().first_chunk()? {
            [b'p', b't', b'r', b' ' | b','] | [b'i', b'1'..=b'9', b'0'..=b'9', b' ' | b','] => {
                self.at += 3
            }
            _ => self.rarer_type()?,
        }
        Some(self.since(start))
    }

    fn rarer_type(&mut self) -> Option<()> {
        if !self.eat("[") {
            return self.named_type();
        }
        self.run(|byte| byte.is_ascii_digit())?;
        self.expect(" x ")?;
        self.named_type()?;
        self.expect("]")
    }

    fn named_type(&mut self) -> Option<()> {
        // After a condition, only a look further ahead tells the name of a type from a value.
        if self.inst.opcode != Opcode::ICmp && self.eat("%") {
            return self.run(is_name_byte);
        }
        let word = self.word()?;
        (is_type(word) && !matches!(word, "label" | "metadata" | "target")).then_some(())
    }

    /// Consumes a blank and a value.
    #[inline(always)]
    fn value(&mut self, ty: Span, role: Role) -> Option<()> {
        let (start, &[b' ', first]) = (self.at + 1, self.rest().first_chunk()?) else {
            return None;
        };
        self.at += if matches!(first, b'%' | b'@' | b'-') { 2 } else { 1 };
        let kind = match first {
            b'%' => self.run(is_name_byte).map(|()| OperandKind::Value(Value::new(0))),
            b'@' => self.run(is_name_byte).map(|()| OperandKind::Global),
            b'-' | b'0'..=b'9' => self.run(|it| it.is_ascii_digit()).map(|()| OperandKind::Literal),
            _ => word_constant(self.word()?),
        };
        let span = self.since(start);
        self.out.push(OperandSyntax::new(kind?, role, ty, span));
        Some(())
    }

    #[inline]
    fn word(&mut self) -> Option<&'r str> {
        let start = self.at;
        self.run(|byte| byte.is_ascii_alphanumeric())?;
        Some(&self.text[start..self.at])
    }

    /// Consumes one or more bytes.
    #[inline(always)]
    fn run(&mut self, is_part: impl Fn(u8) -> bool) -> Option<()> {
        let length = self.rest().iter().position(|&byte| !is_part(byte))?;
        self.at += length;
        (length > 0).then_some(())
    }

    #[inline(always)]
    fn eat(&mut self, text: &str) -> bool {
        let is_there = self.rest().starts_with(text.as_bytes());
        self.at += if is_there { text.len() } else { 0 };
        is_there
    }

    #[inline(always)]
    fn expect(&mut self, text: &str) -> Option<()> {
        self.eat(text).then_some(())
    }

    #[inline(always)]
    fn rest(&self) -> &'r [u8] {
        &self.text.as_bytes()[self.at..]
    }

    #[inline(always)]
    fn since(&self, start: usize) -> Span {
        Span::new(start, self.at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether `line` is read here. If so, it has been checked against the full grammar.
    fn is_usual(line: &str) -> bool {
        let text = format!("{line}\n  ret void\n}}");
        let mut parser = Parser::new(&text, Span::new(0, text.len()));
        parser.usual_instruction(&mut Operands::default()).is_some()
    }

    #[test]
    fn the_usual_lines_are_read_as_the_full_grammar_does_however_they_are_damaged() {
        for line in [
            "alloca [4 x %struct.T], align 16",
            "load i8, ptr @g, align 1, !tbaa !3, !dbg !40",
            "store ptr null, ptr %1, align 8",
            "getelementptr inbounds nuw %T, ptr %p, i32 0, i64 -1, !dbg !4",
            "br i1 %c, label %1, label %next, !llvm.loop !7",
            "br label %2",
            "add nuw nsw i64 %a, 1",
            "icmp slt i32 %a, undef",
            "sext i16 %a to i64",
            "call void @f()",
            "call i32 %f(ptr noundef %a, i1 true) #3",
        ] {
            assert!(is_usual(line), "{line}");
            let pieces =
                ["", " ", "\n", ",", "*", ":", "(", ")", "%", "x", "1", "é", " nuw", " label"];
            for (at, piece) in (0..line.len()).flat_map(|at| pieces.map(|piece| (at, piece))) {
                is_usual(&[&line[..at], piece, &line[at + 1..]].concat());
                is_usual(&[&line[..=at], piece, &line[at + 1..]].concat());
            }
        }
        assert!(!is_usual("load i8, ptr %p\n  , align 1"));
        assert!(!is_usual("bitcast ptr %p to ptr\n  addrspace(1)"));
    }
}
