//! Printing the operations that passes have made.

use std::fmt::Write;

use meetpoint::edit::{Inst, Value};
use meetpoint::meaning::{Flags, Op};

use super::Printer;
use crate::Flag;
use crate::semantics::intrinsics;
use crate::semantics::vocabulary::{FLOAT_PREDICATES, OPERATIONS, PREDICATES, promise_of};
use crate::write::rules::{RESTORE_STACK, SAVE_STACK, newer_flags};

const INTEGER_FLAGS: [Flag; 6] =
    [Flag::Nuw, Flag::Nsw, Flag::Exact, Flag::Disjoint, Flag::NonNegative, Flag::SameSign];
const FLOAT_FLAGS: [Flag; 7] = [
    Flag::Reassociate,
    Flag::NoNans,
    Flag::NoInfs,
    Flag::NoSignedZeros,
    Flag::Reciprocal,
    Flag::Contract,
    Flag::Approximate,
];

impl Printer<'_> {
    /// Prints `line`, which takes its debug location from the old one at `place`.
    pub(super) fn made(&mut self, line: Inst, place: Option<crate::Inst>) {
        let location = self.place_in_source(line, place);
        let printed = if matches!(self.code.op(line), Op::Load | Op::Store) {
            self.access(line, &location)
        } else {
            self.open_line(false);
            self.result(line);
            self.operation(line)
        };
        if printed.is_none() {
            self.failure.get_or_insert("LLVM IR cannot say this new operation");
        }
        self.out.push_str(&location);
        if self.code.next(line).is_none() {
            self.loop_note(line);
        }
    }

    /// The `!dbg` attachment of the new `line`, or nothing.
    fn place_in_source(&mut self, line: Inst, place: Option<crate::Inst>) -> String {
        let function = self.function;
        let place = place.filter(|&it| function.record(it).is_none());
        let own = place.and_then(|it| function.instruction(it).attachment("dbg"));
        let node = own.map(String::from).or_else(|| {
            let old = self.inlined_place(line)?;
            self.location(line, old.attachment("dbg"), false)
        });
        node.map(|node| format!(", !dbg {node}")).unwrap_or_default()
    }

    fn operation(&mut self, line: Inst) -> Option<()> {
        let (code, op) = (self.code, self.code.op(line));
        let (operand, ty) =
            (|index| code.operand(line, index), code.result(line).map(|it| code.ty(it)));
        let mut targets = code.successors_of(code.block_of(line));
        let mut label = |this: &mut Self, before| {
            this.out.push_str(before);
            targets.next().map(|target| this.names.push_block(target, &mut this.out))
        };
        match op {
            Op::Jump => label(self, "br label ")?,
            Op::Branch => {
                self.typed("br ", operand(0));
                label(self, ", label ")?;
                label(self, ", label ")?;
            }
            Op::Switch => {
                self.typed("switch ", operand(0));
                label(self, ", label ")?;
                self.out.push_str(" [");
                for case in code.operands_of(line).skip(1) {
                    self.out.push_str(self.newline);
                    self.typed("    ", case);
                    label(self, ", label ")?;
                }
                self.out.extend([self.newline, "  ]"]);
            }
            Op::Unreachable => self.out.push_str("unreachable"),
            Op::Compare(predicate) => self.binary(line, "icmp", PREDICATES[predicate as usize]),
            Op::FCompare(ways) => {
                self.binary(line, "fcmp", FLOAT_PREDICATES.get(usize::from(ways))?)
            }
            Op::FNeg | Op::Freeze | Op::Select | Op::Extract(_) | Op::Insert(_) => {
                let keyword = match op {
                    Op::FNeg => "fneg",
                    Op::Freeze => "freeze",
                    Op::Select => "select",
                    Op::Extract(_) => "extractvalue",
                    _ => "insertvalue",
                };
                self.keyword(line, keyword);
                self.list(line, " ");
                if let Op::Extract(index) | Op::Insert(index) = op {
                    write!(self.out, ", {index}").ok()?;
                }
            }
            Op::UMin | Op::UMax | Op::SMin | Op::SMax => {
                let (stem, width) =
                    (intrinsics::OPERATIONS.iter().find(|it| it.1 == op)?.0, ty?.width()?);
                let name = format!("@llvm.{stem}.i{width}");
                write!(self.out, "call i{width} {name}").ok()?;
                self.list(line, "(");
                self.out.push(')');
                self.declare(name, |name| format!("declare i{width} {name}(i{width}, i{width})"));
            }
            Op::Opaque if code.key(line) == Some(SAVE_STACK) => {
                self.out.push_str("call ptr @llvm.stacksave()");
                self.declare("@llvm.stacksave".into(), |name| format!("declare ptr {name}()"));
            }
            Op::Opaque if code.key(line) == Some(RESTORE_STACK) => {
                self.list(line, "call void @llvm.stackrestore(");
                self.out.push(')');
                self.declare("@llvm.stackrestore".into(), |name| {
                    format!("declare void {name}(ptr)")
                });
            }
            Op::Assume => {
                self.list(line, "call void @llvm.assume(");
                self.out.push(')');
                self.declare("@llvm.assume".into(), |name| format!("declare void {name}(i1)"));
            }
            Op::CopyMemory | Op::FillMemory => self.bulk(line)?,
            Op::Offset => self.offset(line)?,
            Op::Slot => self.slot(line)?,
            _ => {
                let opcode = OPERATIONS.iter().find(|it| it.1 == op)?.0;
                if opcode.is_cast() {
                    self.keyword(line, opcode.keyword());
                    self.typed(" ", operand(0));
                    self.out.push_str(" to ");
                    self.ty(ty?);
                } else {
                    self.binary(line, opcode.keyword(), "");
                }
            }
        }
        Some(())
    }

    /// The flags of `line`, less the promises that a release which may have to read it does not know.
    pub(super) fn readable_flags(&self, line: Inst) -> Flags {
        let mut flags = self.code.flags(line);
        for (release, newer) in (18..).zip(newer_flags(self.code.op(line))) {
            if flags.intersects(newer) && !self.function.module().needs_release(release) {
                flags = flags.without(newer);
            }
        }
        flags
    }

    /// Appends `keyword`, and the flags of `line`.
    fn keyword(&mut self, line: Inst, keyword: &str) {
        let flags = self.readable_flags(line);
        let written = INTEGER_FLAGS
            .into_iter()
            .chain(FLOAT_FLAGS)
            .filter(|&it| flags.contains(promise_of(it)));
        self.out.push_str(keyword);
        written.for_each(|flag| self.out.extend([" ", flag.keyword()]));
    }

    fn binary(&mut self, line: Inst, keyword: &str, condition: &str) {
        self.keyword(line, keyword);
        self.out.extend([if condition.is_empty() { "" } else { " " }, condition]);
        self.typed(" ", self.code.operand(line, 0));
        self.out.push_str(", ");
        self.value(self.code.operand(line, 1));
    }

    pub(super) fn typed(&mut self, before: &str, value: Value) {
        self.out.push_str(before);
        self.ty(self.code.ty(value));
        self.out.push(' ');
        self.value(value);
    }

    pub(super) fn list(&mut self, line: Inst, before: &str) {
        for (index, operand) in self.code.operands_of(line).enumerate() {
            self.typed(if index == 0 { before } else { ", " }, operand);
        }
    }
}
