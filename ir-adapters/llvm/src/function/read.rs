//! Reading a body: its instructions first, and then what their names refer to.

use meetpoint_text::Span;

use super::{DebugRecord, Function, InstData, Origin, ValueData};
use crate::control_flow::BlockData;
use crate::error::{ErrorKind, Parsed, SyntaxError};
use crate::name::{Name, Scope, short_number};
use crate::syntax::indices;
use crate::syntax::{Kind, Landmark, Lexer, OperandSyntax, Operands, Parser, Role, next_landmark};
use crate::{Block, ControlFlow, FunctionText, Inst, Opcode, OperandKind, Value};

/// A low guess, so that most functions' tables are allocated once.
const BYTES_PER_INSTRUCTION: usize = 36;

#[derive(Clone, Copy)]
enum Local {
    Block(Block),
    Value(Value),
}

struct Reader<'m> {
    function: Function<'m>,
    parser: Parser<'m>,
    scope: Scope<'m, Local>,
    /// The last number defined, to tell whether they rise as LLVM demands.
    last_number: Option<u32>,
    is_well_numbered: bool,
    /// Where the first line of this block that needed the full grammar starts.
    unusual: Option<usize>,
}

impl<'m> Function<'m> {
    pub(crate) fn read(definition: FunctionText<'m>) -> Parsed<Self> {
        let length = definition.body().range().len();
        let guess = (length / BYTES_PER_INSTRUCTION).min(1 << 16);
        let function = Self {
            graph: ControlFlow {
                definition,
                blocks: Vec::new(),
                edges: Vec::new(),
                targets: Vec::new(),
            },
            signature: definition.signature()?,
            sequences: Vec::new(),
            scope_bits: Default::default(),
            types_at_uses: Default::default(),
            history: Default::default(),
            insts: Vec::with_capacity(guess),
            values: Vec::with_capacity(guess),
            operands: Operands { list: Vec::with_capacity(2 * guess), in_metadata: Vec::new() },
            records: Vec::new(),
            traits: Default::default(),
        };
        let mut reader = Reader {
            function,
            parser: definition.module.parser(definition.body()),
            scope: Scope::for_text_of(length),
            last_number: None,
            is_well_numbered: true,
            unusual: None,
        };
        reader.body()?;
        reader.resolve_names()?;
        let mut function = reader.function;
        function.graph.edges = vec![Default::default(); function.block_count()];
        function.layout().for_each(|block| function.take_successors_from_terminator(block));
        if reader.is_well_numbered {
            function.close_numbering_gaps();
        }
        Ok(function)
    }

    fn take_successors_from_terminator(&mut self, block: Block) {
        let operands = indices(&self.terminator(block).data.syntax.operands);
        let targets = self.operands.list[operands].iter().filter_map(|it| match it.kind {
            OperandKind::Block(target) if it.role == Role::Successor => Some(target),
            _ => None,
        });
        self.graph.set_successors(block, targets);
    }

    /// Numbers the unnamed values as LLVM's printer does, which counts unnamed blocks among them.
    fn close_numbering_gaps(&mut self) {
        let mut next = 0;
        let mut blocks = self.graph.blocks.iter();
        let mut counted = 0;
        for value in &mut self.values {
            if let Origin::Inst(inst) = value.origin {
                let reached = self.insts[inst.index()].block.index() + 1;
                let passed = blocks.by_ref().take(reached - counted);
                next += passed.filter(|block| block.number.is_some()).count() as u32;
                counted = reached;
            }
            if let Some(number) = &mut value.number {
                *number = next;
                next += 1;
            }
        }
    }
}

impl<'m> Reader<'m> {
    fn body(&mut self) -> Parsed<()> {
        for index in 0..self.function.signature.parameters.len() {
            let name = self.function.signature.parameters[index].name;
            if self.define(name, Origin::Argument(index))?.index() != index {
                let parser = self.function.module().parser(name);
                return Err(parser.unexpected("a name that no other parameter has"));
            }
        }
        while !self.parser.at(b'}') && !self.parser.at_word("uselistorder") {
            self.block()?;
        }
        if self.function.graph.blocks.is_empty() {
            return Err(self.parser.error(ErrorKind::NoBlocks(self.function.name().into())));
        }
        while self.parser.at_word("uselistorder") {
            self.parser.use_list_order()?;
        }
        self.parser.expect("`}`")?;
        self.parser.expect_kind(Kind::End, "the end of the function").map(drop)
    }

    fn block(&mut self) -> Parsed<()> {
        let id = Block::new(self.function.graph.blocks.len());
        let (block, name) = BlockData::open(&mut self.parser, &mut self.scope);
        self.note_number(block.number);
        match self.scope.entry(name.clone()).replace(Local::Block(id)) {
            Some(Local::Block(_)) => Err(self.fault(ErrorKind::DuplicateBlock, &name, block.span)),
            Some(Local::Value(_)) => Err(self.fault(ErrorKind::BlockAsValue, &name, block.span)),
            None => Ok(()),
        }?;
        let (mut last, first) = (block.span, self.function.insts.len());
        loop {
            match self.parser.kind() {
                Kind::Label | Kind::Mark(b'}') => {
                    return Err(self.fault(ErrorKind::MissingTerminator, &name, last));
                }
                Kind::Hash if self.parser.text().starts_with("#dbg_") => self.debug_record()?,
                _ => {
                    let inst = self.instruction(id)?;
                    last = inst.span;
                    let is_terminator = inst.syntax.opcode.is_terminator();
                    self.function.insts.push(inst);
                    if is_terminator {
                        break;
                    }
                }
            }
        }
        if let Some(start) = self.unusual.take() {
            self.check_no_terminator(Span::new(start, last.start()))?;
        }
        self.function.graph.blocks.push(block.close(last.end()));
        self.function.sequences.push(first as u32..self.function.insts.len() as u32);
        Ok(())
    }

    /// Brackets and unknown words are passed over unread, so a damaged instruction could otherwise
    /// swallow the end of its block without a trace.
    fn check_no_terminator(&self, within: Span) -> Parsed<()> {
        let module = self.function.module();
        if within.end() > module.text().len() {
            // We have written this text ourselves.
            return Ok(());
        }
        let (mut at, rest) = (within.start(), |at| Span::new(at, within.end()));
        loop {
            match next_landmark(Lexer::new(module.text(), rest(at))) {
                Some(Landmark::Colon(colon)) => at = colon + 1,
                Some(Landmark::Terminator(start)) => {
                    let terminator = module.parser(rest(start));
                    return Err(terminator.unexpected("the rest of the instruction before"));
                }
                None => return Ok(()),
            }
        }
    }

    fn instruction(&mut self, block: Block) -> Parsed<InstData> {
        let start = self.parser.token.start;
        let mut name = Span::new(start, start);
        if self.parser.kind() == Kind::Local {
            name = self.parser.defined_name()?;
        }
        let syntax = match self.parser.usual_instruction(&mut self.function.operands) {
            Some(syntax) => syntax,
            None => {
                self.unusual.get_or_insert(start);
                self.parser.instruction(&mut self.function.operands)?
            }
        };
        let is_named = !name.range().is_empty();
        if is_named && !syntax.has_result && syntax.opcode != Opcode::Unknown {
            return Err(self.fault(ErrorKind::NamedVoid, &self.name_at(name), name));
        }
        let origin = Origin::Inst(Inst::new(self.function.insts.len()));
        let result = (is_named || syntax.has_result).then(|| self.define(name, origin));
        Ok(InstData { syntax, span: self.parser.since(start), block, result: result.transpose()? })
    }

    fn debug_record(&mut self) -> Parsed<()> {
        let start = self.parser.token.start;
        self.unusual.get_or_insert(start);
        let operands = self.parser.debug_record(&mut self.function.operands)?;
        self.function.records.push(DebugRecord { span: self.parser.since(start), operands });
        Ok(())
    }

    /// The value that is written at `span`, which is new unless the function is faulty.
    #[inline]
    fn define(&mut self, span: Span, origin: Origin) -> Parsed<Value> {
        let name = self.scope.complete(self.name_at(span));
        let number = if let Name::Number(number) = name { Some(number) } else { None };
        self.note_number(number);
        let new = Value::new(self.function.values.len());
        match *self.scope.entry(name).get_or_insert(Local::Value(new)) {
            Local::Value(value) if value == new => {
                self.function.values.push(ValueData { origin, name: span, number });
                Ok(new)
            }
            Local::Value(value) => Ok(value),
            Local::Block(_) => Err(self.fault(ErrorKind::BlockAsValue, &self.name_at(span), span)),
        }
    }

    #[inline]
    fn note_number(&mut self, number: Option<u32>) {
        if number.is_some() {
            self.is_well_numbered &= number > self.last_number;
            self.last_number = number;
        }
    }

    fn resolve_names(&mut self) -> Parsed<()> {
        let mut operands = std::mem::take(&mut self.function.operands);
        for operand in operands.list.iter_mut().chain(&mut operands.in_metadata) {
            if matches!(operand.kind, OperandKind::Value(_) | OperandKind::Block(_)) {
                operand.kind = self.resolve(operand)?;
            }
        }
        self.function.operands = operands;
        Ok(())
    }

    #[inline]
    fn resolve(&mut self, operand: &OperandSyntax) -> Parsed<OperandKind> {
        let name = self.name_at(operand.span);
        let fault = match (operand.kind, self.scope.get(&name)) {
            (OperandKind::Block(_), Some(Local::Block(block))) => {
                return Ok(OperandKind::Block(block));
            }
            (OperandKind::Block(_), _) => ErrorKind::UnknownBlock,
            (_, Some(Local::Value(value))) => return Ok(OperandKind::Value(value)),
            (_, Some(Local::Block(_))) => ErrorKind::BlockAsValue,
            // An unknown instruction gives every local name as an operand, those of types too.
            (_, None) if operand.role == Role::Guess => return Ok(OperandKind::Expression),
            (_, None) => {
                self.is_well_numbered = false;
                return self.define(operand.span, Origin::Undefined).map(OperandKind::Value);
            }
        };
        Err(self.fault(fault, &name, operand.span))
    }

    #[inline(always)]
    fn name_at(&self, span: Span) -> Name<'m> {
        match self.function.module().bytes(span).get(1..).and_then(short_number) {
            Some(number) => Name::Number(number),
            None => Name::after_sigil(self.parser.slice(span)),
        }
    }

    #[cold]
    fn fault(&self, kind: fn(String) -> ErrorKind, name: &Name<'_>, span: Span) -> SyntaxError {
        self.parser.error_at(kind(name.clone().decoded().into()), span)
    }
}
