//! Splits a file into its YAML documents: LLVM IR first, if there is any, then one per function.
//!
//! Only each document's outermost keys are read, so whatever a target or a newer LLVM nests under
//! them cannot stop a read. As in LLVM's parser, a document ends at a marker, or else at a key that
//! is indented too little to belong to it.

use meetpoint_text::{MAX_TEXT_BYTES, Span, lone_carriage_return};

use super::cursor::{Cursor, is_word_byte, lines};
use super::yaml;
use crate::{Error, ErrorKind, FunctionText, Module};

pub(crate) fn module(text: &str) -> Result<Module<'_>, Error> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(Error::new(ErrorKind::TextTooLong, text, Span::default()));
    }
    if let Some(span) = lone_carriage_return(text) {
        let expected = "a line feed after this carriage return";
        return Err(Error::new(ErrorKind::Expected { expected }, text, span));
    }
    let start = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    let mut splitter = Splitter { text, ..Splitter::default() };
    for line in lines(text, Span::new(start, text.len())) {
        splitter.line(line)?;
    }
    splitter.finish()
}

#[derive(Default)]
struct Splitter<'a> {
    text: &'a str,
    state: State<'a>,
    definitions: Vec<FunctionText<'a>>,
    triple: Option<&'a str>,
    run_line_triple: Option<&'a str>,
    has_ir: bool,
    has_assumptions: bool,
    /// `llc` prints no YAML comments, so one shows that a person has been at the file.
    has_comments: bool,
    has_module_id: bool,
}

#[derive(Default)]
enum State<'a> {
    #[default]
    Between,
    /// After a `---`, with nothing in the document yet.
    Opened,
    LlvmIr {
        /// A YAML comment ends the IR, so a key at any depth may follow.
        has_ended: bool,
    },
    Function(Document<'a>),
}

impl State<'_> {
    /// Whether `line` starts another document, though no marker says so.
    fn ends_before(&self, line: Cursor<'_>, indent: usize) -> bool {
        let is_name = || line.starts_with("name:");
        match self {
            Self::LlvmIr { has_ended } => {
                (indent == 0 && is_key(line)) || (*has_ended && is_name())
            }
            Self::Function(open) => indent < open.indent && open.name.is_some() && is_name(),
            Self::Between | Self::Opened => false,
        }
    }
}

/// A function's document, as far as it has been seen.
#[derive(Default)]
struct Document<'a> {
    start: usize,
    /// How far its keys are indented, which a pasted function's may be.
    indent: usize,
    /// The key whose value the deeper lines belong to.
    key: &'a str,
    name: Option<&'a str>,
    registers: Span,
    call_lists: [Span; 2],
    body: Option<Span>,
    has_blocks: bool,
    has_full_header: bool,
}

impl<'a> Splitter<'a> {
    fn line(&mut self, mut line: Cursor<'a>) -> Result<(), Error> {
        let start = line.at;
        if eat_marker(&mut line, "...") {
            return self.close(start, false);
        }
        if eat_marker(&mut line, "---") {
            self.close(start, false)?;
            self.state = State::Opened;
        }
        line.skip_blanks();
        let indent = line.at - start;
        if self.state.ends_before(line, indent) {
            self.close(start, false)?;
        }
        match (&mut self.state, line.peek()) {
            (_, None) => {}
            (State::LlvmIr { .. }, _) if indent > 0 => self.llvm_ir_line(line),
            (State::LlvmIr { has_ended }, Some(b'#')) => {
                *has_ended = true;
                self.comment(line.rest());
            }
            (_, Some(b'#')) => self.comment(line.rest()),
            (State::LlvmIr { .. }, _) => return Err(line.expected("indented LLVM IR, or `...`")),
            (State::Function(document), _) => document.line(line, indent)?,
            (State::Between, _) if line.starts_with("%YAML") || line.starts_with("%TAG") => {}
            (State::Between | State::Opened, Some(b'|')) => {
                self.state = State::LlvmIr { has_ended: false };
            }
            (State::Between | State::Opened, _) => {
                self.state = State::Function(Document::open(line, start)?)
            }
        }
        Ok(())
    }

    fn llvm_ir_line(&mut self, line: Cursor<'a>) {
        self.has_ir = true;
        self.has_module_id |= line.starts_with("; ModuleID");
        self.has_assumptions |=
            line.starts_with("declare") && line.rest().contains("@llvm.assume(");
        if line.starts_with("target") {
            let mut parts = line.rest().split('"');
            if parts.next().is_some_and(|before| before.contains("triple")) {
                self.triple = parts.next().filter(|triple| !triple.is_empty());
            }
        }
    }

    fn comment(&mut self, comment: &'a str) {
        self.has_comments = true;
        if self.run_line_triple.is_none() && comment.contains("RUN:") {
            let after = |option| comment.split_once(option).map(|(_, after)| after);
            self.run_line_triple =
                after("-mtriple").or_else(|| after("-march")).and_then(|value| {
                    let value = value.trim_start_matches(['=', ' ', '"', '\'']);
                    let length = value.bytes().take_while(|&byte| is_word_byte(byte)).count();
                    (length > 0).then(|| &value[..length])
                });
        }
    }

    /// Ends the open document at `end`. `is_abrupt` says that the text stops there with no marker.
    fn close(&mut self, end: usize, is_abrupt: bool) -> Result<(), Error> {
        let text = self.text;
        let cut_off = || Error::new(ErrorKind::CutOff, text, Span::new(end, end));
        let is_suspect = is_abrupt && !self.has_comments;
        let document = match std::mem::take(&mut self.state) {
            State::Function(document) => document,
            State::LlvmIr { .. } if is_suspect => return Err(cut_off()),
            State::Opened if is_suspect && self.has_module_id => return Err(cut_off()),
            State::LlvmIr { .. } | State::Opened | State::Between => return Ok(()),
        };
        let may_be_cut_off = is_suspect && (self.has_module_id || document.has_full_header);
        if document.name.is_none() && document.body.is_none() {
            let kind =
                ErrorKind::Expected { expected: "a machine function, with `name:` and `body:`" };
            return Err(Error::new(kind, text, Span::new(document.start, document.start)));
        }
        match document.body.filter(|_| document.has_blocks) {
            Some(body) => self.definitions.push(FunctionText {
                text,
                triple: None,
                may_have_assumptions: self.has_assumptions || !self.has_ir,
                is_whole: self.has_ir && document.name.is_some(),
                name: document.name.unwrap_or_default(),
                span: Span::new(document.start, end),
                registers: document.registers,
                call_lists: document.call_lists,
                body,
                has_full_header: document.has_full_header,
                may_be_cut_off,
            }),
            None if is_suspect => return Err(cut_off()),
            None => {}
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Module<'a>, Error> {
        self.close(self.text.len(), true)?;
        let triple = self.triple.or(self.run_line_triple);
        for definition in &mut self.definitions {
            definition.triple = triple;
        }
        Ok(Module { text: self.text, triple, definitions: self.definitions })
    }
}

/// Eats `---` or `...` where it starts or ends a document.
fn eat_marker(line: &mut Cursor<'_>, marker: &str) -> bool {
    let mut after = *line;
    let found = after.eat(marker) && after.peek().is_none_or(|byte| byte.is_ascii_whitespace());
    if found {
        *line = after;
    }
    found
}

impl<'a> Document<'a> {
    fn open(line: Cursor<'a>, start: usize) -> Result<Self, Error> {
        let mut document = Self { start, indent: line.at - start, ..Self::default() };
        if line.starts_numbered("bb.") {
            document.key = "body";
            document.body = Some(Span::new(line.at, line.end));
            document.has_blocks = true;
        } else {
            document.key_line(line)?;
        }
        Ok(document)
    }

    fn line(&mut self, line: Cursor<'a>, indent: usize) -> Result<(), Error> {
        let is_bare_body = self.name.is_none() && self.has_blocks && !is_key(line);
        // YAML lets the items of a list stand level with their key.
        if indent <= self.indent && !line.starts_with("-") && !is_bare_body {
            return self.key_line(line);
        }
        match (self.key, &mut self.body) {
            ("body", Some(body)) => {
                *body = Span::new(body.start(), line.end);
                self.has_blocks |= !line.is_done();
            }
            _ => {
                if let Some(list) = self.list() {
                    *list = Span::new(list.start(), line.end);
                }
            }
        }
        Ok(())
    }

    /// The value of the current key, if it is a list that will be read later.
    fn list(&mut self) -> Option<&mut Span> {
        match self.key {
            "registers" => Some(&mut self.registers),
            "callSites" => Some(&mut self.call_lists[0]),
            "calledGlobals" => Some(&mut self.call_lists[1]),
            _ => None,
        }
    }

    fn key_line(&mut self, mut line: Cursor<'a>) -> Result<(), Error> {
        let key = line;
        if !is_key(line) {
            return Err(line.expected("a key of a machine function, such as `name:` or `body:`"));
        }
        self.key = line.word();
        line.take_while(|byte| byte == b':' || byte.is_ascii_whitespace());
        if let Some(list) = self.list() {
            *list = Span::new(line.at, line.end);
        }
        match self.key {
            "name" if self.name.is_some() => return Err(key.expected("`---` before a new `name:`")),
            "body" if self.body.is_some() => return Err(key.expected("`---` before a new `body:`")),
            "name" if yaml::scalar(line.rest()).is_none() => {
                return Err(line.error(ErrorKind::Unclosed("quote")));
            }
            "name" => self.name = Some(line.rest()),
            "body" => self.body = Some(empty_body(line)?),
            "exposesReturnsTwice" | "hasWinCFI" => {
                self.has_full_header |= line.starts_with("false");
            }
            _ => {}
        }
        Ok(())
    }
}

fn is_key(mut line: Cursor<'_>) -> bool {
    let key = line.word();
    line.skip_blanks();
    !key.is_empty() && !key.starts_with("bb.") && key != "successors" && line.starts_with(":")
}

/// Where the body starts, given what follows `body:`.
fn empty_body(line: Cursor<'_>) -> Result<Span, Error> {
    let value = yaml::without_comment(line.rest());
    if value.starts_with('|') || matches!(value, "" | "''" | "\"\"") {
        Ok(Span::new(line.end, line.end))
    } else {
        Err(line.expected("`|` after `body:`"))
    }
}
