//! Printing phis, and the lines that were read or are copies of those.

use meetpoint::edit::{Block, Inst, Value};
use meetpoint::meaning::{Behavior, Constant, Flags, Op};
use meetpoint_text::Span;

use super::Printer;
use super::inlined::RENEWED;
use super::lines::sticks;
use crate::semantics::is_harmless;
use crate::semantics::vocabulary::promise_of;
use crate::syntax::{Kind, OperandSyntax, Role, indices};
use crate::write::scopes::{Scopes, declared_list};
use crate::{Flag, Instruction, Opcode, Operand, OperandKind};

/// The kinds of metadata that list `noalias` scopes.
const SCOPED: [&str; 2] = ["alias.scope", "noalias"];

/// Those that say which accesses may overlap.
const TAGS: [&str; 4] = ["tbaa", "tbaa.struct", "alias.scope", "noalias"];

impl Printer<'_> {
    /// Prints `line`, which is the `old` one or a copy of that.
    #[inline]
    pub(super) fn kept(&mut self, line: Inst, old: crate::Inst, is_copy: bool) {
        let (function, code, span) = (self.function, self.code, self.function.line_span(old));
        if is_copy && code.op(line).is_record() && self.changed_record(line, old) {
            return;
        }
        let mut copied = span.start();
        if is_copy {
            self.open_line(function.record(old).is_some());
            self.result(line);
            copied = self.body_span(old).start();
        } else {
            self.lead(self.end_before_line(old), copied);
            code.result(line).into_iter().for_each(|result| self.rename(result, &mut copied));
        }
        if code.op(line).is_record() {
            self.operands(line, function.wrapped_in(span), &mut copied);
            self.copy(copied, span.end());
        } else {
            self.instruction(line, function.instruction(old), is_copy, copied);
        }
        if !is_copy {
            self.tail(span.end());
        }
    }

    /// Respells the old `value` where it is defined, unless it is numbered implicitly.
    #[inline]
    fn rename(&mut self, value: Value, copied: &mut usize) {
        let name = self.code.old_value(value).map(|old| self.function.values[old.index()].name);
        if let Some(name) = name.filter(|name| !name.range().is_empty()) {
            self.value(value);
            *copied = name.end();
        }
    }

    /// Prints the text of `old` from `copied` on.
    #[inline]
    fn instruction(&mut self, line: Inst, old: Instruction<'_>, is_copy: bool, mut copied: usize) {
        let (function, code, syntax) = (self.function, self.code, &old.data.syntax);
        let operands = &function.operands.list[indices(&syntax.operands)];
        let is_weakened = code.is_weakened(line);
        if !function.operands.in_metadata.is_empty()
            && function
                .wrapped_in(old.span())
                .iter()
                .any(|it| matches!(it.kind, OperandKind::Value(_)))
        {
            self.failure.get_or_insert("this has a value in metadata, and is no debug record");
        }
        let is_new_invoke = old.opcode() == Opcode::Call && code.next(line).is_none();
        if self.is_inlining && old.opcode() == Opcode::Call {
            self.open_call(line, old, &mut copied);
        }
        if is_weakened && !is_new_invoke {
            self.keywords(
                syntax.keywords,
                code.flags(line),
                !code.op(line).is_opaque() && old.opcode() == Opcode::Call,
                &mut copied,
            );
        }
        let start = self.out.len();
        // The copy may mark a smaller slot, and before LLVM 22 a size comes first.
        if let (true, Op::LifetimeStart | Op::LifetimeEnd, [_, size, _]) =
            (is_copy, code.op(line), operands)
        {
            self.copy(copied, size.span.start());
            self.out.push_str("-1");
            copied = size.span.end();
        }
        match declared_list(old).filter(|_| is_copy) {
            Some(list) => {
                self.copy(copied, list.span().start());
                let renewed = self.renewed(line, list.text());
                self.out.push_str(renewed.as_deref().unwrap_or(list.text()));
                copied = list.span().end();
            }
            None if old.opcode() == Opcode::CatchSwitch => {
                // Its unwind destination is the first successor, but is written last.
                let (mut sorted, mut targets) =
                    (operands.to_vec(), Vec::from_iter(code.successors_of(code.block_of(line))));
                if !sorted.is_sorted_by_key(|it| it.span.start()) {
                    sorted[1..].rotate_left(1);
                    targets.rotate_left(1);
                }
                self.replace(&sorted, code.uses(line), targets.into_iter(), &mut copied);
            }
            None => self.operands(line, operands, &mut copied),
        }
        if is_weakened
            && matches!(code.op(line), Op::LeadingZeros | Op::TrailingZeros)
            && !code.flags(line).contains(Flags::NON_ZERO)
        {
            let promise = operands[operands.len() - 1].span;
            self.copy(copied, promise.start());
            self.out.push_str("false");
            copied = promise.end();
        }
        if self.is_inlining {
            self.close_inlined(line, old, &mut copied);
        }
        let is_branch = old.opcode().is_terminator();
        if !(is_weakened || is_copy || is_branch) || syntax.attachments.range().is_empty() {
            self.copy(copied, old.span().end());
            if is_branch {
                self.loop_note(line);
            }
        } else {
            self.attachments(line, old, is_copy, copied);
        }
        if old.has_bundles() && code.flags(line).contains(Flags::HINT) {
            self.ignore_lost_hints(start);
        }
    }

    #[inline]
    fn operands(&mut self, line: Inst, operands: &[OperandSyntax], copied: &mut usize) {
        let code = self.code;
        self.replace(operands, code.uses(line), code.successors_of(code.block_of(line)), copied);
    }

    /// Copies up to each of `operands` that is a value or a block, and prints the next of those in its place.
    #[inline]
    fn replace(
        &mut self,
        operands: &[OperandSyntax],
        mut values: impl Iterator<Item = Value>,
        mut targets: impl Iterator<Item = Block>,
        copied: &mut usize,
    ) {
        for operand in operands {
            if let OperandKind::Value(_) = operand.kind {
                self.copy(*copied, operand.span.start());
                values.next().into_iter().for_each(|value| self.value(value));
            } else if operand.role == Role::Successor {
                self.copy(*copied, operand.span.start());
                targets
                    .next()
                    .into_iter()
                    .for_each(|target| self.names.push_block(target, &mut self.out));
            } else {
                continue;
            }
            *copied = operand.span.end();
            if sticks(self.text.as_bytes().get(*copied - self.base).copied()) {
                self.out.push(' ');
            }
        }
    }

    /// Copies up to the end of `keywords`, less the flags that promise more than `flags`. If
    /// `are_annotations`, the other words go once those have.
    pub(super) fn keywords(
        &mut self,
        keywords: Span,
        flags: Flags,
        are_annotations: bool,
        copied: &mut usize,
    ) {
        let mut parser =
            self.function.module().parser(Span::new(keywords.start(), self.base + self.text.len()));
        while !keywords.range().is_empty() && parser.token.start < keywords.end() {
            let (start, flag) = (parser.token.start, Flag::from_keyword(parser.text()));
            if parser.attribute().is_err() {
                break;
            } else if flag.map_or(are_annotations && !flags.contains(Flags::ANNOTATED), |it| {
                !flags.contains(promise_of(it))
            }) {
                self.copy(*copied, start);
                *copied = parser.token.start;
            }
        }
    }

    /// Copies the rest of `old`, with the metadata that still holds.
    fn attachments(&mut self, line: Inst, old: Instruction<'_>, is_copy: bool, mut copied: usize) {
        let (function, code) = (self.function, self.code);
        let (is_weakened, mut has_note) = (code.is_weakened(line), false);
        let is_unannotated = is_weakened && !code.flags(line).contains(Flags::ANNOTATED);
        let is_speculated =
            is_weakened && !code.behavior_of(line).contains(Behavior::LOCAL_PROMISES);
        let note = code.next(line).is_none().then(|| code.loop_note(code.block_of(line))).flatten();
        let mut parser = function.module().parser(old.data.syntax.attachments);
        while parser.at(b',') {
            let (start, kind) = (parser.bump().start(), parser.bump());
            let (kind, Ok(node)) = (&parser.slice(kind)[1..], parser.metadata_node()) else {
                break;
            };
            let written = parser.slice(node);
            let new = match kind {
                _ if self.is_inlining && RENEWED.contains(&kind) => None,
                "llvm.loop" => {
                    has_note = note == Some(function.module().cache().texts.number(written));
                    has_note.then(|| written.into())
                }
                _ if is_weakened && TAGS.contains(&kind) => None,
                _ if is_unannotated && !is_harmless(kind)
                    || is_speculated && function.is_local_promise(kind) =>
                {
                    None
                }
                _ if is_copy && SCOPED.contains(&kind) => self.renewed(line, written),
                _ => continue,
            };
            self.copy(copied, if new.is_some() { node.start() } else { start });
            self.out.push_str(new.as_deref().unwrap_or(""));
            copied = node.end();
        }
        self.copy(copied, old.span().end());
        if note.is_some() && !has_note {
            self.loop_note(line);
        }
    }

    /// Appends the note that the terminator `line` is to have, if any.
    #[inline]
    pub(super) fn loop_note(&mut self, line: Inst) {
        let Some(note) = self.code.loop_note(self.code.block_of(line)) else { return };
        let text = self.function.module().cache().texts.text(note);
        let text = text.and_then(|text| match self.own_notes.binary_search(&note) {
            Ok(_) => Some(text.to_string()),
            Err(_) => self.inlined_note(&text),
        });
        self.out.extend(text.iter().flat_map(|text| [", !llvm.loop ", text]));
    }

    fn renewed(&mut self, line: Inst, list: &str) -> Option<String> {
        let (function, code, nodes) = (self.function, self.code, &mut self.history.nodes);
        let scopes = self.scopes.get_or_insert_with(|| Scopes::new(function, code, nodes));
        scopes.renewed(function.module(), code.copy_number(line), list, nodes)
    }

    /// In what has been printed from `start` on, a bundle that spoke of a slot would make its claim of
    /// `poison`.
    fn ignore_lost_hints(&mut self, start: usize) {
        let text = self.out.split_off(start);
        let mut parser = crate::syntax::Parser::new(&text, Span::new(0, text.len()));
        let (mut tag, mut copied) = (None, 0);
        while parser.kind() != Kind::End {
            let (kind, span) = (parser.kind(), parser.bump());
            if kind == Kind::String && parser.at(b'(') {
                tag = Some(span);
            } else if let Some(tag) = tag.take_if(|_| &text[span.range()] == "poison") {
                self.out.extend([&text[copied..tag.start()], "\"ignore\""]);
                copied = tag.end();
            }
        }
        self.out.push_str(&text[copied..]);
    }

    /// Prints the join of `block` at `index`.
    pub(super) fn phi(&mut self, block: Block, index: usize) {
        let (function, code, join) = (self.function, self.code, self.code.joins(block)[index]);
        let first = code.instructions_of(block).next().map(|first| code.source(first));
        if index == 0
            && matches!(first, Some(meetpoint::edit::Source::Kept(it)) if function.instruction(it).forbids_phis())
        {
            self.failure
                .get_or_insert("a phi is needed here, and none may precede the landing pad");
        }
        let mut inputs = std::mem::take(&mut self.inputs);
        inputs.clear();
        inputs.extend(code.incoming_edges(block).map(|edge| (edge.from, code.input(edge, index))));
        let mut sorted: Vec<_> = inputs.iter().filter(|it| code.out_degree(it.0) > 1).collect();
        sorted.sort_unstable();
        if sorted.windows(2).any(|pair| pair[0].0 == pair[1].0 && pair[0] != pair[1]) {
            self.failure.get_or_insert("parallel edges pass different inputs to a phi");
        }
        let Some(old) = code.old_value(join).and_then(|old| function.definition(old)) else {
            self.open_line(false);
            self.value(join);
            self.out.push_str(" = phi ");
            self.ty(code.ty(join));
            self.list_inputs(&inputs);
            self.inputs = inputs;
            return;
        };
        // Those that stay keep their order, so that no more text changes than must.
        self.ranks.resize(function.block_count(), u32::MAX);
        for (rank, (from, _)) in (0..).zip(old.incoming()) {
            self.ranks[from.index()] = rank.min(self.ranks[from.index()]);
        }
        inputs.sort_by_key(|&(from, _)| self.ranks.get(from.index()).copied().unwrap_or(u32::MAX));
        let (syntax, mut copied) = (&old.data.syntax, old.span().start());
        old.incoming().for_each(|(from, _)| self.ranks[from.index()] = u32::MAX);
        self.lead(self.end_before_line(old.id()), copied);
        self.rename(join, &mut copied);
        if code.is_merged(join) {
            let strict = Flags::NO_NANS | Flags::NO_INFINITIES | Flags::NO_SIGNED_ZEROS;
            self.keywords(syntax.keywords, Flags::PROMISES.without(strict), false, &mut copied);
        }
        if self.has_same_sources(old, &inputs) {
            for (pair, &(from, input)) in
                old.operands().collect::<Vec<_>>().chunks(2).zip(&self.in_old_order(old, &inputs))
            {
                if pair[0].value().is_some()
                    || code.constant(input) != Some(&self.constant(pair[0]))
                {
                    self.copy(copied, pair[0].span().start());
                    self.value(input);
                    copied = pair[0].span().end();
                }
                self.copy(copied, pair[1].span().start());
                self.names.push_block(from, &mut self.out);
                copied = pair[1].span().end();
            }
            self.copy(copied, old.span().end());
        } else {
            self.copy(copied, syntax.ty.end());
            self.list_inputs(&inputs);
            self.copy(syntax.attachments.start().min(old.span().end()), old.span().end());
        }
        self.tail(old.span().end());
        self.inputs = inputs;
    }

    fn constant(&self, operand: Operand<'_>) -> Constant {
        self.function.module().constant(operand)
    }

    /// Whether the sorted `inputs` come from the blocks that those of `phi` did, each as often.
    fn has_same_sources(&self, phi: Instruction<'_>, inputs: &[(Block, Value)]) -> bool {
        let mut old: Vec<_> = phi.incoming().map(|(from, _)| from.index()).collect();
        let mut new: Vec<_> = inputs.iter().map(|(from, _)| from.index()).collect();
        if old != new {
            old.sort_unstable();
            new.sort_unstable();
        }
        old == new
    }

    /// The inputs of parallel edges are equal, but need not have stood side by side.
    fn in_old_order(&self, phi: Instruction<'_>, inputs: &[(Block, Value)]) -> Vec<(Block, Value)> {
        let mut sorted = inputs.to_vec();
        sorted.sort_unstable();
        phi.incoming()
            .map(|(from, _)| sorted[sorted.partition_point(|it| it.0.index() < from.index())])
            .collect()
    }

    fn list_inputs(&mut self, inputs: &[(Block, Value)]) {
        for (index, &(from, input)) in inputs.iter().enumerate() {
            self.out.push_str(if index > 0 { ", [ " } else { " [ " });
            self.value(input);
            self.out.push_str(", ");
            self.names.push_block(from, &mut self.out);
            self.out.push_str(" ]");
            if self.out.len() > self.text.len() + super::MOST_NEW_BYTES {
                return;
            }
        }
    }
}
