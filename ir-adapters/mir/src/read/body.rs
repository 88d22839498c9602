//! Reads a function's blocks, line by line.

use meetpoint_text::Span;
use rustc_hash::FxHashMap;

use super::cursor::{Cursor, lines};
use super::registers::Registers;
use super::successors::{self, Listed};
use crate::function::{BlockData, run};
use crate::target::Target;
use crate::{Block, Error, ErrorKind, Function, FunctionText, Inst, OperandKind};

pub(crate) fn function<'a>(definition: &FunctionText<'a>) -> Result<Function<'a>, Error> {
    let mut reader = Reader {
        function: Function::empty(*definition),
        registers: Registers::default(),
        labels: FxHashMap::default(),
        listed: Listed::default(),
        bundle: None,
    };
    reader.registers.declare(definition.text, definition.registers)?;
    for line in lines(definition.text, definition.body) {
        reader.line(line)?;
    }
    reader.check_bundle_is_closed()?;
    reader.resolve_blocks(definition.text)?;

    let mut function = reader.function;
    function.values = reader.registers.values;
    function.target =
        definition.triple.map_or_else(|| Target::of_code(&function), Target::of_triple);
    successors::settle(&mut function, &reader.listed, definition)?;
    Ok(function)
}

/// Until [`Reader::resolve_blocks`], a `Block` that is referred to holds the number in its label.
pub(super) struct Reader<'a> {
    pub(super) function: Function<'a>,
    pub(super) registers: Registers<'a>,
    labels: FxHashMap<usize, Block>,
    listed: Listed,
    /// The head of the open bundle, and its `{`.
    bundle: Option<(Inst, Cursor<'a>)>,
}

impl<'a> Reader<'a> {
    fn line(&mut self, mut line: Cursor<'a>) -> Result<(), Error> {
        line.skip_trivia()?;
        if line.is_done() || line.starts_with("#") {
            return Ok(());
        }
        if line.starts_numbered("bb.") {
            self.label(&mut line)?;
        }
        let Some(last) = self.function.blocks.len().checked_sub(1) else {
            return Err(line.expected("a block label such as `bb.0:`"));
        };
        if eat_list_keyword(&mut line, "successors")? {
            self.successor_list(&mut line)?;
        } else if !eat_list_keyword(&mut line, "liveins")? {
            self.instructions(&mut line)?;
        }
        let block = &mut self.function.blocks[last];
        block.span = Span::new(block.span.start(), line.end);
        block.insts.end = self.function.insts.len() as u32;
        Ok(())
    }

    fn label(&mut self, line: &mut Cursor<'a>) -> Result<(), Error> {
        self.check_bundle_is_closed()?;
        let start = line.at;
        line.eat("bb.");
        let number = line.number()?;
        let name = &line.text[start..line.at];
        let block = Block::new(self.function.blocks.len());
        if self.labels.insert(number as usize, block).is_some() {
            return Err(line.error_from(start, ErrorKind::DuplicateBlock(name.to_owned())));
        }
        let attributes = rest_of_label(line)?;
        let has = |keyword| attributes.split(',').any(|attribute| attribute.trim() == keyword);
        let first = self.function.insts.len();
        let (span, insts) = (line.span_from(start), run(first, first));
        self.function.blocks.push(BlockData {
            name,
            span,
            insts,
            successors: 0..0,
            is_landing_pad: has("landing-pad"),
            is_asm_target: has("inlineasm-br-indirect-target"),
        });
        self.listed.start_block();
        line.skip_trivia()
    }

    fn successor_list(&mut self, line: &mut Cursor<'a>) -> Result<(), Error> {
        self.listed.start_list();
        while !line.is_done() {
            let start = line.at;
            let block = block_reference(line)?;
            let span = line.span_from(start);
            line.skip_trivia()?;
            let has_probability = line.starts_with("(");
            if has_probability {
                line.parenthesized()?;
                line.skip_trivia()?;
            }
            self.listed.push(block, span, has_probability);
            if line.eat_token(",")? == line.is_done() {
                return Err(line.expected("a list of blocks, with commas between them"));
            }
        }
        Ok(())
    }

    /// Reads the instructions and bundle braces on a line.
    fn instructions(&mut self, line: &mut Cursor<'a>) -> Result<(), Error> {
        while !line.is_done() {
            if self.bundle.is_some() && line.eat_token("}")? {
                self.bundle = None;
                continue;
            }
            let mut data = self.instruction(line)?;
            let brace = *line;
            if self.bundle.is_none() && line.eat_token("{")? {
                self.bundle = Some((Inst::new(self.function.insts.len()), brace));
            } else if !line.is_done() && !line.starts_with("}") {
                return Err(line.expected("`,` or the end of the line"));
            }
            data.bundle = self.bundle.map(|(head, _)| head);
            self.function.insts.push(data);
        }
        Ok(())
    }

    fn check_bundle_is_closed(&self) -> Result<(), Error> {
        self.bundle.map_or(Ok(()), |(_, brace)| Err(brace.error(ErrorKind::Unclosed("bundle"))))
    }

    fn resolve_blocks(&mut self, text: &str) -> Result<(), Error> {
        let operands = self.function.operands.iter_mut().filter_map(|operand| {
            let OperandKind::Block(block) = &mut operand.kind else { return None };
            Some((block, operand.span))
        });
        for (block, span) in self.listed.references().chain(operands) {
            let unknown = || ErrorKind::UnknownBlock(format!("bb.{}", block.index()));
            *block = *self
                .labels
                .get(&block.index())
                .ok_or_else(|| Error::new(unknown(), text, span))?;
        }
        Ok(())
    }
}

/// Reads `%bb.3` or `%bb.3.name`.
pub(super) fn block_reference(line: &mut Cursor<'_>) -> Result<Block, Error> {
    if !line.eat("%bb.") {
        return Err(line.expected("a block such as `%bb.1`"));
    }
    let number = line.number()?;
    line.word();
    Ok(Block::new(number as usize))
}

fn eat_list_keyword(line: &mut Cursor<'_>, keyword: &str) -> Result<bool, Error> {
    let mut after = *line;
    let found = after.eat_token(keyword)? && after.eat_token(":")?;
    if found {
        *line = after;
    }
    Ok(found)
}

/// Reads the IR block's name, the attributes and the colon, and returns the attributes.
fn rest_of_label<'a>(line: &mut Cursor<'a>) -> Result<&'a str, Error> {
    // `llc` prints the name unquoted, whatever characters it holds.
    let rest = line.rest();
    if rest.starts_with('.') && rest.ends_with(':') && !rest.contains("; ") {
        line.at = line.end;
        let attributes = rest.rsplit_once('(').and_then(|(_, inside)| inside.split_once(')'));
        return Ok(attributes.map_or("", |(attributes, _)| attributes));
    }
    line.take_while(|byte| !matches!(byte, b'(' | b':' | b';'));
    let attributes = if line.starts_with("(") { line.parenthesized()? } else { "" };
    line.skip_trivia()?;
    if line.eat(":") { Ok(attributes) } else { Err(line.expected("`:` after the block's label")) }
}
