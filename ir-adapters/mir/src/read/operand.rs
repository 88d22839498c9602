//! Reads one operand.

use super::body::{Reader, block_reference};
use super::cursor::{Cursor, is_name_byte};
use crate::{Error, OperandKind, Register, RegisterFlags, RegisterOperand};

impl<'a> Reader<'a> {
    pub(super) fn operand(&mut self, line: &mut Cursor<'a>) -> Result<OperandKind<'a>, Error> {
        if line.eat_token("target-flags")? && line.starts_with("(") {
            line.parenthesized()?;
            line.skip_trivia()?;
        }
        if line.starts_with("%bb.") {
            return block_reference(line).map(OperandKind::Block);
        }
        if starts_register_operand(*line) {
            let operand = self.register_operand(line, RegisterFlags::default())?;
            return Ok(OperandKind::Register(operand));
        }
        let start = *line;
        match line.item()? {
            "" => Err(line.expected("an operand")),
            // Skipping over a register, as over other unknown text, would lose a use.
            text if hides_register(text) => {
                Err(start.expected("a register or one of its keywords"))
            }
            text => Ok(constant(text)),
        }
    }

    pub(super) fn register_operand(
        &mut self,
        line: &mut Cursor<'a>,
        mut flags: RegisterFlags,
    ) -> Result<RegisterOperand<'a>, Error> {
        while let Some(flag) = eat_register_flag(line) {
            flags |= flag;
            line.skip_trivia()?;
        }
        let start = line.at;
        let register = self.register(line)?;
        let name = line.span_from(start);
        let subregister = line.eat(".").then(|| line.word());
        let mut operand = RegisterOperand { register, flags, subregister, name };
        self.class_and_type(line, &mut operand)?;
        Ok(operand)
    }

    fn register(&mut self, line: &mut Cursor<'a>) -> Result<Register<'a>, Error> {
        if !starts_register(*line) {
            return Err(line.expected("a register"));
        }
        if line.starts_with("%") {
            return self.registers.read(line).map(Register::Virtual);
        }
        line.eat("$");
        match line.take_while(is_name_byte) {
            "" => Err(line.expected("the name of a register")),
            "_" | "noreg" => Ok(Register::None),
            name => Ok(Register::Physical(name)),
        }
    }

    /// Reads `:class`, `(type)` and `(tied-def N)`, each if it is there.
    fn class_and_type(
        &mut self,
        line: &mut Cursor<'a>,
        operand: &mut RegisterOperand<'a>,
    ) -> Result<(), Error> {
        let mut ahead = *line;
        loop {
            ahead.skip_blanks();
            match (ahead.peek(), operand.value()) {
                (Some(b':'), Some(value)) if !ahead.starts_with("::") => {
                    ahead.eat_token(":")?;
                    match ahead.word() {
                        "" => return Err(ahead.expected("a register class or bank")),
                        class => self.registers.set_class(value, class),
                    }
                }
                (Some(b'('), value) => {
                    let inside = ahead.parenthesized()?.trim_ascii();
                    if inside.starts_with("tied-def") {
                        operand.flags |= RegisterFlags::TIED;
                    } else if let Some(value) = value {
                        self.registers.values[value.index()].ty = Some(inside);
                    }
                }
                _ => return Ok(()),
            }
            *line = ahead;
        }
    }
}

pub(super) fn starts_register_operand(mut line: Cursor<'_>) -> bool {
    starts_register(line) || eat_register_flag(&mut line).is_some()
}

fn starts_register(mut line: Cursor<'_>) -> bool {
    match line.peek() {
        Some(b'$') => true,
        Some(b'_') => line.word() == "_",
        Some(b'%') => {
            line.eat("%");
            let name = line.take_while(is_name_byte);
            let is_reserved = matches!(
                name,
                "bb" | "stack"
                    | "fixed-stack"
                    | "const"
                    | "jump-table"
                    | "subreg"
                    | "ir"
                    | "ir-block"
            );
            !(is_reserved && line.starts_with("."))
        }
        _ => false,
    }
}

fn eat_register_flag(line: &mut Cursor<'_>) -> Option<RegisterFlags> {
    line.peek().filter(u8::is_ascii_lowercase)?;
    let mut after = *line;
    let flag = match after.word() {
        "implicit-def" => RegisterFlags::IMPLICIT | RegisterFlags::DEF,
        word => RegisterFlags::from_keyword(word)?,
    };
    *line = after;
    Some(flag)
}

/// Whether a word after the first is a register or a block, as when a comma is missing.
fn hides_register(text: &str) -> bool {
    let before_brackets = text.split(['(', '"', '<']).next().unwrap_or(text);
    before_brackets.split_ascii_whitespace().skip(1).any(|word| word.starts_with(['%', '$']))
}

fn constant(text: &str) -> OperandKind<'_> {
    // Most of an `INLINEASM`'s immediates are followed by a comment, which `item` leaves off.
    if let Ok(value) = text.parse() {
        return OperandKind::Immediate(value);
    }
    let is_bare_name = text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.bytes().all(is_name_byte);
    if is_bare_name || text.starts_with("CustomRegMask") {
        return OperandKind::RegisterMask(text);
    }
    typed_integer(text).unwrap_or(OperandKind::Other(text))
}

fn typed_integer(text: &str) -> Option<OperandKind<'static>> {
    let (width, number) = text.strip_prefix('i')?.split_once([' ', '\t'])?;
    let value = match number.trim_ascii() {
        "true" => 1,
        "false" => 0,
        digits => digits.parse().ok()?,
    };
    Some(OperandKind::Integer { bits: width.parse().ok()?, value })
}
