//! Printing new slots, addresses and accesses.

use std::fmt::Write;

use meetpoint::edit::{Inst, Source, Value};
use meetpoint::meaning::{Flags, Op, Type};

use super::{Printer, push_number};

/// Of the targets' own types, LLVM lets only a few on the stack.
fn fits_in_memory(ty: &str) -> bool {
    const ALLOWED: [&str; 2] = ["\"aarch64.svcount\"", "\"riscv.vector.tuple\""];
    !matches!(ty, "token" | "void" | "label" | "metadata" | "x86_amx")
        && (!ty.starts_with("target") || ALLOWED.iter().any(|it| ty.contains(it)))
}

impl Printer<'_> {
    /// An offset can be a constant, or else one scaled index.
    pub(super) fn offset(&mut self, line: Inst) -> Option<()> {
        let (code, flags) = (self.code, self.readable_flags(line));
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

    pub(super) fn slot(&mut self, line: Inst) -> Option<()> {
        let function = self.function;
        self.out.push_str("alloca ");
        let start = self.out.len();
        self.held_by(line);
        if !fits_in_memory(&self.out[start..]) {
            self.failure.get_or_insert("a phi's type is not known to fit on the stack");
        }
        self.alignment(self.code.access(line).align);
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

    pub(super) fn bulk(&mut self, line: Inst) -> Option<()> {
        let width = self.code.ty(self.code.operand(line, 2)).width()?;
        let (name, source) = match self.code.op(line) {
            Op::CopyMemory => (format!("@llvm.memcpy.p0.p0.i{width}"), "ptr"),
            _ => (format!("@llvm.memset.p0.i{width}"), "i8"),
        };
        self.out.extend(["call void ", &name]);
        let align = self.code.access(line).align;
        for (index, operand) in self.code.operands_of(line).enumerate() {
            self.out.push_str(if index == 0 { "(" } else { ", " });
            self.ty(self.code.ty(operand));
            if align > 1 && matches!(self.code.ty(operand), Type::Pointer(_)) {
                self.out.push_str(&format!(" align {align}"));
            }
            self.out.push(' ');
            self.value(operand);
        }
        self.out.push_str(", i1 false)");
        self.declare(name, |name| format!("declare void {name}(ptr, {source}, i{width}, i1)"));
        Some(())
    }

    /// Prints a load or a store. It may take several lines, and all but the last get their `location` here.
    pub(super) fn access(&mut self, line: Inst, location: &str) -> Option<()> {
        let (code, access) = (self.code, self.code.access(line));
        let ty = code.ty(code.result(line).unwrap_or_else(|| code.operand(line, 0)));
        // In a vector each byte is poison on its own. A pointer would lose its provenance there.
        let lanes = match ty {
            _ if !code.flags(line).contains(Flags::BYTEWISE) => 1,
            Type::Int(width) => width / 8,
            Type::F32 => 4,
            Type::F64 => 8,
            _ => 1,
        };
        let held = if lanes > 1 { format!("<{lanes} x i8>") } else { self.spelled(|it| it.ty(ty)) };
        let pointer = code.operands_of(line).next_back().filter(|_| access.offset == 0)?;
        let address = self.address_of(&held, pointer, location)?;
        if lanes > 1 {
            let align = access.align.max(1);
            let load = format!("load {held}, {address}, align {align}{location}");
            let bytes = self.temporary(".bytes", &load);
            let frozen = self.temporary(".frozen", &format!("freeze {held} {bytes}{location}"));
            self.open_line(false);
            self.result(line);
            self.out.extend(["bitcast ", &held, " ", &frozen, " to "]);
            self.ty(ty);
            return Some(());
        }
        self.open_line(false);
        self.result(line);
        if code.op(line) == Op::Load {
            self.out.extend(["load ", &held]);
        } else {
            self.typed("store ", code.operand(line, 0));
        }
        self.out.extend([", ", &address]);
        self.alignment(access.align);
        Some(())
    }

    /// `address` with its type. A typed pointer to anything but `held` is cast first.
    fn address_of(&mut self, held: &str, address: Value, location: &str) -> Option<String> {
        let ty = self.pointer_type(address)?;
        let written = format!("{ty} {}", self.spelled(|it| it.value(address)));
        let Some(pointee) = ty.strip_suffix('*') else { return Some(written) };
        let is_in_space = |&at: &usize| pointee[at..].find(')') == Some(pointee.len() - at - 1);
        let space = pointee.rfind(" addrspace(").filter(is_in_space).unwrap_or(pointee.len());
        if pointee[..space] == *held {
            return Some(written);
        }
        let wanted = format!("{held}{}*", &pointee[space..]);
        let cast = self.temporary(".cast", &format!("bitcast {written} to {wanted}{location}"));
        Some(format!("{wanted} {cast}"))
    }

    /// With typed pointers, the type of a new slot's address follows from what it holds.
    pub(super) fn pointer_type(&mut self, address: Value) -> Option<String> {
        let (code, module) = (self.code, self.function.module());
        let slot = code
            .definition(address)
            .filter(|&it| code.op(it) == Op::Slot && matches!(code.source(it), Source::New(_)));
        let Some(slot) = slot.filter(|_| module.has_typed_pointers()) else {
            let ty = code.ty(address);
            return matches!(ty, Type::Pointer(_)).then(|| self.spelled(|it| it.ty(ty)));
        };
        let held = self.spelled(|it| it.held_by(slot));
        Some(match module.stack_address_space()? {
            0 => format!("{held}*"),
            space => format!("{held} addrspace({space})*"),
        })
    }

    fn held_by(&mut self, slot: Inst) {
        match self.code.access(slot).holds {
            Some(ty) => self.ty(ty),
            None => _ = write!(self.out, "[{} x i8]", self.code.access(slot).size),
        }
    }

    /// What `print` would append.
    fn spelled(&mut self, print: impl FnOnce(&mut Self)) -> String {
        let before = std::mem::take(&mut self.out);
        print(self);
        std::mem::replace(&mut self.out, before)
    }

    /// Prints an `instruction` that the working copy does not have, and returns the name of its result.
    fn temporary(&mut self, ending: &'static str, instruction: &str) -> String {
        let (spelling, mut name) = (self.names.fresh("", ending), String::from('%'));
        self.names.push_bare(spelling, &mut name);
        self.open_line(false);
        self.out.extend([&name, " = ", instruction]);
        name
    }

    fn alignment(&mut self, align: u32) {
        if align > 0 {
            self.out.push_str(", align ");
            push_number(align.into(), &mut self.out);
        }
    }
}
