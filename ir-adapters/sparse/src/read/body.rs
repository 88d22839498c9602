//! Reads the lines of one function.

use meetpoint::code::Operand;
use meetpoint_text::Span;
use rustc_hash::FxHashMap;

use super::lines::{Line, LineKind, Lines};
use super::tokens::{self, Token};
use crate::function::{BlockData, InstData, Tables};
use crate::{Block, Error, ErrorKind, Function, FunctionText, Value};

pub(crate) fn function(definition: FunctionText<'_>) -> Result<Function<'_>, Error> {
    let mut reader = Reader { text: definition.text, ..Reader::default() };
    for line in Lines::new(definition.text, definition.span) {
        reader.line(line?)?;
    }
    if reader.tables.blocks.is_empty() {
        return Err(reader.expected("a block label such as `.L0:` after this", definition.span));
    }
    reader.check_terminator()?;
    reader.resolve_targets()?;
    let Tables { arguments, value_names, .. } = &mut reader.tables;
    arguments.sort_by_key(|value| (value_names[value.index()].len(), value_names[value.index()]));
    Ok(Function { definition, tables: reader.tables })
}

type Tokens<'t, 'a> = &'t [(Token<'a>, Span)];

#[derive(Default)]
struct Reader<'a> {
    text: &'a str,
    tables: Tables<'a>,
    labels: FxHashMap<&'a str, Block>,
    values: FxHashMap<&'a str, Value>,
    /// The labels that will become `tables.successors`.
    targets: Vec<(&'a str, Span)>,
    tokens: Vec<(Token<'a>, Span)>,
    state: BlockState,
    /// Whether `out:` and `in:` lines belong to the latest instruction, and not to a removed one.
    follows_asm: bool,
    lists_symbols: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum BlockState {
    /// Before the first label, or after a terminator.
    #[default]
    Closed,
    /// After a label.
    Empty,
    /// After a label and removed instructions only, which `-vv` shows.
    Removed,
    Open,
}

impl<'a> Reader<'a> {
    fn line(&mut self, line: Line<'a>) -> Result<(), Error> {
        match line.kind {
            LineKind::Name(_) => Ok(()),
            LineKind::Symbol => {
                self.lists_symbols = true;
                Ok(())
            }
            LineKind::Noise => {
                if self.text[line.span.range()].starts_with('#') {
                    self.removed_instruction();
                }
                Ok(())
            }
            LineKind::Label(name) => self.label(name, line.span),
            // A build prints its own lines between the functions.
            LineKind::Unknown | LineKind::Instruction(..) if self.is_chatter(line) => Ok(()),
            LineKind::Unknown => Err(self.expected("an instruction or a label", line.span)),
            LineKind::AsmOutputs | LineKind::AsmInputs if !self.follows_asm => Ok(()),
            _ if self.state == BlockState::Closed => {
                Err(self.expected("a block label such as `.L0:`", line.span))
            }
            LineKind::EntryPoint if self.tables.blocks.len() > 1 => {
                Err(self.expected("`<entry-point>` only in a function's first block", line.span))
            }
            LineKind::EntryPoint => Ok(()),
            LineKind::AsmOutputs | LineKind::AsmInputs => self.asm_operands(line),
            LineKind::Instruction(opcode, operands) => {
                self.instruction(opcode, operands, line.span)
            }
        }
    }

    fn is_chatter(&self, line: Line<'a>) -> bool {
        let is_code = line.is_indented && matches!(line.kind, LineKind::Instruction(..));
        let is_listed = self.lists_symbols && self.tables.blocks.is_empty();
        self.state == BlockState::Closed && (!is_code || is_listed)
    }

    fn removed_instruction(&mut self) {
        self.follows_asm = false;
        if self.state == BlockState::Empty {
            self.state = BlockState::Removed;
        }
    }

    fn label(&mut self, name: &'a str, span: Span) -> Result<(), Error> {
        self.check_terminator()?;
        if self.labels.insert(name, Block::new(self.tables.blocks.len())).is_some() {
            return Err(Error::new(ErrorKind::DuplicateBlock(name.to_owned()), self.text, span));
        }
        let (successors, insts) = (0..0, self.tables.insts.len()..self.tables.insts.len());
        self.tables.blocks.push(BlockData { name, span, successors, insts });
        self.state = BlockState::Empty;
        Ok(())
    }

    fn check_terminator(&self) -> Result<(), Error> {
        match (self.state, self.tables.blocks.last()) {
            (BlockState::Empty | BlockState::Open, Some(block)) => {
                let kind = ErrorKind::MissingTerminator(block.name.to_owned());
                Err(Error::new(kind, self.text, block.span))
            }
            _ => Ok(()),
        }
    }

    fn instruction(&mut self, opcode: &'a str, operands: usize, span: Span) -> Result<(), Error> {
        self.follows_asm = opcode == "asm";
        // A template holds no operands, whatever it looks like.
        let operands = Span::new(if self.follows_asm { span.end() } else { operands }, span.end());
        self.with_tokens(operands, |reader, tokens| {
            if opcode == "dead" {
                reader.pseudos(tokens, |tables, value| tables.death_notes.push(value));
                return Ok(());
            }
            reader.operands(opcode, tokens, span)?;
            reader.push_instruction(opcode, span);
            reader.terminator(opcode, tokens, span)
        })
    }

    fn with_tokens(
        &mut self,
        within: Span,
        read: impl FnOnce(&mut Self, Tokens<'_, 'a>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut tokens = std::mem::take(&mut self.tokens);
        tokens::scan(self.text, within, &mut tokens)?;
        read(self, &tokens)?;
        self.tokens = tokens;
        Ok(())
    }

    fn operands(&mut self, opcode: &str, tokens: Tokens<'_, 'a>, span: Span) -> Result<(), Error> {
        let (result, mut inputs) = match tokens {
            [result @ (Token::Pseudo { .. }, _), (Token::Arrow, _), inputs @ ..] => {
                (std::slice::from_ref(result), inputs)
            }
            [(Token::Pseudo { .. }, _)] if opcode == "phi" => (tokens, &[][..]),
            _ if matches!(opcode, "phi" | "phisrc") => {
                return Err(self.expected("a result and `<-`", span));
            }
            _ => (&[][..], tokens),
        };
        if opcode == "phisrc" {
            // Older releases go on to list, in parentheses, the phis that it feeds.
            let is_listed = |span: &Span| self.text[..span.start()].ends_with('(');
            inputs = &inputs[..inputs.iter().take_while(|(_, span)| !is_listed(span)).count()];
        }
        let input = if opcode == "phi" { Operand::Source } else { Operand::Use };
        self.pseudos(result, |tables, value| tables.operands.push(Operand::Def(value)));
        self.pseudos(inputs, |tables, value| tables.operands.push(input(value)));
        if let ("phisrc", Some(&Operand::Def(source))) = (opcode, self.tables.operands.last()) {
            let constant = self.text[span.range()].split_once("<-").unwrap_or_default().1;
            self.tables.constants.insert(source, constant.trim_ascii());
        }
        Ok(())
    }

    /// Adds an instruction that owns the operands and death notes since the previous one.
    fn push_instruction(&mut self, opcode: &'a str, span: Span) {
        let tables = &mut self.tables;
        let previous = tables.insts.last();
        let operands = previous.map_or(0, |inst| inst.operands.end)..tables.operands.len();
        let death_notes = previous.map_or(0, |inst| inst.death_notes.end)..tables.death_notes.len();
        tables.insts.push(InstData { opcode, span, operands, death_notes });
        if let Some(block) = tables.blocks.last_mut() {
            block.insts.end = tables.insts.len();
            block.span = Span::new(block.span.start(), span.end());
        }
        self.state = BlockState::Open;
    }

    /// Closes the block if `opcode` is a terminator.
    fn terminator(
        &mut self,
        opcode: &str,
        tokens: Tokens<'_, 'a>,
        span: Span,
    ) -> Result<(), Error> {
        // The operand before the first comma may be a label's address, which is not a target.
        let comma = tokens.iter().position(|(token, _)| matches!(token, Token::Comma));
        let after_operand = comma.map_or(&[][..], |comma| &tokens[comma..]);
        let (targets, fewest, what) = match opcode {
            "br" => (tokens, 1, "a label after `br`"),
            "cbr" => (after_operand, 2, "a condition and two labels"),
            "switch" => (after_operand, 1, "a value and its cases"),
            "jmp" => (after_operand, 0, ""),
            "ret" | "unreachable" => (&[][..], 0, ""),
            _ => return Ok(()),
        };
        let first = self.targets.len();
        self.targets.extend(targets.iter().filter_map(|&(token, span)| match token {
            Token::Label(name) => Some((name, span)),
            _ => None,
        }));
        if self.targets.len() - first < fewest {
            return Err(self.expected(what, span));
        }
        if let Some(block) = self.tables.blocks.last_mut() {
            block.successors = first..self.targets.len();
        }
        self.state = BlockState::Closed;
        Ok(())
    }

    /// Reads `out: "=r" (%r5), "=m" (%r4)` or `in: "r" (%r2)`.
    fn asm_operands(&mut self, line: Line<'a>) -> Result<(), Error> {
        let is_output = matches!(line.kind, LineKind::AsmOutputs);
        self.with_tokens(line.span, |reader, tokens| {
            for pair in tokens.windows(2) {
                let (Token::String(constraint), _) = pair[0] else { continue };
                let writes = is_output && !is_memory_constraint(constraint);
                let operand = if writes { Operand::Def } else { Operand::Use };
                reader.pseudos(&pair[1..], |tables, value| tables.operands.push(operand(value)));
            }
            Ok(())
        })?;
        if let Some(asm) = self.tables.insts.last_mut() {
            asm.operands.end = self.tables.operands.len();
            asm.span = Span::new(asm.span.start(), line.span.end());
        }
        Ok(())
    }

    fn pseudos(&mut self, tokens: Tokens<'_, 'a>, mut add: impl FnMut(&mut Tables<'a>, Value)) {
        for &(token, _) in tokens {
            let Token::Pseudo { key, spelling } = token else { continue };
            let value = *self.values.entry(key).or_insert_with(|| {
                let value = Value::new(self.tables.value_names.len());
                self.tables.value_names.push(spelling);
                if key.starts_with("%arg") {
                    self.tables.arguments.push(value);
                }
                value
            });
            add(&mut self.tables, value);
        }
    }

    fn resolve_targets(&mut self) -> Result<(), Error> {
        for &(name, span) in &self.targets {
            let unknown = || Error::new(ErrorKind::UnknownBlock(name.to_owned()), self.text, span);
            self.tables.successors.push(*self.labels.get(name).ok_or_else(unknown)?);
        }
        Ok(())
    }

    fn expected(&self, what: &'static str, span: Span) -> Error {
        Error::new(ErrorKind::Expected { expected: what }, self.text, span)
    }
}

/// Whether Sparse gives an output with this constraint as an address, which the `asm` reads.
fn is_memory_constraint(constraint: &str) -> bool {
    constraint.contains(['m', 'o', 'V', 'Q', '<', '>']) && !constraint.contains(['r', 'g', 'X'])
}
