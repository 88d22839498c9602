//! Tells the IR in a dump from the warnings and debugging output around it.
//!
//! Sparse flushes its dump before each warning, so the two only ever mix as whole lines.

use meetpoint_text::Span;

use super::tokens::is_name_byte;
use crate::{Error, ErrorKind};

/// A line that is not blank, trimmed. An `asm` with the lines of its template counts as one.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub(super) kind: LineKind<'a>,
    pub(super) span: Span,
    pub(super) is_indented: bool,
}

#[derive(Clone, Copy)]
pub(super) enum LineKind<'a> {
    /// `main:`
    Name(&'a str),
    /// `.L3:`, without the dot.
    Label(&'a str),
    EntryPoint,
    /// Its opcode, and the offset of its operands.
    Instruction(&'a str, usize),
    /// The `out:` line of an `asm`.
    AsmOutputs,
    /// The `in:` line of an `asm`.
    AsmInputs,
    /// `sym: 0x... x`, under which `-vv` repeats each access to a variable.
    Symbol,
    /// Something else that Sparse prints.
    Noise,
    Unknown,
}

#[derive(Clone)]
pub(super) struct Lines<'a> {
    text: &'a str,
    at: usize,
    end: usize,
}

impl<'a> Lines<'a> {
    pub(super) fn new(text: &'a str, within: Span) -> Self {
        Self { text, at: within.start(), end: within.end() }
    }

    /// The next line that is not blank, trimmed, and whether it is indented.
    fn next_raw(&mut self) -> Option<(Span, bool)> {
        while self.at < self.end {
            let rest = &self.text.as_bytes()[self.at..self.end];
            let length = memchr::memchr(b'\n', rest).unwrap_or(rest.len());
            let line = rest[..length].trim_ascii_end();
            let (end, content) = (self.at + line.len(), line.trim_ascii_start());
            self.at += length + 1;
            if !content.is_empty() {
                return Some((Span::new(end - content.len(), end), content.len() < line.len()));
            }
        }
        None
    }

    /// Extends `first` to the end of an `asm` template, which Sparse prints raw: its newlines and
    /// quotes are not escaped.
    fn template(&mut self, first: Span) -> Result<Span, Error> {
        let (mut last, mut quotes) = (first, 0);
        loop {
            let line = &self.text[last.range()];
            quotes += line.matches('"').count() - line.matches("\\\"").count();
            let next = self.clone().next_raw().map(|(next, _)| &self.text[next.range()]);
            let has_operands = next.is_some_and(|next| asm_operands(next).is_some());
            if line.ends_with('"') && (quotes % 2 == 0 || has_operands) {
                return Ok(Span::new(first.start(), last.end()));
            }
            match self.next_raw() {
                Some((line, _)) if next != Some(ENTRY_POINT) => last = line,
                _ => return Err(Error::new(ErrorKind::Unclosed("template"), self.text, first)),
            }
        }
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Result<Line<'a>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let (span, is_indented) = self.next_raw()?;
        let line = &self.text[span.range()];
        let kind = classify(line, span.start(), is_indented);
        // With `-vv`, a removed `asm` is printed behind a `#`.
        let after_asm = line.trim_start_matches(['#', ' ', '\t']).strip_prefix("asm");
        let opens_template = after_asm.is_some_and(|rest| rest.trim_ascii_start().starts_with('"'));
        let span = if opens_template { self.template(span) } else { Ok(span) };
        Some(span.map(|span| Line { kind, span, is_indented }))
    }
}

const ENTRY_POINT: &str = "<entry-point>";

fn classify(line: &str, start: usize, is_indented: bool) -> LineKind<'_> {
    let is_name = |text: &str| !text.is_empty() && text.bytes().all(is_name_byte);
    if let Some(kind) = asm_operands(line) {
        return kind;
    }
    match (opcode(line), line.strip_suffix(':')) {
        (Some((opcode, length)), _) if is_indented || !is_message(line) => {
            LineKind::Instruction(opcode, start + length)
        }
        (_, Some(name)) if is_name(name) => LineKind::Name(name),
        (_, Some(label)) if label.starts_with(".L") && is_name(&label[1..]) => {
            LineKind::Label(&label[1..])
        }
        _ if line == ENTRY_POINT => LineKind::EntryPoint,
        _ if line.starts_with("sym: ") => LineKind::Symbol,
        _ if is_debugging_output(line) || is_message(line) => LineKind::Noise,
        _ => LineKind::Unknown,
    }
}

/// Sparse prints these words only before a quoted constraint, so `in:` alone names a function.
fn asm_operands(line: &str) -> Option<LineKind<'static>> {
    let (kind, rest) = if let Some(rest) = line.strip_prefix("out:") {
        (LineKind::AsmOutputs, rest)
    } else if let Some(rest) = line.strip_prefix("in:") {
        (LineKind::AsmInputs, rest)
    } else {
        (LineKind::Noise, line.strip_prefix("clobber:")?)
    };
    rest.trim_ascii_start().starts_with('"').then_some(kind)
}

/// The `add` of `add.32 ...`, and the length of the whole word.
fn opcode(line: &str) -> Option<(&str, usize)> {
    let length = line.bytes().take_while(|byte| !byte.is_ascii_whitespace()).count();
    let (opcode, width) = line[..length].split_once('.').unwrap_or((&line[..length], ""));
    let is_opcode = opcode.starts_with(|first: char| first.is_ascii_lowercase())
        && opcode.bytes().all(|byte| byte.is_ascii_lowercase() || matches!(byte, b'_' | b'-'))
        && width.bytes().all(|byte| byte.is_ascii_digit());
    is_opcode.then_some((opcode, length))
}

/// A warning, a note or a source position (`a.c:3:1: ...`), or the `ep 0x...: name` of `-v`.
fn is_message(line: &str) -> bool {
    let before_strings = line.split(['"', '<']).next().unwrap_or(line);
    let follows_file = |after: &str| {
        after.starts_with(|first: char| first.is_ascii_digit())
            || matches!(after, " note" | " warning" | " error")
    };
    line.starts_with("ep 0x") || before_strings.split(':').skip(1).any(follows_file)
}

/// Removed instructions, the `**uses ...**` of `-vv`, and the tables of `-vdomtree` and
/// `-vpostorder`.
fn is_debugging_output(line: &str) -> bool {
    let is_table_row = || line.starts_with(".L") && (line.contains("<-") || line.contains(": "));
    line.starts_with('#')
        || line.starts_with("**")
        || line.ends_with("'s idoms:")
        || line.ends_with("'s reverse postorder:")
        || is_table_row()
}
