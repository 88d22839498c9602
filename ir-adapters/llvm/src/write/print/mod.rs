//! Printing a working copy as LLVM IR.
//!
//! What was read keeps its text, with its operands respelled, and takes along the blanks and comments
//! before it and the comment after it on its line. What is new gets a line of its own.

mod inlined;
mod kept;
mod lines;
mod memory;
mod names;
mod new;
mod records;

use meetpoint::edit::{Block, Inst, Refusal, Source, Value, WriteBack, WrittenOf};
use meetpoint::meaning::Type;
use meetpoint_text::Span;

pub(super) use self::lines::{Lines, newline_of};
pub(crate) use self::names::push_number;
use self::names::{Names, Spelling};
use super::locations::Locations;
use super::scopes::Scopes;
use super::{Callees, History, Refused};
use crate::Function;

type Code<'c> = WrittenOf<'c, Function<'static>>;

/// Blanks up to the column at which LLVM starts a `; preds =` comment.
const BEFORE_COMMENT: &str = "                                                  ";

/// The most that the text of one function may grow by.
const MOST_NEW_BYTES: usize = 1 << 29;

pub(super) struct Printed {
    pub(super) text: String,
    /// Where its opening brace stands.
    pub(super) body: usize,
    pub(super) history: History,
    /// By block, in their new order.
    pub(super) numbers: Vec<Option<u32>>,
}

struct Printer<'f> {
    /// The function that is printed, and the one whose text is copied, which may have been inlined.
    own: &'f Function<'f>,
    function: &'f Function<'f>,
    is_inlining: bool,
    callees: Callees<'f>,
    locations: Locations,
    /// The notes of its own loops, sorted, and what has become of the others.
    own_notes: Vec<u32>,
    inlined_notes: rustc_hash::FxHashMap<String, String>,
    code: &'f Code<'f>,
    /// The old text, and its offset in the module.
    text: &'f str,
    base: usize,
    newline: &'static str,
    names: Names<'f>,
    out: String,
    /// Whether `out` ends in a comment.
    is_in_comment: bool,
    history: History,
    /// Made for the first copy that needs it.
    scopes: Option<Scopes>,
    /// Scratch space, by old block: where a phi listed it first.
    ranks: Vec<u32>,
    inputs: Vec<(Block, Value)>,
    /// The first reason why the line at hand cannot be written.
    failure: Option<&'static str>,
}

pub(super) fn print(
    function: &Function<'_>,
    code: &Code<'_>,
    callees: Callees<'_>,
) -> Refused<Printed> {
    if let Some(late) = function.late_access(code) {
        let reason = "this phi's slot may be used once the coroutine's frame is freed";
        return Err(code.old_refusal(code.refusal(late, reason)));
    }
    let (span, old) = (function.span(), &function.history);
    let text = function.module().slice(span);
    let history = History {
        first_span: old.first_span.or(Some(span)),
        nodes: old.nodes.clone(),
        declarations: old.declarations.clone(),
        ..History::default()
    };
    let (scopes, ranks, inputs, failure, is_in_comment) = Default::default();
    let (names, out) = (Names::new(function, code), String::with_capacity(text.len()));
    let with_lines = if text.contains('\n') { text } else { function.module().text() };
    let (base, newline) = (span.start(), newline_of(with_lines));
    let mut own_notes = Vec::from_iter(function.layout().filter_map(|it| function.loop_note(it)));
    own_notes.sort_unstable();
    Printer {
        own: function,
        function,
        is_inlining: false,
        callees,
        locations: Locations::default(),
        own_notes,
        inlined_notes: Default::default(),
        code,
        text,
        base,
        newline,
        names,
        out,
        is_in_comment,
        history,
        scopes,
        ranks,
        inputs,
        failure,
    }
    .run()
}

impl<'f> Printer<'f> {
    fn run(mut self) -> Refused<Printed> {
        let (function, code) = (self.function, self.code);
        let mut copied = self.base;
        for &argument in code.entry_blocks().iter().flat_map(|&entry| code.joins(entry)) {
            let name = code.old_value(argument).map(|old| function.values[old.index()].name);
            if let Some(name) = name.filter(|name| !name.range().is_empty()) {
                self.copy(copied, name.start());
                self.value(argument);
                copied = name.end();
            }
        }
        let brace = function.graph.definition.body().start();
        self.personality(&mut copied);
        self.copy(copied, brace);
        let (body, is_stale) = (self.out.len() - 1, self.stale_comments());
        self.tail(brace);
        let mut positions = vec![0; code.block_count()];
        code.layout().zip(0..).for_each(|(block, position)| positions[block.index()] = position);
        let (mut numbers, mut taken) = (Vec::new(), Vec::new());
        for block in code.layout() {
            let old = code.old_block(block);
            taken.extend(
                old.filter(|&it| function.is_address_taken(it))
                    .map(|_| crate::Block::new(numbers.len())),
            );
            self.history.first_numbers.push(old.and_then(
                |old| match function.history.first_span {
                    Some(_) => function.history.first_numbers[old.index()],
                    None => function.graph.blocks[old.index()].number,
                },
            ));
            numbers.push(if let Spelling::Number(number) = self.names.blocks[block.index()] {
                Some(number)
            } else {
                None
            });
            self.label(block, is_stale[block.index()], &positions);
            for index in 0..if code.is_entry(block) { 0 } else { code.joins(block).len() } {
                self.phi(block, index);
                self.check(|reason| Refusal::new(block, None, reason))?;
            }
            for line in code.lines(block) {
                match code.source(line) {
                    Source::Kept(old) => self.kept(line, old, false),
                    Source::Copy(old) => self.kept(line, old, true),
                    Source::Inlined(callee, old) => self.inlined(line, callee, old),
                    Source::New(place) => self.made(line, place),
                }
                self.check(|reason| code.refusal(line, reason)).map_err(|mut refusal| {
                    // A new slot has no place in the text, but its phi has.
                    let phi = code.result(line).and_then(|it| code.namesake(it));
                    let defines = |it: &crate::Instruction<'_>| phi.is_some() && it.result() == phi;
                    if self.failure.is_some() && refusal.inst.is_none() {
                        refusal.inst = function.all_instructions().find(defines).map(|it| it.id());
                    }
                    refusal
                })?;
            }
        }
        let last = function.graph.blocks.last().map_or(brace, |block| block.span.end());
        self.lead(last, self.base + self.text.len() - 1);
        self.out.push('}');
        self.history.address_taken = taken.into();
        Ok(Printed { text: self.out, body, history: self.history, numbers })
    }

    #[inline]
    fn check(&self, refusal: impl FnOnce(&'static str) -> Refusal) -> Refused<()> {
        if self.out.len() > self.text.len() + MOST_NEW_BYTES {
            return Err(Refusal::whole(format!(
                "the result would exceed the limit of {MOST_NEW_BYTES} bytes of new text"
            )));
        }
        self.failure.map_or(Ok(()), |reason| Err(self.code.old_refusal(refusal(reason))))
    }

    /// By block: whether its predecessors, or their numbers, have changed.
    fn stale_comments(&self) -> Vec<bool> {
        let (function, code) = (self.function, self.code);
        let (mut is_stale, mut is_same) =
            (vec![false; code.block_count()], vec![false; function.block_count()]);
        for block in code.layout() {
            let old = code.old_block(block).filter(|&old| {
                let number = function.graph.blocks[old.index()].number;
                number.is_none_or(|number| {
                    self.names.blocks[block.index()] == Spelling::Number(number)
                }) && code
                    .successors_of(block)
                    .map(|it| code.old_block(it))
                    .eq(function.successors_of(old).iter().map(|&it| Some(it)))
            });
            match old {
                Some(old) => is_same[old.index()] = true,
                None => {
                    code.successors_of(block).for_each(|target| is_stale[target.index()] = true)
                }
            }
        }
        let mut has_lost_edge = vec![false; function.block_count()];
        let changed = function.layout().filter(|old| !is_same[old.index()]);
        changed
            .flat_map(|old| function.successors_of(old))
            .for_each(|target| has_lost_edge[target.index()] = true);
        for block in code.layout() {
            is_stale[block.index()] |=
                code.old_block(block).is_some_and(|it| has_lost_edge[it.index()]);
        }
        is_stale
    }

    fn label(&mut self, block: Block, is_stale: bool, positions: &[u32]) {
        let (function, spelling) = (self.function, self.names.blocks[block.index()]);
        let Some(old) = self.code.old_block(block) else {
            self.out.extend([self.newline, self.newline]);
            self.names.push_bare(spelling, &mut self.out);
            self.out.push(':');
            self.is_in_comment = false;
            return;
        };
        let data = &function.graph.blocks[old.index()];
        if data.label.range().is_empty() {
            return;
        }
        self.lead(self.end_before(old), data.label.start());
        let start = self.out.len();
        self.names.push_bare(spelling, &mut self.out);
        self.out.push(':');
        let comment =
            self.slice(data.label.end(), self.past_comment(data.label.end())).trim_ascii_start();
        let is_renumbered = data.number.is_some_and(|number| spelling != Spelling::Number(number));
        if !comment.starts_with("; preds = ") || !(is_stale || is_renumbered) {
            return self.tail(data.label.end());
        }
        self.out
            .push_str(&BEFORE_COMMENT[(self.out.len() - start).min(BEFORE_COMMENT.len() - 1)..]);
        self.is_in_comment = true;
        if !is_stale {
            return self.out.push_str(comment);
        }
        // From the last to the first, as LLVM mostly lists them.
        let mut sources: Vec<_> = self.code.incoming_edges(block).map(|edge| edge.from).collect();
        sources.sort_unstable_by_key(|source| std::cmp::Reverse(positions[source.index()]));
        self.out.push_str(if sources.is_empty() { "; No predecessors!" } else { "; preds = " });
        for (index, source) in sources.into_iter().enumerate() {
            self.out.push_str(if index > 0 { ", " } else { "" });
            self.names.push_block(source, &mut self.out);
        }
    }

    /// Where the text before the old `block` ends.
    fn end_before(&self, block: crate::Block) -> usize {
        let previous =
            block.index().checked_sub(1).map(|it| self.function.graph.blocks[it].span.end());
        previous.unwrap_or(self.function.graph.definition.body().start())
    }

    /// Where the text before the old `line` ends.
    #[inline]
    fn end_before_line(&self, line: crate::Inst) -> usize {
        let (function, start) = (self.function, self.function.line_span(line).start());
        let next = match function.record(line) {
            Some(_) => function.insts.partition_point(|it| it.span.start() < start),
            None => line.index(),
        };
        let block = function.insts[next].block;
        let label = function.graph.blocks[block.index()].label;
        let end = match next > function.sequences[block.index()].start as usize {
            true => function.insts[next - 1].span.end(),
            false if label.range().is_empty() => self.end_before(block),
            false => label.end(),
        };
        let records =
            &function.records[..function.records.partition_point(|it| it.span.start() < start)];
        records.last().map_or(end, |record| end.max(record.span.end()))
    }

    #[inline]
    fn slice(&self, start: usize, end: usize) -> &'f str {
        &self.text[start - self.base..end - self.base]
    }

    #[inline]
    fn copy(&mut self, start: usize, end: usize) {
        self.out.push_str(self.slice(start, end));
    }

    /// `offset`, or the end of the comment that follows it on its line.
    #[inline]
    fn past_comment(&self, offset: usize) -> usize {
        let rest = &self.text.as_bytes()[offset - self.base..];
        match rest.iter().position(|&byte| byte != b' ' && byte != b'\t') {
            Some(at) if rest[at] == b';' => {
                offset + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(0)
            }
            _ => offset,
        }
    }

    /// Copies the blanks and comments between a part that ends at `previous` and one at `start`.
    #[inline]
    fn lead(&mut self, previous: usize, start: usize) {
        let lead = self.slice(self.past_comment(previous), start);
        if std::mem::take(&mut self.is_in_comment) && !lead.starts_with(['\n', '\r']) {
            self.out.push_str(self.newline);
        } else if lead.is_empty()
            && lines::sticks(self.out.bytes().next_back())
            && lines::sticks(self.slice(start, self.base + self.text.len()).bytes().next())
        {
            self.out.push(' ');
        }
        self.out.push_str(lead);
    }

    /// Copies the comment that follows `end` on its line.
    #[inline]
    fn tail(&mut self, end: usize) {
        let past = self.past_comment(end);
        self.is_in_comment = past > end;
        self.copy(end, past);
    }

    /// Starts a line for what is new. LLVM sets debug records further in than instructions.
    fn open_line(&mut self, is_record: bool) {
        self.out.extend([self.newline, if is_record { "    " } else { "  " }]);
        self.is_in_comment = false;
    }

    #[inline]
    fn value(&mut self, value: Value) {
        if !self.names.push_value(self.code, value, &mut self.out) {
            self.failure.get_or_insert("this reads a constant that LLVM IR cannot say");
        }
    }

    fn ty(&mut self, ty: Type) {
        if !self.function.module().spell_type(ty, &mut self.out) {
            self.failure.get_or_insert("this needs a type that the text does not give");
        }
    }

    /// Appends `%name = ` for the result of `inst`, if it has one.
    fn result(&mut self, inst: Inst) {
        if let Some(result) = self.code.result(inst) {
            self.value(result);
            self.out.push_str(" = ");
        }
    }

    /// The text of the old `line`, without the name of its result.
    fn body_span(&self, line: crate::Inst) -> Span {
        let span = self.function.line_span(line);
        match self.slice(span.start(), span.end()).starts_with('%') {
            true => Span::new(
                self.function.module().parser(span).ahead().ahead().token.start,
                span.end(),
            ),
            false => span,
        }
    }

    /// Notes that the module needs this `declaration` of `name`.
    fn declare(&mut self, name: String, declaration: impl FnOnce(&str) -> String) {
        if !self.history.declarations.iter().any(|known| known.0 == name) {
            let declaration = declaration(&name);
            self.history.declarations.push((name, declaration));
        }
    }
}
