//! Printing the lines that have come from other functions.

use meetpoint::edit::{Frame, Inst};
use meetpoint::meaning::Flags;
use meetpoint_text::Span;

use super::Printer;
use crate::syntax::{Kind, indices};
use crate::write::locations::text_of;
use crate::write::scopes::declared_list;
use crate::{Function, Instruction, Opcode};

/// The kinds of metadata that an inlined instruction loses or gets anew. Their nodes belong to one run of
/// the callee, or to the callee alone.
pub(super) const RENEWED: [&str; 7] =
    ["dbg", "llvm.loop", "alias.scope", "noalias", "llvm.access.group", "DIAssignID", "callsite"];

impl<'f> Printer<'f> {
    /// Prints `line`, a copy of the `old` one of the function with this `number`.
    pub(super) fn inlined(&mut self, line: Inst, number: u32, old: crate::Inst) {
        let (own, Some(callee)) = (self.function, self.callees.get(number)) else {
            self.failure.get_or_insert("an inlined function is missing");
            return;
        };
        let (is_record, start) = (self.code.op(line).is_record(), self.out.len());
        let (written, is_assignment) = match callee.record(old) {
            Some(record) => {
                let last = callee.operands.list[indices(&record.operands)].last();
                let text = own.module().slice(record.span);
                (last.map(|it| own.module().slice(it.span)), text.starts_with("#dbg_assign"))
            }
            None if declared_list(callee.instruction(old)).is_some() => return,
            None => {
                let inst = callee.instruction(old);
                (inst.attachment("dbg"), inst.intrinsic() == Some("dbg.assign"))
            }
        };
        let location = self.location(line, written, !is_record);
        if is_record && (location.is_none() || is_assignment) {
            return;
        }
        self.turn_to(callee);
        self.kept(line, old, true);
        self.turn_to(own);
        match (location, written) {
            // The record has been left out.
            _ if self.out.len() == start => {}
            (Some(new), Some(old)) if is_record => {
                let at = self.out[start..].rfind(old).map_or(self.out.len(), |at| start + at);
                self.out.replace_range(at..self.out.len().min(at + old.len()), &new);
            }
            (Some(new), _) => self.out.extend([", !dbg ", &new]),
            (None, _) => {}
        }
    }

    /// From now on, copies text from `function`.
    fn turn_to(&mut self, function: &'f Function<'f>) {
        let span = function.span();
        (self.function, self.text, self.base) =
            (function, function.module().slice(span), span.start());
        self.is_inlining = !std::ptr::eq(function, self.own);
    }

    /// The location of the inlined `line`, which had the one `written`. If `may_borrow`, a call that had
    /// none gets that of the call which it came by.
    pub(super) fn location(
        &mut self,
        line: Inst,
        written: Option<&str>,
        may_borrow: bool,
    ) -> Option<String> {
        let ((frame, _), nodes) = (self.code.inlined_from(line)?, &mut self.history.nodes);
        let site = self.locations.site((self.own, self.callees), self.code, frame, nodes)?;
        let moved =
            written.and_then(|it| self.locations.moved(self.own.module(), it, &site, false, nodes));
        moved
            .or(Some(site)
                .filter(|_| may_borrow && self.code.op(line) == meetpoint::meaning::Op::Call))
    }

    /// The instruction that the new `line` takes its place from, if that is one of a callee.
    pub(super) fn inlined_place(&self, line: Inst) -> Option<Instruction<'f>> {
        let (frame, place) = self.code.inlined_from(line)?;
        let callee = self.callees.get(self.code.inlined_call(frame).callee)?;
        place.filter(|&it| callee.record(it).is_none()).map(|it| callee.instruction(it))
    }

    /// Starts the inlined call `old`. A `tail` promises not to touch the frame, which is another now.
    pub(super) fn open_call(&mut self, line: Inst, old: Instruction<'_>, copied: &mut usize) {
        let mut parser = self.function.module().parser(Span::new(*copied, old.span().end()));
        let is_invoke = self.code.next(line).is_none();
        if parser.eat_word("tail") || is_invoke && parser.eat_word("notail") {
            *copied = parser.token.start;
        }
        if is_invoke {
            self.out.push_str("invoke");
            *copied = parser.bump().end();
            // It cannot have fast-math flags.
            self.keywords(old.data.syntax.keywords, Flags::NONE, false, copied);
        }
    }

    /// Copies up to the attachments of the inlined `old`, and adds what it needs to unwind as its call did.
    pub(super) fn close_inlined(&mut self, line: Inst, old: Instruction<'_>, copied: &mut usize) {
        let (code, end) = (self.code, old.data.syntax.attachments.start().min(old.span().end()));
        let frame = code.inlined_from(line).map(|(frame, _)| frame);
        let pads = Vec::from_iter(
            self.pads_around(frame).take_while(|_| old.opcode() == Opcode::LandingPad),
        );
        if pads.iter().any(|&pad| clauses(pad).0) && !clauses(old).0 {
            self.copy(*copied, old.data.syntax.ty.end());
            self.out.push_str(" cleanup");
            *copied = old.data.syntax.ty.end();
        }
        self.copy(*copied, end);
        *copied = end;
        for list in pads.into_iter().map(|pad| clauses(pad).1).filter(|list| !list.is_empty()) {
            self.out.extend([" ", list]);
        }
        if old.opcode() == Opcode::Call && code.next(line).is_none() {
            for (words, target) in [" to label ", " unwind label "]
                .into_iter()
                .zip(code.successors_of(code.block_of(line)))
            {
                self.out.push_str(words);
                self.names.push_block(target, &mut self.out);
            }
        }
    }

    /// The landing pads of the invokes that code in `frame` came by, from the innermost.
    fn pads_around(&self, frame: Option<Frame>) -> impl Iterator<Item = Instruction<'f>> + use<'f> {
        let (code, own, callees) = (self.code, self.own, self.callees);
        let frames = std::iter::successors(frame, move |&frame| code.inlined_call(frame).outer);
        frames.map(move |frame| code.inlined_call(frame)).filter_map(move |it| {
            let caller =
                it.outer.map_or(Some(own), |outer| callees.get(code.inlined_call(outer).callee))?;
            let call =
                Some(caller.instruction(it.call?)).filter(|it| it.opcode() == Opcode::Invoke)?;
            caller
                .instructions_of(caller.successors_of(call.block())[1])
                .find(|it| it.opcode() == Opcode::LandingPad)
        })
    }

    /// Copies the head from `copied` up to its metadata, and adds the personality that inlined code needs.
    pub(super) fn personality(&mut self, copied: &mut usize) {
        let (code, definition) = (self.code, self.own.graph.definition);
        let needs = |inst| {
            let old = self.inlined_place(inst)?;
            matches!(old.opcode(), Opcode::LandingPad | Opcode::Resume).then_some(())?;
            self.callees
                .get(code.inlined_call(code.inlined_from(inst)?.0).callee)?
                .graph
                .definition
                .personality()
        };
        let ends = code
            .layout()
            .flat_map(|block| code.lines(block).take(1).chain([code.terminator(block)]));
        let Some(personality) =
            ends.into_iter().find_map(needs).filter(|_| definition.personality().is_none())
        else {
            return;
        };
        let brace = definition.body().start() - 1;
        let mut parser = self.own.module().parser(Span::new(
            self.own.signature.attributes.start().max(*copied).min(brace),
            brace,
        ));
        while !matches!(parser.kind(), Kind::End | Kind::Metadata) && parser.skip().is_ok() {}
        let end = if parser.kind() == Kind::Metadata { parser.token.start } else { brace };
        self.copy(*copied, end);
        self.out.extend([if self.out.ends_with(' ') { "" } else { " " }, personality, " "]);
        *copied = end;
    }

    /// The `note` of a loop that has been inlined, less its locations, which are the callee's.
    pub(super) fn inlined_note(&mut self, note: &str) -> Option<String> {
        let module = self.own.module();
        let is_location =
            |it: &str| text_of(module, it).is_some_and(|it| it.starts_with("!DILocation"));
        let elements = module.elements(note)?;
        if !elements.iter().any(|it| is_location(it)) {
            return Some(note.into());
        }
        let rest = String::from_iter(
            elements.iter().skip(1).filter(|it| !is_location(it)).map(|it| format!(", {it}")),
        );
        let make = || self.history.nodes.add(|name| format!("distinct !{{{name}{rest}}}"));
        Some(self.inlined_notes.entry(note.into()).or_insert_with(make).clone())
    }
}

/// Whether the landing `pad` cleans up, and its other clauses.
fn clauses(pad: Instruction<'_>) -> (bool, &str) {
    let end = pad.data.syntax.attachments.start().min(pad.span().end());
    let start = pad.data.syntax.ty.end() - pad.span().start();
    let text = pad.text()[start..end - pad.span().start()].trim();
    text.strip_prefix("cleanup").map_or((false, text), |rest| (true, rest.trim_start()))
}
