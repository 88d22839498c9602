//! Printing the operations that passes have made.

use std::fmt::Write;

use meetpoint::edit::{Inst, Source, Value};
use meetpoint::meaning::{Flags, Op, Type};

use super::{Printer, push_number};
use crate::Flag;
use crate::semantics::intrinsics;
use crate::semantics::vocabulary::{FLOAT_PREDICATES, OPERATIONS, PREDICATES, promise_of};
use crate::write::rules::{RESTORE_STACK, SAVE_STACK};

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

/// Of the targets' own types, LLVM lets only a few on the stack.
fn fits_in_memory(ty: &str) -> bool {
    const ALLOWED: [&str; 2] = ["\"aarch64.svcount\"", "\"riscv.vector.tuple\""];
    !matches!(ty, "token" | "void" | "label" | "metadata" | "x86_amx")
        && (!ty.starts_with("target") || ALLOWED.iter().any(|it| ty.contains(it)))
}

impl Printer<'_> {
    /// Prints `line`, which takes its debug location from the old one at `place`.
    pub(super) fn made(&mut self, line: Inst, place: Option<crate::Inst>) {
        let function = self.function;
        self.open_line(false);
        self.result(line);
        if self.operation(line).is_none() {
            self.failure.get_or_insert("LLVM IR cannot say this new operation");
        }
        let place = place.filter(|&it| function.record(it).is_none());
        if let Some(node) = place.and_then(|it| function.instruction(it).attachment("dbg")) {
            self.out.extend([", !dbg ", node]);
        } else if let Some(old) = self.inlined_place(line)
            && let Some(node) = self.location(line, old.attachment("dbg"), false)
        {
            self.out.extend([", !dbg ", &node]);
        }
        if self.code.next(line).is_none() {
            self.loop_note(line);
        }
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
            Op::CopyMemory => {
                let width = code.ty(operand(2)).width()?;
                let name = format!("@llvm.memcpy.p0.p0.i{width}");
                self.out.extend(["call void ", &name]);
                self.list(line, "(");
                self.out.push_str(", i1 false)");
                self.declare(name, |name| format!("declare void {name}(ptr, ptr, i{width}, i1)"));
            }
            Op::Offset => self.offset(line)?,
            Op::Slot => self.slot(line)?,
            Op::Load | Op::Store => {
                if op == Op::Load {
                    self.out.push_str("load ");
                    self.ty(ty?);
                } else {
                    self.typed("store ", operand(0));
                }
                self.address(code.operands_of(line).next_back()?)?;
                self.alignment(line);
            }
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

    /// Appends `keyword`, and the flags of `line`.
    fn keyword(&mut self, line: Inst, keyword: &str) {
        let flags = self.code.flags(line);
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

    fn typed(&mut self, before: &str, value: Value) {
        self.out.push_str(before);
        self.ty(self.code.ty(value));
        self.out.push(' ');
        self.value(value);
    }

    fn list(&mut self, line: Inst, before: &str) {
        for (index, operand) in self.code.operands_of(line).enumerate() {
            self.typed(if index == 0 { before } else { ", " }, operand);
        }
    }

    /// An offset can be a constant, or else one scaled index.
    fn offset(&mut self, line: Inst) -> Option<()> {
        let (code, flags) = (self.code, self.code.flags(line));
        let (scale, index) = match code.operand_array(line) {
            Some([_, offset, index, scale]) if code.int(offset)?.is_zero() => {
                (code.int(scale)?.to_u64()?, index)
            }
            _ => (1, code.operand_array::<2>(line)?[1]),
        };
        self.out.push_str(if flags.contains(Flags::IN_BOUNDS) {
            "getelementptr inbounds "
        } else {
            "getelementptr "
        });
        if flags.contains(Flags::NO_UNSIGNED_WRAP) {
            self.out.push_str("nuw ");
        }
        if scale == 1 {
            self.out.push_str("i8")
        } else {
            write!(self.out, "[{scale} x i8]").ok()?
        }
        self.typed(", ", code.operand(line, 0));
        self.typed(", ", index);
        Some(())
    }

    fn slot(&mut self, line: Inst) -> Option<()> {
        let function = self.function;
        self.out.push_str("alloca ");
        let start = self.out.len();
        match self.code.access(line).holds {
            Some(ty) => self.ty(ty),
            None => write!(self.out, "[{} x i8]", self.code.access(line).size).ok()?,
        }
        if !fits_in_memory(&self.out[start..]) {
            self.failure.get_or_insert("a phi's type is not known to fit on the stack");
        }
        self.alignment(line);
        if let space @ 1.. = function.module().stack_address_space()? {
            write!(self.out, ", addrspace({space})").ok()?;
        }
        // LLVM moves into a coroutine's frame each slot with accesses on both sides of a suspend, and
        // none lies between a store for a phi and its load.
        if function.traits().is_coroutine && !function.traits().has_funclets {
            self.out.push_str(", !coro.outside.frame !{}");
        }
        Some(())
    }

    /// With typed pointers, the type of a new slot's address follows from what it holds.
    fn address(&mut self, address: Value) -> Option<()> {
        let (code, module) = (self.code, self.function.module());
        let slot = code
            .definition(address)
            .filter(|&it| code.op(it) == Op::Slot && matches!(code.source(it), Source::New(_)));
        let Some(holds) =
            slot.and_then(|slot| code.access(slot).holds).filter(|_| module.has_typed_pointers())
        else {
            self.typed(", ", address);
            return matches!(code.ty(address), Type::Pointer(_)).then_some(());
        };
        self.out.push_str(", ");
        self.ty(holds);
        if let space @ 1.. = module.stack_address_space()? {
            write!(self.out, " addrspace({space})").ok()?;
        }
        self.out.push_str("* ");
        self.value(address);
        Some(())
    }

    fn alignment(&mut self, line: Inst) {
        if let align @ 1.. = self.code.access(line).align {
            self.out.push_str(", align ");
            push_number(align.into(), &mut self.out);
        }
    }
}
