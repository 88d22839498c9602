//! Reads one instruction: `DEFS = FLAGS OPCODE OPERANDS, ANNOTATIONS :: MEMORY_OPERANDS`.

use meetpoint_text::Span;

use super::body::Reader;
use super::cursor::Cursor;
use super::operand::starts_register_operand;
use crate::function::{InstData, run};
use crate::{
    Error, ErrorKind, InstFlags, MemoryFlags, MemoryOperand, Operand, OperandKind, RegisterFlags,
};

impl<'a> Reader<'a> {
    /// Reads an instruction and the trivia after it.
    pub(super) fn instruction(&mut self, line: &mut Cursor<'a>) -> Result<InstData<'a>, Error> {
        let start = line.at;
        let first_operand = self.function.operands.len();
        let first_memory_operand = self.function.memory_operands.len();

        self.results(line)?;
        let (flags, opcode) = flags_and_opcode(line)?;
        let mut end = line.at;
        line.skip_trivia()?;
        if !line.is_done() && !["::", "{", "}"].iter().any(|token| line.starts_with(token)) {
            end = self.operand_list(line, opcode)?;
        }
        if line.eat_token("::")? {
            end = comma_separated(line, |line| self.memory_operand(line))?;
        }

        let (span, function) = (Span::new(start, end), &self.function);
        if matches!(opcode, "PHI" | "G_PHI") && !is_phi_shaped(&function.operands[first_operand..])
        {
            let kind =
                ErrorKind::Expected { expected: "a result, then pairs of a register and a block" };
            return Err(Error::new(kind, line.text, span));
        }
        let operands = run(first_operand, function.operands.len());
        let memory_operands = run(first_memory_operand, function.memory_operands.len());
        Ok(InstData { opcode, flags, span, operands, memory_operands, bundle: None })
    }

    /// Reads the registers before the `=`, if there are any.
    fn results(&mut self, line: &mut Cursor<'a>) -> Result<(), Error> {
        if !starts_register_operand(*line) {
            return Ok(());
        }
        comma_separated(line, |line| {
            let start = line.at;
            let kind = OperandKind::Register(self.register_operand(line, RegisterFlags::DEF)?);
            self.function.operands.push(Operand { kind, span: line.span_from(start) });
            Ok(())
        })?;
        if line.eat_token("=")? { Ok(()) } else { Err(line.expected("`=` after the results")) }
    }

    fn operand_list(&mut self, line: &mut Cursor<'a>, opcode: &str) -> Result<usize, Error> {
        let start = line.at;
        if opcode == "CFI_INSTRUCTION" {
            // A directive for the unwinder is one operand, and reads none of the registers in it.
            let end = comma_separated(line, |line| line.item().map(drop))?;
            let kind = OperandKind::Other(&line.text[start..end]);
            self.function.operands.push(Operand { kind, span: Span::new(start, end) });
            return Ok(end);
        }
        comma_separated(line, |line| {
            if starts_annotation(*line) {
                return line.item().map(drop);
            }
            let start = line.at;
            let kind = self.operand(line)?;
            self.function.operands.push(Operand { kind, span: line.span_from(start) });
            Ok(())
        })
    }

    fn memory_operand(&mut self, line: &mut Cursor<'a>) -> Result<(), Error> {
        if !line.starts_with("(") {
            return Err(line.expected("a memory operand in parentheses"));
        }
        let text = line.parenthesized()?;
        self.function.memory_operands.push(MemoryOperand { flags: memory_flags(text), text });
        Ok(())
    }
}

/// Reads one or more items, and returns where the list ends.
fn comma_separated<'a>(
    line: &mut Cursor<'a>,
    mut item: impl FnMut(&mut Cursor<'a>) -> Result<(), Error>,
) -> Result<usize, Error> {
    loop {
        item(line)?;
        let end = line.at;
        line.skip_trivia()?;
        let comma = line.at;
        if !line.eat_token(",")? {
            return Ok(end);
        }
        // LLVM lets a comma end the list. It must go if the instruction does.
        if line.is_done() || line.starts_with("::") {
            return Ok(comma + 1);
        }
    }
}

fn flags_and_opcode<'a>(line: &mut Cursor<'a>) -> Result<(InstFlags, &'a str), Error> {
    let mut flags = InstFlags::default();
    loop {
        if !line.peek().is_some_and(|byte| byte.is_ascii_alphabetic() || byte == b'_') {
            return Err(line.expected("an instruction"));
        }
        let word = line.word();
        flags |= match InstFlags::from_keyword(word) {
            Some(flag) => flag,
            None if is_unknown_flag(word, *line) => InstFlags::UNKNOWN,
            None => return Ok((flags, word)),
        };
        line.skip_trivia()?;
    }
}

/// Tells a flag of a newer LLVM from one of the few opcodes in lower case, by what follows it.
fn is_unknown_flag(word: &str, mut after: Cursor<'_>) -> bool {
    let has_capital = |word: &str| word.bytes().any(|byte| byte.is_ascii_uppercase());
    if has_capital(word) {
        return false;
    }
    after.skip_blanks();
    let is_word = after.peek().is_some_and(|byte| byte.is_ascii_alphabetic());
    let next = after.word();
    is_word && (has_capital(next) || InstFlags::from_keyword(next).is_some())
}

/// Whether what comes next describes the instruction, though it stands among the operands.
fn starts_annotation(mut line: Cursor<'_>) -> bool {
    line.peek().is_some_and(|byte| byte.is_ascii_lowercase())
        && matches!(
            line.word(),
            "debug-location"
                | "debug-instr-number"
                | "pre-instr-symbol"
                | "post-instr-symbol"
                | "heap-alloc-marker"
                | "pcsections"
                | "mmra"
                | "cfi-type"
                | "deactivation-symbol"
        )
}

fn is_phi_shaped(operands: &[Operand<'_>]) -> bool {
    let is_register = |operand: &Operand<'_>, is_written| {
        operand.as_register().is_some_and(|register| register.writes() == is_written)
    };
    let is_input = |pair: &[Operand<'_>]| match pair {
        [input, from] => is_register(input, false) && from.as_block().is_some(),
        _ => false,
    };
    operands
        .split_first()
        .is_some_and(|(result, inputs)| is_register(result, true) && inputs.chunks(2).all(is_input))
}

fn memory_flags(text: &str) -> MemoryFlags {
    let mut flags = MemoryFlags::default();
    // The keywords end before the address, whose name could be anything.
    let words = text.split_ascii_whitespace();
    for word in words.take_while(|word| !matches!(*word, "from" | "into" | "on" | "align")) {
        flags |= match word.split('(').next().unwrap_or(word) {
            "unordered" | "monotonic" | "acquire" | "release" | "acq_rel" | "seq_cst" => {
                MemoryFlags::ATOMIC
            }
            word => MemoryFlags::from_keyword(word).unwrap_or_default(),
        };
    }
    flags
}
