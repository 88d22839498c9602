//! The YAML around a function's body, where it speaks of SSA form or of virtual registers.

use meetpoint_text::{Edits, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::line_break_before;
use crate::read::cursor::{Cursor, is_name_byte, lines};
use crate::{Function, Operand, OperandKind, Value};

pub(crate) struct Header<'f, 'a> {
    function: &'f Function<'a>,
    /// The lines outside the body, but for comments and the name.
    lines: Vec<Cursor<'a>>,
}

impl<'f, 'a> Header<'f, 'a> {
    pub(crate) fn new(function: &'f Function<'a>) -> Self {
        let (whole, body) = (function.span(), function.definition.body);
        let parts = [Span::new(whole.start(), body.start()), Span::new(body.end(), whole.end())];
        let lines = parts.into_iter().flat_map(|part| lines(function.definition.text, part));
        let lines = lines.filter_map(|mut line| {
            line.skip_blanks();
            (!line.starts_with("#") && !line.starts_with("name:")).then_some(line)
        });
        Self { function, lines: lines.collect() }
    }

    /// What follows the first `key:`, in block or flow style.
    fn value_of(&self, key: &str) -> Option<Cursor<'a>> {
        self.lines.iter().copied().find_map(|mut line| {
            let rest = line.rest();
            let starts_word =
                |&at: &usize| !rest[..at].bytes().next_back().is_some_and(is_name_byte);
            line.at += rest.match_indices(key).map(|(at, _)| at).find(starts_word)? + key.len();
            line.eat(":").then(|| line.skip_blanks())?;
            Some(line)
        })
    }

    /// Where `key` has this `value`, if it has.
    fn find(&self, key: &str, value: &str) -> Option<Span> {
        let mut line = self.value_of(key)?;
        let start = line.at;
        line.eat(value).then(|| line.span_from(start))
    }

    /// Whether a call may return twice. Where a part of a file does not say, any may.
    pub(crate) fn returns_twice(&self) -> bool {
        let is_mask = |it: &Operand<'_>| matches!(it.kind, OperandKind::RegisterMask(_));
        match self.value_of("exposesReturnsTwice") {
            Some(value) => !value.starts_with("false"),
            None => {
                !self.function.definition.is_whole && self.function.operands.iter().any(is_mask)
            }
        }
    }

    /// Sets the properties that LLVM's later passes check. Where they are missing, it works them out.
    pub(super) fn mark_as_out_of_ssa(&self, had_phis: bool, edits: &mut Edits) {
        match self.find("noPhis", "false") {
            Some(span) => edits.replace(span, "true"),
            None if had_phis => {}
            None => return,
        }
        if let Some(span) = self.find("isSSA", "true") {
            edits.replace(span, "false");
        }
        if self.function.insts.iter().any(|inst| inst.opcode.contains("ADJCALLSTACK")) {
            self.mark_as_adjusting_stack(edits);
        }
    }

    /// LLVM's verifier excuses only SSA form from declaring that it sets up call frames.
    fn mark_as_adjusting_stack(&self, edits: &mut Edits) {
        if let Some(span) = self.find("adjustsStack", "false") {
            return edits.replace(span, "true");
        }
        let text = self.function.definition.text;
        let start = self.function.definition.body.start();
        let body_key = self.lines.iter().rfind(|line| line.at < start && line.starts_with("body"));
        match (self.value_of("adjustsStack"), self.value_of("frameInfo"), body_key) {
            (Some(_), ..) | (None, None, None) => {}
            (None, Some(frame), _) if frame.starts_with("{") => {
                edits.insert(frame.at + 1, " adjustsStack: true,");
            }
            (None, Some(frame), _) => {
                // The new key lines up with the first one, if there is any.
                let outer = line_break_before(text, frame.at);
                let next =
                    self.lines.iter().find(|line| line.at > frame.end && line.peek().is_some());
                let inner = next.map(|line| line_break_before(text, line.at));
                let inner = inner.filter(|inner| inner.len() > outer.len()).unwrap_or(outer + "  ");
                edits.insert(frame.end, &format!("{inner}adjustsStack: true"));
            }
            (None, None, Some(&Cursor { at: key, .. })) => {
                let line_break = line_break_before(text, key);
                edits.insert(key, &format!("frameInfo: {{ adjustsStack: true }}{line_break}"));
            }
        }
    }

    /// The virtual registers named under `liveins:`, as hints, and so on.
    fn registers(&self) -> impl Iterator<Item = (&'a str, Span)> {
        self.lines.iter().copied().flat_map(|mut line| {
            std::iter::from_fn(move || {
                line.take_while(|byte| byte != b'%');
                let start = line.at;
                line.eat("%").then(|| line.take_while(is_name_byte))?;
                line.eat(".");
                Some((&line.text[start..line.at], line.span_from(start)))
            })
        })
    }

    pub(super) fn rename(&self, rename: impl Fn(Value) -> Value, edits: &mut Edits) {
        let name = |value| self.function.value_name(value);
        let renamed = self.function.values().filter(|&value| rename(value) != value);
        let renamed: FxHashMap<_, _> =
            renamed.map(|value| (name(value), name(rename(value)))).collect();
        for (old, span) in self.registers() {
            if let Some(new) = renamed.get(old) {
                edits.replace(span, new);
            }
        }
    }

    /// Names for new registers, numbered on from the old ones.
    pub(super) fn unused_names(&self) -> impl Iterator<Item = String> {
        let names = self.function.values().map(|value| self.function.value_name(value));
        let names = names.chain(self.registers().map(|(name, _)| name));
        let used: FxHashSet<usize> = names.filter_map(|name| name[1..].parse().ok()).collect();
        (used.len()..)
            .filter(move |number| !used.contains(number))
            .map(|number| format!("%{number}"))
    }
}
