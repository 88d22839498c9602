//! Reads `.clif` through `cranelift-reader`, and adds the checks that it leaves to the verifier.

use std::cell::Cell;
use std::collections::HashMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once};

use cranelift_codegen::ir::entities::AnyEntity;
use cranelift_codegen::ir::{self, UserFuncName};
use cranelift_reader::{Location, ParseOptions, SourceMap, TestFile};
use meetpoint::{Cfg, Sink};
use meetpoint_cranelift::Clif;
use meetpoint_text::Span;

use crate::failure::Failure;
use crate::limits::CLIF_ENTITY_NUMBERS;

/// The prefixes of the entities that the reader keeps in tables.
const TABLES: [&str; 13] = [
    "v",
    "block",
    "ss",
    "dss",
    "dt",
    "gv",
    "mt",
    "const",
    "fn",
    "sig",
    "userextname",
    "extable",
    "region",
];

pub struct Function {
    pub name: String,
    /// Its place among the functions of the file, those without a body included.
    pub index: usize,
    pub function: ir::Function,
    start: Location,
    places: SourceMap,
    lines: Arc<[Span]>,
}

/// What Cranelift finds wrong: its reader at a line, or its verifier at an entity.
pub struct Fault {
    pub message: String,
    pub line: Option<Location>,
    pub entity: AnyEntity,
}

impl Fault {
    pub fn new(message: String) -> Self {
        Self { message, line: None, entity: AnyEntity::Function }
    }
}

/// Runs a `part` of Cranelift that panics on some damaged functions.
pub fn guarded<T>(part: &str, job: impl FnOnce() -> T) -> Result<T, Fault> {
    thread_local!(static IS_GUARDED: Cell<bool> = const { Cell::new(false) });
    static SILENCE: Once = Once::new();
    SILENCE.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_GUARDED.get() {
                report(panic);
            }
        }));
    });
    IS_GUARDED.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(job));
    IS_GUARDED.set(false);
    result.map_err(|panic| {
        let owned = panic.downcast_ref::<String>().map(String::as_str);
        let cause = owned.or(panic.downcast_ref::<&str>().copied()).unwrap_or("it gave no cause");
        Fault::new(format!("Cranelift's {part} gave up: {cause}"))
    })
}

/// `text` as Cranelift reads it.
pub fn read(text: &str) -> Result<TestFile<'_>, Fault> {
    guarded("reader", || cranelift_reader::parse_test(text, ParseOptions::default()))?
        .map_err(|error| Fault { line: Some(error.location), ..Fault::new(error.message) })
}

pub fn parse(text: &str) -> Result<Vec<Function>, Failure> {
    let lines = line_spans(text);
    check_numbers(text, &lines)?;
    let text = &simplified(text);
    let file = read(text).map_err(|fault| match fault.line {
        Some(line) => Failure::new(fault.message).at(line_at(&lines, line)),
        None => Failure::new(fault.message),
    })?;
    let functions = file.functions.into_iter().enumerate().map(|(index, (function, details))| {
        let name = match &function.name {
            UserFuncName::Testcase(name) => name.to_string().trim_start_matches('%').to_owned(),
            other => other.to_string(),
        };
        let function = Function {
            name,
            index,
            function,
            start: details.location,
            places: details.map,
            lines: lines.clone(),
        };
        function.check_blocks().map(|()| function)
    });
    functions.collect()
}

/// The same functions on the same lines, in a form that the reader takes better.
///
/// The lines that configure code generation are emptied. They change no analysis, and the reader
/// would refuse a target or a flag that it was not built with.
///
/// An alias of an alias is pointed at the value itself. Cranelift walks the whole chain for every
/// alias and every use, which is quadratic.
fn simplified(text: &str) -> String {
    let (mut simple, mut originals) = (String::with_capacity(text.len()), HashMap::new());
    for line in text.lines() {
        let code = line.split(';').next().unwrap_or_default();
        if code.contains("function") {
            originals = HashMap::new();
        }
        if let Some((alias, value)) = alias_in(code) {
            let original = originals.get(value).copied().unwrap_or(value);
            originals.insert(alias, original);
            simple.extend([alias, " -> ", original]);
        } else if !matches!(code.split_whitespace().next(), Some("target" | "set")) {
            simple.push_str(line);
        }
        simple.push('\n');
    }
    simple
}

/// The two sides of `v2 -> v1`.
fn alias_in(code: &str) -> Option<(&str, &str)> {
    let is_value = |word: &str| word.strip_prefix('v').is_some_and(|n| n.parse::<u32>().is_ok());
    let (alias, value) = code.split_once("->")?;
    Some((alias.trim(), value.trim())).filter(|&(alias, value)| is_value(alias) && is_value(value))
}

/// Each line without its indentation and its comment.
fn line_spans(text: &str) -> Arc<[Span]> {
    let mut next = 0;
    let span = |line: &str| {
        let code = line.split(';').next().unwrap_or_default().trim_end();
        let start = next;
        next += line.len();
        Span::new(start + code.len() - code.trim_start().len(), start + code.len())
    };
    text.split_inclusive('\n').map(span).collect()
}

fn line_at(lines: &[Span], location: Location) -> Span {
    lines.get(location.line_number.saturating_sub(1)).or(lines.last()).copied().unwrap_or_default()
}

fn check_numbers(text: &str, lines: &[Span]) -> Result<(), Failure> {
    let (mut total, mut largest) = (0usize, 0);
    for &line in lines {
        for word in text[line.range()].split(|c: char| !c.is_ascii_alphanumeric()) {
            let prefix = word.trim_end_matches(|c: char| c.is_ascii_digit());
            if word == "function" {
                total += std::mem::take(&mut largest);
            } else if TABLES.contains(&prefix.trim_start_matches(|c: char| c.is_ascii_digit())) {
                largest = largest.max(word[prefix.len()..].parse::<u32>().unwrap_or(0) as usize);
            }
            if total + largest > CLIF_ENTITY_NUMBERS + text.len() {
                let message = format!(
                    "`{word}` takes this file's entity numbers past the limit of {CLIF_ENTITY_NUMBERS}"
                );
                return Err(Failure::new(message).at(line));
            }
        }
    }
    Ok(())
}

impl Function {
    /// The line that defines `entity`.
    pub fn line_of(&self, entity: impl Into<AnyEntity>) -> Span {
        line_at(&self.lines, self.places.location(entity.into()).unwrap_or(self.start))
    }

    fn check_blocks(&self) -> Result<(), Failure> {
        let (layout, dfg, mut sink) = (&self.function.layout, &self.function.dfg, Sink::new());
        let fail = |fault: String, line| {
            Err(Failure::new(format!("{fault}, in `{}`", self.function.name)).at(line))
        };
        for block in layout.blocks() {
            let mut terminators =
                layout.block_insts(block).filter(|&inst| dfg.insts[inst].opcode().is_terminator());
            let Some(last) = terminators.next() else {
                return fail(
                    format!("`{block}` does not end with a terminator"),
                    self.line_of(block),
                );
            };
            if let Some(extra) = layout.next_inst(last) {
                return fail(
                    format!("`{block}` goes on after its terminator"),
                    self.line_of(extra),
                );
            }
            let mut targets = sink.collect(|out| Clif(&self.function).successors(block, out));
            if let Some(unknown) = targets.find(|&target| !layout.is_block_inserted(target)) {
                return fail(format!("unknown label `{unknown}`"), self.line_of(last));
            }
        }
        Ok(())
    }

    /// Whether it has a body. One without counts as a declaration.
    pub fn is_defined(&self) -> bool {
        self.function.layout.entry_block().is_some()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_alias_is_left_pointing_at_an_alias() {
        let text = "function %f() {\n v1 -> v0\n v2->v1 ; v9\n v3 -> v2\n}\nfunction %g() {\n v2 -> v1\n}\n";
        assert_eq!(
            super::simplified(text),
            "function %f() {\nv1 -> v0\nv2 -> v0\nv3 -> v0\n}\nfunction %g() {\nv2 -> v1\n}\n"
        );
    }
}
